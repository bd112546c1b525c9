"""`generate`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polypuzzle.cli import options, stages
from polypuzzle.cli.console import note, progress, say, stoppable, warn
from polypuzzle.report import words

if TYPE_CHECKING:
    import numpy as np

    from polypuzzle.formats import Cutting
    from polypuzzle.model import Result, Shape

RATING_SECONDS = 1.0  # short, so that even 1,000 pieces are made in a few seconds
PROOF_SECONDS = 10.0
MOST_PASSED = 500  # seeds in a row that --unique may pass over
MOST_UNPROVEN = 10  # of those, for lack of time
ONE_SCAN = 48  # curved pieces; more are scanned a page at a time, as a real jigsaw is
PRINT_SIDE = 8000  # pixels; a larger picture is shrunk before it is printed
SHARP_DPI = 100  # a coarser print shows its pixels at arm's length
USUAL_PIECES = 20


def generate(
    output: Annotated[
        str,
        options.output(
            ".json or .txt; a scan, .png or .jpg; a cut file, .svg, .dxf or .pdf; - for JSON on "
            "standard output; with --count, a folder."
        ),
    ],
    pieces: Annotated[
        int | None, typer.Option(metavar="N", help=f"How many pieces.  [default: {USUAL_PIECES}]")
    ] = None,
    style: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="cuts, crossing, voronoi, grid, jigsaw or shards.  [default: cuts]"
        ),
    ] = None,
    classic: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="tangram, lucky, sei-shonagon, stomachion, pentominoes, calendar."
        ),
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(
            metavar="MM-DD", help="That the calendar leaves open.  [default: by the seed]"
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed, the same puzzle.")] = 0,
    frame: Annotated[
        str | None,
        typer.Option(metavar="rectangle|random|openings|FILE", help="[default: rectangle]"),
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The frame's size in mm, as in 240x180.")
    ] = None,
    kerf: Annotated[float, options.amount("MM", "Wear the pieces by a cut this wide.")] = 0,
    noise: Annotated[
        str,
        typer.Option(metavar="SHARE", help="An outline's error: 0.001, or 0.1%, of the frame."),
    ] = "0",
    flip: Annotated[
        bool | None,
        typer.Option(
            help="Whether some pieces lie face down.  [default: not if curved or printed]"
        ),
    ] = None,
    solution: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Write the answer: .json or a report; or a folder."),
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, max=100_000, metavar="N", help="Fill a folder with N.")
    ] = None,
    kind: Annotated[
        str, typer.Option("--type", metavar="EXTENSION", help="Of the files in that folder.")
    ] = "json",
    unique: Annotated[
        bool, typer.Option("--unique", help="Pass over seeds not proven to have one solution.")
    ] = False,
    rate: Annotated[bool, typer.Option(help="Solve each puzzle to find its difficulty.")] = True,
    time_limit: Annotated[
        float | None,
        options.amount(
            "SECONDS",
            f"For each rating and proof.  [default: {RATING_SECONDS:g} and {PROOF_SECONDS:g}]",
        ),
    ] = None,
    look: Annotated[str, typer.Option(metavar="wood|card|painted", help="Of a scan.")] = "wood",
    picture: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="To print on the pieces: in a scan, or as a PDF beside a cut file."
        ),
    ] = None,
    dpi: Annotated[float | None, options.amount("N", "Of a scan.  [default: 150]")] = None,
    photos: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="In place of a scan, so many hand-held photos."),
    ] = None,
    unit: options.Unit = None,
    beam: options.Beam = 0,
    numbers: options.Numbers = False,
    base: options.Base = False,
    border: options.Border = None,
    tray: Annotated[
        bool | None,
        typer.Option(help="In a cut file, a board round the frame.  [default: unless --picture]"),
    ] = None,
) -> None:
    """Make a puzzle: as a file, a scan or a cut file."""
    from polypuzzle import api, images
    from polypuzzle.generate import CURVED, FRAMES, page_names, photo_names

    if classic and (pieces is not None or style or frame or size or unique):
        raise api.InputError(
            "--classic cannot go with --pieces, --style, --frame, --size or --unique."
        )
    what, style = classic or (USUAL_PIECES if pieces is None else pieces), style or "cuts"
    frame = frame or "rectangle"
    inputs = [frame] * (frame not in FRAMES) + ([picture] if picture else [])
    outline = frame if frame in FRAMES else _outline(frame, unit, sized=bool(size))
    flip = False if picture and flip is None else flip
    is_rated = rate and style not in CURVED  # nodes tell nothing of how hard curves are to match
    cut = partial(api.generate, what, style, frame=outline, size=_size(size), flips=flip, date=date)
    make = partial(cut, kerf=kerf, noise=_share(noise))
    suffixes = api.PUZZLE_SUFFIXES + api.SCAN_SUFFIXES
    named = f"*.{kind.lstrip('.')}" if count else output
    if count:
        api.suffix_of(named, suffixes)
    is_cut, is_scan = map(named.lower().endswith, (api.CUT_SUFFIXES, api.SCAN_SUFFIXES))
    cutting = stages.cutting(beam, numbers, base, border, is_cut)
    if picture and not (is_scan or is_cut):
        raise api.InputError("--picture is for a scan or a cut file, and the output is neither.")
    if photos and not is_scan:
        raise api.InputError("--photos are pictures. End the output in .png or .jpg.")
    if tray is not None and not is_cut:
        raise api.InputError("--tray and --no-tray are for cut files, and no output is one.")
    has_tray = bool(not picture or base or border) if tray is None else tray
    cutting = replace(cutting, tray=has_tray, printed=bool(picture))
    printed = images.read_page(picture, max_side=PRINT_SIDE).pixels if picture else None
    proof, rating = (PROOF_SECONDS, RATING_SECONDS) if time_limit is None else (time_limit,) * 2
    seeds = _unique_seeds(cut, seed, proof) if unique else itertools.count(seed)

    def check(path: str, answer_path: str | None) -> None:
        outputs = [(path, () if path == "-" else suffixes), (answer_path, api.RESULT_SUFFIXES)]
        prints = [(_print_name(path), [".pdf"])] if picture and is_cut else []
        stages.check_outputs([*outputs, *prints], inputs)

    if not count:
        check(output, solution)
    for number in itertools.islice(seeds, count or 1):
        answer, path, answer_path = make(number), output, solution
        if count:
            stem = f"{classic or f'{style}-{what}'}-{number:04}"
            path = _in_folder(output, f"{stem}.{kind.lstrip('.')}")
            answer_path = solution and _in_folder(solution, f"{stem}-solution.json")
            check(path, answer_path)
        if is_scan:
            paged = style in CURVED and len(answer.placements) > ONE_SCAN
            paths = page_names(path, len(answer.placements)) if paged else [path]
            paths = photo_names(path, min(photos, len(answer.placements) + 1)) if photos else paths
            stages.check_outputs([(each, suffixes) for each in paths], inputs)
            _scan(answer, paths, printed, photos, look=look, dpi=dpi, seed=number)
            path = f"{paths[0]} and {paths[1]} to {paths[-1]}" if paged else path
            path = words.listing(paths, 3) if photos else path
        else:
            _write(answer, path, cutting)
            if printed is not None:
                _print(answer, _print_name(path), printed, cutting)
                path = f"{path} and {_print_name(path)}"
        if answer_path:
            stages.save(answer, answer_path)
        facts = [words.count(len(answer.placements), "piece"), f"seed {number}"]
        facts += ["one solution"] * unique + ([_rating(answer, rating)] if is_rated else [])
        (note if output == "-" else say)(f"{path}: {', '.join(facts)}")


def _outline(path: str, unit: str | None, sized: bool) -> tuple[Shape, ...]:
    """The frame in a file, or if it has none the shapes that it does have, in mm."""
    from polypuzzle import api
    from polypuzzle.formats import in_unit

    if not Path(path).exists():
        raise api.InputError(f"{path}: no such file. Or choose rectangle, random or openings.")
    puzzle, _ = stages.read([], [path], need_frame=False, unit=unit)
    if puzzle.unit not in (None, "px"):
        puzzle = in_unit(puzzle, "mm")
    elif not sized:
        warn(
            f"{path}: its true size is not known, so 1 {puzzle.unit or 'unit'} was taken as 1 mm. "
            f"If that is wrong, give --size{'' if puzzle.unit else ' or --unit'}."
        )
    return puzzle.frame or tuple(puzzle.shapes.values())


def _size(text: str | None) -> tuple[float, float] | None:
    """In mm."""
    from polypuzzle.formats.units import MILLIMETRES

    if text is None:
        return None
    (width, height), unit = options.size(text, "--size")
    return width * MILLIMETRES[unit or "mm"], height * MILLIMETRES[unit or "mm"]


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise typer.BadParameter("write it as in 0.001 or 0.1%.", param_hint="--noise") from None


def _in_folder(folder: str, name: str) -> str:
    Path(folder).mkdir(parents=True, exist_ok=True)
    return str(Path(folder, name))


def _scan(
    answer: Result, paths: list[str], pixels: np.ndarray | None, photos: int | None, **scan: Any
) -> None:
    from polypuzzle.generate import Print, render_pages, render_photos, render_scan

    scan["printed"] = None if pixels is None else Print(pixels, answer)
    puzzle = answer.puzzle
    if photos:
        pages = render_photos(puzzle, photos, **scan)
    else:
        pages = render_pages(puzzle, **scan) if paths[1:] else iter([render_scan(puzzle, **scan)])
    for page, path in zip(pages, paths, strict=True):
        with stoppable():
            page.save(path)


def _print_name(cut_file: str) -> str:
    return str(Path(cut_file).with_name(f"{Path(cut_file).stem}-print.pdf"))


def _print(answer: Result, path: str, pixels: np.ndarray, cutting: Cutting) -> None:
    """The print that registers with a cut file: on a page of the same size, with the same marks."""
    from polypuzzle.formats.cut.cut_file import BLEED, cut_lines, registration
    from polypuzzle.generate.printing import INCH, print_sheet

    page = cut_lines(answer.puzzle, answer.placements, cutting, warn=lambda _: None)
    corners, marks = registration(answer.puzzle, cutting)
    on_page = [line - page.origin for line in marks]
    stages.write(path, print_sheet(pixels, page.size, corners - page.origin, BLEED, on_page))
    if (dpi := min(pixels.shape[1::-1] / (corners[1] - corners[0])) * INCH) < SHARP_DPI:
        warn(f"{path}: the picture has only {dpi:.0f} pixels to the inch, so it will look blurred.")


def _write(answer: Result, path: str, cutting: Cutting) -> None:
    from polypuzzle import api
    from polypuzzle.formats import json_file

    if path == "-":
        stages.write(path, json_file.dump(json_file.puzzle_to_json(answer.puzzle)))
    elif Path(path).suffix.lower() in api.CUT_SUFFIXES:
        stages.save(answer, path, cut=True, cutting=cutting)
    else:
        stages.save(answer.puzzle, path)


def _unique_seeds(cut: Callable[[int], Result], first: int, seconds: float) -> Iterator[int]:
    """The seeds, from `first` on, whose puzzle is proven to have one solution."""
    from polypuzzle import api

    passed = unproven = 0
    for seed in itertools.count(first):
        puzzle = cut(seed).puzzle
        with stages.compiling_noted(), progress("solutions found", resume=False) as update:
            found = api.enumerate_solutions(puzzle, limit=2, time_limit=seconds, progress=update)
        if found.complete and len(found.results) == 1:
            passed = unproven = 0
            yield seed
            continue
        passed += 1
        if len(found.results) < 2:
            unproven += 1
            note(f"Seed {seed}: no proof in {seconds:g} s.")
        elif passed % 20 == 0:
            note(f"Passed over {passed} seeds so far.")
        if passed == MOST_PASSED or unproven == MOST_UNPROVEN:
            note(
                f"None of {passed} seeds was proven to have one solution. Try --style voronoi, "
                "--frame random, fewer pieces or a longer --time-limit."
            )
            raise typer.Exit(1)


def _rating(answer: Result, seconds: float) -> str:
    from polypuzzle import api

    with stages.compiling_noted(), progress("pieces placed", resume=False) as update:
        rating = api.difficulty(answer.puzzle, time_limit=seconds, progress=update)
    nodes = words.count(rating.nodes, "node")
    if rating.solved:
        return f"difficulty {rating.level} ({nodes})"
    return f"difficulty {rating.level} or harder (not solved in {seconds:g} s and {nodes})"
