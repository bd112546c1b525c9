"""Which method works next: the one that has had least for its promise."""

from collections import Counter
from collections.abc import Callable, Iterable

from polypuzzle.model import Tally
from polypuzzle.search.findings import Finder, Findings
from polypuzzle.search.method import Method
from polypuzzle.search.task import Outcome, Task
from polypuzzle.search.tuning import TUNING


class Portfolio:
    """Hands out tasks, and keeps the account of each method."""

    def __init__(self, findings: Findings, methods: Iterable[Callable[[Findings], Method]]) -> None:
        self.findings = findings
        self.methods = [method(findings) for method in methods]
        self.openings: list[tuple[Method, Task]] = []
        self.running: dict[Task, Method] = {}
        self.unplayed: set[Task] = set()  # openings, waiting or running
        self.tasks, self.nodes, self.wins = Counter[str](), Counter[str](), Counter[str]()

    def next_task(self) -> Task | None:
        """The quickest opening that is left, or else a task of the method that is most due.

        While a method leads, the others have only the openings that take no search.
        """
        self._add_openings()
        methods = [each for each in self.methods if each.is_leading] or self.methods
        if opening := next((o for o in self.openings if o[0] in methods or not o[1].nodes), None):
            self.openings.remove(opening)
            method, task = opening
        else:
            self.findings.reweigh()
            shares = {each: share for each in methods if (share := each.share()) > 0}
            if not shares:
                return None
            method = min(shares, key=lambda each: (each.spent + each.least) / shares[each])
            task = method.next_task()
        method.spent += task.nodes + TUNING.task_cost
        self.running[task] = method
        return task

    def _add_openings(self) -> None:
        hypotheses = self.findings.hypotheses
        new = [(m, task) for h in hypotheses.new for m in self.methods for task in m.openings(h)]
        for method in self.methods:
            new += [(method, task) for task in method.due]
            method.due.clear()
        # A later hypothesis has evidence behind it, so of two like tasks its own is first.
        self.openings = sorted(new + self.openings, key=lambda each: each[1].nodes)
        self.unplayed.update(task for _, task in new)
        hypotheses.new.clear()

    def learn(self, task: Task, outcome: Outcome) -> None:
        method, nodes = self.running.pop(task), outcome.statistics.nodes
        method.spent += nodes - task.nodes
        self.unplayed.discard(task)
        self.tasks[task.name] += 1
        self.nodes[task.name] += nodes
        self.wins[task.name] += self.findings.record(outcome, Finder(task.name, method.stage))
        method.learn(task, outcome)
        self.unplayed.update(method.due)

    @property
    def has_opened(self) -> bool:
        return not (self.unplayed or self.findings.hypotheses.new)

    def tallies(self) -> tuple[Tally, ...]:
        return tuple(
            Tally(name, n, self.nodes[name], self.wins[name]) for name, n in self.tasks.items()
        )
