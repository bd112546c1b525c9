"""The joints of a result: the sure ones, guesses, and what makes a shape with no frame whole."""

from dataclasses import replace
from functools import partial
from itertools import chain

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import verdicts
from polypuzzle import search
from polypuzzle.generate import classic, generate
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.truth import compare, joined_pairs
from polypuzzle.verify import verify

solve = partial(search.solve, time_limit=None)


def loose(truth, without=()):
    pieces = tuple(piece for piece in truth.puzzle.pieces if piece.id not in without)
    return replace(truth.puzzle, frame=(), pieces=pieces)


def nearest(truth, x, y):
    """The piece that lies nearest to a point, given in shares of the frame's width and height."""
    left, top, right, bottom = truth.puzzle.frame[0].polygon.bounds
    point = shapely.Point(left + x * (right - left), top + y * (bottom - top))
    shapes = truth.puzzle.shapes
    return min(truth.placements, key=lambda p: p.polygon(shapes[p.piece]).distance(point)).piece


@pytest.mark.parametrize("framed", [True, False])
@pytest.mark.parametrize("style", ["voronoi", "jigsaw"])
def test_an_answer_lists_the_pieces_that_lie_along_each_other(style, framed):
    truth = generate(12, style, 3)
    result = solve(truth.puzzle if framed else loose(truth))
    listed, true = (
        set(map(frozenset, each))
        for each in ((j.pieces for j in result.joints), joined_pairs(truth))
    )
    assert (result.status, result.cause, [*map(len, result.groups)]) == ("solved", "", [12])
    assert len(listed ^ true) <= 2  # which are mere stubs
    assert all(joint.is_sure for joint in result.joints)


def test_joints_follow_twins_that_have_changed_places():
    for seed in range(4):
        result = solve(classic("tangram", seed).puzzle)
        assert {frozenset(j.pieces) for j in result.joints} == set(
            map(frozenset, joined_pairs(result))
        )


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(["cuts", "crossing", "voronoi"]), st.integers(0, 999), st.booleans())
def test_a_guess_has_the_sure_joints_and_places_every_piece(style, seed, is_worn):
    truth = generate(14, style, seed, noise=0.002 * is_worn)
    puzzle = loose(truth, [piece.id for piece in truth.puzzle.pieces[:5]])
    sure, guess = (solve(puzzle, node_limit=800, guess=each) for each in (False, True))
    assert sure.status == guess.status and verify(sure).ok and verify(guess).ok
    assert all(joint.is_sure for joint in sure.joints)
    assert guess.status == "solved" or not guess.unplaced
    assert sum(joint.is_sure for joint in guess.joints) >= len(sure.joints) - 2
    assert sorted(chain(*guess.groups)) == sorted(each.piece for each in guess.placements)


def test_a_guess_joins_curved_pieces_that_are_not_sure_and_stays_partial():
    pieces = [replace(generate(6, "jigsaw", n).puzzle.pieces[0], id=str(n)) for n in range(6)]
    puzzle = Puzzle((), tuple(pieces), flips=False)
    sure, guess = (solve(puzzle, node_limit=30_000, guess=each) for each in (False, True))
    assert (sure.status, sure.placements) == ("partial", ())
    assert (guess.status, guess.unplaced) == ("partial", ())
    assert guess.joints and not any(joint.is_sure for joint in guess.joints)


def test_one_piece_alone_is_no_solved_puzzle():
    puzzle = generate(4, "jigsaw").puzzle
    result = solve(Puzzle((), puzzle.pieces[:1]))
    assert (result.status, result.cause, result.nodes) == ("partial", "one-piece", 0)


@pytest.mark.parametrize("place", [(0, 0), (0.5, 0), (0.5, 0.5)])
def test_a_jigsaw_that_lacks_a_piece_says_so_and_stops(place):
    truth = generate(20, "jigsaw", 2)
    result = solve(loose(truth, [nearest(truth, *place)]))
    assert (result.status, result.cause, result.unplaced) == ("partial", "missing-pieces", ())
    assert not compare(result, truth).wrong


def test_polygons_round_a_hole_stop_the_search():
    truth = generate(20, "voronoi", 2)
    result = solve(loose(truth, [nearest(truth, 0.5, 0.5)]), node_limit=30_000)
    assert (result.cause, result.unplaced) == ("missing-pieces", ())


@pytest.mark.parametrize("seed", range(2))
def test_two_torn_sheets_of_one_size_are_not_joined_along_their_sides(seed):
    truth = verdicts.beside(generate(4, "shards", seed), generate(4, "shards", seed + 9))
    result = solve(loose(truth), node_limit=40_000)
    assert (result.status, len(result.groups), compare(result, truth).wrong) == ("partial", 2, ())


@pytest.mark.parametrize("style", ["shards", "voronoi"])
def test_a_piece_is_not_joined_to_its_own_copy(style):
    first, *rest = generate(4, style, 1, frame="random").puzzle.pieces
    result = solve(Puzzle((), (first, replace(first, id="copy"), *rest)), node_limit=20_000)
    assert not {first.id, "copy"} <= {each.piece for each in result.placements}


def test_two_sets_of_polygons_come_out_as_two_groups():
    truth = verdicts.beside(generate(9, "voronoi", 1), generate(9, "voronoi", 2, size=(210, 170)))
    result = solve(loose(truth), node_limit=8000)
    assert (result.status, len(result.groups), compare(result, truth).wrong) == ("partial", 2, ())


def test_two_rectangles_of_polygons_with_a_side_alike_are_not_one():
    truth = verdicts.beside(generate(7, "voronoi", 1), generate(9, "voronoi", 2))
    result = solve(loose(truth), node_limit=8000)
    assert (result.status, len(result.groups), compare(result, truth).wrong) == ("partial", 2, ())


@pytest.mark.parametrize("seed", [971, 1895, 10334, 100638, 200998])
def test_a_tempting_fit_is_no_answer(seed):
    """An odd piece, two spares, a stub between two rims, and three pieces of a jigsaw of four."""
    assert verdicts.outcome(seed)[1] == "right"


@pytest.mark.parametrize("seed", [203717, 304139, 204539, 204838, 304778])
def test_shards_with_a_cut_laid_bare_are_not_whole(seed):
    """Behind pieces taken for strays, in a narrow-mouthed bay, at a corner, and in sockets."""
    assert verdicts.outcome(seed)[1] == "right"


@pytest.mark.parametrize("seed", [203832, 302279])
def test_two_sets_that_make_one_rectangle_by_chance_are_not_one(seed):
    assert verdicts.outcome(seed)[1] == "right"


@pytest.mark.parametrize("seed", [202244, 204946])
def test_nearly_symmetric_pieces_do_not_pass_for_rough_ones(seed):
    assert verdicts.outcome(seed)[1::3] == ("right", 0)


def test_an_assembled_part_with_room_left_inside_is_not_whole():
    truth = generate(25, "jigsaw", 1)
    shapes, inner = truth.puzzle.shapes, {nearest(truth, x, x) for x in (0.3, 0.7)}
    rest = [p.polygon(shapes[p.piece]) for p in truth.placements if p.piece not in inner]
    part = Piece("part", Shape.of(shapely.union_all(shapely.buffer(rest, 1e-3)).simplify(0.01)))
    pieces = tuple(piece for piece in truth.puzzle.pieces if piece.id in inner)
    assert solve(Puzzle((), (part, *pieces))).status == "solved"
    assert solve(Puzzle((), (part, pieces[0]))).status == "partial"
