"""What the portfolio asks of a method."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


class Method:
    """A way to find arrangements. It plans on the coordinating thread; its tasks run anywhere."""

    name: ClassVar[str]
    stage: ClassVar[str] = "backtrack"  # the strategy that it belongs to
    curved: ClassVar[tuple[bool, ...]] = (False,)  # the puzzles that it suits
    least: float = TUNING.least_effort  # the work of its smallest task

    def __init__(self, findings: Findings) -> None:
        self.findings, self.goal, self.random = findings, findings.goal, findings.random
        self.instance, self.pieces = findings.instance, len(findings.instance.pieces)
        self.spent = 0.0
        # Tasks that are played as openings: the method's first, and those that `learn` calls for.
        self.due: list[Task] = []

    def openings(self, hypothesis: Hypothesis) -> Iterable[Task]:
        """Quick tasks that solve most puzzles if a likely hypothesis is right. They go first."""
        return ()

    @property
    def is_leading(self) -> bool:
        """Whether it is so much the best hope that the other methods should wait."""
        return False

    def share(self) -> float:
        """The share of the work that the method deserves now, or 0 if it has no task."""
        return 0.0

    def next_task(self) -> Task:
        raise NotImplementedError

    def learn(self, task: Task, outcome: Outcome) -> None:
        """Take in the outcome of one of its tasks. By default, that is left for repairs."""
        if isinstance(outcome.assembly, CornerAssembly):
            self.findings.rival.offer(outcome.assembly)
            if isinstance(task.about, Hypothesis):
                task.about.merit = max(task.about.merit, outcome.assembly.merit)


class FreshMethod(Method):
    """One that starts from the empty frame, under each hypothesis in turn, ever harder."""

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.spent_on = Counter[Hypothesis]()
        self.least += TUNING.narrow_nodes * self.pieces

    def promise(self, hypothesis: Hypothesis) -> float:
        """Its share, were this hypothesis right."""
        raise NotImplementedError

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        raise NotImplementedError

    def _shares(self) -> dict[Hypothesis, float]:
        weights = self.findings.weights.items()
        return {
            each: weight * promise for each, weight in weights if (promise := self.promise(each))
        }

    def share(self) -> float:
        return sum(self._shares().values())

    def next_task(self) -> Task:
        shares = self._shares()
        chosen = min(shares, key=lambda each: (self.spent_on[each] + self.least) / shares[each])
        return self.task(chosen, self.spent_on[chosen] * self.random.uniform(*TUNING.effort))

    def task(self, hypothesis: Hypothesis, effort: float) -> Task:
        effort += TUNING.least_effort
        run = partial(self.search, model=hypothesis.model, strict=hypothesis.strict, effort=effort)
        self.spent_on[hypothesis] += int(effort) + TUNING.task_cost
        return Task(self.name, run, effort, hypothesis)

    def learn(self, task: Task, outcome: Outcome) -> None:
        super().learn(task, outcome)
        self.spent_on[task.about] += max(0, outcome.statistics.nodes - int(task.nodes))
