"""The things that lie in one picture, measured as polygons, without dust and stains."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import shapely

from polypuzzle.model import MAX_PIECES, InputError
from polypuzzle.vision.picture.blobs import Blob, is_ragged, trace, without_slits
from polypuzzle.vision.picture.colours import DARK
from polypuzzle.vision.picture.polygons import Outline
from polypuzzle.vision.picture.ruler import ROUGH, Copies, measure_closely, measure_printed
from polypuzzle.vision.picture.segment import (
    CLEAN_CUT,
    OTHER_CUES,
    Cues,
    Rule,
    crispness,
    edge_contrast,
    piece_width,
)
from polypuzzle.vision.picture.touching import part_all
from polypuzzle.vision.rings import Array, disc, off_border, signed_area, simplified

DUST = 0.003  # of a typical piece's area
PINHOLE = 0.01  # of its piece's area
HAIR = 2.0  # pixels of area for each pixel of outline; less is a stroke or a crease
BLURRED = 0.3  # crispness below which an outline is that of a shadow or a stain
OPENINGS = 0.15  # the least share of a frame, or of the picture that it overruns, that is open
IN_SIGHT = 0.75  # the least share of a piece's outline that is clear of the picture's edge
THICK = 0.35  # the share of the pieces that show sides if any do; on fewer, it is dark print
MARGIN = 4  # pixels around a blob, for the blur of its edge
DARK_SIDE = 0.55  # of the top face's brightness
WIDEST_SIDE = 0.2  # of a typical piece's width
SEEN_THROUGH = 30  # levels by which the background differs when it is seen through a hole
EDGE_WIDTH = 5  # pixels, across which an edge has all its contrast in the working copy
LEAST_SIDE = 0.25  # pixels of side for each pixel of outline; fewer are specks of dirt
FADE, FADE_BLUR = 3, 1.8  # pixels in which a side fades out, and the blur of the edge put there
SURROUND_SAMPLES = 60  # round a ring
SURROUND_REACH = 15, 6  # pixels out, past a shadow, or its width over this if that is less


@dataclass(frozen=True, eq=False)
class Figure:
    """A piece, a frame or a silhouette. Parts of one blob share their `group`.

    A `fault` says why it cannot be used. `edge_print` is RGB at even steps round the outline.
    One that is `printed` was told from the background by no colour of its own, and is `bitten` if a
    dent in its outline has been put down to that print.
    """

    outline: Outline
    holes: tuple[Outline, ...]
    colour: Array
    surround: Array
    group: object = None
    doubtful: bool = False
    at_border: bool = False
    fault: str = ""
    edge_print: Array | None = None
    printed: bool = False
    bitten: bool = False

    @property
    def area(self) -> float:
        return self.outline.area - self.open_area

    @property
    def open_area(self) -> float:
        return sum(hole.area for hole in self.holes)

    @property
    def centre(self) -> Array:
        return (self.outline.corners.min(axis=0) + self.outline.corners.max(axis=0)) / 2

    @cached_property
    def polygon(self) -> shapely.Geometry:
        whole = shapely.Polygon(self.outline.corners, [hole.corners for hole in self.holes])
        return shapely.make_valid(whole)

    def lies_on(self, other: "Figure") -> bool:
        """Whether most of it is on the material of another."""
        return (self.polygon & other.polygon).area > self.area / 2

    def moved(self, move: Callable[[Array], Array]) -> "Figure":
        holes = tuple(hole.moved(move) for hole in self.holes)
        return replace(self, outline=self.outline.moved(move), holes=holes)


def find_figures(copies: Copies, rule: Rule, wanted: Callable[[Blob], bool]) -> list[Figure]:
    """What `rule` shows in a picture, of the blobs that are `wanted`."""
    pixels = copies.work
    raw = rule.values(pixels)
    cue = rule.calmed(raw)
    blobs = list(filter(wanted, trace(rule.mask(cue))))
    width = piece_width(blobs)
    # The background may end at an edge that is too faint to count under a rule of colour.
    contrast = np.full_like(cue, 255) if rule.ignores_print else edge_contrast(pixels, EDGE_WIDTH)
    blobs = [blob for blob in blobs if _is_solid(blob, contrast, width)]
    torn = width**2 / 2 if rule.ignores_print else math.inf  # a piece so large may be ragged
    ragged = [blob for blob in blobs if blob.area < torn and _is_ragged(blob)]
    blobs = [blob for blob in blobs if blob not in ragged]
    if len(blobs) > MAX_PIECES:
        raise InputError(f"{len(blobs):,} shapes is past the limit of {MAX_PIECES:,} pieces")
    whole = blobs
    if rule.cue in OTHER_CUES:
        sides = {blob: side for blob in blobs if (side := _sides(blob, pixels, width)) is not None}
        if len(sides) > THICK * sum(not blob.at_border for blob in blobs):
            blobs = [blob for blob in blobs if blob not in sides]
            blobs += [top for pair in sides.items() for top in _top_faces(*pair, cue, width)]
    if blobs != whole or cue is not raw:  # only this copy's cue is rid of the sides and the noise
        copies = replace(copies, zoom=1)

    def ruler(boundary: Array) -> Outline:
        if rule.ignores_print:
            return measure_printed(pixels, boundary)
        return measure_closely(copies, rule, cue, boundary)

    def figure(blob: Blob) -> Figure:
        found = _figure(without_slits(blob, pixels.shape), pixels, contrast, ruler)
        return replace(found, printed=rule.ignores_print)

    clutter = [blob for blob in blobs if _is_clutter(blob, pixels.shape)]
    found = [figure(blob) for blob in clutter]
    free = [blob for blob in blobs if blob not in clutter]
    cover = Cues(pixels, rule.background).difference() if rule.ignores_print else None
    for parting in part_all(free, pixels, width, cover):
        group, parts = object(), map(figure, parting.parts)
        found += [replace(part, group=group, doubtful=parting.doubtful) for part in parts]
    for blob in ragged:
        rough = _figure(replace(blob, holes=()), pixels, contrast, _rough_outline)
        found.append(replace(rough, fault="its outline is too ragged"))
    return found


def _is_solid(blob: Blob, contrast: Array, width: float) -> bool:
    if blob.area < max(DUST * width**2, HAIR * len(blob.outline)):
        return False
    if blob.at_border and blob.holes:
        return True
    inside = off_border(blob.outline, contrast.shape)
    return len(inside) > 0 and crispness(inside, contrast) > BLURRED


def _is_ragged(blob: Blob) -> bool:
    return not (blob.at_border and blob.holes) and is_ragged(blob.outline)


def _is_clutter(blob: Blob, shape: tuple[int, ...]) -> bool:
    """Whether it runs far along the picture's edge, and is no frame. It is not worth parting."""
    in_sight = len(off_border(blob.outline, shape)) / len(blob.outline)
    return in_sight < IN_SIGHT and blob.area >= (1 - OPENINGS) * signed_area(blob.outline)


def _rough_outline(boundary: Array) -> Outline:
    return Outline.through(simplified(boundary, ROUGH))


def _sides(blob: Blob, pixels: Array, width: float) -> Array | None:
    """The dark sides that a rule of brightness takes in, in the blob's window with a margin."""
    face = float(blob.colour(pixels).mean())
    if blob.at_border or face < DARK:
        return None
    window, mask = blob.with_margin(MARGIN, pixels.shape)
    grey = cv2.cvtColor(pixels[window], cv2.COLOR_RGB2GRAY)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    sides = mask & (grey < DARK_SIDE * face) & (depth < WIDEST_SIDE * width)
    return sides if sides.sum() >= LEAST_SIDE * len(blob.outline) else None


def _top_faces(blob: Blob, sides: Array, cue: Array, width: float) -> list[Blob]:
    """A blob without its sides. They go from `cue` too."""
    window, mask = blob.with_margin(MARGIN, cue.shape)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    # Where a side fades into the background, a thin line has the face's own brightness.
    top = mask - (sides | cv2.dilate(sides, disc(FADE)) & mask & (depth < FADE))
    blurred = cv2.GaussianBlur(255 * top, (0, 0), FADE_BLUR)
    cv2.copyTo(blurred, cv2.dilate(mask, disc(FADE)), cue[window])
    faces = trace(top, cue.shape, (window[1].start, window[0].start))
    return [face for face in faces if face.area > max(DUST * width**2, HAIR * len(face.outline))]


def _figure(
    blob: Blob, pixels: Array, contrast: Array, measure: Callable[[Array], Outline]
) -> Figure:
    colour, surround = blob.colour(pixels), beside(blob.outline, pixels)

    def is_hole(ring: Array) -> bool:
        """A real hole shows the background, unlike ink and glare; an opening is large."""
        area = -signed_area(ring)
        if area < max(PINHOLE * blob.area, 2 * HAIR * len(ring)) or is_ragged(ring):
            return False
        if area > OPENINGS * blob.area:
            return crispness(ring, contrast) > BLURRED
        shows_background = abs(beside(ring, pixels) - surround).max() < SEEN_THROUGH
        return crispness(ring, contrast) > CLEAN_CUT and shows_background

    holes = tuple(measure(ring) for ring in blob.holes if is_hole(ring))
    return Figure(measure(blob.outline), holes, colour, surround, at_border=blob.at_border)


def beside(ring: Array, pixels: Array) -> Array:
    """The median colour a little way out from the material."""
    step = max(3, len(ring) // SURROUND_SAMPLES)
    along = (np.roll(ring, -step, axis=0) - ring)[::step].astype(float)
    reach = min(SURROUND_REACH[0], math.sqrt(abs(signed_area(ring))) / SURROUND_REACH[1])
    outward = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1)[:, None]
    points = off_border((ring[::step] + reach * outward).astype(int), pixels.shape)
    return np.median(pixels[points[:, 1], points[:, 0]] if len(points) else pixels[0], axis=0)
