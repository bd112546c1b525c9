"""One picture as a grid of shuffled tiles."""

import math
import os

import cv2
import numpy as np

from polypuzzle.files import PathLike, Warn
from polypuzzle.images import page_numbers, read_page
from polypuzzle.model import MAX_PIECES, Camera, InputError, Picture, Piece, Puzzle, Ring, Shape
from polypuzzle.vision.prints import STEPS

SMALLEST = 6  # pixels along a tile's side


def read_tiles(path: PathLike, columns: int, rows: int, warn: Warn) -> Puzzle:
    """The tiles, numbered row by row, in a frame as large as they are together."""
    if min(columns, rows) < 1 or not 2 <= columns * rows <= MAX_PIECES:
        raise InputError(f"{path}: there must be between 2 and {MAX_PIECES:,} tiles.")
    page, *more = page_numbers(path)
    if more:
        raise InputError(f"{path}: it has several pages, and tiles are cut from one picture.")
    pixels = read_page(path, page).pixels
    size = pixels.shape[1], pixels.shape[0]
    (width, spare_x), (height, spare_y) = divmod(size[0], columns), divmod(size[1], rows)
    if min(width, height) < SMALLEST:
        raise InputError(
            f"{path}: {columns}x{rows} tiles would be only {width} × {height} pixels each. "
            "Give the numbers of columns and rows, not a tile's size."
        )
    if spare_x or spare_y:
        warn(
            f"{path}: {size[0]} × {size[1]} pixels do not divide into {columns}x{rows} tiles, so "
            f"{spare_x} on the right and {spare_y} at the bottom are left out."
        )
    pieces = []
    for number in range(columns * rows):
        top, left = number // columns * height, number % columns * width
        prints = _prints(pixels[top : top + height, left : left + width])
        pieces.append(Piece(str(number + 1), Shape(_box(left, top, width, height)), *prints))
    seen = {piece.id: piece.shape.outline for piece in pieces}
    picture = Picture(os.fspath(path), page, size, seen, camera=Camera(size))
    frame = Shape(_box(0, 0, columns * width, rows * height))
    return Puzzle((frame,), tuple(pieces), flips=False, unit="px", pictures=(picture,))


def _box(left: int, top: int, width: int, height: int) -> Ring:
    return (left, top), (left + width, top), (left + width, top + height), (left, top + height)


def _prints(tile: np.ndarray) -> list[bytes]:
    """The outermost pixels and the next, twice each: every other step is at a pixel's middle."""
    if (tile == tile[0, 0]).all():
        return [tile[0, 0].tobytes()] * 2
    shrink = min(1.0, STEPS / 2 / math.sqrt(tile.shape[0] * tile.shape[1]))
    prints = []
    for depth in (0, 1):
        rows = (np.rot90(tile, turns)[depth][None] for turns in range(4))
        sides = [
            cv2.resize(row, (math.ceil(shrink * row.shape[1]), 1), interpolation=cv2.INTER_AREA)
            for row in map(np.ascontiguousarray, rows)
        ]
        prints.append(np.hstack(sides).repeat(2, axis=1).tobytes())
    return prints
