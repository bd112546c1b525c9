"""A puzzle that was drawn assembled already shows its answer."""

import numpy as np
import shapely

from polypuzzle.model import Placement, Puzzle
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.methods.base import Method
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.walk.walk import Plan

IN_PLACE = 0.02  # the share of the pieces' area that may overlap, or lie outside the frame
DRAWING_NOISE = 3e-4  # curves that two pieces share are flattened apart by about this much


class AsDrawn(Method):
    name, stage = "as drawn", "greedy"

    @staticmethod
    def suits(puzzle: Puzzle, curved: float) -> bool:
        return True

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        puzzle, centroids = findings.instance.puzzle, findings.instance.centroids
        lie_apart = len(np.unique(np.round(centroids, 6))) > self.pieces / 2
        if puzzle.frame and lie_apart and not (puzzle.placed or puzzle.pictures):
            self.due.append(Task(self.name, _as_drawn, 0))


def _as_drawn(work: Work) -> Outcome:
    instance = work.instance
    poses = [instance.pose(Placement(name, False, 0, (0, 0))) for name in instance.numbers]
    room, area = instance.room(1.0), sum(instance.areas)
    centres = [(pose.centre.real, pose.centre.imag) for pose in poses]
    if not shapely.contains_xy(room.convex_hull, centres).all():
        return Outcome()
    if shapely.union_all(instance.shapes(poses)).intersection(room).area < (1 - IN_PLACE) * area:
        return Outcome()
    board = work.board(ErrorModel(DRAWING_NOISE))
    return work.finish(board, Plan(), poses)._replace(is_given=True)
