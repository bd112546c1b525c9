import math
import sys
from dataclasses import replace
from functools import partial

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity, box

from polypuzzle import search
from polypuzzle.generate import CLASSICS, STYLES, classic, generate
from polypuzzle.model import InputError, Piece, Placement, Puzzle, Shape
from polypuzzle.search import findings
from polypuzzle.verify import verify

solve = partial(search.solve, time_limit=None)  # no test here goes by the clock
quick = settings(max_examples=15, deadline=None, derandomize=True, database=None)
RIGHT_L = shapely.Polygon([(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)])


def mutilated_board(make_puzzle, side):
    """Dominoes, and a board without two corners of one colour."""
    frame = box(0, 0, side, side) - box(0, 0, 1, 1) - box(side - 1, side - 1, side, side)
    return make_puzzle(frame, [box(0, 0, 2, 1)] * (side * side // 2 - 1))


@pytest.mark.parametrize("name", CLASSICS)
def test_classic_set_is_solved_exactly(name, wrong_area):
    result = solve(classic(name, 1).puzzle)
    assert result.status == "solved"
    assert wrong_area(result) < 1e-6


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("flips", [True, False])
def test_exact_puzzle_is_solved(style, flips, wrong_area):
    result = solve(generate(12 if style == "grid" else 60, style, 2, flips=flips).puzzle)
    assert result.status == "solved"
    assert wrong_area(result) < 1e-6
    assert flips or not any(placement.flipped for placement in result.placements)


@pytest.mark.parametrize("style", ["cuts", "crossing", "voronoi"])
def test_worn_pieces_go_where_they_were_cut_and_give_their_kerf(style, astray):
    truth = generate(20, style, 4, frame="random", kerf=0.6, noise=0.0008)
    result = solve(truth.puzzle)
    assert result.status == "solved"
    assert astray(result, truth) == []
    assert result.kerf == pytest.approx(0.6, abs=0.25)


@pytest.mark.parametrize(("order", "kerf"), [(1, None), (-1, None), (1, 0.02), (-1, 0.02)])
def test_pieces_alike_to_the_first_guess_of_noise_are_told_apart(make_puzzle, order, kerf):
    """Two corners of the frame are cut off by triangles whose legs differ by 0.3%."""
    twins = [
        shapely.Polygon([(0, 0), (30, 0), (0, 20)]),
        shapely.Polygon([(100, 80), (69.7, 80), (100, 60.2)]),
    ]
    rest = box(0, 0, 100, 80) - twins[0] - twins[1]
    parts = [rest & box(0, 0, 43, 80), rest & box(43, 0, 100, 31), rest & box(43, 31, 100, 80)]
    worn = [piece.buffer(-0.01, join_style="mitre") for piece in [*twins[::order], *parts]]
    result = solve(make_puzzle(box(0, 0, 100, 80), worn), kerf=kerf)
    assert result.status == "solved"
    assert max(result.gap, result.overlap) < 0.05


def test_worn_polyominoes_are_not_stuffed_in(astray):
    truth = generate(12, "grid", 7, frame="random", kerf=0.1, noise=0.0001)
    result = solve(truth.puzzle)
    assert result.status == "solved"
    assert max(result.gap, result.overlap) < 0.5


def test_large_cut_puzzle_is_solved_greedily(wrong_area):
    """From the frame alone, each straight cut leaves a cluster that may be mirrored."""
    result = solve(generate(200, "cuts", 1).puzzle, strategy="greedy")
    assert (result.status, result.stage) == ("solved", "greedy")
    assert wrong_area(result) < 1e-6


def test_other_methods_finish_what_greedy_cannot():
    puzzle = classic("pentominoes", 0).puzzle
    greedy = solve(puzzle, strategy="greedy")
    assert (greedy.status, greedy.stage) == ("partial", "greedy")
    whole = solve(puzzle)
    assert (whole.status, whole.stage) == ("solved", "backtrack")


def test_openings_islands_and_pieces_with_holes(make_puzzle, wrong_area):
    island, heart = box(2, 2, 3, 4), shapely.Polygon([(11, 1), (13, 1.5), (12, 3)])
    frame = shapely.MultiPolygon([box(0, 0, 6, 5) - island, box(10, 0, 14, 4)])
    left, right = box(0, 0, 2.5, 5) - island, box(2.5, 0, 6, 5) - island
    result = solve(make_puzzle(frame, [left, right, box(10, 0, 14, 4) - heart, heart]))
    assert result.status == "solved"
    assert wrong_area(result) < 1e-6


def test_piece_that_only_fits_face_down(make_puzzle):
    mirrored = affinity.scale(RIGHT_L, -1, 1)
    assert solve(make_puzzle(RIGHT_L, [mirrored])).placements[0].flipped
    assert solve(make_puzzle(RIGHT_L, [mirrored], flips=False)).status == "impossible"


@pytest.mark.parametrize("noise", [0, 0.0005])
def test_surplus_pieces_are_left_out(noise, swap_pieces):
    truth, other = (generate(15, "cuts", seed, frame="random", noise=noise) for seed in (4, 5))
    result = solve(swap_pieces(truth.puzzle, 0, other.puzzle, 2))
    assert result.status == "solved"
    assert [name[:7] for name in result.unplaced] == ["foreign"] * 2


@pytest.mark.parametrize("style", ["cuts", "voronoi"])
def test_missing_piece_leaves_its_own_shape_open(style, swap_pieces, astray):
    truth = generate(15, style, 6, frame="random", noise=0.0003)
    lost = truth.puzzle.pieces[0]
    hole = next(p for p in truth.placements if p.piece == lost.id).polygon(lost.shape)
    result = solve(swap_pieces(truth.puzzle, 1))
    assert result.status != "solved"
    assert (result.unplaced, astray(result, truth)) == ((), [])
    (left,) = result.open
    assert left.polygon.symmetric_difference(hole).area < 0.1 * hole.area


@pytest.mark.parametrize("seed", [7, 9])
def test_missing_piece_is_not_taken_for_a_wide_kerf_and_much_noise(seed, swap_pieces):
    truth = generate(15, "voronoi", seed, frame="random", noise=0.0003)
    result = solve(swap_pieces(truth.puzzle, 1))
    assert result.unplaced == ()
    assert result.overlap < 0.3
    assert result.tolerance < 1.3


def test_foreign_pieces_are_not_stuffed_into_the_holes(swap_pieces, astray):
    truth, other = (generate(12, "cuts", seed, frame="random", noise=0.0003) for seed in (8, 9))
    small = replace(
        other.puzzle, pieces=sorted(other.puzzle.pieces, key=lambda p: p.shape.polygon.area)
    )
    result = solve(swap_pieces(truth.puzzle, 2, small, 2), node_limit=10_000)
    assert result.status != "solved"
    assert [name[:7] for name in result.unplaced] == ["foreign"] * 2
    assert astray(result, truth) == []


def test_foreign_pieces_that_match_each_other_stay_out(swap_pieces, astray):
    truth = generate(12, "voronoi", 8, frame="random", noise=0.0003)
    halves = (
        [(0, 0), (20, 0), (13, 9), (17, 18), (0, 18)],
        [(20, 0), (31, 0), (33, 18), (17, 18), (13, 9)],
    )
    pair = Puzzle((), tuple(Piece(str(number), Shape(half)) for number, half in enumerate(halves)))
    result = solve(swap_pieces(truth.puzzle, 2, pair, 2), node_limit=20_000)
    assert result.unplaced == ("foreign0", "foreign1")
    assert result.cause != "odd-piece"  # a sixth of the frame is bare
    assert astray(result, truth) == []


def test_rough_piece_joins_a_partial_result_of_exact_ones(swap_pieces):
    truth = generate(12, "voronoi", 3, frame="random")
    *pieces, last = truth.puzzle.pieces
    (x, y), *rest = last.shape.outline
    rough = Piece(last.id, Shape(((x + 0.15, y - 0.1), *rest)))
    result = solve(
        swap_pieces(replace(truth.puzzle, pieces=(*pieces, rough)), 1), node_limit=20_000
    )
    assert result.status != "solved"
    assert result.unplaced == ()


def test_too_little_area_is_a_proof(make_puzzle):
    result = solve(make_puzzle(box(0, 0, 4, 4), [box(0, 0, 4, 1), box(0, 0, 2, 1)]))
    assert result.status == "impossible"
    assert "37.5% of the frame's area" in result.reason


@pytest.mark.parametrize("jobs", [1, 2])
def test_complete_search_is_a_proof(make_puzzle, jobs):
    result = solve(mutilated_board(make_puzzle, 6), jobs=jobs)
    assert result.status == "impossible"
    assert "complete search" in result.reason
    assert verify(result).ok


@pytest.mark.parametrize(
    ("limit", "cause"), [({"time_limit": 0}, "time"), ({"node_limit": 900}, "nodes")]
)
def test_a_limit_is_no_proof(make_puzzle, limit, cause):
    result = solve(mutilated_board(make_puzzle, 20), **limit)
    assert (result.status, result.cause) == ("partial", cause)
    assert verify(result).ok


def test_a_node_limit_gives_the_same_end_on_any_number_of_jobs():
    puzzle = replace(generate(60, "cuts", 1, noise=0.003).puzzle, frame=())
    one, two = (solve(puzzle, node_limit=3000, jobs=jobs, guess=True) for jobs in (1, 2))
    assert one.cause == "nodes" and one.placements
    assert (one.placements, one.joints, one.nodes) == (two.placements, two.joints, two.nodes)


@pytest.mark.parametrize(
    ("style", "framed"), [("voronoi", True), ("cuts", False), ("shards", False)]
)
def test_ctrl_c_gives_what_the_progress_count_said(style, framed, swap_pieces, monkeypatch):
    monkeypatch.setattr(sys.modules["polypuzzle.search.solve"], "PROGRESS_SECONDS", 0)
    puzzle, said = swap_pieces(generate(16, style, 1, noise=0.001).puzzle, 4), []

    def interrupt(placed, total, nodes):
        if placed and not said:
            said.append(placed)
            raise KeyboardInterrupt

    result = solve(replace(puzzle, frame=puzzle.frame * framed), progress=interrupt)
    assert (result.status != "solved", [len(result.placements)]) == (True, said)


def test_hint_is_kept_and_picks_the_solution(make_puzzle, wrong_area):
    truth = classic("stomachion", 2)
    hints = truth.placements[3:5]
    result = solve(replace(truth.puzzle, placed=hints))
    assert result.status == "solved"
    assert set(hints) <= set(result.placements)
    assert wrong_area(result) < 1e-6


def test_hint_typed_to_few_digits_is_not_impossible():
    truth = generate(10, "cuts", 1)
    true = truth.placements[0]
    shift = tuple(round(value, 1) for value in true.translation)
    hint = replace(true, rotation=round(true.rotation, 1), translation=shift)
    assert solve(replace(truth.puzzle, placed=(hint,))).status == "solved"


def test_hint_that_blocks_every_solution_or_leaves_the_frame():
    frame, domino = Shape.of(box(0, 0, 4, 1)), Shape.of(box(0, 0, 2, 1))
    puzzle = Puzzle((frame,), (Piece("a", domino), Piece("b", domino)))
    blocked = solve(replace(puzzle, placed=(Placement("a", False, 0, (1, 0)),)))
    assert blocked.status == "impossible"
    assert "keeps the placed pieces" in blocked.reason
    with pytest.raises(InputError, match="cannot lie there"):
        solve(replace(puzzle, placed=(Placement("a", False, 0, (3, 0)),)))


def test_frame_of_unknown_scale_is_resized(astray):
    truth = generate(15, "voronoi", 2, frame="random", noise=0.0005)
    (opening,) = truth.puzzle.frame
    larger = (Shape.of(affinity.scale(opening.polygon, 1.07, 1.07)),)
    result = solve(replace(truth.puzzle, frame=larger, scale_known=False))
    assert result.status == "solved"
    assert result.puzzle.frame[0].polygon.area == pytest.approx(opening.polygon.area, rel=0.01)


def test_given_tolerance_and_kerf_are_used():
    puzzle = generate(12, "voronoi", 1, kerf=0.8, noise=0.0005).puzzle
    result = solve(puzzle, tolerance=2.5, kerf=0.8)
    assert (result.status, result.tolerance) == ("solved", 2.5)
    assert solve(puzzle, tolerance=0.01, node_limit=4000).status != "solved"
    with pytest.raises(InputError, match="tolerance must be between"):
        solve(puzzle, tolerance=1e3)


@pytest.mark.parametrize("style", ["cuts", "voronoi"])
def test_shards_without_a_frame_make_the_outline_they_were_cut_from(style):
    truth = generate(15, style, 1, frame="random", noise=0.0005)
    result = solve(replace(truth.puzzle, frame=()))
    assert result.status == "solved"
    (joined,), (true,) = result.outline, truth.puzzle.frame
    assert joined.polygon.length == pytest.approx(true.polygon.length, rel=0.02)


@pytest.mark.parametrize(("style", "seed"), [("cuts", 18), ("crossing", 10)])
def test_halves_without_a_frame_are_not_joined_the_wrong_way_round(style, seed):
    truth = generate(30, style, seed, noise=0.001)
    (joined,) = solve(replace(truth.puzzle, frame=()), time_limit=None).outline
    assert joined.polygon.area > 0.97 * joined.polygon.minimum_rotated_rectangle.area


def test_one_job_gives_the_same_answer_each_time():
    puzzle = classic("stomachion", 0).puzzle
    assert solve(puzzle).placements == solve(puzzle).placements


@quick
@given(
    st.sampled_from(list(STYLES)),
    st.integers(0, 999),
    st.sampled_from([0, 0.0004]),
    st.floats(-3, 6),
    st.randoms(use_true_random=False),
)
def test_moving_turning_reordering_and_rescaling_change_nothing(style, seed, noise, power, random):
    puzzle, scale = generate(8, style, seed, noise=noise).puzzle, 10**power

    def motion():
        angle, shift = random.uniform(0, 360), [random.uniform(-500, 500) * scale for _ in "xy"]

        def move(shape):
            scaled = affinity.scale(shape.polygon, scale, scale, origin=(0, 0))
            return Shape.of(affinity.translate(affinity.rotate(scaled, angle, (0, 0)), *shift))

        return move

    pieces = [Piece(piece.id, motion()(piece.shape)) for piece in puzzle.pieces]
    random.shuffle(pieces)
    changed = replace(puzzle, frame=tuple(map(motion(), puzzle.frame)), pieces=tuple(pieces))
    assert solve(puzzle).status == solve(changed).status == "solved"


@quick
@given(
    st.sampled_from(list(STYLES)),
    st.integers(0, 999),
    st.integers(2, 14),
    st.sampled_from([0, 1e-7, 1e-5, 1e-4, 1e-3]),
    st.sampled_from([0, 0.2, 1.0]),
)
def test_solvable_puzzle_is_never_called_impossible(style, seed, pieces, noise, kerf):
    puzzle = generate(pieces, style, seed, noise=noise, kerf=kerf).puzzle
    result = solve(puzzle, node_limit=15_000)
    assert result.status != "impossible"
    assert verify(result).ok


@pytest.mark.parametrize("digits", [1, 2, 4])
def test_tangram_typed_to_few_digits_is_solved(digits):
    puzzle = classic("tangram", 3).puzzle

    def typed(shape):
        return Shape([(round(x, digits), round(y, digits)) for x, y in shape.outline])

    pieces = tuple(Piece(piece.id, typed(piece.shape)) for piece in puzzle.pieces)
    result = solve(replace(puzzle, pieces=pieces))
    assert result.status == "solved"
    assert result.gap < 3 * math.pow(10, -digits)


def test_copies_with_room_to_spare_end_the_search_though_they_match(make_puzzle, monkeypatch):
    monkeypatch.setattr(findings, "TUNING", replace(findings.TUNING, long_look=200))
    stair = shapely.Polygon(
        [(0, 0), (7.3, 0), (7.3, 2.1), (1.7, 2.1), (1.7, 8.9), (7.3, 8.9), (0, 10)]
    )

    result = solve(make_puzzle(shapely.box(0, 0, 31, 29), [stair] * 20), node_limit=30_000)
    assert (result.cause, result.nodes < 30_000) == ("room-to-spare", True)
