"""Undoing the joints that may be wrong, so that they can be made again with more known."""

import numpy as np

from polypuzzle.search.blocks import blocks
from polypuzzle.search.evidence.curves.assembly import joints_of
from polypuzzle.search.evidence.curves.calibration import Calibration
from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.methods.grow.tuning import GROW
from polypuzzle.search.task import Work


def undo(work: Work, groups: Groups, calibration: Calibration, boldness: float) -> None:
    """Keep the blocks that hold, less the pieces that fit badly and some of those that lie exposed.

    `boldness`, from 0 to 1, says how much may be undone.
    """
    random = work.random
    lot = np.random.default_rng(random.getrandbits(32))
    low, high = GROW.chance_factor
    factor = random.uniform(low, 1 + (high - 1) * boldness * random.random())
    chance = calibration.charge(random.uniform(*GROW.undo_discount), factor)
    odds = blocks(work.instance, joints_of(groups.contacts), chance).odds
    pairs = groups.contacts[["one", "two"]].tolist()
    _keep(groups, np.array([odds[min(p), max(p)] > 0 for p in pairs], bool))
    points, count = groups.curves.points, len(groups.places)
    poor = groups.poor(random.uniform(*GROW.poor_fit) * calibration.density)
    bare = np.bincount(points["body"], ~groups.taken & ~points["is_straight"])
    exposed = bare * groups.curves.step > CURVES.exposed
    taken_off = poor | (
        exposed & (lot.random(count) < boldness * random.choice(GROW.peeled_shares))
    )
    if random.random() < GROW.spot_turns:
        suspects = np.flatnonzero(poor | exposed)
        spot = groups.places[lot.choice(suspects if len(suspects) else count)]
        near = np.abs(groups.places["shift"] - spot["shift"]) < random.uniform(*GROW.spot_radius)
        taken_off |= near & (groups.places["group"] == spot["group"])
    if random.random() < GROW.core_turns:
        _take_off(groups, taken_off | (bare > GROW.core_bare * np.bincount(points["body"])))
        is_alone = random.random() < GROW.alone_turns
        taken_off = is_alone & (groups.places["group"] != groups.sizes.argmax())
    _take_off(groups, taken_off)


def _take_off(groups: Groups, bodies: np.ndarray) -> None:
    bodies[groups.fixed] = False
    _keep(groups, ~(bodies[groups.contacts["one"]] | bodies[groups.contacts["two"]]))


def _keep(groups: Groups, holds: np.ndarray) -> None:
    """Undo all contacts but those that hold, and those that the user has made."""
    groups.keep(groups.contacts[holds | (groups.rulings.on_joints(groups.contacts) > 0)])
