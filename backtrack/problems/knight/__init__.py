"""Move a knight to every square of a board, once each. A closed tour ends a move from its start."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import pairwise
from typing import Literal

from backtrack import engine
from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem
from backtrack.problems import Square
from backtrack.problems.knight.board import Board, Tour
from backtrack.subtrees import count_in

Order = Literal["warnsdorff", "plain"]

# The plain order. From a corner of 5×5 it goes back often, yet is short enough to watch.
CLOCKWISE = ((2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2), (1, 2))
# Up to here the search is complete. Larger boards have every tour that `why_no_tour` allows.
MAX_SEARCHED_SQUARES = 30
MAX_KERNEL_SQUARES = 64


class KnightsTour(Problem[Square]):
    """Move on to any square not yet visited, and prune when squares are left stranded.

    The `"warnsdorff"` order tries the square with fewest exits first, and seldom has to go back.
    The `"plain"` order goes clockwise, as textbooks do, and shows the backtracking.

    >>> engine.count(KnightsTour(Board(3, 4), start=(0, 0), order="plain"))
    2
    """

    def __init__(
        self,
        board: Board,
        start: Square | None = None,
        closed: bool = False,
        order: Order = "warnsdorff",
    ) -> None:
        self.board, self.origin, self.closed, self.order = board, start, closed, order

    def start(self) -> None:
        self.visited: set[Square] = set()
        self.dead_ends: list[set[Square]] = [set()]  # for each depth: squares that must come last

    def exits(self, square: Square) -> list[Square]:
        return [move for move in self.board.moves(square) if move not in self.visited]

    def choices(self, path: Sequence[Square]) -> list[Square]:
        if not path:
            return [self.origin] if self.origin else list(self.board)
        (row, column), exits = path[-1], self.exits(path[-1])
        if self.order == "plain":
            return sorted(exits, key=lambda to: CLOCKWISE.index((to[0] - row, to[1] - column)))
        return sorted(exits, key=lambda to: (len(self.exits(to)), self.board.centrality(to)))

    def promising(self, path: Sequence[Square]) -> bool:
        if len(path) == len(self.board):
            return True
        dead_ends = self._dead_ends(path)
        if self.closed:
            ways_home = set(self.exits(path[0])) - {path[-1]}
            if not ways_home or not dead_ends <= ways_home:
                return False
        return len(dead_ends) <= 1 and path[-1] not in dead_ends

    def goal(self, path: Sequence[Square]) -> bool:
        if len(path) < len(self.board):
            return False
        return not self.closed or path[0] in self.board.moves(path[-1])

    def apply(self, path: Sequence[Square]) -> None:
        self.dead_ends.append(self._dead_ends(path))
        self.visited.add(path[-1])

    def undo(self, path: Sequence[Square]) -> None:
        self.dead_ends.pop()
        self.visited.remove(path[-1])

    def _dead_ends(self, path: Sequence[Square]) -> set[Square]:
        passed_over = set(self.exits(path[-2])) - {path[-1]} if len(path) > 1 else set()
        return self.dead_ends[-1] | {at for at in passed_over if len(self.exits(at)) < 2}


def why_no_tour(board: Board, start: Square | None = None, closed: bool = False) -> str | None:
    """The reason that rules a tour out without a search, if there is one.

    >>> why_no_tour(Board(4, 6), closed=True)
    "a board 4 squares wide has no closed tour (Schwenk's theorem)"
    """
    if start and start not in board:
        raise InputError(
            f"the start {start[0]},{start[1]} is off the {board} board. "
            "Rows and columns count from 0."
        )
    short, long = sorted((board.rows, board.columns))
    if short <= 2 and long > 1:
        return f"a {board} board is too narrow for a knight to reach every square"
    if closed and len(board) % 2:
        return (
            "parity: a knight changes colour at each move, so a closed tour has an even number "
            f"of squares, and this board has {len(board)}"
        )
    if closed and short == 4:
        return "a board 4 squares wide has no closed tour (Schwenk's theorem)"
    if start and len(board) % 2 and sum(start) % 2:
        return (
            f"parity: a knight changes colour at each move, so a tour of {len(board)} squares "
            "starts on the commoner colour, that of the corners, where row + column is even"
        )
    places = zip((board.rows, board.columns), start or (), strict=False)
    if any(side == 4 and place in (1, 2) for side, place in places):
        return (
            "parity: across a side of 4, the outer two lines lead only to the inner two, "
            "so a tour must start and end on an outer line"
        )
    return None


def knights_tour(
    board: Board, start: Square = (0, 0), *, closed: bool = False, meter: Meter | None = None
) -> Tour | None:
    """A tour from `start`, or None if there is none.

    >>> knights_tour(Board(3, 4))[:4]
    ((0, 0), (1, 2), (2, 0), (0, 1))
    """
    if why_no_tour(board, start, closed):
        return None
    if len(board) <= MAX_SEARCHED_SQUARES:
        return engine.first(KnightsTour(board, start, closed), meter=meter)
    # These need numpy, which takes longer to import than a small board to search.
    from backtrack.problems.knight.repair import repaired_tours
    from backtrack.problems.knight.strips import is_strip, spliced_tours

    tours = spliced_tours if is_strip(board) else repaired_tours
    return next(tours(board, start, closed, meter or Meter()), None)


def count_tours(
    board: Board,
    start: Square | None = None,
    *,
    closed: bool = False,
    meter: Meter | None = None,
    executor: Executor | None = None,
) -> int:
    """The number of tours from `start`, or from all squares.

    A closed tour is a loop: it counts once, wherever it starts and whichever way it runs.

    >>> count_tours(Board(5, 5), start=(0, 0))
    304
    """
    if why_no_tour(board, start, closed):
        return 0
    if not 1 < len(board) <= MAX_KERNEL_SQUARES:
        problem = KnightsTour(board, (0, 0) if closed else start, closed)
        return engine.count(problem, meter=meter, executor=executor) // (2 if closed else 1)
    from backtrack.kernels.knight import tours_from

    number = {square: index for index, square in enumerate(board)}
    moves = [[number[move] for move in board.moves(square)] for square in board]
    if closed:  # every loop passes through a corner's two moves: leave by one, return by the other
        subtrees = [tours_from(moves, 0, end=moves[0][0])]
    else:
        starts = Counter([start] if start else (_least_twin(board, square) for square in board))
        subtrees = [
            tours_from(moves, number[square], weight=twins)
            for square, twins in starts.items()
            if not why_no_tour(board, square)
        ]
    return count_in(subtrees, meter or Meter(), executor)


def _least_twin(board: Board, square: Square) -> Square:
    """The least square that a symmetry of the board makes of this one."""
    row = min(square[0], board.rows - 1 - square[0])
    column = min(square[1], board.columns - 1 - square[1])
    return (column, row) if board.rows == board.columns and column < row else (row, column)


def is_valid_tour(tour: Sequence[Square], board: Board, closed: bool = False) -> bool:
    """Whether `tour` visits every square once, by knight's moves.

    >>> is_valid_tour(knights_tour(Board(3, 4)), Board(3, 4))
    True
    """
    steps = pairwise([*tour, *tour[:1]] if closed else tour)
    jumps = all(abs((a[0] - b[0]) * (a[1] - b[1])) == 2 for a, b in steps)
    return jumps and sorted(tour) == list(board)
