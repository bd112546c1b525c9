import pytest

import backtrack
from backtrack import InputError, Limits, Meter, Problem
from backtrack.problems.knight import (
    Board,
    KnightsTour,
    count_tours,
    is_valid_tour,
    knights_tour,
    why_no_tour,
)


class PlainTour(Problem):
    """With no pruning but the rules themselves."""

    def __init__(self, board, start):
        self.moves, self.origin = {at: board.moves(at) for at in board}, start

    def choices(self, path):
        return [to for to in self.moves[path[-1]] if to not in path] if path else [self.origin]

    def goal(self, path):
        return len(path) == len(self.moves)


def assert_toured(board, start, closed=False):
    tour = knights_tour(board, start, closed=closed, meter=Meter(Limits(nodes=3_000_000)))
    assert tour, (board, start)
    assert tour[0] == start
    assert is_valid_tour(tour, board, closed)


def test_counts_are_the_published_ones():
    assert count_tours(Board(5, 5)) == 1_728
    assert count_tours(Board(5, 5), (0, 0)) == 304
    assert count_tours(Board(6, 6), closed=True) == 9_862
    assert count_tours(Board(5, 6), closed=True) == 8
    assert [count_tours(Board(n, n)) for n in range(1, 5)] == [1, 0, 0, 0]


@pytest.mark.parametrize("size", [(2, 3), (3, 3), (3, 4), (4, 3), (3, 5), (3, 6), (4, 4)])
def test_pruning_and_refusals_lose_no_tour(size):
    board = Board(*size)
    for start in board:
        expected = backtrack.count(PlainTour(board, start))
        assert count_tours(board, start) == backtrack.count(KnightsTour(board, start)) == expected
        assert (knights_tour(board, start) is None) == (expected == 0)


def test_kernel_agrees_with_the_readable_form():
    assert backtrack.count(KnightsTour(Board(3, 7))) == count_tours(Board(3, 7)) == 104
    loops = backtrack.count(KnightsTour(Board(3, 10), (0, 0), closed=True))
    assert loops == 2 * count_tours(Board(3, 10), closed=True) == 32


@pytest.mark.parametrize(
    "size", [(7, 7), (8, 8), (13, 13), (3, 11), (3, 13), (3, 18), (21, 4), (4, 9), (5, 14), (6, 15)]
)
def test_every_start_that_is_not_refused_gets_a_tour(size):
    board = Board(*size)
    for start in board:
        if not why_no_tour(board, start):
            assert_toured(board, start)


@pytest.mark.parametrize("size", [(6, 6), (5, 6), (3, 10), (3, 40), (30, 5), (7, 8), (60, 60)])
def test_closed_tours(size):
    assert_toured(Board(*size), (1, 2), closed=True)


def test_large_boards():
    assert_toured(Board(59, 59), (31, 7))
    assert_toured(Board(500, 500), (123, 456))


def test_parity_is_given_as_the_reason():
    assert "parity" in why_no_tour(Board(999, 999), (0, 1))
    assert "parity" in why_no_tour(Board(7, 7), closed=True)
    assert "parity" in why_no_tour(Board(50, 4), (0, 1))


def test_start_off_the_board_is_bad_input():
    with pytest.raises(InputError, match="count from 0"):
        knights_tour(Board(5, 5), (5, 5))


def test_checker_rejects_spoiled_tours():
    board = Board(5, 5)
    tour = knights_tour(board)
    assert not is_valid_tour(tour[:-1], board)
    assert not is_valid_tour(tour[1:] + tour[:1], board)
    assert not is_valid_tour(tour, board, closed=True)
