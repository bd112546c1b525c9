"""A task, which runs on any Executor, and what it has to work with."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from backtrack import Limits, Meter, Statistics
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.goal import Goal
from polypuzzle.search.verdict.answers import Answer, answer_of


class Outcome(NamedTuple):
    assembly: Assembly | None = None
    ruled_out: ErrorModel | None = None  # a proof that no solution is this exact
    rest: Any = None  # where the task left off, which its own method alone reads
    answer: Answer | None = None  # the verdict on the assembly, which `perform` adds,
    statistics: Statistics = Statistics()  # as it does the work that was done


@dataclass(frozen=True, eq=False)
class Task:
    """`run` should take about `nodes`. It alone travels; `about` is its method's own note."""

    name: str
    run: Callable[["Work"], Outcome]
    nodes: float
    about: Any = None
    winds_up: bool = True  # it has something to hand in when its time is up, which takes a while


class HaltedError(Exception):
    """The search ended while a task had nothing to show."""


class Work:
    """One task's surroundings: the goal, chance, and the meter that its walks share."""

    def __init__(self, goal: Goal, seed: int = 0, seconds: float | None = None) -> None:
        self.goal, self.instance = goal, goal.instance
        self.random, self.meter = Random(seed), Meter(Limits(seconds=seconds))

    def spend(self, nodes: int) -> None:
        """Count work that is no walk, and give up if the search has ended."""
        if not self.meter.add(nodes) or self.goal.halted[0]:
            raise HaltedError


def perform(
    run: Callable[[Work], Outcome], goal: Goal, seed: int, seconds: float | None
) -> Outcome:
    """Run a task and judge what it finds, all of it away from the coordinating thread."""
    work = Work(goal, seed, seconds)
    try:
        outcome = run(work)
    except HaltedError:
        outcome = Outcome()
    if outcome.assembly and not goal.halted[0]:
        outcome = outcome._replace(answer=answer_of(goal.standard, outcome.assembly))
    return outcome._replace(statistics=work.meter.statistics)
