"""One puzzle on the page: its files, the corrections made to it, and its answer.

All of it is kept here and none in the browser, so a reload or a second device shows the same.
"""

import asyncio
import os
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import shapely

from polypuzzle.model import InputError, Picture, Point, Result
from polypuzzle.report import words
from polypuzzle.review.corrections import Add, Correction, Cover, Leave, replayed
from polypuzzle.review.draft import Aim, Draft, Sheet
from polypuzzle.web import jobs
from polypuzzle.web.uploads import Upload
from polypuzzle.web.worker import Activity, Worker

SEARCH_SECONDS = 60.0
LONG_SEARCH_SECONDS = 1800.0


@dataclass(frozen=True)
class Workers:
    """A search takes all the cores, so one runs at a time. Reading does not wait behind it."""

    reader: Worker
    searcher: Worker


@dataclass(frozen=True)
class Finished:
    """A search's result, and the `draft` that it holds for. Its files are in `folder`."""

    draft: Draft
    aim: Aim
    result: Result
    folder: Path
    was_cut_short: bool


class Workspace:
    """`revision` changes whenever the draft does, and `notices` tell of the last thing done."""

    def __init__(self, folder: Path, workers: Workers) -> None:
        self.folder, self.workers = folder, workers
        self.inbox = folder / "files"
        self.inbox.mkdir(parents=True)
        self.uploads: list[Upload] = []
        self.as_read: Draft | None = None
        self.steps: list[tuple[Correction, Draft]] = []
        self.revision = 0
        self.chosen_aim: Aim | None = None
        self.chosen_flips: bool | None = None
        self.notices: list[str] = []
        self.activity: Activity | None = None
        self._task: asyncio.Task[None] | None = None
        self._finished: Finished | None = None
        self._pictures: list[tuple[Upload, int]] = []
        self._numbers = count(1)

    @property
    def draft(self) -> Draft | None:
        return self.steps[-1][1] if self.steps else self.as_read

    @property
    def aim(self) -> Aim:
        assert self.draft
        return (self.draft.openings and self.chosen_aim) or self.draft.likely_aim

    @property
    def flips(self) -> bool:
        assert self.draft
        return self.draft.source.flips if self.chosen_flips is None else self.chosen_flips

    @property
    def finished(self) -> Finished | None:
        """The last search, unless the puzzle has been corrected since."""
        return self._finished if self._finished and self._finished.draft is self.draft else None

    def plain(self, message: object) -> str:
        """A message as the command would give it, in the folder of the files."""
        folders = self.inbox, *([self._finished.folder] if self._finished else [])
        for folder in folders:
            message = str(message).replace(f"{folder}{os.sep}", "")
        return words.plain(str(message))

    def check_idle(self) -> None:
        if self.activity:
            raise InputError("This puzzle is being worked on. Wait, or stop that first.")

    def _begin(self, work: Callable[[Activity], Awaitable[None]], is_search: bool) -> None:
        """Start work that goes on after the request that asked for it."""
        self.check_idle()
        self.notices, self.activity = [], (activity := Activity(is_search))

        async def run() -> None:
            try:
                await work(activity)
            except InputError as error:
                self.notices.append(self.plain(error))

        def tidy(_: object) -> None:
            self.activity = None
            for path in set(self.inbox.glob("*")) - {upload.path for upload in self.uploads}:
                path.unlink()

        self._task = asyncio.create_task(run())
        self._task.add_done_callback(tidy)

    def stop(self) -> None:
        """End a search with its best so far. Anything else, or a second request, just ends."""
        if self.activity and self.activity.interrupt and not self.activity.stopping:
            self.activity.stopping = True
            self.activity.interrupt()
        elif self._task:
            self._task.cancel()

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        shutil.rmtree(self.folder, ignore_errors=True)

    def read(self, uploads: Sequence[Upload]) -> None:
        """Make these the puzzle's files. If they cannot be read, it keeps those that it had."""
        self._begin(lambda activity: self._read(list(uploads), activity), is_search=False)

    async def _read(self, uploads: list[Upload], activity: Activity) -> None:
        draft = None
        while uploads and not draft:
            paths = [str(upload.path) for upload in uploads]
            frames = [str(upload.path) for upload in uploads if upload.is_frame]
            try:
                draft = await self.workers.reader.run(jobs.read, paths, frames, activity=activity)
            except InputError as error:
                bad = [u for u in uploads if str(error).startswith(f"{u.path}: ")]
                if not bad or bad[0] in self.uploads:
                    raise
                self.notices.append(self.plain(error))
                uploads.remove(bad[0])  # the other new files go on without it
                if uploads == self.uploads:
                    return
        corrections = [correction for correction, _ in self.steps]
        steps = await asyncio.to_thread(replayed, draft, corrections) if draft else []
        if draft and (lost := len(corrections) - len(steps)):
            self.notices.append(f"Undid {words.count(lost, 'correction')} that no longer fit.")
        self.uploads, self.as_read, self.steps = uploads, draft, steps
        self.revision += 1

    async def correct(self, correction: Correction) -> None:
        self.check_idle()
        draft = self.draft
        assert draft
        corrected = await asyncio.to_thread(correction.apply, draft)
        if self.activity or self.draft is not draft:
            raise InputError("The puzzle has changed meanwhile. Try again.")
        self.steps.append((correction, corrected))
        self.revision += 1
        self.notices = []

    async def found_at(self, sheet: Sheet, point: Point, as_frame: bool) -> Add:
        """The correction that adds whatever lies at a point of a picture."""
        assert self.draft
        if not sheet.picture:
            raise InputError("There is nothing there. Every outline of a drawing is shown already.")
        pieces = [item for item in self.draft.pieces if item.sheet is sheet]
        if any(shapely.contains_xy(piece.polygon, *point) for piece in pieces):
            raise InputError("That piece has been found already.")
        known = [piece.seen for piece in pieces]
        shape = await self.workers.reader.run(jobs.find, sheet.picture, point, known)
        return Add(sheet.name, shape, as_frame)

    async def cell_toggled(self, sheet: Sheet, point: Point) -> Leave | Cover:
        """The correction that leaves the cell at a point open, or no longer does."""
        assert self.draft
        if self.draft.open_cell_at(sheet, point):
            return Cover(sheet.name, point)
        cell = await self.workers.reader.run(jobs.find_cell, self.draft, sheet, point)
        return Leave(sheet.name, point, cell)

    def undo(self) -> None:
        self.check_idle()
        del self.steps[-1:]
        self.revision += 1
        self.notices = []

    def search(self, long: bool) -> None:
        draft = self.draft
        if not (draft and draft.pieces):
            raise InputError("There are no pieces yet. Add their picture.")
        aim, puzzle = self.aim, replace(draft.puzzle, flips=self.flips)
        leave = [] if aim == "join" else draft.leave
        seconds = LONG_SEARCH_SECONDS if long else SEARCH_SECONDS
        folder = self.folder / str(next(self._numbers))

        async def search(activity: Activity) -> None:
            result = await self.workers.searcher.run(
                jobs.search, puzzle, aim, leave, seconds, folder, activity=activity
            )
            if self._finished:
                shutil.rmtree(self._finished.folder, ignore_errors=True)
            was_cut_short = activity.stopping or result.seconds["search"] >= seconds
            self._finished = Finished(draft, aim, result, folder, was_cut_short)

        self._begin(search, is_search=True)

    def picture_number(self, picture: Picture) -> int:
        """It stays the same when files are read again, so that a browser may keep the picture."""
        [upload] = (upload for upload in self.uploads if str(upload.path) == picture.path)
        if (upload, picture.page) not in self._pictures:
            self._pictures.append((upload, picture.page))
        return self._pictures.index((upload, picture.page))

    async def preview(self, number: int, size: str) -> Path:
        """A JPEG of a picture, at one of `jobs.PREVIEWS`, made when it is first asked for."""
        if number >= len(self._pictures):
            raise InputError("There is no such picture.")
        upload, page = self._pictures[number]
        paths = {each: self.folder / f"{number}-{each}.jpg" for each in jobs.PREVIEWS}
        if not paths[size].exists():
            await self.workers.reader.run(jobs.preview, upload.path, page, paths)
        return paths[size]

    async def download(self, finished: Finished, name: str) -> Path:
        """One of `jobs.DOWNLOADS`, made when it is first asked for."""
        path = finished.folder / name
        if not path.exists():
            try:
                warnings = await self.workers.reader.run(jobs.save, finished.result, path)
            except InputError as error:
                self.notices = [self.plain(error)]  # a browser tells only that a download failed
                raise
            self.notices = list(map(self.plain, warnings))
        return path
