"""What is the frame and what are the pieces, over several pictures."""

import numpy as np
import pytest
import shapely
from PIL import Image
from shapely import affinity

from polypuzzle.generate import generate
from polypuzzle.model import InputError
from polypuzzle.vision import extract
from polypuzzle.vision.overlay import OPENING as BLUE
from polypuzzle.vision.overlay import PIECE as GREEN
from tests.vision.drawing import BLACK, WHITE, WOOD, Table, cut, framed, in_rows, misfit, placed

OPENING, PIECES = cut()
HOUSE = shapely.from_wkt(
    "POLYGON ((0 120, 110 0, 160 55, 160 10, 195 10, 195 93, 220 120, 190 120, 190 240, 130 240,"
    " 130 180, 90 180, 90 240, 30 240, 30 120, 0 120))"
)


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    return Table().lay(*in_rows(PIECES)).save(tmp_path_factory.mktemp("roles") / "pieces.png")


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    return Table().lay(framed(OPENING)).save(tmp_path_factory.mktemp("roles") / "frame.png")


def test_pieces_are_numbered_across_sheets_in_reading_order(tmp_path, frame):
    sheets = [in_rows(PIECES[:3]), in_rows(PIECES[3:])]
    paths = [Table().lay(*laid).save(tmp_path / f"{n}.png") for n, laid in enumerate(sheets)]
    puzzle = extract([paths[0], frame, paths[1]]).puzzle
    assert [list(picture.pieces) for picture in puzzle.pictures] == [[*"123"], [], [*"45678"]]
    assert [len(picture.openings) for picture in puzzle.pictures] == [0, 1, 0]
    for name, truth in zip("123", sheets[0], strict=True):
        seen = puzzle.pictures[0].pieces[name]
        assert shapely.Polygon(seen).hausdorff_distance(truth) < 1
        assert np.allclose(seen, puzzle.shapes[name].outline)


def test_pages_of_one_file_are_one_puzzle_and_a_blank_one_is_skipped(tmp_path, frame, pieces):
    pages = [Table().image(), Image.open(pieces)]
    Image.open(frame).save(tmp_path / "a.pdf", save_all=True, append_images=pages, resolution=254)
    puzzle = extract([tmp_path / "a.pdf"]).puzzle
    assert [picture.page for picture in puzzle.pictures] == [0, 2]
    assert misfit([*puzzle.frame, *puzzle.pieces], [OPENING, *PIECES], scale=10) < 1.5


def test_file_named_twice_is_read_once(frame, pieces):
    assert len(extract([pieces, frame, pieces], [frame]).puzzle.pieces) == len(PIECES)


@pytest.mark.parametrize(("colour", "background"), [(WOOD, WHITE), (BLACK, WHITE), (WOOD, BLACK)])
def test_frame_that_fills_its_picture_is_told_from_pieces_shot_singly(tmp_path, colour, background):
    _, few = cut(4)
    paths = [
        Table((400, 400), background)
        .lay(placed(piece, 20, 20), colour=colour)
        .save(tmp_path / f"{index}.png")
        for index, piece in enumerate(few)
    ]
    table = Table((420, 360), background).lay(framed(OPENING, -10, -10), colour=colour)
    puzzle = extract([*paths, table.save(tmp_path / "f.png")]).puzzle
    assert misfit([*puzzle.frame, *puzzle.pieces], [OPENING, *few], scale=1) < 1


def test_silhouette_card_is_the_target_at_the_pieces_scale(tmp_path, pieces):
    card = Table((320, 340)).lay(placed(HOUSE, 50, 50), colour=BLACK).save(tmp_path / "c.png")
    puzzle = extract([card, pieces]).puzzle
    assert misfit(puzzle.frame, [HOUSE]) < 1
    assert puzzle.frame[0].polygon.area == pytest.approx(OPENING.area, rel=0.01)
    assert (len(puzzle.pieces), puzzle.scale_known) == (len(PIECES), False)


def test_silhouette_may_lie_beside_the_pieces_named_or_not(tmp_path):
    table = Table((1400, 700)).lay(*in_rows(PIECES)).lay(placed(HOUSE, 1120, 80), colour=BLACK)
    paths = [table.save(tmp_path / "a.png")]
    for named in ([], paths):
        puzzle = extract(paths, named).puzzle
        assert misfit(puzzle.frame, [HOUSE]) < 1
        assert misfit(puzzle.pieces, PIECES, scale=1) < 1


def test_named_silhouette_keeps_its_hole_and_its_parts_that_meet_at_a_point(tmp_path, pieces):
    body = shapely.box(40, 140, 240, 320) - shapely.box(110, 200, 170, 260)
    head = shapely.Polygon([(140, 141), (90, 90), (140, 40), (190, 90)])
    card = Table((300, 360)).lay(body, head).save(tmp_path / "c.png")
    puzzle = extract([pieces], [card]).puzzle
    assert misfit(puzzle.frame, [body, head]) < 2
    assert sorted(len(shape.holes) for shape in puzzle.frame) == [0, 1]


@pytest.mark.parametrize("named", [False, True])
def test_silhouette_cropped_tight_keeps_its_parts_at_the_edge(tmp_path, pieces, named):
    body = shapely.box(100, 100, 300, 300)
    wing = shapely.Polygon([(0, 0), (101, 101), (0, 101)])
    foot = shapely.Polygon([(299, 299), (400, 299), (400, 400)])
    card = Table((400, 400)).lay(body, wing, foot, colour=BLACK).save(tmp_path / "c.png")
    found = extract([pieces, card], [card] * named)
    assert misfit(found.puzzle.frame, [body, wing, foot]) < 3
    assert len(found.puzzle.pieces) == len(PIECES)
    assert not found.doubts


def test_named_silhouette_that_may_go_on_beyond_the_edge_is_a_doubt(tmp_path, pieces):
    card = Table((400, 290)).lay(placed(HOUSE, 50, 60), colour=BLACK).save(tmp_path / "c.png")
    (doubt,) = extract([pieces], [card]).doubts
    assert "c.png: the figure is taken to end at the picture's edge" in doubt.message


def scans_of_a_long_frame(tmp_path, opening, grain, cuts, turned=False, tape=()):
    table = Table((1500, 560), BLACK).lay(framed(opening, 40, 40, 70), grain=grain)
    table.lay(*tape, colour=WHITE, grain=0)
    paths = []
    for left, right in cuts:
        part = table.image().crop((left, 0, right, 560))
        paths.append(tmp_path / f"from-{left}.png")
        (part.rotate(90, expand=True) if turned and left else part).save(paths[-1])
    return paths


LONG = shapely.box(0, 0, 1280, 340) - shapely.Polygon([(560, 0), (700, 0), (600, 90)])


@pytest.mark.parametrize(
    ("opening", "grain", "cuts"),
    [
        (LONG.envelope, 0.05, [(0, 650), (900, 1500), (350, 1200)]),  # by the grain, out of order
        (LONG, 0, [(0, 950), (550, 1500)]),  # by the corners
    ],
)
def test_overlapping_scans_of_a_frame_are_joined(tmp_path, pieces, opening, grain, cuts):
    paths = scans_of_a_long_frame(tmp_path, opening, grain, cuts, turned=True)
    found = extract([*paths, pieces])
    assert misfit(found.puzzle.frame, [opening]) < 1.5
    assert len(found.puzzle.pieces) == len(PIECES)
    assert all(picture.openings for picture in found.puzzle.pictures[:-1])
    assert not found.doubts


def test_scans_of_a_taped_frame_are_joined_and_the_tape_is_no_piece(tmp_path, pieces):
    tape = [
        affinity.rotate(shapely.box(x, y, x + 40, y + 16), x * y)
        for x in range(70, 1400, 70)
        for y in (67, 477)
    ]
    paths = scans_of_a_long_frame(tmp_path, LONG, 0.05, [(0, 950), (550, 1500)], tape=tape)
    found = extract([*paths, pieces])
    assert misfit(found.puzzle.frame, [LONG]) < 1.5
    assert len(found.puzzle.pieces) == len(PIECES)
    assert not found.doubts


def test_scans_that_could_slide_along_each_other_are_refused(tmp_path, pieces):
    paths = scans_of_a_long_frame(tmp_path, LONG.envelope, 0, [(0, 950), (550, 1500)])
    with pytest.raises(InputError, match=r"no frame.*overlap"):
        extract([*paths, pieces])
    doubts = extract([*paths, pieces], need_frame=None).doubts
    assert len(doubts) == 2 and all("overlap by a third" in doubt.message for doubt in doubts)


def test_a_part_that_is_put_together_is_no_silhouette_unless_a_frame_is_needed(tmp_path):
    answer = generate(12, "jigsaw", size=(480, 360))
    jigsaw = [each.polygon(answer.puzzle.shapes[each.piece]) for each in answer.placements]
    jigsaw.sort(key=lambda piece: piece.centroid.x)
    part = shapely.union_all(shapely.buffer(jigsaw[:6], 0.01))
    paths = [
        Table((500, 500)).lay(placed(part, 30, 30)).save(tmp_path / "a.png"),
        Table((800, 520)).lay(*in_rows(jigsaw[6:], right=780, gap=25)).save(tmp_path / "b.png"),
    ]
    assert len(extract(paths).puzzle.frame) == 1
    assert extract(paths, need_frame=None) == extract(paths, need_frame=False)


def test_pieces_without_a_frame_are_refused_unless_that_is_wanted(pieces):
    with pytest.raises(InputError, match=r"pieces\.png: found 8 pieces but no frame"):
        extract([pieces])
    assert len(extract([pieces], need_frame=False).puzzle.pieces) == 8


def test_last_piece_on_a_sheet_of_its_own_is_no_silhouette(tmp_path, pieces):
    last = Table((400, 400)).lay(placed(affinity.rotate(PIECES[0], 20), 30, 30))
    with pytest.raises(InputError, match="found 9 pieces but no frame"):
        extract([pieces, last.save(tmp_path / "last.png")])


def test_frame_without_pieces_is_refused(frame):
    with pytest.raises(InputError, match=r"frame\.png: found a frame but no pieces"):
        extract([frame])


@pytest.mark.parametrize("kind", ["white", "noisy", "shaded", "static", "tiny", "strip"])
def test_blank_picture_is_refused_by_name(tmp_path, frame, pieces, kind):
    static = np.random.default_rng(0).integers(0, 256, (600, 800, 3), np.uint8)
    {
        "white": Image.new("RGB", (800, 600), "white"),
        "noisy": Table(grain=0.03).image(),
        "shaded": Table().shade(lambda x, y: 1 - np.hypot(x - 550, y - 350) ** 2 / 8e5).image(),
        "static": Image.fromarray(static),
        "tiny": Image.new("RGB", (1, 1)),
        "strip": Image.new("RGB", (20_000, 17)),
    }[kind].save(tmp_path / "blank.png")
    with pytest.raises(InputError, match=r"blank\.png: .*looks blank"):
        extract([frame, tmp_path / "blank.png", pieces])


def test_overlay_outlines_each_picture_in_its_place(frame, pieces):
    overlay = extract([frame, pieces]).overlay()
    left, right = np.hsplit(overlay, 2)
    assert overlay.dtype == np.uint8
    rows, columns = np.nonzero((left == BLUE).all(axis=2))
    assert (columns.min(), rows.max()) == pytest.approx((80, 380), abs=4)
    assert (right == GREEN).all(axis=2).any()
    assert not (left == GREEN).all(axis=2).any()


def on_mat(path, *shapes):
    table = Table((900, 620)).lay(shapely.box(40, 40, 860, 580), colour=BLACK)
    return table.lay(*in_rows(shapes, 80, 80, 820), colour=WHITE, grain=0).save(path)


@pytest.mark.parametrize("others", [PIECES[1:], PIECES[1:2]])
def test_lone_piece_of_the_desks_colour_is_no_hole_in_its_mat(tmp_path, others):
    paths = on_mat(tmp_path / "a.png", *others), on_mat(tmp_path / "b.png", PIECES[0])
    found = extract(paths, need_frame=None)
    assert not found.puzzle.frame
    assert misfit(found.puzzle.pieces, [PIECES[0], *others], scale=1) < 1.5
    assert "b.png: the rectangle is taken for a mat" in found.doubts[-1].message


def test_black_frame_on_white_is_no_mat_for_white_pieces_on_black(tmp_path):
    frame = Table((560, 480)).lay(framed(OPENING), colour=BLACK).save(tmp_path / "f.png")
    puzzle = extract([on_mat(tmp_path / "a.png", *PIECES), frame]).puzzle
    assert (len(puzzle.frame), len(puzzle.pieces)) == (1, len(PIECES))
