"""The three grids. A point is a complex number, in units of the grid's shortest step."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
import shapely

SIXTHS = 6  # the centre of every cell is a whole number of sixths along each axis


@dataclass(frozen=True)
class Grid:
    """The points `i + j * axis` for whole i and j, and the cells that lines between them make."""

    name: str
    axis: complex
    turns: int  # how many rotations take the grid to itself
    steps: tuple[float, ...]  # from point to point, along each direction within one such turn
    centres: tuple[tuple[int, int], ...]  # of the cells between four points, in sixths

    @property
    def directions(self) -> int:
        return self.turns * len(self.steps)

    @property
    def cell_area(self) -> float:
        return self.axis.imag / len(self.centres)

    def heading(self, direction: int) -> complex:
        return cmath.rect(1, math.tau * direction / self.directions)

    @property
    def tiles(self) -> list[list[tuple[int, int]]]:
        """The whole square or the two triangles between four points, as (i, j)."""
        if self.turns == 4:
            return [[(0, 0), (1, 0), (1, 1), (0, 1)]]
        return [[(0, 0), (1, 0), (0, 1)], [(1, 0), (1, 1), (0, 1)]]

    def steps_to(self, points: np.ndarray) -> np.ndarray:
        """The (i, j) of each point, which need not be whole."""
        j = points.imag / self.axis.imag
        return np.stack([points.real - j * self.axis.real, j], -1)

    def indices(self, points: np.ndarray, parts: int = 1) -> np.ndarray:
        """The nearest (i, j) to each point, counted in `parts` of a step."""
        return np.rint(self.steps_to(points) * parts).astype(int)

    def points(self, indices: np.ndarray, parts: int = 1) -> np.ndarray:
        return (indices[..., 0] + indices[..., 1] * self.axis) / parts

    def cells_in(self, polygon: shapely.Polygon) -> np.ndarray:
        """The centres of the cells in a polygon whose edges run along the grid."""
        corners = self.indices(ring_points(polygon.exterior))
        (left, top), (right, bottom) = corners.min(0), corners.max(0)
        origins = np.mgrid[left:right, top:bottom].reshape(2, -1, 1).transpose(1, 2, 0)
        centres = self.points(origins * SIXTHS + self.centres, SIXTHS).ravel()
        return centres[shapely.contains_xy(polygon, centres.real, centres.imag)]


SQUARE = Grid("square", 1j, 4, (1.0,), ((3, 3),))
TRIANGULAR = Grid("triangular", cmath.rect(1, math.tau / 6), 6, (1.0,), ((2, 2), (4, 4)))
# Its cells are the quarters that both diagonals cut from a square, so that either may be used.
HALF_SQUARE = Grid("half-square", 1j, 4, (1.0, math.sqrt(2)), ((3, 1), (5, 3), (3, 5), (1, 3)))
GRIDS = SQUARE, TRIANGULAR, HALF_SQUARE


def ring_points(geometry: shapely.Geometry) -> np.ndarray:
    return shapely.get_coordinates(geometry) @ (1, 1j)


def xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], -1)
