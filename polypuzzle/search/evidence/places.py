"""What the finished picture says of joints, and of where a group lies.

Each piece has a few places in it, and may lie at none of them. Two pieces that are joined rightly
have places that agree, which by chance they seldom would.
"""

import cmath
import math
from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely

from polypuzzle.model import SURE
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose

NEAR, ASKEW = 0.3, 0.3  # piece sizes and radians within which two poses are one,
DRIFT = 0.05  # and so much more for each unit of the lever between them
LEAST_DOUBT = 0.002  # that a piece lies at none of its places
TAKEN = 0.3  # of a piece: a place that surer pieces cover so much of is no longer one
TRIED = 12  # places of a group's pieces, the likeliest first, at which the group is tried
# The poses that a piece has by chance. They are few however large the picture is, since the wrong
# places of like pieces all lie where it is like them.
WAYS = 100

Candidates = list[tuple[Pose, float]]


class Places:
    """`of` has each piece's poses in the picture, with their probabilities, and `doubts` the rest.

    The pieces could cover this `share` of the picture.
    """

    def __init__(self, instance: Instance) -> None:
        reference = instance.puzzle.reference
        assert reference, "the caller has checked that there is a picture"
        self.instance, self.reach = instance, NEAR * instance.piece_size
        self.share = min(1.0, instance.size**2 / shapely.box(*reference.bounds).area)
        listed: list[Candidates] = [[] for _ in instance.pieces]
        for place in sorted(reference.places, key=lambda place: -place.odds):
            number, turn = (
                instance.numbers[place.piece],
                cmath.rect(1, math.radians(place.rotation)),
            )
            pose = Pose(number, False, turn, complex(*place.centre) / instance.size)
            listed[number].append((pose, math.exp(min(place.odds, 500))))
        self._weigh(listed)
        self._weigh(self._vacant(listed))

    def _weigh(self, listed: list[Candidates]) -> None:
        totals = [1 + sum(odds for _, odds in own) for own in listed]
        self.of = [
            [(p, odds / all_) for p, odds in own] for own, all_ in zip(listed, totals, strict=True)
        ]
        self.doubts = np.maximum(LEAST_DOUBT, np.reciprocal(totals, dtype=float))

    def _vacant(self, listed: list[Candidates]) -> list[Candidates]:
        """One piece to a place: without those that another piece surely has, with better odds."""
        every = [each for own in listed for each in own]
        sure = [own[0] for own, p in zip(listed, self.of, strict=True) if p and p[0][1] > SURE]
        if not sure:
            return listed
        shapes, holders = (self.instance.shapes(p for p, _ in each) for each in (every, sure))
        shapes, holders = (shapely.simplify(each, self.reach / 8) for each in (shapes, holders))
        one, two = shapely.STRtree(holders).query(shapes)
        own, others = (np.array([(p.piece, odds) for p, odds in each]) for each in (every, sure))
        is_surer = (others[two, 0] != own[one, 0]) & (others[two, 1] > own[one, 1])
        one, two = one[is_surer], two[is_surer]
        shared = shapely.area(shapely.intersection(shapes[one], holders[two]))
        is_over = np.bincount(one, shared, len(every)) > TAKEN * shapely.area(shapes)
        taken = {pose for pose, _ in compress(every, is_over)}
        return [[each for each in own if each[0] not in taken] for own in listed]

    def likeness(self, pose: Pose, lever: float = 0.0) -> tuple[float, Pose | None]:
        """How much likelier the picture makes a pose than chance does, and the place that it is."""
        doubt = float(self.doubts[pose.piece])
        reach = min(self.reach, NEAR * self.instance.areas[pose.piece] ** 0.5) + DRIFT * lever
        for place, probability in self.of[pose.piece] if not pose.flipped else ():
            if abs(place.centre - pose.centre) < reach and abs(place.turn - pose.turn) < ASKEW:
                return doubt + probability * WAYS, place
        return doubt, None

    def evidence(self, one: Pose, two: Pose) -> float:
        """The log odds that two pieces lie so against each other."""
        one, two = sorted((one, two), key=lambda pose: -self.instance.areas[pose.piece])
        beside = one.inverse().carry(two)
        odds = self.doubts[one.piece] + sum(
            probability * self.likeness(place.carry(beside), abs(beside.centre))[0]
            for place, probability in self.of[one.piece]
        )
        return math.log(odds)

    def of_sides(self, middles: np.ndarray) -> np.ndarray:
        """The same for each side with each, from the middles of the sides, shaped (pieces, 4)."""
        from scipy.spatial import KDTree

        doubts = self.doubts.astype(np.float32).repeat(4)
        odds = np.add.outer(doubts, doubts) - np.outer(doubts, doubts)
        if every := [each for own in self.of for each in own]:
            sides = np.ravel([4 * pose.piece + np.arange(4) for pose, _ in every])
            at = np.ravel([pose.turn * middles[pose.piece] + pose.centre for pose, _ in every])
            inward = np.repeat([pose.centre for pose, _ in every], 4) - at
            shares = np.repeat([probability for _, probability in every], 4)
            pairs = KDTree(at[:, None].view(float)).query_pairs(self.reach, output_type="ndarray")
            pairs = pairs[(inward[pairs[:, 0]] * inward[pairs[:, 1]].conj()).real < 0].T
            for one, two in (pairs, pairs[::-1]):
                np.add.at(odds, (sides[one], sides[two]), shares[one] * shares[two] * WAYS)
        return np.log(odds, out=odds)

    def located(self, group: Sequence[Pose]) -> list[tuple[list[Pose], float]]:
        """The ways in which a group may lie in the picture, and their probabilities, best first."""
        seeds = [(p, own, place) for own in group for place, p in self.of[own.piece]]
        found, used = [], set[Pose | None]()
        for _, own, place in sorted(seeds, key=lambda seed: -seed[0])[:TRIED]:
            if self.likeness(place)[1] not in used:
                moved = [place.carry(own.inverse()).carry(pose) for pose in group]
                likes = [self.likeness(p, abs(p.centre - place.centre)) for p in moved]
                used.update(each for _, each in likes)
                odds = sum(math.log(each) for each, _ in likes) - math.log(WAYS)
                found.append((self._fitted(moved, [each for _, each in likes]), odds))
        nowhere = np.log(self.doubts[[pose.piece for pose in group]]).sum()
        total = np.logaddexp.reduce([nowhere, *(odds for _, odds in found)])
        return sorted(((poses, math.exp(o - total)) for poses, o in found), key=lambda f: -f[1])

    def _fitted(self, group: list[Pose], places: list[Pose | None]) -> list[Pose]:
        """The group, moved as one, with its pieces as near as can be to their places."""
        rows = [
            (pose.centre, place.centre, place.turn / pose.turn, self.instance.areas[pose.piece])
            for pose, place in zip(group, places, strict=True)
            if place
        ]
        here, there, turns, areas = map(np.array, zip(*rows, strict=True))
        start, stop = (np.average(each, weights=areas) for each in (here, there))
        # A square's own turn has the leverage of its moment of area.
        turn = np.sum(areas * ((there - stop) * (here - start).conj() + turns * areas / 6))
        motion = Pose(0, False, complex(turn / abs(turn)), complex(stop - turn / abs(turn) * start))
        return [motion.carry(pose) for pose in group]
