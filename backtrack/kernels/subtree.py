"""What every kernel shares: how it is compiled, run in bursts, and split.

A kernel is `kernel(rules, stack, depth, budget, pause) -> (depth, nodes, solutions)`. `rules`
never changes. `stack` is a NamedTuple of arrays, in which `untried[d]` is 0 when no choice is
left at depth d, and `chosen[d]` is the choice being explored. The kernel goes on from `depth`
for at most `budget` nodes, and returns a depth of -1 when it is done. With `pause` it returns
at each solution, which is then `chosen[: depth + 1]`.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numba
from numba.cpython.unsafe import numbers

from backtrack.meter import Limits, Meter
from backtrack.subtrees import Slice

BURST_SECONDS = 0.002  # a kernel's budget doubles until one call lasts this long

lowest_bit: Any = numbers.trailing_zeros  # the index of a mask's lowest 1, inside a kernel
helper: Any = numba.njit  # compiled into each kernel that calls it, and cached with that


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    try:
        return numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.njit(nogil=True, **options)(function)


@dataclass(frozen=True)
class KernelSubtree:
    """A kernel's place in its search, as a `Subtree`.

    Each kernel has a subclass that names it. A worker then imports the kernel, from its own
    compile cache, instead of receiving a copy to compile.
    """

    kernel: ClassVar[Callable[..., tuple[int, int, int]]]
    rules: Any
    stack: Any
    depth: int = 0
    burst: int = 64

    def advance(self, limits: Limits, keep: int) -> Slice:
        stack, depth, burst = self.copy_of_stack(), self.depth, self.burst
        meter, found = Meter(limits), []
        while depth >= 0:
            left = meter.remaining.nodes
            budget, started = burst if left is None else min(burst, left), time.monotonic()
            depth, nodes, solutions = type(self).kernel(self.rules, stack, depth, budget, keep > 0)
            if nodes == burst and time.monotonic() - started < BURST_SECONDS:
                burst *= 2
            if solutions and keep:
                found.append(tuple(stack.chosen[: depth + 1].tolist()))
            if not meter.add(nodes, solutions=solutions) or 0 < keep <= len(found):
                break
        unfinished = stack.untried[: depth + 1].any()
        rest = replace(self, stack=stack, depth=depth, burst=burst) if unfinished else None
        return Slice(meter.statistics, found, rest)

    def split(self) -> list[Self]:
        """Part the untried choices nearest the root from each other, and from those below them."""
        depth, *deeper = self.stack.untried[: self.depth + 1].nonzero()[0].tolist()
        parts = [replace(self, stack=stack, depth=depth) for stack in self.shares(depth)]
        if not deeper:
            return parts
        stack = self.copy_of_stack()
        stack.untried[depth] = 0
        return [replace(self, stack=stack), *parts]

    def shares(self, depth: int) -> Iterator[Any]:
        """Stacks that divide the untried choices at `depth`: here, a bit of the mask each."""
        mask = int(self.stack.untried[depth])
        for bit in range(mask.bit_length()):
            if mask >> bit & 1:
                stack = self.copy_of_stack()
                stack.untried[depth] = 1 << bit
                yield stack

    def copy_of_stack(self) -> Any:
        return self.stack._make(array.copy() for array in self.stack)
