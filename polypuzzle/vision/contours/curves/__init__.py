"""Figures with curved edges, measured again as curves.

Until here every outline is a polygon, with short chords where it is curved. In `retracing`, those
are mended (`mending`), followed in the picture (`tracing`) and smoothed (`fairing`).
"""

import math
from dataclasses import replace
from statistics import median_low

import numpy as np
import shapely

from polypuzzle.vision import knobs
from polypuzzle.vision.contours.polygons import INTRICATE, SLIGHT, Outline, bends
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.importing import ONE_AT_A_TIME
from polypuzzle.vision.rings import Array, edge_lengths, resampled, shrunk, turns
from polypuzzle.vision.roles.die import is_jigsaw
from polypuzzle.vision.roles.sorting import SortedFigures

BENDS = 6  # slight corners between others, from which an outline may be curved
SLIGHT_IN_SET = 5  # slight corners of the median piece, from which all may be; polygons have 1 or 2
BOWED = 0.3  # pixels; a polygon's edges keep nearer to three quarters of its boundary
ROUGH, TORN = 8, (0.0075, 0.0045)  # corners; the bow for its size, if plain and if printed
DETAIL = 250  # pixels across a piece; twice as many show nothing more but its fibres
FEW_PARTS = 8  # among more outlines, the usual one is a single piece's
LONGEST = 20_000  # pixels round a ring; OpenCV samples no more at once
BOW_SAMPLES, BOW_PERCENTILE = 50, 75  # to a piece's width; the rest may be nicks and blunt tips


def with_curves(found: SortedFigures, pixels: Array, factor: int) -> SortedFigures:
    """`found`, which was measured in a copy of `pixels` shrunk by `factor`, with true curves."""
    rings = [p.outline for p in found.pieces] + [hole for p in found.pieces for hole in p.holes]
    in_set = _are_curved([piece.outline for piece in found.pieces], factor)
    in_set |= len(found.pieces) == 1 and _is_torn(found.pieces[0])
    if any(piece.assembled for piece in found.pieces):  # which is a jigsaw's, if it has knobs
        in_set |= bool(np.median([len(ring.corners) for ring in rings]) > INTRICATE)
    curved = [ring for ring in rings if in_set or _is_curved(ring, factor)]
    curved += [ring for f in found.frames for ring in f.holes if _is_curved(ring, factor)]
    curved = [ring for ring in curved if edge_lengths(ring.corners).sum() < LONGEST]
    if not curved:
        return found
    with ONE_AT_A_TIME:
        from polypuzzle.vision.contours.curves.retracing import retraced

    size = _piece_size(curved, factor)
    factor = int(np.clip(size // DETAIL, 1, factor))
    pixels = shrunk(pixels, factor)
    rough = [ring.seen / factor - 0.5 for ring in curved]
    die_cut = len(found.pieces) if in_set and is_jigsaw(found.pieces) else 0
    fine = retraced(
        pixels, rough, min(size / factor, 2 * DETAIL), die_cut, _show_their_sides(found.pieces)
    )
    outlines = {
        old: Outline.through((ring + 0.5) * factor) for old, ring in zip(curved, fine, strict=True)
    }

    def renewed(figure: Figure) -> Figure:
        outline, *holes = (outlines.get(ring, ring) for ring in (figure.outline, *figure.holes))
        return replace(figure, outline=outline, holes=tuple(holes))

    pieces = list(map(renewed, found.pieces))
    return replace(found, pieces=pieces, frames=list(map(renewed, found.frames)))


def _piece_size(rings: list[Outline], factor: int) -> float:
    """That of the usual one or, if that is an assembled part, the size that its knobs show."""
    size = median_low(ring.area for ring in rings) ** 0.5
    if len(rings) > FEW_PARTS:
        return size
    by_knobs = knobs.piece_size((ring.seen / factor for ring in rings), fewest=knobs.FEWEST)
    shown = factor * (by_knobs or math.inf)
    return shown if knobs.PIECES * shown**2 < size**2 else size


def _show_their_sides(pieces: list[Figure]) -> bool:
    """Whether they are plain, and on a lighter table, against which a side has a stronger edge."""
    return bool(pieces) and all(not p.printed and p.colour.sum() < p.surround.sum() for p in pieces)


def _is_curved(outline: Outline, factor: int) -> bool:
    return bends(outline.corners / factor) >= BENDS and _bow(outline) > BOWED * factor


def _is_torn(piece: Figure) -> bool:
    """For one that has no set to go by, and that straight runs only nearly fit."""
    is_rough = len(piece.outline.corners) > ROUGH
    return is_rough and _bow(piece.outline) > TORN[piece.printed] * piece.area**0.5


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
    points = shapely.points(resampled(outline.path, math.sqrt(outline.area) / BOW_SAMPLES))
    strays = shapely.distance(shapely.LinearRing(outline.corners), points)
    return float(np.percentile(strays, BOW_PERCENTILE))
