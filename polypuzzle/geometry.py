"""Plane geometry that several stages share: true corners, closing seams, and parts."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np
import shapely

from polypuzzle.model import Puzzle

# Points simplified at a time. On a zigzag, GEOS recurses once for each, and overflows the stack.
STRETCH = 500
LONGEST_MITRE = 50  # times the growth: a corner as sharp as 2.3° keeps its tip
# Most of a jigsaw's pieces are within a share of the usual area, and have so many corners or more.
MOSTLY, ALIKE, KNOBBED = 0.8, 0.35, 30
PART = 1.8  # times that area: no one piece is so large

# GEOS raises these flags, harmlessly, at some mitres, and numpy would pass them on as warnings.
quiet_mitres = np.errstate(invalid="ignore", divide="ignore")


def usual_size(puzzle: Puzzle) -> float:
    """The side of a square as large as the median piece, which is never a mean of two."""
    areas = [shape.polygon.area for shape in puzzle.shapes.values()]
    return float(np.quantile(areas, 0.5, method="lower")) ** 0.5


def assembled_parts(puzzle: Puzzle) -> set[str]:
    """The pieces that are several of a jigsaw's, put together: the rest are intricate and alike."""
    shapes = puzzle.shapes
    areas = shapely.area([shape.polygon for shape in shapes.values()])
    if not len(areas):
        return set()
    ratios = areas / usual_size(puzzle) ** 2
    corners = np.array([len(shape.outline) for shape in shapes.values()])[ratios < PART]
    are_alike = np.mean(abs(ratios[ratios < PART] - 1) < ALIKE) >= MOSTLY
    return (
        {*compress(shapes, ratios >= PART)} if are_alike and np.median(corners) > KNOBBED else set()
    )


def thinned(points: np.ndarray, slack: float) -> np.ndarray:
    """A line, shaped (n, 2), without most points that lie within `slack` of a straight run."""
    starts = range(0, len(points) - 1, STRETCH)
    lines = [shapely.linestrings(points[start : start + STRETCH + 1]) for start in starts]
    simple = shapely.simplify(lines, slack, preserve_topology=False)
    return np.vstack([points[:1], *(shapely.get_coordinates(line)[1:] for line in simple)])


def chords(curve: np.ndarray, slack: float) -> np.ndarray:
    """Few points for a smooth line, with the same ends, whose edges stay within `slack` of it.

    The points lie a little outside each bend, so that the edges cut off as much as they add.
    """
    points = curve @ (1, 1j)
    kept = np.flatnonzero(np.isin(points, thinned(curve, slack) @ (1, 1j)))
    swept = np.r_[0, (points[:-1].conj() * points[1:]).imag.cumsum()]
    corners = points[kept]
    cut_off = (np.diff(swept[kept]) - (corners[:-1].conj() * corners[1:]).imag) / 2
    across = corners[2:] - corners[:-2]
    shift = (cut_off[:-1] + cut_off[1:]) / np.maximum(abs(across), slack)
    corners[1:-1] -= 1j * np.exp(1j * np.angle(across)) * shift.clip(-slack, slack)
    return np.column_stack([corners.real, corners.imag])


def straightened(polygon: shapely.Polygon, slack: float) -> shapely.Polygon:
    """`polygon` without the corners that lie within `slack` of a straight edge."""

    def corners(ring: shapely.LinearRing) -> np.ndarray:
        keep = (thinned(shapely.get_coordinates(ring), slack)[:-1] @ (1, 1j)).tolist()
        # Douglas-Peucker keeps the start, and may keep a point on an edge parallel to its chord.
        for index in reversed(range(len(keep))):
            before, here, after = keep[index - 1], keep[index], keep[(index + 1) % len(keep)]
            twice_area = abs(((here - before).conjugate() * (after - before)).imag)
            if len(keep) > 3 and twice_area <= slack * abs(after - before):
                del keep[index]
        return np.array(keep, complex).view(float).reshape(-1, 2)

    rings = list(map(corners, shapely.get_rings(polygon)))
    if min(map(len, rings), default=0) < 3:
        return polygon
    outline, *holes = map(shapely.linearrings, rings)
    straight = shapely.Polygon(outline, holes)
    return straight if straight.is_valid else polygon


def uncrossed(region: shapely.Geometry) -> shapely.Geometry:
    """The valid area of a region whose rings may cross, as mitres do. What has no area goes."""
    return shapely.make_valid(region, method="structure", keep_collapsed=False)


@quiet_mitres
def without_seams(polygons: Sequence[shapely.Polygon], seam: float) -> list[shapely.Polygon]:
    """The union of `polygons`, with gaps up to `seam` wide closed and corners left sharp."""
    grown = partial(shapely.buffer, join_style="mitre", mitre_limit=LONGEST_MITRE)
    union = grown(shapely.union_all(grown(polygons, seam / 2)), -seam / 2)
    return [part for part in shapely.get_parts(uncrossed(union)) if not part.is_empty]
