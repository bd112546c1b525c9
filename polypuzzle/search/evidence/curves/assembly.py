"""Groups of curved pieces as an assembly: their joints and their merit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polypuzzle.search.assembly import Assembly, Chance, Pair, Seam
from polypuzzle.search.blocks import blocks
from polypuzzle.search.evidence.curves.calibration import Calibration
from polypuzzle.search.evidence.curves.groups import Groups, places_of
from polypuzzle.search.evidence.curves.pairing import free_runs
from polypuzzle.search.evidence.curves.settling import review
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.geometry.error_model import ErrorModel, bare_area
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveAssembly(Assembly):
    """It has a pose for every piece, joined or not. Its merit is counted in typical contacts."""

    calibration: Calibration
    contacts: np.ndarray

    @cached_property
    def joints(self) -> dict[Pair, Seam]:
        return joints_of(self.contacts)

    @property
    def chance(self) -> Chance:
        """Pieces of one die mesh along any seam, but fragments do not."""
        is_worn = self.calibration.is_worn
        return self.calibration.charge(CURVES.worn_discount if is_worn else CURVES.ring_discount)

    def free_outline(
        self, instance: Instance, pieces: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Their points that touch nothing, which are on no straight rim, and their spacing."""
        groups = self.groups(instance)
        runs = [run for run in free_runs(groups) if len(run) * groups.curves.step > CURVES.exposed]
        points = np.concatenate([*runs, np.empty(0, int)])
        points = points[np.isin(groups.curves.points["body"][points], pieces)]
        is_cut = ~groups.curves.points["is_straight"][points]
        return instance.piece_size * groups.placed(points), is_cut, groups.curves.step

    def groups(self, instance: Instance) -> Groups:
        return self.calibration.groups(instance, places_of(instance, self.poses), self.contacts)


def joints_of(contacts: np.ndarray) -> dict[Pair, Seam]:
    rows = contacts[["one", "two", "own", "telling", "length", "misfit", "print"]].tolist()
    return {
        (min(one, two), max(one, two)): Seam(
            telling,
            length,
            length > CURVES.short_contact,
            length * (telling < own),
            misfit,
            print=seen,
        )
        for one, two, own, telling, length, misfit, seen in rows
    }


def assembled(instance: Instance, groups: Groups, calibration: Calibration) -> CurveAssembly:
    unit, places = instance.piece_size, groups.places[: len(instance.pieces)]
    rows = enumerate(places[["flip", "turn", "shift"]].tolist())
    poses = [Pose(number, flip, turn, unit * shift) for number, (flip, turn, shift) in rows]
    bias = ErrorModel(0.0, unit * calibration.strengths[0], scale=calibration.frame_scale)
    bare = bare_area(instance, bias, range(len(poses)))
    play = max(0.0, bare) / instance.frame_perimeter if instance.frame else 0.0
    model = ErrorModel(unit * calibration.noise, max(0.0, bias.growth), play, bias.scale)
    held = blocks(instance, joints_of(groups.contacts), calibration.charge(CURVES.merit_discount))
    evidence = held.surplus + CURVES.unsure_weight * groups.contacts["own"].sum()
    merit = float(evidence / calibration.typical - CURVES.flip_cost * groups.flipped)
    return CurveAssembly(model, poses, merit, calibration=calibration, contacts=groups.contacts)


def laid_out(
    instance: Instance, calibration: Calibration, given: Sequence[Sequence[Pose]]
) -> Groups:
    """Groups of poses, with whatever contacts they have. In a frame, they lie in it."""
    groups = calibration.groups(instance, places_of(instance, (p for each in given for p in each)))
    labels = groups.places["group"]
    for poses in given:
        pieces = [pose.piece for pose in poses]
        labels[pieces] = labels[-1] if instance.frame else labels[pieces].min()
    review(groups)
    return groups
