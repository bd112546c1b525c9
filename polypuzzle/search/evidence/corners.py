"""The joints of polygons. Corners that meet, and angles that sum to 180° or 360°, speak for them.

Each counts by how much likelier it is between neighbours than among any edges and corners of these
pieces. So it counts the more, the more precise the pieces are, and little where many are alike.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polypuzzle.search.assembly import Assembly, Chance, Matches, Pair, Seam
from polypuzzle.search.geometry.precision import (
    EXACTLY,
    MEET,
    Precision,
    corners_of,
    precision,
)
from polypuzzle.search.geometry.settling import Settled, typical
from polypuzzle.search.tuning import TUNING

ALIKE = 2.5  # errors: lengths or angles that differ by less would do as well as each other
LENGTHS, ANGLES = 1.2, 2.5  # the ranges of most of them, in piece sizes and in radians
ROUGH, ROUGH_SHARE = 3.0, 0.1  # so many times the error is that of this share of the corners
OFTEN = 0.5  # the share of true neighbours' corners that meet, and of those that run straight on
LOOSE = 4.0  # errors: a wider gap along a contact counts against it
RINGS = 4, 3, 2  # the numbers of corners round a junction
MATCH_POINTS = 3  # along an edge
TOGETHER = 0.45  # the least share of each piece's outline in contact, for them to make one whole,
WHOLE = 0.8  # and the mean share


@dataclass(frozen=True, eq=False, kw_only=True)
class CornerAssembly(Assembly):
    """Poses at rest, in the order that they were found under `model`. Merit is in log odds."""

    settled: Settled
    gains: np.ndarray  # the merit of each move
    contact: float  # the length of all edges that touch, in piece sizes
    filled: float  # the area that is covered, in mean pieces
    pieces: int  # in the puzzle, which is the frame's number
    piece_size: float
    prints: np.ndarray | None = None  # the evidence of the print across each contact

    @cached_property
    def precision(self) -> Precision:
        return precision(self.settled)

    @property
    def is_convincing(self) -> bool:
        return self.merit > TUNING.convincing

    @property
    def is_evident(self) -> bool:
        return self.is_convincing or self.merit > TUNING.evident * (len(self.poses) + self.left)

    @property
    def share_placed(self) -> float:
        return len(self.poses) / (len(self.poses) + self.left)

    @property
    def is_telling(self) -> bool:
        """Whether what it lacks says something about the puzzle, and not only about the search."""
        exactly_all = not self.left and not self.model.noisy
        return exactly_all or (self.is_convincing and self.share_placed > TUNING.mostly)

    @property
    def fits_together(self) -> bool:
        """Whether every piece is placed, and they touch nearly all round."""
        cover = self.settled.cover
        return not self.left and cover.mean() > WHOLE and cover.min() > TOGETHER

    @property
    def chance(self) -> Chance:
        """Any corner may be laid on any other, either way up."""
        return Chance(math.log(2 * len(self.settled.edges) / self.share_placed))

    @cached_property
    def _pairs(self) -> list[Pair]:
        """The two bodies of each contact."""
        numbers = np.array([*(pose.piece for pose in self.poses), self.pieces])
        return list(map(tuple, np.sort(numbers[self.settled.bodies]).tolist()))

    @cached_property
    def _shared(self) -> list[float]:
        touching = self.settled.touching
        return ((touching["high"] - touching["low"]) / self.piece_size).tolist()

    @property
    def lengths(self) -> dict[Pair, float]:
        lengths = defaultdict[Pair, float](float)
        for pair, length in zip(self._pairs, self._shared, strict=True):
            lengths[pair] += length
        return lengths

    @cached_property
    def joints(self) -> dict[Pair, Seam]:
        joints = defaultdict[Pair, Seam](Seam)
        edges = self.settled.edges[self.settled.touching["first"]]
        ways = np.exp(2j * np.angle(edges["stop"] - edges["start"])).tolist()
        prints = [0.0] * len(ways) if self.prints is None else self.prints.tolist()
        rows = zip(self._pairs, self._shared, ways, prints, *_evidence(self), strict=True)
        for pair, length, way, seen, evidence, free in rows:
            seam = Seam(evidence + seen, length, 1, free=free, heading=length * way, print=seen)
            joints[pair] = joints[pair].plus(seam)
        return dict(joints)

    @property
    def matches(self) -> Matches:
        """The edges that meet at both ends."""
        settled = self.settled
        pairs, bodies = settled.touching[settled.flush], settled.bodies[settled.flush].T
        numbers, flips, turns, centres = map(np.array, zip(*self.poses, strict=True))
        edges = settled.edges[np.array([pairs["first"], pairs["second"]])]
        ends = (np.array([edges["start"], edges["stop"]]) - centres[bodies]) / turns[bodies]
        here, there = np.linspace(ends[0], ends[1], MATCH_POINTS, axis=-1)
        evidence = np.array([self.joints[pair].evidence for pair in self._pairs])[settled.flush]
        found = *numbers[bodies], here, there[:, ::-1], evidence
        return Matches(*(each[~flips[bodies].any(axis=0)] for each in found))


def _evidence(found: CornerAssembly) -> tuple[list[float], ...]:
    """That of each contact, and the most of it that one meeting of corners gives."""
    settled, noise = found.settled, found.model.noise
    pairs, corners = settled.touching, corners_of(settled.edges)
    error = max(found.precision.error, EXACTLY)
    # Each contact has two ends, with the corner of one edge beside that of the other.
    edges = np.array([pairs["second"], pairs["first"]])
    ones, twos = edges, corners.before[edges[::-1]]
    slips = np.array([pairs["low_slip"], pairs["high_slip"]])
    meet = np.abs(slips) < MEET * settled.reach
    beside = np.full(len(corners.bends) + 1, -1)
    beside[ones[meet]] = twos[meet]
    round_it = [ones]
    for _ in range(max(RINGS)):
        round_it.append(beside[round_it[-1]])
    ring = np.zeros(ones.shape, int)
    for count in RINGS:
        ring[round_it[count] == ones] = count
    in_ring = np.arange(len(round_it))[:, None, None] < ring

    def of_angles(bend: np.ndarray, variance: np.ndarray) -> np.ndarray:
        spread = np.sqrt(variance + 1e-12)
        usual = np.sqrt(
            _density(corners.bends, corners.bends[ones], error * spread, ANGLES, 1)
            * _density(corners.bends, corners.bends[twos], error * spread, ANGLES, 1)
        )
        return _log_odds(bend, error * spread, noise * spread, usual)

    closing = of_angles(
        (corners.bends[round_it] * in_ring).sum(axis=0) - (ring - 2) * np.pi,
        (corners.variances[round_it] * in_ring).sum(axis=0),
    )
    straight = of_angles(
        corners.bends[ones] + corners.bends[twos] - np.pi,
        corners.variances[ones] + corners.variances[twos],
    )
    slip, shorter = 2 * max(error, typical(slips[meet])), corners.lengths[pairs["second"]]
    usual = _density(corners.lengths, shorter, slip, LENGTHS * found.piece_size, 1 + meet.all(0))
    # The last corner of a ring meets the first by itself.
    share = meet * np.where(ring, 1 - 1 / np.maximum(ring, 1), 1) * ~_are_twins(settled, slip)
    meeting = _log_odds(2 * slips, slip, noise, usual)
    angles = np.maximum(share * straight, (share > 0) * (ring > 0) * closing / np.maximum(ring, 1))
    loose = np.log1p((pairs["apart"] / (LOOSE * max(error, settled.scatter, noise / 2))) ** 2)
    evidence = (share * meeting + angles).sum(axis=0) - loose
    return evidence.tolist(), ((share > 0) * meeting).max(axis=0).tolist()


def _density(
    values: np.ndarray,
    at: np.ndarray,
    error: np.ndarray | float,
    span: float,
    own: np.ndarray | int,
) -> np.ndarray:
    """How common some values are: as if spread over a span, and more for each that is alike."""
    low, high = (np.sort(values).searchsorted(at + way * ALIKE * error) for way in (-1, 1))
    others = np.maximum(high - low - own, 0)
    # Where most values recur, as on a grid, one that does not is rare only by luck.
    others = np.maximum(others, np.mean(others > 1) ** 2 if others.size else 0)
    return np.maximum(others / (len(values) * 2 * ALIKE * error), 1 / span)


def _log_odds(
    miss: np.ndarray, error: np.ndarray | float, rough: np.ndarray | float, usual: np.ndarray
) -> np.ndarray:
    """That two values which miss each other by so much were meant to agree, or else 0."""
    laws = (error, 1 - ROUGH_SHARE), (np.maximum(ROUGH * error, rough), ROUGH_SHARE)
    density = sum(share * np.exp(-((miss / each) ** 2) / 2) / each for each, share in laws)
    return np.log(np.maximum(OFTEN * density / math.sqrt(math.tau) / usual, 1))


def _are_twins(settled: Settled, error: float) -> np.ndarray:
    """Which contacts are of congruent pieces, whose edges match even if they are strangers."""
    edges = settled.edges
    runs = edges["stop"] - edges["start"]
    counts, perimeters, areas = (
        np.bincount(edges["body"], weights)[settled.bodies]
        for weights in (None, np.abs(runs), (edges["start"].conj() * runs).imag / 2)
    )
    sizes = np.array([perimeters, 4 * areas / perimeters])
    return (np.ptp(counts, axis=1) == 0) & (np.ptp(sizes, axis=2) < ALIKE * error).all(axis=0)
