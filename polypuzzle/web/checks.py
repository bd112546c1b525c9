"""Checks of JSON that comes from outside: the page's messages, and the records on disk."""

import json
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from polypuzzle.model import MAX_COORDINATE, Point, Ring

Value = TypeVar("Value")


class MalformedError(Exception):
    """The JSON is not as this program writes it."""


def parsed(text: bytes) -> dict[str, Any]:
    try:
        return checked(json.loads(text), dict)
    except (ValueError, RecursionError):
        raise MalformedError from None


def checked(value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise MalformedError
    return value


def one_of(value: object, choices: Sequence[Value]) -> Value:
    if value not in choices:
        raise MalformedError
    return choices[choices.index(value)]


def nth(number: object, values: Sequence[Value]) -> Value:
    if not 0 <= (index := checked(number, int)) < len(values):
        raise MalformedError
    return values[index]


def each(read: Callable[[Any], Value], values: object) -> tuple[Value, ...]:
    return tuple(map(read, checked(values, list)))


def flag(value: object) -> bool:
    return checked(value, bool)


def text(value: object) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return checked(value, str).encode(errors="replace").decode()


def number(value: object) -> float:
    if not (isinstance(value, int | float) and abs(value) < math.sqrt(MAX_COORDINATE)):
        raise MalformedError
    return float(value)


def point(value: object) -> Point:
    if len(pair := each(number, value)) != 2:
        raise MalformedError
    return pair[0], pair[1]


def ring(value: object) -> Ring:
    if len(corners := each(point, value)) < 3:
        raise MalformedError
    return corners
