import json
from pathlib import Path

import pytest
from shapely import box

import polypuzzle
from polypuzzle import Piece, Puzzle, Shape


def write(name, frame, piece, count):
    pieces = tuple(Piece(str(n + 1), Shape.of(piece)) for n in range(count))
    polypuzzle.save(Puzzle((Shape.of(frame),), pieces, unit="mm"), name)


def test_solve_points_to_pack_whose_result_checks_and_draws(polypuzzle_command):
    write("tray.json", box(0, 0, 50, 50), box(0, 0, 20, 20), 4)
    run = polypuzzle_command("solve tray.json")
    assert run.status == 1 and "use pack" in run.out
    run = polypuzzle_command("pack tray.json --spacing 3 --json out.json --report out.html")
    assert run.status == 0 and "Packed: 4 of 4" in run.out and "36.0% of the frame" in run.out
    assert "Packed: 4 of 4" in Path("out.html").read_text()
    run = polypuzzle_command("check out.json")
    assert run.status == 0 and "Packed" in run.out and "spacing 3 mm" in run.out
    assert polypuzzle_command("report out.json --cut -o out.svg").status == 0

    saved = json.loads(Path("out.json").read_text())
    for forged in (saved | {"spacing": 11}, saved | {"packed": False}):
        Path("forged.json").write_text(json.dumps(forged))
        run = polypuzzle_command("check forged.json")
        assert run.status == 1 and run.out.startswith("Wrong")


def test_pieces_that_do_not_fit_are_named(polypuzzle_command):
    write("tray.json", box(0, 0, 41, 41), box(0, 0, 20, 20), 5)
    run = polypuzzle_command("pack tray.json --most area")
    assert run.status == 1 and "Not all can fit: 4 of 5" in run.out and "Left over" in run.out


def test_leave_in_each_command(polypuzzle_command):
    write("nine.json", box(0, 0, 30, 30), box(0, 0, 20, 10), 4)
    for command in ("solve", "pack", "enumerate"):
        run = polypuzzle_command(f"{command} nine.json --leave 15,15 --json -")
        [opening] = json.loads(run.out)["puzzle"]["frame"]
        assert run.status == 0 and sorted(opening["holes"][0]) == [
            [10, 10],
            [10, 20],
            [20, 10],
            [20, 20],
        ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pack nine.json --leave 15", "not a point"),
        ("pack nine.json --leave -5,5", "nine.json: the point -5,5 is not in the frame"),
        ("pack nine.json --spacing -1", "--spacing"),
        ("solve nine.json --no-frame --leave 5,5", "cannot go with"),
        ("enumerate nine.json --convex --leave 5,5", "cannot go with"),
    ],
)
def test_bad_options_are_refused(polypuzzle_command, line, cause):
    write("nine.json", box(0, 0, 30, 30), box(0, 0, 20, 10), 4)
    run = polypuzzle_command(line)
    assert run.status == 2 and cause in run.err
