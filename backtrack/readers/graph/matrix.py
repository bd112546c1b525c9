"""A graph as its adjacency matrix, with or without names above and beside it."""

import re
from itertools import compress

from backtrack.errors import InputError
from backtrack.readers.graph.names import ADVICE, Row, is_number, key_of, name_in, number_in
from backtrack.readers.lines import Line, is_title

BITS = {0, 1}
TICKS = {"x", "X", "✓"}
EMPTY = {"", "-"}
RULE = re.compile(r"[-+=|:\s]{3,}")  # under the head of a Markdown table


def matrix(given: list[Line]) -> list[Row] | None:
    """The rows of the graph, or None if this is no matrix. Any number but 0 is an edge."""
    table = [Row(number, _cells(line)) for number, line in given if not RULE.fullmatch(line)]
    if len(table) < 2:
        return None
    has_preface = is_title(given[0][1]) or set(table[0].names) - {""} == {str(len(table) - 1)}
    for part in [table, table[1:]][: 1 + has_preface]:
        if rows := _with_names(part) or _bare(part):
            return rows
    entries = [row.names[1:] for row in table[1:]]
    packed = len(given) > 2 and all(re.fullmatch("[01]{3,}", line.strip()) for _, line in given)
    if packed or (
        entries[1:] and all(len(row) > 2 and set(map(number_in, row)) <= BITS for row in entries)
    ):
        raise InputError(f"this matrix is not square, or its entries are not parted. {ADVICE}")
    return None


def _cells(line: str) -> list[str]:
    """The cells of a line, up to the last that is not empty."""
    line = re.sub(r"[\[\]]|^ *\|", "", line).rstrip(" \t,;|")
    cells = re.split(r"[,;:|\t]", line) if re.search(r"[,;|\t]", line) else line.split()
    return [name_in(cell).rstrip(":") for cell in cells] or [""]


def _with_names(table: list[Row]) -> list[Row] | None:
    """A matrix with the same names above it and beside it. Its empty cells are no edges."""
    head, *body = table
    corner, above = head.names[: -len(body)], head.names[-len(body) :]
    beside = [row.names[0] for row in body]
    keys = sorted(map(key_of, above))
    if len(body) < 2 or corner[1:] or any(map(is_number, corner)):
        return None
    if keys != sorted(set(map(key_of, beside))) or len(keys) != len(body) or not all(keys):
        return None
    entries = [row.names[1:] for row in body]
    if not all(len(row) <= len(body) and all(map(_is_entry, row)) for row in entries):
        return None
    # Numbers alone may as well be vertices and their neighbours.
    if not corner and all(map(is_number, above)) and min(map(len, entries)) < len(body):
        return None
    return _rows(body, above, beside, entries)


def _bare(table: list[Row]) -> list[Row] | None:
    """A matrix with names on one side or none, whose numbers must then look the part."""
    top, left = table[0].names, [row.names[0] for row in table]
    if not any(map(is_number, top)):
        table, names, entries = table[1:], top, [row.names for row in table[1:]]
    elif not any(map(is_number, left)):
        names, entries = left, [row.names[1:] for row in table]
    else:
        names, entries = list(map(str, range(len(table)))), [row.names for row in table]
    if not len(set(names)) == len(entries) > 2 or any(len(row) != len(names) for row in entries):
        return None
    marks = {cell for row in entries for cell in row}
    is_symmetric = entries == list(map(list, zip(*entries, strict=True)))
    is_hollow = not any(_is_on(row[index]) for index, row in enumerate(entries))
    is_weighted = is_symmetric and is_hollow and all(map(_is_entry, marks))
    if is_weighted or set(map(number_in, marks)) <= BITS:
        return _rows(table, names, names, entries)
    return None


def _rows(
    table: list[Row], above: list[str], beside: list[str], entries: list[list[str]]
) -> list[Row]:
    return [Row(table[0].line, [name]) for name in above] + [
        Row(row.line, [name, *compress(above, map(_is_on, cells))])
        for row, name, cells in zip(table, beside, entries, strict=True)
    ]


def _is_entry(cell: str) -> bool:
    return cell in TICKS | EMPTY or is_number(cell)


def _is_on(cell: str) -> bool:
    return cell not in EMPTY and number_in(cell) != 0
