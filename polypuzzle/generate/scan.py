"""Synthetic flatbed scans of a puzzle, whose true corners are known."""

import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely

from polypuzzle.files import PathLike, numbered, write_whole
from polypuzzle.generate.painting import LOOKS, paint
from polypuzzle.generate.printing import Print
from polypuzzle.generate.wear import random_source
from polypuzzle.layout import board, spread
from polypuzzle.model import InputError, Placement, Puzzle, Ring, Shape

SCAN_SUFFIXES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
USUAL_DPI = 150
USUAL_PIXELS = 40e6  # a large puzzle's dpi is lowered to stay under this
MOST_PIXELS = 100e6
LONGEST_SIDE = 32_000  # pixels
MARGIN = 10.0  # mm
PAGE_PIECES = 30  # about what a flatbed holds
ASKEW = -3, 3  # degrees; nobody lays a frame down straight
JPEG_QUALITY = 88  # with the faint ringing that a scanner's own files have


@dataclass(frozen=True)
class Scan:
    """RGB pixels, and the true outlines in them. The first pixel spans 0 to 1 each way."""

    pixels: np.ndarray
    dpi: float | None
    pieces: Mapping[str, Ring]
    openings: tuple[Ring, ...]

    def save(self, path: PathLike) -> None:
        """Write a PNG or JPEG file that records any dpi."""
        from PIL import Image

        kind = SCAN_SUFFIXES.get(Path(path).suffix.lower())
        if kind is None:
            raise InputError(f"{path}: a scan's name must end in {', '.join(SCAN_SUFFIXES)}.")
        data = io.BytesIO()
        picture = Image.fromarray(self.pixels)
        scale = {"dpi": (self.dpi, self.dpi)} if self.dpi else {}
        picture.save(data, kind, quality=JPEG_QUALITY, compress_level=1, **scale)
        write_whole(path, data.getvalue())


def render_scan(
    puzzle: Puzzle,
    *,
    part: Literal["all", "frame", "pieces"] = "all",
    look: str = "wood",
    dpi: float | None = None,
    seed: int = 0,
    printed: Print | None = None,
) -> Scan:
    """The frame and the loose pieces of a puzzle in mm, as a scanner would show them.

    `look` is one of LOOKS. The picture has grain, shadows, dust, uneven light, blur and noise.
    Pieces that lie face up bear their part of what is `printed`.
    """
    if look not in LOOKS:
        raise InputError(f"there is no look {look!r}. Choose from {', '.join(LOOKS)}.")
    rng = random_source(seed)
    boards = []
    if puzzle.frame and part != "pieces":
        askew = Placement("", False, rng.uniform(*ASKEW), (0, 0))
        openings = [askew.polygon(opening) for opening in puzzle.frame]
        outer = askew.polygon(Shape.of(board(puzzle.frame)))
        boards = [outer, *openings]
    shapes = puzzle.shapes if part != "frame" else {}
    pieces = spread([shape.polygon for shape in shapes.values()], boards[0] if boards else None)
    if not boards and not pieces:
        raise InputError("the puzzle has nothing to scan.")

    low, high = np.reshape(shapely.total_bounds(boards + pieces), (2, 2))
    inches = (high - low + 2 * MARGIN) / 25.4
    if dpi is None:
        dpi = max(1, min(USUAL_DPI, math.floor(math.sqrt(USUAL_PIXELS / inches.prod()))))
    most = math.floor(min(math.sqrt(MOST_PIXELS / inches.prod()), LONGEST_SIDE / max(inches)))
    if not 1 <= dpi <= most:
        advice = f"Use from 1 to {most:,}." if most else "It is too large to scan."
        raise InputError(f"cannot draw this puzzle at {dpi:g} dpi. {advice}")
    scale = dpi / 25.4
    boards, pieces = (
        [shapely.transform(polygon, lambda xy: (xy - low + MARGIN) * scale) for polygon in group]
        for group in (boards, pieces)
    )
    frame = boards[0].difference(shapely.union_all(boards[1:])) if boards else None
    width, height = np.ceil(inches * dpi).astype(int)
    faces = [
        printed.face(name, piece, scale) if printed else None
        for name, piece in zip(shapes, pieces, strict=True)
    ]
    colours = replace(LOOKS[look], lid=printed.card) if printed else LOOKS[look]
    return Scan(
        paint(frame, zip(pieces, faces, strict=True), (width, height), scale, colours, rng),
        dpi,
        dict(zip(shapes, map(_outline, pieces), strict=True)),
        tuple(map(_outline, boards[1:])),
    )


def render_pages(
    puzzle: Puzzle, *, seed: int = 0, dpi: float | None = None, **scan: Any
) -> Iterator[Scan]:
    """Scans of the frame, and then of the pieces a few at a time, as `page_names` names them."""
    yield render_scan(puzzle, part="frame", seed=seed, **scan)  # at a dpi that suits its size
    for start in range(0, len(puzzle.pieces), PAGE_PIECES):
        some = replace(puzzle, frame=(), pieces=puzzle.pieces[start : start + PAGE_PIECES])
        yield render_scan(some, seed=seed + start + 1, dpi=dpi, **scan)


def page_names(path: str, pieces: int) -> list[str]:
    """For `scan.jpg`: `scan-frame.jpg`, `scan-01.jpg`, `scan-02.jpg` and so on."""
    count, whole = math.ceil(pieces / PAGE_PIECES), Path(path)
    frame = str(whole.with_stem(f"{whole.stem}-frame"))
    return [frame, *(numbered(path, page + 1, count) for page in range(count))]


def _outline(polygon: shapely.Polygon) -> Ring:
    return tuple(polygon.exterior.coords[:-1])
