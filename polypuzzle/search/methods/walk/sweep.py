"""The complete search of an exact puzzle, a slice at a time. If it ends, that is a proof."""

from backtrack import Limits
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.methods.slices import SlicedMethod
from polypuzzle.search.methods.walk.branches import COMPLETE, Branches
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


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
        strict, instance = self._strict, self.instance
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
    solution = finish(work, board_for(work, subtree.model), Plan(), done.found[0])
    return Outcome(solution.assembly, rest=(done.rest, False))
