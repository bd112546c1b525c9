"""The pixels of a synthetic scan: grain, shadows, dust, uneven light, blur and noise."""

import colorsys
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.generate.printing import Face

SHADOW, SHADE = 0.5, 0.25  # how far a shadow falls, in mm, and the share of the light that it takes
FIBRE = 15, 0.6  # mm along the grain and across it
DUST_EVERY = 4000  # square mm for each speck
FALL_OFF = 0.1  # the share of the light that is lost at the ends of the lamp
BLUR, NOISE = 0.7, 2  # standard deviations, in pixels and in levels
SHADOW_SLANT = 0.3  # how far it falls across, for each length that it falls down
DUST_RADIUS, DUST_COLOUR = (0.05, 0.2), (130, 126, 120)  # mm; a grey that shows on any lid
PAINT_SATURATION, PAINT_VALUE = 0.75, (0.6, 0.85)  # vivid, and darker than a white lid
BOARD_SHADES = 0.92, 1.05  # times its colour, from one piece to the next
LAMP_SHIFT = -0.3, 0.3  # of half the width: where the lamp is brightest
GRAIN_TILE = 256  # fibres each way, before the grain repeats
BAND = 256  # rows that are lit at a time, to spare memory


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


def paint(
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
    for x, y in rng.integers(size, size=(int(width * height / scale**2 / DUST_EVERY), 2)):
        dust = round(rng.uniform(*DUST_RADIUS) * scale)
        cv2.circle(pixels, (int(x), int(y)), dust, DUST_COLOUR, cv2.FILLED, cv2.LINE_AA)
    if frame is not None:
        _lay(pixels, frame, look.board, look.grain, scale, rng)
    for piece, face in pieces:
        hue, value = rng.random(), rng.uniform(*PAINT_VALUE)
        vivid = 255 * np.array(colorsys.hsv_to_rgb(hue, PAINT_SATURATION, value))
        colour = vivid if look.painted else np.multiply(look.board, rng.uniform(*BOARD_SHADES))
        _lay(pixels, piece, face or tuple(colour), 0 if face else look.grain, scale, rng)
    cv2.GaussianBlur(pixels, (0, 0), BLUR, dst=pixels)
    lamp = 1 - FALL_OFF * (np.linspace(-1, 1, width) + rng.uniform(*LAMP_SHIFT)) ** 2
    for top in range(0, height, BAND):
        band = pixels[top : top + BAND]
        noise = NOISE * rng.standard_normal((*band.shape[:2], 1), np.float32)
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

    fall = np.array([[1, 0, SHADOW_SLANT * SHADOW * scale], [0, 1, SHADOW * scale]])
    shadow = cv2.GaussianBlur(cv2.warpAffine(cover, fall, size), (0, 0), SHADOW * scale)
    angle = rng.uniform(0, math.pi)
    along = np.array([math.cos(angle), math.sin(angle)]) / scale / FIBRE[0]
    across = np.array([-math.sin(angle), math.cos(angle)]) / scale / FIBRE[1]
    fibres = cv2.warpAffine(
        rng.standard_normal((GRAIN_TILE, GRAIN_TILE), np.float32),
        np.array([[*along, 0], [*across, 0]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_WRAP,
    )
    beneath, face = (1 - cover) * (1 - SHADE * shadow), cover * (1 + grain * fibres)
    levels = colour(left, top, *size) if callable(colour) else np.array(colour, np.float32)
    patch[:] = (patch * beneath[..., None] + levels * face[..., None] + 0.5).clip(0, 255)


def _coverage(thing: shapely.Geometry, width: int, height: int) -> np.ndarray:
    """The share of each pixel that `thing` covers. Agg measures it exactly; OpenCV draws fat."""
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.path import Path
    from matplotlib.transforms import IdentityTransform

    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(thing)))
    outline = Path.make_compound_path(*(Path(ring.coords, closed=True) for ring in rings))
    outline.should_simplify = False
    renderer = RendererAgg(width, height, 72)
    pen = renderer.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    renderer.draw_path(pen, outline, IdentityTransform(), (0, 0, 0, 1))
    return np.asarray(renderer.buffer_rgba())[::-1, :, 3].astype(np.float32) / 255
