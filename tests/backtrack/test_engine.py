import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backtrack
from backtrack import Limits, Meter, Problem, subtrees
from backtrack.problems.queens import Queens


class Knapsack(Problem):
    """With running totals and lazy choices, which are what splitting a walk can get wrong."""

    def __init__(self, things, room):
        self.things, self.room = things, room

    def start(self):
        self.weight = self.worth = 0

    def choices(self, path):
        for taken in 0, 1:
            if self.weight + taken * self.things[len(path)][0] <= self.room:
                yield taken

    def goal(self, path):
        return len(path) == len(self.things)

    def value(self, path):
        return self.worth

    def bound(self, path):
        return self.worth + sum(worth for _, worth in self.things[len(path) :])

    def apply(self, path, sign=1):
        self.weight += sign * path[-1] * self.things[len(path) - 1][0]
        self.worth += sign * path[-1] * self.things[len(path) - 1][1]

    def undo(self, path):
        self.apply(path, -1)


class Corridor(Problem):
    def __init__(self, length):
        self.length = length

    def choices(self, path):
        return [0]

    def goal(self, path):
        return len(path) == self.length


class Endless(Problem):
    def choices(self, path):
        return itertools.count()

    def promising(self, path):
        return path[-1] < 3

    def goal(self, path):
        return bool(path)


@pytest.mark.parametrize(("form", "nodes"), [("checknode", 15_721), ("expand", 2_057)])
def test_both_textbook_forms_visit_the_published_nodes(form, nodes):
    meter = Meter()
    assert backtrack.count(Queens(8), meter=meter, form=form) == 92
    work = meter.statistics
    assert (work.nodes, work.pruned, work.solutions, work.stopped) == (nodes, 13_664, 92, None)


def test_unpruned_search_checks_155_nodes_and_pruned_27():
    class Unpruned(Queens):
        def choices(self, path):
            return range(4 if len(path) < 4 else 0)

        def promising(self, path):
            return len(path) < 4 or all(Queens.promising(self, path[:k]) for k in (2, 3, 4))

    for problem, nodes in (Unpruned(4), 155), (Queens(4), 27):
        meter = Meter()
        assert backtrack.first(problem, meter=meter) == (1, 3, 0, 2)
        assert meter.statistics.nodes == nodes


def test_checknode_enters_a_child_before_the_test_and_expand_after():
    def opening(form):
        return list(itertools.islice(backtrack.events(Queens(2), form=form), 5))

    assert opening("checknode")[2:] == [("enter", (0, 0)), ("prune", (0, 0)), ("undo", (0, 0))]
    assert opening("expand")[2:] == [("prune", (0, 0)), ("prune", (0, 1)), ("undo", (0,))]
    assert list(backtrack.events(Corridor(1))) == [
        ("enter", ()),
        ("enter", (0,)),
        ("solution", (0,)),
        ("undo", (0,)),
    ]


def test_unknown_form_is_refused():
    with pytest.raises(ValueError, match="checknode"):
        backtrack.first(Queens(4), form="sideways")


def test_depth_is_not_limited_by_the_stack():
    assert len(backtrack.first(Corridor(50_000))) == 50_000


def test_solutions_are_lazy():
    assert list(itertools.islice(backtrack.solutions(Endless()), 3)) == [(0,), (1,), (2,)]


def test_node_limit_is_exact_and_a_complete_search_is_not_stopped():
    short, enough = Meter(Limits(nodes=60)), Meter(Limits(nodes=61))
    backtrack.count(Queens(4), meter=short)
    backtrack.count(Queens(4), meter=enough)
    assert (short.statistics.nodes, short.stopped, enough.stopped) == (60, "nodes", None)


def test_time_limit_stops_a_search_that_only_prunes():
    reports = []
    meter = Meter(Limits(seconds=0.05), reports.append)
    backtrack.count(Endless(), meter=meter, form="expand")
    assert meter.stopped == "time"
    assert reports[0].nodes == 1


def test_ctrl_c_inside_a_meter_is_recorded():
    with Meter() as meter:
        raise KeyboardInterrupt
    assert meter.statistics.stopped == "interrupt"
    assert not meter.add(1)


def test_two_searches_of_one_problem_do_not_share_state():
    problem = Knapsack([(2, 1), (3, 1), (4, 1)], 5)
    pairs = list(zip(backtrack.solutions(problem), backtrack.solutions(problem), strict=True))
    assert [a for a, b in pairs if a == b] == list(backtrack.solutions(problem))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=8), st.integers(0, 30))
def test_every_question_agrees_with_brute_force_however_the_tree_is_split(things, room):
    def total(taken, index):
        return sum(take * thing[index] for take, thing in zip(taken, things, strict=True))

    fits = [t for t in itertools.product((0, 1), repeat=len(things)) if total(t, 0) <= room]
    problem = Knapsack(things, room)
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(3) as threads:
        patch.setattr(subtrees, "FIRST_SLICE_SECONDS", 5e-5)
        patch.setattr(subtrees, "SLICES_PER_SECOND", 30_000)
        for executor in None, threads:
            assert sorted(backtrack.solutions(problem, executor=executor)) == fits
            assert backtrack.count(problem, executor=executor) == len(fits)
            assert backtrack.first(problem, executor=executor) in fits
            best = backtrack.best(problem, executor=executor)
            assert total(best, 1) == max(total(taken, 1) for taken in fits)


def test_the_bound_prunes():
    problem, bounded, whole = Knapsack([(1, 9), *[(1, 0)] * 8], 9), Meter(), Meter()
    backtrack.best(problem, meter=bounded)
    backtrack.count(problem, meter=whole)
    assert bounded.statistics.nodes < whole.statistics.nodes / 10


def test_import_is_light_and_knows_nothing_of_polypuzzle():
    code = "import sys, backtrack.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "rich", "PIL", "polypuzzle"} & set(loaded)
