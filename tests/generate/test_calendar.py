import pytest
import shapely

import polypuzzle
from polypuzzle.generate import classic
from polypuzzle.model import InputError
from polypuzzle.verify import verify

BOARD = shapely.Polygon(
    [(0, 0), (120, 0), (120, 40), (140, 40), (140, 120), (60, 120), (60, 140), (0, 140)]
)


def left_open(answer):
    """The (column, row) of each cell of the board that is not in the frame."""
    cells = [(x, y) for y in range(7) for x in range(7)]
    rest = BOARD - answer.puzzle.frame[0].polygon
    return [(x, y) for x, y in cells if shapely.contains_xy(rest, 20 * x + 10, 20 * y + 10)]


@pytest.mark.parametrize(("date", "solutions"), [("01-18", 69), ("01-01", 64)])
def test_the_published_counts(date, solutions):
    found = polypuzzle.enumerate_solutions(classic("calendar", date=date).puzzle)
    assert found.complete
    assert len(found.results) == solutions


@pytest.mark.parametrize(
    ("date", "cells"),
    [("2-29", [(1, 0), (0, 6)]), ("07-02", [(0, 1), (1, 2)]), ("2031-12-31", [(5, 1), (2, 6)])],
)
def test_the_date_is_left_open(date, cells):
    answer = classic("calendar", date=date)
    assert left_open(answer) == cells
    assert verify(answer).ok


def test_with_no_date_the_seed_counts_the_days():
    assert left_open(classic("calendar")) == [(0, 0), (0, 2)]
    assert left_open(classic("calendar", 32)) == [(1, 0), (1, 2)]


@pytest.mark.parametrize("date", ["02-30", "18-01", "00-10", "", "May 5", "1/2"])
def test_a_bad_date_is_refused(date):
    with pytest.raises(InputError, match="as in 01-18"):
        classic("calendar", date=date)


def test_other_sets_have_no_date():
    with pytest.raises(InputError, match="only the classic set 'calendar'"):
        classic("tangram", date="01-18")
