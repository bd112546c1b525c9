"""Questions and rulings as the page has them: in the pixels of its pictures, and not by ids."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import shapely

from polypuzzle import loading
from polypuzzle.geometry import assembled_parts, usual_size
from polypuzzle.model import Candidate, InputError, Picture, Point, Puzzle, Ruling
from polypuzzle.report.candidates import Light, lights
from polypuzzle.web.record import Edge, SeenRuling

if TYPE_CHECKING:
    from polypuzzle.search.questions import Questions

Value = TypeVar("Value")

EDGE = 0.1  # of a piece's size: a tap that is deeper in is on the piece, and a seam farther off not


def remembering_the_last(make: Callable[..., Value]) -> Callable[..., Value]:
    """As `lru_cache(1)`, for values that have no hash."""
    last: list[tuple[Any, Value]] = []

    def remembered(*given: Any) -> Value:
        if not (last and last[0][0] == given):
            last[:] = [(given, make(*given))]
        return last[0][1]

    return remembered


@dataclass(frozen=True)
class Given:
    """The puzzle of a draft, and what a person has said of it."""

    puzzle: Puzzle
    box: Path | None
    rulings: tuple[SeenRuling, ...]

    def whole(self) -> Puzzle:
        """With its print, its places in the box's picture, and its rulings."""
        puzzle = _looked_at(self.puzzle, self.box)
        return puzzle.ruled(*(each for seen in self.rulings for each in _ruling_on(puzzle, seen)))


@remembering_the_last
def _looked_at(puzzle: Puzzle, box: Path | None) -> Puzzle:
    from polypuzzle.vision.prints import with_prints

    puzzle = with_prints(puzzle)
    return loading.with_picture(puzzle, box, lambda _: None) if box else puzzle


def _ruling_on(puzzle: Puzzle, seen: SeenRuling) -> Iterator[Ruling]:
    """Nothing, if either edge is no longer that of a piece."""
    names, spots = [], []
    for edge in seen.edges:
        if not (name := _piece_along(puzzle, edge)):
            return
        names.append(name)
        spots.append(puzzle.shapes[name].spots(puzzle.camera_of(name)(np.array(edge.points))))
    seam = tuple(map(tuple, np.transpose(spots).round(3).tolist()))
    with suppress(InputError):  # two pieces may have been joined and photographed since
        yield Ruling((names[0], names[1]), seen.accepted, seam, seen.flipped)


def _piece_along(puzzle: Puzzle, edge: Edge) -> str | None:
    shown = (p for p in puzzle.pictures if (Path(p.path).name, p.page) == (edge.name, edge.page))
    misses = {}
    for name in (name for picture in shown for name in picture.pieces):
        points = shapely.points(puzzle.camera_of(name)(np.array(edge.points)))
        misses[name] = shapely.distance(puzzle.shapes[name].polygon.boundary, points).max()
    nearest = min(misses, key=misses.__getitem__, default=None)
    return nearest if nearest and misses[nearest] < EDGE * usual_size(puzzle) else None


@dataclass(frozen=True, eq=False)
class Suggestion:
    """A candidate and its lights. If it `is_place`, the question was where a piece goes."""

    candidate: Candidate
    lights: list[Light]
    is_place: bool

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The two that meet, if it is a joint and pictures show both."""
        seams = [light for light in self.lights if light.is_seam]
        return tuple(
            Edge(
                Path(each.path).name, each.page, tuple(map(tuple, each.rings[0].round(2).tolist()))
            )
            for each in seams * (len(seams) == 2)
        )

    def ruling(self, accepted: bool) -> SeenRuling:
        return SeenRuling(self.edges, accepted, self.candidate.placement.flipped)


def suggestions(questions: "Questions", sheet: Picture, tap: Point) -> list[Suggestion]:
    """Where a loose piece goes, if the tap is well inside one, and else what fits at the edge."""
    puzzle = questions.puzzle
    shown = [(Path(picture.path).name, picture.page) for picture in puzzle.pictures]
    if (own := (Path(sheet.path).name, sheet.page)) not in shown:
        raise InputError("This picture shows no piece.")
    number, piece = shown.index(own), None
    for name in puzzle.pictures[number].pieces.keys() - assembled_parts(puzzle):
        shape = puzzle.shapes[name].polygon
        [point] = shapely.points(puzzle.camera_of(name)(np.array([tap])))
        if shape.contains(point) and shape.boundary.distance(point) > EDGE * usual_size(puzzle):
            piece = name
    found = questions.where(piece) if piece else questions.at(*tap, number)
    return [
        Suggestion(each, list(lights(puzzle, [each], places=bool(piece))), bool(piece))
        for each in found
    ]
