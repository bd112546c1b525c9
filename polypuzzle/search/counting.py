"""Complete searches: every solution of a puzzle, and every convex shape that its pieces make."""

import cmath
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from backtrack import Limits, Meter
from polypuzzle.model import Enumeration, InputError, Puzzle, Result, Shape
from polypuzzle.search import finish
from polypuzzle.search.board import Board
from polypuzzle.search.guesses import exact_fit, is_exact, looser
from polypuzzle.search.jobs import SWEEP, Job, run_jobs, workers
from polypuzzle.search.kinds import turns
from polypuzzle.search.outlines import simplified
from polypuzzle.search.scene import Fit, Pose, Scene, edges, mirrored
from polypuzzle.search.solver import solve
from polypuzzle.search.walk import Plan

Progress = Callable[[int, int, int], object]  # answers found, 0 for the unknown total, nodes
CONVEX_NOISE = 2e-5  # with no frame to compare areas with, allow for five typed digits
MEASURED_SECONDS = 20.0  # the longest search for one solution of a puzzle that is not exact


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
    board: Board, plan: Plan, start: list[Pose], executor: Executor, meter: Meter
) -> Iterator[list[Pose]]:
    """Every full arrangement that goes on from `start`, a subtree to a task."""
    jobs = deque([Job(board, plan, start, subtree=board.moves(start)[0])])
    with closing(run_jobs(executor, jobs, meter)) as finished:
        for job, outcome in finished:
            jobs.extendleft(replace(job, subtree=moves) for moves in outcome.rest)
            yield from outcome.solutions


def _up_to_symmetry(board: Board) -> Callable[[list[Pose]], Hashable]:
    """A function that gives equal keys to solutions that differ by a symmetry of the frame."""
    centre = board.scene.room(1.0).centroid
    middle = complex(centre.x, centre.y)
    frame = [[point - middle for point in loop] for loop in board.frame]
    symmetries = [
        Pose(0, flipped, turn, 0j)
        for flipped in (False, True)
        for turn in turns(mirrored(frame) if flipped else frame, frame, board.fit.reach)
    ]
    points = _Points(4 * board.fit.reach)
    regions: dict[frozenset[int], int] = {}
    known: dict[Hashable, list[int]] = {}

    def images(pose: Pose) -> list[int]:
        """The numbers of the regions that the symmetries take a placed piece to."""
        name = pose.piece, pose.flipped, points.number(pose.turn), points.number(pose.centre)
        if name not in known:
            outline = pose._replace(centre=pose.centre - middle).move(board.outlines[pose.piece])
            corners = (frozenset(map(points.number, s.move(outline)[0])) for s in symmetries)
            known[name] = [regions.setdefault(region, len(regions)) for region in corners]
        return known[name]

    return lambda poses: min(
        tuple(sorted(image)) for image in zip(*map(images, poses), strict=True)
    )


def _meter(time_limit: float | None, found: list[Result], progress: Progress | None) -> Meter:
    return Meter(
        Limits(seconds=time_limit), lambda s: progress and progress(len(found), 0, s.nodes)
    )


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

    The search stops once it has `limit` of them. Only exact outlines can be counted: for measured
    ones the answer holds one solution at most, and is not complete.
    """
    if not puzzle.frame or not puzzle.pieces:
        raise InputError("counting solutions needs a frame and pieces")
    found: list[Result] = []
    meter, scene = _meter(time_limit, found, progress), Scene(puzzle)
    plan = replace(SWEEP, forget=False)
    fit: Fit | None = exact_fit(scene)
    with meter, workers(jobs, executor) as running:
        while fit and not found and not meter.stopped:
            board, keys = Board(scene, fit), set()
            key = _up_to_symmetry(board)
            for poses in _sweep(board, plan, [*scene.hints], running, meter):
                if (name := key(poses)) not in keys and (result := finish.exact(scene, fit, poses)):
                    keys.add(name)
                    found.append(result)
                    if len(found) == limit:
                        meter.stop("nodes")
                        break
            fit = looser(fit)
    complete = meter.stopped is None
    if complete and not found and not is_exact(scene):
        seconds = min(MEASURED_SECONDS, meter.remaining.seconds or MEASURED_SECONDS)
        result = solve(puzzle, time_limit=seconds, jobs=jobs, executor=executor)
        found += [result] if result.status == "solved" else []
        complete = result.status == "impossible"
    return Enumeration(tuple(found), complete, meter.statistics.nodes, meter.statistics.seconds)


def _hull(board: Board, poses: list[Pose]) -> list[complex]:
    corners = np.array(
        [point for pose in poses for point in pose.move(board.outlines[pose.piece])[0]]
    )
    hull = shapely.orient_polygons(
        shapely.multipoints(np.c_[corners.real, corners.imag]).convex_hull
    )
    return simplified([complex(*xy) for xy in hull.exterior.coords[:-1]], board.fit.reach)


def _framed(board: Board, hull: list[complex], poses: list[Pose]) -> Result | None:
    """The result for poses that fill `hull`, with that as the frame, stood on its longest side."""
    scene, base = board.scene, max((stop - start for start, stop in edges(hull)), key=abs)
    upright = Pose(0, False, -cmath.rect(1, -cmath.phase(base)), 0j)
    corners = [point * scene.size for point in upright.move([hull])[0]]
    frame = Shape(tuple((point.real, point.imag) for point in corners))
    framed = Scene(replace(scene.puzzle, frame=(frame,), scale_known=True, pictures=()))
    return finish.exact(framed, board.fit, [upright.carry(pose) for pose in poses])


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
    found: list[Result] = []
    meter = _meter(time_limit, found, progress)
    scene = Scene(replace(puzzle, frame=(), placed=()))
    board = Board(scene, Fit(CONVEX_NOISE))
    plan = replace(SWEEP, hull_area=1 + 8 * board.fit.reach)
    start = [Pose(int(np.argmax(scene.areas)), False, 1, 0j)]
    hulls: list[list[complex]] = []
    with meter, workers(jobs, executor) as running:
        for poses in _sweep(board, plan, start, running, meter):
            hull = _hull(board, poses)
            middle = sum(hull) / len(hull)
            hull = [point - middle for point in hull]
            sides = [hull], mirrored([hull])
            if any(
                any(turns(side, [other], 4 * board.fit.reach)) for other in hulls for side in sides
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
            round(result.puzzle.frame[0].polygon.length / scene.size, 4),
        )
    )
    statistics = meter.statistics
    return Enumeration(tuple(found), meter.stopped is None, statistics.nodes, statistics.seconds)
