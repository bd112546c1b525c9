"""A puzzle in the search's own terms: centred, at unit area, with points as complex numbers."""

import cmath
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np
import shapely

from polypuzzle.model import Placement, Puzzle, Ring, Shape
from polypuzzle.search.geometry.polygons import Outline, Pose, area, perimeter, polygons
from polypuzzle.search.geometry.traits import (
    Cutting,
    curved_size,
    cutting_of,
    is_curved,
    is_printed,
)
from polypuzzle.verify import loosest_tolerance, size

Value = TypeVar("Value")

KEPT_CORNERS = 40_000  # in all the values that an instance remembers: some tens of megabytes
KEPT_VALUES = 14  # but at least so many
HOLDS = 0.9  # a hole may hold a piece or an island, as measured, if it has this share of its area


class Instance:
    """The outlines of a puzzle, and the way between placements and poses.

    A print counts only `by_print`: it is nothing to a count of solutions, or to a packing.
    """

    def __init__(self, puzzle: Puzzle, by_print: bool = False) -> None:
        self.puzzle = puzzle
        self.size, self.is_curved = size(puzzle), is_curved(puzzle)
        self.is_printed = by_print and is_printed(puzzle)
        self.is_told = bool(puzzle.reference or puzzle.rulings)  # of its joints, by more than those
        corners = [complex(*point) for shape in puzzle.frame for point in shape.outline]
        self.origin = sum(corners) / len(corners) if corners else 0j
        openings = _openings(puzzle)
        shapes = _without_knob_holes([piece.shape for piece in puzzle.pieces], openings)
        drawn = [shape.polygon for shape in shapes]
        centroids = shapely.centroid(drawn)
        self.centroids = [complex(x, y) for x, y in shapely.get_coordinates(centroids).tolist()]
        self.frame = [self._outline(shape, self.origin) for shape in openings]
        self.pieces = list(map(self._outline, shapes, self.centroids))
        self.areas: list[float] = (shapely.area(drawn) / self.size**2).tolist()
        self.perimeters: list[float] = (shapely.length(drawn) / self.size).tolist()
        mean_size = math.sqrt(sum(self.areas) / len(self.areas))
        self.piece_size = curved_size(self.areas) if self.is_curved else mean_size
        self.frame_area = sum(area(opening) for opening in self.frame)
        self.frame_perimeter = sum(perimeter(opening) for opening in self.frame)
        self.corners = sum(len(loop) for each in (*self.frame, *self.pieces) for loop in each)
        # A lens makes some parts of a photo larger than others, even of a single photo.
        photographed = bool(puzzle.pictures) and puzzle.unit == "px"
        self.resizable = (
            bool(self.frame) and not puzzle.placed and (photographed or not puzzle.scale_known)
        )
        self.hints = tuple(map(self.pose, puzzle.placed))
        self._remembered: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_remembered": {}}

    def remember(self, make: Callable[..., Value], *key: Hashable) -> Value:
        """`make(self, *key)`, which is kept for a while, since tasks ask for the same again."""
        kept = self._remembered
        if (value := kept.pop((make, key), kept)) is kept:
            value = make(self, *key)
        kept[make, key] = value
        for old in list(kept)[: -max(KEPT_VALUES, KEPT_CORNERS // self.corners)]:
            kept.pop(old, None)
        return value

    def _outline(self, shape: Shape, centre: complex) -> Outline:
        return [[(complex(*point) - centre) / self.size for point in ring] for ring in shape.rings]

    @cached_property
    def loosest(self) -> float:
        """The largest tolerance that a result may claim."""
        return loosest_tolerance(self.puzzle) / self.size

    @cached_property
    def cutting(self) -> Cutting:
        frame = [loop for opening in self.frame for loop in opening]
        return cutting_of([piece[0] for piece in self.pieces], frame)

    @cached_property
    def fixed(self) -> np.ndarray:
        """The bodies that never move: the frame, which comes after the pieces, and the hints."""
        frame = [len(self.pieces)] * bool(self.frame)
        return np.array([*frame, *(hint.piece for hint in self.hints)], int)

    @cached_property
    def solid_area(self) -> float:
        """That of all the pieces, with their holes."""
        return sum(area(piece[:1]) for piece in self.pieces)

    @cached_property
    def frame_radius(self) -> float:
        return max(abs(point) for opening in self.frame for point in opening[0])

    @cached_property
    def names(self) -> list[str]:
        return [piece.id for piece in self.puzzle.pieces]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def after_hints(self, poses: Iterable[Pose]) -> list[Pose]:
        """The hints, and then the poses of other pieces."""
        hinted = {hint.piece for hint in self.hints}
        return [*self.hints, *(pose for pose in poses if pose.piece not in hinted)]

    def room(self, scale: float) -> shapely.Geometry:
        """The frame's openings as one region."""
        return shapely.transform(shapely.multipolygons(polygons(self.frame)), lambda xy: xy * scale)

    def shapes(self, poses: Iterable[Pose]) -> np.ndarray:
        return polygons([pose.move(self.pieces[pose.piece]) for pose in poses])

    def pose(self, placement: Placement) -> Pose:
        number = self.numbers[placement.piece]
        centroid = self.centroids[number]
        (centre,) = placement.move(((centroid.real, centroid.imag),))
        turn = cmath.rect(1, math.radians(placement.rotation))
        return Pose(number, placement.flipped, turn, (complex(*centre) - self.origin) / self.size)

    def placement(self, pose: Pose) -> Placement:
        centroid = self.centroids[pose.piece]
        centroid = -centroid.conjugate() if pose.flipped else centroid
        shift = self.origin + self.size * pose.centre - pose.turn * centroid
        rotation = round(math.degrees(cmath.phase(pose.turn)), 11) % 360
        return Placement(self.names[pose.piece], pose.flipped, rotation, (shift.real, shift.imag))


def _openings(puzzle: Puzzle) -> tuple[Shape, ...]:
    """The frame's openings, joined where they overlap or share an edge, as `verify` sees them."""
    if len(puzzle.frame) < 2:
        return puzzle.frame
    union = shapely.union_all([opening.polygon for opening in puzzle.frame])
    return tuple(Shape.of(part) for part in shapely.get_parts(union))


def _without_knob_holes(shapes: list[Shape], openings: Sequence[Shape]) -> list[Shape]:
    """The pieces without the holes that nothing is meant to fill.

    Those are the holes too small for any piece or island, or all of them if the areas then agree
    better with the frame's.
    """
    if not any(shape.holes for shape in shapes):
        return shapes

    def within(ring: Ring) -> float:
        return shapely.Polygon(ring).area

    solid = [within(shape.outline) for shape in shapes]
    least = HOLDS * min(solid + [within(island) for each in openings for island in each.holes])
    kept = [
        Shape(shape.outline, tuple(compress(shape.holes, (within(h) > least for h in shape.holes))))
        for shape in shapes
    ]
    room = sum(opening.polygon.area for opening in openings)
    if openings and abs(sum(solid) - room) < abs(sum(each.polygon.area for each in kept) - room):
        return [Shape(shape.outline) for shape in shapes]
    return kept
