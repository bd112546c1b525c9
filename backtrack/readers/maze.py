"""A maze: rows of 1 (free) and 0 (blocked), or of dots and #. S and E may mark its ends."""

import re

from backtrack.errors import InputError
from backtrack.problems.maze import Maze, Square
from backtrack.readers.lines import SEPARATORS, Line, check_marks, is_title, lines, rectangle

BLOCKED, FREE, START, GOAL = "0#", "1. ", "Ss", "EeGg"
POINT_ZERO = re.compile(r"(?<=\b[01])\.0+\b")  # as a spreadsheet or numpy writes 1.0


def parse_maze(text: str) -> Maze:
    """Unless they are marked, the start is at the top left and the goal at the bottom right."""
    given = [(n, POINT_ZERO.sub("", line)) for n, line in lines(text) if not is_title(line)]
    drawn = "".join(line for _, line in given)
    if "#" in drawn and not drawn.strip("# " + START + GOAL):  # walls, with spaces between them
        width = max(len(line.rstrip()) for _, line in given)
        rows = [(number, line.rstrip().ljust(width)) for number, line in given]
    else:
        rows = [(number, marks) for number, line in given if (marks := SEPARATORS.sub("", line))]
        if len(rows) > 1 and _is_size(dict(given)[rows[0][0]], rows[1:]):
            del rows[0]
    for row in rows:
        check_marks(row, BLOCKED + FREE + START + GOAL, "Use 1 or . for free, 0 or # for blocked.")
    grid = rectangle(rows)
    if (used := set("".join(grid))) & {"0", "1"} and "." in used:
        raise InputError("it mixes digits and dots. Use 1 and 0, or else dots and #.")
    return Maze(
        [[int(mark not in BLOCKED) for mark in row] for row in grid],
        _marked(grid, START, "start") or (0, 0),
        _marked(grid, GOAL, "goal") or (len(grid) - 1, len(grid[0]) - 1),
    )


def _is_size(line: str, rows: list[Line]) -> bool:
    """Whether `line` gives the size of the `rows` after it, as exercises often do."""
    height, width = str(len(rows)), str(len(rows[0][1]))
    sizes = ([height, width], [width, height], [height] * (height == width))
    return height != "1" and re.split(r"[\s,;x×]+", line.strip()) in sizes


def _marked(grid: list[str], marks: str, name: str) -> Square | None:
    found = [(r, c) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark in marks]
    if len(found) > 1:
        raise InputError(f"{len(found)} squares are marked as the {name}. Mark only one.")
    return found[0] if found else None
