"""Load containers onto ships without passing any ship's capacity.

A plan is a tuple that gives each container's ship, counted from 0. Amounts are exact: give
integers, fractions, decimals, or text such as "2.5". A float stands for the decimal it prints as.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

from backtrack import engine
from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem

Amount = int | float | str | Decimal | Fraction
Plan = tuple[int, ...]

MAX_REMEMBERED = 3_000_000  # numbers in all remembered states: about 200 MB


class Loading(Problem[int]):
    """Choose a ship for each container in turn. The best plan fills the first ship most.

    >>> engine.best(Loading([3, 5, 4], capacities=[9, 9]))
    (1, 0, 0)
    """

    def __init__(self, weights: Sequence[Amount], capacities: Sequence[Amount]) -> None:
        if not capacities:
            raise InputError("there is no ship. Give at least one capacity.")
        exact = list(map(_exact, weights))
        # Every load is a whole number of this unit, so what a capacity has beyond one is no use.
        denominator = math.lcm(*(weight.denominator for weight in exact))
        self.unit = Fraction(math.gcd(*(int(w * denominator) for w in exact)) or 1, denominator)
        self.weights = [weight // self.unit for weight in exact]
        self.capacities = [_exact(capacity) // self.unit for capacity in capacities]
        self.remaining = [*accumulate(reversed(self.weights), initial=0)][::-1]
        self.lightest = min(self.weights, default=0)

    def start(self) -> None:
        self.room = list(self.capacities)

    def choices(self, path: Sequence[int]) -> Sequence[int]:
        usable = sum(room for room in self.room if room >= self.lightest)
        return range(len(self.room)) if usable >= self.remaining[len(path)] else ()

    def promising(self, path: Sequence[int]) -> bool:
        return self.weights[len(path) - 1] <= self.room[path[-1]]

    def goal(self, path: Sequence[int]) -> bool:
        return len(path) == len(self.weights)

    def value(self, path: Sequence[int]) -> int:
        return self.capacities[0] - self.room[0]

    def bound(self, path: Sequence[int]) -> int:
        return min(self.capacities[0], self.value(path) + self.remaining[len(path)])

    def apply(self, path: Sequence[int]) -> None:
        self.room[path[-1]] -= self.weights[len(path) - 1]

    def undo(self, path: Sequence[int]) -> None:
        self.room[path[-1]] += self.weights[len(path) - 1]

    def describe(self, path: Sequence[int], with_bound: bool = False) -> str:
        """A node's label: the newest container and its ship, each ship's load, and the bound.

        >>> print(Loading([22, 35, 24], [60, 40]).describe((1, 0), with_bound=True))
        35 → ship 1
        loads 35, 22
        bound 59
        """

        def amount(units: int) -> str:
            return f"{float(units * self.unit):.10g}"

        loads = [0] * len(self.capacities)
        for weight, ship in zip(self.weights, path, strict=False):
            loads[ship] += weight
        lines = [
            f"{amount(self.weights[len(path) - 1])} → ship {path[-1] + 1}",
            f"loads {', '.join(map(amount, loads))}",
        ]
        if loads[path[-1]] > self.capacities[path[-1]]:
            lines.append("too heavy")
        elif with_bound:
            bound = min(self.capacities[0], loads[0] + self.remaining[len(path)])
            lines.append(f"bound {amount(bound)}")
        return "\n".join(lines)


class _RememberingLoading(Loading):
    """Never explores the same room twice at one depth, which is enough to find one plan."""

    def start(self) -> None:
        super().start()
        self.seen: set[tuple[int, ...]] = set()

    def choices(self, path: Sequence[int]) -> Sequence[int]:
        state = (len(path), self.room[0], *sorted(self.room[1:]))
        if state in self.seen:
            return ()
        if len(self.seen) * len(state) < MAX_REMEMBERED:
            self.seen.add(state)
        return super().choices(path)


def _exact(amount: Amount) -> Fraction:
    try:
        exact = Fraction(str(amount))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{amount!r} is not a number.") from None
    if exact < 0:
        raise InputError(f"a weight or capacity cannot be negative, as {amount} is.")
    return exact


def load_ships(
    weights: Sequence[Amount], capacities: Sequence[Amount], *, meter: Meter | None = None
) -> Plan | None:
    """A plan, or None if there is none. Of two ships, the first is filled as far as it can be.

    >>> load_ships([22, 35, 24, 15, 3], [60, 40])
    (0, 0, 1, 1, 0)
    """
    heaviest_first = sorted(range(len(weights)), key=lambda index: -_exact(weights[index]))
    problem = _RememberingLoading([weights[index] for index in heaviest_first], capacities)
    ships = (engine.best if len(capacities) == 2 else engine.first)(problem, meter=meter)
    if ships is None:
        return None
    return tuple(ship for _, ship in sorted(zip(heaviest_first, ships, strict=True)))


def loading_plans(
    weights: Sequence[Amount], capacities: Sequence[Amount], *, meter: Meter | None = None
) -> Iterator[Plan]:
    """Every feasible plan.

    >>> list(loading_plans([2, 3], capacities=[3, 2]))
    [(1, 0)]
    """
    return engine.solutions(Loading(weights, capacities), meter=meter)


def is_valid_plan(plan: Plan, weights: Sequence[Amount], capacities: Sequence[Amount]) -> bool:
    """Whether `plan` puts every container on a ship, and overloads none.

    >>> is_valid_plan((1, 0), [2, 3], [3, 2]), is_valid_plan((0, 0), [2, 3], [3, 2])
    (True, False)
    """
    if len(plan) != len(weights) or not set(plan) <= set(range(len(capacities))):
        return False
    return all(
        sum(_exact(weight) for weight, on in zip(weights, plan, strict=True) if on == ship)
        <= _exact(capacity)
        for ship, capacity in enumerate(capacities)
    )
