"""Complete searches: every solution of a puzzle, and every convex shape that its pieces make."""

import cmath
import hashlib
import sqlite3
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from itertools import chain, product
from typing import TypeVar

import numpy as np
import shapely

from backtrack import Limits, Meter
from backtrack.subtrees import BATCH, explore
from polypuzzle.model import Cause, Enumeration, InputError, Puzzle, Result, Shape
from polypuzzle.search.geometry.congruence import Kind, symmetries, turns
from polypuzzle.search.geometry.error_model import ErrorModel, exact_model, is_exact, looser
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import simplified
from polypuzzle.search.geometry.polygons import Outline, Pose, edges, mirrored
from polypuzzle.search.methods import warm_ups
from polypuzzle.search.methods.lattice import lattice_of
from polypuzzle.search.methods.lattice.cover import Lattice
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.branches import COMPLETE, Branches, held_still
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.solve import solve, workers
from polypuzzle.search.verdict.results import checked, exact_claim
from polypuzzle.search.warming import ready
from polypuzzle.verify import fill_exactly, loosest_tolerance

Progress = Callable[[int, int, int], object]  # answers found, 0 for the unknown total, nodes
CONVEX_NOISE = 2e-5  # with no frame to compare areas with, allow for five typed digits
LATTICE_ERRORS = 2.5  # the widest gap, in the farthest that an outline strays from its grid
MEASURED_SECONDS = 20.0  # the longest search for one solution of a puzzle that is not exact
MOST_LISTED = 250_000  # placements in the solutions that are kept: some 60 MB as JSON

T = TypeVar("T")


class _Seen:
    """The keys of the solutions so far. There may be millions, so SQLite keeps them: in a small
    cache, and past that in a temporary file."""

    def __init__(self) -> None:
        self.table = sqlite3.connect("")
        self.table.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID")

    def new(self, solutions: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
        """Those whose key, a tuple of numbers, has not been seen. From now on it has."""
        return [solution for solution in solutions if self._add(key(solution))]

    def _add(self, key: Hashable) -> bool:
        digest = hashlib.blake2b(repr(key).encode(), digest_size=16).digest()
        try:
            return bool(
                self.table.execute("INSERT OR IGNORE INTO seen VALUES (?)", [digest]).rowcount
            )
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot keep the count in a temporary file: {error}.") from None

    def close(self) -> None:
        self.table.close()


class _Points:
    """Numbers for points, the same for points that differ by rounding."""

    def __init__(self, slack: float) -> None:
        self.slack = slack
        self.numbers: dict[tuple[int, int], int] = {}

    def number(self, point: complex) -> int:
        column, row = round(point.real / self.slack), round(point.imag / self.slack)
        for across, down in product((0, -1, 1), repeat=2):
            if (cell := (column + across, row + down)) in self.numbers:
                return self.numbers[cell]
        return self.numbers.setdefault((column, row), len(self.numbers))


def _sweep(
    board: WalkBoard,
    plan: Plan,
    start: Sequence[Pose],
    executor: Executor,
    meter: Meter,
    limit: int | None = None,
) -> Iterator[list[list[Pose]]]:
    """All full arrangements that go on from `start`. If some may be missed, `meter` stops."""
    whole, proven = Branches(board.instance, board.model, plan, start, np.zeros(1, bool)), True
    try:
        with closing(explore([whole], meter, executor, min(limit or BATCH, BATCH))) as slices:
            for done in slices:
                proven &= all(done.found)
                yield [list(poses) for poses in done.found if poses]
    finally:
        whole.halted[0] = True
    if not proven:
        meter.stop("nodes")


def _up_to_symmetry(board: WalkBoard) -> Callable[[list[Pose]], Hashable]:
    """A function that gives equal keys to solutions that differ by a symmetry of the frame."""
    motions = list(symmetries(board.instance, board.model.reach))
    points = _Points(4 * board.model.reach)
    regions: dict[Hashable, int] = {}
    known: dict[Hashable, list[int]] = {}

    def region(outline: Outline) -> int:
        """It goes by its edges: pieces of two shapes can have the very same corners."""
        corners = [points.number(corner) for corner in outline[0]]
        sides = frozenset(zip(corners, corners[1:] + corners[:1], strict=True))
        return regions.setdefault(sides, len(regions))

    def images(pose: Pose) -> list[int]:
        """The numbers of the regions that the symmetries take a placed piece to."""
        name = pose.piece, pose.flipped, points.number(pose.turn), points.number(pose.centre)
        if name not in known:
            outline = pose.move(board.outlines[pose.piece])
            known[name] = [region(motion.move(outline)) for motion in motions]
        return known[name]

    return lambda poses: min(
        tuple(sorted(image)) for image in zip(*map(images, poses), strict=True)
    )


def _meter(time_limit: float | None, count: Callable[[], int], progress: Progress | None) -> Meter:
    return Meter(Limits(seconds=time_limit), lambda s: progress and progress(count(), 0, s.nodes))


def _cause(meter: Meter) -> Cause:
    """A count has no node limit: that stop stands for its `limit`, or for a gap in its proof."""
    return "" if meter.stopped in (None, "nodes") else meter.stopped


def enumerate_solutions(
    puzzle: Puzzle,
    *,
    limit: int | None = None,
    time_limit: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Enumeration:
    """The distinct solutions, up to the frame's symmetry and with congruent pieces alike.

    The search stops once it has `limit` of them. With no limit, those past MOST_LISTED placements
    are counted but not kept. Measured outlines can be counted only if they plainly lie on a grid.
    For others the answer holds one solution at most, and is not complete.
    """
    if not puzzle.frame or not puzzle.pieces:
        raise InputError("counting solutions needs a frame and pieces")
    ready(warm_ups.POLYGONS)
    found: list[Result] = []
    count, room = 0, limit or MOST_LISTED // len(puzzle.pieces)
    meter, instance = _meter(time_limit, lambda: count, progress), Instance(puzzle)
    lattice = lattice_of(instance)
    lattice = lattice if lattice and lattice.complete else None
    with meter, workers(jobs, executor) as running, closing(_Seen()) as seen:
        if lattice:
            batches = _lattice_solutions(lattice, running, meter, limit, seen)
        else:
            batches = _polygon_solutions(instance, running, meter, limit, seen)
        with closing(batches):
            for claims in batches:
                results = _checked(claims, meter)
                count += len(results)
                found += results[: room - len(found)]
                if limit and count >= limit:
                    meter.stop("nodes")
                    break
    complete = meter.stopped is None
    if complete and not found and not (lattice.forced if lattice else is_exact(instance)):
        left = meter.remaining.seconds
        seconds = MEASURED_SECONDS if left is None else min(MEASURED_SECONDS, left)
        result = solve(puzzle, time_limit=seconds, jobs=jobs, executor=executor)
        found += [result] if result.status == "solved" else []
        complete = result.status == "impossible"
    spent = meter.statistics
    unlisted = 0 if limit else max(0, count - room)
    return Enumeration(tuple(found), complete, spent.nodes, spent.seconds, unlisted, _cause(meter))


def _lattice_solutions(
    lattice: Lattice, executor: Executor, meter: Meter, limit: int | None, seen: _Seen
) -> Generator[list[Result], None, None]:
    """Batches of claims, each of another solution."""
    puzzle = lattice.puzzle
    tolerance = min(LATTICE_ERRORS * lattice.error + lattice.kerf, loosest_tolerance(puzzle))
    claim = Result(
        "solved", puzzle, (), tolerance, lattice.kerf, stage="backtrack", method="lattice"
    )
    searches = [] if lattice.missing else [lattice.search()]
    with closing(explore(searches, meter, executor, min(limit or BATCH, BATCH))) as slices:
        for done in slices:
            new = seen.new(done.found, lattice.key)
            yield [replace(claim, placements=lattice.placements(cover)) for cover in new]


def _polygon_solutions(
    instance: Instance, executor: Executor, meter: Meter, limit: int | None, seen: _Seen
) -> Generator[list[Result], None, None]:
    """The same without a lattice, allowing for ever more rounding until there are some."""
    plan, has_some = replace(COMPLETE, skip_repeats=False), False
    model: ErrorModel | None = exact_model(instance)
    while model and not has_some and not meter.stopped:
        board = instance.remember(WalkBoard, model, True)
        key_of = _up_to_symmetry(board)
        for batch in _sweep(board, held_still(board, plan), instance.hints, executor, meter, limit):
            has_some |= bool(batch)
            yield [exact_claim(instance, model, poses) for poses in seen.new(batch, key_of)]
        model = looser(model)


def _checked(claims: list[Result], meter: Meter) -> list[Result]:
    """The claims that pass the independent check. If any does not, the count is not complete."""
    if not claims:
        return []
    sure, results = fill_exactly(claims[0].puzzle, [each.placements for each in claims]), []
    for claim, is_sure in zip(claims, sure, strict=True):
        if result := claim if is_sure else checked(claim) if meter.add(0) else None:
            results.append(result)
    if len(results) < len(claims):
        meter.stop("nodes")
    return results


def _hull(board: WalkBoard, poses: list[Pose]) -> list[complex]:
    corners = np.array(
        [point for pose in poses for point in pose.move(board.outlines[pose.piece])[0]]
    )
    hull = shapely.orient_polygons(
        shapely.multipoints(np.c_[corners.real, corners.imag]).convex_hull
    )
    return simplified([complex(*xy) for xy in hull.exterior.coords[:-1]], board.model.reach)


def _framed(board: WalkBoard, hull: list[complex], poses: list[Pose]) -> Result | None:
    """The result for poses that fill `hull`, with that as the frame, stood on its longest side."""
    instance, base = board.instance, max((stop - start for start, stop in edges(hull)), key=abs)
    upright = Pose(0, False, -cmath.rect(1, -cmath.phase(base)), 0j)
    corners = [point * instance.size for point in upright.move([hull])[0]]
    frame = Shape(tuple((point.real, point.imag) for point in corners))
    framed = Instance(replace(instance.puzzle, frame=(frame,), scale_known=True, pictures=()))
    return checked(exact_claim(framed, board.model, [upright.carry(pose) for pose in poses]))


def _least_symmetric(board: WalkBoard) -> int:
    """A large piece from which to start, since each way that it lies on itself repeats the work."""

    def repeats(kind: Kind) -> tuple[float, float]:
        piece = kind.members[0].piece
        ways = len(board.outlines[piece][0]) / kind.period * (2 if kind.mirror else 1)
        return ways * len(kind.members), -board.instance.areas[piece]

    return min(board.kinds, key=repeats).members[0].piece


def convex_shapes(
    puzzle: Puzzle,
    *,
    time_limit: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Enumeration:
    """One solution for each convex polygon, up to congruence, that all the pieces make exactly.

    Any notch between placed pieces lies inside the final shape, so it is a corner to branch on as
    in a frame. With no notch left, some corner of the cluster has a neighbour's corner against it,
    since no two neighbours can both run past one corner. So any piece will do as the first.
    """
    if not puzzle.pieces:
        raise InputError("the puzzle has no pieces")
    ready(warm_ups.POLYGONS)
    found: list[Result] = []
    meter = _meter(time_limit, lambda: len(found), progress)
    instance = Instance(replace(puzzle, frame=(), placed=()))
    board = WalkBoard(instance, ErrorModel(CONVEX_NOISE))
    plan = replace(COMPLETE, hull_area=1 + 8 * board.model.reach)
    start = [Pose(_least_symmetric(board), False, 1, 0j)]
    hulls: list[list[complex]] = []
    with meter, workers(jobs, executor) as running:
        for poses in chain.from_iterable(_sweep(board, plan, start, running, meter)):
            hull = _hull(board, poses)
            middle = sum(hull) / len(hull)
            hull = [point - middle for point in hull]
            sides = [hull], mirrored([hull])
            if any(
                any(turns(side, [other], 4 * board.model.reach))
                for other in hulls
                for side in sides
            ):
                continue
            if result := _framed(
                board, hull, [p._replace(centre=p.centre - middle) for p in poses]
            ):
                hulls.append(hull)
                found.append(result)
    found.sort(
        key=lambda result: (
            len(result.puzzle.frame[0].outline),
            round(result.puzzle.frame[0].polygon.length / instance.size, 4),
        )
    )
    spent, complete = meter.statistics, meter.stopped is None
    return Enumeration(tuple(found), complete, spent.nodes, spent.seconds, cause=_cause(meter))
