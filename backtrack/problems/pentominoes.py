"""Fill a rectangle with the 12 pentominoes, as an exact cover."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import product

from backtrack.errors import InputError
from backtrack.problems import Square
from backtrack.problems.cover import ExactCover

Squares = frozenset[Square]

PICTURES = {
    "F": ".##/##./.#.",
    "I": "#####",
    "L": "####/#...",
    "N": "###./..##",
    "P": "###/##.",
    "T": "###/.#./.#.",
    "U": "#.#/###",
    "V": "#../#../###",
    "W": "#../##./.##",
    "X": ".#./###/.#.",
    "Y": "####/.#..",
    "Z": "##./.#./.##",
}
SYMMETRY = "symmetry"  # an optional item, which two placements share to rule each other out


def pentominoes(rows: int, columns: int) -> ExactCover:
    """The fillings of a board of 60 squares, one of each family of turns and mirrors.

    An option is a piece's letter and its 5 squares. X keeps to one quarter of the board. Where
    it lies on a middle line, the mirror in that line is left, and F keeps to one side of it.

    >>> from backtrack.problems.cover import count_covers
    >>> count_covers(pentominoes(3, 20))
    2
    """
    if rows * columns != 60 or rows < 1:
        raise InputError(f"the pentominoes need a board of 60 squares, not {rows}×{columns}.")

    def mirrored(shape: Squares, down: bool, across: bool) -> list[Square]:
        return sorted(
            (rows - 1 - row if down else row, columns - 1 - column if across else column)
            for row, column in shape
        )

    options: list[Sequence[Hashable]] = []
    for letter in PICTURES:
        for shape in _placements(letter, rows, columns):
            squares = sorted(shape)
            in_middle_line = mirrored(shape, rows % 2 == 1, columns % 2 == 1)
            images = mirrored(shape, True, False), mirrored(shape, False, True)
            if letter == "X" and squares > min(images):
                continue
            has_middle_line = rows % 2 or columns % 2
            clashes = {"X": squares == in_middle_line, "F": squares > in_middle_line}.get(letter)
            options.append([letter, *squares, *[SYMMETRY] * bool(has_middle_line and clashes)])
    return ExactCover(options, [*PICTURES, *product(range(rows), range(columns))], [SYMMETRY])


def _placements(letter: str, rows: int, columns: int) -> Iterable[Squares]:
    lines = PICTURES[letter].split("/")
    shape = [(r, c) for r, line in enumerate(lines) for c, mark in enumerate(line) if mark == "#"]
    poses = set()
    for _ in range(4):
        height = max(shape)[0]
        shape = [(column, height - row) for row, column in shape]
        poses |= {frozenset(shape), frozenset((column, row) for row, column in shape)}
    for pose in sorted(poses, key=sorted):
        height, width = (max(along) for along in zip(*pose, strict=True))
        for top, left in product(range(rows - height), range(columns - width)):
            yield frozenset((top + row, left + column) for row, column in pose)


def draw_filling(problem: ExactCover, cover: Sequence[int], rows: int, columns: int) -> list[str]:
    """The board's rows, with each square's letter.

    >>> from backtrack.problems.cover import covers
    >>> problem = pentominoes(3, 20)
    >>> draw_filling(problem, min(covers(problem)), 3, 20)[0][:4]
    'UUXP'
    """
    letters = {}
    for index in cover:
        letter, *squares = problem.options[index]
        letters.update(dict.fromkeys(squares, str(letter)))
    return ["".join(letters[row, column] for column in range(columns)) for row in range(rows)]
