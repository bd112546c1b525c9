"""Limits on a search, the count of its work, and the meter that holds one against the other."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

Reason = Literal["time", "nodes", "interrupt"]

PROGRESS_SECONDS = 0.02  # the least time between two calls of a progress function


@dataclass(frozen=True)
class Limits:
    """The most that a search may spend. None means no limit.

    >>> from backtrack import count
    >>> from backtrack.problems.queens import Queens
    >>> meter = Meter(Limits(nodes=100))
    >>> count(Queens(8), meter=meter), meter.stopped
    (0, 'nodes')
    """

    nodes: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Statistics:
    """The work done so far. `stopped` says why the search was cut short, if it was.

    >>> from backtrack import count
    >>> from backtrack.problems.queens import Queens
    >>> meter = Meter()
    >>> count(Queens(4), meter=meter), meter.statistics.nodes, meter.statistics.pruned
    (2, 61, 44)
    """

    nodes: int = 0
    pruned: int = 0
    solutions: int = 0
    seconds: float = 0.0
    stopped: Reason | None = None


class Meter:
    """Adds up the work of one search, from the moment it is made, and says when to stop.

    `progress` is called with the statistics as work is added, at most 50 times a second. Inside
    `with meter:`, Ctrl-C ends the block quietly and stops the meter, so that the caller can hand
    back its best so far.

    >>> meter = Meter(Limits(nodes=100))
    >>> meter.add(60), meter.add(60), meter.statistics.stopped
    (True, False, 'nodes')
    """

    def __init__(
        self, limits: Limits | None = None, progress: Callable[[Statistics], object] | None = None
    ) -> None:
        self.limits = limits or Limits()
        self.stopped: Reason | None = None
        self._progress = progress
        self._nodes = self._pruned = self._solutions = 0
        self._started = self._progress_due = time.monotonic()

    @property
    def statistics(self) -> Statistics:
        seconds = time.monotonic() - self._started
        return Statistics(self._nodes, self._pruned, self._solutions, seconds, self.stopped)

    @property
    def remaining(self) -> Limits:
        """What is left of the limits."""
        nodes, seconds = self.limits.nodes, self.limits.seconds
        return Limits(
            None if nodes is None else max(0, nodes - self._nodes),
            None if seconds is None else max(0.0, seconds - self.statistics.seconds),
        )

    def record(self, nodes: int, pruned: int = 0, solutions: int = 0) -> None:
        """Count work without looking at the limits, as for the slice that completes a search."""
        self._nodes += int(nodes)
        self._pruned += int(pruned)
        self._solutions += int(solutions)

    def add(self, nodes: int, pruned: int = 0, solutions: int = 0) -> bool:
        """Count a slice of work, and say whether the search may go on."""
        self.record(nodes, pruned, solutions)
        limits, now = self.limits, time.monotonic()
        if limits.nodes is not None and self._nodes >= limits.nodes:
            self.stop("nodes")
        if limits.seconds is not None and now - self._started >= limits.seconds:
            self.stop("time")
        if self._progress and now >= self._progress_due:
            self._progress_due = now + PROGRESS_SECONDS
            self._progress(self.statistics)
        return self.stopped is None

    def stop(self, reason: Reason) -> None:
        """End the search at its next `add`. The first reason given is kept."""
        self.stopped = self.stopped or reason

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, KeyboardInterrupt):
            self.stop("interrupt")
        return isinstance(error, KeyboardInterrupt)
