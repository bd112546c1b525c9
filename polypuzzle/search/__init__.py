"""The search: from a `Puzzle` to a verified `Result`. docs/search.md explains the method."""

from backtrack.problems.cover import ExactCover, count_covers
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.counting import convex_shapes, enumerate_solutions
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.goal import Fill
from polypuzzle.search.methods import MATCHING
from polypuzzle.search.methods.cuts.annealing import Annealing, undo_cuts
from polypuzzle.search.methods.lattice.leaving import leave_open
from polypuzzle.search.solve import solve
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard

__all__ = ["MATCHING", "convex_shapes", "enumerate_solutions", "leave_open", "solve", "warm_up"]


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by using each on next to nothing."""
    frame, piece = Shape(((0, 0), (4, 0), (4, 3))), Shape(((9, 0), (13, 0), (13, 2.99)))
    puzzle = Puzzle((frame,), (Piece("A", piece),))
    solve(puzzle, strategy="greedy", time_limit=None)
    undo_cuts(Work(Fill(Standard(Instance(puzzle)))), [], ErrorModel(0.002), Annealing(0))
    count_covers(ExactCover(["a"], "a"))
