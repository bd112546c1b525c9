"""The outline of each kind of SVG shape, before its transform."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np
import svgelements as se

from polypuzzle.formats.drawing.curves import bezier
from polypuzzle.formats.drawing.strokes import MAX_POINTS, Tracer, check_limit
from polypuzzle.formats.drawing.svg_values import MALFORMED, Values, tag
from polypuzzle.model import InputError


class _Path(se.Path):
    """A smooth curve mirrors the last control only after a curve of its own kind."""

    def smooth_cubic(self, *points: Any, **how: Any) -> None:
        if isinstance(self[-1], se.CubicBezier):
            super().smooth_cubic(*points, **how)
        else:
            self.cubic(self.current_point, *points, **how)

    def smooth_quad(self, *points: Any, **how: Any) -> None:
        if isinstance(self[-1], se.QuadraticBezier):
            super().smooth_quad(*points, **how)
        else:
            self.quad(self.current_point, *points, **how)


def _path(values: Values) -> Tracer:
    data = values.text("d")
    numbers = islice(re.finditer(r"\d+\.?\d*|\.\d+|[Zz]", data), 2 * MAX_POINTS + 2)
    check_limit(sum(1 for _ in numbers) // 2, MAX_POINTS, "points")
    if not re.search(r"\d", data):
        return Tracer()
    try:
        segments = list(_Path(data))
    except MALFORMED:
        segments = []
    points = [point for segment in segments for point in segment]
    if data[0] not in "Mm" or not segments or any(point is None for point in points[1:]):
        raise InputError(f"the path {data[:40]!r} is malformed")
    return _traced(segments)


def _rect(values: Values) -> Tracer:
    x, y, width, height = map(values.length, ("x", "y", "width", "height"))
    if min(width, height) <= 0:
        return Tracer()
    return _traced(se.Rect(x, y, width, height, *_radii(values)).segments(transformed=False))


def _ellipse(values: Values) -> Tracer:
    radii = [values.length("r")] * 2 if tag(values.element) == "circle" else _radii(values)
    if min(radii) <= 0:
        return Tracer()
    ellipse = se.Ellipse(values.length("cx"), values.length("cy"), *radii)
    return _traced(ellipse.segments(transformed=False))


def _line(values: Values) -> Tracer:
    return _through(np.reshape(list(map(values.length, ("x1", "y1", "x2", "y2"))), (2, 2)))


def _polyline(values: Values) -> Tracer:
    return _through(values.numbers("points").reshape(-1, 2))


def _polygon(values: Values) -> Tracer:
    points = values.numbers("points").reshape(-1, 2)
    return _through(np.vstack([points, points[:1]]))


SHAPES: dict[str, Callable[[Values], Tracer]] = {
    "path": _path,
    "rect": _rect,
    "circle": _ellipse,
    "ellipse": _ellipse,
    "line": _line,
    "polyline": _polyline,
    "polygon": _polygon,
}


def _radii(values: Values) -> list[float]:
    """Either radius stands in for the other."""
    across, down = values.length("rx"), values.length("ry")
    return [max(0, values.length("rx", down)), max(0, values.length("ry", across))]


def _through(points: np.ndarray) -> Tracer:
    tracer = Tracer()
    for index, (x, y) in enumerate(points.tolist()):
        (tracer.draw_to if index else tracer.move_to)((x, y))
    return tracer


def _traced(segments: Iterable[se.PathSegment]) -> Tracer:
    tracer = Tracer()
    for segment in segments:
        end = segment.end.x, segment.end.y
        if isinstance(segment, se.Move):
            tracer.move_to(end)
        elif isinstance(segment, se.Close):
            tracer.close()
        elif isinstance(segment, se.Arc) and segment.sweep:
            tracer.draw_to(end, segment.npoint)
        elif isinstance(segment, se.CubicBezier | se.QuadraticBezier):
            tracer.draw_to(end, bezier(np.array([(point.x, point.y) for point in segment])))
        else:
            tracer.draw_to(end)
    return tracer
