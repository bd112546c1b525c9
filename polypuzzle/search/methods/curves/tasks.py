"""The tasks of matching curves: calibrate and pair, fit the pairs, assemble, and repair."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.goal import Join
from polypuzzle.search.methods.curves import pool
from polypuzzle.search.methods.curves.calibration import Calibration, calibrate
from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.joining import Joining, join_all
from polypuzzle.search.methods.curves.kernel.records import JOINT
from polypuzzle.search.methods.curves.settling import review
from polypuzzle.search.methods.curves.sure import Blocks, lie_snugly, sure_blocks
from polypuzzle.search.methods.curves.tuning import CURVES
from polypuzzle.search.methods.curves.undoing import undo
from polypuzzle.search.task import HaltedError, Outcome, Work
from polypuzzle.search.verdict import assembled


@dataclass(frozen=True, eq=False)
class Assembly:
    """Groups as a task left them. Its `merit` is counted in typical contacts."""

    calibration: Calibration
    first: np.ndarray  # the best joints of the loose pieces
    places: np.ndarray
    contacts: np.ndarray
    merit: float
    is_sure: bool  # whether all pieces make one sure block
    sure_share: float  # of the pieces, that lie in a sure block


def start(work: Work, flips: bool | None, is_first: bool) -> Outcome:
    """Calibrate, and propose the first joints. Unless `flips` says, the pieces tell if they may."""
    calibration = calibrate(work, work.instance.puzzle.flips and flips is not False, is_first)
    calibration = calibration if flips is None else replace(calibration, flips=flips)
    is_clear = (
        calibration.clarity > CURVES.clear and len(work.instance.pieces) > CURVES.calibration_pieces
    )
    groups = calibration.groups(work.instance)
    return Outcome(rest=(calibration, pool.propose(work, groups, calibration.flips, is_clear)))


def fit(work: Work, calibration: Calibration, joints: np.ndarray) -> Outcome:
    return Outcome(rest=pool.promising(work, calibration.groups(work.instance), joints))


def assemble(work: Work, calibration: Calibration, parts: list[np.ndarray]) -> Outcome:
    groups = calibration.groups(work.instance)
    joints = pool.ranked(work, groups, np.concatenate(parts, dtype=JOINT))
    calibration = calibration.with_odds(joints, len(groups.places))
    best = np.argsort(-joints["margin"], kind="stable")[
        : CURVES.first_kept * len(groups.places) + CURVES.least_hits
    ]
    return _joined(work, groups, calibration, Joining(calibration.flips), joints[best], -math.inf)


def repair(work: Work, old: Assembly, boldness: float) -> Outcome:
    calibration, random = old.calibration, work.random
    groups = calibration.groups(work.instance, old.places, old.contacts)
    undo(groups, calibration, random, boldness)
    flips = calibration.flips or (
        work.instance.puzzle.flips and random.random() < CURVES.flip_turns
    )
    how = Joining(flips, random.choice(CURVES.greeds), random.choice(CURVES.lucks))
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
        join_all(work, groups, calibration, how, first)
    if (
        abs(growth := review(groups)) > CURVES.least_regrowth * calibration.errors.noise
        and work.goal.standard.kerf is None
    ):
        calibration = calibration.grown(growth)
        review(groups := calibration.groups(work.instance, groups.places, groups.contacts))
    instance, blocks = work.instance, sure_blocks(groups, calibration.chance)
    evidence = blocks.surplus + CURVES.unsure_weight * groups.contacts["own"].sum()
    merit = evidence / calibration.typical - CURVES.flip_cost * groups.flipped
    unit, count = instance.piece_size, len(instance.pieces)
    model = ErrorModel(
        unit * calibration.noise,
        unit * max(0.0, calibration.strengths[0]),
        unit * _play(instance, calibration),
        calibration.frame_scale,
    )
    poses = [
        Pose(piece, flip, turn, unit * shift)
        for piece, (flip, turn, shift) in enumerate(
            groups.places[["flip", "turn", "shift"]][:count].tolist()
        )
    ]
    whole = (
        _whole(instance, groups, calibration) if merit > to_beat and not work.goal.halted[0] else []
    )
    solved = (
        assembled.solved(work.goal.standard, model, [poses[n] for n in whole]) if whole else None
    )
    shown = sure_blocks(groups, CURVES.chance_if_shown * calibration.chance)
    sure = [[poses[piece] for piece in block] for block in _shown(groups, shown, count)]
    share = np.mean(np.bincount(blocks.labels)[blocks.labels] > 1)
    assembly = Assembly(
        calibration,
        first,
        groups.places,
        groups.contacts,
        merit,
        blocks.count == 1,
        share,
    )
    return Outcome(rest=assembly, assembled=assembled.Assembled(sure, model, merit, solved))


def _play(instance: Instance, calibration: Calibration) -> float:
    """The room all round the pieces in their frame, if none is missing, in piece sizes."""
    if not instance.frame:
        return 0.0
    grown = sum(instance.areas) + calibration.strengths[0] * instance.piece_size * sum(
        instance.perimeters
    )
    bare = instance.frame_area * calibration.frame_scale**2 - grown
    return max(0.0, bare) / instance.frame_perimeter / instance.piece_size


def _whole(instance: Instance, groups: Groups, calibration: Calibration) -> list[int]:
    """The pieces that are worth checking as an answer, if any. A frame may leave some to spare."""
    group = groups.places["group"]
    pieces = np.flatnonzero(group[: len(instance.pieces)] == group[-1]).tolist()
    if not instance.frame:
        return pieces * (groups.count == 1 and _is_one_shape(groups, calibration.chance))
    growth = calibration.strengths[0] * instance.piece_size
    covered = sum(instance.areas[n] + growth * instance.perimeters[n] for n in pieces)
    bare = instance.frame_area * calibration.frame_scale**2 - covered
    return pieces * bool(
        bare < (CURVES.most_bare if groups.count == 1 else instance.piece_size**2 / 2)
    )


def _is_one_shape(groups: Groups, chance: float) -> bool:
    """Whether a group of all the pieces is one that chance would not give."""
    count, rim = len(groups.places), groups.free_outline / groups.outline
    rings = np.sum(groups.contacts["length"] > CURVES.short_contact) - (count - 1)
    if rim > CURVES.compact / math.sqrt(count) or rings < CURVES.rings * (count - 1):
        return sure_blocks(groups, CURVES.chance_if_shown * chance).count == 1
    return lie_snugly(groups, sure_blocks(groups, CURVES.chance_if_whole * chance))


def _shown(groups: Groups, blocks: Blocks, count: int) -> list[np.ndarray]:
    """The pieces of each sure block. A frame holds its own block, and the largest in it."""
    labels = blocks.labels[:count]
    sizes = np.bincount(labels, minlength=len(blocks.labels))
    order = np.argsort(-sizes, kind="stable")
    kept = order[(sizes[order] > 1) | np.isin(order, blocks.labels[groups.fixed])]
    if count == len(blocks.labels):
        return [np.flatnonzero(labels == label) for label in kept]
    seated = kept[groups.places["group"][kept] == groups.places["group"][count]]
    return [np.flatnonzero(np.isin(labels, [blocks.labels[count], seated[0]]))]


def warm_up() -> None:
    """Load the kernels, or compile them on a first run, by using each on next to nothing."""
    square = Shape(((0, 0), (1, 0), (1, 1), (0, 1)))
    instance = Instance(Puzzle((), (Piece("A", square),)))
    work = Work(Join(instance, (), None, None))
    groups = calibrate(work, False, True).groups(instance)
    for use in (pool.fitted, pool.weighed):
        use(work, groups, np.zeros(1, JOINT))
    review(groups)
