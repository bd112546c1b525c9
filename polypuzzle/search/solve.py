"""The loop: hand out the portfolio's tasks until the findings say that it is over."""

from collections.abc import Callable, Iterable
from concurrent.futures import ALL_COMPLETED, Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from backtrack import Limits, Meter
from backtrack.parallel import InFlight, open_executor, worker_count
from polypuzzle.model import InputError, Puzzle, Result, Strategy
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.traits import curved_share
from polypuzzle.search.goal import Fill, Join
from polypuzzle.search.hypotheses import Hypotheses
from polypuzzle.search.methods import METHODS
from polypuzzle.search.methods.base import Method
from polypuzzle.search.portfolio import Portfolio
from polypuzzle.search.task import Outcome, Task, perform
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.verify import loosest_tolerance, verify

Progress = Callable[[int, int, int], object]  # pieces placed, pieces in all, nodes

WINDING_UP = 2e-5  # seconds for each corner
LAST_WORDS = 0.25  # seconds for the tasks that a limit cuts short to hand in what they have


def solve(
    puzzle: Puzzle,
    *,
    strategy: Strategy = "auto",
    time_limit: float | None = 60.0,
    tolerance: float | None = None,
    kerf: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
    methods: Iterable[type[Method]] = METHODS,
) -> Result:
    """Fill the puzzle's frame with its pieces or, if it has no frame, join them into one shape.

    `tolerance` and `kerf`, in the puzzle's unit, are estimated unless given. Tasks run on
    `executor`, or on `jobs` threads. At the time limit or at Ctrl-C, the result is the best
    arrangement so far. Whatever its status, it has passed `verify`.
    """
    methods = [each for each in methods if strategy in ("auto", each.stage)]
    if strategy != "greedy":  # which asks for the matcher of corners, whatever the pieces are like
        curved = curved_share(puzzle)
        methods = [each for each in methods if each.suits(puzzle, curved)]
    for method in methods:
        method.warm_up()
    meter = Meter(Limits(seconds=time_limit))
    check(puzzle, tolerance, kerf)
    standard = Standard.given(Instance(puzzle), tolerance, kerf)
    hypotheses = Hypotheses(standard)
    findings = Findings((Fill if puzzle.frame else Join)(standard, hypotheses.noises), hypotheses)
    portfolio = Portfolio(findings, methods)
    dead_end = "greedy" if strategy == "greedy" else None
    return run(portfolio, meter, jobs, executor, progress, dead_end)


def run(
    portfolio: Portfolio,
    meter: Meter,
    jobs: int,
    executor: Executor | None,
    progress: Progress | None,
    dead_end: str | None = None,
) -> Result:
    """Search for any goal. `dead_end` is the reason to give if the methods run out of tasks."""
    with workers(jobs, executor) as pool:
        _search(portfolio, pool, meter, progress)
    result, spent = portfolio.findings.result(meter.stopped or dead_end), meter.statistics
    seconds = {"search": spent.seconds}
    return replace(result, nodes=spent.nodes, seconds=seconds, methods=portfolio.tallies())


def _search(portfolio: Portfolio, pool: Executor, meter: Meter, progress: Progress | None) -> None:
    findings, width = portfolio.findings, worker_count(pool)
    goal, instance = findings.goal, findings.instance

    def learn(finished: Iterable[tuple[Task, Outcome]]) -> None:
        for task, outcome in finished:
            meter.record(outcome.statistics.nodes)
            portfolio.learn(task, outcome)

    with InFlight[Task, Outcome](pool) as running:
        try:
            with meter:
                while meter.add(0) and not findings.is_over(portfolio.has_opened):
                    room = width if findings.work > TUNING.alone else 1
                    while len(running) < room and (task := portfolio.next_task()):
                        seed = findings.random.getrandbits(30)
                        seconds = _seconds_left(meter, instance.corners * task.winds_up)
                        running.submit(task, perform, task.run, goal, seed, seconds)
                    if not running:
                        break
                    learn(running.finished())
                    if progress:
                        progress(findings.placed, len(instance.pieces), meter.statistics.nodes)
        finally:
            goal.halted[0] = True
        if meter.stopped:
            learn(running.finished(LAST_WORDS, ALL_COMPLETED))


def _seconds_left(meter: Meter, corners: int) -> float | None:
    """For a task. That of a large puzzle ends early, to have its arrangement settled in time."""
    left = meter.remaining.seconds
    return left and max(left / 2, left - WINDING_UP * corners)


def workers(jobs: int, executor: Executor | None) -> AbstractContextManager[Executor]:
    """The caller's executor, or else `jobs` threads of our own."""
    return nullcontext(executor) if executor else open_executor(jobs)


def check(puzzle: Puzzle, tolerance: float | None, kerf: float | None) -> None:
    """Refuse what no search could use."""
    if not puzzle.pieces:
        raise InputError("the puzzle has no pieces")
    most = loosest_tolerance(puzzle)
    for name, value in (("tolerance", tolerance), ("kerf", kerf)):
        if value is not None and not 0 <= value <= most:
            raise InputError(f"the {name} must be between 0 and {most:.3g} for this puzzle")
    if puzzle.placed:
        claim = Result("partial", puzzle, puzzle.placed, most if tolerance is None else tolerance)
        if problems := verify(claim).problems:
            raise InputError(f'the pieces in "placed" cannot lie there: {problems[0]}')
