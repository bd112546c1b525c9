"""Undoing the joints that may be wrong, so that they can be made again with more known."""

from random import Random

import numpy as np

from polypuzzle.search.methods.curves.calibration import Calibration
from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.sure import Bar, sure_blocks
from polypuzzle.search.methods.curves.tuning import CURVES


def undo(groups: Groups, calibration: Calibration, random: Random, boldness: float) -> None:
    """Keep the sure blocks, less the pieces that fit badly and some of those that lie exposed.

    `boldness`, from 0 to 1, says how much may be undone.
    """
    lot = np.random.default_rng(random.getrandbits(32))
    low, high = CURVES.chance_factor
    factor = random.uniform(low, 1 + (high - 1) * boldness * random.random())
    bar = Bar(
        calibration.chance * factor, random.uniform(*CURVES.undo_discount), calibration.misfit
    )
    blocks = sure_blocks(groups, bar)
    groups.keep(groups.contacts[blocks.hold(groups.contacts)])
    contacts, points, count = groups.contacts, groups.curves.points, len(groups.places)
    poor = groups.poor(random.uniform(*CURVES.poor_fit) * calibration.density)
    bare = np.bincount(points["body"], ~groups.taken & ~points["is_straight"])
    exposed = bare * groups.curves.step > CURVES.exposed
    taken_off = poor | (
        exposed & (lot.random(count) < boldness * random.choice(CURVES.peeled_shares))
    )
    if random.random() < CURVES.spot_turns:
        suspects = np.flatnonzero(poor | exposed)
        spot = groups.places[lot.choice(suspects if len(suspects) else count)]
        near = np.abs(groups.places["shift"] - spot["shift"]) < random.uniform(*CURVES.spot_radius)
        taken_off |= near & (groups.places["group"] == spot["group"])
    taken_off[groups.fixed] = False
    groups.keep(contacts[~(taken_off[contacts["one"]] | taken_off[contacts["two"]])])
