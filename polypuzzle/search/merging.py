"""Joining loose pieces to each other, two at a time, where the match leaves little doubt.

A straight wall says nothing about which way round a piece lies against it, but two pieces that
share a whole cut do. Joined into blocks, they have longer and rarer edges, and fewer rivals.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from random import Random

from polypuzzle.search.board import Board
from polypuzzle.search.halves import Annealing, undo_cuts
from polypuzzle.search.outlines import joined
from polypuzzle.search.pairing import matches
from polypuzzle.search.scene import Fit, Outline, Pose, polygon
from polypuzzle.search.styles import HALVES, Style
from polypuzzle.search.walk import Walk

# The power of its piece count by which errors add up in a block; and if annealing has corrected it.
ERROR_GROWTH, ANNEALED_ERROR_GROWTH = 0.25, 0.15
SMOOTHING = 1.6  # noises: a seam leaves a step in the outline, which is no corner
JITTER = 0.9  # added at random to the log odds, so that a second try can go another way


@dataclass(frozen=True)
class Merging:
    """Join the loose pieces whose match has at least `least_odds`, as a logarithm."""

    style: Style = HALVES
    least_odds: float = 1.0
    leeway: float = 1.0  # times the noise
    groups: Sequence[Sequence[Pose]] = ()  # pieces to join before any are matched
    annealing: Annealing | None = None  # and then the search for the halves of cuts


@dataclass(frozen=True)
class Block:
    """`members` make `outline`, which is centred."""

    outline: Outline
    members: list[Pose]


Blocks = dict[int, Block]  # each goes by the number of its first piece


def _join(blocks: Blocks, poses: Sequence[Pose], fit: Fit) -> bool:
    """Replace the blocks in `poses` by one, if they hold together."""
    outlines = [pose.move(blocks[pose.piece].outline) for pose in poses]
    outline = joined(outlines, fit.reach, SMOOTHING * fit.noise)
    if outline is not None:
        _replace(blocks, poses, outline)
    return outline is not None


def _replace(blocks: Blocks, poses: Sequence[Pose], outline: Outline) -> None:
    centred = Pose(0, False, 1, -complex(*polygon(outline).centroid.coords[0]))
    members = [
        centred.carry(pose).carry(m) for pose in poses for m in blocks.pop(pose.piece).members
    ]
    blocks[poses[0].piece] = Block(centred.move(outline), members)


def merge(
    board: Board,
    apart: Collection[int],
    merging: Merging,
    random: Random,
    run: Callable[[Walk], None],
    spend: Callable[[int], None],
) -> tuple[Board, dict[int, list[Pose]]]:
    """A board of blocks, each under the number of one of its pieces, and each block's pieces.

    The pieces in `apart` are left as they are. `run` runs a walk, and `spend` counts other work.
    """
    singles = {n: Block(outline, [Pose(n, False, 1, 0j)]) for n, outline in board.outlines.items()}
    blocks = {number: block for number, block in singles.items() if number not in apart}
    loose = len(blocks)

    def fit_for(blocks: Blocks) -> Fit:
        power = ANNEALED_ERROR_GROWTH if merging.annealing else ERROR_GROWTH
        growth = (loose / len(blocks)) ** power if blocks and board.fit.noisy else 1
        return replace(board.fit, noise=board.fit.noise * growth)

    def grown(blocks: Blocks) -> Blocks:
        """Join the surest pairs, round after round, until none is sure enough."""
        before = len(blocks) + 1
        while 1 < len(blocks) < before:
            before, fit = len(blocks), fit_for(blocks)
            outlines = {number: block.outline for number, block in blocks.items()}
            found = matches(Board(board.scene, fit, outlines, framed=False), merging.style, run)
            found = [match._replace(odds=match.odds + random.gauss(0, JITTER)) for match in found]
            found.sort(key=lambda match: -match.odds)
            for odds, first, pose in found:
                # A weak match waits for the next round, when its rivals will be clearer.
                if odds < max(merging.least_odds, min(found[0].odds / 2, merging.least_odds + 3)):
                    break
                pair = [Pose(first, False, 1, 0j), pose]
                if first in outlines and pose.piece in outlines and _join(blocks, pair, fit):
                    del outlines[first], outlines[pose.piece]
        return blocks

    for group in merging.groups:
        if len(group) > 1 and all(pose.piece in blocks for pose in group):
            _join(blocks, group, board.fit)
    if merging.annealing:
        scene = board.scene
        pieces = {number: scene.pieces[number] for number in blocks}
        halves = undo_cuts(pieces, board.fit, scene.puzzle.flips, merging.annealing, random, spend)
        for outline, poses in halves:
            _replace(blocks, poses, outline)
    blocks = grown(blocks)
    every = {number: singles[number] for number in apart} | blocks
    outlines = {number: block.outline for number, block in every.items()}
    members = {number: block.members for number, block in every.items()}
    return Board(board.scene, fit_for(blocks), outlines), members
