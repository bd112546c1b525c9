"""--guess, --start, --node-limit and check --truth."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import polypuzzle


def loose(answer):
    return replace(answer.puzzle, frame=())


def test_truth_gives_the_share_and_the_wrong_joints(polypuzzle_command):
    answer = polypuzzle.generate(2, "jigsaw", size=(80, 40))
    polypuzzle.save(answer, "a.json")
    run = polypuzzle_command("check a.json --truth a.json")
    assert run.status == 0 and "Made 1 of 1 true joint (100.0%), and 0 wrong ones." in run.out
    first, second = answer.placements
    turned = replace(answer, placements=(first, replace(second, rotation=second.rotation + 180)))
    polypuzzle.save(replace(turned, joints=(polypuzzle.Joint(("2", "1"), 0.6),)), "r.json")
    run = polypuzzle_command("check r.json --truth a.json")
    assert run.status == 1
    assert run.out.endswith("(0.0%), and 1 wrong one:\n  1 with 2 (given as 60%)\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check a.json --truth b.json", "b.json: piece '1' has another outline"),
        ("check a.json --truth samples/tangram.json", "not a result"),
        ("solve a.json --start b.json", "has other pieces than this puzzle"),
        ("solve a.json --start samples/tangram.json", "not a result"),
        ("solve samples/tangram.json --start a.json --json ./a.json", "also an input"),
        ("solve --start a.json --json a.json", "also an input"),
        ("solve a.json --node-limit -1", "--node-limit"),
        ("solve --guess", "no file was given"),
    ],
)
def test_refusals(polypuzzle_command, line, cause):
    for seed, name in enumerate(["a.json", "b.json"]):
        polypuzzle.save(polypuzzle.generate(6, seed=seed), name)
    run = polypuzzle_command(line)
    assert run.status == 2 and cause in run.err


@pytest.mark.parametrize("command", ["solve", "pack"])
def test_a_node_limit_ends_the_search_the_same_way_each_time(polypuzzle_command, command):
    polypuzzle.save(polypuzzle.generate(60, "cuts", seed=2, kerf=1, noise=0.002).puzzle, "p.json")
    first, second = (
        json.loads(polypuzzle_command(f"{command} p.json --node-limit 20 --json -").out)
        for _ in range(2)
    )
    assert (first["status"], first["cause"]) == ("partial", "nodes")
    assert first | {"seconds": 0} == second | {"seconds": 0}


def test_bench_takes_a_node_limit(polypuzzle_command):
    Path("set").mkdir()
    polypuzzle.save(polypuzzle.generate(60, "cuts", seed=2, noise=0.004).puzzle, "set/p.json")
    run = polypuzzle_command("bench set --node-limit 20 --jobs 1")
    assert run.status == 1 and "partial" in run.out


def test_a_guess_places_every_piece_and_stays_partial(polypuzzle_command):
    for seed, name in enumerate(["a.json", "b.json"]):
        polypuzzle.save(loose(polypuzzle.generate(9, "shards", seed)), name)
    line = "solve a.json b.json --node-limit 20000 --json -"
    sure, guess = (json.loads(polypuzzle_command(line + more).out) for more in ("", " --guess"))
    assert sure["joints"] and all(joint["probability"] >= 0.99 for joint in sure["joints"])
    assert (guess["status"], guess["unplaced"]) == ("partial", [])
    assert sum(map(len, guess["groups"])) == 18


def test_a_start_is_kept_when_there_are_no_nodes_to_spend(polypuzzle_command):
    polypuzzle.save(polypuzzle.generate(60, "cuts", seed=2, noise=0.001), "a.json")
    run = polypuzzle_command("solve --start a.json --node-limit 0 --json -")
    assert len(json.loads(run.out)["placements"]) == 60


def test_a_search_goes_on_with_more_pieces(polypuzzle_command):
    answer = polypuzzle.generate(12, "jigsaw")
    polypuzzle.save(answer, "answer.json")
    for name, pieces in (("a", answer.puzzle.pieces[:9]), ("b", answer.puzzle.pieces[9:])):
        polypuzzle.save(replace(loose(answer), pieces=pieces), f"{name}.json")
    assert polypuzzle_command("solve a.json --node-limit 20000 --json 1.json").status == 1
    assert polypuzzle_command("solve a.json b.json --start 1.json --json 2.json").status == 0
    run = polypuzzle_command("check 2.json --truth answer.json")
    assert run.status == 0 and "17 of 17" in run.out
