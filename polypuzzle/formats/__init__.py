"""Puzzle and result files: JSON, counted text, SVG and DXF, and PDF cut files."""

from collections.abc import Iterable
from pathlib import Path

from polypuzzle.files import PathLike, blame, read_text, write_whole
from polypuzzle.formats import counted, json_file
from polypuzzle.formats.combine import combine
from polypuzzle.formats.json_file import puzzle_to_json, result_to_json
from polypuzzle.model import Puzzle, Result

__all__ = [
    "combine",
    "puzzle_to_json",
    "read_puzzle",
    "read_result",
    "result_to_json",
    "write_puzzle",
    "write_result",
]


def read_puzzle(paths: Iterable[PathLike], frame_paths: Iterable[PathLike] = ()) -> Puzzle:
    return combine([(str(path), _read(Path(path))) for path in [*frame_paths, *paths]])


def _read(path: Path) -> Puzzle:
    text = read_text(path)
    with blame(path):
        if text.lstrip()[:1] in "{[":
            return json_file.puzzle_from_json(json_file.parse(text))
        return counted.read(text)


def read_result(path: PathLike) -> Result:
    text = read_text(path)
    with blame(path):
        return json_file.result_from_json(json_file.parse(text))


def write_puzzle(puzzle: Puzzle, path: PathLike) -> None:
    write_whole(path, json_file.dump(puzzle_to_json(puzzle)))


def write_result(result: Result, path: PathLike) -> None:
    write_whole(path, json_file.dump(result_to_json(result)))
