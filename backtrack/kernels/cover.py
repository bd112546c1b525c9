"""Exact cover on one array of options, whose front part is those that can still be chosen.

Choosing an option moves its rivals to the back and shortens the front part, so there is nothing
to undo. Most of a search is near its leaves, where few options are left and this beats links.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from backtrack.kernels.subtree import KernelSubtree, compiled, helper

MASK_BITS = 128  # items share a bit of an option's two masks only when there are more than this
MAX_SHARES = 16  # of one split, since each holds a copy of the options
COVERED = 1 << 30  # an item's count of options starts here when it needs none


class CoverRules(NamedTuple):
    items: np.ndarray  # the items of every option, end to end
    starts: np.ndarray  # where each option begins in `items`, and where the last ends
    masks: np.ndarray  # two words for each option: options whose masks are disjoint do not clash
    required: int  # the items below this number must be covered


class CoverStack(NamedTuple):
    """Depth 0 is a root with no option, so that the kernel makes the first choice of item too."""

    untried: np.ndarray  # for each depth, how many of its candidates are left
    chosen: np.ndarray
    first_candidate: np.ndarray  # for each depth, an index into `candidates`
    alive: np.ndarray  # for each depth, the length of the front part of `options`
    candidates: np.ndarray
    options: np.ndarray
    capacity: np.ndarray  # for each item, how many options may hold it, the given ones aside


@compiled
def _search(
    rules: CoverRules, stack: CoverStack, depth: int, budget: int, pause: bool
) -> tuple[int, int, int]:
    items, starts, masks, options = rules.items, rules.starts, rules.masks, stack.options
    exact_masks = len(stack.capacity) <= MASK_BITS
    room, counts = stack.capacity.copy(), stack.capacity.copy()
    urgencies = np.empty(len(options))
    marked = 0  # `room` is what the options chosen at the depths below this leave
    nodes = solutions = 0
    while depth >= 0 and nodes < budget:
        if not stack.untried[depth]:
            depth -= 1
            continue
        while marked > depth:
            marked -= 1
            for at in range(starts[stack.chosen[marked]], starts[stack.chosen[marked] + 1]):
                room[items[at]] += 1
        stack.untried[depth] -= 1
        end = stack.first_candidate[depth] + stack.untried[depth]
        chosen = stack.chosen[depth] = stack.candidates[end]
        while marked <= depth:
            for at in range(starts[stack.chosen[marked]], starts[stack.chosen[marked] + 1]):
                room[items[at]] -= 1
            marked += 1
        nodes += 1

        alive = 0
        low, high = _filled(rules, chosen, room)
        for index in range(stack.alive[depth]):
            option = options[index]
            clashes = (masks[option, 0] & low) | (masks[option, 1] & high) != 0
            if not exact_masks and clashes:
                clashes = False
                for at in range(starts[option], starts[option + 1]):
                    clashes |= room[items[at]] == 0
            options[index] = options[alive]
            options[alive] = option
            alive += not clashes

        for item in range(len(counts)):
            counts[item] = 0 if room[item] else COVERED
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
            if pause and fewest > 1:  # a count takes as long in any order
                _rank(rules, counts, stack.candidates[end : end + fewest], urgencies)
    return depth, nodes, solutions


@helper
def _filled(rules: CoverRules, option: int, room: np.ndarray) -> tuple[np.int64, np.int64]:
    """The two masks of those items of `option` that have no room left."""
    low = high = np.int64(0)
    for at in range(rules.starts[option], rules.starts[option + 1]):
        item = np.int64(rules.items[at])
        bit = np.int64(room[item] == 0) << item % 64
        low |= bit if item % MASK_BITS < 64 else 0
        high |= bit if item % MASK_BITS >= 64 else 0
    return low, high


@helper
def _gather(rules: CoverRules, options: np.ndarray, item: int, holders: np.ndarray) -> None:
    """Fill `holders` with the options that hold `item`."""
    word, bit = item % MASK_BITS // 64, item % 64
    free = len(holders)
    for option in options:
        if rules.masks[option, word] >> bit & 1:
            for at in range(rules.starts[option], rules.starts[option + 1]):
                if rules.items[at] == item:
                    free -= 1
                    holders[free] = option


@helper
def _rank(
    rules: CoverRules, counts: np.ndarray, holders: np.ndarray, urgencies: np.ndarray
) -> None:
    """Sort last, to be tried first, the option with the most items that few others can cover.

    Of tiles, that is a large one that fits snugly.
    """
    for place in range(len(holders)):
        option, urgency = holders[place], 0.0
        for at in range(rules.starts[option], rules.starts[option + 1]):
            urgency += 1 / counts[rules.items[at]]
        while place and urgencies[place - 1] > urgency:
            holders[place], urgencies[place] = holders[place - 1], urgencies[place - 1]
            place -= 1
        holders[place], urgencies[place] = option, urgency


class CoverSubtree(KernelSubtree):
    kernel = _search

    def shares(self, depth: int) -> Iterator[Self]:
        untried = int(self.stack.untried[depth])
        size = math.ceil(untried / MAX_SHARES)
        for offset in range(0, untried, size):
            share = self.with_untried(depth, min(size, untried - offset), resume_at=depth)
            share.stack.first_candidate[depth] += offset
            yield share


def make_rules(options: Sequence[Sequence[int]], required: int) -> CoverRules:
    """The tables for options over numbered items. One more option, which is empty, is the root."""
    sizes = [*map(len, options), 0]
    items = np.fromiter(chain.from_iterable(options), np.uint32)
    masks = np.zeros((len(sizes), 2), np.int64)
    owners, bits = np.repeat(np.arange(len(sizes)), sizes), items.astype(np.int64) % MASK_BITS
    np.bitwise_or.at(masks, (owners, bits // 64), 1 << bits % 64)
    return CoverRules(items, np.cumsum([0, *sizes]).astype(np.uint32), masks, required)


def covers_of(
    rules: CoverRules, given: Sequence[int] = (), capacities: Sequence[int] = ()
) -> CoverSubtree:
    """The search for the options that complete the `given` ones, which must not clash.

    `capacities` says how many options may hold each item; by default, one. Each solution begins
    with the root, which is no option.
    """
    root = len(rules.masks) - 1
    item_count = max(rules.required, rules.items.max(initial=0) + 1)
    room = np.array(capacities or [1] * item_count, np.int32)
    for option in given:
        room[rules.items[rules.starts[option] : rules.starts[option + 1]]] -= 1
    clashes_before = np.append(0, np.cumsum(room[rules.items] == 0))[rules.starts[:-1]]
    options = np.flatnonzero(np.diff(clashes_before) == 0).astype(np.uint32)
    untried, chosen, first_candidate, alive = np.zeros((4, rules.required + 1), np.int64)
    untried[0], alive[0] = 1, len(options)
    candidates = np.full(len(options) + 1, root, np.uint32)
    stack = CoverStack(untried, chosen, first_candidate, alive, candidates, options, room)
    return CoverSubtree(rules, stack)
