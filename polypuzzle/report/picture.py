"""The solved frame beside the source pictures, with the same numbers on both."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polypuzzle.model import Result
from polypuzzle.report import canvas, scene, words
from polypuzzle.report.scene import Panel
from polypuzzle.report.steps import steps

SIDE = 6.0  # inches: the most that each half of the page takes, either way
GAP = 0.3  # inches, between and around things
LINE = 0.22  # inches, for a line of small text
ROOMY = 150  # pieces that fit on a page of that size; more get a larger page


def render(result: Result, suffix: str) -> bytes:
    colour = scene.colours(result, steps(result))
    panels = [*scene.sources(result, colour), scene.solution(result, colour)]
    side = SIDE * min(3, max(1, math.sqrt(len(result.puzzle.pieces) / ROOMY)))
    with canvas.style():
        figure, axes = lay_out(result, panels, side)
        for each, panel in zip(axes, panels, strict=True):
            canvas.fill(each, panel)
        return canvas.encode(figure, suffix)


def lay_out(
    result: Result, panels: Sequence[Panel], side: float = SIDE, dpi: float = canvas.DPI
) -> tuple[Figure, list[Axes]]:
    """A page with its words and backdrops: the last panel on the right, the rest on the left."""
    *sources, frame = panels
    split = _width(sources[0], side) if len(sources) == 1 else side
    across = split + _width(frame, side)
    letters = int(12 * across)
    notes = [line for note in _notes(result) for line in textwrap.wrap(note, letters)]
    top = 2 * GAP + LINE * (len(notes) + 2)
    columns = math.ceil(math.sqrt(len(sources))) or 1
    cell = (side + GAP) / columns - GAP
    boxes, bottom = [], top
    for start in range(0, len(sources), columns):
        row = sources[start : start + columns]
        boxes += [(GAP + n * (cell + GAP), bottom, cell, cell) for n in range(len(row))]
        bottom += max(_height(panel, cell) for panel in row) + GAP
    boxes.append((split + 2 * GAP, top, side, side))
    bottom = max(bottom, top + _height(frame, side) + GAP)
    figure = canvas.page(across + 3 * GAP, bottom, dpi)
    canvas.write(figure, GAP, 1.7 * GAP, words.headline(result), 17, weight="bold")
    for number, note in enumerate(notes, 1):
        canvas.write(figure, GAP, 1.9 * GAP + LINE * number, note, 10)
    for panel, (x, y, width, _) in zip(panels, boxes, strict=True):
        title = panel.title[-int(12 * width) :]
        canvas.write(figure, x, y - 0.07, title, 9, color="#5b6770")
    return figure, [canvas.backdrop(figure, *pair) for pair in zip(panels, boxes, strict=True)]


def _width(panel: Panel, side: float) -> float:
    return side * max(0.5, panel.size[0] / max(panel.size))  # a narrow panel still has a title


def _height(panel: Panel, side: float) -> float:
    return side * panel.size[1] / max(panel.size)


def _notes(result: Result) -> list[str]:
    notes = [words.reason(result)[:500]]
    if any(placement.flipped for placement in result.placements):
        notes.append(f"{scene.FLIP_MARK} marks a piece to flip over.")
    if result.unplaced:
        notes.append(f"Left over (dashed red): {words.listing(result.unplaced, 20)[:500]}.")
    if left_open := words.left_open(result):
        notes.append(f"Left open (hatched red): {left_open}.")
    return notes
