import cmath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polypuzzle.generate import classic
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import grown, joined, simplified
from polypuzzle.search.geometry.polygons import Pose, area, polygon
from polypuzzle.search.methods.walk.board import WalkBoard

SQUARE = [0j, 1 + 0j, 1 + 1j, 1j]
poses = st.builds(
    lambda flipped, angle, x, y: Pose(0, flipped, cmath.rect(1, angle), complex(x, y)),
    st.booleans(),
    *[st.floats(-3, 3)] * 3,
)


def test_flat_corner_goes_and_a_chipped_one_is_restored():
    rough = [0j, 0.5 + 0.001j, 1 + 0j, 1 + 0.999j, 0.999 + 1j, 1j]
    assert simplified(rough, 0.002) == pytest.approx(SQUARE)
    assert simplified(rough, 1e-5) == rough


def test_growth_moves_every_edge_outward():
    assert area([grown(SQUARE, 0.1)]) == pytest.approx(1.2**2)


def test_outlines_join_across_a_seam_and_no_farther():
    beside = [[point + 1.004 for point in SQUARE]]
    assert area(joined([[SQUARE], beside], 0.01, 0.001)) == pytest.approx(2.004)
    assert joined([[SQUARE], beside], 0.001, 0.001) is None


def test_outline_with_no_inside_joins_to_nothing():
    assert joined([[[0j, 1 + 0j, 2 + 0j]]], 0.01, 0.001) is None


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(poses, poses)
def test_carried_pose_is_one_motion_after_the_other(outer, inner):
    shape = [[0j, 2 + 0j, 1j]]
    twice, once = outer.move(inner.move(shape)), outer.carry(inner).move(shape)
    assert twice[0] == pytest.approx(once[0])


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(poses, st.integers(0, 6))
def test_pose_survives_being_a_move_of_its_kind(pose, piece):
    """The tangram has congruent pieces, symmetric ones, and one unlike its mirror image."""
    instance = Instance(classic("tangram", 1).puzzle)
    board, pose = WalkBoard(instance, ErrorModel(1e-7)), pose._replace(piece=piece)
    assert (len(board.kinds), len(board.faces)) == (5, 6)
    (back,) = board.poses(board.moves([pose])[0])
    before, after = (polygon(each.move(instance.pieces[each.piece])) for each in (pose, back))
    assert before.hausdorff_distance(after) < 1e-6


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(poses)
def test_inverse_undoes_a_pose(pose):
    shape = [[0j, 2 + 0j, 1j]]
    assert pose.inverse().move(pose.move(shape))[0] == pytest.approx(shape[0])
