"""The free region, as its walls: subtracting a piece, and linking the walls into corners.

Subtraction cancels the stretches where a piece's edge and a wall coincide, so noise leaves no
slivers. Corners come from nearness alone, so no stored topology can go wrong.
"""

import math

from polypuzzle.search.compiling import Array, Record, kernel
from polypuzzle.search.geometry.contacts import PARALLEL
from polypuzzle.search.methods.walk.kernel.records import STALE, Scratch

UNLINKED = -1
OVERFLOW = -1  # in place of a count of ends, if there is no room for them
# An angle may be off as if its side's end were so many reaches out, up to so many radians.
SWING, LOOSEST_ANGLE = 1.5, 0.7
CANCELLING = 1.3  # reaches: a refit may leave an edge that touched a wall a little further off


@kernel
def gather(walls: Array, x: float, y: float, radius: float, near: Array) -> int:
    """List the walls that come within `radius` of a point, and return their number."""
    count = 0
    for index in range(0, len(walls), 2):
        wall = walls[index]
        dx, dy = x - wall.x, y - wall.y
        along = min(max(dx * wall.ux + dy * wall.uy, 0.0), wall.length)
        if (dx - along * wall.ux) ** 2 + (dy - along * wall.uy) ** 2 < radius * radius:
            near[count] = index
            count += 1
    return count


@kernel
def winding(walls: Array, x: float, y: float) -> float:
    """How many times the walls go round a point. Small breaks between them hardly change that."""
    angle = 0.0
    for index in range(0, len(walls), 2):
        ax, ay = walls[index].x - x, walls[index].y - y
        bx, by = walls[index + 1].x - x, walls[index + 1].y - y
        angle += math.atan2(ax * by - ay * bx, ax * bx + ay * by)
    return angle / (2 * math.pi)


@kernel
def angle_slack(length: float, rules: Record) -> float:
    """Corners on short edges are measured worst, so the angle slack follows from the reach."""
    return min(LOOSEST_ANGLE, SWING * rules.reach / length) + 1e-6


@kernel
def side(walls: Array, index: int, rules: Record) -> tuple[float, bool]:
    """How far the boundary runs straight from a wall end, and whether it then turns inward."""
    length = 0.0
    for _ in range(len(walls)):
        far = walls[index ^ 1]
        length += far.length
        index = far.link
        bend = far.angle - math.pi
        if abs(bend) > angle_slack(min(far.length, walls[index].length), rules):
            return length, bend < 0
    return length, False


@kernel
def _cover(wall: Record, other: Record, rules: Record) -> tuple[float, float]:
    """The stretch of `wall` that `other`, which faces the opposite way, cancels or touches.

    It is empty, with its start after its stop, if they do not meet.
    """
    dx, dy = other.x - wall.x, other.y - wall.y
    along, across = dx * wall.ux + dy * wall.uy, dy * wall.ux - dx * wall.uy
    cos = other.ux * wall.ux + other.uy * wall.uy
    if cos < -PARALLEL:
        low, high = max(along + cos * other.length, 0.0), min(along, wall.length)
        slope = (other.uy * wall.ux - other.ux * wall.uy) / cos
        apart = max(abs(across + slope * (low - along)), abs(across + slope * (high - along)))
        if high > low and apart < CANCELLING * rules.reach:
            return low, high
    # A corner that touches the middle of a wall makes two corners there.
    if not rules.noisy and abs(across) < rules.reach and 0 < along < wall.length:
        return along, along
    return 1.0, 0.0


@kernel
def _trim(
    walls: Array, index: int, others: Array, rules: Record, cuts: Array, out: Array, top: int
) -> int:
    """Append to `out` what `others` leave of a wall, and return the new top, or OVERFLOW."""
    wall = walls[index]
    count = 0
    for other in range(0, len(others), 2):
        start, stop = _cover(wall, others[other], rules)
        if start <= stop:
            slot = count
            while slot > 0 and cuts[slot - 1].start > start:
                cuts[slot] = cuts[slot - 1]
                slot -= 1
            cuts[slot].start, cuts[slot].stop = start, stop
            count += 1
    cuts[count].start, cuts[count].stop = wall.length, wall.length
    start = 0.0
    for cut in cuts[: count + 1]:
        if cut.start - start > rules.shortest:
            if top + 2 > len(out):
                return OVERFLOW
            for parity in range(2):
                out[top] = walls[index + parity]
                end, along = out[top], cut.start if parity else start
                end.x, end.y = wall.x + along * wall.ux, wall.y + along * wall.uy
                end.length, end.link, end.doubt = cut.start - start, UNLINKED, STALE
                end.offset = wall.offset + start
                top += 1
        start = max(start, cut.stop)
    return top


@kernel
def link(walls: Array, rules: Record) -> None:
    """Link each loose end to the nearest end of another wall; at a pinch, to the sharpest turn."""
    for index in range(len(walls)):
        end = walls[index]
        if end.link != UNLINKED:
            continue
        nearest = math.inf
        for other in range(1 - (index & 1), len(walls), 2):
            partner = walls[other]
            distance = (partner.x - end.x) ** 2 + (partner.y - end.y) ** 2
            if distance < nearest * nearest:
                cross = end.ux * partner.uy - end.uy * partner.ux
                dot = end.ux * partner.ux + end.uy * partner.uy
                angle = math.pi + math.atan2(cross if index & 1 else -cross, -dot)
                cost = math.sqrt(distance) + rules.reach * angle / (4 if rules.noisy else 1)
                if other == index ^ 1:
                    cost += 1.0  # a wall turns back on itself only when it is the last
                if cost < nearest:
                    nearest, end.link, end.angle = cost, other, angle


@kernel
def subtract(
    ends: Array,
    face: Record,
    move: Record,
    walls: Array,
    rules: Record,
    scratch: Scratch,
    out: Array,
) -> int:
    """Write to `out` the walls left once a piece is placed, and return their count of ends.

    The scratch arrays must be as long as `walls`, `out` and the piece's ends.
    """
    rim = scratch.rim[: face.stop - face.first]
    for index in range(len(rim)):
        edge, end = ends[face.first + (index ^ 1)], rim[index]
        end.x = move.x + edge.x * move.cos - edge.y * move.sin
        end.y = move.y + edge.x * move.sin + edge.y * move.cos
        end.ux = edge.ux * move.cos - edge.uy * move.sin
        end.uy = edge.ux * move.sin + edge.uy * move.cos
        end.length, end.source, end.offset = edge.length, face.first + (index ^ 1), 0.0
        end.slope = edge.slope
    radius = face.radius + 3 * rules.reach
    count = gather(walls, move.x, move.y, radius, scratch.near)
    renumber = scratch.renumber
    top = passed = 0
    for index in range(0, len(walls), 2):
        if passed < count and scratch.near[passed] == index:
            passed += 1
            renumber[index] = renumber[index + 1] = UNLINKED
            top = _trim(walls, index, rim, rules, scratch.cuts, out, top)
            if top == OVERFLOW or scratch.halted[0]:
                return OVERFLOW
        elif top + 2 > len(out):
            return OVERFLOW
        else:
            out[top], out[top + 1] = walls[index], walls[index + 1]
            renumber[index], renumber[index + 1] = top, top + 1
            top += 2
    for end in out[:top]:
        if end.link != UNLINKED:
            end.link = renumber[end.link]
    for index in range(0, len(rim), 2):
        top = _trim(rim, index, walls, rules, scratch.cuts, out, top)
        if top == OVERFLOW or scratch.halted[0]:
            return OVERFLOW
    link(out[:top], rules)
    return top
