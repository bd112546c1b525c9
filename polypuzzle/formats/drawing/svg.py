"""Reading SVG drawings at true size."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from xml.etree.ElementTree import Element

from polypuzzle.files import Warn, warn_of_doubt
from polypuzzle.formats.drawing.pens import BLACK, FILL, Pen
from polypuzzle.formats.drawing.strokes import Clip, Drawing, Stroke
from polypuzzle.formats.drawing.svg_shapes import SHAPES
from polypuzzle.formats.drawing.svg_style import paint
from polypuzzle.formats.drawing.svg_text import texts
from polypuzzle.formats.drawing.svg_tree import INKSCAPE, ClipPath, Document, Place
from polypuzzle.formats.drawing.svg_values import tag
from polypuzzle.formats.units import MILLIMETRES

CSS_INCH = 96  # px
_ILLUSTRATOR = re.compile(r"<!--\s*Generator: Adobe Illustrator|ns\.adobe\.com/AdobeIllustrator")
_OLD_INKSCAPE = re.compile(r"0\.(4\d|91)")


def read(text: str, unit: str | None = None, warn: Warn = warn_of_doubt) -> Drawing:
    """`unit` is that of a px, in a document whose size is given in no real unit."""
    document = Document(text)
    size = document.root.get("width", "") + document.root.get("height", "")
    measured = re.search("mm|cm|in|pt|pc", size.lower())
    maker, per_inch = ("", CSS_INCH) if measured else _maker(text, document.root)
    scale = MILLIMETRES[unit] if unit and not measured else MILLIMETRES["in"] / per_inch
    leaves = list(document.leaves())
    shapes = [(each, at, _pen(each, at, scale)) for each, at in leaves if tag(each) in SHAPES]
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
    others = (
        found
        for element, place in leaves
        if tag(element) not in SHAPES
        for found in texts(element, place, document.cascade, scale)
    )
    drawing = Drawing.of(chain(strokes, others), "mm")
    is_sizeless = "viewBox" in document.root.attrib and (not size or "%" in size)
    if not unit and (maker or is_sizeless):
        warn(
            f"it {f'is in the px of {maker}' if maker else 'gives no size'}, so its page was taken "
            f"to be {width:.4g} × {height:.4g} mm, at {per_inch} units to the inch. If that is "
            "wrong, give --unit."
        )
    return drawing


def _maker(text: str, root: Element) -> tuple[str, int]:
    """The program that wrote a file, if its px are not the standard's, and its px to the inch."""
    version = root.get(f"{{{INKSCAPE}}}version", "")
    # Illustrator's "Export As" leaves no comment, but alone names the root after a layer.
    if _ILLUSTRATOR.search(text) or ("data-name" in root.attrib and not version):
        return "Illustrator", 72
    return ("Inkscape before 0.92", 90) if _OLD_INKSCAPE.match(version) else ("", CSS_INCH)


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
    matrix = place.rows * scale
    tracer = SHAPES[tag(element)](place.values(element))
    for stroke in tracer.strokes(pen or Pen(BLACK, layers=place.layers), place.name):
        yield stroke.transformed(matrix)
