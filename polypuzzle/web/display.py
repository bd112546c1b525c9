"""What the page is told, as JSON."""

import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from polypuzzle.model import Ring
from polypuzzle.report import words
from polypuzzle.review.draft import Draft, Item, Sheet
from polypuzzle.web import calendar
from polypuzzle.web.record import RECORD
from polypuzzle.web.shelf import Shelf
from polypuzzle.web.wording import worded
from polypuzzle.web.workspace import Workspace

Json = dict[str, Any]


def found(draft: Draft) -> str:
    pieces, openings = words.count(len(draft.pieces), "piece"), len(draft.openings)
    frame = "a frame" + f" with {openings:,} openings" * (openings > 1) if openings else "no frame"
    if not draft.pieces:
        return f"Found {frame}, and no pieces yet"
    return f"Found {pieces} and {frame}"


def listing(shelf: Shelf) -> list[Json]:
    """The puzzles, the one last worked on first, and then those that cannot be opened."""
    shown = [_summary(each) for each in shelf.workspaces.values() if each.record.files]
    damaged = [
        {"id": name, "files": f"In the folder {name}", "state": worded(why, shelf.folder)}
        for name, why in shelf.damaged.items()
    ]
    return [*sorted(shown, key=lambda each: -each["changed"]), *damaged]


def _summary(workspace: Workspace) -> Json:
    kept, draft, path = workspace.record, workspace.draft, workspace.folder / RECORD
    state = kept.answer.headline if kept.answer else found(draft) if draft else "Not searched yet"
    photos = (n for n, file in enumerate(kept.files) if file.state == "used" and file.is_photo)
    return {
        "id": workspace.folder.name,
        "files": words.listing([file.name for file in kept.used], 2) or "No files",
        "state": state,
        "ticked": len(kept.progress.ticked),
        "photo": next(photos, None),
        "isCalendar": kept.month is not None,
        "changed": path.stat().st_mtime if path.exists() else 0,
    }


def state(workspace: Workspace) -> Json:
    """Everything but the outlines, which are many and are asked for a sheet at a time."""
    draft, answer = workspace.draft, workspace.record.answer
    return {
        "id": workspace.folder.name,
        "revision": workspace.revision,
        "notices": workspace.notices,
        "files": _files(workspace),
        "unit": workspace.record.unit,
        "reading": workspace.is_behind,
        "activity": _activity(workspace),
        "sheets": _sheets(workspace),
        "remarks": _remarks(workspace),
        "draft": draft and _draft(workspace, draft),
        "question": _question(workspace),
        "rulings": [ruling.accepted for ruling in workspace.record.rulings],
        "progress": asdict(workspace.record.progress),
        "answer": answer
        and {
            "number": answer.number,
            "aim": answer.aim,
            "current": workspace.is_answered,
            "goesOn": workspace.terms in (None, answer.terms),
            "solved": answer.is_solved,
            "cutShort": answer.was_cut_short,
            "mayFit": answer.cause == "room-to-spare" or bool(draft and draft.has_room),
        },
    }


def _activity(workspace: Workspace) -> Json | None:
    if not (activity := workspace.activity):
        return None
    ahead = workspace.workers.searcher.current
    is_held_up = activity.stage == "waiting" and ahead and ahead.stage in ("starting", "compiling")
    return {
        "stage": ahead.stage if ahead and is_held_up else activity.stage,
        "done": activity.done,
        "total": activity.total,
        "seconds": int(time.monotonic() - activity.began),
        "stopping": activity.stopping,
    }


def _question(workspace: Workspace) -> Json | None:
    if workspace.suggestions is None:
        return None
    numbers = {file.name: number for number, file in enumerate(workspace.record.files)}
    candidates = [
        {
            "piece": words.plain(each.candidate.piece),
            "beside": each.candidate.beside and words.plain(each.candidate.beside),
            "odds": words.odds(each.candidate),
            "isPlace": each.is_place,
            "isJoint": bool(each.edges),
            "lights": [
                {
                    "file": numbers[Path(light.path).name],
                    "page": light.page,
                    "size": light.size,
                    "rings": list(map(_rounded, light.rings)),
                    "isSeam": light.is_seam,
                }
                for light in each.lights
                if Path(light.path).name in numbers
            ],
        }
        for each in workspace.suggestions
    ]
    return {"number": workspace.asked, "candidates": candidates}


def _files(workspace: Workspace) -> list[Json]:
    return [
        {
            "number": number,
            "name": file.name,
            "frame": file.is_frame,
            "removed": file.state == "removed",
            "isPhoto": file.is_photo,
            "box": file == workspace.record.box_file,
            "unread": file in workspace.record.used and file not in workspace.read_files,
            "leftOut": file.name in workspace.problems,
        }
        for number, file in enumerate(workspace.record.files)
        if file.state != "deleted"
    ]


def _sheets(workspace: Workspace) -> list[Json]:
    numbers = {file.name: number for number, file in enumerate(workspace.record.files)}
    drafts = dict.fromkeys(draft for draft, _ in workspace.sheets)
    counts = Counter((item.sheet, item.id is None) for draft in drafts for item in draft.items)
    return [
        {
            "name": sheet.name,
            "size": sheet.size,
            "file": sheet.picture and numbers[Path(sheet.picture.path).name],
            "page": sheet.picture and sheet.picture.page,
            "alone": draft is not workspace.draft,
            "pieces": counts[sheet, False],
            "openings": counts[sheet, True],
            "parts": len(sheet.picture.openings) if sheet.picture else 0,
        }
        for draft, sheet in workspace.sheets
    ]


def _remarks(workspace: Workspace) -> list[Json]:
    """Why files are left out, and then the doubts. The latest file's come first."""
    numbers = {sheet: number for number, (_, sheet) in enumerate(workspace.sheets)}
    drafts = dict.fromkeys(draft for draft, _ in workspace.sheets)
    problems = filter(None, (workspace.problems.get(f.name) for f in workspace.record.used[::-1]))
    doubts: list[Json] = [
        {
            "message": worded(remark.message, workspace.folder.parent),
            "sheet": remark.sheet and numbers[remark.sheet],
            "box": remark.outline
            and np.r_[np.min(remark.outline, 0), np.max(remark.outline, 0)].tolist(),
        }
        for draft in drafts
        for remark in draft.remarks
    ]
    doubts.sort(key=lambda doubt: -(doubt["sheet"] or 0))
    return [*({"message": problem, "sheet": None} for problem in problems), *doubts]


def _draft(workspace: Workspace, draft: Draft) -> Json:
    return {
        "found": found(draft),
        "pieces": len(draft.pieces),
        "openings": len(draft.openings),
        "cover": draft.cover if draft.has_room and not draft.open_cells else None,
        "unit": draft.source.unit,
        "isCalendar": bool(calendar.board_of(draft)),
        "aim": workspace.aim,
        "flips": workspace.flips,
        "corrections": len(workspace.steps),
    }


def outlines(draft: Draft, sheet: Sheet, numbered: bool) -> Json:
    """All that is drawn over one sheet, in its pixels. Alone, its pieces have no numbers yet."""
    board = calendar.board_of(draft)
    captions = calendar.captions() if board and board.sheet is sheet else []
    items = [(number, item) for number, item in enumerate(draft.items) if item.sheet is sheet]
    return {
        "items": [_item(number, item, numbered) for number, item in items],
        "parts": list(map(_rounded, sheet.picture.openings if sheet.picture else ())),
        "doubts": [_rounded(remark.outline) for remark in draft.remarks if remark.sheet is sheet],
        "cells": [_rings(cell.polygon) for cell in draft.open_cells if cell.sheet is sheet],
        "captions": [
            {"text": text, "spot": board.camera.pixels(np.array([point]))[0].tolist()}
            for text, point in captions
            if board
        ],
    }


def _item(number: int, item: Item, numbered: bool) -> Json:
    spot, room = item.widest
    return {
        "number": number,
        "id": None if item.id is None else words.plain(item.id) * numbered,
        "rings": _rings(item.polygon),
        "spot": spot,
        "room": room,
    }


def _rings(polygon: shapely.Polygon) -> list[list[list[float]]]:
    return [_rounded(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(polygon)]


def _rounded(ring: Ring | np.ndarray) -> list[list[float]]:
    return np.round(ring, 2).tolist()
