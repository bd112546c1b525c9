"""One flat view and one scale for all the pictures of a puzzle."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from polypuzzle.vision.camera import Tilt, View, find_tilt, lens_distortion, quadrilateral
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.geometry import Array, edge_lengths
from polypuzzle.vision.matching import landmarks, match
from polypuzzle.vision.scene import Scene

SQUARE = math.radians(0.15)  # a rectangle no more skewed than this was seen straight on
SCANNER_SKEW = math.radians(0.4)  # more skew means a camera, whatever dpi the file claims
UNLIKELY_TILT = math.radians(10)  # in a file with a dpi, where the frame is rather no rectangle
HAND_HELD = math.radians(3)  # a tilt that no stand has
SAME_LIGHT = 8  # levels by which the background differs when the camera has not moved
PAPER_SHAPES = (1.25, 1.47)  # long side over short: Letter is 1.29, the A sizes 1.41
SAME_LENGTH = 0.005  # the share by which two measurements of one cut differ
CERTAIN = 5.0  # standard deviations above chance, for a scale found from edges alone


@dataclass
class Gauge:
    """How to measure in one picture. Pictures with the same `basis` are at one scale."""

    view: View
    basis: object


MILLIMETRES = "mm"


def gauge_scenes(scenes: list[Scene], pieces: dict[Scene, list[Figure]]) -> dict[Scene, Gauge]:
    """Flatten each picture by the best evidence in it, then bring the pieces to one scale."""
    lenses = {scene: View(scene.size, _distortion(scene, scenes)) for scene in scenes}
    tilts = {scene: tilt for scene in scenes if (tilt := _tilt(scene, lenses[scene]))}
    photos = {(s.size, s.dpi) for s, tilt in tilts.items() if tilt.skew > SCANNER_SKEW}
    gauges: dict[Scene, Gauge] = {}
    for scene in sorted(scenes, key=lambda scene: scene not in tilts):
        lens, tilt = lenses[scene], tilts.get(scene)
        if scene.markers:
            matrix = cv2.findHomography(lens(scene.markers.seen), scene.markers.printed)[0]
            gauges[scene] = Gauge(lens.then(matrix), MILLIMETRES)
        elif scene.dpi and (scene.size, scene.dpi) not in photos:
            gauges[scene] = Gauge(View(scene.size).scaled(25.4 / scene.dpi), MILLIMETRES)
        elif tilt:
            gauges[scene] = Gauge(lens.then(tilt.matrix) if tilt.skew > SQUARE else lens, scene)
        else:
            gauges[scene] = Gauge(_borrowed_view(scene, lens, tilts, gauges), scene)
    _share_paper(gauges, tilts)
    _join_by_edges(gauges, pieces)
    return gauges


def _distortion(scene: Scene, scenes: list[Scene]) -> float:
    """From the long edges in every picture that the same camera seems to have taken."""
    outlines = []
    for other in scenes:
        if (other.size, other.focal) == (scene.size, scene.focal):
            whole = [f for f in other.found.frames + other.found.pieces if not f.at_border]
            outlines += [ring for figure in whole for ring in (figure.outline, *figure.holes)]
    return lens_distortion(outlines, scene.size)


def _tilt(scene: Scene, lens: View) -> Tilt | None:
    """From the frame's outer rectangle, or else from a sheet of paper."""
    outline = next((frame.outline for frame in scene.found.frames), scene.paper)
    if outline is None or (corners := quadrilateral(outline.moved(lens), scene.size)) is None:
        return None
    tilt = find_tilt(corners, scene.size, scene.focal)
    if tilt is None or (scene.dpi and not scene.paper and tilt.angle > UNLIKELY_TILT):
        return None
    return tilt


def _borrowed_view(
    scene: Scene, lens: View, tilts: dict[Scene, Tilt], gauges: dict[Scene, Gauge]
) -> View:
    """The view of a picture with no rectangle, from another that shows the same background."""
    for other, tilt in tilts.items():
        if gauges[other].basis == MILLIMETRES or tilt.skew < SQUARE:
            continue
        if tilt.angle > HAND_HELD:
            ours, theirs = (
                landmarks(s, s.found.pieces + s.found.frames, on_them=False) for s in (scene, other)
            )
            if (matrix := match(ours, theirs, perspective=True)) is not None:
                return lens.then(gauges[other].view.matrix @ matrix)
        change = cv2.absdiff(scene.thumbnail, other.thumbnail).max(axis=2)
        if scene.size == other.size and np.percentile(change, 35) < SAME_LIGHT:
            return gauges[other].view
    return lens


def _share_paper(gauges: dict[Scene, Gauge], tilts: dict[Scene, Tilt]) -> None:
    """Sheets of paper with the same proportions are taken to be of one size."""
    sheets = [
        (gauges[scene], *tilt.sides)
        for scene, tilt in tilts.items()
        if scene.paper
        and gauges[scene].basis != MILLIMETRES
        and PAPER_SHAPES[0] < tilt.sides[1] / tilt.sides[0] < PAPER_SHAPES[1]
    ]
    for gauge, short, long in sheets[1:]:
        first, width, height = sheets[0]
        if abs(long / short - height / width) < 0.05:
            gauge.view = gauge.view.scaled(math.sqrt(width * height / (short * long)))
            gauge.basis = first.basis


def _join_by_edges(gauges: dict[Scene, Gauge], pieces: dict[Scene, list[Figure]]) -> None:
    """Scale pictures of pieces that nothing else ties together, so that their edges pair up."""
    lengths: dict[object, list[float]] = {}
    for scene, figures in pieces.items():
        for figure in figures:
            outline = gauges[scene].view(figure.outline.corners)
            lengths.setdefault(gauges[scene].basis, []).extend(edge_lengths(outline))
    bases = sorted(lengths, key=lambda basis: (basis != MILLIMETRES, -len(lengths[basis])))
    for basis in bases[1:]:
        known, new = np.array(lengths[bases[0]]), np.array(lengths[basis])
        factor = scale_from_edges(known, new)
        if factor is None:  # pixels are like pixels, and otherwise pieces are like pieces
            usual = float(np.median(known) / np.median(new))
            factor = (
                usual if bases[0] == MILLIMETRES or (len(new) > 20 and not 0.7 < usual < 1.4) else 1
            )
        lengths[bases[0]].extend(new * factor)
        for gauge in gauges.values():
            if gauge.basis == basis:
                gauge.view = gauge.view.scaled(factor)


def scale_from_edges(known: Array, new: Array) -> float | None:
    """The factor that makes many `new` lengths equal `known` ones, if it is well above chance.

    A cut leaves two edges of one length, so their ratio is the commonest among all the pairs.
    """
    known, new = (np.sort(x[x > 0.5 * np.median(x)])[-1000:] for x in (known, new))
    ratios = np.log(known[:, None] / new).ravel()
    step = SAME_LENGTH / 4
    counts = np.bincount(((ratios - ratios.min()) / step).astype(int)).astype(float)
    near, around = (
        cv2.GaussianBlur(counts[:, None], (1, 0), 0, sigmaY=sigma).ravel() for sigma in (2, 60)
    )
    excess = (near - around) / np.sqrt((around + 0.3) / 7)  # that blur averages about 7 bins
    unchanged = min(max(int(-ratios.min() / step), 0), len(excess) - 1)
    peak = int(excess.argmax())
    if (
        excess[peak] < CERTAIN
        or excess[max(0, unchanged - 2) : unchanged + 3].max() > 0.7 * excess[peak]
    ):
        return None
    centre = ratios.min() + (peak + 0.5) * step
    return math.exp(np.median(ratios[abs(ratios - centre) < SAME_LENGTH]))
