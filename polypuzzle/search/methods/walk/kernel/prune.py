"""Proofs that an exact free region cannot be filled."""

import math

import numpy as np

from polypuzzle.search.compiling import Array, Record, kernel
from polypuzzle.search.methods.walk.kernel.records import Scratch, Tables, bisect
from polypuzzle.search.methods.walk.kernel.region import angle_slack, side

TERMS = 4  # a sum is allowed the error of so many of its terms,
ANGLE_ROUNDING = 1e-4  # and so many radians for the table's own rounding
ASKEW = 0.371  # a slope that no side of a hull is likely to have, so that one corner is lowest


@kernel
def _is_sum(sums: Array, value: float, slack: float) -> bool:
    """Whether `value` may be a sum. The table holds only the smallest, so a larger one may be."""
    index = bisect(sums, value - slack)
    return index == len(sums) or sums[index] <= value + slack


@kernel
def is_sum_of_angles(tables: Tables, angle: float, slack: float) -> bool:
    """`slack` is that of one angle."""
    return _is_sum(tables.angle_sums, angle, TERMS * slack + ANGLE_ROUNDING)


@kernel
def _subset_sums(kinds: Array, stock: Array, sums: Array) -> None:
    """Set bit k of `sums` if some of the pieces left have k units of area."""
    for word in range(len(sums)):
        sums[word] = word == 0
    for kind in range(len(kinds)):
        words, bits = kinds[kind].units >> 6, np.uint64(kinds[kind].units & 63)
        for _ in range(stock[kind]):
            for word in range(len(sums) - 1, words - 1, -1):
                shifted = sums[word - words] << bits
                if bits and word > words:
                    shifted |= sums[word - words - 1] >> (np.uint64(64) - bits)
                sums[word] |= shifted


@kernel
def _strands_area(
    kinds: Array, stock: Array, walls: Array, rules: Record, scratch: Scratch
) -> bool:
    """Whether some pocket has an area that no set of the pieces left adds up to."""
    visited, pockets = scratch.renumber, scratch.cuts
    for index in range(len(walls)):
        visited[index] = 0
    count = 0
    for first in range(0, len(walls), 2):
        if visited[first]:
            continue
        area, length, index = 0.0, 0.0, first
        while not visited[index]:
            visited[index] = 1
            start, stop = walls[index], walls[index + 1]
            after = walls[stop.link]
            area += (start.x * stop.y - start.y * stop.x + stop.x * after.y - stop.y * after.x) / 2
            length += start.length
            index = stop.link
        if area < 0 or index != first:
            return False  # an island takes its area from a pocket, and we cannot tell which
        if area > length * rules.reach:  # or else it is only a gap
            pockets[count].start, pockets[count].stop = area, length * rules.reach
            count += 1
    if count < 2:
        return False
    smallest = math.inf
    for kind in range(len(kinds)):
        if stock[kind]:
            smallest = min(smallest, kinds[kind].area)
    if rules.area_unit:
        _subset_sums(kinds, stock, scratch.sums)
    for pocket in pockets[:count]:
        if pocket.start < smallest - pocket.stop:
            return True
        if rules.area_unit:
            units = int(pocket.start / rules.area_unit + 0.5)
            word = scratch.sums[min(units >> 6, len(scratch.sums) - 1)]
            if not (word >> np.uint64(units & 63)) & np.uint64(1):
                return True
    return False


@kernel
def _hull_area(walls: Array) -> float:
    """The area of the walls' convex hull, by gift wrapping."""
    first = 0
    for index in range(0, len(walls), 2):
        if walls[index].x + ASKEW * walls[index].y < walls[first].x + ASKEW * walls[first].y:
            first = index
    area, here = 0.0, walls[first]
    for _ in range(len(walls)):
        dx = dy = 0.0
        ahead = here
        for index in range(0, len(walls), 2):
            x, y = walls[index].x - here.x, walls[index].y - here.y
            cross = dx * y - dy * x
            if cross < -1e-9 or (cross < 1e-9 and x * x + y * y > dx * dx + dy * dy):
                dx, dy, ahead = x, y, walls[index]
        area += (here.x * ahead.y - here.y * ahead.x) / 2
        here = ahead
        if abs(here.x - walls[first].x) + abs(here.y - walls[first].y) < 1e-4:
            return area
    return 0.0  # rounding kept the wrap from closing, which proves nothing


@kernel
def lacks_mates(tables: Tables, stock: Array, walls: Array, rules: Record, sums: Array) -> bool:
    """Whether the walls, or one piece, have over half of all the edge that is left of a slope."""
    total, own, most = sums[0], sums[1], sums[2]
    for slope in range(len(total)):
        total[slope] = own[slope] = most[slope] = 0.0
    for index in range(0, len(walls), 2):
        total[walls[index].slope] += walls[index].length
        most[walls[index].slope] += walls[index].length
    for face in tables.faces:
        if stock[face.kind] and not face.flipped:
            for index in range(face.first, face.stop, 2):
                own[tables.ends[index].slope] += tables.ends[index].length
            for index in range(face.first, face.stop, 2):
                slope = tables.ends[index].slope
                total[slope] += stock[face.kind] * own[slope]
                most[slope], own[slope] = max(most[slope], own[slope]), 0.0
    for slope in range(len(total)):
        if 2 * most[slope] > total[slope] + TERMS * len(walls) * rules.reach:
            return True
    return False


@kernel
def hopeless(tables: Tables, stock: Array, walls: Array, rules: Record, scratch: Scratch) -> bool:
    """Whether a corner, a side or a pocket is no sum of the pieces' angles, edges or areas."""
    for index in range(0, len(walls), 2):
        end = walls[index]
        slack = angle_slack(min(end.length, walls[end.link].length), rules)
        if end.angle < math.pi - slack:
            if not is_sum_of_angles(tables, end.angle, slack):
                return True
            length, blocked = side(walls, index, rules)
            if blocked and not _is_sum(tables.length_sums, length, 2 * TERMS * rules.reach):
                return True
    if rules.hull_area:
        return _hull_area(walls) > rules.hull_area
    return _strands_area(tables.kinds, stock, walls, rules, scratch)
