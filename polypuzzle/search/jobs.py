"""A walk as a task for any Executor."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from random import Random

import numpy as np

from backtrack import Limits, Meter, Statistics
from backtrack.parallel import open_executor, run_tasks, worker_count
from polypuzzle.search.board import Board
from polypuzzle.search.junctions import match_cells
from polypuzzle.search.kernel.tree import EXHAUSTED, FOUND
from polypuzzle.search.measures import measured
from polypuzzle.search.merging import Merging, merge
from polypuzzle.search.relax import settle
from polypuzzle.search.repair import STICKING_OUT, clear_of_others, reseat
from polypuzzle.search.scene import Pose, area
from polypuzzle.search.walk import ALL, Plan, Walk

BLOCK_NODES = 500  # few blocks are cheap to search widely
# One task's slice of a complete search: about a tenth of a second.
SWEEP = Plan(strict=True, nodes=8_000, retreat=True, breadth=ALL, contrast=0)


@dataclass(eq=False)
class Job:
    """Walk on from the poses in `known`, for at most `seconds`."""

    board: Board
    plan: Plan
    known: list[Pose]
    seconds: float | None = None
    merging: Merging | None = None
    lift: bool = False  # first grow the known poses outside the frame, and seat them anew
    match: bool = False  # or first match the edges of all cells at once
    subtree: np.ndarray | None = None  # the moves that lead to a subtree to be searched completely
    cancelled: bool = False  # seen at once by a thread; another machine ends at its limits


@dataclass(frozen=True)
class Outcome:
    """A walk's best arrangement, as poses and as moves; a subtree's solutions, and its rest."""

    statistics: Statistics
    poses: list[Pose]
    moves: np.ndarray
    full: bool  # the arrangement leaves no wall
    exhausted: bool  # every move was tried
    solutions: list[list[Pose]] = field(default_factory=list)
    rest: list[np.ndarray] = field(default_factory=list)


class _StoppedError(Exception):
    """The job ended while it was joining pieces, and has nothing to show."""


class _Worker:
    """The walks of one job, which share its time and its count of nodes."""

    def __init__(self, job: Job) -> None:
        self.job, self.random = job, Random(job.plan.seed)
        self.meter = Meter(Limits(seconds=job.seconds))

    def solutions(self, walk: Walk) -> Iterator[np.ndarray]:
        with self.meter:
            yield from walk.solutions(self.meter, lambda: self.job.cancelled)

    def walk(self, board: Board, plan: Plan, known: list[Pose]) -> tuple[Walk, list[Pose]]:
        if not known and not board.frame:  # with no frame to start at, start at a large piece
            sizes = [area(outline) ** 2 for outline in board.outlines.values()]
            known = [Pose(self.random.choices([*board.outlines], sizes)[0], False, 1, 0j)]
        given, known = board.moves(known)
        walk = Walk(board, plan, given)
        next(self.solutions(walk), None)
        return walk, board.poses(walk.best, known)

    def in_blocks(self, merging: Merging) -> list[Pose]:
        """Join loose pieces into blocks, and walk with those."""
        board, plan, known = self.job.board, self.job.plan, self.job.known
        if board.fit.noisy:
            board = Board(board.scene, replace(board.fit, noise=merging.leeway * board.fit.noise))
        apart = {pose.piece for pose in known} & board.outlines.keys()
        blocks, members = merge(board, apart, merging, self.random, self.run, self.spend)
        if plan.width > 1:
            affordable = BLOCK_NODES // max(1, blocks.pieces - len(apart))
            plan = replace(plan, width=min(max(plan.width, affordable), 10 * plan.width))
        _, poses = self.walk(blocks, plan, known)
        poses = [pose.carry(member) for pose in poses for member in members[pose.piece]]
        largest = max(members.values(), key=len)
        if len(largest) > 2 * len(poses) and board.frame and not known:  # too bent to fit as one
            poses = reseat(largest, board, self.random, must_move=False, reach=2 * blocks.fit.reach)
        if not board.fit.noisy:
            return poses
        if not merging.annealing:  # blocks that were joined by their outlines are bent
            poses = settle(board, poses, blocks.fit.reach).poses
        # Blocks are allowed more noise than pieces, so their pieces may overlap.
        poses, depth = settle(board, poses).poses, STICKING_OUT * board.fit.reach
        return list(compress(poses, clear_of_others(poses, board.scene, board.fit.scale, depth)))

    def lifted(self) -> list[Pose]:
        """Grow a cluster with no frame in its way, then seat it in a corner."""
        board, plan = self.job.board, self.job.plan
        free = Board(board.scene, board.fit, board.outlines, framed=False)
        plan = replace(plan, strict=False, retreat=False, gloom=0.0, doom=0.0, snug=0.0)
        if len(self.job.known) < 2:  # a lone piece makes no notch to start at
            plan = replace(plan, widest=math.tau)
        _, poses = self.walk(free, plan, self.job.known)
        return self.seated(free, poses)

    def matched(self) -> list[Pose]:
        """Match the edges of all cells at once, and seat the largest group."""
        board, scene = self.job.board, self.job.board.scene
        pieces = {number: measured(scene.pieces[number], board.fit) for number in board.outlines}
        free = Board(scene, board.fit, board.outlines, framed=False)
        poses = match_cells(pieces, scene.puzzle.flips, self.spend)
        return self.seated(free, poses) if poses else []

    def seated(self, free: Board, poses: list[Pose]) -> list[Pose]:
        """Settle a cluster on a board with no frame, and move it into a corner of the frame."""
        board, poses = self.job.board, settle(free, poses).poses
        poses = reseat(poses, board, self.random, must_move=False) if board.frame else poses
        return settle(board, poses).poses if board.fit.noisy else poses

    def run(self, walk: Walk) -> None:
        """Walk one level of pairs, where each piece costs as much as several nodes."""
        next(self.solutions(walk), None)
        self.spend(walk.board.pieces + 20)

    def spend(self, nodes: int) -> None:
        """Count work that is no walk, and give up if the job has ended."""
        if not self.meter.add(nodes) or self.job.cancelled:
            raise _StoppedError


def work(job: Job) -> Outcome:
    worker = _Worker(job)
    board, plan, known = job.board, job.plan, job.known
    if job.subtree is not None:
        walk = Walk(board, plan, job.subtree)
        solutions = [board.poses(moves, known) for moves in worker.solutions(walk)]
        poses = solutions[-1] if solutions else []
        statistics = worker.meter.statistics
        return Outcome(statistics, poses, walk.best, bool(poses), False, solutions, walk.rest)
    if job.merging or job.lift or job.match:
        with suppress(_StoppedError):
            if job.merging:
                known = worker.in_blocks(job.merging)
            else:
                known = worker.matched() if job.match else worker.lifted()
        plan = replace(plan, strict=False, retreat=False, width=1 + plan.width // 4)
    walk, poses = worker.walk(board, plan, known)
    exhausted = walk.outcome == EXHAUSTED and not walk.truncated
    return Outcome(worker.meter.statistics, poses, walk.best, walk.outcome == FOUND, exhausted)


def workers(jobs: int, executor: Executor | None) -> AbstractContextManager[Executor]:
    """The caller's executor, or else `jobs` threads of our own."""
    return nullcontext(executor) if executor else open_executor(jobs)


def run_jobs(
    executor: Executor, jobs: deque[Job], meter: Meter
) -> Generator[tuple[Job, Outcome], None, None]:
    """Run `jobs`, to which the caller may add, counting their work on `meter`."""
    unfinished = set(jobs)
    try:
        with closing(run_tasks(executor, work, jobs, meter, worker_count(executor))) as finished:
            for job, outcome in finished:
                unfinished.discard(job)
                meter.record(outcome.statistics.nodes, outcome.statistics.pruned)
                yield job, outcome
                unfinished.update(jobs)
    finally:
        for job in unfinished:
            job.cancelled = True
