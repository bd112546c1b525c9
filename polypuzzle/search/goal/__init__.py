"""What counts as an answer, and how answers rank: to fill, to join, or to pack."""

from polypuzzle.search.goal.base import Answer, Goal
from polypuzzle.search.goal.fill import Fill
from polypuzzle.search.goal.join import Join
from polypuzzle.search.goal.pack import Pack, Packing

__all__ = ["Answer", "Fill", "Goal", "Join", "Pack", "Packing"]
