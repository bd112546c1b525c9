"""Reading several files of any format as one puzzle."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from backtrack.files import NotTextError
from polypuzzle.files import PathLike, Warn, blame, read_bytes, read_text, warn_of_doubt
from polypuzzle.formats.combine import combine, with_ids, with_unit, without_frame
from polypuzzle.formats.text import counted, json_reading, qr
from polypuzzle.formats.units import real_unit
from polypuzzle.images import KINDS
from polypuzzle.model import InputError, Puzzle, Result

if TYPE_CHECKING:
    from polypuzzle.formats.drawing.strokes import Drawing

SUFFIXES = (".json", ".txt", ".svg", ".dxf", ".pdf")


def read_puzzle(
    paths: Iterable[PathLike],
    frame_paths: Iterable[PathLike] = (),
    *,
    cut: Iterable[str] = (),
    unit: str | None = None,
    warn: Warn = warn_of_doubt,
) -> Puzzle:
    """The puzzle that the files hold together. It may lack a frame, or pieces.

    With `frame_paths`, the frame comes from those files alone and the pieces from `paths` alone.
    `cut` names the colours and layers that are cuts, and `unit` is that of files that name none.
    `warn` is told of what is left out.
    """
    return combine(read_parts(paths, frame_paths, cut, unit, warn))


def read_parts(
    paths: Iterable[PathLike],
    frame_paths: Iterable[PathLike],
    cut: Iterable[str],
    unit: str | None,
    warn: Warn,
    packing: bool = False,
    has_frame: bool = True,
) -> list[tuple[str, Puzzle]]:
    """Each file's name, and what it gives to the puzzle, under its own ids.

    For `packing`, the pieces need not fill the frame. Unless it `has_frame`, that is elsewhere.
    """
    paths, frame_paths = list(paths), list(frame_paths)
    unit = unit and real_unit(unit)
    files = list({os.path.realpath(path): str(path) for path in [*frame_paths, *paths]}.items())
    with_pieces = set(map(os.path.realpath, paths))
    with_frame = set(map(os.path.realpath, frame_paths)) or (with_pieces if has_frame else set())
    names = [name for _, name in files]
    wanted = [(real in with_frame, real in with_pieces) for real, _ in files]
    contents = [_read(name, unit, warn) for name in names]
    puzzles = [content for content in contents if isinstance(content, Puzzle)]
    if cut or len(puzzles) < len(contents):
        from polypuzzle.formats.drawing.roles import interpret

        puzzles = interpret(names, contents, wanted, bool(frame_paths), packing, list(cut), warn)
    parts = []
    for name, puzzle, (frame, pieces) in zip(names, puzzles, wanted, strict=True):
        if frame and frame_paths and not puzzle.frame:
            raise InputError(f"{name}: this was given as the frame, but holds none")
        if not frame:
            puzzle = without_frame(puzzle)
        if not pieces:
            flips = puzzle.flips or bool(puzzle.pieces)  # a ban goes with the pieces it was for
            puzzle = replace(with_ids(puzzle, {}), flips=flips)
        parts.append((name, puzzle))
    return parts


def read_result(path: PathLike) -> Result:
    text = _text(path)
    with blame(path):
        return json_reading.result_from_json(json_reading.parse(text))


def _text(path: PathLike) -> str:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


def _text_of_unknown_kind(path: str) -> str:
    try:
        return _text(path)
    except NotTextError:
        raise InputError(
            f"{path}: cannot read this kind of file. Give a picture ({KINDS}), a drawing (SVG, DXF,"
            " PDF), JSON or text, with its usual extension."
        ) from None


def _read(path: str, unit: str | None, warn: Warn) -> "Puzzle | Drawing":
    suffix = Path(path).suffix.lower()
    if suffix == ".dxf":
        from polypuzzle.formats.drawing import dxf

        data = read_bytes(path, dxf.MAX_BYTES)
        with blame(path):
            return dxf.read(data, unit)
    if suffix == ".pdf":
        from polypuzzle.formats.drawing import pdf

        data = read_bytes(path, pdf.MAX_BYTES)
        with blame(path):
            return pdf.read(data)
    text = _text(path) if suffix in SUFFIXES else _text_of_unknown_kind(path)
    start = text.lstrip()[0]
    with blame(path):
        if suffix == ".json" or start in "{[":
            puzzle = json_reading.puzzle_from_json(json_reading.parse(text))
        elif suffix == ".svg" or start == "<":
            from polypuzzle.formats.drawing import svg

            return svg.read(text, unit, lambda doubt: warn(f"{path}: {doubt}"))
        else:
            puzzle = qr.read(text) if qr.is_qr(text) else counted.read(text)
    return with_unit(puzzle, unit)
