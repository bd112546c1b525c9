"""The search: from a `Puzzle` to a verified `Result`. docs/search.md explains the method."""

from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.counting import convex_shapes, enumerate_solutions
from polypuzzle.search.kernel.tree import is_compiled
from polypuzzle.search.solver import solve

__all__ = ["convex_shapes", "enumerate_solutions", "is_compiled", "solve", "warm_up"]


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by solving a puzzle of one piece."""
    triangle = Shape(((0, 0), (4, 0), (4, 3)))
    solve(Puzzle((triangle,), (Piece("A", triangle),)), time_limit=None)
