"""A thing that lies in a picture, as it was measured."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import shapely

from polypuzzle.vision.contours.polygons import Outline
from polypuzzle.vision.knobs import is_knobbed
from polypuzzle.vision.rings import Array


@dataclass(frozen=True, eq=False)
class Figure:
    """A piece, a frame or a silhouette. Those that touch share their `group`.

    A `doubtful` one may be two that touch, and the outline of an `unclear` one is partly a guess.
    A `fault` says why it cannot be used.
    One that is `printed` was told from the background by no colour of its own, and is `bitten` if a
    dent in its outline has been put down to that print. An `assembled` one has the area of many
    pieces, whose size its picture shows.
    """

    outline: Outline
    holes: tuple[Outline, ...]
    colour: Array
    surround: Array
    group: object = None
    doubtful: bool = False
    unclear: bool = False
    at_border: bool = False
    fault: str = ""
    printed: bool = False
    bitten: bool = False
    assembled: bool = False

    @property
    def area(self) -> float:
        return self.outline.area - self.open_area

    @property
    def open_area(self) -> float:
        return sum(hole.area for hole in self.holes)

    @property
    def centre(self) -> Array:
        return (self.outline.corners.min(axis=0) + self.outline.corners.max(axis=0)) / 2

    @property
    def is_part(self) -> bool:
        """Whether it has holes where pieces of a jigsaw are missing."""
        return any(is_knobbed(hole.corners) for hole in self.holes)

    @cached_property
    def polygon(self) -> shapely.Geometry:
        whole = shapely.Polygon(self.outline.corners, [hole.corners for hole in self.holes])
        return shapely.make_valid(whole)

    def moved(self, move: Callable[[Array], Array]) -> "Figure":
        holes = tuple(hole.moved(move) for hole in self.holes)
        return replace(self, outline=self.outline.moved(move), holes=holes)
