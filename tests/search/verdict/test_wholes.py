"""With no frame: what shows that a piece is lost, and how the whole is drawn."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import Polygon, box

from benchmarks import verdicts
from polypuzzle.generate import generate
from polypuzzle.model import Piece, Placement, Puzzle, Result, Shape
from polypuzzle.search import solve
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.verdict.results import _shapes, completed
from polypuzzle.search.verdict.rim import Silhouette
from polypuzzle.search.verdict.upright import upright
from polypuzzle.truth import compare

DENTED = Polygon([(0, 0), (90, -20), (120, 40), (70, 50), (60, 110), (-20, 70)])


def solved_within(truth, region, nodes):
    """The result of the pieces whose centres lie in a region, with no frame."""
    shapes = truth.puzzle.shapes
    kept = {p.piece for p in truth.placements if p.polygon(shapes[p.piece]).centroid.within(region)}
    pieces = tuple(piece for piece in truth.puzzle.pieces if piece.id in kept)
    return solve(replace(truth.puzzle, frame=(), pieces=pieces), time_limit=None, node_limit=nodes)


@pytest.mark.parametrize(
    ("whole", "cut", "lacks"),
    [
        (DENTED, 40, False),
        (DENTED, 70, True),  # the seam ends in the dent
        (box(0, 0, 120, 90) - Polygon([(80, 90), (120, 90), (120, 60)]), 40, True),
        (box(0, 0, 120, 90).buffer(15), 40, False),
        (Polygon([(0, 0), (120, 0), (0, 90)]), 40, False),
    ],
)
def test_an_outline_shows_a_lost_piece(whole, cut, lacks):
    parts = whole & box(-99, -99, cut, 199), whole & box(cut, -99, 199, 199)
    puzzle = Puzzle((), tuple(Piece(str(n), Shape.of(part)) for n, part in enumerate(parts)))
    placements = tuple(Placement(name, False, 0, (0, 0)) for name in puzzle.shapes)
    assert Silhouette(completed(Result("solved", puzzle, placements, 0.5))).lacks_a_piece() == lacks


@pytest.mark.parametrize("frame", ["rectangle", "random"])
def test_polygons_that_lack_a_piece_of_the_rim_are_not_solved(frame):
    truth = generate(9, "voronoi", 1, frame=frame)
    shapes, everywhere = truth.puzzle.shapes, box(0, 0, 240, 180)
    centres = (each.polygon(shapes[each.piece]).centroid for each in truth.placements)
    lost = min(centres, key=lambda centre: centre.y)
    result = solved_within(truth, everywhere - lost.buffer(1), 20_000)
    assert (result.status, compare(result, truth).wrong) == ("partial", ())
    whole = solved_within(truth, everywhere, 20_000)
    assert (whole.status, whole.cause) == ("solved", "")
    assert "only a frame can show" in whole.reason


def test_a_corner_of_a_jigsaw_is_not_whole():
    result = solved_within(generate(48, "jigsaw", 3), box(0, 0, 60, 120), 60_000)
    assert (result.status, result.cause, result.unplaced) == ("partial", "missing-pieces", ())


def test_shards_whose_rim_has_a_bare_crack_are_not_whole_though_it_runs_straight():
    part = verdicts.case(700799).puzzle
    result = solve(part, time_limit=None, node_limit=12_000)
    assert (result.status, len(result.groups[0])) == ("partial", 6)


def test_a_whole_whose_rim_is_all_but_level_has_its_outline():
    corners = [
        (120.11652075483761, 160.1039887104902),
        (120.11652075482979, -6.33773409988843e-12),
        (-8.314467963644725e-12, 0.021641913277875662),
        (0.17222891676782173, 159.99082239505833),
    ]
    (outline,) = _shapes(Polygon(corners), 1.07656140105)
    assert outline.polygon.area == pytest.approx(Polygon(corners).area, rel=1e-4)


def test_long_strips_make_a_whole_but_no_joint_of_a_few_is_sure():
    along, lot = np.arange(0, 301, 2.0), np.random.default_rng(0)
    waves = [np.sin(along / lot.uniform(2, 5, (3, 1)) + n).sum(axis=0) for n in range(7)]
    cuts = [np.c_[10 * n + wave * (0 < n < 6), along] for n, wave in enumerate(waves)]
    strips = [Piece(str(n), Shape([*cuts[n + 1], *cuts[n][::-1]])) for n in range(6)]
    whole, few = (
        solve(Puzzle((), tuple(each)), time_limit=None, node_limit=20_000)
        for each in (strips, strips[:2] + strips[3:5])
    )
    assert (whole.status, few.status, few.joints) == ("solved", "partial", ())


def test_ornaments_in_the_rim_of_interlocking_pieces_are_no_cracks():
    truth, parts = generate(30, "jigsaw", 1), []
    laid = [each.polygon(truth.puzzle.shapes[each.piece]) for each in truth.placements]
    while laid:  # in pairs, so that they lie in no grid
        part = laid.pop()
        mate = min(laid, key=lambda each: each.centroid.distance(part.centroid), default=part)
        both = (part.buffer(0.01) | mate.buffer(0.01)).buffer(-0.01)
        if laid and isinstance(both, Polygon) and (part.buffer(0.1) & mate).area > 2:
            laid.remove(mate)
            part = both
        parts.append(part)
    along = np.arange(0, 170, 0.5)
    scallops = Polygon([(30, -5), *np.c_[30 + along, 1 - np.cos(along * 1.256)], (200, -5)])
    shapes = (Shape.of((part - scallops).simplify(0.02)) for part in parts)
    puzzle = Puzzle((), tuple(Piece(str(n), shape) for n, shape in enumerate(shapes)))
    assert solve(puzzle, time_limit=None, node_limit=20_000).status == "solved"


@pytest.mark.parametrize("style", ["cuts", "voronoi", "shards"])
@pytest.mark.parametrize("seed", range(3))
def test_a_rectangle_is_drawn_level_however_its_cuts_run(style, seed):
    truth = generate(8, style, seed)
    instance = Instance(replace(truth.puzzle, frame=()))
    poses = upright(instance, [*map(instance.pose, truth.placements)])
    left, top, right, bottom = instance.size * shapely.total_bounds(instance.shapes(poses))
    assert np.allclose((right - left, bottom - top), (240, 180), atol=0.1)
