"""What the kernels work on. Lengths are in piece sizes, and evidence is in log odds."""

from typing import NamedTuple

from polypuzzle.search.compiling import Array, record
from polypuzzle.search.evidence.prints.kernel import Inks

# A point of an outline, in its body's coordinates. `worth` is the evidence in a unit of perfect
# contact there, and `corner` the nearest sharp corner, or -1. Straight is said of a point with
# far less relief than is usual in the puzzle, as on its rim. `ink` is its sample of print, or -1.
# `beyond` is the first point past its loop.
POINT = record(
    c16="at normal",
    f4="worth",
    i4="before after beyond corner body ink",
    b1="is_straight",
)
# A piece or the frame: its points and corners, and its part of the grid of nearest points.
BODY = record(
    c16="origin",
    f8="radius",
    i8="first last first_corner last_corner first_cell columns rows",
    b1="is_frame",
)
# Where a body lies in its group. The members of a group form a ring, by `next`.
PLACE = record(c16="turn shift", i8="group next", b1="flip")
# Body `one` against body `two`, into whose coordinates the motion takes it. Their contact has its
# middle at a point of each, and `own` is its evidence, once its gaps have cost it `misfit`
# and with that of the `print`.
# `evidence` is that of all the `contacts` which their groups would then have, and `telling` the
# part that is not from straight cuts. `margin` is its lead over any rival for either place, with
# the `luck` of each added.
JOINT = record(
    c16="turn shift",
    f8="own misfit print length evidence telling luck margin",
    i8="one two one_middle two_middle contacts",
    b1="flip",
)
GAP = record(f8="width", i8="joint point mate")


class Curves(NamedTuple):
    points: Array
    bodies: Array
    corners: Array
    nearest: Array  # the point for each cell of each body's grid; inverted if the cell is outside
    step: float  # between points
    cell: float  # of the grids
    inks: Inks


class Errors(NamedTuple):
    """How well pieces that belong together agree."""

    noise: float  # the gap along a contact
    slip: float  # between two corners that meet
    play: float  # between the best pose for one contact, and that for all of a piece's contacts
    flip: float  # the evidence against a contact of two pieces that lie opposite ways up


class Motion(NamedTuple):
    """Mirror (x to -x) if `flip`, multiply by `turn`, then add `shift`."""

    turn: complex
    shift: complex
    flip: bool
