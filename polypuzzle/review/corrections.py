"""What a person may correct. Each correction is a value that makes a new draft from an old one.

It names its sheet, and the outline that it changes, so that it can be made again when the files
are read anew, even by another reader. Points are in the sheet's pixels.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely import affinity

from polypuzzle.model import Camera, InputError, Point, Ring, Shape
from polypuzzle.review.draft import Draft, Item, OpenCell, Sheet
from polypuzzle.review.edge_prints import carried_over
from polypuzzle.review.splitting import split
from polypuzzle.vision.extraction import APART

BOARD = 0.15  # of a shape: if its holes take up more, they are the openings and it is the board
SAME_THING = 0.5  # of their union: two outlines that share more are of one thing
SAME_OUTLINE = 0.85  # likewise, for two readings of one thing; a part of a pair has less
SAME_DRAWN = 0.999  # likewise on the plain sheet, where another piece may come to lie in its place


@dataclass(frozen=True)
class Correction(ABC):
    sheet: str

    @abstractmethod
    def apply(self, draft: Draft) -> Draft:
        """The corrected draft. An InputError says why this correction does not fit it."""

    def _sheet(self, draft: Draft) -> Sheet:
        for sheet in draft.sheets:
            if sheet.name == self.sheet:
                return sheet
        raise InputError(f"{self.sheet} is no longer among the files.")


@dataclass(frozen=True)
class ItemCorrection(Correction):
    outline: Ring

    def _item(self, draft: Draft) -> Item:
        sheet = self._sheet(draft)
        own = {item.seen: item for item in draft.items if item.sheet is sheet}
        if seen := same_outline(self.outline, own, SAME_OUTLINE if sheet.picture else SAME_DRAWN):
            return own[seen]
        raise InputError("That outline is no longer there.")


@dataclass(frozen=True)
class Remove(ItemCorrection):
    def apply(self, draft: Draft) -> Draft:
        return _exchanged(draft, self._item(draft), [])


@dataclass(frozen=True)
class Add(Correction):
    """A missed piece, or the missed frame. `tapping.outline_at` finds the `shape`."""

    shape: Shape
    as_frame: bool = False

    def apply(self, draft: Draft) -> Draft:
        sheet = self._sheet(draft)
        if sheet.camera is None:
            raise InputError(f"{sheet.name}: nothing in it was measured, so its scale is unknown.")
        if any(item.sheet is sheet and _covers(item, self.shape.outline) for item in draft.pieces):
            raise InputError("That has been found already.")
        outer = shapely.Polygon(self.shape.outline)
        for opening in (opening for opening in draft.openings if opening.sheet is sheet):
            if outer.contains(opening.polygon):
                raise InputError("That is the board. Its opening, in blue, is the frame already.")
            if _covers(opening, self.shape.outline):
                raise InputError("That has been found already.")
        item = _measured(_new_ids(draft, 1)[0], sheet, self.shape, sheet.camera)
        draft = _exchanged(draft, None, [item])
        return ChooseFrame(self.sheet, item.seen).apply(draft) if self.as_frame else draft


@dataclass(frozen=True)
class Split(ItemCorrection):
    """Pieces that touch, cut apart along a stroke that may be off by `reach`."""

    start: Point
    end: Point
    reach: float

    def apply(self, draft: Draft) -> Draft:
        item = self._item(draft)
        parts = split(item.polygon, self.start, self.end, self.reach)
        names = [item.id, *(item.id and name for name in _new_ids(draft, len(parts) - 1))]
        new = [
            _measured(name, item.sheet, Shape.of(part), item.camera)
            for name, part in zip(names, parts, strict=True)
        ]
        return _exchanged(draft, item, [_cut_from(item, part) for part in new])


@dataclass(frozen=True)
class Reshape(ItemCorrection):
    """The outline with corners moved, added or taken out. The others keep their measurements."""

    corners: Ring

    def apply(self, draft: Draft) -> Draft:
        item = self._item(draft)
        try:
            seen = Shape(self.corners).outline
            kept = dict(zip(item.seen, item.shape.outline, strict=True))
            flat = item.camera(np.array(seen)).tolist()
            shape = Shape(tuple(map(kept.get, seen, flat)), item.shape.holes)
        except InputError:
            raise InputError("An outline needs three corners, and cannot cross itself.") from None
        reshaped = Item(item.id, item.sheet, seen, shape, item.camera)
        return _exchanged(draft, item, [_cut_from(item, reshaped)])


@dataclass(frozen=True)
class ChooseFrame(ItemCorrection):
    """A piece becomes an opening of the frame or, unless `as_frame`, an opening a piece.

    The first opening that a person chooses takes the place of the frame that was guessed.
    """

    as_frame: bool = True

    def apply(self, draft: Draft) -> Draft:
        item = self._item(draft)
        if self.as_frame == (item.id is None):
            raise InputError("That is so already.")
        if item.id is None:
            return _as_piece(draft, item)
        for guessed in () if draft.frame_chosen else draft.openings:
            draft = _as_piece(draft, guessed)
        openings = _clear_of(draft.openings, _as_openings(item))
        return replace(_exchanged(draft, item, openings), frame_chosen=True)


@dataclass(frozen=True)
class Leave(Correction):
    """The cell at `point` is to stay open. `cells.cell_at` finds its outline, `cell`."""

    point: Point
    cell: shapely.Polygon

    def apply(self, draft: Draft) -> Draft:
        sheet = self._sheet(draft)
        if not draft.opening_at(sheet, self.point):
            raise InputError("That is not in the frame.")
        cell = OpenCell(sheet, self.point, self.cell)
        return replace(draft, open_cells=(*draft.open_cells, cell))


@dataclass(frozen=True)
class Cover(Correction):
    """The open cell at `point` is to be filled after all."""

    point: Point

    def apply(self, draft: Draft) -> Draft:
        cell = draft.open_cell_at(self._sheet(draft), self.point)
        return replace(draft, open_cells=tuple(c for c in draft.open_cells if c is not cell))


def replayed(draft: Draft, corrections: Iterable[Correction]) -> list[tuple[Correction, Draft]]:
    """Those of `corrections` that still fit a new reading, each with the draft that it gives."""
    steps = []
    for correction in corrections:
        try:
            draft = correction.apply(draft)
        except InputError:
            continue
        steps.append((correction, draft))
    return steps


def same_outline(
    outline: Ring, among: Collection[Ring], least: float = SAME_OUTLINE
) -> Ring | None:
    """`outline` as it was read another time: the one that shares the `least` of their union."""
    if outline in among:
        return outline
    return next((other for other in among if _likeness(outline, other) > least), None)


def is_board(polygon: shapely.Polygon) -> bool:
    return polygon.area < (1 - BOARD) * shapely.Polygon(polygon.exterior).area


def _measured(name: str | None, sheet: Sheet, seen: Shape, camera: Camera) -> Item:
    shape = Shape.of(shapely.transform(seen.polygon, camera))
    return Item(name, sheet, seen.outline, shape, camera)


def _cut_from(old: Item, new: Item) -> Item:
    """On a picture, `new` is left with no edge print, and `with_prints` reads its true one."""
    if old.sheet.picture:
        return new
    return replace(new, edge_print=carried_over(old.edge_print, old.shape, new.shape))


def _new_ids(draft: Draft, count: int) -> list[str]:
    """As "+1", "+2": a plain number would have to give way to the pieces of a further file."""
    taken = {*draft.source.shapes, *(item.id for item in draft.pieces)}
    free = (name for number in itertools.count(1) if (name := f"+{number}") not in taken)
    return list(itertools.islice(free, count))


def _exchanged(draft: Draft, old: Item | None, new: Sequence[Item]) -> Draft:
    """With `new` in the place of `old`, and without the remarks that this settles."""
    place = draft.items.index(old) if old else len(draft.items)
    touched = [old] if old else new
    remarks = tuple(
        remark
        for remark in draft.remarks
        if not any(remark.sheet is item.sheet and _covers(item, remark.outline) for item in touched)
    )
    items = (*draft.items[:place], *new, *draft.items[place + 1 :])
    draft = replace(draft, items=items, remarks=remarks)
    cells = (cell for cell in draft.open_cells if draft.opening_at(cell.sheet, cell.point))
    return replace(draft, open_cells=tuple(cells))


def _covers(item: Item, outline: Ring) -> bool:
    return _likeness(item.seen, outline) > SAME_THING


def _likeness(*rings: Ring) -> float:
    """The share of their union that two outlines have in common."""
    ours, theirs = (shapely.make_valid(shapely.Polygon(ring)) for ring in rings)
    shared = (ours & theirs).area
    return shared and shared / (ours.area + theirs.area - shared)


def _as_piece(draft: Draft, opening: Item) -> Draft:
    camera, name = opening.sheet.camera or opening.camera, _new_ids(draft, 1)[0]
    piece = _measured(name, opening.sheet, Shape.of(opening.polygon), camera)
    return _exchanged(draft, opening, [piece])


def _as_openings(piece: Item) -> list[Item]:
    if not is_board(piece.polygon):
        return [replace(piece, id=None, edge_print=b"")]
    holes = (Shape(hole.coords) for hole in piece.polygon.interiors)
    return [_measured(None, piece.sheet, hole, piece.camera) for hole in holes]


def _clear_of(old: Sequence[Item], new: list[Item]) -> list[Item]:
    """Each sheet has a plane of its own, so openings from two may lie on top of each other."""
    ours, theirs = ([item.shape.polygon for item in items] for items in (new, old))
    if not any(shapely.intersects(polygon, theirs).any() for polygon in ours):
        return new
    left, _, right, _ = shapely.total_bounds(ours)
    shift = shapely.total_bounds(theirs)[2] + APART * (right - left) - left
    return [_shifted(item, shift) for item in new]


def _shifted(item: Item, shift: float) -> Item:
    """To the right, in the puzzle's plane."""
    camera = item.camera.then(np.array([[1, 0, shift], [0, 1, 0], [0, 0, 1]]))
    shape = Shape.of(affinity.translate(item.shape.polygon, shift))
    return replace(item, shape=shape, camera=camera)
