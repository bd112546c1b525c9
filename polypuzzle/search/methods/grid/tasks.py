"""A task of the grid: some repairs, and the assembly of the best layout."""

import math

import numpy as np

from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence import sides
from polypuzzle.search.evidence.prints.rivals import UNIT, Prints
from polypuzzle.search.geometry.error_model import Corrected, ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.methods.grid.layouts import Layout, improved
from polypuzzle.search.methods.grid.placing import Grid
from polypuzzle.search.methods.grid.sizes import Box, boxes_of, sizes_of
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
