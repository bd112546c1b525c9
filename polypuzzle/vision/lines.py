"""Straight lines, each held as four numbers: a unit direction, and a point on it."""

import cv2
import numpy as np

from polypuzzle.vision.rings import Array, cross

STRAY = 0.3  # pixels; a point no farther than this from its line is never left out
FEW = 8  # points, of which none can be spared
REFITS = 2
ACCURACY = 0.01, 0.01  # of the distance and the angle, as OpenCV advises


def fit_line(points: Array) -> Array:
    """The line through `points`. Stray points are left out."""
    if len(points) > FEW:
        points = points[1:-1]
    points = points.astype(np.float32)
    line = cv2.fitLine(points, cv2.DIST_L2, 0, *ACCURACY).ravel()
    for _ in range(REFITS if len(points) > FEW else 0):
        misses = abs((points - line[2:]) @ (line[1], -line[0]))
        limit = max(STRAY, 2 * misses.sum() / len(misses))
        if misses.max() <= limit:
            break
        line = cv2.fitLine(points[misses <= limit], cv2.DIST_L2, 0, *ACCURACY).ravel()
    return line.astype(float)


def projected(points: Array, lines: Array) -> Array:
    direction, origin = lines[:, :2], lines[:, 2:]
    return origin + direction * ((points - origin) * direction).sum(axis=1, keepdims=True)


def line_distance(points: Array, lines: Array) -> Array:
    return abs(cross(lines[:, :2], points - lines[:, 2:]))


def crossings(first: Array, second: Array) -> Array:
    sine = cross(first[:, :2], second[:, :2])
    along = cross(second[:, 2:] - first[:, 2:], second[:, :2]) / np.where(sine, sine, 1e-9)
    return first[:, 2:] + along[:, None] * first[:, :2]


def meeting(before: Array, start: Array, end: Array, after: Array) -> Array:
    """Where the line through the first two points crosses that through the last two."""
    first, second = (fit_line(np.array(ends))[None] for ends in ((before, start), (end, after)))
    return crossings(first, second)[0]
