"""The search: from a `Puzzle` to a verified `Result`. docs/search.md explains the method."""

from random import Random

from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.counting import convex_shapes, enumerate_solutions
from polypuzzle.search.halves import Annealing, undo_cuts
from polypuzzle.search.kernel.forest import anneal
from polypuzzle.search.kernel.tree import advance
from polypuzzle.search.scene import Fit
from polypuzzle.search.solver import solve

__all__ = ["convex_shapes", "enumerate_solutions", "is_compiled", "solve", "warm_up"]


def is_compiled() -> bool:
    """Whether a search can start without a wait for the compiler."""
    return all(
        any(
            key == entry._cache._index_key(key[0], entry.targetctx.codegen())
            for key in (entry._cache._cache_file._load_index() if entry.stats.cache_path else ())
        )
        for entry in (advance, anneal)
    )


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by using each on next to nothing."""
    triangle = Shape(((0, 0), (4, 0), (4, 3)))
    solve(Puzzle((triangle,), (Piece("A", triangle),)), time_limit=None)
    undo_cuts({}, Fit(1.0), True, Annealing(0), Random(0), lambda nodes: None)
