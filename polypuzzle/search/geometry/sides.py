"""The four sides of each piece, if the pieces are those of a jigsaw that was cut in a grid."""

import math
from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.corner_finder import STEPS, likeliest_corners
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Loop

USUAL_CORNERS = -0.8  # the log of their probability, which half of a jigsaw's pieces exceed
SOME_PIECES = 15  # that tell whether it is one
POINTS = 32  # along a side
STRAIGHT = 0.05, 0.1  # of its length: the most that a side of the rim surely strays, and may
SLIP = 0.05  # the weight of a slip along a side, against a gap
STIFF = np.diag([1.0, 1.0, 0.1, 2.0])  # how firmly a shift, a turn and a kerf stay as they are
FINEST = 0.002  # of a piece's size: gaps that are finer tell no more
SCALE = 0.6  # the weight of the gaps that another scale would close, as a photo's perspective does


class Sides(NamedTuple):
    """`rings` has even steps round each piece. The rest go by piece, and then by side, in turn."""

    rings: np.ndarray
    starts: np.ndarray  # as a share of the outline, from its first corner
    points: np.ndarray
    straightness: np.ndarray  # from 0 to 1


def jigsaw_sides(instance: Instance) -> Sides | None:
    if not instance.is_curved or (count := len(instance.pieces)) < 4:
        return None
    some = [_even_steps(piece[0]) for piece in instance.pieces[:: 1 + count // SOME_PIECES]]
    if np.median(likeliest_corners(np.array(some))[1]) < USUAL_CORNERS:
        return None
    rings = np.array([_even_steps(piece[0]) for piece in instance.pieces])
    corners = likeliest_corners(rings)[0]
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


def unrolled(loop: Loop) -> tuple[np.ndarray, np.ndarray]:
    """How far along a loop each corner lies, and the corners, with the first again at the end."""
    closed = np.array([*loop, loop[0]])
    return np.append(0, np.abs(np.diff(closed)).cumsum()), closed


def _even_steps(loop: Loop) -> np.ndarray:
    lengths, closed = unrolled(loop)
    return np.interp(np.arange(STEPS) / STEPS, lengths / lengths[-1], closed)
