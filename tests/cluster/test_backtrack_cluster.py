import json
import time
import warnings
from collections import deque

import distributed.versions
import pytest

import backtrack
from backtrack import ClusterError, Limits, Meter, parallel
from backtrack.cli import main
from backtrack.parallel import open_executor, run_tasks, worker_count
from backtrack.problems.queens import Queens, count_queens, is_valid_board


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)


def once_under_way(action):
    """A meter that calls `action` once, as soon as some work has come back."""
    pending = [action]
    return Meter(Limits(seconds=120), lambda work: work.nodes and pending and pending.pop()())


@pytest.mark.parametrize(
    "line", ["queens 14", "queens 8", "knight 6 --closed", "cover --pentominoes 4x15"]
)
def test_counts_and_nodes_equal_one_machine_s(cluster, capsys, line):
    def counted(*options):
        assert main([*line.split(), "--count", "--json", *options]) == 0
        answer = json.loads(capsys.readouterr().out)
        return answer["solutions"], answer["nodes"]

    assert counted("--scheduler", cluster.address) == counted()


def test_count_is_right_when_a_worker_is_killed_mid_run(cluster):
    meter = once_under_way(cluster.kill_worker)
    with open_executor(1, cluster.address) as executor:
        assert worker_count(executor) == 2
        assert count_queens(16, meter=meter, executor=executor) == 14_772_512
        assert worker_count(executor) == 1


def test_first_solution_ends_a_search_that_would_take_days(cluster):
    with open_executor(1, cluster.address) as executor:
        assert is_valid_board(backtrack.first(Queens(17), executor=executor), 17)


def test_tasks_that_wait_on_a_worker_are_cancelled_and_never_run(cluster, tmp_path):
    """Each task leaves a file, and all but the first then hold their worker until released."""

    def task(number):
        (tmp_path / f"started-{number}").touch()
        try:
            (tmp_path / "first").touch(exist_ok=False)
        except FileExistsError:
            while not (tmp_path / "released").exists():
                time.sleep(0.01)

    def in_flight():
        return sum(map(len, client.processing().values()))

    with open_executor(1, cluster.address) as executor, cluster.client() as client:
        try:
            finished = run_tasks(executor, task, deque(range(10)), Meter(), width=10)
            next(finished)
            deadline = time.monotonic() + 40
            while not in_flight() and time.monotonic() < deadline:  # the rest may be on their way
                time.sleep(0.05)
            assert in_flight()
            finished.close()
            while in_flight() and time.monotonic() < deadline:
                time.sleep(0.05)
            assert not in_flight()
        finally:
            (tmp_path / "released").touch()
        for worker in client.nthreads():  # whatever was still to run would run before these
            client.submit(int, workers=[worker], priority=-1, pure=False).result()
    assert len(list(tmp_path.glob("started-*"))) <= 3


def test_unreachable_scheduler_is_one_clear_line(dead_address, capsys, impatient):
    assert main(["queens", "12", "--count", "--scheduler", dead_address]) == 2
    error = capsys.readouterr().err
    assert error.startswith(f"backtrack: {dead_address}: no Dask scheduler answers")
    assert error.count("\n") == 1


def test_scheduler_without_workers_or_lost_mid_run_is_an_error(empty_cluster, impatient):
    with pytest.raises(ClusterError, match="no workers"), open_executor(1, empty_cluster.address):
        pass
    empty_cluster.grow_to(1)
    meter = once_under_way(empty_cluster.scheduler.kill)
    with pytest.raises(ClusterError, match="lost"), open_executor(1, empty_cluster.address) as pool:
        count_queens(18, meter=meter, executor=pool)


def test_worker_with_another_release_is_refused(cluster, monkeypatch, tmp_path):
    (release := tmp_path / "polypuzzle-99.dist-info").mkdir()
    (release / "METADATA").write_text("Name: polypuzzle\nVersion: 99\n")
    monkeypatch.syspath_prepend(tmp_path)
    with (
        pytest.raises(ClusterError, match="lacks polypuzzle 99"),
        open_executor(1, cluster.address),
    ):
        pass


def test_another_version_of_dask_is_one_clear_line(cluster, monkeypatch, capsys):
    ours = distributed.versions.get_versions()
    ours["packages"] = ours["packages"] | {"dask": "1999.1.0"}
    monkeypatch.setattr(distributed.versions, "get_versions", lambda **_: ours)
    with warnings.catch_warnings(record=True, action="always") as shown:
        assert main(["queens", "12", "--count", "--scheduler", cluster.address]) == 2
    error = capsys.readouterr().err
    assert "the scheduler has dask" in error and "this machine has 1999.1.0" in error
    assert error.count("\n") == 1
    assert not [warning for warning in shown if "Mismatched" in str(warning.message)]
