"""Pieces that touch: found by the neck or the seam between them, and parted where that is plain."""

from dataclasses import dataclass

import cv2
import numpy as np

from polypuzzle.vision.picture.blobs import (
    TWO_PIECES,
    Blob,
    large_patches,
    straightness,
    trace_labels,
)
from polypuzzle.vision.picture.colours import chromaticity, largest_channel
from polypuzzle.vision.picture.importing import ONE_AT_A_TIME
from polypuzzle.vision.rings import Array, disc, simplified

SMALLEST_PART = 0.04  # of a typical piece's area
SMALLEST_PRINTED = 0.2  # the same, where pale print may leave a false neck
PRINTED_NECK = 0.03  # as `Evidence.neck`: the mask of print bridges pieces that nearly touch
SEAM_WIDTH = 7  # pixels, at most
PATTERNED = 0.75  # lines on a larger share of the pieces are a pattern, not seams
AS_STRAIGHT = 0.7  # of the whole's straightness, which each true part keeps
GRAIN = 70  # the percentile of a face's line strength that is taken as its grain
FEW_SEAMS = 4  # so many pieces with lines are no pattern, however few there are in all
SMALLEST_CORE = 40  # square pixels; less has no shape
NECK, WIDEST_PIECE = 2, 250  # pixels: half of what blur joins, and a width past which no neck grows
CORNER = 2.5  # pixels by which an outline must stray from straight to have one


@dataclass(frozen=True)
class Evidence:
    """How narrow a neck, or how strong a seam, has to be."""

    neck: float  # half its width, as a share of a typical piece's, beyond `NECK`
    seam: float  # levels of brightness or tint
    grain: float  # times the level of the piece's own grain

    def level(self, grain: float) -> float:
        """The strength from which a line is a seam, on material with this much grain."""
        return max(self.seam, self.grain * grain)


PLAIN = Evidence(neck=0, seam=20, grain=3.5)
SUSPECT = Evidence(neck=0.02, seam=12, grain=2.5)


@dataclass(frozen=True)
class Parting:
    """What a blob is made of. A `doubtful` blob is left whole, though it may be several pieces."""

    parts: list[Blob]
    doubtful: bool = False


def part_all(
    blobs: list[Blob], pixels: Array, width: float, cover: Array | None = None
) -> list[Parting]:
    """`width` is that of a typical piece, in pixels.

    Printed pieces are full of lines, so for them give `cover`, the distance from the background's
    colour: they part only at a neck, or where the background shows between them.
    """
    partings = [part(blob, pixels, width, cover) for blob in blobs]
    marked = sum(len(p.parts) > 1 or p.doubtful for p in partings)
    if marked > max(FEW_SEAMS, PATTERNED * len(blobs)):
        return [Parting([blob]) for blob in blobs]
    return partings


def part(blob: Blob, pixels: Array, width: float, cover: Array | None = None) -> Parting:
    window, mask = blob.with_margin(SEAM_WIDTH, pixels.shape)
    offset = window[1].start, window[0].start
    if cover is None:
        seams, smallest, neck = seam_strength(pixels[window], SEAM_WIDTH), SMALLEST_PART, 0.0
    else:
        seams = _gaps(cover[window]) * (blob.area > TWO_PIECES * width**2)
        smallest, neck = SMALLEST_PRINTED, PRINTED_NECK
    grain = float(np.percentile(seams[::2, ::2][mask[::2, ::2] > 0], GRAIN))
    least = max(SMALLEST_CORE, smallest * min(width**2, blob.area))

    def cores(evidence: Evidence) -> Array | None:
        inner = cv2.erode(mask, disc(NECK + max(neck, evidence.neck) * min(width, WIDEST_PIECE)))
        clear = (seams < evidence.level(grain)).astype(np.uint8)
        return _cores(inner, cv2.erode(clear, disc(1)), least)

    suspect = cores(SUSPECT)
    if suspect is None:
        return Parting([blob])
    with ONE_AT_A_TIME:
        from skimage.segmentation import expand_labels

    plain = cores(PLAIN)
    owner = expand_labels(suspect if plain is None else plain, max(mask.shape)) * mask
    parts = trace_labels(owner, pixels.shape, offset)
    if len(parts) < 2:
        return Parting([blob])
    least_straight = min(straightness(part.outline) for part in parts)
    if cover is None and least_straight < AS_STRAIGHT * straightness(blob.outline):
        return Parting([blob])  # a stain, a knot or glare

    # Where two pieces meet, their joint outline nearly always has a corner.
    corners = np.vstack([simplified(ring, CORNER) for ring in (blob.outline, *blob.holes)]) - offset
    around = corners.astype(int)[:, None] + np.argwhere(disc(SEAM_WIDTH)) - SEAM_WIDTH
    x, y = around.clip(0, np.array(mask.shape[::-1]) - 1).transpose(2, 0, 1)
    meetings = [owners for near in owner[y, x] if len(owners := set(near) - {0}) > 1]
    at_corner = len(set().union(*meetings)) >= len(parts)
    if plain is not None and (at_corner or cover is not None):
        return Parting(parts)
    return Parting([blob], doubtful=plain is not None or at_corner)


def seam_strength(crop: Array, widest: int) -> Array:
    """High on lines narrower than `widest`, dark or light, and where the tint changes sharply."""
    smooth = cv2.GaussianBlur(crop, (3, 3), 0)
    grey = cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY)
    square = np.ones((widest, widest), np.uint8)
    dark, light = (
        cv2.morphologyEx(grey, h, square) for h in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)
    )
    tint = cv2.morphologyEx(chromaticity(smooth), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return cv2.max(cv2.max(dark, light), largest_channel(tint))


def _gaps(cover: Array) -> Array:
    """High on thin lines that are more than half way to the background's colour."""
    around = cv2.morphologyEx(cover, cv2.MORPH_CLOSE, np.ones((SEAM_WIDTH, SEAM_WIDTH), np.uint8))
    return cv2.subtract(around // 2, cover)


def _cores(inner: Array, clear: Array, least: float) -> Array | None:
    """Labels on the large patches of `inner` that seams keep apart, or None if it is all one.

    A patch that lies within another is a sticker, or a pencilled loop.
    """
    labels = large_patches(inner & clear, least)
    large = np.flatnonzero(np.bincount(labels.ravel())[1:]) + 1
    if len(large) < 2:
        return None
    outer = np.intersect1d(large, labels[inner > cv2.erode(inner, disc(SEAM_WIDTH))])
    chosen = large if len(outer) > 2 else outer  # in a cluster, a piece may be hemmed in
    return labels * np.isin(labels, chosen) if len(chosen) > 1 else None
