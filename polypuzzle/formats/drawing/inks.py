"""Which colours of a drawing are cuts.

The colour of the outer outline is one. Others are cuts only if the puzzle needs them.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import groups, near_pairs
from polypuzzle.formats.drawing.outlines import Tolerances, nest, outlines
from polypuzzle.formats.drawing.readings import Aim, Reading, cost, readings
from polypuzzle.formats.drawing.slits import readings_with_slits
from polypuzzle.formats.drawing.strokes import FINE, Stroke, parted
from polypuzzle.geometry import uncrossed
from polypuzzle.model import InputError

MOST_INKS = 4  # of cuts, where there are marks too: a sheet, a border, rows and columns
BALANCED = 0.08  # the most that the areas of frame and pieces differ by, through kerf and play
LETTERING = 0.2  # the share of the outlines under it that lettering covers, at most
HAIRLINE, THICK = 0.08, 0.2  # mm: 0.003 inch, which lasers cut; a line that is drawn to be seen
SPOTS = 30  # on a line, to see whether it runs along others
STRIP = 0.95  # the share of the frame's width or height that a strip spans


def by_colour(lines: Sequence[Stroke], aim: Aim) -> tuple[list[Reading], list[Stroke]]:
    """The readings of the fewest inks that will do, from the outermost in, and the other lines."""
    by_ink = _by_ink(lines := _with_thick_apart(lines))
    if len(by_ink) > 1:
        by_ink = _by_ink(lines := _with_tiles_outlined(lines, next(iter(by_ink.values()))))
    inks, named = list(by_ink), _inks_of_roles(lines)
    if aim == "parts":
        taken = _inks_of_parts(by_ink) | named if len(inks) > 1 else set(inks)
        cuts, marks = parted(lines, lambda line: line.pen.ink in taken)
        return readings_with_slits(cuts), marks
    for count in range(1, min(len(inks), MOST_INKS + 1)):
        taken = {*inks[:count], *named}
        cuts, marks = parted(lines, lambda line, taken=taken: line.pen.ink in taken)
        with suppress(InputError):  # they need the lines of another ink to close
            if marks and _are_marks(marks, cuts, ways := readings(cuts, aim)):
                return ways, marks
    return readings(lines, aim), []


def _with_thick_apart(lines: Sequence[Stroke]) -> Sequence[Stroke]:
    """Many lasers cut hairlines alone, so thick lines within those have an ink of their own."""
    hairs = [line for line in lines if 0 < (line.pen.width or 0) <= HAIRLINE]
    inks = {line.pen.ink for line in hairs}
    thick = {line for line in lines if line.pen.ink in inks and (line.pen.width or 0) >= THICK}
    if not thick or _span(hairs) < _span([*thick]):
        return lines
    return [replace(line, pen=replace(line.pen, thick=line in thick)) for line in lines]


def _by_ink(lines: Sequence[Stroke]) -> dict[str, list[Stroke]]:
    """The outermost ink first, and a stroke before the fill that it runs round."""

    def rank(lines: Sequence[Stroke]) -> tuple[bool, int, bool]:
        return lines[0].pen.width == 0, -round(_span(lines) / FINE), lines[0].pen.filled

    by_ink = defaultdict(list)
    for line in lines:
        by_ink[line.pen.ink].append(line)
    return dict(sorted(by_ink.items(), key=lambda ink: rank(ink[1])))


def _inks_of_parts(by_ink: Mapping[str, Sequence[Stroke]]) -> set[str]:
    """An ink that lies mostly on the parts of the others is engraving, unless named a cut."""
    cuts, parts, open_inks = set[str](), list[shapely.Polygon](), list[str]()
    for ink, lines in by_ink.items():
        if _lie_on(lines, parts):
            if _is_named_apart(lines, [line for cut in cuts for line in by_ink[cut]]):
                cuts.add(ink)
            continue
        try:
            parts += [part for _, part in readings_with_slits(lines)[0].pieces]
            cuts.add(ink)
        except InputError:  # they need the lines of another ink to close, or run over its parts
            open_inks.append(ink)
    return cuts | {ink for ink in open_inks if not _lie_on(by_ink[ink], parts)}


def _lie_on(lines: Sequence[Stroke], parts: Sequence[shapely.Polygon]) -> bool:
    drawn = np.array([shapely.LineString(line.points) for line in lines])
    middles = shapely.line_interpolate_point(drawn, 0.5, normalized=True)
    on_parts = np.unique(shapely.STRtree(parts).query(middles, "dwithin", FINE)[0])
    return bool(shapely.length(drawn[on_parts]).sum() > shapely.length(drawn).sum() / 2)


def _is_named_apart(lines: Sequence[Stroke], cuts: Sequence[Stroke]) -> bool:
    """Whether `lines` have a layer of their own that is named for cutting, as in "inner cuts"."""
    layers = {cut.pen.layers for cut in cuts}
    return all(line.pen.is_named_cut and line.pen.layers not in layers for line in lines)


def _with_tiles_outlined(lines: Sequence[Stroke], outer: Sequence[Stroke]) -> Sequence[Stroke]:
    """Filled pieces under a stroked outline are cuts as well, so they take its ink."""
    pen = outer[0].pen
    if pen.filled:  # the outline may be in several lines, each smaller than a fill
        pen = next((line.pen for line in lines if not line.pen.filled), pen)
    fills = [line for line in lines if line.pen.filled and line.closed and len(line.points) > 3]
    if pen.filled or not fills:
        return lines
    reach, patches = Tolerances(lines).reach, uncrossed(_patches(fills))
    strokes = [shapely.LineString(line.points) for line in lines if line.pen.ink == pen.ink]
    inner, outer_patch = near_pairs(shapely.point_on_surface(patches), patches, 0)
    areas = shapely.area(patches)
    is_tile = ~np.isin(np.arange(len(fills)), inner[areas[inner] < areas[outer_patch]])

    def run_along(points: np.ndarray, others: Sequence[shapely.Geometry]) -> bool:
        near = shapely.STRtree(others).query(points, "dwithin", reach)[0]
        return len(np.unique(near)) == len(points)

    def spots(geometries: Sequence[shapely.Geometry]) -> np.ndarray:
        shares = np.linspace(0, 1, SPOTS)[:, None]
        return shapely.line_interpolate_point(geometries, shares, normalized=True).ravel()

    tiles = patches[is_tile & (areas > 0)]
    whole = shapely.get_parts(shapely.union_all(tiles).buffer(reach / 2, quad_segs=1))
    if not (len(tiles) and run_along(spots(shapely.get_exterior_ring(whole)), strokes)):
        return lines
    on_tiles = spots(strokes)
    on_tiles = on_tiles[np.unique(shapely.STRtree(tiles).query(on_tiles, "within")[0])]
    if not run_along(on_tiles, shapely.boundary(tiles)):
        return lines  # they are a picture, which the strokes cut up
    inks = {line.pen.ink for line in compress(fills, is_tile)}
    ink = partial(replace, colour=pen.colour, filled=False, width=pen.width)
    return [replace(line, pen=ink(line.pen)) if line.pen.ink in inks else line for line in lines]


def _inks_of_roles(lines: Sequence[Stroke]) -> set[str]:
    """A layer named for the frame or the pieces holds cuts, in the ink of its largest line."""
    named = [line for line in lines if line.pen.role]
    named.sort(key=lambda line: math.hypot(*np.ptp(line.points, axis=0)))
    return set({line.pen.role: line.pen.ink for line in named}.values())


def _are_marks(marks: Sequence[Stroke], cuts: Sequence[Stroke], ways: Sequence[Reading]) -> bool:
    best, reach = _best(ways), Tolerances(cuts).reach
    if _is_puzzle(best):
        if _completes(marks, best):
            return False
        # Where it takes two inks to cut out one piece, a third that joins them is a cut too.
        if not (_inks_touch(cuts, reach) and _touch(marks, cuts, reach)):
            return True
    return not _touch(marks, cuts, reach) and _are_lettering(marks, cuts)


def _is_puzzle(reading: Reading) -> bool:
    frame, least = reading.areas
    most = sum(shapely.Polygon(polygon.exterior).area for _, polygon in reading.pieces)
    if len(reading.pieces) < 2 or not least * (1 - BALANCED) < frame < most * (1 + BALANCED):
        return False
    # A jigsaw's rows, without its columns, leave strips that run from wall to wall.
    whole = shapely.total_bounds(reading.frame)
    bounds = shapely.bounds([polygon for _, polygon in reading.pieces])
    spans = np.minimum(bounds[:, 2:], whole[2:]) - np.maximum(bounds[:, :2], whole[:2])
    strips = (spans > STRIP * (whole[2:] - whole[:2])).all(axis=0).any()
    return len(reading.pieces) < 3 or not strips


def _completes(marks: Sequence[Stroke], reading: Reading) -> bool:
    """Whether `marks` outline pieces, or islands, that the frame still has room for."""
    patches = _patches(marks)
    pieces = shapely.STRtree([shapely.Polygon(polygon.exterior) for _, polygon in reading.pieces])
    on_pieces = pieces.query(shapely.point_on_surface(patches), "intersects")[0]
    more = shapely.area(np.delete(patches, on_pieces)).sum()
    room = reading.areas[0] - shapely.area(pieces.geometries).sum()
    return bool(more and abs(room - more) < room / 2)


def _are_lettering(marks: Sequence[Stroke], cuts: Sequence[Stroke]) -> bool:
    """Whether `marks` are small things within outlines, in a file that is only part of a puzzle."""
    found, _ = outlines(cuts, Tolerances(cuts))
    roots = shapely.STRtree([root.polygon for root in nest(found)])
    starts = shapely.points([mark.points[0] for mark in marks])
    within = len(set(roots.query(starts, "within")[0])) == len(marks)
    innermost = [outline.polygon.area for outline in found if not outline.inside]
    slight = shapely.area(_patches(marks)).sum() < LETTERING * sum(innermost)
    if not (within and slight) or len(found) < 2:
        return False  # one outline around them all may be the sheet that they are cut from
    with suppress(InputError):
        return len(innermost) > 1 or not _is_puzzle(_best(readings(marks)))
    return True


def _best(ways: Sequence[Reading]) -> Reading:
    return min(ways, key=lambda way: cost([way]))


def _patches(lines: Sequence[Stroke]) -> np.ndarray:
    rings = [line.points for line in lines if line.closed and len(line.points) > 3]
    return np.array([shapely.Polygon(ring) for ring in rings], object)


def _touch(these: Sequence[Stroke], those: Sequence[Stroke], reach: float) -> bool:
    tree = shapely.STRtree([shapely.LineString(line.points) for line in those])
    return any(len(tree.query(shapely.LineString(line.points), "dwithin", reach)) for line in these)


def _inks_touch(lines: Sequence[Stroke], reach: float) -> bool:
    inks = {line.pen.ink for line in lines}
    sides = (parted(lines, lambda line, ink=ink: line.pen.ink == ink) for ink in inks)
    return any(_touch(these, those, reach) for these, those in sides)


def _span(lines: Sequence[Stroke]) -> float:
    """The diagonal of the largest figure that `lines` make, where they share their ends."""
    ends = np.array([line.points[[0, -1]] for line in lines]).reshape(-1, 2)
    spots, spot = np.unique(np.round(ends / FINE), axis=0, return_inverse=True)
    figure_at = groups(len(spots), spot.reshape(-1, 2).T)
    figures = defaultdict(list)
    for line, figure in zip(lines, figure_at[spot[::2]], strict=True):
        figures[figure].append(line.points)
    return max(math.hypot(*np.ptp(np.vstack(points), axis=0)) for points in figures.values())
