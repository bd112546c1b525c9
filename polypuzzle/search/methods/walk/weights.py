"""What each feature of a move is worth, in log odds, for the ways that puzzles are cut.

benchmarks/fit_weights.py fits them to generated puzzles, and prints them as they stand here.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    choice_cost: float  # times the log of the number of corners to choose from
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


# fmt: off
ANY = Weights(
    choice_cost=0.98, base=-0.71, misfit=-0.52, contact=0.23, stretch=0.86, edge=0.50,
    edge_rarity=0.34, edge_error=-0.55, closed=0.25, closed_rarity=0.90, straight=0.02,
    straight_rarity=0.90, straight_error=-0.33, bent=-0.33, narrow=-0.52, loose=-0.27,
)
# Cells that meet edge to edge and three to a corner, as cracks and Voronoi cells do.
CELLS = Weights(
    choice_cost=0.94, base=-1.23, misfit=-0.30, contact=1.14, stretch=2.25, edge=0.78,
    edge_rarity=0.45, edge_error=-1.38, closed=0.18, closed_rarity=0.37, straight=0.33,
    straight_rarity=-0.20, straight_error=0.45, bent=0.97, narrow=-1.68, loose=-1.35,
)
# Pieces whose corners are mostly square.
SQUARES = Weights(
    choice_cost=0.98, base=-0.32, misfit=-0.26, contact=0.31, stretch=0.18, edge=0.31,
    edge_rarity=0.57, edge_error=-0.27, closed=-0.44, closed_rarity=0.72, straight=-0.92,
    straight_rarity=0.79, straight_error=-0.32, bent=-1.34, narrow=0.22, loose=-0.12,
)
# Two loose pieces that are parts of a larger one.
PARTS = Weights(
    choice_cost=1.22, base=-0.39, misfit=-1.04, contact=0.41, stretch=-0.02, edge=0.68,
    edge_rarity=0.30, edge_error=-1.37, closed=1.00, closed_rarity=0.80, straight=0.50,
    straight_rarity=1.01, straight_error=-0.88, bent=-1.21, narrow=-0.62, loose=-0.11,
)
# fmt: on
# The two halves of a cut leave neither a bend nor a step where they meet, so those count twice.
HALVES = PARTS._replace(bent=2 * PARTS.bent, loose=PARTS.bent)
