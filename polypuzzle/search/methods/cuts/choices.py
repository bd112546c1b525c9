"""How a task joins its loose pieces into blocks, which is drawn by lot."""

import math
from collections.abc import Sequence
from dataclasses import replace

from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.cuts.annealing import ANY_CUTS, GUILLOTINE, Annealing
from polypuzzle.search.methods.cuts.merging import Merging, in_blocks
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.plans import contact_share, narrowed
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import finish
from polypuzzle.search.methods.walk.weights import ANY, HALVES, PARTS
from polypuzzle.search.task import Outcome, Work
from polypuzzle.search.tuning import TUNING


def finish_in_blocks(
    work: Work, board: WalkBoard, plan: Plan, known: Sequence[Pose], merging: Merging
) -> Outcome:
    return finish(work, board, narrowed(plan), in_blocks(work, board, plan, known, merging))


def pairing(work: Work) -> Merging:
    weights = work.random.choice(
        (HALVES, PARTS, ANY) if contact_share(work.instance) else (HALVES, PARTS)
    )
    return Merging(weights, work.random.triangular(*TUNING.pair_odds))


def annealing(work: Work, loose: int, effort: float) -> Merging:
    random = work.random
    # Even for clear cuts to be undone, each piece must look at the others many times.
    nodes = loose**2 // 2 + int(TUNING.annealing_effort * (effort - TUNING.least_effort / 2))
    heat = random.uniform(*TUNING.heat)
    if (
        work.instance.cutting.straight_cuts
        and random.random() < TUNING.guillotine_turns[work.instance.cutting.squarish]
    ):
        plan = Annealing(TUNING.guillotine_nodes * nodes, GUILLOTINE, heat, -math.inf)
        return Merging(least_odds=math.inf, annealing=plan)
    plan = Annealing(nodes, ANY_CUTS, heat, random.uniform(*TUNING.last_joint_odds))
    return replace(pairing(work), annealing=plan)
