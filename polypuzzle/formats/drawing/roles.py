"""Choosing, for each file, the reading under which all the pieces best fill the frame."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from polypuzzle.files import Warn, blame
from polypuzzle.formats.drawing.beam import offset
from polypuzzle.formats.drawing.engraving import marks_of_pieces
from polypuzzle.formats.drawing.marks import check_named, cut_readings
from polypuzzle.formats.drawing.readings import Reading, cost
from polypuzzle.formats.drawing.strokes import Drawing
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.model import Piece, Puzzle, Shape

STARTS = 20  # first choices that are improved on; enough for all that a few files offer


def interpret(
    names: Sequence[str],
    contents: Sequence[Puzzle | Drawing],
    wanted: Sequence[tuple[bool, bool]],
    frame_named: bool,
    packing: bool,
    cut: Sequence[str],
    warn: Warn,
) -> list[Puzzle]:
    """Each file's puzzle. `wanted` says whether its frame, and its pieces, will be used."""
    with blame(", ".join(names)):
        check_named([content for content in contents if isinstance(content, Drawing)], cut)
    options, weights = [], []
    for name, content, (frame, pieces) in zip(names, contents, wanted, strict=True):
        if isinstance(content, Puzzle):
            openings = [opening.polygon for opening in content.frame]
            parts = [(piece.id, piece.shape.polygon) for piece in content.pieces]
            found = [Reading(openings, parts, plain=bool(openings))]
        else:
            with blame(name):
                found = _options(content, cut, frame, packing)
            if frame and frame_named:
                found = [reading for reading in found if reading.frame] or found
            if not pieces:  # its own pieces are not used, but still tell which is its frame
                found = [replace(r, doubt=cost([r])) if r.pieces else r for r in found]
        options.append(found)
        scale = MILLIMETRES.get(content.unit or "mm", 1.0)
        weights.append(np.array([frame, pieces]) * scale**2)
    puzzles, chosen = [], _choose(options, partial(cost, weights=weights, packing=packing))
    for name, content, reading, (frame, _) in zip(names, contents, chosen, wanted, strict=True):
        if isinstance(content, Drawing):
            with blame(name):
                content, reading = _puzzle(reading, content, packing)
            if reading.frame and not frame:
                reading = reading.leaving(1, "frame", "of its own, as another is given")
        puzzles.append(content)
        for verb, things in (("took", reading.taken), ("left out", reading.left_out)):
            if things:
                warn(f"{name}: {verb} {'; '.join(things)}.")
    return puzzles


def _options(drawing: Drawing, cut: Sequence[str], has_frame: bool, packing: bool) -> list[Reading]:
    """Where the frame is elsewhere, the outermost outlines are parts, unless others fill it."""
    if has_frame:
        return cut_readings(drawing, cut, "packing" if packing else "puzzle")
    if packing:
        return cut_readings(drawing, cut, "parts")
    found = [reading for reading in cut_readings(drawing, cut, "puzzle") if reading.pieces]
    return found + cut_readings(drawing, cut, "parts")


def _choose(
    options: Sequence[Sequence[Reading]], price: Callable[[list[Reading]], float]
) -> list[Reading]:
    """One of each file's `options`: the cheapest found by changing a file at a time."""

    def changes(choice: list[Reading]) -> Iterator[list[Reading]]:
        for n, readings in enumerate(options):
            yield from ([*choice[:n], reading, *choice[n + 1 :]] for reading in readings)

    def improved(choice: list[Reading]) -> list[Reading]:
        while price(best := min(changes(choice), key=price)) < price(choice):
            choice = best
        return choice

    starts = sorted(changes([readings[0] for readings in options]), key=price)
    return min(map(improved, starts[:STARTS]), key=price)


def _puzzle(reading: Reading, drawing: Drawing, packing: bool) -> tuple[Puzzle, Reading]:
    """The parts as they will be once the beam has burnt its share, and what no part bears."""
    names = [name for name, _ in reading.pieces]
    if not all(names) or len(set(names)) < len(names):
        names = [str(n + 1) for n in range(len(names))]
    frame = (Shape.of(offset(opening, reading.beam / 2)) for opening in reading.frame)
    texts = [text for text in drawing.texts if not text.pen.is_remark]
    marks, stray_lines, stray_texts = marks_of_pieces(reading, texts)
    pieces = (
        Piece(name, Shape.of(offset(polygon, -reading.beam / 2)), marks=own)
        for name, (_, polygon), own in zip(names, reading.pieces, marks, strict=True)
    )
    reading = reading.leaving(stray_lines, "line", "on no piece")
    if packing and reading.pieces:  # parts are cut again, so what they lose matters
        reading = reading.leaving(stray_texts, "text", "on no piece")
        for noun, count in Counter(drawing.unread).items():
            reading = reading.leaving(count, noun, "(turn any engraving into paths)")
    return Puzzle(tuple(frame), tuple(pieces), unit=drawing.unit), reading
