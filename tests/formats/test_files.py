import gzip
import subprocess
import sys

import pytest

from polypuzzle.files import refuse_overwrite, write_whole
from polypuzzle.model import InputError
from tests.formats.drawn import refusal

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and links")

# Past the size limit a write fails as on a full disk or, if the signal is let through, kills.
WRITE_PAST_LIMIT = """
import resource, signal, sys
from polypuzzle.formats import write_puzzle
from polypuzzle.generate import generate
puzzle = generate(10).puzzle
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
write_puzzle(puzzle, sys.argv[1])
"""


def write_past_limit(path, handler):
    path.write_text("the good file")
    command = [sys.executable, "-B", "-c", WRITE_PAST_LIMIT, path, handler]
    return subprocess.run(command, capture_output=True, text=True)


@posix
def test_a_full_disk_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    run = write_past_limit(tmp_path / "a.json", "SIG_IGN")
    assert "InputError" in run.stderr
    assert "a.json: cannot be written" in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the good file"]


@posix
def test_a_run_killed_while_writing_keeps_the_old_file(tmp_path):
    assert write_past_limit(tmp_path / "a.json", "SIG_DFL").returncode < 0
    assert (tmp_path / "a.json").read_text() == "the good file"


def test_a_file_of_another_kind_is_told_which_kinds_are_read(tmp_path):
    packed = gzip.compress(bytes(range(256)), mtime=0)
    assert "a drawing (SVG, DXF, PDF)" in refusal(tmp_path, "a.svgz", packed)
    assert "not a text file" in refusal(tmp_path, "a.txt", packed)


def test_a_missing_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"a\.json: cannot be written"):
        write_whole(tmp_path / "none" / "a.json", b"")


@posix
def test_no_output_may_be_an_input_under_any_name(tmp_path):
    scan = tmp_path / "scan.png"
    scan.touch()
    (tmp_path / "soft.png").symlink_to(scan)
    (tmp_path / "hard.png").hardlink_to(scan)
    for name in ("./scan.png", "soft.png", "hard.png"):
        with pytest.raises(InputError, match="also an input"):
            refuse_overwrite([f"{tmp_path}/{name}"], [scan])
    with pytest.raises(InputError, match="another output"):
        refuse_overwrite([tmp_path / "new", f"{tmp_path}/./new"], [scan])
    refuse_overwrite([tmp_path / "new", None, "-", "-"], [scan])
