"""The `polypuzzle` command: parse, call the library, print.

No module here imports the library until a command runs, so that --help answers at once.
"""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from polypuzzle import __version__
from polypuzzle.cli import bench, generate, pictures, questions, results, searches, serve
from polypuzzle.cli.console import die_at_ctrl_c, note, say

INTERRUPTED = 130
# Objects between collections. Importing numba makes a million that stay, and each full collection
# would go through them all again.
GC_THRESHOLD = 100_000

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(searches.solve)
app.command()(questions.ask)
app.command()(searches.pack)
app.command()(serve.serve)
app.command()(pictures.extract)
app.command()(pictures.sheet)
app.command()(results.check)
app.command()(results.report)
app.command()(generate.generate)
app.command("enumerate")(searches.enumerate_)
app.command()(bench.bench)


def _version(asked: bool) -> None:
    if asked:
        say(f"polypuzzle {__version__}")
        raise typer.Exit


@app.callback()
def _polypuzzle(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Solve and make polygon puzzles, from scans, photos and drawings.

    Exit status: 0 solved, 1 not solved, 2 bad input or usage.
    """


def main() -> None:
    die_at_ctrl_c()
    gc.set_threshold(GC_THRESHOLD)
    # Every core has work already, which OpenBLAS's own threads would slow by spinning beside it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="polypuzzle")
    except SystemExit as exit:
        if exit.code == INTERRUPTED:
            os._exit(INTERRUPTED)  # a normal exit would wait for searches on other threads
        raise
    except OSError as error:
        note(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(2)
    except ValueError as error:
        from polypuzzle.model import InputError

        if not isinstance(error, InputError):
            raise
        note(str(error))
        sys.exit(2)
