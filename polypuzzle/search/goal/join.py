"""To join loose pieces into one shape, whose rim is as plain as may be."""

import math

import numpy as np

from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.error_model import Corrected
from polypuzzle.search.geometry.outlines import joined
from polypuzzle.search.geometry.polygons import perimeter
from polypuzzle.search.goal.base import Answer, Goal
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict import support
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.verdict.results import solved, with_outline
from polypuzzle.search.walk.weights import ANY

# Without a frame: the log odds against a rim for the log of its length, for each corner, and for
# one that is square to within so many radians. Merit counts little, as it varies with the model.
RIM_LENGTH, CORNER, SQUARE_CORNER, SQUARE, MERIT_BESIDE_RIM = 60.0, 3.0, 1.0, 0.03, 0.1


class Join(Goal):
    def __init__(self, standard: Standard, noises: tuple[float, ...] = ()) -> None:
        super().__init__(standard, noises)
        self.weights = self.weights._replace(  # along the rim, even the edges of cells run straight
            straight=ANY.straight - ANY.bent + self.weights.bent,
            straight_rarity=ANY.straight_rarity,
            straight_error=ANY.straight_error,
        )

    def judge(self, found: Arrangement) -> Answer | None:
        if found.left or not support.held(self.instance, found).all():
            return None
        account = self.standard.account(found)
        if not account or not (result := solved(account)):
            return None
        flaw = self._raggedness(found) - MERIT_BESIDE_RIM * found.merit
        return Answer(with_outline(result), found, account, flaw, TUNING.rim_doubt)

    def _raggedness(self, found: Arrangement) -> float:
        """The log odds against an arrangement's rim: things are made compact and plain."""
        shapes, reach = Corrected(self.instance, found.model), found.model.reach
        outlines = [pose.move(shapes.outlines[pose.piece]) for pose in found.settled.poses]
        if (rim := joined(outlines, 2 * reach, reach)) is None:
            return math.inf
        runs = np.diff(rim[0], append=rim[0][:2])
        square = np.abs(np.angle(runs[1:] / runs[:-1]) - math.pi / 2) < SQUARE
        return RIM_LENGTH * math.log(perimeter(rim)) + np.where(square, SQUARE_CORNER, CORNER).sum()
