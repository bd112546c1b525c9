"""A graph: in the DIMACS format, as a matrix, as a list of edges, or as regions and neighbours."""

from collections.abc import Callable

from backtrack.errors import InputError
from backtrack.problems.colour import MAX_VERTICES
from backtrack.readers.graph.dimacs import dimacs, is_dimacs
from backtrack.readers.graph.edges import edge_columns, edges_of
from backtrack.readers.graph.matrix import matrix
from backtrack.readers.graph.names import Graph, graph_of
from backtrack.readers.graph.regions import regions
from backtrack.readers.lines import lines


def parse_graph(text: str, note: Callable[[str], object] = lambda _: None) -> Graph:
    """Each vertex with the neighbours listed for it. `note` is told what was taken for no vertex.

    >>> parse_graph("A: B, C") == parse_graph("A-B\\nA-C") == {"A": ["B", "C"], "B": [], "C": []}
    True
    """
    given = [(number, line.rstrip()) for number, line in lines(text)]
    given = [(n, line) for n, line in given if line.strip(" \t,;") and line.lstrip()[0] not in "#%"]
    if is_dimacs(given):
        graph = dimacs(given)
    else:
        graph = graph_of(matrix(given) or edges_of(regions(edge_columns(given, note)), note))
    if not graph:
        raise InputError("there is no graph in it.")
    if len(graph) > MAX_VERTICES:
        raise InputError(f"the graph is past the limit of {MAX_VERTICES:,} vertices.")
    return graph
