"""The lines to cut for a packing: its parts where they were nested, and no edge of the sheet."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import shapely

from polypuzzle.files import Warn, blame
from polypuzzle.formats.cut import engraving
from polypuzzle.formats.cut.arcs import smoothed
from polypuzzle.formats.cut.cut_file import closed, numbers
from polypuzzle.formats.cut.cutting import Cutting
from polypuzzle.formats.cut.page import Figure, Page
from polypuzzle.formats.drawing.beam import offset
from polypuzzle.formats.drawing.strokes import FINE
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.model import InputError, Piece, Placement, Result, Shape

MITRE = 1.5  # a square corner stays sharp, but no tip's cut reaches on into the next part

Sheet = tuple[Sequence[Shape], Sequence[Placement]]  # some openings, and the parts in them


def sheets_of(result: Result) -> list[Sheet]:
    """Each opening that holds any parts."""
    frame, shapes = result.puzzle.frame, result.puzzle.shapes
    spots = [each.polygon(shapes[each.piece]).point_on_surface() for each in result.placements]
    tree = shapely.STRtree([opening.polygon for opening in frame])
    owners = tree.nearest(np.array(spots, object))
    return [
        ([frame[number]], [result.placements[n] for n in np.flatnonzero(owners == number)])
        for number in np.unique(owners)
    ]


def nest_pages(result: Result, sheets: Sequence[Sheet], cutting: Cutting, warn: Warn) -> list[Page]:
    """For each of `sheets`, a page of just its size."""
    puzzle, grow = result.puzzle, cutting.beam / 2
    scale, inks = MILLIMETRES.get(puzzle.unit or "mm", 1.0), engraving.colours(puzzle.pieces)
    pieces = {piece.id: piece for piece in puzzle.pieces}
    if not result.placements:
        raise InputError("no piece is placed, so there is nothing to cut")

    def true_size(polygon: shapely.Polygon) -> shapely.Polygon:
        return shapely.transform(polygon, lambda xy: xy * scale)

    @cache
    def unmoved(kind: Piece) -> list[Figure]:
        cuts = closed(offset(true_size(kind.shape.polygon), grow, MITRE), cutting.beam, smoothed)
        return [*engraving.marks(kind, scale, inks, cutting.beam, smoothed), *cuts]

    pages, is_past_edge = [], False
    for openings, placements in sheets:
        parts = {p.piece: true_size(p.polygon(puzzle.shapes[p.piece])) for p in placements}
        _check_room(parts, cutting.beam, scale)
        figures = numbers(parts) if cutting.numbers else []
        # A part in another's hole is cut first, as the larger would carry it off.
        for each in sorted(placements, key=lambda each: parts[each.piece].convex_hull.area):
            with blame(f"piece {each.piece!r}"):
                *inner, outline = unmoved(replace(pieces[each.piece], id=""))
            motion = engraving.motion(each, scale)
            figures += [f.moved(motion) for f in (*inner, replace(outline, name=each.piece))]
        left, top, right, bottom = shapely.total_bounds([o.polygon for o in openings]) * scale
        inner_edge = shapely.box(left, top, right, bottom).buffer(FINE - grow)
        is_past_edge |= bool(grow) and not inner_edge.covers(list(parts.values())).all()
        size = round(right - left, 6), round(bottom - top, 6)
        pages.append(Page(_in_order(figures, parts), size, (left, top)))
    if is_past_edge:
        warn(f"cuts run up to {grow:g} mm past the sheet's edge. To avoid it, pack with --margin.")
    if left_over := len(result.unplaced):
        warn(f"left out {left_over:,} of the pieces, which the packing has no place for.")
    return pages


def _in_order(figures: list[Figure], parts: dict[str, shapely.Polygon]) -> tuple[Figure, ...]:
    """The outline of a part that lies in another's hole is itself an inner cut."""
    holes = [shapely.Polygon(hole) for part in parts.values() for hole in part.interiors]
    spots = shapely.point_on_surface(list(parts.values()))
    names = list(parts)
    within = {names[n] for n in shapely.STRtree(holes).query(spots, "within")[0]}
    pen = next((figure.pen for figure in figures if figure.pen.role == "holes"), None)
    return engraving.in_cutting_order(
        replace(figure, pen=pen) if pen and figure.name in within else figure for figure in figures
    )


def _check_room(parts: dict[str, shapely.Polygon], beam: float, scale: float) -> None:
    """A cut takes the whole width of the beam from beside its own part."""
    if beam <= FINE:
        return
    names, polygons = list(parts), list(parts.values())
    for first, second in shapely.STRtree(polygons).query(polygons, "dwithin", beam - FINE).T:
        if first < second:
            raise InputError(
                f"pieces {names[first]!r} and {names[second]!r} lie nearer each other than the "
                f"beam is wide. Pack them again with --spacing {beam / scale:.3g} or more"
            )
