"""Figures with curved edges, measured again as curves.

Until here every outline is a polygon, with short chords where it is curved. Those are mended
(`mending`), followed in the picture (`tracing`), rid of a scanner's shadow (`shadows`) and smoothed
(`fairing`). Then the print along them is sampled (`edge_print`).
"""

from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.picture.crumbs import is_jigsaw
from polypuzzle.vision.picture.curves.edge_print import edge_prints
from polypuzzle.vision.picture.curves.mending import mended
from polypuzzle.vision.picture.curves.shadows import shadow_widths, tint_against, without_shadow
from polypuzzle.vision.picture.curves.tracing import contrast_with, traced
from polypuzzle.vision.picture.figures import Figure
from polypuzzle.vision.picture.polygons import Outline, bends
from polypuzzle.vision.picture.sorting import Findings
from polypuzzle.vision.rings import (
    Array,
    edge_lengths,
    outward,
    sample_across,
    shrunk,
    signed_area,
    simplified,
)

BENDS = 8  # gentle corners between others, from which an outline is curved
BENDS_IN_SET = 5  # the same for the median piece, from which all are
DETAIL = 250  # pixels across a piece; twice as many show nothing more but its fibres
REACH = (2.0, 0.02)  # how far an edge is sought from its chords: in pixels, and of a piece's size
CLEAR = 0.05  # of a piece's size: how far outside it the background is sampled
LAST_REACH = 2.0  # pixels, for the second look
SLACK = (0.12, 0.0007)  # between a curve and its stored edges: in pixels, and of a piece's size
LONGEST = 20_000  # pixels round a ring; OpenCV samples no more at once


def with_curves(found: Findings, pixels: Array, factor: int) -> Findings:
    """`found`, which was measured in a copy of `pixels` shrunk by `factor`, with true curves."""
    counts = [bends(piece.outline.corners / factor) for piece in found.pieces]
    in_set = bool(counts) and np.median(counts) >= BENDS_IN_SET
    rings = [p.outline for p in found.pieces] + [hole for p in found.pieces for hole in p.holes]
    curved = [ring for ring in rings if in_set or bends(ring.corners / factor) >= BENDS]
    curved += [
        ring for f in found.frames for ring in f.holes if bends(ring.corners / factor) >= BENDS
    ]
    curved = [ring for ring in curved if edge_lengths(ring.corners).sum() < LONGEST]
    if not curved:
        return found

    size = float(np.median([ring.area for ring in curved])) ** 0.5
    factor = int(np.clip(size // DETAIL, 1, factor))
    pixels = shrunk(pixels, factor)
    rough = [ring.corners / factor - 0.5 for ring in curved]
    if is_jigsaw(found.pieces) and in_set:
        count = len(found.pieces)
        rough[:count] = mended(rough[:count], size / factor)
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


def _retraced(pixels: Array, rough: list[Array], size: float) -> list[Array]:
    """A ring that comes out with no area, as a sliver may, stays as it was."""
    from polypuzzle.vision.picture.curves.fairing import faired

    around = [sample_across(pixels, r, outward(r), np.array([CLEAR * size])) for r in rough]
    background = np.median(np.concatenate(around), axis=(0, 1))
    contrast = contrast_with(background)
    first = traced(pixels, rough, max(REACH[0], REACH[1] * size), contrast)
    paths = [path for path, _ in first]
    if (widths := shadow_widths(pixels, paths, background, size)) is not None:
        paths = [without_shadow(path, widths) if signed_area(path) > 0 else path for path in paths]
        contrast = tint_against(background)
    rings = []
    for old, (path, strength) in zip(
        rough, traced(pixels, paths, LAST_REACH, contrast), strict=True
    ):
        weights = (strength / (np.median(strength) + 1e-9)).clip(1e-2, 1)
        slack = max(SLACK[0], SLACK[1] * size)
        ring = _untangled(faired(path, weights, size, slack))
        rings.append(ring if signed_area(ring) * signed_area(old) > 0 else simplified(old, slack))
    return rings


def _untangled(ring: Array) -> Array:
    """Without the small loop that a fibre may leave in it."""
    if len(ring) < 3 or shapely.is_valid(polygon := shapely.Polygon(ring)):
        return ring
    parts = shapely.get_parts(shapely.make_valid(polygon, method="structure", keep_collapsed=False))
    main = shapely.orient_polygons(max(parts, key=shapely.area), exterior_cw=signed_area(ring) < 0)
    return shapely.get_coordinates(main.exterior)[:-1]
