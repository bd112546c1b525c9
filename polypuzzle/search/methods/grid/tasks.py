"""A task of the grid: some repairs, and the assembly of the best layout."""

import math

import numpy as np

from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence import sides
from polypuzzle.search.evidence.prints.rivals import UNIT, Prints
from polypuzzle.search.geometry.error_model import Corrected, ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.methods.grid.layouts import Layout, improved
from polypuzzle.search.methods.grid.placing import FREE, Grid
from polypuzzle.search.methods.grid.sizes import Box, Sizes, boxes_of, sizes_of
from polypuzzle.search.methods.walk.walking import laid_down
from polypuzzle.search.task import Outcome, Work
from polypuzzle.search.tuning import TUNING

FRESH_TURNS = 0.15  # the share of the tasks that start afresh
FINEST = 0.004  # of a piece's size: the least noise that is allowed for


def improve(work: Work, box: Box, cells: np.ndarray | None) -> Outcome:
    """An assembly is handed in only if it is better than `cells`."""
    grid = _grid(work.instance, box)
    old = None if cells is None else Layout(grid, cells)
    best = improved(work, grid, old if work.random.random() > FRESH_TURNS else None)
    is_better = not old or best.evidence > old.evidence + TUNING.progress
    return Outcome(_assembled(work, best) if is_better else None, rest=(best.cells, best.evidence))


def likely_matches(work: Work) -> sides.Matches:
    """Those of a jigsaw, as its best layout has them."""
    grid = _grid(work.instance, boxes_of(work.instance)[-1])
    return sides.matches_of(work.instance, improved(work, grid, None, rounds=0).mates)


def _grid(instance: Instance, box: Box) -> Grid:
    if sizes := instance.remember(sizes_of):
        table, turns = instance.remember(Prints).table, sizes.turns.ravel()
    else:
        table, turns = instance.remember(sides.table_of), np.ones(4 * len(instance.pieces), bool)
    return Grid(table, turns, np.array(box), UNIT * math.log(len(table)))


def _assembled(work: Work, layout: Layout) -> Assembly:
    instance, cells = work.instance, layout.cells
    if not (sizes := instance.remember(sizes_of)):
        return sides.assembled(instance, layout.mates, cells["x"] + 1j * cells["y"], cells["turn"])
    model = ErrorModel(max(2 * sizes.error, FINEST * instance.piece_size))
    shapes = instance.remember(Corrected, model, True)
    return laid_down(work, model, settle(shapes, _poses(sizes, cells)).poses)


def _poses(sizes: Sizes, cells: np.ndarray) -> list[Pose]:
    """Row by row, and in the frame if there is one."""
    placed = np.flatnonzero(cells["turn"] != FREE)
    placed = placed[np.lexsort((cells["x"][placed], cells["y"][placed]))]
    x, y = (cells[axis][placed] - cells[axis][placed].min() for axis in "xy")
    roomy = (each for each in sizes.frames if x.max() < each[2] and y.max() < each[3])
    middle, way, columns, rows = next(roomy, (0j, 1 + 0j, x.max() + 1, y.max() + 1))
    across, down = (x - (columns - 1) / 2) * sizes.cell.real, (y - (rows - 1) / 2) * sizes.cell.imag
    turns, centres = way / sizes.ways[placed, cells["turn"][placed]], across + 1j * down
    places = zip(placed.tolist(), turns.tolist(), (middle + way * centres).tolist(), strict=True)
    return [Pose(piece, False, turn, centre) for piece, turn, centre in places]
