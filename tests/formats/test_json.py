import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polypuzzle.formats import (
    puzzle_to_json,
    read_puzzle,
    read_result,
    result_to_json,
    write_puzzle,
    write_result,
)
from polypuzzle.formats.text import json_reading
from polypuzzle.generate import generate
from polypuzzle.model import InputError, Joint, Piece, Placement
from tests.formats.drawn import read, refusal, save

STORED = Path(__file__).parent / "stored"  # never rewritten: every release must read them whole
TRIANGLE = [[0, 0], [4, 0], [4, 3]]
FRAME = [{"outline": [[0, 0], [4, 0], [4, 3], [0, 3]]}]


def text(*ids, outline=TRIANGLE, **fields):
    pieces = [{"id": name, "outline": outline} for name in ids or "AB"]
    data = {"format": 1, "frame": FRAME, "pieces": pieces} | fields
    return json.dumps(data, indent="\t", ensure_ascii=False)


def test_a_stored_format_1_puzzle_opens_whole():
    path = STORED / "puzzle-format-1.json"
    puzzle = read_puzzle([path])
    assert [opening.polygon.area for opening in puzzle.frame] == [12, 8]
    assert puzzle.placed == (Placement("B", False, 180, (4, 3)),)
    assert json.loads(path.read_bytes()).items() <= puzzle_to_json(puzzle).items()


def test_a_stored_format_1_result_opens_whole():
    path = STORED / "result-format-1.json"
    result = read_result(path)
    assert (result.status, result.unplaced) == ("partial", ("A",))
    assert json.loads(path.read_bytes()).items() <= result_to_json(result).items()
    assert read_puzzle([path]) == result.puzzle


def test_a_result_is_written_without_loss(tmp_path):
    answer = generate(8, kerf=0.1, noise=0.001)
    write_result(answer, tmp_path / "answer.json")
    assert read_result(tmp_path / "answer.json") == answer


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=5, unique=True))
def test_any_ids_survive(tmp_path_factory, ids):
    path = tmp_path_factory.getbasetemp() / "ids.json"
    puzzle = read_puzzle([STORED / "result-format-1.json"])
    puzzle = replace(puzzle, pieces=tuple(Piece(name, puzzle.shapes["A"]) for name in ids))
    write_puzzle(puzzle, path)
    assert read_puzzle([path]) == puzzle


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ids", [["é", "ñ"], ["ピース", "قطعة", "часть", "🧩"]])
def test_json_as_editors_save_it(tmp_path, encoding, ids):
    content = ("\n" + text(*ids) + "\n\n").replace("\n", "\r\n").encode(encoding)
    assert list(read(tmp_path, "a.json", content).shapes) == ids


def test_numbers_as_ids_and_no_ids(tmp_path):
    puzzle = read(tmp_path, "a.json", text(1, 7.0, None, 2.5, placed=[{"piece": 7}]))
    assert list(puzzle.shapes) == ["1", "7", "2", "2.5"]
    assert puzzle.placed[0].piece == "7"


def test_rings_may_be_closed_and_run_either_way(tmp_path):
    closed = read(tmp_path, "a.json", text(outline=[[0, 0], [4, 3], [4, 0], [0, 0]]))
    assert closed.shapes["A"].polygon.equals(read(tmp_path, "b.json", text()).shapes["A"].polygon)
    assert len(closed.shapes["A"].outline) == 3


def test_numbers_in_quotes(tmp_path):
    quoted = text(outline=[["0", "0"], ["4.0", "0"], ["4", "3e0"]], format="1")
    assert read(tmp_path, "a.json", quoted) == read(tmp_path, "b.json", text())


@pytest.mark.parametrize(
    ("typed", "unit"),
    [(" MM.", "mm"), ("ｍｍ", "mm"), ("Inches", "in"), ("", None), ("Sun", "Sun")],
)
def test_units_as_people_type_them(tmp_path, typed, unit):
    assert read(tmp_path, "a.json", text(unit=typed)).unit == unit


REFUSED = {
    "empty": (" \n", "empty"),
    "cut short": (text()[:-9], "not valid JSON at line"),
    "not text": (bytes(range(256)), "not a text file"),
    "not a puzzle": ('{"name": "x"}', "not a puzzle"),
    "a list": ("[1]", "expected an object"),
    "newer": (text(format=2), "Upgrade"),
    "NaN": (text(outline=[[0, 0], [4, 0], [4, float("nan")]]), "corner 3: NaN is not a finite"),
    "huge": (text().replace("4", "9" * 5000), "finite"),
    "crossing": (text(outline=[[0, 0], [4, 3], [4, 0], [0, 3]]), 'piece "A": the outline crosses'),
    "two corners": (text(outline=[[0, 0], [4, 3]]), "fewer than 3"),
    "3D": (text(outline=[[0, 0, 0]] * 3), "expected [x, y]"),
    "repeated id": (text(1, "1"), "'1' is used 2 times"),
    "half a character": (text("@").replace("@", "\\ud800"), "Unicode"),
    "repeated key": (text()[:-1] + ', "pieces": []}', "given 2 times"),
    "quoted false": (text(flips="false"), "true or false"),
    "misspelt": (text(flip=False), 'Did you mean "flips"'),
    "unknown hint": (text(placed=[{"piece": "Z"}]), "not a piece"),
    "flipped hint": (text(flips=False, placed=[{"piece": "A", "flipped": True}]), "flips piece"),
    "deep": ("[" * 200_000, "nested too deeply"),
    "many values": ("[" + "," * json_reading.MAX_VALUES, "limit"),
    "many pieces": (text(*range(5001)), "limit of 5,000"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_bad_files_are_refused(tmp_path, fault):
    content, cause = REFUSED[fault]
    assert cause in refusal(tmp_path, "bad.json", content)


def test_a_missing_file_and_a_puzzle_given_as_a_result_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"lost\.json: cannot be read"):
        read_puzzle([tmp_path / "lost.json"])
    with pytest.raises(InputError, match="not a result"):
        read_result(STORED / "puzzle-format-1.json")


def test_files_are_joined_in_one_unit_and_keep_their_ids_apart(tmp_path):
    first = save(tmp_path, "a.json", text("A", unit="mm"))
    second = save(tmp_path, "b.json", text("A", unit="cm", frame=[], flips=False))
    puzzle = read_puzzle([first, second, first])
    assert {name: s.polygon.area for name, s in puzzle.shapes.items()} == {"A": 6, "b:A": 600}
    assert (len(puzzle.frame), puzzle.unit, puzzle.flips) == (1, "mm", False)
    with pytest.raises(InputError, match="cannot convert"):
        read_puzzle([first, save(tmp_path, "c.json", text("C", unit="px"))])


def test_a_named_frame_replaces_the_puzzles_own(tmp_path):
    pieces = save(tmp_path, "a.json", text(placed=[{"piece": "A"}]))
    frame = save(tmp_path, "b.json", text("X", frame=[{"outline": TRIANGLE}]))
    puzzle = read_puzzle([pieces], [frame])
    assert (list(puzzle.shapes), puzzle.placed) == (["A", "B"], ())
    assert [opening.polygon.area for opening in puzzle.frame] == [6]
    assert read_puzzle([pieces], [pieces]) == read_puzzle([pieces])


def test_reading_json_imports_no_drawing_library():
    code = (
        "import sys; from polypuzzle.formats import read_puzzle; read_puzzle(sys.argv[1:]);"
        "print(*{'scipy', 'ezdxf', 'svgelements', 'matplotlib', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, STORED / "puzzle-format-1.json"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b""


def test_joints_groups_and_cause_are_kept(tmp_path):
    answer = generate(4)
    joints, groups = (Joint(("1", "2"), 0.25),), (("1", "2"), ("3",))
    result = replace(answer, joints=joints, groups=groups, cause="unsure")
    write_result(result, tmp_path / "r.json")
    data = json.loads((tmp_path / "r.json").read_bytes())
    assert data["joints"] == [{"pieces": ["1", "2"], "probability": 0.25}]
    assert (data["groups"], data["cause"]) == ([["1", "2"], ["3"]], "unsure")
    assert read_result(tmp_path / "r.json") == result


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"joints": [{"pieces": [1, 9], "probability": 1}]}, "names '9', which is not a piece"),
        ({"joints": [{"pieces": [1, 1], "probability": 1}]}, "joint 1: .* two different pieces"),
        ({"joints": [{"pieces": [1], "probability": 1}]}, "two different pieces"),
        ({"joints": [{"pieces": [1, 2], "probability": 95}]}, "from 0 to 1, but is 95"),
        ({"joints": [{"pieces": [1, 2]}]}, '"probability" is missing'),
        ({"groups": [[1, 2], [2]]}, "names '2' 2 times"),
        ({"groups": [[9]]}, "not a piece"),
        ({"groups": [1, 2]}, "group 1: expected a list"),
        ({"cause": "luck"}, "expected one of strays, time"),
    ],
)
def test_bad_joints_groups_and_causes_are_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        json_reading.result_from_json(result_to_json(generate(3)) | fields)


def test_a_stored_result_from_a_picture_opens_whole():
    path = STORED / "result-0.2.0.json"
    result = read_result(path)
    assert (result.joints, result.groups, result.puzzle.pictures[0].camera) == ((), (), None)
    assert json.loads(path.read_bytes()).items() <= result_to_json(result).items()


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[1, 0], [0, 1]], "three rows of three"),
        ([[1, 0, 0], [2, 0, 0], [0, 0, 1]], "no inverse"),
        ([[1, 0, 0], [0, 1, 0], [1, 0, -4]], "horizon across piece 'A'"),
    ],
)
def test_a_bad_camera_is_refused(tmp_path, matrix, cause):
    seen = {"path": "a.png", "size": [9, 9], "pieces": {"A": TRIANGLE}}
    assert cause in refusal(
        tmp_path, "a.json", text(pictures=[seen | {"camera": {"matrix": matrix}}])
    )
