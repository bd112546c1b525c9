"""All that a person has done to one puzzle, and its form on disk (docs/reference/page.md).

Every later release must open it. So it holds nothing of how the files were read, and the names of
these fields, and of those of the corrections, are part of the format.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, get_args

import shapely

from polypuzzle import images
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.model import InputError, Ring, Shape
from polypuzzle.review import corrections
from polypuzzle.review.corrections import Correction
from polypuzzle.review.draft import Aim
from polypuzzle.web import checks, uploads
from polypuzzle.web.checks import MalformedError, checked, each, one_of

FORMAT = 1
RECORD, FILES, ANSWERS = "puzzle.json", "files", "answers"  # in a puzzle's folder
MAX_RECORD = 20 * 10**6  # bytes: some thousands of corrections to curved pieces
MAX_FILES = 200  # of one puzzle
TOOLS: Mapping[str, type[Correction]] = {
    "remove": corrections.Remove,
    "add": corrections.Add,
    "split": corrections.Split,
    "corners": corrections.Reshape,
    "frame": corrections.ChooseFrame,
    "leave": corrections.Leave,
    "cover": corrections.Cover,
}

FileState = Literal["used", "removed", "deleted"]


@dataclass(frozen=True)
class File:
    """A removed file can be put back. A deleted one leaves its name, which no other may take."""

    name: str
    is_frame: bool = False
    state: FileState = "used"

    @property
    def is_photo(self) -> bool:
        """By its name. A PDF may be a drawing."""
        return Path(self.name).suffix.lower() in images.SUFFIXES - {".pdf"}


@dataclass(frozen=True)
class Answer:
    """The last search, whose result is in the file of this `number`.

    `basis` is that of the record at the time. `terms` is a digest of all but the pieces: the next
    search goes on from this one if its terms are the same.
    """

    number: int
    aim: Aim
    flips: bool
    basis: str
    terms: str
    headline: str = ""
    is_solved: bool = False
    cause: str = ""
    is_calendar: bool = False

    @property
    def path(self) -> str:
        return f"{ANSWERS}/{self.number}.json"

    @property
    def guide(self) -> str:
        return f"{self.number}.html"

    @property
    def was_cut_short(self) -> bool:
        return not self.is_solved and self.cause in ("time", "interrupt")


@dataclass(frozen=True)
class Progress:
    """How far the guide has been followed, in ids of the answer. `look` is its view and zoom."""

    ticked: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    look: str = ""


@dataclass(frozen=True)
class Edge:
    """Points along an edge of a piece, in the pixels of a page of the file of this `name`."""

    name: str
    page: int
    points: Ring


@dataclass(frozen=True)
class SeenRuling:
    """That two edges meet, point for point, or do not. It outlasts the pieces' numbers."""

    edges: tuple[Edge, ...]
    accepted: bool
    flipped: bool = False

    def __post_init__(self) -> None:
        if len(self.edges) != 2 or len(self.edges[0].points) != len(self.edges[1].points):
            raise MalformedError


@dataclass(frozen=True)
class Record:
    """`aim` and `flips` are None until they are chosen. `month` and `day` are a calendar's.

    `box` is the name of the file that shows the finished picture.
    """

    files: tuple[File, ...] = ()
    corrections: tuple[Correction, ...] = ()
    unit: str | None = None
    aim: Aim | None = None
    flips: bool | None = None
    month: int | None = None
    day: int | None = None
    answer: Answer | None = None
    progress: Progress = Progress()
    box: str | None = None
    rulings: tuple[SeenRuling, ...] = ()

    @property
    def used(self) -> tuple[File, ...]:
        """Those that the pieces and the frame are read from."""
        return tuple(file for file in self.files if file.state == "used" and file.name != self.box)

    @property
    def box_file(self) -> File | None:
        return next((f for f in self.files if f.state == "used" and f.name == self.box), None)

    @cached_property
    def basis(self) -> str:
        """A digest of what makes the puzzle."""
        told = filter(None, (self.box_file, self.rulings))
        return digest([self.used, self.corrections, self.unit, self.month, self.day, *told])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=_plain).encode()).hexdigest()[:16]


def dumped(record: Record) -> bytes:
    return json.dumps({"format": FORMAT, **_plain(record)}, default=_plain).encode()


def _plain(value: Any) -> dict[str, Any]:
    value = Shape.of(value) if isinstance(value, shapely.Polygon) else value
    plain = {field.name: getattr(value, field.name) for field in fields(value)}
    tools = {kind: name for name, kind in TOOLS.items()}
    return {"tool": tools[type(value)], **plain} if isinstance(value, Correction) else plain


def loaded(text: bytes) -> Record:
    """Raises InputError, with words that follow the name of the puzzle or its file."""
    try:
        data = checks.parsed(text)
        if checked(data.get("format"), int) > FORMAT:
            raise InputError("it was saved by a newer polypuzzle. Upgrade to open it.")
        record = _made(Record, data)
        if len({file.name.casefold() for file in record.files}) < len(record.files):
            raise MalformedError
    except MalformedError:
        raise InputError(f"its {RECORD} is damaged.") from None
    return record


def _made(kind: type, data: object) -> Any:
    """A field that may be None, or has a default, may be left out."""
    given = {name: value for name, value in checked(data, dict).items() if value is not None}
    names = given.keys() & {field.name for field in fields(kind)}
    try:
        return kind(**{name: READERS[name](given[name]) for name in names})
    except (TypeError, InputError):
        raise MalformedError from None


def _correction(data: object) -> Correction:
    return _made(TOOLS[one_of(checked(data, dict).get("tool"), tuple(TOOLS))], data)


def _file_name(value: object) -> str:
    if not uploads.is_harmless(name := checked(value, str)):
        raise MalformedError
    return name


READERS: Mapping[str, Callable[[Any], Any]] = {
    "files": partial(each, partial(_made, File)),
    "corrections": partial(each, _correction),
    "answer": partial(_made, Answer),
    "progress": partial(_made, Progress),
    "rulings": partial(each, partial(_made, SeenRuling)),
    "edges": partial(each, partial(_made, Edge)),
    **dict.fromkeys(("name", "box"), _file_name),
    "state": partial(one_of, choices=get_args(FileState)),
    "unit": partial(one_of, choices=tuple(MILLIMETRES)),
    "aim": partial(one_of, choices=get_args(Aim)),
    "month": partial(one_of, choices=range(1, 13)),
    "day": partial(one_of, choices=range(1, 32)),
    **dict.fromkeys(("number", "page"), lambda value: int(checks.number(value))),
    "reach": checks.number,
    "shape": partial(_made, Shape),
    "cell": lambda value: _made(Shape, value).polygon,
    "holes": partial(each, checks.ring),
    **dict.fromkeys(("outline", "corners", "points"), checks.ring),
    **dict.fromkeys(("point", "start", "end"), checks.point),
    **dict.fromkeys(("ticked", "hints"), partial(each, checks.text)),
    **dict.fromkeys(("sheet", "basis", "terms", "headline", "cause", "look"), checks.text),
    **dict.fromkeys(("is_frame", "as_frame", "flips", "is_solved", "is_calendar"), checks.flag),
    **dict.fromkeys(("accepted", "flipped"), checks.flag),
}
