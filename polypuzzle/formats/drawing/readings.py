"""The ways to read a drawing's outlines as a frame, pieces and holes.

Nesting alone cannot tell: a ring may be a board with its opening, or a piece with a hole. So a
drawing offers every reading that its nesting allows, each with a doubt.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import near_pairs
from polypuzzle.formats.drawing.outlines import (
    Contour,
    Tolerances,
    nest,
    outlines,
    without,
    without_doubles,
)
from polypuzzle.formats.drawing.strokes import Stroke
from polypuzzle.formats.drawing.tray import base_of, is_fixing, is_round, is_small
from polypuzzle.geometry import straightened, without_seams
from polypuzzle.model import InputError

# A choice of readings costs their doubt plus the mismatch, |log(frame area / piece area)|.
NO_FRAME = 0.5  # in place of the mismatch
NO_PIECES = 0.25  # likewise
PLAIN_FRAME = 0.45  # the most that mismatch counts against a frame that is plainly one
SLIGHT, SOME, MUCH = 0.02, 0.1, 0.3  # doubts
FULL = 0.85  # the share of an outline that pieces must cover to be lying assembled in it
OPEN = 0.25  # the share of a board that its openings take, at least
FEW_OPENINGS = 4  # more outlines than this in one rectangle are likely pieces on a sheet
SEAM = 0.02  # of a piece's side: as wide as the kerf between assembled pieces may be
ISLANDS = 0.4  # the share of an opening that its islands take, at most
TOUCHING = 0.7  # of the area of all pieces, which must touch others for them to be assembled

Part = tuple[str, shapely.Polygon]  # a piece's name, which may be empty, and its shape


@dataclass(frozen=True)
class Reading:
    frame: Sequence[shapely.Polygon]
    pieces: Sequence[Part]
    doubt: float = 0.0
    plain: bool = False  # whether the frame is evident even if pieces are missing
    left_out: tuple[str, ...] = ()  # in words
    beam: float = 0.0  # that its lines were moved aside for

    @cached_property
    def areas(self) -> np.ndarray:
        return np.array([sum(p.area for p in self.frame), sum(p.area for _, p in self.pieces)])

    def leaving(self, count: int, noun: str, what: str) -> "Reading":
        """This reading, which says that it leaves out so many things, if any."""
        words = [f"{count:,} {noun}{'s' * (count > 1)} {what}"] if count else []
        return replace(self, left_out=(*self.left_out, *words))


def cost(choice: Sequence[Reading], weights: Sequence[np.ndarray] | None = None) -> float:
    """`weights` scale each reading's areas of frame and pieces."""
    frame, pieces = np.multiply([reading.areas for reading in choice], weights or 1).sum(axis=0)
    mismatch = NO_FRAME if not frame else abs(math.log(frame / pieces)) if pieces else NO_PIECES
    if any(reading.plain for reading in choice):
        mismatch = min(mismatch, PLAIN_FRAME + mismatch / 1000)
    return mismatch + sum(reading.doubt for reading in choice)


def readings(cuts: Sequence[Stroke]) -> list[Reading]:
    """The ways to read `cuts`. Unless they name their frame, the first has pieces only."""
    try:
        found, loose = _all(cuts) if cuts else ([], 0)
    except shapely.errors.GEOSException:
        raise InputError("the lines are too tangled to be told apart. Simplify them") from None
    if not any(reading.frame or reading.pieces for reading in found):
        raise InputError("the drawing has no closed outline. Draw the frame and pieces as paths")
    found = list(map(_without_scraps, found))
    beam = max(stroke.pen.beam for stroke in cuts)
    return [replace(r, beam=beam).leaving(loose, "line", "enclosing nothing") for r in found]


def _all(cuts: Sequence[Stroke]) -> tuple[list[Reading], int]:
    """The readings, and how many lines enclose nothing."""
    tolerances, roles = Tolerances(cuts), {stroke.pen.role for stroke in cuts}
    if "frame" in roles and len(roles) > 1:
        walls = [stroke for stroke in cuts if stroke.pen.role == "frame"]
        rest = [stroke for stroke in cuts if stroke.pen.role in ("", "pieces")]
        frame, loose = outlines(walls, tolerances)
        others, more = outlines(rest, tolerances, walls) if rest else ([], 0)
        others = without_doubles(others, frame)
        board = [stroke.points for stroke in cuts if stroke.pen.role == "board"]
        edge = shapely.MultiPoint(np.vstack(board)).convex_hull if board else None
        return list(_named(nest(frame), nest(others), edge, tolerances)), loose + more
    found, loose = outlines(cuts, tolerances)
    ways = list(_on_any_sheet(nest(found), tolerances, 0.0)) if found else []
    if roles == {"pieces"}:  # then the largest is a piece too, unless the rest lie in it
        ways = [way for way in ways if way.plain or len(way.pieces) >= len(ways[0].pieces)]
    return ways, loose


def _named(
    frame: list[Contour],
    others: list[Contour],
    board: shapely.Polygon | None,
    tolerances: Tolerances,
) -> Iterator[Reading]:
    """The frame is on a layer of its own. The edge of its `board` may be on that or another."""
    around = [
        root for root in others if any(root.polygon.contains_properly(f.polygon) for f in frame)
    ]
    others = [o for root in others for o in (root.inside if root in around else [root])]

    def framed(openings: list[Contour], boards: list[shapely.Polygon], doubt: float) -> Reading:
        shapes = _openings(openings, tolerances)
        area = sum(shape.area for shape in shapes)
        boards = [edge for edge in boards if area > OPEN * edge.area]  # or it is a whole sheet
        rim = shapely.difference(shapely.union_all(boards), shapely.union_all(shapes))
        bases = [base for edge in boards if (base := base_of(edge, others))]
        holes = [
            o
            for o in others
            if rim.contains(o.polygon) and is_round(o.polygon) and is_small(o.polygon, area)
        ]
        pieces = _material([o for o in others if o not in bases and o not in holes])
        reading = Reading(shapes, pieces, doubt, plain=True)
        reading = reading.leaving(len(holes), "hole", "in the board")
        reading = reading.leaving(len(bases), "base", "for the tray")
        return reading if board else _without_fixings(reading)

    boards = [root.polygon for root in around] + ([board] if board else [])
    if not board and len(frame) == 1 and frame[0].inside:
        yield framed(frame[0].inside, [*boards, frame[0].polygon], 0.0)
    yield framed(frame, boards, SLIGHT)


def _on_any_sheet(roots: list[Contour], tolerances: Tolerances, doubt: float) -> Iterator[Reading]:
    """One outline around all the rest may be no more than the edge of the material or the page."""
    whole = _unnamed(roots, tolerances, doubt)
    if len(roots) == 1 and _may_be_sheet(roots[0]):
        yield from _on_any_sheet(roots[0].inside, tolerances, doubt + SLIGHT)
        whole = (r for r in whole if r.frame or len(roots[0].inside) <= FEW_OPENINGS)
    yield from whole
    board = max(roots, key=lambda root: root.polygon.area * _cover(root))
    others = [root for root in roots if root is not board]
    if _cover(board) > OPEN and (base := base_of(board.polygon, others)):
        ways = _on_any_sheet([root for root in roots if root is not base], tolerances, doubt)
        yield from (way.leaving(1, "base", "for the tray") for way in ways if way.frame)


def _unnamed(roots: list[Contour], tolerances: Tolerances, doubt: float) -> Iterator[Reading]:
    pieces = _material(roots)
    yield Reading([], pieces, doubt)
    largest = max(roots, key=lambda root: root.polygon.area)
    beside = _material([root for root in roots if root is not largest])

    def framed(openings: list[Contour], doubt: float, plain: bool) -> Iterator[Reading]:
        within = _material([inner for opening in openings for inner in opening.inside])
        # An island and a piece lying in the opening balance the areas equally well.
        if within and not any(map(_is_full, openings)):
            sparse = len(within) <= FEW_OPENINGS and max(map(_cover, openings)) < ISLANDS
            alone = sparse and not beside
            clear = all(_has_holes(opening) or not opening.inside for opening in openings)
            islands = doubt + (0 if alone and clear else MUCH)
            yield _without_fixings(Reading(_openings(openings, tolerances), beside, islands, plain))
        bare = [opening.polygon for opening in openings]
        yield _without_fixings(Reading(bare, within + beside, doubt + SLIGHT / 2, plain))

    holed = _has_holes(largest)
    widest = max((inner.polygon.area for inner in largest.inside), default=0)
    openings = sum(not is_small(inner.polygon, widest) for inner in largest.inside)
    board = holed and openings <= FEW_OPENINGS and _cover(largest) > OPEN
    if holed:
        yield from framed(largest.inside, doubt + (0 if board else MUCH), board)
    # Or it is an opening, drawn without its board.
    if _is_full(largest) or (largest.inside and not holed):
        yield from framed([largest], doubt, True)
    elif largest.inside or len(beside) != 1:
        yield from framed([largest], doubt + SOME + (MUCH if board else SOME), False)
    if len(roots) > 1:
        yield Reading(_openings(roots, tolerances), [], doubt + MUCH + SLIGHT * len(roots))
        yield from _assembled(pieces, tolerances, doubt + SLIGHT)


def _assembled(pieces: list[Part], tolerances: Tolerances, doubt: float) -> Iterator[Reading]:
    """Pieces that lie against one another, with no frame drawn: their union is the frame."""
    solid = np.array([polygon for _, polygon in pieces])
    polygons = shapely.polygons(shapely.get_exterior_ring(solid))  # a knob hole is no island
    seam = SEAM * math.sqrt(np.median(shapely.area(polygons)))
    first, second = near_pairs(solid, solid, seam)
    touching = np.isin(np.arange(len(polygons)), first[first != second])
    area = shapely.area(polygons[touching]).sum()
    if area < TOUCHING * shapely.area(polygons).sum():
        return
    joined = list(polygons[touching])
    kept = touching | [not is_fixing(polygon, area, joined) for polygon in polygons]
    corners = shapely.points(shapely.get_coordinates(polygons))
    near_pairs(corners, corners, seam)  # for its limits: crowded corners make seams quadratic
    frame = [
        straightened(part, tolerances.fine) for part in without_seams(list(polygons[kept]), seam)
    ]
    reading = Reading(
        frame, [piece for piece, keep in zip(pieces, kept, strict=True) if keep], doubt
    )
    yield reading.leaving(int((~kept).sum()), "hole", "in the board")


def _without_fixings(reading: Reading) -> Reading:
    pieces = [polygon for _, polygon in reading.pieces]
    widest = max((opening.area for opening in reading.frame), default=0)
    frame = [opening for opening in reading.frame if not is_fixing(opening, widest, pieces)]
    holes = len(reading.frame) - len(frame)
    return replace(reading, frame=frame).leaving(holes, "hole", "in the board")


def _without_scraps(reading: Reading) -> Reading:
    """What lies loose in a small hole of a piece is no piece: it is the middle of a 0 or an A."""
    holes = [
        hole
        for _, piece in reading.pieces
        for hole in map(shapely.Polygon, piece.interiors)
        if is_small(hole, piece.area)
    ]
    polygons = [polygon for _, polygon in reading.pieces]
    pairs = shapely.STRtree(polygons).query(np.array(holes, object), "contains").T
    scraps = {inner for hole, inner in pairs if polygons[inner].area < FULL * holes[hole].area}
    pieces = [piece for index, piece in enumerate(reading.pieces) if index not in scraps]
    return replace(reading, pieces=pieces).leaving(len(scraps), "scrap", "in the holes of pieces")


def _cover(outline: Contour) -> float:
    return sum(inner.polygon.area for inner in outline.inside) / outline.polygon.area


def _is_full(outline: Contour) -> bool:
    return len(outline.inside) > 1 and _cover(outline) > FULL


def _holed(outline: Contour) -> shapely.Polygon:
    holes = [inner.polygon.exterior for inner in outline.inside]
    return shapely.Polygon(outline.polygon.exterior, holes)


def _has_holes(outline: Contour) -> bool:
    """Whether what lies inside could be holes: clear of the edge, and of each other."""
    crowded = _is_full(outline) and len(outline.inside) > FEW_OPENINGS
    return bool(outline.inside) and not crowded and _holed(outline).is_valid


def _may_be_sheet(outline: Contour) -> bool:
    if not outline.inside or _is_full(outline):
        return False
    return all(outline.polygon.contains_properly(inner.polygon) for inner in outline.inside)


def _material(roots: Sequence[Contour]) -> list[Part]:
    """The solid parts: an outline less its holes, and whatever lies in those holes."""
    parts: list[Part] = []
    for root in roots:
        if not root.inside or (_has_holes(root) and not _is_full(root)):
            parts.append((root.name, _holed(root)))
            parts += _material([part for hole in root.inside for part in hole.inside])
        else:
            parts += _material(root.inside)
    return parts


def _openings(roots: Sequence[Contour], tolerances: Tolerances) -> list[shapely.Polygon]:
    """Each outline less its islands, and the openings in those islands."""
    shapes = []
    for root in roots:
        if _is_full(root):  # loose lines part it into faces, of which the lesser are islands
            shapes += _openings([max(root.inside, key=lambda face: face.polygon.area)], tolerances)
        else:
            shapes += without(root.polygon, root.inside, tolerances)
            shapes += _openings(
                [pond for island in root.inside for pond in island.inside], tolerances
            )
    return shapes
