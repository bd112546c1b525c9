"""Matching all the edges of cells at once, by belief propagation.

Cells meet edge to edge and three to a corner. One pair of equal edges says little, and so does
one *junction* of three corners. But a right pair has a likely junction at each end, whose other
pairs are right in turn, and each edge has one mate. Passing odds to and fro finds what holds up.

Edge `e` has the *ends* `2e` and `2e + 1`. The rim, where two corners meet on a straight wall, is
one more edge, which may have any number of mates.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.search.geometry.measures import Measures
from polypuzzle.search.geometry.polygons import Pose, polygon
from polypuzzle.search.methods.walk.kernel.records import EDGE_END
from polypuzzle.search.methods.walk.tables import ends_of

PAIR_GATE, JUNCTION_GATE = 10.0, 15.0  # squared deviations, past which there is no match
# How densely, per radian, sums of three angles lie at 360° by chance, and sums of two at 180°.
CHANCE_INSIDE, CHANCE_ON_RIM = 0.5, 0.3
# The odds that an edge has no mate, and that a pair ends in no junction: a corner may be lost.
NO_MATE, NO_JUNCTION = 0.06, 0.03
MOST_MATCHES = 1_000_000  # with more junctions or pairs, the noise is too large for them to tell
MOST_ROUNDS, SETTLED = 60, 0.02  # beliefs have settled when none changes by more than this
# Odds come back to a junction round the cells beside it, so a wrong patch would vouch for itself
# without limit. Counting this share of a junction among its own rivals lets such patches melt.
SELF_DOUBT = 0.5
SURE = 0.8  # the belief in a pair that is acted on
STRAY = 6.0  # deviations of a length: corners that lie further apart do not meet after all
JUNCTIONS_PER_NODE = 1500  # one round over so many takes as long as one node of a walk

Spend = Callable[[int], None]


class _Edges(NamedTuple):
    """`angles`, their variances and `links`, to the other end at the same corner, go by end."""

    owners: np.ndarray
    points: np.ndarray
    lengths: np.ndarray
    length_variances: np.ndarray
    angles: np.ndarray
    angle_variances: np.ndarray
    links: np.ndarray

    def mismatch(self, ends: np.ndarray | int, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The difference in length between the edges of some ends, and its variance."""
        one, two = ends >> 1, others >> 1
        variance = self.length_variances[one] + self.length_variances[two]
        return self.lengths[one] - self.lengths[two], variance

    def deviations(self, ends: np.ndarray | int, others: np.ndarray) -> np.ndarray:
        error, variance = self.mismatch(ends, others)
        return error**2 / variance


def _edges(pieces: Mapping[int, Measures]) -> _Edges:
    loops = [piece.corners.tolist() for piece in pieces.values()]
    ends = ends_of(loops, EDGE_END)
    links = ends["link"].astype(int)
    variances = np.concatenate([np.diag(piece.covariance) for piece in pieces.values()])
    angle_variances = np.empty(len(ends))
    angle_variances[::2] = angle_variances[links[::2]] = variances[::2]
    return _Edges(
        np.repeat([*pieces], [*map(len, loops)]),
        ends["x"] + 1j * ends["y"],
        ends["length"][::2].copy(),
        variances[1::2],
        ends["angle"].copy(),
        angle_variances,
        links,
    )


def _density(error: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return np.exp(-(error**2) / variance / 2) / np.sqrt(math.tau * variance)


def _junctions(edges: _Edges, flips: bool, spend: Spend) -> tuple[np.ndarray, np.ndarray]:
    """Each likely junction as three pairs of ends, and the odds that its angles give it.

    There are none if there would be too many.
    """
    links, angles, variances = edges.links, edges.angles, edges.angle_variances
    ends, rim = np.arange(len(links)), len(links)
    corners = np.where(ends & 1, links, ends)
    none = np.empty((0, 3, 2), int), np.empty(0)
    mates, count = [], 0
    for edge, owner in enumerate(edges.owners):
        alike = (edges.deviations(2 * edge, ends[::2]) < PAIR_GATE) & (edges.owners != owner)
        mates.append(np.flatnonzero(alike.repeat(2)))
        spend(1)
        if (count := count + len(mates[-1]) // 2) > MOST_MATCHES:
            return none

    def mates_of(end: int) -> np.ndarray:
        found = mates[end >> 1]
        return found if flips else found[(found ^ end) & 1 == 1]

    pairs, odds, count = [], [], 0
    for a in range(0, rim, 2):  # a junction is found from its first corner
        b, c = (found[corners[found] > a] for found in (mates_of(a), mates_of(links[a])))
        third = edges.deviations(links[b][:, None], links[c])
        rows, columns = np.nonzero(third < PAIR_GATE)
        spend(1 + third.size // (10 * JUNCTIONS_PER_NODE))
        b, c = b[rows], c[columns]
        error = angles[a] + angles[b] + angles[c] - math.tau
        variance = variances[a] + variances[b] + variances[c]
        lengths = third[rows, columns] + edges.deviations(a, b) + edges.deviations(links[a], c)
        likely = (error**2 / variance + lengths < JUNCTION_GATE) & (corners[b] != corners[c])
        b, c = b[likely], c[likely]
        pairs.append(np.column_stack(np.broadcast_arrays(a, b, links[a], c, links[b], links[c])))
        odds.append(_density(error[likely], variance[likely]) / CHANCE_INSIDE * rim)
        if (count := count + len(b)) > MOST_MATCHES:
            return none

    found = [mates_of(end) for end in range(rim)]
    one, two = ends.repeat([*map(len, found)]), np.concatenate(found)
    error, variance = angles[one] + angles[two] - math.pi, variances[one] + variances[two]
    likely = (one < two) & (error**2 / variance + edges.deviations(one, two) < JUNCTION_GATE)
    one, two = one[likely], two[likely]
    along = [column for end in (links[one], links[two]) for column in (end, rim | end & 1)]
    pairs.append(np.column_stack([one, two, *along]))
    odds.append(_density(error[likely], variance[likely]) / CHANCE_ON_RIM / _rim_share(edges))
    return np.concatenate(pairs).reshape(-1, 3, 2), np.concatenate(odds)


def _rim_share(edges: _Edges) -> float:
    """About how many of the edges lie on the rim, if the cells fill a compact shape."""
    return min(0.5, 2 / math.sqrt(len(edges.lengths)))


def _pair_odds(edges: _Edges, ends: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The odds of each pair by its lengths alone, against all the edges that it might have had."""
    lengths, rim = edges.lengths, len(edges.links)
    window = max(lengths.std() / 2, 2 * math.sqrt(np.median(edges.length_variances)))
    ordered = np.sort(lengths)
    crowd = ordered.searchsorted(lengths + window) - ordered.searchsorted(lengths - window)
    mates = np.minimum(others, rim - 1)
    chance = np.sqrt(crowd[ends >> 1] * crowd[mates >> 1]) / window
    inside = _density(*edges.mismatch(ends, mates)) / chance
    return np.where(others < rim, inside, _rim_share(edges))


def _sure_pairs(edges: _Edges, flips: bool, spend: Spend) -> np.ndarray:
    """The pairs of ends that are believed to meet, as do the far ends of their edges."""
    junctions, odds = _junctions(edges, flips, spend)
    rim = len(edges.links)
    low, high = junctions.min(axis=2).T, junctions.max(axis=2).T
    keys, numbers = np.unique((low & ~1) * (rim + 2) + (high ^ low & 1), return_inverse=True)
    ends, others = np.divmod(keys, rim + 2)
    sides = 2 * numbers.reshape(low.shape) + (low & 1)  # each pair has a junction on either side
    one, two, inside = ends >> 1, others >> 1, others < rim
    own = _pair_odds(edges, ends, others)

    to_junctions = own[sides >> 1]
    one_free, two_free, belief = np.ones(len(own)), np.ones(len(own)), np.zeros(len(own))
    for _ in range(MOST_ROUNDS if len(own) else 0):
        to_pairs = odds * np.roll(to_junctions, 1, axis=0) * np.roll(to_junctions, 2, axis=0)
        support = np.bincount(sides.ravel(), to_pairs.ravel(), 2 * len(own)) + NO_JUNCTION
        held = own * support[::2] * support[1::2]
        for _ in range(2):  # how free each edge is of its other mates; each update is damped
            on_one, on_two = held * two_free, held * one_free
            claims = np.bincount(one, on_one, rim) + np.bincount(two, on_two, rim)
            one_free = np.sqrt(one_free / (NO_MATE + np.maximum(claims[one] - on_one, 0)))
            two_free = np.sqrt(two_free / (NO_MATE + np.maximum(claims[two] - on_two, 0)))
            two_free[~inside] = 1
        beyond = ((own * one_free * two_free)[:, None] * support.reshape(-1, 2)[:, ::-1]).ravel()
        beyond, rivals = beyond[sides], support[sides] - (1 - SELF_DOUBT) * to_pairs
        to_junctions = np.sqrt(to_junctions * beyond / (1 + beyond * rivals))
        spend(1 + len(odds) // JUNCTIONS_PER_NODE)
        before, belief = belief, 1 - 1 / (1 + held * one_free * two_free)
        if belief.max() > SURE and np.abs(belief - before).max() < SETTLED:
            break
    return np.column_stack([ends, others])[(belief > SURE) & inside]


def _fitted(
    edges: _Edges, piece: int, flipped: bool, targets: dict[int, complex]
) -> tuple[Pose, float]:
    """The pose that takes a piece's ends nearest their targets, and the farthest that one stays."""
    here, there = edges.points[[*targets]], np.array([*targets.values()])
    here = -here.conj() if flipped else here
    turn = complex(np.exp(1j * np.angle(np.vdot(here - here.mean(), there))))
    centre = complex(there.mean() - turn * here.mean())
    return Pose(piece, flipped, turn, centre), np.abs(turn * here + centre - there).max()


def _grown(
    pieces: Mapping[int, Measures], edges: _Edges, joints: dict[int, list[list[int]]], seed: int
) -> list[Pose]:
    """Lay pieces out from one, by their pairs, always taking next the one that is held the best.

    One edge does not say which way round a piece lies, so only the second piece may go by one.
    """
    stray = STRAY * math.sqrt(np.median(edges.length_variances))
    poses: dict[int, Pose] = {}
    cores: list[shapely.Polygon] = []
    # For a piece and a side up: its ends, and where the laid pieces would have them.
    wanted: dict[tuple[int, bool], dict[int, complex]] = {}
    waiting = [(0.0, seed, False)]
    while waiting:
        _, piece, flipped = heapq.heappop(waiting)
        if piece in poses or (len(poses) > 1 and len(wanted[piece, flipped]) < 4):
            continue
        pose, miss = _fitted(edges, piece, flipped, wanted.get((piece, flipped), {0: 0j}))
        core = polygon(pose.move([pieces[piece].corners.tolist()])).buffer(-stray / 2)
        if miss > stray or shapely.intersects(core, cores).any():
            continue
        poses[piece] = pose
        cores.append(core)
        for end, other in joints[piece]:
            near, far = edges.points[[end, end ^ 1]]
            mate = int(edges.owners[other >> 1]), flipped == bool((end ^ other) & 1)
            targets = wanted.setdefault(mate, {})
            targets[other], targets[other ^ 1] = pose.move([[near]])[0] + pose.move([[far]])[0]
            heapq.heappush(waiting, (-edges.lengths[np.array([*targets]) >> 1].sum(), *mate))
    return [*poses.values()]


def match_cells(pieces: Mapping[int, Measures], flips: bool, spend: Spend) -> list[Pose]:
    """The largest group of pieces whose edges are believed to meet, and that can lie so.

    `spend` is told of the work as it is done, in nodes, and may raise to stop it.
    """
    edges = _edges(pieces)
    pairs, joints = _sure_pairs(edges, flips, spend), defaultdict(list)
    for pair in [*pairs.tolist(), *pairs[:, ::-1].tolist()]:
        joints[int(edges.owners[pair[0] >> 1])].append(pair)
    largest: list[Pose] = []
    left = set(joints)
    while len(left) > len(largest):
        seed = max(left, key=lambda piece: len(joints[piece]))
        group = _grown(pieces, edges, joints, seed)
        spend(len(group))
        left -= {pose.piece for pose in group}
        largest = max(largest, group, key=len)
    return largest
