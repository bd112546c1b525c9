"""Colour a graph's vertices with the fewest colours, so that neighbours differ.

A graph maps each vertex to its neighbours. Colours count from 0.
"""

import heapq
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem
from backtrack.subtrees import solutions_in

Vertex = TypeVar("Vertex", bound=Hashable)
Neighbours = list[set[int]]  # of each vertex, with the vertices numbered from 0

MAX_VERTICES = 10_000


class FewestColours(NamedTuple):
    """`colours` is the fewest possible when it equals `at_least`, the bound that was proven."""

    colour_of: dict[Hashable, int]
    colours: int
    at_least: int


class Colouring(Problem[tuple[int, int]]):
    """Choose (vertex, colour), next for the vertex that sees most colours (Brélaz's DSATUR).

    >>> from backtrack import best
    >>> best(Colouring({"a": "b", "b": "c"}))
    ((1, 0), (0, 1), (2, 1))
    """

    def __init__(self, graph: Mapping[Vertex, Collection[Vertex]]) -> None:
        self.vertices = list(dict.fromkeys([*graph, *(to for at in graph for to in graph[at])]))
        if len(self.vertices) > MAX_VERTICES:
            raise InputError(f"the graph is past the limit of {MAX_VERTICES:,} vertices.")
        number = {vertex: index for index, vertex in enumerate(self.vertices)}
        self.neighbours: Neighbours = [set() for _ in self.vertices]
        for vertex, others in graph.items():
            for other in set(others) - {vertex}:
                self.neighbours[number[vertex]].add(number[other])
                self.neighbours[number[other]].add(number[vertex])

    def choices(self, path: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        colour_of = dict(path)

        def urgency(vertex: int) -> tuple[int, int]:
            seen = {colour_of[other] for other in self.neighbours[vertex] if other in colour_of}
            return len(seen), len(self.neighbours[vertex])

        vertex = max((v for v in range(len(self.vertices)) if v not in colour_of), key=urgency)
        used = len(set(colour_of.values()))
        return [(vertex, colour) for colour in range(used + 1)]  # one new colour stands for all

    def promising(self, path: Sequence[tuple[int, int]]) -> bool:
        vertex, colour = path[-1]
        return not any(other in self.neighbours[vertex] for other, its in path if its == colour)

    def goal(self, path: Sequence[tuple[int, int]]) -> bool:
        return len(path) == len(self.vertices)

    def value(self, path: Sequence[tuple[int, int]]) -> int:
        return -len({colour for _, colour in path})

    bound = value


def fewest_colours(
    graph: Mapping[Vertex, Collection[Vertex]], *, meter: Meter | None = None
) -> FewestColours:
    """The best colouring. An edge may be listed from either end; a loop is ignored.

    >>> fewest_colours({"a": "bc", "b": "c", "c": "d"}).colours
    3
    """
    problem, meter = Colouring(graph), meter or Meter()
    neighbours = problem.neighbours
    best: dict[int, int] = {}
    _colour_greedily(neighbours, _peel(neighbours, len(neighbours))[::-1], best)
    clique = _large_clique(neighbours, meter)
    at_least = len(clique)
    while (colours := len(set(best.values()))) > at_least and not meter.stopped:
        if better := _colour_with(neighbours, colours - 1, clique, meter):
            best = better
        elif not meter.stopped:
            at_least = colours
    rename = {old: new for new, old in enumerate(dict.fromkeys(best[v] for v in sorted(best)))}
    colour_of: dict[Hashable, int] = {v: rename[best[i]] for i, v in enumerate(problem.vertices)}
    return FewestColours(colour_of, colours, at_least)


def _colour_with(
    neighbours: Neighbours, colours: int, clique: list[int], meter: Meter
) -> dict[int, int] | None:
    """A colouring with at most `colours`. Only each separate part of the hard core is searched."""
    from backtrack.kernels.colour import colourings_of

    easy = _peel(neighbours, colours)
    colour_of: dict[int, int] = {}
    for part in _parts(neighbours, set(range(len(neighbours))) - set(easy)):
        part.sort(key=lambda vertex: (vertex not in clique, -len(neighbours[vertex]), vertex))
        number = {vertex: index for index, vertex in enumerate(part)}
        local = [[number[other] for other in neighbours[v] if other in number] for v in part]
        subtree = colourings_of(local, colours, len(number.keys() & clique))
        found = next(solutions_in([subtree], meter, keep=1), None)
        if found is None:
            return None
        colour_of.update((part[choice // colours], choice % colours) for choice in found)
    _colour_greedily(neighbours, easy[::-1], colour_of)
    return colour_of


def _peel(neighbours: Neighbours, colours: int) -> list[int]:
    """Remove a vertex of least degree again and again, while that is less than `colours`.

    In reverse order, these vertices each find a free colour however the rest were coloured.
    """
    degree = {vertex: len(others) for vertex, others in enumerate(neighbours)}
    queue, peeled = sorted((size, vertex) for vertex, size in degree.items()), []
    while queue and queue[0][0] < colours:
        _, vertex = heapq.heappop(queue)
        if degree.pop(vertex, None) is not None:
            peeled.append(vertex)
            for other in neighbours[vertex] & degree.keys():
                degree[other] -= 1
                heapq.heappush(queue, (degree[other], other))
    return peeled


def _colour_greedily(neighbours: Neighbours, order: list[int], colour_of: dict[int, int]) -> None:
    for vertex in order:
        seen = {colour_of.get(other) for other in neighbours[vertex]}
        colour_of[vertex] = next(c for c in range(len(seen) + 1) if c not in seen)


def _parts(neighbours: Neighbours, vertices: set[int]) -> Iterator[list[int]]:
    while vertices:
        part = [vertices.pop()]
        for vertex in part:
            joined = neighbours[vertex] & vertices
            vertices -= joined
            part += joined
        yield part


def _large_clique(neighbours: Neighbours, meter: Meter) -> list[int]:
    """Vertices that all touch each other, and so need a colour each. Grown greedily from each."""
    masks = [sum(1 << other for other in others) for others in neighbours]
    best: list[int] = []
    for seed in sorted(range(len(neighbours)), key=lambda vertex: -len(neighbours[vertex])):
        clique, common, mask = [seed], neighbours[seed], masks[seed]
        while common and len(clique) + len(common) > len(best) and meter.add(0):
            clique.append(max(((masks[v] & mask).bit_count(), v) for v in common)[1])
            common, mask = common & neighbours[clique[-1]], mask & masks[clique[-1]]
        best = max(best, clique, key=len)
    return best


def is_valid_colouring(
    colour_of: Mapping[Hashable, int], graph: Mapping[Vertex, Collection[Vertex]]
) -> bool:
    """Whether every vertex has a colour, and another than its neighbours.

    >>> is_valid_colouring({"a": 0, "b": 1, "c": 1}, {"a": "bc"})
    True
    """
    edges = [(at, to) for at in graph for to in graph[at] if at != to]
    coloured = all(vertex in colour_of for vertex in [*graph, *(to for _, to in edges)])
    return coloured and all(colour_of[at] != colour_of[to] for at, to in edges)
