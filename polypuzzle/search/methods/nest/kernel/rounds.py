"""Guided local search: move the pieces that overlap, and make each lasting overlap cost more.

When some rounds have brought no progress, the search goes back to its best layout and upsets it.
"""

from polypuzzle.search.compiling import Array, Record
from polypuzzle.search.methods.nest.kernel.moves import chance, move, pick
from polypuzzle.search.methods.nest.kernel.options import fast_entry_point, kernel
from polypuzzle.search.methods.nest.kernel.overlap import FAR, HULL, place
from polypuzzle.search.methods.nest.kernel.records import Layout, Shapes, WorkingSpace
from polypuzzle.search.methods.nest.kernel.relax import copy, measure, relax
from polypuzzle.search.methods.nest.tuning import Guidance

HEAVIEST = 1e12  # a weight that sums of doubles still resolve
SAME_RADIUS = 1e-6  # pieces this alike are taken to be congruent


@kernel
def _copy_all(source: Array, target: Array) -> None:
    for body in range(len(source)):
        copy(source[body], target[body])


@kernel
def _enqueue(queue: Array, cursor: Record, body: int) -> None:
    """At a random place."""
    at = pick(cursor, cursor.queued + 1)
    queue[cursor.queued] = queue[at]
    queue[at] = body
    cursor.queued += 1


@kernel
def _decay(weights: Array, bodies: int, factor: float) -> None:
    for row in range(min(len(weights), bodies)):
        for column in range(min(len(weights), bodies)):
            weights[row, column] = max(1.0, weights[row, column] * factor)


@kernel
def _pair(contact: Record) -> tuple[int, int]:
    second = contact.first if contact.second == HULL else contact.second
    return min(contact.first, second), max(contact.first, second)


@kernel
def _reweigh(shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance) -> None:
    """Raise the weight of each pair by how deep it overlaps, and queue the pieces that do most."""
    cursor, weights, loads = layout.cursor[0], layout.weights, space.loads
    contacts, mask = space.contacts[: cursor.contacts], len(weights) - 1
    _decay(weights, len(loads), tuning.decay)
    for body in range(len(loads)):
        loads[body] = 0.0
    deepest, depth = 1 / FAR, 0.0
    for contact in contacts:
        deepest = max(deepest, contact.depth)
    for number in range(len(contacts)):  # those of one pair follow each other
        first, second = _pair(contacts[number])
        depth = max(depth, contacts[number].depth / deepest)
        if number + 1 == len(contacts) or _pair(contacts[number + 1]) != (first, second):
            row, column = first & mask, second & mask
            weight = weights[row, column] * (1 + tuning.growth * depth) / tuning.decay
            weights[row, column] = weights[column, row] = min(weight, HEAVIEST)
            loads[first], loads[second] = max(loads[first], depth), max(loads[second], depth)
            depth = 0.0
    for body in range(shapes.loose):
        if loads[body] > tuning.choosiness * chance(cursor):
            _enqueue(layout.queue, cursor, body)


@kernel
def _lift(shapes: Shapes, layout: Layout, space: WorkingSpace, body: int) -> None:
    layout.poses[body].present = False
    place(shapes, space, body, layout.poses[body])
    _enqueue(layout.queue, layout.cursor[0], body)


@kernel
def _swap(shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance) -> None:
    """Let two largish pieces of different shapes change places."""
    cursor, poses, bodies = layout.cursor[0], layout.poses, shapes.bodies
    first, second, most = 0, 0, 0.0
    for _ in range(tuning.swap_draws):
        one, two = pick(cursor, shapes.loose), pick(cursor, shapes.loose)
        area = min(bodies[one].area, bodies[two].area) * poses[one].present * poses[two].present
        if area > most and abs(bodies[one].radius / bodies[two].radius - 1) > SAME_RADIUS:
            first, second, most = one, two, area
    ours, theirs = poses[first], poses[second]
    ours.x, ours.y, theirs.x, theirs.y = theirs.x, theirs.y, ours.x, ours.y
    measure(shapes, layout, space)
    _reweigh(shapes, layout, space, tuning)


@kernel
def _ruin(shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance) -> None:
    """Lift a few pieces round one of the deeper overlaps, to be laid again."""
    cursor, poses, contacts = layout.cursor[0], layout.poses, space.contacts
    measure(shapes, layout, space)
    worst = pick(cursor, cursor.contacts)
    for _ in range(1, tuning.ruin_draws):
        other = pick(cursor, cursor.contacts)
        worst = other if contacts[other].depth > contacts[worst].depth else worst
    x, y = contacts[worst].x, contacts[worst].y
    for _ in range(2 + pick(cursor, tuning.most_lifted - 1)):
        nearest, least = -1, FAR
        for body in range(shapes.loose):
            apart = ((poses[body].x - x) ** 2 + (poses[body].y - y) ** 2) * (1 + chance(cursor))
            if poses[body].present and apart < least:
                nearest, least = body, apart
        if nearest >= 0:
            _lift(shapes, layout, space, nearest)


@kernel
def _next_round(shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance) -> None:
    cursor = layout.cursor[0]
    cursor.rounds, cursor.next, cursor.queued = cursor.rounds + 1, 0, 0
    cursor.idle = 0 if cursor.overlap < tuning.progress * cursor.least else cursor.idle + 1
    cursor.least = min(cursor.least, cursor.overlap)
    if cursor.overlap < cursor.record:
        cursor.record = cursor.overlap
        _copy_all(layout.poses, layout.best)
    if cursor.idle <= tuning.patience:
        _reweigh(shapes, layout, space, tuning)
        return
    cursor.least, cursor.record = FAR, cursor.record * tuning.forgetting
    _copy_all(layout.best, layout.poses)
    _decay(layout.weights, len(shapes.bodies), 0.0)
    if chance(cursor) < tuning.ruins:
        _ruin(shapes, layout, space, tuning)
    else:
        _swap(shapes, layout, space, tuning)


@fast_entry_point
def advance(
    shapes: Shapes,
    layout: Layout,
    space: WorkingSpace,
    tuning: Guidance,
    work: int,
    rounds: int,
) -> bool:
    """Go on until nothing overlaps (True), or the cursor reaches so much work or rounds."""
    cursor = layout.cursor[0]
    for body in range(len(shapes.bodies)):
        place(shapes, space, body, layout.poses[body])
    while cursor.work < work and cursor.rounds < rounds:
        cursor.is_weighted = cursor.next < cursor.queued
        if cursor.is_weighted:
            move(shapes, layout, space, tuning, layout.queue[cursor.next])
            cursor.next += 1
            continue
        relax(shapes, layout, space, tuning)
        if cursor.overlap <= cursor.allowed:
            return True
        _next_round(shapes, layout, space, tuning)
    return False
