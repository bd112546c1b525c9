"""The box's picture: pieces are found in it, and what cannot be one is refused by name."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image

import polypuzzle
from polypuzzle import InputError
from polypuzzle.model import Place
from polypuzzle.report.assembly import assemble
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict.told import in_picture
from tests import begun

NODES = 2000


@pytest.fixture(scope="module")
def scattered(tmp_path_factory):
    """Nine pieces of 48, few of them neighbours, and a tenth from another puzzle."""
    folder, table = tmp_path_factory.mktemp("scattered"), begun.Table(48)
    pieces = [piece for piece in table.pieces if table.is_inside(piece.id)][:9]
    other = begun.Table(48, seed=5)
    photos = (
        table.shoot(folder / "pieces.jpg", pieces),
        other.shoot(folder / "stray.jpg", other.pieces[:1]),
    )
    table.shown |= other.shown
    box = begun.box(table.art, folder / "box.jpg")
    puzzle = polypuzzle.load(*photos, box, picture=box)
    return table, polypuzzle.solve(puzzle, node_limit=NODES, jobs=1)


def test_pieces_with_no_neighbour_go_to_their_places_and_a_stray_to_none(scattered):
    table, result = scattered
    assert (result.status, result.unplaced) == ("partial", ("stray",))
    assert len(result.groups) == 1 and polypuzzle.verify(result).ok
    assert table.worst_miss(result) < 0.15


def test_the_picture_is_found_within_its_border_and_drawn_faintly(scattered):
    _, result = scattered
    left, top, right, bottom = result.puzzle.reference.bounds
    assert (right - left) / (bottom - top) == pytest.approx(4 / 3, rel=0.06)
    plan = assemble(result)
    faint = plan.solution.ground.pixels
    assert faint.min() > 170 and faint[len(faint) // 3].std() > 2
    assert "It starts group" not in polypuzzle.report.render(result, ".html").decode()


def test_places_are_kept_in_json_and_a_search_goes_on_from_them(scattered, tmp_path):
    _, result = scattered
    polypuzzle.save(result, tmp_path / "result.json")
    saved = polypuzzle.load_result(tmp_path / "result.json")
    assert saved.puzzle.reference == result.puzzle.reference
    fewer = polypuzzle.load(tmp_path / "result.json", drop=["1"])
    assert len(polypuzzle.solve(fewer, start=saved, node_limit=1, jobs=1).placements) == 8


def test_where_a_piece_goes_is_its_place_in_the_picture(scattered):
    _, result = scattered
    best, placed = polypuzzle.ask(result).where("1")[0], result.placements[0]
    here, there = (each.polygon(result.puzzle.shapes["1"]) for each in (best.placement, placed))
    assert best.beside is None and best.probability > 0.99 and (here & there).area > 0.9 * here.area


def test_another_puzzles_box_is_named_as_wrong(scattered, tmp_path):
    photo, wrong = scattered[1].puzzle.pictures[0].path, tmp_path / "wrong.png"
    Image.fromarray(begun.artwork(1, (200, 150))).save(wrong)
    with pytest.raises(InputError, match=r"wrong\.png: the pieces are not found in"):
        polypuzzle.load(photo, picture=wrong)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("samples/tiles.png --picture none.jpg", "none.jpg: No such file"),
        ("samples/tiles.png --picture samples/tangram.json", "tangram.json: the finished picture"),
        ("samples/tiles.png --picture samples/tiles.png", "Add those of the pieces"),
        ("samples/tangram.json --picture samples/tiles.png", "no piece is from a scan or a photo"),
        ("samples/tangram.json --picture samples/tiles.png --report samples/tiles.png", "an input"),
    ],
)
def test_a_picture_that_cannot_serve_is_refused(polypuzzle_command, line, said):
    printed = polypuzzle_command(f"solve {line}")
    assert printed.status == 2 and said in printed.err


def test_cut_out_fragments_however_small_or_tightly_trimmed_are_put_on_an_old_photograph(tmp_path):
    art, paths = begun.artwork(2, (240, 180)), []
    y, x = np.mgrid[:180, :240]
    middles = [(50, 50, 30), (130, 60, 26), (190, 120, 34), (80, 130, 28), (130, 150, 6)]
    for number, (across, down, radius) in enumerate(middles):
        away = x - across + 1j * (y - down)
        is_in = abs(away) < radius * (1 + 0.15 * np.sin(3 * np.angle(away) + number))
        cut = Image.fromarray(np.dstack([art, is_in * np.uint8(255)]))
        paths.append(tmp_path / f"{number}.png")
        cut.crop(cut.getbbox()).rotate(90 * number, expand=True).save(paths[-1])
    Image.fromarray(art // 4 * 3 + 40).save(tmp_path / "old.jpg")
    puzzle = polypuzzle.load(*paths, picture=tmp_path / "old.jpg")
    result = polypuzzle.solve(replace(puzzle, flips=False), node_limit=1, jobs=1)
    assert len(puzzle.pieces) == 5 and len(result.placements) >= 4
    for each in result.placements:
        middle = shapely.get_coordinates(each.polygon(result.puzzle.shapes[each.piece]).centroid)
        assert puzzle.reference.camera.pixels(middle)[0] == pytest.approx(
            middles[int(each.piece)][:2], abs=4
        )


def test_a_barely_sure_joint_does_not_place_a_piece_that_the_picture_has_elsewhere(scattered):
    puzzle = scattered[1].puzzle
    elsewhere = Place("stray", 0.0, puzzle.reference.bounds[:2], 0.5)
    places = (*(each for each in puzzle.reference.places if each.piece == "1"), elsewhere)
    instance = Instance(replace(puzzle, reference=replace(puzzle.reference, places=places)))
    pair = [Pose(0, False, 1, 0j), Pose(9, False, 1, 2j * instance.piece_size)]
    placed = [len(in_picture(instance, [pair], {(0, 9): p})[0]) for p in (0.993, 0.99999)]
    assert placed == [1, 2]
