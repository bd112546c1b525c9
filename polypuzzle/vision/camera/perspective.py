"""Undoing what a camera does to a flat scene: the lens's distortion, and perspective."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from polypuzzle.model import Camera, transformed
from polypuzzle.vision.contours.polygons import Outline
from polypuzzle.vision.lines import crossings, fit_line, line_distance
from polypuzzle.vision.rings import Array, cross, edge_lengths, following, preceding, turns

LONG_EDGE = 0.15  # of the picture's diagonal; shorter edges show no bend
TRUSTED_SHARE = (0.2, 0.7)  # of the bends that a lens explains: boards warp too
USUAL_FOCAL = 0.7  # of the picture's diagonal: a phone's or a webcam's
NEARLY_SQUARE = 0.05  # times the sine of the tilt: the error in proportions from a visible side
STEEPEST = math.radians(60)
OUT_OF_SQUARE = math.radians(2)  # the most that a rectangle's corners miss, once the tilt is undone
ON_EDGE = 0.004  # of the picture's longer side: an edge so near its border is that border
# As shares of a quadrilateral's outline: its shortest side, how far an edge of a side may stray,
# and how much may be on no side, as at rounded corners.
SHORTEST_SIDE, STRAY, ROUNDED = 0.03, 0.003, 0.2
FOCAL_ERROR = 0.4, 0.03  # the deviation of its logarithm: guessed, and given by the file
ANGLE_ERROR = 0.004  # radians: the deviation of a rectangle's measured corner
FOCAL_TRIALS = np.linspace(-2.5, 2.5, 101)  # in such deviations of the focal length
FEWEST_BENDS = 4  # fewer long edges may agree on a lens by chance
LEAST_TURN = 0.5  # radians, at a corner of a rectangle in any view


@dataclass(frozen=True, eq=False)
class Tilt:
    """`matrix` makes a rectangle true, at the scale of the picture's centre."""

    matrix: Array
    angle: float  # between the camera's axis and the vertical, in radians
    skew: float  # how far the rectangle's corners were from square in the picture, in radians
    sides: tuple[float, float]  # of the true rectangle, the shorter first


def lens_distortion(outlines: list[Outline], size: tuple[int, int]) -> float:
    """The radial coefficient that straightens long edges, as far as their bends agree on it."""
    bends, effects, radial = [], [], Camera(size).radial
    for outline in outlines:
        for points, length in zip(outline.edges, edge_lengths(outline.corners), strict=True):
            if length > LONG_EDGE * math.hypot(*size) and len(points) > 3:
                line = fit_line(points)
                along = (points - line[2:]) @ line[:2] / length
                across = [cross(line[:2], p) for p in (points - line[2:], radial(points))]
                bend, effect = np.polyfit(along, np.transpose(across), 2)[0]
                bends.append(bend)
                effects.append(effect)
    if len(bends) < FEWEST_BENDS:
        return 0.0
    coefficient = -np.dot(bends, effects) / max(1e-9, np.dot(effects, effects))
    left = np.array(bends) + coefficient * np.array(effects)
    explained = 1 - left @ left / max(1e-9, np.dot(bends, bends))
    return float(coefficient * np.interp(explained, TRUSTED_SHARE, (0, 1)))


def quadrilateral(outline: Outline, size: tuple[int, int]) -> Array | None:
    """The corners of a four-sided outline, even if they are rounded or out of the picture."""
    starts, ends = outline.corners, following(outline.corners)
    middles, margin = (starts + ends) / 2, ON_EDGE * max(size)
    in_sight = ((middles > margin) & (size - middles > margin)).all(axis=1)
    lengths = edge_lengths(starts) * in_sight
    left, sides = lengths.copy(), {}
    for _ in range(4):
        longest = int(left.argmax())
        if left[longest] < SHORTEST_SIDE * lengths.sum() or len(outline.edges[longest]) < 2:
            return None
        line = fit_line(outline.edges[longest])
        stray = np.maximum(line_distance(starts, line[None]), line_distance(ends, line[None]))
        along = np.flatnonzero((stray < STRAY * lengths.sum()) & (left > 0))
        sides[longest] = fit_line(np.vstack([outline.edges[i] for i in {longest, *along}]))
        left[[longest, *along]] = 0
    lines = np.array([sides[index] for index in sorted(sides)])
    corners = crossings(preceding(lines), lines)
    is_convex = (turns(corners) > LEAST_TURN).all()
    return corners if is_convex and left.sum() < ROUNDED * lengths.sum() else None


def find_tilt(corners: Array, size: tuple[int, int], focal: float | None) -> Tilt | None:
    """How a rectangle with these corners was seen, or None if no camera sees one so.

    Its vanishing points fix all but its proportions, which follow from the focal length (Zhang and
    He, "Whiteboard scanning and image enhancement"). Where the file gives none, the focal length is
    the one that makes the sides square, drawn toward a usual one when the picture cannot tell.
    """
    centre, square = np.array(size) / 2, np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    to_picture = cv2.getPerspectiveTransform(square, (corners - centre).astype(np.float32))
    likeliest = focal or USUAL_FOCAL * math.hypot(*size)
    focals = likeliest * np.exp(FOCAL_TRIALS * FOCAL_ERROR[bool(focal)])
    across, down = (
        np.column_stack([x / focals, y / focals, np.full_like(focals, z)])
        for x, y, z in to_picture.T[:2]
    )
    widths, heights = np.linalg.norm(across, axis=1), np.linalg.norm(down, axis=1)
    cosines = (across * down).sum(axis=1) / (widths * heights)
    best = ((cosines / ANGLE_ERROR) ** 2 + FOCAL_TRIALS**2).argmin()
    normal = np.cross(across[best], down[best])
    angle = math.acos(min(1.0, abs(normal[2]) / np.linalg.norm(normal)))
    if abs(cosines[best]) > OUT_OF_SQUARE or angle > STEEPEST:
        return None

    sides = np.array([widths[best], heights[best]])
    if abs(sides[0] / sides[1] - 1) < NEARLY_SQUARE * math.sin(angle):
        sides[:] = sides.mean()
    matrix = cv2.findHomography(corners, square * sides)[0]
    # Keep the scale and the direction that the picture has at its centre.
    x, y = np.diff(transformed(matrix, centre + square[:3]), axis=0)
    scale, turn = float(abs(cross(x, y))) ** -0.5, math.atan2(x[1] - y[0], x[0] + y[1])
    upright = np.eye(3)
    upright[:2] = cv2.getRotationMatrix2D((0, 0), math.degrees(turn), scale)
    skew = float(abs(turns(corners) - math.pi / 2).max())
    return Tilt(upright @ matrix, angle, skew, (sides.min() * scale, sides.max() * scale))
