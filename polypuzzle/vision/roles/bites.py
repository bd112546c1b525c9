"""Dents that print of the background's own colour leaves in the outlines of plain polygons.

No picture tells such a bite from a socket, but the whole puzzle does: a socket needs a tab.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.contours.polygons import Outline
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.lines import meeting
from polypuzzle.vision.rings import Array, edge_lengths, following, norm, preceding, signed_area
from polypuzzle.vision.roles.assigning import Roles

FEWEST_PIECES = 5  # among fewer, a tab may well be missing
SHORT = 0.15  # of a typical piece's width: an edge that is no side of a plain polygon
LONGER = 2  # times that: such an edge counts as short too, next to one that is
FEWEST_EDGES = 3  # short ones in a row, in a bite or a tab; two are a corner of another piece
BULGE = 0.1  # the least area of either, over the square of its mouth; a half disc has 0.39
IN_LINE = 0.01  # of the length of two edges with their gap: how far they stray from one line
FARTHEST_TIP = 2  # times a bite's mouth, from it to the corner that it has taken


def without_bites(roles: Roles) -> Roles:
    """With the bites in printed pieces filled, if no piece and no frame has a tab for one."""
    pieces = [piece for figures in roles.pieces.values() for piece in figures]
    if len(pieces) < FEWEST_PIECES or not any(piece.printed for piece in pieces):
        return roles
    # A frame is measured in its own picture, as if it were cut into as many pieces.
    walls = [
        (opening.outline.corners, _short_edge(openings, len(pieces)))
        for openings in roles.openings.values()
        for opening in openings
    ]
    if any(_has_tab(_positive(ring)[::-1], short) for ring, short in walls):
        return roles
    mended = {}
    for scene, figures in roles.pieces.items():
        short = _short_edge(figures, len(figures))
        if any(_has_tab(figure.outline.corners, short) for figure in figures):
            return roles
        mended[scene] = [_mended(f, short) if f.printed else f for f in figures]
    return replace(roles, pieces=mended)


def _short_edge(figures: list[Figure], pieces: int) -> float:
    return SHORT * math.sqrt(sum(figure.area for figure in figures) / max(1, pieces))


def _positive(ring: Array) -> Array:
    return ring if signed_area(ring) > 0 else ring[::-1]


def _long_edges(ring: Array, short: float) -> Array:
    lengths = edge_lengths(ring)
    beside_short = np.minimum(preceding(lengths), following(lengths)) < short
    return np.flatnonzero(lengths >= np.where(beside_short, LONGER * short, short))


def _rough_stretches(ring: Array, short: float) -> Iterator[tuple[Array, float]]:
    """The indices of each row of short edges between long ones, and how far it bulges outward."""
    long = _long_edges(ring, short)
    for before, after in zip(long, following(long), strict=True):
        stretch = (before + 1 + np.arange((after - before - 1) % len(ring) + 1)) % len(ring)
        if len(stretch) > FEWEST_EDGES:
            points = ring[stretch]
            yield stretch, signed_area(points) / norm(points[-1] - points[0]) ** 2


def _has_tab(ring: Array, short: float) -> bool:
    is_curve = len(_long_edges(ring, short)) < 3
    return is_curve or any(bulge > BULGE for _, bulge in _rough_stretches(ring, short))


def _mended(piece: Figure, short: float) -> Figure:
    ring = piece.outline.corners
    corners = dict(enumerate(ring))
    for stretch, bulge in _rough_stretches(ring, short):
        first, last = stretch[[0, -1]]
        flanks = ring[[first - 1, first, last, (last + 1) % len(ring)]]
        if bulge < -BULGE and (tips := _bridge(*flanks)) is not None:
            corners = {index: corner for index, corner in corners.items() if index not in stretch}
            corners |= zip(stretch.tolist(), tips, strict=False)
    if not 2 < len(corners) < len(ring):
        return piece
    whole = np.array([corners[index] for index in sorted(corners)])
    return replace(piece, outline=Outline.through(whole), bitten=True)


def _bridge(before: Array, start: Array, end: Array, after: Array) -> list[Array] | None:
    """The corners between two edges that are run on: none, or one. None if they do not meet."""
    line = shapely.LineString([before, after])
    if shapely.distance(line, shapely.points([start, end])).max() < IN_LINE * line.length:
        return []
    tip = meeting(before, start, end, after)
    is_ahead = (tip - start) @ (start - before) > 0 and (tip - end) @ (end - after) > 0
    is_near = norm(tip - (start + end) / 2) < FARTHEST_TIP * norm(end - start)
    return [tip] if is_ahead and is_near else None
