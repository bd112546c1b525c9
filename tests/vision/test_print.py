"""Printed pieces, whose outlines must not follow the print."""

from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity

from polypuzzle.generate import Print, generate, render_scan
from polypuzzle.vision import extract
from polypuzzle.vision.prints import _within
from polypuzzle.vision.segment.faint import with_faint_pieces
from polypuzzle.vision.segment.looks import Look
from tests.begun import artwork
from tests.vision.drawing import (
    BLACK,
    WHITE,
    WOOD,
    Table,
    blotches,
    cut,
    framed,
    in_rows,
    jigsaw_piece,
    misfit,
    placed,
    strays,
)

OPENING, PIECES = cut()
SIZE = (800, 450)
LAID = in_rows(PIECES, right=780)
JIGSAW = [placed(jigsaw_piece(), x, y) for x in (40, 230, 420, 610) for y in (60, 260)]


def read(table, tmp_path):
    return extract([table.save(tmp_path / "a.png")], need_frame=False)


@pytest.mark.parametrize(
    ("background", "darkest", "lightest"),
    [(WHITE, 0, 200), (BLACK, 50, 255), (WHITE, 195, 228), (BLACK, 38, 80)],
)
def test_any_print_is_read_on_white_and_on_black(tmp_path, background, darkest, lightest):
    found = read(
        Table(SIZE, background).lay_printed(LAID, blotches(0, darkest, lightest)), tmp_path
    )
    assert misfit(found.puzzle.pieces, PIECES, scale=1) < 2
    assert not found.doubts


def test_printed_pieces_are_read_on_a_sheet_with_their_frame(tmp_path):
    table = Table((1400, 600), WOOD, grain=0.04).lay(
        shapely.box(30, 30, 1370, 570), colour=WHITE, grain=0
    )
    table.lay(framed(OPENING, 70, 80)).lay_printed(in_rows(PIECES, 560, 90, 1320), blotches())
    puzzle = extract([table.save(tmp_path / "a.png")]).puzzle
    assert misfit([*puzzle.frame, *puzzle.pieces], [OPENING, *PIECES], scale=1) < 2


def test_long_strips_of_text_are_read_whole(tmp_path):
    strips = [shapely.box(x, 30, x + 22, 870) for x in range(30, 400, 44)]
    lines = (shapely.box(0, y, 450, y + 4) for y in range(80, 820, 60))
    text = shapely.get_parts(shapely.union_all(list(lines)) & shapely.union_all(strips))
    table = Table((450, 900), (45, 150, 70)).lay(*strips, colour=WHITE, grain=0)
    assert strays(read(table.lay(*text, colour=BLACK, grain=0), tmp_path), strips) < 3


def test_one_printed_piece_among_plain_ones_stays_whole(tmp_path):
    table = Table(SIZE).lay(*LAID[1:]).lay_printed(LAID[:1], blotches(1, 0, 220))
    assert misfit(read(table, tmp_path).puzzle.pieces, PIECES, scale=1) < 2


def bitten_table(tab=False):
    """Print of the table's colour on three pieces: a round bite, a flat one, and a corner."""
    laid = in_rows([affinity.scale(piece, 1.6, 1.6) for piece in PIECES], right=1300, gap=45)
    spots = [shapely.LineString(piece.exterior.coords[:2]).centroid for piece in laid]
    bites = spots[0].buffer(22), shapely.Point(max(laid[2].exterior.coords)).buffer(35)
    edge = max(map(shapely.LineString, pairwise(laid[5].exterior.coords)), key=shapely.length)
    bites += ((edge & edge.centroid.buffer(20)).buffer(16, cap_style="flat"),)
    if tab:
        laid[4] |= spots[4].buffer(22)
    table = Table((1350, 800)).lay_printed(laid, blotches(0, 0, 200))
    return laid, table.lay(*bites, colour=WHITE, grain=0)


def test_bites_of_print_in_the_backgrounds_colour_are_filled_and_named(tmp_path):
    laid, table = bitten_table()
    found = read(table, tmp_path)
    assert misfit(found.puzzle.pieces, laid, scale=1) < 2
    assert ["taken for print" in doubt.message for doubt in found.doubts] == [True] * 3


def test_a_dent_is_a_socket_if_some_piece_has_a_tab(tmp_path):
    laid, table = bitten_table(tab=True)
    found = read(table, tmp_path)
    assert strays(found, laid) > 20
    assert not found.doubts


@pytest.mark.parametrize("darker", [7, 18])
def test_print_of_nearly_the_tables_colour_is_not_cut_off(tmp_path, darker):
    end = LAID[1] & shapely.box(0, 0, SIZE[0], LAID[1].bounds[1] + 45)
    table = Table(SIZE).lay_printed([LAID[0], LAID[1] - end, *LAID[2:]], blotches())
    table.lay(end, colour=np.subtract(WHITE, darker), grain=0)
    assert strays(read(table, tmp_path), LAID) < 2


def test_a_faint_halo_along_an_edge_is_no_print():
    halo = LAID[1].buffer(6) & shapely.box(0, 0, SIZE[0], LAID[1].bounds[1] + 60)
    table = Table(SIZE).lay(halo, colour=np.subtract(WHITE, 7), grain=0)
    look = Look.at(np.array(table.lay_printed(LAID, blotches()).image()), 0.6, np.array(WHITE))
    assert len(look.pieces) == len(LAID)
    assert np.array_equal(with_faint_pieces(look).labels, look.labels)


def test_soft_shadows_are_not_part_of_printed_pieces(tmp_path):
    pieces = shapely.union_all(JIGSAW)
    table = Table(SIZE)
    for step in range(1, 13):
        table.lay(
            affinity.translate(pieces, 3, 3).buffer(12 - step),
            colour=np.multiply(WHITE, 1 - step / 40),
            grain=0,
        )
    assert strays(read(table.lay_printed(JIGSAW, blotches(0, 0, 120)), tmp_path), JIGSAW) < 2.5


def test_printed_pieces_that_nearly_touch_are_parted(tmp_path):
    laid = [*JIGSAW[2:], JIGSAW[0], placed(jigsaw_piece(), 60, 163)]
    assert strays(read(Table(SIZE).lay_printed(laid, blotches()), tmp_path), laid) < 3


def test_jigsaw_piece_that_its_print_cuts_in_two_is_one_piece(tmp_path):
    stripe = shapely.LineString([(60, 118), (112, 165)]).buffer(6)
    table = Table(SIZE, BLACK).lay_printed(JIGSAW, blotches(0, 90, 255)).lay(stripe, colour=BLACK)
    areas = [piece.shape.polygon.area for piece in read(table, tmp_path).puzzle.pieces]
    assert areas == pytest.approx([JIGSAW[0].area] * 8, rel=0.04)


def test_shards_of_about_one_size_are_no_jigsaw_that_drops_its_odd_pieces(tmp_path):
    answer = generate(24, "shards", 2, size=(120 * 2**0.5, 90 * 2**0.5), flips=False, kerf=0.15)
    scan = render_scan(answer.puzzle, dpi=100, seed=2, printed=Print(artwork(2), answer))
    scan.save(tmp_path / "a.jpg")
    assert len(extract([tmp_path / "a.jpg"]).puzzle.pieces) == 24


def test_two_jigsaw_pieces_read_as_one_are_a_doubt(tmp_path):
    laid = [*JIGSAW[2:], JIGSAW[0], placed(jigsaw_piece(), 40, 150)]
    (doubt,) = read(Table(SIZE).lay(*laid), tmp_path).doubts
    assert "piece 1 may be two pieces" in doubt.message


def test_small_jigsaw_pieces_are_followed_along_their_curves(tmp_path):
    laid = [placed(jigsaw_piece(50), x, y) for x in range(30, 700, 110) for y in (40, 140)]
    assert strays(read(Table(SIZE, BLACK).lay(*laid), tmp_path), laid) < 2.5


@settings(max_examples=8, deadline=None, derandomize=True)
@given(piece=st.sampled_from(PIECES), turn=st.integers(0, 359), margin=st.integers(0, 12))
def test_fragment_cropped_close_is_read_whole(tmp_path_factory, piece, turn, margin):
    fragment = placed(affinity.rotate(affinity.scale(piece, 2, 2), turn), margin, margin)
    size = np.ceil(fragment.bounds[2:]).astype(int) + margin
    table = Table(size).lay_printed([fragment], blotches(turn))
    found = read(table, tmp_path_factory.mktemp("fragment"))
    assert strays(found, [fragment]) < 4


def test_a_strip_that_is_thinner_than_the_depth_is_still_sampled_all_along():
    along = np.linspace(10, 290, 8) + 1j
    found = _within(shapely.box(0, 0, 300, 10), 8.0, along.copy())
    assert found.real == pytest.approx(along.real, abs=1) and all(abs(found.imag - 5) < 2)


def test_sharp_shadow_is_no_part_of_a_printed_piece(tmp_path):
    laid, fall, shade = in_rows(PIECES, right=780, gap=30), (14, 9), (0.55, 0.58, 0.64)
    swept = [affinity.translate(p, *np.multiply(fall, k / 16)) for p in laid for k in range(17)]
    table = Table((820, 600))
    table.lay(shapely.union_all(swept), colour=np.multiply(WHITE, shade), grain=0)
    assert strays(read(table.lay_printed(laid, blotches(1, 0, 200)), tmp_path), laid) < 3


def test_frame_beside_printed_jigsaw_pieces_is_no_cluster_of_them(tmp_path):
    table = Table((1300, 480)).lay(framed(OPENING, 820, 40, border=30))
    found = read(table.lay_printed(JIGSAW, blotches()), tmp_path)
    assert (len(found.puzzle.frame), len(found.puzzle.pieces)) == (1, len(JIGSAW))
