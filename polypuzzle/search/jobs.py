"""A walk as a task for any Executor."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from backtrack import Limits, Meter, Statistics
from backtrack.parallel import open_executor, run_tasks, worker_count
from polypuzzle.search.board import Board
from polypuzzle.search.kernel.tree import EXHAUSTED
from polypuzzle.search.scene import Pose
from polypuzzle.search.walk import Plan, Walk

SWEEP_NODES = 4_000  # one task's slice of a complete search: about a tenth of a second


@dataclass(eq=False)
class Job:
    """Walk on from `given`, the moves for the poses in `known` and perhaps more, within `limits`."""

    board: Board
    plan: Plan
    given: np.ndarray
    known: list[Pose]
    limits: Limits
    sweep: bool = False  # find every solution, and hand back the subtrees that are left
    cancelled: bool = False  # seen at once by a thread; another machine ends at its limits

    @classmethod
    def start(
        cls, board: Board, plan: Plan, poses: list[Pose], limits: Limits, sweep: bool = False
    ) -> "Job":
        return cls(board, plan, *board.moves(poses), limits, sweep)


@dataclass(frozen=True)
class Outcome:
    best: np.ndarray
    solutions: list[np.ndarray]
    statistics: Statistics
    exhausted: bool  # every move was tried
    truncated: bool
    rest: list[np.ndarray] = field(default_factory=list)


def work(job: Job) -> Outcome:
    meter: Meter = Meter(job.limits, lambda _: job.cancelled and meter.stop("interrupt"))
    walk = Walk(job.board, job.plan, job.given)
    solutions: list[np.ndarray] = []
    with meter:
        solutions.extend(islice(walk.solutions(meter), None if job.sweep else 1))
    return Outcome(
        walk.best,
        solutions,
        meter.statistics,
        walk.outcome == EXHAUSTED and not walk.truncated,
        walk.truncated,
        walk.rest if job.sweep else [],
    )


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
