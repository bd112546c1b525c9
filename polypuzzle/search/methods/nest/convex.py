"""Outlines as a few convex parts, which is all that the kernels know."""

from itertools import pairwise

import numpy as np
import shapely

from polypuzzle.geometry import quiet_mitres
from polypuzzle.search.geometry.polygons import Loop

FEW_CORNERS = 40  # an outline with no more is kept as it is
STRAIGHT = 1e-9  # a corner that stands out no more than this is rounding
SHAKE = np.array([[1.3e5, 2.9e5], [4.7e5, 3.1e5]])  # any large numbers: radians for each unit


@quiet_mitres
def coarsened(polygon: shapely.Polygon, slack: float) -> shapely.Polygon:
    """A polygon with fewer corners that covers this one, and is about `slack` larger all round."""
    polygon = polygon.simplify(STRAIGHT)
    if (count := shapely.get_num_coordinates(polygon)) <= FEW_CORNERS:
        return polygon
    simple = polygon.simplify(slack)
    stray = shapely.distance(shapely.points(shapely.get_coordinates(polygon)), simple).max()
    for growth in (stray, 2 * slack):  # an edge may stray farther than its ends do
        grown = simple.buffer(growth + STRAIGHT, join_style="mitre")
        if shapely.get_num_coordinates(grown) < count and grown.covers(polygon):
            return grown
    return polygon


@quiet_mitres
def triangles(region: shapely.Geometry) -> np.ndarray:
    """Triangles that make up a region, to rounding.

    GEOS may fail where three corners are in line to the last digit, so all are first shaken a
    little. Before that the region is grown a little more, or that would cross rings that touch and
    the two sides of a hair.
    """
    region = region.buffer(10 * STRAIGHT, join_style="mitre").simplify(STRAIGHT)
    shaken = shapely.transform(region, lambda at: at + STRAIGHT / 10 * np.sin(at @ SHAKE))
    return shapely.get_parts(shapely.constrained_delaunay_triangles(shaken))


def convex_parts(polygon: shapely.Polygon) -> list[Loop]:
    """Convex loops that make up a polygon: its triangles, joined while they stay convex.

    The longest diagonals go first, which leaves compact parts (after Hertel and Mehlhorn).
    """
    hull = polygon.convex_hull
    if hull.area - polygon.area < STRAIGHT * polygon.area:
        return [_true_corners(loop) for loop in _loops(np.array([hull]))]
    loops = dict(enumerate(_loops(triangles(polygon))))
    owners = {(loop[i - 1], loop[i]): n for n, loop in loops.items() for i in range(3)}
    diagonals = [(a, b) for (a, b), n in owners.items() if owners.get((b, a), -1) > n]
    for a, b in sorted(diagonals, key=lambda ends: -abs(ends[0] - ends[1])):
        first, second = owners[a, b], owners[b, a]
        ours, theirs = _from(loops[first], b), _from(loops[second], a)
        if _is_convex(ours[-2], a, theirs[1]) and _is_convex(theirs[-2], b, ours[1]):
            loops[first] = ours + theirs[1:-1]
            owners.update(dict.fromkeys(pairwise(theirs), first))
            del loops[second]
    return [loop for loop in map(_true_corners, loops.values()) if len(loop) > 2]


def _loops(polygons: np.ndarray) -> list[Loop]:
    points, owners = shapely.get_coordinates(shapely.orient_polygons(polygons), return_index=True)
    rings = np.split(points @ (1, 1j), np.flatnonzero(np.diff(owners)) + 1)
    return [ring[:-1].tolist() for ring in rings]


def _from(loop: Loop, start: complex) -> Loop:
    at = loop.index(start)
    return loop[at:] + loop[:at]


def _height(before: complex, corner: complex, after: complex) -> float:
    """How far a corner stands out from the line between its neighbours."""
    return ((corner - before).conjugate() * (after - before)).imag / abs(after - before)


def _is_convex(before: complex, corner: complex, after: complex) -> bool:
    return before != after and _height(before, corner, after) > -STRAIGHT


def _true_corners(loop: Loop) -> Loop:
    kept = list(loop)
    for at in reversed(range(len(loop))):
        if len(kept) > 2 and _height(kept[at - 1], kept[at], kept[(at + 1) % len(kept)]) < STRAIGHT:
            del kept[at]
    return kept
