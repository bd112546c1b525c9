import cmath
import doctest
import math
import pickle
from dataclasses import replace
from itertools import product
from random import Random

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import polypuzzle.search.methods.lattice.cover
from backtrack import Limits, Meter
from backtrack.problems.pentominoes import PICTURES
from backtrack.subtrees import solutions_in
from polypuzzle.model import Piece, Placement, Puzzle, Result, Shape
from polypuzzle.search.methods.lattice.cover import find_lattice
from polypuzzle.verify import verify
from tests.search.lattices import (
    TILES,
    cut,
    distances,
    hexiamonds,
    moved,
    points,
    scattered,
    slanted,
    squares,
    worn,
)


def distinct(lattice):
    covers = solutions_in([] if lattice.missing else [lattice.search()], Meter())
    return [lattice.placements(c) for c in {lattice.key(c): c for c in covers}.values()]


def count(puzzle):
    """The number of distinct solutions, of which a few are verified."""
    lattice = find_lattice(puzzle)
    found = distinct(lattice)
    for placements in found[:: len(found) // 3 + 1]:
        result = Result("solved", lattice.puzzle, placements, tolerance=4 * lattice.error)
        assert verify(result).problems == ()
    return len(found)


def slow_count(frame, pieces, flips):
    """Try each piece at each turn of 15° in a corner of what is left, with shapely alone."""

    def name(corners):
        return frozenset((round(z.real, 4), round(z.imag, 4)) for z in corners)

    def turned(corners, mirrors):
        for mirror, turn in product(mirrors, range(24)):
            turning = cmath.rect(1, math.tau * turn / 24)
            yield [(z.conjugate() if mirror else z) * turning for z in corners]

    def forms(piece):
        found = {}
        for corners in turned(points(piece), [False, True][: 1 + flips]):
            first = min(corners, key=order)
            found[name(z - first for z in corners)] = [z - first for z in corners]
        return found

    def order(z):
        return round(z.real, 4), round(z.imag, 4)

    def fillings(free, left):
        if not left:
            yield []
            return
        corner = min(shapely.get_coordinates(free) @ (1, 1j), key=order)
        ways = {key: (n, form) for n in left for key, form in all_forms[n].items()}
        for n, form in ways.values():
            polygon = shapely.Polygon([((z + corner).real, (z + corner).imag) for z in form])
            if polygon.difference(free, grid_size=1e-8).area < 1e-5:
                rest = (free - polygon).buffer(-1e-3, join_style="mitre")  # without slivers
                rest = rest.buffer(1e-3, join_style="mitre", mitre_limit=10)
                for others in fillings(rest, left - {n}):
                    yield [[z + corner - middle for z in form], *others]

    all_forms, middle = list(map(forms, pieces)), complex(*frame.centroid.coords[0])
    rim = [z - middle for z in points(frame)]
    keeps = [name(image) == name(rim) for image in turned(rim, [False, True])]
    families = set()
    for filling in fillings(frame, set(range(len(pieces)))):
        images = zip(*(turned(piece, [False, True]) for piece in filling), strict=True)
        kept = (image for image, keep in zip(images, keeps, strict=True) if keep)
        families.add(frozenset(frozenset(map(name, image)) for image in kept))
    return len(families)


PENTOMINOES = list(map(squares, PICTURES.values()))
DOMINO = squares("##")
TANGRAM = list(
    map(
        shapely.Polygon,
        [
            [(0, 0), (4, 0), (2, 2)],
            [(0, 0), (2, 2), (0, 4)],
            [(4, 2), (4, 4), (2, 4)],
            [(2, 2), (3, 1), (3, 3)],
            [(0, 4), (1, 3), (2, 4)],
            [(2, 2), (3, 3), (2, 4), (1, 3)],
            [(3, 1), (4, 0), (4, 2), (3, 3)],
        ],
    )
)


def test_example_in_the_docstring():
    assert doctest.testmod(polypuzzle.search.methods.lattice.cover) == (0, 8)


@pytest.mark.parametrize(("rows", "published"), [(6, 2_339), (5, 1_010), (4, 368), (3, 2), (2, 0)])
def test_pentominoes_have_their_published_counts(rows, published):
    puzzle = scattered(shapely.box(0, 0, 60 / rows, rows), PENTOMINOES)
    assert find_lattice(puzzle).forced
    assert count(puzzle) == published


def test_island_in_the_frame():
    frame = shapely.box(0, 0, 8, 8) - shapely.box(3, 3, 5, 5)
    assert count(scattered(frame, PENTOMINOES)) == 65


def test_hexiamonds_have_their_published_count():
    shapes = hexiamonds()
    assert len(shapes) == 12
    assert count(scattered(slanted(shapely.box(0, 0, 6, 6)), shapes)) == 156


@settings(max_examples=18, deadline=None, derandomize=True)
@given(st.sampled_from(list(TILES)), st.booleans(), st.integers(0, 10**6))
def test_count_agrees_with_a_search_that_knows_no_grid(grid, flips, seed):
    width, height = (4, 3) if grid == "square" else (3, 2)
    frame, pieces = cut(grid, width, height, 6, Random(seed))
    puzzle = scattered(frame, pieces, seed, flips)
    assert find_lattice(puzzle).forced
    assert count(puzzle) == slow_count(frame, pieces, flips) > 0


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.sampled_from(list(TILES)), st.integers(0, 10**6))
def test_worn_pieces_have_the_count_of_exact_ones(grid, seed):
    chance = Random(seed)
    frame, pieces = cut(grid, 4, 3, 6, chance)
    lattice = find_lattice(scattered(frame, [worn(p, chance, noise=0.008) for p in pieces], seed))
    assert (lattice.exact, lattice.forced, lattice.complete) == (False, False, True)
    assert len(distinct(lattice)) == count(scattered(frame, pieces))


@pytest.mark.parametrize(("scale", "known"), [(1.0, True), (1.03, True), (0.98, True), (7, False)])
def test_measured_pentominoes_are_counted_in_a_frame_at_another_scale(scale, known):
    chance = Random(1)
    frame = shapely.box(0, 0, 20 * scale, 3 * scale)
    puzzle = scattered(frame, [worn(piece, chance) for piece in PENTOMINOES])
    lattice = find_lattice(replace(puzzle, scale_known=known))
    assert lattice.kerf == pytest.approx(0.04, abs=0.01)
    assert lattice.scale == pytest.approx(1 if known else 1 / scale, rel=0.01)
    assert len(distinct(lattice)) == 2
    if not known:
        assert count(replace(puzzle, scale_known=False)) == 2


def test_rounded_corners_are_snapped():
    pieces = [piece.buffer(-0.15).buffer(0.15) for piece in PENTOMINOES]
    assert len(distinct(find_lattice(scattered(shapely.box(0, 0, 20, 3), pieces)))) == 2


def test_tangram_square_lies_across_its_grid():
    puzzle = scattered(shapely.box(0, 0, 4, 4), TANGRAM)
    assert (find_lattice(puzzle).grid, count(puzzle)) == ("half-square", 1)


def test_frame_that_needs_a_piece_turned_off_the_grid_is_declined():
    triangle = shapely.Polygon([(0, 0), (1, 0), (0, 1)])
    half = math.sqrt(0.5)
    frame = triangle | shapely.Polygon([(0, 0), (half, -half), (2 * half, 0)])
    assert find_lattice(scattered(frame, [triangle, triangle])) is None


def test_congruent_pieces_are_not_told_apart():
    lattice = find_lattice(scattered(shapely.box(0, 0, 6, 6), [DOMINO] * 18))
    assert len(list(solutions_in([lattice.search()], Meter()))) == 6_728
    assert len(distinct(lattice)) == 930


def test_symmetric_piece_is_never_flipped():
    puzzle = scattered(shapely.box(0, 0, 15, 4), PENTOMINOES)
    flipped = {p.piece for found in distinct(find_lattice(puzzle)) for p in found if p.flipped}
    chiral = {distances(squares(PICTURES[letter])) for letter in "FLNPYZ"}
    assert {distances(puzzle.shapes[name].polygon) for name in flipped} == chiral


@pytest.mark.parametrize(("flips", "expected"), [(True, 1), (False, 0)])
def test_mirrored_piece_needs_a_flip(flips, expected):
    pieces = [squares("###/#.."), squares("###/..#")]
    puzzle = scattered(shapely.box(0, 0, 4, 2), pieces, flips=False)
    assert count(replace(puzzle, flips=flips)) == expected


def test_surplus_pieces_are_left_out():
    pieces = [DOMINO, DOMINO, DOMINO, squares("##/##"), squares("#####")]
    assert count(scattered(shapely.box(0, 0, 2, 2), pieces)) == 2


def test_too_few_pieces_leave_cells_open():
    lattice = find_lattice(scattered(shapely.box(0, 0, 12, 12), [DOMINO] * 71))
    assert (lattice.forced, lattice.missing) == (True, 2)
    placements = lattice.placements(next(solutions_in([lattice.search()], Meter(), keep=1)))
    assert len(placements) == 71
    assert verify(Result("partial", lattice.puzzle, placements, 1e-6)).ok


def test_each_opening_has_its_own_grid():
    pieces = [DOMINO, DOMINO, squares("##/##")]
    square = shapely.box(0, 0, 2, 2)
    mirrored = shapely.MultiPolygon([square, shapely.box(3.3, 0, 5.3, 2)])
    askew = shapely.MultiPolygon([square, moved(square, Random(1))])
    assert (count(scattered(mirrored, pieces)), count(scattered(askew, pieces))) == (2, 4)


def test_openings_with_no_wall_between_them_are_declined():
    frame = tuple(Shape.of(shapely.box(x, 0, x + 1, 1)) for x in (0, 1))
    assert find_lattice(Puzzle(frame, (Piece("A", Shape.of(DOMINO)),))) is None


def test_hints_are_kept():
    puzzle = scattered(shapely.box(0, 0, 20, 3), PENTOMINOES)
    for placements in distinct(find_lattice(puzzle)):
        assert count(replace(puzzle, placed=placements[:9])) == 1
    hint = placements[0]
    astray = replace(hint, translation=(hint.translation[0] + 0.05, hint.translation[1]))
    assert find_lattice(replace(puzzle, placed=(astray,))) is None


def test_hint_takes_the_symmetry_that_it_breaks_from_the_search():
    shapes = [squares("#"), squares("##/#."), DOMINO]
    pieces = tuple(Piece(str(n), Shape.of(shape)) for n, shape in enumerate(shapes))
    for corner in product((0, 2), (0, 1)):
        hint = Placement("0", False, 0, corner)
        assert count(Puzzle((Shape.of(shapely.box(0, 0, 3, 2)),), pieces, placed=(hint,))) == 2


def test_hole_that_a_piece_fits_is_filled():
    puzzle = scattered(
        shapely.box(0, 0, 4, 3), [squares("###/#.#/###"), *map(squares, ["#", "###"])]
    )
    assert (count(puzzle), find_lattice(puzzle).forced) == (1, True)


def test_hole_that_no_piece_fits_is_no_gap():
    pierced = squares("##/##") - shapely.Point(0.7, 0.9).buffer(0.3)
    lattice = find_lattice(scattered(shapely.box(0, 0, 3, 2), [pierced, DOMINO]))
    assert (len(distinct(lattice)), lattice.forced) == (1, True)
    ring = squares("####/#..#/#..#/####")
    lattice = find_lattice(scattered(shapely.box(0, 0, 5, 4), [ring, squares("####")]))
    assert (len(distinct(lattice)), lattice.forced) == (1, False)


def test_ring_goes_round_an_island():
    assert (
        count(scattered(squares("####/#.##/####"), [squares("###/#.#/###"), squares("###")])) == 1
    )


def test_search_goes_on_from_a_pickled_slice():
    rest, total = find_lattice(scattered(shapely.box(0, 0, 4, 4), [DOMINO] * 8)).search(), 0
    while rest:
        work, _, rest = pickle.loads(pickle.dumps(rest)).advance(Limits(nodes=10), 0)
        total += work.solutions
    assert total == 36


@pytest.mark.parametrize("seed", range(20))
def test_rectangles_cut_anywhere_have_no_grid(seed):
    chance = Random(seed)
    xs, ys = ([0, *sorted(chance.uniform(1, 9) for _ in range(2)), 10] for _ in "xy")
    boxes = [
        shapely.box(xs[i], ys[j], xs[i + 1], ys[j + 1]) for i, j in product(range(3), repeat=2)
    ]
    assert find_lattice(scattered(shapely.box(0, 0, 10, 10), boxes)) is None


def test_no_lattice_without_a_frame_for_other_angles_or_for_a_huge_cover():
    frame = shapely.box(0, 0, 4, 2)
    wedge = shapely.Polygon([(0, 0), (4, 0), (0, 1)])
    assert find_lattice(scattered(frame, [wedge] * 4)) is None
    assert find_lattice(replace(scattered(frame, [DOMINO] * 4), frame=())) is None
    bars = [shapely.box(0, 0, 30, height) for height in (1, 2, 3, 4, 5, 7, 8)] * 4
    assert find_lattice(scattered(shapely.box(0, 0, 60, 60), bars)) is None
