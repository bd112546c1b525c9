"""The text in the 2017 contest's QR codes: `count:piece:piece:...:frame`, one code to a line.

A polygon is its number of corners and then their coordinates, as in `3 0 0 4 0 0 3`.
"""

import re
import unicodedata

from polypuzzle.files import blame
from polypuzzle.model import MAX_CORNERS, MAX_PIECES, InputError, Piece, Puzzle, Shape

_START = re.compile(r"^[^\S\r\n]*\d+[^\S\r\n]*[:：][^\S\r\n]*\d+[^\S\r\n]+-?\d", re.MULTILINE)
_WHOLE = re.compile(r"-?\d{1,9}")


def is_qr(text: str) -> bool:
    return bool(_START.search(text))


def read(text: str) -> Puzzle:
    pieces: list[Shape] = []
    frame: list[Shape] = []
    if text.count(":") > 2 * MAX_PIECES or len(text.split(None, 3 * MAX_CORNERS)) > 3 * MAX_CORNERS:
        raise InputError(
            f"this is past the limit of {MAX_PIECES:,} pieces, or {MAX_CORNERS:,} corners"
        )
    for number, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            with blame(f"line {number}"):
                count, shapes = _code(line)
            pieces += shapes[:count]
            frame += shapes[count:]
    return Puzzle(tuple(frame), tuple(Piece(str(n), shape) for n, shape in enumerate(pieces, 1)))


def _code(line: str) -> tuple[int, list[Shape]]:
    """The number of pieces, and the polygons. Of several codes, only the last has the frame."""
    head, *fields = line.strip().rstrip(":").split(":")
    if not re.fullmatch(r"\d{1,9}", head.strip()):
        raise InputError(f"expected the number of pieces, but found {head[:40]!r}")
    count, shapes = int(head), []
    if len(fields) < count:
        raise InputError(
            f"{count} pieces are announced, but {len(fields)} follow. Is it cut short?"
        )
    for index, field in enumerate(fields):
        with blame(f"piece {index + 1}" if index < count else "the frame"):
            shapes.append(_polygon(field))
    return count, shapes


def _polygon(field: str) -> Shape:
    words = field.split()
    if not words or not all(map(_WHOLE.fullmatch, words)):
        raise InputError(f"expected whole numbers, but found {field.strip()[:40]!r}")
    corners, *values = map(int, words)
    if len(values) != 2 * corners:
        raise InputError(f"{corners} corners need {2 * corners} numbers, but {len(values)} follow")
    return Shape(tuple(zip(values[::2], values[1::2], strict=True)))
