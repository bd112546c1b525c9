"""Guided local search: move the pieces that overlap, and make each lasting overlap cost more."""

from collections.abc import Callable

from backtrack.kernels.subtree import compiled
from polypuzzle.search.compiling import Array, checksum
from polypuzzle.search.methods.nest.kernel.moves import chance, move, pick
from polypuzzle.search.methods.nest.kernel.options import OPTIONS, kernel
from polypuzzle.search.methods.nest.kernel.overlap import FAR, place
from polypuzzle.search.methods.nest.kernel.records import Layout, Scratch, Shapes
from polypuzzle.search.methods.nest.kernel.relax import copy, measure, relax
from polypuzzle.search.methods.nest.tuning import Search

HEAVIEST = 1e12


@kernel
def _copy_all(source: Array, target: Array) -> None:
    for body in range(len(source)):
        copy(source[body], target[body])


@kernel
def _reweigh(shapes: Shapes, layout: Layout, scratch: Scratch, tuning: Search) -> None:
    cursor, weights, loads = layout.cursor[0], layout.weights, scratch.loads
    contacts, mask = scratch.contacts[: cursor.contacts], len(weights) - 1
    side = min(len(weights), len(shapes.bodies))
    for row in range(side):
        for column in range(side):
            weights[row, column] = max(1.0, weights[row, column] * tuning.decay)
    for body in range(len(loads)):
        loads[body] = 0.0
    deepest = 1 / FAR
    for contact in contacts:
        deepest = max(deepest, contact.depth)
    depth, first, second = 0.0, -1, -1
    for number in range(len(contacts) + 1):
        one = two = -1
        if number < len(contacts):
            one, two = contacts[number].first, contacts[number].second
            one, two = (one, one) if two < 0 else (min(one, two), max(one, two))
        if (one != first or two != second) and first >= 0:
            growth = (1 + tuning.more_growth * depth / deepest) / tuning.decay
            weight = min(weights[first & mask, second & mask] * growth, HEAVIEST)
            weights[first & mask, second & mask] = weights[second & mask, first & mask] = weight
            loads[first] = max(loads[first], depth / deepest)
            loads[second] = max(loads[second], depth / deepest)
            depth = 0.0
        if number < len(contacts):
            first, second, depth = one, two, max(depth, contacts[number].depth)
    cursor.next = cursor.queued = 0
    for body in range(shapes.loose):
        if loads[body] > tuning.choosy * chance(cursor):
            at = pick(cursor, cursor.queued + 1)
            layout.queue[cursor.queued] = layout.queue[at]
            layout.queue[at] = body
            cursor.queued += 1


@kernel
def _swap(shapes: Shapes, layout: Layout, scratch: Scratch, tuning: Search) -> None:
    """Let two large pieces of different shapes change places."""
    cursor, poses, bodies = layout.cursor[0], layout.poses, shapes.bodies
    first, second, most = 0, 0, 0.0
    for _ in range(tuning.swap_draws):
        one, two = pick(cursor, shapes.loose), pick(cursor, shapes.loose)
        area = min(bodies[one].area, bodies[two].area) * poses[one].present * poses[two].present
        if area > most and abs(bodies[one].radius / bodies[two].radius - 1) > 1e-6:
            first, second, most = one, two, area
    ours, theirs = poses[first], poses[second]
    ours.x, ours.y, theirs.x, theirs.y = theirs.x, theirs.y, ours.x, ours.y


@kernel
def _ruin(shapes: Shapes, layout: Layout, scratch: Scratch, tuning: Search) -> None:
    """Lift the few pieces nearest to one that overlaps, to be laid again."""
    cursor, poses = layout.cursor[0], layout.poses
    measure(shapes, layout, scratch)
    worst = pick(cursor, cursor.contacts)
    for _ in range(tuning.ruin_draws):
        other = pick(cursor, cursor.contacts)
        worst = other if scratch.contacts[other].depth > scratch.contacts[worst].depth else worst
    x, y = scratch.contacts[worst].x, scratch.contacts[worst].y
    cursor.next = cursor.queued = 0
    for _ in range(2 + pick(cursor, tuning.ruined)):
        nearest, least = -1, FAR
        for body in range(shapes.loose):
            apart = ((poses[body].x - x) ** 2 + (poses[body].y - y) ** 2) * (1 + chance(cursor))
            if poses[body].present and apart < least:
                nearest, least = body, apart
        if nearest >= 0:
            poses[nearest].present = False
            place(shapes, scratch, nearest, poses[nearest])
            at = pick(cursor, cursor.queued + 1)
            layout.queue[cursor.queued] = layout.queue[at]
            layout.queue[at] = nearest
            cursor.queued += 1


@kernel
def _end_round(shapes: Shapes, layout: Layout, scratch: Scratch, tuning: Search) -> None:
    cursor = layout.cursor[0]
    cursor.rounds += 1
    cursor.idle = 0 if cursor.overlap < tuning.progress * cursor.least else cursor.idle + 1
    if cursor.overlap < tuning.progress * cursor.least:
        cursor.strikes = 0
    if cursor.overlap < cursor.least:
        cursor.least = cursor.overlap
        _copy_all(layout.poses, layout.best)
    if cursor.overlap < cursor.record:
        cursor.record = cursor.overlap
        _copy_all(layout.poses, layout.record)
    if cursor.idle > tuning.patience:
        cursor.idle, cursor.strikes = 0, cursor.strikes + 1
        _copy_all(layout.best, layout.poses)
        if cursor.strikes >= tuning.strikes:
            cursor.strikes, cursor.least = 0, FAR
            cursor.record *= tuning.forgetting
            _copy_all(layout.record, layout.poses)
            is_ruin = chance(cursor) < tuning.ruins
            if not is_ruin:
                _swap(shapes, layout, scratch, tuning)
            for row in range(len(layout.weights)):
                for column in range(len(layout.weights)):
                    layout.weights[row, column] = 1.0
            if is_ruin:
                _ruin(shapes, layout, scratch, tuning)
                return
        measure(shapes, layout, scratch)
    _reweigh(shapes, layout, scratch, tuning)


def _compile(version: int) -> Callable[..., bool]:
    def advance(
        shapes: Shapes, layout: Layout, scratch: Scratch, tuning: Search, work: int, rounds: int
    ) -> bool:
        """Go on until nothing overlaps (True), or the cursor reaches so much work or rounds."""
        cursor = layout.cursor[0]
        cursor.heaviest = FAR
        for body in range(len(shapes.bodies) if version else 0):
            place(shapes, scratch, body, layout.poses[body])
        while cursor.work < work and cursor.rounds < rounds:
            if cursor.next < cursor.queued:
                move(shapes, layout, scratch, tuning, layout.queue[cursor.next])
                cursor.next += 1
                continue
            cursor.heaviest = tuning.heaviest
            relax(shapes, layout, scratch, tuning, tuning.fall)
            if cursor.overlap < tuning.promising * cursor.least:
                cursor.heaviest = 1.0
                relax(shapes, layout, scratch, tuning, tuning.deep_fall)
            cursor.heaviest = FAR
            if cursor.overlap <= cursor.allowed:
                return True
            _end_round(shapes, layout, scratch, tuning)
        return False

    return compiled(advance, **OPTIONS)


advance = _compile(checksum(__file__))
