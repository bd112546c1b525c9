"""Finds the grid that a puzzle lies on, and moves each corner to its point of that grid."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import shapely

from polypuzzle.model import Puzzle, Shape
from polypuzzle.search.geometry.error_model import SAME_AREA
from polypuzzle.search.methods.lattice.grids import GRIDS, Grid, ring_points, xy
from polypuzzle.search.methods.lattice.sides import Sides, sides_of
from polypuzzle.search.methods.lattice.units import Pitch, pitches

MOST_CELLS = 4_096  # of all the pieces; every node of the search looks at every cell
MOST_SPAN = 256  # steps across one shape, whose whole bounding box is kept in a table
MOST_PIECES = 1_000  # snapping takes about half a millisecond a piece
MOST_PITCHES = 6  # a frame may need a finer grid than its pieces, but seldom much finer
TYPED_ERROR = 5e-5  # of sqrt(frame area): what five typed digits leave
WHOLE_STEPS = 5e-7  # in units: points of the grid are exact but for arithmetic
MOST_STRAY = 0.12  # in units: how far a measured outline may lie from its grid lines, kerf aside
MOST_RESCALE = 0.05  # how far a lens, or the play in a tray, may set the frame's unit apart
# A measured piece may seem this much larger than the hole that it was cut from.
HOLE_MARGIN = 1.1


@dataclass(frozen=True)
class Snapped:
    """A shape on the grid. The point z of the grid is at `origin + z * step` in the real shape."""

    polygon: shapely.Polygon  # in the grid's coordinates
    middle: complex  # of its corners
    radius: float  # from there to the farthest
    origin: complex
    step: complex
    error: float  # how far the real outline strays from this one, in the puzzle's unit

    def real(self, points: np.ndarray) -> np.ndarray:
        return self.origin + points * self.step


@dataclass(frozen=True)
class SnappedPuzzle:
    """A puzzle on a grid. Each opening and each piece has its own angle and origin."""

    puzzle: Puzzle  # the one given, but with its frame resized if its scale was not known
    grid: Grid
    pitch: Pitch
    scale: float  # by which the frame was resized, about (0, 0)
    openings: tuple[Snapped, ...]
    pieces: tuple[Snapped, ...]

    @cached_property
    def error(self) -> float:
        """How far any outline strays from a grid whose unit is the same everywhere."""
        return max(
            shape.error + shape.radius * abs(abs(shape.step) - self.pitch.unit)
            for shape in (*self.openings, *self.pieces)
        )

    @cached_property
    def rounding(self) -> float:
        return TYPED_ERROR * math.sqrt(_area(self.puzzle.frame))

    @property
    def exact(self) -> bool:
        return self.error <= self.rounding and self.scale == 1

    @property
    def slack(self) -> float:
        """How far apart two points may be, and still be taken for the same."""
        return 2 * self.rounding if self.exact else 2 * MOST_STRAY * self.pitch.unit


def snap_puzzle(puzzle: Puzzle, spare: float = 0.0) -> SnappedPuzzle | None:
    """The puzzle on the coarsest grid that it lies on exactly, or else that it plainly follows.

    Measured pieces must be enough to fill the frame, but for `spare` squares of the grid's unit.
    """
    if not puzzle.frame or not 0 < len(puzzle.pieces) <= MOST_PIECES:
        return None
    shapes = _without_small_holes(puzzle)
    nearly = None
    for grid in GRIDS:
        for snapped in _snappings(puzzle, shapes, grid, spare):
            if snapped.exact:
                return snapped
            nearly = nearly or snapped
    if nearly and puzzle.scale_known:
        measured = abs(_area(shapes) / _area(puzzle.frame) - 1) > SAME_AREA
        return nearly if measured or puzzle.pictures else None
    return nearly


def _area(shapes: Sequence[Shape] | Sequence[Snapped]) -> float:
    return sum(shape.polygon.area for shape in shapes)


def _without_small_holes(puzzle: Puzzle) -> list[Shape]:
    """The pieces, without the holes that have too little area for any piece or island."""
    shapes = list(puzzle.shapes.values())
    if not any(shape.holes for shape in shapes):
        return shapes
    islands = [shapely.Polygon(hole) for opening in puzzle.frame for hole in opening.holes]
    least = shapely.area([*islands, *(shape.polygon for shape in shapes)]).min() / HOLE_MARGIN
    return [
        Shape(shape.outline, tuple(h for h in shape.holes if shapely.Polygon(h).area >= least))
        for shape in shapes
    ]


def unit_of(shapes: Sequence[Shape], grid: Grid) -> float | None:
    """The coarsest unit in which some pieces lie on a grid, whatever their frame."""
    outlines = _all_sides(shapes, grid)
    for pitch in _pitches(outlines, grid) if outlines else ():
        if _snap_all(outlines, grid, pitch, stretch=False):
            return pitch.unit
    return None


def _all_sides(shapes: Sequence[Shape], grid: Grid) -> list[Sides]:
    """The sides of every shape, or of none."""
    outlines = []
    for shape in shapes:
        if not (sides := sides_of(shape, grid)):
            return []
        outlines.append(sides)
    return outlines


def _pitches(loose: Sequence[Sides], grid: Grid) -> Iterator[Pitch]:
    finest = math.sqrt(_area([sides.shape for sides in loose]) / MOST_CELLS / grid.cell_area)
    finest = max(finest, max(abs(s.corners - s.corners[0]).max() for s in loose) / MOST_SPAN)
    return islice(pitches(loose, grid, finest), MOST_PITCHES)


def _snappings(
    puzzle: Puzzle, shapes: Sequence[Shape], grid: Grid, spare: float
) -> Iterator[SnappedPuzzle]:
    if not (outlines := _all_sides([*shapes, *puzzle.frame], grid)):
        return
    loose, frame = outlines[: len(shapes)], outlines[len(shapes) :]
    coarsest = True
    for pitch in _pitches(loose, grid):
        if not (pieces := _snap_all(loose, grid, pitch, stretch=False)):
            continue
        area = _area(pieces) + (0 if puzzle.scale_known else spare)
        for openings in _frames(puzzle, frame, grid, pitch.unit, area):
            snapped = _at_one_scale(SnappedPuzzle(puzzle, grid, pitch, 1.0, openings, pieces))
            # Any frame is near some fine grid. And too few pieces may have been snapped wrongly.
            enough = _area(pieces) + spare > _area(openings) - grid.cell_area / 2
            if snapped.exact or (coarsest and enough):
                yield snapped
        if max(piece.error for piece in pieces) > TYPED_ERROR * math.sqrt(_area(shapes)):
            return
        coarsest = False


def _frames(
    puzzle: Puzzle, frame: Sequence[Sides], grid: Grid, unit: float, area: float
) -> Iterator[tuple[Snapped, ...]]:
    """The frame snapped with the pieces' `unit`, and with the one that gives it their `area`."""
    filled = math.sqrt(_area(puzzle.frame) / area)
    for guess in (unit, filled) if puzzle.scale_known else (filled, unit):
        if _area(puzzle.frame) > 2 * MOST_CELLS * grid.cell_area * guess**2:
            continue
        openings = _snap_all(frame, grid, Pitch(guess), stretch=True)
        if not openings:
            continue
        is_filled = abs(_area(openings) - area) < grid.cell_area / 2
        wanted = filled if is_filled and not puzzle.scale_known else unit
        rescale = max(abs(abs(opening.step) / wanted - 1) for opening in openings)
        # With spare pieces, no count of cells bears out a frame that is at another scale.
        stray = rescale * max(opening.radius for opening in openings)
        if rescale <= MOST_RESCALE and (is_filled or stray <= 2 * MOST_STRAY):
            yield openings


def _at_one_scale(snapped: SnappedPuzzle) -> SnappedPuzzle:
    """With the frame at the pieces' scale, if it is free to change. Hints tie it down."""
    puzzle = snapped.puzzle
    if puzzle.scale_known or puzzle.placed or snapped.exact:
        return snapped
    scale = snapped.pitch.unit * math.sqrt(_area(snapped.openings) / _area(puzzle.frame))
    frame = (shapely.transform(opening.polygon, lambda at: at * scale) for opening in puzzle.frame)
    openings = tuple(
        replace(o, origin=o.origin * scale, step=o.step * scale, error=o.error * scale)
        for o in snapped.openings
    )
    resized = replace(puzzle, frame=tuple(map(Shape.of, frame)))
    return replace(snapped, puzzle=resized, scale=scale, openings=openings)


def _snap_all(
    outlines: Sequence[Sides], grid: Grid, pitch: Pitch, stretch: bool
) -> tuple[Snapped, ...]:
    """Every outline on the grid, or none of them."""
    shapes = []
    for sides in outlines:
        tries = (_snap(sides, grid, pitch, phase, stretch) for phase in range(len(grid.steps)))
        if not (best := min(filter(None, tries), key=lambda shape: shape.error, default=None)):
            return ()
        shapes.append(best)
    return tuple(shapes)


def _snap(sides: Sides, grid: Grid, pitch: Pitch, phase: int, stretch: bool) -> Snapped | None:
    """A shape on the grid, with its direction 0 along the grid's direction `phase`.

    The two are matched by least squares: rigidly, or with `stretch` at the best scale too.
    """
    corners = sides.corners + sides.mitres * pitch.kerf / 2
    step = pitch.unit * sides.heading / grid.heading(phase)
    points = grid.points(grid.indices((corners - corners[0]) / step))
    headings = np.exp(1j * math.tau * (sides.directions + phase) / grid.directions)
    runs = sides.along(points) / headings
    if not runs.any() or np.abs(runs - np.abs(runs)).max() > WHOLE_STEPS:
        return None
    if np.abs(points).max() > MOST_SPAN:
        return None
    middle = points.mean()
    step = np.vdot(points - middle, corners) / np.vdot(points - middle, points - middle)
    step *= 1 if stretch else pitch.unit / abs(step)
    origin = corners.mean() - middle * step
    if np.abs((corners - origin) / step - points).max() > 2 * MOST_STRAY:
        return None
    outline, *holes = map(xy, sides.rings(points))
    polygon = shapely.Polygon(outline, holes)
    real = shapely.points(xy((ring_points(sides.shape.polygon) - origin) / step))
    stray = shapely.distance(real, polygon.boundary).max()
    if not polygon.is_valid or stray > MOST_STRAY + abs(pitch.kerf / 2 / step):
        return None
    # Corners of the grid that the real outline cuts off count too.
    ideal = shapely.points(xy(origin + points * step))
    error = max(stray * abs(step), shapely.distance(ideal, sides.shape.polygon.boundary).max())
    radius = float(np.abs(points - middle).max())
    return Snapped(polygon, complex(middle), radius, complex(origin), complex(step), float(error))
