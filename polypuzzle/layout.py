"""Laying a puzzle out on a table or a sheet: the frame's board, and pieces in rows."""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from shapely import affinity

from polypuzzle.model import Piece, Placement, Shape

RIM = 0.08  # of the frame's longer side
GAP = 0.15  # of a typical piece's size, between loose pieces
ROW = 1.1  # times the side of a square that would hold the pieces: rows leave some of it bare
SIDES = 32  # of a piece's hull, the longest, that are tried along a row
SAME_BOX = 1e-3  # boxes whose areas differ by less are equally good
ROUNDING = 1e-9  # of an opening's length
MISSES = 10  # for each piece: places in the rows that may prove to lie outside the opening


def board(frame: Sequence[Shape], border: float | None = None) -> shapely.Polygon:
    """The outer rectangle of a board that `frame` can be cut from."""
    left, top, right, bottom = shapely.total_bounds([opening.polygon for opening in frame])
    rim = border or RIM * max(right - left, bottom - top)
    return shapely.box(left - rim, top - rim, right + rim, bottom + rim)


def spread(
    polygons: Sequence[shapely.Polygon], beside: shapely.Polygon | None = None
) -> list[shapely.Polygon]:
    """`polygons` shifted into rows, well clear of each other and to the right of `beside`."""
    if not polygons:
        return []
    bounds = shapely.bounds(polygons)
    gap = GAP * math.sqrt(np.median(shapely.area(polygons)))
    sizes = bounds[:, 2:] - bounds[:, :2] + gap
    row_width = max(sizes[:, 0].max(), ROW * math.sqrt(sizes.prod(axis=1).sum()))
    left, top = (0.0, 0.0) if beside is None else (beside.bounds[2] + gap, beside.bounds[1])
    moved = list(polygons)
    x = y = row_height = 0.0
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        width, height = sizes[index]
        if x + width > row_width:
            x, y, row_height = 0.0, y + row_height, 0.0
        shift = np.array([left + x, top + y]) - bounds[index, :2]
        moved[index] = affinity.translate(polygons[index], *shift)
        x, row_height = x + width, max(row_height, height)
    return moved


class _Box(NamedTuple):
    """Round a piece that is turned by `turn`. The spacing is added to its size."""

    depth: float
    width: float
    turn: complex
    corner: complex


@dataclass
class _Row:
    start: float
    depth: float
    filled: float = 0.0


def in_rows(
    pieces: Sequence[Piece], openings: Iterable[shapely.Polygon], spacing: float
) -> Iterator[list[Placement]]:
    """For each opening in turn, those of the pieces left whose boxes go into it in plain rows.

    The rows run across it from one end, the deepest first. No piece is flipped.
    """
    shapes = {id(piece.shape): piece.shape for piece in pieces}  # copies share theirs
    boxes = cache(lambda shape, size: _boxes(shapes[shape], size, spacing))
    for opening in openings:
        origin, along, size = _rectangle(opening)
        size += spacing * (1 + 1j) + ROUNDING * size.real * (1 + 1j)
        room = opening.buffer(10 * ROUNDING * size.real, join_style="mitre")
        shapely.prepare(room)
        rows, misses, placed = list[_Row](), MISSES * len(pieces), {}
        for piece in sorted(pieces, key=lambda piece: -boxes(id(piece.shape), size)[0].depth):
            for box in boxes(id(piece.shape), size):
                while piece.id not in placed and misses and (spot := _take(rows, box, size)):
                    shift = origin + along * (complex(*spot) - box.corner)
                    degrees = round(math.degrees(cmath.phase(along * box.turn)), 11) % 360
                    placement = Placement(piece.id, False, degrees, (shift.real, shift.imag))
                    if room.covers(placement.polygon(piece.shape)):
                        placed[piece.id] = placement
                    else:
                        misses -= 1
        pieces = [piece for piece in pieces if piece.id not in placed]
        yield list(placed.values())


def _rectangle(opening: shapely.Polygon) -> tuple[complex, complex, complex]:
    """Of the least rectangle round it: a corner, the way along, and length + 1j * width."""
    upright, least = opening.envelope, shapely.oriented_envelope(opening)
    rectangle = upright if upright.area <= least.area * (1 + ROUNDING) else least
    corners = shapely.get_coordinates(shapely.orient_polygons(rectangle)) @ (1, 1j)
    sides = np.diff(corners)
    first = int(abs(sides[1]) > abs(sides[0]) * (1 + ROUNDING))
    length, width = abs(sides[first : first + 2]).tolist()
    return complex(corners[first]), complex(sides[first]) / length, complex(length, width)


def _boxes(shape: Shape, size: complex, spacing: float) -> tuple[_Box, _Box]:
    """The box of which the most fit into `size`, and that box turned by a quarter."""
    hull = shapely.get_coordinates(shape.polygon.convex_hull) @ (1, 1j)
    sides = np.diff(hull)
    sides = np.append(1, sides[np.argsort(-abs(sides), kind="stable")[:SIDES]])
    turns = np.outer((1, 1j), abs(sides) / sides).ravel()
    turned = np.outer(turns, hull)
    depths, widths = (np.ptp(part, axis=1) + spacing for part in (turned.real, turned.imag))
    counts = (size.real // depths) * (size.imag // widths)
    areas = np.where(counts == counts.max(), depths * widths, np.inf)
    depths_of_best = np.where(areas <= areas.min() * (1 + SAME_BOX), depths, np.inf)
    best = int(np.argmax(depths_of_best <= depths_of_best.min() * (1 + ROUNDING)))
    first, second = (
        _Box(depths[n], widths[n], turns[n], complex(turned[n].real.min(), turned[n].imag.min()))
        for n in (best, (best + len(sides)) % len(turns))
    )
    return first, second


def _take(rows: list[_Row], box: _Box, size: complex) -> tuple[float, float] | None:
    """The first place for a box, in one of the rows or in a new one."""
    end = rows[-1].start + rows[-1].depth if rows else 0.0
    new = [_Row(end, box.depth)] if end + box.depth <= size.real else []
    for row in (*rows, *new):
        if box.depth <= row.depth * (1 + ROUNDING) and row.filled + box.width <= size.imag:
            rows += [] if row.filled else new
            row.filled += box.width
            return row.start, row.filled - box.width
    return None
