"""The slopes of a puzzle whose corners all lie on a square grid, as those of contests do.

An edge's squared length is then a whole number of cells. Along one line, those numbers differ only
by square factors, so the rest of each stands for a slope, however its piece is turned.
"""

import math

import numpy as np

from polypuzzle.search.methods.walk.tables import area_unit

FINEST = 4  # times as many cells to the longest edge as `area_unit` would allow


def slopes_of(lengths: np.ndarray, noise: float) -> np.ndarray | None:
    """A number from 0 for each edge, or None if the lengths show no grid, or only one slope."""
    squares = lengths**2
    cell = area_unit(np.unique(squares), squares.max() / FINEST, noise * lengths.max())
    if not cell:
        return None
    cells = np.rint(squares / cell).astype(int)
    for factor in np.arange(math.isqrt(cells.max()), 1, -1) ** 2:
        cells[cells % factor == 0] //= factor
    slopes = np.unique(cells, return_inverse=True)[1]
    return slopes if slopes.any() else None
