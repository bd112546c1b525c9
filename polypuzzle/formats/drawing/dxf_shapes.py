"""The true line of each kind of DXF entity, in the three dimensions of its block.

ezdxf's own paths stand in Bézier curves for arcs and splines, which can be millimetres off.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from ezdxf.lldxf.const import VTX_SPLINE_FRAME_CONTROL_POINT
from ezdxf.math import ConstructionEllipse, Vec3, bulge_center

from polypuzzle.formats.drawing.curves import Curve, arc
from polypuzzle.formats.drawing.strokes import Stroke
from polypuzzle.model import InputError

STRAIGHT = 1e-6  # a bulge below this is rounding
ENDS = np.array([0.0, 1.0])


@contextmanager
def damage_reported() -> Iterator[None]:
    """For calls to ezdxf, which raises nearly every built-in error on a damaged file."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:80] or type(error).__name__
        raise InputError(f"not a DXF file, or a damaged one ({cause})") from None


def _line(entity: Any) -> Stroke:
    return _through([entity.dxf.start, entity.dxf.end])


def _solid(entity: Any) -> Stroke:
    with damage_reported():
        corners = entity.wcs_vertices(close=True)
    return _through(corners)


def _lwpolyline(entity: Any) -> Stroke:
    return _bulging(entity, entity.get_points("xyb"), entity.closed)


def _polyline(entity: Any) -> Stroke:
    if entity.is_polygon_mesh or entity.is_poly_face_mesh:
        return _through([])
    vertices = [v.dxf for v in entity.vertices if not v.dxf.flags & VTX_SPLINE_FRAME_CONTROL_POINT]
    if any(vertex.location is None for vertex in vertices):
        raise InputError("a polyline has a vertex with no position")
    if entity.is_3d_polyline:
        return _through([v.location for v in vertices + vertices[:1] * entity.is_closed])
    corners = [(vertex.location.x, vertex.location.y, vertex.bulge) for vertex in vertices]
    return _bulging(entity, corners, entity.is_closed)


def _arc(entity: Any) -> Stroke:
    dxf = entity.dxf
    if not dxf.radius:
        return _through([])
    angles = (dxf.start_angle, dxf.end_angle) if entity.dxftype() == "ARC" else (0, 360)
    with damage_reported():
        ellipse = ConstructionEllipse.from_arc(dxf.center, abs(dxf.radius), dxf.extrusion, *angles)
        sweep = ellipse.param_span
    return _around(ellipse, sweep)


def _ellipse(entity: Any) -> Stroke:
    with damage_reported():
        ellipse = entity.construction_tool()
        sweep = ellipse.param_span
    return _around(ellipse, sweep)


def _spline(entity: Any) -> Stroke:
    from scipy.interpolate import BSpline

    with damage_reported():
        tool = entity.construction_tool()
        weights = np.array(tool.weights() or [1.0] * tool.count)[:, None]
        controls = np.array([(*point.xyz, 1) for point in tool.control_points]) * weights
        spline = BSpline(tool.knots(), controls, tool.degree)

    def span(start: float, end: float) -> Curve:
        def points(t: np.ndarray) -> np.ndarray:
            weighted = spline(start + (end - start) * t)
            return weighted[:, :3] / weighted[:, 3:]

        return points

    knots = np.unique(spline.t[tool.degree : tool.count + 1])
    return _along([span(*ends) for ends in pairwise(knots)], entity.closed)


SHAPES: dict[str, Callable[[Any], Stroke]] = {
    "LINE": _line,
    "SOLID": _solid,
    "LWPOLYLINE": _lwpolyline,
    "POLYLINE": _polyline,
    "ARC": _arc,
    "CIRCLE": _arc,
    "ELLIPSE": _ellipse,
    "SPLINE": _spline,
}


def _through(points: Iterable[Vec3]) -> Stroke:
    return Stroke(np.array([point.xyz for point in points]).reshape(-1, 3))


def _along(curves: Sequence[Curve], closed: bool) -> Stroke:
    points = [curves[0](ENDS)[0], *(curve(ENDS)[1] for curve in curves)]
    return Stroke(np.array(points + points[:1] * closed), curves=dict(enumerate(curves, 1)))


def _around(ellipse: ConstructionEllipse, sweep: float) -> Stroke:
    """A whole turn goes by quarters, so that it gets the same corners as its four arcs."""
    axes = np.array([ellipse.major_axis.xyz, ellipse.minor_axis.xyz])
    whole = math.isclose(sweep, math.tau)
    step = sweep / 4 if whole else sweep
    starts = ellipse.start_param + step * np.arange(4 if whole else 1)
    return _along([arc(np.array(ellipse.center.xyz), axes, start, step) for start in starts], whole)


def _bulging(entity: Any, corners: list[Any], closed: bool) -> Stroke:
    """A flat polyline. Each corner is x, y, and the bulge of the edge that follows."""
    rows = np.array(corners + corners[:1] * closed, float).reshape(-1, 3)
    points, curves = rows[:, :2], {}
    for index in np.flatnonzero(np.abs(rows[:-1, 2]) > STRAIGHT).tolist():
        start, end, bulge = points[index], points[index + 1], rows[index, 2]
        centre = np.array(tuple(bulge_center(start, end, bulge)))
        x, y = start - centre
        curves[index + 1] = arc(centre, np.array([(x, y), (-y, x)]), 0, 4 * math.atan(bulge))
    with damage_reported():
        plane = entity.ocs()
        elevation = entity.dxf.elevation
        origin = plane.uz * (elevation.z if isinstance(elevation, Vec3) else elevation)
    return Stroke(points, curves=curves).transformed(np.array([plane.ux, plane.uy, origin]))
