"""A puzzle that is nearly done, of which the pieces' size shows only in a few of them.

From afar it passes for one piece, and its holes and the pieces beside it for specks.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from polypuzzle.model import MAX_PIECES
from polypuzzle.vision.colours import same_material
from polypuzzle.vision.rings import Array, disc, edge_lengths, signed_area
from polypuzzle.vision.segment.looks import Look
from polypuzzle.vision.segment.regions import RIM, typical_area

SIZE = 54  # of a piece in the closer look: the least at which the network shows its knobs
SHEET = 0.15  # the least that such a part, or a mat, covers of the picture
IN_PART = 30  # pieces: beside a part of more, they and their holes pass for specks
LEAST_PIECE = 25  # pixels of the picture, across a speck that may be a piece or its hole
SPINDLY = 70  # its outline squared, over its area: a jigsaw piece has less, and most letters more
UNEVEN = 2.5  # times as much as a plain piece: by so much the light varies over a blank part
SEAM = 5  # a median over this takes the seams off a plain part, which hide its shape


def part_in(glances: list[Look], copy: Callable[[float], Array], width: float) -> Look | None:
    """A look at the size of its pieces, if a picture of this `width` shows such a part."""
    units = [*(_unit(glance, width) for glance in glances), _bay(glances[1], width)]
    if not (unit := next(filter(None, units), 0)):
        return None
    pixels = copy(SIZE / unit)
    if is_blank(glances[0]):
        covered = cv2.erode((glances[0].labels > 0).view(np.uint8), disc(1))
        cv2.copyTo(cv2.medianBlur(pixels, SEAM), cv2.resize(covered, pixels.shape[1::-1]), pixels)
    closer = Look.at(pixels, 1, glances[0].taken_for_table)
    return replace(closer, unit=unit) if (unit := _unit(closer, width)) else None


def is_blank(look: Look) -> bool:
    return all(look.is_plain(piece, UNEVEN) for piece in look.pieces)


def _unit(look: Look, width: float) -> float:
    """The size of a piece, as a share of the picture's, if one part outweighs all else. Or 0."""
    part = max(look.pieces, key=lambda piece: piece.area, default=None)
    if part is None or typical_area([piece.area for piece in look.pieces]) < part.area:
        return 0
    across, colour = math.sqrt(look.labels.size), look.colour_of(part)
    rings = part.rings[1:] + [
        region.rings[0]
        for region in look.regions
        if not (region.at_border or region.is_clutter)
        and (same_material(look.colour_of(region), colour) or not look.is_plain(part))
    ]
    least = max(part.area / MAX_PIECES, (LEAST_PIECE * across / width) ** 2)
    areas = [
        area
        for ring in rings
        if least < (area := abs(signed_area(ring))) < part.area / IN_PART
        and edge_lengths(ring).sum() ** 2 < SPINDLY * area
    ]
    is_sheet = part.area > SHEET * across**2 and part.is_boxy
    if areas and (is_sheet or look.size_in_parts):
        return math.sqrt(np.median(areas)) / across
    return (look.size_in_parts or 0) / across


def _bay(look: Look, width: float) -> float:
    """A guess at the same, from the deepest dent in a lone sheet that lacks a piece of its rim."""
    if len(look.pieces) != 1 or not (part := look.pieces[0]).is_boxy:
        return 0
    hull = cv2.fillConvexPoly(part.mask.copy(), cv2.convexHull(cv2.findNonZero(part.mask)), 1)
    bays = cv2.fillPoly(hull, [part.rings[0].astype(np.int32)], 0)
    unit = 2 * float(cv2.distanceTransform(bays, cv2.DIST_L2, 3).max())
    across = math.sqrt(look.labels.size)
    return unit / across if max(RIM, LEAST_PIECE * across / width) < unit < SIZE else 0
