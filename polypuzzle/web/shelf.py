"""The folder in which the puzzles are kept, each in a folder of its own. One server has it."""

import json
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import filelock

from polypuzzle.files import read_bytes, write_whole
from polypuzzle.model import InputError
from polypuzzle.web import checks, record
from polypuzzle.web.keeping import PRIVATE
from polypuzzle.web.worker import Workers
from polypuzzle.web.workspace import Workspace

ID_BYTES, SECRET_BYTES = 6, 16
ID = re.compile(f"[0-9a-f]{{{2 * ID_BYTES}}}")
SECRET = re.compile(f"[A-Za-z0-9_-]{{{SECRET_BYTES},}}")
OURS = ".polypuzzle"  # the person may keep other things in the folder, and those are left alone
MAX_PUZZLES = 200


@dataclass(frozen=True)
class Access:
    """What makes the page's address the same each time."""

    secret: str
    port: int = 0


class Shelf:
    """`damaged` says, by id, why a puzzle cannot be opened. Nothing is written to such a one.

    A folder is made and unmade in `scratch`, so that it comes and goes whole.
    """

    def __init__(self, folder: Path, workers: Workers) -> None:
        self.folder, self.workers = folder.resolve(), workers
        self.scratch = self.folder / OURS / "scratch"
        self.workspaces: dict[str, Workspace] = {}
        self.damaged: dict[str, str] = {}
        self._access_file = self.folder / OURS / "access.json"
        self._lock = filelock.FileLock(self.folder / OURS / "lock", timeout=0)

    def __enter__(self) -> Self:
        try:
            for folder in (self.folder, self.folder / OURS, self.scratch):
                folder.mkdir(PRIVATE, parents=True, exist_ok=True)
            self.access = self._last_access()
            self._lock.acquire()
            for left in self.scratch.iterdir():
                shutil.rmtree(left, ignore_errors=True)
            for folder in self.folder.iterdir():
                if ID.fullmatch(folder.name) and (folder / record.RECORD).is_file():
                    self.take_in(folder)
        except filelock.Timeout:
            raise InputError(
                f"{self.folder}: another `polypuzzle serve` has this folder, and its page is at "
                f"http://127.0.0.1:{self.access.port}/{self.access.secret}/ . Stop that one, or "
                "give another --folder."
            ) from None
        except OSError as error:
            raise InputError(
                f"{self.folder}: puzzles cannot be kept there: {error.strerror}. Give a --folder "
                "that you can write to."
            ) from None
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _last_access(self) -> Access:
        with suppress(FileNotFoundError, checks.MalformedError):
            kept = checks.parsed(self._access_file.read_bytes())
            if SECRET.fullmatch(secret := checks.text(kept.get("secret"))):
                return Access(secret, checks.one_of(kept.get("port"), range(2**16)))
        return Access(secrets.token_urlsafe(SECRET_BYTES))

    def remember(self, access: Access) -> None:
        kept = {"format": record.FORMAT, **asdict(access)}
        write_whole(self._access_file, json.dumps(kept).encode())
        self.access = access

    def take_in(self, folder: Path) -> None:
        try:
            kept = record.loaded(read_bytes(folder / record.RECORD, record.MAX_RECORD))
        except InputError as error:
            self.damaged[folder.name] = f"Cannot be opened: {error}"
        else:
            self.workspaces[folder.name] = workspace = Workspace(folder, self.workers, kept)
            for unfinished in folder.rglob(".*.part"):  # of a write that a kill cut short
                unfinished.unlink()
            workspace.keeper.tidy()

    def new_id(self) -> str:
        """There is no folder for a puzzle until it has a file, and an empty one gives way."""
        if len(self.workspaces) >= MAX_PUZZLES:
            empty = (name for name, each in self.workspaces.items() if not each.record.files)
            if not (oldest := next(empty, None)):
                raise InputError(f"{MAX_PUZZLES} puzzles is the limit. Delete one first.")
            del self.workspaces[oldest]
        return secrets.token_hex(ID_BYTES)

    def create(self) -> Workspace:
        name = self.new_id()
        self.workspaces[name] = Workspace(self.folder / name, self.workers, record.Record())
        return self.workspaces[name]

    async def delete(self, name: str) -> None:
        self.damaged.pop(name, None)
        if workspace := self.workspaces.pop(name, None):
            await workspace.close()
        doomed = self.folder / name
        with suppress(OSError):  # a full disk may refuse even this, and must not stop the rest
            doomed = doomed.rename(self.scratch / name)
        shutil.rmtree(doomed, ignore_errors=True)
