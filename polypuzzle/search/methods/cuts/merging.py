"""Joining loose pieces to each other, two at a time, where the match leaves little doubt.

A straight wall says nothing about which way round a piece lies against it, but two pieces that
share a whole cut do. Joined into blocks, they have longer and rarer edges, and fewer rivals.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.outlines import joined
from polypuzzle.search.geometry.overlaps import clear_of_others
from polypuzzle.search.geometry.polygons import Outline, Pose, centroid
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.methods.cuts.annealing import Annealing, undo_cuts
from polypuzzle.search.methods.cuts.pairing import matches
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.seating import STICKING_OUT, reseat
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import walk_on
from polypuzzle.search.methods.walk.weights import HALVES, Weights
from polypuzzle.search.task import Work
from polypuzzle.search.tuning import TUNING

# The power of its piece count by which errors add up in a block; and if annealing has corrected it.
ERROR_GROWTH, ANNEALED_ERROR_GROWTH = 0.25, 0.15
SMOOTHING = 1.6  # noises: a seam leaves a step in the outline, which is no corner
SURE = 3.0  # log odds more than the least: such a match need not wait for better ones
JITTER = 0.9  # added at random to the log odds, so that a second try can go another way


@dataclass(frozen=True)
class Merging:
    """Join the loose pieces whose match has at least `least_odds`, as a logarithm."""

    weights: Weights = HALVES
    least_odds: float = 1.0
    groups: Sequence[Sequence[Pose]] = ()  # pieces to join before any are matched
    annealing: Annealing | None = None  # and then the search for the halves of cuts


@dataclass(frozen=True)
class Block:
    """`members` make `outline`, which is centred."""

    outline: Outline
    members: list[Pose]


Blocks = dict[int, Block]  # each goes by the number of its first piece


def _join(blocks: Blocks, poses: Sequence[Pose], model: ErrorModel) -> bool:
    """Replace the blocks in `poses` by one, if they hold together."""
    outlines = [pose.move(blocks[pose.piece].outline) for pose in poses]
    outline = joined(outlines, model.reach, SMOOTHING * model.noise)
    if outline is not None:
        _replace(blocks, poses, outline)
    return outline is not None


def _replace(blocks: Blocks, poses: Sequence[Pose], outline: Outline) -> None:
    centred = Pose(0, False, 1, -centroid(outline))
    members = [
        centred.carry(pose).carry(m) for pose in poses for m in blocks.pop(pose.piece).members
    ]
    blocks[poses[0].piece] = Block(centred.move(outline), members)


def in_blocks(
    work: Work, board: WalkBoard, plan: Plan, known: Sequence[Pose], merging: Merging
) -> list[Pose]:
    """Join the loose pieces into blocks, walk on from `known` with those, and take them apart."""
    apart = {pose.piece for pose in known} & board.outlines.keys()
    blocks, members = _merged(work, board, apart, merging)
    if plan.width > 1:
        affordable = TUNING.block_nodes // max(1, blocks.pieces - len(apart))
        plan = replace(plan, width=max(plan.width, affordable))
    _, poses = walk_on(work, blocks, plan, known)
    poses = [pose.carry(member) for pose in poses for member in members[pose.piece]]
    largest = max(members.values(), key=len)
    if len(largest) > 2 * len(poses) and board.frame and not known:  # too bent to fit as one
        poses = reseat(largest, board, work.random, must_move=False, reach=2 * blocks.model.reach)
    if not board.model.noisy:
        return poses
    if not merging.annealing:  # blocks that were joined by their outlines are bent
        poses = settle(board.shapes, poses, reach=blocks.model.reach).poses
    # Blocks are allowed more noise than pieces, so their pieces may overlap.
    poses, depth = settle(board.shapes, poses).poses, STICKING_OUT * board.model.reach
    return list(compress(poses, clear_of_others(poses, board.instance, board.model.scale, depth)))


def _merged(
    work: Work, board: WalkBoard, apart: Collection[int], merging: Merging
) -> tuple[WalkBoard, dict[int, list[Pose]]]:
    """A board of blocks, each under the number of one of its pieces, and each block's pieces."""
    singles = {n: Block(outline, [Pose(n, False, 1, 0j)]) for n, outline in board.outlines.items()}
    blocks = {number: block for number, block in singles.items() if number not in apart}
    loose = len(blocks)

    def model_for(blocks: Blocks) -> ErrorModel:
        power = ANNEALED_ERROR_GROWTH if merging.annealing else ERROR_GROWTH
        growth = (loose / len(blocks)) ** power if blocks and board.model.noisy else 1
        return replace(board.model, noise=board.model.noise * growth)

    for group in merging.groups:
        if len(group) > 1 and all(pose.piece in blocks for pose in group):
            _join(blocks, group, board.model)
    if merging.annealing:
        halves = undo_cuts(work, [*blocks], board.model, merging.annealing)
        for outline, poses in halves:
            _replace(blocks, poses, outline)
    before = len(blocks) + 1
    while merging.least_odds < math.inf and 1 < len(blocks) < before:
        before = len(blocks)
        _join_surest(work, blocks, model_for(blocks), merging)
    every = {number: singles[number] for number in apart} | blocks
    outlines = {number: block.outline for number, block in every.items()}
    members = {number: block.members for number, block in every.items()}
    return WalkBoard(board.instance, model_for(blocks), True, outlines), members


def _join_surest(work: Work, blocks: Blocks, model: ErrorModel, merging: Merging) -> None:
    """One round of joining pairs. A weak match waits for the next, when its rivals are clearer."""
    outlines = {number: block.outline for number, block in blocks.items()}
    found = matches(work, WalkBoard(work.instance, model, False, outlines), merging.weights)
    found = [match._replace(odds=match.odds + work.random.gauss(0, JITTER)) for match in found]
    found.sort(key=lambda match: -match.odds)
    for odds, first, pose in found:
        if odds < max(merging.least_odds, min(found[0].odds / 2, merging.least_odds + SURE)):
            break
        pair = [Pose(first, False, 1, 0j), pose]
        if first in outlines and pose.piece in outlines and _join(blocks, pair, model):
            del outlines[first], outlines[pose.piece]
