"""What a walk has found: poses, and the evidence for them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polypuzzle.search.board import Board
from polypuzzle.search.relax import Settled, settle
from polypuzzle.search.scene import Pose

CONVINCING = 30.0  # merit that chance does not reach
# The contact that a mean piece's area is worth, so that large pieces are not left out.
FILLING = 8.0
NEARLY_ALL, TOO_MANY_FOR_CHANCE = 0.95, 60  # a share of the pieces, and a number


@dataclass(eq=False)
class Arrangement:
    """Poses in the order they were found, with the gain and the length in contact of each move."""

    board: Board
    poses: list[Pose]
    gains: np.ndarray
    contacts: np.ndarray  # in piece sizes

    @classmethod
    def of(cls, board: Board, poses: list[Pose], moves: np.ndarray, snug: float) -> "Arrangement":
        """The arrangement of a walk whose gains included `snug` for each piece-size of contact."""
        contacts = moves["touching"] / board.piece_size
        return cls(board, poses, moves["gain"] - snug * contacts, contacts)

    @cached_property
    def merit(self) -> float:
        """The log odds that the arrangement is right."""
        return float(self.gains.sum())

    def value(self, snug: float) -> float:
        """Merit, and `snug` for each piece-size of contact and for the area that is filled."""
        areas = self.board.scene.areas
        filled = sum(areas[pose.piece] for pose in self.poses) / np.mean(areas)
        return self.merit + snug * float(self.contacts.sum() + FILLING * filled)

    def differs_from(self, other: "Arrangement") -> bool:
        """Whether most of these pieces lie elsewhere in the other arrangement, or nowhere."""
        there = {pose.piece: pose.centre for pose in other.poses}
        moves = [abs(pose.centre - there.get(pose.piece, math.inf)) for pose in self.poses]
        return bool(np.median(moves) > self.board.piece_size / 2)

    @property
    def is_all(self) -> bool:
        return len(self.poses) == self.board.pieces

    @property
    def has_local_fault(self) -> bool:
        """Whether so many pieces fit that whatever is wrong must be wrong in a few places only."""
        return len(self.poses) > max(NEARLY_ALL * self.board.pieces, TOO_MANY_FOR_CHANCE)

    @cached_property
    def settled(self) -> Settled:
        return settle(self.board, self.poses)
