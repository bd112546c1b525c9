"""Reading several files of any format as one puzzle."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from polypuzzle.files import PathLike, blame, read_bytes, read_text
from polypuzzle.formats import counted, json_file
from polypuzzle.formats.combine import combine
from polypuzzle.model import InputError, Puzzle, Result

if TYPE_CHECKING:
    from polypuzzle.formats.strokes import Drawing

SUFFIXES = (".json", ".txt", ".svg", ".dxf")


def read_puzzle(paths: Iterable[PathLike], frame_paths: Iterable[PathLike] = ()) -> Puzzle:
    """The puzzle that the files hold together. It may lack a frame, or pieces.

    With `frame_paths`, the frame comes from those files alone and the pieces from `paths` alone.
    """
    paths, frame_paths = list(paths), list(frame_paths)
    files = list({os.path.realpath(path): str(path) for path in [*frame_paths, *paths]}.items())
    with_pieces = set(map(os.path.realpath, paths))
    with_frame = set(map(os.path.realpath, frame_paths)) or with_pieces
    names = [name for _, name in files]
    wanted = [(real in with_frame, real in with_pieces) for real, _ in files]
    contents = [_read(name) for name in names]
    puzzles = [content for content in contents if isinstance(content, Puzzle)]
    if len(puzzles) < len(contents):
        from polypuzzle.formats.roles import interpret

        puzzles = interpret(names, contents, wanted, frame_named=bool(frame_paths))
    parts = []
    for name, puzzle, (frame, pieces) in zip(names, puzzles, wanted, strict=True):
        if frame and frame_paths and not puzzle.frame:
            raise InputError(f"{name}: this was given as the frame, but holds none")
        if not frame and puzzle.frame:  # hints belong to the frame that is being replaced
            puzzle = replace(puzzle, frame=(), placed=())
        if not pieces:
            puzzle = replace(
                puzzle, pieces=(), placed=(), flips=puzzle.flips or bool(puzzle.pieces)
            )
        parts.append((name, puzzle))
    return combine(parts)


def read_result(path: PathLike) -> Result:
    text = _text(path)
    with blame(path):
        return json_file.result_from_json(json_file.parse(text))


def _text(path: PathLike) -> str:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


def _read(path: str) -> "Puzzle | Drawing":
    suffix = Path(path).suffix.lower()
    if suffix == ".dxf":
        from polypuzzle.formats import dxf

        data = read_bytes(path, dxf.MAX_BYTES)
        with blame(path):
            return dxf.read(data)
    text = _text(path)
    start = text.lstrip()[0]
    with blame(path):
        if suffix == ".json" or start in "{[":
            return json_file.puzzle_from_json(json_file.parse(text))
        if suffix == ".svg" or start == "<":
            from polypuzzle.formats import svg

            return svg.read(text)
        return counted.read(text)
