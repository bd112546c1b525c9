"""A puzzle in the search's own terms: centred, at unit area, with points as complex numbers."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.model import Placement, Puzzle, Shape
from polypuzzle.verify import size

Loop = list[complex]
Outline = list[Loop]  # the outer loop, then the holes; the inside lies to the left of each


class Pose(NamedTuple):
    """Piece `piece` is mirrored if `flipped`, multiplied by `turn`, and moved to `centre`."""

    piece: int
    flipped: bool
    turn: complex
    centre: complex

    def move(self, outline: Outline) -> Outline:
        loops = mirrored(outline) if self.flipped else outline
        return [[self.turn * point + self.centre for point in loop] for loop in loops]

    def carry(self, inner: "Pose") -> "Pose":
        """The pose of a piece that has the pose `inner` within the thing that this pose moves."""
        turn, centre = inner.turn, inner.centre
        if self.flipped:
            turn, centre = turn.conjugate(), -centre.conjugate()
        flipped = self.flipped != inner.flipped
        return Pose(inner.piece, flipped, self.turn * turn, self.turn * centre + self.centre)


@dataclass(frozen=True)
class Fit:
    """A guess at how the measured outlines differ from the true ones, in fractions of the size.

    Edges that belong together lie about `noise` apart, once each piece has been grown by `growth`
    (half the kerf), and the frame multiplied by `scale` and moved in by `inset`.
    """

    noise: float
    growth: float = 0.0
    inset: float = 0.0
    scale: float = 1.0

    @property
    def noisy(self) -> bool:
        """Whether errors are large enough to add or remove corners, so that nothing is certain."""
        return self.noise > 1e-4

    @property
    def reach(self) -> float:
        """The farthest apart that two edges can lie and still touch."""
        return 3.5 * self.noise


def mirrored(outline: Outline) -> Outline:
    return [[-point.conjugate() for point in reversed(loop)] for loop in outline]


def polygon(outline: Outline) -> shapely.Polygon:
    return polygons([outline])[0]


def polygons(outlines: Sequence[Outline]) -> np.ndarray:
    loops = [loop for outline in outlines for loop in outline]
    points = np.fromiter(chain.from_iterable(loops), complex).view(float).reshape(-1, 2)
    if not loops:
        return np.empty(0, object)
    rings = shapely.linearrings(points, indices=np.arange(len(loops)).repeat([*map(len, loops)]))
    return shapely.polygons(rings, indices=np.arange(len(outlines)).repeat([*map(len, outlines)]))


def area(outline: Outline) -> float:
    return sum([(a.conjugate() * b).imag for loop in outline for a, b in edges(loop)]) / 2


def perimeter(outline: Outline) -> float:
    return sum(abs(b - a) for loop in outline for a, b in edges(loop))


def edges(loop: Loop) -> list[tuple[complex, complex]]:
    return list(zip(loop, loop[1:] + loop[:1], strict=True))


class Scene:
    """The outlines of a puzzle, and the way back from poses to placements."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.size = size(puzzle)
        corners = [complex(*point) for shape in puzzle.frame for point in shape.outline]
        self.origin = sum(corners) / len(corners) if corners else 0j
        centroids = shapely.centroid([piece.shape.polygon for piece in puzzle.pieces])
        self.centroids = [complex(x, y) for x, y in shapely.get_coordinates(centroids).tolist()]
        self.frame = [self._outline(shape, self.origin) for shape in _openings(puzzle)]
        self.pieces = [
            self._outline(piece.shape, centroid)
            for piece, centroid in zip(puzzle.pieces, self.centroids, strict=True)
        ]
        self.areas = [area(piece) for piece in self.pieces]
        self.frame_area = sum(area(opening) for opening in self.frame)
        # A lens makes some parts of a photo larger than others, even of a single photo.
        photographed = bool(puzzle.pictures) and puzzle.unit == "px"
        self.resizable = (
            bool(self.frame) and not puzzle.placed and (photographed or not puzzle.scale_known)
        )

    def _outline(self, shape: Shape, centre: complex) -> Outline:
        return [[(complex(*point) - centre) / self.size for point in ring] for ring in shape.rings]

    def room(self, scale: float) -> shapely.Geometry:
        """The frame's openings as one region."""
        openings = shapely.union_all(polygons(self.frame))
        return shapely.transform(openings, lambda points: points * scale)

    def shapes(self, poses: Iterable[Pose]) -> np.ndarray:
        return polygons([pose.move(self.pieces[pose.piece]) for pose in poses])

    @cached_property
    def hints(self) -> tuple[Pose, ...]:
        numbers = {piece.id: number for number, piece in enumerate(self.puzzle.pieces)}
        poses = []
        for hint in self.puzzle.placed:
            centroid = self.centroids[numbers[hint.piece]]
            (centre,) = hint.move(((centroid.real, centroid.imag),))
            turn = cmath.rect(1, math.radians(hint.rotation))
            poses.append(
                Pose(
                    numbers[hint.piece],
                    hint.flipped,
                    turn,
                    (complex(*centre) - self.origin) / self.size,
                )
            )
        return tuple(poses)

    def placement(self, pose: Pose) -> Placement:
        centroid = self.centroids[pose.piece]
        centroid = -centroid.conjugate() if pose.flipped else centroid
        shift = self.origin + self.size * pose.centre - pose.turn * centroid
        rotation = round(math.degrees(cmath.phase(pose.turn)), 11) % 360
        name = self.puzzle.pieces[pose.piece].id
        return Placement(name, pose.flipped, rotation, (shift.real, shift.imag))


def _openings(puzzle: Puzzle) -> tuple[Shape, ...]:
    """The frame's openings, joined where they overlap or share an edge, as `verify` sees them."""
    if len(puzzle.frame) < 2:
        return puzzle.frame
    union = shapely.union_all([opening.polygon for opening in puzzle.frame])
    return tuple(Shape.of(part) for part in shapely.get_parts(union))
