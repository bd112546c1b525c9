"""How badly bodies overlap.

Two convex parts are apart if some edge of one has the whole of the other in front of it. Their
overlap is the least, over those edges, of the summed squares of how far corners lie behind it. It
is zero exactly when they are apart, and smooth where two edges come to lie flush.
"""

import math

from polypuzzle.search.compiling import Array, Record
from polypuzzle.search.methods.nest.kernel.options import index, inlined, kernel, signed
from polypuzzle.search.methods.nest.kernel.records import Layout, Shapes, WorkingSpace

FAR = 1e30
HULL = -1  # the body of a contact with the frame's hull
COST_WORK, BOXES_PER_WORK = 20, 4  # the work of taking a cost at all, and the boxes tested in one


@inlined
def place(shapes: Shapes, space: WorkingSpace, body: int, pose: Record) -> None:
    """Put a body where a pose says, or nowhere if it is not present."""
    box = space.boxes[body]
    box.left, box.top, box.right, box.bottom = FAR, FAR, -FAR, -FAR
    if not pose.present:
        return
    cos, sin, dx, dy = math.cos(pose.angle), math.sin(pose.angle), pose.x, pose.y
    xx, xy = (-cos, -sin) if pose.flipped else (cos, sin)
    for part in range(index(shapes.bodies[body].start), index(shapes.bodies[body].stop)):
        own, laid = shapes.parts[part], space.parts[part]
        laid.x, laid.y = xx * own.x - sin * own.y + dx, xy * own.x + cos * own.y + dy
        left, top, right, bottom = FAR, FAR, -FAR, -FAR
        for number in range(index(own.start), index(own.stop)):
            was, now = shapes.corners[number], space.corners[number]
            x, y = xx * was.x - sin * was.y + dx, xy * was.x + cos * was.y + dy
            nx, ny = xx * was.nx - sin * was.ny, xy * was.nx + cos * was.ny
            now.x, now.y, now.nx, now.ny, now.offset = x, y, nx, ny, nx * x + ny * y
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        around = space.part_boxes[part]
        around.left, around.top, around.right, around.bottom = left, top, right, bottom
        box.left, box.top = min(box.left, left), min(box.top, top)
        box.right, box.bottom = max(box.right, right), max(box.bottom, bottom)


@inlined
def _meet(one: Record, other: Record, gap: float) -> bool:
    across = max(one.left - other.right, other.left - one.right)
    return max(across, max(one.top - other.bottom, other.top - one.bottom)) < gap


@inlined
def _behind(corners: Array, edge: Record, part: Record, gap: float) -> float:
    total, offset = 0.0, edge.offset + gap
    for number in range(index(part.start), index(part.stop)):
        depth = max(offset - edge.nx * corners[number].x - edge.ny * corners[number].y, 0.0)
        total += depth * depth
    return total


@inlined
def _best_edge(
    corners: Array, part: Record, other: Record, gap: float, least: float
) -> tuple[float, int]:
    """The edge of `part` that `other` lies least behind, if that is less than `least`."""
    best = -1
    for number in range(index(part.start), index(part.stop)):
        edge = corners[number]
        surely = max(edge.offset - edge.nx * other.x - edge.ny * other.y + other.inner + gap, 0.0)
        if surely * surely < least:
            behind = _behind(corners, edge, other, gap)
            best, least = signed(number) if behind < least else best, min(behind, least)
    return least, best


@inlined
def facing_edge(corners: Array, part: Record, x: float, y: float) -> int:
    """The edge of `part` that has a point farthest in front of it."""
    best, most = 0, -FAR
    for number in range(index(part.start), index(part.stop)):
        ahead = corners[number].nx * x + corners[number].ny * y - corners[number].offset
        best, most = signed(number) if ahead > most else best, max(ahead, most)
    return best


@inlined
def _note(
    contacts: Array, cursor: Record, first: int, second: int, at: Record, edge: Record, depth: float
) -> None:
    """Past the room for contacts some are lost, which only makes a step less well aimed."""
    if cursor.contacts < len(contacts):
        new = contacts[index(cursor.contacts)]
        new.first, new.second, new.depth = first, second, depth
        new.x, new.y, new.nx, new.ny = at.x, at.y, edge.nx, edge.ny
        cursor.contacts += 1


@inlined
def _note_all(
    space: WorkingSpace, cursor: Record, part: Record, rival: Record, edge: Record, gap: float
) -> None:
    for number in range(index(part.start), index(part.stop)):
        at = space.corners[number]
        depth = edge.offset + gap - edge.nx * at.x - edge.ny * at.y
        if depth > 0:
            _note(space.contacts, cursor, part.body, rival.body, at, edge, depth)


@inlined
def _of_parts(
    space: WorkingSpace, cursor: Record, part: Record, rival: Record, gap: float, noting: bool
) -> float:
    """The overlap of two convex parts."""
    corners = space.corners
    cursor.work += part.stop - part.start + rival.stop - rival.start
    facing = facing_edge(corners, rival, part.x, part.y)
    at_most = _behind(corners, corners[index(facing)], part, gap)
    if not at_most:
        return 0.0
    by_ours, ours = _best_edge(corners, part, rival, gap, at_most)
    if not by_ours:
        return 0.0
    least, theirs = _best_edge(corners, rival, part, gap, by_ours)
    if noting and least:
        if ours >= 0 and theirs < 0:
            _note_all(space, cursor, rival, part, corners[ours], gap)
        else:
            _note_all(space, cursor, part, rival, corners[facing if theirs < 0 else theirs], gap)
    return least


@inlined
def _between(
    shapes: Shapes,
    space: WorkingSpace,
    cursor: Record,
    body: int,
    other: int,
    gap: float,
    noting: bool,
) -> float:
    total, ours, theirs, boxes = 0.0, shapes.bodies[body], shapes.bodies[other], space.part_boxes
    for one in range(index(ours.start), index(ours.stop)):
        if _meet(boxes[one], space.boxes[other], gap):
            for two in range(index(theirs.start), index(theirs.stop)):
                if _meet(boxes[one], boxes[two], gap):
                    part, rival = space.parts[one], space.parts[two]
                    total += _of_parts(space, cursor, part, rival, gap, noting)
    return total


@inlined
def _outside(shapes: Shapes, space: WorkingSpace, cursor: Record, body: int, noting: bool) -> float:
    """The overlap of a body with what lies outside the frame's hull."""
    total, box, own, gap = 0.0, space.boxes[body], shapes.bodies[body], cursor.wall_gap
    start, stop = shapes.parts[own.start].start, shapes.parts[own.stop - 1].stop
    for wall in shapes.walls:
        reach = max(wall.nx * box.left, wall.nx * box.right)
        if reach + max(wall.ny * box.top, wall.ny * box.bottom) + gap <= wall.offset:
            continue
        cursor.work += (stop - start) // 2
        for number in range(index(start), index(stop)):
            at = space.corners[number]
            if wall.nx * at.x + wall.ny * at.y + gap <= wall.offset:
                continue
            deepest, depth = index(0), 0.0
            for side in range(index(wall.start), index(wall.stop)):
                edge = shapes.hull[side]
                behind = edge.offset + gap - edge.nx * at.x - edge.ny * at.y
                deepest, depth = side if behind > depth else deepest, max(behind, depth)
            total += depth * depth
            if noting and depth:
                _note(space.contacts, cursor, body, HULL, at, shapes.hull[deepest], depth)
    return total


@kernel
def cost(
    shapes: Shapes,
    layout: Layout,
    space: WorkingSpace,
    body: int,
    first: int,
    bound: float,
    noting: bool,
) -> float:
    """The weighted overlap of a body with the walls, and with the bodies from `first` on.

    It may stop at any sum past `bound`. If `noting`, the contacts are added to the list.
    """
    cursor, box, count, near = layout.cursor[0], space.boxes[body], index(0), space.near
    cursor.work += COST_WORK + (len(space.boxes) - first) // BOXES_PER_WORK
    mask, total, other, at = len(layout.weights) - 1, 0.0, body, index(0)
    while True:  # the walls come first, as the body's pair with itself
        noted = cursor.contacts
        if other == body:
            overlap = _outside(shapes, space, cursor, body, noting)
        else:
            gap = cursor.gap if other < len(shapes.numbers) else cursor.wall_gap
            overlap = _between(shapes, space, cursor, body, other, gap, noting)
        if overlap:
            weight = shapes.bodies[body].bulk * shapes.bodies[other].bulk
            if cursor.is_weighted:
                weight *= layout.weights[index(body & mask), index(other & mask)]
            total += weight * overlap
            if noting:
                cursor.overlap += overlap
                for number in range(noted, cursor.contacts):
                    space.contacts[number].weight = weight
            if total >= bound:
                return total
        if other == body:
            for each in range(index(first), index(len(space.boxes))):
                near[count] = each
                count += index(_meet(box, space.boxes[each], cursor.gap) & (each != index(body)))
        if at == count:
            return total
        other, at = signed(near[at]), at + index(1)
