"""The loop: hand out the portfolio's tasks until the findings say that it is over."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ALL_COMPLETED, Executor
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial

from backtrack import Limits, Meter
from backtrack.parallel import InFlight, open_executor, worker_count
from polypuzzle.geometry import assembled_parts
from polypuzzle.model import Cause, InputError, Puzzle, Result, Strategy
from polypuzzle.search import cameras
from polypuzzle.search.assembly import Matches
from polypuzzle.search.evidence.rulings import Rulings
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.sides import jigsaw_sides
from polypuzzle.search.goal import Goal
from polypuzzle.search.hypotheses import Hypotheses
from polypuzzle.search.methods import METHODS, Methods, likely_matches, suited
from polypuzzle.search.portfolio import Portfolio
from polypuzzle.search.start import carried_over, floor_of, groups_of_poses, worth
from polypuzzle.search.task import Outcome, Task, Work, perform
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.verify import loosest_tolerance, verify

Progress = Callable[[int, int, int], object]  # pieces placed, pieces in all, nodes

WINDING_UP = 2e-5  # seconds for each corner
PROGRESS_SECONDS = 0.1  # between reports, which have to weigh the joints
LAST_WORDS = 0.25  # seconds for the tasks that a limit cuts short to hand in what they have


def solve(
    puzzle: Puzzle,
    *,
    strategy: Strategy = "auto",
    time_limit: float | None = 60.0,
    node_limit: int | None = None,
    guess: bool = False,
    start: Result | None = None,
    tolerance: float | None = None,
    kerf: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
    methods: Methods = METHODS,
) -> Result:
    """Fill the puzzle's frame with its pieces or, if it has no frame, join them into one shape.

    `tolerance` and `kerf`, in the puzzle's unit, are estimated unless given. Tasks run on
    `executor`, or on `jobs` threads. At a limit or at Ctrl-C, the result is the best so far, and no
    worse than `start`. It has only sure joints unless it is a `guess`, and has passed `verify`.
    """
    methods = suited(methods, puzzle, strategy) if puzzle.frame or len(puzzle.pieces) > 1 else []
    meter = Meter(Limits(node_limit, time_limit))
    check(puzzle, tolerance, kerf)
    instance = Instance(puzzle, by_print=True)
    if not start or start.puzzle.shapes != puzzle.shapes:
        instance = straightened(instance, meter, methods)
    puzzle, standard = instance.puzzle, Standard.given(instance, tolerance, kerf, guess)
    # What the search is newly told may overturn the start.
    is_told_alike = start and _told(start.puzzle) == _told(puzzle)
    hypotheses, start = Hypotheses(standard), start and carried_over(start, puzzle)
    given = groups_of_poses(start, standard.instance) if start else []
    portfolio = Portfolio(Findings(Goal(standard, hypotheses.noises), hypotheses, given), methods)
    floor = floor_of(start, tolerance) if start and is_told_alike else None
    if progress and floor:
        progress = partial(_at_least, progress, len(floor.placements))
    is_greedy = strategy == "greedy" and not standard.instance.is_curved
    result = run(portfolio, meter, jobs, executor, progress, "dead-end" if is_greedy else "")
    if not floor or worth(floor) <= worth(result):
        return result
    if floor.status != "solved":
        floor = replace(floor, status=result.status, cause=result.cause, reason=result.reason)
    return replace(floor, nodes=result.nodes, seconds=result.seconds, methods=result.methods)


def _told(puzzle: Puzzle) -> object:
    return puzzle.rulings, puzzle.reference and puzzle.reference.camera


def straightened(instance: Instance, meter: Meter, methods: Methods) -> Instance:
    """Photographed pieces under their true cameras."""
    instance = _with_pieces_measured(instance, meter, methods)
    if cameras.are_unknown(instance) and assembled_parts(instance.puzzle):
        from polypuzzle.search.parts import with_parts_measured  # and with it, scipy

        with meter, suppress(InputError):
            puzzle = with_parts_measured(instance.puzzle, meter)
            return instance if puzzle is instance.puzzle else Instance(puzzle, by_print=True)
    return instance


def _with_pieces_measured(instance: Instance, meter: Meter, methods: Methods) -> Instance:
    """Better cameras give more matches, and so on."""
    if not cameras.are_unknown(instance):
        return instance
    puzzle, is_jigsaw = instance.puzzle, instance.remember(jigsaw_sides)
    are_apart = instance.is_curved and len(puzzle.pieces) < cameras.FEWEST * len(puzzle.pictures)
    if not is_jigsaw and (are_apart or puzzle.reference):  # which shows more
        return instance
    with meter, suppress(InputError):  # cameras under which an outline crosses itself are wrong
        for step in range(TUNING.camera_rounds[len(instance.pieces) > 2 * TUNING.many]):
            if is_jigsaw and not step:
                matches = None  # its shapes alone say much
            elif not (matches := _matches(instance, meter, methods)):
                break
            instance = Instance(cameras.corrected(instance, matches), by_print=True)
            if not meter.add(len(instance.pieces)):
                break
    return instance


def _matches(instance: Instance, meter: Meter, methods: Methods) -> Matches | None:
    """Among polygons, those of a short search, unless it solves the puzzle as it is."""
    if instance.is_curved:
        return likely_matches(Work(Goal(Standard(instance))))
    hypotheses = Hypotheses(standard := Standard(instance))
    findings = Findings(Goal(standard, hypotheses.noises), hypotheses)
    brief = Meter(Limits(TUNING.camera_nodes * len(instance.pieces), meter.remaining.seconds))
    with open_executor(1) as pool:
        _search(Portfolio(findings, methods), pool, brief, None)
    meter.record(brief.statistics.nodes)
    if brief.stopped == "interrupt":
        raise KeyboardInterrupt
    found = findings.best.current
    if findings.answer or not (found and found.is_convincing):
        return None
    return found.matches if len(found.matches.one) > cameras.UNKNOWNS else None


def _at_least(progress: Progress, least: int, placed: int, total: int, nodes: int) -> None:
    progress(max(placed, least), total, nodes)


def run(
    portfolio: Portfolio,
    meter: Meter,
    jobs: int,
    executor: Executor | None,
    progress: Progress | None,
    dead_end: Cause = "",
) -> Result:
    """Search for any goal. `dead_end` is the cause to give if the methods run out of tasks."""
    with workers(jobs, executor) as pool:
        _search(portfolio, pool, meter, progress)
    result, spent = portfolio.findings.result(meter.stopped or dead_end), meter.statistics
    seconds = {"search": spent.seconds}
    if progress:
        with meter:
            progress(len(result.placements), len(result.puzzle.pieces), spent.nodes)
    return replace(result, nodes=spent.nodes, seconds=seconds, methods=portfolio.tallies())


def _search(portfolio: Portfolio, pool: Executor, meter: Meter, progress: Progress | None) -> None:
    """Under a limit of nodes, tasks run one at a time, so that the search repeats itself."""
    findings, width = portfolio.findings, worker_count(pool) if meter.limits.nodes is None else 1
    goal, instance, due = findings.goal, findings.instance, time.monotonic() + PROGRESS_SECONDS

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
                    if progress and time.monotonic() > due:
                        progress(findings.placed, len(instance.pieces), meter.statistics.nodes)
                        due = time.monotonic() + PROGRESS_SECONDS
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
    if puzzle.rulings:
        Rulings(Instance(puzzle))
    if puzzle.placed:
        claim = Result("partial", puzzle, puzzle.placed, most if tolerance is None else tolerance)
        if problems := verify(claim).problems:
            raise InputError(f'the pieces in "placed" cannot lie there: {problems[0]}')
