"""One puzzle on the page: its record, the draft that follows from that, and the work under way.

All of it is kept here and none in the browser, so a reload or a second device shows the same.
"""

import asyncio
import time
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import shapely

from polypuzzle.model import InputError, Point
from polypuzzle.report import words
from polypuzzle.review.corrections import Add, Correction, Cover, Leave, replayed
from polypuzzle.review.draft import Aim, Draft, Sheet
from polypuzzle.web import calendar, carrying, jobs
from polypuzzle.web.asking import Given, Suggestion
from polypuzzle.web.keeping import Keeper
from polypuzzle.web.record import Answer, File, Progress, Record
from polypuzzle.web.sifting import sift
from polypuzzle.web.wording import worded
from polypuzzle.web.worker import Activity, Worker, Workers

SEARCH_SECONDS = 60.0
LONG_SEARCH_SECONDS = 1800.0
CHANGED = "The puzzle has changed meanwhile. Try again."


class Workspace:
    """`revision` changes whenever the sheets do, and `notices` tell of the last thing done.

    The files are read together when the puzzle is opened, and whenever they change. Until a new
    picture is among them, `glances` has its draft alone. `problems` says why a file is left out.
    """

    def __init__(self, folder: Path, workers: Workers, kept: Record) -> None:
        self.folder, self.workers, self.keeper = folder, workers, Keeper(folder, kept)
        self.draft: Draft | None = None
        self.steps: list[tuple[Correction, Draft]] = []
        self.glances: dict[str, Draft] = {}
        self.problems: dict[str, str] = {}
        self.read_files: tuple[File, ...] = ()
        self.revision = time.time_ns() // 10**6  # so that none comes again after a restart
        self.notices: list[str] = []
        self.activity: Activity | None = None  # of a search
        self.asked = 0  # the number of the last question,
        self.suggestions: list[Suggestion] | None = None  # and its answer, while that holds
        self._as_read: Draft | None = None
        self._read_unit = kept.unit
        self._reading: asyncio.Task[None] | None = None
        self._searching: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._correcting = asyncio.Lock()
        self._glancing = 0

    @property
    def record(self) -> Record:
        return self.keeper.record

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """Start work that goes on after the request that asked for it."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        self.keeper.is_closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    # The files

    async def add(self, streams: Sequence[tuple[str, IO[bytes]]], size: int = 0) -> None:
        new = await self.keeper.add(streams, size)
        self.notices = []
        if 0 < len(new) < len(self.record.used) and new[-1].is_photo:
            self._glancing += 1
            self._spawn(self._glance(new[-1]))

    def change_file(self, old: File, new: File) -> None:
        self.keeper.change_file(old, new)
        self.notices = []
        if self.glances.pop(old.name, None):
            self.revision += 1
        if self._reading and old.state == "used" and old not in self.read_files:
            self._reading.cancel()  # it may be this file that holds the reading up
            self._reading = None

    @property
    def is_behind(self) -> bool:
        """Whether the draft is yet to catch up with the files."""
        return (self.read_files, self._read_unit) != (self.record.used, self.record.unit)

    def catch_up(self) -> None:
        """A glance goes first, since on few cores the reading would slow it down."""
        is_reading = self._reading and not self._reading.done()
        if self.is_behind and not (is_reading or self._glancing or self.keeper.is_closed):
            self._reading = self._spawn(self._read_all())

    async def caught_up(self) -> None:
        while self.is_behind:
            self.catch_up()
            others = self._tasks - {asyncio.current_task()}
            await asyncio.wait(others, return_when=asyncio.FIRST_COMPLETED)

    async def _read(self, worker: Worker, unit: str | None, files: Sequence[File]) -> Draft:
        paths = [str(self.keeper.path(file)) for file in files]
        frames = [str(self.keeper.path(file)) for file in files if file.is_frame]
        try:
            return await worker.run(jobs.read, paths, frames, unit)
        except InputError as error:
            raise InputError(worded(error, self.folder.parent)) from None

    async def _glance(self, file: File) -> None:
        """Read one new picture alone, which takes no longer however many there are."""
        try:
            draft, problems = await sift(partial(self._read, self.workers.helper, None), [file])
        finally:
            self._glancing -= 1
        if file in self.record.used and file not in self.read_files:
            self.glances |= {file.name: draft} if draft else {}
            self.problems |= problems
            self.revision += 1
        self.catch_up()

    async def _read_all(self) -> None:
        files, unit, known = self.record.used, self.record.unit, self.read_files
        # While nothing can be read, a file may be a part of a frame that waits for the others.
        only_grown = self._as_read and (files[: len(known)], unit) == (known, self._read_unit)
        bad = {
            f.name: self.problems[f.name] for f in known if only_grown and f.name in self.problems
        }
        tried = [file for file in files if file.name not in bad]
        draft, problems = await sift(partial(self._read, self.workers.reader, unit), tried)
        async with self._correcting:
            corrections = self.record.corrections
            steps = await asyncio.to_thread(replayed, draft, corrections) if draft else []
            sheets = {sheet.name for sheet in draft.sheets} if draft else set()
            fitting = {id(correction) for correction, _ in steps}
            if lost := [c for c, _ in self.steps if c.sheet in sheets and id(c) not in fitting]:
                self.notices.append(
                    f"Undid {words.count(len(lost), 'correction')} that no longer fit."
                )
            self._as_read, self.steps, self.problems = draft, steps, bad | problems
            self.read_files, self._read_unit = files, unit
            for file in files:
                self.glances.pop(file.name, None)
            self._redraft()
        self._reading = None
        self.catch_up()

    # The draft

    def _redraft(self) -> None:
        draft = self.steps[-1][1] if self.steps else self._as_read
        self.draft = draft and calendar.dated(draft, self.record.month, self.record.day)
        self.revision += 1
        self.suggestions = None

    @property
    def sheets(self) -> list[tuple[Draft, Sheet]]:
        drafts = filter(None, (self.draft, *self.glances.values()))
        return [(draft, sheet) for draft in drafts for sheet in draft.sheets]

    @property
    def aim(self) -> Aim:
        assert self.draft
        if self.record.box_file:  # it takes the place of a frame
            return "join"
        return (self.draft.openings and self.record.aim) or self.draft.likely_aim

    @property
    def flips(self) -> bool:
        assert self.draft
        return self.draft.source.flips if self.record.flips is None else self.record.flips

    def choose(self, **choices: Any) -> None:
        self.keeper.keep(**choices)
        if choices.keys() & {"month", "day"}:
            self._redraft()

    async def correct(self, correction: Correction, revision: int) -> None:
        async with self._correcting:
            if not self.draft or revision != self.revision:
                raise InputError(CHANGED)
            corrected = await asyncio.to_thread(correction.apply, self.draft)
            self.keeper.keep(corrections=(*self.record.corrections, correction))
            self.steps.append((correction, corrected))
            self._redraft()
            self.notices = []

    async def undo(self) -> None:
        async with self._correcting:
            if self.steps:
                last, _ = self.steps[-1]
                self.keeper.keep(
                    corrections=tuple(c for c in self.record.corrections if c is not last)
                )
                del self.steps[-1]
                self._redraft()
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
        shape = await self.workers.helper.run(jobs.find, sheet.picture, point, known)
        return Add(sheet.name, shape, as_frame)

    async def cell_toggled(self, sheet: Sheet, point: Point) -> Leave | Cover:
        """The correction that leaves the cell at a point open, or no longer does."""
        assert self.draft
        if self.draft.open_cell_at(sheet, point):
            return Cover(sheet.name, point)
        cell = await self.workers.helper.run(jobs.find_cell, self.draft, sheet, point)
        return Leave(sheet.name, point, cell)

    # Questions

    def name_box(self, file: File | None) -> None:
        """Say which file shows the finished picture. No pieces are read from it."""
        if file and not (file.is_photo and file.state == "used"):
            raise InputError(f"{file.name} is no photo, so it cannot show the box.")
        self.keeper.keep(box=file and file.name)
        self.notices, self.suggestions = [], None
        if file and self.glances.pop(file.name, None):
            self.revision += 1

    async def _given(self, draft: Draft) -> Given:
        kept, flips = self.record, self.flips
        puzzle = await asyncio.to_thread(lambda: replace(draft.puzzle, flips=flips))
        box = self.keeper.path(kept.box_file) if kept.box_file else None
        return Given(puzzle, box, kept.rulings)

    async def ask(self, sheet: Sheet, point: Point) -> None:
        assert self.draft
        if not sheet.picture:
            raise InputError("Questions are about photos and scans, and this is a drawing.")
        answer, revision = self.record.answer, self.revision
        answer = answer if answer and self.is_answered and answer.aim != "pack" else None
        asked = self.folder, await self._given(self.draft), answer, sheet.picture, point
        found = await self.workers.searcher.run(jobs.ask, *asked)
        if revision != self.revision:
            raise InputError(CHANGED)
        self.asked, self.suggestions = self.asked + 1, found

    def rule(self, suggestion: Suggestion, accepted: bool) -> None:
        """Accept a joint, which ends the question, or forbid it, which leaves the others."""
        self.keeper.keep(rulings=(*self.record.rulings, suggestion.ruling(accepted)))
        others = [each for each in self.suggestions or () if each is not suggestion]
        self.asked, self.suggestions = self.asked + 1, None if accepted else others

    # The answer

    @property
    def is_answered(self) -> bool:
        """Whether the answer is to the puzzle as it now stands."""
        if not (answer := self.record.answer) or answer.basis != self.record.basis:
            return False
        return not self.draft or (answer.aim, answer.flips) == (self.aim, self.flips)

    @property
    def terms(self) -> str | None:
        """Those of a search, if it began now."""
        return carrying.terms(self.draft, self.aim, self.flips) if self.draft else None

    def search(self, long: bool) -> None:
        """If there is a search already, as after a second tap, that one will do."""
        if not self.activity:
            seconds = LONG_SEARCH_SECONDS if long else SEARCH_SECONDS
            self.notices, self.activity = [], Activity(stage="reading")
            self._searching = self._spawn(self._search(self.activity, seconds))
            self._searching.add_done_callback(lambda _: setattr(self, "activity", None))

    async def _search(self, activity: Activity, seconds: float) -> None:
        await self.caught_up()
        activity.stage, activity.began = "waiting", time.monotonic()
        try:
            question = await self._question(seconds)
            answer, ids = await self.workers.searcher.run(jobs.search, question, activity=activity)
            was = self.record.progress
            ticked, hints = ([ids[n] for n in each if n in ids] for each in (was.ticked, was.hints))
            self.keeper.keep(
                answer=answer, progress=Progress(tuple(ticked), tuple(hints), was.look)
            )
            activity.stage = "drawing"
            self.keeper.tidy()
            await self.download(answer, jobs.GUIDE)
        except (InputError, OSError) as error:
            self.notices.append(worded(error, self.folder.parent))

    async def _question(self, seconds: float) -> jobs.Question:
        draft, earlier = self.draft, self.record.answer
        if not (draft and draft.pieces):
            raise InputError("There are no pieces yet. Add their picture.")
        aim, flips = self.aim, self.flips
        answer = Answer(
            earlier.number + 1 if earlier else 1,
            aim,
            flips,
            self.record.basis,
            str(self.terms),
            is_calendar=aim != "join" and bool(calendar.board_of(draft)),
        )
        leave = [] if aim == "join" else draft.leave
        return jobs.Question(self.folder, await self._given(draft), leave, seconds, answer, earlier)

    def stop(self) -> None:
        """End a search with its best so far. Only one that has not begun is given up."""
        if not (activity := self.activity) or activity.stopping or activity.stage == "drawing":
            return
        if activity.interrupt:
            activity.stopping = True
            activity.interrupt()
        elif self._searching:
            self._searching.cancel()

    # What is drawn

    async def preview(self, number: int, page: int, size: str) -> bytes:
        """A JPEG of a page of the file of this number, at one of `jobs.PREVIEWS`."""
        source = self.keeper.path(self.record.files[number])
        draw = partial(self.workers.helper.run, jobs.preview, source, page, size)
        return await self.keeper.cached(f"{number}-{page}-{size}.jpg", draw)

    async def download(self, answer: Answer, name: str) -> bytes:
        """One of `jobs.DOWNLOADS`."""
        run = self.workers.helper.run
        try:
            if name == jobs.GUIDE:
                draw = partial(run, jobs.guide, self.folder, answer)
                return await self.keeper.cached(answer.guide, draw)
            content, self.notices = await run(jobs.export, self.folder, answer, name)
        except InputError as error:
            if answer != self.record.answer:
                raise InputError(CHANGED) from None
            self.notices = [worded(error, self.folder.parent)]  # a browser only says that it failed
            raise
        return content
