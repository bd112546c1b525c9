"""The result of curved pieces that were joined into groups: solved, or the groups that are sure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import shapely

from polypuzzle.layout import spread
from polypuzzle.model import Result, Status
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.overlaps import clear_of_others
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict.accounts import KERFS, Standard
from polypuzzle.search.verdict.results import checked, completed, placed, with_outline
from polypuzzle.search.verdict.upright import upright, upright_in_frame

# The widest gap or overlap between curved pieces that belong together is some noises, and what the
# rounding of corners leaves at a junction, in piece sizes. Outlines that were measured also have
# fluff and chips: in a picture of any size up to a blemish, and else the more the noisier they are.
NOISES, JUNCTION, BLEMISH, BLEMISH_NOISES = 20.0, 0.03, 0.1, 50.0


@dataclass(frozen=True, eq=False)
class SureGroups:
    """Groups of pieces, the largest first, each in its own coordinates or in the frame's.

    `solved` is the result that all the pieces make, sure or not, if that has passed `verify`.
    """

    groups: Sequence[Sequence[Pose]]
    model: ErrorModel
    merit: float
    solved: Result | None = None

    @property
    def rank(self) -> tuple[bool, float]:
        return bool(self.solved), self.merit

    @property
    def placed(self) -> int:
        return sum(map(len, self.groups))


def tolerance_of(standard: Standard, model: ErrorModel, blemished: bool = True) -> float:
    instance = standard.instance
    if standard.tolerance is not None:
        return standard.tolerance
    blemish = BLEMISH * instance.piece_size
    if not instance.puzzle.pictures:
        blemish = min(blemish, BLEMISH_NOISES * model.noise)
    spacing = 2 * (model.growth + model.inset)  # pieces that lie loose lean against two sides
    usual = KERFS * spacing + NOISES * model.noise + JUNCTION * instance.piece_size
    return min(instance.loosest, usual + blemish * blemished)


def solved(standard: Standard, model: ErrorModel, poses: Sequence[Pose]) -> Result | None:
    """The solved result, if the poses are one."""
    instance = standard.instance
    poses = poses if instance.frame or instance.hints else upright(instance, poses)
    claim = _claim(standard, model, poses, "solved")
    if instance.frame:
        turned = None if instance.hints else upright_in_frame(instance, poses, model.scale)
        result = checked(_claim(standard, model, turned, "solved")) if turned else None
        return result or checked(claim)
    # A socket in the rim passes for a hole if its neck is within the tolerance, so less may do.
    least = standard.in_units(tolerance_of(standard, model, blemished=False))
    result = checked(claim) or checked(replace(claim, tolerance=least))
    return result and with_outline(result)


def partial(standard: Standard, found: SureGroups) -> Result:
    """The groups side by side, without any piece that overlaps another."""
    instance, model = standard.instance, found.model
    poses = _side_by_side(instance, found.groups)
    if not (result := checked(_claim(standard, model, poses, "partial"))):
        hinted = {hint.piece for hint in instance.hints}
        poses = [*instance.hints, *(pose for pose in poses if pose.piece not in hinted)]
        clear = clear_of_others(poses, instance, model.scale, tolerance_of(standard, model) / 2)
        result = checked(_claim(standard, model, list(compress(poses, clear)), "partial"))
    result = result or _claim(
        replace(standard, tolerance=instance.loosest), model, instance.hints, "partial"
    )
    return completed(result)


def _claim(standard: Standard, model: ErrorModel, poses: Sequence[Pose], status: Status) -> Result:
    tolerance = standard.in_units(tolerance_of(standard, model))
    return placed(
        standard.instance, model, poses, Result(status, standard.instance.puzzle, (), tolerance)
    )


def _side_by_side(instance: Instance, groups: Sequence[Sequence[Pose]]) -> list[Pose]:
    """A group in a frame, or with hints, stays where it is."""
    hinted = {hint.piece for hint in instance.hints}
    stays = [bool(instance.frame) or any(pose.piece in hinted for pose in each) for each in groups]
    fixed = [pose for group in compress(groups, stays) for pose in group]
    free = [upright(instance, group) for group, stay in zip(groups, stays, strict=True) if not stay]
    boxes = [_box(instance, group) for group in free]
    moved = spread(boxes, _box(instance, fixed) if fixed else None)
    shifts = [np.subtract(new.bounds, old.bounds) for new, old in zip(moved, boxes, strict=True)]
    return fixed + [
        pose._replace(centre=pose.centre + complex(*shift[:2]))
        for group, shift in zip(free, shifts, strict=True)
        for pose in group
    ]


def _box(instance: Instance, poses: Sequence[Pose]) -> shapely.Polygon:
    return shapely.box(*shapely.total_bounds(instance.shapes(poses)))
