"""What clips leave of a drawing, as when a pattern of cuts is clipped to the frame's outline."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import near_pairs
from polypuzzle.formats.drawing.outlines import Contour, nest
from polypuzzle.formats.drawing.strokes import (
    MAX_OUTLINES,
    MAX_POINTS,
    Clip,
    Stroke,
    check_limit,
    fineness,
    flattened,
)
from polypuzzle.geometry import uncrossed

ON_EDGE = 2  # times the fineness: a line so near a clip's edge runs along it, and is seen


def visible(strokes: Sequence[Stroke]) -> list[Stroke]:
    """What can be seen of `strokes`, with corners in place of their curves."""
    if not any(stroke.curves or stroke.clips for stroke in strokes):
        return list(strokes)
    fine = fineness(strokes)

    @cache
    def regions(clip: Clip) -> tuple[shapely.Geometry, shapely.Geometry]:
        exact = shapely.union_all([_filled(flattened(shape, fine)) for shape in clip.shapes])
        wide = exact.buffer(ON_EDGE * fine, join_style="mitre")
        shapely.prepare(wide)
        return exact, wide

    seen, points = [], 0
    for stroke in flattened(strokes, fine):
        lines = [stroke.points]
        for clip in stroke.clips:
            lines = [part for line in lines for part in _within(line, *regions(clip))]
        points += sum(map(len, lines))
        check_limit(points, MAX_POINTS, "points")
        seen += [replace(stroke, points=line, clips=()) for line in lines]
    return seen


def _filled(rings: Sequence[Stroke]) -> shapely.Geometry:
    """The area of one shape, in which a ring inside another is a hole."""
    check_limit(len(rings), MAX_OUTLINES, "outlines")
    patches = [_patch(ring.points) for ring in rings if len(ring.points) > 3]
    return _solid(nest([Contour(patch) for patch in patches if patch.area]))


def _solid(outlines: Sequence[Contour]) -> shapely.Geometry:
    return shapely.union_all([each.polygon - _solid(each.inside) for each in outlines])


def _patch(ring: np.ndarray) -> shapely.Geometry:
    edges = shapely.linestrings(np.stack([ring[:-1], ring[1:]], axis=1))
    near_pairs(edges, edges, 0)  # for its limits: each crossing becomes a corner
    return uncrossed(shapely.Polygon(ring))


def _within(
    points: np.ndarray, exact: shapely.Geometry, wide: shapely.Geometry
) -> list[np.ndarray]:
    """The parts of a line in a region. An outline stays closed, along the region's edge."""
    line = shapely.LineString(points)
    if wide.covers(line):
        return [points]
    if line.is_ring:
        parts = shapely.get_rings(shapely.get_parts(shapely.Polygon(points) & exact))
    else:
        parts = shapely.get_parts(shapely.line_merge(line & wide))
    return [shapely.get_coordinates(part) for part in parts if part.length]
