"""The tree walk: backtracking over batches of states.

Each depth keeps its waiting moves in a heap. The walk makes the best `width` of them, collects all
their children one depth down, and goes there; when a depth has run dry it goes back up for the next
batch. Width 1 is depth-first search, and its first descent is the greedy matcher. A larger width is
a beam search that stays complete (Furcy and Koenig's BULB, Zhou and Hansen's beam stack).
"""

import math

import numpy as np

from polypuzzle.search.compiling import Array, Record, entry_point, kernel, scramble
from polypuzzle.search.methods.walk.kernel.moves import (
    DEAD,
    choose,
    find_moves,
    judge,
    rate,
    survey,
)
from polypuzzle.search.methods.walk.kernel.prune import hopeless, lacks_mates
from polypuzzle.search.methods.walk.kernel.records import Scratch, Tables, Tree, locate
from polypuzzle.search.methods.walk.kernel.region import OVERFLOW, link, subtract, winding

PAUSED, FOUND, EXHAUSTED, STUCK = range(4)
# An array is full. The node was not made, and will be once Python has given that array more room.
FULL_STATES, FULL_WALLS, FULL_MOVES, FULL_SCRATCH = range(4, 8)
# The evidence in having placed every piece, and in having left less than FILLED of wall as well.
ALL_PLACED, WHOLE, FILLED = 10.0, 1000.0, 0.8
OUTDATED = 2.0  # an anchor whose best gain has fallen by this much is rated anew
OUTCLASSED = 12.0  # a move with this much less evidence than its sibling is dropped, unless strict
SAME_CORNER, SAME_POSE = 30, 4  # reaches: the cells by which exact regions, and poses, are hashed


@kernel
def _push(moves: Array, level: Record, move: Record) -> None:
    slot = level.moves
    level.moves += 1
    while slot and moves[level.first_move + (slot - 1 >> 1)].rank < move.rank:
        moves[level.first_move + slot] = moves[level.first_move + (slot - 1 >> 1)]
        slot = slot - 1 >> 1
    moves[level.first_move + slot] = move


@kernel
def _drop_top(moves: Array, level: Record) -> None:
    level.moves -= 1
    heap = moves[level.first_move :]
    last, slot = heap[level.moves], 0
    while 2 * slot + 1 < level.moves:
        child = 2 * slot + 1
        if child + 1 < level.moves and heap[child + 1].rank > heap[child].rank:
            child += 1
        if heap[child].rank <= last.rank:
            break
        heap[slot] = heap[child]
        slot = child
    heap[slot] = last


@kernel
def _is_repeat(tree: Tree, index: int, rules: Record) -> bool:
    """Whether this state has been met before, by another order of moves or with the same region."""
    state = tree.states[index]
    key = state.poses
    if not rules.noisy:
        key = np.uint64(1)
        for kind in range(tree.stocks.shape[1]):
            key = scramble(np.int64(key) + tree.stocks[index, kind])
        for end in tree.walls[state.first : state.stop : 2]:
            if abs(end.angle - math.pi) > 1e-3:
                heading = int(end.ux * 100 + 200.37) * 512 + int(end.uy * 100 + 200.37)
                key += locate(end.x, end.y, SAME_CORNER * rules.reach, heading)
    state.key = key
    return tree.seen[_slot(tree, key)] == key


@kernel
def _slot(tree: Tree, key: np.uint64) -> np.int64:
    return np.int64(key >> np.uint64(8)) % len(tree.seen)


@kernel
def _mark_seen(tree: Tree, first: int, stop: int) -> None:
    for state in tree.states[first:stop]:
        if state.key:
            tree.seen[_slot(tree, state.key)] = state.key


@kernel
def _make(tables: Tables, tree: Tree, index: int, rules: Record, scratch: Scratch) -> bool:
    """Build state `index` from the move in its trail. False if its walls are too many."""
    move, state = tree.trail[index], tree.states[index]
    parent, face = tree.states[move.parent], tables.faces[move.face]
    for kind in range(len(tables.kinds)):
        tree.stocks[index, kind] = tree.stocks[move.parent, kind]
    tree.stocks[index, face.kind] -= 1
    walls = tree.walls[parent.first : parent.stop]
    state.first = tree.cursor[0].end_top
    out = tree.walls[state.first : state.first + len(scratch.renumber)]
    count = subtract(tables.ends, face, move, walls, rules, scratch, out)
    state.stop, state.key = state.first + count, 0
    state.bias = parent.bias + tree.bias[face.kind]
    heading = int(move.cos * 3 + 4.37) * 8 + int(move.sin * 3 + 4.37)
    salt = move.face * 64 + heading
    state.poses = parent.poses + locate(move.x, move.y, SAME_POSE * rules.reach, salt)
    return count != OVERFLOW


@kernel
def _most_children(tree: Tree, index: int, rules: Record) -> int:
    ends = tree.states[index].stop - tree.states[index].first
    anchors = ends if rules.anchors == 0 or rules.hull_area > 0 else rules.anchors
    return len(tree.given) + anchors * rules.breadth


@kernel
def _lies_free(tables: Tables, tree: Tree, move: Record, rules: Record) -> bool:
    """Whether a piece is in the free region. Under noise, a thin tip can pass through a wall."""
    face, parent = tables.faces[move.face], tree.states[move.parent]
    if face.core_first == face.core_stop:
        return True
    core = tables.cores[face.core_first]
    x = move.x + core.x0 * move.cos - core.y0 * move.sin
    y = move.y + core.x0 * move.sin + core.y0 * move.cos
    free = 1 if tree.states[0].stop else 0  # a frame's walls go once round the free region
    return winding(tree.walls[parent.first : parent.stop], x, y) > free - 0.5


@kernel
def _remember(tree: Tree, index: int, merit: float, is_solution: bool) -> None:
    cursor = tree.cursor[0]
    cursor.best_merit, cursor.best_depth = merit, tree.trail[index].depth + 1
    while index:
        tree.best[tree.trail[index].depth] = tree.trail[index]
        if is_solution:
            tree.states[index].key = 0
        index = tree.trail[index].parent


@kernel
def _offspring(
    tables: Tables,
    tree: Tree,
    index: int,
    anchor: int,
    rules: Record,
    scratch: Scratch,
    choice_cost: float,
    penalty: float,
    least: float,
) -> bool:
    """Put a state's moves at an anchor on the heap, if the best gains at `least` so much."""
    cursor, state, made = tree.cursor[0], tree.states[index], tree.trail[index]
    walls = tree.walls[state.first : state.stop]
    count, passed = find_moves(tables, tree.stocks[index], walls, anchor, rules, scratch, True)
    cursor.truncated |= passed > 0
    best = 0.0 if passed else DEAD
    for move in scratch.found[:count]:
        best = max(best, move.gain)
    if best - choice_cost < least:
        return False
    is_due = made.depth + 1 >= rules.deadline and tree.stocks[index, rules.longest] > 0
    cursor.truncated |= is_due
    for move in scratch.found[:count]:
        if is_due and tables.faces[move.face].kind != rules.longest:
            continue
        weak = move.gain < best - OUTCLASSED
        move.gain -= choice_cost
        move.parent, move.anchor = index, anchor
        move.depth, move.merit = made.depth + 1, made.merit + move.gain
        if rules.strict or not (weak or move.merit < cursor.best_merit - rules.margin):
            bias = state.bias + tree.bias[tables.faces[move.face].kind]
            move.rank = move.merit - penalty + bias
            _push(tree.moves, tree.levels[move.depth + 1], move)
    return True


@kernel
def _branch(tables: Tables, tree: Tree, index: int, rules: Record, scratch: Scratch) -> int:
    """Put a state's children on the heap one depth down. Gives FOUND, STUCK or PAUSED."""
    cursor, state, made = tree.cursor[0], tree.states[index], tree.trail[index]
    stock, walls = tree.stocks[index], tree.walls[state.first : state.stop]
    depth = made.depth + 1
    below = tree.levels[depth + 1]
    choices = 0
    for kind in range(len(stock)):
        choices += tables.kinds[kind].ends if stock[kind] > 0 else 0
    choice_cost = rules.choice_cost * math.log(1 + choices / 2)
    if len(tree.given) and depth <= tree.given[-1].depth:
        for move in tree.given:
            if move.depth == depth:
                move.gain = judge(tables, move, walls, rules, scratch) - choice_cost
                move.parent, move.merit = index, made.merit + move.gain
                _push(tree.moves, below, move)
        return PAUSED
    if rules.noisy and index and not _lies_free(tables, tree, made, rules):
        return STUCK
    if _is_repeat(tree, index, rules):
        return STUCK
    if rules.skip_repeats:
        _mark_seen(tree, index, index + 1)
    if rules.strict and hopeless(tables, stock, walls, rules, scratch):
        return STUCK
    if rules.by_slopes and lacks_mates(tables, stock, walls, rules, scratch.by_slope):
        return STUCK
    penalty = survey(tables, stock, walls, rules, scratch, choice_cost) if rules.anchors else 0.0
    if penalty == math.inf:
        return STUCK
    may_leave_room = rules.noisy or not rules.strict or rules.hull_area > 0
    done = len(walls) == 0 or (choices == 0 and may_leave_room)
    merit = made.merit
    if done:
        left = 0.0
        for wall in walls:
            left += wall.length / 2
        merit += ALL_PLACED if left > FILLED else WHOLE
    if merit > cursor.best_merit or (done and rules.strict):
        _remember(tree, index, merit, done)
    if done:
        return FOUND if rules.strict or len(walls) == 0 else PAUSED
    chosen, corners = scratch.renumber, 0
    for anchor in range(len(walls)):
        chosen[anchor] = False
    for _ in range(len(walls)):
        anchor = choose(walls, chosen) if corners < rules.anchors and not scratch.halted[0] else -1
        if anchor < 0:
            break
        # A rating goes out of date when its piece is used, or its room taken, some way off.
        least = -math.inf if rules.strict else walls[anchor].best - OUTDATED
        if _offspring(tables, tree, index, anchor, rules, scratch, choice_cost, penalty, least):
            chosen[anchor] = True
            corners += 1
        else:
            rate(tables, stock, walls, anchor, rules, scratch, choice_cost, True)
    # Frameless pieces may form a convex shape. The next then sits at any corner, on either side.
    everywhere = corners == 0 and rules.hull_area > 0
    cursor.truncated |= corners == 0 and not everywhere  # as on a curve, which has no clear corner
    for anchor in range(len(walls) if everywhere or rules.anchors == 0 else 0):
        if (everywhere or anchor & 1) and not scratch.halted[0]:
            _offspring(tables, tree, index, anchor, rules, scratch, choice_cost, penalty, -math.inf)
    return PAUSED


@entry_point
def advance(tables: Tables, tree: Tree, settings: Array, scratch: Scratch, nodes: int) -> int:
    """Walk on for up to `nodes` nodes, and say why the walk stopped."""
    cursor, rules = tree.cursor[0], settings[0]
    for _ in range(nodes):
        if scratch.halted[0]:
            cursor.truncated = True
            break
        if cursor.depth + 2 >= len(tree.levels) or cursor.state_top >= len(tree.states):
            return FULL_STATES
        level, below = tree.levels[cursor.depth], tree.levels[cursor.depth + 1]
        if level.moves and level.taken < rules.width:
            index = cursor.state_top
            if cursor.end_top + len(scratch.renumber) > len(tree.walls):
                return FULL_WALLS
            tree.trail[index] = tree.moves[level.first_move]
            if index == 0:
                link(tree.walls[: tree.states[0].stop], rules)
            elif not _make(tables, tree, index, rules, scratch):
                return FULL_SCRATCH
            waiting = below.first_move + below.moves
            if waiting + _most_children(tree, index, rules) > len(tree.moves):
                return FULL_MOVES
            _drop_top(tree.moves, level)
            cursor.nodes += 1
            outcome = _branch(tables, tree, index, rules, scratch)
            if outcome == PAUSED:
                cursor.state_top, cursor.end_top = index + 1, tree.states[index].stop
                level.taken += 1
            elif outcome == STUCK:
                cursor.pruned += 1
            else:
                return outcome
            continue
        if below.moves:
            cursor.depth += 1
            level, below = below, tree.levels[cursor.depth + 1]
            level.first_state, level.first_end = cursor.state_top, cursor.end_top
        elif not rules.retreat:
            return STUCK
        else:
            while tree.levels[cursor.depth].moves == 0:
                if cursor.depth == 0:
                    return EXHAUSTED
                cursor.depth -= 1
            level, below = tree.levels[cursor.depth], tree.levels[cursor.depth + 1]
            _mark_seen(tree, level.first_state, cursor.state_top)
            cursor.state_top, cursor.end_top = level.first_state, level.first_end
        level.taken = 0
        below.first_move, below.moves = level.first_move + level.moves, 0
    return PAUSED
