"""What is called solved, what impossible, and the words for the rest."""

import cmath
import re
from dataclasses import replace
from functools import cache, partial
from random import Random

import pytest
import shapely
from shapely import Polygon, affinity, box

from benchmarks import near_rectangles, verdicts
from polypuzzle import search
from polypuzzle.generate import classic, generate
from polypuzzle.generate.wear import random_source, scramble
from polypuzzle.model import Picture, Piece, Placement, Puzzle, Result, Shape
from polypuzzle.report import words
from polypuzzle.search.verdict.results import completed
from polypuzzle.truth import joined_pairs
from polypuzzle.verify import verify

solve = partial(search.solve, time_limit=None)  # no test here goes by the clock
STYLES = ["cuts", "voronoi"]


def scaled(puzzle, x, y):
    return verdicts.framed(puzzle, lambda frame: affinity.scale(frame, x, y))


def typed(frame, pieces):
    """With its round numbers, but not where the pieces belong."""
    shapes = (Shape.of(affinity.translate(piece, 1000, 0)) for piece in pieces)
    return Puzzle((Shape.of(frame),), tuple(Piece(str(n), s) for n, s in enumerate(shapes)))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("x", "y", "said"),
    [
        (0.99, 0.99, "the frame is 1.0% too small"),
        (1.015, 0.985, "1.5% too wide and 1.5% too short"),
        (1.03, 1, "3.0% too wide for them; a strip may be missing"),
    ],
)
def test_frame_of_another_size_is_named(style, x, y, said):
    result = solve(scaled(generate(10, style, 1).puzzle, x, y))
    assert result.status != "solved"
    assert said in result.reason


def test_tolerance_that_a_tight_frame_s_result_suggests_shows_the_answer():
    puzzle = scaled(generate(10, "cuts", 1).puzzle, 0.99, 0.99)
    suggested = float(solve(puzzle).reason.split("a tolerance of ")[1].split()[0])
    assert solve(puzzle, tolerance=suggested).status == "solved"


def test_missing_strip_is_no_kerf(make_puzzle):
    four = [box(0, 0, 90, 70), box(0, 70, 90, 150), box(96, 0, 200, 60), box(96, 60, 200, 150)]
    row = [box(0, 0, 50, 150), box(0, 0, 63, 150), box(0, 0, 81, 150)]
    for puzzle in (
        maker(box(0, 0, 200, 150), p) for maker in (typed, make_puzzle) for p in (four, row)
    ):
        result = solve(puzzle)
        assert result.status != "solved"
        assert (result.unplaced, result.kerf) == ((), 0)


def test_sixty_four_is_not_sixty_five(make_puzzle):
    pieces = [Polygon([(0, 0), (8, 0), (8, 3)]), Polygon([(0, 0), (5, 0), (5, 3), (0, 5)])] * 2
    for maker in (typed, make_puzzle):
        assert solve(maker(box(0, 0, 13, 5), pieces)).status != "solved"


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "change", [verdicts.with_play, verdicts.typed, lambda p, _: scaled(p, 1.01, 1.01)]
)
def test_even_play_and_typed_numbers_are_solved(style, change):
    assert (
        solve(change(generate(10, style, 2, frame="random").puzzle, Random(1))).status == "solved"
    )


def test_pentominoes_with_play_are_solved():
    puzzle = verdicts.framed(
        classic("pentominoes", 0).puzzle, lambda f: f.buffer(0.5, join_style="mitre")
    )
    result = solve(puzzle)
    assert result.status == "solved"
    assert result.overlap < 0.01


def test_rectangles_measured_to_the_millimetre_are_solved():
    pieces = [box(0, 0, 90, 70), box(0, 0, 91, 81), box(0, 0, 110, 60), box(0, 0, 109, 90)]
    assert solve(typed(box(0, 0, 200, 150), pieces)).status == "solved"


@pytest.mark.parametrize("noise", [0, 0.0003])
def test_odd_piece_is_named(noise):
    puzzle = verdicts.corner_off(generate(8, "voronoi", 4, noise=noise).puzzle, Random(0))
    result = solve(puzzle)
    assert result.status != "solved"
    assert result.reason.startswith(f"piece {puzzle.pieces[0].id} is the odd one")
    assert set(result.unplaced) <= {puzzle.pieces[0].id}


def test_hole_is_told_in_plain_words_and_ends_the_search(swap_pieces):
    result = solve(swap_pieces(generate(14, "cuts", 2).puzzle, 1))
    assert words.headline(result).endswith(": all 13 pieces fit, but one hole is left")
    assert result.reason == "a piece may be missing"
    assert result.nodes < 20_000


@pytest.mark.parametrize("tolerance", [3, 4, 4.79])
def test_failed_exact_search_proves_nothing_of_a_looser_tolerance(tolerance):
    puzzle = classic("tangram", 0).puzzle
    (x, y), *rest = puzzle.pieces[0].shape.outline
    ahead = complex(*rest[0]) - complex(*rest[-1])  # along this, the area stays as it is
    moved = complex(x, y) + 1.4 * ahead / abs(ahead)
    puzzle = verdicts.with_first_piece(puzzle, Polygon([(moved.real, moved.imag), *rest]))
    tolerance *= verdicts.side(puzzle) / 120
    assert solve(puzzle, tolerance=tolerance).status == "solved"


def test_corner_half_a_millimetre_off_is_not_impossible():
    pieces = [Polygon([(0, 0), (60.5, 0), (59.5, 90), (0, 90)]), box(60, 0, 120, 90)]
    result = solve(typed(box(0, 0, 120, 90), pieces))
    assert (result.status, result.unplaced) == ("solved", ())


def test_proof_carries_the_tolerance_that_it_holds_for(make_puzzle):
    frame = box(0, 0, 4, 4) - box(0, 0, 1, 1) - box(3, 3, 4, 4)
    result = solve(make_puzzle(frame, [box(0, 0, 2, 1)] * 7))
    assert result.status == "impossible"
    assert result.overlap <= result.tolerance < 0.005


@pytest.mark.parametrize(("count", "seed"), [(2, 0), (3, 1), (6, 2), (10, 3)])
def test_unrelated_pieces_are_not_joined(count, seed):
    result = solve(verdicts.unrelated(generate(count).puzzle, Random(seed)), node_limit=3000)
    assert (result.status, result.placements) == ("partial", ())


def test_foreign_piece_is_left_off_a_frameless_group(swap_pieces):
    puzzle = replace(generate(12, "voronoi", 1, noise=0.0003).puzzle, frame=())
    result = solve(swap_pieces(puzzle, 0, generate(12, "cuts", 2).puzzle, 1), node_limit=10_000)
    assert (result.status, [name[:7] for name in result.unplaced]) == ("solved", ["foreign"])
    assert verify(result).ok


def joined_with_a_spare(truth, other, nodes):
    pieces = (*truth.puzzle.pieces, replace(other.puzzle.pieces[0], id="spare"))
    return solve(replace(truth.puzzle, frame=(), pieces=pieces), node_limit=nodes)


@pytest.mark.parametrize(("style", "seed"), [("cuts", 0), ("cuts", 3), ("crossing", 4)])
def test_spare_piece_is_not_stuck_on_the_rim_where_it_matches_best(style, seed):
    made = (generate(8, style, each, noise=0.001) for each in (seed, seed + 100))
    result = joined_with_a_spare(*made, 8000)
    assert (result.status, result.cause, result.unplaced) == ("solved", "strays", ("spare",))
    assert "piece spare" in result.reason


def test_good_joints_are_not_broken_up_to_take_in_a_spare_piece():
    truth = generate(12, "cuts", 107, noise=0.001, kerf=0.2, frame="random")
    result = joined_with_a_spare(truth, generate(12, "cuts", 1107, noise=0.001, kerf=0.2), 12_000)
    assert (result.status, result.unplaced) == ("partial", ("spare",))


def test_rim_piece_of_a_convex_whole_needs_no_more_evidence_than_the_rest():
    puzzle = replace(generate(30, "voronoi", 7, noise=0.001).puzzle, frame=())
    assert solve(puzzle, node_limit=200_000).status == "solved"


def test_rectangle_is_not_given_up_for_its_halves_joined_back_to_back():
    puzzle = replace(generate(30, "crossing", 0, noise=0.001).puzzle, frame=())
    [outline] = solve(puzzle, node_limit=200_000).outline
    assert outline.polygon.area > 0.98 * outline.polygon.oriented_envelope.area


def test_outline_is_drawn_where_the_mitres_of_two_pieces_cross():
    one = (
        (9.673020774180912, -131.27008014787316),
        (56.69861638742901, -135.60657479799355),
        (48.89258838833132, -74.80962181164308),
        (2.5026946229273506, -85.3077478375255),
    )
    two = (
        (-48.642961071782366, -124.94282676584976),
        (9.966262139136404, -131.29495915461635),
        (2.3049507949673966, -85.32368629329322),
        (-33.22891627483955, -83.04751391890579),
    )
    puzzle = Puzzle((), (Piece("1", Shape(one)), Piece("2", Shape(two))))
    placements = tuple(Placement(name, False, 0, (0, 0)) for name in puzzle.shapes)
    [outline] = completed(Result("solved", puzzle, placements, 2.03420792091)).outline
    assert outline.polygon.area == pytest.approx(Polygon(one).area + Polygon(two).area, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("noise", [0, 0.001])
def test_tangram_needs_no_flip(seed, noise):
    """Only the parallelogram has two sides, and the square's mirror image takes the other."""
    result = solve(classic("tangram", seed, noise=noise).puzzle)
    assert result.status == "solved"
    assert not any(placement.flipped for placement in result.placements)


@pytest.mark.parametrize("seed", range(4))
def test_of_two_mirror_answers_the_one_with_fewer_flips_is_given(seed):
    puzzle = generate(12, "voronoi", seed, flips=False, noise=0.0005).puzzle
    first = affinity.scale(puzzle.pieces[0].shape.polygon, -1, 1)
    result = solve(replace(verdicts.with_first_piece(puzzle, first), flips=True))
    assert [p.piece for p in result.placements if p.flipped] == [puzzle.pieces[0].id]


def test_no_time_at_all_gives_a_sound_result():
    result = solve(
        replace(generate(20).puzzle, frame=(Shape.of(shapely.Point(0, 0).buffer(99)),)),
        time_limit=0,
    )
    assert (result.nodes, result.placements) == (0, ())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "change", [verdicts.piece_swapped, verdicts.corner_off, verdicts.frame_stretched]
)
def test_misfit_does_not_vouch_for_itself(change, seed):
    """Stuffed or swapped pieces seem rough, and so do few of which one is odd."""
    puzzle = change(generate(4, ("cuts", "grid")[seed % 2], seed).puzzle, Random(seed))
    assert solve(puzzle, node_limit=3000).status != "solved"


def test_exact_pieces_with_one_corner_a_blemish_off_are_solved():
    puzzle = generate(11, "crossing", 2).puzzle
    (x, y), *rest = puzzle.pieces[0].shape.outline
    off = 0.0017 * verdicts.side(puzzle)
    result = solve(verdicts.with_first_piece(puzzle, Polygon([(x + off, y), *rest])))
    assert (result.status, result.unplaced) == ("solved", ())


def test_pieces_that_are_oversize_for_a_beam_are_solved():
    puzzle = generate(10, "voronoi", 1).puzzle
    grown = (
        replace(p, shape=Shape.of(p.shape.polygon.buffer(0.15, join_style="mitre")))
        for p in puzzle.pieces
    )
    assert solve(replace(puzzle, pieces=tuple(grown))).status == "solved"


def test_curves_that_are_flattened_differently_are_solved(make_puzzle):
    disc = shapely.Point(0, 0).buffer(60, 19)
    wedges = [box(0, 0, 70, 70), box(-70, 0, 0, 70), box(-70, -70, 70, 0)]
    puzzle = make_puzzle(shapely.Point(0, 0).buffer(60, 24), [disc & wedge for wedge in wedges])
    assert solve(puzzle).status == "solved"


def test_alike_jigsaw_pieces_are_not_strung_into_a_chain():
    """Each has one tab and one socket of the same shape, and blank sides that match nothing."""
    random, knob = Random(0), shapely.Point(0, 0).buffer(5, 6)
    pieces = []
    for number in range(32):
        top, bottom = ([(x, y + random.uniform(-4, 4)) for x in (8, 15, 22)] for y in (30, 0))
        body = Polygon([(0, 0), *bottom, (30, 0), (30, 30), *top[::-1], (0, 30)])
        whole = (body | affinity.translate(knob, 33, 15)) - affinity.translate(knob, 3, 15)
        rough = [
            (random.gauss(x, 0.03), random.gauss(y, 0.03)) for x, y in whole.exterior.coords[:-1]
        ]
        pieces.append(Piece(str(number), Shape(rough)))
    result = solve(Puzzle((), tuple(pieces)), node_limit=60_000)
    assert (result.status, result.joints) == ("partial", ())


def test_a_tolerance_that_is_less_than_the_kerf_is_blamed_and_no_piece():
    result = solve(generate(6, "jigsaw", 1, kerf=0.6).puzzle, tolerance=0.3)
    assert result.status != "solved" and not result.unplaced
    assert result.reason.startswith("gaps are up to 0.") and "tolerance" in result.reason


@pytest.mark.parametrize("seed", [2, 6, 8])
def test_rough_pieces_that_share_out_a_stretch_do_not_fill_the_frame(seed):
    puzzle = generate(9, "crossing", seed, frame="random", noise=0.001).puzzle
    assert solve(puzzle).status == "solved"
    result = solve(scaled(puzzle, 1.017, 1 / 1.017), node_limit=1500)
    assert (result.status, result.cause) == ("partial", "frame-size")


@pytest.mark.parametrize("seed", [400089, 500581])
def test_misplaced_piece_does_not_excuse_a_stretched_frame(seed):
    assert verdicts.outcome(seed)[:2] == ("frame_stretched", "right")


def test_contacts_that_overlap_too_far_to_touch_do_not_excuse_a_small_frame():
    puzzle = generate(6, "crossing", 500389, noise=0.0002).puzzle
    assert solve(scaled(puzzle, 0.9895, 0.9895), node_limit=3000).status != "solved"


def test_nearly_symmetric_piece_lies_the_right_way_round_in_a_loose_tray():
    assert verdicts.outcome(400068)[1::3] == ("right", 0)


@pytest.mark.parametrize("seed", range(6))
def test_near_twins_lie_where_they_fit_best(seed):
    """Two corners of the frame are cut off, by legs that differ by some four errors."""
    frame = box(0, 0, 240, 180)
    twins = Polygon([(0, 0), (80, 0), (0, 50)]), Polygon([(240, 180), (160.3, 180), (240, 129.8)])
    rest = frame - twins[0] - twins[1]
    cut = Polygon([(0, 0), (170, 0), (110, 70), (130, 180), (0, 180)])
    low = Polygon([(0, 120), (240, 60), (240, 180), (0, 180)])
    parts = [
        *twins,
        *(each for half in (rest & cut, rest - cut) for each in (half & low, half - low)),
    ]
    truth = scramble([frame], parts, random_source(seed), kerf=0, noise=0.0003, flips=False)
    result = solve(truth.puzzle)
    assert result.status == "solved"
    assert {*map(frozenset, joined_pairs(result))} == {*map(frozenset, joined_pairs(truth))}


def point_symmetric(seed, differ, noise):
    """Twelve cells in six pairs of twins, whose corners are then moved by `differ` mm."""
    frame, random = box(-120, -90, 120, 90), Random(seed)
    seeds = [(-90, 60), (-30, 68), (35, 55), (95, 50), (-80, 5), (-22, 8)]
    points = shapely.multipoints([*seeds, *((-x, -y) for x, y in seeds)])
    cells = shapely.voronoi_polygons(points, extend_to=frame.buffer(99)).geoms
    shift = cache(lambda *corner: cmath.rect(differ, random.uniform(0, 7)))

    def moved(x, y):
        by = shift(round(x, 4), round(y, 4))
        return x + by.real * (abs(x) < 119), y + by.imag * (abs(y) < 89)

    parts = [Polygon([moved(*at) for at in (cell & frame).exterior.coords]) for cell in cells]
    return scramble([frame], parts, random_source(seed), kerf=0, noise=noise, flips=False)


@pytest.mark.parametrize("seed", range(8))
def test_neighbours_that_all_have_twins_are_swapped_together(seed):
    truth = point_symmetric(seed, differ=0.25, noise=0.0003)
    result = solve(truth.puzzle)
    assert result.status == "solved"
    assert {*map(frozenset, joined_pairs(result))} == {*map(frozenset, joined_pairs(truth))}


def test_twins_that_the_error_hides_are_named_and_no_others():
    alike = solve(point_symmetric(0, differ=0, noise=0.001).puzzle)
    assert alike.status == "solved"
    for one, two in (pairs := re.findall(r"(\d+) and (\d+)", alike.reason)):
        areas = [alike.puzzle.shapes[name].polygon.area for name in (one, two)]
        assert areas[0] == pytest.approx(areas[1], rel=0.02)
    assert pairs
    assert solve(point_symmetric(0, differ=2, noise=0.0003).puzzle).reason == ""


@pytest.mark.parametrize("seed", range(6))
def test_spare_piece_does_not_take_the_place_of_its_near_twin(seed):
    puzzle = generate(8, "voronoi", seed, noise=0.0002).puzzle
    spare = Piece("spare", Shape.of(affinity.scale(puzzle.pieces[0].shape.polygon, 1.004, 0.996)))
    result = solve(replace(puzzle, pieces=(spare, *puzzle.pieces)))
    assert (result.status, result.unplaced) == ("solved", ("spare",))


def test_speck_is_left_over_and_not_put_into_any_gap():
    puzzle = generate(8, "voronoi", 1, kerf=1.0, noise=0.001).puzzle
    speck = Piece("speck", Shape.of(Polygon([(0, 0), (0.6, 0), (0, 0.5)])))
    result = solve(replace(puzzle, pieces=(*puzzle.pieces, speck)))
    assert (result.status, result.unplaced) == ("solved", ("speck",))
    assert "too small" in result.reason


def test_a_picture_proves_no_piece_missing_since_it_may_not_show_them_all():
    puzzle = generate(8, "voronoi", 1).puzzle
    puzzle = replace(
        puzzle, pieces=tuple(sorted(puzzle.pieces, key=lambda p: p.shape.polygon.area)[:-2])
    )
    pictured = solve(replace(puzzle, pictures=(Picture("table.jpg", 1, (900, 600)),)))
    assert solve(puzzle).status == "impossible"
    assert (pictured.status, pictured.cause) == ("partial", "missing-pieces")
    assert "the table's colour" in pictured.reason


def test_a_chance_filling_leaves_out_no_piece_that_the_frame_has_room_for(monkeypatch):
    """Rough rectangles less one also fill their frame, if its area is taken for a wider kerf."""
    monkeypatch.setattr(near_rectangles, "KERF", 2.0)
    puzzle = near_rectangles.near_rectangles(14, 0.003, 4).puzzle
    assert solve(puzzle, node_limit=8000).status == "solved"
    room = puzzle.frame[0].polygon.area - sum(each.shape.polygon.area for each in puzzle.pieces)
    extra = Piece("extra", Shape.of(box(0, 0, 50, 0.9 * room / 50)))
    more = replace(puzzle, pieces=(*puzzle.pieces, extra))
    assert solve(more, node_limit=8000).status == "partial"
