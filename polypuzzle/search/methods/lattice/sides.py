"""An outline as straight sides along a grid's directions, whatever their lengths."""

import cmath
import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from polypuzzle.model import Ring, Shape
from polypuzzle.search.methods.lattice.grids import Grid

MOST_SLANT = math.radians(10)  # of a measured edge from its direction; more is a blunted corner
MOST_BLUNTED = 0.3  # the share of a ring's length that its blunted corners may take


@dataclass(frozen=True)
class Sides:
    """A shape's sides, ring after ring. Side n runs from corner n to corner `following[n]`."""

    shape: Shape
    heading: complex  # of direction 0, in the shape's own coordinates
    corners: np.ndarray  # where the sides' lines meet
    directions: np.ndarray
    mitres: np.ndarray  # how far each corner moves when every side moves outward by 1
    following: np.ndarray

    def along(self, at_corners: np.ndarray) -> np.ndarray:
        """The change of a value from the start of each side to its end."""
        return at_corners[self.following] - at_corners

    def rings(self, at_corners: np.ndarray) -> list[np.ndarray]:
        ends = np.flatnonzero(self.following < np.arange(len(self.following))) + 1
        return np.split(at_corners, ends[:-1])


def sides_of(shape: Shape, grid: Grid) -> Sides | None:
    """The sides of `shape`, or None if its edges do not keep to the grid's directions."""
    # Raised to this power, edges along any of the directions all point the same way.
    powers = (
        cmath.rect(abs(edge) ** 2, cmath.phase(edge) * grid.directions)
        for _, edge in _edges(shape.outline)
    )
    heading = cmath.rect(1, cmath.phase(sum(powers)) / grid.directions)
    corners, directions, mitres = [], [], []
    following: list[int] = []
    for ring in shape.rings:
        lines = _lines(ring, heading, grid)
        if len(lines) < 3:
            return None
        for (before, start), (direction, middle) in zip(lines[-1:] + lines, lines, strict=False):
            incoming, outgoing = heading * grid.heading(before), heading * grid.heading(direction)
            if 2 * (direction - before) % grid.directions == 0:
                return None
            reach = ((middle - start) / outgoing).imag / (incoming / outgoing).imag
            corners.append(start + reach * incoming)
            directions.append(direction)
            mitres.append(-1j * (incoming + outgoing) / (1 + (outgoing / incoming).real))
        following += [*range(len(following) + 1, len(corners)), len(following)]
    return Sides(shape, heading, *map(np.array, (corners, directions, mitres, following)))


def _edges(ring: Ring) -> list[tuple[complex, complex]]:
    """The middle of each edge, and the way from its start to its end."""
    points = [complex(x, y) for x, y in ring]
    return [((a + b) / 2, b - a) for a, b in zip(points, points[1:] + points[:1], strict=True)]


def _lines(ring: Ring, heading: complex, grid: Grid) -> list[tuple[int, complex]]:
    """The direction and the middle of each run of edges along one direction."""
    between = math.tau / grid.directions
    aligned, blunted = [], 0.0
    for middle, edge in _edges(ring):
        angle = cmath.phase(edge / heading)
        if abs(math.remainder(angle, between)) <= MOST_SLANT:
            aligned.append((round(angle / between) % grid.directions, middle, abs(edge)))
        else:
            blunted += abs(edge)
    if blunted > MOST_BLUNTED * (blunted + sum(length for *_, length in aligned)):
        return []
    first = next((n for n, edge in enumerate(aligned) if edge[0] != aligned[n - 1][0]), 0)
    lines = []
    for direction, run in groupby(aligned[first:] + aligned[:first], key=lambda edge: edge[0]):
        _, middles, lengths = zip(*run, strict=True)
        moment = sum(middle * length for middle, length in zip(middles, lengths, strict=True))
        lines.append((direction, moment / sum(lengths)))
    return lines
