"""Blocks of pieces as lists of measures, and the joints that undo a cut between two of them.

A block's *measures* are its angles and the lengths of its edges, in turn round its outline, so an
even index is a corner and an odd one an edge. Whatever a joint demands is linear in these: equal
lengths along the cut, 360° at each bend, and 180° where the cut ended on an edge. So the errors
of a block can be carried exactly, as a covariance, and each joint narrows them (a Kalman filter).
"""

import math
from typing import NamedTuple

import numpy as np

from polypuzzle.search.compiling import Array, Record, kernel, record, scramble

# A block of `size` measures; 0 marks an unused row. It joins `first`, from its measure `start` on,
# to `second`, from `other` on in the direction `step`, over `span` measures. Stepping forward
# mirrors the second, which `turn` and `shift` then move. The cut's `head` and `tail` say whether
# the outline runs straight past that end. `hold` is the odds of the joints above coming undone.
BLOCK = record(
    f8="area evidence hold",
    c16="turn shift",
    u8="key",
    i4="size parent first second start other step span",
    b1="head tail marked",
)
# An edge of the frame, and the angles at its two ends.
SIDE = record(f8="length one two")
# The summed odds of all joints between two blocks, under a hash of the two.
MEMO = record(u4="key", f4="odds")
# The state of the Markov chain, and its weights: `CutStyle` in annealing.py explains those.
CHAIN = record(
    f8="heat bonus joint bend corner_end gate lopsided squat longest evidence best",
    u8="random",
    i8="roots work",
    b1="flips",
)

TAILS = 3.0  # the power by which the chance of an error falls; real errors have heavy tails
OUTLIER = 6.0  # squared deviations, past which an error moves the measures no further
WIDEST_END = math.tau - 0.2  # the angles at an end of a cut leave at least a narrow notch
IMPOSSIBLE = -30.0  # log odds
ON_FRAME = 2.0  # times a block's share of the area: the odds that an edge is a side of the frame
FADING = 1.02  # times its variance is allowed for an error, so that no measure ever becomes certain
EVIDENCE_WORK = 30  # in the unit of work, which is a look at a pair of blocks
ACROSS = 0.82  # in sqrt(area): the usual length of a cut across the longer side of a block
USUAL_EDGE = 1.7  # in sqrt(area): edges are spread evenly up to this length, and rare past it


class Forest(NamedTuple):
    """Trees of blocks, with the pieces in the first rows as their leaves."""

    chain: Array
    blocks: Array
    measures: Array
    covariances: Array
    corners: Array  # where each corner lies, at the index of its angle
    best: Array  # the blocks of the best forest so far, and their corners
    best_corners: Array
    sides: Array
    crowding: Array  # by angle: the log of how much commoner it is than chance would have it
    memo: Array
    loose: Array  # the blocks that may come free
    joint: Array  # the joint last drawn
    values: Array  # working space for the measures of two blocks,
    matrix: Array  # their covariances,
    column: Array
    places: Array  # their indices in the joined block,
    trace: Array  # and its corners


@kernel
def uniform(chain: Record) -> float:
    chain.random = scramble(np.int64(chain.random))
    return (chain.random >> np.uint64(11)) * 2.0**-53


@kernel
def _wrap(index: int, size: int) -> int:
    return index - size if index >= size else index + size if index < 0 else index


@kernel
def _demand(forest: Forest, joint: Record, along: int) -> tuple[int, int, float, float]:
    """Which measures meet so far `along` a cut, the sign of the second, and their proper sum."""
    mine = _wrap(joint.start + along, forest.blocks[joint.first].size)
    theirs = _wrap(joint.other + joint.step * along, forest.blocks[joint.second].size)
    if along & 1:
        return mine, theirs, -1.0, 0.0
    return mine, theirs, 1.0, math.pi if along == 0 or along == joint.span else math.tau


@kernel
def _crowding(forest: Forest, angle: float) -> float:
    count = len(forest.crowding)
    return forest.crowding[min(max(int(angle / math.tau * count), 0), count - 1)]


@kernel
def _framing(forest: Forest, joint: Record, end: int, way: int, usual: float) -> float:
    """The evidence in the edge that a joint makes of two, beyond one `end` of its cut.

    It may be a whole side of the frame, and cannot be longer than the frame is wide.
    """
    a, b, chain = joint.first, joint.second, forest.chain[0]
    p, q, _, _ = _demand(forest, joint, end + way)
    length = forest.measures[a, p] + forest.measures[b, q]
    variance = 2 * (forest.covariances[a, p, p] + forest.covariances[b, q, q])
    if length > chain.longest and (length - chain.longest) ** 2 > OUTLIER * variance:
        return IMPOSSIBLE
    r, s, _, _ = _demand(forest, joint, end + 2 * way)
    one, two, odds = forest.measures[a, r], forest.measures[b, s], 0.0
    angle_variance = forest.covariances[a, r, r] + forest.covariances[b, s, s]
    for side in forest.sides:
        deviations = (length - side.length) ** 2 / variance
        if deviations < chain.gate:
            forward = (one - side.one) ** 2 + (two - side.two) ** 2
            backward = (one - side.two) ** 2 + (two - side.one) ** 2
            odds += math.exp(-deviations / 2 - min(forward, backward) / angle_variance / 2)
    chance = 1 / (usual * (1 + (length / usual) ** 4))
    share = ON_FRAME * (forest.blocks[a].area + forest.blocks[b].area)
    return math.log1p(share * odds / math.sqrt(math.tau * variance) / chance)


@kernel
def _evidence(forest: Forest, joint: Record) -> float:
    """The log of how much likelier the measures are with this joint than by chance."""
    a, b = joint.first, joint.second
    one, two = forest.blocks[a].area, forest.blocks[b].area
    usual = USUAL_EDGE * math.sqrt((one + two) / 2)
    chain, length = forest.chain[0], 0.0
    evidence = chain.joint - chain.lopsided * math.log(one / two) ** 2
    evidence += chain.corner_end * (2 - joint.head - joint.tail)
    for tail in range(2):
        if joint.tail if tail else joint.head:
            evidence += _framing(forest, joint, tail * joint.span, 2 * tail - 1, usual)
    # Each error is taken in the light of those before it, by a Cholesky factor of their covariance.
    factor, errors, skipped = forest.matrix, forest.values, 1 - joint.head
    for row in range(joint.span + joint.tail - skipped):
        along = row + skipped
        p, q, sign, total = _demand(forest, joint, along)
        error = forest.measures[a, p] + sign * forest.measures[b, q] - total
        for column in range(row + 1):
            r, s, other_sign, _ = _demand(forest, joint, column + skipped)
            shared = forest.covariances[a, p, r] + sign * other_sign * forest.covariances[b, q, s]
            for earlier in range(column):
                shared -= factor[row, earlier] * factor[column, earlier]
            if column < row:
                factor[row, column] = shared / factor[column, column]
                error -= factor[row, column] * errors[column]
            else:
                factor[row, row] = math.sqrt(max(shared, 1e-30))
        errors[row] = error / factor[row, row]
        evidence -= math.log(factor[row, row] * math.sqrt(math.tau))
        evidence -= TAILS * math.log1p(errors[row] ** 2 / (2 * TAILS - 1))
        if along & 1:
            evidence += math.log(usual * (1 + (forest.measures[a, p] / usual) ** 4))
            length += abs(forest.measures[a, p])
        else:
            evidence += chain.bend if 0 < along < joint.span else 0.0
            angles = forest.measures[a, p], forest.measures[b, q]
            evidence -= (_crowding(forest, angles[0]) + _crowding(forest, angles[1])) / 2
    return evidence - chain.squat * math.log(length / ACROSS / math.sqrt(one + two) + 1e-9) ** 2


@kernel
def _sums_to(forest: Forest, a: int, p: int, b: int, q: int, sign: float, total: float) -> bool:
    error = forest.measures[a, p] + sign * forest.measures[b, q] - total
    return error * error < forest.chain[0].gate * (
        forest.covariances[a, p, p] + forest.covariances[b, q, q]
    )


@kernel
def _follow(forest: Forest, trial: Record, odds: float) -> float:
    """Follow a cut from a pair of matching edges, and add to `odds` each way that it may end."""
    chain, a, b = forest.chain[0], trial.first, trial.second
    one, two = forest.blocks[a].size, forest.blocks[b].size
    head = _sums_to(forest, a, trial.start, b, trial.other, 1.0, math.pi)
    if not head and chain.corner_end <= IMPOSSIBLE:
        return odds
    for span in range(2, min(one, two) - 1, 2):
        trial.span = span
        p, q, _, _ = _demand(forest, trial, span - 1)
        if not _sums_to(forest, a, p, b, q, -1.0, 0.0):
            break
        p, q, _, _ = _demand(forest, trial, span)
        tail = _sums_to(forest, a, p, b, q, 1.0, math.pi)
        ends = forest.measures[a, p] + forest.measures[b, q] < WIDEST_END
        for way in range(3 if chain.corner_end <= IMPOSSIBLE else 0, 4 if ends else 0):
            trial.head, trial.tail = way & 1, way >> 1
            size = one + two - 2 * (span + trial.head + trial.tail)
            possible = trial.head <= head and trial.tail <= tail and (way > 0 or span > 2)
            if possible and 6 <= size <= forest.measures.shape[1]:
                chain.work += EVIDENCE_WORK
                trial.size, trial.evidence = size, _evidence(forest, trial)
                weight = math.exp(min(trial.evidence / chain.heat, 60.0))
                odds += weight
                if uniform(chain) * odds <= weight:
                    forest.joint[0] = trial
        if chain.bend <= IMPOSSIBLE or not _sums_to(forest, a, p, b, q, 1.0, math.tau):
            break
    return odds


@kernel
def draw_joint(forest: Forest, a: int, b: int) -> float:
    """Put one joint of two blocks, drawn by its odds, in `forest.joint`. Gives the odds of all."""
    trial, odds, two = forest.joint[1], 0.0, forest.blocks[b].size
    trial.first, trial.second = a, b
    forest.chain[0].work += forest.blocks[a].size * two
    for start in range(0, forest.blocks[a].size, 2):
        for edge in range(1, two, 2):
            if _sums_to(forest, a, start + 1, b, edge, -1.0, 0.0):
                for step in range(-1, 1 + forest.chain[0].flips, 2):
                    trial.start, trial.other, trial.step = start, _wrap(edge - step, two), step
                    if forest.measures[a, start] + forest.measures[b, trial.other] < WIDEST_END:
                        odds = _follow(forest, trial, odds)
    return odds


@kernel
def _corners(forest: Forest, joint: Record, along: int) -> tuple[complex, complex]:
    """The corners that meet so far `along` a cut, with the second block mirrored if need be."""
    p, q, _, _ = _demand(forest, joint, along)
    theirs = forest.corners[joint.second, q]
    return forest.corners[joint.first, p], -theirs.conjugate() if joint.step > 0 else theirs


@kernel
def _lay(forest: Forest, joint: Record) -> None:
    """Set the motion that lays the second block against the first, by least squares."""
    centre = other_centre = turn = 0j
    count = joint.span // 2 + 1
    for along in range(0, joint.span + 1, 2):
        mine, theirs = _corners(forest, joint, along)
        centre, other_centre = centre + mine / count, other_centre + theirs / count
        turn += mine * theirs.conjugate()
        if (along == 0 and joint.head) or (along == joint.span and joint.tail):
            before, after = _corners(forest, joint, along + 2 if along else -2)
            u, v = before - mine, theirs - after
            turn += u * v.conjugate() * (abs(u * v) / (abs(u) ** 2 + abs(v) ** 2 + 1e-30))
    turn -= count * centre * other_centre.conjugate()
    joint.turn = turn * (1 / abs(turn))
    joint.shift = centre - joint.turn * other_centre


@kernel
def _learn(forest: Forest, joint: Record) -> None:
    """Put the measures of both blocks in the working space, corrected by what the joint demands."""
    a, b, values, matrix = joint.first, joint.second, forest.values, forest.matrix
    one, column = forest.blocks[a].size, forest.column
    both = one + forest.blocks[b].size
    for p in range(both):
        values[p] = forest.measures[a, p] if p < one else forest.measures[b, p - one]
        for q in range(both):
            if (p < one) != (q < one):
                matrix[p, q] = 0.0
            elif p < one:
                matrix[p, q] = forest.covariances[a, p, q]
            else:
                matrix[p, q] = forest.covariances[b, p - one, q - one]
    for along in range(1 - joint.head, joint.span + joint.tail):
        p, q, sign, total = _demand(forest, joint, along)
        error = values[p] + sign * values[one + q] - total
        for r in range(both):
            column[r] = matrix[p, r] + sign * matrix[one + q, r]
        variance = FADING * (column[p] + sign * column[one + q])
        variance = max(variance, error * error / OUTLIER, 1e-30)
        for r in range(both):
            share = column[r] / variance
            values[r] -= share * error
            for s in range(both):
                matrix[r, s] -= share * column[s]


@kernel
def _retrace(forest: Forest, row: int, size: int) -> None:
    """Move a block's corners to where its measures, which are surer, would have them."""
    trace, corners, measures = forest.trace, forest.corners[row], forest.measures[row]
    point = centre = old_centre = turn = 0j
    heading = length = done = 0.0
    for p in range(0, size, 2):
        heading += math.pi - measures[p]
        trace[p] = point
        point += measures[p + 1] * complex(math.cos(heading), math.sin(heading))
        length += abs(measures[p + 1])
    for p in range(0, size, 2):
        trace[p] -= point * (done / length)  # so that the loop closes
        done += abs(measures[p + 1])
        centre, old_centre = centre + trace[p] * (2 / size), old_centre + corners[p] * (2 / size)
    for p in range(0, size, 2):
        turn += corners[p] * (trace[p] - centre).conjugate()
    for p in range(0, size, 2):
        corners[p] = old_centre + (trace[p] - centre) * turn * (1 / abs(turn))


@kernel
def join(forest: Forest, joint: Record, row: int) -> None:
    """Make the block that a joint describes, in an unused row."""
    first, second = forest.blocks[joint.first], forest.blocks[joint.second]
    places, both, size = forest.places, first.size + second.size, joint.size
    _lay(forest, joint)
    _learn(forest, joint)
    # The new outline runs from the cut's tail round the first block, then round the second.
    for p in range(both):
        places[p] = -1
    place = 0
    for side in range(2):
        end = 0 if side else joint.span
        for beyond in range((second.size if side else first.size) - joint.span):
            if beyond == 0 and (joint.head if side else joint.tail):
                place -= 1  # no corner here: the next edge lengthens the last
                continue
            along = -beyond if side else end + beyond
            p, q, _, _ = _demand(forest, joint, along)
            if beyond == 0 or side == 0:
                places[p] = _wrap(place, size)
            if beyond == 0 or side == 1:
                places[first.size + q] = _wrap(place, size)
            on_first, on_second = _corners(forest, joint, along)
            corner = joint.turn * on_second + joint.shift if side else on_first
            forest.corners[row, _wrap(place, size)] = corner
            place += 1
    for p in range(size):
        forest.measures[row, p] = 0.0
        for q in range(size):
            forest.covariances[row, p, q] = 0.0
    for p in range(both):
        if places[p] >= 0:
            forest.measures[row, places[p]] += forest.values[p]
            for q in range(both):
                if places[q] >= 0:
                    forest.covariances[row, places[p], places[q]] += forest.matrix[p, q]
    _retrace(forest, row, size)
    joint.area, joint.parent, joint.marked = first.area + second.area, -1, False
    mine = (joint.start * 256 + joint.span) * 4 + 2 * joint.head + joint.tail
    theirs = -2 - 4 * joint.other - joint.step
    joint.key = scramble(np.int64(first.key) + mine) + scramble(np.int64(second.key) + theirs)
    forest.blocks[row] = joint
    first.parent = second.parent = row
