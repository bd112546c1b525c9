"""Limits on a search, the count of its work, and the meter that holds one against the other."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

Reason = Literal["time", "nodes", "interrupt"]


@dataclass(frozen=True)
class Limits:
    """The most that a search may spend. None means no limit."""

    nodes: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Statistics:
    """The work done so far. `stopped` says why the search was cut short, if it was."""

    nodes: int = 0
    pruned: int = 0
    solutions: int = 0
    seconds: float = 0.0
    stopped: Reason | None = None


class Meter:
    """Adds up the work of one search, from the moment it is made, and says when to stop.

    `progress` is called with the statistics after each `add`. Inside `with meter:`, Ctrl-C ends
    the block quietly and stops the meter, so that the caller can hand back its best so far.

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
        self._started = time.monotonic()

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

    def allowance(self, nodes: int) -> int:
        """How many nodes the next slice may take: `nodes`, or fewer near the node limit."""
        limit = self.limits.nodes
        return nodes if limit is None else max(0, min(nodes, limit - self._nodes))

    def record(self, nodes: int, pruned: int = 0, solutions: int = 0) -> None:
        """Count a search's last slice. A search that is complete is not stopped by a limit."""
        self._nodes += int(nodes)
        self._pruned += int(pruned)
        self._solutions += int(solutions)

    def add(self, nodes: int, pruned: int = 0, solutions: int = 0) -> bool:
        """Count a slice of work, and say whether the search may go on."""
        self.record(nodes, pruned, solutions)
        left = self.remaining
        if left.nodes == 0:
            self.stop("nodes")
        if left.seconds == 0:
            self.stop("time")
        if self._progress:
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
