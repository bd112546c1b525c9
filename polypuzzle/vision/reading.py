"""Everything that one picture shows, in that picture's own pixels."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from backtrack.parallel import cores
from polypuzzle.files import blame
from polypuzzle.images import Page, page_numbers, read_page
from polypuzzle.vision.camera.markers import Markers, find_markers, marker_places
from polypuzzle.vision.camera.paper import find_paper
from polypuzzle.vision.contours.curves import with_curves
from polypuzzle.vision.contours.measuring import figures_in, measuring_factor
from polypuzzle.vision.contours.polygons import Outline
from polypuzzle.vision.rings import Array, shrunk
from polypuzzle.vision.roles.sorting import FEW, SortedFigures, is_scenery, sort_figures
from polypuzzle.vision.segment.finding import segment
from polypuzzle.vision.segment.looks import Look
from polypuzzle.vision.segment.shadows import without_shadows
from polypuzzle.vision.trays import find_tray

WORK_PIXELS = 3_200_000  # at most, in the copy that is measured, unless it shows too little
PREVIEW_PIXELS = 550_000  # at most, in the copy where a sheet of paper is sought
PIXELS_IN_HAND = 100_000_000  # at most, in pages that are read side by side
THUMBNAIL = 100  # pixels
SMALLEST_SIDE = 16  # pixels
UNDEREXPOSED = 140  # levels, of the brightest parts
LIGHT_SAMPLES, BRIGHTEST = 300, 99.5  # along the longer side, and their percentile, below glints
WELL_EXPOSED, MOST_GAIN = 200, 3  # levels; more gain would raise noise to the strength of an edge
REMEMBERED = 200  # files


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
    is_cut_out: bool = False  # on a transparent ground

    @property
    def name(self) -> str:
        return f"{self.path}, page {self.page + 1}" if self.page else self.path


_remembered: dict[tuple[object, ...], list[Scene]] = {}


def read_pictures(paths: Sequence[str]) -> list[Scene]:
    """A scene for each page, read on all cores. A file is read again only when it has changed."""
    keys = {path: _key(path) for path in paths}
    scenes = {path: _remembered.pop(keys[path], []) for path in paths}
    futures: list[Future[Scene]] = []
    try:
        with ThreadPoolExecutor(cores()) as pool:
            for path in [path for path in paths if not scenes[path]]:
                for page in page_numbers(path):
                    picture = read_page(path, page)  # here, as PDFium allows only one thread
                    at_once = np.clip(PIXELS_IN_HAND // picture.pixels[..., 0].size, 1, cores())
                    if len(futures) >= at_once:
                        futures[-at_once].result()
                    futures.append(pool.submit(read_scene, picture, path, page))
        for scene in list(map(Future.result, futures)):
            scenes[scene.path].append(scene)
    finally:
        _remembered.update({keys[path]: pages for path, pages in scenes.items() if pages})
    for key in list(_remembered)[:-REMEMBERED]:
        _remembered.pop(key, [])
    return [replace(scene, found=scene.found.copy()) for path in paths for scene in scenes[path]]


def _key(path: str) -> tuple[object, ...]:
    """What tells a file from itself after a change. Reading a missing one will say why not."""
    if not os.path.exists(path):
        return (path,)
    file = os.stat(path)
    return path, os.path.realpath(path), file.st_ino, file.st_size, file.st_mtime_ns


def read_scene(picture: Page, path: str, page: int) -> Scene:
    """Find the frame, the pieces, and anything that shows the perspective."""
    height, width = picture.pixels.shape[:2]
    factor = math.ceil(math.sqrt(width * height / WORK_PIXELS))
    pixels = _brightened(picture.pixels)
    work = shrunk(pixels, factor)
    thumbnail = shrunk(work, math.ceil(max(work.shape) / THUMBNAIL))
    camera = picture.dpi, picture.scanned, picture.focal
    scene = Scene(path, page, (width, height), *camera, SortedFigures(), thumbnail)
    scene.is_cut_out = picture.opaque is not None
    if min(width, height) < SMALLEST_SIDE and not scene.is_cut_out:
        return scene
    if markers := find_markers(work):
        scene.markers = replace(markers, seen=_enlarger(factor)(markers.seen))
        pixels = _without_markers(pixels, scene.markers)
        work = shrunk(pixels, factor)
    look = Look.through(picture.opaque, work) or segment(work, pixels)
    if not scene.is_cut_out and (relit := without_shadows(pixels, look)) is not None:
        picture, pixels, work = replace(picture, pixels=relit), relit, shrunk(relit, factor)
        look = segment(work, pixels)

    is_knobbed = look.size_in_parts or (look.is_curved and len(look.pieces) > FEW)
    tray = None if is_knobbed else find_tray(work, look)
    finer = factor if tray else measuring_factor(look, work, factor)
    measured = work if finer == factor else shrunk(pixels, finer)
    with blame(scene.name):
        figures = figures_in(look, measured)
    scene.found = sort_figures(figures, tray, measured.shape[1::-1]).moved(_enlarger(finer))
    if not tray and is_scenery(scene.found, scene.size, look.surfaces):
        scene.found = SortedFigures(rejected=scene.found.pieces + scene.found.remnants)
    elif not (tray or look.shows_true_edges):
        scene.found = with_curves(scene.found, picture.pixels, finer)
    if not (scene.markers or scene.found.frames) and scene.found.pieces:
        step = math.ceil(math.sqrt(work[..., 0].size / PREVIEW_PIXELS))
        centres = [piece.centre / (factor * step) for piece in scene.found.pieces]
        paper = find_paper(shrunk(work, step), centres)
        scene.paper = paper and paper.moved(_enlarger(factor * step))
    return scene


def _brightened(pixels: Array) -> Array:
    """An underexposed picture brought up to the usual range, which the network knows."""
    step = math.ceil(max(pixels.shape) / LIGHT_SAMPLES)
    brightest = np.percentile(pixels[::step, ::step].max(axis=2), BRIGHTEST)
    if brightest > UNDEREXPOSED:
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=min(MOST_GAIN, WELL_EXPOSED / max(1, brightest)))


def _enlarger(factor: int) -> Callable[[Array], Array]:
    """From the pixel indices of a shrunken copy to the picture's coordinates."""
    return lambda points: (points + 0.5) * factor


def _without_markers(pixels: Array, markers: Markers) -> Array:
    """A copy with the markers painted over in the colour of the paper around them."""
    clean, last = pixels.copy(), np.array(pixels.shape[1::-1]) - 1
    for place in marker_places(markers):
        corners = place.round().astype(np.int32)
        x, y = corners.clip(0, last).T
        cv2.fillConvexPoly(clean, corners, np.median(pixels[y, x], axis=0).tolist())
    return clean
