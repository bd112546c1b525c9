"""What every report shows: the pieces as they lie, and the same pieces in the frame."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely

from polypuzzle.images import read_page
from polypuzzle.layout import spread
from polypuzzle.model import InputError, Picture, Point, Result, Ring
from polypuzzle.report import words
from polypuzzle.report.steps import Step

# Light enough for dark numbers. Red is kept for what is wrong.
PALETTE = (
    "#8ecae6", "#ffcf70", "#9fd8a3", "#f4a9b8", "#c3b1e1", "#f9b384",
    "#7fd1c7", "#e3e38a", "#a9b8f0", "#e6b8e0", "#d4bfa0", "#c4e3f3",
)  # fmt: skip
INK, BOARD, ALARM, LEFT_OVER = "#22303c", "#ddd6c8", "#d1242f", "#e4e4e4"
FLIP_MARK = "⇄"
LABEL_LETTERS = 12  # a longer id loses its middle on a picture
PICTURE_PIXELS = 2000  # along the longer side; several pictures share that many
MARGIN = 0.05  # around what a panel shows, as a share of its longer side

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Tile:
    """A piece as one panel shows it. Its corners are in the order of the piece's own."""

    piece: str
    polygon: shapely.Polygon
    colour: str
    flipped: bool = False

    @property
    def left_over(self) -> bool:
        return self.colour == LEFT_OVER

    @cached_property
    def label(self) -> str:
        text, half = words.plain(self.piece), LABEL_LETTERS // 2
        if len(text) > LABEL_LETTERS:
            text = f"{text[: half - 1]}…{text[-half:]}"
        return text + FLIP_MARK * self.flipped

    @cached_property
    def spot(self) -> tuple[Point, float]:
        """Where the label goes, and the font size that fits there, both in the panel's units."""
        radius = shapely.maximum_inscribed_circle(self.polygon, self.polygon.length / 200)
        return radius.coords[0], 1.8 * radius.length / math.hypot(0.65 * len(self.label), 1)


@dataclass(frozen=True)
class Panel:
    """`pixels`, if any, lie under the tiles, from the origin to the point `extent`."""

    title: str
    bounds: Bounds
    tiles: Sequence[Tile]
    openings: Sequence[shapely.Polygon] = ()
    holes: Sequence[shapely.Polygon] = ()
    pixels: np.ndarray | None = None
    extent: Point = (0, 0)

    @property
    def size(self) -> Point:
        left, top, right, bottom = self.bounds
        return right - left, bottom - top


def colours(result: Result, order: Sequence[Step] = ()) -> dict[str, str]:
    """A colour for each placed piece: its own, unless a neighbour in `order` has that already."""
    own = {name: number for number, name in enumerate(result.puzzle.shapes)}
    chosen = {p.piece: PALETTE[own[p.piece] % len(PALETTE)] for p in result.placements}
    for step in order:
        taken = {chosen[name] for name in step.against}
        start = own[step.piece] % len(PALETTE)
        free = (colour for colour in PALETTE[start:] + PALETTE[:start] if colour not in taken)
        chosen[step.piece] = next(free, PALETTE[start])
    return chosen


def solution(result: Result, colour: Mapping[str, str]) -> Panel:
    puzzle = result.puzzle
    tiles = [
        Tile(p.piece, p.polygon(puzzle.shapes[p.piece]), colour[p.piece], p.flipped)
        for p in result.placements
    ]
    openings = [opening.polygon for opening in puzzle.frame]
    return Panel(
        "The frame" if openings else "Joined",
        _bounds([*openings, *(tile.polygon for tile in tiles)]),
        tiles,
        openings,
        [hole.polygon for hole in result.open],
    )


def sources(result: Result, colour: Mapping[str, str]) -> list[Panel]:
    """Each picture that shows pieces, then a tray of the pieces that no picture shows."""
    flipped = {placement.piece for placement in result.placements if placement.flipped}
    unseen = dict(result.puzzle.shapes)

    def tile(name: str, polygon: shapely.Polygon) -> Tile:
        return Tile(name, polygon, colour.get(name, LEFT_OVER), name in flipped)

    def seen_first(name: str, ring: Ring) -> bool:
        whole = name in unseen and len(ring) == len(unseen[name].outline)
        return whole and shapely.Polygon(ring).area > 0 and bool(unseen.pop(name))

    pictures = [picture for picture in result.puzzle.pictures if picture.pieces]
    panels = []
    for picture in pictures:
        rings = {name: ring for name, ring in picture.pieces.items() if seen_first(name, ring)}
        if tiles := [tile(name, shapely.Polygon(ring)) for name, ring in rings.items()]:
            panels.append(_photo(picture, tiles, round(PICTURE_PIXELS / len(pictures) ** 0.5)))
    if unseen:
        laid = spread([shape.polygon for shape in unseen.values()])
        panels.append(Panel("The pieces", _bounds(laid), list(map(tile, unseen, laid))))
    return panels


def _photo(picture: Picture, tiles: Sequence[Tile], max_side: int) -> Panel:
    title = Path(picture.path).name + (f", page {picture.page + 1}" if picture.page else "")
    bounds = _bounds([tile.polygon for tile in tiles])
    try:
        pixels = read_page(picture.path, picture.page, max_side).pixels
    except InputError:
        return Panel(f"{title} (not found)", bounds, tiles)
    if not math.isclose(np.divide(*pixels.shape[1::-1]), np.divide(*picture.size), rel_tol=0.02):
        return Panel(f"{title} (has changed)", bounds, tiles)
    left, top, right, bottom = np.clip(bounds, 0, picture.size * 2)
    if left < right and top < bottom:
        bounds = left, top, right, bottom
    return Panel(title, bounds, tiles, pixels=pixels, extent=picture.size)


def _bounds(polygons: Sequence[shapely.Polygon]) -> Bounds:
    left, top, right, bottom = shapely.total_bounds(polygons) if polygons else (0, 0, 1, 1)
    margin = MARGIN * max(right - left, bottom - top)
    return left - margin, top - margin, right + margin, bottom + margin
