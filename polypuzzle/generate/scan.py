"""Synthetic flatbed scans of a puzzle, whose true corners are known."""

import colorsys
import io
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.files import PathLike, write_whole
from polypuzzle.generate.printing import Face, Print
from polypuzzle.generate.wear import random_source
from polypuzzle.layout import board, spread
from polypuzzle.model import InputError, Placement, Puzzle, Ring, Shape

SCAN_SUFFIXES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
USUAL_DPI = 150
USUAL_PIXELS = 40e6  # a large puzzle's dpi is lowered to stay under this
MOST_PIXELS = 100e6
LONGEST_SIDE = 32_000  # pixels
MARGIN = 10.0  # mm
SHADOW = 0.5  # mm
PAGE_PIECES = 30  # about what a flatbed holds


@dataclass(frozen=True)
class Look:
    lid: tuple[int, int, int]
    board: tuple[int, int, int]
    grain: float  # how much the brightness of the material varies
    painted: bool = False


LOOKS = {
    "wood": Look(lid=(26, 27, 30), board=(203, 163, 112), grain=0.05),
    "card": Look(lid=(238, 238, 233), board=(52, 60, 84), grain=0.02),
    "painted": Look(lid=(238, 238, 233), board=(150, 108, 66), grain=0.03, painted=True),
}


@dataclass(frozen=True)
class Scan:
    """RGB pixels, and the true outlines in them. The first pixel spans 0 to 1 each way."""

    pixels: np.ndarray
    dpi: float
    pieces: Mapping[str, Ring]
    openings: tuple[Ring, ...]

    def save(self, path: PathLike) -> None:
        """Write a PNG or JPEG file that records the dpi."""
        from PIL import Image

        kind = SCAN_SUFFIXES.get(Path(path).suffix.lower())
        if kind is None:
            raise InputError(f"{path}: a scan's name must end in {', '.join(SCAN_SUFFIXES)}.")
        data = io.BytesIO()
        picture = Image.fromarray(self.pixels)
        picture.save(data, kind, dpi=(self.dpi, self.dpi), quality=88, compress_level=1)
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
        askew = Placement("", False, rng.uniform(-3, 3), (0, 0))  # nobody lays it down straight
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
    if not (
        dpi >= 1 and inches.prod() * dpi**2 <= MOST_PIXELS and max(inches) * dpi < LONGEST_SIDE
    ):
        raise InputError(f"cannot draw this puzzle at {dpi:g} dpi. Use from 1 up to a lower dpi.")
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
        _paint(frame, zip(pieces, faces, strict=True), (width, height), scale, colours, rng),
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
    tags = ["frame", *(str(page + 1).zfill(max(2, len(str(count)))) for page in range(count))]
    return [str(whole.with_stem(f"{whole.stem}-{tag}")) for tag in tags]


def _outline(polygon: shapely.Polygon) -> Ring:
    return tuple(polygon.exterior.coords[:-1])


def _paint(
    frame: shapely.Geometry | None,
    pieces: Iterable[tuple[shapely.Polygon, Face | None]],
    size: tuple[int, int],
    scale: float,
    look: Look,
    rng: Generator,
) -> np.ndarray:
    """`scale` is in pixels a millimetre."""
    import cv2

    width, height = size
    pixels = np.full((height, width, 3), look.lid, np.uint8)
    for x, y in rng.integers(size, size=(int(width * height / scale**2 / 4000), 2)):
        dust = round(rng.uniform(0.05, 0.2) * scale)
        cv2.circle(pixels, (int(x), int(y)), dust, (130, 126, 120), cv2.FILLED, cv2.LINE_AA)
    if frame is not None:
        _lay(pixels, frame, look.board, look.grain, scale, rng)
    for piece, face in pieces:
        paint = 255 * np.array(colorsys.hsv_to_rgb(rng.random(), 0.75, rng.uniform(0.6, 0.85)))
        colour = paint if look.painted else np.multiply(look.board, rng.uniform(0.92, 1.05))
        _lay(pixels, piece, face or tuple(colour), 0 if face else look.grain, scale, rng)
    cv2.GaussianBlur(pixels, (0, 0), 0.7, dst=pixels)
    lamp = 1 - 0.1 * (np.linspace(-1, 1, width) + rng.uniform(-0.3, 0.3)) ** 2
    for top in range(0, height, 256):  # in bands, to spare memory
        band = pixels[top : top + 256]
        noise = 2 * rng.standard_normal((*band.shape[:2], 1), np.float32)
        band[:] = (band * lamp.astype(np.float32)[:, None] + noise + 0.5).clip(0, 255)
    return pixels


def _lay(
    pixels: np.ndarray,
    thing: shapely.Geometry,
    colour: tuple[float, ...] | Face,
    grain: float,
    scale: float,
    rng: Generator,
) -> None:
    """Draw one piece or the frame, with its shadow and its own direction of grain."""
    import cv2

    pad = 4 * SHADOW * scale
    left, top, right, bottom = np.add(thing.bounds, (-pad, -pad, pad + 1, pad + 1)).astype(int)
    patch = pixels[top:bottom, left:right]
    size = patch.shape[1::-1]
    cover = _coverage(shapely.transform(thing, lambda xy: xy - (left, top)), *size)

    fall = np.array([[1, 0, 0.3 * SHADOW * scale], [0, 1, SHADOW * scale]])
    shadow = cv2.GaussianBlur(cv2.warpAffine(cover, fall, size), (0, 0), SHADOW * scale)
    angle = rng.uniform(0, math.pi)
    along = np.array([math.cos(angle), math.sin(angle)]) / scale / 15
    across = np.array([-math.sin(angle), math.cos(angle)]) / scale / 0.6
    fibres = cv2.warpAffine(
        rng.standard_normal((256, 256), np.float32),
        np.array([[*along, 0], [*across, 0]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_WRAP,
    )
    beneath, face = (1 - cover) * (1 - 0.25 * shadow), cover * (1 + grain * fibres)
    levels = colour(left, top, *size) if callable(colour) else np.array(colour, np.float32)
    patch[:] = (patch * beneath[..., None] + levels * face[..., None] + 0.5).clip(0, 255)


def _coverage(thing: shapely.Geometry, width: int, height: int) -> np.ndarray:
    """The share of each pixel that `thing` covers. Agg measures it exactly; OpenCV draws fat."""
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.path import Path as Outline
    from matplotlib.transforms import IdentityTransform

    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(thing)))
    outline = Outline.make_compound_path(*(Outline(ring.coords, closed=True) for ring in rings))
    outline.should_simplify = False
    renderer = RendererAgg(width, height, 72)
    pen = renderer.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    renderer.draw_path(pen, outline, IdentityTransform(), (0, 0, 0, 1))
    return np.asarray(renderer.buffer_rgba())[::-1, :, 3].astype(np.float32) / 255
