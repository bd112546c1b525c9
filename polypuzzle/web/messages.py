"""What the page sends, checked, and turned into the library's values."""

import math
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from polypuzzle.model import MAX_COORDINATE, InputError, Point
from polypuzzle.review.corrections import ChooseFrame, Correction, Remove, Reshape, Split
from polypuzzle.review.draft import Sheet
from polypuzzle.web.workspace import Workspace

Value = TypeVar("Value")

MALFORMED = 400, "The page sent something that makes no sense. Reload it."


async def message(request: Request) -> dict[str, Any]:
    try:
        return checked(await request.json(), dict)
    except (ValueError, RecursionError):
        raise HTTPException(*MALFORMED) from None


def checked(value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise HTTPException(*MALFORMED)
    return value


def one_of(value: object, choices: tuple[Value, ...]) -> Value:
    if value not in choices:
        raise HTTPException(*MALFORMED)
    return choices[choices.index(value)]


def nth(number: object, values: tuple[Value, ...]) -> Value:
    if not 0 <= (index := checked(number, int)) < len(values):
        raise HTTPException(*MALFORMED)
    return values[index]


def _number(value: object) -> float:
    if not (isinstance(value, int | float) and abs(value) < math.sqrt(MAX_COORDINATE)):
        raise HTTPException(*MALFORMED)
    return float(value)


def _point(value: object) -> Point:
    if len(pair := checked(value, list)) != 2:
        raise HTTPException(*MALFORMED)
    return _number(pair[0]), _number(pair[1])


def _point_on(sheet: Sheet, value: object) -> Point:
    point = _point(value)
    if not all(0 <= along < side for along, side in zip(point, sheet.size, strict=True)):
        raise InputError("That is outside the picture.")
    return point


async def correction(workspace: Workspace, sent: dict[str, Any]) -> Correction:
    """Sheets and items go by their numbers, which hold for one revision of the draft."""
    draft = workspace.draft
    if not draft or sent.get("revision") != workspace.revision:
        raise InputError("The puzzle has changed meanwhile. Try again.")
    tool = one_of(sent.get("tool"), ("remove", "add", "split", "corners", "frame", "leave"))
    sheet = nth(sent.get("sheet"), draft.sheets)
    if tool == "leave":
        return await workspace.cell_toggled(sheet, _point(sent.get("point")))
    if tool == "add" or (tool == "frame" and "item" not in sent):
        point = _point_on(sheet, sent.get("point"))
        return await workspace.found_at(sheet, point, as_frame=tool == "frame")
    item = nth(sent.get("item"), draft.items)
    target = sheet.name, item.seen
    if tool == "split":
        start, end = _point(sent.get("start")), _point(sent.get("end"))
        return Split(*target, start, end, _number(sent.get("reach")))
    if tool == "corners":  # each is the number of a corner that stays, or a new point
        corners = checked(sent.get("corners"), list)
        ring = (nth(c, item.seen) if isinstance(c, int) else _point(c) for c in corners)
        return Reshape(*target, tuple(ring))
    return Remove(*target) if tool == "remove" else ChooseFrame(*target)
