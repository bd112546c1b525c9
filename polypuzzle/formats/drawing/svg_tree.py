"""Walking an SVG document, within limits, to the shapes that are drawn.

svgelements' own walk expands `use` without bound, and draws symbols, markers and masks where they
are defined.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

import numpy as np
from svgelements import Matrix

from polypuzzle.formats.drawing.curves import SAMPLES
from polypuzzle.formats.drawing.pens import Pen, role_named
from polypuzzle.formats.drawing.strokes import MAX_DEPTH, MAX_ELEMENTS, MAX_OUTLINES, check_limit
from polypuzzle.formats.drawing.svg_shapes import SHAPES
from polypuzzle.formats.drawing.svg_style import INITIAL, Cascade, Style, is_shown
from polypuzzle.formats.drawing.svg_values import Values, tag
from polypuzzle.model import InputError, Point

MAX_CHARACTERS = 64_000_000  # of attributes, after entities and references are expanded
NO_SIZE = (1000.0, 1000.0)  # px, of a document that gives neither a size nor a viewBox
INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"

_OUTLINES = {"rect", "circle", "ellipse", "polygon"}
_LEAVES = {*SHAPES, "text", "flowRoot", "image"}
_DRAWN = {*_LEAVES, "g", "a", "switch", "svg", "use"}
_ALTERNATIVES = _DRAWN | {"foreignObject"}  # among which a `switch` chooses
_OWN_BOXES = ("fill-box", "content-box", "stroke-box", "border-box")  # a cut has no width
_LINK = re.compile(r"""url\(\s*["']?#([^"')\s]+)""")
_CLIPPING = {"clip-path": "clipPathUnits", "mask": "maskContentUnits"}  # and what gives their units


@dataclass(frozen=True)
class Place:
    """What an element takes from those around it. `matrix` leads to the page, in px."""

    matrix: Matrix
    viewport: Point
    style: Style
    layers: tuple[str, ...] = ()
    name: str = ""
    depth: int = 0
    clips: tuple["ClipPath", ...] = ()

    def values(self, element: Element) -> Values:
        return Values(element, self.viewport, self.style["font-size"])

    @property
    def rows(self) -> np.ndarray:
        """The matrix, as `Stroke.transformed` wants it."""
        m = self.matrix
        return np.array([[m.a, m.b], [m.c, m.d], [m.e, m.f]], float)


@dataclass(frozen=True, eq=False)
class ClipPath:
    """The shapes of a `clipPath` or a `mask`, in the coordinates of what refers to it."""

    shapes: tuple[tuple[Element, Place], ...]


class Document:
    def __init__(self, text: str) -> None:
        self.root = root = _parse(text.lstrip())
        if tag(root) != "svg":
            raise InputError(
                f"this XML file is not an SVG drawing: it starts with <{tag(root)[:40]}>"
            )
        self.by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        sheets = ("".join(each.itertext()) for each in root.iter() if tag(each) == "style")
        self.cascade = Cascade(root, "\n".join(sheets))
        self.clip_paths: dict[tuple, ClipPath] = {}  # some programs clip each shape on its own
        self.elements = self.outlines = self.characters = 0
        box = Values(root, NO_SIZE, "").numbers("viewBox").tolist()
        self.start = Place(Matrix(), (box[2], box[3]) if box else NO_SIZE, INITIAL)
        self.size = _size(self.start.values(root), self.start.values(root))

    def leaves(self) -> Iterator[tuple[Element, Place]]:
        """The shapes, texts and pictures that are seen."""
        return self._walk(self.root, self.start)

    def _walk(
        self, element: Element, outer: Place, use: Element | None = None
    ) -> Iterator[tuple[Element, Place]]:
        """`use` is the element that refers to this one, if any."""
        kind = tag(element)
        self._count(element, outer.depth)
        if not (kind in _DRAWN or (kind == "symbol" and use is not None)) or not _applies(element):
            return
        style = self.cascade.style(element, outer.style)
        if not is_shown(style):
            return
        visible = style["visibility"] not in ("hidden", "collapse")
        place = _named(element, replace(outer, style=style, depth=outer.depth + 1))
        try:
            place = self._positioned(element, place, use)
            place = replace(place, clips=(*place.clips, *self._clips(place)))
            children = self._children(element)
        except InputError:
            if visible and (kind in SHAPES or kind not in _LEAVES):
                raise
            return  # a fault in what cannot be seen, or cut, does no harm
        if kind in _LEAVES and visible:
            yield element, place
        for child in children:
            yield from self._walk(child, place, element if kind == "use" else None)

    def _clips(self, place: Place) -> Iterator[ClipPath]:
        """Those that an element's style names. One with no shapes, as of a picture, hides none."""
        for key, units in _CLIPPING.items():
            link = _LINK.match(place.style[key])
            source = self.by_id.get(link[1]) if link else None
            if source is None or source.get(units) == "objectBoundingBox":
                continue
            placing = source, place.viewport, *place.rows.flat
            if placing not in self.clip_paths:
                style = self.cascade.style(source, INITIAL)
                inner = self._positioned(source, replace(place, style=style, clips=()), None)
                self.clip_paths[placing] = ClipPath(tuple(self._shapes(source, inner)))
            if self.clip_paths[placing].shapes:
                yield self.clip_paths[placing]

    def _shapes(self, children: Iterable[Element], place: Place) -> list[tuple[Element, Place]]:
        leaves = (leaf for child in children for leaf in self._walk(child, place))
        return [leaf for leaf in leaves if tag(leaf[0]) in SHAPES]

    def _positioned(self, element: Element, place: Place, use: Element | None) -> Place:
        values, style = place.values(element), place.style
        if style["transform"] != "none":
            is_own = style["transform-box"] in _OWN_BOXES
            corner, size = self._box(element, place) if is_own else ((0, 0), place.viewport)
            x, y = np.add(corner, values.origin(style["transform-origin"], size)).tolist()
            matrix = values.transform(style["transform"])
            matrix = Matrix.translate(-x, -y) * matrix * Matrix.translate(x, y)
            place = replace(place, matrix=matrix * place.matrix)
        return _entered(element, place, use)

    def _box(self, element: Element, place: Place) -> tuple[Point, Point]:
        """The corner and the size of what an element draws, before its own transform."""
        own = _entered(element, replace(place, matrix=Matrix()), None)
        shapes = [(element, own)] * (tag(element) in SHAPES)
        points = [
            stroke.transformed(inner.rows).rough(SAMPLES)
            for shape, inner in shapes or self._shapes(self._children(element), own)
            for stroke in SHAPES[tag(shape)](inner.values(shape)).strokes(Pen())
        ]
        every = np.vstack(points or [np.zeros(2)])
        return tuple(every.min(axis=0)), tuple(np.ptp(every, axis=0))

    def _count(self, element: Element, depth: int) -> None:
        self.elements += 1
        self.outlines += tag(element) in _OUTLINES
        self.characters += sum(map(len, element.attrib.values())) * (tag(element) in _DRAWN)
        if tag(element) in ("text", "flowRoot"):  # its spans are not walked
            spans = list(element.iter())[1:]
            self.elements += len(spans)
            given = (value for span in spans for value in span.attrib.values())
            self.characters += sum(map(len, chain(element.itertext(), given)))
        check_limit(self.elements, MAX_ELEMENTS, "elements, counting each `use` in full")
        check_limit(self.outlines, MAX_OUTLINES, "outlines")
        check_limit(self.characters, MAX_CHARACTERS, "characters")
        check_limit(depth, MAX_DEPTH, "levels of nested groups and `use`")

    def _children(self, element: Element) -> list[Element]:
        if tag(element) == "switch":
            return [each for each in element if tag(each) in _ALTERNATIVES and _applies(each)][:1]
        if tag(element) != "use":
            return [] if tag(element) in _LEAVES else list(element)
        link = element.get("href") or element.get("{http://www.w3.org/1999/xlink}href", "")
        if not link.startswith("#") or link[1:] not in self.by_id:
            raise InputError(f"a `use` refers to {link[:40]!r}, which is not in this file")
        return [self.by_id[link[1:]]]


def _applies(element: Element) -> bool:
    """The conditions of the standard, for a reader of English with no extensions."""
    languages = element.get("systemLanguage", "en").split(",")
    english = any(language.strip().partition("-")[0] == "en" for language in languages)
    return english and "requiredExtensions" not in element.attrib


def _named(element: Element, place: Place) -> Place:
    """A group's names are layers. A shape's is one only if it names a role, such as "frame"."""
    names = element.get("id"), element.get("data-name"), element.get(f"{{{INKSCAPE}}}label")
    layers = [name for name in dict.fromkeys(names) if name]
    if tag(element) not in (*SHAPES, "use"):
        return replace(place, layers=(*place.layers, *layers)) if place.depth > 1 else place
    layers = list(filter(role_named, layers))
    return replace(place, layers=(*place.layers, *layers), name=place.name or element.get("id", ""))


def _entered(element: Element, place: Place, use: Element | None) -> Place:
    """The place within an element that sets up coordinates of its own."""
    values, kind = place.values(element), tag(element)
    matrix, viewport = place.matrix, place.viewport
    if kind in ("use", "svg", "symbol") and place.depth > 1:
        matrix = Matrix.translate(values.length("x"), values.length("y")) * matrix
    if kind in ("svg", "symbol"):
        holder = values if use is None else place.values(use)
        fitting, viewport = values.view(*_size(values, holder))
        matrix = fitting * matrix
    return replace(place, matrix=matrix, viewport=viewport)


def _size(content: Values, holder: Values) -> Point:
    """Of the viewport of `content`, which `holder`, a `use` or itself, may set."""
    width, height = (
        holder.length(key, content.length(key, whole))
        for key, whole in zip(("width", "height"), content.viewport, strict=True)
    )
    wide, high = (holder.has(key) or content.has(key) for key in ("width", "height"))
    box = content.numbers("viewBox").tolist()
    if wide == high or not box or min(box[2:]) <= 0:
        return width, height
    return (width, width * box[3] / box[2]) if wide else (height * box[2] / box[3], height)


def _parse(text: str) -> Element:
    """Count the elements and weigh the entities first, before a tree takes up memory."""
    elements, references = 0, text.count("&")

    def count(*_: object) -> None:
        nonlocal elements
        elements += 1
        check_limit(elements, MAX_ELEMENTS, "elements")

    def weigh(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or "&" in value or is_parameter:
            raise InputError("an XML entity refers to another entity or file. Save as plain SVG")
        check_limit(len(value) * references, MAX_CHARACTERS, "characters")

    scout = expat.ParserCreate()
    scout.StartElementHandler, scout.EntityDeclHandler = count, weigh
    try:
        scout.Parse(text, True)
        return fromstring(text)
    except (expat.ExpatError, ParseError) as error:
        raise InputError(f"not valid SVG ({error})") from None
