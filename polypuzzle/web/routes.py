"""The addresses that the page calls. Each names things by number or from a list, never by path."""

import asyncio
import io
import json
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from mimetypes import guess_type
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    FileResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route

from polypuzzle import formats, report
from polypuzzle.model import InputError
from polypuzzle.web import archive, calendar, checks, display, guard, jobs, messages, record
from polypuzzle.web.checks import MalformedError, nth, one_of
from polypuzzle.web.keeping import GONE, PRIVATE
from polypuzzle.web.messages import message
from polypuzzle.web.record import READERS, Progress
from polypuzzle.web.shelf import Shelf
from polypuzzle.web.wording import worded
from polypuzzle.web.workspace import CHANGED, Workspace

HERE = Path(__file__).parent
PAN_AND_ZOOM = Path(report.__file__).parent / "templates" / "panzoom.js"  # the guide has it too
STATIC = {path.name: path for path in [*(HERE / "static").iterdir(), PAN_AND_ZOOM]}
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
BYTES = "application/octet-stream"
SAMPLES = {
    "scans": ("scan-frame.jpg", "scan-pieces.jpg"),
    "drawing": ("cut-file.svg",),
    "tangram": ("tangram.json",),
}
CHOICES = ("aim", "flips", "unit", "month", "day")

# The guide brings a policy of its own. This one also keeps it from acting as the page.
GUIDE_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'self'"


class Routes:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    def app(self) -> Starlette:
        puzzle = "/puzzles/{id}"
        table = [
            ("GET", "/", self.static),
            ("GET", "/static/{name}", self.static),
            ("GET", "/puzzles", self.listing),
            ("POST", "/puzzles", self.create),
            ("POST", "/archives", self.unpack),
            ("GET", puzzle, self.state),
            ("DELETE", puzzle, self.delete),
            ("GET", f"{puzzle}/archive", self.pack),
            ("POST", f"{puzzle}/files", self.upload),
            ("POST", f"{puzzle}/sample", self.sample),
            ("POST", f"{puzzle}/file", self.change_file),
            ("GET", f"{puzzle}/sheets/{{number:int}}", self.outlines),
            ("GET", f"{puzzle}/pictures/{{number:int}}/{{page:int}}/{{size}}", self.picture),
            ("POST", f"{puzzle}/correct", self.correct),
            ("POST", f"{puzzle}/undo", self.undo),
            ("POST", f"{puzzle}/choose", self.choose),
            ("POST", f"{puzzle}/date", self.date),
            ("POST", f"{puzzle}/box", self.box),
            ("POST", f"{puzzle}/ask", self.ask),
            ("POST", f"{puzzle}/rule", self.rule),
            ("POST", f"{puzzle}/unrule", self.unrule),
            ("POST", f"{puzzle}/search", self.search),
            ("POST", f"{puzzle}/stop", self.stop),
            ("POST", f"{puzzle}/progress", self.progress),
            ("POST", f"{puzzle}/dismiss", self.dismiss),
            ("GET", f"{puzzle}/answers/{{number:int}}/{{name}}", self.answer),
        ]
        refusals = (InputError, MalformedError, OSError, ClientDisconnect)
        return Starlette(
            routes=[Route(path, reply, methods=[method]) for method, path, reply in table],
            exception_handlers=dict.fromkeys(refusals, self._refused),
        )

    async def _refused(self, request: Request, error: Exception) -> Response:
        if isinstance(error, MalformedError):
            return PlainTextResponse("The page sent something that makes no sense. Reload it.", 400)
        if "id" in request.path_params and request.path_params["id"] not in self.shelf.workspaces:
            return PlainTextResponse(GONE, 404)  # while this request was under way
        return PlainTextResponse(worded(error, self.shelf.folder), 422)

    def _workspace(self, request: Request) -> Workspace:
        name = request.path_params["id"]
        if not (workspace := self.shelf.workspaces.get(name)):
            raise HTTPException(404, worded(self.shelf.damaged.get(name, GONE), self.shelf.folder))
        return workspace

    async def static(self, request: Request) -> Response:
        if not (path := STATIC.get(request.path_params.get("name", "index.html"))):
            raise HTTPException(404)
        return FileResponse(path, media_type=TYPES.get(path.suffix))  # Windows may guess wrongly

    async def listing(self, _: Request) -> Response:
        limits = {"bytes": guard.LIMITS, "files": record.MAX_FILES}
        return JSONResponse({"puzzles": display.listing(self.shelf), "limits": limits})

    async def create(self, _: Request) -> Response:
        return JSONResponse(display.state(self.shelf.create()))

    async def state(self, request: Request) -> Response:
        """Most requests end here, and any that leaves files to be read sets that going."""
        (workspace := self._workspace(request)).catch_up()
        return JSONResponse(display.state(workspace))

    async def delete(self, request: Request) -> Response:
        if (name := request.path_params["id"]) in {*self.shelf.workspaces, *self.shelf.damaged}:
            await self.shelf.delete(name)
        return await self.listing(request)

    async def pack(self, request: Request) -> Response:
        workspace = self._workspace(request)
        kept, folder = workspace.record, workspace.folder
        if kept.answer and not (folder / kept.answer.path).is_file():
            kept = replace(kept, answer=None)
        name = Path(kept.used[0].name).stem if kept.used else "puzzle"
        headers = _attachment(name + archive.SUFFIX)
        return StreamingResponse(archive.packed(folder, kept), 200, headers, BYTES)

    async def unpack(self, request: Request) -> Response:
        """The body is an archive, which becomes a new puzzle."""
        name = self.shelf.new_id()
        with tempfile.TemporaryDirectory(dir=self.shelf.scratch) as scratch:
            sent, folder = Path(scratch, "sent"), Path(scratch, name)
            folder.mkdir(PRIVATE)
            with sent.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            try:
                kept = await asyncio.to_thread(archive.unpack, sent, folder)
                if kept.answer:
                    await self.shelf.workers.helper.run(jobs.check, folder, kept.answer)
            except InputError as error:
                raise InputError(f"That file cannot be opened: {error}") from None
            self.shelf.take_in(folder.rename(self.shelf.folder / name))
        return JSONResponse(display.state(self.shelf.workspaces[name]))

    async def upload(self, request: Request) -> Response:
        workspace, size = self._workspace(request), int(request.headers.get("content-length", 0))
        async with request.form(max_files=record.MAX_FILES, max_fields=0) as form:
            files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
            await workspace.add([(file.filename or "", file.file) for file in files], size)
        return await self.state(request)

    async def sample(self, request: Request) -> Response:
        name = one_of((await message(request)).get("name"), (*SAMPLES, "calendar"))
        workspace = self._workspace(request)
        if name == "calendar":
            text = json.dumps(formats.puzzle_to_json(calendar.puzzle()))
            await workspace.add([("calendar.json", io.BytesIO(text.encode()))])
        else:
            with ExitStack() as stack:
                paths = [HERE / "samples" / each for each in SAMPLES[name]]
                await workspace.add([(p.name, stack.enter_context(p.open("rb"))) for p in paths])
        return await self.state(request)

    async def change_file(self, request: Request) -> Response:
        """Say whether a file holds the frame, or is used, removed or deleted."""
        workspace, sent = self._workspace(request), await message(request)
        old = nth(sent.get("number"), workspace.record.files)
        state = one_of(sent.get("state", old.state), get_args(record.FileState))
        if old.state == "deleted" or (old.state, state) == ("used", "deleted"):
            raise InputError(CHANGED)
        is_frame = checks.flag(sent.get("frame", old.is_frame))
        workspace.change_file(old, replace(old, is_frame=is_frame, state=state))
        return await self.state(request)

    async def outlines(self, request: Request) -> Response:
        workspace = self._workspace(request)
        revision, (draft, sheet) = (
            workspace.revision,
            nth(request.path_params["number"], workspace.sheets),
        )
        drawn = await asyncio.to_thread(display.outlines, draft, sheet, draft is workspace.draft)
        return JSONResponse(drawn | {"revision": revision})

    async def picture(self, request: Request) -> Response:
        workspace, asked = self._workspace(request), request.path_params
        nth(asked["number"], workspace.record.files)
        size = one_of(asked["size"], tuple(jobs.PREVIEWS))
        jpeg = await workspace.preview(asked["number"], asked["page"], size)
        return Response(jpeg, 200, {"Cache-Control": "private, max-age=3600"}, "image/jpeg")

    async def correct(self, request: Request) -> Response:
        workspace, sent = self._workspace(request), await message(request)
        await workspace.correct(await messages.correction(workspace, sent), sent["revision"])
        return await self.state(request)

    async def undo(self, request: Request) -> Response:
        await self._workspace(request).undo()
        return await self.state(request)

    async def choose(self, request: Request) -> Response:
        workspace, sent = self._workspace(request), await message(request)
        given = {name: sent[name] for name in CHOICES if name in sent}
        workspace.choose(**{n: v if v is None else READERS[n](v) for n, v in given.items()})
        return await self.state(request)

    async def date(self, request: Request) -> Response:
        """A tap on the calendar's board."""
        workspace, sent = self._workspace(request), await message(request)
        messages.tapped_sheet(workspace, sent)
        assert workspace.draft
        workspace.choose(**calendar.choice_at(workspace.draft, checks.point(sent.get("point"))))
        return await self.state(request)

    async def box(self, request: Request) -> Response:
        """Say which file shows the box, or with no number that none does."""
        workspace, number = self._workspace(request), (await message(request)).get("number")
        workspace.name_box(None if number is None else nth(number, workspace.record.files))
        return await self.state(request)

    async def ask(self, request: Request) -> Response:
        """A tap on a hole, an edge or a piece."""
        workspace, sent = self._workspace(request), await message(request)
        sheet = messages.tapped_sheet(workspace, sent)
        await workspace.ask(sheet, messages.point_on(sheet, sent.get("point")))
        return await self.state(request)

    async def rule(self, request: Request) -> Response:
        workspace, sent = self._workspace(request), await message(request)
        if sent.get("question") != workspace.asked or not workspace.suggestions:
            raise InputError(CHANGED)
        chosen = nth(sent.get("number"), workspace.suggestions)
        workspace.rule(chosen, checks.flag(sent.get("accepted")))
        return await self.state(request)

    async def unrule(self, request: Request) -> Response:
        """Take the last ruling back."""
        workspace = self._workspace(request)
        workspace.choose(rulings=workspace.record.rulings[:-1])
        return await self.state(request)

    async def search(self, request: Request) -> Response:
        self._workspace(request).search(checks.flag((await message(request)).get("long", False)))
        return await self.state(request)

    async def stop(self, request: Request) -> Response:
        self._workspace(request).stop()
        return await self.state(request)

    async def progress(self, request: Request) -> Response:
        """Ticks come as changes, so that two devices do not undo each other's."""
        workspace, sent = self._workspace(request), await message(request)
        tick, untick, hints = (
            checks.each(checks.text, sent.get(n)) for n in ("tick", "untick", "hints")
        )
        kept, look = workspace.record, checks.text(sent.get("look"))
        if kept.answer and kept.answer.number == sent.get("answer"):
            unticked = set(untick)
            ticked = [n for n in dict.fromkeys(kept.progress.ticked + tick) if n not in unticked]
            workspace.keeper.keep(progress=Progress(tuple(ticked), hints, look))
        return await self.state(request)

    async def dismiss(self, request: Request) -> Response:
        self._workspace(request).notices = []
        return await self.state(request)

    async def answer(self, request: Request) -> Response:
        workspace, asked = self._workspace(request), request.path_params
        answer, name = workspace.record.answer, one_of(asked["name"], jobs.DOWNLOADS)
        if not answer or answer.number != asked["number"]:
            raise HTTPException(404, "That answer is gone: there is a newer one.")
        content = await workspace.download(answer, name)
        if name == jobs.GUIDE:
            return Response(content, 200, {"Content-Security-Policy": GUIDE_POLICY}, "text/html")
        return Response(content, 200, _attachment(name), guess_type(name)[0] or BYTES)


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
