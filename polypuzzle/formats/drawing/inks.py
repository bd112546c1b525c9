"""Which colours of a drawing are cuts.

The colour of the outer outline is one. Others are cuts only if the puzzle needs them.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import groups
from polypuzzle.formats.drawing.outlines import Tolerances, nest, outlines
from polypuzzle.formats.drawing.readings import Reading, cost, readings
from polypuzzle.formats.drawing.strokes import FINE, Stroke, parted
from polypuzzle.model import InputError

MOST_INKS = 4  # of cuts, where there are marks too: a sheet, a border, rows and columns
BALANCED = 0.08  # the most that the areas of frame and pieces differ by, through kerf and play
LETTERING = 0.2  # the share of the outlines under it that lettering covers, at most
STRIP = 0.95  # the share of the frame's width or height that a strip spans


def by_colour(lines: Sequence[Stroke]) -> tuple[list[Reading], list[Stroke]]:
    """The readings of the fewest inks that will do, from the outermost in, and the other lines."""
    by_ink = defaultdict(list)
    for line in lines:
        by_ink[line.pen.ink].append(line)
    inks = sorted(by_ink, key=lambda ink: (by_ink[ink][0].pen.width == 0, -_span(by_ink[ink])))
    named = _inks_of_roles(lines)
    for count in range(1, min(len(inks), MOST_INKS + 1)):
        taken = {*inks[:count], *named}
        cuts, marks = parted(lines, lambda line, taken=taken: line.pen.ink in taken)
        with suppress(InputError):  # they need the lines of another ink to close
            if marks and _are_marks(marks, cuts, ways := readings(cuts)):
                return ways, marks
    return readings(lines), []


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
