"""One puzzle's folder: its record, its files, and what has been drawn from them.

A change is written to the disk, whole, before it is made in memory.
"""

import asyncio
import re
import shutil
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from polypuzzle import __version__
from polypuzzle.files import write_whole
from polypuzzle.model import InputError
from polypuzzle.web import guard, record, uploads
from polypuzzle.web.record import File, Record

PRIVATE = 0o700  # the mode of a folder that only its owner may look into
CACHE = "cache"  # previews and the guide, in a folder named for the release that drew them
GONE = "That puzzle is gone: it was deleted."


class Keeper:
    """The folder is made with the first change. Once `is_closed`, nothing more is written."""

    def __init__(self, folder: Path, kept: Record) -> None:
        self.folder, self.record = folder, kept
        self.is_closed = False
        self._cache = folder / CACHE / __version__
        self._storing = asyncio.Lock()

    def path(self, file: File) -> Path:
        return self.folder / record.FILES / file.name

    def keep(self, **changes: Any) -> None:
        changed = replace(self.record, **changes)
        if changed == self.record:
            return
        if len(text := record.dumped(changed)) > record.MAX_RECORD:
            raise InputError("This puzzle has as many corrections as can be kept.")
        self._make_folders()
        write_whole(self.folder / record.RECORD, text)
        self.record = changed

    def _make_folders(self) -> None:
        if self.is_closed:
            raise InputError(GONE)
        for folder in (self.folder, self.folder / record.FILES):
            folder.mkdir(PRIVATE, exist_ok=True)

    def tidy(self) -> None:
        """Remove what is deleted or out of date, which a kill may have left behind."""
        litter = [self.path(file) for file in self.record.files if file.state == "deleted"]
        if answer := self.record.answer:
            litter += set(self.folder.glob(f"{record.ANSWERS}/*")) - {self.folder / answer.path}
            litter += set(self._cache.glob("*.html")) - {self._cache / answer.guide}
        with suppress(OSError):
            for path in litter:
                path.unlink(missing_ok=True)
        for folder in set(self.folder.glob(f"{CACHE}/*")) - {self._cache}:
            shutil.rmtree(folder, ignore_errors=True)

    async def add(self, streams: Sequence[tuple[str, IO[bytes]]], size: int) -> tuple[File, ...]:
        """Keep named streams of `size` bytes in all."""
        async with self._storing:
            held = [self.path(file) for file in self.record.files if file.state != "deleted"]
            if len(held) + len(streams) > record.MAX_FILES:
                raise InputError(f"A puzzle may have {record.MAX_FILES} files at most.")
            if size + sum(path.stat().st_size for path in held if path.exists()) > guard.MAX_PUZZLE:
                raise InputError(f"A puzzle may have {guard.MAX_PUZZLE // 10**9} GB at most.")
            self._make_folders()
            inbox, taken = self.folder / record.FILES, [file.name for file in self.record.files]
            new = tuple(map(File, await asyncio.to_thread(uploads.store, inbox, streams, taken)))
            try:
                self.keep(files=self.record.files + new)
            except InputError:
                for file in new:
                    self.path(file).unlink(missing_ok=True)
                raise
        return new

    def change_file(self, old: File, new: File) -> None:
        """A deleted file takes its corrections and rulings with it, and all that was drawn."""
        files = tuple(new if file is old else file for file in self.record.files)
        if new.state != "deleted":
            return self.keep(files=files)
        self.path(old).unlink(missing_ok=True)  # first, which makes room on a full disk
        shutil.rmtree(self._cache, ignore_errors=True)
        its_sheets = re.compile(rf"{re.escape(old.name)}(, page \d+)?")
        others = (each for each in self.record.corrections if not its_sheets.fullmatch(each.sheet))
        rulings = (r for r in self.record.rulings if all(e.name != old.name for e in r.edges))
        self.keep(files=files, corrections=tuple(others), rulings=tuple(rulings))

    async def cached(self, name: str, draw: Callable[[], Awaitable[bytes]]) -> bytes:
        """With a full disk, it is drawn each time."""
        with suppress(OSError):
            return (self._cache / name).read_bytes()
        files, drawn = self.record.files, await draw()
        with suppress(OSError, InputError):
            if not self.is_closed and self.record.files[: len(files)] == files:
                self._cache.mkdir(parents=True, exist_ok=True)
                write_whole(self._cache / name, drawn)
        return drawn
