"""Which pieces of an arrangement the evidence holds in place. The rest may be there by chance."""

import math
import time
from functools import cached_property

import numpy as np
import shapely

from backtrack import Meter
from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.graphs import bridges, groups, joints_of
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.traits import edge_lengths
from polypuzzle.search.walk.board import WalkBoard
from polypuzzle.search.walk.walk import Plan, TreeWalk
from polypuzzle.search.walk.weights import ANY

# A piece is held if this much of its outline is in contact, or by this much evidence, which the
# best of all ways to stuff a piece into a gap seldom has.
SURROUNDED, ENOUGH = 0.9, 5.0
MOSTLY_SURROUNDED, ENOUGH_THEN = 0.6, 3.0
HALF_SURROUNDED = 0.49
# Without a frame, any corner may be laid on any other, so a piece needs the log of their number.
# A group's merit has paid for every choice but the first. It needs as much, and more for each
# piece, since the search has had that many tries at flattering it, up to what chance never reaches.
BEYOND_CHANCE, FAR_BEYOND = 1.4, 16.0
# A piece that belongs nowhere is tried all round the rim, and sticks out where it matches best. So
# one with this little of its outline in contact needs so much more, and one with this much no more.
STICKING_OUT, FOR_STICKING_OUT = (0.35, 0.7), 5.0
CONVEX = 0.98  # of its hull: nothing sticks out of a shape that covers so much
MOST_RIM = 1.9  # times the share of all outlines that is rim in a square block of pieces
EXACT_MATCH = 5.0  # more for a whole edge that matches to all its digits, if its length is rare
PLAN = Plan(ANY._replace(choice_cost=0.0), nodes=0, anchors=1, breadth=1)


def held(instance: Instance, found: Arrangement, deadline: float = math.inf) -> np.ndarray:
    """A flag for each pose. Those that are still in doubt at the deadline are not held."""
    evidence = _Evidence(instance, found, deadline)
    return _in_frame(evidence) if instance.frame else _in_a_group(evidence)


def is_convex(instance: Instance, found: Arrangement) -> bool:
    """Whether pieces with no frame make a convex shape."""
    corners = found.settled.edges["start"]
    hull = shapely.linestrings(corners.real, corners.imag).convex_hull
    return bool(found.filled * instance.piece_size**2 > CONVEX * hull.area)


class _Evidence:
    def __init__(self, instance: Instance, found: Arrangement, deadline: float) -> None:
        self.instance, self.found, self.deadline = instance, found, deadline
        self.cover = found.settled.cover
        self.neighbours = joints_of(found.settled.neighbours, np.ones(len(found.poses), bool))

    def of(self, index: int, others: list[int]) -> float:
        """The evidence for one pose, given the frame and some other poses."""
        if time.monotonic() > self.deadline:
            return -math.inf
        board = self.instance.remember(WalkBoard, self.found.model, True)
        poses = self.found.settled.poses
        given, _ = board.moves([poses[each] for each in (*others, index)])
        walk = TreeWalk(board, PLAN, given)
        next(walk.solutions(Meter()), None)
        return float(walk.tree.given[-1]["gain"]) + self.of_exact_edges([index], others)

    def of_exact_edges(self, some: list[int], others: list[int]) -> float:
        """More evidence, for each edge that has just one match to all its digits."""
        settled = self.found.settled
        if self.found.model.noisy:
            return 0.0
        sides = np.isin(settled.bodies, some), np.isin(settled.bodies, others)
        matched = settled.touching[(sides[0] & sides[1][:, ::-1]).any(axis=1) & settled.flush]
        lengths, shared = self.lengths, matched["high"] - matched["low"]
        low, high = (lengths.searchsorted(shared + way * settled.reach) for way in (-1, 1))
        return EXACT_MATCH * int((high - low <= 2).sum())

    @cached_property
    def lengths(self) -> np.ndarray:
        return edge_lengths([loop for piece in self.instance.pieces for loop in piece])

    def beside(self, index: int, trusted: np.ndarray) -> float:
        return self.of(index, sorted(other for other in self.neighbours[index] if trusted[other]))


def _in_frame(evidence: _Evidence) -> np.ndarray:
    """Support spreads from the pieces that have it: two foreign ones may well match each other."""
    found = evidence.found
    kept = (evidence.cover >= SURROUNDED) & (found.merit > 0 or not found.precision.error)
    if not (found.left or found.model.noisy):  # exact, and with none to spare
        kept |= evidence.cover.min() > HALF_SURROUNDED
    kept[: len(evidence.instance.hints)] = True
    doubtful = np.flatnonzero(~kept).tolist()
    while doubtful:
        index = doubtful.pop(0)
        needed = ENOUGH_THEN if evidence.cover[index] > MOSTLY_SURROUNDED else ENOUGH
        if not kept[index] and evidence.beside(index, kept) >= needed:
            kept[index] = True
            doubtful += [other for other in evidence.neighbours[index] if not kept[other]]
    return kept


def _in_a_group(evidence: _Evidence) -> np.ndarray:
    """The largest group in which each piece is held by the rest, and no part by a weak joint."""
    found, count = evidence.found, len(evidence.cover)
    needed = math.log(len(found.settled.edges) / found.share_placed)
    kept, doubtful = np.ones(count, bool), np.flatnonzero(evidence.cover < SURROUNDED).tolist()
    most = 0.0 if is_convex(evidence.instance, found) else FOR_STICKING_OUT
    while doubtful and count > 1:
        index = doubtful.pop()
        more = np.interp(evidence.cover[index], STICKING_OUT, (most, 0.0))
        if not kept[index] or (weight := evidence.beside(index, kept)) >= needed + more:
            continue
        kept[index] = False
        if weight > -math.inf:  # or it was not weighed at all
            doubtful += [other for other in evidence.neighbours[index] if kept[other]]
    joints = joints_of(found.settled.neighbours, kept)
    for one, two in list(bridges(joints)):
        if min(len(joints[one]), len(joints[two])) > 1 and evidence.of(one, [two]) < needed:
            joints[one].remove(two)
            joints[two].remove(one)
    group = max(map(sorted, groups(joints)), key=len, default=[])
    merit = found.gains[group[1:]].sum() + evidence.of_exact_edges(group, group)
    beyond_chance = needed + min(BEYOND_CHANCE * (2 + len(group)), FAR_BEYOND)
    if len(evidence.instance.pieces) > 1 and merit < beyond_chance:
        group = []
    if _sprawls(evidence, group):
        ringed = evidence.cover >= SURROUNDED
        pairs = found.settled.neighbours[ringed[found.settled.neighbours].any(axis=1)]
        group = max(map(sorted, groups(joints_of(pairs, kept))), key=len) if len(pairs) else []
    kept[:] = False
    kept[[*group, *range(len(evidence.instance.hints))]] = True
    return kept


def _sprawls(evidence: _Evidence, group: list[int]) -> bool:
    """Any tab matches any socket along many short edges. Right joints also close up the gaps, so
    in a group of curved pieces that has far too much rim, only surrounded pieces prove anything."""
    if not (group and evidence.instance.is_curved and evidence.found.model.noisy):
        return False
    return 1 - evidence.cover[group].mean() > MOST_RIM / math.sqrt(len(group))
