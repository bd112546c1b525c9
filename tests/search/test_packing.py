import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import Point, affinity, box

import polypuzzle
from polypuzzle.model import InputError, Picture, Piece, Placement, Puzzle, Shape
from tests.search.lattices import squares

UNIT = box(0, 0, 1, 1)


def pack(puzzle, nodes=200_000, **options):
    """Ends by a count of work, not by the clock, and checks the result with plain shapely."""
    result = polypuzzle.pack(puzzle, time_limit=None, node_limit=nodes, **options)
    frame = shapely.union_all([opening.polygon for opening in result.puzzle.frame])
    slack = max(result.tolerance, 1e-6 * math.sqrt(frame.area))
    placed = [p.polygon(puzzle.shapes[p.piece]) for p in result.placements]
    cores = [piece.buffer(-slack) for piece in placed]
    assert all(core.is_empty or frame.covers(core) for core in cores)
    assert not any(a.intersects(b) for a, b in combinations(cores, 2))
    assert all(a.distance(b) >= result.spacing - slack for a, b in combinations(placed, 2))
    assert result.packed and (result.status == "solved") == (not result.unplaced)
    return result


def stones(count, seed, size=3.0):
    points = np.random.default_rng(seed).random((count, 7, 2)) * size
    return list(shapely.convex_hull(shapely.multipoints(points)))


def flower(petals):
    angles = np.linspace(0, math.tau, 400, endpoint=False)
    radii = 1 + 0.25 * np.sin(petals * angles)
    return shapely.Polygon(np.c_[radii * np.cos(angles), radii * np.sin(angles)])


@pytest.mark.parametrize(("count", "side"), [(5, 2 + 0.5**0.5), (10, 3 + 0.5**0.5), (11, 3.8771)])
def test_squares_fit_nearly_the_smallest_known_square(make_puzzle, count, side):
    result = pack(make_puzzle(box(0, 0, 1.005 * side, 1.005 * side), [UNIT] * count))
    assert (result.status, result.method, result.overlap) == ("solved", "nest", 0)


def test_bar_that_no_row_of_the_grid_holds_lies_askew(make_puzzle):
    assert pack(make_puzzle(box(0, 0, 5, 5), [box(0, 0, 6, 1)])).status == "solved"


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([0, 0.1]), st.booleans(), st.sampled_from([1e-3, 1e4]))
def test_stones_fit_round_an_island_and_in_two_openings(make_puzzle, seed, spacing, flips, scale):
    frame = (box(0, 0, 8, 8) - Point(4, 4).buffer(1) - box(6, 6, 8, 8)) | Point(14, 4).buffer(3)
    frame, *pieces = (
        affinity.scale(p, scale, scale, origin=(0, 0)) for p in [frame, *stones(12, seed)]
    )
    result = pack(make_puzzle(frame, pieces, flips=flips), spacing=spacing * scale)
    assert result.status == "solved" and result.spacing == pytest.approx(spacing * scale)
    assert flips or not any(each.flipped for each in result.placements)


def test_piece_is_flipped_only_if_allowed(make_puzzle):
    frame = shapely.Polygon([(0, 0), (7, 0), (1, 3.1)])
    piece = affinity.scale(frame, -0.97, 0.97)
    assert pack(make_puzzle(frame, [piece])).placements[0].flipped
    assert pack(make_puzzle(frame, [piece], flips=False)).status == "partial"


def test_curved_pieces_of_hundreds_of_corners_fit(make_puzzle):
    pieces = [flower(petals) for petals in (3, 4, 5, 6, 7)]
    assert pack(make_puzzle(Point(0, 0).buffer(3.1, quad_segs=60), pieces)).status == "solved"


def test_outlines_are_made_finer_when_coarse_ones_do_not_fit(make_puzzle):
    disc = Point(0, 0).buffer(1, quad_segs=50)
    side = 1.002 * (2 + math.sqrt(2))  # so that they lie corner to corner, and in no row
    assert pack(make_puzzle(box(0, 0, side, side), [disc] * 2)).status == "solved"


def test_piece_lies_in_the_hole_of_another(make_puzzle):
    ring = Point(0, 0).buffer(2) - Point(0, 0).buffer(1.5)
    assert pack(make_puzzle(box(0, 0, 4.1, 4.1), [ring, box(0, 0, 2, 1.9)])).status == "solved"


def test_hints_stay_and_a_start_may_move(make_puzzle):
    puzzle = Puzzle((Shape.of(box(0, 0, 9, 9)),), make_puzzle(UNIT, stones(9, 1)).pieces)
    first = pack(puzzle).placements
    assert first[0] in pack(replace(puzzle, placed=first[:1]), spacing=0.2).placements
    heap = [Placement(name, False, 0, (0, 0)) for name in puzzle.shapes]
    assert pack(puzzle, start=heap).status == "solved"


@pytest.mark.parametrize("side", [4, 4.1])
@pytest.mark.parametrize(("most", "left"), [("pieces", 1), ("area", 3)])
def test_most_pieces_or_most_area(make_puzzle, side, most, left):
    pieces = [box(0, 0, side, side), *[box(0, 0, 2, 2)] * 3]
    result = pack(make_puzzle(box(0, 0, side, side + 0.03), pieces), 5000, most=most)
    assert (result.status, len(result.unplaced)) == ("impossible", left)
    assert ("0" in result.unplaced) == (most == "pieces")


def test_failure_without_a_proof_is_partial(make_puzzle):
    result = pack(make_puzzle(box(0, 0, 2.71, 2.71), [UNIT] * 7), 5000)
    assert (result.status, len(result.placements)) == ("partial", 5)


def test_grid_with_cells_to_spare_proves_nothing(make_puzzle):
    result = pack(make_puzzle(box(0, 0, 3, 3), [box(0, 0, 2, 2)] * 2))
    assert (result.status, result.reason) == ("partial", "no way was found to fit more")


def test_mutilated_board_is_impossible_by_search(make_puzzle):
    result = pack(make_puzzle(squares(".###/####/####/###."), [squares("##")] * 7))
    assert (result.status, len(result.placements)) == ("impossible", 6)
    assert "complete search" in result.reason


def test_spacing_counts_towards_the_area(make_puzzle):
    result = pack(make_puzzle(box(0, 0, 2.1, 2.1), [UNIT] * 4), 3000, spacing=0.6)
    assert result.status == "impossible" and "spacing" in result.reason


def test_piece_too_large_is_named(make_puzzle):
    result = pack(make_puzzle(box(0, 0, 3, 3), [box(0, 0, 5, 1), stones(1, 0, 2)[0]]))
    assert (result.status, result.unplaced) == ("impossible", ("0",))
    assert result.reason.startswith("piece 0 is too large")


@pytest.mark.parametrize(
    ("frame", "placed"), [(box(0, 0, 8, 8), 12), (box(0, 0, 6.4, 10.45), 12), (box(0, 0, 7, 7), 9)]
)
def test_pentominoes_are_packed_on_their_grid(frame, placed):
    puzzle = polypuzzle.generate("pentominoes").puzzle
    unit = math.sqrt(puzzle.pieces[0].shape.polygon.area / 5)
    result = pack(replace(puzzle, frame=(Shape.of(affinity.scale(frame, unit, unit)),)))
    assert (len(result.placements), result.method) == (placed, "lattice")


@pytest.mark.parametrize("kerf", [0, 0.5])
def test_matching_packs_a_tight_puzzle(kerf):
    result = pack(polypuzzle.generate(25, seed=2, kerf=kerf).puzzle)
    assert result.status == "solved" and result.method not in ("nest", "lattice")
    assert result.tolerance < 1e-3


def test_measured_pieces_overlap_only_in_pictures_or_when_asked():
    puzzle = polypuzzle.generate(12, seed=2, noise=0.002).puzzle
    strict = pack(puzzle, 5000)
    assert strict.unplaced
    tolerance = float(strict.reason.split("tolerance of ")[1].split()[0])
    assert pack(puzzle, tolerance=tolerance).status == "solved"
    assert pack(replace(puzzle, pictures=(Picture("a.png", 0, (9, 9)),))).status == "solved"


def test_tasks_and_outcomes_pickle_and_one_job_is_deterministic(make_puzzle):
    class Far(ThreadPoolExecutor):
        workers = 1

        def submit(self, *call):
            function, *arguments = pickle.loads(pickle.dumps(call))
            return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))

    pieces = stones(12, 5)
    side = math.sqrt(sum(piece.area for piece in pieces) / 0.86)
    puzzle = make_puzzle(box(0, 0, side, side), pieces)
    with Far(1) as executor:
        far = pack(puzzle, executor=executor)
    assert far.status == "solved" and far.placements == pack(puzzle).placements


def test_no_time_gives_a_sound_result(make_puzzle):
    result = polypuzzle.pack(make_puzzle(box(0, 0, 6, 6), stones(9, 1)), time_limit=0)
    assert (result.status, result.reason) == ("partial", "the time ran out")


TWO = Puzzle((Shape.of(box(0, 0, 5, 5)),), tuple(Piece(name, Shape.of(UNIT)) for name in "AB"))
TOUCHING = Placement("A", False, 0, (0, 0)), Placement("B", False, 0, (1, 0))


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"frame": ()}, {}, "no frame"),
        ({"pieces": ()}, {}, "no pieces"),
        ({"scale_known": False}, {}, "scale"),
        ({"placed": TOUCHING}, {"spacing": 0.5}, "less than the spacing"),
        ({"placed": (Placement("A", False, 0, (-0.1, 0)),)}, {}, "cannot lie there"),
        ({}, {"spacing": math.nan}, "spacing"),
        ({}, {"spacing": 0.1, "tolerance": 0.1}, "Give one"),
        ({}, {"most": "value"}, "pieces, area"),
        ({}, {"start": [Placement("C", False, 0, (0, 0))]}, "not a piece"),
    ],
)
def test_bad_input_is_refused(changes, options, cause):
    with pytest.raises(InputError, match=cause):
        polypuzzle.pack(replace(TWO, **changes), **options)


def test_verify_holds_a_packing_to_its_own_claim():
    result = polypuzzle.Result("solved", TWO, TOUCHING, packed=True)
    assert polypuzzle.verify(result).ok
    wrong = {"packed": False}, {"spacing": 0.01}, {"placements": TOUCHING[:1]}
    assert not any(polypuzzle.verify(replace(result, **each)).ok for each in wrong)


def test_solve_points_to_pack_and_claims_no_packing(make_puzzle):
    pieces = stones(14, 3)
    side = math.sqrt(sum(piece.area for piece in pieces) / 0.75)
    result = polypuzzle.solve(make_puzzle(box(0, 0, side, side), pieces), time_limit=None, jobs=1)
    assert result.status != "solved" and not result.packed
    assert "75.0%" in result.reason and result.cause == "room-to-spare"
    assert result.nodes < 20_000


@pytest.mark.parametrize(("play", "missing"), [(0, 0), (4, 0), (0, 1)])
def test_a_jigsaw_goes_back_into_its_tray(play, missing):
    puzzle = polypuzzle.generate(6, "jigsaw", 1, kerf=0.4).puzzle
    tray = Shape.of(puzzle.frame[0].polygon.buffer(play, join_style="mitre"))
    puzzle = replace(puzzle, frame=(tray,), pieces=puzzle.pieces[missing:])
    assert pack(puzzle).status == "solved"


def test_a_spare_piece_does_not_keep_a_jigsaw_out_of_its_tray():
    puzzle, other = (polypuzzle.generate(6, "jigsaw", seed, kerf=0.4).puzzle for seed in (1, 2))
    spare = replace(max(other.pieces, key=lambda piece: piece.shape.polygon.area), id="spare")
    result = pack(replace(puzzle, pieces=(*puzzle.pieces, spare)))
    assert (result.status, result.unplaced) == ("impossible", ("spare",))


def test_matching_curves_does_not_use_up_the_patience_of_the_nest():
    puzzle = polypuzzle.generate(8, "shards", 24, frame="openings").puzzle
    copies = tuple(replace(piece, id=f"copy {piece.id}") for piece in puzzle.pieces[:3])
    result = pack(replace(puzzle, pieces=puzzle.pieces + copies), nodes=80_000, most="area")
    assert len(result.placements) == 8
