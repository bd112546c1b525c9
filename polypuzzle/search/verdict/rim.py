"""What the rim of a group says, where there is no frame: that it is whole, or lacks a piece."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
import shapely

from polypuzzle.model import Result
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence.sides import SideAssembly
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.verify import drawn

if TYPE_CHECKING:
    from polypuzzle.search.evidence.curves.assembly import CurveAssembly

# Lengths are in piece sizes.
STEP = 0.1  # between the points of a hull that are looked at
DENT = 0.12  # in a straight rim: a knob or a socket makes a deeper one, and a chip does not
# A piece is missing where a cut lies bare this far inside the hull: if the rim is mostly straight,
# and if not, as round a part that was taken out of a jigsaw.
NOTCH, MOSTLY_STRAIGHT = (0.85, 0.45), 0.7
BAY = 0.15  # and leaves a bay of this area, less a margin: a socket in the rim is smaller
# Shares of a rim. One that is plain but for a few cuts, as long as a piece's side, lacks a piece
# there. With more, its own corners may pass for cuts, so it takes a run of two sides. With
# mostly cuts it may be a figure on a plain base, and with cuts all round it is a jigsaw's middle.
FEW_CUTS, MOSTLY_CUTS, ALL_CUTS, SIDE = 0.25, 0.65, 0.9, 0.8
ON_HULL, ON_HULL_NOISES = 0.02, 6.0  # the depth of a plain rim: at least, and in noises more
# Roughness is the change of bend over steps of this length. A bare crack has so many times that
# of a plain rim, and this share of that of the cracks within.
WIGGLE, ROUGHER, AS_ROUGH = 0.03, 2.0, 0.6
WINDING = 1.15  # times as long as its hull: such an outline was cut, and its rim may have ornaments
RULED = 0.03  # curved pieces that reach less across a line meet as two rims do
INWARD = 0.15  # radians: a fainter corner of a rim may be a step between two rough pieces
BOXED = 0.6  # of the box round a rim that it must run along: a triangle takes half
ROOM = 0.6  # of a usual piece's area
# The log odds against a rim: for the log of its length, for each corner, and for one that is square
# to within so many radians.
RIM_LENGTH, CORNER, SQUARE_CORNER, SQUARE = 60.0, 3.0, 1.0, 0.03


class Rim:
    def __init__(
        self, instance: Instance, found: Assembly, poses: Sequence[Pose], tolerance: float
    ) -> None:
        self.instance, self.found, self.tolerance = instance, found, tolerance
        self.poses, self.pieces = poses, [pose.piece for pose in poses]
        self.shapes = shapes = instance.shapes(poses)
        self.hull = shapely.linestrings(shapely.get_coordinates(shapes)).convex_hull
        dent = DENT * instance.piece_size if instance.is_curved else tolerance
        self.straight_share = share_along(self.hull.exterior, shapes, dent, instance.piece_size)
        # Small errors add up to a bow in a long edge, so a jigsaw's own sides are asked too.
        self.is_bordered = isinstance(found, SideAssembly) and found.is_bordered(
            instance, self.pieces
        )

    @property
    def is_closed(self) -> bool:
        """Whether it runs straight, or bulges, all the way round."""
        return self.is_bordered or self.straight_share == 1

    @cached_property
    def is_rectangle(self) -> bool:
        box = self.hull.oriented_envelope.exterior
        return self.is_closed and box.hausdorff_distance(self.hull.exterior) < self.tolerance

    @property
    def is_two_rectangles(self) -> bool:
        """Whether a square cut runs right across, with several pieces on each side."""
        box = shapely.get_coordinates(self.hull.oriented_envelope) @ (1, 1j)
        level = np.exp(-1j * np.angle(box[1] - box[0]))
        turn = np.array([[level.real, level.imag], [-level.imag, level.real]])
        bounds = shapely.bounds(shapely.transform(self.shapes, lambda points: points @ turn))
        slack = RULED * self.instance.piece_size if self.instance.is_curved else self.tolerance
        for low, high in (bounds[:, ::2].T, bounds[:, 1::2].T) if self.is_closed else ():
            order = low.argsort()
            crossing = np.maximum.accumulate(high[order])[:-1] - low[order][1:]
            if (crossing[1:-1] < slack).any():
                return True
        return False

    @property
    def has_hollow(self) -> bool:
        """Whether a piece, such as a part that is already assembled, has room left inside."""
        instance = self.instance
        given = [instance.puzzle.pieces[number].shape for number in self.pieces]
        if not any(shape.holes for shape in given):
            return False
        # The search knows of no hole that is too small for the pieces at hand.
        shapes = drawn(instance.puzzle, [*map(instance.placement, self.poses)])
        shapes = shapely.transform(shapes, lambda points: points / instance.size)
        holes = shapely.polygons([ring for shape in shapes for ring in shape.interiors])
        hole, inside = shapely.STRtree(shapely.point_on_surface(shapes)).query(holes, "contains")
        grown = shapely.area(shapes) + self.found.model.growth * shapely.length(shapes)
        room = shapely.area(holes) - np.bincount(hole, grown[inside], len(holes))
        return bool(room.max() > ROOM * np.quantile(instance.areas, 0.5, method="lower"))

    def lacks_a_piece(self) -> bool:
        """Whether curved pieces have a notch, or cuts or cracks in a plain rim."""
        if self.is_bordered:
            return False
        found = cast("CurveAssembly | SideAssembly", self.found)
        size = self.instance.piece_size
        points, is_cut, step = found.free_outline(self.instance, self.pieces)
        cuts = shapely.points(points.real, points.imag)[is_cut]
        depths = shapely.distance(self.hull.exterior, cuts) / size
        # A short side of the rim may pass for a cut, but it lies along the hull.
        bare = cuts[depths > ON_HULL + ON_HULL_NOISES * found.model.noise / size]
        share, is_side = is_cut.sum() / max(1, len(points)), is_cut.sum() * step > SIDE
        is_straight = self.straight_share > MOSTLY_STRAIGHT
        if is_straight and _span(bare, DENT * size / 2) > SIDE * size:
            return True
        if not found.chance.is_worn and self._has_bare_crack(points):  # wear roughens a rim too
            return True
        if self.is_closed:  # as it seems to be across the narrow mouth of a socket
            is_deep = depths.max(initial=0) > 2 * DENT
            return bool(
                is_deep and shapely.dwithin(self._bays, self.hull.exterior, 2 * DENT * size)
            )
        if share > ALL_CUTS or (is_side and share < FEW_CUTS):
            return True
        if share < MOSTLY_CUTS and _span(cuts, DENT * size / 2) > 2 * SIDE * size:
            return True
        if depths.max(initial=0) < NOTCH[is_straight]:
            return False
        return bool(shapely.area(shapely.get_parts(self._bays)).max(initial=0) > BAY * size**2)

    def _has_bare_crack(self, free: np.ndarray) -> bool:
        """Whether a side of the rim is as rough as the cracks within, and others far smoother."""
        winding = shapely.length(self.shapes) / shapely.length(shapely.convex_hull(self.shapes))
        if np.median(winding) > WINDING:
            return False
        from scipy.ndimage import median_filter  # which jigsaws and polygons need not wait for

        size, points, wiggles = self.instance.piece_size, [], []
        for ring in shapely.get_exterior_ring(self.shapes):
            steps = np.arange(0, ring.length, WIGGLE * size)
            points.append(shapely.line_interpolate_point(ring, steps))
            at = shapely.get_coordinates(points[-1]) @ (1, 1j)
            changes = np.abs(np.diff(at.take(range(-2, len(at) + 1), mode="wrap"), 3))
            wiggles.append(median_filter(changes, round(SIDE / WIGGLE), mode="wrap"))
        every, roughness = np.concatenate(points), np.concatenate(wiggles)
        rim = shapely.STRtree(shapely.points(free.real, free.imag))
        is_free = np.isin(range(len(every)), rim.query(every, "dwithin", WIGGLE * size)[0])
        if is_free.all() or not is_free.any():
            return False
        plain, crack = np.quantile(roughness[is_free], 0.25), np.median(roughness[~is_free])
        is_rough = is_free & (roughness > max(ROUGHER * plain, AS_ROUGH * crack))
        return _span(every[is_rough], DENT * size / 2) > SIDE * size

    @property
    def _bays(self) -> shapely.Geometry:
        """What is bare within the hull, less a margin."""
        margin = DENT * self.instance.piece_size / 2
        return (self.hull - shapely.union_all(self.shapes)).buffer(-margin)


def share_along(ring: shapely.LinearRing, shapes: np.ndarray, reach: float, size: float) -> float:
    """The share of a ring that is within `reach` of some pieces."""
    steps = np.arange(0, ring.length, STEP * size)
    points = shapely.line_interpolate_point(ring, steps)
    along, _ = shapely.STRtree(shapes).query(points, "dwithin", reach)
    return len(np.unique(along)) / len(points)


def _span(points: np.ndarray, reach: float) -> float:
    """That of the widest run of points, each within twice `reach` of the next."""
    runs = shapely.get_parts(shapely.union_all(shapely.buffer(points, reach, quad_segs=1)))
    return 2 * (max(shapely.minimum_bounding_radius(runs), default=reach) - reach)


class Silhouette:
    """The outline of joined polygons, without the corners that are within their tolerance."""

    def __init__(self, result: Result) -> None:
        whole = max((each.polygon for each in result.outline), key=lambda each: each.area)
        self.shape = shapely.orient_polygons(whole.simplify(result.tolerance / 2))
        self.result = result
        corners = shapely.get_coordinates(self.shape.exterior)
        runs = np.diff(corners @ (1, 1j))
        self.corners, self.bends = shapely.points(corners[:-1]), np.angle(runs / np.roll(runs, 1))

    @property
    def raggedness(self) -> float:
        """The log odds against it: things are made compact and plain."""
        square = np.abs(np.abs(self.bends) - math.pi / 2) < SQUARE
        length = self.shape.length / math.sqrt(self.shape.area)
        return RIM_LENGTH * math.log(length) + float(np.where(square, SQUARE_CORNER, CORNER).sum())

    def lacks_a_piece(self) -> bool:
        """Whether a lost piece explains what would else be chance: that a seam ends just in an
        inner corner, or that the rim is mostly that of a rectangle."""
        result, box = self.result, self.shape.oriented_envelope
        pieces = shapely.STRtree(drawn(result.puzzle, result.placements))
        at, _ = pieces.query(self.corners[self.bends < -INWARD], "dwithin", result.tolerance)
        if len(at) > len(set(at)):
            return True
        near = self.shape.buffer(result.tolerance)
        is_boxed = (box.exterior & near).length > BOXED * box.length
        has_corner = near.intersects(shapely.multipoints(box.exterior.coords))  # or all are blunted
        return is_boxed and has_corner and not (box - near).buffer(-result.tolerance).is_empty
