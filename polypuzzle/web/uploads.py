"""The files that a person has sent. Their names are made harmless, and stay recognisable."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO

from polypuzzle.files import write_whole

CHUNK = 2**20  # bytes that are copied at a time
LONGEST_STEM = 50  # letters; at four bytes each, a name stays within any file system's 255
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # of Windows


def store(folder: Path, files: Iterable[tuple[str, IO[bytes]]], taken: Iterable[str]) -> list[str]:
    """Copy named streams into `folder`, all or none, under names that are not `taken`.

    A phone calls every photo image.jpg, and some file systems take no heed of case.
    """
    used, stored = {name.casefold() for name in taken}, list[str]()
    try:
        for given, stream in files:
            stem, suffix = harmless(given)
            names = (f"{stem}{f' ({n})' * (n > 1)}{suffix}" for n in count(1))
            name = next(name for name in names if name.casefold() not in used)
            copy(stream, folder / name)
            stored.append(name)
            used.add(name.casefold())
    except BaseException:
        for name in stored:
            (folder / name).unlink()
        raise
    return stored


def copy(stream: IO[bytes], path: Path) -> None:
    write_whole(path, iter(partial(stream.read, CHUNK), b""))


def is_harmless(name: str) -> bool:
    """Whether `store` might have given this name."""
    uncounted = re.sub(r" \(\d{1,9}\)(?=(\.[A-Za-z0-9]{1,8})?$)", "", name)
    return any("".join(harmless(each)) == each for each in (name, uncounted))


def harmless(name: str) -> tuple[str, str]:
    """The stem and suffix of a plain file name that looks like `name`, and is never a path."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    kept = "".join(
        char if unicodedata.category(char)[0] in "LMN" or char in " .,+-()&'" else "_"
        for char in last
    )
    parts = re.fullmatch(r"(.*?)(\.[A-Za-z0-9]{1,8})?", kept)
    assert parts
    stem = parts[1][:LONGEST_STEM].strip(" .") or "file"
    return "_" * bool(DEVICES.match(stem)) + stem, parts[2] or ""
