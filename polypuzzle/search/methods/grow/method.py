"""Curved pieces as a method: calibrate, fit the pairs, assemble, and repair while that helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from polypuzzle.search.evidence.sides import SideAssembly
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.method import Method
from polypuzzle.search.methods.grow.tuning import GROW
from polypuzzle.search.task import Outcome, Task
from polypuzzle.search.tuning import TUNING

if TYPE_CHECKING:
    from polypuzzle.search.methods.grow.tasks import Grown


def _tasks() -> Any:
    """They import much of scipy, which puzzles with straight edges should not wait for."""
    from polypuzzle.search.methods.grow import tasks

    return tasks


@dataclass(eq=False)
class Restart:
    """One calibration: the joints that are fitted under it, and then the assembly under repair."""

    calibration: Any = None
    fitted: list[Any] = field(default_factory=list)
    parts: int = 0
    grown: "Grown | None" = None
    record: float = 0.0
    fruitless: int = 0  # repairs since the record last rose


class Grow(Method):
    name, curved = "curves", (True,)

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.restarts: list[Restart] = []
        self.best: Restart | None = None
        self.fruitless = 0  # assemblies since the best record rose
        self.due.append(self._start(None))

    def share(self) -> float:
        return GROW.share if self.best and not self._has_waited(GROW.last_patience) else 0.0

    def next_task(self) -> Task:
        assert self.best
        latest, random = self.restarts[-1], self.random
        if latest.fruitless >= GROW.patience and not self.findings.answer:
            other_way = len(self.restarts) % 2 and self.instance.puzzle.flips
            return self._start(not self.best.calibration.flips if other_way else None)
        restart = random.choice((self.best, latest)) if latest.grown else self.best
        boldness = min(1.0, (1 + restart.fruitless) / GROW.patience)
        return self._task(restart, _tasks().repair, old=restart.grown, boldness=boldness)

    def learn(self, task: Task, outcome: Outcome) -> None:
        restart, step = task.about
        self.findings.excuse(outcome.statistics.nodes)
        if outcome.rest is None:  # its time ran out, but that of the search may not have
            self.due.append(replace(task))
        elif step is _tasks().start:
            restart.calibration, joints = outcome.rest
            restart.parts = 1 + len(joints) // GROW.part
            for part in np.array_split(joints, restart.parts):
                self._follow_up(restart, _tasks().fit, part.copy())
        elif step is _tasks().fit:
            restart.fitted.append(outcome.rest)
            if len(restart.fitted) == restart.parts:
                given = self._given(self.restarts.index(restart))
                self._follow_up(restart, _tasks().assemble, restart.fitted, given=given)
                restart.fitted = []
        else:
            self._take(restart, outcome.rest)

    def _given(self, number: int) -> Sequence[Sequence[Pose]]:
        """What a restart goes on from: an earlier result, or by turns a jigsaw's sides."""
        if self.findings.start and not number:
            return self.findings.start
        laid = self.findings.leaders.get(SideAssembly)
        if laid and number % 2 != self.instance.is_printed:
            return self.findings.part_of(laid).likely
        return self.findings.told.likely if self.instance.is_told else ()

    def _follow_up(
        self, restart: Restart, step: Callable[..., Outcome], joints: Any, **more: Any
    ) -> None:
        calibration = restart.calibration
        self.due.append(self._task(restart, step, calibration=calibration, joints=joints, **more))

    def _start(self, flips: bool | None) -> Task:
        self.restarts.append(Restart())
        is_first = len(self.restarts) == 1
        return self._task(self.restarts[-1], _tasks().start, flips=flips, is_first=is_first)

    def _task(self, restart: Restart, step: Callable[..., Outcome], **given: Any) -> Task:
        winds_up = step in (_tasks().assemble, _tasks().repair)
        return Task(self.name, partial(step, **given), 1, (restart, step), winds_up)

    def _take(self, restart: Restart, grown: "Grown") -> None:
        merit = grown.assembly.merit
        rose = not restart.grown or merit > restart.record + GROW.progress
        restart.fruitless = 0 if rose else restart.fruitless + 1
        restart.record = merit if rose else restart.record
        if not restart.grown or merit > restart.record - GROW.setback:
            restart.grown = grown
        if not self.best or restart.record > self.best.record + GROW.progress:
            self.best = restart
        self.fruitless = 0 if rose and restart is self.best else self.fruitless + 1
        self.findings.is_settled |= self._is_final()

    def _has_waited(self, patience: int) -> bool:
        """Few pieces are soon tried every way."""
        return self.fruitless >= patience * min(1, GROW.fewest_patience + self.pieces / TUNING.many)

    def _is_final(self) -> bool:
        """Whether an answer is clear or has stood many repairs, or most pieces have stood more."""
        assert self.best and self.best.grown
        grown, is_solved = self.best.grown, bool(self.findings.answer)
        if is_solved and grown.is_one_block and not grown.has_poor_piece:
            return True
        if is_solved or grown.is_one_block:
            return self.fruitless >= GROW.patience
        return grown.share_held > TUNING.mostly and self._has_waited(GROW.sure_patience)
