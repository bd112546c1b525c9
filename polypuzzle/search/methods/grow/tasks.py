"""The tasks of matching curves: calibrate and pair, fit the pairs, assemble, and repair."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polypuzzle.search.blocks import blocks
from polypuzzle.search.evidence.curves import pool
from polypuzzle.search.evidence.curves.assembly import CurveAssembly, assembled, laid_out
from polypuzzle.search.evidence.curves.calibration import Calibration, calibrate
from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.kernel.records import JOINT
from polypuzzle.search.evidence.curves.settling import regrowth, review
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.geometry import graphs
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.grow.joining import Joining, fill_pockets, join_all
from polypuzzle.search.methods.grow.tuning import GROW
from polypuzzle.search.methods.grow.undoing import undo
from polypuzzle.search.task import HaltedError, Outcome, Work


class Grown(NamedTuple):
    """An assembly, and what its repairs go by."""

    assembly: CurveAssembly
    first: np.ndarray  # the best joints of the loose pieces
    is_one_block: bool
    share_held: float  # of the pieces, in blocks
    has_poor_piece: bool  # as one has that lies the wrong way round in its place


def start(work: Work, flips: bool | None, is_first: bool) -> Outcome:
    """Calibrate, and propose the first joints. Unless `flips` says, the pieces tell if they may."""
    may_flip, kerf = work.instance.puzzle.flips and flips is not False, work.goal.standard.kerf
    calibration = calibrate(work.instance, kerf, work.random, work.spend, may_flip, is_first)
    calibration = calibration if flips is None else replace(calibration, flips=flips)
    are_many = len(work.instance.pieces) > CURVES.calibration_pieces
    is_clear = are_many and calibration.clarity > CURVES.clear
    groups = calibration.groups(work.instance)
    return Outcome(
        rest=(calibration, pool.propose(work.spend, groups, calibration.flips, is_clear))
    )


def fit(work: Work, calibration: Calibration, joints: np.ndarray) -> Outcome:
    return Outcome(rest=pool.promising(work.spend, calibration.groups(work.instance), joints))


def assemble(
    work: Work, calibration: Calibration, joints: list[np.ndarray], given: Sequence[Sequence[Pose]]
) -> Outcome:
    groups = calibration.groups(work.instance)
    ranked = pool.ranked(work.spend, groups, np.concatenate(joints, dtype=JOINT))
    calibration = calibration.with_odds(ranked, len(groups.places))
    kept = GROW.first_kept * len(groups.places) + CURVES.least_hits
    first = ranked[np.argsort(-ranked["margin"], kind="stable")[:kept]]
    groups = laid_out(work.instance, calibration, given) if given else groups
    return _joined(work, groups, calibration, Joining(calibration.flips), first, -math.inf)


def repair(work: Work, old: Grown, boldness: float) -> Outcome:
    assembly, instance, random = old.assembly, work.instance, work.random
    calibration = assembly.calibration
    groups = assembly.groups(instance)
    undo(work, groups, calibration, boldness)
    tries_flips = work.instance.puzzle.flips and random.random() < GROW.flip_turns
    greed, luck = random.choice(GROW.greeds), random.choice(GROW.lucks)
    how = Joining(calibration.flips or tries_flips, greed, luck)
    return _joined(work, groups, calibration, how, old.first, assembly.merit + GROW.progress)


def _joined(
    work: Work,
    groups: Groups,
    calibration: Calibration,
    how: Joining,
    first: np.ndarray,
    to_beat: float,
) -> Outcome:
    """Join all that can be. It is handed in only if its merit is past `to_beat`."""
    with suppress(HaltedError):
        is_repair = to_beat > -math.inf
        if (is_repair or len(groups.contacts)) and work.random.random() < GROW.pocket_turns:
            fill_pockets(work, groups, calibration, how, first)
        join_all(work, groups, calibration, how, first)
    review(groups)
    instance, is_closed = work.instance, groups.free_outline < GROW.open_share * groups.outline
    growth = regrowth(groups) if is_closed and work.goal.standard.kerf is None else 0.0
    if abs(growth) > GROW.least_regrowth * calibration.errors.noise:
        calibration = calibration.grown(growth)
        review(groups := calibration.groups(instance, groups.places, groups.contacts))
    assembly = assembled(instance, groups, calibration)
    odds = blocks(instance, assembly.joints, calibration.charge(CURVES.merit_discount)).odds
    held = graphs.graph_of(pair for pair in odds if odds[pair] > 0)
    is_one = any(len(block) == len(groups.places) for block in graphs.groups(held))
    is_poor = bool(groups.poor(GROW.doubtful_fit * calibration.density).any())
    grown = Grown(assembly, first, is_one, len(held) / len(groups.places), is_poor)
    return Outcome(assembly if assembly.merit > to_beat else None, rest=grown)
