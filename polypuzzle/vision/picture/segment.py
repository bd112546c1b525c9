"""Which pixels are material: many cues and thresholds are tried, and the best polygons win."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision.picture.background import border, fit_background
from polypuzzle.vision.picture.blobs import Blob, straight_length, trace, typical_area
from polypuzzle.vision.picture.colours import (
    BLACK_LEVEL,
    DARK,
    chroma,
    chromaticity,
    is_white,
    largest_channel,
)
from polypuzzle.vision.picture.foreground import Foreground
from polypuzzle.vision.rings import Array, contains, is_four_sided, main_corners, signed_area

CRISP = 40  # levels of colour across 3 pixels, from which an edge counts in full
FAINT = 10  # levels; a weaker edge is shading or noise
# Colour tells a top face from its side and its shadow, as brightness cannot, if there is enough
# of it: the levels between a cue's two tones, and the weights that they earn.
COLOUR_TRUST = (FAINT, 25), (0.8, 1.15)
TINT_TRUST = 0.98  # on black, tint spreads past an edge, so it must do better than the others
LEVELS = {0.5: 1.05, 0.28: 1.0, 0.72: 1.0}  # thresholds between the two tones, and their weights
SPECKLED = 0.15  # a mask that changes at more of its pixels than this shows only texture
CALMER = 0.88  # the share of those changes that more blur must get below
CROWD = 150  # things
THIN = 1.5  # pixels of area for each pixel of outline; less is a line, not a piece
CAST = (1.15, 2.2)  # the ratios between a white surface's channels that a lamp may cause
HOLE_AT_BORDER = 0.5  # the weight of a hole in something that runs off the picture
OPENING_AT_BORDER = 0.9  # the same for a large one; under 1, or a lone piece would be an opening
CUT_OFF = 0.1  # the weight of such a thing itself
EDGE_IS_BARE = 0.08  # what a rule loses by covering all the picture's edge; it breaks ties
SHEET = 0.1  # the weight of what looks like paper, and of the holes in it
CLEAN_CUT = 0.8  # the crispness from which an outline was surely cut
LARGE = 0.1  # of the picture: a sheet of paper, or an opening that is no piece
TINY = 8, 200  # square pixels: more than noise, but too few to show straight edges
TAKEN = 0.3, 0.1  # the shares of a new blob's outline and area that the best rule may have taken
BARE_SHEET = 0.75  # of its area: with more left between its holes, a thing is no frame
MOST_OPENINGS = 6  # more small holes than this are pieces on a mat
ISLAND = 0.3  # of a hole in white paper: so much paper within it shows through an opening
SMALL_HOLE = 0.25  # of a thing's area: a frame's opening is larger
MOST_GAIN = 1.2  # on the weakest channel when the lamp's colour is taken out, lest it clip
WARMTH = np.array([[0.7, 0, -0.7, 100]])  # red minus blue, scaled and shifted to fit a byte
CALMING = 1.2, 1.6, 2.4  # pixels of blur, one on top of another
NEW_WIDTH = 5  # times narrower than a typical piece: the least that a second rule may add
INSET = 0.06  # of the way to a sheet's middle, which clears its own edge


class Cues:
    """Maps of a picture, 8 bits each, in which material may stand out from the background."""

    def __init__(self, pixels: Array, background: Array) -> None:
        self.pixels = pixels
        self._background = background

    @cached_property
    def background(self) -> Array:
        return cv2.resize(self._background, self.pixels.shape[1::-1])

    @cached_property
    def _balanced(self) -> tuple[Array, Array]:
        """The pixels and the background's thumbnail, rid of the colour of the lamp."""
        lit = np.median(self._background.reshape(-1, 3), axis=0)
        if lit.max() < DARK or not CAST[0] * lit.min() < lit.max() < CAST[1] * lit.min():
            return self.pixels, self._background
        gains = np.diag(min(lit.mean(), MOST_GAIN * lit.min()) / lit)
        return cv2.transform(self.pixels, gains), cv2.transform(self._background, gains)

    def warmth(self) -> Array:
        """Red minus blue: wood and card against black, white or grey."""
        return cv2.transform(self._balanced[0], WARMTH)

    def tint(self) -> Array:
        """The distance in hue and saturation from the background, which shade does not change."""
        pixels, background = map(chromaticity, self._balanced)
        return _distance(pixels, self._resized(background))

    def colour(self) -> Array:
        """The distance in colour from the background, with brightness left out."""
        pixels, background = map(chroma, self._balanced)
        return _distance(pixels, self._resized(background))

    def brightness(self) -> Array:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    def evened_brightness(self) -> Array:
        light = cv2.cvtColor(self.background, cv2.COLOR_RGB2GRAY)
        usual = max(BLACK_LEVEL, light.mean())
        return cv2.divide(self.brightness(), cv2.max(light, BLACK_LEVEL), scale=usual)

    def difference(self) -> Array:
        """The distance from the background in colour and brightness together."""
        return _distance(self.pixels, self.background)

    def foreground(self) -> Array:
        """Whatever covers the background, be it of any colours."""
        return 255 * Foreground(self.pixels, self.background).exact()

    def _resized(self, small: Array) -> Array:
        return cv2.resize(small, self.pixels.shape[1::-1])


COLOUR_CUES = (Cues.warmth, Cues.tint, Cues.colour)
OTHER_CUES = (Cues.brightness, Cues.evened_brightness, Cues.difference)


@dataclass(frozen=True)
class Rule:
    """Material is where `cue`, or its negative if `inverted`, is above `level`."""

    cue: Callable[[Cues], Array]
    inverted: bool
    level: float
    background: Array

    @property
    def ignores_print(self) -> bool:
        return self.cue is Cues.foreground

    def values(self, pixels: Array) -> Array:
        values = cv2.GaussianBlur(self.cue(Cues(pixels, self.background)), (3, 3), 0)
        return cv2.bitwise_not(values) if self.inverted else values

    def calmed(self, values: Array) -> Array:
        """`values`, blurred for as long as that clears the mask of much noise."""
        changes = _changes(values, self.level)
        for sigma in CALMING:
            smooth = cv2.GaussianBlur(values, (0, 0), sigma)
            fewer = _changes(smooth, self.level)
            if fewer >= CALMER * changes:
                break
            values, changes = smooth, fewer
        return values

    def mask(self, values: Array) -> Array:
        return cv2.threshold(values, self.level, 1, cv2.THRESH_BINARY)[1]


@dataclass(frozen=True)
class RuleTrial:
    rule: Rule
    blobs: list[Blob]
    score: float


def try_rules(preview: Array) -> list[RuleTrial]:
    """Every rule tried on a small copy of the picture, the best first."""
    background = fit_background(preview)
    cues, contrast = Cues(preview, background), edge_contrast(preview)
    trials = []
    for cue in COLOUR_CUES + OTHER_CUES:
        values = cv2.GaussianBlur(cue(cues), (3, 3), 0)
        low, high = _tones(values)
        if high - low < FAINT:
            continue
        trust = float(np.interp(high - low, *COLOUR_TRUST)) if cue in COLOUR_CUES else 1
        trust *= TINT_TRUST if cue is Cues.tint else 1
        for share, favour in LEVELS.items():
            level = low + share * (high - low)
            if _changes(values, level) > SPECKLED * values.size:
                continue
            for rule, signed in (
                (Rule(cue, False, level, background), values),
                (Rule(cue, True, 255 - level, background), cv2.bitwise_not(values)),
            ):
                mask = rule.mask(signed)
                blobs = trace(mask)
                clear = 1 - EDGE_IS_BARE * float(border(mask).mean())
                score = trust * favour * clear * _score(blobs, preview, contrast)
                trials.append(RuleTrial(rule, blobs, score))
    return sorted(trials, key=lambda trial: -trial.score)


def is_crowded(rule: Rule, preview: Array) -> bool:
    """Whether the picture holds a great many things, too small to judge at this size."""
    mask = rule.mask(rule.values(preview))
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    tiny, larger = ((areas > TINY[0]) & (areas < TINY[1])).sum(), (areas >= TINY[1]).sum()
    return bool(tiny > max(CROWD, 2 * larger))


def edge_contrast(pixels: Array, across: int = 3) -> Array:
    """The largest change of any colour channel around each pixel."""
    square = np.ones((across, across), np.uint8)
    contrast = largest_channel(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, square))
    contrast[[0, -1]] = contrast[:, [0, -1]] = 0  # the picture's own edge is none
    return contrast


_CRISPNESS = np.interp(np.arange(256), (FAINT, CRISP), (0, 1))


def crispness(ring: Array, contrast: Array) -> float:
    """The share of a ring that runs along a real edge."""
    return float(_CRISPNESS[contrast[ring[:, 1], ring[:, 0]]].mean())


def _score(blobs: list[Blob], pixels: Array, contrast: Array) -> float:
    """The length of straight, crisp edge around things that could be pieces or a frame."""

    def worth(ring: Array) -> float:
        return straight_length(ring) * crispness(ring, contrast) ** 2

    total = 0.0
    for blob in blobs:
        if blob.at_border:
            total += CUT_OFF * worth(blob.outline)
            total += sum(_hole_weight(hole, contrast) * worth(hole) for hole in blob.holes)
        elif blob.area > THIN * len(blob.outline):
            weight = SHEET if _is_sheet(blob, blobs, pixels, contrast) else 1
            total += weight * sum(map(worth, (blob.outline, *blob.holes)))
    return total


def runner_up(trials: list[RuleTrial], preview: Array) -> RuleTrial | None:
    """The rule that finds most of what the best one is blind to, and just those blobs.

    A rule that goes by colour misses a black piece among painted ones, or a black frame.
    """
    best = trials[0]
    taken = cv2.dilate(best.rule.mask(best.rule.values(preview)), np.ones((5, 5), np.uint8))
    contrast, least = edge_contrast(preview), (piece_width(best.blobs) / NEW_WIDTH) ** 2

    background = Cues(preview, best.rule.background).background

    def is_new(blob: Blob) -> bool:
        rings = (blob.outline, *blob.holes)
        return (
            not blob.at_border
            and blob.area > max(least, 2 * THIN * len(blob.outline))
            and all(taken[ring[:, 1], ring[:, 0]].mean() < TAKEN[0] for ring in rings)
            and cv2.mean(taken[blob.window], blob.mask)[0] < TAKEN[1]
            and crispness(blob.outline, contrast) > CLEAN_CUT
            and abs(blob.colour(preview) - blob.colour(background)).max() > CRISP
        )

    found = [(trial.rule, list(filter(is_new, trial.blobs))) for trial in trials[1:]]
    others = [RuleTrial(rule, new, _score(new, preview, contrast)) for rule, new in found if new]
    return max(others, key=lambda trial: trial.score, default=None)


def _hole_weight(hole: Array, contrast: Array) -> float:
    """For a hole in something that runs off the picture: paper on a table, an opening, or less."""
    if _has_things_on(hole, contrast):
        return SHEET
    return OPENING_AT_BORDER if -signed_area(hole) > contrast.size * LARGE else HOLE_AT_BORDER


def _has_things_on(ring: Array, contrast: Array) -> bool:
    """Whether a ring is large and four-sided, and has other edges inside it."""
    area = abs(signed_area(ring))
    if area < contrast.size * LARGE or not is_four_sided(ring):
        return False
    corners = main_corners(ring)
    inner = np.zeros_like(contrast)
    drawn_in = (1 - INSET) * corners + INSET * corners.mean(axis=0)
    cv2.fillPoly(inner, [drawn_in.astype(np.int32)], 255)
    return cv2.countNonZero(cv2.threshold(contrast & inner, CRISP, 1, 0)[1]) > len(ring) / 2


def _is_sheet(blob: Blob, blobs: list[Blob], pixels: Array, contrast: Array) -> bool:
    """Whether a blob is paper or a mat with things lying on it, rather than a frame."""
    if not _has_things_on(blob.outline, contrast):
        return False
    whole, white = signed_area(blob.outline), is_white(blob.colour(pixels))
    if not blob.holes or (len(blob.holes) > 2 and blob.area > BARE_SHEET * whole):
        return True
    hole = min(blob.holes, key=signed_area)
    if -signed_area(hole) < SMALL_HOLE * whole:
        return white or len(blob.holes) > MOST_OPENINGS
    # A frame on paper leaves a large hole in it, with an island of paper in the opening.
    inside = [b.area for b in blobs if b is not blob and contains(hole, b.outline[0])]
    return white and max(inside, default=0) > -ISLAND * signed_area(hole)


def piece_width(blobs: list[Blob]) -> float:
    """The square root of a typical blob's area; 0 if there is none."""
    areas = [blob.area for blob in blobs if not blob.at_border]
    return math.sqrt(typical_area(areas)) if areas else 0


def _changes(values: Array, level: float) -> int:
    """How often the rows cross `level`."""
    above = values > level
    return int(np.count_nonzero(above[:, 1:] != above[:, :-1]))


def _tones(values: Array) -> tuple[float, float]:
    """The means below and above Otsu's threshold."""
    above = cv2.threshold(values, 0, 1, cv2.THRESH_OTSU)[1]
    return cv2.mean(values, 1 - above)[0], cv2.mean(values, above)[0]


def _distance(first: Array, second: Array) -> Array:
    return largest_channel(cv2.absdiff(first, second))
