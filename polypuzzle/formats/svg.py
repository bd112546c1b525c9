"""SVG drawings, in and out, at true size. A px is 1/96 inch, as the standard says."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import svgelements as se

from polypuzzle.formats.strokes import Drawing, Stroke, bezier, flatten
from polypuzzle.formats.svg_tree import LAYER, NAME, plain_svg
from polypuzzle.formats.units import CSS_PIXEL
from polypuzzle.model import InputError


def read(text: str) -> Drawing:
    source = io.BytesIO(tostring(plain_svg(text)))
    try:
        document = se.SVG.parse(source, reify=False, ppi=96, on_error="raise")
        shapes = [
            element
            for element in document.elements()
            if isinstance(element, se.Shape)
            and element.values.get("visibility") not in ("hidden", "collapse")
        ]
        # An unpainted shape among painted ones only marks out a page or a selection.
        shapes = [s for s in shapes if _has(s.fill) or _has(s.stroke)] or shapes
        return Drawing.of((stroke for shape in shapes for stroke in _strokes(shape)), "mm")
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
        # The library has no error of its own: bad data surfaces as any of these.
        raise InputError("a path, transform or style in this SVG is malformed") from None


def write(drawing: Drawing, width: float, height: float) -> bytes:
    """`drawing` is in mm, on a page from (0, 0) to (`width`, `height`)."""
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    root.attrib |= {"width": f"{width}mm", "height": f"{height}mm"}
    style = {"fill": "none", "stroke": "red", "stroke-width": "0.1"}
    layers = dict.fromkeys(stroke.layer for stroke in drawing.strokes)
    groups = {layer: SubElement(root, "g", {"id": layer} | style) for layer in layers}
    for stroke in drawing.strokes:
        tag, corners = (
            ("polygon", stroke.points[:-1]) if stroke.closed else ("polyline", stroke.points)
        )
        points = " ".join(f"{x:.12g},{y:.12g}" for x, y in corners)
        element = SubElement(groups[stroke.layer], tag, points=points)
        if stroke.name and stroke.name.isprintable():
            element.set("id", stroke.name)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _has(paint: se.Color | None) -> bool:
    return paint is not None and paint.value is not None


def _strokes(shape: se.Shape) -> Iterator[Stroke]:
    matrix = shape.transform
    linear = np.array([[matrix.a, matrix.b], [matrix.c, matrix.d]])
    filled = _has(shape.fill) and not _has(shape.stroke)  # a fill closes an open path
    for run in _runs(shape):
        points = np.array(run + run[:1] if filled and len(run) > 2 else run, float)
        points = (points @ linear + (matrix.e, matrix.f)) * CSS_PIXEL
        yield Stroke(points, shape.values[LAYER], shape.values[NAME])


def _runs(shape: se.Shape) -> Iterator[list[tuple[float, float]]]:
    """The corners of each subpath, before the shape's transform."""
    run: list[tuple[float, float]] = []
    for segment in shape.segments(transformed=False):
        if isinstance(segment, se.Move):
            if len(run) > 1:
                yield run
            run = []
        elif isinstance(segment, se.Arc):
            run += map(tuple, flatten(segment.npoint)[:-1])
        elif isinstance(segment, se.CubicBezier | se.QuadraticBezier):
            run += map(tuple, flatten(bezier(np.array([(p.x, p.y) for p in segment])))[:-1])
        run.append((segment.end.x, segment.end.y))
        if isinstance(segment, se.Close):
            yield run
            run = run[-1:]
    if len(run) > 1:
        yield run
