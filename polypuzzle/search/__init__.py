"""The search: from a `Puzzle` to a verified `Result`. See docs/internals/search.md."""

from polypuzzle.search.counting import convex_shapes, enumerate_solutions
from polypuzzle.search.methods import MATCHING, leave_open
from polypuzzle.search.solve import solve

__all__ = ["MATCHING", "convex_shapes", "enumerate_solutions", "leave_open", "solve"]
