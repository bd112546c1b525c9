"""Settling the pieces of all groups together, by least squares."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.kernel import joints as kernels
from polypuzzle.search.methods.curves.kernel.records import JOINT
from polypuzzle.search.methods.curves.motions import turned

REVIEWS = 2
STRIDE = 6  # points between the gaps that are closed
SLIDING = 0.02  # the weight of a slip along a contact, which a straight one cannot show
GROWTH_INERTIA = 0.005  # for each gap: cells that all shrink alike still close their rings
INERTIA, FIXED = 1e-5, 1e12  # how firmly a pose stays as it is, against the pull of one gap


def _rows(levers: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """How gaps along normals change with a shift and a turn."""
    return np.column_stack([normals.real, normals.imag, (levers.conj() * normals).imag])


def review(groups: Groups) -> float:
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
        joints["one"], joints["two"] = pairs.T
        kernels.refit(groups.table, joints)
        groups.keep(joints[joints["length"] > kernels.SHORTEST])
    return settle(groups)


def settle(groups: Groups) -> float:
    """Move all pieces, so that each contact comes as near as it can to its own best fit.

    Returns how much further the outlines should grow, for rings of pieces to close better still.
    """
    contacts, places, points = groups.contacts, groups.places, groups.curves.points
    if not len(gaps := groups.gaps(contacts, STRIDE)):
        return 0.0
    joints = contacts[gaps["joint"]]
    one, two, at = places[joints["one"]], places[joints["two"]], points["at"][gaps["point"]]
    here, there = turned(one, at), turned(two, turned(joints, at) + joints["shift"])
    miss = here + one["shift"] - there - two["shift"]
    there += miss  # both turn about one point, or a whole group would gain by turning
    normals = turned(two, points["normal"][gaps["mate"]])
    weights = 1 / np.sqrt(1 + (np.abs(miss) / (3 * groups.errors.play)) ** 2)
    directions = np.append(weights * normals, weights * normals * 1j * SLIDING**0.5)
    here, there, miss = np.tile([here, there, miss], 2)
    values = np.hstack([_rows(here, directions), -_rows(there, directions)])
    bodies = np.tile(np.column_stack([joints["one"], joints["two"]]), (2, 1))
    columns = (3 * bodies[:, :, None] + np.arange(3)).ravel()
    starts = np.arange(0, values.size + 1, 6)
    system = sparse.csr_array((values.ravel(), columns, starts), (len(values), 3 * len(places)))
    inertia = np.full((len(places), 3), INERTIA)
    inertia[groups.fixed] = FIXED
    normal = (system.T @ system + sparse.diags_array(inertia.ravel())).tocsc()
    factors = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    misses = (miss * directions.conj()).real
    sides = np.where(groups.curves.bodies["is_frame"][joints["two"]], 1, 2)
    narrowing = np.append(weights * sides, np.zeros(len(gaps)))
    change, per_growth = factors.solve(system.T @ np.column_stack([-misses, narrowing])).T
    unmet, left = narrowing - system @ per_growth, misses + system @ change
    change = change.reshape(-1, 3)
    change[groups.fixed] = 0
    places["shift"] += change[:, 0] + 1j * change[:, 1]
    places["turn"] *= np.exp(1j * change[:, 2])
    return float(unmet @ left / (unmet @ unmet + GROWTH_INERTIA * len(gaps)))
