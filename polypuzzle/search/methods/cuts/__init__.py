"""Joining loose pieces into blocks before a walk: sure pairs, or the halves of every cut."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.methods.base import FreshMethod
from polypuzzle.search.methods.cuts.annealing import ANY_CUTS, GUILLOTINE, Annealing
from polypuzzle.search.methods.cuts.merging import Merging, in_blocks
from polypuzzle.search.methods.plans import draw_plan, narrowed, varied_board
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.walk.board import WalkBoard
from polypuzzle.search.walk.walk import Plan
from polypuzzle.search.walk.weights import ANY, HALVES, PARTS


class Cuts(FreshMethod):
    """Among worn pieces, one pair says too little. Anneal the joints of all cuts together."""

    name = "cuts"

    def promise(self, hypothesis: Hypothesis) -> float:
        applies = hypothesis.model.noisy and self.pieces >= TUNING.fewest_to_join
        goal = self.goal
        share = TUNING.square_cuts_share[goal.straight_cuts] if goal.squarish else TUNING.cuts_share
        return share * (applies and not goal.cells)

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        if self.promise(hypothesis):
            yield replace(self.task(hypothesis, 0), nodes=TUNING.annealing_nodes * self.pieces)

    @staticmethod
    def search(work: Work, model: ErrorModel, strict: bool, effort: float) -> Outcome:
        board, hints = varied_board(work, model, effort), work.instance.hints
        plan = draw_plan(work, board, len(hints), strict, effort)
        return finish_in_blocks(work, board, plan, hints, annealing(work, board.pieces, effort))


def finish_in_blocks(
    work: Work, board: WalkBoard, plan: Plan, known: Sequence[Pose], merging: Merging
) -> Outcome:
    return work.finish(board, narrowed(plan), in_blocks(work, board, plan, known, merging))


def pairing(work: Work) -> Merging:
    weights = work.random.choice((HALVES, PARTS, ANY) if work.goal.contact else (HALVES, PARTS))
    return Merging(weights, work.random.triangular(*TUNING.pair_odds))


def annealing(work: Work, loose: int, effort: float) -> Merging:
    random = work.random
    # Even for clear cuts to be undone, each piece must look at the others many times.
    nodes = loose**2 // 2 + int(TUNING.annealing_effort * (effort - TUNING.least_effort / 2))
    heat = random.uniform(*TUNING.heat)
    if work.goal.straight_cuts and random.random() < TUNING.guillotine_turns[work.goal.squarish]:
        plan = Annealing(TUNING.guillotine_nodes * nodes, GUILLOTINE, heat, -math.inf)
        return Merging(least_odds=math.inf, annealing=plan)
    plan = Annealing(nodes, ANY_CUTS, heat, random.uniform(*TUNING.last_joint_odds))
    return replace(pairing(work), annealing=plan)
