from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import polypuzzle
from polypuzzle.model import Picture, Placement
from polypuzzle.report.steps import steps, turns


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    st.integers(2, 25),
    st.sampled_from(["cuts", "crossing", "voronoi", "grid"]),
    st.integers(0, 999),
    st.sampled_from([0, 0.3]),
)
def test_each_piece_goes_against_something_already_there(pieces, style, seed, kerf):
    answer = polypuzzle.generate(pieces, style, seed, kerf=kerf)
    lying = {p.piece: p.polygon(answer.puzzle.shapes[p.piece]) for p in answer.placements}
    walls = shapely.union_all([opening.polygon.boundary for opening in answer.puzzle.frame])
    done = []
    for step in steps(answer):
        assert set(step.against) <= set(done)
        neighbours = [lying[name] for name in step.against] + [walls] * step.on_frame
        assert neighbours
        for neighbour in neighbours:
            assert lying[step.piece].distance(neighbour) <= kerf + 1e-3
        done.append(step.piece)
    assert sorted(done) == sorted(lying)


def test_with_no_frame_only_the_first_piece_stands_alone(make_result):
    result = make_result()
    order = steps(replace(result, puzzle=replace(result.puzzle, frame=())))
    assert [bool(step.against) for step in order] == [False] + [True] * 7


def test_known_placements_come_first(make_result):
    result = make_result()
    last = next(p for p in result.placements if p.piece == steps(result)[-1].piece)
    hinted = replace(result, puzzle=replace(result.puzzle, placed=(last,)))
    assert steps(hinted)[0].piece == last.piece


def test_the_turn_is_counted_from_how_the_piece_lies_in_the_picture(make_result):
    result = make_result()
    askew = Placement("", False, 25, (500, 500))
    seen = {name: askew.move(shape.outline) for name, shape in result.puzzle.shapes.items()}
    puzzle = replace(result.puzzle, pictures=(Picture("p.png", 0, (999, 999), seen),))
    turn = turns(replace(result, puzzle=puzzle))
    assert {p.flipped for p in result.placements} == {True, False}
    for p in result.placements:
        by_hand = Placement("", p.flipped, turn[p.piece], (0, 0)).move(seen[p.piece])
        wanted = p.move(puzzle.shapes[p.piece].outline)
        assert np.diff(by_hand, axis=0) == pytest.approx(np.diff(wanted, axis=0), abs=1e-6)


def test_groups_are_built_one_by_one_from_the_largest(groups):
    order = steps(groups)
    assert [step.group for step in order] == [1] * 12 + [2] * 4
    assert [number for number, step in enumerate(order) if not step.against] == [0, 12]
    group = {step.piece: step.group for step in order}
    assert all(group[step.beside] == step.group for step in order)
