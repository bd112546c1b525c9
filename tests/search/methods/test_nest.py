import cmath

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import Point, affinity, box

from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose, polygon
from polypuzzle.search.methods.nest.convex import coarsened, convex_parts
from polypuzzle.search.methods.nest.nester import Nester, new_layout
from polypuzzle.search.methods.nest.shapes import shapes_of
from polypuzzle.search.methods.nest.tuning import GUIDANCE
from polypuzzle.search.pack_goal import Pack
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard

seeded = settings(max_examples=25, deadline=None, derandomize=True)


def star(seed, corners):
    random = np.random.default_rng(seed)
    points = random.uniform(0.3, 1, corners) * np.exp(2j * np.pi * np.arange(corners) / corners)
    return shapely.Polygon(np.c_[points.real, points.imag])


def assert_made_of_convex_parts(shape):
    parts = [polygon([loop]) for loop in convex_parts(shape)]
    assert all(part.convex_hull.area == pytest.approx(part.area) for part in parts)
    assert sum(part.area for part in parts) == pytest.approx(shape.area, 1e-6)
    assert shapely.union_all(parts, grid_size=1e-12).symmetric_difference(shape).area < 1e-6


@seeded
@given(st.integers(0, 999), st.integers(3, 60))
def test_convex_parts_make_up_a_star(seed, corners):
    assert_made_of_convex_parts(star(seed, corners))


def test_convex_parts_make_up_a_shape_whose_holes_touch():
    assert_made_of_convex_parts(
        box(0, 0, 4, 4) - box(1, 1, 2, 2) - box(2, 2, 3, 3) - box(3, 3, 4, 4)
    )


def test_corners_in_line_to_the_last_digit_are_triangulated():
    half = np.array([(2.59542654, -1.1241712839), (1.1241712839, 2.59542654)])
    half = np.vstack([half, (2.2483425678, 5.19085308), (-5.19085308, 2.2483425678)])
    for size in np.linspace(38, 44, 150):
        assert_made_of_convex_parts(shapely.Polygon(np.vstack([half, -half]) / size))


@seeded
@given(st.integers(0, 999), st.sampled_from([1e-3, 0.03]))
def test_coarse_outline_covers_the_true_one_closely(seed, slack):
    shape = star(seed, 9).buffer(0.2, quad_segs=40) - Point(0, 0).buffer(0.15, quad_segs=40)
    coarse = coarsened(shape, slack)
    assert coarse.covers(shape) and coarse.area < shape.area + 3 * slack * shape.length
    assert shapely.get_num_coordinates(coarse) < shapely.get_num_coordinates(shape)


def test_kernel_and_shapely_agree_on_what_overlaps(make_puzzle):
    frame = Point(0, 0).buffer(4, quad_segs=30) - box(2, -0.5, 5, 0.5)
    goal = Pack(Standard(Instance(make_puzzle(frame, [star(1, 11), star(2, 14)]))))
    shapes, random = shapes_of(goal, 1e-6, lambda: None), np.random.default_rng(0)
    verdicts = []
    for _ in range(300):
        poses = [
            Pose(n, random.random() < 0.5, cmath.rect(1, 7 * random.random()), complex(*at))
            for n, at in enumerate(random.normal(0, 0.2, (2, 2)))
        ]
        layout = new_layout(goal, shapes, {0, 1}, poses)
        nester = Nester(Work(goal), shapes, layout, GUIDANCE._replace(relaxing_steps=0))
        first, second = goal.instance.shapes(poses)
        is_clear = goal.instance.room(1.0).covers(first | second) and first.disjoint(second)
        assert nester.settle() == is_clear
        verdicts.append(is_clear)
    assert 50 < sum(verdicts) < 250


def test_pockets_that_hairs_join_along_the_hull_are_cut_into_parts():
    comb = box(0, 0, 9, 3) - box(1, 2, 2, 3) - box(4, 1, 5, 3) - box(7, 2, 8, 3)
    for angle in range(0, 360, 5):
        frame = affinity.rotate(comb.segmentize(1), angle)
        pockets = shapely.get_parts(frame.convex_hull - frame)
        parts = [
            polygon([loop])
            for pocket in pockets
            if pocket.area > 0.1
            for loop in convex_parts(pocket)
        ]
        assert shapely.area(parts).sum() == pytest.approx(4, 1e-5)
