import pytest

import backtrack
from backtrack import Meter
from backtrack.problems.queens import (
    Queens,
    compare_strategies,
    count_queens,
    first_queens,
    is_valid_board,
    nodes_to_first,
    queens,
    symmetries,
)

ALL = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2_680, 14_200, 73_712, 365_596]
UNIQUE = [1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1_787, 9_233, 45_752]


def test_counts_are_the_published_ones():
    assert [count_queens(n) for n in range(1, 15)] == ALL
    assert [count_queens(n, unique=True) for n in range(1, 15)] == UNIQUE


def test_kernel_lists_the_readable_form_s_boards_and_nodes():
    meter = Meter()
    boards = list(backtrack.solutions(Queens(9), meter=meter))
    assert all(is_valid_board(board, 9) for board in boards)
    assert list(queens(9)) == boards
    assert list(queens(9, unique=True)) == sorted({min(symmetries(board)) for board in boards})
    assert compare_strategies(9)["pruned"]["nodes"] == meter.statistics.nodes


def test_first_board_is_valid_for_every_size():
    assert first_queens(2) is first_queens(3) is None
    assert all(is_valid_board(first_queens(n), n) for n in [1, *range(4, 80), 1_000, 9_999])


def test_comparison_gives_the_textbook_s_figures():
    table = compare_strategies(8)
    assert [row["candidates"] for row in table.values()] == [4_426_165_368, 8**8, 40_320, 15_721]
    assert [row.get("nodes") for row in table.values()] == [None, 19_173_961, 109_601, 15_721]
    assert table["pruned"]["promising"] == 2_057
    assert nodes_to_first(4) == {"unpruned": 155, "pruned": 27}


@pytest.mark.parametrize("board", [(1, 3, 0), (1, 3, 1, 2), (0, 2, 1, 3), (1, 3, 2, 0)])
def test_checker_rejects_bad_boards(board):
    assert not is_valid_board(board, 4)
