"""From a region's ragged boundary to a polygon with sub-pixel corners.

The edge of the top face is measured all the way round, the measured points are cut into straight
runs, a line is fitted to each run, and the corners are where the lines meet.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely

from polypuzzle.vision.lines import crossings, fit_line, line_distance, projected
from polypuzzle.vision.rings import (
    Array,
    cross,
    edge_lengths,
    following,
    norm,
    preceding,
    signed_area,
    simplified,
    smoothed,
    turns,
)

INTRICATE = 16  # corners; an outline with more is like a jigsaw piece's
# Lengths are in pixels.
CORNER_PRICE = 10  # in squared error, which a new corner must save
# A corner is rounded over this many times the blur, less the one pixel that sampling adds to it.
BLUNT = 1.6
WEAR, WORST_WEAR = 0.005, 4.0  # of an outline's width, and in pixels
SOFT = (2.5, 3.5)  # the blur of a sharp scan, and of a photo
NICK = 1.5  # times that rounding: the depth of a nick
NICK_RUNS = 5  # the most straight runs in a nick, or in a speck that lies against an edge
IN_LINE = 0.15  # the sine of an angle so slight that its corner is ill defined
FARTHEST = (15, 40)  # from its measured place to where lines meet, at such a corner and at others
BOW = 0.9  # a bend that strays less than this is no corner
BOW_SHARE = 0.004  # the same, of the length, for a lens's distortion
GENTLE = 1.3  # radians; a curve cut into straight runs turns less than this between them
SHORT_RUN = 28  # and most of those runs are shorter than this
FEWEST_BENDS = 4  # such turns each way in a curved outline
SLIGHT = 0.75  # radians; most chords of a curve turn less, and half of a blunted right angle more
SAGITTA = 2.0  # a curve that strayed so far from a chord would have been given two
SURELY_CURVED = 30  # such bends, from which no straight runs need be sought
CHORD, CHORD_SHARE = 0.9, 0.004  # how far a curve may be from its chords: in pixels, of its width
JITTER = 1.2  # points of a path, over which its noise is averaged
HAIRLINE = 0.1  # half the width given to a ring where it crosses itself
LONG_RUN, MOSTLY = 0.2, 0.85  # runs this long, of its width, make up this much of a plain polygon
LEAST_BLUR = 1.5  # beyond that of sampling, which even the sharpest picture is taken to have
FEWEST_POINTS = 6  # that show an edge's direction
KINK = 0.6  # by which a path must stray for a cut to be tried there
FEW_KINKS, NEAR_KINK = 60, (-2, 0, 2)  # with so few, there is time to try these points by each
SHORTEST_EDGE = 2  # two corners that are nearer are one
# In widths of a blunted corner.
LONGEST_NICK, NARROW_NICK = 10, 2  # one with so narrow a mouth may be as deep as it is long
LONGEST_BLUNTING, FARTHEST_TIP = 3, 6  # the runs that a tip replaces, and its distance from them
SPUR = 4  # a spur strays from just one of two lines, and counts this many times less


@dataclass(frozen=True, eq=False)
class Outline:
    """`measured[i]` holds the points, if any, between `corners[i]` and the next corner.

    `path` is the boundary as it was seen, where the polygon has tidied its details away.
    """

    corners: Array
    measured: tuple[Array, ...] = ()
    path: Array | None = None

    @classmethod
    def through(cls, corners: Array) -> "Outline":
        """With no measured points but the corners. A ring that crosses itself is gone round."""
        if not _is_simple(corners):
            ring = shapely.LineString(np.vstack([corners, corners[:1]])).buffer(HAIRLINE, 1)
            is_hole = signed_area(corners) < 0
            whole = shapely.orient_polygons(shapely.Polygon(ring.exterior), exterior_cw=is_hole)
            corners = shapely.get_coordinates(whole.simplify(2 * HAIRLINE))[:-1]
        return cls(corners)

    @property
    def edges(self) -> tuple[Array, ...]:
        return self.measured or tuple(np.stack([self.corners, following(self.corners)], axis=1))

    @property
    def area(self) -> float:
        return abs(signed_area(self.corners))

    @property
    def seen(self) -> Array:
        return self.corners if self.path is None else self.path

    def runs(self) -> Iterator[tuple[Array, Array, Array]]:
        """Each edge's first corner, measured points and last corner."""
        return zip(self.corners, self.edges, following(self.corners), strict=True)

    def moved(self, move: Callable[[Array], Array]) -> "Outline":
        cuts = np.cumsum([len(edge) for edge in self.measured[:-1]])
        edges = self.measured and tuple(np.split(move(np.vstack(self.measured)), cuts))
        return Outline(move(self.corners), edges, None if self.path is None else move(self.path))

    def refitted(self) -> "Outline":
        """With its corners where lines through the measured points meet."""
        if not self.measured:
            return self
        lines = []
        for start, points, end in self.runs():
            if len(points) >= FEWEST_POINTS:
                lines.append(fit_line(points))
            else:  # too few to show a direction
                lines.append(np.r_[fit_line(np.array([start, end]))[:2], points.mean(axis=0)])
        crossing, astray = _meetings(np.array(lines), self.corners)
        corners = np.where(astray[:, None], self.corners, crossing)
        return Outline(corners, self.edges) if _is_simple(corners) else self


@dataclass(frozen=True)
class _Slack:
    """The width of a corner that is only blunted, and the bend that is no corner."""

    blunt: float
    bow: float

    @classmethod
    def of(cls, path: Array, blur: float) -> "_Slack":
        # Along a frame's long, soft edges, chips and changes of light stray farther than blur does.
        wear = min(WORST_WEAR, WEAR * abs(signed_area(path)) ** 0.5) * np.interp(blur, SOFT, (0, 1))
        blunt = max(BLUNT * max(blur - 1, LEAST_BLUR), 2 * wear)
        return cls(blunt, max(BOW, wear))


def straighten(
    face: Callable[[Array], list[Array]], path: Array, blur: float, bite: float = 0
) -> Outline:
    """The polygon along a closed path whose edges are `blur` wide.

    `face` measures the true edges of a polygon that lies near them. A `bite` so deep, or less, in
    a plain polygon is an error of the path.
    """
    width = abs(signed_area(path)) ** 0.5
    curve = simplified(smoothed(path, JITTER), max(CHORD, CHORD_SHARE * width))
    if bends(curve) > max(SURELY_CURVED, len(curve) / 2):
        return Outline.through(curve)
    slack = _Slack.of(path, blur)
    runs = _straight_runs(path)
    corners = _corners(_tidied(list(runs), slack))
    if bite > NICK * slack.blunt:
        coarse = replace(slack, blunt=bite / NICK)
        if _is_plain(plain := _corners(_tidied(runs, coarse))):
            corners, slack = plain, coarse
    if _is_curved(corners):
        return Outline.through(curve)
    if not _is_simple(corners):
        corners = Outline.through(simplified(path, slack.blunt)).corners
    outline = _on_face(face, corners)
    # The face's edges are sharper than the cue's, and may show that a corner is not real.
    while True:
        runs = _tidied([np.vstack(run) for run in outline.runs()], slack)
        corners = _corners(runs) if len(runs) < len(outline.corners) else outline.corners
        if len(corners) >= len(outline.corners):
            corners = _without_flattest(outline.corners, slack)
        if len(corners) == len(outline.corners) or not _is_simple(corners):
            break
        outline = _on_face(face, corners)
    if signed_area(outline.corners) * signed_area(path) > 0:
        return replace(outline, path=curve)
    return Outline.through(simplified(path, slack.blunt))  # it was turned inside out


def bends(corners: Array) -> int:
    """How many corners look like points of a curve, as their neighbours do."""
    lengths, angles = edge_lengths(corners), abs(turns(corners))
    slight = (angles < SLIGHT) & (np.minimum(lengths, preceding(lengths)) * angles / 8 < SAGITTA)
    return int((slight & following(slight) & preceding(slight)).sum())


def _is_curved(corners: Array) -> bool:
    """Whether straight runs only stand for curves: most are short, and they bend both ways."""
    if len(corners) <= INTRICATE:
        return False
    angles = turns(corners)
    gentle = angles[abs(angles) < GENTLE]
    both_ways = min((gentle > 0).sum(), (gentle < 0).sum()) >= FEWEST_BENDS
    return bool(both_ways and np.median(edge_lengths(corners)) < SHORT_RUN)


def _is_plain(corners: Array) -> bool:
    """Whether a ring is mostly long edges, unlike a jigsaw piece or a torn one."""
    if not 3 <= len(corners) <= INTRICATE:
        return False
    lengths = edge_lengths(corners)
    is_long = lengths > LONG_RUN * abs(signed_area(corners)) ** 0.5
    return bool(lengths[is_long].sum() > MOSTLY * lengths.sum())


def _without_flattest(corners: Array, slack: _Slack) -> Array:
    """`corners` less the one that lies most nearly in line with its neighbours, if one does."""
    bows = _bow(preceding(corners), corners, corners, following(corners), slack)
    return np.delete(corners, bows.argmin(), axis=0) if bows.min() < 1 else corners


def _on_face(face: Callable[[Array], list[Array]], corners: Array) -> Outline:
    return Outline(corners, tuple(face(corners))).refitted()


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
    kinks = simplified(points, KINK)
    nearest = np.abs((kinks @ (1, 1j))[:, None] - points @ (1, 1j)).argmin(axis=1)
    spread = NEAR_KINK if len(kinks) < FEW_KINKS else (0,)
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


def _tidied(runs: list[Array], slack: _Slack) -> list[Array]:
    """`runs` without the corners that are not real: slight bends, nicks and blunted tips."""
    lines = [fit_line(run) for run in runs]
    while len(runs) > 3:
        flaws = _flaws(runs, np.array(lines), slack)
        skip, join, index = map(int, np.unravel_index(flaws.argmin(), flaws.shape))
        if flaws.min() >= 1:
            break
        runs, lines = runs[index:] + runs[:index], lines[index:] + lines[:index]
        del runs[1 : skip + 1], lines[1 : skip + 1]
        if join:
            runs[:2] = [np.concatenate(runs[:2])]
            lines[:2] = [fit_line(runs[0])]
    return runs


def _flaws(runs: list[Array], lines: Array, slack: _Slack) -> Array:
    """Measures that are below 1 where a change is called for, indexed by [skip, join, run].

    The change drops the `skip` runs after `run`. Its new neighbour then meets it in a sharp corner,
    or, with `join`, is one line with it.
    """
    starts = projected(np.array([run[0] for run in runs]), lines)
    ends = projected(np.array([run[-1] for run in runs]), lines)
    lengths = norm(ends - starts)
    flaws, blunt, skipped, depth = [], slack.blunt, np.zeros(len(runs)), np.zeros(len(runs))
    for skip in range(min(NICK_RUNS + 1, len(runs) - 2)):
        later = (np.arange(len(runs)) + skip + 1) % len(runs)
        gap = norm(starts[later] - ends)
        shallow = np.maximum(depth / (NICK * blunt), gap / (LONGEST_NICK * blunt))
        narrow = np.maximum(gap / (NARROW_NICK * blunt), skipped / (LONGEST_NICK * blunt))
        nick = np.minimum(shallow, narrow) * (skip > 0)
        join = np.maximum(_bow(starts, ends, starts[later], ends[later], slack), nick)

        first, second = line_distance(starts[later], lines), line_distance(ends, lines[later])
        stray = first * second / np.maximum(first + second, 1e-9)  # from the nearer of the two
        beyond = norm(crossings(lines, lines[later]) - (starts[later] + ends) / 2)
        room = np.minimum(FARTHEST_TIP * blunt, np.minimum(lengths, lengths[later]) + 1)
        stray = np.maximum(stray, np.maximum(first, second) / SPUR)
        blunting = skipped / (LONGEST_BLUNTING * blunt)
        tip = np.maximum.reduce([2 * stray / blunt, blunting, beyond / room])

        left, never = len(runs) - skip, np.full(len(runs), np.inf)
        flaws.append([tip if skip else never, join if left > 3 else never])
        skipped = skipped + lengths[later]
        depth = np.maximum.reduce([depth, first, line_distance(ends[later], lines)])
    return np.array(flaws)


def _bow(start: Array, first_end: Array, second_start: Array, end: Array, slack: _Slack) -> Array:
    """How far two runs are from lying along one line, as a share of what is allowed."""
    chord = end - start
    length = np.maximum(norm(chord), 1e-9)
    stray = np.maximum(*(abs(cross(chord, p - start)) for p in (first_end, second_start))) / length
    onward = ((first_end - start) * (end - second_start)).sum(axis=1) > 0
    return np.where(onward, stray / (slack.bow + BOW_SHARE * length), np.inf)


def _meetings(lines: Array, near: Array) -> tuple[Array, Array]:
    """Where each line meets the one before, and whether that is too far from `near` to be so."""
    before, lengths = preceding(lines), edge_lengths(near)
    crossing = crossings(before, lines)
    in_line = abs(cross(before[:, :2], lines[:, :2])) < IN_LINE
    room = np.minimum(np.minimum(lengths, preceding(lengths)) + 2, np.where(in_line, *FARTHEST))
    return crossing, norm(crossing - near) > room


def _corners(runs: list[Array]) -> Array:
    """Where the runs' lines meet. Two that do not meet nearby are joined by a short edge."""
    if len(runs) < 3:
        return np.empty((0, 2))
    lines = np.array([fit_line(run) for run in runs])
    starts = projected(np.array([run[0] for run in runs]), lines)
    ends = preceding(projected(np.array([run[-1] for run in runs]), lines))
    corners, meetings = [], _meetings(lines, (starts + ends) / 2)
    for end, start, crossing, astray in zip(ends, starts, *meetings, strict=True):
        if not astray:
            corners.append(crossing)
        else:
            corners += [end, start] if norm(end - start) > SHORTEST_EDGE else [(end + start) / 2]
    return np.array(corners)
