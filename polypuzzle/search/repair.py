"""Ways to take a stuck arrangement partly apart, so that a walk can finish it differently."""

import cmath
import math
from collections.abc import Sequence
from itertools import compress
from random import Random

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.board import Board
from polypuzzle.search.outlines import joined
from polypuzzle.search.relax import Settled
from polypuzzle.search.scene import Pose, Scene, polygon

SAME_ANGLE = 0.08  # radians: a cluster's corner may be this far off a corner of the frame
STICKING_OUT = 1.5  # reaches
AREA_INSIDE = 4.0  # the length along the frame that a seat would give for the frame's whole area
MOST_SEATS = 24  # compared in one repair


def rewind(settled: Settled, random: Random) -> list[Pose]:
    """Go back to an earlier move. The later a move was made, the less evidence it had."""
    return settled.poses[: int(len(settled.poses) * random.triangular(0.2, 1.0, 0.85))]


def peel(settled: Settled, random: Random) -> list[Pose]:
    """Take off a layer or two of the pieces that are least surrounded."""
    loose = settled.cover < random.uniform(0.5, 0.95)
    share = random.uniform(0.4, 1.0)
    for _ in range(random.choice((0, 0, 1, 1, 2))):
        beside = settled.neighbours[loose[settled.neighbours].any(axis=1)].ravel()
        loose[[index for index in beside if random.random() < share]] = True
    return list(compress(settled.poses, ~loose))


def clear(settled: Settled, random: Random) -> list[Pose]:
    """Clear the surroundings of one to three pieces that fit badly or border a gap."""
    trouble = 1.01 - np.minimum(settled.cover, 1) + (settled.misfit / settled.fit.reach) ** 4 / 3
    centres = np.array([pose.centre for pose in settled.poses])
    kept = settled.cover > 0.5
    for centre in random.choices(centres, trouble**2, k=random.randint(1, 3)):
        nearest = np.argsort(np.abs(centres - centre))
        kept[nearest[: random.randint(2, 4 + len(centres) // 4)]] = False
    return list(compress(settled.poses, kept))


def clusters(found: Arrangement, among: np.ndarray, random: Random) -> list[list[Pose]]:
    """The groups of pieces, `among` an arrangement's, that belong together wherever they go.

    A piece belongs with all its neighbours if they surround it, and with one whose edge it matches
    at both ends if there was evidence for the move.
    """
    settled, count = found.settled, len(found.poses)
    pairs = settled.neighbours
    surrounded = (settled.cover > random.uniform(0.8, 0.97))[pairs].any(axis=1)
    matched = settled.flush & (found.gains[pairs.max(axis=1, initial=0)] > random.uniform(-3, 2))
    links = pairs[among[pairs].all(axis=1) & (matched | (surrounded & (random.random() < 0.7)))]
    _, labels = connected_components(coo_array((np.ones(len(links)), links.T), (count, count)))
    return [list(compress(settled.poses, labels == label)) for label in np.unique(labels[among])]


def clear_of_others(poses: Sequence[Pose], scene: Scene, scale: float, depth: float) -> np.ndarray:
    """Which poses reach less than `depth` into earlier ones and into the frame, at this scale."""
    shapes = scene.shapes(poses)
    cores = shapely.buffer(shapes, -depth)
    clear = shapely.covers(scene.room(scale), cores) | shapely.is_empty(cores) | (not scene.frame)
    core, shape = shapely.STRtree(shapes).query(cores, "intersects")
    clear[np.maximum(core, shape)[core != shape]] = False
    clear[: len(scene.hints)] = True
    return clear


def reseat(
    poses: list[Pose], board: Board, random: Random, must_move: bool, reach: float = 0.0
) -> list[Pose]:
    """Move a cluster so that one of its long-sided corners sits in a like corner of the frame.

    Pieces match each other just as well in a cluster that began in the wrong place, or mirrored.
    """
    reach = reach or board.fit.reach
    outlines = [
        pose.move(board.outlines[pose.piece]) for pose in poses if pose.piece in board.outlines
    ]
    rim = (joined(outlines, reach, reach) or [[]])[0]
    walls = board.walls
    seats, weights = [], []
    for before, corner, after in zip(rim[-1:] + rim[:-1], rim, rim[1:] + rim[:1], strict=True):
        angle = cmath.phase((before - corner) / (after - corner)) % math.tau
        for end in np.flatnonzero(np.abs(walls["angle"] - angle) < SAME_ANGLE).tolist():
            there = end % 2 == 0 and abs(complex(walls["x"][end], walls["y"][end]) - corner) < 0.05
            if (
                angle < math.pi
                and not (there and must_move)
                and (board.scene.puzzle.flips or end % 2 == 0)
            ):
                seats.append((corner, (after - corner) / abs(after - corner), end))
                weights.append(abs(after - corner) * abs(before - corner))
    if not seats:
        return []
    frame = board.scene.room(board.fit.scale)
    room, margin = frame.buffer(STICKING_OUT * reach), frame.boundary.buffer(reach, quad_segs=1)
    shapely.prepare(room)

    def seated(corner: complex, heading: complex, end: int) -> tuple[float, list[Pose]]:
        """How well the cluster sits once moved, mirrored for an odd end, and what lies inside."""
        wall, mirror = walls[end], bool(end % 2)
        turn = complex(wall["ux"], wall["uy"]) / (-heading.conjugate() if mirror else heading)
        corner = turn * (-corner.conjugate() if mirror else corner)
        motion = Pose(0, mirror, turn, complex(wall["x"], wall["y"]) - corner)
        moved = [motion.carry(pose) for pose in poses]
        inside = list(compress(moved, shapely.covers(room, board.scene.shapes(moved))))
        touching = polygon(motion.move([rim])).exterior.intersection(margin).length
        return touching + AREA_INSIDE * sum(board.scene.areas[p.piece] for p in inside), inside

    tried = random.choices(
        seats, weights, k=3 if must_move and random.random() < 0.3 else MOST_SEATS
    )
    return max((seated(*seat) for seat in dict.fromkeys(tried)), key=lambda seat: seat[0])[1]
