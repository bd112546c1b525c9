"""Reading and writing files, with errors that name the file."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import backtrack.files
from backtrack.files import read_bytes as read_bytes
from backtrack.files import write_whole as write_whole
from polypuzzle.model import InputError

MAX_TEXT = 256_000_000  # bytes; a result gives each of the most corners twice or more

PathLike = str | os.PathLike[str]
Warn = Callable[[str], None]  # takes one line, which names the file


class DoubtWarning(UserWarning):
    """Something in a file was left out, guessed at, or may be misread."""


def warn_of_doubt(message: str) -> None:
    warnings.warn(message, DoubtWarning, stacklevel=2)


@contextmanager
def blame(where: PathLike) -> Iterator[None]:
    """Put `where` in front of the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read_text(path: PathLike) -> str:
    """The text of a file, in whatever encoding it was saved, without a byte-order mark."""
    return backtrack.files.read_text(path, MAX_TEXT)


def numbered(path: PathLike, number: int, count: int) -> str:
    """One of `count` files that stand for `path`: "cut.svg" gives "cut-01.svg" and so on."""
    digits = max(2, len(str(count)))
    return str(Path(path).with_stem(f"{Path(path).stem}-{number:0{digits}}"))


def refuse_overwrite(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike]) -> None:
    """Raise InputError if an output is an input or another output, under whatever name.

    Outputs that are None or "-" (standard output) are passed over.
    """
    roles = {_identity(path): "an input" for path in inputs}
    for path in outputs:
        if path is None or str(path) == "-":
            continue
        if role := roles.get(_identity(path)):
            raise InputError(f"{path}: this is also {role}. Choose another name for the output.")
        roles[_identity(path)] = "another output"


def _identity(path: PathLike) -> tuple[int, int] | str:
    """Equal for all names of one file: links, and other spellings."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
