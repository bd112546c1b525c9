"""The styles with curved cuts. A frame is parted by straight cuts, and then each cut is bent."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.generate.cutters import cuts
from polypuzzle.generate.standard import PieceStandard
from polypuzzle.generate.voronoi import pieces_from_cells
from polypuzzle.geometry import thinned

# Lengths are in sides of a square of the mean area, and points are complex.
OBLONG = 1.51  # the most that a jigsaw's cell is longer than it is wide, if that can be had
ASKEW = 0.025  # how far a die's cuts meet from the points of its grid, along each axis
KNOBBED = 0.55  # the shortest cut with room for a knob
HALF_KNOB = np.array([0.2 - 0.025j, 0.085 + 0.015j, 0.08 + 0.1j, 0.125 + 0.19j, 0.075 + 0.265j])
KNOB_TIP = 0.28j
KNOB_SPREAD = 0.005  # the standard deviation of each of those points
SLACK = 0.0012  # between a die's curve and its edges
CRACK_STEP = 0.025  # between the points of a fracture
CRACK_SWING = 0.055  # of a fracture's length: the standard deviation of its widest wave
CRACK_FADING = 1.45  # the power of its frequency by which a wave is smaller
NARROWEST = 0.07  # neck that a curve may leave in a piece
BOLDNESS = (1, 1, 1, 1, 0.85, 0.85, 0.7, 0.7, 0.5, 0.25, 0)  # of a cut, each time it is drawn anew
GRIDS_TRIED = 4  # the best few; a frame that suits none is left to straight cuts
# So that no two knobs are alike, each is drawn evenly from these.
KNOB_LEAN, KNOB_RISE = (-0.2, 0.2), (-0.04, 0.04)  # a slope, and a length
KNOB_PLACE, KNOB_SIZE = (0.44, 0.56), (0.85, 1.1)  # along its cut, and times the usual
BOW = 0.04  # of a cut with no knob: the standard deviation of its middle
SPLINE_POINTS = 200  # along a die's cut, before they are thinned to `SLACK`

Bend = Callable[[float, float, Generator], np.ndarray]  # (length, boldness) to a line from 0 to it
Cut = tuple[int, int]  # the junctions at its ends, the lower first


def jigsaw(standard: PieceStandard, rng: Generator) -> list[shapely.Polygon]:
    """Rows and columns with a knob on every cut. Cells that are spare or poor join a neighbour."""
    return _bent(pieces_from_cells(_grids(standard), standard, rng), _knob, ASKEW, standard, rng)


def shards(standard: PieceStandard, rng: Generator) -> list[shapely.Polygon]:
    """Cracks that wander, each ending on an earlier one."""
    return _bent(cuts(standard, rng), _crack, 0, standard, rng)


def _grids(standard: PieceStandard) -> list[shapely.MultiLineString]:
    """The lines of some grids with enough cells in the frame, those with the fewest spare first."""
    left, top, right, bottom = standard.frame.bounds
    across = (right - left) / standard.side
    found = []
    for columns in range(max(1, int(across / OBLONG**0.5)), math.ceil(across * OBLONG**0.5) + 1):
        fewest = max(1, int(across * (bottom - top) / standard.side / columns))
        for rows in range(fewest, fewest + 3):
            xs, ys = np.linspace(left, right, columns + 1), np.linspace(top, bottom, rows + 1)
            middles = np.meshgrid((xs[1:] + xs[:-1]) / 2, (ys[1:] + ys[:-1]) / 2)
            spare = shapely.contains_xy(standard.frame, *middles).sum() - standard.pieces
            oblong = abs(math.log((xs[1] - left) / (ys[1] - top)))
            lines = [[(x, top - 1), (x, bottom + 1)] for x in xs[1:-1]]
            lines += [[(left - 1, y), (right + 1, y)] for y in ys[1:-1]]
            found.append(((spare < 0, oblong > math.log(OBLONG), abs(spare), oblong), lines))
    return [shapely.MultiLineString(lines) for _, lines in sorted(found)[:GRIDS_TRIED]]


def _knob(length: float, boldness: float, rng: Generator) -> np.ndarray:
    from scipy.interpolate import CubicSpline

    if length < KNOBBED:
        through = np.array([0, length * complex(0.5, boldness * rng.normal(0, BOW)), length])
    else:
        knob = np.r_[-HALF_KNOB.conj(), KNOB_TIP, HALF_KNOB[::-1]]
        knob += KNOB_SPREAD * (rng.normal(size=len(knob)) + 1j * rng.normal(size=len(knob)))
        knob += rng.uniform(*KNOB_LEAN) * knob.imag + 1j * rng.uniform(*KNOB_RISE)
        middle = length * rng.uniform(*KNOB_PLACE)
        size = boldness * min(1, length) * rng.uniform(*KNOB_SIZE)
        through = np.r_[0, middle + size * (knob if rng.integers(2) else knob.conj()), length]
    along = np.r_[0, np.sqrt(abs(np.diff(through))).cumsum()]  # centripetal, which makes no loops
    spline = CubicSpline(along, through, bc_type="natural")
    curve = spline(np.linspace(0, along[-1], SPLINE_POINTS))
    return thinned(np.column_stack([curve.real, curve.imag]), SLACK) @ (1, 1j)


def _crack(length: float, boldness: float, rng: Generator) -> np.ndarray:
    share = np.linspace(0, 1, 2 + int(length / CRACK_STEP))
    waves = np.arange(1, len(share))
    heights = boldness * CRACK_SWING * rng.normal(size=len(waves)) / waves**CRACK_FADING
    return length * (share + 1j * np.sin(np.pi * np.outer(share, waves)) @ heights)


def _bent(
    cells: list[shapely.Polygon], bend: Bend, askew: float, standard: PieceStandard, rng: Generator
) -> list[shapely.Polygon]:
    """`cells` with a curve for each cut. An unsound piece has one of its cuts drawn anew."""
    points, rings = _junctions(cells, standard.epsilon)
    edges = [{(min(e), max(e)) for ring in cell for e in pairwise(ring)} for cell in rings]
    sides: dict[Cut, list[int]] = {}
    for cell, own in enumerate(edges):
        for edge in sorted(own):
            sides.setdefault(edge, []).append(cell)
    drawn = {edge: 0 for edge, beside in sides.items() if len(beside) == 2}
    shifts = askew * standard.side * rng.uniform(-1, 1, points.shape)
    junctions = (points + shifts * ~standard.on_rim(points)[:, None]) @ (1, 1j)

    def line(edge: Cut) -> np.ndarray:
        start, end = junctions[list(edge)]
        if not (boldness := BOLDNESS[drawn.get(edge, -1)]):
            return np.array([start, end])
        length = abs(end - start) / standard.side
        return np.r_[start, start + bend(length, boldness, rng)[1:-1] * (end - start) / length, end]

    def piece(cell: int) -> shapely.Polygon:
        outline, *holes = (
            np.concatenate(
                [lines[a, b][:-1] if a < b else lines[b, a][:0:-1] for a, b in pairwise(ring)]
            )
            .view(float)
            .reshape(-1, 2)
            for ring in rings[cell]
        )
        return shapely.Polygon(outline, holes)

    lines = {edge: line(edge) for edge in sides}
    pieces, unchecked = list(cells), list(range(len(cells)))
    while unchecked:
        cell = unchecked.pop()
        pieces[cell] = piece(cell)
        bent = sorted(edge for edge in edges[cell] if BOLDNESS[drawn.get(edge, -1)])
        if bent and not _is_sound(pieces[cell], cells[cell], NARROWEST * standard.side):
            edge = bent[rng.integers(len(bent))]
            drawn[edge] += 1
            lines[edge] = line(edge)
            unchecked += sides[edge]
    return pieces


def _junctions(
    cells: list[shapely.Polygon], epsilon: float
) -> tuple[np.ndarray, list[list[list[int]]]]:
    """All corners, and each cell's closed rings as indices of all the corners that they pass."""
    points = np.unique(shapely.get_coordinates(cells), axis=0)
    tree = shapely.STRtree(shapely.points(points))
    first = np.arange(len(points))
    np.minimum.at(first, *tree.query(tree.geometries, "dwithin", epsilon))

    def passed(ring: shapely.LinearRing) -> list[int]:
        near = np.unique(first[tree.query(ring, "dwithin", epsilon)])
        order = near[shapely.line_locate_point(ring, tree.geometries[near]).argsort()].tolist()
        return [*order, order[0]]

    return points, [list(map(passed, shapely.get_rings(cell))) for cell in cells]


def _is_sound(piece: shapely.Polygon, straight: shapely.Polygon, neck: float) -> bool:
    """Whether it is a polygon with no more narrow necks than it had with straight cuts."""
    if not piece.is_valid or piece.exterior.is_ccw != straight.exterior.is_ccw:
        return False
    cores = shapely.buffer([piece, straight], -neck / 2, quad_segs=1)
    now, before = shapely.get_num_geometries(cores)
    return bool(now <= before and piece.area > straight.area / 2)
