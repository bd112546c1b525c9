"""The lines to cut, for a puzzle or an arrangement of it."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from polypuzzle.formats.network import chains, stretches
from polypuzzle.formats.strokes import Drawing, Layer, Stroke
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.layout import board, spread
from polypuzzle.model import InputError, Placement, Puzzle

MARGIN = 5.0  # mm of page around the lines


def cut_lines(puzzle: Puzzle, placements: Sequence[Placement]) -> tuple[Drawing, float, float]:
    """A drawing in mm, with the width and height of its page.

    Placed pieces lie in the frame and the rest beside it. A puzzle with no known unit is taken
    to be in mm.
    """
    placed = {move.piece: move.polygon(puzzle.shapes[move.piece]) for move in placements}
    loose = {name: shape.polygon for name, shape in puzzle.shapes.items() if name not in placed}
    frame = [opening.polygon for opening in puzzle.frame]
    rim = [board(puzzle.frame)] if frame else []
    taken = [*rim, *placed.values()]
    beside = shapely.box(*shapely.total_bounds(taken)) if taken else None
    loose = dict(zip(loose, spread(list(loose.values()), beside), strict=True))

    # Inner cuts come first: a part that has been cut free may shift.
    strokes = _shared_lines(frame, list(placed.values())) or _closed(placed, "pieces")
    strokes += _closed(loose, "pieces")
    strokes += [Stroke(ring, "frame") for ring in _rings(frame)]
    strokes += [Stroke(ring, "board") for ring in _rings(rim)]
    if not strokes:
        raise InputError("the puzzle has nothing to draw")
    scale = MILLIMETRES.get(puzzle.unit or "mm", 1.0)
    points = np.vstack([stroke.points for stroke in strokes]) * scale
    origin = points.min(axis=0) - MARGIN
    width, height = np.ceil(points.max(axis=0) + MARGIN - origin).tolist()
    on_page = (Stroke(s.points * scale - origin, s.layer, s.name) for s in strokes)
    return Drawing(tuple(on_page), "mm"), width, height


def _rings(polygons: Sequence[shapely.Polygon]) -> list[np.ndarray]:
    rings = shapely.get_rings(np.array(polygons, object))
    return [shapely.get_coordinates(ring) for ring in rings]


def _closed(pieces: dict[str, shapely.Polygon], layer: Layer) -> list[Stroke]:
    return [
        Stroke(ring, layer, "" if n else name)
        for name, piece in pieces.items()
        for n, ring in enumerate(_rings([piece]))
    ]


def _shared_lines(frame: list[shapely.Polygon], pieces: list[shapely.Polygon]) -> list[Stroke]:
    """The cuts between pieces, each once, as a laser burns a line that it passes twice.

    Empty unless the pieces fill the frame exactly.
    """
    if not frame or not pieces:
        return []
    walls = _rings(frame)
    side = math.sqrt(sum(opening.area for opening in frame))
    segments, first = stretches(walls + _rings(pieces), 1e-7 * side)
    cuts = chains(segments[first >= len(walls)])
    lengths = (
        sum(shapely.length(pieces)),
        sum(shapely.length(frame)) + 2 * sum(shapely.length(cuts)),
    )
    if not math.isclose(*lengths, rel_tol=1e-6):
        return []
    strokes = [Stroke(shapely.get_coordinates(cut.simplify(1e-9 * side)), "pieces") for cut in cuts]
    # A piece that fills an opening by itself has no cut of its own to show that it is there.
    uncut = [opening for opening in frame if not any(shapely.intersects(opening, cuts))]
    return strokes + [Stroke(ring, "pieces") for ring in _rings(uncut)]
