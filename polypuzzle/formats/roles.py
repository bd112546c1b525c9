"""Which outlines of a drawing are the frame, which are pieces, and which are holes.

Nesting alone cannot tell: a ring may be a board with its opening, or a piece with a hole. So each
drawing offers the readings that its nesting allows, and those are chosen under which the pieces
best fill the frame.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import shapely

from polypuzzle.files import blame
from polypuzzle.formats.network import near_pairs
from polypuzzle.formats.outlines import Gauge, Outline, nest, outlines, without_doubles
from polypuzzle.formats.strokes import Drawing
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.geometry import straightened
from polypuzzle.model import InputError, Piece, Puzzle, Shape

# A choice costs the doubt of its readings plus the mismatch, |log(frame area / piece area)|.
NO_FRAME = 0.5  # in place of the mismatch
NO_PIECES = 0.25  # likewise
PLAIN_FRAME = 0.45  # the most that mismatch counts against a frame that is plainly one
SLIGHT, SOME, MUCH = 0.02, 0.1, 0.3  # doubts
STARTS = 20  # first choices that are improved on; enough for all that a few files offer
FULL = 0.85  # the share of an outline that pieces must cover to be lying assembled in it
FEW_OPENINGS = 4  # more outlines than this in one rectangle are likely pieces on a sheet

Part = tuple[str, shapely.Polygon]  # a piece's name, which may be empty, and its shape


@dataclass(frozen=True)
class Reading:
    frame: Sequence[shapely.Polygon]
    pieces: Sequence[Part]
    doubt: float = 0.0
    plain: bool = False  # whether the frame is evident even if pieces are missing

    @cached_property
    def areas(self) -> np.ndarray:
        return np.array([sum(p.area for p in self.frame), sum(p.area for _, p in self.pieces)])

    def puzzle(self, unit: str | None) -> Puzzle:
        names = [name for name, _ in self.pieces]
        if not all(names) or len(set(names)) < len(names):
            names = [str(n + 1) for n in range(len(names))]
        shapes = (Shape.of(polygon) for _, polygon in self.pieces)
        return Puzzle(tuple(map(Shape.of, self.frame)), tuple(map(Piece, names, shapes)), unit=unit)


def interpret(
    names: Sequence[str],
    contents: Sequence[Puzzle | Drawing],
    wanted: Sequence[tuple[bool, bool]],
    frame_named: bool,
) -> list[Puzzle]:
    """Each file's puzzle. `wanted` says whether its frame, and its pieces, will be used."""
    options, weights = [], []
    for name, content, (frame, pieces) in zip(names, contents, wanted, strict=True):
        if isinstance(content, Puzzle):
            openings = [opening.polygon for opening in content.frame]
            parts = [(piece.id, piece.shape.polygon) for piece in content.pieces]
            found = [Reading(openings, parts, plain=bool(openings))]
        else:
            with blame(name):
                found = _all_readings(content)
            if frame and frame_named:
                found = [reading for reading in found if reading.frame] or found
            if not pieces:  # its own pieces are not used, but still tell which is its frame
                found = [
                    replace(
                        r, doubt=r.doubt + bool(r.pieces) * (_cost([r], [np.ones(2)]) - r.doubt)
                    )
                    for r in found
                ]
        options.append(found)
        scale = MILLIMETRES.get(content.unit or "mm", 1.0)
        weights.append(np.array([frame, pieces]) * scale**2)
    puzzles = []
    for name, content, reading in zip(names, contents, _choose(options, weights), strict=True):
        with blame(name):
            puzzles.append(content if isinstance(content, Puzzle) else reading.puzzle(content.unit))
    return puzzles


def _all_readings(drawing: Drawing) -> list[Reading]:
    """The ways to read `drawing`. Unless it names its frame, the first has pieces only."""
    try:
        found = list(_readings(drawing)) if drawing.strokes else []
    except shapely.errors.GEOSException:
        raise InputError("the lines are too tangled to be told apart. Simplify them") from None
    if not any(reading.frame or reading.pieces for reading in found):
        raise InputError("the drawing has no closed outline. Draw the frame and pieces as paths")
    return found


def _cost(choice: Sequence[Reading], weights: Sequence[np.ndarray]) -> float:
    """`weights` scale each reading's areas of frame and pieces."""
    frame, pieces = np.multiply([reading.areas for reading in choice], weights).sum(axis=0)
    mismatch = NO_FRAME if not frame else abs(math.log(frame / pieces)) if pieces else NO_PIECES
    if any(reading.plain for reading in choice):
        mismatch = min(mismatch, PLAIN_FRAME + mismatch / 1000)
    return mismatch + sum(reading.doubt for reading in choice)


def _choose(options: Sequence[Sequence[Reading]], weights: Sequence[np.ndarray]) -> list[Reading]:
    """One of each file's `options`: the cheapest found by changing a file at a time."""
    cost = partial(_cost, weights=weights)

    def changes(choice: list[Reading]) -> Iterator[list[Reading]]:
        for n, readings in enumerate(options):
            yield from ([*choice[:n], reading, *choice[n + 1 :]] for reading in readings)

    def improved(choice: list[Reading]) -> list[Reading]:
        while cost(best := min(changes(choice), key=cost)) < cost(choice):
            choice = best
        return choice

    starts = sorted(changes([readings[0] for readings in options]), key=cost)
    return min(map(improved, starts[:STARTS]), key=cost)


def _readings(drawing: Drawing) -> Iterator[Reading]:
    gauge = Gauge(drawing.strokes)
    walls = [stroke for stroke in drawing.strokes if stroke.layer == "frame"]
    if 0 < len(walls) < len(drawing.strokes):
        rest = [stroke for stroke in drawing.strokes if stroke.layer in ("", "pieces")]
        frame = outlines(walls, gauge)
        pieces = without_doubles(outlines(rest, gauge, walls), frame) if rest else []
        boarded = any(stroke.layer == "board" for stroke in drawing.strokes)
        yield from _named(nest(frame), nest(pieces), boarded)
        return
    if roots := nest(outlines(drawing.strokes, gauge)):
        yield from _on_any_sheet(roots, gauge, 0.0)


def _on_any_sheet(roots: list[Outline], gauge: Gauge, doubt: float) -> Iterator[Reading]:
    """One outline around all the rest may be no more than the edge of the material or the page."""
    whole = _unnamed(roots, gauge, doubt)
    if len(roots) == 1 and _may_be_sheet(roots[0]):
        yield from _on_any_sheet(roots[0].inside, gauge, doubt + SLIGHT)
        whole = (r for r in whole if r.frame or len(roots[0].inside) <= FEW_OPENINGS)
    yield from whole


def _named(frame: list[Outline], others: list[Outline], boarded: bool) -> Iterator[Reading]:
    """The frame is on a layer of its own, perhaps with the edge of its board."""
    around = [
        root for root in others if any(root.polygon.contains_properly(f.polygon) for f in frame)
    ]
    pieces = _material([o for root in others for o in (root.inside if root in around else [root])])
    if not boarded and len(frame) == 1 and frame[0].inside:
        yield Reading(_shapes(frame[0].inside), pieces, plain=True)
    yield Reading(_shapes(frame), pieces, SLIGHT, plain=True)


def _unnamed(roots: list[Outline], gauge: Gauge, doubt: float) -> Iterator[Reading]:
    pieces = _material(roots)
    yield Reading([], pieces, doubt)
    largest = max(roots, key=lambda root: root.polygon.area)
    beside = _material([root for root in roots if root is not largest])

    def framed(openings: list[Outline], doubt: float, plain: bool) -> Iterator[Reading]:
        within = _material([inner for opening in openings for inner in opening.inside])
        # An island and a piece lying in the opening balance the areas equally well.
        if within and all(_has_holes(opening) or not opening.inside for opening in openings):
            alone = not beside and len(within) <= FEW_OPENINGS and max(map(_cover, openings)) < 0.4
            yield Reading(_shapes(openings), beside, doubt + (0 if alone else MUCH), plain)
        yield Reading(list(map(_opening, openings)), within + beside, doubt + SLIGHT / 2, plain)

    holed = _has_holes(largest)
    board = holed and len(largest.inside) <= FEW_OPENINGS and _cover(largest) > 0.25
    if holed:
        yield from framed(largest.inside, doubt + (0 if board else MUCH), board)
    # Or it is an opening, drawn without its board.
    if _is_full(largest) or (largest.inside and not holed):
        yield from framed([largest], doubt, True)
    elif largest.inside or len(beside) != 1:
        yield from framed([largest], doubt + SOME + (MUCH if board else SOME), False)
    if len(roots) > 1:
        yield Reading(_shapes(roots), [], doubt + MUCH + SLIGHT * len(roots))
        yield from _assembled(pieces, gauge, doubt + SLIGHT)


def _assembled(pieces: list[Part], gauge: Gauge, doubt: float) -> Iterator[Reading]:
    """Pieces that lie against one another, with no frame drawn: their union is the frame."""
    polygons = np.array([polygon for _, polygon in pieces])
    seam = 0.02 * math.sqrt(np.median(shapely.area(polygons)))  # as wide as a kerf may be
    first, second = near_pairs(polygons, polygons, seam)
    touching = polygons[np.unique(first[first != second])]
    if shapely.area(touching).sum() < 0.7 * shapely.area(polygons).sum():
        return
    corners = shapely.points(shapely.get_coordinates(polygons))
    near_pairs(
        corners, corners, seam
    )  # for its limits: closing seams is quadratic in crowded corners
    union = shapely.union_all(
        shapely.buffer(polygons, seam / 2, join_style="mitre", mitre_limit=50)
    )
    union = union.buffer(-seam / 2, join_style="mitre", mitre_limit=50)
    union = shapely.make_valid(union, method="structure", keep_collapsed=False)  # mitres may cross
    yield Reading(
        [straightened(part, gauge.fine) for part in shapely.get_parts(union)], pieces, doubt
    )


def _cover(outline: Outline) -> float:
    return sum(inner.polygon.area for inner in outline.inside) / outline.polygon.area


def _is_full(outline: Outline) -> bool:
    return len(outline.inside) > 1 and _cover(outline) > FULL


def _holed(outline: Outline) -> shapely.Polygon:
    holes = [inner.polygon.exterior for inner in outline.inside]
    return shapely.Polygon(outline.polygon.exterior, holes)


def _has_holes(outline: Outline) -> bool:
    """Whether what lies inside could be holes: clear of the edge, and of each other."""
    crowded = _is_full(outline) and len(outline.inside) > FEW_OPENINGS
    return bool(outline.inside) and not crowded and _holed(outline).is_valid


def _may_be_sheet(outline: Outline) -> bool:
    if not outline.inside or _is_full(outline):
        return False
    return all(outline.polygon.contains_properly(inner.polygon) for inner in outline.inside)


def _material(roots: Sequence[Outline]) -> list[Part]:
    """The solid parts: an outline less its holes, and whatever lies in those holes."""
    parts: list[Part] = []
    for root in roots:
        if not root.inside or (_has_holes(root) and not _is_full(root)):
            parts.append((root.name, _holed(root)))
            parts += _material([part for hole in root.inside for part in hole.inside])
        else:
            parts += _material(root.inside)
    return parts


def _shapes(roots: Sequence[Outline]) -> list[shapely.Polygon]:
    return [polygon for _, polygon in _material(roots)]


def _opening(outline: Outline) -> shapely.Polygon:
    """Where pieces lie assembled in an opening, their empty holes are its islands."""
    pieces = outline.inside if _is_full(outline) else []
    holes = [hole for piece in pieces if _has_holes(piece) for hole in piece.inside]
    return _holed(Outline(outline.polygon, inside=[hole for hole in holes if not hole.inside]))
