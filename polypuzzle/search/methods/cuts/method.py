"""Undoing cuts, as a method of its own."""

from collections.abc import Iterator
from dataclasses import replace

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.method import FreshMethod
from polypuzzle.search.methods.cuts.choices import annealing, finish_in_blocks
from polypuzzle.search.methods.walk.plans import draw_plan, varied_board
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


class Cuts(FreshMethod):
    """Among worn pieces, one pair says too little. Anneal the joints of all cuts together."""

    name = "cuts"

    def promise(self, hypothesis: Hypothesis) -> float:
        applies = hypothesis.model.noisy and self.pieces >= TUNING.fewest_to_join
        share = (
            TUNING.square_cuts_share[self.instance.cutting.straight_cuts]
            if self.instance.cutting.squarish
            else TUNING.cuts_share
        )
        return share * (applies and not self.instance.cutting.cells)

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        if self.promise(hypothesis):
            yield replace(self.task(hypothesis, 0), nodes=TUNING.annealing_nodes * self.pieces)

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        board, hints = varied_board(work, model, effort), work.instance.hints
        plan = draw_plan(work, board, len(hints), strict, effort)
        return finish_in_blocks(work, board, plan, hints, annealing(work, board.pieces, effort))
