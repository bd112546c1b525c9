"""Counts knight's tours on bit masks, for boards of up to 64 squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backtrack.kernels.subtree import KernelSubtree, compiled, helper, lowest_bit

ONE = np.uint64(1)  # a plain 1 is signed, and would turn the masks into floats


class KnightRules(NamedTuple):
    moves: np.ndarray  # for each square, the mask of squares a move away
    weight: int  # how many tours each one found stands for


class KnightStack(NamedTuple):
    """For each step of the tour: masks of the moves untried, and of the squares still free."""

    untried: np.ndarray
    chosen: np.ndarray
    free: np.ndarray
    dead_ends: np.ndarray  # free squares that come at this step or else last


@helper
def _several(mask: np.uint64) -> bool:
    return mask & (mask - ONE) != 0


@compiled
def _search(
    rules: KnightRules, stack: KnightStack, step: int, budget: int, pause: bool
) -> tuple[int, int, int]:
    nodes = solutions = 0
    while step >= 0 and nodes < budget:
        untried = stack.untried[step]
        if not untried:
            step -= 1
            continue
        square = stack.chosen[step] = lowest_bit(untried)
        stack.untried[step] = untried ^ ONE << square
        nodes += 1
        free = stack.free[step] ^ ONE << square
        if not free:
            solutions += rules.weight
            if pause:
                break
            continue
        dead_ends = stack.dead_ends[step] & free
        if _several(dead_ends):
            continue
        moves = neighbours = rules.moves[square] & free
        step += 1
        stack.free[step] = free
        stack.untried[step] = moves & ~dead_ends if _several(free) else moves
        while neighbours:
            neighbour = lowest_bit(neighbours)
            neighbours ^= ONE << neighbour
            if not _several(rules.moves[neighbour] & free):
                dead_ends |= ONE << neighbour
        stack.dead_ends[step] = dead_ends
    return step, nodes, solutions


class KnightSubtree(KernelSubtree):
    kernel = _search


def tours_from(
    moves: Sequence[Sequence[int]], start: int, end: int | None = None, weight: int = 1
) -> KnightSubtree:
    """The search for tours from `start`, given the squares a move away from each square."""
    masks = np.array([sum(1 << to for to in landings) for landings in moves], np.uint64)
    stack = KnightStack._make(np.zeros(len(moves), np.uint64) for _ in KnightStack._fields)
    stack.untried[0] = 1 << start
    stack.free[0] = (1 << len(moves)) - 1
    stack.dead_ends[0] = 0 if end is None else 1 << end
    return KnightSubtree(KnightRules(masks, weight), stack)
