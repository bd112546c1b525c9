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


def test_from_a_file_of_parts_to_a_cut_file_for_each_sheet(polypuzzle_command):
    write("part.json", box(0, 0, 9, 9), box(0, 0, 40, 40), 1)
    line = "pack part.json --sheet 10x5cm --copies part.json=3 --spacing 2 --margin 1"
    run = polypuzzle_command(f"{line} --node-limit 0 --json cut-02.svg.json")
    assert run.status == 0 and "3 of 3" in run.out and "2 sheets, with an offcut of 59" in run.out
    assert "margin 1 mm" in polypuzzle_command("check cut-02.svg.json").out
    Path("cut-02.svg.json").rename("cut-02.svg")
    run = polypuzzle_command("report cut-02.svg --cut -o cut.svg")
    assert run.status == 2 and "also an input" in run.err
    run = polypuzzle_command("report cut-02.svg --cut --beam 0.2 -o a.svg")
    assert (run.status, run.out, run.err) == (0, "Wrote 2 sheets: a-01.svg, a-02.svg\n", "")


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
        ("pack nine.json --sheet 30", "write it as in"),
        ("pack nine.json --sheet 30x20 --frame nine.json", "cannot go with"),
        ("pack nine.json --copies many", "no count"),
        ("solve nine.json --no-frame --leave 5,5", "cannot go with"),
        ("enumerate nine.json --convex --leave 5,5", "cannot go with"),
    ],
)
def test_bad_options_are_refused(polypuzzle_command, line, cause):
    write("nine.json", box(0, 0, 30, 30), box(0, 0, 20, 10), 4)
    run = polypuzzle_command(line)
    assert run.status == 2 and cause in run.err
