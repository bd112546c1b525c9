"""Puzzles and results from JSON, with errors that say which value is at fault."""

import difflib
import json
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar, get_args

import numpy as np

from polypuzzle.files import blame
from polypuzzle.formats.text.json_file import FORMAT, PRINTS
from polypuzzle.formats.units import short_name
from polypuzzle.model import (
    MAX_COORDINATE,
    MAX_CORNERS,
    MAX_PIECES,
    Anchor,
    Camera,
    Cause,
    InputError,
    Joint,
    Mark,
    MarkKind,
    Picture,
    Piece,
    Place,
    Placement,
    Point,
    Puzzle,
    Reference,
    Result,
    Ring,
    Ruling,
    Shape,
    Status,
    Tally,
    Text,
)

MAX_VALUES = 20 * MAX_CORNERS  # a result gives each corner, as three values, up to five times
# An unknown key this like a known one (difflib's ratio) is a slip, such as "flip" or "Holes".
# Ignoring it would silently change the puzzle.
MISSPELT = 0.85

T = TypeVar("T")
_REQUIRED: Any = object()


def parse(text: str) -> Any:
    if sum(map(text.count, ",[{")) > MAX_VALUES:
        raise InputError(f"the JSON is past the limit of {MAX_VALUES:,} values")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_int=_integer)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"not valid JSON at {where} ({error.msg})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply to be a puzzle") from None


def puzzle_from_json(data: Any) -> Puzzle:
    """The puzzle in `data`, which may also be a result."""
    record = _document(data)
    if "puzzle" in record.data:
        record = record.get("puzzle", _document)
    if not {"frame", "pieces"} & record.data.keys():
        raise InputError('this is not a puzzle: it has neither "frame" nor "pieces"')
    named = record.get("pieces", _each(_piece, "piece"), ())
    taken = {name for name, *_ in named}
    spare = (str(n) for n in range(1, 2 * len(named) + 1) if str(n) not in taken)
    puzzle = Puzzle(
        frame=record.get("frame", _each(_shape, "opening"), ()),
        pieces=tuple(
            replace(piece, id=next(spare)) if name is None else piece for name, piece in named
        ),
        flips=record.get("flips", _flag, True),
        unit=short_name(record.get("unit", _name, "")),
        placed=record.get("placed", _each(_placement, "entry"), ()),
        scale_known=record.get("scale_known", _flag, True),
        pictures=record.get("pictures", _each(_picture, "picture"), ()),
        reference=record.get("reference", _reference, None),
        rulings=record.get("rulings", _each(_ruling, "ruling", MAX_CORNERS), ()),
    )
    for hint in puzzle.placed:
        if hint.flipped and not puzzle.flips:
            raise InputError(f'"placed" flips piece {hint.piece!r}, but "flips" is false')
    return puzzle


def result_from_json(data: Any) -> Result:
    record = _document(data)
    if "status" not in record.data:
        raise InputError('this is not a result: it has no "status". Make one with solve --json')
    result = Result(
        status=record.get("status", _one_of(Status)),
        puzzle=record.get("puzzle", puzzle_from_json),
        placements=record.get("placements", _each(_placement, "placement")),
        tolerance=record.get("tolerance", _number, 0.0),
        kerf=record.get("kerf", _number, 0.0),
        gap=record.get("gap", _number, 0.0),
        overlap=record.get("overlap", _number, 0.0),
        open=record.get("open", _each(_shape, "shape", MAX_CORNERS), ()),
        outline=record.get("outline", _each(_shape, "shape", MAX_CORNERS), ()),
        stage=record.get("stage", _text, ""),
        nodes=record.get("nodes", _whole, 0),
        reason=record.get("reason", _text, ""),
        seconds=record.get("seconds", _by_name(_number), {}),
        method=record.get("method", _text, ""),
        methods=record.get("methods", _each(_tally, "method"), ()),
        packed=record.get("packed", _flag, False),
        spacing=record.get("spacing", _number, 0.0),
        joints=record.get("joints", _each(_joint, "joint", MAX_CORNERS), ()),
        groups=record.get("groups", _each(_each(_name, "piece"), "group"), ()),
        cause=record.get("cause", _one_of(Cause), ""),
        margin=record.get("margin", _number, 0.0),
    )
    named = {
        "placements": [placement.piece for placement in result.placements],
        "joints": [name for joint in result.joints for name in joint.pieces],
        "groups": [name for group in result.groups for name in group],
    }
    for key, names in named.items():
        for name in names:
            if name not in result.puzzle.shapes:
                raise InputError(f'"{key}" names {name!r}, which is not a piece')
    for name, count in Counter(named["groups"]).most_common(1):
        if count > 1:
            raise InputError(f'"groups" names {name!r} {count} times')
    return result


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        [(key, count)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {_show(key)} is given {count} times in one object")
    return data


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 100 else float(digits)


def _show(value: Any) -> str:
    if isinstance(value, list | dict):
        return f"a list of {len(value)}" if isinstance(value, list) else "an object"
    text = json.dumps(value)
    return text if len(text) <= 40 else text[:37] + "..."


def _expect(value: Any, kinds: tuple[type, ...], wanted: str) -> Any:
    if type(value) not in kinds:
        raise InputError(f"expected {wanted}, but found {_show(value)}")
    return value


class _Record:
    """A JSON object whose fields are read with their names in any error."""

    def __init__(self, data: Any) -> None:
        self.data: dict[str, Any] = _expect(data, (dict,), "an object in { }")

    def get(self, key: str, read: Callable[[Any], T], default: Any = _REQUIRED) -> T:
        if self.data.get(key) is not None:
            with blame(f'"{key}"'):
                return read(self.data[key])
        others = {other.strip().lower(): other for other in self.data if other != key}
        for slip in difflib.get_close_matches(key, others, 1, MISSPELT):
            raise InputError(f'unknown key {_show(others[slip])}. Did you mean "{key}"?')
        if default is _REQUIRED:
            raise InputError(f'"{key}" is missing')
        return default


def _document(data: Any) -> _Record:
    record = _Record(data)
    version = record.get("format", _whole, FORMAT)
    if version > FORMAT:
        raise InputError(f"format {version} is newer than this program reads. Upgrade polypuzzle")
    if version < FORMAT:
        raise InputError(f'there is no format {version}. Write "format": {FORMAT}')
    return record


def _each(
    read: Callable[[Any], T], noun: str, limit: int = MAX_PIECES
) -> Callable[[Any], tuple[T, ...]]:
    def read_all(value: Any) -> tuple[T, ...]:
        if len(_expect(value, (list,), "a list in [ ]")) > limit:
            raise InputError(f"a list of {len(value):,} is past the limit of {limit:,}")
        items = []
        for number, item in enumerate(value, 1):
            name = item.get("id") if isinstance(item, dict) else None
            with blame(f"{noun} {number}" if name is None else f"{noun} {_show(name)}"):
                items.append(read(item))
        return tuple(items)

    return read_all


def _tally(value: Any) -> Tally:
    record = _Record(value)
    counts = (record.get(key, _whole) for key in ("tasks", "nodes", "wins"))
    return Tally(record.get("method", _text), *counts)


def _by_name(read: Callable[[Any], T]) -> Callable[[Any], dict[str, T]]:
    return lambda value: {name: read(item) for name, item in _Record(value).data.items()}


def _flag(value: Any) -> bool:
    return _expect(value, (bool,), "true or false")


def _text(value: Any) -> str:
    return _expect(value, (str,), "text in quotes")


def _number(value: Any) -> float:
    if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", value):
        value = float(value)  # as converters from spreadsheets write numbers
    if not math.isfinite(_expect(value, (int, float), "a number")):
        raise InputError(f"{_show(value)} is not a finite number")
    return float(value)


def _whole(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise InputError(f"expected a whole number, but found {_show(value)}")
    return value if isinstance(value, int) else int(number)


def _name(value: Any) -> str:
    """Text, or a number as text: 7 and 7.0 both name piece "7"."""
    name = str(_expect(value, (str, int, float), "text or a number"))
    if any("\ud800" <= letter <= "\udfff" for letter in name):
        raise InputError(f"{_show(value)} holds half a Unicode character")
    return name.removesuffix(".0") if isinstance(value, float) else name


def _one_of(choices: Any) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if value not in get_args(choices):
            listed = ", ".join(filter(None, get_args(choices)))
            raise InputError(f"expected one of {listed}, but found {_show(value)}")
        return value

    return read


def _pair(record: _Record) -> tuple[str, str]:
    pieces = record.get("pieces", _each(_name, "piece"))
    if len(pieces) != 2 or pieces[0] == pieces[1]:
        raise InputError('"pieces" must name two different pieces')
    return pieces[0], pieces[1]


def _ruling(value: Any) -> Ruling:
    record = _Record(value)
    seam, flipped = record.get("seam", _ring, ()), record.get("flipped", _flag, False)
    return Ruling(_pair(record), record.get("accepted", _flag), seam, flipped)


def _joint(value: Any) -> Joint:
    pieces = _pair(record := _Record(value))
    if not 0 <= (probability := record.get("probability", _number)) <= 1:
        raise InputError(f'"probability" must be from 0 to 1, but is {probability:g}')
    return Joint(pieces, probability)


def _point(value: Any) -> Point:
    if not isinstance(value, list) or len(value) != 2:
        raise InputError(f"expected [x, y], but found {_show(value)}")
    return _number(value[0]), _number(value[1])


def _ring(value: Any) -> Ring:
    """Plain pairs of numbers are read all at once. Anything else goes one by one, to be named."""
    if type(value) is list and len(value) <= MAX_CORNERS and set(map(type, value)) == {list}:
        numbers = list(chain.from_iterable(value))
        are_plain = set(map(len, value)) == {2} and set(map(type, numbers)) <= {int, float}
        if are_plain and math.isfinite(sum(numbers)):
            floats = map(float, numbers)
            return tuple(zip(floats, floats, strict=True))
    return _each(_point, "corner", MAX_CORNERS)(value)


def _shape(value: Any) -> Shape:
    record = _Record(value)
    return Shape(record.get("outline", _ring), record.get("holes", _each(_ring, "hole"), ()))


def _colours(value: Any) -> bytes:
    if not re.fullmatch(r"(?:[0-9a-fA-F]{6})*+", _text(value)):
        raise InputError(f"expected six hex digits for each colour, but found {_show(value)}")
    return bytes.fromhex(value)


def _piece(value: Any) -> tuple[str | None, Piece]:
    """Its id, if it has one, and the piece."""
    record = _Record(value)
    name, shape = record.get("id", _name, None), _shape(value)
    marks = record.get("marks", _each(_mark, "mark", MAX_CORNERS), ())
    edge, inner = (record.get(key, _colours, b"") for key in PRINTS)
    return name, Piece(name or "", shape, edge, inner, marks=marks)


def _mark(value: Any) -> Mark:
    record = _Record(value)
    return Mark(
        record.get("lines", _each(_ring, "line", MAX_CORNERS)),
        record.get("colour", _text, Mark.colour).lower(),
        record.get("kind", _one_of(MarkKind), Mark.kind),
        record.get("text", _lettering, None),
    )


def _lettering(value: Any) -> Text:
    record = _Record(value)
    return Text(
        record.get("words", _name),
        record.get("font", _name, ""),
        record.get("anchor", _one_of(Anchor), Text.anchor),
        record.get("bold", _flag, False),
        record.get("italic", _flag, False),
    )


def _placement(value: Any) -> Placement:
    record = _Record(value)
    return Placement(
        record.get("piece", _name),
        record.get("flipped", _flag, False),
        record.get("rotation", _number, 0.0),
        record.get("translation", _point, (0.0, 0.0)),
    )


def _camera(size: tuple[int, int], value: Any) -> Camera:
    record = _Record(value)
    matrix = record.get("matrix", _each(_each(_number, "number"), "row"))
    if list(map(len, matrix)) != [3, 3, 3] or np.abs(matrix).max() > MAX_COORDINATE:
        raise InputError(f'"matrix" must be three rows of three numbers, up to {MAX_COORDINATE:g}')
    if not np.linalg.det(matrix):
        raise InputError('"matrix" has no inverse')
    distortion, focal = record.get("distortion", _number, 0.0), record.get("focal", _number, None)
    return Camera(size, distortion, matrix, focal)


def _size(record: _Record) -> tuple[int, int]:
    width, height = record.get("size", _point)
    if min(width, height) < 1:
        raise InputError('"size" must be at least one pixel each way')
    return int(width), int(height)


def _place(value: Any) -> Place:
    record = _Record(value)
    place = Placement(
        record.get("piece", _name),
        False,
        record.get("rotation", _number),
        record.get("centre", _point),
    )
    return Place(place.piece, place.rotation, place.translation, record.get("odds", _number))


def _reference(value: Any) -> Reference:
    record = _Record(value)
    bounds = record.get("bounds", _each(_number, "number"))
    if len(bounds) != 4 or not all(0 < bounds[k + 2] - bounds[k] < MAX_COORDINATE for k in (0, 1)):
        raise InputError('"bounds" must be left, top, right and bottom')
    return Reference(
        record.get("path", _text),
        record.get("camera", partial(_camera, _size(record))),
        (bounds[0], bounds[1], bounds[2], bounds[3]),
        record.get("places", _each(_place, "place", MAX_CORNERS), ()),
    )


def _picture(value: Any) -> Picture:
    size = _size(record := _Record(value))
    picture = Picture(
        record.get("path", _text),
        record.get("page", _whole, 0),
        size,
        record.get("pieces", _by_name(_ring), {}),
        record.get("openings", _each(_ring, "opening"), ()),
        record.get("camera", partial(_camera, size), None),
    )
    if picture.camera:
        *slopes, depth = picture.camera.matrix[2]
        for name, ring in picture.pieces.items():
            depths = np.reshape(ring, (-1, 2)) @ slopes + depth
            if not ((depths > 0).all() or (depths < 0).all()):
                raise InputError(f'"camera" has its horizon across piece {name!r}')
    return picture
