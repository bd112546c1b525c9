"""What some groups amount to: an answer, if `verify` agrees, and the blocks that are sure."""

import math
from collections.abc import Iterable

import numpy as np

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.curves.calibration import Calibration
from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.sure import lie_snugly, sure_blocks
from polypuzzle.search.methods.curves.tuning import CURVES
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.verdict.assembled import Assembled, solved


def judged(
    standard: Standard, groups: Groups, calibration: Calibration, merit: float, is_new: bool
) -> Assembled:
    """The sure blocks. Only groups that are new are worth the check of an answer."""
    instance, unit = standard.instance, standard.instance.piece_size
    places = groups.places[["flip", "turn", "shift"]][: len(instance.pieces)].tolist()
    poses = [Pose(n, flip, turn, unit * shift) for n, (flip, turn, shift) in enumerate(places)]
    growth, scale = unit * max(0.0, calibration.strengths[0]), calibration.frame_scale
    bare = _bare(instance, calibration, range(len(poses)))
    play = max(0.0, bare) / instance.frame_perimeter if instance.frame else 0.0
    model = ErrorModel(unit * calibration.noise, growth, play, scale)
    whole = [poses[piece] for piece in _whole(instance, groups, calibration)] if is_new else []
    sure = [[poses[piece] for piece in block] for block in _sure(groups, calibration, len(poses))]
    return Assembled(sure, model, merit, solved(standard, model, whole) if whole else None)


def _bare(instance: Instance, calibration: Calibration, pieces: Iterable[int]) -> float:
    """The area of the frame that some pieces and their kerf leave."""
    growth = calibration.strengths[0] * instance.piece_size
    covered = sum(instance.areas[n] + growth * instance.perimeters[n] for n in pieces)
    return instance.frame_area * calibration.frame_scale**2 - covered


def _whole(instance: Instance, groups: Groups, calibration: Calibration) -> list[int]:
    """The pieces that may be an answer, if any. A frame may leave some to spare."""
    group = groups.places["group"]
    pieces = np.flatnonzero(group[: len(instance.pieces)] == group[-1]).tolist()
    if not instance.frame:
        return pieces if groups.count == 1 and _is_one_shape(groups, calibration.chance) else []
    most = CURVES.most_bare if groups.count == 1 else instance.piece_size**2 / 2
    return pieces if _bare(instance, calibration, pieces) < most else []


def _is_one_shape(groups: Groups, chance: float) -> bool:
    """Whether a group of all the pieces is one that chance would not give."""
    if sure_blocks(groups, chance).count == 1:
        return True
    every = np.ones(len(groups.places), bool)
    if not _is_compact(groups, every) or _loose(groups, every, chance).any():
        return False
    return lie_snugly(groups, sure_blocks(groups, CURVES.chance_if_whole * chance))


def _nearly_whole(groups: Groups, chance: float, count: int) -> np.ndarray:
    """Nearly all of the pieces, if they make such a shape but for some. Else none."""
    labels = sure_blocks(groups, CURVES.chance_if_whole * chance).labels
    inside = (labels == np.bincount(labels).argmax()) & (np.arange(len(labels)) < count)
    while inside.sum() > CURVES.nearly_all * count:
        if not (loose := _loose(groups, inside, chance)).any():
            return inside & _is_compact(groups, inside)
        inside &= ~loose
    return np.zeros(len(labels), bool)


def _is_compact(groups: Groups, among: np.ndarray) -> bool:
    """Whether some pieces have little rim, and close many rings."""
    count, contacts = among.sum(), groups.contacts_among(among)
    rim = 1 - 2 * contacts["length"].sum() / groups.perimeters[among].sum()
    rings = np.sum(contacts["length"] > CURVES.short_contact) - (count - 1)
    return bool(rim < CURVES.compact / math.sqrt(count) and rings >= CURVES.rings * (count - 1))


def _loose(groups: Groups, among: np.ndarray, chance: float) -> np.ndarray:
    """Those that stick out of the rim, with no more evidence than any piece might find there."""
    evidence, length = (groups.sums(field, among) for field in ("telling", "length"))
    sticks_out = length < CURVES.snug[0] * groups.perimeters
    return among & sticks_out & (evidence <= chance * np.sqrt(length))


def _sure(groups: Groups, calibration: Calibration, count: int) -> list[np.ndarray]:
    """The pieces of each sure block. A frame holds its own block, and the largest in it."""
    labels = sure_blocks(groups, CURVES.chance_if_shown * calibration.chance).labels
    if (shape := _nearly_whole(groups, calibration.chance, count)).any():
        labels[np.isin(labels, labels[shape])] = labels[shape][0]
    sizes = np.bincount(labels[:count], minlength=len(labels))
    order = np.argsort(-sizes, kind="stable")
    kept = order[(sizes[order] > 1) | np.isin(order, labels[groups.fixed])]
    if count == len(labels):
        return [np.flatnonzero(labels == label) for label in kept]
    seated = kept[groups.places["group"][kept] == groups.places["group"][count]]
    return [np.flatnonzero(np.isin(labels[:count], [labels[count], seated[0]]))]
