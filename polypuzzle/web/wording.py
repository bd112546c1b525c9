"""The library's messages and the system's, as the page gives them."""

import errno
import os
import re
from pathlib import Path

from polypuzzle.report import words

NO_ROOM = tuple(os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT))
FULL_DISK = (
    "The computer's disk is full, so that was not kept. All that you did before is safe. Make some"
    " room, and try again."
)


def worded(error: object, shelf: Path) -> str:
    """In one line, with each file by its name alone, wherever it is under `shelf`."""
    if any(cause in str(error) for cause in NO_ROOM):
        return FULL_DISK
    if isinstance(error, OSError):
        return f"The puzzle's folder cannot be used: {error.strerror}."
    folders = re.escape(str(shelf)) + r"[/\\](?:[\w.]+[/\\])*"
    return words.plain(re.sub(folders, "", str(error)))
