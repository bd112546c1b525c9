"""Cutting an outline in two along a rough stroke, at the corners where two pieces meet."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import shapely
from shapely import ops

from polypuzzle.model import InputError, Point
from polypuzzle.vision.rings import Array, following, norm, preceding, turns

MOST_NOTCHES = 6  # the sharpest inward corners by the stroke; a curve has many
MOST_CORNERS = 12  # the sharpest of any kind
OVERSHOOT = 1e-3  # pixels by which a cut runs past the outline, so that it surely crosses
SNAP = 0.02  # pixels; closer corners are one
IN_LINE = 1.5  # pixels; a cut's end that lies closer to a straight edge is no corner
CRUMB = 0.01  # of the whole: a smaller part is no piece
LIKE_THE_STROKE = 0.6  # the least that a cut's smaller part is of the stroke's own


def split(
    polygon: shapely.Polygon, start: Point, end: Point, reach: float
) -> list[shapely.Polygon]:
    """The parts of `polygon`, the largest first. The stroke may be off by `reach`.

    Of the cuts that the stroke may mean, the one that leaves the fewest corners wins, and then the
    shortest: pieces that touch meet in notches, and their edges run on straight from there.
    """
    stroke = shapely.LineString([start, end])
    rough = _chords(polygon, np.array(start), np.array(end), stroke)
    plain = _parts(polygon, rough)
    if not plain:
        raise InputError("That line does not cut the piece in two. Draw it along where they touch.")
    choices = [(rough, plain)]
    for cut in _likely_cuts(polygon, shapely.multilinestrings(rough).buffer(reach)):
        parts = _parts(polygon, [cut])
        if len(parts) == 2 and parts[1].area > LIKE_THE_STROKE * plain[1].area:
            choices.append(([cut], parts))

    def cost(choice: tuple[list[shapely.LineString], list[shapely.Polygon]]) -> tuple[int, float]:
        return shapely.get_num_coordinates(choice[1]).sum(), shapely.length(choice[0]).sum()

    return min(choices, key=cost)[1]


def _chords(
    polygon: shapely.Polygon, start: Array, end: Array, near: shapely.Geometry
) -> list[shapely.LineString]:
    """Where the endless line through two points crosses `polygon`, as far as that meets `near`."""
    if not (length := norm(end - start)):
        return []
    far = (end - start) / length * (polygon.length + polygon.distance(shapely.Point(start)))
    inside = shapely.get_parts(polygon & shapely.LineString([start - far, start + far]))
    return [chord for chord in inside if chord.length and chord.dwithin(near, SNAP)]


def _likely_cuts(polygon: shapely.Polygon, zone: shapely.Polygon) -> Iterator[shapely.LineString]:
    """Within `zone`: from a notch to another corner, or from a notch straight on along an edge."""
    ring = shapely.get_coordinates(shapely.orient_polygons(polygon).exterior)[:-1]
    turn = turns(ring)
    near = [i for i in np.argsort(-abs(turn)) if zone.contains(shapely.Point(ring[i]))]
    notches = [i for i in near if turn[i] < 0][:MOST_NOTCHES]
    cuts = [
        shapely.LineString(ring[[i, j]])
        for i, j in combinations({*notches, *near[:MOST_CORNERS]}, 2)
        if i in notches or j in notches
    ]
    for i in notches:
        for before in (preceding(ring)[i], following(ring)[i]):
            ahead = ring[i] + (ring[i] - before) / norm(ring[i] - before) * polygon.length
            inside = shapely.get_parts(polygon & shapely.LineString([ring[i], ahead]))
            cuts += [c for c in inside if c.length and c.dwithin(shapely.Point(ring[i]), SNAP)]
    return (cut for cut in cuts if zone.contains(cut))


def _parts(polygon: shapely.Polygon, cuts: list[shapely.LineString]) -> list[shapely.Polygon]:
    """The largest first, or none if the cuts leave it whole or only chip it."""
    ends = np.array([shapely.get_coordinates(cut)[[0, -1]] for cut in cuts]).reshape(-1, 2, 2)
    along = ends[:, 1] - ends[:, 0]
    past = OVERSHOOT * along / norm(along)[:, None]
    knife = shapely.multilinestrings(shapely.linestrings(ends + np.stack([-past, past], axis=1)))
    parts = list(shapely.get_parts(ops.split(polygon, knife))) if cuts else []
    parts = [_tidied(part, ends.reshape(-1, 2)) for part in parts if part.area > SNAP]
    parts.sort(key=lambda part: -part.area)
    is_sound = len(parts) > 1 and all(p.is_valid and p.area > CRUMB * polygon.area for p in parts)
    return parts if is_sound else []


def _tidied(part: shapely.Polygon, ends: Array) -> shapely.Polygon:
    """Without corners at the cut's `ends` that the outline runs straight through."""
    ring = shapely.get_coordinates(part.exterior)[:-1]
    ring = ring[norm(ring - preceding(ring)) > SNAP]
    for end in ends:
        i = norm(ring - end).argmin()
        bypass = shapely.LineString([ring[i - 1], following(ring)[i]])
        is_straight = bypass.dwithin(shapely.Point(ring[i]), IN_LINE)
        if len(ring) > 3 and norm(ring[i] - end) < SNAP and is_straight:
            ring = np.delete(ring, i, axis=0)
    return shapely.Polygon(ring, part.interiors) if len(ring) >= 3 else shapely.Polygon()
