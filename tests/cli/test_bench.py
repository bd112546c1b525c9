import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

import polypuzzle
from polypuzzle.generate import render_scan


@pytest.fixture
def run(polypuzzle_command):
    """The command, beside a folder d of three puzzles and their solutions."""
    polypuzzle_command("generate --pieces 5 --count 3 -o d --solution d --no-rate")
    return polypuzzle_command


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_puzzles_are_solved_and_other_files_skipped(run):
    Path("d/cases.json").write_text("[]")
    Path("d/README.md").write_text("words")
    status, out, err = run("bench d --csv -")
    assert status == 0 and err.count("skipped") == 4 and "Solved 3 of 3" in err
    assert [(row["status"], row["placed"]) for row in rows(out)] == [("solved", "5")] * 3


def test_it_goes_on_past_bad_files_whose_names_stay_text(run):
    for name in ("=1+1.json", "a.json", "b.json", "c.json"):
        Path("d", name).write_text("{")
    status, out, err = run("bench d --csv t.csv --jobs 1")
    assert status == 1 and "Solved 3 of 7" in out and "=1+1.json: not valid JSON" in err
    first = rows(Path("t.csv").read_text())[0]
    assert (first["puzzle"], first["status"]) == ("'=1+1.json", "error")


def test_resume_runs_only_what_is_lacking(run):
    run("bench d --csv t.csv")
    *kept, last = Path("t.csv").read_text().splitlines()
    edited = [*kept, last.replace("solved", "redo")]
    Path("t.csv").write_text("\ufeff" + "\r\n".join(edited) + "\r\n\r\n")
    status, out, _ = run("bench d --csv t.csv --resume")
    assert (status, out.count(".json")) == (0, 1) and "Solved 3 of 3" in out
    assert Path("t.csv").read_text().splitlines()[:3] == kept
    run("bench d --csv t.csv --resume --strategy greedy")
    assert [row["strategy"] for row in rows(Path("t.csv").read_text())] == ["auto", "greedy"] * 3


def test_resume_leaves_a_foreign_table_alone(run):
    Path("t.csv").write_text("a,b\n1,2\n")
    assert run("bench d --csv t.csv --resume").status == 2
    assert Path("t.csv").read_text() == "a,b\n1,2\n"


def test_a_frame_and_its_pieces_are_one_puzzle(polypuzzle_command):
    for picture in ("painting.jpg", "tiles.png"):  # which take long to show that they are none
        Path("samples", picture).unlink()
    found = {row["puzzle"]: row for row in rows(polypuzzle_command("bench samples --csv -").out)}
    assert (found["scan"]["pieces"], found["scan"]["status"]) == ("16", "solved")


@pytest.mark.parametrize("folder", ["absent", ".", "samples/tangram.json"])
def test_no_folder_of_puzzles(polypuzzle_command, folder):
    status, _, err = polypuzzle_command(f"bench {folder}")
    assert (status, err.count("\n")) == (2, 1) and err.startswith(f"{folder}: ")


def test_the_pages_of_a_scan_are_one_puzzle(polypuzzle_command):
    puzzle = polypuzzle.generate(4, size=(80, 60)).puzzle
    Path("set").mkdir()
    render_scan(puzzle, part="frame").save("set/a-frame.png")
    for name, pieces in (("a-01", puzzle.pieces[:2]), ("a-02", puzzle.pieces[2:])):
        render_scan(replace(puzzle, frame=(), pieces=pieces)).save(f"set/{name}.png")
    polypuzzle.save(puzzle, "set/a-03.json")
    table = polypuzzle_command("bench set --csv -").out.splitlines()
    assert [row.split(",")[:4] for row in table[1:]] == [
        [name, "4", "4", "solved"] for name in ("a", "a-03.json")
    ]
