"""Giving each piece the engraving, the slits and the text that lie on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import chains, near_pairs
from polypuzzle.formats.drawing.pens import BLUE
from polypuzzle.formats.drawing.readings import Reading
from polypuzzle.formats.drawing.strokes import CAP_HEIGHT, Stroke, fineness
from polypuzzle.geometry import uncrossed
from polypuzzle.model import HEX_COLOUR, Mark, MarkKind, Ring

ON_EDGE = 10  # times the fineness: a line so near a piece's edge only retraces it
LETTER = 0.5  # ems: about the width of a letter
_MIDDLES = {"start": 0.5, "middle": 0.0, "end": -0.5}  # from a text's origin, in its lengths


def marks_of_pieces(
    reading: Reading, texts: Sequence[Stroke]
) -> tuple[list[tuple[Mark, ...]], int, int]:
    """Each piece's marks, and how many lines and how many texts lie on no piece."""
    pieces = np.array([polygon for _, polygon in reading.pieces], object)
    strokes = [*reading.marks, *reading.slits]
    lines = defaultdict[tuple[int, str, MarkKind], list[Ring]](list)
    found = set[int]()
    if strokes and len(pieces):
        near = ON_EDGE * fineness([Stroke(shapely.get_coordinates(pieces))])
        edge = cache(lambda piece: _prepared(pieces[piece].boundary.buffer(near, quad_segs=2)))
        drawn = np.array([_drawn(stroke) for stroke in strokes])
        for index, piece in near_pairs(drawn, pieces, near).T.tolist():
            pen, is_slit = strokes[index].pen, index >= len(reading.marks)
            kind: MarkKind = "slit" if is_slit else "fill" if _is_fill(strokes[index]) else "line"
            found.add(index)
            for line in _on(_prepared(pieces[piece]), edge(piece), drawn[index]):
                lines[piece, BLUE if is_slit else _colour(pen.colour), kind].append(_ring(line))
    marks: list[list[Mark]] = [[] for _ in pieces]
    for (piece, colour, kind), rings in lines.items():
        marks[piece].append(Mark(tuple(rings), colour, kind))
    tree, strays = shapely.STRtree(pieces), 0
    for text in texts:
        owners = [n for spot in _spots(text) for n in tree.query(spot, "within").tolist()]
        strays += not owners
        for piece in owners[:1]:
            mark = Mark((_ring(text.points),), _colour(text.pen.colour), "fill", text.text)
            marks[piece].append(mark)
    return list(map(tuple, marks)), len(strokes) - len(found), strays


def _is_fill(stroke: Stroke) -> bool:
    return stroke.pen.filled and stroke.closed and len(stroke.points) > 3


def _drawn(stroke: Stroke) -> shapely.Geometry:
    if _is_fill(stroke):
        return uncrossed(shapely.Polygon(stroke.points))
    return shapely.LineString(stroke.points)


def _on(
    piece: shapely.Polygon, edge: shapely.Geometry, drawn: shapely.Geometry
) -> Iterator[np.ndarray]:
    """The part of a line or a fill that is on a piece, and does not merely retrace its `edge`."""
    is_line = isinstance(drawn, shapely.LineString)
    if edge.covers(drawn if is_line else drawn.boundary):
        return
    parts = shapely.get_parts(drawn if piece.covers(drawn) else drawn & piece)
    if not is_line:
        yield from map(shapely.get_coordinates, shapely.get_rings(parts))
    elif not edge.intersects(drawn):
        yield from map(shapely.get_coordinates, parts)
    else:
        points, owners = shapely.get_coordinates(parts, return_index=True)
        segments = np.stack([points[:-1], points[1:]], axis=1)[owners[:-1] == owners[1:]]
        if len(segments := segments[~shapely.covers(edge, shapely.linestrings(segments))]):
            yield from map(shapely.get_coordinates, chains(segments))


def _spots(text: Stroke) -> np.ndarray:
    """About where the middle of a text is, and then where its letters are at the origin."""
    assert text.text
    origin, (along, down) = text.points[0], text.points[1:] - text.points[0]
    steps = _MIDDLES[text.text.anchor] * LETTER * np.array([[len(text.text.words)], [1]])
    return shapely.points(origin + steps * along - CAP_HEIGHT / 2 * down)


def _prepared(shape: shapely.Geometry) -> shapely.Geometry:
    shapely.prepare(shape)
    return shape


def _colour(colour: str) -> str:
    """A gradient or a pattern has no colour of its own."""
    return colour if HEX_COLOUR.fullmatch(colour) else BLUE


def _ring(points: np.ndarray) -> Ring:
    return tuple(map(tuple, points.tolist()))
