"""Matching the edges of all worn cells at once, before a walk seats them and finishes the frame."""

from collections.abc import Iterator
from dataclasses import replace

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.measures import measured_pieces
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.method import FreshMethod
from polypuzzle.search.methods.cells.junctions import match_cells
from polypuzzle.search.methods.walk.plans import draw_plan, narrowed, varied_board
from polypuzzle.search.methods.walk.seating import seated
from polypuzzle.search.methods.walk.walking import finish
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


class Cells(FreshMethod):
    name = "cells"

    def promise(self, hypothesis: Hypothesis) -> float:
        applies = self.instance.cutting.cells and hypothesis.model.noisy and not self.instance.hints
        return TUNING.cells_share * (applies and self.pieces >= TUNING.fewest_to_join)

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        if self.promise(hypothesis):
            yield replace(self.task(hypothesis, 0), nodes=TUNING.annealing_nodes * self.pieces)

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        board = varied_board(work, model, effort)
        measures = work.instance.remember(measured_pieces, board.model)
        cells = {number: measures[number] for number in board.outlines if number in measures}
        if len(cells) < TUNING.fewest_to_join:
            return Outcome()
        poses = seated(work, board, match_cells(cells, work.instance.puzzle.flips, work.spend))
        return finish(work, board, narrowed(draw_plan(work, board, 0, strict, effort)), poses)
