"""Measures blobs in the working copy of a picture, or in a finer one where that shows more."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from polypuzzle.vision.picture.edges import REACH, face_edges, follow, steepest_edges
from polypuzzle.vision.picture.foreground import HARD_SHADOW
from polypuzzle.vision.picture.polygons import Outline, straighten
from polypuzzle.vision.picture.segment import Rule
from polypuzzle.vision.rings import Array, signed_area, simplified

SHARP = 3.5  # pixels of blur; under this, shrinking the picture has cost detail
PRINT_BLUR = 2.5  # pixels, taken for the edge of a printed face, where it cannot be measured
BITE = 0.08  # of a piece's width: the deepest dent that print of the background's colour leaves
ROUGH = 1.2  # pixels by which a first polygon may miss a blob's boundary


@dataclass(frozen=True, eq=False)
class Copies:
    """A picture at two sizes: `fine` is `zoom` times as wide as `work`."""

    work: Array
    fine: Array
    zoom: float


def measure(pixels: Array, cue: Array, boundary: Array, bite: float = 0) -> Outline:
    """The polygon along a blob's boundary, without dents up to `bite` deep."""
    path, blur = follow(pixels, cue, simplified(boundary, ROUGH))
    return straighten(partial(face_edges, pixels), path, blur, bite)


def measure_printed(pixels: Array, boundary: Array) -> Outline:
    """The same for a face of many colours, whose edge no one cue shows."""
    path = np.vstack(steepest_edges(pixels, simplified(boundary, ROUGH), margin=0))
    bite = min(HARD_SHADOW, BITE * abs(signed_area(boundary)) ** 0.5)
    return straighten(partial(steepest_edges, pixels), path, PRINT_BLUR, bite)


def measure_closely(copies: Copies, rule: Rule, cue: Array, boundary: Array) -> Outline:
    """As `measure`, by way of the finer copy, in the coordinates of the working copy."""
    path, blur = follow(copies.work, cue, simplified(boundary, ROUGH))
    if copies.zoom == 1 or blur > SHARP:
        return straighten(partial(face_edges, copies.work), path, blur)

    path, size = (path + 0.5) * copies.zoom - 0.5, np.array(copies.fine.shape[1::-1])
    low = (path.min(axis=0) - 3 * REACH).clip(0, size - 1).astype(int)
    high = (path.max(axis=0) + 3 * REACH).clip(low + 1, size).astype(int)
    crop = _part(copies.fine, low, high)
    shrink = np.array(rule.background.shape[1::-1]) / size
    local = replace(rule, background=_part(rule.background, low * shrink, np.ceil(high * shrink)))
    outline = measure(crop, local.values(crop), path - low)
    return outline.moved(lambda points: (points + low + 0.5) / copies.zoom - 0.5)


def _part(pixels: Array, low: Array, high: Array) -> Array:
    return pixels[int(low[1]) : int(high[1]), int(low[0]) : int(high[0])]
