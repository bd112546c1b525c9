"""Puzzles that lie assembled in their trays, and trays with lettering on the floor."""

from itertools import combinations

import cv2
import numpy as np
import pytest
import shapely
from shapely import affinity

from polypuzzle.generate import generate, render_scan
from polypuzzle.vision import extract
from tests.vision.drawing import BLACK, WHITE, WOOD, Table, assembled, in_rows, misfit, placed

OPENING, TILES = assembled(size=(480, 400))
PIECES = list(shapely.buffer(TILES, -1, join_style="mitre"))
SIZE = (900, 580)
SEAM = (45, 32, 22)
PAINTS = [(200, 40, 40), (230, 200, 40), (30, 70, 190), (40, 150, 60), (130, 40, 150)]


def tray(table=WHITE, rim=60):
    return Table(SIZE, table).lay(OPENING.buffer(rim, join_style="mitre")).lay(OPENING, colour=SEAM)


def letter(table, *places):
    ink = np.zeros(SIZE[::-1], np.uint8)
    for x, y in places:
        cv2.putText(ink, "MAY", (int(x) - 28, int(y) + 10), 0, 0.9, 255, 2)
    table.pixels[ink > 127] = BLACK
    return table


@pytest.mark.parametrize(("table", "rim"), [(WHITE, 60), (BLACK, 60), (WHITE, 400)])
def test_full_tray_is_split_into_its_frame_and_pieces(tmp_path, table, rim):
    found = extract([tray(table, rim).lay(*PIECES).save(tmp_path / "a.jpg")])
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < 1.5
    assert misfit(found.puzzle.frame, [OPENING], scale=1) < 1
    assert found.puzzle.scale_known
    assert ["read as full" in doubt.message for doubt in found.doubts] == [True]


@pytest.mark.parametrize("rim", [60, 400])
def test_tray_of_painted_pieces_is_split(tmp_path, rim):
    table = tray(rim=rim)
    for index, piece in enumerate(PIECES):
        table.lay(piece, colour=PAINTS[index % len(PAINTS)])
    puzzle = extract([table.save(tmp_path / "a.png")]).puzzle
    assert misfit(puzzle.pieces, PIECES, scale=1) < 2
    assert misfit(puzzle.frame, [OPENING], scale=1) < 4


def test_bare_floor_is_no_piece_and_the_piece_beside_the_tray_is_one(tmp_path):
    out, *rest = sorted(PIECES, key=lambda piece: piece.bounds[2] - piece.bounds[0])
    table = tray(BLACK).lay(*rest, placed(out, 660, 60)).lay(out, colour=WHITE, grain=0)
    letter(table, shapely.maximum_inscribed_circle(out).coords[0])
    found = extract([table.save(tmp_path / "a.png")])
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < 1.5
    (doubt,) = found.doubts
    assert "taken for the tray's floor" in doubt.message
    assert shapely.Polygon(doubt.outline).hausdorff_distance(out) < 2


@pytest.mark.parametrize("count", [1, 2])
def test_floor_that_looks_like_a_piece_is_told_by_the_pieces_beside_the_tray(tmp_path, count):
    pairs = sorted(combinations(TILES, 2), key=lambda two: -(two[0].buffer(1) & two[1]).area)
    floor = shapely.union_all(shapely.buffer(pairs[2][:count], 0.1, join_style="mitre"))
    out = [piece for piece in PIECES if floor.contains(piece)]
    table = Table((1300, 700)).lay(OPENING.buffer(60, join_style="mitre")).lay(OPENING, colour=SEAM)
    table.lay(*(piece for piece in PIECES if piece not in out), *in_rows(out, 680, 40, 1260))
    found = extract([table.lay(floor.buffer(-1.1, join_style="mitre")).save(tmp_path / "a.png")])
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < 1.5
    (doubt,) = found.doubts
    assert "taken for the tray's floor" in doubt.message
    assert shapely.Polygon(doubt.outline).hausdorff_distance(floor) < 5


def test_floor_that_looks_like_a_piece_is_told_by_the_shade_on_it(tmp_path):
    *rest, out = sorted(PIECES, key=lambda piece: piece.area)
    floor, moved = (
        Table(SIZE, (0, 0, 0)).lay(each, colour=(1, 1, 1), grain=0).pixels[..., 0]
        for each in (out, affinity.translate(out, 5, 4))
    )
    shade = floor * cv2.GaussianBlur(1 - moved, (0, 0), 2)
    table = tray().lay(*PIECES).shade(lambda x, y: 1 - 0.45 * shade)
    found = extract([table.save(tmp_path / "a.png")])
    assert misfit(found.puzzle.pieces, rest, scale=1) < 1.5
    assert ["taken for the tray's floor" in doubt.message for doubt in found.doubts] == [True]


@pytest.mark.parametrize(("table", "floor"), [(WHITE, WHITE), (BLACK, WHITE), (WHITE, WOOD)])
def test_lettering_in_an_empty_tray_is_no_piece(tmp_path, table, floor):
    empty = tray(table).lay(OPENING.buffer(-2, join_style="mitre"), colour=floor, grain=0)
    letter(empty, *((x, y) for x in range(150, 550, 90) for y in range(140, 480, 75)))
    puzzle = extract([empty.save(tmp_path / "a.png")], need_frame=False).puzzle
    assert not puzzle.pieces
    assert misfit(puzzle.frame, [OPENING], scale=1) < 3.5


def test_small_pieces_in_a_large_frame_are_no_lettering(tmp_path):
    cross = shapely.box(0, 20, 60, 40) | shapely.box(20, 0, 40, 60)
    laid = [placed(cross, x, 150) for x in range(120, 700, 90)]
    table = Table(SIZE).lay(shapely.box(20, 20, 880, 560) - shapely.box(60, 60, 840, 520))
    puzzle = extract([table.lay(*laid, colour=PAINTS[2]).save(tmp_path / "a.png")]).puzzle
    assert misfit(puzzle.pieces, laid, scale=1) < 1


def test_frame_that_tape_divides_into_cells_is_no_tray(tmp_path):
    table = Table(SIZE, BLACK).lay(OPENING.buffer(40, join_style="mitre") - OPENING)
    middle = OPENING.buffer(20, join_style="mitre").exterior
    spots = middle.interpolate(np.arange(30) / 30, normalized=True)
    table.lay(*shapely.buffer(spots, 14, cap_style="square"), colour=WHITE)
    puzzle = extract([table.save(tmp_path / "a.png")], need_frame=False).puzzle
    assert not puzzle.pieces
    assert misfit(puzzle.frame, [OPENING], scale=1) < 1


def test_grain_of_an_empty_frame_is_no_seam(tmp_path):
    render_scan(generate(6, "crossing", 1, frame="openings").puzzle, part="frame", seed=1).save(
        tmp_path / "a.jpg"
    )
    puzzle = extract([tmp_path / "a.jpg"], need_frame=False).puzzle
    assert (len(puzzle.frame), len(puzzle.pieces)) == (2, 0)
