"""The mask of whatever covers a plain background.

Print has no colour of its own, so a printed piece is found as a place where the background is not.
The background is followed through its soft shadows, and ends at the first sharp edge, however
faint, or at a colour that no shade explains. What it cannot reach is material.
"""

import cv2
import numpy as np
import shapely

from polypuzzle.vision.picture.background import FITS, SAME_SURFACE
from polypuzzle.vision.picture.blobs import (
    SPECK,
    TWO_PIECES,
    clear_of,
    flood,
    large_patches,
    trace,
    typical_area,
)
from polypuzzle.vision.picture.colours import DARK, chroma, largest_channel
from polypuzzle.vision.rings import Array, disc, signed_area

LIGHT = (0.55, 1.5)  # times the usual, in the deepest shadow and in glare
UNIT = 160  # stands for 1, where such a ratio is held in a byte
BLEED = 0.08  # levels of colour that a piece reflects into its shadow, for each level of shade
# A pixel stands out by these many levels at least, or by so many times the background's own noise.
LEAST_LEVEL, LEAST_TINT, LEAST_EDGE = 16, 4, 3
NOISE = 2.5
# The background's brightness, and how many times that least is asked: black shows every smear.
ON_BLACK = (0, 150), (1.8, 1)
# The same for its spread of channels: on coloured card, a JPEG's colours ring far from each edge.
ON_COLOUR = (40, 100), (1, 2.5)
EDGE_WIDTH = 7  # pixels; a wider change is the slope of a shadow
LEAK = 3  # pixels; the background does not pass through a gap in an edge of twice this or less
UNSHADED = 0.25  # the least share of a patch of background that has just the background's colour
STEPPED = 0.3  # the length of step, for each length of slope, that no shadow's rim has
STRONG = 30  # levels from any shade of the background, at which a pixel is surely material
RINGING = 3  # a JPEG echoes an edge nearby, this many times weaker
CRUMB = 0.2  # of a typical piece's area: a smaller patch was cut from a piece by its print
SHADOWED = 0.1  # the least share of all outlines that hard shadows lie along
OPENING = 0.02  # of the picture: a larger hole may be an opening
WALLED = 0.85  # the share of a real hole's boundary that lies along strong colour
THIN_WALL = 12  # pixels, with the blur of both its edges
RIM = 4  # pixels, at the mask's boundary, in which the true edge is sought
HARD_SHADOW = 10  # the same, where the rim has the colour of a shadow
NOISE_PERCENTILE = 80  # of the bare background; the rest may be dust
SQUARE = np.ones((3, 3), np.uint8)


class Foreground:
    """What covers the `background`, which is as large as `pixels`.

    `rough` is its mask. Pixels are `coloured` if no shade of the background has their colour,
    `strong` if none comes near it, and `near_edge` beside a sharp edge, however faint.
    """

    def __init__(self, pixels: Array, background: Array) -> None:
        smooth = cv2.GaussianBlur(pixels, (3, 3), 0)
        self._difference = largest_channel(cv2.absdiff(smooth, background))
        self._gradient = largest_channel(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, disc(1)))
        square = np.ones((EDGE_WIDTH, EDGE_WIDTH), np.uint8)
        self._bare = cv2.erode((self._difference < SAME_SURFACE).view(np.uint8), square) > 0

        grey, light = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (smooth, background))
        on_colour = np.interp(np.ptp(cv2.mean(background)[:3]), *ON_COLOUR)
        leniency = float(np.interp(light.mean(), *ON_BLACK) * on_colour)
        dimmest, brightest = (round(UNIT * ratio) for ratio in LIGHT)
        brightest = brightest if light.mean() > DARK else UNIT  # on black, that is dark print
        gain = cv2.divide(grey, cv2.max(light, 1), scale=UNIT).clip(dimmest, brightest)
        shaded = cv2.multiply(background, cv2.merge([gain] * 3), scale=1 / UNIT)
        lit = cv2.multiply(light, gain, scale=1 / UNIT)
        self._shade, self._relit = cv2.subtract(light, lit), cv2.absdiff(light, lit)
        bleed = cv2.convertScaleAbs(self._relit, alpha=BLEED)
        level = cv2.subtract(largest_channel(cv2.absdiff(smooth, shaded)), bleed)
        tint = cv2.subtract(largest_channel(cv2.absdiff(chroma(smooth), chroma(shaded))), bleed)
        is_tinted = self._stands_out(tint, LEAST_TINT * leniency)
        self.coloured = self._stands_out(level, LEAST_LEVEL) | is_tinted
        ringing = cv2.dilate(level, square) // RINGING
        self.strong = (self.coloured & (level > cv2.max(ringing, STRONG))).view(np.uint8)
        edges = cv2.morphologyEx(self._gradient, cv2.MORPH_TOPHAT, square)
        sharp = self._stands_out(edges, LEAST_EDGE * leniency)
        self.near_edge = cv2.dilate(sharp.view(np.uint8), disc(2))
        self._clear = clear_of(self.coloured | sharp)
        self._wide = cv2.morphologyEx(self._clear, cv2.MORPH_OPEN, disc(LEAK))
        unreached = self._unreached()
        grey_print = self._grey_print(1 - unreached)
        self._clear[grey_print] = self._wide[grey_print] = 0
        self.rough = self._without_bites(self._unreached() if grey_print.any() else unreached)

    def without(self, gaps: Array) -> Array:
        """`rough`, less those of `gaps` that lead to the background."""
        count, labels = cv2.connectedComponents(gaps | 1 - self.rough, connectivity=4)
        covered = np.bincount(labels[self.rough == 0], minlength=count) == 0
        return covered.view(np.uint8).take(labels)

    def exact(self) -> Array:
        """`rough`, which is a little too wide, drawn in to where the colour changes most."""
        # The background goes on into narrow gaps, but not through them into pale print.
        gaps = cv2.morphologyEx(self._clear, cv2.MORPH_OPEN, SQUARE)
        gaps[cv2.dilate(self._wide & self.rough, disc(2)) > 0] = 0
        mask = self.without(gaps)

        inner = cv2.erode(mask, disc(RIM))
        shadows = self._hard_shadows(mask, inner)
        core = inner > cv2.dilate(shadows, disc(RIM))
        # Between pieces that nearly touch, the background is hidden by the blur of their edges.
        beside_strong = cv2.dilate(self._difference, disc(RIM)) > 2 * STRONG
        blurred = beside_strong & (self._difference < STRONG)
        sure = (core > blurred) | (cv2.erode(self.strong & mask, disc(2)) > 0)
        faces = flood(self._gradient, np.where(sure, 2, 1 - mask | shadows)) == 2
        return (faces | (core > _between(faces))).view(np.uint8)

    def _hard_shadows(self, mask: Array, inner: Array) -> Array:
        """Narrow strips of shade along the rim, if there are too many of them to be print."""
        is_shade = ~self.coloured & (self._shade > SAME_SURFACE)
        shade: Array = cv2.erode(is_shade.view(np.uint8), disc(1))
        deep = shade & cv2.erode(mask, disc(HARD_SHADOW))
        strips = cv2.subtract(shade & mask, cv2.dilate(deep, disc(HARD_SHADOW)))
        rim: Array = inner - cv2.erode(inner, disc(1))
        are_many = cv2.countNonZero(strips & rim) > SHADOWED * cv2.countNonZero(rim)
        return strips if are_many else 0 * strips

    def _noise(self, values: Array) -> float:
        """What most of the bare background stays under."""
        sample = values[::3, ::3][self._bare[::3, ::3]]
        return float(np.percentile(sample, NOISE_PERCENTILE)) if len(sample) else 0.0

    def _stands_out(self, values: Array, least: float) -> Array:
        return values > max(least, NOISE * self._noise(values))

    def _unreached(self) -> Array:
        """Ones but on the clear patches that have the background's own colour."""
        count, labels, stats, _ = cv2.connectedComponentsWithStats(self._wide, connectivity=4)
        unshaded = self._difference <= 1 + self._noise(self._difference)
        least = np.maximum(UNSHADED * stats[:, cv2.CC_STAT_AREA], SPECK)
        covered = np.bincount(labels[unshaded], minlength=count) < least
        covered[0] = True
        return covered.view(np.uint8).take(labels)

    def _grey_print(self, reached: Array) -> Array:
        """What was taken for shade, but meets the lit background in a step, as no shadow does.

        The background leaks into such print where it fades to the background's own brightness.
        """
        lit = reached & (self._relit <= FITS)
        shaded = reached - lit
        soft = spread = cv2.dilate(lit, disc(2)) & reached
        for _ in range(EDGE_WIDTH):
            spread = cv2.dilate(spread, SQUARE) & reached
        step = cv2.dilate(lit, disc(EDGE_WIDTH)) > spread
        if not (step & shaded).any():
            return np.zeros_like(step)
        count, labels = cv2.connectedComponents(shaded, connectivity=4)
        steps, slopes = (np.bincount(labels[rim], minlength=count) for rim in (step, soft > 0))
        is_print = steps > np.maximum(SPECK, STEPPED * slopes)
        is_print[0] = False
        # A true shadow may be joined to it, but lies close to its own slope.
        return is_print.take(labels) & (cv2.dilate(soft, disc(RIM)) == 0)

    def _without_bites(self, mask: Array) -> Array:
        """With the holes filled that are print of the background's own colour.

        A true hole has a wall of strong colour, or a thick one if it is an opening. Only around an
        opening, or between pieces that touch, is a strong wall thin.
        """
        beside, blobs = cv2.dilate(self._difference, disc(EDGE_WIDTH)) > 2 * STRONG, trace(mask)
        typical = typical_area([blob.area for blob in blobs] or [0])
        for blob in (blob for blob in blobs if blob.holes):
            rim = shapely.LinearRing(blob.outline)
            for hole in blob.holes:
                is_strong = beside[hole[:, 1], hole[:, 0]].mean() > WALLED
                is_thick = not rim.dwithin(shapely.LinearRing(hole), THIN_WALL)
                is_large = -signed_area(hole) > OPENING * mask.size
                is_between = is_strong and blob.area > TWO_PIECES * typical
                if sum((is_strong, is_thick, is_large)) < 2 and not is_between:
                    cv2.fillPoly(mask, [hole], 1)
        return mask


def _between(faces: Array) -> Array:
    """Where two large patches are near. Any other slit in a patch is only print."""
    areas = [blob.area for blob in trace(faces.view(np.uint8))]
    labels = large_patches(faces, CRUMB * typical_area(areas or [0])).astype(np.uint16)
    square = np.ones((2 * EDGE_WIDTH + 1,) * 2, np.uint8)
    lowest = cv2.erode(labels - 1, square)  # 0 wraps round to the highest
    return np.asarray(cv2.dilate(labels, square) > lowest + 1)
