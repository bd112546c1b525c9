"""`check` and `report`, which work on a saved result."""

import os
from dataclasses import replace
from typing import Annotated

import typer

from polypuzzle.cli import options, stages
from polypuzzle.cli.console import say, stoppable, warn
from polypuzzle.report import words


def check(
    file: options.ResultFile,
    truth: Annotated[
        str | None,
        typer.Option(metavar="ANSWER", help="Compare its joints with those of this true result."),
    ] = None,
) -> None:
    """Verify a saved result.

    Exit status: 0 if it is a true solution, 1 if it is wrong or does not claim to be solved.
    With --truth, also 1 if a joint is wrong.
    """
    from polypuzzle import api
    from polypuzzle.files import blame
    from polypuzzle.report import terminal

    result, comparison = api.load_result(file), None
    if truth:
        answer = api.load_result(truth)
        with blame(truth):
            comparison = api.compare(result, answer)
    verdict = api.verify(result)
    if verdict.ok:
        measured = replace(result, gap=verdict.gap, overlap=verdict.overlap)
        say(f"Verified. {words.headline(result)}; {words.fit(measured)}.")
    else:
        say(f'Wrong. {file} says "{result.status}", but:', *(f"  {p}" for p in verdict.problems))
    if comparison:
        say(*terminal.joints(comparison, result))
    is_true = verdict.ok and not (comparison and comparison.wrong)
    raise typer.Exit(0 if is_true and result.status == "solved" else 1)


def report(
    file: options.ResultFile,
    output: Annotated[
        list[str] | None,
        options.output(
            ".png, .svg, .pdf, .html or .gif. May be repeated.  [default: the terminal]"
        ),
    ] = None,
    cut: Annotated[
        bool,
        typer.Option(
            "--cut", help="Write a cut file at true size, one for each sheet: .svg, .dxf or .pdf."
        ),
    ] = False,
    finished: options.Finished = None,
    turn: options.Turn = 0,
    unit: options.Unit = None,
    beam: options.Beam = 0,
    numbers: options.Numbers = False,
    base: options.Base = False,
    border: options.Border = None,
) -> None:
    """Draw a saved result again."""
    from polypuzzle import api
    from polypuzzle.formats import sheet_names, with_unit
    from polypuzzle.report import SUFFIXES, terminal

    cut_files = [path for path in output or () if cut or path.lower().endswith(".dxf")]
    cutting = stages.cutting(beam, numbers, base, border, bool(cut_files))
    result = api.load_result(file)
    result = replace(result, puzzle=with_unit(result.puzzle, unit))
    pictures = [picture.path for picture in result.puzzle.pictures if picture.pieces]
    suffixes = api.CUT_SUFFIXES if cut else (*SUFFIXES, ".dxf")
    inputs = [file, *result.puzzle.paths]
    outputs = [(path, suffixes) for path in output or ()]
    stages.check_outputs([*outputs, stages.check_finished(finished, turn)], inputs)
    sheets = (name for path in cut_files for name in sheet_names(result, path, cutting))
    stages.check_outputs([(name, suffixes) for name in sheets], inputs)
    if result.status == "solved" and not (verdict := api.verify(result)).ok:
        raise api.InputError(
            f'{file}: it says "solved", but {verdict.problems[0]}. Solve it again.'
        )
    if finished:
        stages.save_finished(result, finished, turn)
    if not (output or finished):
        say(*terminal.placements(result), *terminal.summary(result))
        return
    for picture in dict.fromkeys(pictures):
        if not (cut or os.path.isfile(picture)):
            warn(f"{picture}: not found, so only outlines are drawn. Put it beside {file}.")
    if (box := result.puzzle.reference) and not (cut or os.path.isfile(box.path)):
        warn(f"{box.path}: not found, so it is not drawn under the pieces. Put it beside {file}.")
    for path in output or ():
        if path not in cut_files:
            stages.save(result, path)
            continue
        with stoppable():
            names = api.save_sheets(result, path, cutting=cutting, warn=warn)
        if names != [path]:
            say(f"Wrote {words.count(len(names), 'sheet')}: {words.listing(names, 6)}")
