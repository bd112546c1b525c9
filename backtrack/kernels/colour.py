"""Colours a graph with a given number of colours, next the vertex that sees most of them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from backtrack.kernels.subtree import KernelSubtree, compiled, helper

UNCOLOURED = -1


class ColourRules(NamedTuple):
    neighbours: np.ndarray  # of every vertex, end to end
    starts: np.ndarray  # where each vertex's neighbours begin, and where the last ones end
    clique: int  # the vertices below this number all touch, and are coloured first


class ColourStack(NamedTuple):
    """It holds the state of one path, so it cannot be split."""

    untried: np.ndarray  # for each depth, how many of its colours are left
    chosen: np.ndarray  # for each depth, vertex * colours + colour
    vertex: np.ndarray  # for each depth
    used: np.ndarray  # for each depth, the number of colours in use above it
    colour: np.ndarray  # of each vertex
    seen: np.ndarray  # for each vertex and colour, how many neighbours have it
    urgency: np.ndarray  # for each vertex: colours seen * vertices + uncoloured neighbours


@helper
def _tell_neighbours(
    rules: ColourRules, stack: ColourStack, vertex: int, colour: int, change: int
) -> None:
    """Count `vertex` as coloured (a change of 1), or as uncoloured again (-1)."""
    for at in range(rules.starts[vertex], rules.starts[vertex + 1]):
        other = rules.neighbours[at]
        before = stack.seen[other, colour]
        stack.seen[other, colour] = before + change
        is_only_one = min(before, before + change) == 0
        stack.urgency[other] += change * (is_only_one * len(stack.colour) - 1)


@compiled
def _search(
    rules: ColourRules, stack: ColourStack, depth: int, budget: int, pause: bool
) -> tuple[int, int, int]:
    vertices, colours = stack.seen.shape
    nodes = solutions = 0
    while depth >= 0 and nodes < budget:
        vertex = stack.vertex[depth]
        if stack.colour[vertex] != UNCOLOURED:
            _tell_neighbours(rules, stack, vertex, stack.colour[vertex], -1)
            stack.colour[vertex] = UNCOLOURED
        if not stack.untried[depth]:
            depth -= 1
            continue
        colour = min(stack.used[depth] + 1, colours) - stack.untried[depth]
        stack.untried[depth] -= 1
        if stack.seen[vertex, colour]:
            continue
        nodes += 1
        stack.colour[vertex], stack.chosen[depth] = colour, vertex * colours + colour
        _tell_neighbours(rules, stack, vertex, colour, 1)
        if depth + 1 == vertices:
            solutions += 1
            if pause:
                break
            continue
        depth += 1
        vertex, most = depth, -1
        for other in range(vertices if depth >= rules.clique else 0):
            if stack.colour[other] == UNCOLOURED and stack.urgency[other] > most:
                vertex, most = other, stack.urgency[other]
        stack.vertex[depth] = vertex
        stack.used[depth] = max(stack.used[depth - 1], colour + 1)
        stack.untried[depth] = min(stack.used[depth] + 1, colours)
    return depth, nodes, solutions


class ColourSubtree(KernelSubtree):
    kernel = _search


def colourings_of(neighbours: Sequence[Sequence[int]], colours: int, clique: int) -> ColourSubtree:
    """The search for colourings that differ by more than the names of the colours."""
    degrees = np.array([len(others) for others in neighbours], np.int64)
    flat = np.fromiter(chain.from_iterable(neighbours), np.uint32)
    untried, chosen, vertex, used = np.zeros((4, len(neighbours)), np.int64)
    untried[0] = 1
    colour = np.full(len(neighbours), UNCOLOURED, np.int64)
    seen = np.zeros((len(neighbours), colours), np.int16)
    rules = ColourRules(flat, np.append(0, np.cumsum(degrees)), clique)
    return ColourSubtree(rules, ColourStack(untried, chosen, vertex, used, colour, seen, degrees))
