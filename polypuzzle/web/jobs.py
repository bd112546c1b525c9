"""The slow calls to the library, which run in a worker."""

import gc
import io
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import shapely
from PIL import Image

from polypuzzle import api, loading
from polypuzzle.files import MAX_TEXT, read_bytes
from polypuzzle.images import read_page
from polypuzzle.model import InputError, Picture, Point, Puzzle, Result, Ring, Shape
from polypuzzle.report import words
from polypuzzle.review.cells import cell_at
from polypuzzle.review.draft import Draft, Sheet
from polypuzzle.review.reading import read_draft
from polypuzzle.review.tapping import outline_at
from polypuzzle.web import asking, calendar, carrying, record, uploads
from polypuzzle.web.asking import Given, Suggestion
from polypuzzle.web.record import Answer
from polypuzzle.web.worker import Reporter

if TYPE_CHECKING:
    from polypuzzle.search.questions import Questions

GUIDE = "guide.html"
FINISHED = "finished.png"
CUT_FILES = tuple(f"cut-file{suffix}" for suffix in api.CUT_SUFFIXES)
DOWNLOADS = (GUIDE, "answer.png", FINISHED, "result.json", *CUT_FILES)
PREVIEWS = {"large": 3000, "small": 240}  # pixels along the longer side
PROSE = ": line 1: expected the number of openings"  # what is said of text that is no puzzle


def prepare_reader(_: Reporter) -> None:
    """Load what reading needs while a person is still choosing files."""
    for module in ("pillow_heif", "pypdfium2", "skimage.segmentation", "scipy.optimize"):
        import_module(module)
    gc.freeze()


def prepare_search(reporter: Reporter) -> None:
    with _telling_of_compiling(reporter):
        api.ready_search()
    gc.freeze()


def _telling_of_compiling(reporter: Reporter) -> AbstractContextManager[None]:
    from backtrack.kernels.subtree import on_compile

    return on_compile(lambda: reporter.stage("compiling"))


def read(_: Reporter, paths: Sequence[str], frames: Sequence[str], unit: str | None) -> Draft:
    try:
        return read_draft(
            paths, frames, None if unit and all(map(loading.is_picture, paths)) else unit
        )
    except InputError as error:
        path, is_prose, _rest = str(error).partition(PROSE)
        if not is_prose:
            raise
        advice = "Add a photo, a scan or a drawing of the pieces."
        raise InputError(f"{path}: this is text, and holds no puzzle. {advice}") from None


def find(_: Reporter, picture: Picture, point: Point, known: Sequence[Ring]) -> Shape:
    return outline_at(picture, point, known)


def find_cell(_: Reporter, draft: Draft, sheet: Sheet, point: Point) -> shapely.Polygon:
    return cell_at(draft, sheet, point)


def preview(_: Reporter, source: Path, page: int, size: str) -> bytes:
    """A picture at one of PREVIEWS as a JPEG, which any browser shows, upright."""
    image = Image.fromarray(read_page(source, page, PREVIEWS[size]).pixels)
    image.thumbnail((PREVIEWS[size],) * 2)
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


@dataclass(frozen=True)
class Question:
    """What a search is given. `answer` is what it is to fill in, and `earlier` the one before."""

    folder: Path
    given: Given
    leave: Sequence[Point]
    seconds: float
    answer: Answer
    earlier: Answer | None


def search(reporter: Reporter, question: Question) -> tuple[Answer, dict[str, str]]:
    """Search, and keep the result. With it come the new ids of the pieces that have not moved."""
    answer, earlier, aim = question.answer, question.earlier, question.answer.aim
    puzzle = loading.whole(question.given.whole(), (), need_frame=aim != "join")
    before, ids = None, {}
    with suppress(InputError):  # a result that is damaged must not stand in the way of a new one
        if earlier:
            before = _stored(question.folder, earlier)
            ids = carrying.new_ids(before.puzzle, puzzle)
            before = carrying.renamed(before, ids)
    start = before if earlier and earlier.terms == answer.terms else None
    with _telling_of_compiling(reporter):
        result = _searched(reporter, question, puzzle, start)
    reporter.stage("drawing")
    answer = replace(
        answer,
        headline=words.headline(result),
        is_solved=result.status == "solved",
        cause=result.cause,
    )
    is_worse = start and _told(start.puzzle) == _told(puzzle) and _placed(result) < _placed(start)
    if is_worse and answer.was_cut_short:
        raise InputError("The search got no further than the answer so far, which stays.")
    (question.folder / record.ANSWERS).mkdir(exist_ok=True)
    api.save(_with_pictures_in(Path(), result), question.folder / answer.path)
    moved = carrying.moved(before, result) if before else set()
    return answer, {was: now for was, now in ids.items() if now not in moved}


def _searched(
    reporter: Reporter, question: Question, puzzle: Puzzle, start: Result | None
) -> Result:
    puzzle, seconds = api.leave_open(puzzle, question.leave), question.seconds
    if question.answer.aim == "pack":
        begun = start.placements if start else ()
        return api.pack(puzzle, start=begun, time_limit=seconds, progress=reporter.progress)
    with suppress(InputError):  # the pieces may have been measured too differently since
        if start:
            return api.solve(puzzle, start=start, time_limit=seconds, progress=reporter.progress)
    return api.solve(puzzle, time_limit=seconds, progress=reporter.progress)


def ask(
    reporter: Reporter,
    folder: Path,
    given: Given,
    answer: Answer | None,
    sheet: Picture,
    tap: Point,
) -> list[Suggestion]:
    """What fits at a tap on a picture. The `answer` counts, if there is one to this very puzzle."""
    with _telling_of_compiling(reporter):
        questions = _questions(folder, given, answer)
    return asking.suggestions(questions, sheet, tap)


@asking.remembering_the_last
def _questions(folder: Path, given: Given, answer: Answer | None) -> "Questions":
    return api.ask(_stored(folder, answer) if answer else given.whole())


def _told(puzzle: Puzzle) -> tuple[object, ...]:
    """What a person has said of it, after which fewer pieces may rightly be placed."""
    return puzzle.rulings, bool(puzzle.reference)


def _placed(result: Result) -> int:
    return len(words.without_lone_pieces(result).placements)


def _with_pictures_in(folder: Path, result: Result) -> Result:
    """A result may name any path as its picture. Only those in `folder` are ever opened."""
    names = [Path(each.path).name for each in result.puzzle.pictures]
    pictures = (
        replace(picture, path=str(folder / name))
        for picture, name in zip(result.puzzle.pictures, names, strict=True)
        if uploads.is_harmless(name)
    )
    if box := result.puzzle.reference:
        name = Path(box.path).name
        box = replace(box, path=str(folder / name) if uploads.is_harmless(name) else "")
    return replace(result, puzzle=replace(result.puzzle, pictures=tuple(pictures), reference=box))


def _stored(folder: Path, answer: Answer) -> Result:
    return _with_pictures_in(folder / record.FILES, api.load_result(folder / answer.path))


def check(_: Reporter, folder: Path, answer: Answer) -> None:
    _stored(folder, answer)


def guide(_: Reporter, folder: Path, answer: Answer) -> bytes:
    from polypuzzle.report.guide import render

    return render(_stored(folder, answer), calendar.captions() if answer.is_calendar else ())


def export(_: Reporter, folder: Path, answer: Answer, name: str) -> tuple[bytes, list[str]]:
    """One of DOWNLOADS other than the guide, and any warnings."""
    if name == "result.json":
        return read_bytes(folder / answer.path, MAX_TEXT), []
    warnings: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        cut = path.suffix in api.CUT_SUFFIXES
        try:
            if name == FINISHED:
                api.save_finished(_stored(folder, answer), path)
            else:
                api.save(_stored(folder, answer), path, cut=cut, warn=warnings.append)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
        return path.read_bytes(), [each.replace(str(path), name) for each in warnings]
