"""Single descents that never undo a move: from the frame inward, outward, and in blocks."""

from collections.abc import Callable, Iterator
from functools import partial

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.method import Method
from polypuzzle.search.methods.cuts.merging import Merging, in_blocks
from polypuzzle.search.methods.walk.plans import is_movable, narrowed
from polypuzzle.search.methods.walk.seating import grown_outside
from polypuzzle.search.methods.walk.walk import ALL, Plan
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


class Greedy(Method):
    name = stage = "greedy"

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        model, pieces = hypothesis.model, self.pieces
        descents = [(_inward, 1)]
        if is_movable(self.instance) and (self.instance.cutting.cells or pieces >= TUNING.many):
            descents.append((_outward, TUNING.outward_nodes))
        if not self.instance.cutting.cells and not (model.noisy and pieces > TUNING.most_to_pair):
            descents.append((_in_blocks, TUNING.pairing_nodes))
        yield from (self._task(hypothesis, *each) for each in descents)
        for each in () if self.findings.work else self.findings.hypotheses.runner_up:
            yield self._task(each, _inward, TUNING.runner_up_nodes)

    def _task(self, hypothesis: Hypothesis, descent: Callable[..., Outcome], nodes: int) -> Task:
        strict = hypothesis.strict
        plan = Plan(
            strict=strict, breadth=ALL if strict and self.pieces < TUNING.many else Plan.breadth
        )
        run = partial(descent, model=hypothesis.model, plan=plan)
        return Task(self.name, run, nodes * self.pieces, hypothesis)


def _inward(work: Work, model: ErrorModel, plan: Plan) -> Outcome:
    return finish(work, board_for(work, model), plan, work.instance.hints)


def _outward(work: Work, model: ErrorModel, plan: Plan) -> Outcome:
    board = board_for(work, model)
    return finish(work, board, narrowed(plan), grown_outside(work, board, plan))


def _in_blocks(work: Work, model: ErrorModel, plan: Plan) -> Outcome:
    board = board_for(work, model)
    poses = in_blocks(work, board, plan, work.instance.hints, Merging())
    return finish(work, board, narrowed(plan), poses)
