"""Cutting an outline in two along a rough stroke, at the corners where two pieces meet."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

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

    Pieces that touch meet at corners, and their edges may run on straight from a notch. Of such
    cuts, the one that leaves the fewest corners wins, and then the shortest and nearest to the
    stroke. With none, the stroke itself is the cut.
    """
    stroke = shapely.LineString([start, end])
    chords = _chords(polygon, stroke) if stroke.length else []
    rough = _sound(polygon, ops.split(polygon, _knife(chords)).geoms, chords) if chords else []
    least = LIKE_THE_STROKE * rough[1].area if rough else 0
    choices = []
    line = shapely.union_all([stroke, *chords])
    ends = shapely.get_coordinates(chords)
    crossings = ends[shapely.dwithin(shapely.points(ends), polygon.exterior, SNAP)]
    for cut in _likely_cuts(polygon, line.buffer(reach), crossings):
        parts = _sound(polygon, _sides(polygon, cut), [cut])
        if parts and parts[1].area > least:
            ends_by_hand = (crossings == cut.coords[-1]).all(axis=1).any()
            stray = shapely.distance(shapely.points(cut.coords), stroke).sum()
            corners = shapely.get_num_coordinates(parts).sum()
            choices.append(((corners, ends_by_hand, cut.length + stray), parts))
    if not (choices or rough):
        raise InputError("That line does not cut the piece in two. Draw it along where they touch.")
    return min(choices, key=lambda choice: choice[0])[1] if choices else rough


def _chords(polygon: shapely.Polygon, stroke: shapely.LineString) -> list[shapely.LineString]:
    """The parts of the stroke that lie on `polygon`, each drawn on to its outline."""
    line = _longer(stroke, polygon.length)
    inside = shapely.get_parts(polygon & line)
    return [chord for chord in inside if chord.length and chord.dwithin(stroke, SNAP)]


def _longer(line: shapely.LineString, by: float) -> shapely.LineString:
    start, end = shapely.get_coordinates(line)[[0, -1]]
    more = (end - start) * by / norm(end - start)
    return shapely.LineString([start - more, end + more])


def _knife(chords: list[shapely.LineString]) -> shapely.MultiLineString:
    return shapely.MultiLineString([_longer(chord, OVERSHOOT) for chord in chords])


def _likely_cuts(
    polygon: shapely.Polygon, zone: shapely.Polygon, crossings: Array
) -> Iterator[shapely.LineString]:
    """Within `zone`: from a corner to another or to a crossing, or straight on from a notch."""
    ring = shapely.get_coordinates(shapely.orient_polygons(polygon).exterior)[:-1]
    turn = turns(ring)
    near = [i for i in np.argsort(-abs(turn)) if shapely.contains_xy(zone, *ring[i])]
    notches = [i for i in near if turn[i] < 0][:MOST_NOTCHES]
    corners = ring[sorted({*notches, *near[:MOST_CORNERS]})]
    cuts = list(map(shapely.LineString, [*combinations(corners, 2), *product(corners, crossings)]))
    for i in notches:
        for before in (preceding(ring)[i], following(ring)[i]):
            way = (ring[i] - before) / norm(ring[i] - before)
            ray = shapely.LineString([ring[i] + SNAP * way, ring[i] + polygon.length * way])
            hits = shapely.get_coordinates(ray & polygon.exterior)
            cuts += [shapely.LineString([ring[i], hit]) for hit in hits]
    inside = polygon.buffer(SNAP) & zone
    return (cut for cut in cuts if cut.length > SNAP and inside.contains(cut))


def _sides(polygon: shapely.Polygon, cut: shapely.LineString) -> list[shapely.Geometry]:
    """What lies to each side of a cut from one point of the outline to another."""
    ring = shapely.LineString(polygon.exterior)
    first, last = sorted(ring.line_locate_point(shapely.points(cut.coords)))
    stretches = [[(first, last)], [(last, ring.length), (0, first)]]
    outlines = [
        [p for span in side for p in ops.substring(ring, *span).coords] for side in stretches
    ]
    return [
        shapely.Polygon(
            outline, [h for h in polygon.interiors if shapely.Polygon(outline).covers(h)]
        )
        for outline in outlines
        if len(outline) >= 3
    ]


def _sound(
    polygon: shapely.Polygon, parts: Iterable[shapely.Polygon], cuts: list[shapely.LineString]
) -> list[shapely.Polygon]:
    """`parts` tidied, the largest first, or none if the cuts only chip `polygon`."""
    tidy = [_tidied(part, shapely.get_coordinates(cuts)) for part in parts if part.area > SNAP]
    is_sound = len(tidy) > 1 and all(p.is_valid and p.area > CRUMB * polygon.area for p in tidy)
    return sorted(tidy, key=lambda part: -part.area) if is_sound else []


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
