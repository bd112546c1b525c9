"""Runs the tasks of a search on any `concurrent.futures.Executor`: threads, processes or Dask."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from backtrack.errors import ClusterError
from backtrack.meter import Meter

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

DISTRIBUTION = "polypuzzle"  # which this package is installed as part of
CONNECT_SECONDS = 3  # the wait for a scheduler's answer, and again for its first worker
POLL_SECONDS = 0.05  # how often the limits are looked at while no task finishes


@contextmanager
def open_executor(jobs: int, scheduler: str | None = None) -> Iterator[Executor]:
    """`jobs` threads, which suit kernels that release the GIL, or a Dask scheduler's workers.

    Raises ClusterError within seconds if the scheduler does not answer or has no workers.
    """
    if scheduler is None:
        threads = ThreadPoolExecutor(jobs)
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError(
            "--scheduler needs Dask. Install it with: pip install 'polypuzzle[cluster]'"
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"{scheduler}: no Dask scheduler answers there. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    try:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise ClusterError(
                f"{scheduler}: the scheduler has no workers. "
                f"Start some with `dask worker {scheduler}`."
            ) from None
        _check_versions(client, scheduler)
        yield client.get_executor(pure=False)
    finally:
        client.close()


def _check_versions(client: Any, scheduler: str) -> None:
    """Tasks name their code instead of carrying it, so every machine needs the same release."""
    from importlib import metadata

    ours = metadata.version(DISTRIBUTION)
    for worker, theirs in client.run(metadata.version, DISTRIBUTION, on_error="return").items():
        if theirs != ours:
            raise ClusterError(
                f"{scheduler}: the worker {worker} lacks {DISTRIBUTION} {ours}. "
                "Install it on the scheduler's machine and on every worker's."
            )


def worker_count(executor: Executor) -> int:
    """How many tasks `executor` runs at once. Executors have no public way to say so."""
    if client := getattr(executor, "_client", None):
        return max(1, sum(client.nthreads().values()))
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


def run_tasks(
    executor: Executor,
    function: Callable[[Task], Outcome],
    tasks: deque[Task],
    meter: Meter,
    width: int,
) -> Generator[tuple[Task, Outcome], None, None]:
    """Yield `(task, function(task))` as the tasks finish, with at most `width` in flight.

    Tasks are drawn from the left of `tasks`, and the caller may add more meanwhile. A running
    task cannot be cancelled, so each should do a short slice of work and hand back what is left.
    The caller counts each task's work on `meter`. When the meter stops, or this generator is
    closed or interrupted, the tasks in flight are cancelled.
    """
    flying: dict[Future[Outcome], Task] = {}
    try:
        while (tasks or flying) and meter.add(0):
            while tasks and len(flying) < width:
                task = tasks.popleft()
                flying[executor.submit(function, task)] = task
            for future in wait(flying, POLL_SECONDS, FIRST_COMPLETED).done:
                if future.cancelled():
                    raise ClusterError(
                        "the scheduler was lost, or cancelled the search. Run it again."
                    )
                yield flying.pop(future), future.result()
    finally:
        for future in flying:
            future.cancel()
