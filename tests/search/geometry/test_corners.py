"""A jigsaw's corners, against the junctions of its true answer."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from polypuzzle import Piece, Shape, generate
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.sides import jigsaw_sides


def corners_in_place(truth, puzzle):
    instance = Instance(replace(puzzle, frame=()))
    sides, moves = jigsaw_sides(instance), {each.piece: each for each in truth.placements}
    steps = np.rint(sides.starts * sides.rings.shape[1]).astype(int) % sides.rings.shape[1]
    spots = np.take_along_axis(sides.rings, steps, 1) * instance.size
    spots += np.array(instance.centroids)[:, None]
    placed = (
        moves[name].move([(z.real, z.imag) for z in own])
        for name, own in zip(instance.names, spots, strict=True)
    )
    return np.array([*placed])


@pytest.mark.parametrize("rounding", [0, 2.5])
def test_corners_lie_at_the_junctions_of_the_grid_however_blunt(rounding):
    truth = generate(20, "jigsaw", 2, size=(200, 160))
    pieces = (
        Piece(each.id, Shape.of(each.shape.polygon.buffer(-rounding).buffer(rounding)))
        for each in truth.puzzle.pieces
    )
    found = corners_in_place(truth, replace(truth.puzzle, pieces=tuple(pieces)))
    found -= shapely.bounds(truth.puzzle.frame[0].polygon)[:2]
    junctions = np.rint(found / 40)
    assert abs(found - 40 * junctions).max() < 4
    assert all(len(np.unique(own, axis=0)) == 4 for own in junctions)


def test_shards_are_no_jigsaw():
    assert jigsaw_sides(Instance(generate(12, "shards", 1).puzzle)) is None
