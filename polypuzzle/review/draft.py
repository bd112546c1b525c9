"""A puzzle as it was seen: frozen values, from which the puzzle itself follows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import shapely

from polypuzzle.model import Picture, Piece, Point, Puzzle, Ring, Shape
from polypuzzle.review.views import unview
from polypuzzle.vision.puzzle.camera import View

Aim = Literal["fill", "pack", "join"]

ROOMY = 0.85  # the pieces' area over the frame's: less is more than a kerf and a lost piece or two


@dataclass(frozen=True, eq=False)
class Sheet:
    """A picture, or else the plain sheet on which the outlines from drawings are laid out.

    `view` measures a piece that is added here. The picture keeps only those openings that cannot be
    corrected on it, as it shows but a part of them.
    """

    size: tuple[int, int]
    picture: Picture | None = None
    view: View | None = None

    @property
    def name(self) -> str:
        if not self.picture:
            return "Outlines"
        page = f", page {self.picture.page + 1}" if self.picture.page else ""
        return Path(self.picture.path).name + page


@dataclass(frozen=True, eq=False)
class Item:
    """A piece or, with no `id`, an opening of the frame.

    `seen` is its outline on the sheet, and `view` takes that to `shape`, corner for corner.
    """

    id: str | None
    sheet: Sheet
    seen: Ring
    shape: Shape
    view: View
    edge_print: bytes = field(default=b"", repr=False)

    @cached_property
    def polygon(self) -> shapely.Polygon:
        """On the sheet, with its holes."""
        holes = [unview(self.view, np.array(hole)) for hole in self.shape.holes]
        return shapely.Polygon(self.seen, holes)


@dataclass(frozen=True)
class Remark:
    """A doubt about the reading, with the outline that it concerns, if it has one."""

    message: str
    sheet: Sheet | None = None
    outline: Ring = ()


@dataclass(frozen=True)
class OpenCell:
    """A cell to leave open: a point of it in the puzzle's plane, and the cell on its sheet."""

    point: Point
    sheet: Sheet
    polygon: shapely.Polygon


@dataclass(frozen=True, eq=False)
class Draft:
    """`source` is the puzzle as it was read. `frame_chosen` says that a person has named it."""

    source: Puzzle
    sheets: tuple[Sheet, ...]
    items: tuple[Item, ...]
    remarks: tuple[Remark, ...] = ()
    open_cells: tuple[OpenCell, ...] = ()
    frame_chosen: bool = False

    @cached_property
    def pieces(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.id is not None)

    @cached_property
    def openings(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.id is None)

    @cached_property
    def cover(self) -> float:
        """The pieces' area over that of the frame, which there must be."""
        pieces, frame = (
            sum(item.shape.polygon.area for item in items) for items in (self.pieces, self.openings)
        )
        return pieces / frame

    @property
    def likely_aim(self) -> Aim:
        if not self.openings:
            return "join"
        return "pack" if self.source.scale_known and 0 < self.cover < ROOMY else "fill"

    @cached_property
    def puzzle(self) -> Puzzle:
        """With its whole frame. A hint lasts for as long as its piece keeps its shape."""
        pieces = tuple(Piece(str(item.id), item.shape, item.edge_print) for item in self.pieces)
        same = {piece.id for piece in pieces if piece.shape == self.source.shapes.get(piece.id)}
        framed = bool(self.openings) == bool(self.source.frame)
        return replace(
            self.source,
            frame=tuple(item.shape for item in self.openings),
            pieces=pieces,
            placed=tuple(hint for hint in self.source.placed if framed and hint.piece in same),
            pictures=tuple(self._picture(sheet) for sheet in self.sheets if sheet.picture),
        )

    def _picture(self, sheet: Sheet) -> Picture:
        assert sheet.picture
        pieces = {str(item.id): item.seen for item in self.pieces if item.sheet is sheet}
        openings = tuple(item.seen for item in self.openings if item.sheet is sheet)
        return replace(sheet.picture, pieces=pieces, openings=sheet.picture.openings + openings)
