"""The tasks of matching curves: calibrate and pair, fit the pairs, assemble, and repair."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.goal import Join
from polypuzzle.search.methods.curves import pool
from polypuzzle.search.methods.curves.calibration import Calibration, calibrate
from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.joining import Joining, fill_pockets, join_all
from polypuzzle.search.methods.curves.judging import judged
from polypuzzle.search.methods.curves.kernel.records import JOINT
from polypuzzle.search.methods.curves.settling import review
from polypuzzle.search.methods.curves.sure import Bar, Blocks, sure_blocks
from polypuzzle.search.methods.curves.tuning import CURVES
from polypuzzle.search.methods.curves.undoing import undo
from polypuzzle.search.task import HaltedError, Outcome, Work
from polypuzzle.search.verdict.accounts import Standard


@dataclass(frozen=True, eq=False)
class Assembly:
    """Groups as a task left them. Its `merit` is counted in typical contacts."""

    calibration: Calibration
    first: np.ndarray  # the best joints of the loose pieces
    places: np.ndarray
    contacts: np.ndarray
    merit: float
    sure: Blocks
    has_poor_piece: bool  # as one has that lies the wrong way round in its place


def start(work: Work, flips: bool | None, is_first: bool) -> Outcome:
    """Calibrate, and propose the first joints. Unless `flips` says, the pieces tell if they may."""
    calibration = calibrate(work, work.instance.puzzle.flips and flips is not False, is_first)
    calibration = calibration if flips is None else replace(calibration, flips=flips)
    are_many = len(work.instance.pieces) > CURVES.calibration_pieces
    is_clear = are_many and calibration.clarity > CURVES.clear
    groups = calibration.groups(work.instance)
    return Outcome(rest=(calibration, pool.propose(work, groups, calibration.flips, is_clear)))


def fit(work: Work, calibration: Calibration, joints: np.ndarray) -> Outcome:
    return Outcome(rest=pool.promising(work, calibration.groups(work.instance), joints))


def assemble(work: Work, calibration: Calibration, joints: list[np.ndarray]) -> Outcome:
    groups = calibration.groups(work.instance)
    ranked = pool.ranked(work, groups, np.concatenate(joints, dtype=JOINT))
    calibration = calibration.with_odds(ranked, len(groups.places))
    kept = CURVES.first_kept * len(groups.places) + CURVES.least_hits
    first = ranked[np.argsort(-ranked["margin"], kind="stable")[:kept]]
    return _joined(work, groups, calibration, Joining(calibration.flips), first, -math.inf)


def repair(work: Work, old: Assembly, boldness: float) -> Outcome:
    calibration, random = old.calibration, work.random
    groups = calibration.groups(work.instance, old.places, old.contacts)
    undo(groups, calibration, random, boldness)
    tries_flips = work.instance.puzzle.flips and random.random() < CURVES.flip_turns
    greed, luck = random.choice(CURVES.greeds), random.choice(CURVES.lucks)
    how = Joining(calibration.flips or tries_flips, greed, luck)
    return _joined(work, groups, calibration, how, old.first, old.merit + CURVES.progress)


def _joined(
    work: Work,
    groups: Groups,
    calibration: Calibration,
    how: Joining,
    first: np.ndarray,
    to_beat: float,
) -> Outcome:
    """Join all that can be. It is checked as an answer only if its merit is past `to_beat`."""
    with suppress(HaltedError):
        if len(groups.contacts) and work.random.random() < CURVES.pocket_turns:
            fill_pockets(work, groups, calibration, how)
        join_all(work, groups, calibration, how, first)
    is_off = abs(growth := review(groups)) > CURVES.least_regrowth * calibration.errors.noise
    is_closed = groups.free_outline < CURVES.open_share * groups.outline
    if is_off and is_closed and work.goal.standard.kerf is None:
        calibration = calibration.grown(growth)
        review(groups := calibration.groups(work.instance, groups.places, groups.contacts))
    blocks = sure_blocks(groups, Bar(calibration.chance, CURVES.merit_discount, calibration.misfit))
    evidence = blocks.surplus + CURVES.unsure_weight * groups.contacts["own"].sum()
    merit = float(evidence / calibration.typical - CURVES.flip_cost * groups.flipped)
    is_poor = bool(groups.poor(CURVES.doubtful_fit * calibration.density).any())
    assembly = Assembly(calibration, first, groups.places, groups.contacts, merit, blocks, is_poor)
    is_new = merit > to_beat and not work.goal.halted[0]
    return Outcome(
        rest=assembly, groups=judged(work.goal.standard, groups, calibration, merit, is_new)
    )


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by using each on next to nothing."""
    square = Shape(((0, 0), (1, 0), (1, 1), (0, 1)))
    instance = Instance(Puzzle((), (Piece("A", square),)))
    work = Work(Join(Standard(instance)))
    groups = calibrate(work, False, True).groups(instance)
    for use in (pool.fitted, pool.weighed):
        use(work, groups, np.zeros(1, JOINT))
    review(groups)
