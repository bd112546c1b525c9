"""Taking out the corners that noise could explain, growing outlines, and joining them."""

import heapq

import numpy as np
import shapely

from polypuzzle.geometry import without_seams
from polypuzzle.search.geometry.contacts import LONGEST_MITRE
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Loop, Outline, polygons

FLAT = 0.9  # noises: a corner that stands out less than this from its neighbours' line is none
SHORT = 1.7  # noises: a shorter edge is a corner
ROUGH = 0.03  # of a piece's size: more noise than any picture has
SEAM = 1.2  # reaches: the widest gap that is closed when outlines are joined
WHOLE = 0.95  # of the area: with less in the largest part, the shapes fall apart


def _cross(a: complex, b: complex) -> float:
    return (a.conjugate() * b).imag


def _merged(
    before: complex, start: complex, stop: complex, after: complex, noise: float
) -> complex:
    """The one corner that stands for the short edge from `start` to `stop`."""
    middle, sine = (start + stop) / 2, _cross(start - before, after - stop)
    if sine:
        meeting = start + (start - before) * _cross(stop - start, after - stop) / sine
        if abs(meeting - middle) < SHORT * noise:
            return meeting
    return middle


def _height(before: complex, corner: complex, after: complex) -> float:
    """How far a corner lies from the segment between its neighbours."""
    if before == after:
        return abs(corner - before)
    share = ((corner - before) / (after - before)).real
    return abs(corner - before - min(1, max(0, share)) * (after - before))


def simplified(loop: Loop, noise: float) -> Loop:
    """Drop flat corners and merge the ends of short edges, the slightest first."""
    loop, count = list(loop), len(loop)
    before, after = [count - 1, *range(count - 1)], [*range(1, count), 0]

    def weight(i: int) -> tuple[float, bool, int]:
        short = abs(loop[after[i]] - loop[i]) / SHORT
        if short < noise:
            return short / 4, True, i
        return _height(loop[before[i]], loop[i], loop[after[i]]) / FLAT, False, i

    weights = {i: weight(i) for i in range(count)}
    slight = sorted(each for each in weights.values() if each[0] < noise)
    while slight and len(weights) > 3:
        _, is_short, i = least = heapq.heappop(slight)
        if weights.get(i) != least:
            continue
        last, next_ = before[i], after[i]
        if is_short:
            loop[next_] = _merged(loop[last], loop[i], loop[next_], loop[after[next_]], noise)
        after[last], before[next_] = next_, last
        del weights[i]
        for k in (last, next_, after[next_]):
            weights[k] = weight(k)
            if weights[k][0] < noise:
                heapq.heappush(slight, weights[k])
    return [loop[i] for i in weights]


def main_corners(instance: Instance) -> list[Loop]:
    """Those of each piece that no measuring has made."""
    return [simplified(piece[0], ROUGH * instance.piece_size) for piece in instance.pieces]


def grown(loop: Loop, growth: float) -> Loop:
    """Move every edge to its right by `growth`."""
    if not growth:
        return loop
    corners = []
    for before, corner, after in zip(loop[-1:] + loop[:-1], loop, loop[1:] + loop[:1], strict=True):
        into, out = (corner - before) / abs(corner - before), (after - corner) / abs(after - corner)
        mitre = -1j * (into + out) / max(1e-9, 1 + (into.conjugate() * out).real)
        corners.append(corner + growth * mitre / max(1, abs(mitre) / LONGEST_MITRE))
    return corners


def joined(outlines: list[Outline], reach: float, smoothing: float) -> Outline | None:
    """The outline of shapes that lie within `reach` of each other, or None if they fall apart."""
    parts = np.array(without_seams(list(polygons(outlines)), SEAM * reach), dtype=object)
    if shapely.area(parts).max(initial=0) <= WHOLE * shapely.area(parts).sum():
        return None
    rings = shapely.get_rings(shapely.orient_polygons(parts[shapely.area(parts).argmax()]))
    loops = ([complex(*point) for point in ring.coords[:-1]] for ring in rings)
    return [simplified(loop, smoothing) for loop in loops]
