"""The questions that can be asked of a problem: first, all, how many, best, and what happens.

Each takes a `meter`, which sets the limits and gathers the statistics. After a search that was
cut short, `meter.stopped` says why, and the answer covers only the part that was searched.
With an `executor` the tree is split among its workers, and solutions come in no fixed order.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from typing import Any, NamedTuple

from backtrack.meter import Meter
from backtrack.problem import Choice, Problem
from backtrack.subtrees import BATCH, count_in, explore, solutions_in
from backtrack.walk import NO_FLOOR_YET, Form, Step, SuspendedWalk, Walk


class Event(NamedTuple):
    """One step of a search, and the node that it is about.

    >>> from backtrack.problems.queens import Queens
    >>> next(event for event in events(Queens(4)) if event.kind == "prune")
    Event(kind='prune', path=(0, 0))
    """

    kind: Step
    path: tuple[Any, ...]


def solutions(
    problem: Problem[Choice],
    *,
    meter: Meter | None = None,
    form: Form = "checknode",
    executor: Executor | None = None,
) -> Generator[tuple[Choice, ...], None, None]:
    """Every solution, lazily.

    >>> from backtrack.problems.queens import Queens
    >>> list(solutions(Queens(4)))
    [(1, 3, 0, 2), (2, 0, 3, 1)]
    """
    if executor:
        yield from solutions_in([SuspendedWalk(problem, form)], meter or Meter(), executor)
    else:
        yield from Walk(problem, form).solutions(meter or Meter())


def first(
    problem: Problem[Choice],
    *,
    meter: Meter | None = None,
    form: Form = "checknode",
    executor: Executor | None = None,
) -> tuple[Choice, ...] | None:
    """The first solution found, or None. Work still under way on the executor is cancelled.

    >>> from backtrack.problems.queens import Queens
    >>> first(Queens(4)), first(Queens(3))
    ((1, 3, 0, 2), None)
    """
    if not executor:
        return next(solutions(problem, meter=meter, form=form), None)
    whole = [SuspendedWalk(problem, form)]
    with closing(solutions_in(whole, meter or Meter(), executor, keep=1)) as found:
        return next(found, None)


def count(
    problem: Problem[Choice],
    *,
    meter: Meter | None = None,
    form: Form = "checknode",
    executor: Executor | None = None,
) -> int:
    """The number of solutions.

    >>> from backtrack.problems.queens import Queens
    >>> count(Queens(6))
    4
    """
    if executor:
        return count_in([SuspendedWalk(problem, form)], meter or Meter(), executor)
    return sum(step == "solution" for step in Walk(problem, form).steps(meter or Meter()))


def best(
    problem: Problem[Choice],
    *,
    meter: Meter | None = None,
    form: Form = "checknode",
    executor: Executor | None = None,
) -> tuple[Choice, ...] | None:
    """The solution of greatest `value`, by branch and bound, or None if there is none.

    >>> from backtrack.problems.loading import Loading
    >>> best(Loading([3, 5, 4], capacities=[9, 9]))
    (1, 0, 0)
    """
    last = deque(improvements(problem, meter=meter, form=form, executor=executor), maxlen=1)
    return last.pop() if last else None


def improvements(
    problem: Problem[Choice],
    *,
    meter: Meter | None = None,
    form: Form = "checknode",
    executor: Executor | None = None,
) -> Generator[tuple[Choice, ...], None, None]:
    """The solutions that branch and bound meets, each worth more than the last.

    >>> from backtrack.problems.loading import Loading
    >>> list(improvements(Loading([3, 5, 4], capacities=[9, 9])))
    [(0, 0, 1), (1, 0, 0)]
    """
    if not executor:
        yield from Walk(problem, form, NO_FLOOR_YET).solutions(meter or Meter())
        return
    floor, whole = NO_FLOOR_YET, [SuspendedWalk(problem, form, NO_FLOOR_YET)]
    with closing(explore(whole, meter or Meter(), executor, BATCH)) as slices:
        for done in slices:
            if done.found and (value := _value(problem, done.found[-1])) > floor:
                floor = value
                yield done.found[-1]
            if done.rest:
                done.rest.floor = floor  # what one worker finds prunes for the others


def events(
    problem: Problem[Choice],
    *,
    meter: Meter | None = None,
    form: Form = "checknode",
    bounded: bool = False,
) -> Iterator[Event]:
    """Each enter, prune, solution and undo of the search; of branch and bound, if `bounded`.

    >>> from backtrack.problems.queens import Queens
    >>> [(kind, path) for kind, path in events(Queens(1))]
    [('enter', ()), ('enter', (0,)), ('solution', (0,)), ('undo', (0,))]
    """
    walk = Walk(problem, form, NO_FLOOR_YET if bounded else None)
    return (Event(step, tuple(walk.path)) for step in walk.steps(meter or Meter()))


def _value(problem: Problem[Choice], path: tuple[Choice, ...]) -> float:
    walk = Walk(problem)
    walk.resume(path, ())
    return walk.problem.value(path)
