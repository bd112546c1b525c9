"""A piece's number, or its text, as outlines to engrave."""

import math

import numpy as np
import shapely
from matplotlib import get_data_path
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from polypuzzle.model import InputError, Text

FONT = f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"  # matplotlib brings it to every machine
TALLEST = 6.0  # mm
ROOM = 0.75  # the share of the widest circle in a piece that its number spans, at most
LONGEST = 40  # characters
_BEFORE_ORIGIN = {"start": 0.0, "middle": 0.5, "end": 1.0}  # the share of a text's length


def label(text: str, piece: shapely.Polygon) -> list[np.ndarray]:
    """Closed outlines that spell `text`, upright in the widest part of `piece`."""
    if not (_has_letters(FONT, text) and text.strip() and len(text) <= LONGEST):
        raise InputError(
            f"the id {text[:LONGEST]!r} cannot be engraved. Use digits or a short word"
        )
    if set(text) <= set("0689") and text.strip("08"):  # 6 and 9 read otherwise upside down
        text += "."
    rings = _rings(FONT, text)
    points = np.vstack(rings)
    size = np.ptp(points, axis=0)
    radius = shapely.maximum_inscribed_circle(piece, math.sqrt(piece.area) / 50)
    scale = min(TALLEST / size[1], 2 * ROOM * radius.length / math.hypot(*size))
    middle = points.min(axis=0) + size / 2
    return [(ring - middle) * scale + radius.coords[0] for ring in rings]


def outlines(text: Text) -> list[np.ndarray]:
    """In ems from its origin, and in its own font if this machine has it."""
    families = [name.strip(" '\"") for name in text.font.split(",") if name.strip(" '\"")]
    wanted = FontProperties(
        family=[*families, "DejaVu Sans"],
        style="italic" if text.italic else "normal",
        weight="bold" if text.bold else "normal",
    )
    font = next((f for f in (findfont(wanted), FONT) if _has_letters(f, text.words)), None)
    if not font:
        raise InputError(
            f"no font here has the letters of {text.words[:LONGEST]!r}. Write .svg or .dxf"
        )
    one_em = FontProperties(fname=font, size=text_to_path.FONT_SCALE)
    length = text_to_path.get_text_width_height_descent(text.words, one_em, ismath=False)[0]
    before = np.array([_BEFORE_ORIGIN[text.anchor] * length, 0])
    return [(ring - before) / text_to_path.FONT_SCALE for ring in _rings(font, text.words)]


def _has_letters(font: str, text: str) -> bool:
    return all(get_font(font).get_char_index(ord(letter)) for letter in text)


def _rings(font: str, text: str) -> list[np.ndarray]:
    vertices, codes = text_to_path.get_text_path(FontProperties(fname=font), text)
    polygons = Path(vertices, codes).to_polygons() if len(vertices) else []
    return [np.asarray(ring) * (1, -1) for ring in polygons]
