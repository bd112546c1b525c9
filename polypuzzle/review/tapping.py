"""The outline of whatever lies at a point of a picture, where the reading missed it."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import shapely
from shapely import affinity

from polypuzzle.images import Page, read_page
from polypuzzle.model import InputError, Picture, Point, Ring, Shape
from polypuzzle.review.corrections import is_board
from polypuzzle.vision.contours.polygons import INTRICATE
from polypuzzle.vision.contours.ruler import measure
from polypuzzle.vision.reading import read_scene
from polypuzzle.vision.rings import Array, disc, off_border, shrunk, signed_area
from polypuzzle.vision.segment.regions import boundaries, large_patches

WINDOW = 1.5  # times the longest known outline: how far from the point to look at first
FRINGE = 4  # pixels around a known piece, for its blur and its side
SPOT = 3  # pixels around the point, whose colour is taken
FAINTEST = 4  # levels by which a thing must differ from the background
MOST_PIXELS = 3_000_000  # in the copy where colours are compared
OVERLAP = 0.5  # of the smaller: a thing that shares more with a piece is it, or the paper under it
WHOLE = 0.6  # the least share of a thing, with its sides and shadow, that its top face is
STOUT = 7  # pixels of area for each pixel of outline; less is a stroke of lettering
SOLID = 0.4  # the least share of its hull that a piece fills; a patch of uneven light is straggly


def outline_at(picture: Picture, point: Point, known: Sequence[Ring]) -> Shape:
    """The thing under `point`, in the picture's pixels, that is none of the `known` pieces.

    The picture is read again around the point: as it is, and with the known pieces painted over,
    so that one too pale or too odd among them stands alone. The point's own colour is tried too.
    """
    pixels = read_page(picture.path, picture.page).pixels
    others = shapely.STRtree(shapely.make_valid([shapely.Polygon(ring) for ring in known]))

    def is_it(thing: shapely.Geometry) -> bool:
        if not (thing.geom_type == "Polygon" and shapely.contains_xy(thing, *point)):
            return False
        near = others.geometries[others.query(thing)]
        shared = shapely.area(shapely.intersection(thing, near))
        return not (shared > OVERLAP * np.minimum(thing.area, shapely.area(near))).any()

    longest = max((np.ptp(ring, axis=0).max() for ring in known), default=max(picture.size))
    for reach in sorted({min(WINDOW * longest, max(picture.size)), max(picture.size)}):
        low = np.subtract(point, reach).clip(0).astype(int)
        right, bottom = np.add(point, reach).astype(int)
        window = pixels[low[1] : bottom, low[0] : right]
        alone = _without(window, [ring - low for ring in known])
        things = [*_looked_for(window, picture), *_looked_for(alone, picture)]
        things += _patch(alone, point - low)
        things = [shapely.make_valid(affinity.translate(thing, *low)) for thing in things]
        if things := list(filter(is_it, things)):
            return Shape.of(_neatest(things))
    raise InputError(
        "Nothing whole stands out from the background there. Tap the middle of the piece, or add a"
        " picture of it on another colour."
    )


def _without(window: Array, known: Sequence[Array]) -> Array:
    """A copy with the known pieces painted over, in the colour of what lies around them."""
    covered: Array = np.zeros(window.shape[:2], np.uint8)
    for ring in known:
        cv2.fillPoly(covered, [np.round(ring).astype(np.int32)], 1)
    covered = cv2.dilate(covered, disc(FRINGE))
    around = cv2.dilate(covered, disc(FRINGE)) > covered
    clean = window.copy()
    if around.any():
        clean[covered > 0] = np.median(window[around], axis=0)
    return clean


def _neatest(things: Sequence[shapely.Polygon]) -> shapely.Polygon:
    """A side or a shadow adds corners to a polygon. Among curves, the first is trusted."""
    areas = [shapely.Polygon(thing.exterior).area for thing in things]
    whole = [thing for thing, area in zip(things, areas, strict=True) if area > WHOLE * max(areas)]
    boards = [thing for thing in whole if is_board(thing)]
    return min(boards or whole, key=lambda thing: min(len(thing.exterior.coords), INTRICATE))


def _looked_for(window: Array, picture: Picture) -> Iterator[shapely.Geometry]:
    found = read_scene(Page(window), picture.path, picture.page).found
    yield from (figure.polygon for figure in found.pieces + found.rejected)
    for frame in found.frames:
        yield from (shapely.Polygon(hole.corners) for hole in frame.holes)
        yield from [] if frame.at_border else [frame.polygon]


def _patch(window: Array, point: Array) -> Iterator[shapely.Polygon]:
    """The patch at `point` that is nearer to the colour there than to the background's."""
    factor = int(np.ceil(np.sqrt(window[..., 0].size / MOST_PIXELS)))
    window, point = shrunk(window, factor), point / factor
    smooth = cv2.GaussianBlur(window.astype(np.float32), (0, 0), 1.2)
    x, y = point.astype(int)
    spot = smooth[max(0, y - SPOT) : y + SPOT + 1, max(0, x - SPOT) : x + SPOT + 1]
    rim = np.vstack([smooth[0], smooth[-1], smooth[:, 0], smooth[:, -1]])
    background = np.median(rim, axis=0)
    change = np.median(spot, axis=(0, 1)) - background
    if np.linalg.norm(change) < FAINTEST:
        return
    cue = (255 * ((smooth - background) @ change / (change @ change)).clip(0, 1)).astype(np.uint8)
    mask = cv2.morphologyEx((cue > 127).astype(np.uint8), cv2.MORPH_OPEN, disc(2))
    patches = large_patches(mask, FRINGE**2)
    if not (label := patches[min(y, len(mask) - 1), min(x, mask.shape[1] - 1)]):
        return
    ring = boundaries((patches == label).view(np.uint8))[0]
    area, is_whole = signed_area(ring), len(off_border(ring, mask.shape)) == len(ring)
    if is_whole and area > max(STOUT * len(ring), SOLID * cv2.contourArea(cv2.convexHull(ring))):
        yield shapely.Polygon((measure(window, cue, ring).corners + 0.5) * factor)
