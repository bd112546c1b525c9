"""What the kernels work on. A body is a piece, or a pocket of the frame that never moves."""

from typing import NamedTuple

import numpy as np

from polypuzzle.search.compiling import Array, record

# A corner of a convex part, with the edge that starts there: inside is where nx x + ny y <= offset.
CORNER = record(f8="x y nx ny offset")
# Its corners are start:stop. The disc of radius `inner` about (x, y) lies within it.
PART = record(f8="x y inner", i4="start stop body")
BOX = record(f8="left top right bottom")
# A body's parts are start:stop. `bulk` scales the cost of its overlaps, `radius` is that of its
# inertia, and `flips` says whether turning it over is allowed.
BODY = record(f8="area radius bulk", i4="start stop flips")
POSE = record(f8="x y angle", i4="flipped present")
# A chord of the frame's convex hull, which stands for its edges start:stop.
WALL = record(f8="nx ny offset", i4="start stop")
# A corner (x, y) of `first` lies `depth` behind an edge of `second`, whose normal is (nx, ny).
CONTACT = record(f8="x y nx ny depth weight first_arm second_arm", i4="first second")
# An edge of a piece or of its hull: the angle of its normal, and its distance from the centre.
SIDE = record(f8="angle offset")
# `overlap` is the layout's plain sum, `least` that since the last upset, and `record` that of the
# best poses; `allowed` counts as none. Pieces keep `gap` apart, and `wall_gap` from the frame.
# `work` counts about 7 ns each, and `idle` the rounds without progress. `next` and `queued` bound
# what is left of the queue, and `contacts` is the length of their list.
CURSOR = record(
    f8="overlap least record gap wall_gap allowed",
    i8="work rounds queued next contacts idle is_weighted random",
)

CONTACTS = 32  # that there is room for, for each part
MOST_REFINED = 16


class Shapes(NamedTuple):
    """Each body about its own centre, and the frame. The first `loose` bodies may move."""

    bodies: Array
    parts: Array
    corners: Array
    sides: Array  # some of each piece's, a long one more often
    walls: Array
    hull: Array  # of CORNER
    spots: Array  # complex points that are spread evenly over the frame
    loose: int
    numbers: Array  # of the pieces that the first bodies are
    is_coarse: bool  # whether any outline was coarsened


class Layout(NamedTuple):
    """All that a search needs to go on from where it was."""

    poses: Array
    best: Array  # the poses whose overlap is the record
    weights: Array  # of each pair of bodies, by their numbers modulo its side; (n, n) is the hull
    queue: Array  # the pieces to move in this round
    cursor: Array  # of one record


class WorkingSpace(NamedTuple):
    """The bodies where they lie now, and room to work in."""

    parts: Array
    corners: Array
    part_boxes: Array
    boxes: Array
    near: Array
    contacts: Array
    tries: Array  # of POSE: the best samples of a move
    costs: Array  # of those
    saved: Array  # of POSE
    loads: Array  # each body's share of the overlap
    vectors: Array  # for conjugate gradients: five of them, by body and freedom


def space_for(shapes: Shapes) -> WorkingSpace:
    count = len(shapes.bodies)
    return WorkingSpace(
        parts=shapes.parts.copy(),
        corners=shapes.corners.copy(),
        part_boxes=np.zeros(len(shapes.parts), BOX),
        boxes=np.zeros(count, BOX),
        near=np.zeros(count + 1, np.int32),
        contacts=np.empty(CONTACTS * len(shapes.parts) + len(shapes.corners), CONTACT),
        tries=np.zeros(MOST_REFINED + 1, POSE),
        costs=np.zeros(MOST_REFINED + 1),
        saved=np.zeros(count, POSE),
        loads=np.zeros(count),
        vectors=np.zeros((5, shapes.loose + 1, 3)),
    )
