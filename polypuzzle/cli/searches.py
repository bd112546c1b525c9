"""`solve`, `pack` and `enumerate`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polypuzzle import report as reports
from polypuzzle.cli import options, stages
from polypuzzle.cli.console import note, progress, say, warn
from polypuzzle.report import words

if TYPE_CHECKING:
    from polypuzzle.model import Puzzle, Result

UNFINISHED = {
    "time": "The time ran out before the count was complete. Give a longer --time-limit.",
    "interrupt": "The count was interrupted before it was complete.",
    "": "A complete count needs exact outlines, not measured ones.",
}


def solve(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE...", help="Pictures, drawings, JSON or text: one puzzle in all."
        ),
    ] = None,
    frame: options.Frames = None,
    picture: options.Picture = None,
    json: options.Json = None,
    report: options.Reports = None,
    finished: options.Finished = None,
    turn: options.Turn = 0,
    tiles: options.Tiles = None,
    flip: options.Flip = None,
    strategy: options.StrategyOption = options.Strategy.auto,
    time_limit: options.TimeLimit = 60,
    node_limit: options.NodeLimit = None,
    guess: Annotated[
        bool, typer.Option("--guess", help="Place every piece where it is likeliest, sure or not.")
    ] = False,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="RESULT",
            help="Go on from this earlier result. With no FILE, on its own puzzle.",
        ),
    ] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="12,47", help="These two pieces join. May be repeated."),
    ] = None,
    forbid: Annotated[
        list[str] | None,
        typer.Option(metavar="12,48", help="These two do not. May be repeated."),
    ] = None,
    tolerance: Annotated[
        float | None,
        options.amount("LENGTH", "The widest gap that counts as a fit.  [default: estimated]"),
    ] = None,
    kerf: Annotated[
        float | None, options.amount("LENGTH", "The width of a cut.  [default: estimated]")
    ] = None,
    no_frame: options.NoFrame = False,
    leave: options.Leave = None,
    drop: options.Drop = None,
    cut: options.Cut = None,
    unit: options.Unit = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    verbose: options.Verbose = False,
) -> None:
    """Find where each piece goes.

    Ctrl-C stops the search, with the best arrangement so far.
    """
    from polypuzzle import api
    from polypuzzle.geometry import assembled_parts

    if no_frame and (frame or leave):
        raise api.InputError(f"--no-frame cannot go with {'--frame' if frame else '--leave'}.")
    if not (files := files or ([start] if start else [])):
        raise api.InputError("no file was given. Name the puzzle's files.")
    accepted, forbidden = options.pairs(accept, "--accept"), options.pairs(forbid, "--forbid")
    ruled = [(*pair, True) for pair in accepted] + [(*pair, False) for pair in forbidden]
    if both := {*map(frozenset, accepted)} & {*map(frozenset, forbidden)}:
        raise api.InputError(f"{' and '.join(sorted(both.pop()))} are both accepted and forbidden.")
    earlier = api.load_result(start) if start else None
    need_frame = stages.frame_need(no_frame, bool(frame or leave))

    def read(files: list[str], frames: list[str]) -> "Puzzle":
        how: dict[str, Any] = {"drop": drop, "cut": cut, "unit": unit, "tiles": options.grid(tiles)}
        puzzle = stages.read_whole(files, frames, need_frame, flip, picture=picture, **how)
        if earlier:  # its rulings stand, though the pieces are read again
            rulings = (r for r in earlier.puzzle.rulings if puzzle.shapes.keys() >= {*r.pieces})
            puzzle = puzzle.ruled(*rulings)
        if finished and not puzzle.pictures:
            raise api.InputError(f"{finished}: no piece is from a picture. Leave out --finished.")
        if not (puzzle.frame or no_frame or puzzle.reference or assembled_parts(puzzle)):
            _spare_the_frame(report or [])
            note("Found no frame, so the pieces are joined to each other.")
        return puzzle

    def as_ruled(puzzle: "Puzzle", **how: Any) -> "Result":
        if ruled:
            is_same = earlier and earlier.puzzle.shapes == puzzle.shapes
            questions = api.ask(earlier if earlier and is_same else puzzle)
            puzzle = puzzle.ruled(*(questions.ruling(*each) for each in ruled))
        return api.solve(puzzle, **how)

    search = partial(
        as_ruled,
        strategy=strategy.value,
        time_limit=time_limit,
        node_limit=node_limit,
        guess=guess,
        start=earlier,
        tolerance=tolerance,
        kerf=kerf,
        leave=options.points(leave),
        jobs=jobs,
    )
    _place(
        files,
        frame,
        read,
        api.ready_search,
        search,
        scheduler,
        json,
        report,
        verbose,
        [*filter(None, [start, picture])],
        (finished, turn),
    )


def _spare_the_frame(drawings: list[str]) -> None:
    """In `solve --report *.jpg` the first picture, often the frame's, is taken as the output."""
    from polypuzzle import api

    for path in filter(reports.is_foreign_picture, drawings):
        raise api.InputError(
            f"{path}: the other files hold no frame, and this is no earlier report, so it is not "
            "replaced. Name another file for --report."
        )


def pack(
    files: options.Files,
    frame: options.Frames = None,
    sheet: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="In place of a frame, as few such sheets as will do."),
    ] = None,
    copies: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[FILE=|ID=]N",
            help="So many of every piece, or of one file's, or of one. May be repeated.",
        ),
    ] = None,
    json: options.Json = None,
    report: options.Reports = None,
    most: Annotated[
        options.Most, typer.Option("--most", help="What to place most of, if not all pieces fit.")
    ] = options.Most.pieces,
    spacing: Annotated[float, options.amount("LENGTH", "Keep the pieces this far apart.")] = 0,
    margin: Annotated[float, options.amount("LENGTH", "Keep them this far from the edge.")] = 0,
    leave: options.Leave = None,
    flip: options.Flip = None,
    time_limit: options.TimeLimit = 60,
    node_limit: options.NodeLimit = None,
    tolerance: Annotated[
        float | None, options.amount("LENGTH", "The deepest overlap to allow.  [default: none]")
    ] = None,
    drop: options.Drop = None,
    cut: options.Cut = None,
    unit: options.Unit = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    verbose: options.Verbose = False,
) -> None:
    """Fit the pieces into a frame that they need not fill, or onto sheets.

    If not all fit, it places as many as it can. Ctrl-C stops the search, with the best so far.
    """
    from polypuzzle import api

    if sheet is not None and (frame or leave):
        raise api.InputError(f"--sheet cannot go with {'--frame' if frame else '--leave'}.")
    size = None if sheet is None else options.size(sheet, "--sheet")
    how: dict[str, Any] = {"drop": drop, "cut": cut, "unit": unit, "copies": options.counts(copies)}
    read = partial(stages.read_whole, need_frame=not size, flip=flip, packing=True, **how)

    def on_sheets(puzzle: "Puzzle", **how: Any) -> "Result":
        return api.pack(puzzle, sheet=size and _in_unit(*size, puzzle.unit), **how)

    search = partial(
        on_sheets,
        most=most.value,
        spacing=spacing,
        margin=margin,
        leave=options.points(leave),
        time_limit=time_limit,
        node_limit=node_limit,
        tolerance=tolerance,
        jobs=jobs,
    )
    _place(files, frame, read, api.ready_packing, search, scheduler, json, report, verbose)


def _in_unit(size: tuple[float, float], given: str | None, unit: str | None) -> tuple[float, float]:
    """A sheet's size in the pieces' `unit`. One with no unit `given` is in that already."""
    from polypuzzle.formats.units import MILLIMETRES
    from polypuzzle.model import InputError

    if unit == "px" or (given and unit not in MILLIMETRES):
        raise InputError(
            "the pieces' true size is not known, so they cannot be set against a sheet. "
            + ("Scan them, or use the marker sheet." if unit == "px" else "Give --unit.")
        )
    scale = MILLIMETRES[given] / MILLIMETRES[unit] if given and unit else 1
    return size[0] * scale, size[1] * scale


def _place(
    files: list[str],
    frames: list[str] | None,
    read: Callable[[list[str], list[str]], "Puzzle"],
    ready: Callable[["Puzzle"], None],
    search: Callable[..., "Result"],
    scheduler: str | None,
    json: str | None,
    drawings: list[str] | None,
    verbose: bool,
    others: Sequence[str] = (),
    finished: tuple[str | None, int] = (None, 0),
) -> None:
    """Read a puzzle, search, and give the result. `others` are further files that it reads."""
    from polypuzzle import api, loading
    from polypuzzle.files import blame
    from polypuzzle.formats import json_file
    from polypuzzle.report import terminal

    frames, drawings = frames or [], drawings or []
    outputs: list[stages.Output] = [(json, ()), *((path, reports.SUFFIXES) for path in drawings)]
    outputs.append(stages.check_finished(*finished))
    stages.check_outputs(outputs, [*files, *frames, *others])

    if any(map(loading.is_picture, [*files, *frames])):
        api.compile_ahead()
    began = time.perf_counter()
    puzzle = read(files, frames)
    stages.check_outputs(outputs, puzzle.paths)
    seconds = {"read": time.perf_counter() - began}
    with stages.cluster(scheduler) as executor:
        stages.start_search(ready, puzzle)
        seconds["start"] = time.perf_counter() - began - seconds["read"]
        with blame(files[0]), stages.compiling_noted(), progress("pieces placed") as update:
            result = search(puzzle, executor=executor, progress=update)
    result = replace(result, seconds={**seconds, **result.seconds})

    if json != "-":
        say(*terminal.placements(result), *terminal.summary(result))
    for line in terminal.methods(result) if verbose else ():
        note(line)
    if json:
        stages.write(json, json_file.dump(json_file.result_to_json(result)))
    for path in drawings:
        stages.save(result, path)
    if finished[0] and result.placements:
        stages.save_finished(result, finished[0], finished[1])
    elif finished[0]:
        warn(f"{finished[0]}: not written, since no piece is placed. Try --guess.")
    raise typer.Exit(0 if result.status == "solved" else 1)


def enumerate_(
    files: options.Files,
    frame: options.Frames = None,
    convex: Annotated[
        bool,
        typer.Option("--convex", help="Ignore the frame: find every convex shape the pieces make."),
    ] = False,
    json: options.Json = None,
    report: Annotated[
        str | None, typer.Option(metavar="PATH", help="Draw a sheet of them: .png, .svg or .pdf.")
    ] = None,
    leave: options.Leave = None,
    flip: options.Flip = None,
    drop: options.Drop = None,
    cut: options.Cut = None,
    unit: options.Unit = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after so many solutions.")
    ] = None,
    time_limit: Annotated[
        float | None, options.amount("SECONDS", "Stop then, with those found so far.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Count the distinct solutions.

    Solutions that differ only by the frame's symmetry, or by swapping congruent pieces, are one.
    Exit status: 0 if there are any, 1 if there are none or time ran out.
    """
    from polypuzzle import api
    from polypuzzle.files import blame
    from polypuzzle.formats import json_file

    if convex and limit:
        raise api.InputError("--limit cannot go with --convex. Use --time-limit.")
    if convex and leave:
        raise api.InputError("--leave cannot go with --convex, which ignores the frame.")
    points = options.points(leave)
    stages.check_outputs([(json, ()), (report, reports.PICTURES)], files + (frame or []))
    puzzle = stages.read_whole(files, frame or [], not convex, flip, drop=drop, cut=cut, unit=unit)
    with (
        stages.cluster(scheduler) as executor,
        blame(files[0]),
        stages.compiling_noted(),
        progress("found") as update,
    ):
        puzzle = api.leave_open(puzzle, points)
        how: dict[str, Any] = {"time_limit": time_limit, "jobs": jobs, "executor": executor}
        if convex:
            found = api.convex_shapes(puzzle, progress=update, **how)
        else:
            told = warn if json else lambda _: None  # a sheet says itself how many it shows
            found = api.enumerate_solutions(puzzle, limit=limit, progress=update, warn=told, **how)

    noun = "convex shape" if convex else "solution"
    if json != "-":
        say(
            f"{words.tally(found, noun)}: {words.count(found.nodes, 'node')}, {found.seconds:.2f} s"
        )
    if json:
        stages.write(json, json_file.dump(json_file.enumeration_to_json(found, puzzle, convex)))
    if report:
        from polypuzzle.report import gallery

        stages.write(report, gallery.render(found, api.suffix_of(report, reports.PICTURES), noun))
    finished = found.complete or found.count == limit
    if not finished:
        note(UNFINISHED[found.cause])
    raise typer.Exit(0 if found.results and finished else 1)
