"""Joining loose pieces by their measures: undoing cuts, and matching the edges of cells."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.near_rectangles import near_rectangles
from polypuzzle.generate import generate
from polypuzzle.search import solve
from polypuzzle.search.geometry.error_model import ErrorModel, deficit
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.measures import DEVIATION, measured
from polypuzzle.search.geometry.polygons import area, polygon
from polypuzzle.search.goal import Goal
from polypuzzle.search.methods.cells import junctions
from polypuzzle.search.methods.cells.junctions import match_cells
from polypuzzle.search.methods.cuts.annealing import Annealing, undo_cuts
from polypuzzle.search.methods.cuts.method import Cuts
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.verify import verify


def free(nodes):
    """Work that nobody counts."""


def worn(pieces, style, seed, noise, **options):
    """A instance, the fit of its wear, and each piece's true pose."""
    truth = generate(pieces, style, seed, noise=noise, kerf=0.3, **options)
    instance = Instance(truth.puzzle)
    poses = Instance(replace(truth.puzzle, placed=truth.placements)).hints
    return (
        instance,
        ErrorModel(noise / DEVIATION, deficit(instance)),
        {pose.piece: pose for pose in poses},
    )


def misplaced(poses, true):
    """How many pieces are off their true place once the whole group is laid over the truth."""
    here = np.array([pose.centre for pose in poses])
    there = np.array([true[pose.piece].centre for pose in poses])
    counts = []
    for points in (here - here.mean(), (here - here.mean()).conj()):
        turn = np.exp(1j * np.angle(np.vdot(points, there)))
        counts.append(np.sum(np.abs(turn * points + there.mean() - there) > 0.03))
    return min(counts)


def blocks_of(instance, model, seed=0, nodes=5000):
    work = Work(Goal(Standard(instance)), seed)
    return undo_cuts(work, range(len(instance.pieces)), model, Annealing(nodes))


def cells_of(instance, model, spend=free):
    pieces = {number: measured(piece, model) for number, piece in enumerate(instance.pieces)}
    return match_cells(pieces, instance.puzzle.flips, spend)


def test_the_covariance_of_measures_is_that_of_shaken_corners():
    corners, model = np.array([0, 0.3, 0.35 + 0.2j, 0.2 + 0.12j, 0.02 + 0.25j]), ErrorModel(0.002)
    shakes = np.random.default_rng(0).normal(0, DEVIATION * model.noise, (3000, 5, 2)) @ (1, 1j)
    samples = [measured([(corners + shake).tolist()], model).values for shake in shakes]
    seen, said = np.cov(np.transpose(samples)), measured([corners.tolist()], model).covariance
    scale = np.sqrt(np.outer(np.diag(seen), np.diag(seen)))
    assert np.abs((said - seen) / scale).max() < 0.1


def test_a_bent_cut_is_undone_into_the_square_that_it_divided(make_puzzle):
    left = shapely.Polygon([(0, 0), (0.3, 0), (0.62, 0.4), (0.45, 1), (0, 1)])
    halves = [left, shapely.affinity.scale(shapely.box(0, 0, 1, 1) - left, -1, 1)]
    instance = Instance(make_puzzle(shapely.box(0, 0, 1, 1), halves))
    ((outline, poses),) = blocks_of(instance, ErrorModel(0.001), nodes=10)
    assert len(outline[0]) == 4
    assert area(outline) == pytest.approx(1)
    union = shapely.union_all(instance.shapes(poses), grid_size=1e-12)
    assert union.symmetric_difference(polygon(outline), grid_size=1e-12).area < 1e-9
    unflippable = Instance(replace(instance.puzzle, flips=False))
    blocks = blocks_of(unflippable, ErrorModel(0.001), nodes=10)
    assert [len(outline[0]) == 4 or any(p.flipped for p in poses) for outline, poses in blocks] in (
        [],
        [False],
    )


@pytest.mark.parametrize("flips", [True, False])
def test_eighty_worn_cut_pieces_become_one_block(flips):
    instance, model, true = worn(80, "cuts", 1, 0.001, flips=flips)
    ((outline, poses),) = blocks_of(instance, model, nodes=12_000)
    assert len(poses) == 80
    assert misplaced(poses, true) == 0
    assert area(outline) == pytest.approx(1, abs=0.02)
    assert flips or not any(pose.flipped for pose in poses)


@given(st.integers(0, 10_000), st.sampled_from(["cuts", "crossing", "grid"]))
@settings(max_examples=12, deadline=None, derandomize=True)
def test_blocks_share_no_piece_and_have_the_area_of_their_pieces(seed, style):
    instance, model, _ = worn(14, style, seed, 0.0005)
    blocks = blocks_of(instance, model, seed, nodes=100)
    used = [pose.piece for _, poses in blocks for pose in poses]
    assert len(used) == len(set(used)) >= 4
    for outline, poses in blocks:
        assert area(outline) == pytest.approx(sum(instance.areas[p.piece] for p in poses), rel=0.08)


def test_the_same_seed_anneals_to_the_same_blocks():
    instance, model, _ = worn(40, "cuts", 2, 0.002)
    assert (
        blocks_of(instance, model, 5, nodes=200) == blocks_of(instance, model, 5, nodes=200) != []
    )


@pytest.mark.parametrize("flips", [True, False])
def test_a_hundred_worn_cells_are_matched_all_at_once(flips):
    instance, model, true = worn(100, "voronoi", 1, 0.001, flips=flips)
    poses = cells_of(instance, model)
    assert len(poses) >= 90
    assert misplaced(poses, true) == 0
    assert flips or not any(pose.flipped for pose in poses)


@pytest.mark.parametrize(("seed", "noise"), [(1, 0.0011), (0, 0.0013)])
def test_a_wrong_patch_of_cells_does_not_vouch_for_itself(seed, noise):
    instance, model, true = worn(100, "voronoi", seed, noise)
    poses = cells_of(instance, model)
    assert len(poses) - misplaced(poses, true) >= 85


def test_cells_with_too_many_matches_are_left_to_the_walks(monkeypatch):
    instance, model, _ = worn(30, "voronoi", 1, 0.001)
    assert len(cells_of(instance, model)) > 20
    monkeypatch.setattr(junctions, "MOST_MATCHES", 50)
    assert cells_of(instance, model) == []


@pytest.mark.parametrize(("style", "seed"), [("cuts", 1), ("cuts", 2), ("voronoi", 3)])
def test_a_hundred_badly_worn_pieces_are_solved(style, seed, wrong_area):
    truth = generate(100, style, seed, noise=0.001, kerf=0.6)
    result = solve(truth.puzzle, time_limit=None)
    assert result.status == "solved"
    assert wrong_area(result) < wrong_area(truth) + 0.01


@pytest.mark.parametrize("seed", [0, 4])
def test_worn_near_rectangles_are_solved_by_undoing_their_cuts(seed):
    truth = near_rectangles(30, 0.0005, seed)
    result = solve(truth.puzzle, time_limit=None, methods=[Cuts])
    assert (result.status, result.method) == ("solved", "cuts")
    assert result.gap < 2 * verify(truth).gap
