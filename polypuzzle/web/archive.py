"""A puzzle as one file: a ZIP of its record, its files and its answer."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from polypuzzle.model import InputError
from polypuzzle.web import guard, record, uploads
from polypuzzle.web.record import Record

SUFFIX = ".polypuzzle"
MAX_CONTENTS = 2**20  # bytes, of the list of what a ZIP holds
BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others unpack any amount at one go
NOT_OURS = "it is damaged, or is not a puzzle that was downloaded from this page."


def _members(kept: Record) -> list[str]:
    files = [f"{record.FILES}/{file.name}" for file in kept.files if file.state != "deleted"]
    return [*files, kept.answer.path] if kept.answer else files


class _Outlet(io.RawIOBase):
    """Holds what is written until it is taken."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.parts.append(bytes(data))
        return len(data)

    def taken(self) -> bytes:
        parts, self.parts = self.parts, []
        return b"".join(parts)


def packed(folder: Path, kept: Record) -> Iterator[bytes]:
    """In parts, so that it needs no room on the disk. Files that were removed are left out."""
    files = (
        file if file.state == "used" and (folder / record.FILES / file.name).is_file()
        else replace(file, state="deleted")
        for file in kept.files
    )  # fmt: skip
    kept, outlet = replace(kept, files=tuple(files)), _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        archive.writestr(record.RECORD, record.dumped(kept))
        for name in reversed(_members(kept)):  # the answer first, as a search may replace it
            with (folder / name).open("rb") as file, archive.open(name, "w") as member:
                for chunk in iter(partial(file.read, uploads.CHUNK), b""):
                    member.write(chunk)
                    yield outlet.taken()
    yield outlet.taken()


class _Wary(io.FileIO):
    """ZipFile reads the list of contents at one go, and then parses it however long it is."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > max(MAX_CONTENTS, uploads.CHUNK):
            raise InputError(f"it holds more than the limit of {record.MAX_FILES} files.")
        return super().read(size)


def unpack(path: Path, folder: Path) -> Record:
    """Into an empty `folder`. Only what the record names is taken, under names that it checks."""
    try:
        with _Wary(path) as file, zipfile.ZipFile(file) as archive:
            _copy(archive, [record.RECORD], folder, record.MAX_RECORD)
            kept = record.loaded((folder / record.RECORD).read_bytes())
            if len(_members(replace(kept, answer=None))) > record.MAX_FILES:
                raise InputError(f"it holds more than the limit of {record.MAX_FILES} files.")
            _copy(archive, _members(kept), folder, guard.MAX_PUZZLE)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError):
        raise InputError(NOT_OURS) from None
    return kept


def _copy(archive: zipfile.ZipFile, names: list[str], folder: Path, most: int) -> None:
    members = list(map(archive.getinfo, names))
    if sum(member.file_size for member in members) > most:
        raise InputError(f"unpacked, it is past the limit of {most // 10**6:,} MB.")
    if any(member.compress_type not in BOUNDED or member.header_offset < 0 for member in members):
        raise InputError(NOT_OURS)
    for name, member in zip(names, members, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        with archive.open(member) as stream:
            uploads.copy(stream, folder / name)
