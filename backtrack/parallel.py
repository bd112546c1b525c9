"""Runs the tasks of a search on any `concurrent.futures.Executor`: threads, processes or Dask."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeVar

from backtrack.errors import ClusterError
from backtrack.meter import Meter

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

DISTRIBUTION = "polypuzzle"  # which this package is installed as part of
CONNECT_SECONDS = 3  # the wait for a scheduler's answer, and again for its first worker
POLL_SECONDS = 0.05  # how often the limits are looked at while no task finishes


class _Threads(ThreadPoolExecutor):
    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self.workers = workers


class _Cluster(Executor):
    def __init__(self, client: Any) -> None:
        self.client, self.executor = client, client.get_executor(pure=False)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self.executor.submit(function, *args, **kwargs)

    @property
    def workers(self) -> int:
        return max(1, sum(self.client.nthreads().values()))


@contextmanager
def open_executor(jobs: int, scheduler: str | None = None) -> Iterator[Executor]:
    """`jobs` threads, which suit kernels that release the GIL, or a Dask scheduler's workers.

    Raises ClusterError within seconds if the scheduler does not answer, has no workers, or runs
    other versions.

    >>> with open_executor(2) as executor:
    ...     worker_count(executor), executor.submit(abs, -3).result()
    (2, 3)
    """
    if scheduler is None:
        threads = _Threads(jobs)
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise ClusterError(
            "--scheduler needs Dask. Install it with: pip install 'polypuzzle[cluster]'"
        ) from None
    try:
        # Dask's table lists packages that do not matter here. Those that do are checked below.
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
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
        _check_dask(client, scheduler)
        _check_release(client, scheduler)
        yield _Cluster(client)
    finally:
        client.close()


def _check_dask(client: Any, scheduler: str) -> None:
    """Dask's messages change from one release to the next, as pickled code does with Python's."""

    def versions(machine: dict[str, Any]) -> dict[str, str]:
        packages = machine["packages"]
        python = ".".join(packages["python"].split(".")[:2])
        return {"Python": python, **{name: packages[name] for name in ("dask", "distributed")}}

    found = client.get_versions()
    ours = versions(found["client"])
    workers = {f"the worker {address}": its for address, its in found["workers"].items()}
    for name, machine in {"the scheduler": found["scheduler"], **workers}.items():
        for package, version in versions(machine).items():
            if version != ours[package]:
                raise ClusterError(
                    f"{scheduler}: {name} has {package} {version}, but this machine has "
                    f"{ours[package]}. Install the same version on every machine."
                )


def _check_release(client: Any, scheduler: str) -> None:
    """Tasks name their code instead of carrying it, so every machine needs the same release."""
    from importlib import metadata

    ours = metadata.version(DISTRIBUTION)
    for worker, theirs in client.run(metadata.version, DISTRIBUTION, on_error="return").items():
        if theirs != ours:
            raise ClusterError(
                f"{scheduler}: the worker {worker} lacks {DISTRIBUTION} {ours}. "
                "Install it on the scheduler's machine and on every worker's."
            )


def cores() -> int:
    """How many cores this process may use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(usable) or os.cpu_count() or 1


def worker_count(executor: Executor) -> int:
    """How many tasks `executor` runs at once: its attribute `workers`, or else one a core."""
    return getattr(executor, "workers", None) or cores()


class InFlight(Generic[Task, Outcome]):
    """The tasks that an executor has in hand. Those left when the block ends are cancelled."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._tasks: dict[Future[Outcome], Task] = {}

    def __len__(self) -> int:
        return len(self._tasks)

    def submit(self, task: Task, function: Callable[..., Outcome], *arguments: Any) -> None:
        """Start `function(*arguments)`. `task` stays here, to be given back with the outcome."""
        self._tasks[self._executor.submit(function, *arguments)] = task

    def finished(
        self, seconds: float = POLL_SECONDS, until: str = FIRST_COMPLETED
    ) -> Iterator[tuple[Task, Outcome]]:
        """Wait as `concurrent.futures.wait` does, and yield the tasks that have finished."""
        for future in wait(self._tasks, seconds, until).done:
            if future.cancelled():
                raise ClusterError("the scheduler was lost, or cancelled the search. Run it again.")
            yield self._tasks.pop(future), future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for future in self._tasks:
            future.cancel()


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
    with InFlight[Task, Outcome](executor) as flying:
        while (tasks or flying) and meter.add(0):
            while tasks and len(flying) < width:
                task = tasks.popleft()
                flying.submit(task, function, task)
            yield from flying.finished()
