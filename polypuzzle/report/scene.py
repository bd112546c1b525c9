"""What reports are drawn from: panels of coloured, labelled tiles."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely.ops import substring

from polypuzzle.geometry import straightened
from polypuzzle.model import Joint, Point, Result
from polypuzzle.report import words
from polypuzzle.report.labels import labels
from polypuzzle.report.prints import Bounds, Raster
from polypuzzle.report.steps import Step

# Light enough for dark numbers. Red is kept for what is wrong.
PALETTE = (
    "#8ecae6", "#ffcf70", "#9fd8a3", "#f4a9b8", "#c3b1e1", "#f9b384",
    "#7fd1c7", "#e3e38a", "#a9b8f0", "#e6b8e0", "#d4bfa0", "#c4e3f3",
)  # fmt: skip
INK, FAINT, BOARD, ALARM, LEFT_OVER = "#22303c", "#5b6770", "#ddd6c8", "#d1242f", "#e4e4e4"
UNSURE = "#b000c8"  # unlike any of those, and rare in a print
FLIP_MARK = "⇄"
MARGIN = 0.05  # around what a panel shows, as a share of its longer side
DETAIL = (0.005, 0.0005)  # what is finer than these shares of its piece and its panel is not drawn
CENTRAL = 0.7  # a label is at its piece's centre, if that has this share of the most room
SEAM_REACH = 0.03  # of the smaller piece's size: so near the other, an outline is their seam

Box = tuple[float, float, float, float]  # left, top, width, height


@dataclass(frozen=True)
class Tile:
    """A piece as one panel shows it, on top of its own print if it is `printed`.

    The corners of `exact` are in the order of the piece's own. `scan` is the letter of the picture
    to look for it in, where there are several.
    """

    piece: str
    name: str
    exact: shapely.Polygon
    panel_side: float
    colour: str
    flipped: bool = False
    printed: bool = False
    scan: str = ""

    @property
    def left_over(self) -> bool:
        return self.colour == LEFT_OVER

    @property
    def label(self) -> str:
        return self.name + FLIP_MARK * self.flipped

    @cached_property
    def polygon(self) -> shapely.Polygon:
        """The outline, with only the corners that can be seen."""
        slack = min(DETAIL[0] * math.sqrt(self.exact.area), DETAIL[1] * self.panel_side)
        return straightened(self.exact, slack)

    @cached_property
    def spot(self) -> tuple[Point, float]:
        """Where the label goes, and the font size that fits there, both in the panel's units."""
        radius = shapely.maximum_inscribed_circle(self.polygon, self.polygon.length / 200)
        central = shapely.shortest_line(self.polygon.centroid, self.polygon.boundary)
        if central.length > CENTRAL * radius.length and self.polygon.covers(central.centroid):
            radius = central
        return radius.coords[0], 1.8 * radius.length / math.hypot(0.65 * len(self.label), 1)


@dataclass(frozen=True)
class Seam:
    """Where the two pieces of an unsure joint meet, as lines shaped (n, 2)."""

    joint: Joint
    lines: Sequence[np.ndarray]


@dataclass(frozen=True)
class Panel:
    """`raster`, if any, lies under the tiles, and `ground` is the finished picture in it, alone.

    `groups` has the bounds of each of several groups.
    """

    title: str
    bounds: Bounds
    tiles: Sequence[Tile]
    openings: Sequence[shapely.Polygon] = ()
    holes: Sequence[shapely.Polygon] = ()
    raster: Raster | None = None
    groups: Sequence[Bounds] = ()
    seams: Sequence[Seam] = ()
    ground: Raster | None = None

    @property
    def size(self) -> Point:
        left, top, right, bottom = self.bounds
        return right - left, bottom - top

    @property
    def board(self) -> list[shapely.Polygon]:
        """What lies around the openings."""
        if not self.openings:
            return []
        return list(shapely.get_parts(shapely.box(*self.bounds) - shapely.union_all(self.openings)))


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


def panel(
    title: str,
    result: Result,
    colour: Mapping[str, str],
    name: Mapping[str, str],
    polygons: Mapping[str, shapely.Polygon],
    openings: Sequence[shapely.Polygon] = (),
) -> Panel:
    """A panel that shows `polygons`, by piece, and `openings`."""
    flipped = {placement.piece for placement in result.placements if placement.flipped}
    left, top, right, bottom = bounds = around([*openings, *polygons.values()])
    side = max(right - left, bottom - top)
    tiles = [
        Tile(piece, name[piece], polygon, side, colour.get(piece, LEFT_OVER), piece in flipped)
        for piece, polygon in polygons.items()
    ]
    return Panel(title, bounds, tiles, openings)


def solution(result: Result, colour: Mapping[str, str]) -> Panel:
    puzzle = result.puzzle
    placed = {p.piece: p.polygon(puzzle.shapes[p.piece]) for p in result.placements}
    openings = [opening.polygon for opening in puzzle.frame]
    title = "The frame" if openings else "Joined"
    shown = panel(title, result, colour, labels(puzzle.shapes), placed, openings)
    if puzzle.reference:
        whole = [shapely.box(*puzzle.reference.bounds), *placed.values()]
        shown = replace(shown, title="The picture", bounds=around(whole))
    tiles = {tile.piece: tile for tile in shown.tiles}
    seams = [
        Seam(joint, _meeting([tiles[name].polygon for name in joint.pieces], result.tolerance))
        for joint in words.unsure_joints(result)
        if tiles.keys() >= {*joint.pieces}
    ]
    return replace(shown, holes=[hole.polygon for hole in result.open], seams=seams)


def _meeting(pair: Sequence[shapely.Polygon], tolerance: float) -> list[np.ndarray]:
    one, other = pair
    size = math.sqrt(min(one.area, other.area))
    reach = one.distance(other) + SEAM_REACH * size + tolerance / 2
    along = shapely.get_parts(one.boundary & other.buffer(reach, 2))
    lines = shapely.line_merge(shapely.multilinestrings(along[shapely.length(along) > 0]))
    # Each line runs on round the corner, for as far as the reach.
    ends = [(line, min(reach, line.length / 3)) for line in shapely.get_parts(lines)]
    return [shapely.get_coordinates(substring(line, end, -end)) for line, end in ends]


def around(polygons: Sequence[shapely.Polygon]) -> Bounds:
    left, top, right, bottom = shapely.total_bounds(polygons) if polygons else (0, 0, 1, 1)
    margin = MARGIN * max(right - left, bottom - top)
    return left - margin, top - margin, right + margin, bottom + margin


def grid(panels: Sequence[Panel], side: float, gap: float) -> list[Box]:
    """Boxes for the panels, in rows that are `gap` apart, as large as a square of `side` allows."""
    if not panels:
        return []
    aspect = float(np.median([each.size[0] / each.size[1] for each in panels]))

    def height(columns: int) -> float:
        rows = math.ceil(len(panels) / columns)
        return min(((side + gap) / columns - gap) / aspect, (side + gap) / rows - gap)

    columns = max(range(1, len(panels) + 1), key=height)
    down = height(columns)
    across = (side + gap) / columns - gap if len(panels) > 1 else down * aspect
    boxes = []
    for index, each in enumerate(panels):
        (row, column), (width, tall) = divmod(index, columns), each.size
        scale = min(across / width, down / tall)
        boxes.append((column * (across + gap), row * (down + gap), scale * width, scale * tall))
    return boxes
