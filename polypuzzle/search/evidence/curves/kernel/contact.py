"""How two outlines touch: the evidence that they belong together, and the pose that fits best."""

import math
from typing import NamedTuple

from polypuzzle.search.compiling import Array, Record, kernel
from polypuzzle.search.evidence.curves.kernel.records import Curves, Errors, Motion
from polypuzzle.search.evidence.prints.kernel import SAMPLES, agreement, of_seam

FACING = -0.75  # the cosine between normals, below which two outlines run along each other
LEAST_REACH, REACH = 0.035, 7.0  # in piece sizes and in noises: a wider gap holds another piece
MISFIT = 7.0  # the evidence that a unit of contact loses, for each e-fold of its squared gap
CORNER_REACH = 0.1  # corners that are further apart belong to different junctions
CORNER_WORTH, CORNER_MISFIT = 2.5, 1.0  # as for contact, for two corners that meet
CRISP = 0.012  # corners that usually slip by more meet by chance so often that they count less
CORNER_PULL = 0.1  # the length of contact that such a pair counts as, in a fit
# With so much of its outline running the same way as another, a piece lies on top of its twin. A
# sliver that lies beside a piece has up to half.
ON_TOP = 0.6
COVER_POINTS = 4  # of a smaller piece, that are looked for within a larger one
BREAK = 6  # points: a shorter break does not end a stretch of contact
TELLING_PRINT = 8.0  # with so much evidence from its print, a straight contact is no mere rim


class Touch(NamedTuple):
    evidence: float
    misfit: float  # what the gaps have cost it
    print: float  # and what the print has added
    length: float
    is_straight: bool
    depth: float  # of the deepest overlap
    middle: int  # the point in the middle of the longest stretch of contact


@kernel
def move(motion: Motion, point: complex) -> complex:
    return motion.turn * (-point.conjugate() if motion.flip else point) + motion.shift


@kernel
def after(outer: Motion, inner: Motion) -> Motion:
    """First `inner`, then `outer`."""
    turn = inner.turn.conjugate() if outer.flip else inner.turn
    return Motion(outer.turn * turn, move(outer, inner.shift), outer.flip != inner.flip)


@kernel
def inverse(motion: Motion) -> Motion:
    back = Motion(motion.turn if motion.flip else motion.turn.conjugate(), 0j, motion.flip)
    return Motion(back.turn, move(back, -motion.shift), motion.flip)


@kernel
def dot(one: complex, two: complex) -> float:
    return one.real * two.real + one.imag * two.imag


@kernel
def reach_of(errors: Errors) -> float:
    return max(LEAST_REACH, REACH * errors.noise)


@kernel
def locate(curves: Curves, body: Record, at: complex, reach: float) -> tuple[int, float]:
    """The point of a body that is nearest to `at`, and how far outside the body `at` lies."""
    spot, points = (at - body.origin) * (1 / curves.cell), curves.points
    column = min(max(int(spot.real), 0), body.columns - 1)
    row = min(max(int(spot.imag), 0), body.rows - 1)
    index = curves.nearest[body.first_cell + row * body.columns + column]
    is_outside = index < 0
    index = ~index if is_outside else index
    away = at - points[index].at
    least = dot(away, away)
    if least < (reach + 2 * curves.cell) ** 2:
        for forward in (True, False):
            while True:
                other = points[index].after if forward else points[index].before
                there = at - points[other].at
                if dot(there, there) >= least:
                    break
                index, away, least = other, there, dot(there, there)
    across = dot(away, points[index].normal)
    distance = abs(across) if least - across * across < curves.step**2 else math.sqrt(least)
    return index, distance if is_outside or across > 0 else -distance


@kernel
def onward(curves: Curves, index: int, stride: int, clearance: float) -> int:
    """The next point that may touch, after one that is so far from it. A hole starts anew."""
    skip = max(stride, int((clearance - curves.cell) / curves.step))
    return min(index + skip, curves.points[index].beyond)


@kernel
def _add_row(system: Array, lever: complex, normal: complex, gap: float, weight: float) -> None:
    """One more gap to close, by a shift and a turn: `system` is 3 normal equations, 4 wide."""
    row = (normal.real, normal.imag, dot(1j * lever, normal), -gap)
    for i in range(3):
        for j in range(4):
            system[i, j] += weight * row[i] * row[j]


@kernel
def touch(
    curves: Curves,
    errors: Errors,
    joint: Record,
    motions: tuple[Motion, Motion],
    pivot: complex,
    spread: float,
    stride: int,
    system: Array,
) -> Touch:
    """Measure the contact of a joint's bodies, as `motions` place them, at every `stride`th point.

    Its gaps are added to `system`, for the first body to turn about `pivot`. Those past `spread`
    count ever less. Evidence is weighed only with a stride of 1.
    """
    one, two, points = curves.bodies[joint.one], curves.bodies[joint.two], curves.points
    motion, back = after(inverse(motions[1]), motions[0]), motions[1]
    turning, turning_back = Motion(motion.turn, 0j, motion.flip), Motion(back.turn, 0j, back.flip)
    reach, unit = max(reach_of(errors), 3 * spread), stride * curves.step
    inks, seen, compared = curves.inks, 0.0, 0.0
    evidence = misfit = length = straight = depth = on_top = 0.0
    index = start = middle = one.first
    latest = longest = -BREAK * stride - 1
    while index < one.last:
        here, point = index, points[index]
        at = move(motion, point.at)
        near, gap = locate(curves, two, at, reach)
        depth = max(depth, -gap)
        index = onward(curves, index, stride, abs(gap) - reach)
        mate = points[near]
        cosine = dot(move(turning, point.normal), mate.normal)
        facing = abs(gap) < reach and cosine < FACING
        on_top += stride * (abs(gap) < reach and cosine > -FACING)
        if facing:
            lever, normal = move(back, at) - pivot, move(turning_back, mate.normal)
            _add_row(system, lever, normal, gap, unit / (1 + (gap / spread) ** 2))
            start, latest = (here if here - latest > BREAK * stride else start), here
            if latest - start > longest:
                longest, middle = latest - start, (start + latest) // 2
            length += unit
            straight += unit * (point.is_straight or mate.is_straight)
        if stride == 1 and (facing or gap < -2 * errors.noise):
            evidence += facing * min(point.worth, mate.worth)
            misfit += MISFIT * math.log(1 + (gap / errors.noise) ** 2)
            if facing and point.ink >= 0 and mate.ink >= 0:
                seen += agreement(inks, point.ink, mate.ink)
                compared += 1
    if on_top > ON_TOP * (one.last - one.first):  # no point of a piece lies deep in its twin
        depth = math.inf
    if two.radius < one.radius:  # nor in a smaller piece that it covers
        undone = inverse(motion)
        for here in range(two.first, two.last, 1 + (two.last - two.first) // COVER_POINTS):
            depth = max(depth, -locate(curves, one, move(undone, points[here].at), 0.0)[1])
    evidence, misfit = (evidence - misfit) * unit, misfit * unit
    if compared:
        samples = compared * unit * SAMPLES
        seen = of_seam(inks, joint.one, joint.two, seen / compared * samples, samples, motion.flip)
    evidence -= (motion.flip and not two.is_frame) * errors.flip * min(length, 1.0)
    for corner in range(one.first_corner, one.last_corner if length > CORNER_REACH else 0):
        at = move(motion, curves.corners[corner])
        other = points[locate(curves, two, at, CORNER_REACH)[0]].corner
        if other < 0 or abs(at - curves.corners[other]) > CORNER_REACH:
            continue
        slip, lever = move(turning_back, at - curves.corners[other]), move(back, at) - pivot
        worth = CORNER_WORTH - CORNER_MISFIT * math.log(1 + dot(slip, slip) / errors.slip**2)
        evidence += worth * min(1.0, CRISP / errors.slip)
        weight = CORNER_PULL * spread**2 / (spread**2 + errors.slip**2 + dot(slip, slip))
        _add_row(system, lever, 1 + 0j, slip.real, weight)
        _add_row(system, lever, 1j, slip.imag, weight)
    is_straight = 2 * straight > length and seen < TELLING_PRINT
    return Touch(evidence + seen, misfit, seen, length, is_straight, depth, middle)


@kernel
def restart(system: Array, stiffness: float) -> None:
    """Equations with no gaps in them, but a pull to stay put: a turn as of half a piece's size."""
    for i in range(3):
        for j in range(4):
            system[i, j] = 0.0
        system[i, i] = stiffness * (0.25 if i == 2 else 1.0)


@kernel
def solve(system: Array) -> tuple[complex, float]:
    """The shift and the turn that solve three normal equations."""
    a, b, c = system[0, 0], system[0, 1], system[0, 2]
    d, e, f = system[1, 1], system[1, 2], system[2, 2]
    x, y, z = system[0, 3], system[1, 3], system[2, 3]
    xx, xy, xz = d * f - e * e, c * e - b * f, b * e - c * d
    yy, yz, zz = a * f - c * c, b * c - a * e, a * d - b * b
    scale = 1 / (a * xx + b * xy + c * xz)
    shift = complex(xx * x + xy * y + xz * z, xy * x + yy * y + yz * z)
    return shift * scale, (xz * x + yz * y + zz * z) * scale


@kernel
def nudged(motion: Motion, pivot: complex, shift: complex, angle: float) -> Motion:
    turn = complex(math.cos(angle), math.sin(angle))
    return Motion(turn * motion.turn, turn * (motion.shift - pivot) + pivot + shift, motion.flip)
