"""Whether pieces are a jigsaw's, which one die has cut alike."""

import numpy as np

from polypuzzle.vision.contours.polygons import INTRICATE
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.segment.regions import typical_area

FEWEST_UNIFORM = 5  # pieces
UNIFORM = 0.35  # of the median area, within which the pieces of a jigsaw stay
MOSTLY = 0.8  # of them
CRUMB = 0.5  # of the typical area: less is no piece


def is_jigsaw(figures: list[Figure]) -> bool:
    """Whether nearly all the large ones are intricate and of one size."""
    areas, corners = [f.area for f in figures], [len(f.outline.corners) for f in figures]
    is_large = np.greater(areas, CRUMB * typical_area(areas or [0]))
    if is_large.sum() < FEWEST_UNIFORM or np.median(np.compress(is_large, corners)) <= INTRICATE:
        return False
    large = np.compress(is_large, areas)
    return bool(np.mean(abs(large / np.median(large) - 1) < UNIFORM) >= MOSTLY)
