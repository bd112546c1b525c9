from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from shapely import affinity, box

import polypuzzle
from polypuzzle.generate import Print, render_scan
from polypuzzle.model import Camera, InputError, Mark, Picture, Piece, Placement, Puzzle, Shape
from polypuzzle.review.cells import cell_at
from polypuzzle.review.corrections import (
    Add,
    ChooseFrame,
    Cover,
    Leave,
    Remove,
    Reshape,
    Split,
    replayed,
)
from polypuzzle.review.reading import draft_of, read_draft
from polypuzzle.review.splitting import split
from polypuzzle.review.tapping import outline_at
from polypuzzle.vision.prints import with_prints
from tests.review import table


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    """Its pieces are all given an edge print."""
    draft = read_draft([table.draw(tmp_path_factory.mktemp("table") / "scan.png")])
    return replace(draft, items=tuple(replace(item, edge_print=b"rgb") for item in draft.items))


def item_at(draft, point):
    return next(item for item in draft.items if shapely.contains_xy(item.polygon, *point))


def target(item):
    return item.sheet.name, item.seen


def drawn(frame, *pieces, **more):
    pieces = tuple(Piece(str(n), Shape.of(polygon)) for n, polygon in enumerate(pieces, 1))
    return draft_of(Puzzle(tuple(map(Shape.of, frame)), pieces, **more))


def assert_true_to(item, corners):
    true = shapely.Polygon(np.multiply(corners, table.MM))
    assert len(item.shape.outline) == len(corners)
    assert shapely.hausdorff_distance(item.shape.polygon, true) < 1.5 * table.MM


@pytest.mark.parametrize("names", ["scan-frame.jpg scan-pieces.jpg", "loose-pieces.dxf"])
def test_an_uncorrected_draft_is_the_puzzle_that_load_gives(workplace, names):
    paths = [f"samples/{name}" for name in names.split()]
    assert read_draft(paths).puzzle == polypuzzle.load(*paths)


def test_a_silhouette_is_found_as_load_finds_it(tmp_path):
    draft = read_draft([table.draw(tmp_path / "scan.png", flawed=False, framed=False)])
    assert len(draft.pieces) == 5
    assert_true_to(draft.openings[0], table.OPENING)


def test_pieces_that_leave_room_are_still_to_fill_their_frame():
    squares = [box(0, 0, 2, 2)] * 2
    assert [drawn(frame, *squares).likely_aim for frame in ([box(0, 0, 4, 4)], [])] == [
        "fill",
        "join",
    ]


def test_an_opening_that_was_resized_is_still_measured_truly():
    matrix = np.array([[0.2, 0.03, 5], [-0.01, 0.25, -9], [4e-5, 1e-4, 1]])
    camera = Camera((2000, 1500), 0.04).then(matrix)
    seen, inside = ((100, 100), (1800, 200), (900, 1400)), np.array([(700.0, 600)])
    frame = Shape(3 * camera(np.array(seen)) + 50)
    picture = Picture("a.png", 0, camera.size, {}, (seen,), camera)
    [opening] = draft_of(Puzzle((frame,), (), pictures=(picture,))).openings
    assert opening.camera(inside) == pytest.approx(3 * camera(inside) + 50)
    assert opening.camera.pixels(opening.camera(inside)) == pytest.approx(inside, abs=0.01)


def test_touching_pieces_are_split_at_their_own_corners(flawed):
    pair = item_at(flawed, table.middle(table.PIECES["upper"]))
    draft = Split(*target(pair), (150, 668), (275, 653), reach=20).apply(flawed)
    assert len(draft.pieces) == len(draft.puzzle.shapes) == len(flawed.pieces) + 1
    for name in ("upper", "lower"):
        part = item_at(draft, table.middle(table.PIECES[name]))
        assert_true_to(part, table.PIECES[name])
        assert part.edge_print == b""
        assert draft.puzzle.pictures[0].pieces[part.id] == part.seen


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.floats(0, 360),
    st.sampled_from([0, 20, 45]),
    st.lists(st.floats(-5, 5), min_size=4, max_size=4),
)
def test_a_rough_stroke_gives_the_true_pieces(angle, slide, shake):
    first = shapely.Polygon([(0, 0), (120, -10), (100, 80), (0, 80)])
    second = shapely.Polygon(np.add([(0, 80), (130, 80), (60, 170), (0, 150)], (slide, 0)))
    stroke = shapely.LineString(np.add([(slide, 80), (100, 80)], np.reshape(shake, (2, 2))))
    first, second, both, stroke = (
        affinity.rotate(each, angle, (0, 0))
        for each in (first, second, (first | second).simplify(0), stroke)
    )
    parts = split(both, *stroke.coords, reach=15)
    assert [len(part.exterior.coords) for part in parts] == [5, 5]
    assert shapely.hausdorff_distance(parts, [first, second]).max() < 0.01


def test_pieces_that_touch_twice_are_split_through_the_gap_between_them():
    ring = box(0, 0, 100, 100) - box(30, 40, 70, 60)
    assert [part.area for part in split(ring, (0, 50), (100, 50), 5)] == pytest.approx([4600] * 2)


@pytest.mark.parametrize("stroke", [((200, 0), (200, 9)), ((5, 5), (5, 5)), ((0, 1), (1, 0))])
def test_a_stroke_that_parts_nothing_is_refused(stroke):
    with pytest.raises(InputError, match="does not cut"):
        split(box(0, 0, 100, 100), *stroke, reach=5)


def test_a_dragged_corner_moves_alone_and_drops_only_its_own_print(flawed):
    item = item_at(flawed, table.middle(table.PIECES["chipped"]))
    tip = min(item.seen, key=lambda corner: np.hypot(*np.subtract(corner, table.CHIPPED_TIP)))
    corners = tuple(table.TRUE_TIP if corner == tip else corner for corner in item.seen)
    draft = Reshape(*target(item), corners).apply(flawed)
    mended = item_at(draft, table.middle(table.PIECES["chipped"]))
    assert_true_to(mended, table.PIECES["chipped"])
    assert len(set(mended.shape.outline) & set(item.shape.outline)) == 3
    assert [piece.id for piece in draft.puzzle.pieces if not piece.edge_print] == [item.id]
    first, second, *rest = item.seen
    with pytest.raises(InputError, match="cannot cross itself"):
        Reshape(*target(item), (second, first, *rest)).apply(flawed)


def colours(piece):
    return np.frombuffer(piece.edge_print, np.uint8).reshape(-1, 3).astype(int)


def test_a_corrected_jigsaw_piece_gets_its_print_from_the_picture(tmp_path):
    answer = polypuzzle.generate(6, "jigsaw", size=(90, 60))
    down, across = np.indices((200, 300))
    picture = np.dstack([40 + across * 0.7, np.full_like(down, 30), 40 + down]).astype(np.uint8)
    render_scan(answer.puzzle, part="pieces", printed=Print(picture, answer)).save(
        path := tmp_path / "scan.png"
    )
    read = read_draft([str(path)])
    moved, removed, *others = read.pieces
    draft = Reshape(*target(moved), moved.seen[:5] + moved.seen[6:]).apply(read)
    draft = Add(removed.sheet.name, Shape(removed.seen)).apply(
        Remove(*target(removed)).apply(draft)
    )

    reshaped, *kept, added = with_prints(draft.puzzle).pieces
    for piece, before in ((reshaped, moved), (added, removed), *zip(kept, others, strict=True)):
        assert np.ptp(colours(before), axis=0).max() > 50
        assert abs(colours(piece)[:200] - colours(before)[:200]).mean() < 2


def test_a_piece_with_no_picture_keeps_the_print_of_its_old_edges():
    red, blue = b"\xff\0\0", b"\0\0\xff"
    shape = Shape(((0, 0), (20, 0), (20, 10), (0, 10)))
    draft = draft_of(Puzzle((), (Piece("1", shape, blue * 10 + red * 30 + blue * 20),)))
    [item] = draft.pieces
    stroke = item.camera.pixels(np.array([(10, -1), (10, 11)])).tolist()
    halves = Split(*target(item), *stroke, reach=1).apply(draft).puzzle.pieces
    left, right = sorted(halves, key=lambda piece: piece.shape.polygon.bounds)
    assert colours(left)[:, 2].mean() > 180 < colours(right)[:, 0].mean()


def test_a_removed_piece_comes_back_at_a_tap(flawed):
    point = table.middle(table.PIECES["small"])
    draft = Remove(*target(item_at(flawed, point))).apply(flawed)
    assert len(draft.puzzle.pieces) == len(draft.puzzle.pictures[0].pieces) == 4
    [sheet], known = draft.sheets, [item.seen for item in draft.pieces]
    add = Add(sheet.name, outline_at(sheet.picture, point, known))
    assert_true_to(item_at(add.apply(draft), point), table.PIECES["small"])
    with pytest.raises(InputError, match="found already"):
        add.apply(flawed)


def test_a_tap_finds_a_faint_piece_and_nothing_on_the_bare_table(tmp_path):
    faint, dark = [(60, 50), (200, 70), (170, 190), (50, 160)], [(260, 50), (380, 60), (300, 180)]
    image = Image.new("RGB", (440, 320), (244, 244, 244))
    ImageDraw.Draw(image).polygon(faint, (240, 238, 232))
    ImageDraw.Draw(image).polygon(dark, (40, 30, 20))
    noise = np.random.default_rng(0).normal(0, 1.5, (320, 440, 3))
    Image.fromarray((image + noise).astype(np.uint8)).save(tmp_path / "faint.png")
    picture = Picture(str(tmp_path / "faint.png"), 0, image.size)
    found = outline_at(picture, (120, 120), [dark])
    assert shapely.hausdorff_distance(found.polygon, shapely.Polygon(faint)) < 2.5
    with pytest.raises(InputError, match="Nothing whole stands out"):
        outline_at(picture, (220, 270), [dark, faint])


def test_the_chosen_frame_takes_the_place_of_the_guessed_one_and_may_grow():
    draft = drawn([box(0, 0, 1, 1)], box(0, 0, 2, 2), box(0, 0, 3, 1), box(0, 0, 6, 1))
    for piece in draft.pieces[:2]:
        draft = ChooseFrame(*target(piece)).apply(draft)
    first, second = (opening.polygon for opening in draft.puzzle.frame)
    assert (first.area, second.area, first.intersects(second)) == (4, 3, False)
    areas = sorted(shape.polygon.area for shape in draft.puzzle.shapes.values())
    assert areas == pytest.approx([1, 6])


def test_a_board_that_was_taken_for_a_piece_gives_its_hole_as_the_frame():
    draft = drawn([], box(0, 0, 6, 6) - box(1, 1, 5, 5), box(0, 0, 4, 2), box(0, 0, 2, 4))
    puzzle = ChooseFrame(*target(draft.pieces[0])).apply(draft).puzzle
    assert puzzle.frame[0].polygon.bounds == pytest.approx((1, 1, 5, 5))
    assert list(puzzle.shapes) == ["2", "3"] and puzzle.scale_known


def test_a_figure_too_small_for_the_pieces_is_a_silhouette():
    draft = drawn([], box(0, 0, 1, 1), box(0, 0, 4, 2), box(0, 0, 2, 4))
    puzzle = ChooseFrame(*target(draft.pieces[0])).apply(draft).puzzle
    assert puzzle.frame[0].polygon.area == pytest.approx(16) and not puzzle.scale_known


def test_a_piece_keeps_its_engraving_and_both_its_prints():
    marks = (Mark((((1, 1), (5, 5)),)),)
    engraved = Piece("1", Shape.of(box(0, 0, 9, 9)), b"rgb", b"RGB", marks=marks)
    assert draft_of(Puzzle((), (engraved,))).puzzle.pieces == (engraved,)


def test_a_hint_goes_with_its_piece():
    hints = tuple(Placement(name, False, 0, (x, 0)) for name, x in (("1", 0), ("2", 1)))
    draft = drawn([box(0, 0, 2, 1)], box(0, 0, 1, 1), box(0, 0, 1, 1), placed=hints)
    assert Remove(*target(draft.pieces[0])).apply(draft).puzzle.placed == hints[1:]


def test_a_cell_is_left_open_and_covered_again():
    draft = drawn([box(0, 0, 30, 10)], box(0, 0, 20, 10))
    [sheet], [opening] = draft.sheets, draft.openings
    point = tuple(opening.camera.pixels(np.array([(24, 3)]))[0])
    cell = cell_at(draft, sheet, point)
    assert shapely.transform(cell, opening.camera).bounds == pytest.approx((20, 0, 30, 10))
    left = Leave(sheet.name, point, cell).apply(draft)
    assert left.leave == [pytest.approx((24, 3))]
    assert Cover(sheet.name, cell.centroid.coords[0]).apply(left).leave == []
    assert Remove(*target(opening)).apply(left).open_cells == ()


def test_corrections_that_no_longer_fit_are_passed_over(flawed):
    first, second = (Remove(*target(piece)) for piece in flawed.pieces[:2])
    steps = replayed(flawed, [first, first, replace(second, sheet="other.png"), second])
    assert [correction for correction, _ in steps] == [first, second]
    assert steps[-1][1].pieces == flawed.pieces[2:]


def test_a_correction_holds_when_another_reader_sees_the_outline_a_little_differently(flawed):
    piece, [opening] = flawed.pieces[0], flawed.openings
    once = [
        (i.sheet.name, tuple((x + 1, y - 0.5) for x, y in i.seen[::-1])) for i in (piece, opening)
    ]
    [(_, draft)] = replayed(flawed, [Remove(*once[0]), ChooseFrame(*once[1])])
    assert draft.pieces == flawed.pieces[1:] and draft.openings == flawed.openings


def test_the_frame_tool_on_the_boards_wood_gives_its_opening(workplace):
    read = read_draft(["samples/scan-frame.jpg"])
    [sheet], [opening] = read.sheets, read.openings
    beside = opening.polygon.bounds[0] - 25, opening.polygon.centroid.y
    add = Add(sheet.name, outline_at(sheet.picture, beside, []), as_frame=True)
    with pytest.raises(InputError, match="That is the board"):
        add.apply(read)
    [found] = add.apply(Remove(*target(opening)).apply(read)).openings
    assert found.polygon.area == pytest.approx(opening.polygon.area, 0.01)


def test_a_further_file_renames_neither_found_nor_split_pieces(flawed, tmp_path):
    first, second = flawed.sheets[0].picture.path, table.draw(tmp_path / "b.png")
    draft = read_draft([first], [first])
    pair = item_at(draft, table.middle(table.PIECES["upper"]))
    correction = Split(*target(pair), (150, 668), (275, 653), reach=20)
    before = correction.apply(draft).puzzle.pictures[0].pieces
    [(_, after)] = replayed(read_draft([first, second], [first]), [correction])
    assert "+1" in before and after.puzzle.pictures[0].pieces == before
