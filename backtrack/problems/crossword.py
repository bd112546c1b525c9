"""Fill a crossword grid from a list of words, using each word at most once.

A grid is a list of rows, with # for a block, a dot for a blank, and capital letters.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from backtrack import engine
from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem
from backtrack.problems import Square

Entry = tuple[int, str]  # a slot's number and its word

BLOCK, BLANK = "#", "."


class Crossword(Problem[Entry]):
    """Fill the slot with the fewest words left, and strike out all that no longer cross.

    A set of words is an integer, with a bit for each word of the slot's length.

    >>> from backtrack import first
    >>> problem = Crossword(["C.."], ["dog", "cat"])
    >>> problem.filled(first(problem))
    ['CAT']
    """

    def __init__(self, grid: Sequence[str], words: Iterable[str]) -> None:
        self.grid, self.slots = grid, _slots(grid)
        patterns = ["".join(grid[row][column] for row, column in slot) for slot in self.slots]
        given = [pattern for pattern in patterns if BLANK not in pattern]
        self.words: dict[int, list[str]] = {len(slot): [] for slot in self.slots}
        for word in dict.fromkeys([*given, *(word.upper() for word in words if word.isalnum())]):
            self.words.get(len(word), []).append(word)
        self.having = {
            (length, place): _by_letter(words, place)
            for length, words in self.words.items()
            for place in range(length)
        }
        self.fitting = [self._fitting(pattern) for pattern in patterns]
        through = defaultdict(list)
        for number, slot in enumerate(self.slots):
            for place, square in enumerate(slot):
                through[square].append((number, place))
        self.crossings = [
            [(place, *on) for place, at in enumerate(slot) for on in through[at] if on[0] != number]
            for number, slot in enumerate(self.slots)
        ]
        for row, line in enumerate(grid):
            for column, mark in enumerate(line):
                if mark == BLANK and (row, column) not in through:
                    raise InputError(f"the blank at {row},{column} is in no word. Make it a block.")

    def _fitting(self, pattern: str) -> int:
        words = (1 << len(self.words[len(pattern)])) - 1
        for place, letter in enumerate(pattern):
            if letter != BLANK:
                words &= self.having[len(pattern), place].get(letter, 0)
        return words

    def start(self) -> None:
        self.left = [self._narrow(list(self.fitting), set(range(len(self.slots))))]  # by depth

    def choices(self, path: Sequence[Entry]) -> Iterator[Entry]:
        left, filled = self.left[-1], dict(path)
        if all(left):
            slot = min(set(range(len(left))) - filled.keys(), key=lambda s: left[s].bit_count())
            words = self.words[len(self.slots[slot])]
            for one in re.finditer("1", f"{left[slot]:b}"[::-1]):
                yield slot, words[one.start()]

    def promising(self, path: Sequence[Entry]) -> bool:
        return all(self._after(path[-1]))

    def goal(self, path: Sequence[Entry]) -> bool:
        return len(path) == len(self.slots)

    def apply(self, path: Sequence[Entry]) -> None:
        self.left.append(self._after(path[-1]))

    def undo(self, path: Sequence[Entry]) -> None:
        self.left.pop()

    def _after(self, entry: Entry) -> list[int]:
        """The words left for each slot once `entry` is written."""
        number, word = entry
        left, bit = list(self.left[-1]), self._fitting(word)
        rivals = {
            s for s, slot in enumerate(self.slots) if len(slot) == len(word) and left[s] & bit
        }
        for rival in rivals:
            left[rival] ^= bit
        left[number] = bit
        return self._narrow(left, rivals)

    def _narrow(self, left: list[int], changed: set[int]) -> list[int]:
        """Strike out words that no word of a crossing slot agrees with, until none is struck."""
        while changed:
            number = changed.pop()
            if not left[number]:
                break
            for place, other, other_place in self.crossings[number]:
                theirs, agreeing = self.having[len(self.slots[other]), other_place], 0
                for letter, words in self.having[len(self.slots[number]), place].items():
                    if words & left[number]:
                        agreeing |= theirs.get(letter, 0)
                if left[other] & ~agreeing:
                    left[other] &= agreeing
                    changed.add(other)
        return left

    def filled(self, path: Sequence[Entry]) -> list[str]:
        rows = [list(row) for row in self.grid]
        for number, word in path:
            for (row, column), letter in zip(self.slots[number], word, strict=True):
                rows[row][column] = letter
        return ["".join(row) for row in rows]


def _slots(grid: Sequence[str]) -> list[list[Square]]:
    """The runs of two or more squares, across and then down."""

    def runs(lines: Iterable[Sequence[str]]) -> Iterator[list[Square]]:
        for index, line in enumerate(lines):
            for run in re.finditer(f"[^{BLOCK}]{{2,}}", "".join(line)):
                yield [(index, place) for place in range(*run.span())]

    down = [[(row, column) for column, row in run] for run in runs(zip(*grid, strict=True))]
    return [*runs(grid), *down]


def _by_letter(words: Sequence[str], place: int) -> dict[str, int]:
    """For each letter, the set of words that have it at `place`."""
    bits: dict[str, bytearray] = defaultdict(lambda: bytearray(len(words) // 8 + 1))
    for index, word in enumerate(words):
        bits[word[place]][index // 8] |= 1 << index % 8
    return {letter: int.from_bytes(data, "little") for letter, data in bits.items()}


def crossword_fills(
    grid: Sequence[str], words: Iterable[str], *, meter: Meter | None = None
) -> Iterator[list[str]]:
    """Every way to fill the grid, lazily. A word already written in it need not be listed.

    >>> next(crossword_fills(["...", "#.#", "#.#"], ["cat", "dog", "ant"]))
    ['CAT', '#N#', '#T#']
    """
    problem = Crossword(grid, words)
    return map(problem.filled, engine.solutions(problem, meter=meter))


def is_valid_fill(fill: Sequence[str], grid: Sequence[str], words: Iterable[str]) -> bool:
    """Whether `fill` agrees with the grid, and holds only listed words, none of them twice.

    >>> is_valid_fill(["CAT"], ["C.."], ["cat"]), is_valid_fill(["COW"], ["C.."], ["cat"])
    (True, False)
    """

    def entries(rows: Sequence[str]) -> list[str]:
        lines = [*rows, *map("".join, zip(*rows, strict=True))]
        return [run for line in lines for run in line.split(BLOCK) if len(run) > 1]

    pattern = re.escape("/".join(grid)).replace(re.escape(BLANK), r"\w")
    allowed = {word.upper() for word in words} | set(entries(grid))
    if not re.fullmatch(pattern, "/".join(fill)):
        return False
    return len(set(entries(fill)) & allowed) == len(entries(fill))
