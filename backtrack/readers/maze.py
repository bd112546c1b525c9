"""A maze: rows of 1 (free) and 0 (blocked), or of dots and #. S and E may mark its ends."""

import re

from backtrack.errors import InputError
from backtrack.problems import Square
from backtrack.problems.maze import Maze
from backtrack.readers.lines import Line, check_marks, is_title, lines, marks, rectangle

START, GOAL = "Ss", "EeGg"
POINT_ZERO = re.compile(r"(?<=\b[01])\.0+([eE]\+00)?\b")  # as a spreadsheet or numpy writes it


def parse_maze(text: str, free: int = 1) -> Maze:
    """Unless they are marked, the start is at the top left and the goal at the bottom right.

    `free` is the digit that marks a free square, 1 or 0.

    >>> parse_maze("S.\\n#E") == parse_maze("1 1\\n0 1") == parse_maze("0 0\\n1 0", free=0)
    True
    """
    blocked = f"{1 - free}#"
    given = [(n, POINT_ZERO.sub("", line)) for n, line in lines(text) if not is_title(line)]
    drawn = "".join(line for _, line in given)
    if "#" in drawn and not drawn.strip("# " + START + GOAL):  # walls, with spaces between them
        width = max(len(line.rstrip()) for _, line in given)
        rows = [(number, line.rstrip().ljust(width)) for number, line in given]
    else:
        rows = marks(given, f".{free}")
        if "." not in drawn and _has_free_side([row for _, row in rows]):
            raise InputError(
                "an outer row or column is empty, and may or may not be part of the maze. "
                "Remove it, or mark the free squares with dots."
            )
        if len(rows) > 1 and _is_size(dict(given)[rows[0][0]], rows[1:]):
            del rows[0]
    advice = f"Use {free} or . for free, {1 - free} or # for blocked."
    for row in rows:
        check_marks(row, "01#. " + START + GOAL, advice)
    grid = rectangle(rows)
    if (used := set("".join(grid))) & {"0", "1"} and "." in used:
        raise InputError("it mixes digits and dots or empty cells. Use 1 and 0, or dots and #.")
    return Maze(
        [[int(mark not in blocked) for mark in row] for row in grid],
        _marked(grid, START, "start") or (0, 0),
        _marked(grid, GOAL, "goal") or (len(grid) - 1, len(grid[0]) - 1),
    )


def _has_free_side(rows: list[str]) -> bool:
    sides = [*rows[:1], *rows[-1:], *("".join(row[end] for row in rows) for end in (0, -1))]
    return any(set(side) == {"."} for side in sides)


def _is_size(line: str, rows: list[Line]) -> bool:
    """Whether `line` gives the size of the `rows` after it, as exercises often do."""
    height, width = str(len(rows)), str(len(rows[0][1]))
    sizes = ([height, width], [width, height], [height] * (height == width))
    return height != "1" and re.split(r"[\s,;x×]+", line.strip()) in sizes


def _marked(grid: list[str], letters: str, name: str) -> Square | None:
    found = [(r, c) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark in letters]
    if len(found) > 1:
        raise InputError(f"{len(found)} squares are marked as the {name}. Mark only one.")
    return found[0] if found else None
