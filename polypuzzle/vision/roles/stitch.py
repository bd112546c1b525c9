"""A frame too big for the scanner, put together from overlapping scans."""

import math
from functools import cache
from itertools import product

import cv2
import numpy as np
import shapely

from polypuzzle.images import Page, read_page
from polypuzzle.model import transformed
from polypuzzle.vision.camera.matching import Registration, landmarks, match
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.reading import Scene, read_scene
from polypuzzle.vision.rings import Array, contains, following, norm, turns

SPAN = 0.4  # of the picture's width or height, which a part of a frame covers at least
MOSAIC_SIDE = 4000  # pixels
SLACK = 0.003  # of a scan's longer side, by which two views of one corner may differ
AGREEMENT = 0.95  # of the material that two scans show where they overlap
SAME_TURN = 0.03  # radians by which two views of one corner may differ
ADDED = 0.15  # of the material in one scan: the least that the next must add to it
SAME_MOTION = 5  # times `SLACK`, at a scan's corners, within which two motions are one


def frame_parts(scene: Scene) -> list[Figure]:
    """What runs off the picture and is large enough to be part of a frame."""
    return [
        figure
        for figure in scene.found.remnants + scene.found.frames
        if figure.at_border
        and (np.ptp(figure.outline.corners, axis=0) > SPAN * np.array(scene.size)).any()
    ]


def stitch(scenes: list[Scene]) -> dict[Scene, Array]:
    """Join the scenes that show parts of one frame, and give that frame to the first of them.

    Returns each joined scene's motion into the first, or nothing if no whole frame comes of it.
    """
    waiting = [scene for scene in scenes if frame_parts(scene)]
    if len(waiting) < 2:
        return {}
    marks = {scene: landmarks(scene, frame_parts(scene), on_them=True) for scene in waiting}

    @cache
    def link(source: Scene, target: Scene, by_texture: bool) -> Registration | None:
        found = (
            match(marks[source], marks[target], perspective=False)
            if by_texture
            else _by_corners(source, target)
        )
        return found if found and _agreement(source, target, found.matrix) > AGREEMENT else None

    for first in waiting[:-1]:
        reached, links = [first], {}
        for by_texture in (True, False):
            for target in reached:  # grows as scenes are joined
                for source in waiting:
                    is_new = source not in reached
                    closes_loop = by_texture and source in reached[reached.index(target) + 1 :]
                    if (is_new or closes_loop) and (found := link(source, target, by_texture)):
                        links[source, target] = found
                        reached += [source] * is_new
        if links and (frames := _whole_frames(motions := _adjusted(reached, links))):
            _forget_doubles(motions)
            first.found.frames = frames
            return motions
    return {}


def _adjusted(
    scenes: list[Scene], links: dict[tuple[Scene, Scene], Registration]
) -> dict[Scene, Array]:
    """Each scan's motion into the first, fitted to all the overlaps at once, so that none drifts.

    As complex numbers, a motion is z → az + b, and the fit is linear.
    """
    blocks = []
    for pair, found in links.items():
        block = np.zeros((len(found.source), len(scenes), 2), complex)
        for scene, points, sign in zip(pair, (found.source, found.target), (1, -1), strict=True):
            block[:, scenes.index(scene)] = sign * np.c_[points @ (1, 1j), np.ones(len(points))]
        blocks.append(block.reshape(len(block), -1))
    rows = np.vstack(blocks)
    fitted = np.r_[1, 0, np.linalg.lstsq(rows[:, 2:], -rows[:, 0])[0]].reshape(-1, 2)
    return {
        scene: np.array([(a.real, -a.imag, b.real), (a.imag, a.real, b.imag), (0, 0, 1)])
        for scene, (a, b) in zip(scenes, fitted, strict=True)
    }


def _material(scene: Scene, motion: Array) -> shapely.Geometry:
    return shapely.union_all(
        [
            shapely.make_valid(shapely.Polygon(rings[0], rings[1:]))
            for part in frame_parts(scene)
            if (rings := [transformed(motion, r.corners) for r in (part.outline, *part.holes)])
        ]
    )


def _page(scene: Scene, motion: Array) -> Array:
    return transformed(motion, np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * scene.size)


def _agreement(source: Scene, target: Scene, motion: Array) -> float:
    """The share of the frame's material, where both scans could see it, that both do see."""
    shared = shapely.Polygon(_page(source, motion)) & shapely.box(0, 0, *target.size)
    first, second = _material(source, motion) & shared, _material(target, np.eye(3)) & shared
    return (first & second).area / max(1.0, (first | second).area)


def _by_corners(source: Scene, target: Scene) -> Registration | None:
    """The one motion that lays corners of a plain frame on each other and adds to what is seen."""
    scale = target.dpi / source.dpi if target.dpi and source.dpi else 1.0
    slack, seen = SLACK * max(target.size), _material(target, np.eye(3))
    ours, theirs = _corners(source), _corners(target)
    fits: list[tuple[int, Array]] = []
    for (point, heading, turn), (place, bearing, other) in product(ours, theirs):
        if abs(turn - other) > SAME_TURN:
            continue
        motion = np.eye(3)
        motion[:2] = cv2.getRotationMatrix2D((0, 0), math.degrees(heading - bearing), scale)
        motion[:2, 2] = place - motion[:2, :2] @ point
        adds = (_material(source, motion) - seen).area > ADDED * seen.area
        if adds and _agreement(source, target, motion) > AGREEMENT:
            moved = transformed(motion, np.array([corner[0] for corner in ours]))
            misses = norm(moved[:, None] - [corner[0] for corner in theirs])
            fits.append((int((misses.min(axis=1) < slack).sum()), motion))
    if not fits:
        return None
    most, best = max(fits, key=lambda fit: fit[0])
    rivals = [motion for count, motion in fits if count == most]
    apart = max(norm(_page(source, rival) - _page(source, best)).max() for rival in rivals)
    if apart >= SAME_MOTION * slack:
        return None
    motion = np.median(rivals, axis=0)
    return Registration(motion, _page(source, np.eye(3)), _page(source, motion))


def _corners(scene: Scene) -> list[tuple[Array, float, float]]:
    """The frame's real corners: where each is, the heading of the edge that leaves it, its turn."""
    margin = SLACK * max(scene.size)
    corners: list[tuple[Array, float, float]] = []
    for ring in (r.corners for part in frame_parts(scene) for r in (part.outline, *part.holes)):
        x, y = (following(ring) - ring).T
        inside = ((ring > margin) & (scene.size - ring > margin)).all(axis=1)
        corners += zip(ring[inside], np.arctan2(y, x)[inside], turns(ring)[inside], strict=True)
    return corners


def _whole_frames(motions: dict[Scene, Array]) -> list[Figure]:
    """The frames in a mosaic of the scans, in the first scan's coordinates."""
    extent = np.vstack([_page(scene, motion) for scene, motion in motions.items()])
    origin, span = extent.min(axis=0), np.ptp(extent, axis=0)
    scale = min(1.0, MOSAIC_SIDE / span.max())
    size = tuple(np.ceil(span * scale).astype(int))
    first = next(iter(motions))
    mosaic = np.empty((size[1], size[0], 3), np.uint8)
    mosaic[:] = frame_parts(first)[0].surround
    depth = np.zeros(mosaic.shape[:2], np.float32)
    for scene, motion in motions.items():
        pixels = read_page(scene.path, scene.page, math.ceil(scale * max(scene.size))).pixels
        warp = scale * motion[:2] * [*(np.array(scene.size) / pixels.shape[1::-1]), 1]
        warp[:, 2] += warp[:, :2] @ (0.5, 0.5) - scale * origin - 0.5  # indices, not coordinates
        # Each spot comes from the scan in which it is farthest from the edge.
        y, x = (np.minimum(np.arange(n), np.arange(n)[::-1]) for n in pixels.shape[:2])
        inward = cv2.warpAffine(np.minimum.outer(y, x).astype(np.float32), warp, size)
        cv2.copyTo(cv2.warpAffine(pixels, warp, size), (inward > depth).view(np.uint8), mosaic)
        depth = np.maximum(depth, inward)
    frames = read_scene(Page(mosaic), first.path, first.page).found.frames
    return [frame.moved(lambda points: points / scale + origin) for frame in frames]


def _forget_doubles(motions: dict[Scene, Array]) -> None:
    """Drop the frame's parts, and pieces that an earlier scan, or another scan in whole, shows."""
    seen: list[Array] = []

    def is_new(figure: Figure, motion: Array) -> bool:
        spot = shapely.Polygon(transformed(motion, figure.outline.corners)).representative_point()
        return not any(contains(ring, np.array(spot.coords[0])) for ring in seen)

    for scene, motion in motions.items():
        scene.found.pieces = [piece for piece in scene.found.pieces if is_new(piece, motion)]
        seen += [transformed(motion, piece.outline.corners) for piece in scene.found.pieces]
    for scene, motion in motions.items():
        parts, found = frame_parts(scene), scene.found
        found.remnants = [r for r in found.remnants if r not in parts and is_new(r, motion)]
        found.frames = []
