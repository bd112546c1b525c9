"""N queens on bit masks, searching one board of each family of 8 turns and mirrors.

The board searched for is the family's least, read as a list of columns. Its top queen is then at
least as near a corner as the queens on the other three sides, which rules out squares in advance.
"""

from typing import NamedTuple

import numpy as np

from backtrack.kernels.subtree import KernelSubtree, compiled, helper, lowest_bit


class QueensRules(NamedTuple):
    allowed: np.ndarray  # for each row, the mask of columns where its queen may stand
    overdue: np.ndarray  # for each row, the columns that the rows above must have taken
    least_only: bool  # a board is a solution only if it is the least of its family
    weighted: bool  # and then it counts for its whole family


class QueensStack(NamedTuple):
    """For each row: the masks of columns untried, taken, and attacked along each diagonal."""

    untried: np.ndarray
    chosen: np.ndarray
    taken: np.ndarray
    rising: np.ndarray
    falling: np.ndarray


@helper
def _family_size(columns: np.ndarray, rows: np.ndarray) -> int:
    """How many boards the 8 symmetries make of this one, or 0 if one of them is less."""
    last = len(columns) - 1
    for row in range(last + 1):
        rows[columns[row]] = row
    same = 1
    for symmetry in range(1, 8):
        difference = 0
        for row in range(last + 1):
            index = last - row if symmetry & 1 else row
            column = rows[index] if symmetry & 4 else columns[index]
            difference = (last - column if symmetry & 2 else column) - columns[row]
            if difference:
                break
        if difference < 0:
            return 0
        same += difference == 0
    return 8 // same


@compiled
def _search(
    rules: QueensRules, stack: QueensStack, row: int, budget: int, pause: bool
) -> tuple[int, int, int]:
    allowed, overdue = rules.allowed, rules.overdue
    last = len(allowed) - 1
    scratch = np.empty_like(stack.chosen)
    nodes = solutions = 0
    while row >= 0 and nodes < budget:
        untried = stack.untried[row]
        if not untried:
            row -= 1
            continue
        queen = untried & -untried
        stack.untried[row] = untried ^ queen
        stack.chosen[row] = lowest_bit(queen)
        nodes += 1
        if row == last:
            size = _family_size(stack.chosen, scratch) if rules.least_only else 1
            solutions += size if rules.weighted else min(size, 1)
            if pause and size:
                break
            continue
        taken = stack.taken[row] | queen
        rising = (stack.rising[row] | queen) << 1
        falling = (stack.falling[row] | queen) >> 1
        below = row + 1
        safe = allowed[below] & ~(taken | rising | falling)
        gap = last - below
        safe_in_last_row = allowed[last] & ~(taken | rising << gap | falling >> gap)
        stack.untried[below] = safe
        stack.taken[below] = taken
        stack.rising[below] = rising
        stack.falling[below] = falling
        # Sums instead of branches, which the processor could not predict.
        hopeful = (safe_in_last_row != 0) & (overdue[below] & ~taken == 0)
        row += (safe != 0) & (hopeful | (not rules.least_only))
    return row, nodes, solutions


class QueensSubtree(KernelSubtree):
    kernel = _search


def _subtree(allowed: list[int], overdue: list[int], least: bool, weighted: bool) -> QueensSubtree:
    stack = QueensStack._make(np.zeros(len(allowed), np.int64) for _ in QueensStack._fields)
    stack.untried[0] = allowed[0]
    masks = np.array(allowed, np.int64), np.array(overdue, np.int64)
    return QueensSubtree(QueensRules(*masks, least, weighted), stack)


def every_board(n: int) -> list[QueensSubtree]:
    """The plain search, whose nodes are the textbook's promising ones, less the root."""
    return [_subtree([(1 << n) - 1] * n, [0] * n, least=False, weighted=False)]


def least_boards(n: int, weighted: bool) -> list[QueensSubtree]:
    """The search for the least board of each family, for n of 4 or more."""
    whole, sides = (1 << n) - 1, 1 | 1 << (n - 1)
    subtrees = []
    # From a corner, only the mirror in the diagonal is a rival: row 1 must beat column 1.
    for second in range(2, n):
        allowed = [1, 1 << second] + [whole & ~2 if row < second else whole for row in range(2, n)]
        subtrees.append(_subtree(allowed, [0] * n, True, weighted))
    for top in range(1, n // 2):
        allowed = [whole if top <= row < n - top else whole & ~sides for row in range(n)]
        allowed[0], allowed[-1] = 1 << top, (whole >> 2 * top) << top
        overdue = [sides if row >= n - top else 0 for row in range(n)]
        subtrees.append(_subtree(allowed, overdue, True, weighted))
    return subtrees
