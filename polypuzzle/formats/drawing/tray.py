"""The parts of a tray that are no part of the puzzle: screw holes, hanging holes and the base."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from polypuzzle.formats.drawing.outlines import Contour

SMALL = 0.05  # of the main opening's area: a finger hole of 20 mm beside an opening of 90 mm
TINY = 0.01  # likewise: a keyhole slot
ROUND = 0.97  # area, over that of a circle of the same perimeter; an octagon has 0.95
ALIKE = 0.1  # how far a piece's area may be from its own opening's
COPY = 0.005  # how far a base's measures may be from its board's


def is_small(shape: shapely.Polygon, area: float) -> bool:
    return shape.area < SMALL * area


def is_round(shape: shapely.Polygon) -> bool:
    return 4 * math.pi * shape.area > ROUND * shape.length**2


def is_fixing(
    hole: shapely.Polygon, opening_area: float, pieces: Sequence[shapely.Polygon]
) -> bool:
    """Whether a hole in the board is for a screw, a nail or a finger, and not for `pieces`."""
    if not is_small(hole, opening_area):
        return False
    if is_round(hole):
        return not any(abs(p.area / hole.area - 1) < ALIKE and is_round(p) for p in pieces)
    if not pieces:
        return hole.area < TINY * opening_area
    return hole.area < shapely.area(pieces).min() / 2


def base_of(board: shapely.Polygon, outlines: Sequence[Contour]) -> Contour | None:
    """A copy of the board's edge with no opening in it, which is glued under the frame."""
    for outline in outlines:
        blank = all(is_small(inner.polygon, board.area) for inner in outline.inside)
        copy, original = ((shape.area, shape.length) for shape in (outline.polygon, board))
        if blank and np.allclose(copy, original, rtol=COPY, atol=0):
            return outline
    return None
