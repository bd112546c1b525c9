"""The library's calls, which wire the stages together: files → Puzzle → search → Result → report.

Each stage is imported by the call that needs it, so that a small job starts quickly.
"""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from backtrack.parallel import cores
from polypuzzle import formats, loading, report
from polypuzzle.files import (
    DoubtWarning,
    PathLike,
    Warn,
    blame,
    refuse_overwrite,
    warn_of_doubt,
    write_whole,
)
from polypuzzle.formats.cut.cutting import PLAIN, Cutting
from polypuzzle.model import (
    Candidate,
    Enumeration,
    InputError,
    Joint,  # noqa: F401
    Mark,  # noqa: F401
    Most,
    Piece,  # noqa: F401  (the package hands out its names from here)
    Placement,
    Point,
    Puzzle,
    Result,
    Ruling,  # noqa: F401
    Shape,
    Strategy,
    Text,  # noqa: F401
)

if TYPE_CHECKING:
    from polypuzzle.search.questions import Questions
    from polypuzzle.truth import Comparison
    from polypuzzle.verify import Verdict

Progress = Callable[[int, int, int], None]  # done, of how many (0 if unknown), nodes

CUT_SUFFIXES = tuple(formats.CUT_SUFFIXES)
SCAN_SUFFIXES = (".png", ".jpg", ".jpeg")
PUZZLE_SUFFIXES = (".json", ".txt", *CUT_SUFFIXES)
RESULT_SUFFIXES = (*report.SUFFIXES, ".dxf", ".json")
LEVELS = {"easy": 12, "medium": 50, "hard": 500, "fiendish": math.inf}  # most nodes for each piece


def load(
    *paths: PathLike,
    frame: PathLike | Iterable[PathLike] = (),
    need_frame: bool | None = None,
    drop: str | int | Iterable[str | int] = (),
    cut: str | Iterable[str] = (),
    unit: str | None = None,
    packing: bool = False,
    copies: int | Mapping[str, int] = 1,
    tiles: tuple[int, int] | None = None,
    picture: PathLike | None = None,
) -> Puzzle:
    """Read pictures, drawings, JSON and text, all together, as one puzzle.

    `frame` names the files that hold the frame, in place of any other. Files that hold none give a
    puzzle whose pieces are to be joined, unless `need_frame` is True. If it is False, any frame is
    dropped. `drop` holds the ids of pieces to leave out. `cut` names the colours and layers of a
    drawing that are cuts. `unit` is that of files that name none. With `packing`, drawings are
    read as `pack` reads them. `copies` is how many of each piece, or maps files and ids to that.
    `tiles` takes one picture as so many columns and rows of shuffled tiles. `picture` is the
    finished one, as on the box, in which each piece is looked for. It takes the place of a frame.

    >>> puzzle = load("samples/tangram.json", drop=[6, 7])
    >>> len(puzzle.frame), [piece.id for piece in puzzle.pieces]
    (1, ['1', '2', '3', '4', '5'])
    """
    frames, doubts = _several(frame), list[str]()
    need_frame = True if frames and need_frame is None else need_frame
    puzzle, _ = loading.read(
        paths,
        frames,
        need_frame,
        drop=_several(drop),
        cut=_several(cut),
        unit=unit,
        packing=packing,
        copies=copies,
        tiles=tiles,
        picture=picture,
        warn=doubts.append,
    )
    for doubt in doubts:
        warnings.warn(doubt, DoubtWarning, stacklevel=2)
    return loading.whole(puzzle, [*frames, *paths], need_frame)


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | int | os.PathLike) else list(given)


def load_result(path: PathLike) -> Result:
    """Read a saved result. Its pictures are looked for beside it too, should they have moved.

    >>> save(generate(5), "answer.json")
    >>> len(load_result("answer.json").placements)
    5
    """
    result, folder = formats.read_result(path), Path(path).parent

    def locate(name: str) -> str:
        places = folder / name, folder / Path(name).name, Path(name)
        return next((str(place) for place in places if os.path.isfile(place)), name)

    return replace(result, puzzle=result.puzzle.with_paths(locate))


def solve(
    puzzle: Puzzle,
    *,
    strategy: Strategy = "auto",
    time_limit: float | None = 60.0,
    node_limit: int | None = None,
    guess: bool = False,
    start: Result | None = None,
    tolerance: float | None = None,
    kerf: float | None = None,
    leave: Iterable[Point] = (),
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Result:
    """Fill the frame, or with no frame join the pieces. A solved result has passed `verify`.

    The time limit, in seconds, or Ctrl-C gives the best arrangement so far. So does the node limit,
    and it gives the same one each time. Only sure joints are made, unless `guess` asks for every
    piece in its likeliest place. `start` is an earlier result to go on from: the puzzle may have
    gained pieces since. `tolerance` and `kerf`, in the puzzle's unit, are estimated unless given.
    `leave` holds points of the frame whose cells stay open, as on a calendar: the result's frame
    lacks them. `jobs` defaults to all cores.

    >>> result = solve(generate("tangram").puzzle)
    >>> result.status, len(result.placements), result.unplaced
    ('solved', 7, ())
    """
    from polypuzzle import search

    _check_choice("strategy", strategy, Strategy)
    return search.solve(
        leave_open(puzzle, leave),
        strategy=strategy,
        time_limit=time_limit,
        node_limit=node_limit,
        guess=guess,
        start=start,
        tolerance=tolerance,
        kerf=kerf,
        jobs=jobs or cores(),
        executor=executor,
        progress=progress,
    )


def ask(given: Puzzle | Result) -> Questions:
    """Make a puzzle ready for questions: `at` a spot, `beside` a piece, and `where` one goes.

    Each gives a few candidates, the likeliest first, or none if nothing fits. A result's sure
    joints count as known. Its `puzzle` is the one that the candidates are of, with mended cameras.

    >>> questions = ask(generate(12, "jigsaw").puzzle)
    >>> best = questions.beside("1")[0]
    >>> best.beside, best.probability > 0.9
    ('1', True)
    >>> solve(questions.puzzle.ruled(best.ruling(accepted=True))).status
    'solved'
    """
    from polypuzzle.search.questions import Questions

    return Questions(given)


def pack(
    puzzle: Puzzle,
    *,
    most: Most = "pieces",
    spacing: float = 0.0,
    margin: float = 0.0,
    sheet: tuple[float, float] | None = None,
    leave: Iterable[Point] = (),
    start: Iterable[Placement] = (),
    time_limit: float | None = 60.0,
    node_limit: int | None = None,
    tolerance: float | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Result:
    """Put every piece inside the frame, which need not be filled. The result has passed `verify`.

    If not all fit, it holds the `most` "pieces" or "area" that were found to. Pieces stay `spacing`
    apart and `margin` from the frame's edge, and overlap by `tolerance` at most, in the puzzle's
    unit. With the width and height of a `sheet`, the frame is as few such sheets as will do.
    The search may move the pieces in `start`, unlike hints. The rest is as for `solve`.

    >>> tray = Shape([(0, 0), (50, 0), (50, 50), (0, 50)])
    >>> tile = Shape([(0, 0), (20, 0), (20, 20), (0, 20)])
    >>> result = pack(Puzzle((tray,), tuple(Piece(name, tile) for name in "ABCD")), spacing=5)
    >>> result.status, result.packed, result.spacing
    ('solved', True, 5.0)
    """
    from polypuzzle.search import packing

    _check_choice("goal", most, Most)
    ready_packing(puzzle)
    start, leave = tuple(start), list(leave)
    if sheet is None:
        search = partial(packing.pack, start=start)
    elif start or leave:
        raise InputError("sheets have no cell to leave open, and no places to start from.")
    else:
        from polypuzzle.search.sheets import pack_sheets

        search = partial(pack_sheets, sheet=sheet)
    return search(
        leave_open(_shapes_alone(puzzle), leave),
        most=most,
        spacing=spacing,
        margin=margin,
        time_limit=time_limit,
        node_limit=node_limit,
        tolerance=tolerance,
        jobs=jobs or cores(),
        executor=executor,
        progress=progress,
    )


def _shapes_alone(puzzle: Puzzle) -> Puzzle:
    """A packing or a count has no use for what says which arrangement is meant."""
    return replace(puzzle, reference=None, rulings=())


def _check_choice(what: str, given: str, choices: Any) -> None:
    if given not in get_args(choices):
        listed = ", ".join(get_args(choices))
        raise InputError(f"there is no {what} {given!r}. Choose from {listed}.")


def leave_open(puzzle: Puzzle, leave: Iterable[Point]) -> Puzzle:
    """`puzzle` with the cell at each of these points cut out of its frame.

    >>> frame = Shape([(0, 0), (30, 0), (30, 10), (0, 10)])
    >>> domino = Piece("A", Shape([(0, 0), (20, 0), (20, 10), (0, 10)]))
    >>> leave_open(Puzzle((frame,), (domino,)), [(25, 5)]).frame[0].polygon.bounds
    (0.0, 0.0, 20.0, 10.0)
    """
    from polypuzzle import search

    points = list(leave)
    return search.leave_open(puzzle, points) if points else puzzle


def enumerate_solutions(
    puzzle: Puzzle,
    *,
    leave: Iterable[Point] = (),
    limit: int | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    warn: Warn = warn_of_doubt,
) -> Enumeration:
    """The solutions, up to the frame's symmetry and with congruent pieces taken as alike.

    All are counted. Of very many only the first are kept, unless `limit` asks for more, and `warn`
    is told.

    >>> found = enumerate_solutions(generate("calendar", date="01-01").puzzle)
    >>> found.count, found.complete
    (64, True)
    """
    from polypuzzle import search

    if not puzzle.frame:
        raise InputError("the puzzle has no frame to fill. Add one, or use convex_shapes.")
    found = search.enumerate_solutions(
        leave_open(_shapes_alone(puzzle), leave),
        limit=limit,
        time_limit=time_limit,
        jobs=jobs or cores(),
        executor=executor,
        progress=progress,
    )
    if found.unlisted:
        warn(
            f"all {found.count:,} solutions that were found are counted, but only the first "
            f"{len(found.results):,} are listed. To list more, give a limit."
        )
    return found


def convex_shapes(
    puzzle: Puzzle,
    *,
    time_limit: float | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Enumeration:
    """One result for each convex polygon that all the pieces make. The frame is ignored.

    >>> half = Shape([(0, 0), (1, 0), (0, 1)])
    >>> found = convex_shapes(Puzzle((), (Piece("A", half), Piece("B", half))))
    >>> [len(result.puzzle.frame[0].outline) for result in found.results]
    [3, 4, 4]
    """
    from polypuzzle import search

    return search.convex_shapes(
        _shapes_alone(puzzle),
        time_limit=time_limit,
        jobs=jobs or cores(),
        executor=executor,
        progress=progress,
    )


def ready_search(puzzle: Puzzle | None = None) -> None:
    """Load the kernels for a puzzle, or for any. A first run compiles them, outside any limit."""
    from polypuzzle.search.methods import warm_ups
    from polypuzzle.search.warming import ready

    ready(warm_ups.needed_for(puzzle) if puzzle else warm_ups.SOLVING)


def ready_packing(puzzle: Puzzle | None = None) -> None:
    """The same for a packing, which may match outlines too."""
    from polypuzzle.search.methods import warm_ups as uses
    from polypuzzle.search.warming import ready

    needed = [*uses.needed_for(puzzle), uses.settling, uses.cover] if puzzle else uses.SOLVING
    ready([*dict.fromkeys([uses.nest, *needed])])


def compile_ahead() -> None:
    """On a first run, have spare cores begin to compile, before it is known for what puzzle."""
    from polypuzzle.search import warming
    from polypuzzle.search.methods import warm_ups

    if not warming.loads(warm_ups.adjustment):  # which every puzzle needs
        warming.begin(warm_ups.SOLVING)


def verify(result: Result) -> Verdict:
    """Check a result's claim with geometry that the search does not share.

    >>> answer = generate("tangram")
    >>> verify(answer).ok, verify(replace(answer, placements=answer.placements[1:])).ok
    (True, False)
    """
    from polypuzzle.verify import verify

    return verify(result)


def compare(result: Result, answer: Result) -> Comparison:
    """The joints of a result that the true `answer` has too, and the wrong ones.

    >>> answer = generate(12, "jigsaw")
    >>> found = compare(replace(answer, placements=()), answer)
    >>> found.share, found.true, compare(answer, answer).share
    (0.0, 17, 1.0)
    """
    from polypuzzle.truth import compare

    return compare(result, answer)


def generate(
    pieces: int | str = 20,
    style: str = "cuts",
    seed: int = 0,
    *,
    frame: str | Sequence[Shape] = "rectangle",
    size: tuple[float, float] | None = None,
    kerf: float = 0.0,
    noise: float = 0.0,
    flips: bool | None = None,
    date: str | None = None,
) -> Result:
    """Make a puzzle in mm, and return its true answer. The puzzle itself is `.puzzle`.

    `pieces` is how many to cut, or the name of a classic set, which has its own style and frame.
    `noise` is each corner's error as a fraction of sqrt(frame area).
    Unless `flips` says otherwise, some pieces lie face down in all styles but jigsaw and shards.
    `date` is the day that the calendar leaves open, as in "01-18".

    >>> puzzle = generate(12, "voronoi", seed=7, size=(200, 150)).puzzle
    >>> len(puzzle.pieces), round(puzzle.frame[0].polygon.area), puzzle.unit
    (12, 30000, 'mm')
    """
    from polypuzzle.generate import classic, generate

    wear: dict[str, Any] = {"kerf": kerf, "noise": noise}
    if isinstance(pieces, str):
        return classic(pieces, seed, date=date, flips=flips is not False, **wear)
    if date is not None:
        raise InputError("only the classic set 'calendar' has a date.")
    return generate(pieces, style, seed, frame=frame, size=size, flips=flips, **wear)


@dataclass(frozen=True)
class Difficulty:
    """`level` is a key of LEVELS. Unless `solved`, time ran out and the puzzle may be harder."""

    level: str
    nodes: int
    solved: bool


def difficulty(
    puzzle: Puzzle, *, time_limit: float = 60.0, progress: Progress | None = None
) -> Difficulty:
    """Rate a puzzle by the nodes that one core needs for each piece, to match its edges.

    >>> difficulty(generate(6).puzzle).level
    'easy'
    """
    from polypuzzle import search

    result = search.solve(puzzle, time_limit=time_limit, progress=progress, methods=search.MATCHING)
    effort = result.nodes / len(puzzle.pieces)
    level = next(name for name, most in LEVELS.items() if effort <= most)
    return Difficulty(level, result.nodes, result.status == "solved")


def save(
    value: Puzzle | Result | Enumeration,
    path: PathLike,
    *,
    cut: bool = False,
    cutting: Cutting = PLAIN,
    warn: Warn = warn_of_doubt,
) -> None:
    """Write a file, whole or not at all, of the kind that its extension names.

    A puzzle: .json, .txt, a cut file (.svg, .dxf, .pdf) or a made-up scan (.png, .jpg).
    A result: .json, a picture (.png, .jpg, .svg, .pdf), the guide (.html), an animation (.gif), or
    a cut file of the pieces in place (.dxf; with `cut`, also .svg and .pdf).
    An enumeration: a sheet of its solutions (.png, .jpg, .svg, .pdf).
    `cutting` holds the choices for a cut file, and `warn` is told if its size is a guess.

    >>> save(generate(6).puzzle, "gift.svg", cutting=Cutting(border=12))
    >>> len(load("gift.svg").pieces)
    6
    """
    if isinstance(value, Enumeration):
        from polypuzzle.report import gallery

        write_whole(path, gallery.render(value, suffix_of(path, report.PICTURES)))
    elif isinstance(value, Result):
        suffix = suffix_of(path, CUT_SUFFIXES if cut else RESULT_SUFFIXES)
        if cut or suffix not in report.SUFFIXES:
            formats.write_result(value, path, cutting, warn)
        else:
            write_whole(path, report.render(value, suffix))
    elif suffix_of(path, PUZZLE_SUFFIXES + SCAN_SUFFIXES) in SCAN_SUFFIXES:
        from polypuzzle.generate import render_scan

        with blame(path):
            scan = render_scan(value)
        scan.save(path)
    else:
        formats.write_puzzle(value, path, cutting, warn)


def save_finished(result: Result, path: PathLike, *, turn: int = 0) -> None:
    """Write the picture that a result's largest group makes, as a .png with a transparent ground.

    It is as sharp as the scans or photos, which must still be there, and turned clockwise by `turn`
    degrees: 0, 90, 180 or 270.

    >>> save_finished(solve(load("samples/tiles.png", tiles=(8, 6))), "whole.png", turn=180)
    """
    from polypuzzle.report import finished

    suffix_of(path, [".png"])
    with blame(path):
        write_whole(path, finished.render(result, turn))


def save_candidates(
    puzzle: Puzzle, candidates: Sequence[Candidate], path: PathLike, *, places: bool = False
) -> None:
    """Write the photos with some candidates lit up, as a .png or a .jpg.

    With `places`, as for the answer to `where`, it is where they would go that is lit.

    >>> save(generate(6, "jigsaw").puzzle, "scan.png")
    >>> questions = ask(load("scan.png"))
    >>> save_candidates(questions.puzzle, questions.beside("1"), "lit.png")
    """
    from polypuzzle.report.candidates import render

    suffix = suffix_of(path, SCAN_SUFFIXES)
    refuse_overwrite([path], puzzle.paths)
    with blame(path):
        content = render(puzzle, candidates, places, suffix)
    write_whole(path, content)


def save_sheets(
    result: Result, path: PathLike, *, cutting: Cutting = PLAIN, warn: Warn = warn_of_doubt
) -> list[str]:
    """Write a cut file for each sheet of a packing, and return their names.

    With several sheets, "cut.svg" stands for "cut-01.svg", "cut-02.svg" and so on.

    >>> tile = Shape([(0, 0), (20, 0), (20, 20), (0, 20)])
    >>> parts = Puzzle((), tuple(Piece(name, tile) for name in "ABC"), unit="mm")
    >>> save_sheets(pack(parts, sheet=(50, 25), spacing=2), "cut.svg")
    ['cut-01.svg', 'cut-02.svg']
    """
    suffix_of(path, CUT_SUFFIXES)
    return formats.write_sheets(result, path, cutting, warn)


def suffix_of(path: PathLike, allowed: Sequence[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"{path}: cannot write this kind of file. End it in {', '.join(allowed)}.")
    return suffix
