"""Reading text in any encoding, and writing a file whole or not at all."""

import math
import os
import secrets
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from backtrack.errors import InputError

# What editors and spreadsheets save. The first that fits is taken: judged by how its text looks,
# a short UTF-8 file with a few symbols is often misread.
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
MAX_BYTES = 64_000_000
STANDARD_INPUT = "standard input"  # its name in messages


class NotTextError(InputError):
    """A file is in none of the ENCODINGS."""


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    """The content of a file of at most `limit` bytes. Raises InputError, naming the file."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    return _within(limit, data, path)


def _within(limit: int, data: bytes, name: object) -> bytes:
    if len(data) > limit:
        raise InputError(f"{name}: larger than the limit of {limit // 10**6} MB.")
    return data


def read_text(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> str:
    """The text of a file, without a byte order mark. Raises InputError, naming the file."""
    return _decoded(read_bytes(path, limit), path)


def read_standard_input() -> str:
    """Its text, as `read_text` gives a file's."""
    if sys.stdin is None:
        raise InputError(f"{STANDARD_INPUT}: it is closed. Name a file instead.")
    try:
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{STANDARD_INPUT}: cannot be read: {error.strerror}.") from error
    return _decoded(_within(MAX_BYTES, data, STANDARD_INPUT), STANDARD_INPUT)


def _decoded(data: bytes, name: object) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise NotTextError(f"{name}: not a text file. Save it as UTF-8 text.")
    return str(match)


def write_whole(path: str | os.PathLike[str], data: bytes | Iterable[bytes]) -> None:
    """Write `data` so that `path` holds the old content or the new, whatever happens meanwhile.

    A link is followed, and a device or pipe is written in place. Raises InputError.
    """
    parts = [data] if isinstance(data, bytes) else data
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as file:
                file.writelines(parts)
        else:
            _replace(Path(os.path.realpath(path)), parts)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error


def _replace(target: Path, parts: Iterable[bytes]) -> None:
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
