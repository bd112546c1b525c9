"""The search: from a `Puzzle` to a verified `Result`. See docs/internals/search.md."""

from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.counting import convex_shapes, enumerate_solutions
from polypuzzle.search.methods import MATCHING, leave_open, load_kernels
from polypuzzle.search.solve import solve

__all__ = ["MATCHING", "convex_shapes", "enumerate_solutions", "leave_open", "solve", "warm_up"]


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by using each on next to nothing."""
    frame, piece = Shape(((0, 0), (4, 0), (4, 3))), Shape(((9, 0), (13, 0), (13, 2.99)))
    puzzle = Puzzle((frame,), (Piece("A", piece),))
    solve(puzzle, strategy="greedy", time_limit=None)
    load_kernels(puzzle)
