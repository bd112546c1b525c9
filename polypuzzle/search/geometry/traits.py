"""What the corners of the pieces say about how a puzzle was cut."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from polypuzzle.model import Puzzle
from polypuzzle.search.geometry.polygons import Loop, linked
from polypuzzle.search.geometry.settling import typical

BLUNT = math.radians(100), math.radians(175)
REFLEX = math.radians(186)
GENTLE, OFTEN = 0.2, 0.4  # radians of a curve's bend at one corner, and a share of all corners
SAME_LENGTH, FEWEST_TWINS, TWIN_SHARE = 1e-9, 3, 0.08  # among thousands, some are twins by chance
# A curve is told from a polygon among so many pieces, if they have so many corners each. Its chords
# stray from it, and are at most as long as, these shares of a piece's size; they bend by so much.
SOME_PIECES, FEWEST_CURVE_CORNERS, CHORD_ERROR, LONGEST_CHORD, CURVE_BEND = 100, 14, 0.002, 0.4, 0.7
NEARLY_SQUARE = 0.17  # the cosine of 80°
MOSTLY_BLUNT, HARDLY_REFLEX, MOSTLY_SQUARE = 0.55, 0.04, 0.7  # shares of all corners


def corner_angles(loops: Sequence[Loop]) -> np.ndarray:
    corners, after = linked(loops)
    runs = corners[after] - corners
    return np.pi - np.angle(runs[after] * runs.conj())


def are_cut_straight(angles: np.ndarray, frame_angles: np.ndarray) -> bool:
    """A straight cut makes no reflex corner, so the pieces have only those of the frame."""
    return bool(np.sum(angles > REFLEX) <= np.sum(frame_angles > np.pi))


def are_squarish(angles: np.ndarray) -> bool:
    return bool(np.mean(np.abs(np.cos(angles)) < NEARLY_SQUARE) > MOSTLY_SQUARE)


def chord_error(loops: Sequence[Loop]) -> float:
    """How far the chords of curves stray from them, where curves make many of the corners."""
    corners, after = linked(loops)
    runs = corners[after] - corners
    bends, lengths = np.abs(np.angle(runs[after] * runs.conj())), np.abs(runs)
    sagittas = (np.minimum(lengths, lengths[after]) * bends / 8)[bends < GENTLE]
    return typical(sagittas) if len(sagittas) > OFTEN * len(bends) else 0.0


def curved_share(puzzle: Puzzle) -> float:
    """The share of the pieces' outlines that is curved: short chords, with gentle bends between."""
    some = [piece.shape for piece in puzzle.pieces[:: 1 + len(puzzle.pieces) // SOME_PIECES]]
    if sum(len(shape.outline) for shape in some) < FEWEST_CURVE_CORNERS * len(some):
        return 0.0
    polygons = [shape.polygon for shape in some]
    size = math.sqrt(np.mean(shapely.area(polygons)))
    rings = shapely.get_exterior_ring(shapely.simplify(polygons, CHORD_ERROR * size))
    corners, after = linked([[complex(*xy) for xy in ring.coords[1:]] for ring in rings])
    runs = corners[after] - corners
    gentle, lengths = np.abs(np.angle(runs[after] * runs.conj())) < CURVE_BEND, np.abs(runs)
    gentle[after] |= gentle.copy()
    return float(lengths[gentle & (lengths < LONGEST_CHORD * size)].sum() / lengths.sum())


def edge_lengths(loops: Sequence[Loop]) -> np.ndarray:
    corners, after = linked(loops)
    return np.sort(np.abs(corners[after] - corners))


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


def are_cells(angles: np.ndarray) -> bool:
    """Three cells share each corner, so most of their corners are blunt and hardly any reflex."""
    blunt = np.mean((BLUNT[0] < angles) & (angles < BLUNT[1]))
    return bool(blunt > MOSTLY_BLUNT and np.mean(angles > REFLEX) < HARDLY_REFLEX)
