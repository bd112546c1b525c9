"""Choosing, for each file, the reading under which all the pieces best fill the frame."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from polypuzzle.files import Warn, blame
from polypuzzle.formats.drawing.beam import offset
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
                found = cut_readings(content, cut)
            if frame and frame_named:
                found = [reading for reading in found if reading.frame] or found
            if not pieces:  # its own pieces are not used, but still tell which is its frame
                found = [replace(r, doubt=cost([r])) if r.pieces else r for r in found]
        options.append(found)
        scale = MILLIMETRES.get(content.unit or "mm", 1.0)
        weights.append(np.array([frame, pieces]) * scale**2)
    puzzles = []
    for name, content, reading in zip(names, contents, _choose(options, weights), strict=True):
        with blame(name):
            puzzle = content if isinstance(content, Puzzle) else _puzzle(reading, content.unit)
        puzzles.append(puzzle)
        if reading.left_out:
            warn(f"{name}: left out {'; '.join(reading.left_out)}.")
    return puzzles


def _choose(options: Sequence[Sequence[Reading]], weights: Sequence[np.ndarray]) -> list[Reading]:
    """One of each file's `options`: the cheapest found by changing a file at a time."""
    price = partial(cost, weights=weights)

    def changes(choice: list[Reading]) -> Iterator[list[Reading]]:
        for n, readings in enumerate(options):
            yield from ([*choice[:n], reading, *choice[n + 1 :]] for reading in readings)

    def improved(choice: list[Reading]) -> list[Reading]:
        while price(best := min(changes(choice), key=price)) < price(choice):
            choice = best
        return choice

    starts = sorted(changes([readings[0] for readings in options]), key=price)
    return min(map(improved, starts[:STARTS]), key=price)


def _puzzle(reading: Reading, unit: str | None) -> Puzzle:
    """The parts as they will be once the beam has burnt its share."""
    names = [name for name, _ in reading.pieces]
    if not all(names) or len(set(names)) < len(names):
        names = [str(n + 1) for n in range(len(names))]
    frame = (Shape.of(offset(opening, reading.beam / 2)) for opening in reading.frame)
    shapes = (Shape.of(offset(polygon, -reading.beam / 2)) for _, polygon in reading.pieces)
    return Puzzle(tuple(frame), tuple(map(Piece, names, shapes)), unit=unit)
