import re

import numpy as np
import pytest
import shapely

from polypuzzle.vision import extract
from polypuzzle.vision.overlay import DOUBT
from tests.vision.drawing import BLACK, WHITE, WOOD, Table, framed, misfit

BLOCK = shapely.box(100, 100, 260, 240)
BESIDE = shapely.Polygon([(260, 140), (400, 160), (380, 300), (260, 290)])
OTHERS = [shapely.box(500, 100, 640, 220), shapely.Polygon([(500, 300), (680, 320), (560, 450)])]


def read(table, tmp_path):
    return extract([table.lay(*OTHERS).save(tmp_path / "a.png")], need_frame=False)


def new_table(colour=WHITE):
    return Table((750, 520), colour)


@pytest.mark.parametrize(
    "second",
    [
        shapely.Polygon([(259, 239), (400, 260), (330, 380)]),  # corner to corner
        shapely.Polygon([(259, 170), (400, 110), (390, 250)]),  # corner to edge
    ],
)
def test_pieces_that_touch_at_a_point_are_split(tmp_path, second):
    found = read(new_table().lay(BLOCK, second), tmp_path)
    assert misfit(found.puzzle.pieces, [BLOCK, second, *OTHERS], scale=1) < 1.5
    assert not found.doubts


@pytest.mark.parametrize("background", [WHITE, BLACK])
def test_pieces_are_split_along_a_seam(tmp_path, background):
    seam = shapely.box(259.4, 140, 260.6, 240)
    table = new_table(background).lay(BLOCK, BESIDE).lay(seam, colour=(70, 50, 30))
    found = read(table, tmp_path)
    assert misfit(found.puzzle.pieces, [BLOCK, BESIDE, *OTHERS], scale=1) < 1.5
    assert not found.doubts


def test_pieces_of_two_colours_are_split(tmp_path):
    table = new_table().lay(BLOCK, colour=(200, 40, 40)).lay(BESIDE, colour=(40, 70, 190))
    assert misfit(read(table, tmp_path).puzzle.pieces, [BLOCK, BESIDE, *OTHERS], scale=1) < 1.5


def test_piece_with_a_narrow_waist_stays_whole(tmp_path):
    corners = [(100, 100), (260, 100), (186, 200), (260, 300), (100, 300), (174, 200)]
    found = read(new_table().lay(shapely.Polygon(corners)), tmp_path)
    assert misfit(found.puzzle.pieces, [shapely.Polygon(corners), *OTHERS], scale=1) < 1


def test_squares_engraved_on_every_piece_are_no_seams(tmp_path):
    table, pieces = Table((900, 300)), []
    for x in range(30, 860, 140):
        squares = [
            shapely.box(x + a, b, x + a + 55, b + 55) for a, b in [(0, 90), (55, 90), (0, 145)]
        ]
        pieces.append(shapely.union_all(squares))
        lines = shapely.union_all(shapely.boundary(squares)).buffer(0.8) & pieces[-1].buffer(-1)
        table.lay(pieces[-1]).lay(lines, colour=(125, 80, 35))
    found = extract([table.save(tmp_path / "a.png")], need_frame=False)
    assert misfit(found.puzzle.pieces, pieces, scale=1) < 1


@pytest.mark.parametrize("border", [40, 90])  # the wider frame runs off the picture
def test_piece_that_touches_the_frame_from_inside_is_split_off(tmp_path, border):
    opening = shapely.box(0, 0, 300, 380)
    piece = shapely.Polygon([(79, 250), (220, 180), (210, 330)])
    found = read(
        new_table().lay(framed(opening, 80 - border, 80 - border, border), piece), tmp_path
    )
    assert misfit(found.puzzle.pieces, [piece, *OTHERS], scale=1) < 1.5
    assert misfit(found.puzzle.frame, [opening], scale=1) < 1


def test_piece_that_lacks_only_a_tip_is_kept_whole(tmp_path):
    pieces = [
        shapely.Polygon([(x + 80, 520 + lacking), (x, 380), (x + 180, 390)])
        for x, lacking in ((40, 0), (270, 4), (720, 12))
    ]
    found = read(Table((950, 520)).lay(BLOCK, *pieces), tmp_path)
    assert misfit(found.puzzle.pieces, [BLOCK, *pieces, *OTHERS], scale=1) < 1
    assert not found.doubts


def test_cut_off_piece_of_another_colour_is_named(tmp_path):
    table = new_table().lay(BLOCK).lay(shapely.box(150, 420, 290, 560), colour=(200, 40, 40))
    (doubt,) = read(table, tmp_path).doubts
    assert "is cut off" in doubt.message


def test_flat_tip_of_a_cut_off_piece_is_a_doubt(tmp_path):
    tip = shapely.Polygon([(200, 470), (320, 540), (80, 540)])
    (doubt,) = read(new_table().lay(BLOCK, tip), tmp_path).doubts
    assert "is cut off" in doubt.message


@pytest.mark.parametrize("background", [WHITE, BLACK])
def test_cut_off_piece_is_left_out_named_and_marked(tmp_path, background):
    table = new_table(background).lay(BLOCK, shapely.box(150, 420, 290, 560), colour=WOOD)
    found = read(table, tmp_path)
    assert len(found.puzzle.pieces) == 3
    (doubt,) = found.doubts
    assert re.search(r"a\.png: the piece at \(220, 4[67]\d\) is cut off", doubt.message)
    rows, columns = np.nonzero((found.overlay() == DOUBT).all(axis=2))
    assert (rows.min(), columns.min(), columns.max()) == pytest.approx((420, 150, 290), abs=4)
