"""Prints answers as text or as one JSON object, and progress to standard error."""

import json
import sys
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, TypeVar

from backtrack.meter import Statistics

Item = TypeVar("Item")

# When progress is first shown, and how often after that: on a terminal, and in a log.
TERMINAL_SECONDS, LOG_SECONDS = (0.5, 0.1), (2.0, 10.0)
ERASE_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a name cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _number(amount: Decimal) -> int | float:
    return int(amount) if amount == int(amount) else float(amount)


_dumps = json.JSONEncoder(default=_number).encode


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._opening = "{"  # of the JSON object's next field
        self._on_terminal = sys.stderr.isatty()
        self._due, self._interval = TERMINAL_SECONDS if self._on_terminal else LOG_SECONDS
        self._progress_shown = False
        self._line_is_open = False  # JSON stands on the terminal's line, and must not be erased

    def text(self, lines: Iterable[str]) -> None:
        if not self.as_json:
            self.clear_progress()
            for line in lines:
                sys.stdout.write(printable(line) + "\n")

    def listing(
        self,
        key: str,
        items: Iterable[Item],
        draw: Callable[[Item], Iterable[str]],
    ) -> int:
        """Print each item as it comes, and count them."""
        count = 0
        self._json(f'{self._opening}"{key}": [')
        for count, item in enumerate(items, 1):
            if self.as_json:
                self._json(", " * (count > 1) + _dumps(item))
            else:
                self.text(draw(item))
        self._json("]")
        self._opening = ", "
        return count

    def close(self, fields: dict[str, Any]) -> None:
        self._json(self._opening + _dumps(fields)[1:] + "\n")
        sys.stdout.flush()

    def note(self, line: str) -> None:
        self.clear_progress()
        print(line, file=sys.stderr)

    def _json(self, text: str) -> None:
        if self.as_json:
            self.clear_progress()
            sys.stdout.write(text)
            self._line_is_open = self._line_is_open or sys.stdout.isatty()

    def progress(self, work: Statistics) -> None:
        sys.stdout.flush()
        if work.seconds < self._due:
            return
        self._due = work.seconds + self._interval
        line = f"searching: {work.nodes:,} nodes, {work.solutions:,} found, {work.seconds:.0f} s"
        if not self._on_terminal:
            self.note(line)
        elif not self._line_is_open:
            print(ERASE_LINE + line, end="", file=sys.stderr, flush=True)
            self._progress_shown = True

    def clear_progress(self) -> None:
        if self._progress_shown:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._progress_shown = False
