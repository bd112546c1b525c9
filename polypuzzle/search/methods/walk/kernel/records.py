"""The data that the kernels work on.

Lengths are fractions of sqrt(area), angles are radians, and evidence is natural log odds.

A straight segment is stored as its two *ends*, at indices `i` and `i ^ 1`: the even one is where it
starts. The inside of a piece lies to the left of its edges, and the free region to the left of its
*walls*, the stretches of frame and of placed pieces that nothing touches yet. Each end is linked
to the end that it meets in a corner.
"""

from typing import NamedTuple

import numpy as np

from polypuzzle.search.compiling import Array, kernel, record, scramble
from polypuzzle.search.evidence.prints.kernel import Inks
from polypuzzle.search.methods.walk.weights import Weights

# (ux, uy) points from this end along the segment. `slack` says how many times less sure than its
# sides a corner's position is. A `worth` is the evidence in a match of the length or the angle.
# The print at the end is the piece's sample `ink`, and goes on by `ink_rate` for a unit of length.
# `slope` is as in slopes.py.
EDGE_END = record(
    f8="x y ux uy length angle slack length_worth angle_worth",
    f4="ink ink_rate",
    i4="link face kind slope",
)
# `doubt` is how unclear it is which move belongs at this end, and `best` the gain of the likeliest.
# A wall that starts at it is what is left of an edge, from `offset` past the edge's end `source`.
WALL_END = record(f8="x y ux uy length", f4="angle doubt best offset", i4="link source slope")
FRAME = -1  # the source of the frame's walls
STALE = -1e9  # the doubt of an end whose moves must be looked at again
# One side of a kind of piece, about its centroid: ranges of edge ends and of core segments.
FACE = record(
    f8="radius left right low high", i4="first stop core_first core_stop kind piece", b1="flipped"
)
SEGMENT = record(f8="x0 y0 x1 y1")
# Congruent pieces are one kind. `units` is the area as a whole number, where areas allow that.
KIND = record(f8="area", i4="count units ends")
# `gain` is the move's own evidence, less the cost of having had a choice; `merit` sums the gains
# from the root; `rank` orders the moves of one depth.
MOVE = record(f8="cos sin x y", f4="gain merit rank touching", i4="face parent depth anchor")
# `key` is a hash of a state that has been searched from, or 0 if it has led to a solution.
STATE = record(u8="poses key", f8="bias", i8="first stop")
# The moves of one depth that wait, as a heap, and where that depth's current states are stored.
LEVEL = record(i8="first_move moves first_state first_end taken")
CONTACT = record(f8="start stop near far before after", i4="edge wall")
# What touches one end of an edge: the length covered, and the wall end that lies most nearly flush.
MARK = record(f8="covered offset", i4="wall")
CUT = record(f8="start stop")
RATING = record(u8="key", f4="doubt best")
PICK = record(f8="promise", i4="end")

# The thresholds of one walk; `Plan` in walk.py explains them.
RULES = record(
    f8="noise reach shortest sharpest widest area_unit hull_area contrast margin jitter swing "
    "weak_corner_penalty dead_corner_penalty " + " ".join(Weights._fields),
    i8="width breadth anchors seed held longest deadline",
    b1="noisy strict retreat skip_repeats held_face_up by_slopes",
)
CURSOR = record(
    f8="best_merit",
    i8="depth state_top end_top nodes pruned best_depth",
    b1="truncated",
)


class Tables(NamedTuple):
    """The pieces, ready for matching."""

    ends: Array
    faces: Array
    kinds: Array
    cores: Array  # outlines shrunk by the reach: a wall that enters one is an overlap
    by_angle: Array  # the distinct ends in order of angle, and their angles
    angles: Array
    by_length: Array
    lengths: Array
    angle_sums: Array  # the smallest sums of corner angles, in order
    length_sums: Array
    inks: Inks


class Scratch(NamedTuple):
    """Working space."""

    near: Array
    contacts: Array
    marks: Array
    normal: Array  # 3 × 4: the normal equations of a refit
    picks: Array
    found: Array
    cuts: Array
    rim: Array  # the walls that a whole piece would add
    renumber: Array
    sums: Array
    by_slope: Array  # lengths: of all that is left, of one piece, and the most of any
    halted: Array  # one flag, which another thread sets to end a node that takes long
    ratings: Array  # of anchors, by a hash of their corner


class Tree(NamedTuple):
    """A walk in progress."""

    cursor: Array
    levels: Array
    states: Array
    stocks: Array  # states × kinds: how many pieces are left
    trail: Array  # the move that made each state
    walls: Array
    moves: Array
    given: Array  # moves to make, in order of depth, before any are searched for
    best: Array  # the moves of the best arrangement so far
    seen: Array
    bias: Array  # a bonus for each kind, which varies the order between walks


@kernel
def locate(x: float, y: float, cell: float, salt: int) -> np.uint64:
    """A hash of the grid cell that holds a point. Round numbers lie well inside a cell."""
    column, row = int(x / cell + 1e9 + 0.3713), int(y / cell + 1e9 + 0.6179)
    return scramble(column * 1_000_003 + row * 7_919_000_009 + salt * 998_244_353_007)


@kernel
def bisect(values: Array, value: float) -> int:
    """The first index of sorted `values` that holds `value` or more."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
