"""The lines to cut, for a puzzle or an arrangement of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import affinity

from polypuzzle.files import blame
from polypuzzle.formats.cut.cutting import Cutting
from polypuzzle.formats.drawing.beam import offset
from polypuzzle.formats.drawing.network import chains, stretches
from polypuzzle.formats.drawing.pens import BLUE, Pen, cutting_pen
from polypuzzle.formats.drawing.strokes import Drawing, Stroke, resolution
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.geometry import thinned
from polypuzzle.layout import board, spread
from polypuzzle.model import InputError, Placement, Puzzle, Shape

MARGIN = 5.0  # mm of page around the lines, and between the board and its base
SHARED = 1e-3  # how far the length of the cuts may be from that of the edges they stand for
ENGRAVING = Pen(BLUE, layers=("engrave",))


def cut_lines(puzzle: Puzzle, placements: Sequence[Placement], cutting: Cutting) -> Drawing:
    """A drawing in mm, on a page that holds it. A puzzle with no known unit is taken to be in mm.

    Placed pieces lie in the frame and the rest beside it. With a beam all lie beside it, as pieces
    that are to touch cannot share a line that burns some of each away.
    """
    scale, grow = MILLIMETRES.get(puzzle.unit or "mm", 1.0), cutting.beam / 2
    if not puzzle.frame and (cutting.base or cutting.border):
        raise InputError("a puzzle with no frame has no base or border")

    def true_size(polygon: shapely.Polygon) -> shapely.Polygon:
        return shapely.transform(polygon, lambda xy: xy * scale)

    moved = {move.piece: move.polygon(puzzle.shapes[move.piece]) for move in placements}
    pieces = {}
    for name, shape in puzzle.shapes.items():
        with blame(f"piece {name!r}"):
            pieces[name] = offset(true_size(moved.get(name, shape.polygon)), grow)
    placed = {} if grow else {name: pieces[name] for name in moved}
    openings = [true_size(opening.polygon) for opening in puzzle.frame]
    frame = [offset(opening, -grow) for opening in openings]
    rim = [offset(board(list(map(Shape.of, openings)), cutting.border), grow)] if frame else []
    base = [_below(edge) for edge in rim if cutting.base]
    taken = [*rim, *placed.values()]
    beside = shapely.box(*shapely.total_bounds(taken)) if taken else None
    loose = {name: piece for name, piece in pieces.items() if name not in placed}
    loose = dict(zip(loose, spread(list(loose.values()), beside), strict=True))

    # Engraving and inner cuts come first: a part that has been cut free may shift.
    pen = cutting_pen("pieces", cutting.beam)
    strokes = _numbers(pieces | loose) if cutting.numbers else []
    strokes += _shared_lines(frame, list(placed.values()), pen) or _closed(placed, pen)
    strokes += _closed(loose, pen)
    strokes += _outlines(frame, cutting_pen("frame", cutting.beam))
    strokes += _outlines(rim, cutting_pen("board", cutting.beam))
    strokes += _outlines(base, cutting_pen("base", cutting.beam))
    if not strokes:
        raise InputError("the puzzle has nothing to draw")
    points = np.vstack([stroke.points for stroke in strokes])
    origin = points.min(axis=0) - MARGIN
    width, height = np.ceil(points.max(axis=0) + MARGIN - origin).tolist()
    on_page = (replace(stroke, points=stroke.points - origin) for stroke in strokes)
    return Drawing(tuple(on_page), "mm", (width, height))


def _below(edge: shapely.Polygon) -> shapely.Polygon:
    _, top, _, bottom = edge.bounds
    return affinity.translate(edge, 0, bottom - top + MARGIN)


def _numbers(pieces: Mapping[str, shapely.Polygon]) -> list[Stroke]:
    from polypuzzle.formats.cut.lettering import label

    return [
        Stroke(ring, ENGRAVING) for name, piece in pieces.items() for ring in label(name, piece)
    ]


def _outlines(polygons: Iterable[shapely.Polygon], pen: Pen) -> list[Stroke]:
    """Each polygon's holes, and then its outline."""
    rings = (ring for polygon in polygons for ring in (*polygon.interiors, polygon.exterior))
    return [Stroke(shapely.get_coordinates(ring), pen) for ring in rings]


def _closed(pieces: Mapping[str, shapely.Polygon], pen: Pen) -> list[Stroke]:
    strokes = []
    for name, piece in pieces.items():
        *holes, outline = _outlines([piece], pen)
        strokes += [*holes, replace(outline, name=name)]
    return strokes


def _shared_lines(
    frame: list[shapely.Polygon], pieces: list[shapely.Polygon], pen: Pen
) -> list[Stroke]:
    """The cuts between pieces, each once, as a laser burns a line that it passes twice.

    Empty unless the pieces fill the frame exactly.
    """
    if not frame or not pieces:
        return []
    walls = [stroke.points for stroke in _outlines(frame, pen)]
    fine = resolution(np.ptp(np.vstack(walls), axis=0).max())
    holes = [shapely.Polygon(hole) for piece in pieces for hole in piece.interiors]
    filled = shapely.STRtree([*pieces, *(shapely.Polygon(i) for o in frame for i in o.interiors)])
    knobs = [hole for hole in holes if not len(filled.query(hole.point_on_surface(), "within"))]
    edges = [stroke.points for stroke in _outlines(pieces, pen)]
    segments, first = stretches(walls + edges, fine)
    cuts = chains(segments[first >= len(walls)])
    around = sum(shapely.length([*pieces, *knobs]))  # a knob hole has a piece on one side only
    if abs(sum(shapely.length(frame)) + 2 * sum(shapely.length(cuts)) - around) > SHARED * around:
        return []
    lines = (shapely.get_coordinates(cut) for cut in sorted(cuts, key=lambda c: not c.is_closed))
    strokes = [Stroke(thinned(line, fine / 1000), pen) for line in lines]
    # A piece that fills an opening by itself has no cut of its own to show that it is there.
    open_cuts = cuts[~shapely.is_closed(cuts)]
    uncut = [opening for opening in frame if not any(shapely.dwithin(opening, open_cuts, fine))]
    return strokes + _outlines(uncut, pen)
