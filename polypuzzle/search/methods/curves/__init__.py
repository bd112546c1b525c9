"""Matching curves: jigsaws, tears and shards, with no corners or grid assumed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from polypuzzle.model import Puzzle
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.traits import curved_share
from polypuzzle.search.methods.base import Method
from polypuzzle.search.methods.curves.tuning import CURVES
from polypuzzle.search.task import Outcome, Task
from polypuzzle.search.tuning import TUNING

if TYPE_CHECKING:
    from polypuzzle.search.methods.curves.tasks import Assembly


def _tasks() -> Any:
    """They import much of scipy, which puzzles with straight edges should not wait for."""
    from polypuzzle.search.methods.curves import tasks

    return tasks


@dataclass(eq=False)
class Restart:
    """One calibration: the joints that are fitted under it, and then the assembly under repair."""

    calibration: Any = None
    fitted: list[Any] = field(default_factory=list)
    parts: int = 0
    assembly: "Assembly | None" = None
    record: float = 0.0
    fruitless: int = 0  # repairs since the record last rose


class CurveMatching(Method):
    name = "curves"

    @staticmethod
    def suits(puzzle: Puzzle, curved: float) -> bool:
        return curved >= TUNING.curved

    @staticmethod
    def warm_up() -> None:
        _tasks().warm_up()

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        # Among mostly straight cuts, the openings of the other methods are quicker, and go first.
        self.is_first_choice = curved_share(findings.instance.puzzle) >= TUNING.all_curved
        self.restarts: list[Restart] = []
        self.best: Restart | None = None
        self.fruitless = 0  # assemblies since the best record rose
        self.due.append(self._start(None))

    @property
    def is_leading(self) -> bool:
        is_fresh = self.is_first_choice and self.fruitless < CURVES.first_patience
        return (is_fresh or self.findings.are_groups_solved) and not self.findings.is_settled

    def share(self) -> float:
        has_hope = self.best and not self._has_waited(CURVES.last_patience)
        return CURVES.share if has_hope and not self.findings.is_settled else 0.0

    def next_task(self) -> Task:
        assert self.best and self.best.assembly
        latest, random = self.restarts[-1], self.random
        if latest.fruitless >= CURVES.patience and not self.findings.are_groups_solved:
            other_way = len(self.restarts) % 2 and self.findings.instance.puzzle.flips
            flips = not self.best.calibration.flips if other_way else None
            return self._start(flips)
        restart = random.choice((self.best, latest)) if latest.assembly else self.best
        boldness = min(1.0, (1 + restart.fruitless) / CURVES.patience)
        return self._task(restart, _tasks().repair, old=restart.assembly, boldness=boldness)

    def learn(self, task: Task, outcome: Outcome) -> None:
        restart, step = task.about
        if outcome.rest is None:  # its time ran out, but that of the search may not have
            self.due.append(replace(task))
        elif outcome.groups:
            self._take(restart, outcome.rest)
        elif step is _tasks().start:
            restart.calibration, joints = outcome.rest
            restart.parts = 1 + len(joints) // CURVES.part
            for first in range(restart.parts):
                self._follow_up(restart, _tasks().fit, joints[first :: restart.parts])
        else:
            restart.fitted.append(outcome.rest)
            if len(restart.fitted) == restart.parts:
                self._follow_up(restart, _tasks().assemble, restart.fitted)
                restart.fitted = []

    def _follow_up(self, restart: Restart, step: Callable[..., Outcome], joints: Any) -> None:
        self.due.append(self._task(restart, step, calibration=restart.calibration, joints=joints))

    def _start(self, flips: bool | None) -> Task:
        self.restarts.append(Restart())
        return self._task(
            self.restarts[-1], _tasks().start, flips=flips, is_first=len(self.restarts) == 1
        )

    def _task(self, restart: Restart, step: Callable[..., Outcome], **given: Any) -> Task:
        nodes = 1 if self.is_first_choice else CURVES.late_nodes * self.pieces
        winds_up = step in (_tasks().assemble, _tasks().repair)
        return Task(self.name, partial(step, **given), nodes, (restart, step), winds_up)

    def _take(self, restart: Restart, assembly: "Assembly") -> None:
        rose = not restart.assembly or assembly.merit > restart.record + CURVES.progress
        restart.fruitless = 0 if rose else restart.fruitless + 1
        restart.record = assembly.merit if rose else restart.record
        if not restart.assembly or assembly.merit > restart.record - CURVES.setback:
            restart.assembly = assembly
        if not self.best or restart.record > self.best.record + CURVES.progress:
            self.best = restart
        self.fruitless = 0 if rose and restart is self.best else self.fruitless + 1
        self.findings.is_settled |= self._is_final()

    def _has_waited(self, patience: int) -> bool:
        """Few pieces are soon tried every way."""
        return self.fruitless >= patience * min(
            1, CURVES.fewest_patience + self.pieces / TUNING.many
        )

    def _is_final(self) -> bool:
        """Whether an answer is sure or has stood many repairs, or most pieces have stood more."""
        assert self.best and self.best.assembly
        sure, is_solved = self.best.assembly.sure, self.findings.are_groups_solved
        if is_solved and sure.count == 1 and not self.best.assembly.has_poor_piece:
            return True
        if is_solved or sure.count == 1:
            return self.fruitless >= CURVES.patience
        return sure.share_joined > TUNING.mostly and self._has_waited(CURVES.sure_patience)
