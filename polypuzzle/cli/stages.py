"""What most commands do around their own work: check outputs, read, start the search, write."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polypuzzle.cli.console import emit, note, stoppable, warn

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from polypuzzle.formats import Cutting
    from polypuzzle.model import Enumeration, Puzzle, Result
    from polypuzzle.vision import Extraction

# An output's name, and the extensions that it may have. With none listed, "-" is allowed too.
Output = tuple[str | None, Sequence[str]]


def check_outputs(outputs: Sequence[Output], inputs: Sequence[str] = ()) -> None:
    """Refuse now, before the long work, an output that could not or must not be written."""
    from polypuzzle import api, loading
    from polypuzzle.files import refuse_overwrite
    from polypuzzle.model import InputError

    refuse_overwrite([path for path, _ in outputs], inputs)
    for path, suffixes in outputs:
        if path is None or (path == "-" and not suffixes):
            continue
        if suffixes:
            api.suffix_of(path, suffixes)
        elif loading.is_picture(path) or Path(path).suffix.lower() in api.CUT_SUFFIXES:
            # In `solve --json *.png` the first picture is taken as the output.
            raise InputError(f"{path}: this output is not a picture or drawing. Name another file.")
        target = Path(path).absolute()
        if target.is_dir() or path.endswith(os.sep):
            raise InputError(f"{path}: this is a folder. Name a file to write.")
        if not target.parent.is_dir():
            raise InputError(f"{path}: there is no folder {Path(path).parent}. Make it first.")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise InputError(f"{path}: cannot be written: permission denied.")


def check_finished(path: str | None, turn: int) -> Output:
    """In `--finished *.png` the first scan is taken as the output, so only our own are replaced."""
    from polypuzzle.model import InputError
    from polypuzzle.report import is_foreign_picture

    if turn and not path:
        raise InputError("--turn is for the finished picture. Name a file for it with --finished.")
    if path and is_foreign_picture(path):
        raise InputError(
            f"{path}: this is another picture, so it is not replaced. Name a new file."
        )
    return path, [".png"]


def save_finished(result: Result, path: str, turn: int) -> None:
    from polypuzzle import api

    with stoppable():
        api.save_finished(result, path, turn=turn)


def cutting(
    beam: float, numbers: bool, base: bool, border: float | None, to_cut_file: bool
) -> Cutting:
    from polypuzzle import api

    chosen = api.Cutting(beam, numbers, base, border)
    if chosen != api.PLAIN and not to_cut_file:
        raise api.InputError(
            "--beam, --numbers, --base and --border are for cut files, and no output is one."
        )
    return chosen


def frame_need(no_frame: bool, is_implied: bool) -> bool | None:
    """Whether there must be a frame, or none, or it is up to the files."""
    return False if no_frame else is_implied or None


def read(
    files: Sequence[str],
    frames: Sequence[str],
    need_frame: bool | None,
    drop: Sequence[str] | None = None,
    cut: Sequence[str] | None = None,
    **how: Any,
) -> tuple[Puzzle, Extraction | None]:
    """`how` is as for `loading.read`."""
    from polypuzzle import loading

    ids = [name.strip() for listed in drop or () for name in listed.split(",") if name.strip()]
    return loading.read(files, frames, need_frame, drop=ids, cut=cut or (), warn=warn, **how)


def read_whole(
    files: Sequence[str],
    frames: Sequence[str],
    need_frame: bool | None = True,
    flip: bool | None = None,
    **how: Any,
) -> Puzzle:
    """`how` is as for `read`."""
    from polypuzzle import api, loading

    puzzle, _ = read(files, frames, need_frame, **how)
    puzzle = loading.whole(puzzle, [*frames, *files], need_frame)
    if flip is False and any(hint.flipped for hint in puzzle.placed):
        raise api.InputError(f'{files[0]}: "placed" flips a piece, which --no-flip forbids.')
    return puzzle if flip is None else replace(puzzle, flips=flip)


def compiling_noted() -> AbstractContextManager[None]:
    """Says so if the block has to compile."""
    from backtrack.kernels.subtree import on_compile

    return on_compile(_note_the_wait)


@cache
def _note_the_wait() -> None:
    note("Compiling the search for this machine. It takes some seconds, the first time only.")


def start_search(ready: Callable[[Puzzle], None], puzzle: Puzzle) -> None:
    with compiling_noted():
        ready(puzzle)
    gc.freeze()  # what is loaded by now stays to the end


@contextmanager
def cluster(scheduler: str | None) -> Iterator[Executor | None]:
    """The scheduler's workers, or None for this machine's cores."""
    if scheduler is None:
        yield None
        return
    from backtrack.parallel import open_executor

    with open_executor(1, scheduler) as executor:
        yield executor


def write(path: str, data: bytes | Iterable[bytes]) -> None:
    from polypuzzle.files import write_whole

    with stoppable():
        if path == "-":
            all(map(emit, [data] if isinstance(data, bytes) else data))
        else:
            write_whole(path, data)


def save(
    value: Puzzle | Result | Enumeration,
    path: str,
    cut: bool = False,
    cutting: Cutting | None = None,
) -> None:
    from polypuzzle import api

    with stoppable():
        api.save(value, path, cut=cut, cutting=cutting or api.PLAIN, warn=warn)
