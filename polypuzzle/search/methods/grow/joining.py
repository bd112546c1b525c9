"""Joining groups, the surest joint first. Each joint made is evidence for and against the rest."""

from dataclasses import dataclass

import numpy as np

from polypuzzle.search.evidence.curves import pool
from polypuzzle.search.evidence.curves.calibration import Calibration, least_chance
from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.kernel.records import JOINT
from polypuzzle.search.evidence.curves.settling import settle
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.methods.grow.tuning import GROW, Stage
from polypuzzle.search.task import Work


@dataclass(frozen=True)
class Joining:
    """How to go about it. A joint's priority is its margin, and `greed` times its evidence."""

    flips: bool
    greed: float = GROW.greed
    luck: float = 0.0  # the spread of what each joint's evidence gains by lot, in typical contacts


def join_all(
    work: Work, groups: Groups, calibration: Calibration, how: Joining, first: np.ndarray
) -> None:
    """Go through the stages, each less demanding, from the `first` pool of the loose pieces.

    The pool is renewed whenever much less outline is free, or so little that it costs nothing.
    """
    lot, searched = np.random.default_rng(work.random.getrandbits(32)), groups.outline
    joints, is_ranked = first[groups.is_open(first)], False
    beyond_chance = GROW.beyond_chance * calibration.least / calibration.typical
    for stage in GROW.stages:
        are_many = groups.count > GROW.last_groups * len(groups.places) + CURVES.few
        if are_many and not (stage.needs_curves or work.goal.standard.guess):
            return  # to stuff so many into place shows nothing
        if are_many and stage.needs_curves:  # nor do joints that chance would give
            stage = stage._replace(evidence=max(stage.evidence, beyond_chance))
        count = 0
        while 1 < groups.count != count:
            free, count = groups.free_outline, groups.count
            if free < GROW.renewal * searched or (free < searched and count <= CURVES.few):
                new = pool.promising(
                    work.spend, groups, pool.propose(work.spend, groups, how.flips)
                )
                joints = np.concatenate([joints, new], dtype=JOINT)
                searched, is_ranked = free, False
            if not is_ranked:
                joints["luck"] = lot.normal(0, how.luck * calibration.typical, len(joints))
                joints, is_ranked = pool.ranked(work.spend, groups, joints), True
            joints = _rounds(work, groups, joints, stage, calibration.typical, how.greed)


def fill_pockets(
    work: Work, groups: Groups, calibration: Calibration, how: Joining, first: np.ndarray
) -> None:
    """Make only joints that close a ring, the strongest first, while they are beyond chance.

    Where one contact proves little, loose pieces would else be used up by wrong partners. If there
    are too few pockets to begin with, some of the best pairs of the `first` pool make them.
    """
    lot, typical = np.random.default_rng(work.random.getrandbits(32)), calibration.typical
    if len(groups.contacts) < GROW.fewest_contacts:
        pairs = first[groups.is_open(first)]
        odds = pairs["margin"] + pairs["own"] + lot.normal(0, GROW.seed_luck * typical, len(pairs))
        _make(work, groups, pairs[np.argsort(-odds)[: GROW.seeds]], 0.0)
    lucks = lot.normal(0, GROW.pocket_luck * how.luck * typical, len(groups.places))
    wariness = work.random.choice(GROW.pocket_wariness)
    joints, known, least = np.empty(0, JOINT), 0, GROW.pocket * typical
    while groups.count > 1:
        if len(new := groups.contacts[known:]):
            known, beside = len(groups.contacts), np.zeros(len(groups.places), bool)
            beside[new["one"]] = beside[new["two"]] = True
            found = pool.promising(
                work.spend, groups, pool.propose_beside(work.spend, groups, how.flips, beside)
            )
            joints = np.concatenate([joints, pool.ranked(work.spend, groups, found)], dtype=JOINT)
        joints = pool.compete(groups, joints)
        leads = joints["margin"].clip(*np.multiply(GROW.pocket_leads, typical))
        priorities = joints["evidence"] + leads / 2 + lucks[joints["one"]] + lucks[joints["two"]]
        is_weak = np.minimum(joints["telling"], joints["evidence"]) <= least
        priorities[is_weak | (joints["contacts"] < 2)] = -np.inf
        if (top := priorities.max(initial=-np.inf)) < least_chance(groups.count) + wariness:
            return
        bar = min(GROW.sure_pocket * typical, GROW.near_top_pocket * top)
        joints = _round(work, groups, joints, priorities, bar, least)


def _rounds(
    work: Work, groups: Groups, joints: np.ndarray, stage: Stage, typical: float, greed: float
) -> np.ndarray:
    """Make the joints that meet a stage's demands, and return the rest."""
    least, floor = stage.evidence * typical, stage.priority * typical
    while True:
        joints = pool.compete(groups, joints)
        able = joints["telling" if stage.needs_curves else "evidence"] > least
        able &= joints["contacts"] > 0
        priorities = joints["margin"] + greed * np.maximum(joints["evidence"], 0)
        if not stage.needs_margin:
            priorities = joints["evidence"] - least
        priorities[~able | ((joints["margin"] < 0) & stage.needs_margin)] = -np.inf
        if (top := priorities.max(initial=-np.inf)) < floor:
            return joints
        bar = max(floor, min(GROW.sure_priority * typical, GROW.near_top * top))
        joints = _round(work, groups, joints, priorities, bar, least)


def _round(
    work: Work, groups: Groups, joints: np.ndarray, priorities: np.ndarray, bar: float, least: float
) -> np.ndarray:
    """Make the joints whose priority reaches the `bar`, and return the rest as they then weigh."""
    order = np.argsort(-priorities, kind="stable")[: np.sum(priorities >= bar)]
    chosen = joints[order]
    new, joints[order] = _make(work, groups, chosen, least), chosen
    joints = joints[groups.is_open(joints)]
    stale = _stale(groups, joints, new)
    joints[stale] = pool.weighed(work.spend, groups, joints[stale])
    return joints


def _make(work: Work, groups: Groups, joints: np.ndarray, least: float) -> np.ndarray:
    """Make each joint in turn, unless those before it have spoilt it. Returns the new contacts."""
    made = [joints[:0]]
    for joint in joints[:, None]:
        allowed = max(0.0, joint["margin"][0] / 2) + GROW.reweighing
        made.append(groups.join(joint, max(least, joint["evidence"][0] - allowed)))
    new = np.concatenate(made, dtype=JOINT)
    work.spend(GROW.round_nodes + 2 * len(joints) + len(groups.contacts) // 2)
    groups.add(new)
    settle(groups)
    return new


def _stale(groups: Groups, joints: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Which joints may weigh differently, now that there are these new contacts."""
    group, is_frame = groups.places["group"], groups.curves.bodies["is_frame"]
    changed = np.isin(group, group[new["one"]])
    near = np.isin(np.arange(len(group)), [new["one"], new["two"]]) & ~is_frame
    one, two = groups.contacts["one"], groups.contacts["two"]
    for _ in range(2):
        beside = (near[one] | near[two]) & ~is_frame[two]
        near[one[beside]] = near[two[beside]] = True
    one, two = joints["one"], joints["two"]
    smaller = np.where(groups.size_at(one) < groups.size_at(two), one, two)
    reaches_far = (groups.size_at(smaller) > 3) | is_frame[two]
    return near[one] | near[two] | changed[smaller] | (reaches_far & (changed[one] | changed[two]))
