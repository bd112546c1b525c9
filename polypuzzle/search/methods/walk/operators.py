"""Ways to take a stuck arrangement partly apart, so that a walk can finish it differently."""

from collections.abc import Callable
from itertools import compress
from random import Random
from typing import NamedTuple

import numpy as np

from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry.graphs import graph_of, groups
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.seating import reseat
from polypuzzle.search.task import Work
from polypuzzle.search.tuning import TUNING


def rewind(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    """Go back to an earlier move. The later a move was made, the less evidence it had."""
    return found.settled.poses[: int(len(found.poses) * work.random.triangular(*TUNING.rewinding))]


def peel(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    """Take off a layer or two of the pieces that are least surrounded."""
    settled, random = found.settled, work.random
    loose = settled.cover < random.uniform(*TUNING.loose_cover)
    share = random.uniform(*TUNING.layer_share)
    for _ in range(random.choice(TUNING.layers)):
        beside = settled.neighbours[loose[settled.neighbours].any(axis=1)].ravel()
        loose[[index for index in beside if random.random() < share]] = True
    return list(compress(settled.poses, ~loose))


def clear(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    """Clear the surroundings of a few pieces that fit badly or border a gap."""
    settled, random = found.settled, work.random
    trouble = 1.01 - np.minimum(settled.cover, 1) + (settled.misfit / settled.reach) ** 4 / 3
    centres = np.array([pose.centre for pose in settled.poses])
    kept = settled.cover > min(TUNING.loose_cover)
    for centre in random.choices(centres, trouble**2, k=random.choice(TUNING.spots)):
        nearest = np.argsort(np.abs(centres - centre))
        kept[nearest[: random.randint(2, 4 + int(TUNING.spot_share * len(centres)))]] = False
    return list(compress(settled.poses, kept))


def keep_cluster(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    """Keep one group of pieces that belong together, a large one by preference."""
    every = clusters(found, np.ones(len(found.poses), bool), work.random)
    return work.random.choices(every, [len(group) ** 2 for group in every])[0]


def move_cluster(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    """Keep one such group, and move it to another corner."""
    return _moved(work, board, keep_cluster(work, found, board))


def move_all(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    return _moved(work, board, found.settled.poses)


def regroup(work: Work, found: CornerAssembly, board: WalkBoard) -> list[Pose]:
    """Keep nothing in place. The walk may then start from the clusters, as blocks."""
    return []


def _moved(work: Work, board: WalkBoard, poses: list[Pose]) -> list[Pose]:
    return settle(board.shapes, reseat(poses, board, work.random, must_move=True)).poses


class Operator(NamedTuple):
    keep: Callable[[Work, CornerAssembly, WalkBoard], list[Pose]]
    chance: float
    chance_for_cells: float
    moves: bool = False  # whether it moves pieces in the frame, which hints forbid


OPERATORS = {
    "rewind": Operator(rewind, 2, 1.5),
    "peel": Operator(peel, 1.5, 2.5),
    "clear": Operator(clear, 2, 1),
    "keep cluster": Operator(keep_cluster, 0.8, 1),
    "move cluster": Operator(move_cluster, 0.8, 0.8, moves=True),
    "move all": Operator(move_all, 1.8, 1.2, moves=True),
    "regroup": Operator(regroup, 1, 0),
}


def clusters(found: CornerAssembly, among: np.ndarray, random: Random) -> list[list[Pose]]:
    """The groups of pieces, `among` an arrangement's, that belong together wherever they go.

    A piece belongs with all its neighbours if they surround it, and with one whose edge it matches
    at both ends if there was evidence for the move.
    """
    settled = found.settled
    pairs = settled.neighbours
    surrounded = (settled.cover > random.uniform(*TUNING.surrounded_cover))[pairs].any(axis=1)
    gains = found.gains[pairs.max(axis=1, initial=0)]
    matched = settled.flush[settled.between_pieces] & (gains > random.uniform(*TUNING.joint_gain))
    held = matched | (surrounded & (random.random() < TUNING.surrounded_turns))
    graph = graph_of(
        pairs[held & among[pairs].all(axis=1)].tolist(), np.flatnonzero(among).tolist()
    )
    return [[settled.poses[i] for i in sorted(group)] for group in groups(graph)]
