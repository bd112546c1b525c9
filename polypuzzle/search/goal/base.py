"""What all goals share: the puzzle as a task needs it, and an answer with its rank."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from polypuzzle.model import Result
from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel
from polypuzzle.search.geometry.precision import NOISE_PER_ERROR
from polypuzzle.search.geometry.traits import (
    are_cells,
    are_cut_straight,
    are_squarish,
    corner_angles,
)
from polypuzzle.search.verdict.accounts import Account, Standard
from polypuzzle.search.verdict.support import is_convex
from polypuzzle.search.walk.weights import ANY, CELLS, SQUARES

LEADER_MARGIN = 2.0  # the best matches are chosen for fitting well, so they flatter the rest
CLEARLY_MORE = 8.0  # merit: a right answer seldom trails the best arrangement by so much
CHANCE_JOINTS = 2  # that a leader may have from one piece which is stuck on its rim
TIGHT = 3.0  # corner errors: a gap that leaves no room for a swap of near twins


@dataclass(frozen=True)
class Answer:
    """A verified result. Answers rank by `flaw`; past a `doubt` of 1, a better one may exist."""

    result: Result
    found: Arrangement
    account: Account
    flaw: float
    doubt: float

    def stands_beside(self, leader: Arrangement) -> bool:
        """Whether it holds up beside a better one, which shows how rough the pieces are."""
        telling = leader.is_evident or leader.precision.is_exact
        if leader is self.found or not telling or 2 * len(leader.poses) < len(self.found.poses):
            return True
        if not self.result.puzzle.frame and self._is_outdone_by(leader):
            return False
        error = min(self.account.error, LEADER_MARGIN * leader.precision.error)
        return replace(self.account, error=error).explains(self.result)

    def _is_outdone_by(self, leader: Arrangement) -> bool:
        """With no frame, good joints can be broken up to make room for a piece that is spare.

        That leaves a ragged shape. Convex ones are ranked by their rims, whatever their merit.
        """
        is_better = leader.merit > self.found.merit + CLEARLY_MORE
        if not is_better or is_convex(self.account.standard.instance, self.found):
            return False
        return len(leader.joints - self.found.joints) > CHANCE_JOINTS

    @property
    def is_evident(self) -> bool:
        """Whether nothing that the search might still find could undo it."""
        return self.found.is_evident or not self.found.model.noisy

    @property
    def may_hide_twins(self) -> bool:
        """Whether the fit is worse than the pieces' precision explains, if within its tolerance."""
        account, error = self.account, self.found.precision.error
        loose = account.worst(self.result) > account.spacing + TIGHT * error
        return loose and self.found.model.noisy and self.found.model.noise > TIGHT * error


class Goal(ABC):
    """The puzzle as every task needs it. `noises` are those that a task may turn to."""

    def __init__(self, standard: Standard, noises: tuple[float, ...] = ()) -> None:
        self.standard, self.noises = standard, noises
        self.instance = instance = standard.instance
        angles = corner_angles([piece[0] for piece in instance.pieces])
        frame = [loop for opening in instance.frame for loop in opening]
        self.straight_cuts = are_cut_straight(angles, corner_angles(frame))
        self.cells, self.squarish = are_cells(angles), are_squarish(angles)
        self.weights = CELLS if self.cells else SQUARES if self.squarish else ANY
        self.halted = np.zeros(1, bool)  # set when the search ends; kernels on other threads see it
        self.movable = False  # whether a cluster may be moved to another corner of a frame
        self.contact = 0.0  # how far contact should count beside evidence, from 0 to 1

    @abstractmethod
    def judge(self, found: Arrangement) -> Answer | None:
        """The answer that an arrangement is, if any."""

    def model_shown(self, found: Arrangement) -> ErrorModel:
        """The error model that an arrangement's own contacts suggest."""
        error, growth, _ = found.precision
        strained = error < found.settled.scatter / 2  # so it mismeasures the kerf as well
        model = replace(found.model, growth=growth) if strained else found.settled.model
        return replace(self.tamed(model), noise=max(NOISE_PER_ERROR * error, 2 * ROUNDING))

    def tamed(self, model: ErrorModel) -> ErrorModel:
        """A settled model, within reason: the frame is cut and measured as the pieces are."""
        kerf = self.standard.kerf
        growth = max(model.growth, -model.noise) if kerf is None else kerf / 2
        return replace(
            model, growth=growth, inset=min(max(model.inset, -abs(growth)), 1.5 * abs(growth))
        )
