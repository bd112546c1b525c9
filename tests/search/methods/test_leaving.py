import math
from dataclasses import replace
from random import Random

import pytest
import shapely
from shapely import affinity, box

import polypuzzle
from polypuzzle import InputError, Shape
from tests.search.lattices import scattered, slanted, squares, worn

YEAR = squares("######/######/#######/#######/#######/#######/###")
PIECES = "###/###", "#.#/###", "###/##.", "####/#", "####/.#", "###/..##", "#/#/###", "##/.#/.##"


def calendar(turn=0, change=lambda piece: piece):
    puzzle = scattered(YEAR, [change(squares(piece)) for piece in PIECES])
    return replace(puzzle, frame=(Shape.of(affinity.rotate(YEAR, turn, (0, 0))),))


def cells(month, day, turn=0):
    (row, column), (week, weekday) = divmod(month - 1, 6), divmod(day - 1, 7)
    centres = shapely.multipoints([(column + 0.5, row + 0.5), (weekday + 0.5, week + 2.5)])
    return shapely.get_coordinates(affinity.rotate(centres, turn, (0, 0))).tolist()


@pytest.mark.parametrize(("day", "turn", "count"), [(1, 0, 64), (18, 0, 69), (18, 31, 69)])
def test_days_of_january_have_their_published_counts(day, turn, count):
    found = polypuzzle.enumerate_solutions(calendar(turn), leave=cells(1, day, turn), jobs=1)
    assert (len(found.results), found.complete) == (count, True)


@pytest.mark.parametrize("search", [polypuzzle.solve, polypuzzle.pack])
@pytest.mark.parametrize("date", [(12, 6), (8, 1), (6, 24)])  # cells meet at corners, or a wall's
@pytest.mark.parametrize("is_worn", [False, True])
def test_the_cells_stay_bare(search, date, is_worn):
    chance = Random(1)
    puzzle = calendar(17, lambda p: worn(p, chance, noise=0.004) if is_worn else p)
    result = search(puzzle, leave=cells(*date, 17), jobs=1)
    covered = shapely.union_all([p.polygon(puzzle.shapes[p.piece]) for p in result.placements])
    assert result.status == "solved"
    assert min(covered.distance(shapely.points(cells(*date, 17)))) > 0.45


def test_cell_is_a_triangle_or_a_hexagon(make_puzzle):
    triangle = slanted(shapely.Polygon([(0, 0), (2, 0), (0, 2)]))
    trapezium = slanted(shapely.Polygon([(0, 0), (2, 0), (1, 1), (0, 1)]))
    left = polypuzzle.leave_open(make_puzzle(triangle, [trapezium]), [(1, 1.2)])
    assert left.frame[0].polygon.symmetric_difference(trapezium).area < 1e-9

    def hexagons(count):
        unit = shapely.Polygon([(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)])
        return slanted(shapely.union_all([affinity.translate(unit, n, n) for n in range(count)]))

    left = polypuzzle.leave_open(
        make_puzzle(hexagons(3), [hexagons(2)]), [(3.3, math.sqrt(3) + 0.1)]
    )
    assert left.frame[0].polygon.symmetric_difference(hexagons(2)).area < 1e-9


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([(6.5, 0.5)], "not in the frame"),
        ([(math.nan, 1)], "not in the frame"),
        ([(1, 0.5)], "between cells"),
        ([0.5, 0.5], "not a point"),
    ],
)
def test_bad_points_are_refused(points, cause):
    with pytest.raises(InputError, match=cause):
        polypuzzle.leave_open(calendar(), points)


def test_puzzle_without_a_grid_has_no_cells(make_puzzle):
    puzzle = make_puzzle(box(0, 0, 5, 5), [shapely.Polygon([(0, 0), (3, 0), (1, 2.3)])])
    with pytest.raises(InputError, match="no grid"):
        polypuzzle.solve(puzzle, leave=[(0.5, 0.5)])
