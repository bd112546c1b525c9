"""Pieces as other cameras would have seen them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from polypuzzle.model import Camera, Piece, Puzzle, Shape
from polypuzzle.prints import triples


def with_cameras(puzzle: Puzzle, cameras: Mapping[int, Camera]) -> Puzzle:
    """The puzzle as other cameras see it, by the numbers of their pictures."""
    pieces, pictures = {piece.id: piece for piece in puzzle.pieces}, list(puzzle.pictures)
    for number, camera in cameras.items():
        old = pictures[number].camera
        pictures[number] = replace(pictures[number], camera=camera)
        for name in pictures[number].pieces.keys() & pieces.keys():
            pieces[name] = _seen_anew(pieces[name], old or Camera(camera.size), camera)
    return replace(puzzle, pieces=tuple(pieces.values()), pictures=tuple(pictures))


def _seen_anew(piece: Piece, old: Camera, new: Camera) -> Piece:
    outline, *holes = (new(old.pixels(np.array(ring))).tolist() for ring in piece.shape.rings)
    shape = Shape(outline, tuple(holes))
    before, after = (
        np.append(0, np.hypot(*np.diff(each.polygon.exterior.xy)).cumsum())
        for each in (piece.shape, shape)
    )

    def even(ring: bytes) -> bytes:
        colours = triples(ring)
        steps = np.interp(
            np.arange(len(colours)) / max(len(colours), 1), after / after[-1], before / before[-1]
        )
        return colours.take(np.rint(steps * len(colours)).astype(int), 0, mode="wrap").tobytes()

    return replace(
        piece, shape=shape, edge_print=even(piece.edge_print), inner_print=even(piece.inner_print)
    )
