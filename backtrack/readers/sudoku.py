"""Sudoku grids: 81 cells on a line, or 9 lines of 9, with any rules and titles between them."""

import re

from backtrack.errors import InputError
from backtrack.problems.sudoku import DIGITS
from backtrack.readers.lines import SEPARATORS, check_marks, is_title, lines

BLANKS = ".0_*?-"
AS_DOTS = str.maketrans(dict.fromkeys(BLANKS, "."))
WHOLE_GRID = re.compile(r"(?<![\d.])[\d.]{81}(?![\d.])")
LONG_RUN = re.compile(r"[\d.]{20}")  # too long for a date or a number: this was meant as a grid
BOX_DRAWING = re.compile("[\u2500-\u257f]")


def parse_sudokus(text: str) -> list[str]:
    given = list(lines(text))
    dash_is_blank = any(
        "-" in line and re.search("[1-9]", line) and not is_title(line) for _, line in given
    )
    rule_marks = "+=" if dash_is_blank else "+=-"
    grids, partial, began = [], "", 0
    for number, line in given:
        if len(whole := WHOLE_GRID.findall(line)) == 1:  # a name or a rating may stand beside it
            cells = whole[0]
        elif is_title(line) and not LONG_RUN.search(line):
            if partial:
                break
            continue
        else:
            cells = _cells(line)
            if not cells.strip(rule_marks) or ("+" in cells and not cells.strip("+=-")):
                continue
        check_marks((number, cells), DIGITS + BLANKS, "Use 1 to 9, and a dot or 0 for a blank.")
        if len(cells) not in (9, 81):
            raise InputError(
                f"line {number} has {len(cells)} cells. A row has 9, and a whole grid 81."
            )
        if partial and len(cells) == 81:
            break
        began = began if partial else number
        partial += cells.translate(AS_DOTS)
        if len(partial) == 81:
            grids.append(partial)
            partial = ""
    if partial:
        raise InputError(f"the grid at line {began} has {len(partial) // 9} rows, not 9.")
    if not grids:
        raise InputError("there is no grid in it.")
    return grids


def _cells(line: str) -> str:
    fields = [SEPARATORS.sub("", field) for field in re.split(r"[,;\t]", line)]
    if len(fields) == 9 and all(len(field) < 2 for field in fields):  # a spreadsheet's row
        return "".join(field or "." for field in fields)
    return BOX_DRAWING.sub("", "".join(fields))
