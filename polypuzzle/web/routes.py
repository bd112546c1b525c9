"""The addresses that the page calls. Each names things by number or from a list, never by path."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, get_args

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from polypuzzle.model import InputError
from polypuzzle.review.draft import Aim, Draft
from polypuzzle.web import display, guard, jobs, messages, uploads
from polypuzzle.web.messages import checked, message, nth, one_of
from polypuzzle.web.workspace import Workers, Workspace

HERE = Path(__file__).parent
STATIC = {path.name: path for path in (HERE / "static").iterdir()}
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
SAMPLES = {
    "scans": ("scan-frame.jpg", "scan-pieces.jpg"),
    "drawing": ("cut-file.svg",),
    "tangram": ("tangram.json",),
}

MAX_PUZZLES = 50
MAX_FILES = 200  # of one puzzle
MAX_STORED = 4 * 10**9  # bytes, in all the puzzles' files

# The guide brings a policy of its own. This one also keeps it from acting as the page.
GUIDE_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'self'"


class Routes:
    """The puzzles of one server, each in a folder of its own within `folder`."""

    def __init__(self, folder: Path, workers: Workers) -> None:
        self.folder, self.workers = folder, workers
        self.workspaces: dict[str, Workspace] = {}
        self._storing = asyncio.Lock()

    def app(self) -> Starlette:
        puzzle = "/puzzles/{id}"
        table = [
            ("GET", "/", self.static),
            ("GET", "/static/{name}", self.static),
            ("GET", "/puzzles", self.listing),
            ("POST", "/puzzles", self.create),
            ("GET", puzzle, self.state),
            ("DELETE", puzzle, self.delete),
            ("POST", f"{puzzle}/files", self.upload),
            ("POST", f"{puzzle}/sample", self.sample),
            ("POST", f"{puzzle}/file", self.change_file),
            ("GET", f"{puzzle}/sheets/{{number:int}}", self.outlines),
            ("GET", f"{puzzle}/pictures/{{number:int}}/{{size}}", self.picture),
            ("POST", f"{puzzle}/correct", self.correct),
            ("POST", f"{puzzle}/undo", self.undo),
            ("POST", f"{puzzle}/choose", self.choose),
            ("POST", f"{puzzle}/search", self.search),
            ("POST", f"{puzzle}/stop", self.stop),
            ("POST", f"{puzzle}/dismiss", self.dismiss),
            ("GET", f"{puzzle}/answers/{{number}}/{{name}}", self.answer),
        ]
        return Starlette(
            routes=[Route(path, reply, methods=[method]) for method, path, reply in table],
            exception_handlers={InputError: self._refused, ClientDisconnect: self._refused},
        )

    async def _refused(self, request: Request, error: Exception) -> Response:
        workspace = self.workspaces.get(request.path_params.get("id", ""))
        return PlainTextResponse(workspace.plain(error) if workspace else str(error), 422)

    def _workspace(self, request: Request) -> Workspace:
        if not (workspace := self.workspaces.get(request.path_params["id"])):
            raise HTTPException(404, "That puzzle is gone: it was removed, or the server stopped.")
        return workspace

    def _draft(self, request: Request) -> Draft:
        if not (draft := self._workspace(request).draft):
            raise HTTPException(404)
        return draft

    async def static(self, request: Request) -> Response:
        if not (path := STATIC.get(request.path_params.get("name", "index.html"))):
            raise HTTPException(404)
        return FileResponse(path, media_type=TYPES.get(path.suffix))  # Windows may guess wrongly

    async def listing(self, _: Request) -> Response:
        shown = [w for w in reversed(self.workspaces.values()) if w.uploads or w.activity]
        limits = {"bytes": guard.MAX_UPLOAD, "files": MAX_FILES}
        return JSONResponse({"puzzles": list(map(display.summary, shown)), "limits": limits})

    async def create(self, _: Request) -> Response:
        if len(self.workspaces) >= MAX_PUZZLES:
            empty = (name for name, w in self.workspaces.items() if not (w.uploads or w.activity))
            if not (oldest := next(empty, None)):
                raise InputError(f"{MAX_PUZZLES} puzzles is the limit. Remove one first.")
            await self.workspaces.pop(oldest).close()
        name = secrets.token_hex(6)
        self.workspaces[name] = workspace = Workspace(self.folder / name, self.workers)
        return JSONResponse(display.state(workspace))

    async def state(self, request: Request) -> Response:
        return JSONResponse(display.state(self._workspace(request)))

    async def delete(self, request: Request) -> Response:
        await self.workspaces.pop(self._workspace(request).folder.name).close()
        return await self.listing(request)

    async def upload(self, request: Request) -> Response:
        self._workspace(request).check_idle()
        async with request.form(max_files=MAX_FILES, max_fields=0) as form:
            files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
            return await self._add(request, [(file.filename or "", file.file) for file in files])

    async def sample(self, request: Request) -> Response:
        names = SAMPLES[one_of((await message(request)).get("name"), tuple(SAMPLES))]
        with ExitStack() as stack:
            files = [(n, stack.enter_context((HERE / "samples" / n).open("rb"))) for n in names]
            return await self._add(request, files)

    async def _add(self, request: Request, files: Sequence[tuple[str, BinaryIO]]) -> Response:
        async with self._storing:
            workspace = self._workspace(request)
            workspace.check_idle()
            if len(workspace.uploads) + len(files) > MAX_FILES:
                raise InputError(f"A puzzle may have {MAX_FILES} files at most.")
            stored = sum(p.stat().st_size for p in self.folder.glob("*/files/*"))
            if stored + int(request.headers.get("content-length", 0)) > MAX_STORED:
                raise InputError("There is no room for more files. Remove a puzzle first.")
            try:
                new = await asyncio.to_thread(uploads.store, workspace.inbox, files)
            except OSError as error:
                raise InputError(f"The files could not be kept: {error.strerror}.") from None
            workspace.read([*workspace.uploads, *new])
        return await self.state(request)

    async def change_file(self, request: Request) -> Response:
        """Say whether a file holds the frame or, with nothing said, remove it."""
        workspace, sent = self._workspace(request), await message(request)
        files = list(workspace.uploads)
        names = [upload.path.name for upload in files]
        number = names.index(one_of(sent.get("name"), tuple(names)))
        if "frame" in sent:
            files[number] = replace(files[number], is_frame=checked(sent["frame"], bool))
        else:
            del files[number]
        workspace.read(files)
        return await self.state(request)

    async def outlines(self, request: Request) -> Response:
        draft, revision = self._draft(request), self._workspace(request).revision
        sheet = nth(request.path_params["number"], draft.sheets)
        drawn = await asyncio.to_thread(display.outlines, draft, sheet)
        return JSONResponse(drawn | {"revision": revision})

    async def picture(self, request: Request) -> Response:
        size = one_of(request.path_params["size"], tuple(jobs.PREVIEWS))
        path = await self._workspace(request).preview(request.path_params["number"], size)
        return FileResponse(path, headers={"Cache-Control": "private, max-age=3600"})

    async def correct(self, request: Request) -> Response:
        workspace = self._workspace(request)
        await workspace.correct(await messages.correction(workspace, await message(request)))
        return await self.state(request)

    async def undo(self, request: Request) -> Response:
        self._workspace(request).undo()
        return await self.state(request)

    async def choose(self, request: Request) -> Response:
        workspace, sent = self._workspace(request), await message(request)
        if "aim" in sent:
            workspace.chosen_aim = one_of(sent["aim"], get_args(Aim))
        if "flips" in sent:
            workspace.chosen_flips = checked(sent["flips"], bool)
        return await self.state(request)

    async def search(self, request: Request) -> Response:
        self._workspace(request).search(checked((await message(request)).get("long", False), bool))
        return await self.state(request)

    async def stop(self, request: Request) -> Response:
        self._workspace(request).stop()
        return await self.state(request)

    async def dismiss(self, request: Request) -> Response:
        self._workspace(request).notices = []
        return await self.state(request)

    async def answer(self, request: Request) -> Response:
        workspace, asked = self._workspace(request), request.path_params
        finished = workspace.finished
        if not finished or finished.folder.name != asked["number"]:
            raise HTTPException(404, "That answer is gone: the puzzle has changed since.")
        path = await workspace.download(finished, one_of(asked["name"], jobs.DOWNLOADS))
        if path.name == jobs.GUIDE:
            return FileResponse(path, headers={"Content-Security-Policy": GUIDE_POLICY})
        return FileResponse(path, filename=path.name)
