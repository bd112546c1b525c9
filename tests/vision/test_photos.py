"""Photos as people take them: on a carpet or a mat, under a lamp, with pieces that touch."""

import cv2
import numpy as np
import pytest
import shapely
import skimage.data
from PIL import Image
from shapely import affinity

from polypuzzle.model import InputError
from polypuzzle.vision import extract, overlay_of, reading
from polypuzzle.vision.overlay import DOUBT
from polypuzzle.vision.segment import network
from tests.vision.drawing import (
    BLACK,
    WOOD,
    Table,
    blotches,
    cut,
    in_rows,
    jigsaw_piece,
    misfit,
    placed,
    strays,
)

SIZE = (640, 420)
PIECE = jigsaw_piece(60)
JIGSAW = [placed(PIECE, x, y) for x in (110, 220, 330, 440) for y in (110, 240)]
GREEN = (40, 110, 60)


def read(table, tmp_path):
    return extract(
        [table.lay_printed(JIGSAW, blotches(0, 60, 250)).save(tmp_path / "a.png")], need_frame=False
    )


def test_pieces_are_found_on_a_carpet(tmp_path):
    table = Table(SIZE, (110, 100, 92))
    pile = cv2.GaussianBlur(table.random.standard_normal(SIZE[::-1], np.float32), (0, 0), 1)
    table.pixels *= 1 + 0.6 * pile[..., None]
    assert strays(read(table, tmp_path), JIGSAW) < 6


def test_a_mat_on_a_desk_is_neither_piece_nor_frame(tmp_path):
    table = Table(SIZE, WOOD, grain=0.04).lay(shapely.box(80, 70, 570, 350), colour=BLACK, grain=0)
    found = read(table, tmp_path)
    assert strays(found, JIGSAW) < 2
    assert not found.puzzle.frame


def test_a_sliver_of_desk_at_the_pictures_edge_takes_no_piece_with_it(tmp_path):
    bottom = int(JIGSAW[-1].bounds[3])
    table = Table((640, bottom + 2), GREEN).lay(shapely.box(0, bottom, 640, 999), colour=WOOD)
    assert len(read(table, tmp_path).puzzle.pieces) == len(JIGSAW)


def test_glare_on_the_table_is_no_piece(tmp_path):
    table, (y, x) = Table(SIZE, GREEN), np.indices(SIZE[::-1])
    glare = 0.7 * np.exp(-((x - 570) ** 2 + (y - 200) ** 2) / 50**2)[..., None]
    table.pixels += np.float32(glare * (255 - table.pixels))
    found = read(table, tmp_path)
    assert strays(found, JIGSAW) < 2
    assert not found.doubts


def test_printed_pieces_whose_knobs_touch_are_parted(tmp_path):
    step = PIECE.bounds[2] - PIECE.bounds[0]
    laid = [placed(PIECE, 60 + n * step, y) for n in range(3) for y in (60, 160)]
    laid += [placed(PIECE, x, 300) for x in range(60, 540, 110)]
    path = Table(SIZE, GREEN).lay_printed(laid, blotches(1, 90, 250)).save(tmp_path / "a.png")
    assert strays(extract([path], need_frame=False), laid) < 4


def test_a_close_up_of_one_piece_is_one_piece_with_its_files_name(tmp_path):
    piece = placed(jigsaw_piece(330), 50, 45)
    path = (
        Table(SIZE, GREEN).lay_printed([piece], blotches(2, 60, 250)).save(tmp_path / "sky 7.jpg")
    )
    found = extract([path], need_frame=False)
    assert strays(found, [piece]) < 0.025 * 330
    assert list(found.puzzle.shapes) == list(found.puzzle.pictures[0].pieces) == ["sky 7"]


def test_a_coin_beside_the_pieces_is_no_frame(tmp_path):
    pieces = in_rows(cut(6, size=(260, 200))[1], right=620)
    table = Table(SIZE).lay(*pieces).lay(shapely.Point(540, 350).buffer(32), colour=(120, 125, 135))
    found = extract([table.save(tmp_path / "a.png")], need_frame=None)
    assert not found.puzzle.frame
    assert misfit(found.puzzle.pieces, pieces, scale=1) < 1
    assert "at (540, 350) is left out" in found.doubts[0].message


def test_transparency_is_the_outline_whatever_the_print(tmp_path):
    piece = placed(jigsaw_piece(200), 0, 0)
    size = np.ceil(piece.bounds[2:]).astype(int)
    squares = np.random.default_rng(0).integers(0, 2, (4, 5, 3), np.uint8) * 255
    image = Image.fromarray(squares).resize(tuple(size), Image.Resampling.NEAREST)
    image.putalpha(
        Table(size, (0, 0, 0)).lay(piece, colour=(255,) * 3, grain=0).image().convert("L")
    )
    image.save(tmp_path / "a.png")
    assert strays(extract([tmp_path / "a.png"], need_frame=False), [piece]) < 4


def test_a_landscape_is_refused_by_name_and_still_has_an_overlay(tmp_path):
    table = Table(SIZE, (90, 150, 225))
    for level, colour in ((170, (105, 110, 135)), (290, (80, 130, 50))):
        ridge = [(x, level + 25 * np.sin(x / 70 + level)) for x in range(0, 661, 20)]
        table.lay(shapely.Polygon([*ridge, (660, 430), (0, 430)]), colour=colour)
    cloud = affinity.scale(shapely.Point(200, 60).buffer(20), 2.5, 1)
    path = table.lay(cloud, colour=(245, 245, 245)).save(tmp_path / "view.jpg")
    with pytest.raises(InputError, match=r"view\.jpg: .*shows no puzzle"):
        extract([path], need_frame=False)
    assert (overlay_of([path]) == DOUBT).all(axis=2).any()


@pytest.mark.parametrize("name", ["astronaut", "rocket"])
def test_a_subject_that_runs_off_an_ordinary_photo_is_no_fragment(tmp_path, name):
    Image.fromarray(getattr(skimage.data, name)()).save(tmp_path / "snap.jpg")
    with pytest.raises(InputError, match=r"snap\.jpg: found no"):
        extract([tmp_path / "snap.jpg"], need_frame=False)


def test_a_jigsaw_is_found_on_a_checked_cloth(tmp_path):
    table, (y, x) = Table(SIZE, (235, 232, 225)), np.indices(SIZE[::-1])
    table.pixels -= np.float32((x // 18 % 2 + y // 18 % 2)[..., None] * (20, 85, 85))
    assert len(read(table, tmp_path).puzzle.pieces) == len(JIGSAW)


def test_a_picture_is_read_again_only_when_it_has_changed(tmp_path, monkeypatch):
    calls, read_scene = [], reading.read_scene
    monkeypatch.setattr(
        reading, "read_scene", lambda *page: calls.append(page) or read_scene(*page)
    )
    path = Table(SIZE).lay(*JIGSAW[:3]).save(tmp_path / "a.png")
    assert extract([path], need_frame=False) == extract([path], need_frame=False)
    assert len(calls) == 1
    Table(SIZE).lay(*JIGSAW[:2]).save(path)
    assert len(extract([path], need_frame=False).puzzle.pieces) == 2


def test_a_large_picture_is_seen_in_bands_as_it_is_whole(monkeypatch):
    table = Table((200, 420), BLACK).lay(*(placed(PIECE, 50, y) for y in (40, 160, 280)))
    pixels = np.asarray(table.image())
    whole = network.predict(pixels, np.array(BLACK))
    monkeypatch.setattr(network, "AT_ONCE", 1)
    assert abs(network.predict(pixels, np.array(BLACK)).face - whole.face).max() < 0.1
    assert whole.face.sum() == pytest.approx(3 * PIECE.area, rel=0.06)


def test_the_weights_are_small_enough_to_ship():
    assert sum(each.stat().st_size for each in network.WEIGHTS.values()) < 5_000_000
