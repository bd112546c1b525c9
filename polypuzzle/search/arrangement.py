"""What a walk has found: poses, and the evidence for them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.precision import Precision, precision
from polypuzzle.search.geometry.settling import Settled, settle
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.walk.board import WalkBoard


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Poses in the order they were found under `model`, and the evidence in each move."""

    model: ErrorModel
    poses: list[Pose]
    gains: np.ndarray
    merit: float  # their sum: the log odds that the arrangement is right
    contact: float  # the length of all edges that touch, in piece sizes
    filled: float  # the area that is covered, in mean pieces
    left: int  # pieces that are not placed, specks aside
    settled: Settled

    @classmethod
    def of(
        cls, board: WalkBoard, poses: list[Pose], moves: np.ndarray, bonus: float
    ) -> "Arrangement":
        """The arrangement of a walk whose gains included `bonus` for each piece-size of contact."""
        instance, contacts = board.instance, moves["touching"] / board.piece_size
        gains = moves["gain"] - bonus * contacts
        return cls(
            model=board.model,
            poses=poses,
            gains=gains,
            merit=float(gains.sum()),
            contact=float(contacts.sum()),
            filled=sum(instance.areas[pose.piece] for pose in poses) / instance.piece_size**2,
            left=board.pieces - len(poses),
            settled=settle(board.shapes, poses),
        )

    @cached_property
    def precision(self) -> Precision:
        return precision(self.settled)

    @cached_property
    def joints(self) -> set[frozenset[int]]:
        """The pairs of pieces that touch."""
        pieces = np.array([pose.piece for pose in self.settled.poses])
        return set(map(frozenset, pieces[self.settled.neighbours].tolist()))

    @property
    def is_convincing(self) -> bool:
        return self.merit > TUNING.convincing

    @property
    def is_evident(self) -> bool:
        return self.is_convincing or self.merit > TUNING.evident * (len(self.poses) + self.left)

    @property
    def share_placed(self) -> float:
        return len(self.poses) / (len(self.poses) + self.left)

    @property
    def is_telling(self) -> bool:
        """Whether what it lacks says something about the puzzle, and not only about the search."""
        exactly_all = not self.left and not self.model.noisy
        return exactly_all or (self.is_convincing and self.share_placed > TUNING.mostly)

    @property
    def has_local_fault(self) -> bool:
        """Whether so many pieces fit that whatever is wrong must be wrong in a few places only."""
        return self.share_placed > TUNING.nearly_all and len(self.poses) > TUNING.many

    def differs_from(self, other: "Arrangement", distance: float) -> bool:
        """Whether most of these pieces lie elsewhere in the other arrangement, or nowhere."""
        there = {pose.piece: pose.centre for pose in other.poses}
        moved = [abs(p.centre - there.get(p.piece, math.inf)) > distance for p in self.poses]
        return 2 * sum(moved) > len(moved)


@dataclass(eq=False)
class Incumbent:
    """An arrangement under repair. One that is about as good, or better, takes its place."""

    current: Arrangement | None = None
    contact_bonus: float = 0.0
    fruitless: int = 0  # repairs since the record last rose
    record: float = -math.inf

    def value(self, found: Arrangement) -> float:
        return found.merit + self.contact_bonus * (found.contact + TUNING.filling * found.filled)

    def offer(self, found: Arrangement, setback: float = 0.0) -> bool:
        """Take `found` if it is no worse than `setback`. True if that is progress."""
        if self.contact_bonus and self.current and found.model.noise > self.current.model.noise:
            return False  # any pieces pack tightly if the noise may grow
        value = self.value(found)
        if not self.current or value > self.value(self.current) - setback:
            self.current = found
        if rose := value > self.record + TUNING.progress:
            self.record, self.fruitless = value, 0
        return rose
