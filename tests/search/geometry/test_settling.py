import cmath
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity

from polypuzzle import generate
from polypuzzle.model import Shape
from polypuzzle.search.geometry.error_model import Corrected, ErrorModel, balanced
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.precision import precision
from polypuzzle.search.geometry.settling import settle

quick = settings(max_examples=12, deadline=None, derandomize=True, database=None)
cases = st.sampled_from(["cuts", "crossing", "voronoi"]), st.integers(0, 999)


def shaken(poses, by, seed):
    draws = np.random.default_rng(seed).uniform(-by, by, (len(poses), 3))
    return [
        pose._replace(centre=pose.centre + complex(x, y), turn=pose.turn * cmath.rect(1, angle))
        for pose, (x, y, angle) in zip(poses, draws, strict=True)
    ]


@quick
@given(*cases, st.sampled_from([0, 0.5]))
def test_shaken_pieces_settle_where_they_were_cut_and_show_their_kerf(assembled, style, seed, kerf):
    instance, true = assembled(15, style, seed, kerf=kerf)
    shapes = Corrected(instance, ErrorModel(1e-5))
    settled = settle(shapes, shaken(true, 0.001, seed), reach=0.005, rounds=10, spread=1e-5)
    assert [p.centre for p in settled.poses] == pytest.approx([p.centre for p in true], abs=2e-5)
    assert 2 * settled.model.growth * instance.size == pytest.approx(kerf, abs=0.005)


@quick
@given(*cases, st.integers(2, 14))
def test_neighbours_and_cover_are_those_that_shapely_finds(assembled, style, seed, placed):
    instance, true = assembled(15, style, seed, frame="random")
    settled, shapes = (
        settle(Corrected(instance, ErrorModel(1e-7)), true[:placed]),
        instance.shapes(true[:placed]),
    )
    rims = shapely.boundary(shapes)
    shared = shapely.length(shapely.intersection(rims[:, None], shapely.buffer(rims, 1e-8)))
    np.fill_diagonal(shared, 0)
    on_frame = shapely.length(shapely.intersection(rims, instance.room(1.0).boundary.buffer(1e-8)))
    assert set(map(frozenset, settled.neighbours.tolist())) == set(
        map(frozenset, np.argwhere(shared > 1e-5).tolist())
    )
    assert settled.cover == pytest.approx(
        (shared.sum(axis=1) + on_frame) / shapely.length(rims), abs=1e-4
    )


@quick
@given(*cases, st.sampled_from([0.0002, 0.001]))
def test_precision_is_the_error_that_the_corners_were_given(assembled, style, seed, noise):
    instance, true = assembled(40, style, seed, noise=noise, kerf=0.3)
    error = precision(settle(Corrected(instance, ErrorModel(2 * noise)), true, reach=0.01)).error
    assert 0.8 * noise < error < 1.7 * noise


def test_frame_of_another_size_does_not_make_exact_pieces_seem_rough(assembled):
    instance, true = assembled(12, "cuts", 3)
    frame = Shape.of(affinity.scale(instance.puzzle.frame[0].polygon, 1.005, 0.99))
    squeezed = Instance(replace(instance.puzzle, frame=(frame,)))
    settled = settle(Corrected(squeezed, ErrorModel(1e-4)), true, reach=0.01)
    assert settled.scatter > 5e-4
    assert precision(settled)[:3] == (0, 0, True)


def test_a_growth_that_leaves_the_pieces_no_area_does_not_resize_the_frame():
    instance = Instance(replace(generate(8).puzzle, scale_known=False))
    assert balanced(instance, model := ErrorModel(0.01, growth=-0.5)) == model
