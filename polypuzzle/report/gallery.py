"""A sheet of an enumeration's solutions or shapes, each piece in its own colour throughout."""

import math

from polypuzzle.model import Enumeration
from polypuzzle.report import canvas, scene, words
from polypuzzle.report.picture import GAP

MOST_TILES = 10_000  # pieces drawn on one sheet; past that the rest of the solutions are left off
MOST_LABELS = 400
WIDTH = 12.0  # inches, unless cells would then be outside CELL
CELL = (1.0, 3.5)


def render(found: Enumeration, suffix: str, noun: str = "solution") -> bytes:
    pieces = max((len(result.placements) for result in found.results), default=1) or 1
    shown = found.results[: max(1, MOST_TILES // max(pieces, 10))]
    panels = [scene.solution(result, scene.colours(result)) for result in shown]
    title = words.tally(found, noun)
    if len(shown) < found.count:
        title += f"; the first {len(shown):,} are shown"

    # One scale for all, so that a piece is the same size wherever it is.
    across, down = (max((panel.size[axis] for panel in panels), default=1) for axis in (0, 1))
    columns = max(1, min(len(panels), math.ceil(math.sqrt(1.4 * len(panels) * down / across))))
    cell = min(max(WIDTH / columns * max(1, down / across), CELL[0]), CELL[1])
    scale = cell / max(across, down)
    step_x, step_y = scale * across + GAP / 3, scale * down + GAP * 0.8
    rows = math.ceil(len(panels) / columns)
    with canvas.style():
        width = max(columns * step_x, len(title) / 6.5) + 2 * GAP
        figure = canvas.page(width, rows * step_y + 3.5 * GAP)
        canvas.write(figure, GAP, 1.7 * GAP, title, 17, weight="bold")
        for number, panel in enumerate(panels):
            x, y = GAP + number % columns * step_x, 3.2 * GAP + number // columns * step_y
            canvas.write(figure, x, y - 0.04, str(number + 1), 8)
            axes = canvas.backdrop(figure, panel, (x, y, scale * across, scale * panel.size[1]))
            canvas.fill(axes, panel, labels=pieces * len(panels) <= MOST_LABELS)
        return canvas.encode(figure, suffix)
