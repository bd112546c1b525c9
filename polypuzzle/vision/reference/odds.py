"""How sure a place is: by its lead over the piece's other places, if it fits as true ones do.

A piece whose own place is under a label, or in another picture, has a best place too.
"""

import math
from collections.abc import Iterator

import numpy as np

from polypuzzle.model import Place
from polypuzzle.vision.reference.faces import Face
from polypuzzle.vision.reference.fitting import Anchor
from polypuzzle.vision.reference.locator import Found

PLAIN = 7.0  # the lead in cost that a wrong place has about once in thirty times
LISTED = 3  # places for a piece. The next best shows what chance gives
TRUST, DOUBT = 0.8, 1.2  # a lead over that counts by this share, less so much,
EXCESS = 3.0  # and less this for each e-fold of its misfit over the usual
GROWTH = 0.3  # the power of a face's variance by which the usual misfit grows
OFF_TONE = 3.0  # slacks of its mean colour, past which each counts as one more e-fold
PART = 1.3  # times the usual size: a larger face is of several pieces
SPACINGS = np.geomspace(0.7, 1.45, 400)  # of rows that are tried, in piece sizes
# The centres' agreement on rows, from 0 to 1: the least that counts, and the most. From it is taken
EVEN, MOST_EVEN = 0.4, 0.85
BY_CHANCE = 0.8  # this, over the root of their number
OFF_ROWS = 0.05  # the share of the pieces that keep to no row


def lead(views: np.ndarray) -> float:
    return float(np.ptp(views["cost"][:2]))


def anchors_among(found: Found, least: float = PLAIN) -> list[Anchor]:
    return [Anchor(face, views[0]) for face, views in found.items() if lead(views) > least]


def places_of(found: Found, usual_size: float, is_square: bool) -> Iterator[Place]:
    anchors = anchors_among(found)
    singles = [_centres(*each) for each in anchors if each.face.size < PART * usual_size]
    rows = [
        _Rows(axis(singles), usual_size) for axis in (np.real, np.imag) if is_square and singles
    ]

    def misfit(views: np.ndarray) -> np.ndarray:
        return np.log(views["misfit"]) - GROWTH * np.log(views["variance"])

    usual = np.median([misfit(view) for _, view in anchors])
    for face, views in found.items():
        chance, listed = views["cost"][: LISTED + 1][-1], views[:LISTED]
        # All count for less if the best fits badly, or if its rivals stand out too.
        odds = TRUST * (chance - listed["cost"]) - DOUBT
        odds -= max(0, EXCESS * (misfit(views[0]) - usual)) + max(0, odds[1:].max(initial=0)) / 2
        odds -= EXCESS * (listed["tone"] - OFF_TONE).clip(0)
        centres = _centres(face, listed)
        for own, along in zip(rows, (centres.real, centres.imag), strict=False):
            odds += own.odds(along) * (face.size < PART * usual_size)
        for turn, centre, each in zip(listed["turn"], centres.tolist(), odds.tolist(), strict=True):
            rotation = math.degrees(np.angle(turn)) % 360
            yield Place(face.name, rotation, (centre.real, centre.imag), round(each, 2))


def _centres(face: Face, views: np.ndarray) -> np.ndarray:
    arm = complex(*face.polygon.centroid.coords[0]) - face.centre
    return views["spot"] + views["turn"] * arm + views["skew"] * arm.conjugate()


class _Rows:
    """The even rows, or columns, in which the centres of a jigsaw's pieces lie, if they do."""

    def __init__(self, along: np.ndarray, size: float) -> None:
        waves = 2j * np.pi / (size * SPACINGS)
        means = np.exp(np.outer(waves, along)).mean(axis=1)
        self.wave, self.mean = waves[abs(means).argmax()], means[abs(means).argmax()]
        self.agreement = min(MOST_EVEN, abs(self.mean) - BY_CHANCE / math.sqrt(len(along)))

    def odds(self, along: np.ndarray) -> np.ndarray:
        """The log odds that a piece's centre lies there, by a wrapped normal distribution."""
        if self.agreement < EVEN:
            return np.zeros(len(along))
        variance = -2 * math.log(self.agreement)
        misses = np.angle(np.exp(self.wave * along) / self.mean)
        return np.log(
            OFF_ROWS + np.sqrt(2 * np.pi / variance) * np.exp(-(misses**2) / 2 / variance)
        )
