"""Explores a tree in short slices, here or on an executor, splitting it while workers are idle."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Any, NamedTuple, Protocol, Self

from backtrack.meter import Limits, Meter, Statistics
from backtrack.parallel import run_tasks, worker_count

# A subtree's first slice is short, so that it is soon shared out, and each next one twice as long.
FIRST_SLICE_SECONDS = 0.02
# Slices grow until all workers together return about this many a second. Dask manages no more
# than a few hundred, so the more workers there are, the longer their slices must be.
SLICES_PER_SECOND = 20
TASKS_PER_WORKER = 2  # one runs while the other travels
BATCH = 1_000  # the most solutions that one slice hands back


class Slice(NamedTuple):
    """The work that one slice did, the solutions that it kept, and what is left of its subtree."""

    work: Statistics
    found: list[tuple[Any, ...]]
    rest: Any


class Subtree(Protocol):
    """A part of a search that has yet to be done."""

    def advance(self, limits: Limits, keep: int) -> Slice:
        """Search until a limit or `keep` solutions (0: only count them). `self` is unchanged,
        so a task that is run again after a worker's death counts nothing twice."""

    def split(self) -> Sequence["Subtree"]:
        """The same work in more parts, if it can be divided."""


class DepthFirst(ABC):
    """The `split` of a subtree that is a stack of untried choices, a level for each depth."""

    @abstractmethod
    def open_depths(self) -> Sequence[int]:
        """The depths that have untried choices, from the root down."""

    @abstractmethod
    def shares(self, depth: int) -> Iterable[Self]:
        """Subtrees that divide the untried choices at `depth`, and hold nothing deeper."""

    @abstractmethod
    def without(self, depth: int) -> Self:
        """This subtree, less the untried choices at `depth`."""

    def split(self) -> list[Self]:
        """Part the untried choices nearest the root from each other, and from those below them."""
        depth, *deeper = self.open_depths()
        return [*([self.without(depth)] if deeper else []), *self.shares(depth)]


class _Task(NamedTuple):
    subtree: Subtree
    seconds: float
    left: Limits  # of the whole search, when the task was made
    keep: int


def _run(task: _Task) -> Slice:
    seconds = min(task.seconds, task.left.seconds or task.seconds)
    return task.subtree.advance(Limits(task.left.nodes, seconds), task.keep)


def explore(
    subtrees: Iterable[Subtree], meter: Meter, executor: Executor | None = None, keep: int = 0
) -> Generator[Slice, None, None]:
    """Yield the slices of a whole search. Without an executor they come in depth-first order."""
    workers = worker_count(executor) if executor else 1
    width = TASKS_PER_WORKER * workers if executor else 1

    def task(subtree: Subtree, seconds: float) -> _Task:
        return _Task(subtree, min(seconds, workers / SLICES_PER_SECOND), meter.remaining, keep)

    def run_here() -> Generator[tuple[_Task, Slice], None, None]:
        while tasks and meter.add(0):
            next_task = tasks.popleft()._replace(left=meter.remaining)
            yield next_task, _run(next_task)

    tasks = deque(task(subtree, FIRST_SLICE_SECONDS) for subtree in subtrees)
    unfinished = len(tasks)
    results = run_tasks(executor, _run, tasks, meter, width) if executor else run_here()
    with closing(results):
        for finished, done in results:
            meter.record(done.work.nodes, done.work.pruned, done.work.solutions)
            yield done
            parts = [done.rest] if done.rest else []
            if parts and unfinished < width:
                parts = done.rest.split()
            unfinished += len(parts) - 1
            tasks.extendleft(task(part, 2 * finished.seconds) for part in reversed(parts))


def count_in(subtrees: Iterable[Subtree], meter: Meter, executor: Executor | None = None) -> int:
    return sum(done.work.solutions for done in explore(subtrees, meter, executor))


def solutions_in(
    subtrees: Iterable[Subtree], meter: Meter, executor: Executor | None = None, keep: int = BATCH
) -> Generator[tuple[Any, ...], None, None]:
    with closing(explore(subtrees, meter, executor, keep)) as slices:
        for done in slices:
            yield from done.found
