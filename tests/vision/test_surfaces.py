"""One picture, with the frame and the pieces in all kinds of light and on all kinds of table."""

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from shapely import affinity

from benchmarks.round_trip import same_arrangement
from polypuzzle import solve
from polypuzzle.generate import FRAMES, LOOKS, STYLES, generate, render_scan
from polypuzzle.vision import extract
from polypuzzle.vision.contours.edges import follow
from polypuzzle.vision.contours.polygons import Outline
from tests.vision.drawing import (
    BLACK,
    GREY,
    WHITE,
    WOOD,
    Table,
    cut,
    framed,
    in_rows,
    misfit,
    placed,
)

OPENING, PIECES = cut()
FRAME, LAID = framed(OPENING, 60, 60), in_rows(PIECES, 530, 60, 1240)
SIZE = (1300, 850)


def laid_out(colour=WOOD, background=WHITE, **how):
    return Table(SIZE, background).lay(FRAME, *LAID, colour=colour, **how)


def assert_read(table, tmp_path, within=1.0, name="all.png"):
    found = extract([table.save(tmp_path / name)])
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < within
    assert misfit(found.puzzle.frame, [OPENING], scale=1) < within
    assert found.puzzle.scale_known
    assert not found.doubts


@pytest.mark.parametrize(
    ("colour", "background"),
    [
        (WOOD, WHITE),
        (WOOD, BLACK),
        (WOOD, GREY),
        (BLACK, WHITE),
        (WHITE, BLACK),
        (WHITE, WOOD),
        (WOOD, (40, 110, 70)),
        ((215, 190, 150), (110, 70, 40)),
    ],
)
def test_any_material_is_read_on_any_other(tmp_path, colour, background):
    assert_read(laid_out(colour, background), tmp_path)


@pytest.mark.parametrize("background", [WHITE, GREY])
def test_painted_pieces_are_read_with_a_black_one_among_them(tmp_path, background):
    paints = [(200, 40, 40), (230, 200, 40), (30, 70, 190), BLACK, (40, 150, 60), (130, 40, 150)]
    table = Table(SIZE, background).lay(FRAME)
    for index, piece in enumerate(LAID):
        table.lay(piece, colour=paints[index % len(paints)])
    assert_read(table, tmp_path)


@pytest.mark.parametrize(
    ("colour", "background"),
    [((238, 230, 205), WHITE), ((45, 42, 40), BLACK)],
)
def test_one_piece_that_hardly_stands_out_is_kept(tmp_path, colour, background):
    table = Table(SIZE, background).lay(FRAME, *LAID[1:]).lay(LAID[0], colour=colour, grain=0)
    found = extract([table.save(tmp_path / "all.png")])
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < 1.5
    assert misfit(found.puzzle.frame, [OPENING], scale=1) < 1.5
    assert ["piece 1 hardly stands out" in doubt.message for doubt in found.doubts] == [True]


def test_outline_that_crosses_itself_still_gives_a_piece():
    path = np.array([(0, 0), (100, 0), (100, 60), (48, 60), (52, 62), (52, 58), (0, 60)], float)
    outline = shapely.Polygon(Outline.through(path).corners)
    assert outline.is_valid
    assert outline.area == pytest.approx(5960, rel=0.01)


@pytest.mark.parametrize("tape", [shapely.box(200, 70, 240, 90), shapely.box(200, 60, 260, 100)])
def test_tape_on_a_frame_is_no_piece_and_does_not_cut_it(tmp_path, tape):
    assert_read(laid_out(background=BLACK).lay(tape, colour=WHITE), tmp_path)


def test_black_frame_is_read_beside_wooden_pieces(tmp_path):
    assert_read(Table(SIZE).lay(FRAME, colour=BLACK).lay(*LAID), tmp_path)


@pytest.mark.parametrize("colour", [WOOD, BLACK, (120, 120, 120)])
def test_uneven_light_does_no_harm(tmp_path, colour):
    table = laid_out(colour).shade(lambda x, y: 1 - 0.6 * (x / 1300) ** 2 - 0.1 * y / 850)
    assert_read(table, tmp_path)


@pytest.mark.parametrize("colour", [WOOD, BLACK])
def test_a_hands_shadow_is_no_piece_and_cuts_none(tmp_path, colour):
    table = laid_out(colour).shade(
        lambda x, y: 0.78 + 0.22 * np.tanh((np.hypot(x - 640, y - 300) - 230) / 6)
    )
    assert_read(table, tmp_path, within=1.5)


def test_orange_lamplight_does_not_make_the_sides_part_of_the_pieces(tmp_path):
    table = laid_out(side=(7, 5))
    table.pixels *= (1, 0.85, 0.6)
    assert_read(table, tmp_path, within=1.5)


def test_dim_and_noisy_photo_loses_no_piece(tmp_path):
    table = laid_out((150, 125, 105), GREY)
    table.pixels = 0.4 * table.pixels + 4 * table.random.standard_normal((850, 1300, 3), np.float32)
    assert_read(table, tmp_path, within=2)


def test_short_edge_in_a_large_sharp_scan_is_no_blunted_tip(tmp_path):
    needle = shapely.Polygon([(100, 100), (500, 160), (500, 168), (100, 260)])
    path = Table((2400, 1500)).lay(needle).save(tmp_path / "a.bmp")
    assert misfit(extract([path], need_frame=False).puzzle.pieces, [needle], scale=1) < 1.5


def test_hundreds_of_small_pieces_are_each_measured(tmp_path):
    triangle = shapely.Polygon([(0, 0), (26, 4), (9, 24)])
    laid = [placed(triangle, x, y) for x in range(30, 900, 45) for y in range(30, 480, 45)]
    path = Table((1400, 500), BLACK).lay(*laid).save(tmp_path / "a.bmp")
    pieces = extract([path], need_frame=False).puzzle.pieces
    assert len(pieces) == len(laid)
    assert max(misfit([piece], [triangle], scale=1) for piece in pieces) < 1.5


def test_tiny_piece_among_the_others_is_no_dust(tmp_path):
    tiny = shapely.Polygon([(700, 470), (724, 474), (708, 494)])
    puzzle = extract([laid_out().lay(tiny).save(tmp_path / "a.png")]).puzzle
    assert misfit(puzzle.pieces, [*PIECES, tiny], scale=1) < 1.5


def test_glare_leaves_no_hole(tmp_path):
    table = laid_out(background=GREY)
    y, x = np.indices(SIZE[::-1])
    spot = LAID[0].representative_point()
    glare = 0.8 * np.exp(-((x - spot.x) ** 2 + (y - spot.y) ** 2) / 60**2)[..., None]
    table.pixels += np.float32(glare * (255 - table.pixels))
    assert_read(table, tmp_path, within=1.5)


@pytest.mark.parametrize("colour", [WOOD, (150, 150, 150)])
def test_top_face_is_measured_without_the_dark_side(tmp_path, colour):
    assert_read(laid_out(colour, side=(7, 5)), tmp_path, within=1.5, name="all.jpg")


def test_thin_side_all_round_a_face_is_not_taken_for_its_edge():
    pixels = np.full((200, 200, 3), (190, 190, 194), np.uint8)
    pixels[47:153, 47:153] = (40, 35, 45)
    pixels[50:150, 50:150] = (150, 120, 70)
    pixels = cv2.GaussianBlur(pixels, (0, 0), 0.7)
    warmth = cv2.GaussianBlur(cv2.subtract(pixels[..., 0], pixels[..., 2]), (0, 0), 1.5)
    face = shapely.box(49.5, 49.5, 149.5, 149.5).exterior
    path, _ = follow(pixels, warmth, np.array(face.coords[:-1]))
    assert np.median(shapely.distance(shapely.points(path), face)) < 0.5


def test_chip_in_a_frames_soft_edge_is_no_corner_but_a_small_notch_is(tmp_path):
    opening = shapely.box(100, 100, 900, 740) | shapely.box(500, 80, 524, 101)
    chip = shapely.Polygon([(99, 300), (95, 335), (101, 340)])
    table = Table(SIZE).lay(shapely.box(40, 40, 960, 800) - opening - chip - chip.buffer(1))
    table.pixels = cv2.GaussianBlur(table.pixels, (0, 0), 1.3)
    puzzle = extract([table.save(tmp_path / "a.png")], need_frame=False).puzzle
    assert misfit(puzzle.frame, [opening], scale=1) < 1.5


@pytest.mark.parametrize(
    ("table", "faint"), [(WHITE, (229, 229, 225)), (GREY, (150, 150, 160)), (BLACK, (28, 28, 30))]
)
def test_piece_of_nearly_the_tables_colour_is_found_but_a_shadow_is_not(tmp_path, table, faint):
    laid = in_rows(PIECES)
    picture = Table((1100, 500), table).lay(*laid[1:]).lay(laid[0], colour=faint, grain=0)
    picture.shade(lambda x, y: 1 - 0.1 * np.clip((70 - np.hypot(x - 800, y - 360)) / 30, 0, 1))
    found = extract([picture.save(tmp_path / "a.jpg")], need_frame=False)
    assert misfit(found.puzzle.pieces, laid, scale=1) < 1
    assert ["hardly stands out" in doubt.message for doubt in found.doubts] == [True]  # or is tape


def test_small_pieces_keep_their_notches_though_their_colour_lags(tmp_path):
    notched = shapely.box(0, 0, 26, 32) - shapely.box(0, 0, 5, 5)
    laid = in_rows([affinity.rotate(notched, 47 * turn) for turn in range(6)], 30, 30)
    image = Table((400, 160), (100, 104, 104)).lay(*laid, colour=(235, 200, 150)).image()
    video = np.array(image.convert("YCbCr"))
    video[..., 1:] = np.roll(cv2.GaussianBlur(video[..., 1:], (0, 0), 1), 1, axis=1)
    Image.frombytes("YCbCr", image.size, video.tobytes()).convert("RGB").save(tmp_path / "a.png")
    assert misfit(extract([tmp_path / "a.png"], need_frame=False).puzzle.pieces, laid) < 1.5


def test_small_polyomino_among_intricate_ones_is_no_crumb_of_a_jigsaw(tmp_path):
    puzzle = generate(12, "grid", 3, size=(160, 120)).puzzle
    Image.fromarray(render_scan(puzzle, dpi=120, seed=3).pixels).save(tmp_path / "a.jpg")
    found = extract([tmp_path / "a.jpg"])
    assert len(found.puzzle.pieces) == 12 and not found.doubts


def test_strong_grain_cuts_no_piece(tmp_path):
    assert_read(laid_out(background=BLACK, grain=0.12), tmp_path, within=1.5)


@pytest.mark.parametrize("background", [WHITE, BLACK])
def test_pencilled_numbers_and_dust_are_ignored(tmp_path, background):
    table = laid_out(background=background)
    ink = np.zeros(SIZE[::-1], np.uint8)
    for number, piece in enumerate(LAID):
        x, y = shapely.maximum_inscribed_circle(piece).coords[0]
        cv2.putText(ink, str(80 + number), (int(x) - 20, int(y) + 10), 0, 1, 255, 1)
        cv2.circle(ink, (int(x), int(y)), 24, 255 * (piece.area > 15_000), 2)
    cv2.line(ink, (250, 58), (260, 88), 255, 2)  # a stroke that reaches the edge
    cv2.putText(ink, "Set 8, box B", (100, 700), 0, 1.5, 255, 1)
    table.pixels[ink > 127] = (70, 70, 75)
    specks = shapely.points(table.random.uniform(0, SIZE, (80, 2)))
    clear = specks[shapely.distance(specks, shapely.union_all([FRAME, *LAID])) > 8]
    assert_read(table.lay(*shapely.buffer(clear, 2.5), colour=(160, 130, 100)), tmp_path)


def test_clutter_at_the_edge_is_neither_piece_nor_cut_off(tmp_path):
    table = laid_out().lay(shapely.box(-5, 810, 1305, 860), colour=(120, 85, 50))
    table.lay(shapely.box(-5, 600, 70, 660), colour=(40, 80, 200))  # tape
    assert_read(table, tmp_path)


def test_cup_is_left_out_and_named(tmp_path):
    table = laid_out().lay(shapely.Point(250, 680).buffer(45), colour=(200, 40, 60))
    found = extract([table.save(tmp_path / "a.png")])
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < 1
    (doubt,) = found.doubts
    assert "is left out" in doubt.message
    assert shapely.Polygon(doubt.outline).centroid.distance(shapely.Point(250, 680)) < 1
    assert shapely.Polygon(doubt.outline).area == pytest.approx(np.pi * 45**2, rel=0.03)


@pytest.mark.parametrize("colour", [WOOD, BLACK])
@pytest.mark.parametrize("desk", [BLACK, (150, 105, 60)])
def test_paper_under_the_puzzle_is_no_frame(tmp_path, colour, desk):
    table = Table(SIZE, desk).lay(shapely.box(25, 25, 1275, 825), colour=WHITE, grain=0)
    assert_read(table.lay(FRAME, *LAID, colour=colour), tmp_path)


def test_pieces_may_lie_inside_the_opening(tmp_path):
    assert_read(Table(SIZE).lay(FRAME, placed(LAID[-1], 130, 130), *LAID[:-1]), tmp_path)


def test_frame_may_run_off_the_picture(tmp_path):
    assert_read(Table(SIZE).lay(affinity.translate(FRAME, -80, -75), *LAID), tmp_path)


def test_each_opening_is_found(tmp_path):
    openings = [shapely.box(0, 0, 150, 300), shapely.Polygon([(190, 0), (360, 0), (190, 300)])]
    table = Table(SIZE).lay(framed(shapely.union_all(openings)), *LAID)
    assert misfit(extract([table.save(tmp_path / "a.png")]).puzzle.frame, openings, scale=1) < 1


def test_hole_in_a_piece_is_kept(tmp_path):
    ring = shapely.box(100, 550, 300, 750) - shapely.box(160, 610, 240, 670)
    puzzle = extract([laid_out().lay(ring).save(tmp_path / "a.png")]).puzzle
    (shape,) = [piece.shape for piece in puzzle.pieces if piece.shape.holes]
    assert shape.polygon.hausdorff_distance(ring) < 1


@pytest.mark.parametrize(("seed", "style"), list(enumerate(STYLES)))
def test_generated_scan_gives_true_corners_in_millimetres_and_the_true_answer(
    tmp_path, seed, style
):
    answer = generate(12, style, seed, frame=list(FRAMES)[seed % len(FRAMES)])
    truth = answer.puzzle
    scan = render_scan(truth, look=list(LOOKS)[seed % len(LOOKS)], dpi=120, seed=seed)
    scan.save(tmp_path / "scan.jpg")
    puzzle = extract([tmp_path / "scan.jpg"]).puzzle
    assert (puzzle.unit, puzzle.scale_known) == ("mm", True)
    assert misfit(puzzle.pieces, [piece.shape.polygon for piece in truth.pieces], scale=1) < 0.3
    seen = np.vstack(list(puzzle.pictures[0].pieces.values()))
    true = np.vstack(list(scan.pieces.values()))
    assert np.median(np.linalg.norm(true[:, None] - seen, axis=2).min(axis=1)) < 0.3
    result = solve(puzzle, time_limit=None, jobs=1)
    assert result.status == "solved" and same_arrangement(result, answer)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(tip=st.floats(12, 150), turn=st.floats(0, 360))
def test_sharp_and_shallow_tips_are_found_at_any_turn(tmp_path_factory, tip, turn):
    apex = affinity.rotate(shapely.Point(170, 0), tip, origin=(0, 0))
    triangle = affinity.rotate(shapely.Polygon([(0, 0), (170, 0), apex]), turn)
    table = Table((400, 400)).lay(placed(triangle, 30, 30))
    path = table.save(tmp_path_factory.mktemp("tip") / "a.png")
    assert misfit(extract([path], need_frame=False).puzzle.pieces, [triangle], scale=1) < 1.5
