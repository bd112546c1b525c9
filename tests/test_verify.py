import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity, box

from polypuzzle.generate import STYLES, generate
from polypuzzle.model import Piece, Placement, Puzzle, Result, Shape
from polypuzzle.search import solve
from polypuzzle.verify import fill_exactly, verify, widest_disc

HALF = Shape.of(box(0, 0, 5, 10))
HALVES = Puzzle((Shape.of(box(0, 0, 10, 10)),), (Piece("a", HALF), Piece("b", HALF)))


def halves(shift, tolerance, status="solved", puzzle=HALVES):
    moves = Placement("a", False, 0, (0, 0)), Placement("b", False, 0, (5 + shift, 0))
    return Result(status, puzzle, moves, tolerance)


def spoiled(result, how, index, direction):
    """The result with one placement spoiled, or None if that would make no visible difference."""
    moves = list(result.placements)
    move = moves.pop(index % len(moves))
    shape = result.puzzle.shapes[move.piece]
    if how == "shifted":
        x, y = move.translation
        far = 3 * result.tolerance + 0.01
        moves.append(
            replace(
                move, translation=(x + far * math.cos(direction), y + far * math.sin(direction))
            )
        )
    elif how == "doubled":
        moves += [move, move]
    elif how == "flipped":
        turned, true = (
            replace(move, flipped=not move.flipped, translation=(0, 0)),
            move.polygon(shape),
        )
        centre = np.subtract(true.centroid.coords[0], turned.polygon(shape).centroid.coords[0])
        moves.append(replace(turned, translation=tuple(centre)))
        if true.difference(moves[-1].polygon(shape)).buffer(-result.tolerance).is_empty:
            return None
    return replace(result, placements=tuple(moves))


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(list(STYLES)),
    st.integers(0, 99),
    st.sampled_from([0, 0.0004]),
    st.integers(0, 7),
    st.floats(0, math.tau),
)
def test_every_spoiled_answer_is_rejected(style, seed, noise, index, direction):
    result = solve(generate(8, style, seed, noise=noise).puzzle)
    assert result.status == "solved"
    assert verify(result).ok
    for how in ("shifted", "dropped", "doubled", "flipped"):
        if wrong := spoiled(result, how, index, direction):
            assert not verify(wrong).ok, how


def test_gap_and_overlap_are_measured_as_widths():
    verdict = verify(halves(-0.2, 0.3))
    assert verdict.ok
    assert (verdict.gap, verdict.overlap) == pytest.approx((0.2, 0.2), rel=0.03)
    assert len(verify(halves(-0.2, 0.1)).problems) == 2


def test_partial_result_may_leave_gaps_but_not_overlap():
    one = replace(halves(0, 0, "partial"), placements=halves(0, 0).placements[:1])
    assert verify(one).ok
    assert not verify(halves(-1, 0, "partial")).ok


def test_result_cannot_buy_a_pass_with_a_huge_tolerance():
    assert "tolerance" in verify(halves(-2, 3.0)).problems[0]


def test_forbidden_flip_unknown_piece_and_moved_hint():
    flipped = Placement("a", True, 0, (5, 0)), Placement("b", False, 0, (5, 0))
    assert verify(Result("solved", HALVES, flipped)).ok
    assert "forbids" in verify(Result("solved", replace(HALVES, flips=False), flipped)).problems[0]
    stranger = (*flipped, Placement("c", False, 0, (0, 0)))
    assert "not a piece" in verify(Result("solved", HALVES, stranger)).problems[0]
    hinted = replace(HALVES, placed=(Placement("a", False, 0, (5, 0)),))
    assert "not where" in verify(halves(0, 0, puzzle=hinted)).problems[0]


def test_frameless_pieces_must_hold_together():
    loose = replace(HALVES, frame=())
    assert verify(halves(0, 0.01, puzzle=loose)).ok
    assert "separate groups" in verify(halves(1, 0.01, puzzle=loose)).problems[0]


def test_a_packing_s_tolerance_does_not_excuse_its_spacing():
    tile = Shape.of(shapely.box(0, 0, 20, 20))
    puzzle = Puzzle((Shape.of(shapely.box(0, 0, 100, 100)),), (Piece("A", tile), Piece("B", tile)))
    for x, is_ok in ((17, False), (21, False), (23, True)):
        placements = Placement("A", False, 0, (0, 0)), Placement("B", False, 0, (x, 0))
        assert verify(Result("solved", puzzle, placements, 4, packed=True, spacing=3)).ok == is_ok


def test_with_no_frame_only_a_closed_rim_may_leave_pieces_over():
    truth = generate(12, "jigsaw")
    stray = replace(truth.puzzle.pieces[0], id="stray")
    puzzle = replace(truth.puzzle, frame=(), pieces=(*truth.puzzle.pieces, stray))
    whole = Result("solved", puzzle, truth.placements, 1.0)
    assert verify(whole).ok
    for lost in truth.placements:
        rest = tuple(each for each in truth.placements if each is not lost)
        assert not verify(replace(whole, placements=rest)).ok


@pytest.mark.parametrize("seed", range(5))
def test_widest_disc_agrees_with_the_inscribed_circle(seed):
    """A hole on a long thin network of cracks must not be averaged away."""
    answer = generate(10, "voronoi", seed, kerf=0.3)
    placed = [p.polygon(answer.puzzle.shapes[p.piece]) for p in answer.placements]
    placed[0] = affinity.scale(placed[0], 0.9, 0.9)
    gaps = answer.puzzle.frame[0].polygon.difference(shapely.union_all(placed))
    true = 2 * shapely.maximum_inscribed_circle(gaps, 1e-3).length
    assert widest_disc(np.array([gaps]), 1e-6) == pytest.approx(true, rel=0.05)


def test_many_answers_are_checked_at_once_as_one_would_be():
    truth = generate(8, "cuts", 1)
    first, *rest = truth.placements
    nudged = replace(first, translation=(first.translation[0] + 0.01, first.translation[1]))
    answers = [truth.placements, rest, [nudged, *rest], [rest[0], *rest]]
    assert fill_exactly(truth.puzzle, answers) == [True, False, False, False]
