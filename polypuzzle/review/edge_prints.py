"""The print along the edges of pieces that were added, split or reshaped."""

from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.images import read_page
from polypuzzle.model import Picture, Puzzle, Shape
from polypuzzle.vision.contours.curves import DETAIL
from polypuzzle.vision.rings import at_even_steps, resampled, shrunk, signed_area


def with_edge_prints(puzzle: Puzzle) -> Puzzle:
    """If some pieces have an edge print, the others get theirs from the picture that shows them."""
    prints = {piece.id: piece.edge_print for piece in puzzle.pieces if piece.edge_print}
    for picture in puzzle.pictures:
        if prints and picture.pieces.keys() - prints.keys():
            prints = _prints_in(picture, puzzle) | prints
    pieces = (replace(piece, edge_print=prints.get(piece.id, b"")) for piece in puzzle.pieces)
    return replace(puzzle, pieces=tuple(pieces))


def _prints_in(picture: Picture, puzzle: Puzzle) -> dict[str, bytes]:
    """All its pieces are sampled, since together they show how deep the bevel is."""
    from polypuzzle.vision.contours.curves.edge_print import edge_prints

    rings = list(map(np.array, picture.pieces.values()))
    factor = max(1, int(np.median(list(map(signed_area, rings))) ** 0.5 // DETAIL))
    pixels = shrunk(read_page(picture.path, picture.page).pixels, factor)
    prints = edge_prints(pixels, [ring / factor - 0.5 for ring in rings])
    return {
        name: at_even_steps(colours, ring, np.array(puzzle.shapes[name].outline)).tobytes()
        for name, ring, colours in zip(picture.pieces, rings, prints, strict=True)
    }


def carried_over(edge_print: bytes, old: Shape, new: Shape) -> bytes:
    """For a piece that no picture shows: each step of `new` has the nearest print of `old`."""
    if not edge_print:
        return b""
    colours, ring = np.frombuffer(edge_print, np.uint8).reshape(-1, 3), old.polygon.exterior
    steps = shapely.points(resampled(np.array(new.outline), ring.length / len(colours)))
    nearest = shapely.line_locate_point(ring, steps, normalized=True) * len(colours)
    return colours[nearest.round().astype(int) % len(colours)].tobytes()
