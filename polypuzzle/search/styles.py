"""What each feature of a move is worth, in log odds, for the ways that puzzles are cut.

The weights are rounded from logistic regressions on right and wrong moves in worn puzzles of each
style, at several levels of noise. docs/search.md has the method.
"""

import math
from typing import NamedTuple

import numpy as np

from polypuzzle.search.scene import Scene


class Style(NamedTuple):
    toll: float  # times the log of the number of corners to choose from
    base: float  # any move
    misfit: float  # the distance between an edge and the wall that it touches
    contact: float  # the length in contact, in piece sizes
    stretch: float  # each further stretch of contact, apart from the first
    edge: float  # an edge that is matched at both ends,
    edge_rarity: float  # how rare its length is,
    edge_error: float  # and the difference in length
    closed: float  # angles that sum to 360°
    closed_rarity: float
    straight: float  # angles that sum to 180°
    straight_rarity: float
    straight_error: float
    bent: float  # corners that meet with any other sum,
    narrow: float  # and leave a narrow wedge
    loose: float  # a corner of a piece on the middle of another's edge


ANY = Style(
    0.8, -0.8, -0.6, 0.2, 1.3, -0.2, 0.5, -0.9, -0.5, 1.2, -0.2, 0.95, -0.55, 0.7, -0.7, -0.6
)
# Cells that meet edge to edge and three to a corner, as cracks and Voronoi cells do.
CELLS = Style(0.9, -3.5, -1.1, 0.9, 1.9, -0.5, 0.4, -1.4, 2.7, 0.65, 1.0, 0.0, 0.0, 2.5, -1.9, -2.5)
# Two loose pieces that are parts of a larger one; and the same, if they must be its two halves.
PARTS = Style(
    1.0, -1.5, -1.05, 0.9, 1.3, 0.25, 0.35, -1.3, 1.2, 1.0, 1.3, 0.7, -1.4, -1.0, -0.3, -0.5
)
HALVES = PARTS._replace(bent=-2.5, loose=-1.5)

BLUNT = math.radians(100), math.radians(175)


def likeliest_style(scene: Scene) -> Style:
    """Three cells share each corner, so most of their corners are blunt and hardly any reflex."""
    loops = [np.array(piece[0]) for piece in scene.pieces]
    runs = [np.diff(loop, append=loop[:2]) for loop in loops]
    angles = np.pi - np.angle(np.concatenate([run[1:] * run[:-1].conj() for run in runs]))
    blunt = np.mean((BLUNT[0] < angles) & (angles < BLUNT[1]))
    return CELLS if blunt > 0.55 and np.mean(angles > np.pi + 0.1) < 0.04 else ANY
