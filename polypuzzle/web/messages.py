"""What the page sends, checked, and turned into the library's values."""

from typing import Any

from starlette.requests import Request

from polypuzzle.model import InputError, Point
from polypuzzle.review.corrections import ChooseFrame, Correction, Remove, Reshape, Split
from polypuzzle.review.draft import Sheet
from polypuzzle.web import checks
from polypuzzle.web.checks import checked, nth, one_of
from polypuzzle.web.workspace import CHANGED, Workspace


async def message(request: Request) -> dict[str, Any]:
    return checks.parsed(await request.body())


def point_on(sheet: Sheet, value: object) -> Point:
    point = checks.point(value)
    if not all(0 <= along < side for along, side in zip(point, sheet.size, strict=True)):
        raise InputError("That is outside the picture.")
    return point


def tapped_sheet(workspace: Workspace, sent: dict[str, Any]) -> Sheet:
    """Sheets and items go by their numbers, which hold for one revision of the draft."""
    if sent.get("revision") != workspace.revision:
        raise InputError(CHANGED)
    draft, sheet = nth(sent.get("sheet"), workspace.sheets)
    if draft is not workspace.draft:
        raise InputError("This picture is still being added to the others. Try again in a moment.")
    return sheet


async def correction(workspace: Workspace, sent: dict[str, Any]) -> Correction:
    sheet = tapped_sheet(workspace, sent)
    assert workspace.draft
    tool = one_of(sent.get("tool"), ("remove", "add", "split", "corners", "frame", "leave"))
    if tool == "leave":
        return await workspace.cell_toggled(sheet, checks.point(sent.get("point")))
    if tool == "add" or (tool == "frame" and "item" not in sent):
        point = point_on(sheet, sent.get("point"))
        return await workspace.found_at(sheet, point, as_frame=tool == "frame")
    item = nth(sent.get("item"), workspace.draft.items)
    target = sheet.name, item.seen
    if tool == "split":
        start, end = checks.point(sent.get("start")), checks.point(sent.get("end"))
        return Split(*target, start, end, checks.number(sent.get("reach")))
    if tool == "corners":  # each is the number of a corner that stays, or a new point
        corners = checked(sent.get("corners"), list)
        ring = (nth(c, item.seen) if isinstance(c, int) else checks.point(c) for c in corners)
        return Reshape(*target, tuple(ring))
    return Remove(*target) if tool == "remove" else ChooseFrame(*target, item.id is not None)
