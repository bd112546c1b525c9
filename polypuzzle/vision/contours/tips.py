"""A piece that the picture's edge only grazes: its tips are put back."""

import math
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.contours.polygons import INTRICATE, Outline
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.lines import meeting
from polypuzzle.vision.rings import edge_lengths, following, norm, signed_area

ON_EDGE = 2.0  # pixels; a corner so near the picture's edge is on it
TIP = 0.04  # of a piece's area: the most that may be put back
CROWN, KNOB = 0.15, 0.27  # of a piece's width: the longest cut that is let stand; in a curve


def with_tips(figure: Figure, size: tuple[int, ...]) -> Figure:
    """A whole figure if this one lacks only tips at the picture's edge, and else the same."""
    if not figure.at_border:
        return figure
    ring = figure.outline.corners
    corners, edges, room = list(ring), list(figure.outline.edges), TIP * figure.area
    crown = (KNOB if len(ring) > INTRICATE else CROWN) * math.sqrt(figure.area)
    near = np.hstack([ring, size - ring - 1]) < ON_EDGE
    is_cut = (near & following(near)).any(axis=1)
    if edge_lengths(ring)[is_cut].sum() > math.sqrt(figure.area):
        return figure
    for index in np.flatnonzero(is_cut)[::-1]:
        before, start, end, after = (corners[(index + k) % len(corners)] for k in (-1, 0, 1, 2))
        tip = meeting(before, start, end, after)
        added = signed_area(np.array([start, tip, end]))
        is_aimed = norm(tip - start) < norm(start - before) and norm(tip - end) < norm(end - after)
        if len(corners) > 3 and is_aimed and 0 <= added < room:
            corners[(index + 1) % len(corners)], room = tip, room - added
            del corners[index], edges[index]
        elif edge_lengths(ring)[index] > crown:
            return figure
    if not shapely.Polygon(corners).is_valid:
        return figure
    return replace(figure, outline=Outline(np.array(corners), tuple(edges)), at_border=False)
