"""The contest teams' counted text: the openings, then the pieces, each led by its count."""

import io
import re
from collections.abc import Sequence

from polypuzzle.files import blame
from polypuzzle.model import (
    MAX_CORNERS,
    MAX_PIECES,
    InputError,
    Piece,
    Placement,
    Point,
    Puzzle,
    Shape,
)

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_CORNER = re.compile(rf"({_NUMBER})(?:\s*[,;]\s*|\s+)({_NUMBER})")
_COUNT = re.compile(r"(?:(.*):)?\s*(\d{1,9})")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
LONGEST_LINE = 1_000  # characters


def read(text: str) -> Puzzle:
    lines = _Lines(text)
    _, count = lines.count("openings", MAX_PIECES)
    frame = [lines.polygon(f"opening {n + 1}")[1] for n in range(count)]
    _, count = lines.count("pieces", MAX_PIECES)
    pieces = [lines.polygon(f"piece {n + 1}") for n in range(count)]
    lines.finish(len(pieces))
    tags = [tag for tag, _ in pieces]
    if not all(tags) or len(set(tags)) < len(tags):  # then they are marks, as "-1" is, not names
        tags = [str(n + 1) for n in range(len(pieces))]
    named = zip(tags, pieces, strict=True)
    return Puzzle(tuple(frame), tuple(Piece(tag, shape) for tag, (_, shape) in named))


def write(puzzle: Puzzle, placements: Sequence[Placement]) -> bytes:
    def polygon(shape: Shape, tag: str = "") -> list[str]:
        if shape.holes:
            raise InputError("counted text cannot hold islands or holes. Save as .json")
        return [f"{tag}{len(shape.outline)}", *(f"{x!r} {y!r}" for x, y in shape.outline)]

    placed = {move.piece: Shape.of(move.polygon(puzzle.shapes[move.piece])) for move in placements}
    numbered = all(piece.id == str(n) for n, piece in enumerate(puzzle.pieces, 1))
    lines = [str(len(puzzle.frame))]
    for opening in puzzle.frame:
        lines += polygon(opening)
    lines.append(str(len(puzzle.pieces)))
    for piece in puzzle.pieces:
        if not re.fullmatch(r"[^\s#\"](.{0,200}\S)?", piece.id) or not piece.id.isprintable():
            raise InputError(f"counted text cannot hold the id {piece.id!r}. Save as .json")
        lines += polygon(placed.get(piece.id, piece.shape), "" if numbered else f"{piece.id}:")
    return "".join(f"{line}\n" for line in lines).encode()


class _Lines:
    """The lines that say something, read in order."""

    def __init__(self, text: str) -> None:
        typed = io.StringIO(text.replace("\N{MINUS SIGN}", "-"), newline=None)
        lines = (line.strip().rstrip(",; \t") for line in typed)
        self.corners = 0
        self.rest = ((n, line) for n, line in enumerate(lines, 1) if line and line[0] != "#")

    def match(self, pattern: re.Pattern[str], wanted: str) -> tuple[int, re.Match[str]]:
        for number, line in self.rest:
            if len(line) <= LONGEST_LINE and (found := pattern.fullmatch(line)):
                return number, found
            raise InputError(f"line {number}: expected {wanted}, but found {line[:40]!r}")
        raise InputError(f"the file ends where {wanted} should be. Is it cut short?")

    def count(self, noun: str, limit: int, so_far: int = 0) -> tuple[str, int]:
        """The tag, which may be empty, and the count on the next line."""
        number, found = self.match(_COUNT, f"the number of {noun}")
        if so_far + int(found[2]) > limit:
            raise InputError(f"line {number}: this is past the limit of {limit:,} {noun}")
        return (found[1] or "").strip(), int(found[2])

    def corner(self) -> Point:
        number, found = self.match(_CORNER, "a corner (x y)")
        if "," in found[1] + found[2]:
            separator = found.string[found.end(1) : found.start(2)]
            if separator == "," or any(_THOUSANDS.fullmatch(value) for value in found.groups()):
                raise InputError(
                    f"line {number}: the commas in {found[0]!r} can be read in two ways. "
                    "Write two numbers, with decimal points and no thousands marks"
                )
        return float(found[1].replace(",", ".")), float(found[2].replace(",", "."))

    def polygon(self, name: str) -> tuple[str, Shape]:
        with blame(name):
            tag, corners = self.count("corners", MAX_CORNERS, self.corners)
            self.corners += corners
            return tag, Shape(tuple(self.corner() for _ in range(corners)))

    def finish(self, pieces: int) -> None:
        for number, _ in self.rest:
            raise InputError(f"line {number}: more follows the {pieces} pieces. Correct the count")
