"""Walks from the frame inward that keep the best few states at each depth, and then ever more."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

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
        if self.pieces <= TUNING.many / 2:
            plan = Plan(strict=hypothesis.strict, width=TUNING.first_width)
            run = partial(_narrow, model=hypothesis.model, plan=plan)
            yield Task(self.name, run, plan.width * self.pieces, hypothesis)

    def promise(self, hypothesis: Hypothesis) -> float:
        return TUNING.strict_beam_share if hypothesis.strict else 1.0

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        board, hints = varied_board(work, model, effort), work.instance.hints
        return finish(work, board, draw_plan(work, board, len(hints), strict, effort), hints)


class LongestFirst(FreshMethod):
    """A piece that reaches nearly across the frame finds no room later, yet the walks that put it
    off earn most merit."""

    name = "longest first"

    def promise(self, hypothesis: Hypothesis) -> float:
        return TUNING.long_share if hypothesis.strict and self._has_long_piece else 0.0

    @cached_property
    def _has_long_piece(self) -> bool:
        radius = max(abs(corner) for piece in self.instance.pieces for corner in piece[0])
        return 2 * radius > TUNING.long_piece

    def task(self, hypothesis: Hypothesis, effort: float) -> Task:
        return super().task(hypothesis, min(effort, TUNING.long_effort))

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        board, hints = board_for(work, model), work.instance.hints
        plan = replace(
            draw_plan(work, board, len(hints), strict, effort),
            deadline=work.random.choice(TUNING.deadlines),
            anchors=2,
            contrast=max(TUNING.contrasts),
            contact_bonus=min(TUNING.strict_contact_bonuses),  # which rewards the small pieces
            size_bonus=max(TUNING.strict_size_bonuses),
        )
        return finish(work, board, plan, hints)


def _narrow(work: Work, model: ErrorModel, plan: Plan) -> Outcome:
    return finish(work, board_for(work, model), plan, work.instance.hints)
