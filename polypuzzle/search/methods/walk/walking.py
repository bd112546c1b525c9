"""Walks as the steps of a task."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from backtrack import Meter
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.geometry.congruence import kinds_of
from polypuzzle.search.geometry.error_model import ErrorModel, simplified_pieces
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.kernel.tree import EXHAUSTED
from polypuzzle.search.methods.walk.walk import Plan, TreeWalk
from polypuzzle.search.methods.walk.weights import ANY, CELLS, SQUARES, Weights
from polypuzzle.search.task import Outcome, Work
from polypuzzle.search.tuning import TUNING


def board_for(work: Work, model: ErrorModel, framed: bool = True) -> WalkBoard:
    for stage in (simplified_pieces, kinds_of):  # each takes a while among thousands of pieces
        work.spend(0)
        work.instance.remember(stage, model.noise)
    work.spend(0)
    return work.instance.remember(WalkBoard, model, framed)


def walk_on(
    work: Work, board: WalkBoard, plan: Plan, known: Sequence[Pose]
) -> tuple[TreeWalk, list[Pose]]:
    """Walk on from the `known` poses, and return the poses of the best state."""
    instance = work.instance
    if not board.frame and not known:  # with no frame to start at, start at a large piece
        odds = [instance.areas[number] ** 2 for number in board.outlines]
        known = [Pose(work.random.choices([*board.outlines], odds)[0], False, 1, 0j)]
    if not instance.frame:  # any corner may be on the rim, where nothing belongs
        plan = replace(plan, widest=math.tau, weak_corner_penalty=0, dead_corner_penalty=0)
    if instance.is_printed:  # which of many like pieces belongs shows only once they are tried
        plan = replace(plan, breadth=max(plan.breadth, TUNING.print_breadth))
    given, known = board.moves(known)
    walk = TreeWalk(board, replace(plan, weights=_weights(instance)), given, work.goal.halted)
    next(walk.solutions(work.meter), None)
    return walk, board.poses(walk.best, known)


def finish(work: Work, board: WalkBoard, plan: Plan, known: Sequence[Pose]) -> Outcome:
    """The outcome of a task's last walk."""
    instance, (walk, poses) = work.instance, walk_on(work, board, plan, known)
    from_the_root = plan.strict and len(known) == len(instance.hints)
    is_proof = from_the_root and walk.outcome == EXHAUSTED and not walk.truncated
    ruled_out = board.model if is_proof else None
    return Outcome(_assembled(board, plan, walk.best, poses) if poses else None, ruled_out)


def laid_down(work: Work, model: ErrorModel, poses: Sequence[Pose]) -> CornerAssembly:
    """The assembly of these poses and no more, with the merit that a walk gives them."""
    board = work.instance.remember(WalkBoard, model, True)
    given, poses = board.moves(poses)
    plan = Plan(weights=_weights(work.instance), nodes=1, anchors=0, breadth=1)
    walk = TreeWalk(board, plan, given)
    next(walk.solutions(Meter()), None)
    return _assembled(board, plan, walk.tree.trail[1 : len(poses) + 1], poses)


def _assembled(
    board: WalkBoard, plan: Plan, moves: np.ndarray, poses: Sequence[Pose]
) -> CornerAssembly:
    instance = board.instance
    contacts, settled = moves["touching"] / board.piece_size, settle(board.shapes, poses)
    gains = moves["gain"] - plan.contact_bonus * contacts
    return CornerAssembly(
        board.model,
        settled.poses,
        float(gains.sum()),
        settled=settled,
        gains=gains,
        contact=float(contacts.sum()),
        filled=sum(instance.areas[pose.piece] for pose in poses) / instance.piece_size**2,
        left=board.pieces - len(poses),
        pieces=len(instance.pieces),
        piece_size=instance.piece_size,
        prints=instance.remember(Prints).of_contacts(settled) if instance.is_printed else None,
    )


def _weights(instance: Instance) -> Weights:
    weights = CELLS if instance.cutting.cells else SQUARES if instance.cutting.squarish else ANY
    if instance.frame:
        return weights
    return weights._replace(  # along the rim, even the edges of cells run straight
        straight=ANY.straight - ANY.bent + weights.bent,
        straight_rarity=ANY.straight_rarity,
        straight_error=ANY.straight_error,
    )
