import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import numba
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity

from benchmarks.curves import heap, joints, made
from polypuzzle import generate, verify
from polypuzzle.model import Piece, Placement, Puzzle, Shape
from polypuzzle.search import solve
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence.curves.calibration import of_a_drawing
from polypuzzle.search.evidence.curves.groups import places_of
from polypuzzle.search.evidence.curves.kernel.contact import locate
from polypuzzle.search.evidence.curves.kernel.joints import NEVER, fit
from polypuzzle.search.evidence.curves.kernel.records import JOINT
from polypuzzle.search.evidence.curves.sampling import sample
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.traits import is_curved
from polypuzzle.search.verdict.accounts import Account, Standard
from polypuzzle.search.verdict.results import solved


def rebuilt(puzzle, **options):
    result = solve(puzzle, time_limit=None, **options)
    assert verify(result).ok
    return result


def changed(puzzle, change, which=slice(None)):
    pieces = list(puzzle.pieces)
    pieces[which] = [replace(p, shape=Shape.of(change(p.shape.polygon))) for p in pieces[which]]
    return replace(puzzle, pieces=tuple(pieces))


def flips(result):
    return sum(placement.flipped for placement in result.placements)


@pytest.mark.parametrize("framed", [False, True])
@pytest.mark.parametrize(("style", "noise"), [("jigsaw", 0.002), ("shards", 0.006)])
def test_worn_curved_pieces_go_back_as_they_were_cut(style, noise, framed):
    puzzle, true = heap([made(20, style, noise, 1)], framed=framed)
    result = solve(puzzle, time_limit=None)
    count, wrong = joints(result, true)
    assert (result.status, result.method, wrong, flips(result)) == ("solved", "curves", 0, 0)
    assert count >= 28
    assert {tally.method for tally in result.methods} <= {"as drawn", "curves"}


def test_a_frameless_answer_lies_square_to_the_page():
    (outline,) = rebuilt(heap([made(12, "jigsaw", 0, 2)])[0]).outline
    assert outline.polygon.area > 0.99 * outline.polygon.envelope.area


def test_a_ragged_part_of_a_jigsaw_lies_square_too():
    truth = made(35, "jigsaw", 0, 3)
    centres = {p.piece: p.polygon(truth.puzzle.shapes[p.piece]).centroid for p in truth.placements}
    band = tuple(p for p in truth.puzzle.pieces if abs(centres[p.id].x - centres[p.id].y) < 45)
    turns = {p.piece: p.rotation for p in truth.placements}
    found = rebuilt(Puzzle((), band)).placements[0]
    assert (found.rotation - turns[found.piece] + 45) % 90 == pytest.approx(45, abs=4)


@pytest.mark.parametrize("sky", [1, -1])
def test_the_sky_is_at_the_top_of_a_frame(sky):
    truth, pieces = generate(12, "jigsaw", 1), []
    middle, places = (
        truth.puzzle.frame[0].polygon.centroid.y,
        {p.piece: p for p in truth.placements},
    )
    for piece in truth.puzzle.pieces:
        rim = places[piece.id].polygon(piece.shape).exterior
        steps = shapely.line_interpolate_point(rim, np.arange(200) / 200, normalized=True)
        blue = 128 + sky * (middle - shapely.get_y(steps))
        pieces.append(replace(piece, edge_print=blue.repeat(3).astype(np.uint8).tobytes()))
    found = rebuilt(replace(truth.puzzle, pieces=tuple(pieces))).placements[0]
    turn = math.radians(found.rotation - places[found.piece].rotation)
    assert math.cos(turn) == pytest.approx(sky, abs=0.01)


def test_of_two_mirror_answers_the_one_with_fewer_flips_is_given():
    truth = generate(6, "jigsaw", 1)
    instance = Instance(replace(truth.puzzle, flips=True))
    mirrored = [Pose(0, True, 1, 0j).carry(instance.pose(p)) for p in truth.placements]
    account = Account(Standard(instance), Assembly(ErrorModel(1e-4), mirrored))
    assert flips(solved(account, set(range(6)), {})) == 0


def test_shards_with_nearly_straight_edges_are_joined(make_puzzle):
    def bent(xy):
        return xy + 0.8 * np.sin(xy[:, ::-1] / 7) + 0.2 * np.sin(xy[:, ::-1] / 2.3)

    truth = generate(14, "voronoi", 1)
    cells = [p.polygon(truth.puzzle.shapes[p.piece]) for p in truth.placements]
    shards = shapely.buffer(shapely.transform(shapely.segmentize(cells, 1), bent), -0.2)
    assert rebuilt(make_puzzle([], shards)).status == "solved"


def test_pieces_that_lie_both_ways_up_are_turned_over():
    truth = generate(12, "jigsaw", 3, flips=True)
    result = rebuilt(replace(truth.puzzle, frame=()))
    assert result.status == "solved"
    assert flips(result) == min(flips(truth), 12 - flips(truth)) > 0


def test_one_piece_that_was_scanned_face_down_is_the_only_one_flipped():
    puzzle, _ = heap([made(20, "jigsaw", 0, 4)])
    result = rebuilt(changed(puzzle, lambda p: affinity.scale(p, -1, 1), slice(1)))
    assert result.status == "solved"
    assert [p.piece for p in result.placements if p.flipped] == [puzzle.pieces[0].id]


def test_a_kerf_is_measured():
    result = rebuilt(generate(12, "jigsaw", 5, kerf=0.8).puzzle)
    assert (result.status, result.kerf) == ("solved", pytest.approx(0.8, abs=0.08))


def test_a_scanner_that_stretches_one_way_is_seen_through():
    puzzle, true = heap([made(30, "jigsaw", 0, 6)])
    result = rebuilt(changed(puzzle, lambda p: affinity.scale(p, 1.015, 0.985)))
    assert (result.status, joints(result, true)[1]) == ("solved", 0)


def test_hints_stay_where_they_are():
    truth = generate(12, "shards", 7)
    result = rebuilt(replace(truth.puzzle, frame=(), placed=truth.placements[:2]))
    assert result.status == "solved"
    for found in result.placements:
        (true,) = (each for each in truth.placements if each.piece == found.piece)
        shape = truth.puzzle.shapes[found.piece]
        assert found.polygon(shape).hausdorff_distance(true.polygon(shape)) < 1


def test_straight_cuts_may_be_among_the_curved_ones(make_puzzle):
    truth = generate(9, "shards", 8)
    frame = truth.puzzle.frame[0].polygon
    left, top, right, bottom = frame.bounds
    half = shapely.Polygon([(left, top), (right, top), (right, 0.4 * bottom), (left, 0.7 * bottom)])
    whole = [p.polygon(truth.puzzle.shapes[p.piece]) for p in truth.placements]
    parts = shapely.get_parts([each for p in whole for each in (p & half, p - half)])
    puzzle = make_puzzle(
        frame, [part.buffer(-1e-3) for part in parts if part.area > 1], flips=False
    )
    assert rebuilt(puzzle).status == "solved"


def test_two_puzzles_that_are_mixed_come_out_side_by_side():
    puzzle, true = heap([made(12, "jigsaw", 0.001, seed) for seed in (1, 2)])
    result = rebuilt(puzzle)
    assert (result.status, len(result.outline), joints(result, true)) == ("partial", 2, (34, 0))
    assert (result.cause, [*map(len, result.groups)]) == ("several-groups", [12, 12])


def test_two_sets_of_shards_are_not_joined_by_their_straight_rims():
    puzzle, true = heap([made(30, "shards", 0.004, seed) for seed in (2, 5)], seed=2)
    result = rebuilt(puzzle, node_limit=60_000)  # twice what the two sets themselves take
    assert (result.status, len(result.outline), joints(result, true)[1]) == ("partial", 2, 0)


def test_with_pieces_missing_no_joint_is_wrong():
    puzzle, true = heap([made(20, "shards", 0.003, 9)], missing=0.35)
    count, wrong = joints(rebuilt(puzzle), true)
    assert count > 8 and not wrong


def test_a_frame_that_lacks_a_piece_shows_the_hole():
    truth = generate(12, "jigsaw", 10)
    lost, *kept = truth.puzzle.pieces
    result = rebuilt(replace(truth.puzzle, pieces=tuple(kept)))
    assert (result.reason, result.unplaced) == ("a piece may be missing", ())
    assert result.open[0].polygon.area == pytest.approx(lost.shape.polygon.area, rel=0.05)


def test_surplus_pieces_are_left_out_of_a_full_frame(swap_pieces):
    puzzle = swap_pieces(generate(12, "jigsaw", 1).puzzle, 0, generate(12, "shards").puzzle, 2)
    result = rebuilt(puzzle)
    assert (result.status, len(result.unplaced)) == ("solved", 2)
    assert all(name.startswith("foreign") for name in result.unplaced)


@pytest.mark.parametrize("framed", [True, False])
def test_a_piece_that_was_scanned_twice_is_not_laid_on_itself(framed):
    puzzle = generate(12, "jigsaw", 3, kerf=0.4).puzzle
    again = changed(puzzle, lambda p: affinity.scale(p, 1.015, 0.99), slice(1)).pieces[0]
    twins = puzzle.pieces[0], replace(again, id="again")
    frame = puzzle.frame if framed else ()
    result = rebuilt(replace(puzzle, frame=frame, pieces=(*twins, *puzzle.pieces[1:])))
    assert (result.status, result.cause) == ("solved", "strays")
    assert result.unplaced in [(twin.id,) for twin in twins]


def test_a_jigsaw_may_lie_loose_in_its_tray():
    puzzle = generate(12, "jigsaw", 2).puzzle
    tray = puzzle.frame[0].polygon.buffer(1.5, join_style="mitre")
    assert rebuilt(replace(puzzle, frame=(Shape.of(tray),))).status == "solved"


@pytest.mark.parametrize("pieces", [2, 3])
def test_the_fewest_torn_pieces_are_joined(pieces):
    puzzle = generate(pieces, "shards", 1, noise=0.001).puzzle
    assert rebuilt(replace(puzzle, frame=())).status == "solved"


def test_a_foreign_shard_is_not_stuck_on_the_rim_of_eroded_ones(swap_pieces):
    puzzle = replace(made(16, "shards", 0.012, 5).puzzle, frame=())
    result = rebuilt(swap_pieces(puzzle, 0, made(16, "shards", 0.012, 6).puzzle, 1))
    assert any("foreign" in name for name in result.unplaced)
    assert len(result.placements) > 12


def test_a_small_piece_that_lies_under_a_large_one_overlaps_it():
    """Both fit the third piece, and no point of the large one lies within the small one."""
    boxes = [shapely.box(0, -10, 30, 0), shapely.box(0, 0, 30, 30), shapely.box(9, 0, 21, 12)]
    pieces = tuple(Piece(str(n), Shape.of(each)) for n, each in enumerate(boxes))
    instance = Instance(Puzzle((), pieces))
    poses = [instance.pose(Placement(each.id, False, 0, (0, 0))) for each in pieces]
    groups = of_a_drawing(0.002).groups(instance, places_of(instance, poses))
    pairs = np.zeros(2, JOINT)
    pairs["one"], pairs["two"], pairs["turn"] = 1, (0, 2), 1
    pairs["shift"] = groups.places["shift"][1] - groups.places["shift"][pairs["two"]]
    fit(groups.table, pairs)
    beside, under = pairs["own"]
    assert beside > 0
    assert under == NEVER


def test_deeply_worn_fragments_are_rebuilt_by_their_pockets():
    puzzle, true = heap([made(30, "shards", 0.02, 1)])
    result = rebuilt(puzzle, node_limit=300_000)
    assert (result.status, joints(result, true)[1]) == ("solved", 0)


def test_pieces_of_unrelated_puzzles_are_not_joined():
    pieces = [replace(generate(6, "shards", n).puzzle.pieces[0], id=str(n)) for n in range(6)]
    result = rebuilt(Puzzle((), tuple(pieces), flips=False))
    assert (result.status, result.placements) == ("partial", ())


def test_the_print_tells_apart_pieces_of_one_shape():
    """A die that repeats one knob, and a print whose colour says where each point belongs."""
    knob, pieces, true = shapely.Point(0, 0).buffer(5, 8), [], {}
    for number in Random(0).sample(range(20), 20):
        x, y = 30 * (number % 5), 30 * (number // 5)
        piece = shapely.box(x, y, x + 30, y + 30)
        for dx, dy, is_first, is_last in ((1, 0, x == 0, x == 120), (0, 1, y == 0, y == 90)):
            socket = affinity.translate(knob, x + 15 - 12 * dx, y + 15 - 12 * dy)
            piece = piece if is_first else piece - socket
            piece = piece if is_last else piece | affinity.translate(socket, 30 * dx, 30 * dy)
        shape = Shape.of(piece)
        steps = shapely.line_interpolate_point(
            shape.polygon.exterior, np.arange(300) / 300, normalized=True
        )
        colours = shapely.get_coordinates(steps) @ [[1.5, 0, 0], [0, 0, 2]]
        pieces.append(Piece(str(number), shape, colours.astype(np.uint8).tobytes()))
        true[str(number)] = 0, Placement(str(number), False, 0, (0, 0))
    result = rebuilt(Puzzle((), tuple(pieces)))
    assert (result.status, joints(result, true)) == ("solved", (31, 0))


def test_tasks_and_their_outcomes_can_travel():
    class Pickling(ThreadPoolExecutor):
        def submit(self, *call):
            function, *given = pickle.loads(pickle.dumps(call))
            return super().submit(lambda: pickle.loads(pickle.dumps(function(*given))))

    with Pickling(2) as executor:
        assert rebuilt(generate(9, "jigsaw", 11).puzzle, executor=executor).status == "solved"


def test_only_curved_puzzles_count_as_curved():
    for style in ("cuts", "crossing", "voronoi"):
        assert not is_curved(generate(12, style, noise=0.002).puzzle)
    assert not is_curved(
        changed(generate(12, "voronoi").puzzle, lambda p: shapely.segmentize(p, 2))
    )
    assert not is_curved(
        generate(4, "cuts", frame=[Shape.of(shapely.Point(0, 0).buffer(90))]).puzzle
    )
    assert all(is_curved(generate(12, style).puzzle) for style in ("jigsaw", "shards"))


def test_straight_edges_do_not_wait_for_the_kernels_of_curves():
    program = (
        "import sys, polypuzzle as p; p.solve(p.generate(5).puzzle);"
        "sys.exit(any('curves.kernel' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@numba.njit
def outside(curves, number, at):
    return locate(curves, curves.bodies[number], at, math.inf)[1]


@pytest.fixture(scope="module")
def shards():
    instance = Instance(generate(8, "shards", 12).puzzle)
    return instance, sample(instance, 1.0).curves(0.002)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 7), st.complex_numbers(max_magnitude=1.5))
def test_the_grid_finds_how_far_outside_a_piece_a_point_lies(shards, number, at):
    instance, curves = shards
    outline = np.array(instance.pieces[number][0]) / instance.piece_size
    polygon, point = (
        shapely.Polygon(np.c_[outline.real, outline.imag]),
        shapely.Point(at.real, at.imag),
    )
    true = polygon.exterior.distance(point) * (-1 if polygon.contains(point) else 1)
    found = outside(curves, number, complex(at))
    assert found == pytest.approx(true, abs=0.06 if abs(true) < 0.2 else abs(true))
    assert found * true > 0 or abs(true) < 0.05
