"""What shows only in a process of its own: imports, pipes and signals."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from shapely import box

import polypuzzle
from polypuzzle.model import Piece, Puzzle, Shape

COMMAND = [sys.executable, "-m", "polypuzzle"]
# The same, with no long wait for its first line of progress.
EAGER = "from polypuzzle.cli import console, main; console.LOG_SECONDS = 0.3; main()"
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
PATIENCE = 30  # seconds; far less than the work that is interrupted would take

pytestmark = pytest.mark.usefixtures("workplace")


@pytest.fixture
def start():
    started = []

    def start(line, command=COMMAND, **how):
        # A test run in the background hands down a Ctrl-C that is ignored.
        how["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen([*command, *line.split()], **PIPES | how))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def endless(workplace):
    """A folder with a puzzle that no search finishes: dominoes, on a board less two corners."""
    board = box(0, 0, 24, 24) - box(0, 0, 1, 1) - box(23, 23, 24, 24)
    dominoes = tuple(Piece(str(n), Shape.of(box(0, 0, 2, 1))) for n in range(287))
    Path("d").mkdir()
    polypuzzle.save(Puzzle((Shape.of(board),), dominoes), "d/p.json")


def test_version(start):
    assert start("--version").communicate() == (f"polypuzzle {polypuzzle.__version__}\n", "")


@pytest.mark.parametrize(
    ("line", "unused"),
    [
        ("solve --help", {"numpy", "shapely", "numba"}),
        ("solve samples/tangram.json", {"cv2", "matplotlib", "PIL", "ezdxf", "jinja2", "dask"}),
    ],
)
def test_small_jobs_import_little(start, line, unused):
    _, log = start(line, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    imported = {entry.split("|")[-1].strip() for entry in log.splitlines()}
    assert "typer" in imported and not unused & imported


@pytest.mark.parametrize(
    "line", ["solve samples/tangram.json --json r.json", "generate -o - --no-rate"]
)
def test_a_closed_pipe_is_no_error(start, line):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(line, stdout=writer)
    os.close(writer)
    assert "rror" not in process.communicate()[1] and process.returncode == 0
    assert Path("r.json").exists() == ("r.json" in line)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line(start):
    with open("/dev/full", "w") as full:
        process = start("generate -o - --no-rate", stdout=full)
    assert process.communicate()[1] == "<stdout>: No space left on device.\n"
    assert process.returncode == 2


def test_an_id_that_the_terminal_cannot_show_is_escaped(start, make_result):
    polypuzzle.save(make_result("駒"), "r.json")
    out, _ = start("report r.json", env=os.environ | {"PYTHONIOENCODING": "ascii"}).communicate()
    assert "\\u99d2" in out


def test_ctrl_c_while_compiling(start, workplace):
    process = start("solve samples/tangram.json", env=os.environ | {"NUMBA_CACHE_DIR": "empty"})
    assert process.stderr.readline().startswith("Compiling")
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=PATIENCE) == ("", "")
    assert process.returncode == -signal.SIGINT


@pytest.mark.usefixtures("endless")
def test_ctrl_c_gives_the_best_so_far(start):
    line = "solve d/p.json --json r.json --time-limit 200"
    process = start(line, [sys.executable, "-c", EAGER], stdout=subprocess.DEVNULL)
    assert any("pieces placed" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=PATIENCE)
    result = polypuzzle.load_result("r.json")
    assert (process.returncode, result.status) == (1, "partial") and "Traceback" not in err


@pytest.mark.usefixtures("endless")
def test_ctrl_c_keeps_the_rows_of_a_bench(start):
    polypuzzle.save(polypuzzle.generate(3).puzzle, "d/a.json")
    process = start("bench d --csv t.csv --time-limit 200")
    assert any("a.json" in line for line in process.stdout)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130 and "1 not run" in out and "Traceback" not in err
    assert "a.json,3,3,solved" in Path("t.csv").read_text()


def test_an_unreachable_scheduler_is_one_line(start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        process = start(f"solve samples/tangram.json --scheduler {address}")
        _, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err.count("\n")) == (2, 1)
    assert err.startswith(f"{address}: no Dask scheduler answers")
