import io
import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from backtrack.cli import main
from backtrack.parallel import open_executor
from backtrack.problems.knight import Board, is_valid_tour

FILES = {
    "maze.txt": "...\n.#.\n...\n",
    "zeros.txt": "00\n10\n",
    "shut.txt": "10\n01\n",
    "sudoku.txt": "." * 81,
    "map.txt": "a: b, c\nb: c\n",
    "grid.txt": "...\n.##\n.##\n",
    "words.txt": "cat cow dog",
    "cover.txt": "a b | x\na x\nb x\na\nb\n",
    "odd.txt": "<b>&\x1b[2J: c\n",
}
SHIPS = "loading --capacity 60 --capacity 40 22 35 24"
EVERY_PROBLEM = [
    "queens 4",
    f"{SHIPS} 15 3",
    "knight 5",
    "maze maze.txt",
    "permutations 3",
    "sudoku sudoku.txt",
    "colour map.txt",
    "crossword grid.txt words.txt",
    "cover cover.txt",
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


def start(line, program=("-m", "backtrack")):
    command = [sys.executable, *program, *line.split()]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background hands down a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize(
    ("line", "status", "fields"),
    [
        ("queens 8", 0, {"solutions": 92, "nodes": 15_721, "feasible": True}),
        ("queens 8 --unique", 0, {"solutions": 12}),
        ("queens 4 --first", 0, {"board": [1, 3, 0, 2], "nodes": 27}),
        ("queens 12 --count --jobs 2", 0, {"solutions": 14_200}),
        ("queens 8 --compare", 0, {"solutions": 92, "nodes": 15_721}),
        ("queens 3", 1, {"solutions": 0, "feasible": False, "boards": []}),
        ("queens 15 --first --node-limit 9", 1, {"feasible": None, "stopped": "nodes"}),
        ("queens 30 --count --time-limit 0.1", 1, {"stopped": "time"}),
        ("knight 9 --count --node-limit 99", 1, {"stopped": "nodes"}),
        (f"{SHIPS} 15 3 --all", 0, {"solutions": 2}),
        (f"{SHIPS} 15 4", 1, {"feasible": False}),
        ("knight 5 --count --start 0,0", 0, {"solutions": 304}),
        ("knight 3x4 --count", 0, {"solutions": 16}),
        ("knight 3 4 --closed", 1, {"feasible": False, "tour": None}),
        ("maze maze.txt --all", 0, {"solutions": 2}),
        ("maze maze.txt --shortest --goal 2,0", 0, {"path": [[0, 0], [1, 0], [2, 0]]}),
        ("maze shut.txt --free 0 --start 0,1 --goal 0,1", 0, {"grid": [[1, 3], [0, 1]]}),
        ("maze zeros.txt --free 0", 0, {"grid": [[3, 3], [1, 3]]}),
        ("maze shut.txt", 1, {"feasible": False, "grid": [[2, 0], [0, 1]]}),
        ("permutations 5 2", 0, {"solutions": 20}),
        ("permutations 5 2 --items", 0, {"permutations": [["5", "2"], ["2", "5"]]}),
        ("permutations 20 --count", 0, {"solutions": 2_432_902_008_176_640_000}),
        ("permutations 2 3", 1, {"solutions": 0}),
        ("sudoku sudoku.txt", 0, {"feasible": True, "unique": False}),
        ("colour map.txt", 0, {"colours": 3, "optimal": True}),
        ("crossword grid.txt words.txt --count", 0, {"solutions": 2}),
        ("cover cover.txt --all", 0, {"solutions": 3}),
        ("cover --pentominoes 3x20 --count", 0, {"solutions": 2}),
    ],
)
def test_json_and_exit_status(run, line, status, fields):
    code, out, _ = run(f"{line} --json")
    answer = json.loads(out)
    assert (code, {key: answer[key] for key in fields}) == (status, fields)
    assert run(line)[0] == status


def test_tour_is_a_list_of_squares(run):
    tour = json.loads(run("knight 8 --start 2,3 --closed --json")[1])["tour"]
    assert tour[0] == [2, 3]
    assert is_valid_tour(list(map(tuple, tour)), Board(8, 8), closed=True)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("queens 4 --first", ". Q . .\n. . . Q\nQ . . .\n. . Q .\n"),
        (
            f"{SHIPS} 15 3",
            "ship 1: 1 1 0 0 1  load 60 of 60, full\n"
            "ship 2: 0 0 1 1 0  load 39 of 40, room for 1\n",
        ),
        ("loading --capacity 0.35 0.1 0.2", "ship 1: 1 1  load 0.3 of 0.35, room for 0.05\n"),
        ("maze maze.txt", "3 3 3\n1 0 3\n1 1 3\n4 steps\n"),
        ("permutations 3 2", "1 2\n1 3\n2 1\n2 3\n3 1\n3 2\n"),
    ],
)
def test_text(run, line, text):
    assert run(line) == (0, text, "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a problem"),
        ("queens 0", "from 1 to"),
        ("queens -1", "whole number"),
        ("queens 8 --time-limit nan", "a number"),
        ("queens 8 --count --jobs 0", "from 1 to"),
        ("queens 8 --scheduler tcp://127.0.0.1:1", "--count"),
        ("queens 4 --tree absent/out.svg", "absent/out.svg: cannot be written"),
        ("queens 500 --first --animate", "up to 100"),
        ("loading --capacity 5 -3", "0 or more"),
        ("loading --capacity 5 1,5", "2.5"),
        ("knight 5 --start 5,0", "off the 5×5 board"),
        ("maze absent.txt", "absent.txt: cannot be read"),
        ("maze map.txt", "map.txt: line 1"),
        ("maze maze.txt --start 9,9", "outside"),
        ("permutations -3", "whole numbers"),
        ("cover --pentominoes 7x7", "60 squares"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, line, cause):
    status, out, error = run(line)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def kinds_in(path):
    groups = ElementTree.parse(path).iterfind("{*}g")
    return [group.get("class") for group in groups]


def test_tree_marks_the_pruned_nodes(run):
    run("queens 4 --first --tree out.svg")
    kinds = kinds_in("out.svg")
    assert (len(kinds), kinds.count("pruned"), kinds.count("solution")) == (27, 18, 1)


@pytest.mark.parametrize("line", EVERY_PROBLEM)
def test_every_problem_draws_a_tree_that_reaches_a_solution(run, line):
    assert run(f"{line} --tree out.svg") == run(line)
    assert "solution" in kinds_in("out.svg")


def test_a_large_tree_is_cut_short_and_says_so(run):
    assert run("queens 8 --count --tree out.svg")[1] == "92 solutions\n"
    assert "The first 2,000 nodes" in Path("out.svg").read_text()


def test_names_stay_text(run):
    assert "\x1b" not in run("colour odd.txt --tree out.svg")[1]
    assert "<b>&" in "".join(ElementTree.parse("out.svg").getroot().itertext())


def test_an_input_is_never_written_over(run):
    Path("link.svg").symlink_to("maze.txt")
    assert run("maze maze.txt --tree link.svg")[0] == 2
    assert Path("maze.txt").read_text() == FILES["maze.txt"]


@pytest.mark.parametrize(
    ("line", "frames"),
    [("queens 4", 28), ("knight 5 --order warnsdorff", 27), ("maze maze.txt", 7)],
)
def test_gif_has_a_frame_for_each_node(run, line, frames):
    assert run(f"{line} --animate out.gif")[0] == 0
    with Image.open("out.gif") as image:
        assert image.n_frames == frames


def test_animation_ends_on_the_solution_and_leaves_the_json_alone(run):
    _, out, shown = run("queens 4 --animate --json")
    assert json.loads(out)["solutions"] == 2
    assert shown.endswith("node 27: solved\n . Q . .\n . . . Q\n Q . . .\n . . Q .\n\n")


def test_a_closed_pipe_is_no_error():
    with start("permutations 12") as process:
        assert process.stdout.readline() == "1 2 3 4 5 6 7 8 9 10 11 12\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_long_search_shows_progress_and_ctrl_c_gives_the_count_so_far():
    eager = "from backtrack.cli import main, output; output.LOG_SECONDS = 0, 0.1; exit(main())"
    with start("queens 19 --count --json", ("-c", eager)) as process:
        while " 0 found" in (line := process.stderr.readline()):
            pass
        assert line.startswith("searching:")
        process.send_signal(signal.SIGINT)
        answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["stopped"]) == (130, "interrupt")
    assert answer["solutions"] > 0


def test_version():
    with start("--version") as process:
        assert process.communicate()[0].startswith("backtrack 0.")


def test_count_uses_every_core_unless_nodes_are_limited(run, monkeypatch):
    def noting(jobs, scheduler):
        opened.append(jobs)
        return open_executor(jobs, scheduler)

    opened = []
    monkeypatch.setattr("backtrack.cli.run.cores", lambda: 3)
    monkeypatch.setattr("backtrack.cli.run.open_executor", noting)
    assert run("queens 10 --count")[1] == "724 solutions\n"
    assert json.loads(run("queens 14 --count --node-limit 999 --json")[1])["nodes"] == 999
    assert opened == [3]


def test_dash_reads_standard_input_itself(run, monkeypatch):
    for text, answer in ("A-B\nB-C\nC-A", "3 colours"), ("", "standard input: there is no graph"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
        assert answer in "".join(run("colour -")[1:])


def test_maze_that_is_blocked_at_both_ends_suggests_the_other_digit(run):
    assert "add --free 0" in run("maze zeros.txt")[1]


def test_small_knight_s_board_shows_backtracking(run):
    shown = run("knight 5 --animate")[1]
    assert shown.count(": promising") > 2 * 25
    assert "node 145: solved" in shown


def test_loading_tree_shows_loads_and_bounds(run):
    run(f"{SHIPS} 15 3 --tree out.svg")
    labels = [list(node.itertext()) for node in ElementTree.parse("out.svg").iterfind("{*}g")]
    assert labels[2:4] == [
        ["35 → ship 1", "loads 57, 0", "bound 60"],
        ["24 → ship 1", "loads 81, 0", "too heavy", "×"],
    ]
