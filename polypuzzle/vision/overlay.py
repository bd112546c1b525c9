"""The pictures with what was seen in them drawn on top."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from polypuzzle.images import read_page
from polypuzzle.model import Picture, Ring
from polypuzzle.vision.rings import Array, edge_lengths

PIECE, OPENING, DOUBT = (0, 200, 70), (0, 130, 255), (255, 30, 30)
WIDTH = 3600  # pixels, of the whole overlay at most
SIDE = 1800  # pixels, of one picture in it at most
CROWDED = 4  # times a dot's radius: corners that lie closer get none, or they would hide the line
GUTTER = 8  # pixels
FRACTION = 4  # bits of a coordinate that OpenCV takes as sub-pixel
PEN_EVERY = 900  # pixels of a picture's side, for each pixel of a line's width
LABEL_ROOM, SMALLEST_FONT = 130, 0.45  # pixels across a piece for a full label; the least legible

Holes = Mapping[str, Sequence[Array]]  # those of each piece, in the pixels of its picture


@dataclass(frozen=True)
class Doubt:
    """Something that may be misread, or is left out. `outline` is in the pixels of `picture`."""

    message: str
    picture: Picture
    outline: Ring


def draw_overlay(pictures: Sequence[Picture], doubts: Sequence[Doubt], holes: Holes) -> Array:
    """Pieces in green with their numbers, openings in blue, doubts in red; as RGB."""
    columns = math.ceil(math.sqrt(len(pictures)))
    panels = [
        _panel(
            picture, [d for d in doubts if d.picture is picture], holes, min(SIDE, WIDTH // columns)
        )
        for picture in pictures
    ]
    height, width = (max(panel.shape[axis] for panel in panels) + GUTTER for axis in (0, 1))
    rows = math.ceil(len(panels) / columns)
    sheet = np.full((rows * height - GUTTER, columns * width - GUTTER, 3), 255, np.uint8)
    for index, panel in enumerate(panels):
        top, left = index // columns * height, index % columns * width
        sheet[top : top + panel.shape[0], left : left + panel.shape[1]] = panel
    return sheet


def _panel(picture: Picture, doubts: list[Doubt], holes: Holes, side: int) -> Array:
    panel = read_page(picture.path, picture.page, side).pixels.copy()
    scale, pen = panel.shape[1] / picture.size[0], max(1, round(max(panel.shape) / PEN_EVERY))

    def draw(ring: Ring | Array, colour: tuple[int, int, int], weight: int) -> None:
        corners = ((np.array(ring) * scale - 0.5) * 2**FRACTION).round().astype(np.int32)
        cv2.polylines(panel, [corners], True, colour, weight, cv2.LINE_AA, FRACTION)
        is_curve = np.median(edge_lengths(np.array(ring))) * scale < CROWDED * (pen + 2)
        for corner in [] if is_curve else corners.tolist():
            cv2.circle(panel, corner, (pen + 2) << FRACTION, colour, -1, cv2.LINE_AA, FRACTION)

    for ring in picture.openings:
        draw(ring, OPENING, pen)
    for name, ring in picture.pieces.items():
        draw(ring, PIECE, pen)
        for hole in holes.get(name, ()):
            draw(hole, PIECE, pen)
    for doubt in doubts:
        draw(doubt.outline, DOUBT, 2 * pen + 1)
    for name, ring in picture.pieces.items():
        inner = [hole * scale for hole in holes.get(name, ())]
        _label(panel, name, shapely.Polygon(np.array(ring) * scale, inner))
    return panel


def _label(panel: Array, text: str, piece: shapely.Polygon) -> None:
    """Black on a white tag, where the piece is widest."""
    x, y = shapely.maximum_inscribed_circle(piece, 1).coords[0]
    font = cv2.FONT_HERSHEY_SIMPLEX
    size = min(max(math.sqrt(piece.area) / LABEL_ROOM, SMALLEST_FONT), 1.0)
    (width, height), _ = cv2.getTextSize(text, font, size, 1)
    left, top = round(x - width / 2), round(y - height / 2)
    cv2.rectangle(panel, (left - 2, top - 2), (left + width + 2, top + height + 3), (255,) * 3, -1)
    cv2.putText(panel, text, (left, top + height), font, size, (0, 0, 0), 1, cv2.LINE_AA)
