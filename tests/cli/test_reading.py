"""The options that say how to read files, what to tell, and how to cut."""

import json
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

import polypuzzle
from polypuzzle.generate import render_scan
from polypuzzle.model import Picture, Ruling


def test_drop_leaves_pieces_out_and_keeps_the_others_numbers(polypuzzle_command):
    run = polypuzzle_command(
        "solve samples/counted.txt --drop 2,5 --drop 6 --json - --time-limit 1"
    )
    assert [piece["id"] for piece in json.loads(run.out)["puzzle"]["pieces"]] == ["1", "3", "4"]
    run = polypuzzle_command("solve samples/counted.txt --drop 9")
    assert run.status == 2 and "counted.txt: there is no piece '9' to drop" in run.err


def test_verbose_lists_the_methods_and_leaves_the_json_alone(polypuzzle_command):
    run = polypuzzle_command("solve samples/tangram.json --verbose --json -")
    assert json.loads(run.out)["status"] == "solved"
    assert "Wins" in run.err
    assert "Wins" not in polypuzzle_command("solve samples/tangram.json").err


def test_drop_takes_a_piece_out_of_its_picture_too(workplace):
    render_scan(polypuzzle.generate(4, size=(80, 60)).puzzle, part="pieces", dpi=100).save(
        "scan.png"
    )
    puzzle = polypuzzle.load("scan.png", need_frame=False, drop=2)
    assert list(puzzle.shapes) == list(puzzle.pictures[0].pieces) == ["1", "3", "4"]


def test_a_picture_named_as_the_frame_replaces_a_files_own(workplace):
    card = Image.new("RGB", (1000, 600), "white")
    ImageDraw.Draw(card).polygon([(100, 500), (900, 500), (500, 100)], "black")
    card.save("card.png")
    puzzle = polypuzzle.load("samples/tangram.json", frame="card.png")
    assert ([len(opening.outline) for opening in puzzle.frame], len(puzzle.pieces)) == ([3], 7)


def test_a_drawing_named_as_the_frame_replaces_a_pictures_own(workplace):
    polypuzzle.save(polypuzzle.generate(4, size=(80, 60)).puzzle, "scan.png")
    polypuzzle.save(polypuzzle.generate(4, size=(96, 50)).puzzle, "other.json")
    [opening] = polypuzzle.load("scan.png", frame="other.json").frame
    assert opening.polygon.length == pytest.approx(292)


def test_a_file_named_as_the_frame_says_nothing_of_its_own_pieces(workplace):
    old = polypuzzle.generate(4).puzzle.ruled(Ruling(("1", "2"), False))
    seen = Picture("old.png", 0, (999, 999), {"1": old.shapes["1"].outline})
    polypuzzle.save(replace(old, pictures=(seen,)), "old.json")
    puzzle = polypuzzle.load("samples/tangram.json", frame="old.json")
    assert (puzzle.frame, len(puzzle.pieces), puzzle.rulings) == (old.frame, 7, ())
    assert [picture.pieces for picture in puzzle.pictures] == [{}]


def test_a_cut_file_of_unknown_size_warns_until_its_unit_is_named(polypuzzle_command):
    polypuzzle_command("solve samples/counted.txt --json result.json")
    assert "Warning: a.dxf: " in polypuzzle_command("report result.json -o a.dxf").err
    assert polypuzzle_command("report result.json -o a.dxf --unit cm").err == ""
    assert polypuzzle.load("a.dxf").frame[0].polygon.length == pytest.approx(8400)


def test_a_gift_is_cut_and_solved_again(polypuzzle_command):
    gift = "--beam 0.2 --numbers --base --border 15"
    assert polypuzzle_command(f"generate --pieces 6 --no-rate -o gift.pdf {gift}").status == 0
    run = polypuzzle_command("solve gift.pdf")
    assert run.status == 0 and "6 of 6" in run.out
    assert "Warning: gift.pdf: took" in run.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate -o a.json --numbers", "are for cut files"),
        ("generate -o a.svg --beam 20", "the beam must be"),
        ("generate -o a.svg --border 0", "the border must be"),
        ("solve samples/counted.txt --unit furlong", "there is no unit 'furlong'"),
        ("solve samples/cut-file.svg --cut blue", "The colours are red"),
        ("solve samples/scan-pieces.jpg --cut red", "do not apply to pictures"),
    ],
)
def test_options_that_cannot_be_followed_are_refused(polypuzzle_command, line, cause):
    run = polypuzzle_command(line)
    assert run.status == 2 and cause in run.err
