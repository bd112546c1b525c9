"""The calendar puzzle on the page: its whole board, with a month and a day to leave open."""

from dataclasses import replace
from functools import cache

import numpy as np
import shapely

from polypuzzle import api
from polypuzzle.generate.calendar import CAPTIONS, DAYS, MONTHS, Cell
from polypuzzle.generate.classics import CLASSICS
from polypuzzle.geometry import straightened
from polypuzzle.model import InputError, Point, Puzzle, Shape
from polypuzzle.review.draft import Draft, Item, OpenCell

STEP = CLASSICS["calendar"][0]  # mm


def _square(cell: Cell) -> shapely.Polygon:
    return shapely.box(*STEP * np.r_[cell, np.add(cell, 1)])


@cache
def _board() -> shapely.Polygon:
    return straightened(shapely.union_all(list(map(_square, CAPTIONS))), 0)


def puzzle() -> Puzzle:
    return replace(api.generate("calendar").puzzle, frame=(Shape.of(_board()),))


def captions() -> list[tuple[str, Point]]:
    """What is written on the board, and where."""
    return [(text, _square(cell).centroid.coords[0]) for cell, text in CAPTIONS.items()]


def board_of(draft: Draft) -> Item | None:
    """The draft's frame, if it is the calendar's."""
    is_calendar = len(draft.openings) == 1 and draft.openings[0].shape.polygon.equals(_board())
    return draft.openings[0] if is_calendar else None


def dated(draft: Draft, month: int | None, day: int | None) -> Draft:
    """With the cells of that month and day open, if it is the calendar."""
    if not (board := board_of(draft)):
        return draft
    chosen = (cells[number - 1] for cells, number in ((MONTHS, month), (DAYS, day)) if number)
    squares = (shapely.transform(_square(cell), board.camera.pixels) for cell in chosen)
    cells = (OpenCell(board.sheet, square.centroid.coords[0], square) for square in squares)
    return replace(draft, open_cells=tuple(cells))


def choice_at(draft: Draft, point: Point) -> dict[str, int]:
    """The "month" or the "day" that is written at a point of the board's sheet."""
    if board := board_of(draft):
        cell = tuple(board.camera(np.array([point]))[0] // STEP)
        for name, cells in (("month", MONTHS), ("day", DAYS)):
            if cell in cells:
                return {name: cells.index(cell) + 1}
    raise InputError("Tap a month or a day on the board.")
