"""The search: from a `Puzzle` to a verified `Result`. docs/search.md explains the method."""

from dataclasses import replace

from polypuzzle.model import Piece, Puzzle, Result, Shape
from polypuzzle.search.counting import convex_shapes, enumerate_solutions
from polypuzzle.search.kernel.tree import is_compiled
from polypuzzle.search.solver import Progress, solve

__all__ = ["assemble", "convex_shapes", "enumerate_solutions", "is_compiled", "solve", "warm_up"]


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by solving a puzzle of one piece."""
    triangle = Shape(((0, 0), (4, 0), (4, 3)))
    solve(Puzzle((triangle,), (Piece("A", triangle),)), time_limit=None)


def assemble(
    puzzle: Puzzle,
    *,
    time_limit: float | None = 60.0,
    tolerance: float | None = None,
    progress: Progress | None = None,
) -> Result:
    """Join the pieces by their edges into one outline, whatever frame the puzzle has."""
    loose = replace(puzzle, frame=())
    return solve(loose, time_limit=time_limit, tolerance=tolerance, progress=progress)
