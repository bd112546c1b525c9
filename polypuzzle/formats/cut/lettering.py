"""A piece's number, as outlines to engrave."""

import math

import numpy as np
import shapely
from matplotlib import get_data_path
from matplotlib.font_manager import FontProperties, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from polypuzzle.model import InputError

FONT = f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"  # matplotlib brings it to every machine
TALLEST = 6.0  # mm
ROOM = 0.75  # the share of the widest circle in a piece that its number spans, at most
LONGEST = 40  # characters


def label(text: str, piece: shapely.Polygon) -> list[np.ndarray]:
    """Closed outlines that spell `text`, upright in the widest part of `piece`."""
    font = get_font(FONT)
    known = all(font.get_char_index(ord(letter)) for letter in text)
    if not (known and text.strip() and len(text) <= LONGEST):
        raise InputError(
            f"the id {text[:LONGEST]!r} cannot be engraved. Use digits or a short word"
        )
    if set(text) <= set("0689") and text.strip("08"):  # 6 and 9 read otherwise upside down
        text += "."
    vertices, codes = text_to_path.get_text_path(FontProperties(fname=FONT), text)
    rings = [np.asarray(ring) * (1, -1) for ring in Path(vertices, codes).to_polygons()]
    points = np.vstack(rings)
    size = np.ptp(points, axis=0)
    radius = shapely.maximum_inscribed_circle(piece, math.sqrt(piece.area) / 50)
    scale = min(TALLEST / size[1], 2 * ROOM * radius.length / math.hypot(*size))
    middle = points.min(axis=0) + size / 2
    return [(ring - middle) * scale + radius.coords[0] for ring in rings]
