"""Flaws in the outlines of a jigsaw: bites of print in the background's colour, nicks and fluff.

One die cut all the pieces, so a nook or a kink far sharper than a typical piece has is no cut.
"""

import numpy as np
import shapely

from polypuzzle.vision.rings import Array, resampled, smoothed

NARROW = 0.07  # of a piece's size: the radius of a disc that enters a socket, but not a bite
DEEP = 1.5  # times the square of that radius: the least area of a bite
RARE = 4  # times the largest nook of a typical piece, which a bite exceeds
STEPS = 150  # along an outline, for each length of a piece's size
KINK = 3  # steps to each side, over which a kink is measured
SHARPER = 0.35  # radians by which a kink exceeds the sharpest hollow of a typical piece
WIDEST = 30  # steps to each side of a kink that a bridge may span; a knob is longer
SPAN_PRICE = 0.05  # radians of turning that a bridge must save, for each step that it spans
MOST_BRIDGES = 4  # on one piece


def mended(rings: list[Array], size: float) -> list[Array]:
    """The outlines of pieces that are about `size` across, with their flaws bridged."""
    paths = [resampled(ring, size / STEPS) @ (1, 1j) for ring in _without_bites(rings, size)]
    limit = np.median([_hollows(path).max() for path in paths]) + SHARPER
    for index, path in enumerate(paths):
        for _ in range(MOST_BRIDGES):
            hollows = _hollows(path)
            if hollows.max() < limit:
                break
            paths[index] = path = _bridged(np.roll(path, WIDEST - hollows.argmax()))
    return [np.column_stack([path.real, path.imag]) for path in paths]


def _hollows(path: Array) -> Array:
    """How sharply the path turns away from the material at each point."""
    return -np.angle((np.roll(path, -KINK) - path) * (path - np.roll(path, KINK)).conj())


def _bridged(path: Array) -> Array:
    """With the cubic arc across the kink, at index `WIDEST`, that saves most turning."""
    if len(path) < 4 * WIDEST:
        return path
    headings = smoothed(np.unwrap(np.angle(np.roll(path, -1) - np.roll(path, 1))), 1)
    turned = np.r_[0, abs(np.diff(headings)).cumsum()]
    tangents = np.exp(1j * headings)
    starts, ends = np.ogrid[2 * KINK : WIDEST - 1, WIDEST + 2 : 2 * WIDEST]
    across = path[ends] - path[starts]
    leave, join = (np.angle(across * tangents[at].conj()) for at in (starts, ends))
    bridge = np.maximum(abs(leave - join), 2 * abs(leave + join))  # an arc, or an S
    saved = turned[ends] - turned[starts] - bridge - SPAN_PRICE * (ends - starts)
    row, column = np.unravel_index(saved.argmax(), saved.shape)
    if saved[row, column] <= 0:
        return path
    start, end, length = starts[row, 0], ends[0, column], abs(across[row, column])
    share = np.linspace(0, 1, 2 + round(length / abs(np.diff(path)).mean()))[:-1]
    swing = length * ((1 - share) * tangents[start] - share * tangents[end])
    arc = path[start] + share**2 * (3 - 2 * share) * across[row, column]
    return np.r_[path[:start], arc + share * (1 - share) * swing, path[end:]]


def _without_bites(rings: list[Array], size: float) -> list[Array]:
    radius = NARROW * size
    pieces = [shapely.Polygon(ring) for ring in rings]
    closed = shapely.buffer(shapely.buffer(pieces, radius, quad_segs=4), -radius, quad_segs=4)
    gaps = shapely.buffer(
        shapely.difference(closed, pieces), -0.3, quad_segs=1
    )  # less the hairlines
    nooks = [shapely.get_parts(gap) for gap in gaps]
    usual = np.median([shapely.area(own).max(initial=0) for own in nooks])
    least = max(DEEP * radius**2, RARE * usual)
    filled = list(rings)
    for index, own in enumerate(nooks):
        if bites := [nook.buffer(1) for nook in own if nook.area > least]:
            whole = shapely.orient_polygons(shapely.union_all([pieces[index], *bites]))
            largest = max(shapely.get_parts(whole), key=shapely.area)
            filled[index] = shapely.get_coordinates(largest.exterior)[:-1]
    return filled
