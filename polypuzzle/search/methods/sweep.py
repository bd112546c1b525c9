"""The complete search of an exact puzzle, a slice at a time. If it ends, that is a proof."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from backtrack import Limits, Meter
from backtrack.subtrees import Slice
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.methods.slices import SlicedMethod
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.walk.board import WalkBoard
from polypuzzle.search.walk.walk import ALL, Plan, TreeWalk

COMPLETE = Plan(strict=True, retreat=True, breadth=ALL, contrast=0)
WALK_NODES = 4000  # between looks at the limits
UNPROVEN = ()  # among a slice's solutions: some move could not be tried


@dataclass(frozen=True, eq=False)
class Branches:
    """A `backtrack` subtree: every way on from `start`, or from each of some `paths` of moves."""

    instance: Instance
    model: ErrorModel
    plan: Plan
    start: Sequence[Pose]
    halted: np.ndarray
    paths: Sequence[np.ndarray] = ()

    def advance(self, limits: Limits, keep: int) -> Slice:
        board, meter = self.instance.remember(WalkBoard, self.model, True), Meter(limits)
        paths = [*self.paths] or [board.moves(self.start)[0]]
        found: list[tuple[Pose, ...]] = []
        while paths and len(found) < keep and meter.add(0):
            # A walk is cut short by its plan alone, so that it gets beyond its given moves.
            plan = replace(self.plan, nodes=max(2, min(meter.remaining.nodes or ALL, WALK_NODES)))
            walk, spent = TreeWalk(board, plan, paths.pop(), self.halted), Meter()
            solutions = islice(walk.solutions(spent), keep - len(found))
            found += [tuple(board.poses(moves, self.start)) for moves in solutions]
            meter.record(
                spent.statistics.nodes, spent.statistics.pruned, spent.statistics.solutions
            )
            if walk.truncated:
                found.append(UNPROVEN)
            paths += [] if self.halted[0] else walk.rest
        return Slice(meter.statistics, found, replace(self, paths=paths) if paths else None)

    def split(self) -> list["Branches"]:
        return [replace(self, paths=[path]) for path in reversed(self.paths)] or [self]


class Sweep(SlicedMethod):
    name = "sweep"
    model: ErrorModel | None = None  # of the tree in hand

    @property
    def _strict(self) -> Hypothesis | None:
        return next((each for each in self.findings.weights if each.strict), None)

    def share(self) -> float:
        if not (strict := self._strict):
            return 0.0
        has_task = bool(self.waiting) if strict.model == self.model else not self.running
        return TUNING.sweep_share * self.findings.weights[strict] * has_task

    def next_task(self) -> Task:
        strict, instance = self._strict, self.findings.instance
        assert strict
        if strict.model != self.model:
            self.model = strict.model
            self.begin(Branches(instance, self.model, COMPLETE, instance.hints, self.goal.halted))
        return self.slice(_slice)

    def learn(self, task: Task, outcome: Outcome) -> None:
        if self.end_slice(*outcome.rest or (None, False)) and self.model:
            self.findings.rule_out(self.model)


def _slice(work: Work, subtree: Branches) -> Outcome:
    """Hands back what is left, and whether every move was tried in vain."""
    done = subtree.advance(Limits(TUNING.slice_nodes), 1)
    work.meter.record(done.work.nodes)
    if not any(done.found):
        return Outcome(rest=(done.rest, not done.found))
    solution = work.finish(work.board(subtree.model), Plan(), done.found[0])
    return Outcome(solution.found, rest=(done.rest, False))
