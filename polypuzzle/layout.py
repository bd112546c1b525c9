"""Laying a puzzle out on a table or a sheet: the frame's board, and the pieces beside it."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely import affinity

from polypuzzle.model import Shape

RIM = 0.08  # of the frame's longer side
GAP = 0.15  # of a typical piece's size, between loose pieces
ROW = 1.1  # times the side of a square that would hold the pieces: rows leave some of it bare


def board(frame: Sequence[Shape], border: float | None = None) -> shapely.Polygon:
    """The outer rectangle of a board that `frame` can be cut from."""
    left, top, right, bottom = shapely.total_bounds([opening.polygon for opening in frame])
    rim = border or RIM * max(right - left, bottom - top)
    return shapely.box(left - rim, top - rim, right + rim, bottom + rim)


def spread(
    polygons: Sequence[shapely.Polygon], beside: shapely.Polygon | None = None
) -> list[shapely.Polygon]:
    """`polygons` shifted into rows, well clear of each other and to the right of `beside`."""
    if not polygons:
        return []
    bounds = shapely.bounds(polygons)
    gap = GAP * math.sqrt(np.median(shapely.area(polygons)))
    sizes = bounds[:, 2:] - bounds[:, :2] + gap
    row_width = max(sizes[:, 0].max(), ROW * math.sqrt(sizes.prod(axis=1).sum()))
    left, top = (0.0, 0.0) if beside is None else (beside.bounds[2] + gap, beside.bounds[1])
    moved = list(polygons)
    x = y = row_height = 0.0
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        width, height = sizes[index]
        if x + width > row_width:
            x, y, row_height = 0.0, y + row_height, 0.0
        shift = np.array([left + x, top + y]) - bounds[index, :2]
        moved[index] = affinity.translate(polygons[index], *shift)
        x, row_height = x + width, max(row_height, height)
    return moved
