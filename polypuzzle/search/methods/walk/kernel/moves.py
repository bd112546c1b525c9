"""The moves at a corner of the free region, and the choice of the corner to branch on.

Some piece's corner must sit in each convex corner of the free region with an edge along a given
side of it, so the moves at any one wall end there, the *anchor*, are a complete branching.
"""

import math

import numpy as np

from polypuzzle.search.compiling import Array, Record, kernel
from polypuzzle.search.methods.walk.kernel.contact import fit_in, touch
from polypuzzle.search.methods.walk.kernel.prune import ASKEW, is_sum_of_angles
from polypuzzle.search.methods.walk.kernel.records import (
    FRAME,
    STALE,
    Scratch,
    Tables,
    bisect,
    locate,
)
from polypuzzle.search.methods.walk.kernel.region import angle_slack, gather, side
from polypuzzle.search.methods.walk.kernel.score import score

NO_ANCHOR = 1e9  # the doubt of a wall end where there is nothing to branch on
DEAD = -1e3  # the best gain at an anchor with no move
CLEAR = 2.5  # reaches: noise may have made a corner with a shorter side, so it proves nothing
INDEXED = 1500  # with more ends than this, exact matches are looked up before any scan
# Under noise, doubt is added for a side so short that it may be an artefact, and for a new start in
# a corner of the frame, which is a gamble and should differ from walk to walk.
SHORT_SIDE, NEW_START, START_JITTER = 2.0, 1.0, 10.0
UNPROMISING = 7.0  # an end with this much less promise than the best is not tried, unless strict
BLIND = 2.0  # the evidence against a corner that no known piece belongs in
PASSED_OVER = 0.3  # the odds of a move that was not tried, against one with no evidence
# Between anchors that are as clear, the one with fewer moves is taken if strict, and else the one
# with the better move: so much doubt for each e-fold of moves, or unit of gain.
BY_COUNT, BY_GAIN = 0.1, 0.02
# The promise of an end is a rough evidence, good enough for a shortlist: so much for a matching
# length and for its rarity, and so much for a corner that is filled, less this at the slack's end.
LENGTH_PROMISE, RARITY_PROMISE, ANGLE_PROMISE, ANGLE_MISFIT = 1.5, 0.6, 1.0, 5.0
UNSUPPORTED = 16  # about one end in so many fits an anchor though no length or angle matches
JITTER_CELL = 0.05  # anchors that lie this near get the same jitter, whatever noise does to them
SWING_SLACK = 1e-3  # of a cosine, so that a turn at the very limit is not lost to rounding
WIDEST_SPARE = 3.0  # radians: what a corner leaves of a wider one may be filled by an edge


@kernel
def _length_promise(end: Record, other: Record, wall: float, run: float, rules: Record) -> float:
    error = min(abs(end.length - wall), abs(end.length - run))
    variance = rules.noise**2 * (end.slack**2 + other.slack**2)
    return max(0.0, LENGTH_PROMISE + RARITY_PROMISE * end.length_worth - error**2 / variance / 2)


@kernel
def _angle_promise(end: Record, spare: float, slack: float, rules: Record) -> float:
    if spare < math.pi / 2:
        worth, error = ANGLE_PROMISE + end.angle_worth, spare
    else:
        worth, error = rules.straight_rarity * end.angle_worth, spare - math.pi
    return max(0.0, worth - ANGLE_MISFIT * (error / slack) ** 2)


@kernel
def _overruns(end: Record, far: Record, run: float, rules: Record) -> bool:
    """Whether the edge from `end` to `far` is too long for a side that turns inward after `run`."""
    return end.length > run + 2 * rules.reach * (end.slack + far.slack)


@kernel
def _shortlist(
    tables: Tables,
    stock: Array,
    walls: Array,
    anchor: int,
    rules: Record,
    order: Array,
    picks: Array,
    count: int,
) -> tuple[int, int]:
    """Add to `picks` the ends in `order` that could fit, judged by one angle and two lengths.

    Only the most promising are kept. Returns the number kept and the number passed over.
    """
    ends = tables.ends
    wall = walls[anchor]
    partner = walls[wall.link]
    beyond = walls[anchor ^ 1]
    run, blocked = side(walls, anchor, rules)
    other_run, other_blocked = side(walls, wall.link, rules)
    passed, worst, earlier = 0, 0, count
    for index in order:
        end = ends[index]
        if (index ^ anchor) & 1 or stock[end.kind] <= 0:
            continue
        if rules.by_slopes and end.slope != wall.slope:
            continue
        beside = ends[end.link]
        slack = angle_slack(min(min(end.length, run), min(beside.length, other_run)), rules)
        spare = wall.angle - end.angle
        if spare < -slack or slack < spare < rules.sharpest - slack:
            continue
        far = ends[index ^ 1]
        if blocked and _overruns(end, far, run, rules):
            continue
        promise = _length_promise(end, far, wall.length, run, rules)
        if promise > 0:
            turn = beyond.angle - far.angle
            room = angle_slack(min(wall.length, ends[far.link].length), rules)
            promise += _angle_promise(far, turn, room, rules)
        promise += _angle_promise(end, spare, slack, rules)
        if spare < slack:
            far = ends[end.link ^ 1]
            if other_blocked and _overruns(beside, far, other_run, rules):
                continue
            promise += _length_promise(beside, far, partner.length, other_run, rules)
        elif rules.strict and spare < WIDEST_SPARE and not is_sum_of_angles(tables, spare, slack):
            continue
        repeated = False
        for pick in picks[:earlier]:
            repeated |= pick.end == index
        if repeated:
            continue
        if count < len(picks):
            slot = count
            count += 1
        else:
            if passed and promise <= picks[worst].promise:
                passed += 1
                continue
            passed += 1
            for slot in range(count):
                if picks[slot].promise < picks[worst].promise:
                    worst = slot
            if promise <= picks[worst].promise:
                continue
            slot = worst
        picks[slot].end, picks[slot].promise = index, promise
    return count, passed


@kernel
def _pose(ends: Array, index: int, walls: Array, anchor: int, rules: Record, move: Record) -> float:
    """Put an edge end on the anchor, and return the length of the side that set the turn.

    Where the piece's corner fills the corner, both sides do.
    """
    end, wall = ends[index], walls[anchor]
    beside, partner = ends[end.link], walls[wall.link]
    cos, sin = end.ux * wall.ux + end.uy * wall.uy, end.ux * wall.uy - end.uy * wall.ux
    first, second = min(end.length, wall.length), min(beside.length, partner.length)
    if abs(wall.angle - end.angle) < angle_slack(min(first, second), rules):
        weight, first = (second / first) ** 2, max(first, second)
        cos += weight * (beside.ux * partner.ux + beside.uy * partner.uy)
        sin += weight * (beside.ux * partner.uy - beside.uy * partner.ux)
    norm = math.sqrt(cos * cos + sin * sin)
    move.face, move.cos, move.sin = end.face, cos / norm, sin / norm
    move.x = wall.x - end.x * move.cos + end.y * move.sin
    move.y = wall.y - end.x * move.sin - end.y * move.cos
    return first


@kernel
def _strays(face: Record, move: Record, rules: Record) -> bool:
    """Whether the piece that is held lies in a way that the plan rules out."""
    turn = math.atan2(move.sin, move.cos) - ASKEW
    is_turned = math.cos(turn) < math.cos(rules.swing) - SWING_SLACK
    return (face.flipped and rules.held_face_up) or is_turned


@kernel
def find_moves(
    tables: Tables,
    stock: Array,
    walls: Array,
    anchor: int,
    rules: Record,
    scratch: Scratch,
    keep: bool,
) -> tuple[int, int]:
    """Write the moves at an anchor to `scratch.found`, with their evidence as the gain.

    Returns their number, and the number of ends that were passed over untried. Moves that are not
    wanted to `keep` are only rated.
    """
    ends, wall, picks = tables.ends, walls[anchor], scratch.picks
    angle_room = angle_slack(min(wall.length, walls[wall.link].length), rules)
    count = passed = 0
    for indexed in range(1 if len(tables.angles) > INDEXED and not rules.noisy else 0, -1, -1):
        if indexed and rules.breadth >= len(tables.angles):
            continue
        low = bisect(tables.angles, wall.angle - angle_room) if indexed else 0
        high = bisect(tables.angles, wall.angle + angle_room if indexed else math.inf)
        order = tables.by_angle[low:high]
        picked, passed = _shortlist(tables, stock, walls, anchor, rules, order, picks, 0)
        if indexed:
            low = bisect(tables.lengths, wall.length - rules.reach)
            order = tables.by_length[low : bisect(tables.lengths, wall.length + rules.reach)]
            picked, passed = _shortlist(tables, stock, walls, anchor, rules, order, picks, picked)
            passed += len(tables.angles) // UNSUPPORTED
        span = least = 0.0
        for pick in picks[:picked]:
            least = max(least, 0.0 if rules.strict else pick.promise - UNPROMISING)
            span = max(span, 2 * tables.faces[ends[pick.end].face].radius)
        near = scratch.near[: gather(walls, wall.x, wall.y, span + 4 * rules.reach, scratch.near)]
        for pick in picks[:picked]:
            if pick.promise < least or scratch.halted[0]:
                passed += 1
                continue
            move = scratch.found[count]
            lever = _pose(ends, pick.end, walls, anchor, rules, move)
            if ends[pick.end].kind == rules.held and _strays(tables.faces[move.face], move, rules):
                continue
            count += fit_in(tables, move, lever, walls, near, rules, scratch, keep)
        if count or not keep or rules.anchors == 0:
            break
    return count, passed


@kernel
def judge(tables: Tables, move: Record, walls: Array, rules: Record, scratch: Scratch) -> float:
    """The evidence for a move that is given, not found."""
    ends, face = tables.ends, tables.faces[move.face]
    near = scratch.near[: gather(walls, move.x, move.y, face.radius + rules.reach, scratch.near)]
    cores, contacts = tables.cores, scratch.contacts
    count = touch(ends, cores, face, move, walls, near, rules.reach, math.inf, contacts)
    return score(tables, face, move, walls, rules, scratch, count)


@kernel
def rate(
    tables: Tables,
    stock: Array,
    walls: Array,
    anchor: int,
    rules: Record,
    scratch: Scratch,
    choice_cost: float,
    anew: bool,
) -> None:
    """Set the doubt and the best gain of an anchor."""
    wall = walls[anchor]
    partner = walls[wall.link]
    shorter = min(wall.length, partner.length)
    wall.doubt, wall.best = NO_ANCHOR, 0.0
    if wall.angle > rules.widest - angle_slack(shorter, rules):
        return
    # The states of a wide walk make many of the same corners. Ratings are no proof: reuse them.
    key = locate(wall.x + wall.length + wall.angle, wall.y + partner.length, 1e-9, anchor & 1)
    rating = scratch.ratings[np.int64(key >> np.uint64(8)) % len(scratch.ratings)]
    if anew or rating.key != key:
        rating.key = key
        rating.doubt, rating.best = _weigh(
            tables, stock, walls, anchor, rules, scratch, choice_cost
        )
    wall.doubt, wall.best = rating.doubt, rating.best


@kernel
def _weigh(
    tables: Tables,
    stock: Array,
    walls: Array,
    anchor: int,
    rules: Record,
    scratch: Scratch,
    choice_cost: float,
) -> tuple[float, float]:
    """The log of the effective number of moves that may belong at an anchor, and the best gain."""
    wall = walls[anchor]
    count, passed = find_moves(tables, stock, walls, anchor, rules, scratch, False)
    best = 0.0 if passed else DEAD
    for move in scratch.found[:count]:
        best = max(best, move.gain)
    if count + passed == 0:
        return NO_ANCHOR, best
    rivals = PASSED_OVER * passed * math.exp(-rules.contrast * best)
    if not rules.strict:
        rivals += math.exp(min(50.0, rules.contrast * (choice_cost - BLIND - best)))
    for move in scratch.found[:count]:
        rivals += math.exp(rules.contrast * (move.gain - best))
    tie = BY_COUNT * math.log(count + passed) if rules.strict else -BY_GAIN * best
    doubt = math.log(rivals) + tie
    lot = locate(wall.x, wall.y, JITTER_CELL, rules.seed) >> np.uint64(54)
    chance = rules.jitter * lot / 1024
    partner = walls[wall.link]
    if rules.noisy:
        doubt += SHORT_SIDE * rules.reach / min(wall.length, partner.length)
        if wall.source == FRAME and partner.source == FRAME:
            doubt += NEW_START + START_JITTER * chance
    return doubt + chance, best - choice_cost


@kernel
def survey(
    tables: Tables, stock: Array, walls: Array, rules: Record, scratch: Scratch, choice_cost: float
) -> float:
    """Rate the anchors that the last move disturbed, and return how bad the corners look.

    In a strict search, a corner with no move makes that infinitely bad.
    """
    penalty = 0.0
    for anchor in range(len(walls)):
        if walls[anchor].doubt == STALE and not scratch.halted[0]:
            rate(tables, stock, walls, anchor, rules, scratch, choice_cost, rules.strict)
            wall = walls[anchor]
            clear = min(wall.length, walls[wall.link].length) > CLEAR * rules.reach
            if rules.strict and wall.best < DEAD / 2 and (clear or not rules.noisy):
                return math.inf
    for anchor in range(0, len(walls), 2):
        wall = walls[anchor]
        partner = walls[wall.link]
        if wall.angle < math.pi:
            best = max(wall.best, partner.best)
            sure = min(1.0, min(wall.length, partner.length) / (4 * rules.reach))
            penalty += sure * (
                rules.weak_corner_penalty * min(max(0.0, -best), 2 * choice_cost)
                + rules.dead_corner_penalty * (best < DEAD / 2)
            )
    return penalty


@kernel
def choose(walls: Array, chosen: Array) -> int:
    """The anchor with the least doubt, outside the corners already `chosen`, or -1."""
    best, least = -1, NO_ANCHOR
    for anchor in range(len(walls)):
        wall = walls[anchor]
        if wall.doubt < least and not chosen[anchor] and not chosen[wall.link]:
            best, least = anchor, wall.doubt
    return best
