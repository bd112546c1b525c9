"""The calendar puzzle: eight pieces that cover a board but for one month and one day."""

import datetime
import re
from contextlib import suppress
from itertools import product

from polypuzzle.model import InputError

LEAP_YEAR = 2000
MONTHS = [(number % 6, number // 6) for number in range(12)]  # (column, row) of each
DAYS = [(number % 7, 2 + number // 7) for number in range(31)]
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
CAPTIONS = dict(zip(MONTHS + DAYS, [*MONTH_NAMES, *map(str, range(1, 32))], strict=True))
PIECES = (
    "### ###", "#.# ###", "##. ###", "#... ####", ".#.. ####", "##.. .###", "#.. #.. ###",
    "##. .#. .##",
)  # fmt: skip

Cell = tuple[int, int]
Cells = frozenset[Cell]


def day_of(date: str | None, seed: int) -> datetime.date:
    """The day written as MM-DD, or with none, the one `seed` days after 1 January."""
    if date is None:
        return datetime.date(LEAP_YEAR, 1, 1) + datetime.timedelta(seed % 366)
    if written := re.fullmatch(r"(?:\d{4}-)?(\d\d?)-(\d\d?)", date.strip()):
        with suppress(ValueError):
            return datetime.date(LEAP_YEAR, int(written[1]), int(written[2]))
    raise InputError(f"there is no date {date!r}. Write the month and then the day, as in 01-18.")


def calendar(day: datetime.date) -> list[Cells]:
    """The cells of each piece, in one way to leave that day open. Every day has one."""
    cells = frozenset(MONTHS + DAYS) - {MONTHS[day.month - 1], DAYS[day.day - 1]}
    covering = _cover(cells, list(map(_poses, PIECES)))
    assert covering is not None
    return covering


def _poses(picture: str) -> list[list[Cell]]:
    """A piece's cells in each way that it can lie, from the first of them."""
    rows = enumerate(picture.split())
    cells = [(x, y) for y, row in rows for x, mark in enumerate(row) if mark == "#"]
    poses = set()
    for across, down, order in product((1, -1), repeat=3):
        turned = sorted((across * cell[::order][0], down * cell[::order][1]) for cell in cells)
        poses.add(tuple((x - turned[0][0], y - turned[0][1]) for x, y in turned))
    return list(map(list, sorted(poses)))


def _cover(free: Cells, pieces: list[list[list[Cell]]]) -> list[Cells] | None:
    if not free:
        return []
    left, top = min(free)
    for index, poses in enumerate(pieces):
        for pose in poses:
            cells = frozenset((left + x, top + y) for x, y in pose)
            if cells <= free:
                rest = _cover(free - cells, pieces[:index] + pieces[index + 1 :])
                if rest is not None:
                    return [cells, *rest]
    return None
