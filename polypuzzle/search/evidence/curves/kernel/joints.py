"""Joints between groups of pieces: fitting them, weighing them, and setting them against rivals."""

import math
from typing import NamedTuple

from polypuzzle.search.compiling import Array, Record, entry_point, kernel
from polypuzzle.search.evidence.curves.kernel.contact import (
    FACING,
    MISFIT,
    after,
    dot,
    inverse,
    locate,
    move,
    nudged,
    onward,
    reach_of,
    restart,
    solve,
    touch,
)
from polypuzzle.search.evidence.curves.kernel.records import Curves, Errors, Motion

NEVER = -math.inf  # the evidence of a joint that cannot be made
FIRST_SPREAD, FITS = 0.025, 4  # a first pose errs by about so much, and takes so many steps to fit
LOOSE = 1e-3  # the stiffness of a pose that nothing but its contact holds
DEEPEST, DEEPEST_UNFITTED = 0.1, 0.25  # an overlap past this is no fluff or bad outline
FIRST_SHELL = 1.5  # pieces this near to a joint fix its pose, before twice as far is looked at
STRAIN = 2.0  # the evidence lost for each e-fold of the squared play that a contact needs
SHORTEST = 0.08  # contact that is worth keeping account of
CLAIM = 0.35  # of a contact's length, to each side of its middle: where it has rivals
SAME_TURN, SAME_SHIFT = 0.1, 0.08  # two poses within this are one


class Table(NamedTuple):
    """The groups as they lie on the table, and room to work in."""

    curves: Curves
    errors: Errors
    places: Array
    sizes: Array  # of each group; that with the frame counts as the largest
    contacts: Array  # joints: those that `weigh` last found
    system: Array


@kernel
def _motion(record: Record) -> Motion:
    return Motion(record.turn, record.shift, record.flip)


@kernel
def _fit(table: Table, joint: Record, motion: Motion, free: bool) -> None:
    """Give a joint the best pose near `motion`, and its own evidence. Unless `free`, at a cost."""
    curves, errors, system = table.curves, table.errors, table.system
    still, start = Motion(1 + 0j, 0j, False), motion
    pivot = move(motion, curves.points[joint.one_middle].at)
    stiffness = LOOSE if free else STRAIN / MISFIT * (errors.noise / errors.play) ** 2
    last = 2 * errors.noise
    spread = max(last, FIRST_SPREAD if free else errors.play)
    joint.own = joint.evidence = NEVER
    for step in range(0 if free else FITS // 2, FITS + 1):
        restart(system, stiffness)
        stride = 1 if step == FITS else 2 if step == FITS - 1 else 4
        found = touch(curves, errors, joint, (motion, still), pivot, spread, stride, system)
        if found.depth > (DEEPEST + reach_of(errors) / 2 if step == FITS else DEEPEST_UNFITTED):
            return
        if step < FITS:
            shift, angle = solve(system)
            motion = nudged(motion, pivot, shift, angle)
            spread = max(last, 0.6 * spread)
    middle = curves.points[found.middle].at
    moved = abs(move(motion, middle) - move(start, middle))
    strain = (moved**2 + abs(motion.turn - start.turn) ** 2 / 4) / errors.play**2
    cost = 0.0 if free else STRAIN * math.log(1 + strain) * min(1.0, found.length)
    joint.own = joint.evidence = found.evidence - cost
    joint.misfit, joint.print = found.misfit + cost, found.print
    is_blank = found.is_straight and not curves.bodies[joint.two].is_frame
    joint.telling, joint.contacts = min(0.0, joint.own) if is_blank else joint.own, 1
    joint.turn, joint.shift, joint.flip = motion.turn, motion.shift, motion.flip
    joint.length, joint.one_middle = found.length, found.middle
    joint.two_middle = locate(curves, curves.bodies[joint.two], move(motion, middle), 1.0)[0]


@kernel
def _meet(
    table: Table, moving: int, fixed: int, carry: Motion, pivot: complex
) -> tuple[Motion, int]:
    """Fit one group to another, from the pivot outward, and list the pairs that then touch.

    Returns the motion of the first, and the number of pairs: -1 if the groups overlap.
    """
    curves, places, system = table.curves, table.places, table.system
    spread = max(2 * table.errors.noise, table.errors.play)
    count, left, inner, outer = 0, table.sizes[places[moving].group], -1.0, FIRST_SHELL
    centre = move(inverse(carry), pivot)
    restart(system, LOOSE)
    while left:
        one = moving
        for _ in range(table.sizes[places[moving].group]):
            one = places[one].next
            distance = max(0.0, abs(places[one].shift - centre) - curves.bodies[one].radius)
            if not inner < distance <= outer:
                continue
            left -= 1
            motion, two = after(carry, _motion(places[one])), fixed
            while True:
                two = places[two].next
                apart = motion.shift - places[two].shift
                near = curves.bodies[one].radius + curves.bodies[two].radius + spread
                if dot(apart, apart) < near * near:
                    pair, motions = table.contacts[count], (motion, _motion(places[two]))
                    pair.one, pair.two = one, two
                    found = touch(curves, table.errors, pair, motions, pivot, spread, 4, system)
                    if found.depth > DEEPEST_UNFITTED or count + 1 == len(table.contacts):
                        return carry, -1
                    pair.one_middle = found.middle
                    count += found.length > 0 or found.depth > DEEPEST
                if two == fixed:
                    break
        shift, angle = solve(system)
        carry = nudged(carry, pivot, shift, angle)
        system[0, 3] = system[1, 3] = system[2, 3] = 0.0
        inner, outer = outer, 2 * outer
    return carry, count


@kernel
def _weigh(table: Table, joint: Record) -> Motion:
    """Give a joint the evidence of all contacts of its groups. Returns the smaller one's motion."""
    places, motion = table.places, _motion(joint)
    moving, fixed = joint.one, joint.two
    pivot = table.curves.points[joint.two_middle].at
    if table.sizes[places[moving].group] > table.sizes[places[fixed].group]:
        moving, fixed, motion = fixed, moving, inverse(motion)
        pivot = move(motion, pivot)
    home = _motion(places[fixed])
    carry = after(after(home, motion), inverse(_motion(places[moving])))
    joint.evidence, joint.telling, joint.contacts = NEVER, 0.0, 0
    if places[moving].group == places[fixed].group:
        return carry
    carry, count = _meet(table, moving, fixed, carry, move(home, pivot))
    evidence = 0.0 if count > 0 else NEVER
    for index in range(count):
        pair = table.contacts[index]
        there = after(carry, _motion(places[pair.one]))
        _fit(table, pair, after(inverse(_motion(places[pair.two])), there), False)
        evidence += pair.own
        joint.telling += pair.telling
        if evidence == NEVER:
            break
        if pair.length > SHORTEST:
            table.contacts[joint.contacts] = pair
            joint.contacts += 1
    joint.evidence = evidence
    return carry


@kernel
def _claim(points: Array, joint: Record, middle: int, step: float, claims: Array) -> None:
    """Enter a joint's evidence along its contact, where `claims` holds the best two."""
    index, steps = middle, int(CLAIM * joint.length / step)
    for _ in range(steps):
        index = points[index].before
    for _ in range(2 * steps + 1):
        claims[index, 1] = max(claims[index, 1], min(claims[index, 0], joint.evidence + joint.luck))
        claims[index, 0] = max(claims[index, 0], joint.evidence + joint.luck)
        index = points[index].after


@entry_point
def fit(table: Table, joints: Array) -> None:
    """Fit each joint by its own contact alone."""
    for joint in joints:
        _fit(table, joint, _motion(joint), True)


@entry_point
def refit(table: Table, joints: Array) -> None:
    """Measure the contact of each pair of bodies where they now lie, if they have any."""
    for joint in joints:
        motions = _motion(table.places[joint.one]), _motion(table.places[joint.two])
        errors = table.errors
        found = touch(table.curves, errors, joint, motions, 0j, errors.play, 4, table.system)
        if found.length:
            joint.one_middle = found.middle
            _fit(table, joint, after(inverse(motions[1]), motions[0]), False)


@entry_point
def weigh(table: Table, joints: Array) -> Motion:
    """Weigh each joint. The last one's contacts are kept, and its motion is returned."""
    carry = Motion(1 + 0j, 0j, False)
    for joint in joints:
        carry = _weigh(table, joint)
    return carry


@entry_point
def compete(curves: Curves, joints: Array, claims: Array) -> None:
    """Strike out repeats, and set the margins. Joints are sorted by pair, the best first."""
    first = 0
    for index in range(len(joints)):
        joint = joints[index]
        if joint.one != joints[first].one or joint.two != joints[first].two:
            first = index
        for other in joints[first:index]:
            turn, shift = abs(other.turn - joint.turn), abs(other.shift - joint.shift)
            if turn < SAME_TURN and shift < SAME_SHIFT and other.flip == joint.flip:
                joint.evidence = NEVER
        if joint.evidence > NEVER:
            for middle in (joint.one_middle, joint.two_middle):
                _claim(curves.points, joint, middle, curves.step, claims)
    for joint in joints:
        rival, bid = NEVER, joint.evidence + joint.luck
        for middle in (joint.one_middle, joint.two_middle):
            rival = max(rival, claims[middle, int(claims[middle, 0] == bid)])
        joint.margin = bid - rival


@entry_point
def find_gaps(curves: Curves, errors: Errors, joints: Array, stride: int, gaps: Array) -> int:
    """List the points that face each other in each joint, and return how many there are."""
    count, reach = 0, reach_of(errors)
    for number in range(len(joints)):
        joint = joints[number]
        one, motion = curves.bodies[joint.one], _motion(joint)
        index, turning = one.first, Motion(joint.turn, 0j, joint.flip)
        while index < one.last and count < len(gaps):
            point = curves.points[index]
            near, width = locate(curves, curves.bodies[joint.two], move(motion, point.at), reach)
            cosine = dot(move(turning, point.normal), curves.points[near].normal)
            if abs(width) < reach and cosine < FACING:
                gap = gaps[count]
                gap.joint, gap.point, gap.mate, gap.width = number, index, near, width
                count += 1
            index = onward(curves, index, stride, abs(width) - reach)
    return count
