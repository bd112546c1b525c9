"""Joining loose pieces to each other, two at a time, where the match leaves no real doubt.

A straight wall says nothing about which way round a piece lies against it, but two pieces that
share a whole cut do. Joined into blocks, they have longer and rarer edges, and fewer rivals.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from polypuzzle.search.board import Board
from polypuzzle.search.outlines import joined
from polypuzzle.search.scene import Pose, polygon
from polypuzzle.search.styles import HALVES, Style
from polypuzzle.search.walk import Plan, Walk

ERROR_GROWTH = 0.3  # the power of its piece count by which errors add up in a block
SMOOTHING = 1.4  # noises: a seam leaves a step in the outline, which is no corner
CREDIT = 3.0  # the evidence that a block brings with it, for each joint
RIVALRY = 4.0  # moves with less evidence than the toll by this much are no rivals


@dataclass(frozen=True)
class Merging:
    """Before the walk, join the loose pieces whose match has at least these log odds."""

    style: Style = HALVES
    least_odds: float = 1.5
    leeway: float = 1.0  # times the noise


def _matches(
    board: Board, style: Style, run: Callable[[Walk], None]
) -> list[tuple[float, int, Pose]]:
    """For pairs of pieces, the log odds that they belong together, the first, and the other's pose."""
    singles = [kind.members[0] for kind in board.kinds]
    given = board.moves(singles)[0]
    given["depth"] = 0
    plan = Plan(
        style, width=len(given), anchors=0, breadth=8, forget=False, margin=RIVALRY, toll=1.0
    )
    walk = Walk(board, replace(plan, nodes=1), given)
    run(walk)
    owners, moves = walk.children
    owners = board.tables.faces["kind"][owners["face"]]
    others = board.tables.faces["kind"][moves["face"]]
    counts = board.tables.kinds["count"]
    weights = np.exp(np.minimum(moves["gain"], 600.0), dtype=float) * counts[others]
    _, corner = np.unique(moves["parent"].astype(int) << 24 | moves["anchor"], return_inverse=True)
    rivals = np.maximum(np.bincount(corner, weights)[corner] - weights, 0)
    odds = moves["gain"] - np.log1p(rivals)

    # A match is seen from both pieces, and often from several corners. The rest are its rivals.
    seen = defaultdict(list)
    for index in np.argsort(-moves["gain"], kind="stable").tolist():
        if counts[owners[index]] == counts[others[index]] == 1:
            seen[owners[index], others[index]].append(index)
    centres = moves["x"] + 1j * moves["y"]
    best = {}
    for pair, indices in seen.items():
        same = np.abs(centres[indices] - centres[indices[0]]) < 2 * board.fit.reach
        same &= moves["face"][indices] == moves["face"][indices[0]]
        rival = moves["gain"][indices][~same].max(initial=-math.inf)
        best[pair] = min(odds[indices][same].max(), moves["gain"][indices[0]] - rival)
    return [
        (
            min(value, best[other, owner]),
            singles[owner].piece,
            *board.poses(moves[seen[owner, other][:1]]),
        )
        for (owner, other), value in best.items()
        if owner < other and value > -RIVALRY and (other, owner) in best
    ]


def merge(
    board: Board,
    apart: Collection[int],
    merging: Merging,
    random: Random,
    run: Callable[[Walk], None],
) -> tuple[Board, dict[int, list[Pose]]]:
    """A board of blocks, each under the number of one of its pieces, and each block's pieces.

    The pieces in `apart` are left as they are.
    """
    outlines = {number: shape for number, shape in board.outlines.items() if number not in apart}
    members = {number: [Pose(number, False, 1, 0j)] for number in board.outlines}
    least_odds = merging.least_odds
    fit, loose = board.fit, len(outlines)
    while len(outlines) > 1:
        matches = _matches(Board(board.scene, fit, outlines, framed=False), merging.style, run)
        matches = [(odds + random.gauss(0, 0.5), first, pose) for odds, first, pose in matches]
        matches = sorted((match for match in matches if match[0] > least_odds), key=lambda m: -m[0])
        busy: set[int] = set()
        for odds, first, pose in matches:
            # A weak match waits for the next round, when its rivals will be clearer.
            if {first, pose.piece} & busy or odds < min(matches[0][0] / 2, least_odds + 3):
                continue
            pair = [outlines[first], pose.move(outlines[pose.piece])]
            if block := joined(pair, fit.reach, SMOOTHING * fit.noise):
                busy |= {first, pose.piece}
                centred = Pose(first, False, 1, -complex(*polygon(block).centroid.coords[0]))
                both = members[first] + [pose.carry(member) for member in members.pop(pose.piece)]
                members[first] = [centred.carry(member) for member in both]
                outlines[first] = centred.move(block)
                del outlines[pose.piece]
        if not busy:
            break
        if fit.noisy:
            fit = replace(fit, noise=board.fit.noise * (loose / len(outlines)) ** ERROR_GROWTH)
    kept = {number: board.outlines[number] for number in apart}
    blocks = Board(board.scene, fit, kept | outlines)
    joints = [len(members[kind.members[0].piece]) - 1 for kind in blocks.kinds]
    blocks.tables.kinds["credit"] = CREDIT * np.array(joints)
    return blocks, members
