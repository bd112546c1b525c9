import json
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import polypuzzle

SCANS = "samples/scan-frame.jpg samples/scan-pieces.jpg"
SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4]]


def puzzle_text(*pieces, **more):
    pieces = [{"id": name, "outline": outline} for name, outline in pieces]
    return json.dumps({"format": 1, "frame": [{"outline": SQUARE}], "pieces": pieces, **more})


def test_standard_output_holds_the_json_alone(polypuzzle_command):
    run = polypuzzle_command("solve samples/tangram.json --json -")
    result = json.loads(run.out)
    assert (run.status, result["status"], len(result["placements"])) == (0, "solved", 7)
    assert set(result["seconds"]) == {"read", "start", "search"}


def test_scans_are_solved_checked_and_drawn_again_after_a_move(polypuzzle_command):
    run = polypuzzle_command(f"solve {SCANS} --json samples/r.json --report a.png --report a.html")
    assert run.status == 0 and "Solved: 16 of 16 pieces placed" in run.out
    assert Image.open("a.png").width > 1000
    Path("samples").rename("moved")
    assert polypuzzle_command("check moved/r.json").status == 0
    assert polypuzzle_command("report moved/r.json -o b.html") == (0, "", "")
    assert Path("b.html").read_bytes() == Path("a.html").read_bytes()
    Path("moved/scan-pieces.jpg").unlink()
    assert "scan-pieces.jpg: not found" in polypuzzle_command("report moved/r.json -o c.html").err


def test_a_missing_piece_is_exit_1_with_the_hole(polypuzzle_command):
    puzzle = polypuzzle.generate(8, frame="random").puzzle
    polypuzzle.save(replace(puzzle, pieces=puzzle.pieces[1:]), "p.json")
    run = polypuzzle_command("solve p.json --time-limit 5 --json r.json")
    assert (
        run.status == 1
        and "all 7 pieces fit, but one hole is left" in run.out
        and "1 hole" in run.out
    )
    assert polypuzzle_command("check r.json").status == 1


@pytest.mark.parametrize(
    ("in_file", "option", "status"),
    [(True, "", 0), (True, "--no-flip", 1), (False, "", 1), (False, "--flip", 0)],
)
def test_flips_follow_the_option_and_then_the_file(polypuzzle_command, in_file, option, status):
    frame = [{"outline": [[0, 0], [4, 0], [0, 3]]}]
    mirrored = ("A", [[0, 0], [-4, 0], [0, 3]])
    Path("p.json").write_text(puzzle_text(mirrored, frame=frame, flips=in_file))
    assert polypuzzle_command(f"solve p.json --time-limit 2 {option}").status == status


def test_no_frame_joins_the_pieces(polypuzzle_command):
    polypuzzle.save(polypuzzle.generate(8, "voronoi", frame="random").puzzle, "p.json")
    run = polypuzzle_command("solve p.json --no-frame --json - --report a.svg")
    result = json.loads(run.out)
    assert (run.status, result["puzzle"]["frame"], len(result["outline"])) == (0, [], 1)
    assert "Joined" in Path("a.svg").read_text()


def test_with_no_frame_in_the_files_only_solve_and_bench_go_on(polypuzzle_command):
    Path("set").mkdir()
    puzzle = polypuzzle.generate(8, "voronoi", frame="random").puzzle
    polypuzzle.save(replace(puzzle, frame=()), "set/p.json")
    for _ in range(2):  # the second replaces the reports of the first
        run = polypuzzle_command("solve set/p.json --report a.jpg --report a.png --report a.pdf")
        assert run.status == 0 and "Found no frame" in run.err
    assert polypuzzle_command("bench set --jobs 1").status == 0
    for line in ("pack set/p.json", "enumerate set/p.json", "solve set/p.json --leave 1,1"):
        run = polypuzzle_command(line)
        assert run.status == 2 and "found 8 pieces but no frame" in run.err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.json", None, "No such file"),
        ("p.json", "", "empty"),
        ("p.json", puzzle_text(("A", SQUARE))[:-9], "not valid JSON"),
        ("p.json", puzzle_text(), "no pieces"),
        ("p.json", puzzle_text(("A", SQUARE), ("A", SQUARE)), "used 2 times"),
        ("p.json", puzzle_text(("A", [[0, 0], [4, 4], [4, 0], [0, 4]])), "crosses itself"),
        ("p.json", puzzle_text(("A", [[0, 0], [4, float("nan")], [4, 0]])), "finite"),
        ("p.json", puzzle_text(("A", SQUARE), format=2), "newer"),
        ("p.png", "words", "not a picture"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_input_gets_one_line_and_exit_2(polypuzzle_command, name, content, cause):
    if content is not None:
        Path(name).write_text(content)
    status, out, err = polypuzzle_command(f"solve {name} --json -")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(name) and cause in err


def test_a_file_name_cannot_steer_the_terminal(polypuzzle_command):
    assert polypuzzle_command("solve", "\x1b[2J\n[red].json").err.startswith(
        "\\x1b[2J\\n[red].json"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve samples/tangram.json --json ./samples/tangram.json", "also an input"),
        (f"solve {SCANS} --report samples/scan-frame.jpg", "also an input"),
        (f"solve --json {SCANS}", "not a picture or drawing"),
        (f"solve --report {SCANS}", "no frame"),
        ("solve absent.json --report a.png --report a.png", "another output"),
        ("solve absent.json --report a.doc", "a.doc: cannot write"),
        ("solve absent.json --report nowhere/a.png", "no folder nowhere"),
        ("solve absent.json --json samples", "is a folder"),
        ("solve samples/tangram.json --time-limit inf", "not a finite number"),
        ("solve samples/tangram.json --jobs 0", "--jobs"),
        ("enumerate samples/tangram.json --json samples/tangram.json", "also an input"),
        ("extract samples/cut-file.svg -o samples/cut-file.svg", "also an input"),
        (f"extract {SCANS} --overlay samples/scan-frame.jpg", "also an input"),
        ("generate --frame samples/tangram.json -o samples/tangram.json", "also an input"),
        ("bench samples --csv samples/counted.txt", "also an input"),
        ("check samples/tangram.json", "not a result"),
    ],
)
def test_refusals_leave_every_file_as_it_was(polypuzzle_command, workplace, line, cause):
    def files():
        return {path: path.read_bytes() for path in workplace.rglob("*") if path.is_file()}

    before = files()
    run = polypuzzle_command(line)
    assert run.status == 2 and cause in run.err and files() == before


def test_a_spoiled_result_fails_its_check_and_is_not_drawn(polypuzzle_command, make_result):
    result = make_result()
    polypuzzle.save(replace(result, placements=result.placements[1:]), "r.json")
    run = polypuzzle_command("check r.json")
    assert run.status == 1 and run.out.startswith("Wrong.")
    assert polypuzzle_command("report r.json -o a.png").status == 2 and not Path("a.png").exists()


def test_a_result_as_a_cut_file_reads_back(polypuzzle_command, make_result):
    polypuzzle.save(make_result(), "r.json")
    assert polypuzzle_command("report r.json --cut -o cut.svg").status == 0
    assert len(polypuzzle.load("cut.svg").pieces) == 8


def test_extract_writes_the_puzzle_and_the_overlay(polypuzzle_command):
    run = polypuzzle_command(f"extract {SCANS} -o p.json --overlay found.png")
    assert run == (0, "Found 16 pieces and a frame with 1 opening.\n", "")
    assert len(polypuzzle.load("p.json").pieces) == 16 and Image.open("found.png").width > 500


def test_the_overlay_and_doubts_are_given_when_there_is_no_frame(polypuzzle_command, cropped):
    run = polypuzzle_command(f"extract {cropped} --overlay found.png")
    assert run.status == 0 and "3 pieces and no frame" in run.err and Path("found.png").exists()
    assert "Warning: cropped.png" in run.err and "cut off" in run.err


def test_the_overlay_is_drawn_even_when_the_pieces_are_missing(polypuzzle_command):
    run = polypuzzle_command("extract samples/scan-frame.jpg --overlay found.png")
    assert run.status == 2 and "no pieces" in run.err and Path("found.png").exists()


def test_sheet(polypuzzle_command):
    assert polypuzzle_command("sheet --paper letter -o s.png").status == 0
    assert Image.open("s.png").size == (2159, 2794)


@pytest.mark.parametrize(
    ("option", "key", "count"), [("", "solutions", 1), ("--convex", "shapes", 3)]
)
def test_enumerate_the_halves_of_a_square(polypuzzle_command, option, key, count):
    Path("p.json").write_text(puzzle_text(("A", SQUARE[:3]), ("B", SQUARE[:3])))
    run = polypuzzle_command(f"enumerate p.json --json - --report a.svg {option}")
    found = json.loads(run.out)
    assert (run.status, found[key], len(found["results"]), found["complete"]) == (
        0,
        count,
        count,
        True,
    )
    assert f">{count} " in Path("a.svg").read_text()


def test_a_count_cut_short_is_not_given_as_the_whole(polypuzzle_command):
    polypuzzle.save(polypuzzle.generate("pentominoes").puzzle, "p.json")
    run = polypuzzle_command("enumerate p.json --limit 3")
    assert run.status == 0 and run.out.startswith("At least 3 solutions")
    run = polypuzzle_command("enumerate p.json --time-limit 0")
    assert run.status == 1 and run.out.startswith("At least")
    assert "The time ran out" in run.err and "measured" not in run.err


def test_solutions_that_are_not_listed_are_owned_up_to(polypuzzle_command, monkeypatch):
    monkeypatch.setattr("polypuzzle.search.counting.MOST_LISTED", 20)
    dominoes = [(n, [[0, 0], [2, 0], [2, 1], [0, 1]]) for n in range(8)]
    Path("p.json").write_text(puzzle_text(*dominoes))
    run = polypuzzle_command("enumerate p.json --json - --report a.svg")
    found = json.loads(run.out)
    assert (run.status, found["solutions"], found["unlisted"], len(found["results"])) == (
        0,
        9,
        7,
        2,
    )
    assert "only the first 2 are listed" in run.err
    assert "9 solutions; the first 2 are shown" in Path("a.svg").read_text()
