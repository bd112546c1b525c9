"""Jigsaws as hand-held cameras see them: outlines alone, under a known perspective."""

from dataclasses import replace

import numpy as np
import pytest

from polypuzzle import Piece, Puzzle, Shape, generate, solve, verify
from polypuzzle.model import Camera, Picture, transformed

SIZE = 3000, 2400
TRUTH = generate(24, "jigsaw", 5)


def photo(name, pieces, zoom, tilt):
    """Pieces on a table, through a camera that leans by `tilt` across half of the picture."""
    seen, view = {}, np.array([[zoom, 0, 0], [0, zoom, 0], [tilt.real / 300, tilt.imag / 300, 1]])
    for number, piece in enumerate(pieces):
        spot = (np.divmod(number, 4) - np.array([len(pieces) / 8 - 0.5, 1.5])) * 80
        lying = np.subtract(piece.shape.outline, piece.shape.polygon.centroid.coords[0]) + spot
        seen[piece.id] = Shape(transformed(view, lying) + np.divide(SIZE, 2)).outline
    return Picture(name, 0, SIZE, seen, camera=Camera(SIZE))


def photographed(*pictures):
    pieces = (Piece(name, Shape(ring)) for each in pictures for name, ring in each.pieces.items())
    return Puzzle((), tuple(pieces), unit="px", scale_known=False, pictures=pictures)


def assert_true_to_shape(result):
    assert result.status == "solved" and verify(result).ok
    true, found = TRUTH.puzzle.shapes, result.puzzle.shapes
    scales = [found[name].polygon.area / true[name].polygon.area for name in true]
    assert np.ptp(scales) < 0.03 * np.mean(scales)
    for picture in result.puzzle.pictures:
        for name, ring in picture.pieces.items():
            assert picture.camera(np.array(ring)) == pytest.approx(np.array(found[name].outline))


def test_a_tilted_photo_is_straightened():
    puzzle = photographed(photo("a.jpg", TRUTH.puzzle.pieces, 4.5, 0.2 + 0.1j))
    assert_true_to_shape(solve(puzzle, node_limit=30_000))


def test_shards_in_a_tilted_photo_show_the_camera_by_their_edges():
    truth = generate(12, "shards", 2, flips=False).puzzle
    result = solve(photographed(photo("a.jpg", truth.pieces, 4.5, 0.25 + 0.1j)), node_limit=30_000)
    assert result.status == "solved" and verify(result).ok
    scales = [
        result.puzzle.shapes[n].polygon.area / s.polygon.area for n, s in truth.shapes.items()
    ]
    assert np.ptp(scales) < 0.12 * np.mean(scales)  # in the photo they differ by more than half


def test_photos_from_two_heights_come_to_one_scale_and_a_search_goes_on_with_the_second():
    first, second = TRUTH.puzzle.pieces[:16], TRUTH.puzzle.pieces[16:]
    near, far = photo("a.jpg", first, 6.0, 0.1j), photo("b.jpg", second, 4.0, -0.1 + 0j)
    begun = solve(photographed(near), node_limit=30_000)
    assert begun.status == "partial" and begun.joints
    assert_true_to_shape(solve(photographed(near, far), start=begun, node_limit=30_000))


def test_a_scan_keeps_its_measure():
    puzzle = replace(photographed(photo("a.png", TRUTH.puzzle.pieces, 4.5, 0j)), unit="mm")
    assert solve(puzzle, node_limit=30_000).puzzle == puzzle
