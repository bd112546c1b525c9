"""Pieces as a graph of joints: its groups, and the joints that alone hold a group together."""

from collections.abc import Iterable, Iterator, Sequence

Graph = dict[int, set[int]]


def graph_of(pairs: Iterable[Sequence[int]], bodies: Iterable[int] = ()) -> Graph:
    """The neighbours of each body that is in a pair, or in `bodies`."""
    graph: Graph = {body: set() for body in bodies}
    for one, two in pairs:
        graph.setdefault(one, set()).add(two)
        graph.setdefault(two, set()).add(one)
    return graph


def groups(graph: Graph) -> Iterator[set[int]]:
    seen = set[int]()
    for first in sorted(graph):
        if first not in seen:
            group, front = {first}, {first}
            while front := {other for each in front for other in graph[each]} - group:
                group |= front
            seen |= group
            yield group


def bridges(graph: Graph) -> Iterator[tuple[int, int]]:
    """The joints that lie on no ring of pieces, by Tarjan's depth-first search."""
    order: dict[int, int] = {}
    low: dict[int, int] = {}
    for root in graph:
        path = [] if root in order else [(root, -1, iter(graph[root]))]
        while path:
            here, parent, others = path[-1]
            low.setdefault(here, order.setdefault(here, len(order)))
            if (other := next(others, None)) is None:
                path.pop()
                if path:
                    low[parent] = min(low[parent], low[here])
                    if low[here] > order[parent]:
                        yield min(parent, here), max(parent, here)
            elif other not in order:
                path.append((other, here, iter(graph[other])))
            elif other != parent:
                low[here] = min(low[here], order[other])
