"""One run of a command: its options, meter, workers and views, and how it ends."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack
from typing import Any, TypeVar

from backtrack.cli.output import Output
from backtrack.errors import InputError
from backtrack.files import write_whole
from backtrack.meter import Limits, Meter
from backtrack.parallel import cores, open_executor
from backtrack.problem import Problem
from backtrack.readers import read
from backtrack.views import replay
from backtrack.views.tree import Extent, Label, draw_tree

Parsed = TypeVar("Parsed")

IN_TERMINAL = "terminal"  # the value of a bare --animate
STOPPED_BY = {"time": "the time limit", "nodes": "the node limit", "interrupt": "Ctrl-C"}


class Run:
    def __init__(self, options: Namespace, output: Output) -> None:
        self.options, self.output = options, output
        self.resources = ExitStack()
        self._interrupted = False
        self._restart(options.node_limit)

    def _restart(self, node_limit: int | None) -> Meter:
        """The views and the search proper each have the whole time limit."""
        self.meter = Meter(Limits(node_limit, self.options.time_limit), self.output.progress)
        if self._interrupted:
            self.meter.stop("interrupt")
        return self.meter

    def interrupt(self) -> None:
        self._interrupted = True
        self.meter.stop("interrupt")

    def read(self, path: str, parse: Callable[[str], Parsed]) -> Parsed:
        parsed = read(path, parse)
        for output in self.options.tree, self.options.animate:
            if output and path != "-" and os.path.exists(output) and os.path.samefile(output, path):
                raise InputError(f"{output}: it is an input. Name another file to write.")
        return parsed

    def executor(self) -> Executor | None:
        # Workers side by side would each spend what is left of a node limit.
        jobs = self.options.jobs or (cores() if self.options.node_limit is None else 1)
        if jobs == 1 and not self.options.scheduler:
            return None
        return self.resources.enter_context(open_executor(jobs, self.options.scheduler))

    def show(
        self,
        problem: Callable[[], Problem[Any]],
        extent: Extent,
        label: Label | None = None,
        view: Callable[[], replay.BoardView] | None = None,
    ) -> None:
        """Draw the tree and replay the search of the problem's readable form, if asked to."""
        if self.options.tree:
            meter = self._restart(None)
            draw_tree(problem(), self.options.tree, extent=extent, label=label, meter=meter)
        if self.options.animate and view:
            board = view()
            frames = replay.record(problem(), board, self._restart(replay.MAX_NODES))
            self.output.clear_progress()
            if self.options.animate == IN_TERMINAL:
                stream = sys.stderr if self.options.json else sys.stdout
                replay.play(frames, board, stream, stop=lambda: self._interrupted)
            else:
                write_whole(self.options.animate, replay.gif(frames, board))
        self._restart(self.options.node_limit)

    def finish(self, found: bool, lacking: str = "", **fields: Any) -> int:
        """End a search for one answer. `lacking` is what to say if there is none."""
        work = self.meter.statistics
        feasible = True if found else None if work.stopped else False
        if feasible is False:
            self.output.text([lacking] if lacking else [])
            fields |= {"reason": lacking or None}
        if work.stopped:
            self.output.note(f"Stopped by {STOPPED_BY[work.stopped]}: the search is not complete.")
        self.output.close(
            {"feasible": feasible, "solutions": int(found)}
            | {"nodes": work.nodes, "seconds": round(work.seconds, 6), "stopped": work.stopped}
            | fields
        )
        return 0 if found else 1

    def finish_count(self, count: int, noun: str, lacking: str = "", **fields: Any) -> int:
        """End a count or a listing, which is an answer only when it is complete."""
        if noun:
            at_least = "at least " if self.meter.stopped else ""
            self.output.text([f"{at_least}{count} {noun}{'s' * (count != 1)}"])
        status = self.finish(count > 0, lacking, solutions=count, **fields)
        return 1 if self.meter.stopped else status
