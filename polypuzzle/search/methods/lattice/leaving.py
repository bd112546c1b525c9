"""Cells that stay open, as the day's do on a calendar. They are cut out of the frame."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.model import InputError, Point, Puzzle, Shape
from polypuzzle.search.methods.lattice.grids import SQUARE, TRIANGULAR, Grid, ring_points, xy
from polypuzzle.search.methods.lattice.snap import Snapped, SnappedPuzzle, snap_puzzle

ON_THE_LINE = 1e-6  # steps: a point that is nearer to a cell's side belongs to no one cell
DIGITS = 12  # of an exact frame's corners, so that round numbers stay round
HEXAGON = np.array([(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)])
HEXAGON_AREA = 6 * TRIANGULAR.cell_area


def leave_open(puzzle: Puzzle, points: Sequence[Point]) -> Puzzle:
    """`puzzle` without the square, triangle or hexagon of its frame at each point."""
    if not puzzle.frame:
        raise InputError("there is no frame, so no cell can be left open")
    homes = [_opening_at(puzzle, point) for point in points]
    tries = (snap_puzzle(puzzle, area * len(points)) for area in (SQUARE.cell_area, HEXAGON_AREA))
    if not (snapped := next(filter(None, tries), None)):
        raise InputError(
            "the pieces and the frame share no grid, so there is no cell to leave open. "
            "Draw the place as an island in the frame."
        )
    frame: list[Shape] = []
    for number, shape in enumerate(puzzle.frame):
        own = [point for point, home in zip(points, homes, strict=True) if home == number]
        frame += _without(shape, snapped, snapped.openings[number], own) if own else [shape]
    if not frame:
        raise InputError("the cells to leave open are the whole frame")
    return replace(puzzle, frame=tuple(frame))


def _opening_at(puzzle: Puzzle, point: Point) -> int:
    if np.shape(point) != (2,):
        raise InputError(f"{point!r} is not a point. Give the cells to leave as [(x, y), ...].")
    openings = [opening.polygon for opening in puzzle.frame]
    if not (inside := shapely.intersects_xy(openings, *point)).any():
        left, top, right, bottom = shapely.total_bounds(openings)
        raise InputError(
            f"the point {point[0]:g},{point[1]:g} is not in the frame, which lies between "
            f"{left:.4g},{top:.4g} and {right:.4g},{bottom:.4g}"
        )
    return int(inside.argmax())


def _without(
    shape: Shape, snapped: SnappedPuzzle, opening: Snapped, points: Sequence[Point]
) -> list[Shape]:
    """What is left of one opening. The cut is made in whole steps, so it leaves no slivers."""
    grid = snapped.grid
    whole = shapely.transform(opening.polygon, lambda at: grid.indices(at @ (1, 1j)).astype(float))
    cells = []
    for x, y in points:
        at = (complex(x, y) * snapped.scale - opening.origin) / opening.step
        spot = grid.steps_to(np.array(at))
        cells.append(_cell_at(spot, grid, _hexagon_class(snapped, opening)))
        if cells[-1].exterior.distance(shapely.Point(spot)) < ON_THE_LINE:
            raise InputError(
                f"the point {x:g},{y:g} is on the line between cells. Give the middle of a cell."
            )
    rest = whole.difference(shapely.union_all(cells))
    rest = shapely.transform(rest, lambda at: xy(opening.real(grid.points(at))) / snapped.scale)
    if snapped.exact:
        decimals = DIGITS - math.ceil(math.log10(np.abs(shape.outline).max()))
        rest = shapely.transform(rest, lambda at: at.round(decimals) + 0.0)
    else:  # a measured frame keeps its own walls
        margin = (opening.error + snapped.rounding) / snapped.scale
        rest = shape.polygon.intersection(rest.buffer(margin, join_style="mitre"))
    return [Shape.of(part) for part in shapely.get_parts(rest) if part.area]


def _cell_at(spot: np.ndarray, grid: Grid, hexagon_class: int | None) -> shapely.Polygon:
    """The cell round a point. Both are in steps along the grid's two axes."""
    corner = np.floor(spot)
    tile = corner + grid.tiles[-1 if sum(spot - corner) > 1 else 0]
    if hexagon_class is None:
        return shapely.Polygon(tile)
    return shapely.Polygon(tile[_classes(tile) == hexagon_class] + HEXAGON)


def _classes(indices: np.ndarray) -> np.ndarray:
    """The points of a triangular grid are of three classes, and each triangle has one of each."""
    return (indices[:, 0] - indices[:, 1]) % 3


def _hexagon_class(snapped: SnappedPuzzle, opening: Snapped) -> int | None:
    """If all outlines are of whole hexagons, the class of points that are their centres."""
    if snapped.grid.name != TRIANGULAR.name:
        return None
    for shape in (*snapped.pieces, opening):
        points = ring_points(shape.polygon.exterior)
        unused = {0, 1, 2} - set(_classes(TRIANGULAR.indices(points)).tolist())
        if len(unused) != 1 or not np.allclose(np.abs(np.diff(points)), 1):
            return None
    return unused.pop()
