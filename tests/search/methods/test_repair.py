"""Each repair, on an arrangement whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.goal import Goal
from polypuzzle.search.methods.walk import operators
from polypuzzle.search.methods.walk.operators import OPERATORS
from polypuzzle.search.methods.walk.repair import repair
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.verdict.answers import answer_of

MODEL = ErrorModel(0.0005)
SEEDS = range(8)


@pytest.fixture(scope="module")
def stuck(assembled):
    """Some of a puzzle's pieces, moved by `motion`, as work for each seed."""

    def make(placed, motion=None, seed=0):
        instance, true = assembled(
            20, "cuts", 5, noise=0.0002, frame="rectangle" if motion else "random"
        )
        work = Work(Goal(Standard(instance)), seed)
        board = board_for(work, MODEL)
        poses = [motion.carry(pose) if motion else pose for pose in true[:placed]]
        found = finish(work, board, Plan(nodes=1, margin=np.inf), poses).assembly
        assert len(found.poses) == placed
        return work, found, board

    return make


def pieces(poses):
    return [pose.piece for pose in poses]


def bare(instance, poses):
    """The length of each piece's outline that touches neither another piece nor the frame."""
    shapes = instance.shapes(poses)
    near = shapely.buffer([*shapes, instance.room(1.0).boundary], MODEL.reach)
    others = (shapely.union_all(np.delete(near, n)) for n in range(len(poses)))
    return np.array(
        [(s.exterior - o).length / s.length for s, o in zip(shapes, others, strict=True)]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_rewinding_keeps_the_first_moves(stuck, seed):
    work, found, board = stuck(16, seed=seed)
    kept = operators.rewind(work, found, board)
    assert 3 <= len(kept) < 16
    assert pieces(kept) == pieces(found.poses)[: len(kept)]


def test_peeling_takes_exposed_pieces_before_surrounded_ones(stuck):
    runs = [stuck(16, seed=seed) for seed in range(20)]
    times_kept = np.sum([np.isin(pieces(r[1].poses), pieces(operators.peel(*r))) for r in runs], 0)
    exposed = bare(runs[0][0].instance, runs[0][1].poses)
    assert times_kept[exposed < 0.01].mean() > 1.5 * times_kept[exposed > 0.15].mean()


@pytest.mark.parametrize("seed", SEEDS)
def test_clearing_begins_beside_the_hole(stuck, seed):
    work, found, board = stuck(19, seed=seed)
    cleared = ~np.isin(pieces(found.poses), pieces(operators.clear(work, found, board)))
    assert 2 <= cleared.sum() < 19
    assert (cleared & (bare(work.instance, found.poses) > 0.01)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_kept_cluster_is_in_one_part(stuck, seed):
    work, found, board = stuck(16, seed=seed)
    shapes = work.instance.shapes(operators.keep_cluster(work, found, board))
    assert len(shapely.get_parts(shapely.union_all(shapely.buffer(shapes, MODEL.reach)))) == 1


@pytest.mark.parametrize("way", [name for name, each in OPERATORS.items() if each.moves])
def test_moved_pieces_keep_their_distances_and_lie_in_the_frame(stuck, way):
    moved = 0
    for seed in SEEDS:
        work, found, board = stuck(12, Pose(0, False, 1, 0j), seed)
        poses, before = (
            OPERATORS[way].keep(work, found, board),
            {p.piece: p.centre for p in found.poses},
        )
        assert shapely.covers(
            work.instance.room(1.0).buffer(0.004), work.instance.shapes(poses)
        ).all()
        new, old = (
            np.array([(p.centre, before[p.piece]) for p in poses if p.piece in before], complex)
            .reshape(-1, 2)
            .T
        )
        if len(new) > 2:
            strain = np.abs(new[:, None] - new) - np.abs(old[:, None] - old)
            assert np.abs(strain).max() < 0.004
            moved += np.abs(new - old).max() > 0.1
    assert moved


@pytest.mark.parametrize("way", OPERATORS)
def test_repair_finishes_a_puzzle_that_was_begun_rightly(stuck, way):
    def finishes(seed):
        work, found, _ = stuck(17, Pose(0, False, 1, 0j), seed)
        outcome = repair(work, replace(found), way, strict=False, bonus=0.0, effort=300)
        return outcome.assembly and answer_of(work.goal.standard, outcome.assembly)

    assert any(map(finishes, SEEDS))
