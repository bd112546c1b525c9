"""From a blob's ragged boundary to a polygon with sub-pixel corners.

The edge of the top face is measured all the way round, the measured points are cut into straight
runs, a line is fitted to each run, and the corners are where the lines meet.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
import shapely

from polypuzzle.vision.edges import face_edges, follow_cue
from polypuzzle.vision.geometry import (
    Array,
    cross,
    edge_lengths,
    following,
    norm,
    preceding,
    signed_area,
    simplified,
)

# Lengths are in pixels.
CORNER_PRICE = 10  # in squared error, which a new corner must save
BLUNT = 1.3  # times the blur: an edge this short is a corner that blur or scorching has rounded
NICK_RUNS = 3  # the most straight runs in a nick, or in a speck that lies against an edge
BOW = 0.9  # a bend that strays less than this is no corner
BOW_SHARE = 0.004  # the same, of the length, for a lens's distortion


@dataclass(frozen=True, eq=False)
class Outline:
    """`edges[i]` holds the points measured between `corners[i]` and the next corner."""

    corners: Array
    edges: tuple[Array, ...]

    @property
    def area(self) -> float:
        return abs(signed_area(self.corners))

    def moved(self, move: Callable[[Array], Array]) -> "Outline":
        cuts = np.cumsum([len(edge) for edge in self.edges[:-1]])
        return Outline(move(self.corners), tuple(np.split(move(np.vstack(self.edges)), cuts)))

    def refitted(self) -> "Outline":
        """With its corners where lines through the measured points meet. Short edges stay put."""
        ends = zip(self.corners, self.edges, following(self.corners), strict=True)
        lines = [fit_line(edge if len(edge) > 3 else np.array([a, b])) for a, edge, b in ends]
        corners = _meetings(np.array(lines), self.corners)
        return Outline(corners, self.edges) if _is_simple(corners) else self


def measure(pixels: Array, cue: Array, boundary: Array) -> Outline | None:
    """The polygon along a blob's boundary, or None if it has no shape."""
    rough = simplified(boundary, 1.2)
    if len(rough) < 3:
        return None
    points, blur = follow_cue(cue, rough)
    blunt = BLUNT * max(blur, 2)
    corners = _corners(_tidied(_straight_runs(points), blunt))
    outline = _on_face(pixels, corners if _is_simple(corners) else rough)
    # The face's edges are sharper than the cue's, and may show that a corner is not real.
    while True:
        ends = zip(outline.corners, outline.edges, following(outline.corners), strict=True)
        runs = _tidied([np.vstack(run) for run in ends], blunt)
        if len(runs) == len(outline.corners) or not _is_simple(corners := _corners(runs)):
            break
        outline = _on_face(pixels, corners)
    same_way = signed_area(outline.corners) * signed_area(boundary) > 0
    return outline if same_way and _is_simple(outline.corners) else None


def _on_face(pixels: Array, corners: Array) -> Outline:
    edges = tuple(face_edges(pixels, corners))
    return Outline(corners, edges).refitted()


def _is_simple(corners: Array) -> bool:
    return len(corners) > 2 and shapely.Polygon(corners).is_valid


def _straight_runs(points: Array) -> list[Array]:
    """The cut of a closed path into runs with the least squared error plus a price per corner."""
    centred = points - points.mean(axis=0)
    start = int(norm(centred).argmax())  # the farthest point is surely a corner
    points, (x, y) = np.roll(points, -start, axis=0), np.roll(centred, -start, axis=0).T
    sums = np.zeros((6, len(x) + 1))
    np.cumsum([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1, out=sums[:, 1:])

    # Cuts are tried only near where the path bends.
    bends = simplified(points, 0.6)
    nearest = np.abs((bends @ (1, 1j))[:, None] - points @ (1, 1j)).argmin(axis=1)
    spread = (-2, 0, 2) if len(bends) < 60 else (0,)
    cuts = np.unique(np.r_[0, len(x), (nearest[:, None] + spread).ravel()].clip(0, len(x)))
    n, sx, sy, sxx, sxy, syy = sums[:, cuts, None] - sums[:, None, cuts]
    n = np.maximum(n, 1)
    xx, xy, yy = sxx - sx * sx / n, sxy - sx * sy / n, syy - sy * sy / n
    cost = (xx + yy) / 2 - np.sqrt((xx - yy) ** 2 / 4 + xy * xy) + CORNER_PRICE

    best, previous = np.zeros(len(cuts)), [0] * len(cuts)
    for end in range(1, len(cuts)):
        totals = best[:end] + cost[end, :end]
        previous[end] = int(totals.argmin())
        best[end] = totals[previous[end]]
    chosen = [len(cuts) - 1]
    while chosen[-1]:
        chosen.append(previous[chosen[-1]])
    return [points[a:b] for a, b in pairwise(cuts[chosen[::-1]]) if b - a > 1]


def _tidied(runs: list[Array], blunt: float) -> list[Array]:
    """`runs` without the corners that are not real: slight bends, nicks and blunted tips."""
    lines = [fit_line(run) for run in runs]
    while len(runs) > 3:
        flaws = _flaws(runs, np.array(lines), blunt)
        kind, index = map(int, np.unravel_index(flaws.argmin(), flaws.shape))
        if flaws[kind, index] >= 1:
            break
        runs, lines = runs[index:] + runs[:index], lines[index:] + lines[:index]
        if kind == 0:
            del runs[0], lines[0]
        else:
            runs[: kind + 1] = [np.concatenate([runs[0], runs[kind]])]
            lines[: kind + 1] = [fit_line(runs[0])]
    return runs


def _flaws(runs: list[Array], lines: Array, blunt: float) -> Array:
    """A column for each run, with measures that are below 1 where a change is called for.

    Row 0 is for dropping the run as a blunted tip. Row k is for joining it to the k-th run after
    it, across a slight bend or across the nick that lies between.
    """
    starts = _projected(np.array([run[0] for run in runs]), lines)
    ends = _projected(np.array([run[-1] for run in runs]), lines)
    lengths = norm(ends - starts)

    earlier, later = preceding(lines), following(lines)
    before, after = line_distance(ends, earlier), line_distance(starts, later)
    stray = before * after / np.maximum(before + after, 1e-9)  # from the nearer neighbour
    beyond = norm(crossings(earlier, later) - (starts + ends) / 2)
    room = np.minimum(6 * blunt, np.minimum(preceding(lengths), following(lengths)) + 1)
    flaws = [np.maximum.reduce([2 * stray / blunt, lengths / (3 * blunt), beyond / room])]

    next_starts, next_ends, next_lengths, skipped = starts, ends, lengths, np.zeros(len(runs))
    for _ in range(min(NICK_RUNS + 1, len(runs) - 3)):
        next_starts, next_ends = following(next_starts), following(next_ends)
        nick = np.maximum(norm(next_starts - ends) / (4 * blunt), skipped / (10 * blunt))
        flaws.append(np.maximum(_bow(starts, ends, next_starts, next_ends), nick * (skipped > 0)))
        next_lengths = following(next_lengths)
        skipped = skipped + next_lengths
    return np.array(flaws)


def _bow(start: Array, first_end: Array, second_start: Array, end: Array) -> Array:
    """How far two runs are from lying along one line, as a share of what is allowed."""
    chord = end - start
    length = np.maximum(norm(chord), 1e-9)
    stray = np.maximum(*(abs(cross(chord, p - start)) for p in (first_end, second_start))) / length
    onward = ((first_end - start) * (end - second_start)).sum(axis=1) > 0
    return np.where(onward, stray / (BOW + BOW_SHARE * length), np.inf)


def fit_line(points: Array) -> Array:
    """A direction and a point on the line. Stray points count for little."""
    if len(points) > 8:
        points = points[1:-1]
    return cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0.3, 0.01, 0.001).ravel() * 1.0


def _projected(points: Array, lines: Array) -> Array:
    direction, origin = lines[:, :2], lines[:, 2:]
    return origin + direction * ((points - origin) * direction).sum(axis=1, keepdims=True)


def line_distance(points: Array, lines: Array) -> Array:
    return abs(cross(lines[:, :2], points - lines[:, 2:]))


def crossings(first: Array, second: Array) -> Array:
    sine = cross(first[:, :2], second[:, :2])
    along = cross(second[:, 2:] - first[:, 2:], second[:, :2]) / np.where(sine, sine, 1e-9)
    return first[:, 2:] + along[:, None] * first[:, :2]


def _meetings(lines: Array, near: Array) -> Array:
    """Where each line meets the one before. Lines almost in line meet by `near`."""
    before = preceding(lines)
    crossing = crossings(before, lines)
    between = (_projected(near, before) + _projected(near, lines)) / 2
    in_line = abs(cross(before[:, :2], lines[:, :2])) < 0.15
    lengths = edge_lengths(near)
    room = np.minimum(np.minimum(lengths, preceding(lengths)) + 2, np.where(in_line, 15, 40))
    astray = norm(crossing - near) > room
    return np.where(astray[:, None], between, crossing).astype(float)


def _corners(runs: list[Array]) -> Array:
    if len(runs) < 3:
        return np.empty((0, 2))
    starts, ends = np.array([run[0] for run in runs]), np.array([run[-1] for run in runs])
    return _meetings(np.array([fit_line(run) for run in runs]), (starts + preceding(ends)) / 2)
