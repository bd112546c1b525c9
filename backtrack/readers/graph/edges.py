"""What lists of edges hold besides regions: headings, a line of counts, weights, and hyphens."""

import re
from collections import Counter
from collections.abc import Callable

from backtrack.errors import InputError
from backtrack.problems.colour import MAX_VERTICES
from backtrack.readers.graph.doubts import check_names
from backtrack.readers.graph.names import ADVICE, HYPHEN, Row, is_number, key_of
from backtrack.readers.lines import CELL_BREAK, Line

Note = Callable[[str], object]

WEIGHT = "weight|cost|distance|length|value"
END = "source|target|from|to|start|end|src|dst|node|vertex|region|neighbou?rs?"
HEADING = re.compile(rf"({END}|{WEIGHT})[ _]?[0-9ab]?")
END_HEADING = re.compile(rf"({END})[ _]?[0-9ab]?")


def edge_columns(given: list[Line], note: Note) -> list[Line]:
    """A sheet whose headings name the ends of edges, without its titles and its other columns."""
    sheet = [(number, CELL_BREAK.split(line)) for number, line in given]
    keys = [list(map(key_of, cells)) for _, cells in sheet]
    top = next((index for index, row in enumerate(keys) if len(set(row) - {""}) > 1), None)
    if top is None or ":" in given[top][1]:
        return given
    headings = set(keys[top]) - {""}
    ends = [index for index, key in enumerate(keys[top]) if END_HEADING.fullmatch(key)]
    if len(ends) < 2 or any(headings.intersection(row) for row in keys[top + 1 :]):
        return given
    if top:
        note(f"What stands above line {given[top][0]} is read as a title.")
    if all(map(HEADING.fullmatch, headings)):
        return given[top:]
    note("Only the columns that name the ends of edges are read.")
    return [
        (number, ",".join(cells[index] for index in ends if index < len(cells)))
        for number, cells in sheet[top:]
    ]


def edges_of(rows: list[Row], note: Note) -> list[Row]:
    """`rows` with nothing but vertices in them. Raises InputError where that is in doubt."""
    weighted = False
    if _is_heading(rows):
        note(f"Line {rows[0].line} is read as the columns' headings.")
        weighted, rows = bool(re.match(WEIGHT, key_of(rows[0].names[-1]))), rows[1:]
    vertices: list[Row] = []
    if not any(row.has_colon for row in rows):
        rows = _unhyphenated(rows)
        if _is_counts(rows):
            note(f"Line {rows[0].line} is read as counts. If it is an edge, give it a colon.")
            weighted = weighted or len(rows[0].names) == 2
            vertices, rows = _numbered(rows), rows[1:]
        if _has_weights(rows, weighted):
            note("The third column is read as weights, which a colouring ignores.")
            rows = [row._replace(names=row.names[:2]) for row in rows]
    check_names(rows)
    return [*vertices, *rows]


def _is_heading(rows: list[Row]) -> bool:
    keys = set(map(key_of, rows[0].names)) if rows[1:] else set()
    later = {key_of(name) for row in rows[1:] for name in row.names}
    return len(keys) > 1 and all(map(HEADING.fullmatch, keys)) and keys.isdisjoint(later)


def _unhyphenated(rows: list[Row]) -> list[Row]:
    """`A-B` is an edge, in a file where no line gives a name's neighbours in another way."""
    hyphenated = [row for row in rows if any(map(HYPHEN.search, row.names))]
    counts = rows[:1] if rows and all(map(is_number, rows[0].names)) else []
    others = [row for row in rows[len(counts) :] if not any(map(HYPHEN.search, row.names))]
    pairs = [name for row in hyphenated for name in row.names if not is_number(name)]
    if any(row.names[1:] for row in others) or any(len(HYPHEN.split(n)) != 2 for n in pairs):
        return rows
    ends = Counter(key_of(end) for pair in set(pairs) for end in HYPHEN.split(pair))
    if len(pairs) > len(hyphenated) and max(ends.values()) == 1:
        raise InputError(
            f"line {hyphenated[0].line}: a hyphen may part names or join one. {ADVICE}"
        )
    edges = [
        Row(row.line, HYPHEN.split(name))
        for row in hyphenated
        for name in row.names
        if not is_number(name)
    ]
    return sorted([*counts, *others, *edges], key=lambda row: row.line)


def _is_counts(rows: list[Row]) -> bool:
    """Whether the first row is `VERTICES EDGES`, or one of them, for the edges that follow."""
    if not rows[1:] or not all(re.fullmatch("[0-9]{1,9}", name) for name in rows[0].names):
        return False
    if len(rows[0].names) > 2 or len({len(row.names) for row in rows[1:]} - {2, 3}):
        return False
    first, *second = map(int, rows[0].names)
    names = {key_of(name) for row in rows[1:] for name in row.names[:2]}
    highest = max((int(name) for name in names if re.fullmatch("[0-9]{1,9}", name)), default=0)
    holds_all, edges = first >= max(len(names), highest), len(rows) - 1
    if not second:
        return holds_all or first == edges
    if first == len(names) >= highest and edges != second[0] > first + 1:
        raise InputError(
            f"line {rows[0].line} seems to count {second[0]} edges, but there are {edges}. "
            "Correct it, or if it is an edge give it a colon."
        )
    return holds_all and second[0] == edges


def _numbered(rows: list[Row]) -> list[Row]:
    """A row for each vertex that the counts promise, if the edges go by numbers."""
    count, names = int(rows[0].names[0]), {name for row in rows[1:] for name in row.names[:2]}
    if len(rows[0].names) == 1 and count == len(rows) - 1:
        return []
    first = int("0" not in names)
    numbers = list(map(str, range(first, first + min(count, MAX_VERTICES + 1))))
    return [Row(rows[0].line, [name]) for name in numbers] if names <= set(numbers) else []


def _has_weights(rows: list[Row], expected: bool) -> bool:
    """Whether rows of three are two vertices and a weight, and not a vertex and two neighbours."""
    triples = [row for row in rows if row.names[2:]]
    if not triples or any(row.names[3:] or not is_number(row.names[2]) for row in triples):
        return False
    ends = [name for row in rows for name in row.names[:2]]
    if expected or not any(map(is_number, ends)):
        return True
    if not all(row.names[2].isdigit() for row in triples):
        return True
    listed = {(row.names[0], name) for row in rows for name in row.names[1:]}
    if len(triples) < max(2, len(rows)) or listed == {(b, a) for a, b in listed}:
        return False
    raise InputError(
        f"line {triples[0].line}: {triples[0].names[2][:40]} may be a weight or a neighbour. "
        "Leave weights out, or put a colon after each vertex, as `1: 2 3`."
    )
