import errno
import os

import pytest

from backtrack import InputError
from backtrack.files import read_text, write_whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["Zürich: Genève\n", "× A ×", "A 3×4 “x” 20°\n", "#.#\n", ""])
def test_text_reads_the_same_in_any_usual_encoding(tmp_path, text, encoding):
    (tmp_path / "in.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "in.txt") == text


def test_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: cannot be read"):
        read_text(tmp_path / "absent.txt")


def test_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "out.svg").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"out\.svg: cannot be written: No space"):
        write_whole(tmp_path / "out.svg", b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.svg", "old")]


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write_whole(link, b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)
