"""A graph: in the DIMACS format, or as lines that each name a region and then its neighbours."""

import re

from backtrack.errors import InputError
from backtrack.problems.colour import MAX_VERTICES
from backtrack.readers.lines import Line, lines

Graph = dict[str, list[str]]

NUMBER = r"\s+([0-9]{1,9})"
HEADER = re.compile(rf"p\s+[a-z]+{NUMBER}{NUMBER}", re.IGNORECASE)
EDGE = re.compile(rf"e{NUMBER}{NUMBER}(\s+[0-9.]+)?", re.IGNORECASE)  # a weight may follow
LOOKS_LIKE_DIMACS = re.compile(r"p\s+(edges?|col)\b|e\s+\d+\s+\d+$", re.IGNORECASE)
NAME_BREAK = re.compile(r"[,;\t]|\s(?:--?|–|—|<?->)\s")


def parse_graph(text: str) -> Graph:
    given = [(number, line.strip()) for number, line in lines(text)]
    given = [(number, line) for number, line in given if line and not line.startswith(("#", "%"))]
    is_dimacs = any(LOOKS_LIKE_DIMACS.match(line) for _, line in given)
    graph = _dimacs(given) if is_dimacs else _regions(given)
    if not graph:
        raise InputError("there is no graph in it.")
    if len(graph) > MAX_VERTICES:
        raise InputError(f"the graph is past the limit of {MAX_VERTICES:,} vertices.")
    return graph


def _dimacs(given: list[Line]) -> Graph:
    graph: Graph = {}
    promised = edges = 0
    for number, line in given:
        if not graph and (header := HEADER.fullmatch(line)):
            vertices, promised = map(int, header.groups())
            graph = {str(vertex + 1): [] for vertex in range(min(vertices, MAX_VERTICES + 1))}
            if vertices > MAX_VERTICES:
                return graph
        elif graph and (edge := EDGE.fullmatch(line)):
            one, other = str(int(edge[1])), str(int(edge[2]))
            if one not in graph or other not in graph:
                raise InputError(f"line {number}: the vertices are numbered 1 to {len(graph)}.")
            graph[one].append(other)
            edges += 1
        elif line[0] not in "cCn":  # a comment, or a vertex's weight
            expected = "e VERTEX VERTEX" if graph else "p edge VERTICES EDGES"
            raise InputError(f"line {number}: expected `{expected}`, not {line[:40]!r}.")
    if edges < promised != 2 * edges:  # some headers count each edge from both ends
        raise InputError(
            f"the header says {promised} edges, but there are {edges}. "
            "Get the whole file, or correct the header."
        )
    return graph


def _regions(given: list[Line]) -> Graph:
    """Names may hold spaces when commas, semicolons, tabs or dashes part them."""
    spaced_names = any(NAME_BREAK.search(line) for _, line in given)
    heads = {_name(line.partition(":")[0]).casefold() for _, line in given if ":" in line}
    spelling: dict[str, str] = {}  # of each name, as first seen: case makes no other region
    graph: Graph = {}
    for number, line in given:
        head, colon, rest = line.partition(":")
        listed = rest if colon else head
        is_one_name = _name(listed).casefold() in heads
        names = NAME_BREAK.split(listed) if spaced_names or is_one_name else listed.split()
        if colon and not _name(head):
            raise InputError(f"line {number}: no region is named before the colon.")
        names = [name for name in map(_name, [head, *names] if colon else names) if name]
        names = [spelling.setdefault(name.casefold(), name) for name in names]
        for name in names:
            graph.setdefault(name, [])
        if names:
            graph[names[0]] += names[1:]
    return graph


def _name(text: str) -> str:
    return " ".join(text.strip(" \t\"'“”[]{}").split())
