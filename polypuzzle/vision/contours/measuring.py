"""From the regions that the network finds to figures, measured in the picture itself."""

import math
from dataclasses import replace

import cv2
import numpy as np
import shapely

from polypuzzle.geometry import chords
from polypuzzle.model import MAX_PIECES, InputError
from polypuzzle.vision.colours import same_material
from polypuzzle.vision.contours.cues import Cue, cue_for
from polypuzzle.vision.contours.polygons import CHORD, INTRICATE, JITTER, Outline
from polypuzzle.vision.contours.ruler import blur_along, measure, measure_printed
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.knobs import is_knobbed
from polypuzzle.vision.rings import (
    Array,
    contains,
    disc,
    outward,
    resampled,
    sample_across,
    signed_area,
    simplified,
    smoothed,
)
from polypuzzle.vision.segment.jigsaws import MOST_IN_CLUSTER, WHOLE
from polypuzzle.vision.segment.looks import CLEAR, HOPELESS, TRUSTED, Look, resized
from polypuzzle.vision.segment.regions import Region, boundaries

PIECE_WIDTH = 90  # pixels that a typical piece should keep in the copy that is measured
SMALL = 40  # pixels; a smaller polygon is measured at twice the size, or its notches are blunted
MOST_DOUBLED = 13e6  # pixels in such a picture, which bounds the memory
SHARP = 3.5  # pixels of blur; under this, shrinking the picture has cost detail
PROBES = 3  # pieces whose blur is measured
SPECK = 30  # square pixels; nothing smaller has a measurable shape
DUST = 0.003  # of a typical piece's area
STOUT = 5, 2.5  # pixels of area for each of outline, unlike lettering; in the pieces' material
CRUMB = 0.44  # of a typical piece's area; the least piece of a jigsaw has more
APPENDAGE = 0.04  # of a piece's area: a part so large is not dropped for hanging by a thread
CONVEX = 0.97  # of its hull, which no piece of a jigsaw fills
NARROW = 0.8  # of its size, which any row of its pieces is wide
FAINT = 10  # levels by which a piece differs from the table, if the network doubts it
PINHOLE = 0.01  # of its piece's area, or of a typical one's
SLACK = 0.002  # of a piece's size, between the network's curve and its stored edges
SECOND_CORE = 0.15  # of a region's area: a piece that may lie in it beside the first


def measuring_factor(look: Look, work: Array, factor: int) -> int:
    """By how much to shrink the picture for measuring. `work` is shrunk by `factor`."""
    if factor == 1 or not look.pieces:
        return factor
    size = look.size * factor * len(work) / len(look.labels)
    if (enough := max(1, int(size / PIECE_WIDTH))) < factor or look.is_curved:
        return min(enough, factor)
    cues = [cue_for(look, piece, work) for piece in look.pieces[:PROBES]]
    blurs = [blur_along(c.pixels, c.values, ring) for c in cues for ring in _rings(c)[:1]]
    return factor // 2 if blurs and np.median(blurs) <= SHARP else factor


def figures_in(look: Look, pixels: Array) -> list[Figure]:
    """In the pixel indices of `pixels`, which is the picture at any size."""
    size = look.size * len(pixels) / len(look.labels)
    is_small = 0 < size < SMALL and pixels[..., 0].size < MOST_DOUBLED
    if look.is_curved or not (look.are_plain and is_small):
        return _figures(look, pixels)
    figures = _figures(look, resized(pixels, 2))
    return [figure.moved(lambda points: (points - 0.5) / 2) for figure in figures]


def _figures(look: Look, pixels: Array) -> list[Figure]:
    typical = look.usual_area
    regions = [region for region in look.regions if region.area > DUST * typical]
    if len(regions) > MAX_PIECES:
        raise InputError(f"{len(regions):,} shapes is past the limit of {MAX_PIECES:,} pieces")
    figures, are_curves = [], look.is_curved and not look.are_plain
    touching = cv2.connectedComponents(cv2.dilate((look.labels > 0).view(np.uint8), disc(1)))[1]
    zoom, identity = len(pixels) / len(look.labels), object()
    has_one_size = look.is_jigsaw and (look.unit or len(look.pieces) > 2)
    for region in regions:
        cue = cue_for(look, region, pixels)
        if not (rings := _rings(cue)):
            continue
        gaps = [(ring.mean(axis=0) + region.corner + 0.5) * zoom for ring in region.rings[1:]]
        least = max(SPECK, PINHOLE * zoom**2 * min(region.area, typical or math.inf))
        if look.is_jigsaw or look.unit:  # a large part may lack a single piece
            least = min(least, CRUMB * (zoom * look.size) ** 2 / 2)
        holes = [
            hole
            for hole in rings[1:]
            if -signed_area(hole) > least
            and any(contains(cv2.convexHull(hole), gap - cue.corner) for gap in gaps)
        ]
        share = region.area / typical if has_one_size else None
        is_kin = cue.is_plain and look.is_kin(cue.colour)
        fault = _fault(region, share, is_kin, cue, rings[0])
        stands_out = abs(cue.colour - look.taken_for_table).max() > FAINT
        is_on_table = same_material(cue.surround, look.taken_for_table)
        if region.sureness < HOPELESS and (fault or not (stands_out and is_on_table)):
            continue
        is_faint = look.are_plain and not is_kin and bool(same_material(cue.colour, cue.surround))
        is_rough = bool(fault) or (are_curves and not holes)
        is_part = any(map(is_knobbed, holes))  # of a jigsaw. Its rim, if whole, shows the tilt
        size, is_rim = zoom * look.size, is_part and not is_knobbed(rings[0])
        outer = replace(cue, is_final=False, is_plain=False) if is_rim and cue.is_final else cue
        outline = _outline(outer, rings[0], is_rough or (is_part and not is_rim), size)
        inner = [_outline(cue, h, is_rough or is_part, size) for h in holes]
        low, high = rings[0].min(axis=0) + cue.corner, rings[0].max(axis=0) + cue.corner
        figure = Figure(
            outline,
            tuple(inner),
            cue.colour,
            cue.surround,
            group=(identity, int(touching[region.window][region.mask > 0][0])),
            unclear=is_faint or (region.sureness < TRUSTED and not cue.is_plain),
            doubtful=look.are_plain
            and not (look.is_curved or holes)
            and len(region.cores) > 1
            and region.cores[1] > SECOND_CORE * region.area,
            at_border=bool(low.min() == 0 or (high + 1 == pixels.shape[1::-1]).any()),
            fault=fault,
            printed=not cue.is_plain,
            assembled=bool(look.unit) and region.area > MOST_IN_CLUSTER * typical,
        )
        figures.append(figure.moved(cue.corner.__add__))
    return figures


def _rings(cue: Cue) -> list[Array]:
    """The boundaries of the face, without the hairs that print leaves beside it."""
    mask: Array = (cue.values > 127).view(np.uint8)
    if not cue.is_plain:
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(1))
    rings = boundaries(mask)
    if len(parts := _large_parts(mask)) > 1:  # a waist that is too narrow to show
        rings = boundaries(_bridged(mask, parts))
    return rings if rings and signed_area(rings[0]) > SPECK else []


def _large_parts(mask: Array) -> list[shapely.LineString]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    least = max(SPECK, APPENDAGE * cv2.countNonZero(mask))
    return [shapely.LineString(ring[:, 0]) for ring in outlines if cv2.contourArea(ring) > least]


def _bridged(mask: Array, parts: list[shapely.LineString]) -> Array:
    for index, part in enumerate(parts[1:], 1):
        bridge = shapely.shortest_line(part, shapely.multilinestrings(parts[:index]))
        cv2.polylines(mask, [shapely.get_coordinates(bridge).astype(np.int32)], False, 1, 2)
    return mask


def _outline(cue: Cue, ring: Array, is_rough: bool, size: float) -> Outline:
    """A rough one is not worth the search for straight edges: it is a curve, or is left out."""
    if cue.is_final:
        return _curve(cue.values, ring, size)
    if is_rough:
        return Outline.through(simplified(smoothed(ring, JITTER), CHORD / 2))
    return (
        measure(cue.pixels, cue.values, ring) if cue.is_plain else measure_printed(cue.pixels, ring)
    )


def _curve(values: Array, ring: Array, size: float) -> Outline:
    """The line near a ring of pixels at which values are half way."""
    path = resampled(smoothed(ring, JITTER), 1)
    inner, outer = sample_across(values, path, normals := outward(path), np.arange(2.0)).T
    path += normals * ((inner - 127.5) / np.maximum(inner - outer, 1)).clip(-1, 2)[:, None]
    return Outline.through(chords(np.vstack([path, path[:1]]), SLACK * size)[:-1])


def _fault(region: Region, share: float | None, is_kin: bool, cue: Cue, ring: Array) -> str:
    """In a jigsaw, `share` is its area over a typical piece's, which then says most.

    One that `is_kin` is of the same material as a plain piece. If it is clear too, it is one,
    since polyominoes and shards of any size may pass for a jigsaw.
    """
    if share is not None and not (region.at_border or (is_kin and region.sureness > CLEAR)):
        if share < CRUMB:
            return "it is too small for a piece of this jigsaw"
        hull = cv2.contourArea(cv2.convexHull(region.rings[0]))
        if share < MOST_IN_CLUSTER and region.area > CONVEX * hull:
            return "it has no knob and no socket"
        if (
            min(cv2.minAreaRect(region.rings[0])[1]) < NARROW * (region.area / share) ** 0.5
            and share > WHOLE
        ):
            return "it is narrower than the pieces"
    if region.is_clutter and not is_kin:
        return "it looks like a coin, a marker or a pen"
    is_neat = (
        cue.is_plain
        and len(simplified(ring, 2 * CHORD)) <= INTRICATE
        and signed_area(ring) > STOUT[bool(is_kin)] * len(ring)
    )
    return "" if region.sureness > TRUSTED or is_neat else "it has no clear outline"
