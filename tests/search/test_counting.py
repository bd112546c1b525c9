import math
from dataclasses import replace
from random import Random

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import box

from polypuzzle.generate import classic, generate
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search import convex_shapes, counting, enumerate_solutions, solve
from polypuzzle.search.methods.walk import branches
from polypuzzle.search.methods.walk.sweep import Sweep
from polypuzzle.verify import verify
from tests.search.lattices import cut, scattered, slanted


@pytest.fixture
def no_lattice(monkeypatch):
    monkeypatch.setattr(counting, "lattice_of", lambda instance: None)


def domino_tilings(columns, rows):
    """Every tiling, found on the grid itself, as a set of pairs of cells."""

    def fill(free):
        if not free:
            yield frozenset()
            return
        x, y = cell = min(free)
        for other in {(x + 1, y), (x, y + 1)} & free:
            yield from (rest | {frozenset((cell, other))} for rest in fill(free - {cell, other}))

    return list(fill({(x, y) for x in range(columns) for y in range(rows)}))


def up_to_symmetry(tilings, columns, rows):
    maps = [
        lambda x, y, a=a, b=b, swap=swap: (abs(a - x), abs(b - y))[::swap]
        for a in (0, columns - 1)
        for b in (0, rows - 1)
        for swap in ((1, -1) if columns == rows else (1,))
    ]
    images = (
        frozenset(frozenset(frozenset(m(*cell) for cell in pair) for pair in tiling) for m in maps)
        for tiling in tilings
    )
    return len(set(images))


@pytest.mark.parametrize(("columns", "rows"), [(2, 2), (5, 2), (4, 3), (4, 4), (5, 4)])
def test_domino_count_equals_a_count_on_the_grid(make_puzzle, columns, rows):
    puzzle = make_puzzle(box(0, 0, columns, rows), [box(0, 0, 2, 1)] * (columns * rows // 2))
    found = enumerate_solutions(puzzle)
    assert found.complete
    assert len(found.results) == up_to_symmetry(domino_tilings(columns, rows), columns, rows)


def test_stomachion_has_its_536_solutions():
    found = enumerate_solutions(classic("stomachion", 0).puzzle, jobs=2)
    assert (len(found.results), found.complete) == (536, True)


def test_pentominoes_fill_3_by_20_in_two_ways(make_puzzle):
    puzzle = classic("pentominoes", 0).puzzle
    square = math.sqrt(puzzle.pieces[0].shape.polygon.area / 5)
    pieces = [shape.polygon for shape in puzzle.shapes.values()]
    found = enumerate_solutions(make_puzzle(box(0, 0, 20 * square, 3 * square), pieces))
    assert (len(found.results), found.complete) == (2, True)
    assert all(verify(result).ok for result in found.results)


def test_count_does_not_depend_on_how_the_tree_is_split(make_puzzle, monkeypatch, no_lattice):
    puzzle = make_puzzle(box(0, 0, 5, 4), [box(0, 0, 2, 1)] * 10)
    whole = enumerate_solutions(puzzle)
    monkeypatch.setattr(branches, "WALK_NODES", 7)
    assert len(enumerate_solutions(puzzle, jobs=2).results) == len(whole.results)


def test_limit_leaves_the_count_incomplete():
    found = enumerate_solutions(classic("stomachion", 0).puzzle, limit=3)
    assert (len(found.results), found.complete) == (3, False)


def test_measured_puzzle_is_not_counted_as_having_no_solution():
    found = enumerate_solutions(generate(8, "voronoi", 1, noise=0.001).puzzle)
    assert (len(found.results), found.complete) == (1, False)


def test_tangram_makes_thirteen_convex_shapes():
    """Wang and Hsiung's count: a triangle, six quadrilaterals, two pentagons, four hexagons."""
    found = convex_shapes(classic("tangram", 0).puzzle, jobs=2)
    assert found.complete
    corners = [len(result.puzzle.frame[0].outline) for result in found.results]
    assert corners == [3] + [4] * 6 + [5] * 2 + [6] * 4
    assert all(verify(result).ok for result in found.results)


def test_golden_triangles_need_no_lattice(make_puzzle):
    """Legs to legs they make a kite or a parallelogram, and base to base a rhombus."""
    golden = (1 + math.sqrt(5)) / 2
    triangle = shapely.Polygon([(0, 0), (1, 0), (0.5, math.sqrt(golden**2 - 0.25))])
    found = convex_shapes(make_puzzle(box(0, 0, 1, 1), [triangle] * 2))
    rims = sorted(result.puzzle.frame[0].polygon.length for result in found.results)
    assert rims == pytest.approx([2 + 2 * golden, 2 + 2 * golden, 4 * golden])


def test_pinwheel_is_found_from_its_middle(make_puzzle):
    """The largest piece touches no side of the square, and no neighbour matches it at both ends."""
    arms = [box(0, 0, 4.3, 1)] * 4
    found = convex_shapes(make_puzzle(box(0, 0, 1, 1), [box(0, 0, 3.3, 3.3), *arms]))
    rims = [result.puzzle.frame[0].polygon.length for result in found.results]
    assert rims == pytest.approx([4 * 5.3])


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(["square", "triangular"]), st.booleans(), st.integers(0, 10**6))
def test_polygon_search_counts_what_exact_cover_counts(grid, flips, seed):
    chance = Random(seed)
    size = (5, 4, 7) if grid == "square" else (4, 3, 7)
    frame, pieces = cut(grid, *size, chance)
    if chance.random() < 0.3:  # then there is often no solution
        pieces[0] = next(
            (p for p in cut(grid, *size, chance)[1] if p.area == pieces[0].area), pieces[0]
        )
    puzzle = scattered(frame, pieces, seed, flips)
    by_cover = enumerate_solutions(puzzle)
    assert all(result.method == "lattice" for result in by_cover.results)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "lattice_of", lambda instance: None)
        by_polygons = enumerate_solutions(puzzle)
    assert (len(by_polygons.results), by_polygons.complete) == (len(by_cover.results), True)
    proof = solve(puzzle, time_limit=None, methods=[Sweep])
    assert proof.status == ("solved" if by_cover.results else "impossible")


def test_solutions_whose_pieces_share_their_corners_are_told_apart(no_lattice):
    """Two different hexiamonds can lie on the very same corners."""
    one = shapely.Polygon([(2, 0), (0, 0), (0, 2), (1, 2), (2, 1), (1, 1)])
    two = shapely.Polygon([(2, 0), (4, 0), (2, 2), (1, 2), (2, 1), (1, 1)])
    aside = box(6, 0, 7, 1)  # or the two ways would be mirror images, and so one
    frame, *pieces = map(slanted, [one | two | aside, one, two, aside])
    found = enumerate_solutions(scattered(frame, pieces))
    assert (len(found.results), found.complete) == (2, True)


def test_measured_pentominoes_are_counted(make_puzzle):
    truth = classic("pentominoes", 0, kerf=0.4, noise=0.001)
    square = math.sqrt(truth.puzzle.frame[0].polygon.area / 60)
    frame = Shape.of(box(0, 0, 20 * square, 3 * square))
    found = enumerate_solutions(replace(truth.puzzle, frame=(frame,)))
    assert (len(found.results), found.complete) == (2, True)
    assert all(verify(result).ok for result in found.results)


@pytest.mark.parametrize("lattice", [True, False])
def test_solutions_past_the_room_for_them_are_still_counted(monkeypatch, request, lattice):
    if not lattice:
        request.getfixturevalue("no_lattice")
    monkeypatch.setattr(counting, "MOST_LISTED", 20)
    domino = Shape.of(box(0, 0, 2, 1))
    puzzle = Puzzle((Shape.of(box(0, 0, 4, 4)),), tuple(Piece(str(n), domino) for n in range(8)))
    found = enumerate_solutions(puzzle)
    assert (found.count, len(found.results), found.unlisted, found.complete) == (9, 2, 7, True)
    asked = enumerate_solutions(puzzle, limit=5)
    assert (asked.count, len(asked.results), asked.cause) == (5, 5, "")
