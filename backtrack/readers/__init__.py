"""The text formats of the problems. Each reader is a function from text; `read` gives it a file."""

import os
from collections.abc import Callable
from typing import TypeVar

from backtrack.errors import InputError
from backtrack.files import STANDARD_INPUT, read_standard_input, read_text
from backtrack.readers.cover import parse_cover
from backtrack.readers.crossword import parse_crossword, parse_words
from backtrack.readers.graph import parse_graph
from backtrack.readers.maze import parse_maze
from backtrack.readers.sudoku import parse_sudokus

__all__ = [
    "parse_cover",
    "parse_crossword",
    "parse_graph",
    "parse_maze",
    "parse_sudokus",
    "parse_words",
    "read",
]

Parsed = TypeVar("Parsed")


def read(path: str | os.PathLike[str], parse: Callable[[str], Parsed]) -> Parsed:
    """Parse a file, or for "-" standard input. Raises InputError, naming the file.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "words.txt").write_text("cat, dog", "utf-16")
    ...     read(Path(folder, "words.txt"), parse_words)
    ['CAT', 'DOG']
    """
    name, text = (STANDARD_INPUT, read_standard_input()) if path == "-" else (path, read_text(path))
    try:
        return parse(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
