"""Joining loose pieces by their measures: undoing cuts, and matching the edges of cells."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from polypuzzle.generate import generate
from polypuzzle.search import junctions, solve
from polypuzzle.search.guesses import deficit
from polypuzzle.search.halves import Annealing, undo_cuts
from polypuzzle.search.junctions import match_cells
from polypuzzle.search.measures import DEVIATION, measured
from polypuzzle.search.scene import Fit, Pose, Scene, area, polygon


def free(nodes):
    """Work that nobody counts."""


def worn(pieces, style, seed, noise, **options):
    """A scene, the fit of its wear, and each piece's true pose."""
    truth = generate(pieces, style, seed, noise=noise, kerf=0.3, **options)
    scene = Scene(truth.puzzle)
    poses = Scene(replace(truth.puzzle, placed=truth.placements)).hints
    return scene, Fit(noise / DEVIATION, deficit(scene)), {pose.piece: pose for pose in poses}


def misplaced(poses, true):
    """How many pieces are off their true place once the whole group is laid over the truth."""
    here = np.array([pose.centre for pose in poses])
    there = np.array([true[pose.piece].centre for pose in poses])
    counts = []
    for points in (here - here.mean(), (here - here.mean()).conj()):
        turn = np.exp(1j * np.angle(np.vdot(points, there)))
        counts.append(np.sum(np.abs(turn * points + there.mean() - there) > 0.03))
    return min(counts)


def blocks_of(scene, fit, seed=0, nodes=5000):
    pieces, flips = dict(enumerate(scene.pieces)), scene.puzzle.flips
    return undo_cuts(pieces, fit, flips, Annealing(nodes), Random(seed), free)


def cells_of(scene, fit, spend=free):
    pieces = {number: measured(piece, fit) for number, piece in enumerate(scene.pieces)}
    return match_cells(pieces, scene.puzzle.flips, spend)


def test_the_covariance_of_measures_is_that_of_shaken_corners():
    corners, fit = np.array([0, 0.3, 0.35 + 0.2j, 0.2 + 0.12j, 0.02 + 0.25j]), Fit(0.002)
    shakes = np.random.default_rng(0).normal(0, DEVIATION * fit.noise, (3000, 5, 2)) @ (1, 1j)
    samples = [measured([(corners + shake).tolist()], fit).values for shake in shakes]
    seen, said = np.cov(np.transpose(samples)), measured([corners.tolist()], fit).covariance
    scale = np.sqrt(np.outer(np.diag(seen), np.diag(seen)))
    assert np.abs((said - seen) / scale).max() < 0.1


def test_a_bent_cut_is_undone_into_the_square_that_it_divided():
    bend = 0.62 + 0.4j
    left, right = [0, 0.3, bend, 0.45 + 1j, 1j], [0.3, 1, 1 + 1j, 0.45 + 1j, bend]
    pieces = {7: [left], 9: Pose(9, True, 1j, 5).move([right])}
    ((outline, poses),) = undo_cuts(pieces, Fit(0.001), True, Annealing(10), Random(0), free)
    assert len(outline[0]) == 4
    assert area(outline) == pytest.approx(1)
    union = shapely.union_all([polygon(pose.move(pieces[pose.piece])) for pose in poses])
    assert union.symmetric_difference(polygon(outline)).area < 1e-9
    for _, poses in undo_cuts(pieces, Fit(0.001), False, Annealing(10), Random(0), free):
        assert not any(pose.flipped for pose in poses)


@pytest.mark.parametrize("flips", [True, False])
def test_eighty_worn_cut_pieces_become_one_block(flips):
    scene, fit, true = worn(80, "cuts", 1, 0.001, flips=flips)
    ((outline, poses),) = blocks_of(scene, fit)
    assert len(poses) == 80
    assert misplaced(poses, true) == 0
    assert area(outline) == pytest.approx(1, abs=0.02)
    assert flips or not any(pose.flipped for pose in poses)


@given(st.integers(0, 10_000), st.sampled_from(["cuts", "crossing", "voronoi", "grid"]))
@settings(max_examples=12, deadline=None, derandomize=True)
def test_blocks_share_no_piece_and_have_the_area_of_their_pieces(seed, style):
    scene, fit, _ = worn(14, style, seed, 0.0005)
    blocks = blocks_of(scene, fit, seed, nodes=100)
    used = [pose.piece for _, poses in blocks for pose in poses]
    assert len(used) == len(set(used))
    for outline, poses in blocks:
        assert area(outline) == pytest.approx(sum(scene.areas[p.piece] for p in poses), rel=0.08)


def test_the_same_seed_anneals_to_the_same_blocks():
    scene, fit, _ = worn(40, "cuts", 2, 0.002)
    assert blocks_of(scene, fit, 5, nodes=200) == blocks_of(scene, fit, 5, nodes=200) != []


@pytest.mark.parametrize("flips", [True, False])
def test_a_hundred_worn_cells_are_matched_all_at_once(flips):
    scene, fit, true = worn(100, "voronoi", 1, 0.001, flips=flips)
    poses = cells_of(scene, fit)
    assert len(poses) >= 90
    assert misplaced(poses, true) == 0
    assert flips or not any(pose.flipped for pose in poses)


@pytest.mark.parametrize(("seed", "noise"), [(1, 0.0011), (0, 0.0013)])
def test_a_wrong_patch_of_cells_does_not_vouch_for_itself(seed, noise):
    scene, fit, true = worn(100, "voronoi", seed, noise)
    poses = cells_of(scene, fit)
    assert len(poses) - misplaced(poses, true) >= 85


def test_cells_with_too_many_matches_are_left_to_the_walks(monkeypatch):
    scene, fit, _ = worn(30, "voronoi", 1, 0.001)
    assert len(cells_of(scene, fit)) > 20
    monkeypatch.setattr(junctions, "MOST_MATCHES", 50)
    assert cells_of(scene, fit) == []


@pytest.mark.parametrize("style", ["cuts", "voronoi"])
def test_a_hundred_badly_worn_pieces_are_solved(style, wrong_area):
    truth = generate(100, style, 3, noise=0.001, kerf=0.6)
    result = solve(truth.puzzle, time_limit=None)
    assert result.status == "solved"
    assert wrong_area(result) < wrong_area(truth) + 0.01
