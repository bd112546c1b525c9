"""Jigsaw pieces that print of the background's own colour has cut in two, joined again."""

import math
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.picture.blobs import INTRICATE, typical_area
from polypuzzle.vision.picture.figures import Figure
from polypuzzle.vision.picture.polygons import CHORD, Outline

FEWEST_UNIFORM = 5  # pieces
UNIFORM = 0.35  # of the median area, within which the pieces of a jigsaw stay
MOSTLY = 0.8  # of them
CRUMB = (0.01, 0.5)  # of the median area: less is dust, and more may be a piece
WIDEST_CUT = 0.2  # of a piece's width


def is_jigsaw(figures: list[Figure]) -> bool:
    return are_die_cut([f.area for f in figures], [len(f.outline.corners) for f in figures])


def are_die_cut(areas: list[float], corners: list[int]) -> bool:
    """Whether nearly all the large shapes are intricate and of one size, as a jigsaw's are."""
    is_large = np.greater(areas, CRUMB[1] * typical_area(areas or [0]))
    if is_large.sum() < FEWEST_UNIFORM or np.median(np.compress(is_large, corners)) <= INTRICATE:
        return False
    large = np.compress(is_large, areas)
    return bool(np.mean(abs(large / np.median(large) - 1) < UNIFORM) >= MOSTLY)


def with_crumbs_joined(figures: list[Figure]) -> list[Figure]:
    """Each part of a jigsaw that is too small for a piece goes to a piece beside it with room."""
    whole = [figure for figure in figures if not figure.at_border]
    if not is_jigsaw(whole):
        return figures
    typical = typical_area([figure.area for figure in whole])
    reach, joined = WIDEST_CUT * math.sqrt(typical), list(figures)
    for crumb in sorted(whole, key=lambda figure: figure.area):
        if crumb not in joined or not CRUMB[0] < crumb.area / typical < CRUMB[1]:
            continue
        hosts = [f for f in joined if crumb.area < f.area < (1 + UNIFORM) * typical - crumb.area]
        host = min(hosts, key=lambda f: f.polygon.distance(crumb.polygon), default=None)
        if host and (gap := host.polygon.distance(crumb.polygon)) < reach:
            joined[joined.index(host)] = _bridged(host, crumb, (gap + reach) / 2)
            joined.remove(crumb)
    return joined


def _bridged(host: Figure, crumb: Figure, reach: float) -> Figure:
    first, second = host.polygon, crumb.polygon
    closed = (first | second).buffer(reach).buffer(-reach)
    bridge = closed & first.buffer(reach) & second.buffer(reach)
    whole = max(shapely.get_parts(shapely.union_all([first, second, bridge])), key=shapely.area)
    outline = shapely.orient_polygons(whole.simplify(CHORD)).exterior
    corners = shapely.get_coordinates(outline)[:-1]
    return replace(host, outline=Outline.through(corners), holes=(), fault="")
