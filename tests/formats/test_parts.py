"""Files of parts: none is lost, and each keeps what is drawn on it."""

import numpy as np
import pytest
import shapely

from polypuzzle import loading
from polypuzzle.formats import in_unit, read_puzzle, write_puzzle
from polypuzzle.model import InputError, Text
from tests.formats.drawn import assert_areas, dxf, lines, polygons, refusal, save, svg


def rect(x, y, width, height):
    return polygons([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])


BAR = rect(0, 0, 90, 20) + "".join(rect(5 + 14 * n, 8, 4, 4) for n in range(6))
WINDOWS = rect(0, 0, 30, 45) + rect(4, 4, 22, 16) + rect(4, 25, 22, 16) + rect(40, 0, 10, 10)
GRILLE = rect(0, 0, 100, 60) + rect(1, 1, 48, 58) + rect(51, 1, 48, 58)
KEYHOLE = rect(0, 0, 40, 40) + rect(10, 10, 10, 10) + rect(15, 15, 10, 10)


@pytest.fixture
def said():
    return []


@pytest.fixture
def read(tmp_path, said):
    def read(*bodies, frame=None, need_frame=False, packing=True, **how):
        files = [save(tmp_path, f"{n}.svg", svg(body)) for n, body in enumerate(bodies)]
        frames = [save(tmp_path, "sheet.svg", svg(frame))] if frame else []
        need_frame = bool(frame) or need_frame
        return loading.read(files, frames, need_frame, packing=packing, warn=said.append, **how)[0]

    return read


@pytest.mark.parametrize("packing", [True, False])
@pytest.mark.parametrize(
    ("body", "areas"),
    [(rect(0, 0, 20, 10), [200]), (BAR, [1704]), (WINDOWS, [646, 100]), (GRILLE, [432])],
)
def test_beside_a_named_frame_each_outermost_outline_is_a_part(read, said, packing, body, areas):
    assert_areas(read(body, frame=rect(0, 0, 200, 100), packing=packing), [20000], areas)
    assert not said


def test_holes_that_overlap_are_one_hole(read):
    assert_areas(read(KEYHOLE), [], [1425])


def test_a_filled_part_that_fills_its_page_is_no_background(read):
    ring = '<path fill="black" stroke="none" d="M0 0h300v200H0zM10 10h10v10H10z"/>'
    assert_areas(read(ring), [], [59900])


def test_a_frame_that_gives_way_to_another_is_said(read, said):
    assert_areas(read(f'<g id="frame">{rect(0, 0, 50, 50)}</g>{rect(60, 0, 9, 9)}'), [], [81])
    assert "left out 1 frame of its own" in said[0]


@pytest.mark.parametrize("left", [5, 110])
def test_a_sheet_is_found_beside_its_parts_or_under_them(read, said, left):
    parts = "".join(
        rect(left + 30 * n, 5, 25, 30) + rect(left + 30 * n + 5, 9, 2, 2) for n in (0, 1, 2)
    )
    assert_areas(read(rect(0, 0, 100, 80) + parts, need_frame=True), [8000], [746] * 3)
    assert "as the sheet" in said[0]


def test_a_roomy_sheet_is_found_among_the_files_but_not_among_like_parts(read):
    assert_areas(read(WINDOWS, rect(0, 0, 200, 100), need_frame=True), [20000], [646, 100])
    assert not read("".join(rect(30 * n, 0, 20 + n, 20) for n in range(4)), need_frame=True).frame


def test_the_many_holes_of_an_offcut_are_no_openings(read, said):
    assert_areas(read(rect(0, 0, 3, 3), frame=BAR), [1704], [9])
    assert "6 outlines as holes in the sheet" in said[0]


def test_an_offcut_with_a_large_hole_is_asked_about_until_it_is_named(read, said):
    offcut, part = rect(0, 0, 300, 200) + rect(30, 30, 150, 120), rect(0, 0, 40, 40)
    assert_areas(read(part, frame=f'<g id="offcut">{offcut}</g>'), [42000], [1600])
    assert not said
    assert_areas(read(part, frame=offcut), [18000], [1600])
    assert 'name its layer or group "offcut"' in said[0]
    beside = rect(310, 0, 40, 40)
    assert_areas(read(f'<g id="offcut">{offcut}</g>{beside}', need_frame=True), [42000], [1600])


def test_a_board_with_room_to_spare_is_still_a_board(read):
    board = rect(0, 0, 120, 80) + rect(10, 10, 100, 60)
    assert_areas(read(board + rect(20, 20, 30, 30), need_frame=True), [6000], [900])


def test_engraving_goes_to_the_part_under_it_and_ends_at_its_edge(read, said):
    score = lines([(10, 5), (50, 5)], [(200, 5), (205, 5)])
    notes = f'<g id="notes">{lines([(1, 1), (9, 1)])}</g>'
    body = f'{rect(0, 0, 20, 20)}{rect(30, 0, 30, 20)}<g stroke="#08f">{score}</g>{notes}'
    first, second = read(body).pieces
    for [mark], ends in (first.marks, [10, 5, 20, 5]), (second.marks, [30, 5, 50, 5]):
        assert np.ravel(mark.lines) == pytest.approx(ends)
        assert (mark.colour, mark.kind) == ("#0088ff", "line")
    assert "left out 1 line on layer 'notes'" in said[1] and "1 line on no piece" in said[1]


def test_a_fill_under_a_parts_own_outline_is_no_engraving(read):
    [part] = read(f'<g fill="tan" stroke="none">{BAR}</g>{BAR}').pieces
    assert len(part.shape.holes) == 6 and not part.marks


def test_holes_in_another_colour_are_cut_if_their_layer_or_the_user_says_so(read):
    body = rect(0, 0, 20, 20) + '<g id="{}" stroke="blue">' + rect(5, 5, 4, 4) + "</g>"
    assert_areas(read(body.format("g7")), [], [400])
    assert_areas(read(body.format("inner cuts")), [], [384])
    assert_areas(read(body.format("g7"), cut=["red", "blue"]), [], [384])


def test_the_slits_of_a_hinge_are_kept_apart(read):
    spans = [(0, 18), (22, 40)], [(3, 37)]
    slits = [[(20 + n / 2, a), (20 + n / 2, b)] for n in range(6) for a, b in spans[n % 2]]
    part, _ = read(rect(0, 0, 60, 40) + lines(*slits) + rect(280, 0, 9, 9)).pieces
    [mark] = part.marks
    assert part.shape.polygon.area == pytest.approx(2400) and not part.is_engraved
    assert shapely.MultiLineString(mark.lines).length == pytest.approx(3 * 36 + 3 * 34)


def test_text_keeps_its_place_its_lines_and_its_font(read, said):
    text = (
        '<text transform="rotate(90 30 10)" fill="navy" text-anchor="middle" '
        'style="font: bold 4px Georgia"><tspan x="40" y="10">A <tspan>b</tspan></tspan> '
        '<tspan x="40" dy="1.5em">c</tspan></text><text fill="red" x="200" y="9">title</text>'
        '<image width="5" height="5"/>'
    )
    first, second = read(rect(0, 0, 60, 40) + text).pieces[0].marks
    assert (first.text, first.colour) == (Text("A b", "Georgia", "middle", bold=True), "#000080")
    assert first.lines[0] == pytest.approx(np.array([(30, 20), (30, 24), (26, 20)]))
    assert (second.text.words, second.lines[0][0]) == ("c", pytest.approx((24, 20)))
    assert "left out 1 text on no piece; 1 picture" in said[0]


def test_the_spans_of_a_text_count_towards_the_limit_each_time_it_is_used(tmp_path):
    body = f'<text id="a">{"<tspan/>" * 1000}</text>' + '<use href="#a"/>' * 200
    assert "limit" in refusal(tmp_path, "a.svg", svg(BAR + body))


def test_text_in_a_dxf_is_upright_and_spelled_out(tmp_path):
    def draw(_, space):
        space.add_lwpolyline([(0, 0), (90, 0), (90, 60), (0, 60)], close=True)
        space.add_text("\\U+5F6B", height=7.2, rotation=90).set_placement((20, 10))
        space.add_mtext("one\\Ptwo", {"char_height": 3, "insert": (50, 40), "attachment_point": 2})

    puzzle, _ = loading.read([save(tmp_path, "a.dxf", dxf(draw))], [], False, packing=True)
    single, one, two = puzzle.pieces[0].marks
    assert single.text.words == "彫"
    assert single.lines[0] == pytest.approx(np.array([(20, -10), (20, -20), (30, -10)]))
    assert (one.text, two.text.words) == (Text("one", anchor="middle"), "two")
    assert (one.lines[0][0], two.lines[0][0]) == pytest.approx(np.array([(50, -37), (50, -32)]))


def test_marks_are_kept_in_json_and_change_unit_with_their_piece(read, tmp_path):
    puzzle = read(rect(0, 0, 60, 40) + '<text fill="black" x="10" y="20" font-size="5">A</text>')
    write_puzzle(puzzle, tmp_path / "a.json")
    assert read_puzzle([tmp_path / "a.json"]) == puzzle
    assert in_unit(puzzle, "cm").pieces[0].marks[0].lines[0][0] == pytest.approx((1, 2))
    forged = (tmp_path / "a.json").read_text().replace("#000000", "<b>")
    assert "is no colour" in refusal(tmp_path, "b.json", forged)


def test_copies_go_by_the_piece_then_its_file_then_all(read, tmp_path):
    copies = {"2": 1, str(tmp_path / "0.svg"): 3, "": 2}
    assert list(read(WINDOWS, BAR, copies=copies).shapes) == [
        "1",
        "1#2",
        "1#3",
        "2",
        "1:1",
        "1:1#2",
    ]
    for wrong, cause in [({"7": 2}, "no piece and no file"), (10**9, "limit"), (0, "1 or more")]:
        with pytest.raises(InputError, match=cause):
            read(BAR, copies=wrong)
