"""The lines to cut, for a puzzle or an arrangement of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import affinity

from polypuzzle.files import Warn, blame
from polypuzzle.formats.cut import engraving
from polypuzzle.formats.cut.cutting import Cutting
from polypuzzle.formats.cut.page import Figure, Line, Page
from polypuzzle.formats.drawing.beam import offset
from polypuzzle.formats.drawing.network import chains, stretches
from polypuzzle.formats.drawing.pens import BLACK, Pen, cutting_pen
from polypuzzle.formats.drawing.strokes import resolution
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.geometry import thinned
from polypuzzle.layout import board, spread
from polypuzzle.model import InputError, Placement, Puzzle, Shape

MARGIN = 5.0  # mm of page around the lines, and between the board and its base
SHARED = 1e-3  # how far the length of the cuts may be from that of the edges they stand for
BLEED = 3.0  # mm of print past the outermost cut, as printers ask
CROSS, CROSS_OUT = 2.5, BLEED + 4.0  # mm: a registration mark's arms, and its way from the corner
REGISTRATION = Pen(BLACK, layers=("marks",))


def cut_lines(
    puzzle: Puzzle, placements: Sequence[Placement], cutting: Cutting, warn: Warn
) -> Page:
    """A page that holds the lines. A puzzle with no known unit is taken to be in mm.

    Placed pieces lie in the frame and the rest beside it. With a beam all lie beside it, as pieces
    that are to touch cannot share a line that burns some of each away.
    """
    if not puzzle.frame and (cutting.base or cutting.border or cutting.printed):
        raise InputError("a puzzle with no frame has no base, border or print")
    if cutting.printed and cutting.beam:
        warn("the pieces stay in place under the print, so the beam will leave them some play.")
    beam = 0.0 if cutting.printed else cutting.beam
    scale, grow = MILLIMETRES.get(puzzle.unit or "mm", 1.0), beam / 2

    def true_size(polygon: shapely.Polygon) -> shapely.Polygon:
        return shapely.transform(polygon, lambda xy: xy * scale)

    moves = {name: Placement(name, False, 0, (0, 0)) for name in puzzle.shapes}
    moves |= {move.piece: move for move in placements}
    pieces = {}
    for name, shape in puzzle.shapes.items():
        with blame(f"piece {name!r}"):
            pieces[name] = offset(true_size(moves[name].polygon(shape)), grow)
    placed = {} if grow else {move.piece: pieces[move.piece] for move in placements}
    openings = [true_size(opening.polygon) for opening in puzzle.frame]
    frame = [offset(opening, -grow) for opening in openings if cutting.tray or not grow]
    has_rim = frame and cutting.tray
    rim = [offset(board(list(map(Shape.of, openings)), cutting.border), grow)] if has_rim else []
    crosses = registration(puzzle, cutting)[1] if cutting.printed else []
    base = [_below(edge, MARGIN + bool(crosses) * (CROSS_OUT + CROSS)) for edge in rim]
    taken = [*(rim or frame), *placed.values()]
    beside = shapely.box(*shapely.total_bounds(taken)) if taken else None
    loose = {name: piece for name, piece in pieces.items() if name not in placed}
    loose = dict(zip(loose, spread(list(loose.values()), beside), strict=True))

    figures = [Figure.through(line, REGISTRATION) for line in crosses]
    figures += numbers(pieces | loose) if cutting.numbers else []
    inks, mirrored = engraving.colours(puzzle.pieces), 0
    for piece in (piece for piece in puzzle.pieces if piece.marks):
        name, motion = piece.id, engraving.motion(moves[piece.id], scale)
        motion[2] += np.subtract(loose.get(name, pieces[name]).bounds, pieces[name].bounds)[:2]
        mirrored += (is_face_down := piece.is_engraved and moves[name].flipped)
        marks = engraving.marks(piece, scale, inks, beam)
        figures += [mark.moved(motion) for mark in marks if mark.pen.role or not is_face_down]
    if mirrored:
        warn(f"left out the engraving of {mirrored:,} of the pieces, which lie face down.")
    figures += _shared_lines(frame, list(placed.values())) or _closed(placed, beam)
    figures += _closed(loose, beam)
    figures += _outlines(frame, cutting_pen("frame", beam))
    figures += _outlines(rim, cutting_pen("board", beam))
    figures += _outlines(base if cutting.base else [], cutting_pen("base", beam))
    if not figures:
        raise InputError("the puzzle has nothing to draw")
    points = np.vstack([line.points for figure in figures for line in figure.lines])
    left, top = origin = points.min(axis=0) - MARGIN
    width, height = np.ceil(points.max(axis=0) + MARGIN - origin).tolist()
    return Page(engraving.in_cutting_order(figures), (width, height), (left, top))


def registration(puzzle: Puzzle, cutting: Cutting) -> tuple[np.ndarray, list[np.ndarray]]:
    """In mm: two corners of what a print must cover, and the lines of a cross off each of four."""
    scale = MILLIMETRES.get(puzzle.unit or "mm", 1.0)
    frame = [Shape.of(shapely.transform(o.polygon, lambda xy: xy * scale)) for o in puzzle.frame]
    outermost = [board(frame, cutting.border)] if cutting.tray else [o.polygon for o in frame]
    corners = shapely.total_bounds(outermost).reshape(2, 2)
    across, down = (corners + np.array([[-CROSS_OUT], [CROSS_OUT]])).T
    arms = CROSS * np.array([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]])
    return corners, [arm + np.array([x, y]) for x in across for y in down for arm in arms]


def _below(edge: shapely.Polygon, gap: float) -> shapely.Polygon:
    _, top, _, bottom = edge.bounds
    return affinity.translate(edge, 0, bottom - top + gap)


def numbers(pieces: Mapping[str, shapely.Polygon]) -> list[Figure]:
    from polypuzzle.formats.cut.lettering import label

    rings = (ring for name, piece in pieces.items() for ring in label(name, piece))
    return [Figure.through(ring, engraving.ENGRAVING) for ring in rings]


def _rings(polygons: Iterable[shapely.Polygon]) -> list[np.ndarray]:
    """Each polygon's holes, and then its outline."""
    rings = (ring for polygon in polygons for ring in (*polygon.interiors, polygon.exterior))
    return list(map(shapely.get_coordinates, rings))


def _outlines(polygons: Iterable[shapely.Polygon], pen: Pen) -> list[Figure]:
    return [Figure.through(ring, pen) for ring in _rings(polygons)]


def closed(
    piece: shapely.Polygon, beam: float, line: Callable[[np.ndarray], Line] = Line.through
) -> list[Figure]:
    """The cuts of one piece by itself: its holes, and then its outline."""
    *holes, outline = map(line, _rings([piece]))
    inner = [Figure((hole,), cutting_pen("holes", beam)) for hole in holes]
    return [*inner, Figure((outline,), cutting_pen("pieces", beam))]


def _closed(pieces: Mapping[str, shapely.Polygon], beam: float) -> list[Figure]:
    figures = []
    for name, piece in pieces.items():
        *holes, outline = closed(piece, beam)
        figures += [*holes, replace(outline, name=name)]
    return figures


def _shared_lines(frame: list[shapely.Polygon], pieces: list[shapely.Polygon]) -> list[Figure]:
    """The cuts between pieces, each once, as a laser burns a line that it passes twice.

    Empty unless the pieces fill the frame exactly.
    """
    if not frame or not pieces:
        return []
    walls, pen = _rings(frame), cutting_pen("pieces", 0)
    fine = resolution(np.ptp(np.vstack(walls), axis=0).max())
    holes = [shapely.Polygon(hole) for piece in pieces for hole in piece.interiors]
    filled = shapely.STRtree([*pieces, *(shapely.Polygon(i) for o in frame for i in o.interiors)])
    knobs = [hole for hole in holes if not len(filled.query(hole.point_on_surface(), "within"))]
    single = walls + _rings(knobs)  # these have a piece on one side only
    segments, first = stretches(single + _rings(pieces), fine)
    cuts = chains(segments[first >= len(single)])
    around = sum(shapely.length(pieces)) - sum(shapely.length(knobs))
    if abs(sum(shapely.length(frame)) + 2 * sum(shapely.length(cuts)) - around) > SHARED * around:
        return []
    lines = (shapely.get_coordinates(cut) for cut in sorted(cuts, key=lambda c: not c.is_closed))
    figures = [Figure.through(thinned(line, fine / 1000), pen) for line in lines]
    # A piece that fills an opening by itself has no cut of its own to show that it is there.
    open_cuts = cuts[~shapely.is_closed(cuts)]
    uncut = [opening for opening in frame if not any(shapely.dwithin(opening, open_cuts, fine))]
    return _outlines(knobs, cutting_pen("holes", 0)) + figures + _outlines(uncut, pen)
