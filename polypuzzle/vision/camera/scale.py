"""One flat view and one scale for all the pictures of a puzzle."""

import math
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from polypuzzle.model import Camera
from polypuzzle.vision.camera.matching import landmarks, match, stencil
from polypuzzle.vision.camera.pairing import scale_from_edges
from polypuzzle.vision.camera.perspective import Tilt, find_tilt, lens_distortion, quadrilateral
from polypuzzle.vision.contours.polygons import INTRICATE
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.knobs import PIECES, piece_size
from polypuzzle.vision.reading import Scene
from polypuzzle.vision.rings import Array, disc, signed_area

SQUARE = math.radians(0.15)  # a rectangle no more skewed than this was seen straight on
SCANNER_SKEW = math.radians(0.4)  # more skew means a camera, whatever dpi the file claims
UNLIKELY_TILT = math.radians(10)  # in a file with a dpi, where the frame is rather no rectangle
HAND_HELD = math.radians(3)  # a tilt that no stand has
SAME_LIGHT = 4  # levels by which the background differs when the camera has not moved
SAME_PATTERN = 0.35  # the same, as a share of a patterned background's spread
LEAST_BARE = 0.1  # of two pictures, which must show the background for it to be compared
PAPER_SHAPES = (1.25, 1.47)  # long side over short: Letter is 1.29, the A sizes 1.41
SAME_SHAPE = 0.05  # by which that ratio of two sheets of one size may differ
CLAIMED_COVER = (0.97, 1.01)  # the pieces' area over the frame's, with a kerf and no more
SCANNED_COVER = (0.3, 2.0)  # the same with whole sheets missing or surplus; half the size is 0.25
FAR_OFF = 2.5  # a ratio of piece widths between sheets that sorting by size hardly explains
KNOBS_FROM = 60  # pieces of a photo, whose knobs give its scale to a few in a hundred
FEWEST_TO_COMPARE = 6  # pieces, for their mean size to say anything


@dataclass
class PictureScale:
    """How to measure in one picture. Pictures with the same `basis` are at one scale."""

    camera: Camera
    basis: object


MILLIMETRES = "mm"
FRAGMENTS = "cut out"  # one to a file, as from one picture


def scale_scenes(
    scenes: list[Scene], pieces: dict[Scene, list[Figure]]
) -> dict[Scene, PictureScale]:
    """Flatten each picture by the best evidence in it, then bring the pieces to one scale."""
    lenses = {scene: Camera(scene.size, _distortion(scene, scenes)) for scene in scenes}
    tilts = {scene: tilt for scene in scenes if (tilt := _tilt(scene, lenses[scene]))}
    photos = {(s.size, s.dpi) for s, tilt in tilts.items() if tilt.skew > SCANNER_SKEW}
    scales: dict[Scene, PictureScale] = {}
    for scene in sorted(scenes, key=lambda scene: scene not in tilts):
        lens, tilt = lenses[scene], tilts.get(scene)
        if scene.markers:
            matrix = cv2.findHomography(lens(scene.markers.seen), scene.markers.printed)[0]
            scales[scene] = PictureScale(lens.then(matrix), MILLIMETRES)
        elif scene.dpi and (scene.size, scene.dpi) not in photos:
            scales[scene] = PictureScale(Camera(scene.size).scaled(25.4 / scene.dpi), MILLIMETRES)
        elif scene.is_cut_out and len(pieces[scene]) == 1:
            scales[scene] = PictureScale(lens, FRAGMENTS)
        elif tilt:
            camera = lens.then(tilt.matrix) if tilt.skew > SQUARE else lens
            scales[scene] = PictureScale(camera, scene)
        else:
            scales[scene] = PictureScale(_borrowed_camera(scene, lens, tilts, scales), scene)
    _share_paper(scales, tilts)
    _join_by_edges(scales, pieces)
    _join_by_knobs(scales, pieces)
    return scales


def believable_cover(scenes: list[Scene]) -> tuple[float, float]:
    """Bounds on the pieces' area over the frame's, past which a dpi is likelier to be false.

    A scanner is believed even if many pieces seem to be missing. The size of a PDF's page and a
    screenshot's dpi are believed only if the areas agree.
    """
    claims = [scene for scene in scenes if scene.dpi and not scene.markers]
    if not claims:
        return 0, math.inf
    return SCANNED_COVER if all(scene.scanned for scene in claims) else CLAIMED_COVER


def _distortion(scene: Scene, scenes: list[Scene]) -> float:
    """From the long edges in every picture that the same camera seems to have taken."""
    outlines = []
    for other in scenes:
        if (other.size, other.focal) == (scene.size, scene.focal):
            whole = [f for f in other.found.frames + other.found.pieces if not f.at_border]
            outlines += [ring for figure in whole for ring in (figure.outline, *figure.holes)]
    return lens_distortion(outlines, scene.size)


def _tilt(scene: Scene, lens: Camera) -> Tilt | None:
    """From the frame's outer rectangle or that of a jigsaw's rim, or else from a sheet of paper."""
    rims = (piece for piece in scene.found.pieces if piece.is_part and not scene.paper)
    outline = next((frame.outline for frame in chain(scene.found.frames, rims)), scene.paper)
    if outline is None or (corners := quadrilateral(outline.moved(lens), scene.size)) is None:
        return None
    tilt = find_tilt(corners, scene.size, scene.focal)
    if tilt is None or (scene.dpi and not scene.paper and tilt.angle > UNLIKELY_TILT):
        return None
    return tilt


def _borrowed_camera(
    scene: Scene, lens: Camera, tilts: dict[Scene, Tilt], scales: dict[Scene, PictureScale]
) -> Camera:
    """The camera of a picture with no rectangle, from another that shows the same background."""
    for other, tilt in tilts.items():
        if scales[other].basis == MILLIMETRES or tilt.skew < SQUARE:
            continue
        if tilt.angle > HAND_HELD:
            ours, theirs = (
                landmarks(s, s.found.pieces + s.found.frames, on_them=False) for s in (scene, other)
            )
            if found := match(ours, theirs, perspective=True):
                return lens.then(np.array(scales[other].camera.matrix) @ found.matrix)
        if _is_same_set_up(scene, other):
            return scales[other].camera
    return lens


def _is_same_set_up(first: Scene, second: Scene) -> bool:
    """Whether the background is the same in both, exposure apart: the camera has not moved."""
    if first.size != second.size:
        return False
    things = [f for scene in (first, second) for f in scene.found.pieces + scene.found.frames]
    covered = stencil(things, first.thumbnail.shape, first.size[0] / first.thumbnail.shape[1])
    bare = cv2.dilate(covered, disc(1)) == 0
    if bare.mean() < LEAST_BARE:
        return False
    ours, theirs = (scene.thumbnail[bare].astype(float) for scene in (first, second))
    change = abs(ours - theirs * ours.mean() / max(1, theirs.mean())).mean()
    return bool(change < max(SAME_LIGHT, SAME_PATTERN * ours.std(axis=0).mean()))


def _share_paper(scales: dict[Scene, PictureScale], tilts: dict[Scene, Tilt]) -> None:
    """Sheets of paper with the same proportions are taken to be of one size."""
    sheets = [
        (scales[scene], *tilt.sides)
        for scene, tilt in tilts.items()
        if scene.paper
        and scales[scene].basis != MILLIMETRES
        and PAPER_SHAPES[0] < tilt.sides[1] / tilt.sides[0] < PAPER_SHAPES[1]
    ]
    for scale, short, long in sheets[1:]:
        first, width, height = sheets[0]
        if abs(long / short - height / width) < SAME_SHAPE:
            scale.camera = scale.camera.scaled(math.sqrt(width * height / (short * long)))
            scale.basis = first.basis


def _join_by_edges(scales: dict[Scene, PictureScale], pieces: dict[Scene, list[Figure]]) -> None:
    """Scale pictures of pieces that nothing else ties together, so that their edges pair up."""
    outlines: dict[object, list[Array]] = {}
    for scene, figures in pieces.items():
        for figure in figures:
            outline = scales[scene].camera(figure.outline.corners)
            outlines.setdefault(scales[scene].basis, []).append(outline)
    bases = sorted(outlines, key=lambda basis: (basis != MILLIMETRES, -len(outlines[basis])))
    for basis in bases[1:]:
        known, new = outlines[bases[0]], outlines[basis]
        is_curved = np.median([len(outline) for outline in new]) > INTRICATE  # chords do not pair
        factor = None if is_curved else scale_from_edges(known, new)
        if factor is None:  # then pixels are like pixels, or failing that, pieces are like pieces
            usual = math.sqrt(_mean_area(known) / _mean_area(new))
            is_far_off = len(new) >= FEWEST_TO_COMPARE and not 1 / FAR_OFF < usual < FAR_OFF
            factor = usual if is_far_off or bases[0] == MILLIMETRES else 1
        known += [outline * factor for outline in new]
        for scale in scales.values():
            if scale.basis == basis:
                scale.camera = scale.camera.scaled(factor)


def _join_by_knobs(scales: dict[Scene, PictureScale], pieces: dict[Scene, list[Figure]]) -> None:
    """Scale a photo of nothing but parts of a jigsaw, until its knobs are as large as the rest's.

    The search mends what is left, once the parts have neighbours.
    """
    shown = {scene: figures for scene, figures in pieces.items() if figures}
    if len(shown) < 2 or not any(scales[scene].basis is scene for scene in shown):
        return
    sizes, alone = {}, []
    for scene, figures in shown.items():
        some = figures[:: 1 + len(figures) // KNOBS_FROM]
        if size := piece_size(ring.corners for f in some for ring in (f.outline, *f.holes)):
            zoom = math.sqrt(abs(some[0].moved(scales[scene].camera).area / some[0].area))
            sizes[scene] = size * zoom
            alone += [scene] * (min(figure.area for figure in figures) > PIECES * size**2)
    if others := [size for scene, size in sizes.items() if scene not in alone]:
        for scene in (each for each in alone if scales[each].basis is each):
            scales[scene].camera = scales[scene].camera.scaled(np.median(others) / sizes[scene])


def _mean_area(outlines: list[Array]) -> float:
    return float(np.mean([signed_area(outline) for outline in outlines]))
