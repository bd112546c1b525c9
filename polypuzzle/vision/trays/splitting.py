"""A tray with its puzzle in it, split along the seams into a frame, pieces and bare floor.

Seams divide the picture into cells. A tray is a cell with a hole that other cells fill.
"""

import math
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np
import shapely

from polypuzzle.vision.colours import is_white, same_material
from polypuzzle.vision.contours.ruler import measure
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.rings import (
    Array,
    contains,
    disc,
    outward,
    resampled,
    sample_across,
    signed_area,
    smoothed,
)
from polypuzzle.vision.segment.looks import CLEAR, Look
from polypuzzle.vision.segment.regions import boundaries, large_patches, typical_area
from polypuzzle.vision.trays.cells import (
    THROUGH_GRAIN,
    Cell,
    cells_of,
    flood,
    is_grained,
    seam_strength,
    seams_through_grain,
    seeds_between,
)

SMALLEST_TRAY = 0.05  # of the picture
MARGIN = 0.04  # of a tray's width, around it, in which its frame shows if nothing else does
WIDEST_SEAM = 7, 0.012  # in pixels, or of a tray's width if that is more
FAINT = 10  # levels; a weaker line is shading or noise
DARK = 70  # levels
FLAT = 3  # levels by which one colour of a diagram varies
BESIDE = 15  # pixels from a cell, past its shadow
TIP = 6  # pixels of a sharp tip that may be lost in the seams around it
FILLED = 0.7  # the least share of an opening that its cells take up, without the seams
LEAST_OPENING = 0.3  # of the area inside a tray's outer edge
OPEN = 0.4  # of the cells' area: one so large that looks like its surround is an opening
EMPTY = 0.2  # of a thing's area: with so large a hole it is a frame, and no full tray
CUT = 0.5  # the least straightness of a cell that was cut, and not bounded by grain or print
MOSTLY = 0.85  # of the cells, which were cut; and of all in the picture, if they have no frame
MAJORITY = 0.6  # of the cells' area: if so much is of one material, the rest is floor
CHINK = 0.1  # of a typical piece's area: a smaller cell that is dark is a gap
LETTERED = 0.02  # the least share of a cell that lettering takes up
VENEER = 0.2  # the least share of a wooden cell in which its grain shows
INK = 60  # levels by which lettering differs from its floor
SCREW_HOLE = 0.05  # of a tray's largest hole: a smaller one is no opening
RIM = 0.1  # of a cell's width: the margin in which its seams darken it
SHADE_REACH = 3  # widths of a seam: shade lies within half of this from one
DEEPEST = 0.6  # of the light: where more is lacking there is a gap, and no shade
AS_BRIGHT = 0.7  # the least ratio of two faces of one material
WALLS = 8  # ways in which the walls of a rim may face
SHADED = 80  # the percentile of a cell's edge that counts, as a lamp shades only some of it
SUNKEN = 0.02, 6  # more shade than the usual cell has: at least, and times what they differ by

FLOOR = "it is taken for the tray's floor"


@dataclass(frozen=True)
class Tray:
    """There is no `frame` if the pieces lie put together on a surface of another colour."""

    frame: Figure | None
    cells: list[Figure]
    outline: Array

    def overlaps(self, figure: Figure) -> bool:
        """Whether a figure that was found in another way is a part of the tray, or all of it."""
        whole, other = (
            shapely.make_valid(shapely.Polygon(r)) for r in (self.outline, figure.outline.corners)
        )
        return bool((whole & other).area > min(whole.area, other.area) / 2)


def find_tray(pixels: Array, look: Look) -> Tray | None:
    """`look` is the network's at the same picture, and shows where a tray might lie."""
    look = look.under or look
    covered = cv2.morphologyEx((look.labels > 0).view(np.uint8), cv2.MORPH_CLOSE, disc(2))
    things = cells_of(large_patches(covered, 1))
    extent = _extent(things, len(pixels) / len(covered), pixels.shape)
    tray = None if extent is None else _tray_in(pixels, extent, _is_alone(things))
    is_all = all(piece.at_border for piece in look.pieces)
    is_all |= any(piece.area > covered.size / 2 for piece in look.pieces) and not look.are_plain
    if not tray and (is_all or look.clarity < CLEAR):
        # If the tray fills the picture, its pieces were taken for the table.
        return _tray_in(pixels, np.array([(0, 0), pixels.shape[1::-1]]), is_alone=is_all)
    return tray


def _tray_in(pixels: Array, extent: Array, is_alone: bool) -> Tray | None:
    (left, top), (right, bottom) = extent
    crop = pixels[top:bottom, left:right]
    width = max(WIDEST_SEAM[0], round(WIDEST_SEAM[1] * math.sqrt(crop[..., 0].size)) | 1)
    seams = seam_strength(crop, width)
    seeds = seeds_between(seams)
    count = _count(seeds)
    if is_grained(seams):
        through = seams_through_grain(crop, seams)
        if (more := _count(others := seeds_between(through, THROUGH_GRAIN))) > count:
            seams, seeds, count = through, others, more
    if not count:
        return None
    regions = cells_of(flood(seams, seeds), margin=2 * WIDEST_SEAM[0])
    filled = _filled_cell(regions)
    if filled is None:
        return None
    tray, cells = filled
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    gap = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((width, width), np.uint8))
    is_tray = _is_tray(tray, cells, crop)
    if _is_frame_on(tray, cells, crop):
        return None
    if not (_are_cut(cells) and (is_tray or (is_alone and _are_assembled(cells, gap, crop)))):
        return None
    # The faces end where the seams begin, half way to their darkest.
    faces = (seeds > 0) | (gap <= np.maximum(cv2.dilate(gap, disc(width / 2)) // 2, FAINT))

    def figure(cell: Cell, holes: list[Array]) -> Figure | None:
        window = cell.window
        offset = (window[1].start, window[0].start)
        mask = cv2.morphologyEx(cell.mask & faces[window], cv2.MORPH_OPEN, disc(1))
        if not (rings := boundaries(mask)) or signed_area(rings[0]) < TIP**2:
            return None
        cue = cv2.GaussianBlur(255 * mask, (0, 0), 1)
        openings = sorted(rings[1:], key=signed_area)[: len(holes)]
        outline, *inner = (measure(crop[window], cue, ring, TIP) for ring in (rings[0], *openings))
        colours = cell.colour(crop), _beside(cell.outline, crop)
        found = Figure(outline, tuple(inner), *colours, at_border=cell.at_border)
        return found.moved(lambda points: points + offset + (left, top))

    is_floor = _floors(tray, cells, crop) | _are_sunken(tray, cells, grey, width)
    floors = list(compress(cells, is_floor))
    if any(thing.is_stout for f in floors for hole in f.holes for thing in _within(hole, regions)):
        return None  # loose pieces in a frame, which the network reads better
    frame = figure(tray, [hole for hole in tray.holes if _within(hole, cells)])
    figures = [
        replace(found, fault=FLOOR if cell in floors else "")
        for cell in cells
        if (found := figure(cell, []))
    ]
    if not (frame and frame.holes):
        return None
    if len(frame.holes) > max(1, (len(cells) - len(floors)) / 2):
        return None  # the table, round loose pieces that lie close
    outline = max(frame.holes, key=lambda hole: hole.area) if tray.at_border else frame.outline
    return Tray(frame if is_tray else None, figures, outline.corners)


def _count(seeds: Array) -> int:
    """Of the cells that fill a tray."""
    filled = _filled_cell(cells_of(seeds))
    return len(filled[1]) if filled else 0


def _extent(things: list[Cell], zoom: float, shape: tuple[int, ...]) -> Array | None:
    """Two corners of the part of the picture in which a tray may lie: around the widest thing."""
    large = [t for t in things if t.mask.size * zoom**2 >= SMALLEST_TRAY * shape[0] * shape[1]]
    free = [thing for thing in large if not thing.at_border] or large
    widest = max(free, key=lambda thing: thing.mask.size, default=None)
    if widest is None:
        return None
    holes = [-signed_area(hole) / signed_area(widest.outline) for hole in widest.holes]
    if widest.is_stout and max(holes, default=0) > EMPTY:
        return None  # an empty frame
    margin = MARGIN * math.sqrt(widest.mask.size)
    corners = np.array([widest.outline.min(axis=0) - margin, widest.outline.max(axis=0) + margin])
    return (corners * zoom).clip(0, shape[1::-1]).astype(int)


def _within(ring: Array, cells: list[Cell]) -> list[Cell]:
    area = abs(signed_area(ring))
    return [c for c in cells if signed_area(c.outline) <= area and contains(ring, c.inner_point)]


def _filled_cell(cells: list[Cell]) -> tuple[Cell, list[Cell]] | None:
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


def _are_cut(cells: list[Cell]) -> bool:
    cut = [cell.straightness > CUT for cell in cells]
    return bool(np.average(cut, weights=[cell.area**0.5 for cell in cells]) > MOSTLY)


def _is_frame_on(surface: Cell, cells: list[Cell], crop: Array) -> bool:
    """Whether the cells are an empty frame, whole or broken up by grain or tape, on a surface."""
    largest = max(cells, key=lambda cell: cell.area)
    opening = max((-signed_area(hole) for hole in largest.holes), default=0)
    if len(cells) < 3:
        return opening > (1 - MOSTLY) * signed_area(largest.outline)
    is_main = largest.area > OPEN * sum(cell.area for cell in cells)
    return is_main and bool(same_material(largest.colour(crop), surface.colour(crop)))


def _is_tray(tray: Cell, cells: list[Cell], crop: Array) -> bool:
    """Unlike a table under pieces that touch, a sheet of paper, or an empty frame."""
    colour, colours = tray.colour(crop), np.array([cell.colour(crop) for cell in cells])
    if tray.at_border:
        kin = same_material(colours, colour)
        share = np.average(kin, weights=[cell.area**0.5 for cell in cells])
        return kin.sum() > 2 and share > MAJORITY
    if len(cells) > 2:
        return True
    floor = max(cells, key=lambda cell: cell.area)
    shows_table = same_material(floor.colour(crop), _beside(tray.outline, crop))
    return floor.area > tray.area / 2 and not (shows_table or is_white(colour))


def _is_alone(things: list[Cell]) -> bool:
    boxes = [thing.mask.size for thing in things if thing.is_stout and not thing.at_border] or [1]
    return max(boxes) > MOSTLY * sum(boxes)


def _are_assembled(cells: list[Cell], gap: Array, crop: Array) -> bool:
    """Whether dark lines run between the cells or each is one flat colour, unlike print."""
    x, y = np.vstack([cell.outline for cell in cells]).T
    is_lined = (cv2.dilate(gap, disc(2))[y, x] > FAINT).mean() > MAJORITY
    is_flat = all(_ink(cell, crop, FLAT) < LETTERED for cell in cells)
    return len(cells) > 2 and (is_lined or is_flat)


def _floors(tray: Cell, cells: list[Cell], crop: Array) -> Array:
    """Which cells are bare floor: a few of another material, or with lettering, or in a chink."""
    if len(cells) < 3:
        return np.ones(len(cells), bool)
    areas, colours = np.array([c.area for c in cells]), np.array([c.colour(crop) for c in cells])
    kin = same_material(colours[:, None], colours)
    like_frame = same_material(colours, tray.colour(crop))
    for material in (like_frame, kin[(kin @ areas**0.5).argmax()]):
        if np.average(material, weights=areas**0.5) > MAJORITY:
            return ~material
    # Among painted pieces the frame's own wood is floor, but among veneers it is one more.
    is_painted = np.median([_ink(cell, crop, FAINT) for cell in cells]) < VENEER
    odd = like_frame & is_painted | np.array([_ink(cell, crop, INK) > LETTERED for cell in cells])
    if not tray.at_border:
        odd |= same_material(colours, _beside(tray.outline, crop))
    chinks = (areas < CHINK * typical_area(list(areas))) & (colours.max(axis=1) < DARK)
    return chinks | odd & (odd.mean() < 1 - MAJORITY)


def _are_sunken(tray: Cell, cells: list[Cell], grey: Array, seam: int) -> Array:
    """Which cells lie in the shade of what is round them, as floor of any colour does.

    Scorching darkens both sides of a seam alike, and a high rim all that lies along one wall.
    """
    rings = [smoothed(cell.outline, seam / 2) for cell in cells]
    points, normals = np.vstack(rings), np.vstack(list(map(outward, rings)))
    shade = _shade_within(grey, points, normals, seam)
    rim = shapely.multilinestrings([shapely.LinearRing(hole) for hole in tray.holes])
    shapely.prepare(rim)
    walls = np.rint(np.angle(normals @ (1, 1j)) / math.tau * WALLS) % WALLS
    walls[~shapely.dwithin(rim, shapely.points(points), seam)] = -1
    for wall in range(WALLS):
        shade[walls == wall] -= np.median(shade[walls == wall].tolist() or 0)
    own = np.split(shade, np.cumsum(list(map(len, rings)))[:-1])
    shades = np.array([np.percentile(smoothed(each, seam), SHADED) for each in own])
    shades -= np.median(shades)
    is_shaded = shades > SUNKEN[0] + SUNKEN[1] * np.median(abs(shades))
    return is_shaded & [cell.is_stout for cell in cells]


def _shade_within(grey: Array, points: Array, normals: Array, seam: int) -> Array:
    """How much more of the light is lacking just inside a seam than outside it.

    Between two colours there is no telling, as the darker is blurred into the other.
    """
    depths = np.arange(2, SHADE_REACH * seam)
    levels = 1 + np.array([sample_across(grey, points, way * normals, depths) for way in (-1, 1)])
    near, far = np.array_split(levels, 2, axis=2)
    light = np.median(far, axis=2)
    dimmed = 1 - near / light[..., None]
    inner, outer = (dimmed * (dimmed < DEEPEST)).mean(axis=2)
    return (inner - outer) * (light.min(axis=0) > AS_BRIGHT * light.max(axis=0))


def _ink(cell: Cell, crop: Array, levels: int) -> float:
    """The share of a cell, away from its seams, that is far from the cell's colour."""
    inner = cv2.erode(cell.mask, disc(RIM * math.sqrt(cell.area)), borderValue=0) > 0
    far = abs(crop[cell.window][inner] - cell.colour(crop)).max(axis=1) > levels
    return float(far.sum() / max(1, inner.sum()))


def _beside(ring: Array, crop: Array) -> Array:
    """The median colour a little way out from a cell."""
    points = resampled(ring.astype(float), BESIDE)
    return np.median(sample_across(crop, points, outward(points), np.array([BESIDE])), axis=(0, 1))
