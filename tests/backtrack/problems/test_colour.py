import random
from itertools import combinations, product

import backtrack
from backtrack import Limits, Meter
from backtrack.problems.colour import Colouring, fewest_colours, is_valid_colouring


def graph_of(vertices, touch):
    graph = {vertex: [] for vertex in vertices}
    for one, other in combinations(vertices, 2):
        if touch(one, other):
            graph[one].append(other)
    return graph


def mycielski(colours):
    """A graph without triangles that needs this many colours."""
    size, edges = 2, [(0, 1)]
    for _ in range(colours - 2):
        edges += [pair for a, b in edges for pair in ((a, size + b), (b, size + a))]
        edges += [(size + vertex, 2 * size) for vertex in range(size)]
        size = 2 * size + 1
    return graph_of(range(size), lambda a, b: (a, b) in edges or (b, a) in edges)


def queen_graph(n):
    def attack(a, b):
        return a[0] == b[0] or a[1] == b[1] or abs(a[0] - b[0]) == abs(a[1] - b[1])

    return graph_of(list(product(range(n), repeat=2)), attack)


def test_chromatic_numbers_are_the_published_ones():
    for graph, colours in (mycielski(6), 6), (queen_graph(6), 7), (queen_graph(7), 7):
        best = fewest_colours(graph)
        assert (best.colours, best.at_least) == (colours, colours)
        assert set(best.colour_of.values()) == set(range(colours))
        assert is_valid_colouring(best.colour_of, graph)


def test_kernel_agrees_with_the_readable_form():
    chance = random.Random(0)
    for size in [*range(16)] * 8:
        density = chance.random()
        graph = graph_of(range(size), lambda *_, density=density: chance.random() < density)
        best = fewest_colours(graph)
        assert best.colours == len({colour for _, colour in backtrack.best(Colouring(graph))})
        assert is_valid_colouring(best.colour_of, graph)


def test_each_separate_part_is_coloured():
    parts = enumerate([mycielski(4), queen_graph(5), mycielski(5)])
    graph = {(n, at): [(n, to) for to in part[at]] for n, part in parts for at in part}
    best = fewest_colours(graph)
    assert best.colours == 5
    assert is_valid_colouring(best.colour_of, graph)


def test_a_stopped_search_gives_a_colouring_and_claims_no_proof():
    graph = mycielski(7)
    best = fewest_colours(graph, meter=Meter(Limits(nodes=1_000)))
    assert best.at_least < 7 <= best.colours
    assert is_valid_colouring(best.colour_of, graph)


def test_checker_rejects_a_clash_and_a_gap():
    assert not is_valid_colouring({"a": 0, "b": 0}, {"a": "b"})
    assert not is_valid_colouring({"a": 0}, {"a": "b"})
