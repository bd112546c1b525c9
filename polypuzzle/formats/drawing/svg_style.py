"""The CSS cascade of an SVG document, for the properties that decide what is seen."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from polypuzzle.formats.drawing.pens import css_colour
from polypuzzle.formats.drawing.strokes import check_limit

Style = Mapping[str, str]
Declaration = tuple[str, str, bool]  # a property, its value, and whether it is !important

MAX_SHEETS = 1_000_000  # characters of style sheets
MAX_STYLE = 100_000  # characters of one `style` attribute
MAX_SELECTORS = 10_000
MAX_TRIALS = 5_000_000  # of a selector against an element

INHERITED = {
    "visibility": "visible",
    "color": "black",
    "fill": "black",
    "fill-opacity": "1",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "font-size": "16",
    "font-family": "",
    "font-style": "normal",
    "font-weight": "normal",
    "text-anchor": "start",
    "dominant-baseline": "auto",
}
INITIAL = INHERITED | {
    "display": "inline",
    "opacity": "1",
    "clip-path": "none",
    "mask": "none",
    "transform": "none",
    "transform-box": "view-box",
    "transform-origin": "0 0",
}
VERBATIM = {"transform", "clip-path", "mask", "font-family"}  # case matters in their values
_FONT = re.compile(r"((?:[\w-]++\s++)*?)([\d.]++(?:[a-z]++|%))(?:\s*/\s*\S++)?\s++(.+)", re.DOTALL)


class Cascade:
    def __init__(self, root: Element, sheets: str) -> None:
        check_limit(len(sheets), MAX_SHEETS, "characters of style sheets")
        self.trials = 0
        self.matcher = cssselect2.Matcher()
        order: list[tuple[str, tuple[Declaration, ...]]] = []
        for rule in _screen_rules(tinycss2.parse_stylesheet(sheets, True, True)):
            if declarations := tuple(_declarations(rule.content)):
                order.append((tinycss2.serialize(rule.prelude), declarations))
        distinct = list(dict.fromkeys(reversed(order)))[::-1]  # of a repeated rule, the last counts
        check_limit(sum(1 + text.count(",") for text, _ in distinct), MAX_SELECTORS, "selectors")
        for selectors, declarations in distinct:
            self._add(selectors, declarations)
        wrappers = self._wrapper().from_xml_root(root).iter_subtree() if distinct else ()
        self.wrappers = {wrapper.etree_element: wrapper for wrapper in wrappers}

    def style(self, element: Element, parent: Style) -> Style:
        """Every property of INITIAL. `parent` is the style of its parent, or of a `use` of it."""
        declared = [(key, value.strip(), False) for key, value in element.items() if key in INITIAL]
        if self.wrappers:
            for *_, pseudo_element, declarations in self.matcher.match(self.wrappers[element]):
                declared += () if pseudo_element else declarations
        declared += _inline(element.get("style", ""))
        style = INITIAL | {key: parent[key] for key in INHERITED}
        for key, value, _ in sorted(declared, key=lambda declaration: declaration[2]):
            word = value if key in VERBATIM else value.lower()
            if word == "inherit" or (word == "unset" and key in INHERITED):
                style[key] = parent[key]
            elif word:
                style[key] = INITIAL[key] if word in ("initial", "unset") else word
        return style

    def _add(self, selectors: str, declarations: tuple[Declaration, ...]) -> None:
        try:
            compiled = cssselect2.compile_selector_list(selectors)
        except (cssselect2.SelectorError, SyntaxError, RecursionError):
            return  # CSS passes over a rule whose selector it cannot read
        for selector in compiled:
            selector.test = lambda element, test=selector.test: self._try(1) and test(element)
            self.matcher.add_selector(selector, declarations)

    def _try(self, elements: int) -> bool:
        self.trials += elements
        check_limit(self.trials, MAX_TRIALS, "trials of a style rule against an element")
        return True

    def _wrapper(self) -> Any:
        """Elements that count the relatives they offer, as a long selector tries every mix."""
        count = self._try

        class Counted(cssselect2.ElementWrapper):
            @property
            def ancestors(self) -> tuple:
                count(len(super().ancestors))
                return super().ancestors

            @property
            def previous_siblings(self) -> tuple:
                count(self.index)
                return tuple(self.parent.iter_children())[: self.index] if self.parent else ()

        return Counted


def is_shown(style: Style) -> bool:
    """False if neither the element nor anything in it can be seen."""
    return style["display"] != "none" and not _is_nil(style["opacity"])


def paint(style: Style, part: str) -> str | None:
    """The colour of the "fill" or the "stroke", if it leaves any."""
    value = style["color"] if style[part] == "currentcolor" else style[part]
    if value == "none" or _is_nil(style[f"{part}-opacity"]):
        return None
    colour, opacity = _colour(value)
    return colour if opacity else None


_colour = lru_cache(256)(css_colour)


@lru_cache(256)
def _is_nil(value: str) -> bool:
    token = tinycss2.parse_one_component_value(value)
    return token.type in ("number", "percentage", "dimension") and token.value <= 0


@lru_cache(256)
def _inline(style: str) -> tuple[Declaration, ...]:
    check_limit(len(style), MAX_STYLE, "characters in one style")
    return tuple(_declarations(style))


def _declarations(content: Any) -> Iterator[Declaration]:
    for item in tinycss2.parse_blocks_contents(content, True, True):
        if item.type == "declaration" and item.lower_name in (*INITIAL, "font"):
            value = tinycss2.serialize(item.value).strip()
            values = _font(value) if item.lower_name == "font" else {item.lower_name: value}
            yield from ((key, value, item.important) for key, value in values.items())


def _font(shorthand: str) -> Style:
    if not (match := _FONT.fullmatch(shorthand)):
        return {}
    manner, size, family = match.groups()
    both = dict.fromkeys(("font-style", "font-weight"), manner.strip() or "normal")
    return both | {"font-size": size, "font-family": family}


def _screen_rules(rules: Iterable[Any]) -> Iterator[Any]:
    """The rules that hold on any screen."""
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            media = tinycss2.serialize(rule.prelude).lower().split(",")
            if {"all", "screen"} & set(map(str.strip, media)):
                yield from _screen_rules(tinycss2.parse_rule_list(rule.content, True, True))
