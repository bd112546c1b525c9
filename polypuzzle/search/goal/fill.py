"""To fill a frame: no gap is left that an account of the misfit does not explain."""

import math

from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.error_model import FINEST_NOISE, bare_area
from polypuzzle.search.goal.base import Answer, Goal
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.verdict.results import solved

WORTH_A_CHECK = 0.01, 0.15  # the share of the frame left bare, with pieces to spare and with none


class Fill(Goal):
    def __init__(self, standard: Standard, noises: tuple[float, ...] = ()) -> None:
        super().__init__(standard, noises)
        self.movable = not self.instance.hints
        # Where matches are cheap, as among rectangles, only a full frame tells right from wrong.
        # That takes many tries, so the share given to it falls with the count of pieces.
        few = min(1.0, max(0.0, 2 * (1 - len(self.instance.pieces) / TUNING.many)))
        self.contact = 0.0 if self.cells else TUNING.most_contact * few

    def judge(self, found: Arrangement) -> Answer | None:
        instance, model = self.instance, found.model
        bare = bare_area(instance, model, [pose.piece for pose in found.poses])
        if bare > WORTH_A_CHECK[not found.left] + 4 * model.noise:
            return None
        account = self.standard.account(found)
        if not account or not (result := solved(account)):
            return None
        # The worst gap alone may be that of one chipped piece.
        flaw = account.worst(result) * math.sqrt(found.settled.scatter + FINEST_NOISE)
        return Answer(result, found, account, flaw, account.worst(result) / account.usual)
