"""Sudoku, as an exact cover. A grid is 81 characters, row by row, with a dot for each blank."""

from collections.abc import Sequence
from functools import cache
from itertools import islice, product
from typing import TYPE_CHECKING, Any

from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problems.cover import ExactCover
from backtrack.subtrees import solutions_in

if TYPE_CHECKING:
    from backtrack.kernels.cover import CoverRules

DIGITS = "123456789"
ITEMS = range(4 * 81)
# Option 9 * cell + digit fills a cell, and gives that digit to its row, its column and its box.
OPTIONS = [
    (9 * row + column, 81 + 9 * row + digit, 162 + 9 * column + digit, 243 + 9 * box + digit)
    for row, column, digit in product(range(9), repeat=3)
    for box in [row // 3 * 3 + column // 3]
]


def _givens(grid: str) -> list[int]:
    if len(grid) != 81 or not set(grid) <= set(DIGITS + "."):
        raise InputError("a sudoku grid is 81 characters, each a dot or a digit from 1 to 9.")
    return [9 * cell + DIGITS.index(digit) for cell, digit in enumerate(grid) if digit != "."]


def sudoku(grid: str) -> ExactCover:
    """The readable form: the options that agree with the grid, in order of cell and digit.

    >>> len(sudoku("5" + "." * 80).options)
    721
    """
    givens = _givens(grid)
    agreeing = [o for index, o in enumerate(OPTIONS) if grid[index // 9] == "." or index in givens]
    return ExactCover(agreeing, ITEMS)


def describe_option(option: Sequence[Any]) -> str:
    """As `row,column=digit`.

    >>> describe_option(sudoku("5" + "." * 80).options[0])
    '0,0=5'
    """
    return f"{option[0] // 9},{option[0] % 9}={DIGITS[option[1] % 9]}"


@cache
def _rules() -> "CoverRules":
    from backtrack.kernels.cover import make_rules

    return make_rules(OPTIONS, len(ITEMS))


def solve_sudoku(grid: str, *, limit: int = 2, meter: Meter | None = None) -> list[str]:
    """Up to `limit` answers. With the default, exactly one answer means that it is unique.

    >>> len(solve_sudoku("." * 81)), solve_sudoku("11" + "." * 79)
    (2, [])
    """
    from backtrack.kernels.cover import covers_of

    givens = _givens(grid)
    if len({item for given in givens for item in OPTIONS[given]}) < 4 * len(givens):
        return []
    found = solutions_in([covers_of(_rules(), givens)], meter or Meter(), keep=limit)
    return [
        "".join(DIGITS[option % 9] for option in sorted([*givens, *cover[1:]]))
        for cover in islice(found, limit)
    ]


def is_valid_answer(answer: Sequence[str], grid: str) -> bool:
    """Whether `answer` keeps the givens, and has each digit in every row, column and box.

    >>> is_valid_answer("123456789" * 9, "." * 81)
    False
    """
    if len(answer) != 81 or any(grid[cell] not in (".", answer[cell]) for cell in range(81)):
        return False
    rows = [answer[at : at + 9] for at in range(0, 81, 9)]
    columns = [answer[at::9] for at in range(9)]
    boxes = [
        [digit for row in rows[top : top + 3] for digit in row[left : left + 3]]
        for top, left in product((0, 3, 6), repeat=2)
    ]
    return all(sorted(unit) == list(DIGITS) for unit in [*rows, *columns, *boxes])
