"""Figures with curved edges, measured again as curves.

Until here every outline is a polygon, with short chords where it is curved. Those are mended
(`mending`), followed in the picture (`tracing`), rid of a scanner's shadow (`shadows`) and smoothed
(`fairing`). Then the print along them is sampled (`edge_print`).
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.picture.crumbs import is_jigsaw
from polypuzzle.vision.picture.curves.edge_print import edge_prints
from polypuzzle.vision.picture.curves.mending import without_bites, without_kinks
from polypuzzle.vision.picture.curves.shadows import shadow_widths, tint_against, without_shadow
from polypuzzle.vision.picture.curves.tracing import FAINT, contrast_with, traced
from polypuzzle.vision.picture.figures import Figure
from polypuzzle.vision.picture.polygons import SLIGHT, Outline, bends
from polypuzzle.vision.picture.sorting import Findings
from polypuzzle.vision.rings import (
    Array,
    edge_lengths,
    outward,
    resampled,
    sample_across,
    shrunk,
    signed_area,
    simplified,
    smoothed,
    turns,
)

BENDS = 6  # slight corners between others, from which an outline may be curved
SLIGHT_IN_SET = 5  # slight corners of the median piece, from which all may be; polygons have 1 or 2
BOWED = 0.3  # pixels; a polygon's edges keep nearer to three quarters of its boundary
DETAIL = 250  # pixels across a piece; twice as many show nothing more but its fibres
REACH = (2.0, 0.02)  # how far an edge is sought from its chords: in pixels, and of a piece's size
CLEAR = 0.05  # of a piece's size: how far outside it the background is sampled
BARE = 0.15  # of the usual strength of a piece's edge; a weaker one is none
BRIEF = 0.3  # of a piece's size: the longest stretch with no edge that is cut short
LAST_REACH = 3.0  # pixels, for the second look
SLACK = (0.12, 0.0007)  # between a curve and its stored edges: in pixels, and of a piece's size
LONGEST = 20_000  # pixels round a ring; OpenCV samples no more at once


def with_curves(found: Findings, pixels: Array, factor: int) -> Findings:
    """`found`, which was measured in a copy of `pixels` shrunk by `factor`, with true curves."""
    rings = [p.outline for p in found.pieces] + [hole for p in found.pieces for hole in p.holes]
    in_set = _are_curved([piece.outline for piece in found.pieces], factor)
    curved = [ring for ring in rings if in_set or _is_curved(ring, factor)]
    curved += [ring for f in found.frames for ring in f.holes if _is_curved(ring, factor)]
    curved = [ring for ring in curved if edge_lengths(ring.corners).sum() < LONGEST]
    if not curved:
        return found

    size = float(np.median([ring.area for ring in curved])) ** 0.5
    factor = int(np.clip(size // DETAIL, 1, factor))
    pixels = shrunk(pixels, factor)
    rough = [ring.seen / factor - 0.5 for ring in curved]
    die_cut = len(found.pieces) if in_set and is_jigsaw(found.pieces) else 0
    fine = _retraced(pixels, rough, min(size / factor, 2 * DETAIL), die_cut)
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


def _is_curved(outline: Outline, factor: int) -> bool:
    return bends(outline.corners / factor) >= BENDS and _bow(outline) > BOWED * factor


def _are_curved(outlines: list[Outline], factor: int) -> bool:
    """Whether pieces are of a curved set, in which even one that looks like a polygon is none."""
    slight = [(abs(turns(outline.corners)) < SLIGHT).sum() for outline in outlines]
    if np.median(slight or [0]) < SLIGHT_IN_SET:
        return False
    return bool(np.median(list(map(_bow, outlines))) > BOWED * factor)


def _bow(outline: Outline) -> float:
    """How far the boundary strays from the polygon. There is no bound if that is only chords."""
    if outline.path is None:
        return math.inf
    points = shapely.points(resampled(outline.path, math.sqrt(outline.area) / 50))
    return float(np.percentile(shapely.distance(shapely.LinearRing(outline.corners), points), 75))


def _retraced(pixels: Array, rough: list[Array], size: float, die_cut: int) -> list[Array]:
    """The first `die_cut` rings are those of a jigsaw. One left with no area stays as it was."""
    from polypuzzle.vision.picture.curves.fairing import faired

    def mended(
        mend: Callable[[list[Array], float], list[Array]], rings: list[Array]
    ) -> list[Array]:
        return mend(rings[:die_cut], size) + rings[die_cut:] if die_cut else rings

    around = [sample_across(pixels, r, outward(r), np.array([CLEAR * size])) for r in rough]
    background = np.median(np.concatenate(around), axis=(0, 1))
    contrast, reach = contrast_with(background), max(REACH[0], REACH[1] * size)
    paths = mended(without_kinks, mended(without_bites, rough))
    paths = [_on_edges(*found, size) for found in traced(pixels, paths, reach, contrast)]
    if (widths := shadow_widths(pixels, paths, background, size)) is not None:
        paths = [without_shadow(path, widths) if signed_area(path) > 0 else path for path in paths]
        contrast = tint_against(background)
    paths = [path for path, _ in traced(pixels, paths, LAST_REACH, contrast)]
    rings, slack = [], max(SLACK[0], SLACK[1] * size)
    for old, path in zip(rough, mended(without_kinks, paths), strict=True):  # fluff has edges too
        ring = _untangled(faired(resampled(path, 1), size, slack))
        rings.append(ring if signed_area(ring) * signed_area(old) > 0 else simplified(old, slack))
    return rings


def _on_edges(path: Array, strength: Array, size: float) -> Array:
    """With a short cut wherever it briefly runs over bare background, as round a JPEG's noise."""
    bare = smoothed(strength, 2) < min(FAINT, BARE * np.median(strength))
    shift = int(bare.argmin())
    path, bare = np.roll(path, -shift, axis=0), np.roll(bare, -shift)
    stretch = np.cumsum(~bare)
    return path[~bare | (np.bincount(stretch)[stretch] > BRIEF * size)]


def _untangled(ring: Array) -> Array:
    """Without the small loop that a fibre may leave in it."""
    if len(ring) < 3 or shapely.is_valid(polygon := shapely.Polygon(ring)):
        return ring
    parts = shapely.get_parts(shapely.make_valid(polygon, method="structure", keep_collapsed=False))
    main = shapely.orient_polygons(max(parts, key=shapely.area), exterior_cw=signed_area(ring) < 0)
    return shapely.get_coordinates(main.exterior)[:-1]
