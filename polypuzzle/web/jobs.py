"""The slow calls to the library, which run in a worker."""

import gc
import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import shapely
from PIL import Image

from polypuzzle import api, loading
from polypuzzle.files import write_whole
from polypuzzle.images import read_page
from polypuzzle.model import Picture, Point, Puzzle, Result, Ring, Shape
from polypuzzle.review.cells import cell_at
from polypuzzle.review.draft import Aim, Draft, Sheet
from polypuzzle.review.edge_prints import with_edge_prints
from polypuzzle.review.reading import read_draft
from polypuzzle.review.tapping import outline_at
from polypuzzle.web.worker import Reporter

GUIDE = "guide.html"
DOWNLOADS = (GUIDE, "answer.png", "result.json", *(f"cut-file{s}" for s in api.CUT_SUFFIXES))
PREVIEWS = {"large": 3000, "small": 240}  # pixels along the longer side, the largest first


def prepare_reader(_: Reporter) -> None:
    """Load what reading needs while a person is still choosing files."""
    for module in ("pillow_heif", "pypdfium2", "skimage.segmentation", "scipy.optimize"):
        import_module(module)
    gc.freeze()


def prepare_search(reporter: Reporter) -> None:
    with _telling_of_compiling(reporter):
        api.ready_search()
    import_module("polypuzzle.report.guide")
    gc.freeze()


def _telling_of_compiling(reporter: Reporter) -> AbstractContextManager[None]:
    from backtrack.kernels.subtree import on_compile

    return on_compile(lambda: reporter.stage("compiling"))


def read(reporter: Reporter, paths: Sequence[str], frames: Sequence[str]) -> Draft:
    reporter.stage("reading")
    return read_draft(paths, frames)


def find(_: Reporter, picture: Picture, point: Point, known: Sequence[Ring]) -> Shape:
    return outline_at(picture, point, known)


def find_cell(_: Reporter, draft: Draft, sheet: Sheet, point: Point) -> shapely.Polygon:
    return cell_at(draft, sheet, point)


def preview(_: Reporter, source: Path, page: int, paths: dict[str, Path]) -> None:
    """Write a picture at each of PREVIEWS as a JPEG, which any browser shows, upright."""
    if paths["small"].exists():  # both sizes were asked for at once
        return
    image = Image.fromarray(read_page(source, page, PREVIEWS["large"]).pixels)
    for size, side in PREVIEWS.items():
        image.thumbnail((side, side))
        image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
        write_whole(paths[size], jpeg.getvalue())


def search(
    reporter: Reporter,
    puzzle: Puzzle,
    aim: Aim,
    leave: Sequence[Point],
    seconds: float,
    folder: Path,
) -> Result:
    """Search, and write the guide in `folder`."""
    puzzle = loading.whole(with_edge_prints(puzzle), (), need_frame=aim != "join")
    call = api.pack if aim == "pack" else api.solve
    with _telling_of_compiling(reporter):
        result = call(puzzle, leave=leave, time_limit=seconds, progress=reporter.progress)
    reporter.stage("drawing")
    folder.mkdir()
    api.save(result, folder / GUIDE)
    return result


def save(_: Reporter, result: Result, path: Path) -> list[str]:
    """Write one of DOWNLOADS, and return any warnings."""
    if path.suffix == ".json":  # which is to find its pictures beside it, wherever it is put
        pictures = (replace(each, path=Path(each.path).name) for each in result.puzzle.pictures)
        result = replace(result, puzzle=replace(result.puzzle, pictures=tuple(pictures)))
    warnings: list[str] = []
    api.save(result, path, cut=path.suffix in api.CUT_SUFFIXES, warn=warnings.append)
    return warnings
