"""What is kept of a puzzle: its record, its archive, and its answer when the pieces change."""

import asyncio
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import shapely

import polypuzzle
from polypuzzle.model import InputError, Picture, Piece
from polypuzzle.review.corrections import replayed
from polypuzzle.review.reading import read_draft
from polypuzzle.web import archive, carrying, display, guard, jobs, record
from polypuzzle.web.record import File, Record
from polypuzzle.web.shelf import Shelf
from polypuzzle.web.sifting import sift
from polypuzzle.web.wording import worded
from polypuzzle.web.worker import Workers
from polypuzzle.web.workspace import Workspace
from tests.review import table

# As a release wrote it. It is never to be edited: a new format gets a file of its own.
FORMAT_1 = Path(__file__).with_name("format-1.json").read_bytes()


def test_a_record_of_format_1_opens_and_all_its_corrections_are_made(tmp_path):
    kept = record.loaded(FORMAT_1)
    assert json.loads(record.dumped(kept)) == json.loads(FORMAT_1) | {"box": None, "rulings": []}
    steps = replayed(read_draft([table.draw(tmp_path / "scan.png")]), kept.corrections)
    assert len(steps) == len(kept.corrections)
    assert len(steps[-1][1].pieces) == 5 and steps[-1][1].cover == pytest.approx(1, abs=0.01)


def test_what_cannot_be_opened_is_listed_and_left_as_it_is(tmp_path):
    contents = {
        "0123456789ab/puzzle.json": b'{"format": 2}',
        "123456789abc/puzzle.json": FORMAT_1[:500],
        "23456789abcd/photo.jpg": b"not ours",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    with Shelf(tmp_path, Workers()) as shelf:
        newer, damaged = sorted(display.listing(shelf), key=lambda each: each["id"])
    assert "Upgrade to open it" in newer["state"] and "damaged" in damaged["state"]
    assert {name: (tmp_path / name).read_bytes() for name in contents} == contents


def zipped(path, files, compression=zipfile.ZIP_DEFLATED, **more):
    with zipfile.ZipFile(path, "w", compression) as file:
        file.writestr("puzzle.json", json.dumps({"format": 1, "files": files}))
        for name, content in more.items():
            file.writestr(f"files/{name}", content)
    return path


def test_an_archive_holds_the_files_in_use_and_no_others(tmp_path):
    kept = replace(record.loaded(FORMAT_1), answer=None)
    for folder in ("files", "opened"):
        (tmp_path / folder).mkdir()
    for name in ("scan.png", "blurred.png"):
        (tmp_path / "files" / name).write_text(name)
    (path := tmp_path / "a.polypuzzle").write_bytes(b"".join(archive.packed(tmp_path, kept)))
    opened = archive.unpack(path, tmp_path / "opened")
    assert (opened.used, opened.corrections) == (kept.used, kept.corrections)
    assert [path.read_text() for path in tmp_path.glob("opened/files/*")] == ["scan.png"]


@pytest.mark.parametrize(
    ("files", "more", "said"),
    [
        ([{"name": "../a"}], {"../a": ""}, "damaged"),
        ([{"name": "a"}], {}, "damaged"),
        ([{"name": "a"}, {"name": "A"}], {"a": "", "A": ""}, "damaged"),
        ([{"name": "a"}], {"a": "", "compression": zipfile.ZIP_BZIP2}, "damaged"),
        ([{"name": "a"}], {"a": bytes(2 * 10**6)}, "past the limit"),
        ([{"name": f"a{n}"} for n in range(201)], {}, "limit of 200 files"),
        ([], {f"{n:60000}": "" for n in range(20)}, "limit of 200 files"),
    ],
    ids=["path", "missing", "twice", "bzip2", "large", "many", "long-contents"],
)
def test_a_wrong_archive_is_refused_before_a_file_is_unpacked(
    tmp_path, monkeypatch, files, more, said
):
    monkeypatch.setattr(guard, "MAX_PUZZLE", 10**6)
    (folder := tmp_path / "opened").mkdir()
    with pytest.raises(InputError, match=said):
        archive.unpack(zipped(tmp_path / "a.zip", files, **more), folder)
    assert {path.name for path in folder.iterdir()} <= {"puzzle.json"}


def test_a_stored_result_opens_no_picture_outside_its_puzzle(tmp_path):
    answer, scan = polypuzzle.generate(3), table.draw(tmp_path / "private.png")
    seen = {
        name: tuple(map(tuple, np.add(shape.outline, 400)))
        for name, shape in answer.puzzle.shapes.items()
    }
    answer = replace(
        answer, puzzle=replace(answer.puzzle, pictures=(Picture(scan, 0, table.SIZE, seen),))
    )
    assert b"data:image" in polypuzzle.report.render(answer, ".html")
    kept = record.loaded(FORMAT_1).answer
    (tmp_path / "puzzle/answers").mkdir(parents=True)
    polypuzzle.save(answer, tmp_path / "puzzle" / kept.path)
    assert b"data:image" not in jobs.guide(None, tmp_path / "puzzle", kept)


def test_pieces_are_known_again_by_their_place_when_their_numbers_have_changed():
    answer = polypuzzle.generate(4)
    shapes = list(answer.puzzle.shapes.values())

    def read(numbered, shift):
        rings = {name: tuple((x + shift, y) for x, y in shapes[n].outline) for name, n in numbered}
        pictures = (
            Picture(f"{shift}/{n}.png", 0, (9, 9), {name: rings[name]}) for name, n in numbered
        )
        pieces = tuple(Piece(name, shapes[n]) for name, n in numbered)
        return replace(answer.puzzle, pieces=pieces, pictures=tuple(pictures))

    old, new = (
        read([*zip("1234", range(4), strict=True)], 0),
        read([("1", 1), ("2", 2), ("3", 3)], 0.5),
    )
    ids = carrying.new_ids(old, new)
    assert ids == {"2": "1", "3": "2", "4": "3"}
    start = carrying.renamed(replace(answer, puzzle=old), ids)
    assert start.status == "partial" and polypuzzle.verify(start).ok and len(start.placements) == 3

    first, *others = start.placements
    shifted = replace(
        first, translation=tuple(shapely.total_bounds(answer.puzzle.frame[0].polygon)[2:] * 2)
    )
    assert carrying.moved(start, replace(start, placements=(shifted, *others))) == {first.piece}


def test_a_search_that_is_cut_short_at_once_keeps_the_answer_so_far(tmp_path):
    whole = polypuzzle.generate(12, "cuts", seed=1, frame="random").puzzle
    lacking, quiet = replace(whole, pieces=whole.pieces[2:]), Mock()
    asked = record.Answer(1, "fill", True, basis="", terms="")
    first, _ = jobs.search(
        quiet, jobs.Question(tmp_path, jobs.Given(lacking, None, ()), (), 60, asked, None)
    )
    again = jobs.Question(
        tmp_path, jobs.Given(lacking, None, ()), (), 1e-9, replace(asked, number=2), first
    )
    second, ids = jobs.search(quiet, again)
    assert len(polypuzzle.load_result(tmp_path / second.path).placements) == len(ids) == 10


def test_an_error_that_names_no_file_costs_only_the_file_that_causes_it():
    async def read(files):
        if File("c") in files:
            raise InputError("The work broke off.")
        return [file.name for file in files]

    draft, problems = asyncio.run(sift(read, list(map(File, "abcde"))))
    assert draft == list("abde") and problems == {"c": "c is left out. The work broke off."}


def test_a_new_photo_is_read_alone_and_shown_before_the_others_are_read(tmp_path):
    calls = []

    class Direct:
        async def run(self, job, paths, *more):
            calls.append(([Path(path).name for path in paths], len(workspace.sheets)))
            return job(None, paths, *more)

    workspace = Workspace(tmp_path / "puzzle", Workers(Direct(), Direct(), Direct()), Record())
    scan = Path(table.draw(tmp_path / "scan.png")).read_bytes()

    async def add():
        for name in ("a.png", "b.png"):
            await workspace.add([(name, io.BytesIO(scan))])
            await workspace.caught_up()

    asyncio.run(add())
    assert calls == [(["a.png"], 0), (["b.png"], 1), (["a.png", "b.png"], 2)]
    assert len(workspace.sheets) == 2


def test_no_message_shows_where_the_puzzles_are_kept(tmp_path):
    for within in ("0123456789ab/answers", ".polypuzzle/scratch/tmp_1/0123456789ab/files"):
        assert worded(f"{tmp_path / within / '1.json'}: gone.", tmp_path) == "1.json: gone."
    assert str(tmp_path) not in worded(FileNotFoundError(2, "Gone", str(tmp_path)), tmp_path)
