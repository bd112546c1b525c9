"""How one posed piece meets the walls: overlap, contacts, and a refit of the pose."""

import math

from polypuzzle.search.compiling import Array, Record, inlined, kernel
from polypuzzle.search.geometry.contacts import PARALLEL
from polypuzzle.search.methods.walk.kernel.records import Scratch, Tables
from polypuzzle.search.methods.walk.kernel.score import score

OVERLAP = -1
FARTHEST = 5.0  # reaches from which a wall is felt for,
CLOSING, NEAR_ENOUGH = 2.2, 1.4  # which fall by this factor at each refit, until they are so few
# Two edges that continue each other to within so many squared deviations are lined up, this firmly.
IN_LINE, LINING_UP = 6.0, 0.7


@kernel
def enters(cores: Array, face: Record, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a wall, in the piece's coordinates, crosses its core or lies in it."""
    dx, dy = x1 - x0, y1 - y0
    inside = False
    for index in range(face.core_first, face.core_stop):
        core = cores[index]
        ax, ay, bx, by = core.x0 - x0, core.y0 - y0, core.x1 - x0, core.y1 - y0
        if (dx * ay > dy * ax) != (dx * by > dy * bx):
            # Where the core's side meets the wall's line, as a share of the wall.
            share = (ax * by - ay * bx) / (dx * (by - ay) - dy * (bx - ax))
            if share < 0:
                inside = not inside
            elif share <= 1:
                return True
    return inside


@inlined
def touch(
    ends: Array,
    cores: Array,
    face: Record,
    move: Record,
    walls: Array,
    near: Array,
    reach: float,
    leeway: float,
    contacts: Array,
) -> int:
    """List the stretches where an edge runs within `reach` of a wall, and return their number.

    Return OVERLAP if a wall enters the piece though it is set back, and cut short, by `leeway`.
    """
    count = 0
    cos, sin = move.cos, move.sin
    for place, wall in enumerate(near):
        start, stop = walls[wall], walls[wall + 1]
        x0 = (start.x - move.x) * cos + (start.y - move.y) * sin
        x1 = (stop.x - move.x) * cos + (stop.y - move.y) * sin
        if max(x0, x1) < face.left - reach or min(x0, x1) > face.right + reach:
            continue
        y0 = (start.y - move.y) * cos - (start.x - move.x) * sin
        y1 = (stop.y - move.y) * cos - (stop.x - move.x) * sin
        if max(y0, y1) < face.low - reach or min(y0, y1) > face.high + reach:
            continue
        if 2 * leeway < start.length:
            dx, dy = (x1 - x0) * (leeway / start.length), (y1 - y0) * (leeway / start.length)
            if enters(cores, face, x0 + dy + dx, y0 - dx + dy, x1 + dy - dx, y1 - dx - dy):
                near[place], near[0] = near[0], wall  # it is likely to stop the next piece too
                return OVERLAP
        for index in range(face.first, face.stop, 2):
            edge = ends[index]
            run = (x1 - x0) * edge.ux + (y1 - y0) * edge.uy
            if run < PARALLEL * start.length:
                continue
            along = (x0 - edge.x) * edge.ux + (y0 - edge.y) * edge.uy
            low, high = max(along, 0.0), min(along + run, edge.length)
            if high - low < reach / 2:
                continue
            across = (y0 - edge.y) * edge.ux - (x0 - edge.x) * edge.uy
            slope = ((y1 - y0) * edge.ux - (x1 - x0) * edge.uy) / run
            at_low, at_high = across + slope * (low - along), across + slope * (high - along)
            if max(abs(at_low), abs(at_high)) < reach and count < len(contacts):
                contact = contacts[count]
                contact.edge, contact.wall = index, wall
                contact.start, contact.stop = low, high
                contact.near, contact.far = at_low, at_high
                contact.before, contact.after = along, along + run - edge.length
                count += 1
    return count


@kernel
def _pull(
    normal: Array, x: float, y: float, ux: float, uy: float, by: float, weight: float
) -> None:
    """Add the wish that the point (x, y) move `by` along (ux, uy)."""
    row = (x * uy - y * ux, ux, uy, by)
    for i in range(3):
        for j in range(4):
            normal[i, j] += weight * row[i] * row[j]


@kernel
def refit(
    ends: Array,
    contacts: Array,
    walls: Array,
    rules: Record,
    straighten: bool,
    normal: Array,
    move: Record,
) -> None:
    """Move the piece to the least-squares fit of all its contacts.

    To `straighten` is also to line up edges that nearly continue a wall.
    """
    reach = rules.reach
    for i in range(3):
        for j in range(4):
            normal[i, j] = 1e-7 if i == j else 0.0  # a free direction stays as it is
    for contact in contacts:
        edge = ends[contact.edge]
        weight = min(1.0, (contact.stop - contact.start) / (2 * reach))
        for along, depth in ((contact.start, contact.near), (contact.stop, contact.far)):
            x, y = edge.x + along * edge.ux, edge.y + along * edge.uy
            _pull(normal, x, y, -edge.uy, edge.ux, depth, weight / (1 + 2 * (depth / reach) ** 2))
        for side in range(2):
            end, offset = ends[contact.edge + side], contact.after if side else contact.before
            if abs(offset) < reach * end.slack:
                trust = 0.5 / (end.slack**2 + 4 * (offset / reach) ** 2)
                _pull(normal, end.x, end.y, edge.ux, edge.uy, offset, weight * trust)
                mine, theirs = ends[end.link], walls[walls[contact.wall + side].link]
                x = theirs.ux * move.cos + theirs.uy * move.sin
                y = theirs.uy * move.cos - theirs.ux * move.sin
                bend, lever = x * mine.uy - y * mine.ux, 1 / (mine.length**-2 + theirs.length**-2)
                spread = rules.noise**2 * (1 / lever + 2 / edge.length**2)
                if straighten and x * mine.ux + y * mine.uy < 0 and bend * bend < IN_LINE * spread:
                    normal[0, 0] += LINING_UP * weight * lever
                    normal[0, 3] += LINING_UP * weight * lever * bend
    for i in range(3):
        for k in range(3):
            if k != i:
                factor = normal[k, i] / normal[i, i]
                for j in range(4):
                    normal[k, j] -= factor * normal[i, j]
    turn = normal[0, 3] / normal[0, 0]
    dx, dy = normal[1, 3] / normal[1, 1], normal[2, 3] / normal[2, 2]
    cos, sin = move.cos, move.sin
    move.x += dx * cos - dy * sin
    move.y += dx * sin + dy * cos
    norm = math.sqrt(1 + turn * turn)
    move.cos, move.sin = (cos - turn * sin) / norm, (sin + turn * cos) / norm


@inlined
def fit_in(
    tables: Tables,
    move: Record,
    lever: float,
    walls: Array,
    near: Array,
    rules: Record,
    scratch: Scratch,
    keep: bool,
) -> bool:
    """Settle a roughly posed piece against the walls and set its gain. False if it overlaps them.

    Under noise, a turn that was set by a short `lever` leaves the far side of a piece well out, so
    the walls are felt for from afar at first.
    """
    ends, face, contacts = tables.ends, tables.faces[move.face], scratch.contacts
    reach = rules.reach * (min(max(face.radius / lever, 2.0), FARTHEST) if rules.noisy else 1.0)
    while True:
        last = reach < NEAR_ENOUGH * rules.reach
        reach = rules.reach if last else reach
        leeway = reach - rules.reach
        count = touch(ends, tables.cores, face, move, walls, near, reach, leeway, contacts)
        if count == OVERLAP:
            return False
        if keep or not last:
            straighten = rules.noisy and last and rules.straight_rarity > 0
            refit(ends, contacts[:count], walls, rules, straighten, scratch.normal, move)
        if last:
            move.gain = 0.0
            if rules.contrast:
                move.gain = score(tables, face, move, walls, rules, scratch, count)
            return True
        reach /= CLOSING
