"""The four sides of each piece, if the pieces are those of a jigsaw that was cut in a grid."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Loop

STEPS = 256  # round an outline, about 40 to a piece's size
ARM = 2, 7  # the steps from a corner, between which its arms are measured
CANDIDATES = 12  # the sharpest turns, among which the four corners are
# Against four corners: for each squared radian between an arm and its side, or that a corner is not
# square, and for the squared log of their area over the piece's. A knob is blunt where it ends.
ASKEW, NOT_SQUARE, AREA, BLUNT = 1.0, 2.0, 6.0, 0.5
USUAL_FLAW = 1.5  # the most that half of a jigsaw's pieces have of all that
POINTS = 32  # along a side
STRAIGHT = 0.09  # of its length: a side of the rim strays less from its chord


class Sides(NamedTuple):
    """Each is shaped (pieces, 4), and goes round the piece. `points` has an axis more."""

    starts: np.ndarray  # as a share of the outline, from its first corner
    points: np.ndarray
    is_straight: np.ndarray


def jigsaw_sides(instance: Instance) -> Sides | None:
    if not instance.is_curved or len(instance.pieces) < 4:
        return None
    rings = np.array([_even_steps(piece[0]) for piece in instance.pieces])
    corners, flaws = zip(*map(_corners, rings, instance.areas), strict=True)
    if np.median(flaws) > USUAL_FLAW:
        return None
    starts = np.array(corners)
    spans = (np.roll(starts, -1, axis=1) - starts) % STEPS
    steps = starts[..., None] + spans[..., None] * (np.arange(POINTS) + 0.5) / POINTS
    every = np.arange(STEPS)
    points = np.array(
        [np.interp(at, every, ring, period=STEPS) for at, ring in zip(steps, rings, strict=True)]
    )
    chords = points[..., -2:-1] - points[..., 1:2]
    strays = ((points - points[..., 1:2]) / chords).imag
    return Sides(starts / STEPS, points, np.ptp(strays, axis=2) < STRAIGHT)


def _even_steps(loop: Loop) -> np.ndarray:
    closed = np.array([*loop, loop[0]])
    lengths = np.append(0, np.abs(np.diff(closed)).cumsum())
    return np.interp(np.arange(STEPS) / STEPS, lengths / lengths[-1], closed)


FOURS = np.array([*combinations(range(CANDIDATES), 4)])


def _corners(ring: np.ndarray, area: float) -> tuple[np.ndarray, float]:
    """The four steps that are most like those of a rectangle, and how unlike they still are."""
    back, near_back, near_on, on = (np.roll(ring, k) for k in (ARM[1], ARM[0], -ARM[0], -ARM[1]))
    into, out = near_back - back, on - near_on
    sharpness = np.angle((near_on - ring) * (ring - near_back).conj())
    turns = sharpness + np.angle(out * into.conj())
    is_peak = (turns >= np.roll(turns, 1)) & (turns > np.roll(turns, -1))
    fours = np.sort(np.argsort(-np.where(is_peak, turns, turns - 2 * np.pi))[:CANDIDATES])[FOURS]
    sides = np.roll(ring[fours], -1, axis=1) - ring[fours]
    before = np.roll(sides, 1, axis=1)
    flaws = ASKEW * (
        np.angle(out[fours] * sides.conj()) ** 2 + np.angle(into[fours] * before.conj()) ** 2
    )
    flaws += NOT_SQUARE * np.angle(sides * before.conj() / 1j) ** 2
    flaws += BLUNT * (1 - sharpness[fours]).clip(0)
    areas = (ring[fours].conj() * sides).imag.sum(axis=1) / 2
    flaws = flaws.sum(axis=1) + AREA * np.log(areas.clip(1e-12) / area) ** 2
    return fours[flaws.argmin()], float(flaws.min())
