"""The kernels that each kind of puzzle needs, and a use of each on next to nothing."""

import numpy as np

from backtrack import Meter
from backtrack.problems.cover import ExactCover, count_covers
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.adjust import BODY, PULL, adjust
from polypuzzle.search.evidence.prints import kernel as print_kernel
from polypuzzle.search.geometry.error_model import Corrected, ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.geometry.traits import is_curved, is_printed
from polypuzzle.search.goal import Goal
from polypuzzle.search.methods.cuts.annealing import Annealing, undo_cuts
from polypuzzle.search.methods.grid.placing import CELL, Grid, fill
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.walk import Plan, TreeWalk
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.warming import WarmUp

MODEL = ErrorModel(0.002)


def _work() -> Work:
    frame, piece = Shape(((0, 0), (4, 0), (4, 3))), Shape(((0, 0), (4, 0), (4, 2.99)))
    return Work(Goal(Standard(Instance(Puzzle((frame,), (Piece("A", piece),))))))


def walk() -> None:
    board = WalkBoard(_work().instance, MODEL)
    next(TreeWalk(board, Plan(), board.moves([])[0]).solutions(Meter()), None)


def cuts() -> None:
    undo_cuts(_work(), [], MODEL, Annealing(0))


def cover() -> None:
    count_covers(ExactCover(["a"], "a"))


def adjustment() -> None:
    adjust(np.zeros(0, BODY), np.zeros(0, PULL), np.ones(3))


def settling() -> None:
    settle(Corrected(_work().instance, MODEL), [Pose(0, False, 1, 0j)])


def grid() -> None:
    sides = np.zeros((4, 4), np.int16)
    fill(Grid(sides, np.ones(4, bool), np.ones(2, int), 0.0), np.zeros(1, CELL), 0.0, 0)


def prints() -> None:
    inks, stretches = print_kernel.NO_INKS, np.zeros(0, print_kernel.STRETCH)
    print_kernel.seams(inks, stretches, stretches, np.zeros(0))
    print_kernel.compare(inks, stretches, np.zeros((0, 1), int), 0, np.zeros((0, 0)))


def curves() -> None:
    from polypuzzle.search.evidence.curves import calibration, pool, settling  # and scipy
    from polypuzzle.search.evidence.curves.kernel.records import JOINT

    work = _work()
    found = calibration.calibrate(work.instance, None, work.random, work.spend, False, True)
    groups = found.groups(work.instance)
    for use in (pool.fitted, pool.weighed):
        use(work.spend, groups, np.zeros(1, JOINT))
    settling.review(groups)


def nest() -> None:
    from polypuzzle.search.methods.nest.nester import Nester, new_layout
    from polypuzzle.search.methods.nest.shapes import shapes_of
    from polypuzzle.search.pack_goal import Pack

    work = _work()
    shapes = shapes_of(goal := Pack(work.goal.standard, (), "pieces", 0.0), 0.0, lambda: None)
    Nester(work, shapes, new_layout(goal, shapes, [], [])).settle()


# The slowest to compile come first.
POLYGONS = walk, cuts, settling, cover
CURVES = curves, grid, adjustment
PRINTS = grid, prints
SOLVING = walk, curves, cuts, settling, grid, cover, prints


def needed_for(puzzle: Puzzle) -> list[WarmUp]:
    by_shape = CURVES if is_curved(puzzle) else POLYGONS
    return [*dict.fromkeys([*by_shape, *PRINTS * is_printed(puzzle)])]
