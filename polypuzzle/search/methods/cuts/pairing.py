"""Which loose pieces match each other, and how surely."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.walk import Plan, TreeWalk
from polypuzzle.search.methods.walk.weights import Weights
from polypuzzle.search.task import Work

ROUND_NODES = 20  # what it takes to set a round of pairing up
RIVALRY = 4.0  # a move whose gain is this far below zero is no rival
BREADTH = 12  # moves that are tried at each edge


class Match(NamedTuple):
    """Piece `first`, as it lies, and another in `pose`."""

    odds: float  # the log odds against chance and all rivals
    first: int
    pose: Pose


def matches(work: Work, board: WalkBoard, weights: Weights) -> list[Match]:
    """The likely pairs on a frameless board: each piece is laid down, and the rest tried on it."""
    singles = [kind.members[0] for kind in board.kinds]
    given = board.moves(singles)[0]
    given["depth"] = 0
    plan = Plan(
        weights,
        width=len(given),
        nodes=1,
        skip_repeats=False,
        breadth=BREADTH,
        anchors=0,
        margin=RIVALRY,
    )
    walk = TreeWalk(board, plan, given, work.goal.halted)
    next(walk.solutions(work.meter), None)
    work.spend(board.pieces + ROUND_NODES)  # each piece has cost as much as several nodes
    parents, moves = walk.children
    kinds, counts, gains = board.tables.faces["kind"], board.tables.kinds["count"], moves["gain"]
    owners, others = kinds[parents["face"]], kinds[moves["face"]]
    shares = np.exp(np.minimum(gains, 600.0), dtype=float) * counts[others]
    _, corner = np.unique(moves["parent"].astype(int) << 24 | moves["anchor"], return_inverse=True)
    odds = gains - np.log1p(np.maximum(np.bincount(corner, shares)[corner] - shares, 0))

    # A match is seen from both pieces, and often from several corners. Other poses are its rivals.
    best: dict[tuple[int, int], int] = {}
    surest: dict[tuple[int, int], float] = defaultdict(lambda: -math.inf)
    lead: dict[tuple[int, int], float] = {}
    centres, faces = (moves["x"] + 1j * moves["y"]).tolist(), moves["face"].tolist()
    order = np.argsort(-gains, kind="stable")
    for index in order[(counts[owners] * counts[others] == 1)[order]].tolist():
        pair = int(owners[index]), int(others[index])
        top = best.setdefault(pair, index)
        is_there = abs(centres[index] - centres[top]) < 2 * board.model.reach
        if is_there and faces[index] == faces[top]:
            surest[pair] = max(surest[pair], float(odds[index]))
        else:
            lead.setdefault(pair, float(gains[top] - gains[index]))
    return [
        Match(
            min(surest[pair], surest[pair[::-1]], lead.get(pair, math.inf)),
            singles[pair[0]].piece,
            *board.poses(moves[index : index + 1]),
        )
        for pair, index in best.items()
        if pair[0] < pair[1] and pair[::-1] in best
    ]
