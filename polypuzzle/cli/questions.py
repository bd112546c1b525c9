"""`ask`: what goes here, and where does this go?"""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from polypuzzle import report as reports
from polypuzzle.cli import options, stages
from polypuzzle.cli.console import say, stoppable

if TYPE_CHECKING:
    from polypuzzle.model import Puzzle, Result


def ask(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="The puzzle's files, or one result of solve --json."
        ),
    ],
    at: Annotated[
        str | None,
        typer.Option(metavar="[PHOTO:]X,Y", help="Which pieces fit at this pixel of a photo?"),
    ] = None,
    beside: Annotated[
        str | None, typer.Option(metavar="PIECE", help="Which pieces fit beside this one?")
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="PIECE", help="Where does this piece go?")
    ] = None,
    picture: options.Picture = None,
    report: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Light the candidates up on your photos: .png or .jpg."),
    ] = None,
    json: options.Json = None,
    drop: options.Drop = None,
) -> None:
    """Ask about one spot or one piece, and be told no more.

    A PIECE is its number, or [PHOTO:]X,Y of a pixel on it.
    Exit status: 0 if there are candidates, 1 if nothing fits.
    """
    from polypuzzle import api
    from polypuzzle.files import blame
    from polypuzzle.formats import json_file
    from polypuzzle.report import terminal

    if [at, beside, where].count(None) != 2:
        raise api.InputError("ask one question: --at, --beside or --where.")
    if report and reports.is_foreign_picture(report):
        raise api.InputError(f"{report}: this is another picture, so it is not replaced.")
    outputs = [(json, ()), (report, api.SCAN_SUFFIXES)]
    stages.check_outputs(outputs, [*files, *filter(None, [picture])])
    saved = _result(files) if not (picture or drop) else None
    given = saved or stages.read_whole(files, [], None, drop=drop, picture=picture)
    stages.check_outputs(outputs, (given.puzzle if isinstance(given, api.Result) else given).paths)
    with blame(files[0]), stages.compiling_noted():
        questions = api.ask(given)
        puzzle = questions.puzzle
        if at is not None:
            found = questions.at(*_spot(puzzle, at, "--at"))
        else:
            piece, option = (beside, "--beside") if where is None else (where, "--where")
            if (piece := str(piece)) not in puzzle.shapes and "," in piece:
                piece = questions.piece_at(*_spot(puzzle, piece, option))
            found = questions.beside(piece) if where is None else questions.where(piece)
    if json != "-":
        say(*terminal.candidates(puzzle, found, places=where is not None))
    if json:
        stages.write(json, json_file.dump(json_file.candidates_to_json(found)))
    if report:
        with stoppable():
            api.save_candidates(puzzle, found, report, places=where is not None)
    raise typer.Exit(0 if found else 1)


def _result(files: list[str]) -> "Result | None":
    """The saved result that is the only file, if it is one, and has joints to go by."""
    from polypuzzle import api

    try:
        result = api.load_result(files[0]) if files[0].lower().endswith(".json") else None
    except api.InputError:
        return None  # reading it as a puzzle says what is wrong
    return result if result and not (files[1:] or result.packed) else None


def _spot(puzzle: "Puzzle", text: str, option: str) -> tuple[float, float, int | None]:
    """A point, and the number of the picture that it is in. One alone need not be named."""
    from polypuzzle.model import InputError

    name, _, point = text.rpartition(":")
    [(x, y)] = options.points([point], option)
    shown = {number: each.path for number, each in enumerate(puzzle.pictures) if each.pieces}
    named = [n for n, path in shown.items() if name in ("", path, os.path.basename(path))]
    named = named or [n for n, p in shown.items() if os.path.realpath(p) == os.path.realpath(name)]
    if len(named) == 1 or not (shown or name):
        return x, y, next(iter(named), None)
    if not shown:
        raise InputError(f"no piece is from a picture, so give {option} as X,Y alone.")
    first = os.path.basename(next(iter(shown.values())))
    raise InputError(f"say which one of the photos the spot is in, as in {option} {first}:{point}.")
