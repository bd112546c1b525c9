"""Writing a puzzle or a result in the format that its file name asks for."""

import importlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from polypuzzle.files import PathLike, Warn, blame, numbered, warn_of_doubt, write_whole
from polypuzzle.formats.cut.cutting import PLAIN, Cutting
from polypuzzle.formats.text import counted, json_file
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.model import InputError, Placement, Puzzle, Result

if TYPE_CHECKING:
    from polypuzzle.formats.cut.page import Page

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
    elif _is_nest(result, path, cutting):
        from polypuzzle.formats.cut.nest import nest_pages

        pages = partial(nest_pages, result, [(result.puzzle.frame, result.placements)], cutting)
        _write_pages(pages, result.puzzle, path, [path], warn)
    else:
        _write_outlines(result.puzzle, result.placements, path, cutting, warn)


def write_sheets(
    result: Result, path: PathLike, cutting: Cutting = PLAIN, warn: Warn = warn_of_doubt
) -> list[str]:
    """As `write_result`, but a nest on several sheets gets a cut file for each. Their names."""
    paths = sheet_names(result, path, cutting)
    if len(paths) == 1 and not _is_nest(result, path, cutting):
        write_result(result, path, cutting, warn)
        return paths
    from polypuzzle.formats.cut.nest import nest_pages, sheets_of

    pages = partial(nest_pages, result, sheets_of(result), cutting)
    _write_pages(pages, result.puzzle, path, paths, warn)
    if os.path.exists(stale := numbered(path, len(paths) + (len(paths) > 1), len(paths))):
        warn(f"{stale}: this is from an earlier nest, and no sheet of this one.")
    return paths


def sheet_names(result: Result, path: PathLike, cutting: Cutting = PLAIN) -> list[str]:
    """The files that `write_sheets` writes."""
    from polypuzzle.formats.cut.nest import sheets_of

    count = len(sheets_of(result)) if _is_nest(result, path, cutting) else 1
    if count < 2:
        return [os.fspath(path)]
    return [numbered(path, number + 1, count) for number in range(count)]


def _is_json(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".json", "")


def _is_nest(result: Result, path: PathLike, cutting: Cutting) -> bool:
    """A packing's frame is stock to cut from, unless a base or a border makes a tray of it."""
    is_tray = cutting.base or cutting.border or not result.puzzle.frame
    return result.packed and not is_tray and Path(path).suffix.lower() in CUT_SUFFIXES


def _write_outlines(
    puzzle: Puzzle, placements: Sequence[Placement], path: PathLike, cutting: Cutting, warn: Warn
) -> None:
    suffix = Path(path).suffix.lower()
    if suffix in CUT_SUFFIXES:
        from polypuzzle.formats.cut.cut_file import cut_lines

        page = partial(cut_lines, puzzle, placements, cutting)
        return _write_pages(lambda told: [page(told)], puzzle, path, [path], warn)
    with blame(path):
        if suffix != ".txt":
            raise InputError(f"the name must end in .json, .txt, {', '.join(CUT_SUFFIXES)}")
        data = counted.write(puzzle, placements)
    write_whole(path, data)


def _write_pages(
    draw: Callable[[Warn], list["Page"]],
    puzzle: Puzzle,
    name: PathLike,
    paths: Sequence[PathLike],
    warn: Warn,
) -> None:
    """All are drawn before any is written, so that a refusal leaves none."""
    writer = importlib.import_module(f"polypuzzle.formats.cut{Path(name).suffix.lower()}")
    doubts: list[str] = []
    with blame(name):
        pages = draw(doubts.append)
        files = list(map(writer.write, pages))
    for path, data in zip(paths, files, strict=True):
        write_whole(path, data)
    if puzzle.unit not in MILLIMETRES:
        width, height = pages[0].size
        doubts.append(
            f"the puzzle's true size is not known, so 1 {puzzle.unit or 'unit'} was cut as "
            f"1 mm, on a page of {width:g} × {height:g} mm. If that is wrong, "
            + ("scan it, or use the marker sheet." if puzzle.unit == "px" else "give --unit.")
        )
    for doubt in doubts:
        warn(f"{name}: {doubt}")
