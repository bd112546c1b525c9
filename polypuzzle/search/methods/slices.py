"""A complete search as a method: its tree is explored a slice at a time, and split as it goes."""

from collections.abc import Callable
from functools import partial

from backtrack.subtrees import Subtree
from polypuzzle.search.findings import Findings
from polypuzzle.search.method import Method
from polypuzzle.search.task import Outcome, Task
from polypuzzle.search.tuning import TUNING


class SlicedMethod(Method):
    """Keeps the account of one tree: what waits, what runs, and whether all else was barren."""

    least = TUNING.slice_nodes

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.waiting: list[Subtree] = []
        self.running, self.proves = 0, True

    def open_with(self, task: Task) -> None:
        """Begin with a task that makes the tree, and explores its first slice."""
        self.running += 1
        self.due.append(task)

    def begin(self, tree: Subtree) -> None:
        """Take up another tree. No slice of the last may still be running."""
        self.waiting, self.proves = [tree], True

    def slice(self, explore: Callable[..., Outcome]) -> Task:
        """The task `explore(work, subtree=...)`, for the subtree that is next."""
        self.running += 1
        return Task(self.name, partial(explore, subtree=self.waiting.pop()), self.least)

    def end_slice(self, rest: Subtree | None, is_barren: bool) -> bool:
        """Take back what a slice has left. True if the whole tree is now known to be barren."""
        self.running -= 1
        self.waiting += reversed(rest.split()) if rest else []
        self.proves &= is_barren
        return self.proves and not (self.waiting or self.running)
