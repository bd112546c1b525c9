"""Ways to take a stuck arrangement partly apart, so that a walk can finish it differently."""

from itertools import compress
from random import Random

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from polypuzzle.search.board import Board
from polypuzzle.search.relax import Settled
from polypuzzle.search.scene import Pose

SAME_ANGLE = 0.06  # radians: corners of the frame that a cluster could mistake for each other


def peel(settled: Settled, random: Random) -> list[Pose]:
    """Take off a layer or two of the pieces that are least surrounded."""
    loose = settled.cover < random.uniform(0.5, 0.95)
    for _ in range(random.choice((0, 0, 1))):
        beside = settled.neighbours[loose[settled.neighbours].any(axis=1)].ravel()
        loose[[index for index in beside if random.random() < 0.5]] = True
    return [pose for pose, gone in zip(settled.poses, loose, strict=True) if not gone]


def clear(settled: Settled, random: Random) -> list[Pose]:
    """Clear the surroundings of one to three pieces that fit badly or border a gap."""
    trouble = (1.01 - np.minimum(settled.cover, 1)) + (settled.misfit / settled.fit.reach) ** 4 / 3
    centres = np.array([pose.centre for pose in settled.poses])
    kept = settled.cover > 0.5
    for centre in random.choices(centres, trouble**2, k=random.randint(1, 3)):
        kept[np.argsort(np.abs(centres - centre))[: random.randint(2, 4 + len(centres) // 5)]] = (
            False
        )
    return [pose for pose, stays in zip(settled.poses, kept, strict=True) if stays]


def reseat(settled: Settled, board: Board, random: Random) -> list[Pose]:
    """Keep one cluster, and move it from its corner of the frame to a like one, or mirror it there.

    Pieces match each other just as well in a cluster that began in the wrong corner.
    """
    count = len(settled.poses)
    firm = settled.cover > random.uniform(0.3, 0.7)
    pairs = settled.neighbours[firm[settled.neighbours].all(axis=1)]
    _, labels = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)))
    label = random.choices(labels, np.bincount(labels)[labels])[0]
    cluster = [pose for pose, own in zip(settled.poses, labels, strict=True) if own == label]

    walls = board.walls
    points, headings = walls["x"] + 1j * walls["y"], walls["ux"] + 1j * walls["uy"]
    corners = np.array(
        [point for pose in cluster for point in pose.move(board.outlines[pose.piece])[0]]
    )
    distances = np.abs(points[::2, None] - corners).min(axis=1) + (walls["angle"][::2] > 3)
    source = 2 * int(
        np.argmin(distances + [random.random() * 2 * board.fit.reach for _ in distances])
    )
    alike = np.flatnonzero(np.abs(walls["angle"] - walls["angle"][source]) < SAME_ANGLE)
    target = random.choice([end for end in alike if board.scene.puzzle.flips or end % 2 == 0])
    mirror = bool(target % 2)

    def carried(vector: complex) -> complex:
        relative = vector / headings[source]
        return complex((relative.conjugate() if mirror else relative) * headings[target])

    moved = [
        Pose(
            pose.piece,
            pose.flipped != mirror,
            -carried(pose.turn) if mirror else carried(pose.turn),
            complex(points[target]) + carried(pose.centre - points[source]),
        )
        for pose in cluster
    ]
    room = board.scene.room(board.fit.scale).buffer(board.fit.reach)
    return list(compress(moved, shapely.covers(room, board.scene.shapes(moved))))
