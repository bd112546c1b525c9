"""The independent check of a result. It uses shapely alone, and shares no code with the search."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from polypuzzle.model import Placement, Puzzle, Result

# However rough the pieces, a gap or an overlap wider than either of these is no fit.
LOOSEST_BY_FRAME = 0.04  # of sqrt(frame area)
LOOSEST_BY_PIECE = 0.25  # of sqrt(mean piece area)
RESOLUTION = 1e-7  # of sqrt(frame area): narrower slivers are rounding
DENT = 0.15  # of sqrt(mean piece area): a rim with a deeper one may lack a piece
SPACING_SLACK = 0.01  # of a packing's spacing: the most that its tolerance may excuse
# Edges that coincide are safest overlaid on a grid, which takes four times as long. It is left out
# for so many corners, if the tolerance is so many times the resolution.
MANY, ROUGH = 20_000, 1000
RIM_SLACK = 1 / 40  # of the tolerance, to which the rim round so many is drawn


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
        eroded = shapely.buffer(parts, -step, quad_segs=2)
        eroded = eroded[shapely.area(eroded) > 0]
        if len(eroded):
            parts, radius, step = shapely.get_parts(eroded), radius + step, math.inf
        elif step <= max(resolution, radius / 50):
            break
        else:
            step /= 2
    return 2 * radius


def drawn(puzzle: Puzzle, placements: Sequence[Placement]) -> np.ndarray:
    """The pieces in their places, as valid polygons."""
    shapes = np.array([puzzle.shapes[each.piece].polygon for each in placements], dtype=object)
    motions = np.array([(each.flipped, each.rotation, *each.translation) for each in placements])
    by_corner = motions.reshape(-1, 4).repeat(shapely.get_num_coordinates(shapes), 0)
    flipped, degrees, dx, dy = by_corner.T
    x, y = shapely.get_coordinates(shapes).T
    moved = (np.where(flipped, -x, x) + 1j * y) * np.exp(1j * np.radians(degrees))
    shapes = shapely.set_coordinates(shapes, np.column_stack([moved.real + dx, moved.imag + dy]))
    if (broken := ~shapely.is_valid(shapes)).any():  # by rounding
        shapes[broken] = shapely.make_valid(
            shapes[broken], method="structure", keep_collapsed=False
        )
    return shapes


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
    if result.packed:
        flipped = {
            each.piece for each in set(result.placements) - set(puzzle.placed) if each.flipped
        }
        engraved = (piece.id for piece in puzzle.pieces if piece.is_engraved)
        problems += [
            f"piece {name!r} is engraved, but flipped" for name in engraved if name in flipped
        ]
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
    if result.packed and not puzzle.frame:
        problems.append("a packing needs a frame")
    if result.status == "solved" and result.unplaced and result.packed:
        problems.append(f"{len(result.unplaced)} pieces are not in the frame")
    return problems


def _crowding(placed: np.ndarray, names: Sequence[str], spacing: float, slack: float) -> list[str]:
    """The two pieces that are nearest each other, if they are nearer than `spacing`."""
    if spacing <= slack:
        return []
    pairs = shapely.STRtree(placed).query(placed, "dwithin", spacing - slack)
    first, second = pairs[:, pairs[0] < pairs[1]]
    if not len(first):
        return []
    apart = shapely.distance(placed[first], placed[second])
    nearest = apart.argmin()
    return [
        f"pieces {names[first[nearest]]!r} and {names[second[nearest]]!r} are "
        f"{apart[nearest]:.4g} apart, less than the spacing of {spacing:.4g}"
    ]


def roughly(shapes: np.ndarray, slack: float) -> np.ndarray:
    """With fewer corners, which makes a union far quicker. None vanishes."""
    simple = shapely.simplify(shapes, slack, preserve_topology=False)
    return np.where(shapely.is_empty(simple), shapes, simple)


def _enclosed(placed: np.ndarray, tolerance: float, slack: float) -> tuple[shapely.Geometry, int]:
    """All that lies within some pieces, once their seams are closed, and the number of groups."""
    simple = roughly(placed, slack) if slack else placed
    joined = shapely.get_parts(
        shapely.union_all(shapely.buffer(simple, tolerance / 2, quad_segs=4))
    )
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(joined)))
    groups = shapely.get_parts(shapely.buffer(filled, tolerance / 2))
    return shapely.buffer(filled, -tolerance / 2 - slack), int(np.sum(~shapely.is_empty(groups)))


def _room(
    result: Result, placed: np.ndarray, tolerance: float, grid: float | None
) -> tuple[shapely.Geometry, int]:
    """What the pieces should fill, and the number of their groups if there is no frame."""
    if not result.puzzle.frame:
        return _enclosed(placed, tolerance, 0.0 if grid else RIM_SLACK * tolerance)
    frame = shapely.union_all([opening.polygon for opening in result.puzzle.frame], grid_size=grid)
    return frame.buffer(-result.margin) if result.packed and result.margin > 0 else frame, 1


def _clashes(placed: np.ndarray, resolution: float, grid: float | None) -> np.ndarray:
    """What each pair of pieces has in common, if it is more than a line."""
    cores = shapely.buffer(placed, -resolution / 2, join_style="mitre")  # those of neighbours part
    first, second = shapely.STRtree(cores).query(cores, "intersects")
    pairs = first < second
    return shapely.intersection(placed[first[pairs]], placed[second[pairs]], grid_size=grid)


def _is_whole(shape: shapely.Geometry, result: Result) -> bool:
    """Whether joined pieces are most of all, and have a rim with no dent where one could go."""
    dents = np.array([shape.convex_hull.difference(shape)])
    deepest = max(result.tolerance, DENT * size(result.puzzle) / len(result.puzzle.pieces) ** 0.5)
    is_most = len(result.placements) > len(result.unplaced)
    return is_most and widest_disc(dents, deepest / 20) <= deepest


def verify(result: Result) -> Verdict:
    """Check that a result's placements bear out its status, within its tolerance.

    No piece may overlap another or the frame. If the result is "solved", no gap may be left in the
    frame; with no frame, the pieces must join into one shape without holes, and only one whose rim
    is closed may leave any over. A gap or an overlap is as wide as the largest disc that fits in
    it. A hole in a piece is no gap.

    A packing may leave any gap, so none is measured. Its pieces must keep their spacing, whatever
    its tolerance, and their margin, and all be placed if it is "solved".
    """
    puzzle = result.puzzle
    resolution = RESOLUTION * size(puzzle)
    tolerance = max(result.tolerance, 10 * resolution)
    if result.packed and result.spacing > 0:
        tolerance = max(min(tolerance, SPACING_SLACK * result.spacing), 10 * resolution)
    problems = _bookkeeping(result, tolerance)
    known = [each for each in result.placements if each.piece in puzzle.shapes]
    placed = drawn(puzzle, known)
    is_quick = tolerance > ROUGH * resolution and shapely.get_num_coordinates(placed).sum() > MANY
    grid = None if is_quick else resolution / 100
    unite = (
        shapely.disjoint_subset_union_all
        if is_quick
        else partial(shapely.union_all, grid_size=grid)
    )

    def overlaid() -> tuple[shapely.Geometry, np.ndarray]:
        return unite(placed), _clashes(placed, resolution, grid)

    with ThreadPoolExecutor(1) as beside:  # for large puzzles, as shapely frees the interpreter
        later = beside.submit(overlaid).result if is_quick else overlaid
        frame, groups = _room(result, placed, tolerance, grid)
    union, clashes = later()
    if puzzle.frame:
        outside = shapely.difference(union, frame, grid_size=grid)
    else:
        outside = shapely.Polygon()
        if result.status == "solved" and groups != 1:
            problems.append(f"the pieces lie in {groups} separate groups")
        if result.status == "solved" and result.unplaced and not _is_whole(frame, result):
            problems.append(f"{len(result.unplaced)} pieces are not joined to the rest")
    overlap = widest_disc(np.append(clashes, np.array([outside])), resolution)
    if overlap > tolerance:
        problems.append(f"an overlap is {overlap:.4g} wide, past the tolerance of {tolerance:.4g}")
    if result.packed:
        problems += _crowding(placed, [each.piece for each in known], result.spacing, tolerance)
        return Verdict(tuple(problems), overlap=overlap)
    if shapely.get_num_interior_rings(placed).any():
        solids = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(placed)))
        union = unite(solids)
    gap = widest_disc(np.array([shapely.difference(frame, union, grid_size=grid)]), resolution)
    if result.status == "solved" and gap > tolerance:
        problems.append(f"a gap is {gap:.4g} wide, past the tolerance of {tolerance:.4g}")
    return Verdict(tuple(problems), gap, overlap)


def fill_exactly(puzzle: Puzzle, answers: Sequence[Sequence[Placement]]) -> list[bool]:
    """Which of many answers surely fill the frame to rounding. The others may, and need `verify`.

    In those, the pieces lie in the frame, keep clear of each other, and have its area. Answers
    share most of their placements, so each is drawn once and each pair compared once.
    """
    numbers: dict[Placement, int] = {}
    rows = [[numbers.setdefault(each, len(numbers)) for each in answer] for answer in answers]
    if not numbers:
        return [False] * len(rows)
    resolution = RESOLUTION * size(puzzle)
    frame = shapely.union_all([opening.polygon for opening in puzzle.frame])
    shapes = drawn(puzzle, [*numbers])
    cores = shapely.buffer(shapes, -resolution, join_style="mitre")
    shapely.prepare([frame, *cores])
    sound = shapely.covers(frame, cores) & [puzzle.flips or not each.flipped for each in numbers]
    areas, (low, high) = shapely.area(shapes), np.hsplit(shapely.bounds(cores), 2)
    pairs = []
    for row in map(np.array, rows):
        near = (low[row][:, None] <= high[row]).all(axis=2)
        first, second = np.nonzero(near & near.T & (row[:, None] < row))
        pairs.append(row[first] * len(cores) + row[second])
    distinct = np.unique(np.concatenate(pairs))
    first, second = np.divmod(distinct, len(cores))
    clashes = set(distinct[shapely.intersects(cores[first], cores[second])].tolist())
    return [
        len({each.piece for each in answer}) == len(row)
        and set(puzzle.placed) <= set(answer)
        and bool(sound[row].all())
        and abs(areas[row].sum() - frame.area) < resolution * frame.length
        and clashes.isdisjoint(near.tolist())
        for answer, row, near in zip(answers, rows, pairs, strict=True)
    ]
