"""Filling the cells of a grid, each time the one whose best piece leads its second best by most.

The grid has no place yet: it lies wherever the pieces grow, for as long as their box fits one of
its sizes (Paikin and Tal 2015). Evidence is in the steps of the table.
"""

from typing import NamedTuple

import numpy as np

from backtrack.kernels.subtree import compiled, helper
from polypuzzle.search.compiling import Array, Record, record

# A piece's sides are numbered round it, from four times its own number. The ways are +x, +y, -x and
# -y, and side `turn` faces the first. A piece that is not placed has a turn of FREE.
CELL = record(i8="x y turn")
FREE = -1
WAYS = (1, 0), (0, 1), (-1, 0), (0, -1)
# An empty cell beside the pieces, with the best side to face its first way.
SLOT = record(f8="priority", i8="x y best", b1="is_stale")
EMPTY, OPEN = -1, -2  # on the board, in place of a side: a cell, and one that is a slot
GREED = 0.15  # the weight of a piece's own evidence in a slot's priority, beside its lead


class Grid(NamedTuple):
    table: Array  # the evidence of each side with each other
    turns: Array  # for each side, whether it may face the first way: oblongs all lie alike
    tallest: Array  # for each width of the pieces' box, the height that it may have
    chance: float  # what the best of all wrong pieces has


@helper
def facing(side: int, way: int) -> int:
    """The side that faces a way, if this one faces the first."""
    return side & ~3 | (side + way) & 3


@helper
def _rate(grid: Grid, board: Array, free: Array, slot: Record, sums: Array) -> None:
    sums[: len(free)] = 0
    for way in range(4):
        beside = board[(slot.x + WAYS[way][0]) % len(board), (slot.y + WAYS[way][1]) % len(board)]
        if beside >= 0:
            row = grid.table[facing(beside, way + 2)]
            for index in range(len(free)):
                sums[index] += row[np.uint64(facing(free[index], way))]
    best = second = -(1 << 30)
    for index in range(len(free)):
        if sums[index] > best:
            best, second, slot.best = sums[index], best, free[index]
        elif sums[index] > second:
            second = sums[index]
    lead = best - max(second, min(best, grid.chance))
    slot.priority, slot.is_stale = lead + GREED * best, False


@helper
def _put(board: Array, slots: Array, count: int, x: int, y: int, side: int) -> int:
    """Put a piece on the board, and return the number of slots with those beside it."""
    board[x % len(board), y % len(board)] = side
    for across, down in WAYS:
        if board[(x + across) % len(board), (y + down) % len(board)] == EMPTY:
            board[(x + across) % len(board), (y + down) % len(board)] = OPEN
            slots[count].x, slots[count].y, slots[count].is_stale = x + across, y + down, True
            count += 1
    return count


@compiled
def fill(grid: Grid, cells: Array, luck: float, seed: int) -> None:
    """Place the free pieces beside the others, as long as there is room.

    `luck` is the spread of what the priority of a slot gains by lot.
    """
    np.random.seed(seed)
    size = max(len(grid.tallest), grid.tallest[1]) + 2  # the board wraps round
    board, slots = np.full((size, size), EMPTY, np.int32), np.zeros(4 * len(cells), SLOT)
    free, sums = np.empty(4 * len(cells), np.int32), np.empty(4 * len(cells), np.int32)
    left = top = 1 << 30
    right = bottom = -left
    count = spare = 0
    for piece in range(len(cells)):
        cell = cells[piece]
        if cell.turn != FREE:
            count = _put(board, slots, count, cell.x, cell.y, 4 * piece + cell.turn)
            left, right = min(left, cell.x), max(right, cell.x)
            top, bottom = min(top, cell.y), max(bottom, cell.y)
        for side in range(4 * piece, 4 * piece + 4 * (cell.turn == FREE)):
            free[spare] = side
            spare += grid.turns[side]
    while spare:
        chosen, index = -1, 0
        while index < count:
            slot = slots[index]
            width = max(right, slot.x) - min(left, slot.x) + 1
            height = max(bottom, slot.y) - min(top, slot.y) + 1
            fits = width < len(grid.tallest) and height <= grid.tallest[width]
            if not fits or board[slot.x % size, slot.y % size] >= 0:
                count -= 1
                slots[index] = slots[count]
                continue
            if slot.is_stale:
                _rate(grid, board, free[:spare], slot, sums)
                slot.priority += luck * np.random.randn()
            if chosen < 0 or slot.priority > slots[chosen].priority:
                chosen = index
            index += 1
        if chosen < 0:
            break
        x, y, piece = slots[chosen].x, slots[chosen].y, slots[chosen].best >> 2
        if cells[piece].turn != FREE:  # it has gone elsewhere since the slot was rated
            slots[chosen].is_stale = True
            continue
        cells[piece].x, cells[piece].y, cells[piece].turn = x, y, slots[chosen].best & 3
        count = _put(board, slots, count, x, y, slots[chosen].best)
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        for slot in slots[:count]:
            slot.is_stale |= abs(slot.x - x) + abs(slot.y - y) == 1
        kept = 0
        for side in free[:spare]:
            free[kept] = side
            kept += side >> 2 != piece
        spare = kept
