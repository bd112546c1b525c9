"""The `backtrack` command: parse, call the library, print."""

import io
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack

from backtrack.cli.arguments import parse
from backtrack.cli.output import Output, printable
from backtrack.cli.run import Run
from backtrack.errors import ClusterError, InputError

BAD_INPUT, INTERRUPTED = 2, 130
GRACE_SECONDS = 0.6  # after Ctrl-C, the time that a search has to print its best so far


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parse(arguments)
        status = _until_interrupted(Run(options, Output(options.json)))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except (InputError, ClusterError) as error:
        return _refuse(str(error))
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        if isinstance(error, BrokenPipeError):
            return 0
        return _refuse(f"the answer cannot be written: {error.strerror}.")


def _refuse(message: str) -> int:
    print(f"backtrack: {printable(message)}", file=sys.stderr)
    return BAD_INPUT


def _until_interrupted(run: Run) -> int:
    """Run on another thread, so that Ctrl-C is heard even while a kernel compiles."""
    status: Future[int] = Future()

    def work() -> None:
        try:
            with ExitStack() as run.resources:
                run.resources.callback(run.output.clear_progress)
                code = run.options.command(run)
            status.set_result(code)
        except BaseException as error:
            status.set_exception(error)

    try:
        threading.Thread(target=work, daemon=True).start()
        while not status.done():
            wait([status], timeout=0.1)
        return status.result()
    except KeyboardInterrupt:
        try:
            run.interrupt()
            wait([status], timeout=GRACE_SECONDS)
        finally:
            os._exit(INTERRUPTED)  # the answer is flushed, and unloading numba takes too long
