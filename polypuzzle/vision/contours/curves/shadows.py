"""The hard shadow that a scanner's lamp casts on one side of every piece.

It is as dark as dark print, so no one outline shows where it begins. But it has none of the print's
colour, and is as wide on all edges that face the same way: the pieces together show its width.
"""

import cv2
import numpy as np
import shapely

from polypuzzle.geometry import quiet_mitres
from polypuzzle.vision.contours.curves.tracing import LUMA, Contrast
from polypuzzle.vision.rings import Array, outward, resampled, sample_across, smoothed

DIRECTIONS = 24
FACING = 4  # pixels of an edge, over which the way that it faces is taken
MOST_POINTS = 8_000  # that are sampled
FEWEST = 20  # points that face each way
WIDEST = 0.07  # of a piece's size
NARROWEST = 2.0  # pixels; colour and brightness may lie nearly so far apart in a scan
COLOURFUL = 12  # levels of tint in the average print
DIM = 0.7  # of the background's brightness, which a hard shadow stays under
GREY = 0.05  # the weight of brightness beside tint, for print that has none
EAR = 2.0  # pixels; half the width of what a corner leaves behind when one side is drawn in
BLEND = 0.6  # directions over which widths are averaged, as each has few points
DETAIL = 0.2  # pixels; a finer outline only costs time


def tint_against(background: Array) -> Contrast:
    """How colours differ from every shade of the background."""
    shade = (background + 1) / np.linalg.norm(background + 1)
    mix = np.eye(3) - (1 - GREY) * np.outer(shade, shade)
    matrix = np.column_stack([mix, -mix @ background]) / 3**0.5
    return lambda colours: cv2.transform(colours, matrix)


def shadow_widths(
    pixels: Array, paths: list[Array], background: Array, size: float
) -> Array | None:
    """How far inside the paths the print begins, for each direction. None if there is no shadow."""
    points, normals = np.vstack(paths), np.vstack([outward(smoothed(p, FACING)) for p in paths])
    every = len(points) // MOST_POINTS + 1
    points, normals = points[::every], normals[::every]
    depths = np.arange(-1, WIDEST * size, 0.5)
    colours = sample_across(pixels, points, normals, -depths)
    tints = np.linalg.norm(tint_against(background)(colours), axis=2)
    facing = _direction(normals).round() % DIRECTIONS
    groups = [facing == direction for direction in range(DIRECTIONS)]
    if min(map(np.count_nonzero, groups)) < FEWEST or tints[:, -1].mean() < COLOURFUL:
        return None
    rises = [np.maximum.accumulate(tints[group].mean(axis=0)) for group in groups]
    widths = np.array([np.interp((rise[0] + rise[-1]) / 2, rise, depths) for rise in rises])
    widths = smoothed(widths, BLEND)
    middle = colours[groups[widths.argmax()], depths.searchsorted(widths.max() / 2)]
    is_dim = np.median(middle @ LUMA) < DIM * background @ LUMA
    return widths if is_dim and widths.max() - np.median(widths) > NARROWEST else None


@quiet_mitres
def without_shadow(path: Array, widths: Array) -> Array:
    """The path round a piece, drawn in by the width for the way that each point faces."""
    path = resampled(path, 1)
    normals = outward(smoothed(path, FACING))
    width = np.interp(_direction(normals), np.arange(DIRECTIONS), widths, period=DIRECTIONS)
    drawn_in = shapely.Polygon(path - normals * width[:, None])
    drawn_in = drawn_in.simplify(DETAIL, preserve_topology=False)
    face = shapely.make_valid(drawn_in, method="structure").buffer(-EAR, 2)
    parts = shapely.get_parts(shapely.orient_polygons(face.buffer(EAR, join_style="mitre")))
    if len(parts) != 1 or parts[0].is_empty:
        return path
    return shapely.get_coordinates(parts[0].exterior)[:-1]


def _direction(normals: Array) -> Array:
    return np.arctan2(normals[:, 1], normals[:, 0]) / (2 * np.pi) * DIRECTIONS
