"""Measures the polygon along a boundary: by a cue, or where the colours are many, without one."""

from functools import partial

import numpy as np

from polypuzzle.vision.contours.edges import face_edges, follow, steepest_edges
from polypuzzle.vision.contours.polygons import Outline, straighten
from polypuzzle.vision.rings import Array, signed_area, simplified

PRINT_BLUR = 2.5  # pixels, taken for the edge of a printed face, where it cannot be measured
BITE = 10, 0.08  # the deepest dent that print leaves: in pixels, and of a piece's width
ROUGH = 1.2  # pixels by which a first polygon may miss a boundary


def measure(pixels: Array, cue: Array, boundary: Array, bite: float = 0) -> Outline:
    """The polygon round a plain face, on which `cue` is high, without dents up to `bite` deep."""
    path, blur = follow(pixels, cue, simplified(boundary, ROUGH))
    return straighten(partial(face_edges, pixels), path, blur, bite)


def measure_printed(pixels: Array, boundary: Array) -> Outline:
    """The same for a face of many colours, whose edge no one cue shows."""
    path = np.vstack(steepest_edges(pixels, simplified(boundary, ROUGH), margin=0))
    bite = min(BITE[0], BITE[1] * abs(signed_area(boundary)) ** 0.5)
    return straighten(partial(steepest_edges, pixels), path, PRINT_BLUR, bite)


def blur_along(pixels: Array, cue: Array, boundary: Array) -> float:
    """The width of an edge, in pixels."""
    return follow(pixels, cue, simplified(boundary, ROUGH))[1]
