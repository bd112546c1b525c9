"""Writing a puzzle or a result in the format that its file name asks for."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from polypuzzle.files import PathLike, blame, write_whole
from polypuzzle.formats import counted, json_file
from polypuzzle.model import InputError, Placement, Puzzle, Result

CUT_SUFFIXES = (".svg", ".dxf", ".pdf")


def write_puzzle(puzzle: Puzzle, path: PathLike) -> None:
    """Write .json, .txt, or a cut file (.svg, .dxf, .pdf) with the pieces beside the frame."""
    if _is_json(path):
        write_whole(path, json_file.dump(json_file.puzzle_to_json(puzzle)))
    else:
        _write_outlines(puzzle, (), path)


def write_result(result: Result, path: PathLike) -> None:
    """Write .json, or else the outlines alone (.txt, .svg, .dxf, .pdf), each in its place."""
    if _is_json(path):
        write_whole(path, json_file.dump(json_file.result_to_json(result)))
    else:
        _write_outlines(result.puzzle, result.placements, path)


def _is_json(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".json", "")


def _write_outlines(puzzle: Puzzle, placements: Sequence[Placement], path: PathLike) -> None:
    suffix = Path(path).suffix.lower()
    with blame(path):
        if suffix == ".txt":
            data = counted.write(puzzle, placements)
        elif suffix in CUT_SUFFIXES:
            from polypuzzle.formats.cut_file import cut_lines

            writer = importlib.import_module(f"polypuzzle.formats{suffix}")
            data = writer.write(*cut_lines(puzzle, placements))
        else:
            raise InputError(f"the name must end in .json, .txt, {', '.join(CUT_SUFFIXES)}")
    write_whole(path, data)
