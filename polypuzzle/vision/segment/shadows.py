"""Sharp shadows, which the network may take for print or for pieces, are lit like the table.

No one piece tells its shadow from a dark band on its face, but all together do: under one light
each shadow is the same shade of the table, and falls the same way and as far.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from polypuzzle.vision.colours import difference
from polypuzzle.vision.rings import Array, disc, grown
from polypuzzle.vision.segment.looks import Look, resized
from polypuzzle.vision.segment.regions import RIM

ACROSS = 1000  # at most, in the copy in which they are sought. Lengths are in its pixels.
SHADES = 0.2, 0.9  # of the table's brightness: a darker band is a side, and a paler does no harm
SKY = 0.25  # by which a shadow's channels differ in that, as the sky tints it
ONE_SHADE, SAMPLES, TRIED = 0.05, 200, 2  # likewise; pixels that show the commonest; those tried
BLUR = 2.5  # the width of a sharp edge; a shadow that is no wider is a part of it
EVEN = 0.25  # of its contrast, by which a shadow strays from its colour
LONGEST = 0.4  # of a piece's size
FILLED = 0.8  # of the band along the pieces' far sides; a soft shadow fills less
SPARE = 1.15  # times as far as most fall, as some pieces lie higher


def without_shadows(picture: Array, look: Look) -> Array | None:
    """A copy of an RGB picture, or None if the things in `look` cast no sharp shadows."""
    if not look.pieces or (table := look.table) is None:
        return None
    small = resized(picture, min(1, ACROSS / math.sqrt(picture[..., 0].size)))
    size, zoom = small.shape[1::-1], len(small) / len(look.labels)
    light = cv2.resize(look.light_on(table), size)
    is_bare = cv2.resize(cv2.erode((look.labels > 0).view(np.uint8), disc(RIM / 2)), size) == 0
    unlit = np.where(is_bare, cv2.medianBlur(difference(small, light), 3), 255)
    for shade in _shades_beside(unlit < (1 - SHADES[1]) * table.max(), small, light):
        dark, contrast = cv2.multiply(light, (*shade, 0)), (table * (1 - shade)).max()
        is_lit, is_dark = unlit < contrast / 2, difference(small, dark) < EVEN * contrast
        if (zone := _zone(is_lit, is_dark, math.ceil(LONGEST * look.size * zoom))) is not None:
            return _relit(picture, zone, light, dark, contrast)
    return None


def _shades_beside(is_lit: Array, pixels: Array, light: Array) -> Iterator[Array]:
    """The commonest even shades of the table along its lit part, as shares of its light."""
    steps = difference(cv2.dilate(pixels, disc(1)), cv2.erode(pixels, disc(1)))
    at = grown(is_lit, 2 * BLUR) & ~is_lit & (steps < EVEN * difference(pixels, light))
    shades = pixels[at] / (light[at] + 1.0)
    low, high = shades.min(axis=1), shades.max(axis=1)
    shades = shades[(low > SHADES[0]) & (high < SHADES[1]) & (high - low < SKY)]
    shades = shades[:: len(shades) // SAMPLES + 1]
    for _ in range(TRIED):
        if len(shades):
            near = abs(shades[:, None] - shades).max(axis=2) < ONE_SHADE
            common = near[near.sum(axis=1).argmax()]
            yield np.median(shades[common], axis=0)
            shades = shades[~common]


def _zone(is_lit: Array, is_dark: Array, longest: int) -> Array | None:
    """Where shadows may lie, if one step leads to the lit table from the dark, and little else."""
    votes = np.float32(is_dark) - ~grown(is_lit | is_dark, 1)
    lit = np.pad(is_lit, longest).astype(np.float32)
    scores = cv2.matchTemplate(lit, votes, cv2.TM_CCORR)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    band = np.sum(lit[y : y + len(votes), x : x + votes.shape[1]] * abs(votes))
    fall, is_all_round = np.array([x, y]) - longest, scores[-1 - y, -1 - x] > 0
    if best <= FILLED * band or is_all_round or not BLUR < np.hypot(*fall) < longest:
        return None
    reach = math.ceil(SPARE * abs(fall).max())
    stroke = np.zeros((2 * reach + 1,) * 2, np.uint8)
    cv2.line(stroke, (reach, reach), np.rint(reach + SPARE * fall).astype(int).tolist(), 1)
    return cv2.dilate(grown(is_lit, 1).view(np.uint8), stroke)


def _relit(picture: Array, zone: Array, light: Array, dark: Array, contrast: float) -> Array:
    """At a shadow's edge, a pixel is as much shadow as it lacks of the contrast beside it."""
    blur = BLUR * len(picture) / len(zone)
    zone, light, dark = (cv2.resize(each, picture.shape[1::-1]) for each in (zone, light, dark))
    apart = difference(picture, dark)
    shadow = cv2.morphologyEx(zone * (apart < EVEN * contrast), cv2.MORPH_OPEN, disc(1)) > 0
    at, relit = grown(shadow, blur), picture.copy()
    share = 1 - apart[at] / (cv2.dilate(apart, disc(blur))[at] + 1.0)
    relit[at] = (picture[at] + share[:, None] * cv2.subtract(light, dark)[at]).clip(0, 255)
    return np.where(grown(~shadow, 1)[..., None], relit, light)
