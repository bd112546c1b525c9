"""Seams, and the cells that they divide a picture into. Lengths are in pixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision.colours import BLACK_LEVEL
from polypuzzle.vision.importing import ONE_AT_A_TIME
from polypuzzle.vision.rings import Array, disc, edge_lengths, off_border, signed_area, simplified
from polypuzzle.vision.segment.regions import boundaries, large_patches, windows

FAINTEST = 12  # levels, of a seam
# Times as strong as the grain, and over how many pixels in one patch: a weak seam must be long.
PLAIN, THROUGH_GRAIN = (2.5, 30), (1.6, 600)
GRAIN = 70  # the percentile of the strength of lines that is taken as the grain
STEP_DISCOUNT = 3  # a step in brightness counts this much less than a line: it may be a shadow's
BREAK = 2  # a seam is taken to go on across a break of twice this
SPECK = 30  # square pixels; so small a cell or a hole is none
STREAK = 9  # wider than a streak of grain
SMALLEST_CELL = 0.0003  # of a tray's area
STOUT = 7  # pixels of area for each pixel of outline; less is a stroke of lettering
WOBBLE, CORNER_COST = 1.3, 6  # how far a straight edge strays; the longest run in a ragged one
JUDGED_WIDTH, MOST_SHRUNK = 60, 2.5  # a ring is shrunk toward this width, by this at most


@dataclass(frozen=True, eq=False)
class Cell:
    """Ones in `mask`, within a `window` of the picture, and the pixels of their boundaries."""

    window: tuple[slice, slice]
    mask: Array
    outline: Array
    holes: tuple[Array, ...]
    at_border: bool

    @cached_property
    def area(self) -> float:
        return sum(signed_area(ring) for ring in (self.outline, *self.holes))

    @property
    def is_stout(self) -> bool:
        return self.area > STOUT * sum(map(len, (self.outline, *self.holes)))

    @cached_property
    def inner_point(self) -> Array:
        depth = cv2.distanceTransform(np.pad(self.mask, 1), cv2.DIST_L1, 3)
        return np.add([span.start - 1 for span in self.window[::-1]], cv2.minMaxLoc(depth)[3])

    @property
    def straightness(self) -> float:
        """From 0 for a ragged outline to nearly 1 for a polygon."""
        small = self.outline / np.clip(
            signed_area(self.outline) ** 0.5 / JUDGED_WIDTH, 1, MOST_SHRUNK
        )
        runs = edge_lengths(simplified(small, WOBBLE))
        return float(np.maximum(runs - CORNER_COST, 0).sum() / max(1.0, runs.sum()))

    def colour(self, pixels: Array) -> Array:
        own = pixels[self.window][self.mask > 0]
        return np.median(own[:: len(own) // 400 + 1], axis=0)


def cells_of(labels: Array, margin: int = 0) -> list[Cell]:
    cells = []
    for number, window in windows(labels, margin).items():
        mask, corner = (labels[window] == number).view(np.uint8), [s.start for s in window[::-1]]
        outline, *holes = ((ring + corner).astype(np.int32) for ring in boundaries(mask))
        at_border = len(off_border(outline, labels.shape)) < len(outline)
        large = tuple(hole for hole in holes if -signed_area(hole) >= SPECK)
        if signed_area(outline) >= SPECK:
            cells.append(Cell(window, mask, outline, large, at_border))
    return cells


def seam_strength(crop: Array, widest: int) -> Array:
    """High on lines narrower than `widest`, dark or light, and where the colour changes sharply."""
    smooth, near = cv2.GaussianBlur(crop, (3, 3), 0), np.ones((3, 3), np.uint8)
    grey, wide = cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY), np.ones((widest, widest), np.uint8)
    lines = [cv2.morphologyEx(grey, hat, wide) for hat in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)]
    lifted = cv2.convertScaleAbs(smooth, alpha=1 - BLACK_LEVEL / 255, beta=BLACK_LEVEL)
    tint = cv2.divide(lifted, cv2.transform(lifted, np.full((3, 3), 1 / 3)), scale=128)
    tints, steps = (cv2.morphologyEx(each, cv2.MORPH_GRADIENT, near) for each in (tint, crop))
    return np.maximum.reduce([*lines, *cv2.split(tints), *cv2.split(steps // STEP_DISCOUNT)])


def is_grained(seams: Array) -> bool:
    return PLAIN[0] * np.percentile(seams[::3, ::3], GRAIN) > FAINTEST


def seams_through_grain(crop: Array, seams: Array) -> Array:
    """Stronger where the colour changes for good, and weaker where the grain is coarse."""
    calm = cv2.GaussianBlur(cv2.medianBlur(crop, STREAK), (0, 0), 1)
    steps = cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, disc(BREAK)).max(axis=2)
    both = cv2.max(seams, steps)
    grain = cv2.blur(cv2.medianBlur(both, 3 * STREAK), (STREAK, STREAK))
    return cv2.divide(both, cv2.max(grain, FAINTEST / PLAIN[0]), scale=FAINTEST)


def seeds_between(seams: Array, evidence: tuple[float, int] = PLAIN) -> Array:
    """A label for each patch that seams keep apart."""
    level = max(FAINTEST, evidence[0] * np.percentile(seams[::3, ::3], GRAIN))
    clear = (large_patches(seams > level, evidence[1], connectivity=8) == 0).view(np.uint8)
    return large_patches(cv2.erode(clear, disc(BREAK)), SMALLEST_CELL * seams.size)


def flood(height: Array, seeds: Array) -> Array:
    """`seeds`, with each pixel that has no label given to the one that floods it first."""
    with ONE_AT_A_TIME:
        from skimage.segmentation import watershed

    shore = cv2.dilate((seeds == 0).view(np.uint8), disc(1))  # the rest would only cost time
    return np.where(seeds, seeds, watershed(height, seeds * shore, mask=shore))
