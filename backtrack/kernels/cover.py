"""Exact cover on one array of options, whose front part is those that can still be chosen.

Choosing an option moves its rivals to the back and shortens the front part, so there is nothing
to undo. Most of a search is near its leaves, where few options are left and this beats links.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from backtrack.kernels.subtree import KernelSubtree, compiled, helper

MASK_BITS = 128  # items share a bit of an option's two masks only when there are more than this
MAX_SHARES = 16  # of one split, since each holds a copy of the options
COVERED = 1 << 30  # an item's count of options starts here when it needs none


class Rules(NamedTuple):
    items: np.ndarray  # the items of every option, end to end
    starts: np.ndarray  # where each option begins in `items`, and where the last ends
    masks: np.ndarray  # two words for each option: options whose masks are disjoint do not clash
    required: int  # the items below this number must be covered


class Stack(NamedTuple):
    """Depth 0 is a root with no option, so that the kernel makes the first choice of item too."""

    untried: np.ndarray  # for each depth, how many of its candidates are left
    chosen: np.ndarray
    first_candidate: np.ndarray  # for each depth, an index into `candidates`
    alive: np.ndarray  # for each depth, the length of the front part of `options`
    candidates: np.ndarray
    options: np.ndarray
    given: np.ndarray  # for each item, COVERED if it was covered before the search, else 0


@compiled
def _search(
    rules: Rules, stack: Stack, depth: int, budget: int, pause: bool
) -> tuple[int, int, int]:
    items, starts, masks, options = rules.items, rules.starts, rules.masks, stack.options
    exact_masks = len(stack.given) <= MASK_BITS
    covered, counts = stack.given.copy(), stack.given.copy()
    marked = 0  # `covered` holds the options chosen at the depths below this
    nodes = solutions = 0
    while depth >= 0 and nodes < budget:
        if not stack.untried[depth]:
            depth -= 1
            continue
        while marked > depth:
            marked -= 1
            for at in range(starts[stack.chosen[marked]], starts[stack.chosen[marked] + 1]):
                covered[items[at]] = 0
        stack.untried[depth] -= 1
        end = stack.first_candidate[depth] + stack.untried[depth]
        chosen = stack.chosen[depth] = stack.candidates[end]
        while marked <= depth:
            for at in range(starts[stack.chosen[marked]], starts[stack.chosen[marked] + 1]):
                covered[items[at]] = COVERED
            marked += 1
        nodes += 1

        alive = 0
        low, high = masks[chosen, 0], masks[chosen, 1]
        for index in range(stack.alive[depth]):
            option = options[index]
            clashes = (masks[option, 0] & low) | (masks[option, 1] & high) != 0
            if not exact_masks and clashes:
                clashes = False
                for at in range(starts[option], starts[option + 1]):
                    clashes |= covered[items[at]] != 0
            options[index] = options[alive]
            options[alive] = option
            alive += not clashes

        for item in range(len(counts)):
            counts[item] = covered[item]
        for index in range(alive):
            for at in range(starts[options[index]], starts[options[index] + 1]):
                counts[items[at]] += 1
        fewest = COVERED
        for item in range(rules.required):
            fewest = min(fewest, counts[item])
        if fewest == COVERED:
            solutions += 1
            if pause:
                break
        elif fewest:
            item = 0
            while counts[item] != fewest:
                item += 1
            depth += 1
            stack.alive[depth], stack.untried[depth] = alive, fewest
            stack.first_candidate[depth] = end
            _gather(rules, options[:alive], item, stack.candidates[end : end + fewest])
    return depth, nodes, solutions


@helper
def _gather(rules: Rules, options: np.ndarray, item: int, holders: np.ndarray) -> None:
    """Fill `holders` with the options that hold `item`."""
    word, bit = item % MASK_BITS // 64, item % 64
    found = 0
    for option in options:
        if rules.masks[option, word] >> bit & 1:
            for at in range(rules.starts[option], rules.starts[option + 1]):
                if rules.items[at] == item:
                    holders[found] = option
                    found += 1


class CoverSubtree(KernelSubtree):
    kernel = _search

    def shares(self, depth: int) -> Iterator[Stack]:
        untried = int(self.stack.untried[depth])
        size = math.ceil(untried / MAX_SHARES)
        for offset in range(0, untried, size):
            stack = self.copy_of_stack()
            stack.first_candidate[depth] += offset
            stack.untried[depth] = min(size, untried - offset)
            yield stack


def make_rules(options: Sequence[Sequence[int]], required: int) -> Rules:
    """The tables for options over numbered items. One more option, which is empty, is the root."""
    sizes = [*map(len, options), 0]
    items = np.fromiter(chain.from_iterable(options), np.uint32)
    masks = np.zeros((len(sizes), 2), np.int64)
    owners, bits = np.repeat(np.arange(len(sizes)), sizes), items.astype(np.int64) % MASK_BITS
    np.bitwise_or.at(masks, (owners, bits // 64), 1 << bits % 64)
    return Rules(items, np.cumsum([0, *sizes]).astype(np.uint32), masks, required)


def covers_of(rules: Rules, given: Sequence[int] = ()) -> CoverSubtree:
    """The search for the options that complete the `given` ones, which must not clash.

    Each solution begins with the root, which is no option.
    """
    root = len(rules.masks) - 1
    covered = np.zeros(max(rules.required, rules.items.max(initial=0) + 1), np.int32)
    for option in given:
        covered[rules.items[rules.starts[option] : rules.starts[option + 1]]] = COVERED
    clashes_before = np.append(0, np.cumsum(covered[rules.items] != 0))[rules.starts[:-1]]
    options = np.flatnonzero(np.diff(clashes_before) == 0).astype(np.uint32)
    untried, chosen, first_candidate, alive = np.zeros((4, rules.required + 1), np.int64)
    untried[0], alive[0] = 1, len(options)
    candidates = np.full(len(options) + 1, root, np.uint32)
    stack = Stack(untried, chosen, first_candidate, alive, candidates, options, covered)
    return CoverSubtree(rules, stack)
