"""Writing a puzzle or a result in the format that its file name asks for."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from polypuzzle.files import PathLike, Warn, blame, warn_of_doubt, write_whole
from polypuzzle.formats.cut.cutting import PLAIN, Cutting
from polypuzzle.formats.text import counted, json_file
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.model import InputError, Placement, Puzzle, Result

CUT_SUFFIXES = (".svg", ".dxf", ".pdf")


def write_puzzle(
    puzzle: Puzzle, path: PathLike, cutting: Cutting = PLAIN, warn: Warn = warn_of_doubt
) -> None:
    """Write .json, .txt, or a cut file (.svg, .dxf, .pdf) with the pieces beside the frame."""
    if _is_json(path):
        write_whole(path, json_file.dump(json_file.puzzle_to_json(puzzle)))
    else:
        _write_outlines(puzzle, (), path, cutting, warn)


def write_result(
    result: Result, path: PathLike, cutting: Cutting = PLAIN, warn: Warn = warn_of_doubt
) -> None:
    """Write .json, or else the outlines alone (.txt, .svg, .dxf, .pdf), each in its place."""
    if _is_json(path):
        write_whole(path, json_file.dump(json_file.result_to_json(result)))
    else:
        _write_outlines(result.puzzle, result.placements, path, cutting, warn)


def _is_json(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".json", "")


def _write_outlines(
    puzzle: Puzzle, placements: Sequence[Placement], path: PathLike, cutting: Cutting, warn: Warn
) -> None:
    suffix = Path(path).suffix.lower()
    with blame(path):
        if suffix == ".txt":
            data = counted.write(puzzle, placements)
        elif suffix in CUT_SUFFIXES:
            from polypuzzle.formats.cut.cut_file import cut_lines

            writer = importlib.import_module(f"polypuzzle.formats.drawing{suffix}")
            drawing = cut_lines(puzzle, placements, cutting)
            data = writer.write(drawing)
        else:
            raise InputError(f"the name must end in .json, .txt, {', '.join(CUT_SUFFIXES)}")
    write_whole(path, data)
    if suffix in CUT_SUFFIXES and puzzle.unit not in MILLIMETRES:
        width, height = drawing.page or (0, 0)
        warn(
            f"{path}: the puzzle's true size is not known, so 1 {puzzle.unit or 'unit'} was cut as "
            f"1 mm, on a page of {width:g} × {height:g} mm. If that is wrong, "
            + ("scan it, or use the marker sheet." if puzzle.unit == "px" else "give --unit.")
        )
