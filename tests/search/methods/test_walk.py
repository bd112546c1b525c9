"""The kernels, against slow and obvious checks, and under too little memory."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import box

from backtrack import Meter
from polypuzzle.generate import STYLES, classic, generate
from polypuzzle.model import Shape
from polypuzzle.search import solve
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.walk import walk as walks
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.branches import COMPLETE
from polypuzzle.search.methods.walk.kernel.tree import EXHAUSTED
from polypuzzle.search.methods.walk.walk import Plan, TreeWalk
from polypuzzle.search.methods.walk.weights import Weights
from polypuzzle.verify import verify
from tests.search.lattices import contest, scattered

quick = settings(max_examples=15, deadline=None, derandomize=True, database=None)
cases = st.sampled_from(list(STYLES)), st.integers(0, 999), st.integers(1, 9)
EXACT = ErrorModel(1e-7)
NOTHING = Weights(*[0.0] * len(Weights._fields))


def walked(board, plan, poses):
    walk = TreeWalk(board, plan, board.moves(poses)[0])
    return walk, list(walk.solutions(Meter()))


def feature(board, poses, name):
    """The last move's score, when one weight is 1 and the others are 0."""
    walk, _ = walked(board, Plan(NOTHING._replace(**{name: 1.0}), nodes=0), poses)
    return walk.tree.given["gain"][-1]


def without_slivers(region):
    return region.buffer(-1e-7, join_style="mitre").buffer(
        1e-7, join_style="mitre", mitre_limit=1e3
    )


def free_region(instance, poses):
    covered = shapely.union_all(shapely.buffer(instance.shapes(poses), 1e-9, join_style="mitre"))
    return without_slivers(instance.room(1.0) - covered)


@quick
@given(*cases)
def test_subtraction_leaves_the_walls_that_shapely_leaves(assembled, style, seed, placed):
    instance, poses = assembled(10, style, seed, frame="random")
    walk, _ = walked(WalkBoard(instance, EXACT), Plan(nodes=1), poses[:placed])
    state = walk.tree.states[placed]
    ends = walk.tree.walls[state["first"] : state["stop"]]
    starts, stops = (ends["x"] + 1j * ends["y"]).reshape(-1, 2).T
    free = free_region(instance, poses[:placed])
    assert (starts.conj() * stops).imag.sum() / 2 == pytest.approx(free.area, abs=1e-6)
    assert np.abs(stops - starts).sum() == pytest.approx(free.length, abs=1e-4)
    linked = ends[ends["link"]]
    assert np.hypot(linked["x"] - ends["x"], linked["y"] - ends["y"]).max() < 1e-6


@quick
@given(st.sampled_from(["cuts", "voronoi"]), *cases[1:])
def test_score_counts_the_contacts_that_shapely_finds(assembled, style, seed, placed):
    instance, poses = assembled(10, style, seed)
    board, poses = WalkBoard(instance, EXACT), poses[: placed + 1]
    walls = free_region(instance, poses[:-1]).boundary
    (piece,) = instance.shapes(poses[-1:])
    corners = shapely.points(piece.exterior.coords)
    edges = shapely.linestrings(
        np.stack([piece.exterior.coords[:-1], piece.exterior.coords[1:]], 1)
    )
    touching = shapely.length(shapely.intersection(edges, walls.buffer(1e-6)))
    at_a_corner = shapely.dwithin(corners, shapely.extract_unique_points(walls), 1e-5)
    whole = np.isclose(touching, shapely.length(edges))
    middles = (
        shapely.line_interpolate_point(edges, 1e-4),
        shapely.line_interpolate_point(edges, -1e-4),
    )
    leaves, arrives = (shapely.dwithin(points, walls, 1e-6) for points in middles)

    assert feature(board, poses, "contact") == pytest.approx(
        touching.sum() / board.piece_size, abs=1e-3
    )
    assert feature(board, poses, "edge") == (whole & at_a_corner[:-1] & at_a_corner[1:]).sum()
    assert feature(board, poses, "closed") == (leaves & np.roll(arrives, 1)).sum()
    assert feature(board, poses, "misfit") == pytest.approx(0, abs=1e-3)


def test_score_charges_a_gap_at_both_ends_of_each_contact(make_puzzle):
    puzzle = make_puzzle(box(0, 0, 1, 1), [box(0, 0, 0.5, 0.3)])
    board = WalkBoard(Instance(puzzle), ErrorModel(0.002))
    back = np.exp(-1j * math.radians(11))  # the turn that `make_puzzle` gave it
    two_noises_off_the_floor = Pose(0, False, back, -0.25 + (0.004 - 0.35) * 1j)
    assert feature(board, [two_noises_off_the_floor], "misfit") == pytest.approx(
        2 * 3 * math.log(1 + 4 / 5), rel=1e-4
    )


def test_full_arrays_grow_and_lose_no_solution(monkeypatch):
    board = WalkBoard(Instance(classic("tangram", 0).puzzle), EXACT)
    plan = replace(COMPLETE, skip_repeats=False, width=50)
    _, roomy = walked(board, plan, [])
    monkeypatch.setattr(walks, "FIRST_ROOM", 4)
    walk = TreeWalk(board, plan, board.moves([])[0])
    walk.scratch = walk.scratch._replace(renumber=walk.scratch.renumber[: len(board.walls)].copy())
    cramped = list(walk.solutions(Meter()))
    assert len(cramped) == len(roomy) == 8
    assert (walk.outcome, walk.truncated) == (EXHAUSTED, False)


def test_walk_that_runs_out_of_memory_proves_nothing(monkeypatch):
    monkeypatch.setattr(walks, "FIRST_ROOM", 4)
    monkeypatch.setattr(walks, "MOST_BYTES", 0)
    monkeypatch.setattr(walks, "MOST_BYTES_A_PIECE", 0)
    walk, found = walked(WalkBoard(Instance(classic("tangram", 0).puzzle), EXACT), COMPLETE, [])
    assert (found, walk.truncated) == ([], True)


def test_halted_walk_proves_nothing():
    board = WalkBoard(Instance(classic("tangram", 0).puzzle), EXACT)
    walk = TreeWalk(board, COMPLETE, board.moves([])[0], halted=np.ones(1, bool))
    assert (list(walk.solutions(Meter())), walk.truncated) == ([], True)


FRAMES = {
    "round": lambda n: shapely.Point(0, 0).buffer(100, 10 * n),
    "openings": lambda n: shapely.MultiPolygon(
        [box(70 * k, 0, 70 * k + 60, 60) for k in range(2 * n)]
    ),
    "staircase": lambda n: shapely.union_all(
        [box(0, 0, 9 * k, 400 - 9 * k) for k in range(1, 5 * n)]
    ),
    "islands": lambda n: (
        box(0, 0, 300, 200)
        - shapely.MultiPolygon([box(30 * k, 50, 30 * k + 9, 70) for k in range(1, n)])
    ),
}


@settings(quick, max_examples=20)
@given(st.sampled_from(list(FRAMES)), st.integers(2, 9), *cases)
def test_pieces_in_another_puzzle_s_frame_give_a_sound_result(frame, detail, style, seed, pieces):
    """With bounds checks on, this finds any array that a frame of many corners overruns."""
    openings = tuple(map(Shape.of, shapely.get_parts(FRAMES[frame](detail))))
    result = solve(replace(generate(pieces, style, seed).puzzle, frame=openings), node_limit=500)
    assert result.status != "solved"
    assert verify(result).ok


@quick
@given(st.integers(0, 1000))
def test_keeping_to_slopes_loses_no_solution_on_the_grid(seed):
    board = WalkBoard(Instance(scattered(box(0, 0, 60, 60), contest(7, seed), seed)), EXACT)
    every = replace(COMPLETE, skip_repeats=False)
    walk, kept = walked(board, replace(every, by_slopes=True), [])
    assert board.slopes > 1
    assert len(kept) == len(walked(board, every, [])[1]) >= 8
    assert walk.truncated  # a piece might still lie off the grid, so this is no proof


def test_cuts_at_any_angle_show_no_grid():
    assert WalkBoard(Instance(generate(8).puzzle), EXACT).slopes == 0


def test_the_longest_piece_is_placed_by_its_deadline():
    instance = Instance(scattered(box(0, 0, 60, 60), contest(12, 1)))
    board, plan = WalkBoard(instance, EXACT), Plan(width=20, anchors=3)
    longest = np.argmax([max(map(abs, piece[0])) for piece in instance.pieces])

    def first_two(plan):
        return [pose.piece for pose in board.poses(walked(board, plan, [])[0].best)[:2]]

    assert longest in first_two(replace(plan, deadline=1))
    assert longest not in first_two(plan)
