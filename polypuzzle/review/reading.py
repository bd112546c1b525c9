"""From files to a draft, whether or not they hold both a frame and pieces."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle import loading
from polypuzzle.layout import board, spread
from polypuzzle.model import Camera, Picture, Puzzle, Ring, Shape
from polypuzzle.review.draft import Draft, Item, Remark, Sheet

PLAIN_SIDE = 2000  # pixels, of the plain sheet's longer side
PLAIN_MARGIN = 0.03  # of that side


def read_draft(paths: Sequence[str], frames: Sequence[str] = (), unit: str | None = None) -> Draft:
    """Read files as `api.load` does. `frames` are those known to hold the frame."""
    warnings: list[str] = []
    puzzle, seen = loading.read(paths, frames, need_frame=None, unit=unit, warn=warnings.append)
    # A puzzle file may name any path as its picture. Only those that were given are ever opened.
    given = {*paths, *frames}
    pictures = tuple(picture for picture in puzzle.pictures if picture.path in given)
    puzzle = replace(puzzle, pictures=pictures, reference=None)
    draft = draft_of(puzzle)
    sheets = {(s.picture.path, s.picture.page): s for s in draft.sheets if s.picture}
    placed = {doubt.message: doubt for doubt in seen.doubts} if seen else {}
    remarks = [
        Remark(text, sheets[doubt.picture.path, doubt.picture.page], doubt.outline)
        if (doubt := placed.get(text))
        else Remark(text)
        for text in warnings
    ]
    return replace(draft, remarks=tuple(remarks))


def draft_of(puzzle: Puzzle) -> Draft:
    """Each piece and opening on the picture that shows it whole, or else on a plain sheet."""
    seen_openings = [len(ring) for picture in puzzle.pictures for ring in picture.openings]
    is_frame_seen = seen_openings == [len(opening.outline) for opening in puzzle.frame]
    unseen_frame = list(puzzle.frame)
    sheets, items = [], []
    for picture in puzzle.pictures:
        openings = [unseen_frame.pop(0) for _ in picture.openings] if is_frame_seen else []
        sheet, own = _on_picture(puzzle, picture, openings)
        sheets.append(sheet)
        items += own
    seen_ids = {item.id for item in items}
    unseen = {name: shape for name, shape in puzzle.shapes.items() if name not in seen_ids}
    if unseen or unseen_frame:
        sheet, own = _on_plain_sheet(unseen_frame, unseen)
        sheets.append(sheet)
        items += own

    prints = {piece.id: piece.edge_print for piece in puzzle.pieces}
    by_id = {item.id: item for item in items}
    pieces = [replace(by_id[name], edge_print=edge_print) for name, edge_print in prints.items()]
    return Draft(puzzle, tuple(sheets), (*(item for item in items if item.id is None), *pieces))


def _on_picture(
    puzzle: Puzzle, picture: Picture, openings: Sequence[Shape]
) -> tuple[Sheet, list[Item]]:
    """Each has a camera of its own, as the frame may have been brought to the pieces' scale."""
    camera = picture.camera or Camera(picture.size)
    pieces = [(name, ring, puzzle.shapes[name]) for name, ring in picture.pieces.items()]
    frame = [(None, ring, shape) for ring, shape in zip(picture.openings, openings, strict=False)]
    cameras = [camera.onto(ring, shape.outline) for _, ring, shape in [*pieces, *frame]]
    bare = replace(picture, pieces={}, openings=picture.openings[len(openings) :])
    sheet = Sheet(
        picture.size, bare, (picture.camera if pieces else None) or next(iter(cameras), None)
    )
    return sheet, [
        Item(name, sheet, ring, shape, own)
        for (name, ring, shape), own in zip([*pieces, *frame], cameras, strict=True)
    ]


def _on_plain_sheet(frame: Sequence[Shape], pieces: dict[str, Shape]) -> tuple[Sheet, list[Item]]:
    """The frame, and beside it the pieces in rows."""
    tray = board(frame) if frame else None
    laid = [opening.polygon for opening in frame]
    laid += spread([shape.polygon for shape in pieces.values()], tray)
    low, high = shapely.total_bounds([*laid, tray]).reshape(2, 2)
    margin = PLAIN_MARGIN * max(high - low)
    low, high = low - margin, high + margin
    pixel = max(high - low) / PLAIN_SIDE
    width, height = np.ceil((high - low) / pixel).astype(int).tolist()
    sheet = Sheet((width, height))

    def item(name: str | None, shape: Shape, place: shapely.Polygon) -> Item:
        x, y = low + np.subtract(shape.polygon.bounds[:2], place.bounds[:2])
        camera = Camera(sheet.size).then(np.array([[pixel, 0, x], [0, pixel, y], [0, 0, 1]]))
        seen: Ring = tuple(map(tuple, camera.pixels(np.array(shape.outline)).tolist()))
        return Item(name, sheet, seen, shape, camera)

    names = [*(None for _ in frame), *pieces]
    return sheet, list(map(item, names, [*frame, *pieces.values()], laid))
