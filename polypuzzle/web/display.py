"""What the page is told, as JSON."""

import time
from collections import Counter
from typing import Any

import numpy as np
import shapely

from polypuzzle.model import Ring
from polypuzzle.report import words
from polypuzzle.review.draft import Draft, Item, Sheet
from polypuzzle.web.workspace import Workspace

Json = dict[str, Any]


def found(draft: Draft) -> str:
    pieces, openings = words.count(len(draft.pieces), "piece"), len(draft.openings)
    frame = "a frame" + f" with {openings:,} openings" * (openings > 1) if openings else "no frame"
    if not draft.pieces:
        return f"Found {frame}, and no pieces yet"
    return f"Found {pieces} and {frame}"


def summary(workspace: Workspace) -> Json:
    """For the list of puzzles."""
    finished, draft = workspace.finished, workspace.draft
    state = words.headline(finished.result) if finished else found(draft) if draft else "Reading"
    names = [upload.path.name for upload in workspace.uploads]
    return {"id": workspace.folder.name, "files": words.listing(names, 2), "state": state}


def state(workspace: Workspace) -> Json:
    """Everything but the outlines, which are many and are asked for a sheet at a time."""
    draft, finished = workspace.draft, workspace.finished
    return {
        "id": workspace.folder.name,
        "revision": workspace.revision,
        "notices": workspace.notices,
        "files": [{"name": u.path.name, "frame": u.is_frame} for u in workspace.uploads],
        "activity": _activity(workspace),
        "draft": draft and _draft(workspace, draft),
        "answer": finished
        and {
            "number": finished.folder.name,
            "aim": finished.aim,
            "solved": finished.result.status == "solved",
            "cutShort": finished.was_cut_short,
            "mayFit": finished.result.cause == "room-to-spare" or finished.draft.has_room,
        },
    }


def _activity(workspace: Workspace) -> Json | None:
    if not (activity := workspace.activity):
        return None
    ahead = workspace.workers.searcher.current
    is_held_up = activity.is_search and activity.stage == "waiting" and ahead
    return {
        "search": activity.is_search,
        "stage": ahead.stage if ahead and is_held_up and not ahead.is_search else activity.stage,
        "done": activity.done,
        "total": activity.total,
        "seconds": int(time.monotonic() - activity.began),
        "stopping": activity.stopping,
    }


def _draft(workspace: Workspace, draft: Draft) -> Json:
    pieces, openings = (Counter(i.sheet for i in each) for each in (draft.pieces, draft.openings))
    return {
        "found": found(draft),
        "pieces": len(draft.pieces),
        "openings": len(draft.openings),
        "aim": workspace.aim,
        "likely": draft.likely_aim,
        "flips": workspace.flips,
        "corrections": len(workspace.steps),
        "sheets": [
            {
                "name": sheet.name,
                "size": sheet.size,
                "picture": sheet.picture and workspace.picture_number(sheet.picture),
                "pieces": pieces[sheet],
                "openings": openings[sheet],
                "parts": len(sheet.picture.openings) if sheet.picture else 0,
            }
            for sheet in draft.sheets
        ],
        "remarks": [
            {
                "message": workspace.plain(remark.message),
                "sheet": remark.sheet and draft.sheets.index(remark.sheet),
                "box": remark.outline and shapely.MultiPoint(remark.outline).bounds,
            }
            for remark in draft.remarks
        ],
    }


def outlines(draft: Draft, sheet: Sheet) -> Json:
    """All that is drawn over one sheet, in its pixels."""
    return {
        "items": [_item(n, item) for n, item in enumerate(draft.items) if item.sheet is sheet],
        "parts": list(map(_rounded, sheet.picture.openings if sheet.picture else ())),
        "doubts": [_rounded(remark.outline) for remark in draft.remarks if remark.sheet is sheet],
        "cells": [_rings(cell.polygon) for cell in draft.open_cells if cell.sheet is sheet],
    }


def _item(number: int, item: Item) -> Json:
    spot, room = item.widest
    return {
        "number": number,
        "id": None if item.id is None else words.plain(item.id),
        "rings": _rings(item.polygon),
        "spot": spot,
        "room": room,
    }


def _rings(polygon: shapely.Polygon) -> list[list[list[float]]]:
    return [_rounded(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(polygon)]


def _rounded(ring: Ring | np.ndarray) -> list[list[float]]:
    return np.round(ring, 2).tolist()
