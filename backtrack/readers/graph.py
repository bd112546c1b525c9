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
    if len(given) > 2 and not any(line.strip("01 ,;\t") for _, line in given):
        raise InputError("this is a matrix. List each region with its neighbours, as `A: B, C`.")
    entries = []  # the region before the colon, if there is one, and the list after it
    for number, line in given:
        head, colon, rest = line.partition(":")
        if colon and not _name(head):
            raise InputError(f"line {number}: no region is named before the colon.")
        entries.append(([head], rest) if colon else ([], line))
    parted = [NAME_BREAK.split(listed) for _, listed in entries if NAME_BREAK.search(listed)]
    known = {_key(name) for names in [*parted, *(head for head, _ in entries)] for name in names}
    mostly_parted = 2 * len(parted) >= sum(len(listed.split()) > 1 for _, listed in entries)

    def split(listed: str) -> list[str]:
        """Without a comma or the like, `New York` is two names unless the file shows otherwise."""
        if NAME_BREAK.search(listed) or _key(listed) in known:
            return NAME_BREAK.split(listed)
        words = listed.split()
        return [listed] if mostly_parted and not known.issuperset(map(_key, words)) else words

    spelling: dict[str, str] = {}
    graph: Graph = {}
    for heads, listed in entries:
        names = [spelling.setdefault(_key(n), _name(n)) for n in heads + split(listed) if _key(n)]
        for name in names:
            graph.setdefault(name, [])
        if names:
            graph[names[0]] += names[1:]
    return graph


def _name(text: str) -> str:
    return " ".join(text.strip(" \t\"'“”[]{}*").split())


def _key(text: str) -> str:
    """Equal for names that differ only in case or by a full stop."""
    return _name(text).rstrip(".").casefold()
