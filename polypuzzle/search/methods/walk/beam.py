"""Walks from the frame inward that keep the best few states at each depth, and then ever more."""

from collections.abc import Iterator
from functools import partial

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.method import FreshMethod
from polypuzzle.search.methods.walk.plans import draw_plan, varied_board
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


class Beam(FreshMethod):
    name = "beam"

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        widths = TUNING.first_widths if self.pieces <= TUNING.many / 2 else ()
        for anchors, width in enumerate(widths, 1):
            plan = Plan(strict=hypothesis.strict, width=width, anchors=anchors)
            run = partial(_narrow, model=hypothesis.model, plan=plan)
            yield Task(self.name, run, width * self.pieces, hypothesis)

    def promise(self, hypothesis: Hypothesis) -> float:
        return TUNING.strict_beam_share if hypothesis.strict else 1.0

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        board, hints = varied_board(work, model, effort), work.instance.hints
        return finish(work, board, draw_plan(work, board, len(hints), strict, effort), hints)


def _narrow(work: Work, model: ErrorModel, plan: Plan) -> Outcome:
    return finish(work, board_for(work, model), plan, work.instance.hints)
