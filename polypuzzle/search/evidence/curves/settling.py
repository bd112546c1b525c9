"""Settling curved pieces: the pulls of their contacts, and the contacts that they then have."""

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import KDTree

from polypuzzle.search.adjust import BODY, FIXED, GROWTH, INSET, PULL, adjust
from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.kernel import joints as kernels
from polypuzzle.search.evidence.curves.kernel.records import JOINT
from polypuzzle.search.evidence.curves.motions import moved, turned

REVIEWS = 2
STRIDE = 6  # points between the gaps that are closed
SLIDING = 0.02  # the weight of a slip along a contact, which a straight one cannot show
GROWTH_INERTIA = 0.005  # for each gap: cells that all shrink alike still close their rings
INERTIA = 1e-5  # how firmly a pose stays as it is, against the pull of one gap


def review(groups: Groups) -> None:
    """Settle, and find all contacts afresh: pieces may have come to touch, or to fit better."""
    places, bodies = groups.places, groups.curves.bodies
    pieces = np.flatnonzero(~bodies["is_frame"])
    for _ in range(REVIEWS):
        settle(groups)
        at, radii = places["shift"][pieces], bodies["radius"][pieces]
        where = np.column_stack([at.real, at.imag, 4 * radii.max() * places["group"][pieces]])
        near = KDTree(where).query_ball_point(where, 2 * radii + groups.errors.play)
        pairs = np.column_stack([pieces.repeat([*map(len, near)]), np.concatenate(near)])
        if len(pieces) < len(places):
            framed = pieces[places["group"][pieces] == places["group"][-1]]
            pairs = np.vstack([pairs, np.column_stack([framed, np.full(len(framed), len(pieces))])])
        pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
        joints = np.zeros(len(pairs), JOINT)
        joints["one"], joints["two"] = np.take_along_axis(pairs, groups.ranks[pairs].argsort(), 1).T
        kernels.refit(groups.table, joints)
        groups.keep(joints[joints["length"] > kernels.SHORTEST])
    settle(groups)


def settle(groups: Groups) -> None:
    """Move all pieces, so that each contact comes as near as it can to its own best fit."""
    change = _adjusted(groups, FIXED)
    change[groups.fixed] = 0
    groups.places["shift"][: len(change) - 1] += change[:-1, 0] + 1j * change[:-1, 1]
    groups.places["turn"][: len(change) - 1] *= np.exp(1j * change[:-1, 2])


def regrowth(groups: Groups) -> float:
    """How much further the outlines should grow, for rings of pieces to close better still."""
    return float(_adjusted(groups, GROWTH_INERTIA)[-1, GROWTH])


def _adjusted(groups: Groups, growth_inertia: float) -> np.ndarray:
    """The change in the three unknowns of each piece, and last in those of the frame."""
    pieces, pulls = np.count_nonzero(~groups.curves.bodies["is_frame"]), _pulls(groups)
    bodies = np.zeros(pieces + 1, BODY)
    bodies["centre"][:-1], bodies["is_frame"][-1] = groups.places["shift"][:pieces], True
    order = reverse_cuthill_mckee(groups.graph.tocsr()[:pieces, :pieces])
    bodies["column"][np.append(order, pieces)] = np.arange(0, 3 * len(bodies), 3)
    inertia = np.full(3 * len(bodies), INERTIA)
    inertia.reshape(-1, 3)[bodies["column"][groups.fixed] // 3] = inertia[INSET:] = FIXED
    inertia[GROWTH] = growth_inertia * (1 + pulls.shape[1])
    return adjust(bodies, pulls.ravel(), inertia).reshape(-1, 3)[bodies["column"] // 3]


def _pulls(groups: Groups) -> np.ndarray:
    """For each gap, a pull across it and a slight one along it, shaped (2, gaps)."""
    gaps, places, points = groups.gaps(groups.contacts, STRIDE), groups.places, groups.curves.points
    joints, at = groups.contacts[gaps["joint"]], points["at"][gaps["point"]]
    one, two = places[joints["one"]], places[joints["two"]]
    here, normals = moved(one, at), turned(two, points["normal"][gaps["mate"]])
    miss = moved(two, moved(joints, at)) - here
    pulls = np.zeros((2, len(gaps)), PULL)
    pulls["at"], pulls["one"], pulls["two"] = here, joints["one"], joints["two"]
    pulls["push"] = -normals, 1j * normals
    pulls["misfit"] = (miss * pulls["push"].conj()).real
    pulls["weight"] = np.array([[1], [SLIDING]]) / (1 + np.abs(miss / 3 / groups.errors.play) ** 2)
    pulls["one_grows"][0] = pulls["two_grows"][0] = 1
    return pulls
