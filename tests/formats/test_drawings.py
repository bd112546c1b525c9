"""Faults that drawings of either format have, each tried as SVG and as DXF."""

import math

import pytest
import shapely

from polypuzzle.files import DoubtWarning
from polypuzzle.formats import read_puzzle
from tests.formats import drawn
from tests.formats.drawn import AREAS, FRAME, PIECES, assert_areas, assert_usual, edges

BOARD = [(-10, -10), (110, -10), (110, 70), (-10, 70)]
SHEET = [(-20, -20), (280, -20), (280, 150), (-20, 150)]
CUTS = [[(40, 0), (20, 60)], [(30, 30), (100, 30)]]
ASSEMBLED = [
    [(0, 0), (40, 0), (20, 60), (0, 60)],
    [(40, 0), (100, 0), (100, 30), (30, 30)],
    [(30, 30), (100, 30), (100, 60), (20, 60)],
]


def closed(*rings):
    return [[*ring, ring[0]] for ring in rings]


def square(x, y, side):
    return [(x, y), (x + side, y), (x + side, y + side), (x, y + side)]


def content(kind, layers):
    if kind == "svg":
        return drawn.svg(
            "".join(
                f'<g id="{layer}">'
                + "".join(f'<polyline points="{drawn.points(line)}"/>' for line in lines)
                + "</g>"
                for layer, lines in layers.items()
            )
        )

    def draw(_, space):
        for layer, lines in layers.items():
            for line in lines:
                upward = [(x, -y) for x, y in line]
                if len(line) == 2:
                    space.add_line(*upward, dxfattribs={"layer": layer})
                else:
                    space.add_lwpolyline(upward, dxfattribs={"layer": layer})

    return drawn.dxf(draw)


@pytest.fixture(params=["svg", "dxf"])
def kind(request):
    return request.param


@pytest.fixture
def file(kind, tmp_path):
    def make(lines, name="drawing", **layers):
        return drawn.save(tmp_path, f"{name}.{kind}", content(kind, {"cut": lines, **layers}))

    return make


@pytest.fixture
def read(file):
    return lambda lines, **layers: read_puzzle([file(lines, **layers)])


def test_the_outline_as_large_as_the_rest_is_the_frame(read):
    puzzle = read(closed(*PIECES, FRAME))
    assert_usual(puzzle)
    assert puzzle.unit == "mm"
    assert puzzle.pieces[0].shape.polygon.hausdorff_distance(shapely.Polygon(PIECES[0])) < 1e-8


def test_outlines_made_of_separate_lines(read):
    assert_usual(read([edge for ring in (FRAME, *PIECES) for edge in edges(ring)][::-1]))


def test_outlines_made_of_polylines_that_run_either_way(read):
    halves = [[r[:3], [r[0], r[3], r[2]]] for r in (FRAME, *PIECES)]
    assert_usual(read([half for pair in halves for half in pair]))


@pytest.mark.parametrize("gap", [1e-4, 0.05, 0.5, -0.3])
def test_paths_left_slightly_open_or_run_past_their_start(read, gap):
    def short(ring):
        end = shapely.Point(ring[0]).coords[0]
        share = gap / math.dist(ring[-1], end)
        return [*ring, tuple(e + share * (p - e) for p, e in zip(ring[-1], end, strict=True))]

    assert_usual(read([short(ring) for ring in (FRAME, *PIECES)]), rel=1e-5)


def test_separate_lines_that_all_stop_short(read):
    lines = [shapely.LineString(edge) for ring in (FRAME, *PIECES) for edge in edges(ring)]
    assert_usual(read([shapely.get_coordinates(line.interpolate([0.2, -0.2])) for line in lines]))


def test_an_outline_left_wide_open_is_reported_not_dropped(kind, tmp_path):
    lines = [*closed(FRAME, *PIECES[1:]), [*PIECES[0], (120, 8)]]
    message = drawn.refusal(tmp_path, f"open.{kind}", content(kind, {"cut": lines}))
    assert "stops short of closing an outline, 120 from the left" in message


def test_a_cut_that_stops_well_short_is_reported(kind, tmp_path):
    lines = [*closed(FRAME), CUTS[0], [(30, 30), (95, 30)]]
    assert "95 from the left of the drawing and 30 from" in drawn.refusal(
        tmp_path, f"cut.{kind}", content(kind, {"cut": lines})
    )


@pytest.mark.parametrize("shift", [0, 0.004, 0.05])
@pytest.mark.parametrize("as_lines", [False, True])
def test_doubled_lines(read, shift, as_lines):
    rings = [FRAME, *PIECES]
    rings += [[(x + shift, y + shift) for x, y in ring[::-1]] for ring in rings]
    lines = [edge for ring in rings for edge in edges(ring)] if as_lines else closed(*rings)
    assert_areas(read(lines), rel=0.005)


def test_an_outline_drawn_twice_in_one_stroke(read):
    assert_usual(read(closed(FRAME, PIECES[0] * 2, *PIECES[1:])))


def test_a_line_that_crosses_itself_is_a_set_of_cuts(read):
    bow = closed([(0, 0), (100, 60), (100, 0), (0, 60)])
    assert_areas(read(bow + closed(FRAME)), pieces=[1500] * 4)
    turns = (0.8 * math.pi * n for n in range(5))
    star = read(closed([(50 * math.cos(turn), 50 * math.sin(turn)) for turn in turns]))
    assert sorted(len(piece.shape.outline) for piece in star.pieces) == [3] * 5 + [5]
    assert [len(opening.outline) for opening in star.frame] == [10]


def test_a_tiny_loop_at_a_corner_is_no_piece(read):
    snarled = [(120, 0), (160.3, 0), (160.1, -0.3), *PIECES[0][2:]]
    assert_usual(read(closed(FRAME, snarled, *PIECES[1:])), rel=1e-6)


def test_a_hole_is_not_taken_for_a_piece(read):
    with pytest.warns(DoubtWarning, match="took 1 outline inside a piece as a hole.* engraving"):
        puzzle = read(closed(FRAME, *PIECES, square(125, 10, 10)))
    assert_areas(puzzle, pieces=[1700, 1950, 2250])
    assert [len(piece.shape.holes) for piece in puzzle.pieces] == [1, 0, 0]


def test_a_piece_lying_in_a_hole_is_a_piece(read):
    puzzle = read(closed(FRAME, *PIECES, square(123, 5, 20), square(128, 10, 10)))
    assert_areas(puzzle, pieces=[1400, 100, 1950, 2250])


@pytest.mark.parametrize("side", [6, 12])
def test_the_middle_of_a_zero_cut_through_a_piece_is_no_piece(read, side):
    with pytest.warns(DoubtWarning) as said:
        puzzle = read(closed(FRAME, *PIECES, square(125, 10, side), square(126, 11, 4)))
    assert "left out 1 scrap" in str(said[-1].message)
    assert_areas(puzzle, pieces=[1800 - side**2, 1950, 2250])


def test_a_border_drawn_on_every_piece_makes_none_of_them_a_board(read):
    rings = [square(50 * n + inset, inset, 40 - 2 * inset) for n in range(6) for inset in (0, 2)]
    with pytest.warns(DoubtWarning, match="took 6 outlines inside a piece as a hole"):
        assert_areas(read(closed(*rings)), frame=[], pieces=[304] * 6)


def test_a_knob_hole_in_an_assembled_piece_is_no_island(read):
    for lines in (closed(FRAME) + CUTS, closed(*ASSEMBLED), closed(BOARD, *ASSEMBLED)):
        assert_areas(read(lines + closed(square(5, 10, 10))), [6000], [1700, 1950, 2250])


@pytest.mark.parametrize("layer", ["cut", "frame"])
@pytest.mark.parametrize("pieces", [closed(*PIECES), CUTS, closed(*ASSEMBLED)])
@pytest.mark.parametrize("hole", [drawn.circle(0, 0, 2), square(-1, -2, 4)])
def test_screw_holes_in_the_board_are_no_openings(read, layer, pieces, hole):
    holes = [[(x + dx, y + dy) for x, y in hole] for dx in (-5, 105) for dy in (-5, 65)]
    tray = closed(BOARD, FRAME, *holes)
    with pytest.warns(DoubtWarning, match="left out 4 holes in the board"):
        assert_usual(read(pieces, frame=tray) if layer == "frame" else read(pieces + tray))


def test_a_hanging_hole_is_no_piece(read):
    hole = drawn.circle(50, -5, 2.5)
    with pytest.warns(DoubtWarning, match="left out 1 hole in the board"):
        assert_usual(read(closed(BOARD, hole, *ASSEMBLED)))
        assert_usual(read(closed(hole, *PIECES), frame=closed(FRAME), board=closed(BOARD)))
        assert_areas(read(closed(BOARD, hole, FRAME)), pieces=[])


def test_a_small_opening_with_a_piece_of_its_own_is_kept(read):
    puzzle = read(closed(BOARD, FRAME, drawn.circle(50, -5, 4), *PIECES, drawn.circle(260, 9, 4)))
    assert (len(puzzle.frame), len(puzzle.pieces)) == (2, 4)


@pytest.mark.parametrize("pieces", [closed(*PIECES), CUTS])
def test_the_base_of_a_tray_is_no_piece(read, pieces):
    base = closed([(x, y + 130) for x, y in BOARD])
    with pytest.warns(DoubtWarning, match="left out 1 base"):
        assert_usual(read(base + closed(BOARD, FRAME) + pieces))
        assert_usual(read(base + pieces, frame=closed(BOARD, FRAME)))


@pytest.mark.parametrize("board", [[], [BOARD]])
def test_islands_may_lie_against_the_wall_and_each_other(read, board):
    islands = [square(0, 0, 20), square(40, 20, 20), square(60, 20, 20)]
    pieces = closed(square(120, 0, 60), square(190, 0, 1200**0.5))
    puzzle = read(pieces, frame=closed(*board, FRAME, *islands))
    assert_areas(puzzle, [4800], [3600, 1200])
    assert (len(puzzle.frame[0].outline), len(puzzle.frame[0].holes)) == (6, 1)


@pytest.mark.parametrize("around", [[], [BOARD], [SHEET], [BOARD, SHEET]])
def test_the_board_and_the_sheet_are_not_pieces(read, around):
    assert_usual(read(closed(*around, FRAME, *PIECES)))
    assert_usual(read(closed(*around, FRAME) + CUTS))
    assert_usual(read(closed(*around, *ASSEMBLED)))
    assert_usual(read(closed(*around, FRAME, *ASSEMBLED)))


@pytest.mark.filterwarnings("ignore:.*enclosing nothing")
@pytest.mark.parametrize("miss", [0, 0.003, 0.3, -0.3, -5])
def test_pieces_that_share_their_cut_lines(read, miss):
    assert_usual(
        read([*closed(FRAME), CUTS[0], [(30 + max(miss, -0.3), 30), (100 - miss, 30)]]), 1e-4
    )


def test_marks_on_and_beside_the_pieces_are_left_out_and_counted(read):
    marks = [[(125, 10), (130, 10), (127, 20)], [(0, 130), (250, 130)]]
    with pytest.warns(DoubtWarning, match="left out 2 lines enclosing nothing"):
        assert_usual(read(closed(FRAME, *PIECES) + marks))


def test_an_assembled_figure_keeps_its_gap_and_its_parts_that_meet_at_a_point(read):
    ring = [
        [(0, 0), (40, 0), (40, 20), (0, 20)],
        [(40, 0), (60, 0), (60, 40), (40, 40)],
        [(20, 40), (60, 40), (60, 60), (20, 60)],
        [(0, 20), (20, 20), (20, 60), (0, 60)],
    ]
    puzzle = read(closed(*ring, square(60, 60, 20)))
    assert_areas(puzzle, [3200, 400], [800] * 4 + [400])


@pytest.mark.filterwarnings("ignore:.*enclosing nothing")
def test_pieces_that_all_but_meet_at_a_point_give_a_valid_frame(file):
    wedge = [(-0.0006943, 40.0000914), (39.9996418, 80.0004553), (59.9980937, 39.9996125)]
    right = [
        (80.0009114, 40.0011529),
        (60.000462, 40.0011529),
        (60.000462, 59.9992891),
        (80.0009114, 59.9992891),
    ]
    left = [
        (20.0013073, 60.0019293),
        (0.0008396, 60.0019293),
        (0.0008396, 0.0004651),
        (20.0013073, 0.0004651),
    ]
    puzzle = read_puzzle([], [file([*closed(wedge, right, left), [(40, 0), (20, 40)]])])
    assert sum(o.polygon.area for o in puzzle.frame) == pytest.approx(2600, rel=0.01)


def test_a_missing_piece_leaves_the_drawn_frame_whole(read):
    assert_areas(read(closed(FRAME, *ASSEMBLED[1:])), pieces=AREAS[1:])
    assert_areas(read(closed(BOARD, FRAME, PIECES[0])), pieces=AREAS[:1])


def test_a_loose_piece_lying_in_the_opening_is_no_island(read):
    inside = [(x - 110, y - 70) for x, y in PIECES[2]]
    assert_usual(read(closed(BOARD, FRAME, inside, *PIECES[:2])))


def test_an_island_is_no_piece(file, read):
    frame, pieces = (
        closed(FRAME, square(10, 10, 30)),
        closed(square(120, 0, 60), square(190, 0, 1500**0.5)),
    )
    for board in ([], closed(BOARD)):
        paths = file(board + frame, "a"), file(pieces, "b")
        assert_areas(read_puzzle(paths), [5100], [3600, 1500])
        assert_areas(read_puzzle(paths[1:], paths[:1]), [5100], [3600, 1500])
        assert_areas(read(pieces, frame=board + frame), [5100], [3600, 1500])


def test_a_board_with_two_openings(read):
    openings = [square(0, 0, 40), square(50, 0, 50)]
    puzzle = read(closed(BOARD, *openings, square(120, 0, 40), square(170, 0, 50)))
    assert_areas(puzzle, [1600, 2500], [1600, 2500])


def test_loose_pieces_alone_have_no_frame(read):
    pieces = [square(50 * n, 0, 20 + n) for n in range(5)]
    for sheet in ([], [SHEET]):
        assert_areas(read(closed(*sheet, *pieces)), [], [(20 + n) ** 2 for n in range(5)])


def test_a_layer_named_frame_settles_it(read):
    assert_areas(read(closed(PIECES[0]), Frame=closed(FRAME)), pieces=AREAS[:1])
    assert_usual(read(CUTS, frame=closed(BOARD, FRAME)))
    assert_usual(read(closed(SHEET, *PIECES), frame=closed(FRAME)))


@pytest.mark.parametrize("frame", [[FRAME], [BOARD, FRAME], [SHEET, BOARD, FRAME]])
@pytest.mark.parametrize("pieces", [PIECES, [SHEET, *PIECES], ASSEMBLED])
def test_frame_and_pieces_in_separate_files(file, frame, pieces):
    frame, pieces = file(closed(*frame), "a"), file(closed(*pieces), "b")
    assert_usual(read_puzzle([pieces, frame]))
    assert_usual(read_puzzle([pieces], [frame]))
    assert_areas(read_puzzle([frame]), pieces=[])


def test_one_file_for_each_piece(file):
    files = [file(closed(ring), f"part{n}") for n, ring in enumerate([*PIECES, FRAME])]
    assert_usual(read_puzzle(files))


def test_a_file_named_as_the_frame_may_hold_several_bare_openings(file):
    openings = file(closed(square(0, 0, 40), square(50, 0, 50)))
    assert_areas(read_puzzle([], [openings]), [1600, 2500], [])


def test_a_drawing_without_outlines_is_refused(kind, tmp_path):
    for lines in ([], [[(0, 0), (10, 10)]]):
        message = drawn.refusal(tmp_path, f"blank.{kind}", content(kind, {"cut": lines}))
        assert "no closed outline" in message


def test_a_scribble_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("polypuzzle.formats.drawing.network.MAX_MEETINGS", 10_000)
    across = [[(0, n / 10), (300, n / 10 + 1)] for n in range(120)]
    down = [[(n / 10 + 5, -5), (n / 10 + 6, 200)] for n in range(120)]
    assert "limit" in drawn.refusal(
        tmp_path, "scribble.svg", drawn.svg(drawn.lines(*across, *down))
    )


def test_outlines_nested_past_the_limit_are_refused(tmp_path):
    rings = [square(-2 * n, -2 * n, 4 * n) for n in range(1, 40)]
    assert "limit" in drawn.refusal(tmp_path, "rings.svg", drawn.svg(drawn.polygons(*rings)))
