"""Figures with curved edges, measured again as curves.

Until here every outline is a polygon, with short chords where it is curved. Those are mended
(`mending`), followed in the picture (`tracing`) and smoothed (`fairing`), and the print along them
is sampled (`edge_print`).
"""

from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.picture.figures import Figure
from polypuzzle.vision.picture.polygons import Outline
from polypuzzle.vision.picture.sorting import Findings
from polypuzzle.vision.rings import (
    Array,
    edge_lengths,
    following,
    preceding,
    shrunk,
    signed_area,
    turns,
)

GENTLE = 0.8  # radians; chords of a curve turn less than this
SAGITTA = 2.0  # pixels of the working copy; a curve would have been given more chords than that
BENDS = 8  # gentle corners between others, from which an outline is curved
BENDS_IN_SET = 5  # the same for the median piece, from which all are
DETAIL = 250  # pixels across a piece; twice as many show nothing more but its fibres
REACH = (2.0, 0.02)  # how far an edge is sought from its chords: in pixels, and of a piece's size
LAST_REACH = 1.5  # pixels, for the second look
SLACK = (0.12, 0.0007)  # between a curve and its stored edges: in pixels, and of a piece's size
LONGEST = 20_000  # pixels round a ring; OpenCV samples no more at once


def with_curves(found: Findings, pixels: Array, factor: int) -> Findings:
    """`found`, which was measured in a copy of `pixels` shrunk by `factor`, with true curves."""
    counts = [_bends(piece.outline, factor) for piece in found.pieces]
    in_set = bool(counts) and np.median(counts) >= BENDS_IN_SET
    rings = [ring for piece in found.pieces for ring in (piece.outline, *piece.holes)]
    curved = [ring for ring in rings if in_set or _bends(ring, factor) >= BENDS]
    curved += [ring for f in found.frames for ring in f.holes if _bends(ring, factor) >= BENDS]
    curved = [ring for ring in curved if edge_lengths(ring.corners).sum() < LONGEST]
    if not curved:
        return found

    from polypuzzle.vision.picture.curves.edge_print import edge_prints

    size = float(np.median([ring.area for ring in curved])) ** 0.5
    factor = int(np.clip(size // DETAIL, 1, factor))
    pixels = shrunk(pixels, factor)
    rough = [ring.corners / factor - 0.5 for ring in curved]
    fine = _retraced(pixels, rough, min(size / factor, 2 * DETAIL))
    outlines = {
        old: Outline.through((ring + 0.5) * factor) for old, ring in zip(curved, fine, strict=True)
    }

    def renewed(figure: Figure) -> Figure:
        outline, *holes = (outlines.get(ring, ring) for ring in (figure.outline, *figure.holes))
        return replace(figure, outline=outline, holes=tuple(holes))

    pieces = list(map(renewed, found.pieces))
    prints = edge_prints(pixels, [piece.outline.corners / factor - 0.5 for piece in pieces])
    pieces = [replace(piece, edge_print=seen) for piece, seen in zip(pieces, prints, strict=True)]
    return replace(found, pieces=pieces, frames=list(map(renewed, found.frames)))


def _bends(outline: Outline, factor: int) -> int:
    """How many of its corners look like points of a curve."""
    lengths, angles = edge_lengths(outline.corners) / factor, abs(turns(outline.corners))
    gentle = (angles < GENTLE) & (np.minimum(lengths, preceding(lengths)) * angles / 8 < SAGITTA)
    return int((gentle & following(gentle) & preceding(gentle)).sum())


def _retraced(pixels: Array, rough: list[Array], size: float) -> list[Array]:
    """A ring that comes out tangled, as a sliver may, stays as it was."""
    from polypuzzle.vision.picture.curves.fairing import faired
    from polypuzzle.vision.picture.curves.tracing import traced

    first = traced(pixels, rough, max(REACH[0], REACH[1] * size))
    second = traced(pixels, [path for path, _ in first], LAST_REACH)
    rings = []
    for old, (path, strength) in zip(rough, second, strict=True):
        weights = (strength / (np.median(strength) + 1e-9)).clip(1e-3, 1)
        ring = faired(path, weights, size, max(SLACK[0], SLACK[1] * size))
        is_sound = len(ring) > 2 and shapely.is_valid(shapely.Polygon(ring))
        rings.append(ring if is_sound and signed_area(ring) * signed_area(old) > 0 else old)
    return rings
