"""What some groups amount to: an answer, if `verify` agrees, and the blocks that are sure."""

import math

import numpy as np

from polypuzzle.search.geometry.error_model import ErrorModel, bare_area
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.curves.calibration import Calibration
from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.sure import Bar, Blocks, firm_blocks, lie_snugly, sure_blocks
from polypuzzle.search.methods.curves.tuning import CURVES
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.verdict.sure_groups import SureGroups, solved


def judged(
    standard: Standard, groups: Groups, calibration: Calibration, merit: float, is_new: bool
) -> SureGroups:
    """The sure blocks. Only groups that are new are worth the check of an answer."""
    instance, unit = standard.instance, standard.instance.piece_size
    places = groups.places[["flip", "turn", "shift"]][: len(instance.pieces)].tolist()
    poses = [Pose(n, flip, turn, unit * shift) for n, (flip, turn, shift) in enumerate(places)]
    bias = ErrorModel(0.0, unit * calibration.strengths[0], scale=calibration.frame_scale)
    bare = bare_area(instance, bias, range(len(poses)))
    play = max(0.0, bare) / instance.frame_perimeter if instance.frame else 0.0
    model = ErrorModel(unit * calibration.noise, max(0.0, bias.growth), play, bias.scale)
    chance = calibration.chance
    likely = sure_blocks(groups, Bar(CURVES.chance_if_whole * chance))
    whole = [poses[n] for n in _whole(instance, groups, bias, chance, likely)] if is_new else []
    sure = [[poses[n] for n in block] for block in _sure(groups, calibration, likely, len(poses))]
    return SureGroups(sure, model, merit, solved(standard, model, whole) if whole else None)


def _whole(
    instance: Instance, groups: Groups, bias: ErrorModel, chance: float, likely: Blocks
) -> list[int]:
    """The pieces that may be an answer, if any. A frame may leave some to spare."""
    group = groups.places["group"]
    pieces = np.flatnonzero(group[: len(instance.pieces)] == group[-1]).tolist()
    if not instance.frame:
        return pieces if groups.count == 1 and _is_one_shape(groups, chance, likely) else []
    most = CURVES.most_bare if groups.count == 1 else instance.piece_size**2 / 2
    return pieces if bare_area(instance, bias, pieces) < most else []


def _is_one_shape(groups: Groups, chance: float, likely: Blocks) -> bool:
    """Whether a group of all the pieces is one that chance would not give."""
    if sure_blocks(groups, Bar(chance)).count == 1:
        return True
    every = np.ones(len(groups.places), bool)
    if not _is_compact(groups, every) or _loose(groups, every, chance).any():
        return False
    return lie_snugly(groups, likely)


def _nearly_whole(groups: Groups, chance: float, likely: Blocks, count: int) -> np.ndarray:
    """Nearly all of the pieces, if they make such a shape but for some. Else none."""
    labels = likely.labels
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


def _sure(groups: Groups, calibration: Calibration, likely: Blocks, count: int) -> list[np.ndarray]:
    """The pieces of each sure block. A frame holds its own block, and the largest in it."""
    chance = calibration.chance
    bar = Bar(CURVES.chance_if_shown * chance, misfit=calibration.misfit)
    labels = firm_blocks(groups, bar).labels
    if (shape := _nearly_whole(groups, chance, likely, count)).any():
        labels[np.isin(labels, labels[shape])] = labels[shape][0]
    sizes = np.bincount(labels[:count], minlength=len(labels))
    order = np.argsort(-sizes, kind="stable")
    kept = order[(sizes[order] > 1) | np.isin(order, labels[groups.fixed])]
    if count == len(labels):
        return [np.flatnonzero(labels == label) for label in kept]
    seated = kept[groups.places["group"][kept] == groups.places["group"][count]]
    return [np.flatnonzero(np.isin(labels[:count], [labels[count], seated[0]]))]
