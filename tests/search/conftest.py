import math
from dataclasses import replace
from functools import cache

import pytest
import shapely
from shapely import affinity

from polypuzzle.generate import generate
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.geometry.instance import Instance


@pytest.fixture(scope="session")
def make_puzzle():
    """A puzzle from shapely polygons. Each piece is turned and moved away from where it was."""

    def make(frame, pieces, **options):
        openings = tuple(Shape.of(part) for part in shapely.get_parts(frame))
        moved = [
            affinity.translate(affinity.rotate(piece, 37 * number + 11), 3 * number, -number)
            for number, piece in enumerate(pieces)
        ]
        named = tuple(Piece(str(number), Shape.of(piece)) for number, piece in enumerate(moved))
        return Puzzle(openings, named, **options)

    return make


@pytest.fixture(scope="session")
def wrong_area():
    """The share of the frame that is bare, covered twice or overhung, measured by area alone."""

    def measure(result):
        frame = shapely.union_all([opening.polygon for opening in result.puzzle.frame])
        placed = [p.polygon(result.puzzle.shapes[p.piece]) for p in result.placements]
        union = shapely.union_all(placed, grid_size=1e-10 * math.sqrt(frame.area))
        twice = sum(piece.area for piece in placed) - union.area
        return (frame.symmetric_difference(union).area + twice) / frame.area

    return measure


@pytest.fixture(scope="session")
def astray():
    """The pieces that a result puts elsewhere than the true answer does."""

    def find(result, truth):
        def centres(answer):
            shapes = answer.puzzle.shapes
            return {p.piece: p.polygon(shapes[p.piece]).centroid for p in answer.placements}

        true, near = centres(truth), 0.02 * math.sqrt(truth.puzzle.frame[0].polygon.area)
        found = centres(result)
        return [
            name for name in found if name not in true or found[name].distance(true[name]) > near
        ]

    return find


@pytest.fixture(scope="session")
def swap_pieces():
    """A puzzle without its first `lost` pieces, and with the first `foreign` ones of another."""

    def swap(puzzle, lost, other=None, foreign=0):
        added = [Piece(f"foreign{p.id}", p.shape) for p in other.pieces[:foreign]] if other else []
        return replace(puzzle, pieces=(*puzzle.pieces[lost:], *added))

    return swap


@pytest.fixture(scope="session")
def assembled():
    """A generated puzzle's instance and its true poses, from left to right."""

    generated = cache(generate)

    def make(*args, **options):
        truth = generated(*args, **options)
        instance = Instance(truth.puzzle)
        return instance, sorted(map(instance.pose, truth.placements), key=lambda p: p.centre.real)

    return make
