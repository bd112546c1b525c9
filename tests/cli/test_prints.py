import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import polypuzzle


@pytest.fixture
def painting(workplace):
    noise = np.random.default_rng(0).normal(size=(120, 160, 3))
    layers = (ndimage.gaussian_filter(noise, (blur, blur, 0)) * blur for blur in (2, 6, 18))
    pixels = (128 + 80 * sum(layers)).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save("painting.png")
    return pixels


def shuffle(pixels, columns, rows, quarters):
    lot = np.random.default_rng(1)
    tiles = [tile for band in np.vsplit(pixels, rows) for tile in np.hsplit(band, columns)]
    tiles = [np.rot90(tiles[n], lot.choice(quarters)) for n in lot.permutation(len(tiles))]
    bands = [np.hstack(tiles[first : first + columns]) for first in range(0, len(tiles), columns)]
    Image.fromarray(np.vstack(bands)).save("tiles.png")


def turns_of(path):
    pixels = np.asarray(Image.open(path))
    return [np.rot90(pixels, quarters) for quarters in range(4)]


@pytest.mark.parametrize(("columns", "rows", "quarters"), [(8, 6, range(4)), (4, 6, (0, 2))])
def test_tiles_come_back_pixel_for_pixel(polypuzzle_command, painting, columns, rows, quarters):
    shuffle(painting, columns, rows, quarters)
    done = polypuzzle_command(f"solve tiles.png --tiles {columns}x{rows} --finished out.png")
    assert done.status == 0
    opaque = np.dstack([painting, np.full(painting.shape[:2], 255)])
    assert any(np.array_equal(each, opaque) for each in turns_of("out.png"))


def test_oblongs_that_would_fill_the_frame_either_way_round_lie_true(painting):
    shuffle(painting, 4, 6, (0, 2))
    result = polypuzzle.solve(polypuzzle.load("tiles.png", tiles=(4, 6)), node_limit=2000)
    assert (result.status, result.method) == ("solved", "grid")
    assert max(result.gap, result.overlap) < 1e-6


def test_unturned_tiles_stay_upright_and_the_user_may_turn_them(polypuzzle_command, painting):
    shuffle(painting, 4, 3, (0,))
    polypuzzle_command("extract tiles.png --tiles 4x3 -o tiles.json")
    assert polypuzzle_command("solve tiles.json --json result.json").status == 0
    assert polypuzzle_command("report result.json --finished out.png --turn 90").status == 0
    assert np.array_equal(turns_of("out.png")[1][..., :3], painting)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("solve painting.png --tiles 28", "as in 27x20"),
        ("solve painting.png --tiles 40x40", "painting.png: 40x40 tiles would be only 4 × 3"),
        ("solve painting.png --tiles 0x3", "between 2 and 5,000"),
        ("solve painting.png samples/tangram.json --tiles 4x3", "one picture"),
        ("solve samples/tangram.json --finished out.png", "no piece is from a picture"),
        ("solve samples/tangram.json --finished painting.png", "another picture"),
        ("solve painting.png --tiles 4x3 --finished out.jpg", "End it in .png"),
        ("solve painting.png --tiles 4x3 --finished out.png --turn 45", "quarters"),
        ("solve painting.png --tiles 4x3 --turn 90", "--finished"),
    ],
)
def test_what_cannot_work_is_refused(polypuzzle_command, painting, line, said):
    done = polypuzzle_command(line)
    assert done.status == 2 and said in " ".join(done.err.replace("│", " ").split())


def test_tiles_of_pure_noise_are_not_shown_in_any_place(polypuzzle_command, workplace):
    Image.fromarray(np.random.default_rng(0).integers(256, size=(90, 120, 3), dtype="u1")).save(
        "noise.png"
    )
    done = polypuzzle_command("solve noise.png --tiles 4x3 --node-limit 4000 --json -")
    assert (done.status, json.loads(done.out)["placements"]) == (1, [])


def test_a_guess_places_the_blank_tiles_too(polypuzzle_command, painting):
    Image.fromarray(np.pad(painting[:38, :38], ((21, 21), (41, 41), (0, 0)))).save("logo.png")
    done = polypuzzle_command("solve logo.png --tiles 6x4 --guess --node-limit 3000 --json -")
    assert len(json.loads(done.out)["placements"]) == 24


def test_pixels_that_no_tile_has_are_told_of(polypuzzle_command, painting):
    assert "1 on the right" in polypuzzle_command("extract painting.png --tiles 3x3").err


@pytest.mark.parametrize("path", ["meadow.png", "samples/painting.jpg"])
def test_a_scanned_tangram_shows_its_picture_again(polypuzzle_command, painting, path):
    Image.fromarray(painting // 2 + np.uint8([60, 120, 0])).save("meadow.png")
    square = Image.open(path).convert("RGB").resize((600, 600))
    square.save("square.png")
    polypuzzle_command(
        "generate --classic tangram --picture square.png --dpi 100 --no-rate -o scan.png"
    )
    assert polypuzzle_command("solve scan.png --finished out.png").status == 0
    Image.open("out.png").resize((120, 120), Image.BOX).convert("RGB").save("small.png")
    wanted = np.ravel(square.resize((120, 120), Image.BOX))
    errors = sorted(abs(each.ravel() - wanted.astype(int)).mean() for each in turns_of("small.png"))
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize("look", ["wood", "painted"])
def test_grain_and_plain_paint_are_no_print(polypuzzle_command, look):
    polypuzzle_command(f"generate --classic tangram --look {look} --dpi 100 --no-rate -o scan.png")
    pieces = json.loads(polypuzzle_command("extract scan.png").out)["pieces"]
    assert [set(piece) for piece in pieces] == [{"id", "outline"}] * 7
