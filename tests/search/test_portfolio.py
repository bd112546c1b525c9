from dataclasses import replace

import pytest
from shapely import box

from polypuzzle.generate import classic, generate
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.report import terminal
from polypuzzle.search import solve
from polypuzzle.search.method import Method
from polypuzzle.search.methods import METHODS
from polypuzzle.search.task import Outcome, Task


def idle(work):
    work.spend(100)
    return Outcome()


def idler(title, due):
    class Idler(Method):
        name = title

        def share(self):
            return due

        def next_task(self):
            return Task(self.name, idle, 100)

    return Idler


def test_methods_get_work_in_proportion_to_their_shares():
    methods = [idler("small", 1), idler("large", 3), idler("none", 0)]
    result = solve(generate(6, "cuts", 0).puzzle, time_limit=None, methods=methods)
    nodes = {tally.method: tally.nodes for tally in result.methods}
    assert nodes.keys() == {"small", "large"}
    assert nodes["large"] / nodes["small"] == pytest.approx(3, rel=0.05)


def test_result_names_its_method_and_accounts_for_every_node():
    result = solve(classic("pentominoes", 0).puzzle)
    assert result.method == "lattice"
    assert sum(tally.nodes for tally in result.methods) == result.nodes
    assert next(tally.wins for tally in result.methods if tally.method == "lattice") == 1
    assert terminal.methods(result)[0].split() == ["Method", "Tasks", "Nodes", "Wins"]


@pytest.mark.parametrize(
    ("name", "style", "noise"),
    [
        ("greedy", "voronoi", 0),
        ("beam", "cuts", 0.0005),
        ("lattice", "grid", 0),
        ("cuts", "cuts", 0.0005),
        ("cells", "voronoi", 0.0005),
        ("contact", "cuts", 0.0005),
        ("sweep", "cuts", 0),
    ],
)
def test_each_method_solves_a_puzzle_alone(name, style, noise):
    puzzle = generate(8 if style == "grid" else 14, style, 2, noise=noise).puzzle
    result = solve(puzzle, time_limit=None, methods=[m for m in METHODS if m.name == name])
    assert (result.status, result.method.split(":")[0]) == ("solved", name)


def test_puzzle_that_is_drawn_assembled_is_taken_as_it_is():
    truth = generate(150, "grid", 1)
    shapes = truth.puzzle.shapes
    pieces = tuple(Piece(p.piece, Shape.of(p.polygon(shapes[p.piece]))) for p in truth.placements)
    result = solve(replace(truth.puzzle, pieces=pieces))
    assert (result.status, result.method) == ("solved", "as drawn")
    assert max(abs(complex(*p.translation)) for p in result.placements) < 1e-6


def test_knob_holes_are_no_gaps():
    knobbed = [box(0, 0, 40, 50) - box(5, 5, 11, 11), box(100, 0, 160, 50) - box(110, 9, 150, 41)]
    puzzle = Puzzle(
        (Shape.of(box(0, 0, 100, 50)),),
        tuple(Piece(str(n), Shape.of(p)) for n, p in enumerate(knobbed)),
    )
    assert solve(puzzle).status == "solved"
