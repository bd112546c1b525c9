"""From strokes to closed outlines, and how these lie inside one another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import enclosed, groups, near_pairs
from polypuzzle.formats.drawing.strokes import MAX_OUTLINES, Stroke, check_limit, resolution
from polypuzzle.geometry import straightened, thinned
from polypuzzle.model import InputError

REACH = 3e-3  # of a drawing's longer side: the widest gap that is closed, about 1 mm on an A4 sheet
THICK_REACH = 1e-2  # likewise, between lines that are at least as thick
STRAY_LOOP = 1e-3  # of an outline's area: a smaller loop in it is a slip of the hand
# As shares of a loose line's length: how near an end is to be meant to start on an edge, or end.
ATTACHED, NEARLY = 0.02, 0.3
MAX_NESTING = 16
DOUBLE = 0.02  # of an outline's area: one that differs by less is the same, drawn twice
WITHIN = 0.8  # of its area, for an outline to lie in another: a measured piece may reach over
LONG_LINE = 0.7  # of a typical piece's size: a shorter loose line is only a mark
SLIVER = 1 / 8  # of `REACH`: a narrower face lies between doubled lines


@dataclass(eq=False)
class Contour:
    """A closed outline, as a polygon without holes, and the outlines directly inside it."""

    polygon: shapely.Polygon
    name: str = ""
    drawn: bool = True  # as one closed stroke, not pieced together from lines
    inside: list["Contour"] = field(default_factory=list)


class Tolerances:
    """The lengths that matter in one drawing, and a way to tell its owner where a point is."""

    def __init__(self, strokes: Sequence[Stroke]) -> None:
        points = np.vstack([stroke.points for stroke in strokes])
        size = float(np.ptp(points, axis=0).max())
        self.origin, self.fine, self.reach = points.min(axis=0), resolution(size), REACH * size
        self.sliver = SLIVER * self.reach
        # Thick lines look joined to whoever drew them, though their middles are apart.
        thinnest = min(stroke.pen.width or 0 for stroke in strokes)
        self.reach = min(max(self.reach, thinnest), THICK_REACH * size)

    def where(self, point: np.ndarray) -> str:
        x, y = point - self.origin
        return f"{x:.4g} from the left of the drawing and {y:.4g} from its top"


def outlines(
    strokes: Sequence[Stroke], tolerances: Tolerances, walls: Sequence[Stroke] = ()
) -> tuple[list[Contour], int]:
    """What `strokes` enclose, and how many lines enclose nothing. Open lines may end on `walls`.

    A closed stroke is an outline as it stands, unless it is joined to open lines. Then they are cut
    lines together, and the outlines are the faces between them and the rim around those.
    """
    fine, reach = tolerances.fine, tolerances.reach
    every = [*strokes, *walls]
    lines = np.array([shapely.LineString(_tidied(stroke, fine)) for stroke in every])
    polygons = [_polygon(line, tolerances) for line in lines]
    cut = np.array([polygon is None for polygon in polygons], bool)
    cut[len(strokes) :] = False
    if cut.any():
        group = groups(len(lines), near_pairs(lines, lines, reach))
        cut = np.isin(group, group[cut])
    found = [
        Contour(polygon, stroke.name)
        for stroke, polygon, is_cut in zip(strokes, polygons, cut, strict=False)
        if polygon is not None and not is_cut and _width(polygon) > fine
    ]
    loose = 0
    if cut.any():
        faces, loose = _between(
            [shapely.get_coordinates(line) for line in lines[cut]], tolerances, found
        )
        found += faces
    check_limit(len(found), MAX_OUTLINES, "outlines")
    return without_doubles(found), loose


def without_doubles(found: Sequence[Contour], others: Sequence[Contour] = ()) -> list[Contour]:
    """`found` without repeats, and without faces that merely retrace one of `others`."""
    every = [*others, *found]
    polygons = np.array([outline.polygon for outline in every])
    if not found:
        return []
    first, second = near_pairs(polygons, polygons, 0)
    slack = DOUBLE * shapely.area(polygons) / shapely.length(polygons)
    bounds = shapely.bounds(polygons)
    apart = np.abs(bounds[first] - bounds[second]).max(axis=1)
    alike = (first < second) & (apart < 4 * slack[first])
    doubles: set[int] = set()
    for a, b in zip(first[alike], second[alike], strict=True):
        if b in doubles or (a < len(others) and every[b].drawn):
            continue
        if polygons[a].symmetric_difference(polygons[b]).area < DOUBLE * polygons[a].area:
            doubles.add(b)
    return [outline for n, outline in enumerate(found, len(others)) if n not in doubles]


def nest(found: Sequence[Contour]) -> list[Contour]:
    """Put each outline in the smallest one around it, and return the outermost."""
    if not found:
        return []
    polygons = np.array([outline.polygon for outline in found])
    areas = shapely.area(polygons)
    inner, outer = near_pairs(shapely.point_on_surface(polygons), polygons, 0)
    larger = areas[outer] > areas[inner]
    inner, outer = inner[larger], outer[larger]
    check_limit(np.bincount(inner).max(initial=0), MAX_NESTING, "outlines inside one another")
    shared = shapely.area(shapely.intersection(polygons[inner], polygons[outer]))
    within = shared > WITHIN * areas[inner]
    pairs = zip(inner[within], outer[within], strict=True)
    parents = dict(sorted(pairs, key=lambda pair: -areas[pair[1]]))  # the smallest comes last
    for index, outline in enumerate(found):
        if index in parents:
            found[parents[index]].inside.append(outline)
    return [outline for index, outline in enumerate(found) if index not in parents]


def without(
    whole: shapely.Polygon, parts: Sequence[Contour], tolerances: Tolerances
) -> list[shapely.Polygon]:
    """What is left of `whole` around `parts`, which may lie against its edge and each other."""
    if not parts:
        return [whole]
    taken = shapely.union_all([part.polygon for part in parts])
    rings = [shapely.get_coordinates(p.exterior) for p in (whole, *(p.polygon for p in parts))]
    faces, _ = enclosed(rings, tolerances.fine, tolerances.reach)
    spots = shapely.point_on_surface(faces)
    left = faces[shapely.contains(whole, spots) & ~shapely.contains(taken, spots)]
    return [straightened(face, tolerances.fine) for face in left if not is_sliver(face, tolerances)]


def is_sliver(polygon: shapely.Polygon, tolerances: Tolerances) -> bool:
    """Doubled lines that do not quite coincide leave these between them."""
    return _width(polygon) <= tolerances.sliver


def _width(polygon: shapely.Polygon) -> float:
    return 2 * polygon.area / polygon.length if polygon.length else 0.0


def _tidied(stroke: Stroke, fine: float) -> np.ndarray:
    """Without corners that lie on a straight line, and closed if it all but is."""
    points = thinned(stroke.points, fine / 4)
    if len(points) > 3 and math.dist(points[0], points[-1]) <= fine:
        points[-1] = points[0]
    return points


def _polygon(line: shapely.LineString, tolerances: Tolerances) -> shapely.Polygon | None:
    """What a closed line encloses. None for one that is open, or cuts out several parts."""
    if not line.is_closed or len(line.coords) < 4:
        return None
    if line.is_simple:
        return straightened(shapely.Polygon(line.coords), tolerances.fine / 4)
    corners = shapely.get_coordinates(line)
    edges = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    near_pairs(edges, edges, 0)  # for its limits
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(edges)]))
    areas = shapely.area(faces)
    if areas.max(initial=0) <= (1 - STRAY_LOOP) * areas.sum():
        return None
    return straightened(shapely.Polygon(faces[areas.argmax()].exterior), tolerances.fine / 4)


def _between(
    lines: Sequence[np.ndarray], tolerances: Tolerances, others: Sequence[Contour]
) -> tuple[list[Contour], int]:
    """The faces of a network of lines in reading order, with their rims, and the lines to spare."""
    faces, loose = enclosed(lines, tolerances.fine, tolerances.reach)
    check_limit(len(faces), 5 * MAX_OUTLINES, "outlines")
    rims = shapely.get_exterior_ring(shapely.get_parts(shapely.union_all(faces)))
    rings = shapely.polygons(np.concatenate([shapely.get_rings(faces), rims]))
    polygons = [
        straightened(ring, tolerances.fine) for ring in rings if not is_sliver(ring, tolerances)
    ]
    areas = shapely.area([*polygons, *(other.polygon for other in others)])
    usual_side = math.sqrt(np.median(areas)) if len(areas) else 0
    if stop := _unfinished(loose[shapely.length(loose) > LONG_LINE * usual_side], faces):
        ends = np.vstack([line[[0, -1]] for line in lines])
        end = ends[shapely.distance(stop, shapely.points(ends)).argmin()]
        raise InputError(
            f"a line stops short of closing an outline, {tolerances.where(end)}. Close or delete it"
        )
    rows = np.round(shapely.get_coordinates(shapely.centroid(polygons)) / tolerances.reach)
    found = [Contour(polygons[index], drawn=False) for index in np.lexsort(rows.T)]
    return found, int((shapely.length(loose) > 3 * tolerances.reach).sum())  # mending leaves stubs


def _unfinished(loose: np.ndarray, faces: np.ndarray) -> shapely.Point | None:
    """The end of a loose line that nearly encloses something, unlike a mark or an overshoot."""
    edges = shapely.STRtree(shapely.boundary(faces))
    for line in loose:
        ends = shapely.get_point(line, [0, -1])
        gaps = [(ends[0].distance(ends[1]), ends[1])]
        if len(faces):
            to_edge = edges.query_nearest(ends, return_distance=True, all_matches=False)[1]
            if to_edge.min() < ATTACHED * line.length:
                gaps.append((to_edge.max(), ends[to_edge.argmax()]))
        gap, end = min(gaps, key=lambda gap: gap[0])
        if gap < NEARLY * line.length:
            return end
    return None
