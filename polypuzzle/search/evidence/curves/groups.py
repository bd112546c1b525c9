"""Pieces in groups: where each lies in its group, and the contacts that hold them together."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from polypuzzle.search.evidence.curves.kernel import joints as kernels
from polypuzzle.search.evidence.curves.kernel.records import GAP, JOINT, PLACE, Curves, Errors
from polypuzzle.search.evidence.curves.motions import MOTION, assign, composed, moved, undone
from polypuzzle.search.evidence.curves.sampling import Samples
from polypuzzle.search.evidence.rulings import Rulings
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose

TAKEN_STRIDE = 3  # points between those that are tested for contact
LONG = 5  # times the usual outline


class Groups:
    """The bodies in `fixed`, which are the frame and the hints, are one group and never move."""

    def __init__(
        self,
        samples: Samples,
        curves: Curves,
        errors: Errors,
        places: np.ndarray,
        contacts: np.ndarray,
        fixed: np.ndarray,
        rulings: Rulings,
    ) -> None:
        self.rulings = rulings
        self.samples, self.curves, self.errors, self.fixed = samples, curves, errors, fixed
        self.places, self.sizes = places.copy(), np.ones(len(places), int)
        self._found, self._system = np.zeros(8 * len(places) + 8, JOINT), np.zeros((3, 4))
        self.keep(contacts)

    @property
    def table(self) -> kernels.Table:
        return kernels.Table(
            self.curves, self.errors, self.places, self.sizes, self._found, self._system
        )

    @property
    def graph(self) -> coo_array:
        """The bodies that touch, or that are fixed."""
        one = np.append(self.contacts["one"], self.fixed[1:])
        two = np.append(self.contacts["two"], self.fixed[:-1])
        return coo_array((np.ones(len(one)), (one, two)), (len(self.places),) * 2)

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.sizes))

    @property
    def outline(self) -> float:
        return len(self.taken) * self.curves.step

    @property
    def free_outline(self) -> float:
        return int(np.count_nonzero(~self.taken)) * self.curves.step

    @property
    def flipped(self) -> int:
        """How many pieces lie the other way up from most of their group."""
        group, flips = self.places["group"], self.places["flip"]
        both_ways = np.bincount(2 * group + flips, minlength=2 * len(group)).reshape(-1, 2)
        fewer = both_ways.min(axis=1)
        fewer[group[self.fixed]] = both_ways[group[self.fixed], 1]
        return int(fewer.sum())

    def poor(self, density: float) -> np.ndarray:
        """Which pieces have less evidence than this, for each unit of their contact with others."""
        is_frame = self.curves.bodies["is_frame"]
        contacts = self.contacts[~(is_frame[self.contacts["one"]] | is_frame[self.contacts["two"]])]
        ends = np.append(contacts["one"], contacts["two"])
        surplus = np.tile(contacts["own"] - density * contacts["length"], 2)
        return np.bincount(ends, surplus, len(self.places)) < 0

    def size_at(self, bodies: np.ndarray) -> np.ndarray:
        """That of each body's group. The fixed group counts as larger than any other."""
        return self.sizes[self.places["group"][bodies]]

    def keep(self, contacts: np.ndarray) -> None:
        """Make these the only contacts. Groups fall apart where none is left."""
        count, places, self.contacts = len(self.places), self.places, contacts
        places["group"] = group = connected_components(self.graph, directed=False)[1]
        self.sizes[:] = np.bincount(group, minlength=count)
        order = group.argsort(kind="stable")
        last = np.diff(group[order], append=-1) != 0
        places["next"][order] = order[np.arange(1, count + 1) - last * self.sizes[group[order]]]
        self.sizes[group[self.fixed[:1]]] += count
        self.contacts, self.taken = contacts[:0], np.zeros(len(self.curves.points), bool)
        self.add(contacts)

    def add(self, contacts: np.ndarray) -> None:
        """Enter the contacts of joints that have been made."""
        self.contacts = np.concatenate([self.contacts, contacts], dtype=JOINT)
        gaps, points = self.gaps(contacts, TAKEN_STRIDE), self.curves.points
        touching = np.append(gaps["point"], gaps["mate"])
        for _ in range(TAKEN_STRIDE - 1):
            touching = np.concatenate(
                [touching, points["before"][touching], points["after"][touching]]
            )
        self.taken[touching] = True

    def gaps(self, joints: np.ndarray, stride: int) -> np.ndarray:
        most = 2 * joints["length"].sum() / (stride * self.curves.step) + 8 * len(joints)
        gaps = np.empty(int(most), GAP)
        return gaps[: kernels.find_gaps(self.curves, self.errors, joints, stride, gaps)]

    def join(self, joint: np.ndarray, least: float) -> np.ndarray:
        """Make one joint, if it still has so much evidence. Returns its contacts."""
        carry, places = kernels.weigh(self.table, joint), self.places
        if not (joint["evidence"][0] >= least and joint["contacts"][0]):
            return self._found[:0]
        contacts = self._found[: joint["contacts"][0]].copy()
        if (self.rulings.on_joints(contacts) < 0).any():
            joint["evidence"] = kernels.NEVER
            return contacts[:0]
        one, two = contacts["one"][0], contacts["two"][0]
        small, large = places["group"][[one, two]]
        members = np.flatnonzero(places["group"] == small)
        assign(places, members, composed(np.array(tuple(carry), MOTION), places[members]))
        places["group"][members] = large
        places["next"][[one, two]] = places["next"][[two, one]]
        self.sizes[large] += len(members)
        self.sizes[small] = 0
        return contacts

    def placed(self, points: np.ndarray) -> np.ndarray:
        """Where some points lie in their groups."""
        of = self.curves.points
        return moved(self.places.take(of["body"][points]), of["at"][points])

    def apart(self, joints: np.ndarray) -> np.ndarray:
        return self.places["group"][joints["one"]] != self.places["group"][joints["two"]]

    def is_open(self, joints: np.ndarray) -> np.ndarray:
        """Which joints might still be made."""
        free = ~(self.taken[joints["one_middle"]] | self.taken[joints["two_middle"]])
        free &= self.rulings.on_joints(joints) >= 0
        return free & self.apart(joints) & (joints["evidence"] > kernels.NEVER)

    def between_bodies(self, joints: np.ndarray) -> np.ndarray:
        """Joints whose motions take one group to another, as motions of their bodies."""
        one, two = self.places[joints["one"]], self.places[joints["two"]]
        assign(joints, slice(None), composed(undone(two), composed(joints, one)))
        swapped = np.flatnonzero(self.ranks[joints["one"]] > self.ranks[joints["two"]])
        assign(joints, swapped, undone(joints[swapped]))
        for a, b in (("one", "two"), ("one_middle", "two_middle")):
            joints[a][swapped], joints[b][swapped] = joints[b][swapped], joints[a][swapped]
        return joints

    @cached_property
    def ranks(self) -> np.ndarray:
        """The order of a joint's bodies. A fit goes round the first, so a large part comes late."""
        bodies = self.curves.bodies
        lengths = bodies["last"] - bodies["first"]
        is_long = bodies["is_frame"] | (lengths > LONG * np.quantile(lengths, 0.5, method="lower"))
        return np.arange(len(bodies)) + len(bodies) * is_long


def places_of(instance: Instance, poses: Iterable[Pose] = ()) -> np.ndarray:
    """The places of a puzzle's bodies, with its hints and these poses."""
    places = np.zeros(len(instance.pieces) + bool(instance.frame), PLACE)
    places["turn"] = 1
    for pose in (*poses, *instance.hints):
        place = places[pose.piece]
        place["turn"], place["flip"] = pose.turn, pose.flipped
        place["shift"] = pose.centre / instance.piece_size
    return places
