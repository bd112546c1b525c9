"""The ways to read a drawing's outlines as a frame, pieces and holes.

Nesting alone cannot tell: a ring may be a board with its opening, or a piece with a hole. So a
drawing offers every reading that its nesting allows, each with a doubt.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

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
from polypuzzle.formats.drawing.strokes import Stroke, parted
from polypuzzle.formats.drawing.tray import base_of, is_fixing, is_round, is_small
from polypuzzle.geometry import straightened, without_seams
from polypuzzle.model import InputError

# A choice of readings costs their doubt plus the mismatch, |log(frame area / piece area)|.
NO_FRAME = 0.5  # in place of the mismatch
NO_PIECES = 0.25  # likewise
PLAIN_FRAME = 0.45  # the most that mismatch counts against a frame that is plainly one
ROOMY = 0.2  # the most that room to spare counts, in a packing
SLIGHT, SOME, MUCH = 0.02, 0.1, 0.3  # doubts
FULL = 0.85  # the share of an outline that pieces must cover to be lying assembled in it
OPEN = 0.25  # the share of a board that its openings take, at least
FEW_OPENINGS = 4  # more outlines than this in one rectangle are likely pieces on a sheet
SEAM = 0.02  # of a piece's side: as wide as the kerf between assembled pieces may be
ISLANDS = 0.4  # the share of an opening that its islands take, at most
ROUNDING = 1e-6  # of an outline's area: less is left between lines that coincide
TOUCHING = 0.7  # of the area of all pieces, which must touch others for them to be assembled

# A drawing is of a puzzle; or is to be packed, into a frame that it may hold; or holds parts alone.
Aim = Literal["puzzle", "packing", "parts"]
Part = tuple[str, shapely.Polygon]  # a piece's name, which may be empty, and its shape


@dataclass(frozen=True)
class Reading:
    frame: Sequence[shapely.Polygon]
    pieces: Sequence[Part]
    doubt: float = 0.0
    plain: bool = False  # whether the frame is evident even if pieces are missing
    left_out: tuple[str, ...] = ()  # in words
    beam: float = 0.0  # that its lines were moved aside for
    taken: tuple[str, ...] = ()  # what was taken for what, in words
    marks: Sequence[Stroke] = ()  # to be engraved
    slits: Sequence[Stroke] = ()  # cuts that may enclose nothing

    @cached_property
    def areas(self) -> np.ndarray:
        return np.array([sum(p.area for p in self.frame), sum(p.area for _, p in self.pieces)])

    def leaving(self, count: int, noun: str, what: str) -> "Reading":
        """This reading, which says that it leaves out so many things, if any."""
        return replace(self, left_out=(*self.left_out, *_counted(count, noun, what)))

    def taking(self, count: int, noun: str, what: str) -> "Reading":
        """Likewise, for things that are kept, but may be meant otherwise."""
        return replace(self, taken=(*self.taken, *_counted(count, noun, what)))


def _counted(count: int, noun: str, what: str) -> list[str]:
    plural = "es" if noun.endswith("ch") else "s"
    return [f"{count:,} {noun}{plural * (count > 1)} {what}"] if count else []


def cost(
    choice: Sequence[Reading], weights: Sequence[np.ndarray] | None = None, packing: bool = False
) -> float:
    """`weights` scale each reading's areas of frame and pieces."""
    frame, pieces = np.multiply([reading.areas for reading in choice], weights or 1).sum(axis=0)
    mismatch = NO_FRAME if not frame else abs(math.log(frame / pieces)) if pieces else NO_PIECES
    if packing and frame and not pieces:
        mismatch = NO_FRAME + MUCH
    elif packing and frame > pieces and not any(r.plain and r.frame for r in choice):
        mismatch = min(mismatch, ROOMY + mismatch / 1000)
    elif any(reading.plain for reading in choice):
        mismatch = min(mismatch, PLAIN_FRAME + mismatch / 1000)
    return mismatch + sum(reading.doubt for reading in choice)


def readings(cuts: Sequence[Stroke], aim: Aim = "puzzle") -> list[Reading]:
    """The ways to read `cuts`. Unless they name their frame, the first has pieces only."""
    try:
        found, loose = _all(cuts, aim) if cuts else ([], 0)
    except shapely.errors.GEOSException:
        raise InputError("the lines are too tangled to be told apart. Simplify them") from None
    if not any(reading.frame or reading.pieces for reading in found):
        raise InputError("the drawing has no closed outline. Draw the frame and pieces as paths")
    found = [_without_scraps(reading, aim) for reading in found]
    if aim == "puzzle" and not any(stroke.pen.role == "holes" for stroke in cuts):
        found = [*map(_with_holes_said, found)]
    beam = max(stroke.pen.beam for stroke in cuts)
    return [replace(r, beam=beam).leaving(loose, "line", "enclosing nothing") for r in found]


def _all(cuts: Sequence[Stroke], aim: Aim) -> tuple[list[Reading], int]:
    """The readings, and how many lines enclose nothing."""
    tolerances, roles = Tolerances(cuts), {stroke.pen.role for stroke in cuts}
    if "offcut" in roles:
        sheet, parts = parted(cuts, lambda stroke: stroke.pen.role == "offcut")
        (walls_found, loose), (others, more) = (
            outlines(each, tolerances) for each in (sheet, parts)
        )
        room = _openings(nest(walls_found), tolerances)
        return [Reading(room, _material(nest(others), are_parts=True), plain=True)], loose + more
    if "frame" in roles and len(roles) > 1:
        walls = [stroke for stroke in cuts if stroke.pen.role == "frame"]
        rest = [stroke for stroke in cuts if stroke.pen.role in ("", "holes", "pieces")]
        frame, loose = outlines(walls, tolerances)
        others, more = outlines(rest, tolerances, walls) if rest else ([], 0)
        others = without_doubles(others, frame)
        board = [stroke.points for stroke in cuts if stroke.pen.role == "board"]
        edge = shapely.MultiPoint(np.vstack(board)).convex_hull if board else None
        return list(_named(nest(frame), nest(others), edge, tolerances)), loose + more
    found, loose = outlines(cuts, tolerances)
    if not (roots := nest(found)):
        return [], loose
    if aim == "parts":
        slits = [stroke for stroke in cuts if not stroke.closed] if loose else []
        return [Reading([], _material(roots, are_parts=True), plain=True, slits=slits)], 0
    ways = list(_on_any_sheet(roots, tolerances, 0.0, is_said=aim == "packing"))
    if aim == "packing":
        ways = [
            *(_with_board_said(way, roots) for way in ways),
            *_sheet_and_parts(roots, tolerances),
        ]
    if roles - {"holes"} == {"pieces"}:  # the largest is a piece too, unless the rest lie in it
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


def _with_board_said(reading: Reading, roots: list[Contour]) -> Reading:
    """With no parts beside it, nothing tells a tray's board from an offcut with holes."""
    is_inside = all(roots[0].polygon.contains_properly(opening) for opening in reading.frame)
    count = len(reading.frame) * (len(roots) == 1 and is_inside and not reading.pieces)
    advice = 'if it is an offcut with holes, name its layer or group "offcut"'
    return reading.taking(count, "inner outline", f"as the room to fill ({advice})")


def _sheet_and_parts(roots: list[Contour], tolerances: Tolerances) -> Iterator[Reading]:
    """The largest outline is a sheet, with its parts beside it or on it, or with holes left."""
    sheet = max(roots, key=lambda root: root.polygon.area)
    beside = [root for root in roots if root is not sheet]
    is_board = len(sheet.inside) == 1 and _cover(sheet) > OPEN
    if bool(beside) != bool(sheet.inside) and not (is_board or _is_full(sheet)):
        parts = _material(beside or sheet.inside, are_parts=True)
        reading = Reading([sheet.polygon], parts, SOME)
        if reading.areas[0] > reading.areas[1]:
            yield reading.taking(1, "outline", "as the sheet, since it is the largest")
    if not beside and len(sheet.inside) > FEW_OPENINGS and _cover(sheet) < ISLANDS:
        offcut = Reading(_openings(roots, tolerances), [], SOME + SLIGHT)
        yield offcut.taking(len(sheet.inside), "outline", "as holes in the sheet")


def _on_any_sheet(
    roots: list[Contour], tolerances: Tolerances, doubt: float, is_said: bool = False
) -> Iterator[Reading]:
    """One outline around all the rest may be no more than the edge of the material or the page."""
    whole = _unnamed(roots, tolerances, doubt)
    if len(roots) == 1 and _may_be_sheet(roots[0]):
        ways = _on_any_sheet(roots[0].inside, tolerances, doubt + (SOME if is_said else SLIGHT))
        yield from (way.leaving(is_said, "outline", "around all the others") for way in ways)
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
    hollow = sum(root.polygon.area for root in roots if _cover(root) > OPEN)
    if holed and FEW_OPENINGS * largest.polygon.area > hollow:  # or it is one of many such pieces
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


def _without_scraps(reading: Reading, aim: Aim) -> Reading:
    """The little that lies loose in a hole of a piece is no piece, but the middle of a 0 or an A.

    Small parts are nested in the holes of others, so there the hole must be small too.
    """
    polygons = np.array([polygon for _, polygon in reading.pieces], object)
    tree, scraps = shapely.STRtree(polygons), set[int]()
    for piece in polygons:
        for hole in map(shapely.Polygon, piece.interiors):
            inner = tree.query(hole, "contains")
            loose = shapely.multipolygons(polygons[inner]) if len(inner) else hole
            if is_small(loose if aim == "puzzle" else hole, piece.area):
                scraps.update(n for n in inner if polygons[n].area < FULL * hole.area)
    pieces = [piece for index, piece in enumerate(reading.pieces) if index not in scraps]
    return replace(reading, pieces=pieces).leaving(len(scraps), "scrap", "in the holes of pieces")


def _with_holes_said(reading: Reading) -> Reading:
    """Nothing tells a hole in a piece from engraving, or from a piece that it surrounds."""
    pieces = [polygon for _, polygon in reading.pieces]
    holes = [
        hole
        for piece in pieces
        for hole in map(shapely.Polygon, piece.interiors)
        if not (is_round(hole) and is_small(hole, piece.area))
    ]
    filled = (
        shapely.STRtree(pieces).query(shapely.point_on_surface(holes), "within")[0] if holes else ()
    )
    what = "inside a piece as a hole, and not as an enclave or as engraving (give that a colour)"
    return reading.taking(len(holes) - len(set(filled)), "outline", what)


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


def _material(roots: Sequence[Contour], are_parts: bool = False) -> list[Part]:
    """The solid parts: an outline less its holes, and whatever lies in those holes.

    If the outlines `are_parts`, only one that is cut up into others is none itself.
    """
    parts: list[Part] = []
    for root in roots:
        holed = _holed(root) if root.inside else root.polygon
        if holed.is_valid and (are_parts or not _is_full(root)):
            parts.append((root.name, holed))
        elif are_parts and not _is_full(root):  # its holes touch its edge, or each other
            rest = root.polygon - shapely.union_all([hole.polygon for hole in root.inside])
            solid = (p for p in shapely.get_parts(rest) if p.area > ROUNDING * root.polygon.area)
            parts += [(root.name, part) for part in solid]
        else:
            parts += _material(root.inside, are_parts)
            continue
        parts += _material([part for hole in root.inside for part in hole.inside], are_parts)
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
