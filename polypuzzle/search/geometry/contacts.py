"""Kernels for settling polygons: which edges touch, how far apart they lie, and how they pull."""

import math

from backtrack.kernels.subtree import compiled, helper
from polypuzzle.search.adjust import GROWTH, INSET, SCALE
from polypuzzle.search.compiling import Array, Record, record

# A body is solid to the left of its edges. A mitre is how far a corner moves as its body grows by
# one. `after` is the next edge of the loop.
EDGE = record(c16="start stop start_mitre stop_mitre", i8="body after")
# Two edges that face each other, the longer first. They share the stretch from `low` to `high`
# along it. Each end of that has a gap across, and a slip between the corners of the two edges.
PAIR = record(
    f8="low high low_gap high_gap low_slip high_slip apart", i8="first second", b1="touching"
)
PARALLEL = 0.7  # the least cosine between two edges that touch
LONGEST_MITRE = 4.0  # times the growth: the farthest that a sharp tip moves
GRIP = 0.3  # how firmly two corners that meet hold along their edges, against a contact's pull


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


@compiled
def find_pulls(edges: Array, pairs: Array, reach: float, spread: float, pulls: Array) -> int:
    """List the pulls of the pairs that touch. A misfit much larger than `spread` pulls ever less.

    At both ends of a contact, the edges pull together. Where two corners meet, they also pull along
    the edges, or pieces would slide on a straight cut.
    """
    count = 0
    for pair in pairs:
        one, two = edges[pair.first], edges[pair.second]
        heading = _unit(one.stop - one.start)
        for end in range(4 if pair.touching else 0):
            pull, is_high = pulls[count], end & 1
            pull.one, pull.two = one.body, two.body
            pull.at = one.start + (pair.high if is_high else pair.low) * heading
            pull.misfit = (pair.low_gap, pair.high_gap, pair.low_slip, pair.high_slip)[end]
            pull.weight = min(1.0, (pair.high - pair.low) / (2 * reach))
            pull.weight /= 1 + (pull.misfit / spread) ** 2
            pull.push, pull.one_grows, pull.two_grows = -1j * heading, 1.0, 1.0
            if end >= 2:
                pull.push, pull.weight = heading, pull.weight * GRIP * (abs(pull.misfit) < reach)
                pull.one_grows = ((one.stop_mitre if is_high else one.start_mitre) / heading).real
                pull.two_grows = -((two.start_mitre if is_high else two.stop_mitre) / heading).real
            count += 1
    return count


@compiled
def move(edges: Array, poses: Array, change: Array) -> None:
    """Move all bodies and their edges by a change in the unknowns."""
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


@helper
def _motion(pose: Record, change: Array) -> tuple[complex, complex, float, float]:
    """The shift, turn, stretch and growth of a body."""
    if pose.is_frame:
        return 0j, 1 + 0j, 1 + change[SCALE], change[INSET]
    x, y, angle = change[pose.column], change[pose.column + 1], change[pose.column + 2]
    return complex(x, y), complex(math.cos(angle), math.sin(angle)), 1.0, change[GROWTH]
