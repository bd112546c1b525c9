"""The assembly guide: one HTML page that needs no other file."""

import base64
import hashlib
import io
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import jinja2
import numpy as np
import shapely
from PIL import Image

from polypuzzle.model import Point, Result
from polypuzzle.report import prints, scene, words
from polypuzzle.report.assembly import assemble, offer_to_turn
from polypuzzle.report.scene import Box, Panel, Tile
from polypuzzle.report.steps import Step

# Drawings are in whole units, which are short to write. The smallest piece is PIECE_UNITS wide,
# while the drawing's side stays within SIDE_UNITS: browsers draw extreme scales badly.
PIECE_UNITS, SIDE_UNITS = 250, (4_000, 200_000)
LABEL = (0.2, 0.042)  # the smallest label as a share of its tile's size, the largest of the side
SHEET_GAP = 0.1  # between scans, as a share of the room for each
TABLE_PIXELS = 1.5  # for all the scans, times the budget for the pieces' faces
MOST_NEIGHBOURS = 3
SEAM = 0.1  # of a piece's size: half of the widest gap that is drawn closed


def render(result: Result, captions: Sequence[tuple[str, Point]] = ()) -> bytes:
    """`captions` are written on the frame, as a calendar's days are. It is then not turned."""
    assembly = assemble(result)
    result = assembly.result
    pieces = [*(step.piece for step in assembly.steps), *result.unplaced]
    page = _templates().get_template("guide.html")
    return page.render(
        result=result,
        steps=assembly.steps,
        numbers={piece: number for number, piece in enumerate(pieces)},
        table=_arrange(assembly.sources, TABLE_PIXELS * prints.pixel_budget(len(pieces))),
        frame=_arrange([assembly.solution]),
        lies_in={
            tile.piece: panel.title
            for panel in assembly.sources
            for tile in panel.tiles
            if len(assembly.sources) > 1
        },
        printed=assembly.printed,
        turned=assembly.turned,
        offer_turn="" if captions else offer_to_turn(result),
        captions=captions,
        ground=[]
        if result.puzzle.frame or assembly.solution.ground
        else _ground(assembly.solution),
        digest=hashlib.sha256(repr((assembly.steps, result.placements)).encode()).hexdigest()[:16],
        numeric=all(piece.isascii() and piece.isdigit() for piece in pieces),
        policy=_policy(),
    ).encode()


def _ground(solution: Panel) -> list[shapely.Polygon]:
    """The shape of each joined group, without its seams, to find a piece's place by."""
    polygons = [tile.polygon for tile in solution.tiles]
    reach = SEAM * math.sqrt(np.median(shapely.area(polygons))) if polygons else 0
    rough = shapely.buffer(shapely.simplify(polygons, reach / 2), reach, join_style="bevel")
    whole = shapely.union_all(rough).buffer(-reach, join_style="mitre")
    return [part for part in shapely.get_parts(whole) if not part.is_empty]


@cache
def _policy() -> str:
    """The Content-Security-Policy of every guide: its own script, style and pictures only."""

    def source(name: str) -> str:
        digest = hashlib.sha256(_templates().get_template(name).render().encode()).digest()
        return f"'sha256-{base64.b64encode(digest).decode()}'"

    style, script = source("guide.css"), f"{source('veil.js')} {source('guide.js')}"
    return f"default-src 'none'; img-src data:; style-src {style}; script-src {script}"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("polypuzzle.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"plain": words.plain, "turn": _turn, "against": _against}
    templates.globals |= {"words": words, "scene": scene}
    return templates


class DrawnPanel:
    """A panel in its box of a drawing, whose longer side is `side`."""

    def __init__(self, panel: Panel, box: Box, side: float, pixels: float) -> None:
        self.panel, self.side, self.pixels = panel, side, pixels
        self.box = np.round(np.multiply(box, side)).astype(int)
        self.scale = box[2] * side / panel.size[0]

    def point(self, points: object) -> np.ndarray:
        units = (np.asarray(points) - self.panel.bounds[:2]) * self.scale
        return np.round(units).astype(int) + self.box[:2]

    def line(self, points: np.ndarray) -> str:
        corners = self.point(points)
        moves = " ".join(map(str, np.diff(corners, axis=0).ravel().tolist()))
        return f"M{corners[0, 0]} {corners[0, 1]}l{moves.replace(' -', '-')}"

    def path(self, polygon: shapely.Polygon) -> str:
        rings = shapely.get_rings(shapely.orient_polygons(polygon))
        return "".join(self.line(shapely.get_coordinates(ring)[:-1]) + "z" for ring in rings)

    def font(self, tile: Tile, may_flip: bool = False) -> int:
        """The size of a tile's label, with room for a flip mark if it `may_flip`."""
        tile = replace(tile, flipped=True) if may_flip and not tile.flipped else tile
        least = LABEL[0] * tile.polygon.area**0.5 * min(1, 4 / len(tile.label or " "))
        size = self.scale * (1.2 * least if tile.printed else max(tile.spot[1], least))
        return math.ceil(min(size, LABEL[1] * self.side))

    def jpeg(self, raster: prints.Raster) -> str:
        """A data address of the pixels alone, without the camera's record of time and place."""
        height, width = raster.pixels.shape[:2]
        shrink, buffer = min(1, math.sqrt(self.pixels / (width * height))), io.BytesIO()
        pixels = raster.resized(shrink * width, shrink * height)
        Image.fromarray(pixels).save(buffer, "JPEG", quality=80, optimize=True)
        return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


class Arranged(NamedTuple):
    """Sheets in one drawing, the room above each, and the usual size of a piece and a label."""

    sheets: list[DrawnPanel]
    width: int
    height: int
    gap: int
    piece: int
    font: int


def _arrange(panels: Sequence[Panel], pixels: float = math.inf) -> Arranged:
    """`panels` in rows, with at most `pixels` in all."""
    gap = SHEET_GAP / math.sqrt(len(panels)) if len(panels) > 1 else 0
    boxes = [(x, y + gap, width, height) for x, y, width, height in scene.grid(panels, 1, gap)]
    sizes = [
        math.sqrt(tile.polygon.area) * box[2] / panel.size[0]
        for panel, box in zip(panels, boxes, strict=True)
        for tile in panel.tiles
    ] or [1]
    side = float(np.clip(PIECE_UNITS / min(sizes), *SIDE_UNITS))
    sheets = [
        DrawnPanel(panel, box, side, pixels * max(1, len(panel.tiles)) / len(sizes))
        for panel, box in zip(panels, boxes, strict=True)
    ]
    fonts = [sheet.font(tile) for sheet in sheets for tile in sheet.panel.tiles] or [1]
    far = np.max([(1, 1), *(sheet.box[:2] + sheet.box[2:] for sheet in sheets)], axis=0)
    usual = side * np.median(sizes), np.median(fonts)
    return Arranged(sheets, *map(math.ceil, (*far, gap * side, *usual)))


def _turn(step: Step, turned_over: bool = False) -> str:
    degrees = round(-step.turn if turned_over else step.turn) % 360
    way = f"{degrees}° clockwise" if degrees <= 180 else f"{360 - degrees}° anticlockwise"
    if step.flipped != turned_over:
        return "Flip it left to right" + (f", then turn it {way}." if degrees else ".")
    if step.is_part and not (step.against or step.on_frame):
        return f"Leave it where it is; it is shown turned {way}." if degrees else "Leave it there."
    return f"Turn it {way}." if degrees else "Keep it as it lies."


def _against(step: Step) -> str:
    names = ["the frame"] * step.on_frame
    names += [f"piece {words.plain(name)}" for name in step.against[:MOST_NEIGHBOURS]]
    if step.is_part and not names:
        return "It is already assembled. Start from it."
    if not names:
        return f"It starts group {step.group}." if step.group else "Put it where it is shown."
    text = "It is already assembled. " * step.is_part + f"Put it against {_listed(names)}."
    if guessed := [f"piece {words.plain(name)}" for name in step.unsure]:
        text += f" That it joins {_listed(guessed)} is a guess."
    return text


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
