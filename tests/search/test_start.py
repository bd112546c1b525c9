"""Going on from an earlier result."""

from dataclasses import replace
from functools import partial

import pytest
from shapely import affinity

from polypuzzle import search
from polypuzzle.generate import generate
from polypuzzle.model import InputError, Shape
from polypuzzle.truth import compare
from polypuzzle.verify import verify

solve = partial(search.solve, time_limit=None)


@pytest.fixture(
    scope="module",
    params=[("voronoi", True), ("voronoi", False), ("jigsaw", True), ("jigsaw", False)],
)
def begun(request):
    """The true answer, the whole puzzle, and a result of most of its pieces."""
    style, framed = request.param
    truth = generate(20, style, 1, noise=0.0003)
    puzzle = replace(truth.puzzle, frame=truth.puzzle.frame * framed)
    return (
        truth,
        puzzle,
        solve(
            replace(puzzle, pieces=puzzle.pieces[4:]),
            node_limit=15_000 if style == "jigsaw" else 3000,
        ),
    )


def test_more_pieces_finish_an_earlier_result(begun):
    truth, puzzle, earlier = begun
    result = solve(puzzle, start=earlier)
    assert (result.status, result.unplaced, compare(result, truth).wrong) == ("solved", (), ())


def test_a_search_with_no_time_ends_no_worse_than_its_start(begun):
    _, puzzle, earlier = begun
    counts = []
    result = solve(puzzle, start=earlier, node_limit=0, progress=lambda n, *_: counts.append(n))
    assert (result.status, result.cause) == ("partial", "nodes")
    assert result.joints == earlier.joints and len(result.joints) > 10
    assert counts == [len(result.placements)] and verify(result).ok


def test_a_hard_puzzle_is_finished_at_once_from_most_of_its_answer():
    truth = generate(40, "voronoi", 3, noise=0.002)
    assert solve(truth.puzzle, node_limit=100).status == "partial"
    most = replace(truth, status="partial", placements=truth.placements[3:], joints=())
    result = solve(truth.puzzle, start=most, node_limit=100)
    assert (result.status, result.method) == ("solved", "start")


def test_pieces_that_were_read_again_at_another_scale_keep_their_joints(begun):
    _, puzzle, earlier = begun

    def larger(shape):
        return Shape.of(affinity.scale(shape.polygon, 1.3, 1.3, origin=(0, 0)))

    pieces = tuple(replace(piece, shape=larger(piece.shape)) for piece in puzzle.pieces)
    puzzle = replace(puzzle, frame=tuple(map(larger, puzzle.frame)), pieces=pieces)
    assert solve(puzzle, start=earlier, node_limit=0).joints == earlier.joints


def test_a_result_of_another_puzzle_is_refused():
    with pytest.raises(InputError, match="other pieces"):
        solve(generate(6, seed=1).puzzle, start=generate(6, seed=2))
