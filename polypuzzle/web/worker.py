"""A process that runs jobs one at a time, so that none can stall the page or bring it down."""

import asyncio
import gc
import multiprocessing
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from polypuzzle.model import InputError

Value = TypeVar("Value")

STOP = "stop"
PROGRESS_SECONDS = 0.1  # the least time between two reports of a search


@dataclass
class Activity:
    """How a job is getting on. `interrupt` is set once it can stop with its best so far."""

    stage: str = "waiting"
    done: int = 0
    total: int = 0
    began: float = field(default_factory=time.monotonic)
    interrupt: Callable[[], None] | None = None
    stopping: bool = False


class Reporter:
    """A job's line to the server."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._lock, self._due = pipe, threading.Lock(), 0.0

    def send(self, kind: str, value: object) -> None:
        with self._lock:
            self._pipe.send((kind, value))

    def stage(self, name: str) -> None:
        self.send("stage", name)

    def progress(self, done: int, total: int, _nodes: int) -> None:
        """For a search, which takes the request to stop as it takes Ctrl-C."""
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + PROGRESS_SECONDS
            self.send("progress", (done, total))
            if self._pipe.poll():
                self._pipe.recv()
                raise KeyboardInterrupt


class Worker:
    """Jobs wait their turn. Cancelling one that runs ends the process; the next starts another."""

    def __init__(self) -> None:
        self.current: Activity | None = None
        self._turn = asyncio.Lock()
        self._running: tuple[BaseProcess, Connection] | None = None

    async def run(
        self, job: Callable[..., Value], *args: object, activity: Activity | None = None
    ) -> Value:
        """`job(reporter, *args)`. Whatever goes wrong is an InputError, in one line."""
        async with self._turn:
            self.current = activity = activity or Activity()
            activity.stage = "starting"
            try:
                kind, value = await self._follow(self._pipe(), (job, args), activity)
            except (EOFError, OSError):
                self.end()
                raise InputError("The work broke off, perhaps for lack of memory.") from None
            except asyncio.CancelledError:
                self.end()
                raise
            finally:
                self.current = activity.interrupt = None
        if kind == "failed":
            raise InputError(value)
        return value

    async def _follow(self, pipe: Connection, call: object, activity: Activity) -> tuple[str, Any]:
        await asyncio.to_thread(pipe.send, call)
        while True:
            kind, value = await asyncio.to_thread(pipe.recv)
            if kind == "stage":
                activity.stage = value
            elif kind == "progress":
                activity.stage, (activity.done, activity.total) = "searching", value
                activity.interrupt = lambda: pipe.send(STOP)
            else:
                return kind, value

    def _pipe(self) -> Connection:
        if not (self._running and self._running[0].is_alive()):
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(
                target=_work, args=(theirs, gc.get_threshold()[0]), daemon=True
            )
            # Ctrl-C is for the server, which then ends the worker: that inherits being deaf to it.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                process.start()
            finally:
                signal.signal(signal.SIGINT, handler)
            theirs.close()
            self._running = process, ours
        return self._running[1]

    def end(self) -> None:
        if self._running:
            (process, _), self._running = self._running, None
            process.kill()
            process.join()


@dataclass(frozen=True)
class Workers:
    """A search takes all the cores, so one runs at a time. Many files take long to read together.

    Neither holds up the `helper`, which does the short jobs that a person is waiting for.
    """

    searcher: Worker = field(default_factory=Worker)
    reader: Worker = field(default_factory=Worker)
    helper: Worker = field(default_factory=Worker)


def _work(pipe: Connection, gc_threshold: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, which hands down no such thing
    gc.set_threshold(gc_threshold)
    reporter = Reporter(pipe)
    with suppress(EOFError, ConnectionError):
        while True:
            if (call := pipe.recv()) != STOP:  # one that came too late
                reporter.send(*_outcome(reporter, *call))


def _outcome(reporter: Reporter, job: Callable[..., object], args: tuple) -> tuple[str, object]:
    try:
        return "done", job(reporter, *args)
    except InputError as error:
        return "failed", str(error)
    except KeyboardInterrupt:
        return "failed", "Stopped before there was anything to show."
    except ConnectionError:
        raise
    except Exception as error:
        traceback.print_exc()
        return "failed", f"polypuzzle failed ({type(error).__name__}). Its terminal says more."
