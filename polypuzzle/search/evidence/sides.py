"""The joints of a jigsaw that was cut in a grid: whole sides, by their shapes and print together.

Each match counts by how far it beats the rivals of its two sides. That needs no noise to be known,
and bears outlines that are too rough for their contacts to be found.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polypuzzle.search.adjust import BODY, FIXED, INSET, PULL, adjust
from polypuzzle.search.assembly import Assembly, Chance, Matches, Pair, Seam
from polypuzzle.search.evidence.places import Places
from polypuzzle.search.evidence.prints.rivals import UNIT, Prints, log_mean_but_best
from polypuzzle.search.evidence.rulings import Rulings
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.sides import (
    FINEST,
    POINTS,
    Sides,
    closer_misfits,
    facings,
    jigsaw_sides,
    misfits,
)

FREEDOM = 3.5  # the evidence against a match, for each e-fold of its mean squared gap
ALONG = 0.3  # the weight of a slip along a side, against a gap: fluff shifts all the points after
BATCH = 256  # sides that are compared with all at a time
SHORTLIST = 32  # the best mates of a side, which are looked at closely
MOST_DOUBT = 4.5  # against one match: a few sides in a hundred are misread
RIM = 9.0  # against a straight side that lies on another
BORDERED = 0.7  # of the sides along an edge of the whole: a few straight ones are misread
PICTURE = 2.5  # the weight of its log odds, which are truer than these
ROUNDS = 2, 6  # of fitting the poses: point to point, and then each point to the nearest
STRIDE = 2  # points between the pulls of a side
SLIDING = 0.02  # the weight of a slip, once points have found their nearest
OUTLYING = 0.04  # of a piece's size: a wider gap pulls ever less
INERTIA = 1e-4


def sides_of(instance: Instance) -> Sides:
    sides = instance.remember(jigsaw_sides)
    assert sides, "the caller has checked that it is a jigsaw"
    return sides


def _print_table(instance: Instance) -> np.ndarray:
    """It is all zeros, unless every piece has a print."""
    if instance.is_printed and (table := instance.remember(Prints).table).size:
        return table
    return np.broadcast_to(np.int16(0), (4 * len(instance.pieces),) * 2)


def table_of(instance: Instance) -> np.ndarray:
    """The evidence of each side with each other, in steps of 1 / UNIT."""
    sides = sides_of(instance)
    points, straightness = (
        (sides.points.reshape(-1, POINTS) / instance.piece_size).astype("c8"),
        sides.straightness.ravel(),
    )
    piece = np.arange(len(points)) // 4
    prints = _print_table(instance)
    table, rivals = np.empty((len(points),) * 2, np.int16), np.empty(len(points))
    kept = min(SHORTLIST, len(points))
    batches = np.array_split(np.arange(len(points)), 1 + len(points) // BATCH)
    for rows in batches:
        seen = prints[rows] / np.float32(UNIT)
        seen[piece[rows, None] == piece] = -100
        found = seen - FREEDOM * misfits(points[rows], points)
        best = np.arange(len(rows))[:, None], found.argpartition(-kept, axis=1)[:, -kept:]
        closer = closer_misfits(*np.broadcast_arrays(points[rows, None], points[best[1]]))
        found[best] = seen[best] - FREEDOM * closer
        table[rows], rivals[rows] = UNIT * found, log_mean_but_best(found)
    for rows in batches:
        found = (table[rows] - UNIT * np.add.outer(rivals[rows], rivals) / 2).clip(
            -UNIT * MOST_DOUBT
        )
        on_rim = np.maximum.outer(straightness[rows], straightness)
        table[rows] = found * (1 - on_rim) - UNIT * RIM * on_rim
    if instance.puzzle.reference:
        middles = (sides.points[..., 0] + sides.points[..., -1]) / 2
        table += (UNIT * PICTURE * instance.remember(Places).of_sides(middles)).astype(np.int16)
    instance.remember(Rulings).on_sides(table, sides.points, UNIT)
    return table


def matches_of(instance: Instance, mates: np.ndarray) -> Matches:
    """`mates` has the side that lies against each, or -1."""
    points, one = (
        sides_of(instance).points.reshape(-1, POINTS),
        np.flatnonzero(mates > np.arange(len(mates))),
    )
    evidence = instance.remember(table_of)[one, mates[one]] / UNIT
    return Matches(one >> 2, mates[one] >> 2, points[one], points[mates[one], ::-1], evidence)


@dataclass(frozen=True, eq=False, kw_only=True)
class SideAssembly(Assembly):
    """Its merit is in log odds. `mates` has the side that lies against each, or -1.

    `cells` are those of the pieces, as complex numbers, and `turns` their sides that face +x.
    """

    mates: np.ndarray
    cells: np.ndarray
    turns: np.ndarray
    seams: dict[Pair, Seam]

    @cached_property
    def joints(self) -> dict[Pair, Seam]:
        return self.seams

    @property
    def chance(self) -> Chance:
        return Chance(math.log(len(self.mates) / 2))

    def free_outline(
        self, instance: Instance, pieces: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Their points that touch nothing, which are on no straight rim, and their spacing."""
        sides, is_free = sides_of(instance), (self.mates < 0).reshape(-1, 4)
        is_free &= np.isin(np.arange(len(is_free)), pieces)[:, None]
        _, _, turns, centres = map(np.array, zip(*self.poses, strict=True))
        points = (sides.points * turns[:, None, None] + centres[:, None, None])[is_free].ravel()
        return points, (sides.straightness[is_free] == 0).repeat(POINTS), 1 / POINTS

    def is_bordered(self, instance: Instance, pieces: Sequence[int]) -> bool:
        """Whether they fill a rectangle of cells, with straight sides along each of its edges."""
        reaches = np.rint((self.cells[pieces, None] / 1j ** np.arange(4)).real)
        facing = (self.turns[pieces, None] + np.arange(4)) % 4
        is_straight = np.take_along_axis(sides_of(instance).straightness[pieces], facing, 1) > 0
        is_outer = reaches == reaches.max(axis=0)
        is_full = np.prod(np.ptp(reaches[:, :2], axis=0) + 1) == len(pieces)
        return bool(is_full and np.mean(is_straight, axis=0, where=is_outer).min() > BORDERED)

    def best_rival(self, instance: Instance, pieces: list[int]) -> float:
        """The most evidence that is gained if some of these pieces turn, or change places, or if
        one is taken out."""
        table, is_cut = instance.remember(table_of), sides_of(instance).straightness.ravel() == 0
        sides = 4 * np.array(pieces)[:, None] + np.arange(4)
        turned = np.stack([np.roll(sides, turn, axis=1) for turn in range(4)], axis=1)[:, None]
        beside = self.mates[sides][None, :, None]
        fits = np.where(beside < 0, -RIM * is_cut[turned], table[turned, beside] / UNIT)
        fits = fits.sum(axis=3)  # of each piece, in the place of each, at each turn
        each = np.arange(len(pieces))
        own, fits[each, each, 0] = fits[each, each, 0].copy(), -np.inf
        gains = fits.max(axis=2) - own
        for via in each:  # the best ring of moves, as by Floyd and Warshall
            gains = np.maximum(gains, (gains[:, [via]] + gains[via]).clip(max=RIM))
        return float(max(gains.diagonal().max(), -own.min() - RIM / 2))


def assembled(
    instance: Instance, mates: np.ndarray, cells: np.ndarray, turns: np.ndarray
) -> SideAssembly:
    """Sides that plainly do not belong together are parted, unless a piece has others that do."""
    found, count = matches_of(instance, mates), len(cells)
    ends = np.array([found.one, found.two])
    support = np.bincount(ends.ravel(), np.tile(found.evidence, 2), count)
    is_kept = (found.evidence > 0) | (support[ends] > 0).all(axis=0)
    parted = np.flatnonzero(mates > np.arange(len(mates)))[~is_kept]
    mates = mates.copy()
    mates[np.append(parted, mates[parted])] = -1
    found, one = matches_of(instance, mates), np.flatnonzero(mates > np.arange(len(mates)))
    poses, gaps = _settled(instance, found, cells, turns)
    prints = _print_table(instance)[one, mates[one]] / UNIT
    lengths = np.abs(np.diff(found.here)).sum(axis=1) / instance.piece_size
    rows = zip(
        *(each.tolist() for each in (found.one, found.two, found.evidence, lengths, prints)),
        strict=True,
    )
    seams = {(a, b): Seam(evidence, length, 1, print=seen) for a, b, evidence, length, seen in rows}
    growth = float(np.median(gaps)) if gaps.size else 0.0
    noise = 1.48 * float(np.median(abs(gaps - growth))) if gaps.size else 0.0
    model = ErrorModel(max(noise, FINEST * instance.piece_size / 4), max(growth / 2, 0.0))
    merit = float(found.evidence.sum())
    return SideAssembly(model, poses, merit, mates=mates, cells=cells, turns=turns, seams=seams)


def _settled(
    instance: Instance, found: Matches, cells: np.ndarray, turns: np.ndarray
) -> tuple[list[Pose], np.ndarray]:
    """The poses at which matched sides lie nearest each other, and the gaps that are left."""
    points, count = sides_of(instance).points, len(cells)
    chords = points[..., -1] - points[..., 0]
    ways = facings(chords)
    turns = np.exp(-1j * np.angle(ways[np.arange(count), turns]))
    centres, bodies = instance.piece_size * cells, np.zeros(count + 1, BODY)
    bodies["is_frame"][-1] = True
    bodies["column"][np.append(cells.argsort(), -1)] = 3 * np.arange(count + 1)
    inertia = np.full(3 * len(bodies), INERTIA)
    inertia[2::3] *= instance.piece_size**2
    inertia[INSET:] = FIXED
    some = np.s_[:, STRIDE // 2 :: STRIDE]
    normals = -1j * np.exp(1j * np.angle(np.gradient(found.here, axis=1)))[some]
    pulls = np.zeros((2, *normals.shape), PULL)
    pulls["one"], pulls["two"] = found.one[:, None], found.two[:, None]
    belief, rings = 1 / (1 + np.exp(-found.evidence / 2))[:, None], sides_of(instance).rings
    here, there = found.here[some], found.there[some]
    for done in range(sum(ROUNDS)):
        at = turns[found.one, None] * here + centres[found.one, None]
        if is_near := done >= ROUNDS[0]:
            there = _nearest(
                rings[found.two], (at - centres[found.two, None]) / turns[found.two, None]
            )
        miss = turns[found.two, None] * there + centres[found.two, None] - at
        pulls["push"] = np.multiply.outer([1, 1j], turns[found.one, None] * normals)
        pulls["at"], pulls["misfit"] = at + miss / 2, (miss * pulls["push"].conj()).real
        weights = belief / (1 + is_near * abs(miss / (OUTLYING * instance.piece_size)) ** 2)
        pulls["weight"] = np.multiply.outer([1, SLIDING if is_near else ALONG], weights)
        bodies["centre"][:-1] = centres
        change = adjust(bodies, pulls.ravel(), inertia).reshape(-1, 3)[bodies["column"][:-1] // 3]
        centres, turns = centres + change[:, :2] @ (1, 1j), turns * np.exp(1j * change[:, 2])
    places = enumerate(zip(turns.tolist(), centres.tolist(), strict=True))
    return [Pose(number, False, *place) for number, place in places], pulls["misfit"][0]


def _nearest(rings: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each row of points, the nearest steps of a ring."""
    steps = [abs(rings - each[:, None]).argmin(axis=1) for each in points.T]
    return np.take_along_axis(rings, np.transpose(steps), axis=1)
