"""What a cut file holds, in mm with y downward: the form that SVG, DXF and PDF are written from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from polypuzzle.formats.drawing.pens import Pen
from polypuzzle.model import Point, Text

HAIRLINE = 0.0254  # mm: 0.001 inch, thin enough for a laser's print driver to cut, not engrave


@dataclass(frozen=True, eq=False)
class Line:
    """Rows of x, y and the bulge of the edge that follows. A closed one ends where it starts.

    A bulge is the tangent of a quarter of an arc's sweep, from +x toward +y, as in DXF.
    """

    rows: np.ndarray

    @classmethod
    def through(cls, points: np.ndarray) -> "Line":
        return cls(np.pad(points, ((0, 0), (0, 1))))

    @property
    def points(self) -> np.ndarray:
        return self.rows[:, :2]

    @property
    def closed(self) -> bool:
        return bool((self.points[0] == self.points[-1]).all())

    def edges(self) -> Iterator[tuple[complex, complex, float]]:
        """The start, the end and the bulge of each."""
        points = (self.points @ (1, 1j)).tolist()
        return zip(points, points[1:], self.rows[:, 2].tolist(), strict=False)

    def moved(self, matrix: np.ndarray) -> "Line":
        """By a rigid motion, given as a row for each axis and one for the origin."""
        (a, b), (c, d), _ = matrix
        points = self.points[:, :1] * matrix[0] + self.points[:, 1:] * matrix[1] + matrix[2]
        return Line(np.column_stack([points, self.rows[:, 2] * np.sign(a * d - b * c)]))


@dataclass(frozen=True, eq=False)
class Figure:
    """Lines to cut or engrave, or the rings of a fill, or the place of a `text` as in `Mark`."""

    lines: tuple[Line, ...]
    pen: Pen
    name: str = ""
    text: Text | None = None

    @classmethod
    def through(cls, points: np.ndarray, pen: Pen) -> "Figure":
        return cls((Line.through(points),), pen)

    def moved(self, matrix: np.ndarray) -> "Figure":
        return replace(self, lines=tuple(line.moved(matrix) for line in self.lines))


@dataclass(frozen=True)
class Page:
    """`origin` is where the page's corner lies among the figures' own coordinates."""

    figures: tuple[Figure, ...]
    size: Point
    origin: Point = (0.0, 0.0)

    def layers(self) -> dict[str, list[Figure]]:
        """The figures on the page, layer by layer in the order of their first."""
        shift = np.array([(1, 0), (0, 1), np.negative(self.origin)])
        layers: dict[str, list[Figure]] = {}
        for figure in self.figures:
            layers.setdefault(figure.pen.layers[0], []).append(figure.moved(shift))
        return layers
