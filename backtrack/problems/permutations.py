"""Arrange m of some items in every order."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

from backtrack import engine
from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem

Item = TypeVar("Item", bound=Hashable)

MAX_ITEMS = 1_000


class Permutations(Problem[Item]):
    """Choose any item for each place, and prune when it is used more often than it was given.

    >>> list(engine.solutions(Permutations("aab", take=2)))
    [('a', 'a'), ('a', 'b'), ('b', 'a')]
    """

    def __init__(self, items: Sequence[Item], take: int | None = None) -> None:
        if len(items) > MAX_ITEMS:
            raise InputError(f"{len(items):,} items are past the limit of {MAX_ITEMS:,}.")
        if take is not None and take < 0:
            raise InputError(f"the number to take cannot be negative, as {take} is.")
        self.supply = Counter(items)
        self.take = len(items) if take is None else take

    def choices(self, path: Sequence[Item]) -> list[Item]:
        return list(self.supply) if self.take <= self.supply.total() else []

    def promising(self, path: Sequence[Item]) -> bool:
        return path.count(path[-1]) <= self.supply[path[-1]]

    def goal(self, path: Sequence[Item]) -> bool:
        return len(path) == self.take


def permutations(
    items: Sequence[Item], take: int | None = None, *, meter: Meter | None = None
) -> Iterator[tuple[Item, ...]]:
    """Every distinct arrangement of `take` of the items, lazily, in the order that they are given.

    >>> ["".join(letters) for letters in permutations("aab")]
    ['aab', 'aba', 'baa']
    """
    problem, meter = Permutations(items, take), meter or Meter()
    if len(problem.supply) < len(items) or problem.take > len(items):
        yield from engine.solutions(problem, meter=meter)
        return
    for arrangement in itertools.permutations(items, take):  # the same search, compiled
        if not meter.add(0):
            return
        meter.record(1, solutions=1)
        yield arrangement


def count_permutations(items: Sequence[Item], take: int | None = None) -> int:
    """The number of distinct arrangements, by arithmetic.

    >>> count_permutations("mississippi")
    34650
    """
    problem = Permutations(items, take)
    ways = Counter({0: 1})  # by length, to arrange the kinds of item seen so far
    for supply in problem.supply.values():
        longer = Counter[int]()
        for (length, number), added in itertools.product(ways.items(), range(supply + 1)):
            longer[length + added] += number * math.comb(length + added, added)
        ways = longer
    return ways[problem.take]


def is_valid_permutation(arrangement: Sequence[Item], items: Sequence[Item], take: int) -> bool:
    """Whether `arrangement` is `take` of the items, none more often than it was given.

    >>> is_valid_permutation("ba", "abc", 2), is_valid_permutation("aa", "abc", 2)
    (True, False)
    """
    return len(arrangement) == take and Counter(arrangement) <= Counter(items)
