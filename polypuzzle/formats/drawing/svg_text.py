"""The text of an SVG drawing, as single lines with a place each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np

from polypuzzle.formats.drawing.pens import Pen
from polypuzzle.formats.drawing.strokes import (
    CAP_HEIGHT,
    MAX_DEPTH,
    MAX_ELEMENTS,
    Stroke,
    check_limit,
)
from polypuzzle.formats.drawing.svg_style import Cascade, is_shown, paint
from polypuzzle.formats.drawing.svg_tree import Place
from polypuzzle.formats.drawing.svg_values import tag
from polypuzzle.model import Text

# How far the baseline lies below the text's y, in ems.
_DROPS = {"middle": 0.26, "central": CAP_HEIGHT / 2, "hanging": CAP_HEIGHT, "text-before-edge": 0.9}
_BOLD = re.compile(r"bold|[6-9]00")


@dataclass
class _Run:
    """Letters that follow each other from one origin, in the style of the first."""

    origin: np.ndarray
    size: float = 0.0
    place: Place | None = None
    words: str = ""


def texts(element: Element, place: Place, cascade: Cascade, scale: float) -> Iterator[Stroke | str]:
    """The lines of a text. Of a picture, or of text that flows, only what it is called."""
    if tag(element) == "image":
        yield "picture"
    elif tag(element) != "text" or any(tag(inner) == "textPath" for inner in element.iter()):
        yield from ["flowed text"] * bool("".join(element.itertext()).strip())
    else:
        runs = [_Run(np.zeros(2))]
        _gather(element, place, cascade, runs)
        yield from (line for run in runs for line in _line(run, scale))


def _gather(element: Element, place: Place, cascade: Cascade, runs: list[_Run]) -> None:
    check_limit(place.depth, MAX_DEPTH, "levels of nested groups and `use`")
    values = place.values(element)
    size = values.measure("font-size", "1em") or 0.0
    stops = {
        key: [values.measure(key[-1], word) or 0.0 for word in re.findall(r"[^\s,]+", given)]
        for key in ("x", "y", "dx", "dy")
        if (given := element.get(key))
    }

    def write(words: str) -> None:
        if words.strip() and not runs[-1].place:
            runs[-1].place, runs[-1].size = place, size
        runs[-1].words += words

    words = re.sub(r"\s+", " ", element.text or "")
    count = max((len(stops.get(key, ())) for key in ("x", "y", "dy")), default=0)
    check_limit(len(runs) + count, MAX_ELEMENTS, "texts")
    for index in range(count):  # each letter may have a position of its own
        at = {key: each[index] for key, each in stops.items() if index < len(each)}
        if "x" in at or "y" in at or not runs[-1].place:
            origin = [at.get(key, last) for key, last in zip("xy", runs[-1].origin, strict=True)]
            runs.append(_Run(np.add(origin, (at.get("dx", 0), at.get("dy", 0)))))
        write(words[index : index + 1])
    write(words[count:])
    for child in element:
        style = cascade.style(child, place.style)
        if tag(child) in ("tspan", "a") and is_shown(style):
            _gather(child, replace(place, style=style, depth=place.depth + 1), cascade, runs)
        write(child.tail or "")


def _line(run: _Run, scale: float) -> Iterator[Stroke]:
    if not run.place:
        return
    style = run.place.style
    if colour := paint(style, "fill") or paint(style, "stroke"):
        anchor = style["text-anchor"]
        text = Text(
            " ".join(run.words.split()),
            style["font-family"],
            "middle" if anchor == "middle" else "end" if anchor == "end" else "start",
            bold=bool(_BOLD.search(style["font-weight"])),
            italic=bool(re.search("italic|oblique", style["font-style"])),
        )
        x, y = np.add(run.origin, (0, run.size * _DROPS.get(style["dominant-baseline"], 0)))
        stroke = Stroke.of_text(text, Pen(colour, True, run.place.layers), run.size, (x, y))
        yield stroke.transformed(run.place.rows * scale)
