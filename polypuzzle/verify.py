"""The independent check of a result. It uses shapely alone, and shares no code with the search."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely

from polypuzzle.model import Puzzle, Result

# However rough the pieces, a gap or an overlap wider than either of these is no fit.
LOOSEST_BY_FRAME = 0.04  # of sqrt(frame area)
LOOSEST_BY_PIECE = 0.25  # of sqrt(mean piece area)
RESOLUTION = 1e-7  # of sqrt(frame area): narrower slivers are rounding


@dataclass(frozen=True)
class Verdict:
    """What is wrong with a result, if anything, and the widest gap and overlap in its own unit."""

    problems: tuple[str, ...]
    gap: float = 0.0
    overlap: float = 0.0

    @property
    def ok(self) -> bool:
        return not self.problems


def size(puzzle: Puzzle) -> float:
    """The side of a square as large as the frame's openings or, with no frame, as the pieces."""
    return math.sqrt(sum(shape.polygon.area for shape in puzzle.frame or puzzle.shapes.values()))


def loosest_tolerance(puzzle: Puzzle) -> float:
    """The largest tolerance that a result for this puzzle may claim."""
    areas = [shape.polygon.area for shape in puzzle.shapes.values()] or [0.0]
    by_piece = LOOSEST_BY_PIECE * math.sqrt(sum(areas) / len(areas))
    return min(LOOSEST_BY_FRAME * size(puzzle), by_piece)


def widest_disc(regions: np.ndarray, resolution: float) -> float:
    """The diameter of the largest disc that fits in one of `regions`, to 2%, by erosion."""
    parts = shapely.get_parts(regions)
    parts = parts[shapely.area(parts) > resolution**2]
    radius, step = 0.0, math.inf
    while len(parts):
        # Area over perimeter is seldom more than the radius that is left, nor much less.
        step = min(step, 1.5 * np.max(shapely.area(parts) / shapely.length(parts)))
        step = max(step, resolution, radius / 50)
        eroded = shapely.get_parts(shapely.buffer(parts, -step, quad_segs=2))
        eroded = eroded[shapely.area(eroded) > 0]
        if len(eroded):
            parts, radius, step = eroded, radius + step, math.inf
        elif step <= max(resolution, radius / 50):
            break
        else:
            step /= 2
    return 2 * radius


def _bookkeeping(result: Result, slack: float) -> list[str]:
    """Faults that take no geometry to see."""
    puzzle, problems = result.puzzle, []
    for name, count in Counter(placement.piece for placement in result.placements).items():
        if name not in puzzle.shapes:
            problems.append(f"{name!r} is placed, but is not a piece of the puzzle")
        elif count > 1:
            problems.append(f"piece {name!r} is placed {count} times")
    if not puzzle.flips:
        problems += [
            f"piece {placement.piece!r} is flipped, which this puzzle forbids"
            for placement in result.placements
            if placement.flipped
        ]
    placements = {placement.piece: placement for placement in result.placements}
    for hint in puzzle.placed:
        outline, placement = puzzle.shapes[hint.piece].outline, placements.get(hint.piece)
        if (
            not placement
            or max(map(math.dist, hint.move(outline), placement.move(outline))) > slack
        ):
            problems.append(f"piece {hint.piece!r} is not where the puzzle says it is placed")
    if not 0 <= result.tolerance <= loosest_tolerance(puzzle) * (1 + 1e-9):
        problems.append(
            f"the tolerance {result.tolerance:.4g} is past the most that this puzzle allows, "
            f"{loosest_tolerance(puzzle):.4g}"
        )
    if result.status == "solved" and not puzzle.frame and result.unplaced:
        problems.append(f"{len(result.unplaced)} pieces are not joined to the rest")
    return problems


def verify(result: Result) -> Verdict:
    """Check that a result's placements bear out its status, within its tolerance.

    No piece may overlap another or the frame. If the result is "solved", no gap may be left in the
    frame; with no frame, all pieces must join into one shape without holes. A gap or an overlap is
    as wide as the largest disc that fits in it.
    """
    puzzle = result.puzzle
    resolution = RESOLUTION * size(puzzle)
    tolerance = max(result.tolerance, 10 * resolution)
    problems = _bookkeeping(result, tolerance)
    placed = np.array(
        [p.polygon(puzzle.shapes[p.piece]) for p in result.placements if p.piece in puzzle.shapes],
        dtype=object,
    )
    placed = shapely.make_valid(placed, method="structure", keep_collapsed=False)
    grid = resolution / 100
    union = shapely.union_all(placed, grid_size=grid)
    if puzzle.frame:
        frame = shapely.union_all([opening.polygon for opening in puzzle.frame], grid_size=grid)
    else:
        joined = shapely.get_parts(shapely.buffer(union, tolerance))
        if result.status == "solved" and len(joined) != 1:
            problems.append(f"the pieces lie in {len(joined)} separate groups")
        filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(joined)))
        frame = shapely.union(shapely.buffer(filled, -tolerance), union)
    first, second = shapely.STRtree(placed).query(placed, "intersects")
    pairs = first < second
    clashes = shapely.intersection(placed[first[pairs]], placed[second[pairs]], grid_size=grid)
    outside = shapely.difference(union, frame, grid_size=grid)
    overlap = widest_disc(np.append(clashes, np.array([outside])), resolution)
    gap = widest_disc(np.array([shapely.difference(frame, union, grid_size=grid)]), resolution)
    if overlap > tolerance:
        problems.append(f"an overlap is {overlap:.4g} wide, past the tolerance of {tolerance:.4g}")
    if result.status == "solved" and gap > tolerance:
        problems.append(f"a gap is {gap:.4g} wide, past the tolerance of {tolerance:.4g}")
    return Verdict(tuple(problems), gap, overlap)
