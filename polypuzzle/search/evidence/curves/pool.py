"""The pool of likely joints: gathering them, and setting them against each other."""

from collections.abc import Callable, Sequence

import numpy as np

from polypuzzle.search.evidence.curves import pairing
from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.kernel import joints as kernels
from polypuzzle.search.evidence.curves.kernel.records import JOINT
from polypuzzle.search.evidence.curves.tuning import CURVES, Probe

BATCH = 1000  # joints between two looks at the clock
POINTS_PER_NODE = 100  # to trace them and to describe their windows takes as long as to fit a joint

Spend = Callable[[int], None]  # counts nodes, and raises if the search has ended


def propose(spend: Spend, groups: Groups, flips: bool, is_clear: bool = False) -> np.ndarray:
    """Unfitted joints on the free outline. The less there is, the more closely it is searched."""
    free = groups.free_outline
    probes = CURVES.probes + CURVES.close_probes * (free < CURVES.little_outline)
    probes += CURVES.crumb_probes * (groups.count <= CURVES.few < len(groups.places))
    if is_clear:
        has_corners = len(groups.curves.corners) > CURVES.cornered * len(groups.places)
        probes = CURVES.probes[1:2] if has_corners else CURVES.probes[:2]
    hits = CURVES.clear_hits if is_clear else CURVES.hits
    every = np.ones(len(groups.places), bool)
    return probed(spend, groups, probes, flips, CURVES.least_hits + hits * free, every)


def propose_beside(spend: Spend, groups: Groups, flips: bool, bodies: np.ndarray) -> np.ndarray:
    """The same for the free outline of some bodies alone, which is searched deeply."""
    free = (
        np.count_nonzero(bodies[groups.curves.points["body"]] & ~groups.taken) * groups.curves.step
    )
    probes, hits = CURVES.pocket_probes, CURVES.pocket_hits
    if groups.free_outline < CURVES.little_outline:
        probes, hits = CURVES.close_pocket_probes, CURVES.close_pocket_hits
    return probed(spend, groups, probes, flips, hits * free, bodies)


def probed(
    spend: Spend,
    groups: Groups,
    probes: Sequence[Probe],
    flips: bool,
    hits: float,
    askers: np.ndarray,
) -> np.ndarray:
    line, found = pairing.trace(groups), []
    for probe in probes:
        spend(len(line.at) // POINTS_PER_NODE)
        found.append(pairing.pair(groups, line, probe, flips, hits, askers))
    return pairing.distinct(np.concatenate(found, dtype=JOINT))


def promising(spend: Spend, groups: Groups, joints: np.ndarray) -> np.ndarray:
    """Joints fitted by their own contacts, without the hopeless ones."""
    joints = fitted(spend, groups, joints)
    return joints[groups.is_open(joints) & (joints["own"] > CURVES.hopeless)]


def ranked(spend: Spend, groups: Groups, joints: np.ndarray) -> np.ndarray:
    """Fitted joints with the evidence of all their contacts, and their margins."""
    joints = compete(groups, joints)
    grouped = np.maximum(groups.size_at(joints["one"]), groups.size_at(joints["two"])) > 1
    if not grouped.any():
        return joints
    joints[grouped] = weighed(spend, groups, joints[grouped])
    return compete(groups, joints)


def fitted(spend: Spend, groups: Groups, joints: np.ndarray) -> np.ndarray:
    return _in_batches(spend, kernels.fit, groups, joints)


def weighed(spend: Spend, groups: Groups, joints: np.ndarray) -> np.ndarray:
    return _in_batches(spend, kernels.weigh, groups, joints)


def _in_batches(
    spend: Spend, kernel: Callable[..., object], groups: Groups, joints: np.ndarray
) -> np.ndarray:
    for first in range(0, len(joints), BATCH):
        kernel(groups.table, batch := joints[first : first + BATCH])
        spend(len(batch))
    return joints


def compete(groups: Groups, joints: np.ndarray) -> np.ndarray:
    """The joints that can be made, each once, with its margin."""
    joints = joints[np.lexsort((-joints["evidence"], joints["two"], joints["one"]))]
    kernels.compete(groups.curves, joints, np.zeros((len(groups.curves.points), 2)))
    return joints[joints["evidence"] > kernels.NEVER]


def surest(joints: np.ndarray, count: int) -> np.ndarray:
    """Those that lead their rivals by most. A straight contact shows nothing, and is left out."""
    winners = joints[
        (joints["margin"] >= 0) & (joints["telling"] > 0) & (joints["length"] > kernels.SHORTEST)
    ]
    return winners[np.argsort(-winners["margin"], kind="stable")[:count]]
