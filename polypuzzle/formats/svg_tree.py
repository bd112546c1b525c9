"""Reducing an SVG document, within limits, to the groups and shapes that are drawn.

svgelements expands `use` without bound, draws symbols, markers and masks where they are defined,
and passes over numbers that it cannot read. It is therefore given this plain form only.
"""

import re
from itertools import islice
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring
from xml.parsers import expat

from svgelements import Length, Viewbox

from polypuzzle.formats.strokes import (
    MAX_DEPTH,
    MAX_ELEMENTS,
    MAX_OUTLINES,
    MAX_POINTS,
    check_limit,
    layer_named,
)
from polypuzzle.formats.units import CSS_PIXEL, MILLIMETRES
from polypuzzle.model import InputError

# Attributes added to shapes, to carry what the groups around them were called.
LAYER, NAME = "data-polypuzzle-layer", "data-polypuzzle-name"

MAX_CHARACTERS = 40_000_000  # of attributes, after entities and references are expanded

_OUTLINES = {"rect", "circle", "ellipse", "polygon"}
_SHAPES = _OUTLINES | {"path", "line", "polyline"}
_GROUPS = {"g", "a", "switch", "svg", "use"}
_PAINT = {"display", "visibility", "fill", "stroke"}
_KEPT = _PAINT | {"id", "class", "style", "transform"}
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_NUMBERS = rf"(?:[\s,]*+{_NUMBER})*+[\s,]*+"
_MOTION = "(?:matrix|translate|scale|rotate|skew[XY])"
_LENGTH = rf"\s*{_NUMBER}(?:px|pt|pc|mm|cm|in|%)?\s*"
_GEOMETRY = {
    "d": r"[-+.,\d\sEeMmZzLlHhVvCcSsQqTtAa]*+|none",
    "points": rf"(?:(?:[\s,]*+(?>{_NUMBER})){{2}})*+[\s,]*+",
    **dict.fromkeys(["x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry"], _LENGTH),
    **dict.fromkeys(["width", "height"], _LENGTH),
}
_GRAMMAR = _GEOMETRY | {
    "transform": rf"(?:[\s,]*+{_MOTION}\s*\({_NUMBERS}\))*+\s*|none",
    "viewBox": rf"(?:[\s,]*+(?>{_NUMBER})){{4}}\s*",
}


def plain_svg(text: str) -> Element:
    root = _parse(text.lstrip())
    if _tag(root) != "svg":
        raise InputError(f"this XML file is not an SVG drawing: it starts with <{_tag(root)[:40]}>")
    return _Reducer(root).plain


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


def _tag(element: Element) -> str:
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


def _checked(element: Element, key: str, default: str = "") -> str:
    """An attribute, with mm and cm turned to px: svgelements rounds their factor."""
    value = element.get(key, "")
    if not value.strip() or (value == "auto" and key in _GEOMETRY):
        return default
    if key in _GRAMMAR and not re.fullmatch(_GRAMMAR[key], value, re.ASCII):
        raise InputError(f"cannot read {key}={value[:40]!r} of a <{_tag(element)}>")
    value = value.strip()
    if _GEOMETRY.get(key) == _LENGTH and value[-2:] in MILLIMETRES:
        return repr(float(value[:-2]) * MILLIMETRES[value[-2:]] / CSS_PIXEL)
    return value


def _paint_rules(sheets: str) -> str:
    """The last word of each selector on what is painted: svgelements rereads it for each shape."""
    rules: dict[str, dict[str, str]] = {}
    for rule in re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheets).split("}"):
        selectors, _, body = rule.rpartition("{")
        pairs = (declaration.partition(":") for declaration in body.split(";"))
        paint = {
            key.strip(): value.strip()[:40] for key, _, value in pairs if key.strip() in _PAINT
        }
        for selector in selectors.split(","):
            if paint and re.fullmatch(r"[\w.#*-]{1,200}", selector.strip()):
                rules.setdefault(selector.strip(), {}).update(paint)
        check_limit(len(rules), MAX_ELEMENTS, "style rules")
    return "".join(
        selector + "{" + "".join(f"{key}:{value};" for key, value in paint.items()) + "}"
        for selector, paint in rules.items()
    )


class _Reducer:
    def __init__(self, root: Element) -> None:
        self.by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self.elements = self.outlines = self.characters = self.numbers = 0
        box = Viewbox(_checked(root, "viewBox", "0 0 1000 1000"))
        self.page = {"x": box.width, "y": box.height, "width": box.width, "height": box.height}
        self.plain = Element("svg", width=repr(box.width), height=repr(box.height))
        sheets = "".join(element.text or "" for element in root.iter() if _tag(element) == "style")
        SubElement(self.plain, "style").text = _paint_rules(sheets)
        self.copy(root, self.plain, depth=0, inherited=0, layer="", name="")

    def copy(
        self, element: Element, parent: Element, depth: int, inherited: int, layer: str, name: str
    ) -> None:
        """`inherited` counts the characters of the groups' attributes, which each shape rereads."""
        tag = _tag(element)
        self.elements += 1
        check_limit(self.elements, MAX_ELEMENTS, "elements, counting each `use` in full")
        if tag not in _SHAPES | _GROUPS and not (tag == "symbol" and parent.get("use")):
            return
        keys = _KEPT | (_GEOMETRY.keys() if tag in _SHAPES else set())
        kept = {
            key: value for key in keys & set(element.attrib) if (value := _checked(element, key))
        }
        self.outlines += tag in _OUTLINES
        check_limit(self.outlines, MAX_OUTLINES, "outlines")
        inherited += sum(map(len, kept.values()))
        self.characters += inherited
        check_limit(depth, MAX_DEPTH, "levels of nested groups and `use`")
        check_limit(self.characters, MAX_CHARACTERS, "characters")
        data = kept.get("d", "") + kept.get("points", "")
        self.numbers += sum(
            1 for _ in islice(re.finditer(r"\d+\.?\d*|\.\d+|[Zz]", data), 3 * MAX_POINTS)
        )
        check_limit(self.numbers / 2, MAX_POINTS, "points")

        label = element.get("{http://www.inkscape.org/namespaces/inkscape}label", "")
        layer = layer or layer_named(label) or layer_named(kept.get("id", ""))
        if tag in _SHAPES or tag == "use":
            name = name or kept.get("id", "")
        if tag in _SHAPES:
            SubElement(parent, tag, kept | {LAYER: layer, NAME: name})
            return
        children, placing = list(element), ""
        if tag == "use":
            children = [self.target(element)]
            kept["use"] = "yes"
            placing = self.viewport(children[0], element)
        elif tag == "svg" and not parent.get("use"):
            placing = self.viewport(element, element)
        kept["transform"] = f"{kept.get('transform', '')} {placing}"
        group = SubElement(parent, "g", kept)
        for child in children:
            self.copy(child, group, depth + 1, inherited, layer, name)

    def target(self, use: Element) -> Element:
        link = use.get("href") or use.get("{http://www.w3.org/1999/xlink}href", "")
        if not link.startswith("#") or link[1:] not in self.by_id:
            raise InputError(f"a `use` refers to {link[:40]!r}, which is not in this file")
        return self.by_id[link[1:]]

    def viewport(self, content: Element, holder: Element) -> str:
        """The transform that puts `content` where `holder`, a `use` or itself, asks."""

        def length(key: str, default: str) -> float:
            text = _checked(holder, key, default)
            return Length(text).value(ppi=96, relative_length=self.page[key])

        x, y = length("x", "0"), length("y", "0")
        if _tag(content) not in ("svg", "symbol") or not _checked(content, "viewBox"):
            return f"translate({x!r} {y!r})"
        box = Viewbox(_checked(content, "viewBox"))
        given = [_checked(holder, key) or _checked(content, key) for key in ("width", "height")]
        if min(box.width, box.height) <= 0:
            raise InputError("a viewBox has no width or height")
        width, height = (
            length(key, size or "100%")
            for key, size in zip(("width", "height"), given, strict=True)
        )
        if given[0] and not given[1]:
            height = width * box.height / box.width
        elif given[1] and not given[0]:
            width = height * box.width / box.height
        aspect = content.get("preserveAspectRatio")
        return Viewbox.viewbox_transform(
            x, y, width, height, box.x, box.y, box.width, box.height, aspect
        )
