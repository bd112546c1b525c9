"""Matching curves: jigsaws, tears and shards, with no corners or grid assumed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from polypuzzle.model import Puzzle
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.traits import curved_share
from polypuzzle.search.hypotheses import Hypothesis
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
class Attempt:
    """One calibration: the joints that are fitted under it, and then the assembly under repair."""

    calibration: Any = None
    fitted: list[Any] = field(default_factory=list)
    parts: int = 0
    assembly: "Assembly | None" = None
    record: float = 0.0
    fruitless: int = 0  # repairs since the record last rose


class Curves(Method):
    name = "curves"

    @staticmethod
    def suits(puzzle: Puzzle, curved: float) -> bool:
        return curved >= TUNING.curved

    @staticmethod
    def warm_up() -> None:
        _tasks().warm_up()

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.curved = curved_share(findings.instance.puzzle)
        # Among mostly straight cuts, the openings of the other methods are quicker, and go first.
        self.leads = self.curved >= TUNING.all_curved
        self.attempts: list[Attempt] = []
        self.best: Attempt | None = None
        self.fruitless = 0  # assemblies since the best record rose

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        if not self.attempts and self.curved >= TUNING.curved:
            yield self._start(None)

    def share(self) -> float:
        return CURVES.share if self.best and self.fruitless < self._patience(False) else 0.0

    def next_task(self) -> Task:
        assert self.best and self.best.assembly
        latest, random = self.attempts[-1], self.random
        if latest.fruitless >= CURVES.patience and not self.findings.is_assembled:
            other_way = len(self.attempts) % 2 and self.findings.instance.puzzle.flips
            flips = not self.best.calibration.flips if other_way else None
            return self._start(flips)
        attempt = random.choice((self.best, latest)) if latest.assembly else self.best
        boldness = min(1.0, (1 + attempt.fruitless) / CURVES.patience)
        return self._task(attempt, _tasks().repair, old=attempt.assembly, boldness=boldness)

    def learn(self, task: Task, outcome: Outcome) -> None:
        attempt, step = task.about
        if outcome.rest is None:  # the time ran out
            return
        if outcome.assembled:
            self._take(attempt, outcome.rest)
        elif step is _tasks().start:
            attempt.calibration, joints = outcome.rest
            attempt.parts = 1 + len(joints) // CURVES.part
            self.follow_ups += [
                self._task(
                    attempt,
                    _tasks().fit,
                    calibration=attempt.calibration,
                    joints=joints[n :: attempt.parts],
                )
                for n in range(attempt.parts)
            ]
        else:
            attempt.fitted.append(outcome.rest)
            if len(attempt.fitted) == attempt.parts:
                self.follow_ups.append(
                    self._task(
                        attempt,
                        _tasks().assemble,
                        calibration=attempt.calibration,
                        parts=attempt.fitted,
                    )
                )
                attempt.fitted = []

    def _start(self, flips: bool | None) -> Task:
        self.attempts.append(Attempt())
        return self._task(
            self.attempts[-1], _tasks().start, flips=flips, is_first=len(self.attempts) == 1
        )

    def _task(self, attempt: Attempt, step: Callable[..., Outcome], **given: Any) -> Task:
        return Task(
            self.name,
            partial(step, **given),
            1 if self.leads else CURVES.late_nodes * self.pieces,
            (attempt, step),
        )

    def _take(self, attempt: Attempt, assembly: "Assembly") -> None:
        rose = not attempt.assembly or assembly.merit > attempt.record + CURVES.progress
        attempt.fruitless = 0 if rose else attempt.fruitless + 1
        attempt.record = assembly.merit if rose else attempt.record
        if not attempt.assembly or assembly.merit > attempt.record - CURVES.setback:
            attempt.assembly = assembly
        if not self.best or attempt.record > self.best.record + CURVES.progress:
            self.best = attempt
        self.fruitless = 0 if rose and attempt is self.best else self.fruitless + 1
        self.findings.is_settled |= self._is_final()
        if self.findings.is_assembled or (
            self.leads and len(self.attempts) == 1 and self.fruitless < CURVES.first_patience
        ):
            self.follow_ups.append(self.next_task())

    def _patience(self, mostly_sure: bool) -> float:
        """The fruitless assemblies before it gives up. Few pieces are soon tried every way."""
        return CURVES.last_patience[mostly_sure] * min(1.0, 0.25 + self.pieces / TUNING.many)

    def _is_final(self) -> bool:
        """Whether an answer is sure or has stood many repairs, or most pieces have stood more."""
        assert self.best and self.best.assembly
        best, fruitless = self.best.assembly, self.fruitless
        if self.findings.is_assembled and (best.is_sure or self.findings.instance.frame):
            return True
        if self.findings.is_assembled or best.is_sure:
            return fruitless >= CURVES.patience
        return best.sure_share > TUNING.mostly and fruitless >= self._patience(True)
