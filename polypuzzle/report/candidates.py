"""The answer to a question, lit up on the user's own photos. Nothing else in them is marked."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

from polypuzzle.images import encoded, has_shape, read_page
from polypuzzle.model import Candidate, InputError, Puzzle
from polypuzzle.report import FINISHED, words
from polypuzzle.report.scene import INK

LIT, SEAM = "#ffe600", "#ff2fb0"  # which stand out from a dimmed photo, and from each other
DIM = 0.4  # the light that is left to the rest of a photo
SIDE, WIDTH = 1800, 3600  # pixels at most: of one photo, and of a row of them
PEN, FONT = 1 / 500, 1 / 55  # of a photo's longer side
GUTTER = 8  # pixels


class Light(NamedTuple):
    """In the pixels of a file's page: the rings of a piece or of its place, or else a seam."""

    path: str
    page: int
    size: tuple[int, int]
    rank: int  # of the candidate, from 1
    rings: list[np.ndarray]
    is_seam: bool = False


def lights(puzzle: Puzzle, candidates: Sequence[Candidate], places: bool) -> Iterator[Light]:
    """Each candidate where it lies or, with `places`, where it would go; and its seam."""
    shown = {name: picture for picture in puzzle.pictures[::-1] for name in picture.pieces}

    def on(name: str, rank: int, rings: Sequence[object], is_seam: bool = False) -> list[Light]:
        if not (picture := shown.get(name)):
            return []
        pixels = [puzzle.camera_of(name).pixels(np.array(ring)) for ring in rings]
        return [Light(picture.path, picture.page, picture.size, rank, pixels, is_seam)]

    for rank, each in enumerate(candidates, 1):
        rings = puzzle.shapes[each.piece].rings
        placed = [each.placement.move(ring) for ring in rings]
        if each.beside is None and (box := puzzle.reference):
            yield Light(
                box.path,
                0,
                box.camera.size,
                rank,
                [box.camera.pixels(np.array(ring)) for ring in placed],
            )
        if each.beside is None:
            continue
        yield from on(each.beside, rank, placed) if places else on(each.piece, rank, rings)
        for name, spots in zip((each.beside, each.piece), np.transpose(each.seam), strict=True):
            yield from on(name, rank, [puzzle.shapes[name].points(spots)], is_seam=True)


def render(puzzle: Puzzle, candidates: Sequence[Candidate], places: bool, suffix: str) -> bytes:
    """The photos that have a candidate, side by side. With none, the first says so."""
    if not puzzle.pictures:
        raise InputError("no piece is from a scan or a photo, so there is nothing to draw on.")
    every = list(lights(puzzle, candidates, places))
    first = puzzle.pictures[0]
    pages = [*dict.fromkeys(light[:3] for light in every)] or [(first.path, first.page, first.size)]
    columns = math.ceil(math.sqrt(len(pages)))
    panels = [_panel(*page, min(SIDE, WIDTH // columns), candidates, every) for page in pages]
    width, height = np.max([panel.size for panel in panels], axis=0) + GUTTER
    rows = math.ceil(len(panels) / columns)
    sheet = Image.new("RGB", (columns * width - GUTTER, rows * height - GUTTER), "white")
    for index, panel in enumerate(panels):
        sheet.paste(panel, (index % columns * width, index // columns * height))
    return encoded(np.asarray(sheet), suffix, FINISHED)  # so that the next question may replace it


def _panel(
    path: str,
    page: int,
    size: tuple[int, int],
    side: int,
    candidates: Sequence[Candidate],
    every: Sequence[Light],
) -> Image.Image:
    if not has_shape(pixels := read_page(path, page, side).pixels, size):
        raise InputError(f"{path} has changed since it was read. Read the puzzle again.")
    photo = Image.fromarray(pixels)
    scale, pen = photo.width / size[0], math.ceil(PEN * max(photo.size))
    own = [light for light in every if light[:2] == (path, page)]
    shapes = [(light.rank, light.rings) for light in own[::-1] if not light.is_seam]
    mask = Image.new("1", photo.size)
    for _, rings in shapes:
        ImageDraw.Draw(mask).polygon((rings[0] * scale).ravel().tolist(), fill=1)
    panel = Image.composite(photo, ImageEnhance.Brightness(photo).enhance(DIM), mask)
    draw = ImageDraw.Draw(panel)
    for ring in (ring for _, rings in shapes for ring in rings):
        draw.line((np.vstack([ring, ring[:1]]) * scale).ravel().tolist(), LIT, pen, "curve")
    for spot in (spot for light in own if light.is_seam for spot in light.rings[0]):
        draw.circle((spot * scale).tolist(), 1.3 * pen, SEAM)
    font = ImageFont.load_default(max(12, FONT * max(photo.size)))

    def tag(x: float, y: float, text: str) -> None:
        left, top, right, bottom = draw.textbbox((0, 0), text, font, "ms")
        x, y = np.clip(x, pen - left, photo.width - right - pen), max(y - 3 * pen, pen - top)
        draw.rectangle((x + left - pen, y + top - pen, x + right + pen, y + bottom + pen), LIT)
        draw.text((x, y), text, INK, font, "ms")

    for rank, rings in shapes:
        left, top, right, _ = np.multiply(shapely.Polygon(rings[0]).bounds, scale)
        tag((left + right) / 2, top, f"{rank}: {words.odds(candidates[rank - 1])}")
    if not candidates:
        tag(photo.width / 2, 0, "Nothing fits")
    return panel
