"""The things that lie in one picture, measured as polygons, with dust and clutter set aside."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

from polypuzzle.model import MAX_PIECES, InputError
from polypuzzle.vision.blobs import Blob, straightness, trace, typical_area, without_slits
from polypuzzle.vision.colours import alike
from polypuzzle.vision.geometry import (
    Array,
    contains,
    disc,
    edge_lengths,
    norm,
    signed_area,
    simplified,
)
from polypuzzle.vision.polygons import Outline
from polypuzzle.vision.ruler import Copies, measure_closely
from polypuzzle.vision.segment import COLOUR_CUES, DARK, Rule, crispness, edge_contrast, piece_width
from polypuzzle.vision.touching import part_all

DUST = 0.003  # of a typical piece's area
PINHOLE = 0.01  # of its piece's area
HAIR = 2.0  # pixels of area for each pixel of outline; less is a stroke or a crease
RAGGED = 0.35  # straightness below which an outline was not cut
BLURRED = 0.3  # crispness below which an outline is that of a shadow or a stain
OPENINGS = 0.15  # the least share of a frame, or of the picture that it overruns, that is open
CLUTTER_CORNERS = 60  # something at the border with more is not worth measuring
DARK_SIDE = 0.55  # of the top face's brightness


@dataclass(frozen=True, eq=False)
class Figure:
    """A piece, a frame or a silhouette. Parts of one blob share their `group`."""

    outline: Outline
    holes: tuple[Outline, ...]
    colour: Array
    surround: Array
    group: int = 0
    doubtful: bool = False
    at_border: bool = False

    @property
    def area(self) -> float:
        return self.outline.area - self.open_area

    @property
    def open_area(self) -> float:
        return sum(hole.area for hole in self.holes)

    @property
    def centre(self) -> Array:
        return (self.outline.corners.min(axis=0) + self.outline.corners.max(axis=0)) / 2

    def moved(self, move: Callable[[Array], Array]) -> "Figure":
        holes = tuple(hole.moved(move) for hole in self.holes)
        return replace(self, outline=self.outline.moved(move), holes=holes)


@dataclass
class Findings:
    """`remnants` run off the picture; `strangers` are neat shapes that do not match the pieces."""

    pieces: list[Figure] = field(default_factory=list)
    frames: list[Figure] = field(default_factory=list)
    remnants: list[Figure] = field(default_factory=list)
    strangers: list[Figure] = field(default_factory=list)

    def moved(self, move: Callable[[Array], Array]) -> "Findings":
        return Findings(**{k: [f.moved(move) for f in v] for k, v in vars(self).items()})


def find_figures(copies: Copies, rule: Rule, only_at: list[Array] | None = None) -> list[Figure]:
    """What `rule` shows in a picture; with `only_at`, just the blobs around those outlines."""
    pixels = copies.work
    raw = rule.values(pixels)
    cue = rule.calmed(raw)
    blobs = trace(rule.mask(cue))
    if only_at is not None:
        boxes = [_box(ring) for ring in only_at]
        blobs = [b for b in blobs if any(_same_box(_box(b.outline), box) for box in boxes)]
    width = piece_width(blobs)
    contrast = edge_contrast(pixels, 5)
    blobs = [blob for blob in blobs if _is_solid(blob, contrast, width)]
    if len(blobs) > MAX_PIECES:
        raise InputError(f"{len(blobs):,} shapes is past the limit of {MAX_PIECES:,} pieces")
    whole = blobs
    if rule.cue not in COLOUR_CUES:
        blobs = [top for blob in blobs for top in _top_faces(blob, pixels, cue, width)]
    if blobs != whole or cue is not raw:  # only this copy's cue is rid of the sides and the noise
        copies = replace(copies, zoom=1)

    def figure(blob: Blob) -> Figure | None:
        ruler = partial(measure_closely, copies, rule, cue)
        return _figure(without_slits(blob, pixels.shape), pixels, contrast, ruler)

    # Clutter at the border is not worth parting, but a frame that overruns the picture is.
    free = [b for b in blobs if not b.at_border or b.area < (1 - OPENINGS) * signed_area(b.outline)]
    found = [figure(blob) for blob in blobs if blob not in free]
    for group, parting in enumerate(part_all(free, pixels, width)):
        parts = filter(None, map(figure, parting.parts))
        found += [replace(part, group=group, doubtful=parting.doubtful) for part in parts]
    return list(filter(None, found))


def sort_figures(figures: list[Figure], extras: list[Figure], picture_area: float) -> Findings:
    """Roles within one picture. `extras` were seen only by a second rule."""
    free = [figure for figure in figures + extras if not figure.at_border]
    rings = [f for f in free if f.open_area > OPENINGS * f.outline.area]
    solid = [f for f in free if f not in rings]
    largest = max((f.area for f in solid if f not in extras), default=0)
    frames = [f for f in rings if f.open_area > largest]
    frames = [f for f in frames if not any(_lies_in(f, other) for other in frames)] or frames
    if any(f not in extras for f in frames):
        frames = [f for f in frames if f not in extras]
    loose = [f for f in free if f not in frames]
    pieces = _belonging([f for f in loose if f not in extras], [f for f in loose if f in extras])

    remnants = []
    for figure in (f for f in figures if f.at_border):
        # A table around a sheet of paper is no frame: everything lies inside its hole.
        holds = sum(_lies_in(piece, figure) for piece in pieces + frames)
        is_open = figure.open_area > max(largest, OPENINGS / 2 * picture_area)
        if is_open and not frames and holds <= len(pieces) / 2:
            frames.append(figure)
        elif not holds:
            remnants.append(figure)
    return Findings(pieces, frames, remnants, [f for f in loose if f not in pieces])


def _lies_in(figure: Figure, frame: Figure) -> bool:
    return figure is not frame and any(
        hole.area > figure.outline.area and contains(hole.corners, figure.centre)
        for hole in frame.holes
    )


def _belonging(figures: list[Figure], extras: list[Figure]) -> list[Figure]:
    """The figures that are pieces of one set, by their colour, size and outline."""
    if len(figures) < 3:
        return figures
    typical = typical_area([f.area for f in figures])
    main = [f for f in figures if f.area > typical / 4]
    colours, surrounds = np.array([f.colour for f in main]), np.array([f.surround for f in main])
    one_colour = alike(colours[:, None], colours).mean(axis=1).max() > 0.75
    corners = float(np.median([len(f.outline.corners) for f in main]))

    centres = np.array([f.centre for f in main])

    def solitude(figure: Figure) -> float:
        distances = norm(centres - figure.centre)
        return float(distances[distances > 0].min(initial=1e9))

    spacing = np.median([solitude(figure) for figure in main])

    def oddness(figure: Figure) -> int:
        """No one oddity rules a piece out, nor does being both small and set apart."""
        lengths = edge_lengths(figure.outline.corners)
        breadth = 2 * figure.area / lengths.sum()
        return sum(
            weight * bool(is_odd)
            for weight, is_odd in (
                (2, one_colour and alike(figure.colour, colours).mean() < 0.25),
                (2, alike(figure.surround, surrounds).mean() < 0.25),
                (2, len(lengths) > 2 * corners + 2 and lengths.max() < 0.2 * lengths.sum()),
                (2, breadth < lengths.sum() / 100),
                (1, figure.area < typical / 12 or breadth < math.sqrt(typical) / 10),
                (1, figure.area < typical / 35),
                (1, figure.area < typical / 100 and len(lengths) > 3),  # a speck is round
                (1, solitude(figure) > 2.5 * spacing),
                (3 if one_colour else 1, figure in extras),
            )
        )

    return [figure for figure in figures + extras if oddness(figure) < 3]


def _is_solid(blob: Blob, contrast: Array, width: float) -> bool:
    if blob.area < max(DUST * width**2, HAIR * len(blob.outline)):
        return False
    if blob.at_border and blob.holes:
        return True
    inside = _off_border(blob.outline, contrast.shape)
    return (
        len(inside) > 0
        and crispness(inside, contrast) > BLURRED
        and straightness(blob.outline) > RAGGED
    )


def _top_faces(blob: Blob, pixels: Array, cue: Array, width: float) -> list[Blob]:
    """A blob without the dark sides that a rule of brightness takes in. They go from `cue` too."""
    face = float(blob.colour(pixels).mean())
    if blob.at_border or face < DARK:
        return [blob]
    window, mask = blob.with_margin(4, pixels.shape)
    grey = cv2.cvtColor(pixels[window], cv2.COLOR_RGB2GRAY)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    sides = mask & (grey < DARK_SIDE * face) & (depth < 0.2 * width)
    if sides.sum() < len(blob.outline) / 4:
        return [blob]
    # Where a side fades into the background, a thin line has the face's own brightness.
    top = mask - (sides | cv2.dilate(sides, disc(3)) & mask & (depth < 3))
    cv2.copyTo(cv2.GaussianBlur(255 * top, (0, 0), 1.8), cv2.dilate(mask, disc(3)), cue[window])
    faces = trace(top, pixels.shape, (window[1].start, window[0].start))
    return [face for face in faces if face.area > max(DUST * width**2, HAIR * len(face.outline))]


def _figure(
    blob: Blob, pixels: Array, contrast: Array, measure: Callable[[Array], Outline | None]
) -> Figure | None:
    colour, surround = blob.colour(pixels), _beside(blob.outline, pixels)

    def is_hole(ring: Array) -> bool:
        """A real hole shows the background, unlike ink and glare; an opening is large."""
        area = -signed_area(ring)
        if area < max(PINHOLE * blob.area, 2 * HAIR * len(ring)) or straightness(ring) < RAGGED:
            return False
        if area > OPENINGS * blob.area:
            return crispness(ring, contrast) > BLURRED
        return crispness(ring, contrast) > 0.8 and abs(_beside(ring, pixels) - surround).max() < 30

    holes = [measure(ring) for ring in blob.holes if is_hole(ring)]
    if blob.at_border and not holes and len(simplified(blob.outline, 1.5)) > CLUTTER_CORNERS:
        return None
    outline = measure(blob.outline)
    if outline is None:
        return None
    return Figure(outline, tuple(filter(None, holes)), colour, surround, at_border=blob.at_border)


def _beside(ring: Array, pixels: Array) -> Array:
    """The median colour a little way out from the material."""
    step = max(3, len(ring) // 60)
    along = (np.roll(ring, -step, axis=0) - ring)[::step].astype(float)
    reach = min(15, math.sqrt(abs(signed_area(ring))) / 6)
    outward = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1)[:, None]
    points = _off_border((ring[::step] + reach * outward).astype(int), pixels.shape)
    return np.median(pixels[points[:, 1], points[:, 0]] if len(points) else pixels[0], axis=0)


def _off_border(points: Array, shape: tuple[int, ...]) -> Array:
    return points[((points > 0) & (points < np.array(shape[1::-1]) - 1)).all(axis=1)]


def _box(ring: Array) -> Array:
    return np.r_[ring.min(axis=0), ring.max(axis=0)]


def _same_box(first: Array, second: Array) -> bool:
    return bool(abs(first - second).max() < 0.2 * (second[2:] - second[:2]).max())
