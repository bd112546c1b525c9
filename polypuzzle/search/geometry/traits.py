"""What the corners of the pieces say about how a puzzle was cut."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.model import Puzzle
from polypuzzle.prints import are_printed
from polypuzzle.search.geometry.polygons import Loop, linked

BLUNT = math.radians(100), math.radians(175)
REFLEX = math.radians(186)
GENTLE, OFTEN = 0.2, 0.4  # radians of a curve's bend at one corner, and a share of all corners
SAME_LENGTH, FEWEST_TWINS, TWIN_SHARE = 1e-9, 3, 0.08  # among thousands, some are twins by chance
# A curve is told from a polygon among so many pieces, if they have so many corners each. Its chords
# stray from it, and are at most as long as, these shares of a piece's size; they bend by so much.
SOME_PIECES, FEWEST_CURVE_CORNERS, CHORD_ERROR, LONGEST_CHORD, CURVE_BEND = 100, 14, 0.002, 0.4, 0.7
CURVED = 0.2  # the mean share of an outline that must be curved cuts
MOST_SKEW = 1.5  # of the mean area of curved pieces over the median
ASSEMBLED = 10  # times the usual area: the outline of such a part may be all rim
NEARLY_SQUARE = 0.17  # the cosine of 80°
MOSTLY_BLUNT, HARDLY_REFLEX, MOSTLY_SQUARE = 0.55, 0.04, 0.7  # shares of all corners


def corner_angles(loops: Sequence[Loop]) -> np.ndarray:
    corners, after = linked(loops)
    runs = corners[after] - corners
    return np.pi - np.angle(runs[after] * runs.conj())


class Cutting(NamedTuple):
    cells: bool  # three share each corner, so most corners are blunt and hardly any reflex
    squarish: bool
    straight_cuts: bool  # they make no reflex corner, so the pieces have only those of the frame


def cutting_of(pieces: Sequence[Loop], frame: Sequence[Loop]) -> Cutting:
    angles = corner_angles(pieces)
    blunt, reflex = (BLUNT[0] < angles) & (angles < BLUNT[1]), angles > REFLEX
    return Cutting(
        cells=bool(blunt.mean() > MOSTLY_BLUNT and reflex.mean() < HARDLY_REFLEX),
        squarish=bool(np.mean(np.abs(np.cos(angles)) < NEARLY_SQUARE) > MOSTLY_SQUARE),
        straight_cuts=bool(reflex.sum() <= np.sum(corner_angles(frame) > np.pi)),
    )


def chord_error(loops: Sequence[Loop]) -> float:
    """How far the chords of curves stray from them, where curves make many of the corners."""
    corners, after = linked(loops)
    runs = corners[after] - corners
    bends, lengths = np.abs(np.angle(runs[after] * runs.conj())), np.abs(runs)
    sagittas = (np.minimum(lengths, lengths[after]) * bends / 8)[bends < GENTLE]
    return float(np.quantile(sagittas, 0.75)) if len(sagittas) > OFTEN * len(bends) else 0.0


def curved_size(areas: Sequence[float]) -> float:
    """That of one curved piece, though another may be many that are assembled."""
    return math.sqrt(min(sum(areas) / len(areas), MOST_SKEW * median_low(areas)))


def is_curved(puzzle: Puzzle) -> bool:
    """Whether the cuts are curves: short chords, with gentle bends between.

    Half of a curved cut is hollow, so twice that is counted. A round rim makes no puzzle curved.
    """
    some = [piece.shape for piece in puzzle.pieces[:: 1 + len(puzzle.pieces) // SOME_PIECES]]
    if not some or sum(len(shape.outline) for shape in some) < FEWEST_CURVE_CORNERS * len(some):
        return False
    polygons = np.array([shape.polygon for shape in some])
    areas = shapely.area(polygons)
    size = curved_size(areas.tolist())
    polygons = polygons[areas < ASSEMBLED * size**2]
    rings = shapely.get_exterior_ring(shapely.simplify(polygons, CHORD_ERROR * size))
    corners, after = linked(
        [(shapely.get_coordinates(ring)[1:] @ (1, 1j)).tolist() for ring in rings]
    )
    runs = corners[after] - corners
    bends, lengths = np.angle(runs[after] * runs.conj()), np.abs(runs)
    chords, hollow = lengths * (lengths < LONGEST_CHORD * size), (bends > -CURVE_BEND) & (bends < 0)
    piece = np.arange(len(rings)).repeat(shapely.get_num_coordinates(rings) - 1)
    curved = np.bincount(piece, (chords + chords[after]) * hollow)
    return bool(np.mean(curved / np.bincount(piece, lengths)) >= CURVED)


def is_printed(puzzle: Puzzle) -> bool:
    """Whether the pieces bear a print. Only those that do are read with an inner one."""
    some = puzzle.pieces[:: 1 + len(puzzle.pieces) // SOME_PIECES]
    return any(each.inner_print for each in some) or are_printed(each.edge_print for each in some)


def have_twin_edges(loops: Sequence[Loop]) -> bool:
    """Whether many edges have one mate, in a piece of another shape, that is exactly as long."""
    corners, after = linked(loops)
    lengths, sizes = np.abs(corners[after] - corners), [*map(len, loops)]
    perimeters = np.bincount(np.arange(len(loops)).repeat(sizes), lengths).repeat(sizes)
    order = lengths.argsort()
    same = np.diff(lengths[order], prepend=-1, append=np.inf) < SAME_LENGTH
    lone = same[1:-1] & ~same[:-2] & ~same[2:]
    twins = lone & (np.abs(np.diff(perimeters[order])) > SAME_LENGTH)
    return bool(twins.sum() >= max(FEWEST_TWINS, TWIN_SHARE * len(lengths)))
