"""From the noisy points of an edge to an outline: smooth arcs and lines between sharp corners."""

from itertools import pairwise

import numpy as np
from scipy.linalg import solveh_banded

from polypuzzle.geometry import chords
from polypuzzle.vision.lines import crossings, fit_line, line_distance
from polypuzzle.vision.rings import Array, norm, smoothed

# Lengths are in pixels, and the points of a path are about one apart.
SMOOTHING = (1.5, 0.015)  # the least length over which noise is averaged, and its share of a piece
BLUNT = (3, 0.015)  # the same for the length, to each side, over which a corner is rounded
SHARP = 0.9  # radians that a corner turns at least
ABRUPT = 0.35  # of that turn: the most by which a corner's sides go on turning, either way
FARTHEST_TIP = (1.2, 2.4), (0.5, 1.5)  # turns, and how many such lengths blur takes off their tips
ROUNDED_TRUST, TIP_TRUST = 0.01, 100  # the weights of a corner's rounded points, and of its tip
STRAY = 0.5  # a point so far from the curve counts half
STRAIGHT = (0.5, 0.002)  # an arc that strays less is a line: in pixels, and of its length
THIRD_DIFFERENCE = np.array([-1.0, 3, -3, 1])  # penalised in place of bending, which would shrink
RUN_UP = 8  # times the smoothing: how far the smoother feels the ends of a line
REWEIGHTINGS = 3
SLACK = (0.12, 0.0007)  # between a curve and its stored edges: at least, and of a piece's size


def faired(path: Array, size: float) -> Array:
    """The outline along the closed path round a piece that is `size` across."""
    slack = max(SLACK[0], SLACK[1] * size)
    smoothing = max(SMOOTHING[0], SMOOTHING[1] * size)
    blunt = round(max(BLUNT[0], BLUNT[1] * size))
    corners = _corners(path, blunt)
    if not corners:
        margin = round(RUN_UP * smoothing)
        around = np.arange(-margin, len(path) + margin + 1) % len(path)
        ring = _smooth(path[around], np.ones(len(around)), smoothing)[margin:-margin]
        return chords(ring, slack)[:-1]
    arcs = []
    for (start, first), (end, last) in pairwise([*corners, corners[0]]):
        count = (end - start - 1) % len(path) + 1
        steps = np.arange(count + 1)
        points, trust = path[(start + steps) % len(path)], np.ones(count + 1)
        trust[(steps < blunt) | (steps > count - blunt)] = ROUNDED_TRUST
        points[[0, -1]], trust[[0, -1]] = (first, last), TIP_TRUST
        arc = _smooth(points, trust, smoothing)
        arc[[0, -1]] = first, last
        arcs.append(arc[:1] if _is_straight(arc) else chords(arc, slack)[:-1])
    return np.vstack(arcs)


def _corners(path: Array, blunt: int) -> list[tuple[int, Array]]:
    """Where along the path each corner is, and the point at which its two sides would meet."""
    points = smoothed(path, 1) @ (1, 1j)

    def turn(near: int, far: int) -> Array:
        after = np.roll(points, -far) - np.roll(points, -near)
        before = np.roll(points, near) - np.roll(points, far)
        return abs(np.angle(after * before.conj()))

    close, wide = turn(0, 2 * blunt), turn(2 * blunt, 4 * blunt)
    sides = turn(blunt // 2, 2 * blunt)
    candidates = np.flatnonzero((sides > SHARP) & (abs(wide - sides) < ABRUPT * sides))
    corners, taken = [], np.zeros(len(path), bool)
    for index in candidates[np.argsort(-close[candidates])]:
        around = (index + np.arange(-3 * blunt, 3 * blunt + 1)) % len(path)
        if taken[index] or close[index] < close[around].max():
            continue
        taken[around] = True
        before, after = (
            fit_line(path[side])[None] for side in (around[: 2 * blunt + 1], around[4 * blunt :])
        )
        tip = crossings(before, after)[0]
        if norm(tip - path[index]) < blunt * np.interp(sides[index], *FARTHEST_TIP):
            corners.append((int(index), tip))
    return sorted(corners, key=lambda corner: corner[0])


def _smooth(points: Array, weights: Array, length: float) -> Array:
    """Whittaker's smoother, run again with less weight on the points that stray."""
    count, order = len(points), len(THIRD_DIFFERENCE) - 1
    penalty = np.zeros((order + 1, count))
    for band in range(order + 1):
        products = THIRD_DIFFERENCE[band:] * THIRD_DIFFERENCE[: order + 1 - band]
        penalty[band, : count - band] = np.convolve(np.ones(count - order), products)
    penalty *= length ** (2 * order)
    centre, trust = points.mean(axis=0), weights
    for _ in range(REWEIGHTINGS):
        bands = penalty.copy()
        bands[0] += trust
        curve = centre + solveh_banded(bands, trust[:, None] * (points - centre), lower=True)
        trust = weights / (1 + (norm(curve - points) / STRAY) ** 2)
    return curve


def _is_straight(arc: Array) -> bool:
    chord = arc[-1] - arc[0]
    length = float(norm(chord))
    if not length:
        return False
    stray = line_distance(arc, np.r_[chord / length, arc[0]][None]).max()
    return bool(stray < max(STRAIGHT[0], STRAIGHT[1] * length))
