"""Everything that one picture shows, in that picture's own pixels."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from polypuzzle.files import blame
from polypuzzle.images import Page
from polypuzzle.vision.picture.backdrop import Backdrop, sheet_on, table
from polypuzzle.vision.picture.blobs import INTRICATE, Blob
from polypuzzle.vision.picture.crumbs import with_crumbs_joined
from polypuzzle.vision.picture.curves import with_curves
from polypuzzle.vision.picture.figures import Figure, find_figures
from polypuzzle.vision.picture.markers import Markers, find_markers, marker_places
from polypuzzle.vision.picture.paper import find_paper
from polypuzzle.vision.picture.polygons import Outline
from polypuzzle.vision.picture.printed import PrintCheck, find_print
from polypuzzle.vision.picture.ruler import Copies
from polypuzzle.vision.picture.segment import (
    Rule,
    RuleTrial,
    is_crowded,
    piece_width,
    runner_up,
    try_rules,
)
from polypuzzle.vision.picture.sorting import SortedFigures, sort_figures
from polypuzzle.vision.picture.tray import Tray, find_tray
from polypuzzle.vision.rings import Array, shrunk, simplified

PREVIEW_PIXELS = 550_000  # at most, in the copy on which rules are tried
WORK_PIXELS = 3_200_000  # at most, in the copy that is measured, unless its pieces are small
PIECE_WIDTH = 60  # pixels that a typical piece should keep in that copy
FEW_PIECES = 10  # so few may be small because they are dust, and get no larger copy
MOST_ENLARGED = 2.5  # times as wide as usual, which bounds a larger copy's memory
THUMBNAIL = 100  # pixels
UNDEREXPOSED = 140  # levels, of the brightest parts
WHOLE = 0.6  # the least share of a thing, with its sides and shadow, that its top face is
SMALLEST_SIDE = 16  # pixels
LIGHT_SAMPLES, BRIGHTEST = 300, 99.5  # along the longer side, and their percentile, below glints
WELL_EXPOSED, MOST_GAIN = 200, 3  # levels; more gain would raise noise to the strength of an edge


@dataclass(eq=False)
class Scene:
    """Coordinates run from the corner of the first pixel, so that its centre is at (0.5, 0.5)."""

    path: str
    page: int
    size: tuple[int, int]
    dpi: float | None
    scanned: bool
    focal: float | None
    found: SortedFigures
    thumbnail: Array
    markers: Markers | None = None
    paper: Outline | None = None

    @property
    def name(self) -> str:
        return f"{self.path}, page {self.page + 1}" if self.page else self.path


@dataclass(frozen=True)
class _Survey:
    """What a small copy of the picture shows. It is `factor` times smaller than the picture."""

    factor: int
    trials: list[RuleTrial]
    backdrop: Backdrop
    tray: Tray | None
    printed: PrintCheck


def read_scene(picture: Page, path: str, page: int) -> Scene:
    """Find the frame, the pieces, and anything that shows the perspective."""
    height, width = picture.pixels.shape[:2]
    factor = math.ceil(math.sqrt(width * height / WORK_PIXELS))
    pixels = _brightened(picture.pixels)
    work = shrunk(pixels, factor)
    thumbnail = shrunk(work, math.ceil(max(work.shape) / THUMBNAIL))
    camera = picture.dpi, picture.scanned, picture.focal
    scene = Scene(path, page, (width, height), *camera, SortedFigures(), thumbnail)
    if min(width, height) < SMALLEST_SIDE:
        return scene
    if markers := find_markers(work):
        scene.markers = replace(markers, seen=_enlarger(factor)(markers.seen))
        work = _without_markers(work, scene.markers, factor)
    if not (survey := _survey(work, factor)):
        return scene

    if (finer := _measuring_factor(survey, factor)) < factor:
        factor, work = finer, _without_markers(shrunk(pixels, finer), scene.markers, finer)
    fine_factor = max(1, factor // 2)
    copies = Copies(work, shrunk(pixels, fine_factor), factor / fine_factor)
    with blame(scene.name):
        scene.found = _measure(copies, survey, survey.factor / factor).moved(_enlarger(factor))
    if not survey.tray:
        scene.found = with_curves(scene.found, picture.pixels, factor)
    if not (scene.markers or scene.found.frames) and scene.found.pieces:
        centres = [piece.centre / survey.factor for piece in scene.found.pieces]
        paper = find_paper(survey.backdrop.preview, centres)
        scene.paper = paper and paper.moved(_enlarger(survey.factor))
    return scene


def _survey(work: Array, factor: int) -> _Survey | None:
    """None if the picture is blank. `work` is a copy of it that is `factor` times smaller."""
    step = math.ceil(math.sqrt(work[..., 0].size / PREVIEW_PIXELS))
    preview = shrunk(work, step)
    trials = try_rules(preview)
    if trials and step > 1 and is_crowded(trials[0].rule, preview):
        preview, step = work, 1
        trials = try_rules(preview)
    if not trials:
        return None
    backdrop = table(preview)
    seams = [blob for blob in trials[0].blobs if len(blob.holes) > 2 and not blob.is_stout]
    tray = find_tray(work, backdrop.things, step) or find_tray(work, seams, step)
    if not tray and (sheet := sheet_on(backdrop)):  # a tray looks like a sheet, or may lie on one
        backdrop, tray = sheet, find_tray(work, sheet.things, step)
        trials = [trial for trial in trials if not _takes(trial, sheet)] or trials
    printed = find_print(backdrop, trials[0].rule, tray.outline / step if tray else None)
    return _Survey(factor * step, trials, backdrop, tray, printed)


def _measuring_factor(survey: _Survey, usual: int) -> int:
    """Many small pieces are measured in a copy that is shrunk by less than the `usual` factor."""
    blobs = survey.backdrop.things if survey.printed.everywhere else survey.trials[0].blobs
    if len(blobs) <= FEW_PIECES or survey.tray:
        return usual
    enough = max(1, int(piece_width(blobs) * survey.factor / _wanted_width(blobs)))
    return min(usual, max(enough, math.ceil(usual / MOST_ENLARGED)))


def _measure(copies: Copies, survey: _Survey, zoom: float) -> SortedFigures:
    """In the pixels of the working copy, which is `zoom` times as wide as the survey's."""
    tray, printed, backdrop = survey.tray, survey.printed, survey.backdrop
    rule = backdrop.rule if printed.everywhere else survey.trials[0].rule
    figures = find_figures(copies, rule, lambda blob: not (tray and tray.holds(blob)))
    size = copies.work.shape[1::-1]
    if printed.everywhere:
        return sort_figures(with_crumbs_joined(figures), [], tray, size)
    extras, mended = _missed(copies, survey.trials, backdrop, printed.misread, zoom)
    figures, mended = _with_mended(figures, mended)
    return sort_figures(figures, extras + mended, tray, size)


def _wanted_width(blobs: list[Blob]) -> float:
    """The pixels across that a typical piece should keep: more for a jigsaw's, with its curves."""
    least = piece_width(blobs) ** 2 / 2
    corners = [len(simplified(blob.outline, 1)) for blob in blobs if blob.area > least]
    return PIECE_WIDTH * (2 if np.median(corners or [0]) > INTRICATE else 1)


def _takes(trial: RuleTrial, backdrop: Backdrop) -> bool:
    """Whether a rule takes the backdrop itself for material."""
    return bool(trial.blobs) and backdrop.is_bare(max(trial.blobs, key=lambda blob: blob.area))


def _missed(
    copies: Copies, trials: list[RuleTrial], backdrop: Backdrop, misread: list[Blob], zoom: float
) -> tuple[list[Figure], list[Figure]]:
    """What the best rule misses: as another rule of colour shows it, and else as print."""

    def figures(rule: Rule, blobs: list[Blob]) -> list[Figure]:
        places = [blob.inner_point * zoom for blob in blobs]

        def is_there(blob: Blob) -> bool:
            return not blob.at_border and any(map(blob.covers, places))

        return find_figures(copies, rule, is_there) if places else []

    other = runner_up(trials, backdrop.preview)
    shown = [b for b in other.blobs if not any(_is_part(b, t) for t in misread)] if other else []
    rest = [thing for thing in misread if not any(b.covers(thing.inner_point) for b in shown)]
    return figures(other.rule, shown) if other else [], figures(backdrop.rule, rest)


def _with_mended(figures: list[Figure], mended: list[Figure]) -> tuple[list[Figure], list[Figure]]:
    """Where both show a thing, the mended one stands, unless it is far less neat than the rest."""
    most = 2 * np.median([len(figure.outline.corners) for figure in figures] or [0]) + 2
    mended = [
        m
        for m in mended
        if len(m.outline.corners) <= most or not any(f.lies_on(m) for f in figures)
    ]
    return [f for f in figures if not any(f.lies_on(whole) for whole in mended)], mended


def _is_part(blob: Blob, whole: Blob) -> bool:
    return blob.area < WHOLE * whole.area and whole.covers(blob.inner_point)


def _brightened(pixels: Array) -> Array:
    """An underexposed picture brought up to the usual range, which the thresholds are made for."""
    step = math.ceil(max(pixels.shape) / LIGHT_SAMPLES)
    brightest = np.percentile(pixels[::step, ::step].max(axis=2), BRIGHTEST)
    if brightest > UNDEREXPOSED:
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=min(MOST_GAIN, WELL_EXPOSED / max(1, brightest)))


def _enlarger(factor: int) -> Callable[[Array], Array]:
    """From the pixel indices of a shrunken copy to the picture's coordinates."""
    return lambda points: (points + 0.5) * factor


def _without_markers(pixels: Array, markers: Markers | None, factor: int) -> Array:
    """A copy with the markers painted over in the colour of the paper around them."""
    if markers is None:
        return pixels
    clean, last = pixels.copy(), np.array(pixels.shape[1::-1]) - 1
    for place in marker_places(markers):
        corners = (place / factor).round().astype(np.int32)
        x, y = corners.clip(0, last).T
        cv2.fillConvexPoly(clean, corners, np.median(pixels[y, x], axis=0).tolist())
    return clean
