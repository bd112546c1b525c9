"""A tray with its puzzle in it, split along the seams into a frame, pieces and bare floor.

Seams divide the picture into cells. A tray is a cell with a hole that other cells fill.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely

from polypuzzle.vision.picture.blobs import (
    Blob,
    clear_of,
    flood,
    large_patches,
    straightness,
    trace,
    trace_labels,
    typical_area,
)
from polypuzzle.vision.picture.colours import DARK, is_white, same_material
from polypuzzle.vision.picture.figures import Figure, beside
from polypuzzle.vision.picture.ruler import measure
from polypuzzle.vision.picture.segment import FAINT, edge_contrast
from polypuzzle.vision.picture.touching import GRAIN, SEAM_WIDTH, SUSPECT, seam_strength
from polypuzzle.vision.rings import Array, contains, disc, signed_area

SMALLEST_TRAY = 0.05  # of the picture
MARGIN = 0.04  # of a tray's width, around it, in which its frame shows if nothing else does
WIDEST_SEAM = 0.012  # of a tray's width
STEP_DISCOUNT = 3  # a step in brightness counts this much less than a line: it may be a shadow's
BREAK = 2  # pixels; a seam is taken to go on across a break of twice this
TIP = 6  # pixels of a sharp tip that may be lost in the seams around it
SMALLEST_CELL = 0.0003  # of a tray's area
FILLED = 0.7  # the least share of an opening that its cells take up, without the seams
LEAST_OPENING = 0.3  # of the area inside a tray's outer edge
OPEN = 0.4  # of the cells' area: one so large that looks like its surround is an opening
EMPTY = 0.2  # of a thing's area: with so large a hole it is a frame, and no full tray
CUT = 0.5  # the least straightness of a cell that was cut, and not bounded by grain or print
MOSTLY = 0.85  # of the cells, which were cut; and of all in the picture, if they have no frame
MAJORITY = 0.6  # of the cells' area: if so much is of one material, the rest is floor
CHINK = 0.1  # of a typical piece's area: a smaller cell that is dark is a gap
LETTERED = 0.02  # the least share of a cell that lettering takes up
INK = 60  # levels by which lettering differs from its floor
SCREW_HOLE = 0.05  # of a tray's largest hole: a smaller one is no opening
RIM = 0.1  # of a cell's width: the margin in which its seams darken it

FLOOR = "it is taken for the tray's floor"


@dataclass(frozen=True)
class Tray:
    """There is no `frame` if the pieces lie put together on a surface of another colour."""

    frame: Figure | None
    cells: list[Figure]
    outline: Array

    def holds(self, blob: Blob) -> bool:
        return contains(self.outline, blob.inner_point)

    def overlaps(self, figure: Figure) -> bool:
        """Whether a figure that was found in another way is a part of the tray, or all of it."""
        whole, other = (
            shapely.make_valid(shapely.Polygon(r)) for r in (self.outline, figure.outline.corners)
        )
        return bool((whole & other).area > min(whole.area, other.area) / 2)


def find_tray(pixels: Array, things: list[Blob], zoom: float) -> Tray | None:
    """`things` cover the background, in a copy of the picture that is `zoom` times smaller."""
    extent = _extent(things, zoom, pixels.shape)
    if extent is None:
        return None
    (left, top), (right, bottom) = extent
    crop = pixels[top:bottom, left:right]
    width = max(SEAM_WIDTH, round(WIDEST_SEAM * math.sqrt(crop[..., 0].size)) | 1)
    seams = cv2.max(seam_strength(crop, width), edge_contrast(crop) // STEP_DISCOUNT)
    seeds = _seeds(seams)
    if not _filled_cell(trace_labels(seeds)):
        return None
    regions = trace_labels(flood(seams, seeds))
    filled = _filled_cell(regions)
    if filled is None:
        return None
    tray, cells = filled
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    gap = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((width, width), np.uint8))
    is_tray = _is_tray(tray, cells, crop)
    if _is_frame_on(tray, cells, crop):
        return None
    if not (_are_cut(cells) and (is_tray or (_is_alone(things) and _are_assembled(cells, gap)))):
        return None
    # The faces end where the seams begin, half way to their darkest.
    faces = (seeds > 0) | (gap <= np.maximum(cv2.dilate(gap, disc(width / 2)) // 2, FAINT))

    def figure(cell: Blob, holes: list[Array]) -> Figure | None:
        window, mask = cell.with_margin(2 * SEAM_WIDTH, crop.shape)
        offset = (window[1].start, window[0].start)
        mask = cv2.morphologyEx(mask & faces[window], cv2.MORPH_OPEN, disc(1))
        face = max(trace(mask), key=lambda blob: blob.area, default=None)
        if face is None:
            return None
        cue = cv2.GaussianBlur(255 * mask, (0, 0), 1)
        openings = sorted(face.holes, key=signed_area)[: len(holes)]
        outline, *inner = (
            measure(crop[window], cue, ring, TIP) for ring in (face.outline, *openings)
        )
        colours = cell.colour(crop), beside(cell.outline, crop)
        found = Figure(outline, tuple(inner), *colours, at_border=cell.at_border)
        return found.moved(lambda points: points + offset + (left, top))

    floors = [
        cell for cell, is_floor in zip(cells, _floors(tray, cells, crop), strict=True) if is_floor
    ]
    loose = [thing for floor in floors for hole in floor.holes for thing in _within(hole, regions)]
    frame = figure(tray, [hole for hole in tray.holes if _within(hole, cells)])
    figures = [
        replace(found, fault=FLOOR if cell in floors else "")
        for cell in cells + [thing for thing in loose if thing.is_stout]
        if (found := figure(cell, []))
    ]
    if not (frame and frame.holes):
        return None
    outline = max(frame.holes, key=lambda hole: hole.area) if tray.at_border else frame.outline
    return Tray(frame if is_tray else None, figures, outline.corners)


def _extent(things: list[Blob], zoom: float, shape: tuple[int, ...]) -> Array | None:
    """Two corners of the part of the picture in which a tray may lie: around the widest thing."""
    free = [thing for thing in things if not thing.at_border] or things
    widest = max(free, key=lambda thing: thing.mask.size, default=None)
    if widest is None or widest.mask.size * zoom**2 < SMALLEST_TRAY * shape[0] * shape[1]:
        return None
    holes = [-signed_area(hole) / signed_area(widest.outline) for hole in widest.holes]
    if widest.is_stout and max(holes, default=0) > EMPTY:
        return None  # an empty frame
    margin = MARGIN * math.sqrt(widest.mask.size)
    corners = np.array([widest.outline.min(axis=0) - margin, widest.outline.max(axis=0) + margin])
    return (corners * zoom).clip(0, shape[1::-1]).astype(int)


def _seeds(seams: Array) -> Array:
    """A label for each patch that seams keep apart."""
    level = SUSPECT.level(float(np.percentile(seams[::3, ::3], GRAIN)))
    clear = cv2.erode(clear_of(seams > level), disc(BREAK))
    return large_patches(clear, SMALLEST_CELL * seams.size)


def _within(ring: Array, cells: list[Blob]) -> list[Blob]:
    area = abs(signed_area(ring))
    return [c for c in cells if signed_area(c.outline) <= area and contains(ring, c.inner_point)]


def _filled_cell(cells: list[Blob]) -> tuple[Blob, list[Blob]] | None:
    """The innermost cell with large holes that others fill, and those others."""
    for tray in sorted(cells, key=lambda cell: signed_area(cell.outline)):
        largest = -min(map(signed_area, tray.holes), default=0)
        holes = [hole for hole in tray.holes if -signed_area(hole) > SCREW_HOLE * largest]
        room = -sum(map(signed_area, holes))
        if room < LEAST_OPENING * signed_area(tray.outline):
            continue
        inner = [cell for hole in holes for cell in _within(hole, cells)]
        islands = [
            island for cell in inner for hole in cell.holes for island in _within(hole, inner)
        ]
        inner = [cell for cell in inner if cell not in islands]
        covered = sum(signed_area(cell.outline) for cell in inner)
        if len(holes) < max(2, len(inner)) and covered > FILLED * room:
            return tray, inner
    return None


def _are_cut(cells: list[Blob]) -> bool:
    cut = [straightness(cell.outline) > CUT for cell in cells]
    return bool(np.average(cut, weights=[cell.area**0.5 for cell in cells]) > MOSTLY)


def _is_frame_on(surface: Blob, cells: list[Blob], crop: Array) -> bool:
    """Whether the cells are an empty frame, whole or broken up by grain or tape, on a surface."""
    largest = max(cells, key=lambda cell: cell.area)
    opening = max((-signed_area(hole) for hole in largest.holes), default=0)
    if len(cells) < 3:
        return opening > (1 - MOSTLY) * signed_area(largest.outline)
    is_main = largest.area > OPEN * sum(cell.area for cell in cells)
    return is_main and bool(same_material(largest.colour(crop), surface.colour(crop)))


def _is_tray(tray: Blob, cells: list[Blob], crop: Array) -> bool:
    """Unlike a table under pieces that touch, a sheet of paper, or an empty frame."""
    colour, colours = tray.colour(crop), np.array([cell.colour(crop) for cell in cells])
    if tray.at_border:
        kin = same_material(colours, colour)
        share = np.average(kin, weights=[cell.area**0.5 for cell in cells])
        return kin.sum() > 2 and share > MAJORITY
    if len(cells) > 2:
        return True
    floor = max(cells, key=lambda cell: cell.area)
    shows_table = same_material(floor.colour(crop), beside(tray.outline, crop))
    return floor.area > tray.area / 2 and not (shows_table or is_white(colour))


def _is_alone(things: list[Blob]) -> bool:
    boxes = [thing.mask.size for thing in things if thing.is_stout and not thing.at_border] or [1]
    return max(boxes) > MOSTLY * sum(boxes)


def _are_assembled(cells: list[Blob], gap: Array) -> bool:
    """Whether dark lines run between the cells, as they do not between patches of print."""
    x, y = np.vstack([cell.outline for cell in cells]).T
    return len(cells) > 2 and (cv2.dilate(gap, disc(2))[y, x] > FAINT).mean() > MAJORITY


def _floors(tray: Blob, cells: list[Blob], crop: Array) -> Array:
    """Which cells are bare floor: a few of another material, or with lettering, or in a chink."""
    if len(cells) < 3:
        return np.ones(len(cells), bool)
    areas, colours = np.array([c.area for c in cells]), np.array([c.colour(crop) for c in cells])
    kin = same_material(colours[:, None], colours)
    like_frame = same_material(colours, tray.colour(crop))
    for material in (like_frame, kin[(kin @ areas**0.5).argmax()]):
        if np.average(material, weights=areas**0.5) > MAJORITY:
            return ~material
    odd = like_frame | np.array([_ink(cell, crop) > LETTERED for cell in cells])
    if not tray.at_border:
        odd |= same_material(colours, beside(tray.outline, crop))
    chinks = (areas < CHINK * typical_area(list(areas))) & (colours.max(axis=1) < DARK)
    return chinks | odd & (odd.mean() < 1 - MAJORITY)


def _ink(cell: Blob, crop: Array) -> float:
    """The share of a cell, away from its seams, that is far from the cell's colour."""
    inner = cv2.erode(cell.mask, disc(RIM * math.sqrt(cell.area)), borderValue=0) > 0
    far = abs(crop[cell.window][inner] - cell.colour(crop)).max(axis=1) > INK
    return float(far.sum() / max(1, inner.sum()))
