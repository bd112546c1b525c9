import csv
import json

from distributed import get_task_stream
from shapely import box

import polypuzzle
from backtrack.parallel import open_executor, worker_count
from polypuzzle import Piece, Puzzle, Shape
from polypuzzle.search import counting

DOMINOES = Puzzle(
    (Shape.of(box(0, 0, 6, 4)),), tuple(Piece(str(n), Shape.of(box(0, 0, 2, 1))) for n in range(12))
)


def test_count_equals_one_machine_s_though_a_worker_is_killed(cluster, monkeypatch):
    alone = polypuzzle.enumerate_solutions(DOMINOES, jobs=1)
    monkeypatch.setattr(counting, "lattice_of", lambda instance: None)
    monkeypatch.setattr(counting, "BATCH", 5)
    pending = [cluster.kill_worker]
    with open_executor(1, cluster.address) as executor:
        shared = polypuzzle.enumerate_solutions(
            DOMINOES,
            executor=executor,
            progress=lambda found, *_: found and pending and pending.pop()(),
        )
        assert worker_count(executor) == 1
    assert (len(shared.results), shared.complete) == (len(alone.results), True)


def test_solve_runs_on_the_workers(cluster, polypuzzle_command):
    polypuzzle.save(polypuzzle.generate("pentominoes").puzzle, "set.json")
    with cluster.client() as client, get_task_stream(client) as tasks:
        run = polypuzzle_command("solve set.json --json - --scheduler", cluster.address)
    assert (run.status, json.loads(run.out)["status"]) == (0, "solved")
    assert tasks.data


def test_enumerate_gives_one_machine_s_count(cluster, polypuzzle_command):
    polypuzzle_command("generate --style grid --pieces 9 -o p.json --no-rate")
    alone, shared = (
        json.loads(polypuzzle_command("enumerate p.json --json -", *more).out)["solutions"]
        for more in ((), ("--scheduler", cluster.address))
    )
    assert shared == alone > 0


def test_bench_shares_out_a_folder(cluster, polypuzzle_command, workplace):
    polypuzzle_command("generate --pieces 8 --count 3 --no-rate -o folder")
    run = polypuzzle_command("bench folder --csv rows.csv --scheduler", cluster.address)
    assert run.status == 0
    rows = csv.DictReader((workplace / "rows.csv").read_text().splitlines())
    assert [row["status"] for row in rows] == ["solved"] * 3


def test_pack_runs_on_the_workers(cluster, polypuzzle_command):
    tiles = tuple(Piece(str(n), Shape.of(box(0, 0, 1, 1))) for n in range(5))
    polypuzzle.save(Puzzle((Shape.of(box(0, 0, 2.72, 2.72)),), tiles), "tray.json")
    with cluster.client() as client, get_task_stream(client) as tasks:
        run = polypuzzle_command("pack tray.json --json - --scheduler", cluster.address)
    assert (run.status, json.loads(run.out)["method"]) == (0, "nest")
    assert tasks.data
