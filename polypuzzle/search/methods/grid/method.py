"""Filling a grid, and repairing it, as a method."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from polypuzzle.search.findings import Findings
from polypuzzle.search.method import Method
from polypuzzle.search.methods.grid.sizes import Box, boxes_of
from polypuzzle.search.task import Outcome, Task
from polypuzzle.search.tuning import TUNING


def tasks() -> Any:
    """They import much of scipy, which plain polygons should not wait for."""
    from polypuzzle.search.methods.grid import tasks

    return tasks


@dataclass(eq=False)
class Run:
    """The best layout so far within one box."""

    box: Box
    cells: Any = None
    evidence: float = -1e18
    tasks: int = 0
    fruitless: int = 0  # tasks since its evidence rose


class OnGrid(Method):
    name, curved = "grid", (False, True)

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.due += map(self._task, self.runs[:1] if self.instance.is_printed else ())

    @cached_property
    def runs(self) -> list[Run]:
        return [*map(Run, boxes_of(self.instance))]

    @property
    def is_leading(self) -> bool:
        """A jigsaw has one try in each box, and then shares the work with its curves."""
        is_tried = self.instance.is_curved and self.share() and all(run.tasks for run in self.runs)
        return bool(self.share()) and not is_tried

    def share(self) -> float:
        """A plain jigsaw's curves tell more than its sides, so those have the first try."""
        findings, is_curved = self.findings, self.instance.is_curved
        if is_curved and findings.answer:
            return 0.0
        if not self.instance.is_printed:
            leaders = findings.leaders.values() if is_curved else ()
            held = max((findings.part_of(each).held for each in leaders), default=self.pieces)
            if held > TUNING.nearly_all * self.pieces:
                return 0.0
        is_fruitful = (run.fruitless < TUNING.grid_patience[is_curved] for run in self.runs)
        return TUNING.grid_share * any(is_fruitful)

    def next_task(self) -> Task:
        return self._task(min(self.runs, key=lambda run: (run.fruitless, run.tasks)))

    def _task(self, run: Run) -> Task:
        return Task(self.name, partial(tasks().improve, box=run.box, cells=run.cells), 0, run)

    def learn(self, task: Task, outcome: Outcome) -> None:
        super().learn(task, outcome)
        run, (cells, evidence) = task.about, outcome.rest or (None, -1e18)
        run.tasks += 1
        run.fruitless = 0 if evidence > run.evidence + TUNING.progress else run.fruitless + 1
        if evidence > run.evidence:
            run.cells, run.evidence = cells, evidence
        if self.instance.is_curved:
            self.findings.is_settled |= bool(outcome.answer)
        else:  # a few polygons may still go together in another way, as bricks are laid
            self.findings.is_settled |= not self.is_leading and self.pieces > TUNING.many
