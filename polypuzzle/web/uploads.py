"""The files that a person has sent. Their names are made harmless, and stay recognisable."""

import re
import shutil
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import BinaryIO

LONGEST_STEM = 50  # letters; at four bytes each, a name stays within any file system's 255
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # of Windows


@dataclass(frozen=True)
class Upload:
    """`is_frame` is what `--frame` says of a file. A later file may be given the same `path`."""

    path: Path
    is_frame: bool = field(default=False, compare=False)
    identity: object = field(default_factory=object)


def store(folder: Path, files: Iterable[tuple[str, BinaryIO]]) -> list[Upload]:
    """Copy named streams into `folder`. A phone calls every photo image.jpg: none is replaced."""
    uploads = []
    for name, stream in files:
        stem, suffix = harmless(name)
        names = (f"{stem}{f' ({n})' * (n > 1)}{suffix}" for n in count(1))
        path = next(path for path in map(folder.joinpath, names) if not path.exists())
        with path.open("xb") as file:
            shutil.copyfileobj(stream, file)
        uploads.append(Upload(path))
    return uploads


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
