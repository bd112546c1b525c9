"""SVG drawings, in and out, at true size. A px is 1/96 inch, as the standard says."""

import math
import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from polypuzzle.files import Warn, warn_of_doubt
from polypuzzle.formats.drawing.pens import BLACK, FILL, Pen
from polypuzzle.formats.drawing.strokes import Clip, Drawing, Stroke
from polypuzzle.formats.drawing.svg_shapes import SHAPES
from polypuzzle.formats.drawing.svg_style import paint
from polypuzzle.formats.drawing.svg_tree import INKSCAPE, ClipPath, Document, Place
from polypuzzle.formats.drawing.svg_values import tag
from polypuzzle.formats.units import CSS_PIXEL, MILLIMETRES


def read(text: str, unit: str | None = None, warn: Warn = warn_of_doubt) -> Drawing:
    """`unit` is that of a px, in a document whose size is given in no real unit."""
    document = Document(text)
    size = document.root.get("width", "") + document.root.get("height", "")
    measured = re.search("mm|cm|in|pt|pc", size.lower())
    scale = MILLIMETRES[unit] if unit and not measured else CSS_PIXEL
    shapes = [(element, place, _pen(element, place, scale)) for element, place in document.shapes()]
    # An unpainted shape among painted ones only marks out a page or a selection.
    shapes = [shape for shape in shapes if shape[2]] or shapes
    width, height = (side * scale for side in document.size)

    @cache
    def clip(path: ClipPath) -> Clip:
        return Clip.of(_strokes(*shape, FILL, scale) for shape in path.shapes)

    strokes = (
        stroke.on_page((0, 0, width, height), map(clip, place.clips))
        for element, place, pen in shapes
        for stroke in _strokes(element, place, pen, scale)
    )
    drawing = Drawing.of(strokes, "mm")
    if not unit and "viewBox" in document.root.attrib and (not size or "%" in size):
        warn(
            f"it gives no size, so its page was taken to be {width:.4g} × {height:.4g} mm, at 96 "
            "units to the inch. If that is wrong, give --unit."
        )
    return drawing


def write(drawing: Drawing) -> bytes:
    """`drawing` is in mm, and has a page."""
    assert drawing.page
    width, height = drawing.page
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": INKSCAPE})
    root.attrib |= {"viewBox": f"0 0 {width} {height}"}
    root.attrib |= {"width": f"{width}mm", "height": f"{height}mm"}
    groups = {pen: _layer(root, pen) for pen in dict.fromkeys(s.pen for s in drawing.strokes)}
    for stroke in drawing.strokes:
        kind, corners = (
            ("polygon", stroke.points[:-1]) if stroke.closed else ("polyline", stroke.points)
        )
        points = " ".join(f"{x:.12g},{y:.12g}" for x, y in corners)
        element = SubElement(groups[stroke.pen], kind, points=points)
        if stroke.name and stroke.name.isprintable():
            element.set("id", stroke.name)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _layer(root: Element, pen: Pen) -> Element:
    [name] = pen.layers
    names = {"id": name, "inkscape:groupmode": "layer", "inkscape:label": name}
    style = {"fill": "none", "stroke": pen.colour, "stroke-width": "0.1"}
    return SubElement(root, "g", names | style)


def _pen(element: Element, place: Place, scale: float) -> Pen | None:
    """A stroke of no width is not seen, but some programs mean it for a hairline."""
    stroke = paint(place.style, "stroke")
    fill = paint(place.style, "fill") if tag(element) != "line" else None
    width = place.values(element).measure("stroke-width", place.style["stroke-width"])
    if stroke and not (fill and width == 0):
        enlarged = math.sqrt(abs(place.matrix.determinant)) * scale
        return Pen(stroke, layers=place.layers, width=width and width * enlarged)
    return Pen(fill, True, place.layers) if fill else None


def _strokes(element: Element, place: Place, pen: Pen | None, scale: float) -> Iterator[Stroke]:
    m = place.matrix
    matrix = np.array([[m.a, m.b], [m.c, m.d], [m.e, m.f]], float) * scale
    tracer = SHAPES[tag(element)](place.values(element))
    for stroke in tracer.strokes(pen or Pen(BLACK, layers=place.layers), place.name):
        yield stroke.transformed(matrix)
