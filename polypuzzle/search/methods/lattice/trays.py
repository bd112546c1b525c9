"""Pieces that lie on a grid, in a tray that does not: one with wide play, or a round one."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from polypuzzle.model import Puzzle, Shape
from polypuzzle.search.methods.lattice.grids import GRIDS, Grid, ring_points, xy
from polypuzzle.search.methods.lattice.snap import MOST_CELLS, MOST_PIECES, WHOLE_STEPS, unit_of

WALLS = 3  # the longest of an opening, each of which the grid is laid along
SHIFTS = 4  # places of the grid within one step, along each axis


def with_grid_frame(puzzle: Puzzle) -> Puzzle | None:
    """`puzzle` with, for a frame, the most cells of the pieces' grid that its openings hold."""
    if puzzle.placed or len(puzzle.pieces) > MOST_PIECES:
        return None
    units = ((grid, unit_of(list(puzzle.shapes.values()), grid)) for grid in GRIDS)
    grid, unit = next((each for each in units if each[1]), (None, None))
    if not (grid and unit):
        return None
    openings = shapely.get_parts(shapely.union_all([each.polygon for each in puzzle.frame]))
    if shapely.area(shapely.envelope(openings)).sum() > MOST_CELLS * grid.cell_area * unit**2:
        return None
    frame = [Shape.of(part) for each in openings for part in _most_cells(each, grid, unit)]
    return replace(puzzle, frame=tuple(frame)) if frame else None


def _most_cells(opening: shapely.Polygon, grid: Grid, unit: float) -> list[shapely.Polygon]:
    corners = ring_points(opening.exterior)
    walls = np.diff(corners)
    shifts = np.array([*product(range(SHIFTS), repeat=2)]) / SHIFTS
    options = []
    for wall in np.argsort(-np.abs(walls), kind="stable")[:WALLS]:
        step = unit * walls[wall] / abs(walls[wall])
        for origin in corners[wall] + step * grid.points(shifts):
            options.append((_cells_within(opening, grid, origin, step), origin, step))
    cells, origin, step = max(options, key=lambda option: len(option[0]))
    whole = shapely.union_all(cells).simplify(0)
    real = shapely.transform(whole, lambda at: xy(origin + step * grid.points(at)))
    return [part for part in shapely.get_parts(real) if not part.is_empty]


def _cells_within(
    opening: shapely.Polygon, grid: Grid, origin: complex, step: complex
) -> np.ndarray:
    """Whole squares or triangles, in steps along the grid's axes."""

    def in_steps(at: np.ndarray) -> np.ndarray:
        return grid.steps_to((at @ (1, 1j) - origin) / step)

    room = shapely.transform(opening, in_steps).buffer(WHOLE_STEPS, join_style="mitre")
    left, top, right, bottom = map(math.floor, room.bounds)
    origins = np.mgrid[left : right + 1, top : bottom + 1].reshape(2, -1).T
    cells = shapely.polygons((origins[:, None, None] + np.array(grid.tiles)).astype(float)).ravel()
    shapely.prepare(room)
    return cells[shapely.covers(room, cells)]
