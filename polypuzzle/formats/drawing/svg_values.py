"""The attributes of an SVG element as numbers.

svgelements passes over what it cannot read, so each value is first held against its grammar.
"""

import math
import re
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np
from svgelements import Matrix, Viewbox

from polypuzzle.formats.units import CSS_PIXEL, MILLIMETRES
from polypuzzle.model import InputError, Point

NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_PIXELS = {unit: size / CSS_PIXEL for unit, size in MILLIMETRES.items()} | {"pc": 16, "px": 1}
_LENGTH = re.compile(rf"\s*({NUMBER})(px|pt|pc|mm|cm|in|em|ex|%)?\s*", re.ASCII | re.IGNORECASE)
_ARGUMENTS = rf"(?:[\s,]*+{NUMBER}(?:px|deg|rad|turn)?)++[\s,]*+"
_GRAMMAR = {
    "d": r"[-+.,\d\sEeMmZzLlHhVvCcSsQqTtAa]*+|none",
    "points": rf"(?:(?:[\s,]*+(?>{NUMBER})){{2}})*+[\s,]*+",
    "viewBox": rf"(?:(?:[\s,]*+(?>{NUMBER})){{4}})?\s*",
    "transform": rf"(?:[\s,]*+(?:matrix|rotate|(?:translate|scale|skew)[XY]?)\s*\({_ARGUMENTS}\))*+"
    r"\s*|none",
}
_BARE_POINT = re.compile(r"(?<=\d)\.(?!\d)")  # as in "90.", which svgelements misreads
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_ACROSS, _DOWN = {"x", "x1", "x2", "cx", "rx", "width"}, {"y", "y1", "y2", "cy", "ry", "height"}
# svgelements has no error of its own: bad data surfaces as any of these.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Values:
    """An element's attributes, with the sizes that relative lengths refer to."""

    element: Element
    viewport: Point
    font_size: str

    def unreadable(self, key: str, value: str) -> InputError:
        return InputError(f"cannot read {key}={value[:40]!r} of a <{tag(self.element)}>")

    def text(self, key: str, value: str | None = None) -> str:
        value = self.element.get(key, "") if value is None else value
        if not re.fullmatch(_GRAMMAR[key], value, re.ASCII):
            raise self.unreadable(key, value)
        return "" if value == "none" else _BARE_POINT.sub(".0", value.strip())

    def numbers(self, key: str) -> np.ndarray:
        return np.array(re.findall(NUMBER, self.text(key)), float)

    def has(self, key: str) -> bool:
        return self.element.get(key, "").strip() not in ("", "auto")

    def length(self, key: str, default: float = 0.0) -> float:
        """In px."""
        if not self.has(key):
            return default
        length = self.measure(key, self.element.attrib[key])
        if length is None:
            raise self.unreadable(key, self.element.attrib[key])
        return length

    def measure(self, key: str, text: str) -> float | None:
        width, height = self.viewport
        diagonal = math.hypot(width, height) / math.sqrt(2)
        whole = width if key in _ACROSS else height if key in _DOWN else diagonal
        return _length(text, whole, _length(self.font_size, 16, 16) or 16)

    def transform(self, value: str) -> Matrix:
        text = self.text("transform", value)
        try:
            return Matrix(text)
        except MALFORMED:
            raise self.unreadable("transform", value) from None

    def origin(self, value: str, size: Point) -> Point:
        """The point that a `transform-origin` names, from the corner of a box of this size."""
        words = [*value.split(), "center"][:2]
        if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
            words.reverse()
        box = replace(self, viewport=size)
        x, y = map(box.measure, "xy", (_SIDES.get(word, word) for word in words))
        if x is None or y is None:
            raise self.unreadable("transform-origin", value)
        return x, y

    def view(self, width: float, height: float) -> tuple[Matrix, Point]:
        """What fits this element's viewBox into a viewport, and the size of that from within."""
        if not (box := self.numbers("viewBox").tolist()):
            return Matrix(), (width, height)
        if min(box[2:]) <= 0:
            raise InputError("a viewBox has no width or height")
        aspect = self.element.get("preserveAspectRatio")
        fitting = Viewbox.viewbox_transform(0, 0, width, height, *box, aspect)
        return Matrix(fitting), (box[2], box[3])


def tag(element: Element) -> str:
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


def _length(text: str, whole: float, em: float) -> float | None:
    if not (match := _LENGTH.fullmatch(text)):
        return None
    units = _PIXELS | {"%": whole / 100, "em": em, "ex": em / 2}
    return float(match[1]) * units[(match[2] or "px").lower()]
