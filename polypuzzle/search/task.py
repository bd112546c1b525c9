"""A task, which runs on any Executor, and what it has to work with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

from backtrack import Limits, Meter, Statistics
from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.congruence import kinds_of
from polypuzzle.search.geometry.error_model import ErrorModel, simplified_pieces
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.goal import Answer, Goal, Packing
from polypuzzle.search.verdict.sure_groups import SureGroups
from polypuzzle.search.walk.board import WalkBoard
from polypuzzle.search.walk.kernel.tree import EXHAUSTED
from polypuzzle.search.walk.walk import Plan, TreeWalk


class Outcome(NamedTuple):
    found: Arrangement | None = None
    ruled_out: ErrorModel | None = None  # a proof that no solution is this exact
    rest: Any = None  # whatever else the task's method wants back
    packing: Packing | None = None  # pieces that lie clear of each other, if the goal is to pack
    groups: SureGroups | None = None  # of curved pieces
    is_given: bool = False  # `found` came with the puzzle, so it needs no rival if it fits
    answer: Answer | None = None  # the goal's verdict on `found`, which `perform` adds,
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

    def board(self, model: ErrorModel, framed: bool = True) -> WalkBoard:
        for stage in (simplified_pieces, kinds_of):  # each takes a while among thousands of pieces
            self.spend(0)
            self.instance.remember(stage, model.noise)
        self.spend(0)
        return self.instance.remember(WalkBoard, model, framed)

    def spend(self, nodes: int) -> None:
        """Count work that is no walk, and give up if the search has ended."""
        if not self.meter.add(nodes) or self.goal.halted[0]:
            raise HaltedError

    def walk(
        self, board: WalkBoard, plan: Plan, known: Sequence[Pose]
    ) -> tuple[TreeWalk, list[Pose]]:
        """Walk on from the `known` poses, and return the poses of the best state."""
        if not board.frame and not known:  # with no frame to start at, start at a large piece
            odds = [self.instance.areas[number] ** 2 for number in board.outlines]
            known = [Pose(self.random.choices([*board.outlines], odds)[0], False, 1, 0j)]
        if not self.instance.frame:  # any corner may be on the rim, where nothing belongs
            plan = replace(plan, widest=math.tau, weak_corner_penalty=0, dead_corner_penalty=0)
        given, known = board.moves(known)
        walk = TreeWalk(board, replace(plan, weights=self.goal.weights), given, self.goal.halted)
        next(walk.solutions(self.meter), None)
        return walk, board.poses(walk.best, known)

    def finish(self, board: WalkBoard, plan: Plan, known: Sequence[Pose]) -> Outcome:
        """The outcome of a task's last walk."""
        walk, poses = self.walk(board, plan, known)
        found = Arrangement.of(board, poses, walk.best, plan.contact_bonus) if poses else None
        from_the_root = plan.strict and len(known) == len(self.instance.hints)
        is_proof = from_the_root and walk.outcome == EXHAUSTED and not walk.truncated
        return Outcome(found, board.model if is_proof else None)


def perform(
    run: Callable[[Work], Outcome], goal: Goal, seed: int, seconds: float | None
) -> Outcome:
    """Run a task and judge what it finds, all of it away from the coordinating thread."""
    work = Work(goal, seed, seconds)
    try:
        outcome = run(work)
    except HaltedError:
        outcome = Outcome()
    answer = goal.judge(outcome.found) if outcome.found and not goal.halted[0] else None
    return outcome._replace(answer=answer, statistics=work.meter.statistics)
