"""The connected patches of a mask, and how much each looks like a cut polygon."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision.picture.importing import ONE_AT_A_TIME
from polypuzzle.vision.rings import (
    Array,
    contains,
    disc,
    edge_lengths,
    signed_area,
    simplified,
    smoothed,
)

SPECK = 30  # square pixels; nothing smaller has a measurable shape
WOBBLE = 1.3  # pixels by which a straight edge strays in a mask
SLIT = 24  # pixels; a narrow gap longer than this is not the tip of a notch
STOUT = 7  # pixels of area for each pixel of outline
INTRICATE = 16  # corners; an outline with more is like a jigsaw piece's
TWO_PIECES = 1.3  # of a typical piece's area; a smaller blob is taken to be one piece
RAGGED = 0.35  # straightness below which an outline is no polygon
CRINKLED = 1.2  # times its length when smoothed: a longer outline is no curve either
SMALLEST_CURVE = 30  # pixels across; anything round and smaller is a crumb
CORNER_COST = 6  # pixels of edge; a ragged outline has no longer runs than this
SPECK_OUTLINE = 16  # pixels; an outline no longer than this holds no more than a speck
SLIT_RADIUS, SLIT_MARGIN = 2.5, 4  # pixels: half the width of a pencil's stroke, and room for that
COLOUR_SAMPLES = 20  # across a blob, which are enough for a median
JUDGED_WIDTH, MOST_SHRUNK = 60, 2.5  # a ring is shrunk toward so many pixels, by this at most
STAIRS = 1.5  # points of an outline, over which the steps of its pixels are smoothed away
CRINKLES = 3, 25  # the same for crinkles: at least so many, and else its width over this


@dataclass(frozen=True, eq=False)
class Blob:
    """Boundary pixels, with the material on the same side of all: holes have negative area."""

    outline: Array
    holes: tuple[Array, ...]
    at_border: bool

    @cached_property
    def area(self) -> float:
        return sum(signed_area(ring) for ring in (self.outline, *self.holes))

    @property
    def solidity(self) -> float:
        """The share of its hull that the material fills."""
        return self.area / cv2.contourArea(cv2.convexHull(self.outline))

    @property
    def is_stout(self) -> bool:
        """Whether it is broad enough for a piece, unlike a stroke of lettering."""
        return self.area > STOUT * sum(map(len, (self.outline, *self.holes)))

    @cached_property
    def _stencil(self) -> tuple[tuple[slice, slice], Array]:
        x, y, width, height = cv2.boundingRect(self.outline)
        mask = np.zeros((height, width), np.uint8)
        cv2.fillPoly(mask, [self.outline, *self.holes], 1, offset=(-x, -y))
        return np.s_[y : y + height, x : x + width], mask

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and columns of the bounding box."""
        return self._stencil[0]

    @property
    def mask(self) -> Array:
        """Ones on the material, within `window`."""
        return self._stencil[1]

    @cached_property
    def inner_point(self) -> Array:
        """A pixel that lies deep in the material."""
        depth = cv2.distanceTransform(np.pad(self.mask, 1), cv2.DIST_L1, 3)
        return self.outline.min(axis=0) + cv2.minMaxLoc(depth)[3] - 1

    def covers(self, point: Array) -> bool:
        return contains(self.outline, point) and not any(contains(h, point) for h in self.holes)

    def with_margin(self, margin: int, size: tuple[int, ...]) -> tuple[tuple[slice, slice], Array]:
        """`window` and `mask`, widened as far as a picture of shape `size` allows."""
        pads = [
            (min(margin, span.start), min(margin, length - span.stop))
            for span, length in zip(self.window, size[:2], strict=True)
        ]
        rows, columns = (
            slice(span.start - before, span.stop + after)
            for span, (before, after) in zip(self.window, pads, strict=True)
        )
        return (rows, columns), np.pad(self.mask, pads)

    def colour(self, pixels: Array) -> Array:
        """The median colour of the material."""
        step = max(1, int(self.area**0.5 / COLOUR_SAMPLES))
        chosen = pixels[self.window][::step, ::step][self.mask[::step, ::step] > 0]
        return np.median(chosen if len(chosen) else pixels[self.window][self.mask > 0], axis=0)


def without_slits(blob: Blob, size: tuple[int, ...]) -> Blob:
    """With its long, narrow slits filled: pencil strokes and scratches that reach an edge."""
    mask = np.pad(blob.mask, SLIT_MARGIN)
    gaps = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc(SLIT_RADIUS)) - mask
    contours = cv2.findContours(gaps, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    slits = [contour for contour in contours if len(contour) > 2 * SLIT]
    if not slits:
        return blob
    cv2.fillPoly(mask, slits, 1)
    rows, columns = blob.window
    corner = columns.start - SLIT_MARGIN, rows.start - SLIT_MARGIN
    return max(trace(mask, size, corner), key=lambda b: b.area)


def trace(mask: Array, size: tuple[int, ...] = (), offset: tuple[int, int] = (0, 0)) -> list[Blob]:
    """The blobs of a mask, which may be a part, at `offset`, of a picture of shape `size`."""
    height, width = (size or mask.shape)[:2]
    contours, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE, offset=offset)
    outlines, holes = {}, dict[int, list[Array]]()
    for index, contour in enumerate(contours):
        if len(contour) > SPECK_OUTLINE and cv2.contourArea(contour) >= SPECK:
            ring, parent = contour[::-1, 0].copy(), links[0, index, 3]
            if parent < 0:
                outlines[index] = ring
            else:
                holes.setdefault(parent, []).append(ring)
    blobs = []
    for index, ring in outlines.items():
        x, y, across, down = cv2.boundingRect(ring)
        at_border = min(x, y) == 0 or x + across == width or y + down == height
        blobs.append(Blob(ring, tuple(holes.get(index, ())), at_border))
    return blobs


def trace_labels(
    labels: Array, size: tuple[int, ...] = (), offset: tuple[int, int] = (0, 0)
) -> list[Blob]:
    """The largest blob of each label above 0. The other arguments are those of `trace`."""
    with ONE_AT_A_TIME:
        from skimage.measure import regionprops

    blobs = []
    for region in regionprops(labels):
        corner = (offset[0] + region.bbox[1], offset[1] + region.bbox[0])
        found = trace(region.image.astype(np.uint8), size or labels.shape, corner)
        blobs += sorted(found, key=lambda blob: blob.area)[-1:]
    return blobs


def flood(height: Array, seeds: Array) -> Array:
    """`seeds`, with each pixel that has no label given to the one that floods it first."""
    with ONE_AT_A_TIME:
        from skimage.segmentation import watershed

    shore = cv2.dilate((seeds == 0).view(np.uint8), disc(1))  # the rest would only cost time
    return np.where(seeds, seeds, watershed(height, seeds * shore, mask=shore))


def large_patches(mask: Array, least: float, connectivity: int = 4) -> Array:
    """A label above 0 on each connected patch of `least` pixels or more."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    kept = np.arange(len(stats), dtype=np.int32) * (stats[:, cv2.CC_STAT_AREA] >= least)
    return np.take(kept, np.asarray(labels, np.int32))


def clear_of(barrier: Array) -> Array:
    """Ones everywhere but on `barrier`. Its specks do not count."""
    return (large_patches(barrier, SPECK, connectivity=8) == 0).view(np.uint8)


def straight_length(ring: Array) -> float:
    """The length of a ring's straight runs, less a cost for each corner."""
    return float(np.maximum(edge_lengths(simplified(ring, WOBBLE)) - CORNER_COST, 0).sum())


def straightness(ring: Array) -> float:
    """From 0 for a ragged ring to nearly 1 for a polygon. Fine noise on a large one passes."""
    small = ring / np.clip(abs(signed_area(ring)) ** 0.5 / JUDGED_WIDTH, 1, MOST_SHRUNK)
    return straight_length(small) / max(1.0, edge_lengths(simplified(small, WOBBLE)).sum())


def is_ragged(ring: Array) -> bool:
    """Whether a ring is neither straight from corner to corner nor smoothly curved."""
    if straightness(ring) > RAGGED:
        return False
    width = abs(signed_area(ring)) ** 0.5
    sigmas = STAIRS, max(CRINKLES[0], width / CRINKLES[1])
    fine, coarse = (edge_lengths(smoothed(ring, sigma)).sum() for sigma in sigmas)
    return bool(width < SMALLEST_CURVE or fine > CRINKLED * coarse)


def typical_area(areas: list[float]) -> float:
    """The median with each shape weighted by its width, which dust does not sway."""
    ordered = np.sort(np.maximum(areas, 0))
    weights = np.cumsum(np.sqrt(ordered))
    return float(ordered[np.searchsorted(weights, weights[-1] / 2)])
