"""A board, and the knight's moves on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from backtrack.errors import InputError
from backtrack.problems import Square

Tour = tuple[Square, ...]

JUMPS = ((-2, 1), (-1, 2), (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1))
MAX_SIDE = 1_000


@dataclass(frozen=True)
class Board:
    """A rectangle of squares, which it yields row by row.

    >>> Board(3, 4).moves((0, 0))
    [(1, 2), (2, 1)]
    """

    rows: int
    columns: int

    def __post_init__(self) -> None:
        if not (1 <= self.rows <= MAX_SIDE and 1 <= self.columns <= MAX_SIDE):
            raise InputError(f"a board's sides must be from 1 to {MAX_SIDE:,}, not {self}.")

    def __str__(self) -> str:
        return f"{self.rows}×{self.columns}"

    def __len__(self) -> int:
        return self.rows * self.columns

    def __iter__(self) -> Iterator[Square]:
        return product(range(self.rows), range(self.columns))

    def __contains__(self, square: Square) -> bool:
        return 0 <= square[0] < self.rows and 0 <= square[1] < self.columns

    def moves(self, square: Square) -> list[Square]:
        landings = ((square[0] + down, square[1] + right) for down, right in JUMPS)
        return [landing for landing in landings if landing in self]

    def centrality(self, square: Square) -> int:
        """Greater toward the middle of the board."""
        return -((2 * square[0] - self.rows + 1) ** 2 + (2 * square[1] - self.columns + 1) ** 2)
