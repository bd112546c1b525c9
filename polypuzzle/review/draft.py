"""A puzzle as it was seen: frozen values, from which the puzzle itself follows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import shapely

from polypuzzle.model import Camera, Picture, Piece, Point, Puzzle, Ring, Shape
from polypuzzle.vision.extraction import PLAUSIBLE_COVER

Aim = Literal["fill", "pack", "join"]

ROUGHLY = 1 / 200  # of an outline's length: near enough for a label

FULL = 0.98  # the pieces' area over the frame's: with more, there is no room to spare


@dataclass(frozen=True, eq=False)
class Sheet:
    """A picture, or else the plain sheet on which the outlines from drawings are laid out.

    `camera` measures a piece that is added here. The picture keeps only those openings that cannot
    be corrected on it, as it shows but a part of them.
    """

    size: tuple[int, int]
    picture: Picture | None = None
    camera: Camera | None = None

    @property
    def name(self) -> str:
        if not self.picture:
            return "Outlines"
        page = f", page {self.picture.page + 1}" if self.picture.page else ""
        return Path(self.picture.path).name + page


@dataclass(frozen=True, eq=False)
class Item:
    """A piece or, with no `id`, an opening of the frame.

    `seen` is its outline on the sheet, and `camera` takes that to `shape`, corner for corner.
    """

    id: str | None
    sheet: Sheet
    seen: Ring
    shape: Shape
    camera: Camera
    edge_print: bytes = field(default=b"", repr=False)

    @cached_property
    def polygon(self) -> shapely.Polygon:
        """On the sheet, with its holes."""
        holes = [self.camera.pixels(np.array(hole)) for hole in self.shape.holes]
        return shapely.Polygon(np.array(self.seen), holes)

    @cached_property
    def widest(self) -> tuple[Point, float]:
        """The centre and radius of the largest circle in it, on the sheet."""
        radius = shapely.maximum_inscribed_circle(self.polygon, ROUGHLY * self.polygon.length)
        return radius.coords[0], radius.length


@dataclass(frozen=True)
class Remark:
    """A doubt about the reading, with the outline that it concerns, if it has one."""

    message: str
    sheet: Sheet | None = None
    outline: Ring = ()


@dataclass(frozen=True)
class OpenCell:
    """A cell to leave open: a point of it and its outline, both on its sheet."""

    sheet: Sheet
    point: Point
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
    def scale_known(self) -> bool:
        """A chosen frame is a silhouette, at a scale of its own, unless something ties it down."""
        if not (self.frame_chosen and self.openings):
            return self.source.scale_known
        beside = {item.sheet for item in self.openings} <= {item.sheet for item in self.pieces}
        return (beside or self.source.unit != "px") and self.cover < PLAUSIBLE_COVER[1]

    @cached_property
    def frame_scale(self) -> float:
        """What brings a chosen silhouette near enough to the pieces' size for the search."""
        if self.scale_known or not (self.frame_chosen and self.openings and self.pieces):
            return 1.0
        return 1.0 if PLAUSIBLE_COVER[0] < self.cover < PLAUSIBLE_COVER[1] else self.cover**0.5

    def frame_camera(self, opening: Item) -> Camera:
        """From an opening's sheet to the frame of `puzzle`."""
        return opening.camera.scaled(self.frame_scale)

    @property
    def likely_aim(self) -> Aim:
        """Never to pack: room to spare looks the same as pieces that are lost, or yet to come."""
        return "fill" if self.openings else "join"

    @property
    def has_room(self) -> bool:
        """Whether the pieces might be meant to fit in the frame without filling it."""
        return bool(self.openings) and self.scale_known and 0 < self.cover < FULL

    def opening_at(self, sheet: Sheet, point: Point) -> Item | None:
        inside = (o for o in self.openings if shapely.contains_xy(o.polygon, *point))
        return next((opening for opening in inside if opening.sheet is sheet), None)

    def open_cell_at(self, sheet: Sheet, point: Point) -> OpenCell | None:
        inside = (c for c in self.open_cells if shapely.contains_xy(c.polygon, *point))
        return next((cell for cell in inside if cell.sheet is sheet), None)

    @property
    def leave(self) -> list[Point]:
        """A point of each open cell, in the puzzle's plane, as `api.solve` takes them."""
        return [
            tuple(self.frame_camera(opening)(np.array([cell.point]))[0].tolist())
            for cell in self.open_cells
            if (opening := self.opening_at(cell.sheet, cell.point))
        ]

    @cached_property
    def puzzle(self) -> Puzzle:
        """With its whole frame. All that is known of a piece lasts while it keeps its shape."""
        shapes = {str(item.id): item.shape for item in self.pieces}
        same = {each.id: each for each in self.source.pieces if each.shape == shapes.get(each.id)}
        pieces = tuple(
            replace(same.get(name) or Piece(name, item.shape), edge_print=item.edge_print)
            for name, item in zip(shapes, self.pieces, strict=True)
        )
        frame = [item.shape.polygon for item in self.openings]
        framed = bool(self.openings) == bool(self.source.frame)
        return replace(
            self.source,
            frame=tuple(map(Shape.of, shapely.transform(frame, lambda xy: xy * self.frame_scale))),
            scale_known=self.scale_known,
            pieces=pieces,
            placed=tuple(hint for hint in self.source.placed if framed and hint.piece in same),
            rulings=tuple(each for each in self.source.rulings if same.keys() >= {*each.pieces}),
            pictures=tuple(self._picture(sheet) for sheet in self.sheets if sheet.picture),
        )

    def _picture(self, sheet: Sheet) -> Picture:
        assert sheet.picture
        pieces = {str(item.id): item.seen for item in self.pieces if item.sheet is sheet}
        openings = tuple(item.seen for item in self.openings if item.sheet is sheet)
        picture = replace(sheet.picture, pieces=pieces, openings=sheet.picture.openings + openings)
        return replace(picture, camera=sheet.camera) if pieces else picture
