"""Going on from poses that are given: by an earlier result, or by a drawing of the whole."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import shapely

from polypuzzle.model import Placement
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.hypotheses import Hypothesis
from polypuzzle.search.method import Method
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.task import Outcome, Task, Work

IN_PLACE = 0.02  # the share of the pieces' area that may overlap, or lie outside the frame
DRAWING_NOISE = 3e-4  # curves that two pieces share are flattened apart by about this much


class FromStart(Method):
    """A walk from the largest group of an earlier result. Repairs take it from there."""

    name, stage = "start", "greedy"

    def openings(self, hypothesis: Hypothesis) -> Iterator[Task]:
        for poses in self.findings.given[:1]:
            yield Task(self.name, partial(_onward, model=hypothesis.model, poses=poses), 0)


def _onward(work: Work, model: ErrorModel, poses: Sequence[Pose]) -> Outcome:
    return finish(work, board_for(work, model), Plan(), work.instance.after_hints(poses))


class AsDrawn(Method):
    name, stage, curved = "as drawn", "greedy", (False, True)

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        puzzle, centroids = self.instance.puzzle, self.instance.centroids
        lie_apart = len(np.unique(np.round(centroids, 6))) > self.pieces / 2
        if puzzle.frame and lie_apart and not (puzzle.placed or puzzle.pictures):
            self.due.append(Task(self.name, _as_drawn, 0))

    def learn(self, task: Task, outcome: Outcome) -> None:
        super().learn(task, outcome)
        self.findings.is_settled |= bool(outcome.answer)  # a drawing needs no rival


def _as_drawn(work: Work) -> Outcome:
    instance = work.instance
    poses = [instance.pose(Placement(name, False, 0, (0, 0))) for name in instance.numbers]
    room, area = instance.room(1.0), sum(instance.areas)
    centres = [(pose.centre.real, pose.centre.imag) for pose in poses]
    if not shapely.contains_xy(room.convex_hull, centres).all():
        return Outcome()
    if shapely.union_all(instance.shapes(poses)).intersection(room).area < (1 - IN_PLACE) * area:
        return Outcome()
    if not instance.is_curved:
        return _onward(work, ErrorModel(DRAWING_NOISE), poses)
    from polypuzzle.search.evidence.curves import assembly, calibration  # and with them, scipy

    drawn = calibration.of_a_drawing(DRAWING_NOISE / instance.piece_size)
    return Outcome(assembly.assembled(instance, assembly.laid_out(instance, drawn, [poses]), drawn))
