"""Whether the pieces go in a grid, and the grids that they may fill."""

import math
from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import main_corners
from polypuzzle.search.geometry.sides import facings, jigsaw_sides

ALIKE = 0.12  # the share by which a photo may make equal sides, or a piece's diagonals, differ
ROOM = 1.15  # cells for each piece, in a grid that lacks some
LONGEST = 100, 2.5  # cells in a row: so many strips, or so many times the side of a square grid

Box = tuple[int, ...]  # the height that a grid may have, for each width from 0, in cells


class Sizes(NamedTuple):
    """Of pieces that are all one rectangle."""

    cell: complex  # its width and its height
    ways: np.ndarray  # that each side of each piece faces
    turns: np.ndarray  # whether that side may face +x
    error: float  # of the length of a side
    boxes: list[Box]
    frames: list[tuple[complex, complex, int, int]]  # either way round: middle, +x, columns, rows


def boxes_of(instance: Instance) -> list[Box]:
    """Those to try: none, unless the pieces are printed rectangles or a jigsaw with no frame."""
    if sizes := instance.remember(sizes_of):
        return sizes.boxes
    is_jigsaw = not instance.fixed.size and instance.remember(jigsaw_sides)
    return rectangles(len(instance.pieces)) if is_jigsaw else []


def sizes_of(instance: Instance) -> Sizes | None:
    if not instance.is_printed or instance.is_curved or instance.hints or len(instance.frame) > 1:
        return None
    if not all(piece.edge_print for piece in instance.puzzle.pieces):
        return None
    loops = instance.remember(main_corners)
    if {*map(len, loops)} != {4} or any(
        len(each) > 1 for each in (*instance.pieces, *instance.frame)
    ):
        return None
    corners = np.array(loops)
    runs, diagonals = np.roll(corners, -1, 1) - corners, abs(corners[:, :2] - corners[:, 2:])
    lengths = abs(runs)
    pairs = np.sort(lengths[:, :2] + lengths[:, 2:]) / 2
    short, long = np.median(pairs, axis=0)
    turns = (lengths > (short + long) / 2) | (long < (1 + ALIKE / 2) * short)
    short, long = [(short + long) / 2] * 2 if turns.all() else (short, long)
    errors = abs(lengths - np.where(turns, long, short))
    slack = ALIKE * np.maximum(lengths, instance.piece_size)
    if (errors > slack).any() or (np.ptp(diagonals, axis=1) > ALIKE * instance.piece_size).any():
        return None
    found = Sizes(complex(short, long), facings(runs), turns, errors.mean(), [], [])
    return (
        _in_frame(instance, found)
        if instance.frame
        else found._replace(boxes=rectangles(len(loops)))
    )


def rectangles(count: int) -> list[Box]:
    """The box of all that so many cells fill, and a roomier one, should pieces be missing."""
    longest = min(count, max(LONGEST[0], round(LONGEST[1] * math.sqrt(count))))
    widths = range(longest + 1)
    whole = [(w, count // w) for w in widths[1:] if not count % w and count // w <= longest]
    filled = tuple(max((h for w, h in whole if w >= least), default=0) for least in widths)
    roomy = tuple(min(longest, int(ROOM * count + 2) // max(width, 1)) for width in widths)
    return [filled, roomy] if whole else [roomy]


def _in_frame(instance: Instance, found: Sizes) -> Sizes | None:
    """Its corners may be round, so it is taken as the box round it."""
    box = instance.room(1.0).oriented_envelope
    first, second, third = (complex(*point) for point in box.exterior.coords[:3])
    if not box.exterior.is_ccw:
        first, third = third, first
    frames = []
    for corner, run, rise in (
        (first, second - first, third - second),
        (second, third - second, first - second),
    ):
        sides = abs(run) / found.cell.real, abs(rise) / found.cell.imag
        columns, rows = map(round, sides)
        fits = all(math.isclose(each, round(each), rel_tol=ALIKE, abs_tol=ALIKE) for each in sides)
        if fits and abs(columns * rows / len(instance.pieces) - 1) < ALIKE:
            frames.append((corner + (run + rise) / 2, run / abs(run), columns, rows))
    if not frames:
        return None
    widths = range(max(columns for *_, columns, _ in frames) + 1)
    tallest = tuple(max(rows * (n <= columns) for *_, columns, rows in frames) for n in widths)
    return found._replace(boxes=[tallest], frames=frames)
