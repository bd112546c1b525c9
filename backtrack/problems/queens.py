"""Place n queens on an n×n board so that none attacks another.

A board is a tuple that gives the column of each row's queen.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor

from backtrack import engine
from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem
from backtrack.subtrees import count_in, solutions_in

Columns = tuple[int, ...]

MAX_QUEENS = 10_000
MAX_COMPARED = 60
KERNEL_SIZES = range(9, 63)  # below, the engine is done before numba loads; above, masks overflow
MAX_SEARCHED_FIRST = 15  # past this, the search for a first board takes seconds, and soon years


class Queens(Problem[int]):
    """One queen a row, pruned as soon as two attack each other.

    >>> engine.first(Queens(4))
    (1, 3, 0, 2)
    """

    def __init__(self, n: int) -> None:
        if not 1 <= n <= MAX_QUEENS:
            raise InputError(f"the number of queens must be from 1 to {MAX_QUEENS:,}, not {n}.")
        self.n = n

    def choices(self, path: Sequence[int]) -> range:
        return range(self.n)

    def promising(self, path: Sequence[int]) -> bool:
        row, column = len(path) - 1, path[-1]
        return all(abs(column - path[above]) not in (0, row - above) for above in range(row))

    def goal(self, path: Sequence[int]) -> bool:
        return len(path) == self.n


class _LeastQueens(Queens):
    """Only the least board of each family of turns and mirrors."""

    def choices(self, path: Sequence[int]) -> range:
        return range(self.n if len(path) < self.n else 0)

    def goal(self, path: Sequence[int]) -> bool:
        return len(path) == self.n and tuple(path) == min(symmetries(path))


def symmetries(board: Sequence[int]) -> Iterator[Columns]:
    """The board's 4 turns, and their mirrors.

    >>> sorted(set(symmetries((1, 3, 0, 2))))
    [(1, 3, 0, 2), (2, 0, 3, 1)]
    """
    for _ in range(4):
        board = sorted(range(len(board)), key=board.__getitem__)[::-1]
        yield tuple(board)
        yield tuple(reversed(board))


def queens(n: int, *, unique: bool = False, meter: Meter | None = None) -> Iterator[Columns]:
    """Every board in order, or with `unique` the least of each family of turns and mirrors.

    >>> list(queens(4, unique=True))
    [(1, 3, 0, 2)]
    """
    if n not in KERNEL_SIZES:
        return engine.solutions(_LeastQueens(n) if unique else Queens(n), meter=meter)
    from backtrack.kernels.queens import every_board, least_boards

    subtrees = least_boards(n, weighted=False) if unique else every_board(n)
    return solutions_in(subtrees, meter or Meter())


def count_queens(
    n: int, *, unique: bool = False, meter: Meter | None = None, executor: Executor | None = None
) -> int:
    """The number of boards, or with `unique` of their families.

    >>> count_queens(8), count_queens(8, unique=True)
    (92, 12)
    """
    if n not in KERNEL_SIZES:
        problem = _LeastQueens(n) if unique else Queens(n)
        return engine.count(problem, meter=meter, executor=executor)
    from backtrack.kernels.queens import least_boards

    return count_in(least_boards(n, weighted=not unique), meter or Meter(), executor)


def first_queens(n: int, *, meter: Meter | None = None) -> Columns | None:
    """The first board in order up to n = 15, and past that one built by formula.

    >>> first_queens(6)
    (1, 3, 5, 0, 2, 4)
    """
    problem = Queens(n)
    if n <= MAX_SEARCHED_FIRST:
        return engine.first(problem, meter=meter)
    # Two staircases of knight's steps. For two remainders they clash, and a few queens move.
    odd, even = list(range(1, n, 2)), list(range(0, n, 2))
    if n % 6 == 2:
        even = [2, 0, *even[3:], 4]
    if n % 6 == 3:
        odd, even = [*odd[1:], 1], [*even[2:], 0, 2]
    return (*odd, *even)


def compare_strategies(n: int, *, meter: Meter | None = None) -> dict[str, dict[str, int]]:
    """For four strategies: the candidates that each checks, and the nodes of its whole tree.

    The first three check full boards only. The pruned one checks every node.

    >>> compare_strategies(4)["pruned"]
    {'candidates': 61, 'nodes': 61, 'promising': 17, 'solutions': 2}
    """
    problem, meter = Queens(n), meter or Meter()
    if n > MAX_COMPARED:
        raise InputError(f"strategies are compared for at most {MAX_COMPARED} queens, not {n}.")
    before = meter.statistics
    if n in KERNEL_SIZES:
        from backtrack.kernels.queens import every_board

        solutions = count_in(every_board(n), meter)
        promising = 1 + meter.statistics.nodes - before.nodes
    else:
        solutions = engine.count(problem, meter=meter, form="expand")
        promising = meter.statistics.nodes - before.nodes
    checked = 1 + n * (promising - solutions)
    return {
        "any squares": {"candidates": math.comb(n * n, n)},
        "one a row": {"candidates": n**n, "nodes": sum(n**row for row in range(n + 1))},
        "permutations": {
            "candidates": math.factorial(n),
            "nodes": sum(math.perm(n, row) for row in range(n + 1)),
        },
        "pruned": {
            "candidates": checked,
            "nodes": checked,
            "promising": promising,
            "solutions": solutions,
        },
    }


def nodes_to_first(n: int, *, meter: Meter | None = None) -> dict[str, int] | None:
    """The nodes checked up to the first solution, root included, without and with pruning.

    >>> nodes_to_first(4)
    {'unpruned': 155, 'pruned': 27}
    """
    meter = meter or Meter()
    before = meter.statistics.nodes
    board = engine.first(Queens(n), meter=meter)
    if board is None:
        return None
    # Without pruning, each column left of a queen costs a whole subtree.
    unpruned = subtree = 1
    for column in reversed(board):
        unpruned += 1 + column * subtree
        subtree = 1 + n * subtree
    return {"unpruned": unpruned, "pruned": meter.statistics.nodes - before}


def is_valid_board(board: Sequence[int], n: int) -> bool:
    """Whether `board` has n queens, none attacking another.

    >>> is_valid_board((1, 3, 0, 2), 4), is_valid_board((0, 1, 2, 3), 4)
    (True, False)
    """
    rising = {row + column for row, column in enumerate(board)}
    falling = {row - column for row, column in enumerate(board)}
    return sorted(board) == list(range(n)) and len(rising) == len(falling) == n
