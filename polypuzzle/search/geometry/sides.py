"""The four sides of each piece, if the pieces are those of a jigsaw that was cut in a grid."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Loop

STEPS = 256  # round an outline, about 40 to a piece's size
ARM = 1, 5  # the steps from a corner, between which its arms are measured
APART = 4  # the fewest steps between two turns
CANDIDATES = 23  # the sharpest turns, among which the four corners are
SHORTLIST, CHOICES = 60, 8  # the fours whose arms lie best; and the best of those, judged in full
# Against four corners: for each squared radian between an arm and its side, or that a corner is not
# square, and for the squared log of their area over the piece's. A knob is blunt where it ends.
ASKEW, NOT_SQUARE, AREA, BLUNT = 1.0, 1.0, 3.0, 0.5
USUAL_FLAW = 1.7  # the most that half of a jigsaw's pieces have of all that
SOME_PIECES = 15  # that tell whether it is one
DOUBTFUL = 0.6  # the share of the pieces, those with the worst mates, whose other choices are tried
RIVAL = 8  # the rank of the mate that shows what chance gives
MATED, ON_RIM = 0.6, 1.0  # the weight of a lead over that, against flaws; and the lead of a rim
POINTS = 32  # along a side
STRAIGHT = 0.05, 0.1  # of its length: the most that a side of the rim surely strays, and may
SLIP = 0.05  # the weight of a slip along a side, against a gap
STIFF = np.diag([1.0, 1.0, 0.1, 2.0])  # how firmly a shift, a turn and a kerf stay as they are
FINEST = 0.002  # of a piece's size: gaps that are finer tell no more
SCALE = 0.6  # the weight of the gaps that another scale would close, as a photo's perspective does
BATCH = 64  # pieces whose sides are compared with all at a time
FOURS = np.array([*combinations(range(CANDIDATES), 4)])
CHORDS = (CANDIDATES * FOURS + np.roll(FOURS, -1, axis=1)).T.copy()  # their places among all


class Sides(NamedTuple):
    """`rings` has even steps round each piece. The rest go by piece, and then by side, in turn."""

    rings: np.ndarray
    starts: np.ndarray  # as a share of the outline, from its first corner
    points: np.ndarray
    straightness: np.ndarray  # from 0 to 1


def jigsaw_sides(instance: Instance) -> Sides | None:
    count, areas = len(instance.pieces), instance.areas
    if not instance.is_curved or count < 4:
        return None
    some = range(0, count, 1 + count // SOME_PIECES)
    if (
        np.median([_corners(_even_steps(instance.pieces[n][0]), areas[n])[1][0] for n in some])
        > USUAL_FLAW
    ):
        return None
    rings = np.array([_even_steps(piece[0]) for piece in instance.pieces])
    choices, flaws = map(np.array, zip(*map(_corners, rings, areas), strict=True))
    corners = _best_mated(rings / instance.piece_size, choices, flaws)
    points = _points(rings, corners)
    return Sides(rings, corners / STEPS, points, _straightness(points))


def facings(chords: np.ndarray) -> np.ndarray:
    """The way that each of the four sides of each piece faces, as all four have it."""
    ways = np.sum([np.roll(chords, k, 1) * 1j**k for k in range(4)], axis=0) / 1j
    return ways / abs(ways)


def misfits(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The log of the mean squared gap between each of some sides and each of the others."""
    one, two = (
        ((each - each.mean(axis=1, keepdims=True)) / math.sqrt(POINTS)).astype(np.complex64)
        for each in (some, others[:, ::-1])
    )
    sizes = np.linalg.norm(one, axis=1), np.linalg.norm(two, axis=1)
    gaps = 2 * (np.outer(*sizes) - abs(one @ two.conj().T)) + SCALE * np.subtract.outer(*sizes) ** 2
    return np.log(gaps.clip(0) + FINEST**2)


def closer_misfits(one: np.ndarray, two: np.ndarray) -> np.ndarray:
    """The same for pairs of sides, by the gaps across them: a corner that is a little off, or a
    kerf, makes all the points slip along, and fluff widens only a few gaps."""
    one, two = (each - each.mean(axis=-1, keepdims=True) for each in (one, two[..., ::-1]))
    turns = (one * two.conj()).sum(axis=-1, keepdims=True)
    two = two * turns / (abs(turns) + 1e-30)
    across = np.gradient(one + two, axis=-1).conj() * 1j
    across /= abs(across) + 1e-30
    misses = (one - two) * across
    ways = np.stack([across.real, across.imag, (one * across).imag, np.ones(one.shape, "f4")], -2)
    normal = ways @ ways.swapaxes(-1, -2) + STIFF.astype("f4")
    gaps = misses.real - (np.linalg.solve(normal, ways @ misses.real[..., None]) * ways).sum(
        axis=-2
    )
    return np.log(abs(gaps).mean(axis=-1) ** 2 + SLIP * (misses.imag**2).mean(axis=-1) + FINEST**2)


def _best_mated(rings: np.ndarray, choices: np.ndarray, flaws: np.ndarray) -> np.ndarray:
    """Of each piece's choices of corners, the one whose sides other pieces have mates for."""
    every = _points(rings, choices[:, 0])

    def least(pieces: np.ndarray, sides: np.ndarray) -> np.ndarray:
        """The misfit of each side of some pieces with its best mate, less that of a rival."""
        found = []
        for rows in np.array_split(np.arange(len(pieces)), 1 + len(pieces) // BATCH):
            each = misfits(sides[rows].reshape(-1, POINTS), every.reshape(-1, POINTS))
            each = each.reshape(len(rows), 4, len(rings), 4)
            each[np.arange(len(rows)), :, pieces[rows]] = np.inf
            best = np.partition(each.reshape(len(rows), 4, -1), (0, RIVAL), axis=2)
            found.append(best[..., 0] - best[..., RIVAL])
        return np.vstack(found) * (1 - _straightness(sides)) - ON_RIM * _straightness(sides)

    firsts = least(np.arange(len(rings)), every)
    doubtful = np.argsort(-firsts.sum(axis=1) - flaws[:, 0])[: math.ceil(DOUBTFUL * len(rings))]
    tried, corners = doubtful.repeat(CHOICES), choices[:, 0].copy()
    found = least(tried, _points(rings[tried], choices[doubtful].reshape(-1, 4)))
    found = MATED * found.sum(axis=1).reshape(-1, CHOICES) + flaws[doubtful]
    corners[doubtful] = choices[doubtful, found.argmin(axis=1)]
    return corners


def _points(rings: np.ndarray, corners: np.ndarray) -> np.ndarray:
    spans = (np.roll(corners, -1, axis=1) - corners) % STEPS
    whole, part = np.divmod(
        corners[..., None] + spans[..., None] * (np.arange(POINTS) + 0.5) / POINTS, 1
    )
    before, after = (
        rings[np.arange(len(rings))[:, None, None], (whole.astype(int) + k) % STEPS] for k in (0, 1)
    )
    return before + part * (after - before)


def _straightness(points: np.ndarray) -> np.ndarray:
    strays = ((points - points[..., 1:2]) / (points[..., -2:-1] - points[..., 1:2] + 1e-30)).imag
    return np.interp(np.ptp(strays, axis=-1), STRAIGHT, (1, 0))


def _even_steps(loop: Loop) -> np.ndarray:
    closed = np.array([*loop, loop[0]])
    lengths = np.append(0, np.abs(np.diff(closed)).cumsum())
    return np.interp(np.arange(STEPS) / STEPS, lengths / lengths[-1], closed)


def _corners(ring: np.ndarray, area: float) -> tuple[np.ndarray, np.ndarray]:
    """The fours of steps that are most like a rectangle's corners, and their flaws."""
    back, near_back, near_on, on = (np.roll(ring, k) for k in (ARM[1], ARM[0], -ARM[0], -ARM[1]))
    into, out = near_back - back, on - near_on
    sharpness = np.angle((near_on - ring) * (ring - near_back).conj())
    turns = sharpness + np.angle(out * into.conj())
    nearby = turns.take(np.arange(-APART, APART + 1)[:, None] + np.arange(STEPS), mode="wrap")
    steps = np.sort(np.argsort(math.tau * (turns < nearby.max(axis=0)) - turns)[:CANDIDATES])
    at = ring[steps]
    chords = at - at[:, None]
    askew = (
        np.angle(chords * out[steps, None].conj()) ** 2 + np.angle(chords * into[steps].conj()) ** 2
    )
    flaws = ASKEW * askew + BLUNT * (1 - sharpness[steps]).clip(0)
    fours = FOURS[flaws.ravel()[CHORDS].sum(axis=0).argpartition(SHORTLIST)[:SHORTLIST]]
    sides = fours, np.roll(fours, -1, axis=1)
    bends = np.angle(chords[sides] * np.roll(chords[sides], 1, axis=1).conj() / 1j)
    areas = (at.conj()[:, None] * at).imag[sides].sum(axis=1) / 2
    flaws = (flaws[sides] + NOT_SQUARE * bends**2).sum(axis=1)
    flaws += AREA * np.log(areas.clip(1e-12) / area) ** 2
    best = flaws.argsort()[:CHOICES]
    return steps[fours[best]], flaws[best]
