"""The evidence for a move. `Weights` in weights.py names its terms and holds their weights."""

import math

from polypuzzle.search.compiling import Array, Record, kernel
from polypuzzle.search.evidence.prints.kernel import across
from polypuzzle.search.methods.walk.kernel.records import FRAME, Scratch, Tables

STRAIGHT = 4.5  # half the squared deviations, past which a sum of angles is not 180°
NARROW = 1.2  # radians: a sharper wedge is seldom filled
FREEDOM = 5.0  # degrees of it, in the Student's t that errors are taken to follow


@kernel
def surprise(deviations_squared: float) -> float:
    """The evidence that an error costs. Tails are heavy, since real errors are."""
    return (FREEDOM + 1) / 2 * math.log1p(deviations_squared / FREEDOM)


@kernel
def _print(tables: Tables, face: Record, contact: Record, wall: Record) -> float:
    edge, other = tables.ends[contact.edge], tables.ends[wall.source]
    beside, offset = tables.faces[other.face], wall.offset - contact.before
    one = edge.ink + edge.ink_rate * contact.start, edge.ink + edge.ink_rate * contact.stop
    start = other.ink + other.ink_rate * (offset + contact.start)
    stop = other.ink + other.ink_rate * (offset + contact.stop)
    is_mixed = face.flipped != beside.flipped
    return across(tables.inks, (face.piece, one[0], one[1]), (beside.piece, start, stop), is_mixed)


@kernel
def score(
    tables: Tables,
    face: Record,
    move: Record,
    walls: Array,
    rules: Record,
    scratch: Scratch,
    count: int,
) -> float:
    """The evidence that a piece with `count` contacts belongs where it is.

    Edges matched at both ends, and corners that sum to 360° or 180°, each count by how rare such
    a match is by chance. Every misfit counts against. A print adds its own evidence.
    """
    ends, marks, noise = tables.ends, scratch.marks, rules.noise
    for index in range(face.first, face.stop):
        marks[index].covered, marks[index].offset = 0.0, math.inf
    evidence, move.touching = rules.base - rules.stretch, 0.0
    for contact in scratch.contacts[:count]:
        length = contact.stop - contact.start
        move.touching += length
        misfit = surprise((contact.near / noise) ** 2) + surprise((contact.far / noise) ** 2)
        weight = min(1.0, length / (2 * rules.reach))
        evidence += rules.contact * length + rules.misfit * misfit * weight
        if len(tables.inks.samples) and walls[contact.wall].source != FRAME:
            evidence += _print(tables, face, contact, walls[contact.wall])
        for side in range(2):
            mark = marks[contact.edge + side]
            offset = abs(contact.after if side else contact.before)
            mark.covered += length
            if offset < mark.offset:
                mark.offset, mark.wall = offset, contact.wall + side
    for index in range(face.first, face.stop):
        end, mark = ends[index], marks[index]
        if mark.covered == 0:
            continue
        wall, limit = walls[mark.wall], rules.reach * end.slack
        flush = mark.offset < limit
        closed = flush and marks[end.link].offset < limit
        if index & 1 == 0:
            other = ends[index + 1]
            if flush and marks[index + 1].offset < rules.reach * other.slack:
                last = walls[marks[index + 1].wall]
                error = math.sqrt((last.x - wall.x) ** 2 + (last.y - wall.y) ** 2) - end.length
                evidence += rules.edge + rules.edge_rarity * end.length_worth
                deviations = (error / noise) ** 2 / (end.slack**2 + other.slack**2)
                evidence += rules.edge_error * surprise(deviations)
            if closed:
                shorter = min(mark.covered, marks[end.link].covered)
                worth = min(end.angle_worth, math.log1p(shorter / (2 * noise)))
                evidence += rules.closed + rules.closed_rarity * worth
            else:
                evidence += rules.stretch
        if not flush:
            evidence += 0.0 if wall.source == FRAME else rules.loose
        elif not closed:
            spare = wall.angle - end.angle
            sides = ends[end.link].length ** -2 + walls[wall.link].length ** -2
            spread = noise * math.sqrt(sides + 2 / mark.covered**2) + 1e-6
            bend = ((spare - math.pi) / spread) ** 2 / 2
            if bend < STRAIGHT:
                worth = min(end.angle_worth + 0.5, -math.log(spread))
                evidence += (
                    rules.straight + rules.straight_rarity * worth + rules.straight_error * bend
                )
            else:
                evidence += rules.bent + (rules.narrow if spare < NARROW else 0.0)
    return evidence
