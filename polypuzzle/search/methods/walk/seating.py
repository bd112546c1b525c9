"""Growing a cluster with no frame in its way, and moving a cluster into a corner of the frame.

A pair of cells says little, but a growing cluster says much. And the larger a cluster that began
in a corner, the later it finds out that this was the wrong one.
"""

import cmath
import math
from dataclasses import replace
from itertools import compress
from random import Random

import numpy as np
import shapely

from polypuzzle.search.geometry.error_model import Corrected
from polypuzzle.search.geometry.outlines import joined
from polypuzzle.search.geometry.polygons import Loop, Pose, linked, polygon
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import board_for, walk_on
from polypuzzle.search.task import Work
from polypuzzle.search.tuning import TUNING

SAME_ANGLE = 0.08  # radians: a cluster's corner may be this far off a corner of the frame
SAME_PLACE = 0.05  # and this near it, to be there already
STICKING_OUT = 1.5  # reaches
AREA_INSIDE = 4.0  # the length along the frame that a seat would give for the frame's whole area


def grown_outside(work: Work, board: WalkBoard, plan: Plan) -> list[Pose]:
    # A lone piece has no notch to start at, so any corner will do.
    plan = replace(plan, strict=False, weak_corner_penalty=0, widest=math.tau)
    return seated(
        work, board, walk_on(work, board_for(work, board.model, framed=False), plan, [])[1]
    )


def seated(work: Work, board: WalkBoard, poses: list[Pose]) -> list[Pose]:
    """Settle a cluster that lies outside the frame, and move it into a corner."""
    work.spend(0)
    poses = settle(work.instance.remember(Corrected, board.model, False), poses).poses
    if not board.frame or not poses:
        return poses
    return settle(board.shapes, reseat(poses, board, work.random, must_move=False)).poses


def reseat(
    poses: list[Pose], board: WalkBoard, random: Random, must_move: bool, reach: float = 0.0
) -> list[Pose]:
    """Move a cluster so that one of its long-sided corners sits in a like corner of the frame.

    Pieces match each other just as well in a cluster that began in the wrong place, or mirrored.
    """
    reach = reach or board.model.reach
    kept = [pose for pose in poses if pose.piece in board.outlines]
    outlines = [pose.move(board.outlines[pose.piece]) for pose in kept]
    rim, walls = (joined(outlines, reach, reach) or [[]])[0], board.walls
    if not (seats := _seats(rim, board, must_move)):
        return []
    frame = board.instance.room(board.model.scale)
    room, margin = frame.buffer(STICKING_OUT * reach), frame.boundary.buffer(reach, quad_segs=1)
    shapely.prepare(room)

    corners, _ = linked([pose.move(board.instance.pieces[pose.piece][:1])[0] for pose in poses])
    firsts = np.cumsum([0, *(len(board.instance.pieces[pose.piece][0]) for pose in poses[:-1])])
    areas = np.array([board.instance.areas[pose.piece] for pose in poses])

    def moved_to(corner: complex, heading: complex, end: int) -> tuple[float, Pose, np.ndarray]:
        """How well the cluster sits once moved, mirrored for an odd end, and what lies inside."""
        wall, mirror = walls[end], bool(end % 2)
        turn = complex(wall["ux"], wall["uy"]) / (-heading.conjugate() if mirror else heading)
        corner = turn * (-corner.conjugate() if mirror else corner)
        motion = Pose(0, mirror, turn, complex(wall["x"], wall["y"]) - corner)
        moved = turn * (-corners.conj() if mirror else corners) + motion.centre
        inside = np.logical_and.reduceat(shapely.contains_xy(room, moved.real, moved.imag), firsts)
        touching = polygon(motion.move([rim])).exterior.intersection(margin).length
        return touching + AREA_INSIDE * areas[inside].sum(), motion, inside

    count = random.choice(TUNING.seats) if must_move else max(TUNING.seats)
    tried = random.choices([*seats], [*seats.values()], k=count)
    _, motion, inside = max((moved_to(*seat) for seat in dict.fromkeys(tried)), key=lambda s: s[0])
    poses = [motion.carry(pose) for pose in compress(poses, inside)]
    return list(compress(poses, shapely.covers(room, board.instance.shapes(poses))))


def _seats(
    rim: Loop, board: WalkBoard, must_move: bool
) -> dict[tuple[complex, complex, int], float]:
    """Each corner of a rim, its heading, and a wall end of like angle, by the size of its sides."""
    walls, flips, seats = board.walls, board.instance.puzzle.flips, {}
    for before, corner, after in zip(rim[-1:] + rim[:-1], rim, rim[1:] + rim[:1], strict=True):
        if (angle := cmath.phase((before - corner) / (after - corner)) % math.tau) >= math.pi:
            continue
        heading = (after - corner) / abs(after - corner)
        for end in np.flatnonzero(np.abs(walls["angle"] - angle) < SAME_ANGLE).tolist():
            is_there = abs(complex(walls["x"][end], walls["y"][end]) - corner) < SAME_PLACE
            if flips if end % 2 else not (is_there and must_move):
                seats[corner, heading, end] = abs(after - corner) * abs(before - corner)
    return seats
