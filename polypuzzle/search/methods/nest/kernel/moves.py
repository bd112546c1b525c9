"""Moving one piece to the best of many sampled poses."""

import math

import numpy as np

from polypuzzle.search.compiling import Record, scramble
from polypuzzle.search.methods.nest.kernel.options import index, inlined, kernel
from polypuzzle.search.methods.nest.kernel.overlap import (
    BOXES_PER_WORK,
    FAR,
    cost,
    facing_edge,
    place,
)
from polypuzzle.search.methods.nest.kernel.records import Layout, Shapes, WorkingSpace
from polypuzzle.search.methods.nest.kernel.relax import copy, refine
from polypuzzle.search.methods.nest.tuning import Guidance

LOOK_WORK = 15  # of a look for the nearest edge, besides the boxes


@inlined
def chance(cursor: Record) -> float:
    """Uniform from 0 to 1."""
    cursor.random += 1
    return (scramble(cursor.random) >> np.uint64(11)) * 2.0**-53


@inlined
def pick(cursor: Record, count: int) -> int:
    return int(chance(cursor) * count)


@inlined
def _nearest_edge(
    shapes: Shapes, space: WorkingSpace, body: int, x: float, y: float
) -> tuple[float, float, float]:
    """About how far a point is from all but one body, and which way is away from the nearest.

    The distance is negative if the point is covered.
    """
    least, nx, ny = FAR, 0.0, 0.0
    for wall in shapes.walls:
        ahead = wall.offset - wall.nx * x - wall.ny * y
        if ahead < least:
            least, nx, ny = ahead, -wall.nx, -wall.ny
    for other in range(index(len(space.boxes))):
        box = space.boxes[other]
        apart = max(max(box.left - x, x - box.right), max(box.top - y, y - box.bottom))
        if apart >= min(least, shapes.bodies[body].radius) or other == index(body):
            continue
        for number in range(index(shapes.bodies[other].start), index(shapes.bodies[other].stop)):
            edge = space.corners[index(facing_edge(space.corners, space.parts[number], x, y))]
            ahead = edge.nx * x + edge.ny * y - edge.offset
            if ahead < least:
                least, nx, ny = ahead, edge.nx, edge.ny
        if least < 0:
            break
    return least, nx, ny


@inlined
def _sample(
    shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance, body: int, new: Record
) -> None:
    """A pose near the piece's own or at a bare spot, at any angle or flush with what is nearest."""
    cursor, own, now = layout.cursor[0], shapes.bodies[body], layout.poses[body]
    new.present, new.angle = True, math.tau * chance(cursor)
    new.flipped = pick(cursor, 1 + own.flips)
    is_near = now.present and chance(cursor) < tuning.nearby
    is_flush = chance(cursor) < tuning.flush
    apart, nx, ny, reach = 0.0, 0.0, 0.0, 2 * tuning.reach * own.radius
    for _ in range(1 if is_near else tuning.looks):
        if is_near:
            new.x = now.x + reach * (chance(cursor) - 0.5)
            new.y = now.y + reach * (chance(cursor) - 0.5)
            if not is_flush:
                return
        else:
            spot = shapes.spots[pick(cursor, len(shapes.spots))]
            new.x, new.y = spot.real, spot.imag
        cursor.work += LOOK_WORK + len(space.boxes) // BOXES_PER_WORK
        apart, nx, ny = _nearest_edge(shapes, space, body, new.x, new.y)
        if apart > 0:
            break
    if is_flush:
        side = shapes.sides[body, pick(cursor, shapes.sides.shape[1])]
        new.angle = math.atan2(-ny, -nx) - (math.pi - side.angle if new.flipped else side.angle)
        shift = side.offset + cursor.gap - apart
        new.x, new.y = new.x + shift * nx, new.y + shift * ny


@kernel
def move(shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance, body: int) -> None:
    """Slide a piece downhill. If it still overlaps, it jumps to any sample that ends up better."""
    cursor, pose, tries, costs = layout.cursor[0], layout.poses[body], space.tries, space.costs
    least = refine(shapes, layout, space, tuning, body, pose, FAR) if pose.present else FAR
    if least > cursor.allowed:
        kept = tuning.refined
        for rank in range(kept):
            costs[rank] = FAR
        for _ in range(tuning.samples if pose.present else tuning.first_samples):
            new = space.saved[body]
            _sample(shapes, layout, space, tuning, body, new)
            place(shapes, space, body, new)
            now = cost(shapes, layout, space, body, 0, costs[kept - 1], False)
            rank = kept
            while rank and now < costs[rank - 1]:
                rank -= 1
                costs[rank + 1] = costs[rank]
                copy(tries[rank], tries[rank + 1])
            costs[rank] = now
            copy(new, tries[rank])
            if not now:
                break
        for rank in range(kept):
            if least > cursor.allowed and costs[rank] < FAR:
                now = refine(shapes, layout, space, tuning, body, tries[rank], least)
                if now < least:
                    least = now
                    copy(tries[rank], pose)
    place(shapes, space, body, pose)
