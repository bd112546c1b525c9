"""The print as evidence. Pieces are printed by looking a picture up where they truly lie."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from polypuzzle import Piece, Placement, Puzzle, Result, Shape, compare, generate, solve
from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.geometry.instance import Instance


@cache
def picture(seed):
    noise = np.random.default_rng(seed).normal(size=(360, 360, 3))
    layers = (ndimage.gaussian_filter(noise, (blur, blur, 0)) * blur for blur in (2, 6, 18))
    return (128 + 90 * sum(layers)).clip(0, 255)


def printed(truth, pixels_of=lambda piece: picture(0)):
    places, pieces = {each.piece: each for each in truth.placements}, []
    for piece in truth.puzzle.pieces:
        ring = shapely.LinearRing(places[piece.id].move(piece.shape.outline))
        steps = shapely.line_interpolate_point(ring, np.arange(320) / 320, normalized=True)
        at = shapely.get_coordinates(steps) @ (1, 1j)
        inward = 1j * np.exp(1j * np.angle(np.roll(at, -1) - np.roll(at, 1)))
        rings = [
            [
                ndimage.map_coordinates(plane, [spots.imag + 20, spots.real + 20], order=1)
                for plane in pixels_of(piece.id).T
            ]
            for spots in (at + 0.4 * inward, at + 1.2 * inward)
        ]
        edge, inner = (np.transpose(each).astype(np.uint8).tobytes() for each in rings)
        pieces.append(replace(piece, edge_print=edge, inner_print=inner))
    return replace(truth, puzzle=replace(truth.puzzle, pieces=tuple(pieces), flips=True))


def cut_into(polygons):
    """The answer whose pieces are these polygons, each turned by lot."""
    lot, pieces, placements = np.random.default_rng(0), [], []
    for number, polygon in zip(lot.permutation(len(polygons)), polygons, strict=True):
        turn = lot.uniform(0, 360)
        lying = Placement("", False, -turn, (0, 0)).polygon(Shape.of(polygon))
        pieces.append(Piece(str(number), Shape.of(lying)))
        placements.append(Placement(str(number), False, turn, (0, 0)))
    frame = Shape.of(shapely.box(*shapely.total_bounds(polygons)))
    pieces.sort(key=lambda piece: int(piece.id))
    return Result("solved", Puzzle((frame,), tuple(pieces)), tuple(placements), 1e-3)


def tiles(columns, rows, width=40, height=40):
    cells = ((x * width, y * height) for x in range(columns) for y in range(rows))
    return [shapely.box(x, y, x + width, y + height) for x, y in cells]


def halves(boxes):
    corners = [box.exterior.coords for box in boxes]
    return [shapely.Polygon(each[k : k + 3]) for each in corners for k in (0, 2)]


def one_edge_jigsaw(columns, rows):
    """Every cut has the same knob."""
    cells = tiles(columns, rows)
    for number, cell in enumerate(tiles(columns, rows)):
        x, y = cell.centroid.coords[0]
        for step, knob in ((rows, (x + 25, y)), (1, (x, y + 25))):
            if number + step < len(cells) and (step > 1 or (number + 1) % rows):
                cells[number] |= shapely.Point(knob).buffer(7)
                cells[number + step] -= shapely.Point(knob).buffer(7)
    return cells


def loose(truth):
    return replace(truth.puzzle, frame=())


def assert_rebuilt(result, truth):
    assert result.status == "solved", result.reason
    found = compare(result, truth)
    assert (found.share, found.wrong) == (1, ())
    assert not any(each.flipped for each in result.placements)


CUTS = {
    "squares": lambda: cut_into(tiles(4, 3)),
    "strips": lambda: cut_into(tiles(12, 1, 14, 120)),
    "oblongs": lambda: cut_into(tiles(3, 4, 50, 30)),
    "triangles": lambda: cut_into(halves(tiles(3, 2))),
    "tangram": lambda: generate("tangram", seed=1, flips=False),
    "pentominoes": lambda: generate("pentominoes", seed=1, flips=False),
}


@pytest.mark.parametrize("framed", [True, False])
@pytest.mark.parametrize("cut", CUTS)
def test_of_the_many_ways_that_shapes_allow_the_print_chooses(cut, framed):
    truth = printed(CUTS[cut]())
    assert_rebuilt(solve(truth.puzzle if framed else loose(truth), node_limit=20_000), truth)


def test_a_jigsaw_that_repeats_one_edge_is_solved_by_its_print_and_not_without():
    plain = cut_into(one_edge_jigsaw(4, 3))
    assert_rebuilt(solve(loose(truth := printed(plain)), node_limit=5000), truth)
    assert solve(loose(plain), node_limit=5000).status == "partial"


@pytest.mark.parametrize(("kept", "status"), [(21, "solved"), (18, "partial")])
def test_a_jigsaw_with_a_bowed_edge_is_whole_unless_a_column_is_missing(kept, status):
    def bowed(points):
        return points + np.outer((points[:, 0] / 140 - 1) ** 2, (0, 9))

    cells = shapely.transform(one_edge_jigsaw(7, 3)[:kept], bowed)
    assert solve(loose(printed(cut_into(cells))), node_limit=2000).status == status


@pytest.mark.parametrize("style", ["jigsaw", "voronoi"])
def test_a_piece_of_another_picture_from_the_same_die_is_named(style):
    truth = generate(12, style, 2, flips=False)
    middle = truth.puzzle.frame[0].polygon.centroid
    shapes = truth.puzzle.shapes
    (odd,) = (p.piece for p in truth.placements if p.polygon(shapes[p.piece]).contains(middle))
    truth = printed(truth, lambda piece: picture(int(piece == odd)))
    result = solve(truth.puzzle, node_limit=30_000 if style == "jigsaw" else 2000)
    assert (result.status, result.cause) == ("partial", "print")
    assert f"piece {odd} may belong to another picture" in result.reason


def test_a_piece_whose_print_is_unknown_is_not_taken_for_black():
    truth = printed(generate(6, "jigsaw", 1))
    first, *rest = truth.puzzle.pieces
    assert_rebuilt(
        solve(Puzzle((), (Piece(first.id, first.shape), *rest)), node_limit=30_000), truth
    )


def test_blank_tiles_may_lie_either_way():
    truth = printed(cut_into(tiles(4, 3)))
    top = {each.piece for each in truth.placements[::3]}
    fade = np.linspace(0, 360 / 20, 360)[:, None, None].clip(3, 4) - 3
    truth = printed(truth, lambda _: (picture(0) - 250) * fade.transpose(1, 0, 2) + 250)
    white = {"edge_print": bytes([250] * 3), "inner_print": bytes([250] * 3)}
    pieces = (replace(each, **white) if each.id in top else each for each in truth.puzzle.pieces)
    result = solve(replace(truth.puzzle, pieces=tuple(pieces)), node_limit=5000)
    assert result.status == "solved"


def test_tiles_that_the_print_does_not_tell_apart_are_not_solved():
    stripes = np.broadcast_to(picture(0)[:1], picture(0).shape)
    result = solve(printed(cut_into(tiles(4, 3)), lambda _: stripes).puzzle, node_limit=3000)
    assert result.status == "partial"


def test_tiles_with_one_missing_are_not_whole():
    truth = printed(cut_into(tiles(4, 3)))
    pieces = tuple(each for each in truth.puzzle.pieces if each.id != truth.placements[0].piece)
    result = solve(Puzzle((), pieces), node_limit=3000)
    assert (result.status, len(result.placements)) == ("partial", 11)
    assert compare(result, truth).wrong == ()


def test_a_frame_that_was_seen_from_behind_takes_all_pieces_flipped():
    truth = printed(generate(7, "cuts", 3, frame="random", flips=False))
    mirrored = Shape.of(Placement("", True, 0, (0, 0)).polygon(truth.puzzle.frame[0]))
    result = solve(replace(truth.puzzle, frame=(mirrored,)), node_limit=5000)
    assert result.status == "solved"
    assert all(each.flipped for each in result.placements)


@given(st.integers(0, 50))
@settings(max_examples=5, deadline=None, derandomize=True)
def test_each_inner_side_of_a_tile_has_its_true_neighbour_as_its_best(seed):
    truth = printed(cut_into(tiles(3, 3)), lambda _: picture(seed))
    table = Prints(Instance(truth.puzzle, by_print=True)).table
    places = {int(each.piece): divmod(number, 3) for number, each in enumerate(truth.placements)}
    strongest = np.argsort(-table.max(axis=1))[:24]
    mates = zip(strongest // 4, table.argmax(axis=1)[strongest] // 4, strict=True)
    assert {abs(np.subtract(places[a], places[b])).sum() for a, b in mates} == {1}
