"""Kernels for settling: which edges touch, how far apart they lie, and the step that closes that.

A *body* is a placed piece or the frame, solid to the left of its edges. The frame is the last.
"""

import math

import numpy as np

from backtrack.kernels.subtree import compiled, helper
from polypuzzle.search.compiling import Array, Record, record

# A mitre is how far a corner moves as its body grows by one. `after` is the next edge of the loop.
EDGE = record(c16="start stop start_mitre stop_mitre", i8="body after")
# Two edges that face each other, the longer first. They share the stretch from `low` to `high`
# along it. Each end of that has a gap across, and a slip between the corners of the two edges.
PAIR = record(
    f8="low high low_gap high_gap low_slip high_slip apart", i8="first second", b1="touching"
)
PARALLEL = 0.7  # the least cosine between two edges that touch
LONGEST_MITRE = 4.0  # times the growth: the farthest that a sharp tip moves
GRIP = 0.3  # how firmly two corners that meet hold along their edges, against a contact's pull
INSET, SCALE, GROWTH = -3, -2, -1  # the last unknowns, after x, y and turn for each piece


@helper
def _unit(vector: complex) -> complex:
    return vector * (1 / max(abs(vector), 1e-300))


@compiled
def lay_out(corners: Array, after: Array, firsts: Array, poses: Array, edges: Array) -> None:
    """Fill `edges` with those of the bodies in `poses`."""
    top = 0
    for body in range(len(poses)):
        pose = poses[body]
        first, stop = firsts[pose.piece], firsts[pose.piece + 1]
        for index in range(first, stop):
            edge, here, next_ = edges[top + index - first], corners[index], corners[after[index]]
            if pose.flipped:
                here, next_ = -next_.conjugate(), -here.conjugate()
                edges[top + after[index] - first].after = top + index - first
            else:
                edge.after = top + after[index] - first
            edge.start, edge.stop = pose.turn * here + pose.centre, pose.turn * next_ + pose.centre
            edge.body = body
        top += stop - first
    for edge in edges:
        following = edges[edge.after]
        into, out = _unit(edge.stop - edge.start), _unit(following.stop - following.start)
        mitre = -1j * (into + out) * (1 / max(1e-9, 1 + (into.conjugate() * out).real))
        edge.stop_mitre = following.start_mitre = mitre * (1 / max(1, abs(mitre) / LONGEST_MITRE))


@compiled
def find_pairs(edges: Array, by_left: Array, reach: float, pairs: Array) -> int:
    """List the edges that face each other within `reach`. Their number may exceed `pairs`."""
    count = 0
    for rank in range(len(by_left)):
        one = edges[by_left[rank]]
        right, run = max(one.start.real, one.stop.real) + reach, one.stop - one.start
        low = min(one.start.imag, one.stop.imag) - reach
        high = max(one.start.imag, one.stop.imag) + reach
        for index in by_left[rank + 1 :]:
            two = edges[index]
            if min(two.start.real, two.stop.real) > right:
                break
            if (
                max(two.start.imag, two.stop.imag) < low
                or min(two.start.imag, two.stop.imag) > high
            ):
                continue
            other = two.stop - two.start
            facing = (run * other.conjugate()).real < -PARALLEL * abs(run) * abs(other)
            if facing and one.body != two.body:
                if count < len(pairs):
                    pair, longer = pairs[count], abs(run) >= abs(other)
                    pair.first = by_left[rank] if longer else index
                    pair.second = index if longer else by_left[rank]
                count += 1
    return count


@compiled
def measure(edges: Array, pairs: Array, shortest: float, farthest: float) -> float:
    """Measure every pair, and return the largest gap of those that touch."""
    largest = 0.0
    for pair in pairs:
        one, two = edges[pair.first], edges[pair.second]
        length, back = abs(one.stop - one.start), _unit(one.stop - one.start).conjugate()
        near, far = (two.stop - one.start) * back, (two.start - one.start) * back
        slope = (far.imag - near.imag) / max(far.real - near.real, 1e-300)
        pair.low, pair.high = max(near.real, 0.0), min(far.real, length)
        pair.low_gap = -near.imag - slope * (pair.low - near.real)
        pair.high_gap = -near.imag - slope * (pair.high - near.real)
        pair.low_slip, pair.high_slip = near.real, far.real - length
        pair.apart = max(abs(pair.low_gap), abs(pair.high_gap))
        pair.touching = pair.high - pair.low > shortest and pair.apart < farthest
        if pair.touching:
            largest = max(largest, pair.apart)
    return largest


@helper
def _solve(band: Array, diagonal: Array, values: Array) -> None:
    """Solve in place by Cholesky's method. Row i of `band` ends at the index `diagonal[i + 1]`."""
    for i in range(len(values)):
        row, first = diagonal[i + 1] - i, i + 1 - diagonal[i + 1] + diagonal[i]
        for j in range(first, i + 1):
            other, total = diagonal[j + 1] - j, band[row + j]
            for k in range(max(first, diagonal[j] + 1 - other), j):
                total -= band[row + k] * band[other + k]
            if j < i:
                band[row + j] = total / band[other + j]
                values[i] -= band[row + j] * values[j]
            else:
                band[row + i] = math.sqrt(max(total, 1e-12))
        values[i] /= band[row + i]
    for i in range(len(values) - 1, -1, -1):
        row = diagonal[i + 1] - i
        values[i] /= band[row + i]
        for j in range(diagonal[i] + 1 - row, i):
            values[j] -= band[row + j] * values[i]


@helper
def _pushes(
    pose: Record, point: complex, push: complex, grows: float, columns: Array, values: Array
) -> None:
    """How far each unknown of a body moves its `point` along `push`. `grows` is that for growth."""
    arm = (point - pose.centre).conjugate() * push
    for k in range(3):
        columns[k] = pose.column + k
    if pose.is_frame:
        values[0], values[1], values[2], values[3] = grows, arm.real, 0.0, 0.0
    else:
        values[0], values[1], values[2], values[3] = push.real, push.imag, arm.imag, grows


@compiled
def step(
    edges: Array,
    pairs: Array,
    poses: Array,
    inertia: Array,
    reach: float,
    spread: float,
    frame_weight: float,
) -> Array:
    """Move all bodies to the least squared misfit, and return the change in each unknown.

    A misfit much larger than `spread` pulls ever less.
    """
    unknowns = len(inertia)
    diagonal = np.empty(unknowns + 1, np.int64)  # first the width of each row
    for i in range(unknowns):
        diagonal[i + 1] = i % 3 + 1 if i < unknowns + INSET else i + 1
    for pair in pairs:
        a, b = poses[edges[pair.first].body].column, poses[edges[pair.second].body].column
        for k in range(3 if pair.touching else 0):
            diagonal[max(a, b) + k + 1] = max(diagonal[max(a, b) + k + 1], abs(a - b) + k + 1)
    diagonal[0] = -1
    for i in range(unknowns):
        diagonal[i + 1] += diagonal[i]
    band, change = np.zeros(diagonal[unknowns] + 1), np.zeros(unknowns)
    for i in range(unknowns):
        band[diagonal[i + 1]] = inertia[i]

    columns, values = np.empty(8, np.int64), np.empty(8)
    columns[3] = columns[7] = unknowns + GROWTH
    for pair in pairs:
        one, two = edges[pair.first], edges[pair.second]
        heading = _unit(one.stop - one.start)
        # At both ends of a contact, the edges pull together. Where two corners meet, they also pull
        # along the edges, or pieces would slide on a straight cut.
        for pull in range(4 if pair.touching else 0):
            misfit = (pair.low_gap, pair.high_gap, pair.low_slip, pair.high_slip)[pull]
            weight = min(1.0, (pair.high - pair.low) / (2 * reach)) / (1 + (misfit / spread) ** 2)
            push, first_grows, second_grows = -1j * heading, 1.0, 1.0
            if pull >= 2:
                push, weight = heading, weight * GRIP * (abs(misfit) < reach)
                first_grows = ((one.stop_mitre if pull & 1 else one.start_mitre) / push).real
                second_grows = -((two.start_mitre if pull & 1 else two.stop_mitre) / push).real
            if poses[one.body].is_frame or poses[two.body].is_frame:
                weight *= frame_weight
            point = one.start + (pair.high if pull & 1 else pair.low) * heading
            _pushes(poses[one.body], point, push, first_grows, columns, values)
            _pushes(poses[two.body], point, -push, second_grows, columns[4:], values[4:])
            for i in range(8):
                change[columns[i]] += weight * values[i] * misfit
                for j in range(8):
                    if columns[j] <= columns[i]:
                        place = diagonal[columns[i] + 1] - columns[i] + columns[j]
                        band[place] += weight * values[i] * values[j]
    _solve(band, diagonal, change)

    for edge in edges:
        pose = poses[edge.body]
        shift, turn, stretch, growth = _motion(pose, change)
        start = stretch * (edge.start - pose.centre) + growth * edge.start_mitre
        stop = stretch * (edge.stop - pose.centre) + growth * edge.stop_mitre
        edge.start, edge.stop = (
            pose.centre + shift + turn * start,
            pose.centre + shift + turn * stop,
        )
        edge.start_mitre *= turn
        edge.stop_mitre *= turn
    for pose in poses:
        shift, turn, _, _ = _motion(pose, change)
        pose.centre += shift
        pose.turn *= turn
    return change


@helper
def _motion(pose: Record, change: Array) -> tuple[complex, complex, float, float]:
    """The shift, turn, stretch and growth of a body."""
    if pose.is_frame:
        return 0j, 1 + 0j, 1 + change[SCALE], change[INSET]
    x, y, angle = change[pose.column], change[pose.column + 1], change[pose.column + 2]
    return complex(x, y), complex(math.cos(angle), math.sin(angle)), 1.0, change[GROWTH]
