"""The map between a sheet's pixels and the puzzle's plane, recovered from corners seen in both."""

from collections.abc import Sequence

import numpy as np

from polypuzzle.geometry import transformed
from polypuzzle.model import Ring
from polypuzzle.vision.puzzle.camera import View
from polypuzzle.vision.rings import Array

MOST_CORNERS = 400  # to fit nine numbers, more would only cost time
EXACT = 1e-9  # of the corners' spread: an affine map that misses by less is a scanner's
FOR_A_LENS = 8  # corners; with fewer, a lens's distortion cannot be told from perspective
RIDGE = 1e-4  # holds what the corners leave undecided near the affine map
UNDISTORT_ROUNDS = 4


def fit_view(size: tuple[int, int], seen: Sequence[Ring], flat: Sequence[Ring]) -> View:
    """The view that takes each corner in `seen` to its like in `flat`."""
    source, target = np.vstack(seen), np.vstack(flat)
    step = -(-len(source) // MOST_CORNERS)
    source, target = source[::step], target[::step]
    inward, outward = _standard(source), np.linalg.inv(_standard(target))
    given, wanted = transformed(inward, source), transformed(_standard(target), target)
    affine = np.linalg.lstsq(np.c_[given, np.ones(len(given))], wanted)[0].T
    start = np.r_[affine.ravel(), 0, 0, 0]

    def view(numbers: Array) -> View:
        matrix = np.r_[numbers[:8], 1].reshape(3, 3)
        return View(size, numbers[8] * (len(source) >= FOR_A_LENS), matrix @ inward)

    def misses(numbers: Array) -> Array:
        return np.r_[(view(numbers)(source) - wanted).ravel(), RIDGE * (numbers - start)]

    if abs(misses(start)).max() < EXACT:
        return view(start).then(outward)
    from scipy.optimize import least_squares

    return view(least_squares(misses, start).x).then(outward)


def _standard(points: Array) -> Array:
    """The matrix that centres `points` and gives them a spread of 1."""
    (x, y), spread = points.mean(axis=0), np.linalg.norm(points.std(axis=0))
    return np.array([[1, 0, -x], [0, 1, -y], [0, 0, spread]]) / spread


def unview(view: View, flat: Array) -> Array:
    """Where on the sheet `view` takes points of the puzzle's plane from."""
    inverse = np.linalg.inv(view.matrix)
    points = goal = transformed(inverse, flat)
    for _ in range(UNDISTORT_ROUNDS if view.distortion else 0):
        points = points + goal - transformed(inverse, view(points))
    return points
