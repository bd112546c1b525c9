import doctest
import inspect
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

import polypuzzle
from polypuzzle.generate import render_scan


def four_loose_pieces(seed):
    return replace(polypuzzle.generate(4, seed=seed, size=(60, 45)).puzzle, frame=())


@pytest.mark.parametrize(
    "first", ["import polypuzzle.verify, polypuzzle.generate.cutters", "polypuzzle.generate(2)"]
)
def test_modules_never_hide_the_calls_of_the_same_name(first):
    code = f"import polypuzzle; {first}\nfrom polypuzzle import *\nassert verify(generate(3)).ok"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_load_solve_verify_save(workplace):
    result = polypuzzle.solve(polypuzzle.load("samples/tangram.json"))
    assert result.status == "solved" and polypuzzle.verify(result).ok
    polypuzzle.save(result, "result.json")
    assert polypuzzle.load_result("result.json").placements == result.placements


def test_a_file_named_twice_is_read_once(workplace):
    name = "samples/tangram.json"
    assert len(polypuzzle.load(name, f"./{name}").pieces) == 7


def test_a_copy_under_another_name_is_read_again_and_named(workplace):
    polypuzzle.save(replace(polypuzzle.generate(4).puzzle, frame=()), "a.json")
    shutil.copy("a.json", "a (1).json")
    with pytest.warns(polypuzzle.DoubtWarning, match=r"a \(1\).json: it is a copy of a.json"):
        assert len(polypuzzle.load("a.json", "a (1).json", need_frame=False).pieces) == 8


@pytest.mark.parametrize(
    ("files", "firsts"),
    [
        ("a.png b.png c.json", ["1", "5", "c:1"]),
        ("c.json a.png d.svg b.png", ["1", "5", "d:1", "9"]),
        ("d.svg c.json again/c.json", ["1", "c:1", "c2:1"]),
    ],
)
def test_a_further_file_renames_no_earlier_piece(workplace, files, firsts):
    (workplace / "again").mkdir()
    for seed, name in enumerate(files := files.split()):
        polypuzzle.save(four_loose_pieces(seed), name)
    earlier = {}
    for count, first in enumerate(firsts, 1):
        shapes = polypuzzle.load(*files[:count], need_frame=False).shapes
        assert earlier.items() <= shapes.items()
        assert (min(shapes.keys() - earlier.keys(), key=lambda n: (len(n), n)), len(shapes)) == (
            first,
            4 * count,
        )
        earlier = shapes


def test_a_scan_beside_loose_pieces_holds_more_pieces(workplace):
    for seed, name in enumerate(["a.json", "b.png"]):
        polypuzzle.save(four_loose_pieces(seed), name)
    puzzle = polypuzzle.load("a.json", "b.png")
    assert (puzzle.frame, list(puzzle.shapes)) == ((), list("12345678"))


def test_pieces_without_a_frame_are_refused_only_if_one_is_needed(workplace):
    polypuzzle.save(replace(polypuzzle.generate(5).puzzle, frame=()), "shards.json")
    with pytest.raises(polypuzzle.InputError, match=r"shards.json: found 5 pieces but no frame"):
        polypuzzle.load("shards.json", need_frame=True)
    assert len(polypuzzle.load("shards.json").pieces) == 5


@pytest.mark.parametrize("dpi_known", [True, False])
def test_frame_from_a_drawing_and_pieces_from_a_picture(workplace, dpi_known):
    puzzle = polypuzzle.generate(6, seed=1, size=(80, 60)).puzzle
    polypuzzle.save(replace(puzzle, pieces=()), "frame.dxf")
    scan = render_scan(puzzle, part="pieces")
    scan.save("pieces.png") if dpi_known else Image.fromarray(scan.pixels).save("pieces.png")
    mixed = polypuzzle.load("frame.dxf", "pieces.png")
    assert (mixed.scale_known, mixed.unit) == (dpi_known, "mm" if dpi_known else "px")
    assert polypuzzle.solve(mixed, time_limit=20).status == "solved"


def test_screenshot_s_dpi_is_dropped_when_a_drawn_frame_belies_it(workplace):
    puzzle = polypuzzle.generate(6, "cuts", 1, size=(120, 90)).puzzle
    polypuzzle.save(replace(puzzle, pieces=()), "frame.json")
    Image.fromarray(render_scan(replace(puzzle, frame=()), dpi=110).pixels).save(
        "shot.png", dpi=(144, 144)
    )
    mixed = polypuzzle.load("shot.png", frame="frame.json")
    assert not mixed.scale_known
    assert polypuzzle.solve(mixed).status == "solved"


def test_silhouette_in_a_picture_and_pieces_from_a_file(workplace):
    pieces = json.loads((workplace / "samples/tangram.json").read_text())["pieces"]
    (workplace / "pieces.json").write_text(json.dumps({"pieces": pieces}))
    card = Image.new("RGB", (1000, 600), "white")
    ImageDraw.Draw(card).polygon([(100, 500), (900, 500), (500, 100)], "black")
    card.save("card.png")
    puzzle = polypuzzle.load("pieces.json", "card.png")
    assert (len(puzzle.frame), len(puzzle.pieces), puzzle.scale_known) == (1, 7, False)
    assert polypuzzle.solve(puzzle, time_limit=20).status == "solved"


def test_a_silhouette_at_a_scale_of_its_own_may_have_many_parts(workplace):
    polypuzzle.save(replace(polypuzzle.generate(8).puzzle, frame=()), "pieces.json")
    card = Image.new("RGB", (1000, 300), "white")
    for x in range(50, 900, 230):
        ImageDraw.Draw(card).polygon([(x, 250), (x + 200, 250), (x, 50)], "black")
    card.save("card.png")
    puzzle = polypuzzle.load("pieces.json", "card.png")
    assert (len(puzzle.frame), len(puzzle.pieces)) == (4, 8)


def test_pieces_at_unrelated_scales_are_refused(workplace):
    Image.fromarray(render_scan(four_loose_pieces(0)).pixels).save("p.png")
    with pytest.raises(polypuzzle.InputError, match=r"p\.png: nothing ties"):
        polypuzzle.load("samples/tangram.json", "p.png")


def test_a_doubt_is_a_warning(cropped):
    with pytest.warns(polypuzzle.DoubtWarning, match="cropped.png.*cut off"):
        polypuzzle.load(cropped, need_frame=False)


def test_ties_make_a_puzzle_harder():
    easy = polypuzzle.difficulty(polypuzzle.generate(12, "cuts", frame="random").puzzle)
    hard = polypuzzle.difficulty(polypuzzle.generate("pentominoes").puzzle)
    assert (easy.level, easy.solved) == ("easy", True)
    assert hard.level != "easy" and hard.nodes > easy.nodes


def test_unknown_extension_is_refused(tmp_path):
    with pytest.raises(polypuzzle.InputError, match=r"x\.doc: cannot write"):
        polypuzzle.save(polypuzzle.generate(3), tmp_path / "x.doc")
    assert not list(tmp_path.iterdir())


def test_every_call_has_an_example_that_runs(workplace):
    public = [getattr(polypuzzle, name) for name in polypuzzle.__all__]
    assert all(">>>" in each.__doc__ for each in public if inspect.isfunction(each))
    assert doctest.testmod(sys.modules["polypuzzle.api"]).failed == 0
