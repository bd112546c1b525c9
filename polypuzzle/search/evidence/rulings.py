"""The joints that a person has accepted or forbidden, in the search's own terms."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.model import InputError, Ruling
from polypuzzle.search.assembly import Pair
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose

MEET = 0.25  # piece sizes: spots that lie nearer each other meet
TOUCH = 0.2  # of that: the widest gap in a seam, which must be longer than that
CERTAIN = 200.0  # log odds that outweigh all else about a side


class Seam(NamedTuple):
    """A ruling: the points that meet, in the coordinates of each piece."""

    one: int
    two: int
    here: np.ndarray
    there: np.ndarray
    ruling: Ruling

    @property
    def pair(self) -> Pair:
        return min(self.one, self.two), max(self.one, self.two)

    @property
    def motion(self) -> Pose:
        """The pose of the second piece in the coordinates of the first."""
        there = -self.there.conj() if self.ruling.flipped else self.there
        turn = np.exp(1j * np.angle(np.vdot(there - there.mean(), self.here - self.here.mean())))
        centre = self.here.mean() - turn * there.mean()
        return Pose(self.two, self.ruling.flipped, complex(turn), complex(centre))


class Rulings:
    """`clusters` are the groups that the accepted joints make, of the pieces that are `held`."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.seams = list(map(self._seam, instance.puzzle.rulings))
        self.accepted = [seam for seam in self.seams if seam.ruling.accepted]
        self.clusters: list[dict[int, Pose]] = []
        for seam in self.accepted:
            one, two = self._cluster(seam.one), self._cluster(seam.two)
            if one is not two:
                motion = one[seam.one].carry(seam.motion).carry(two[seam.two].inverse())
                one |= {number: motion.carry(pose) for number, pose in two.items()}
                self.clusters.remove(two)
            elif not self.is_made(seam, one):
                names = " and ".join(seam.ruling.pieces)
                raise InputError(f"the accepted joint of {names} goes against the other ones")
        self.held = {piece for cluster in self.clusters for piece in cluster}
        for cluster in self.clusters:
            poses = [*cluster.values()]
            shapes, depth = instance.shapes(poses), instance.loosest
            cores, wholes = shapely.STRtree(shapes).query(
                shapely.buffer(shapes, -depth), "intersects"
            )
            for core, whole in zip(cores[cores != wholes], wholes[cores != wholes], strict=True):
                names = " and ".join(instance.names[poses[each].piece] for each in (core, whole))
                raise InputError(f"the accepted joints lay {names} over each other. Forbid one")

    def _seam(self, ruling: Ruling) -> Seam:
        instance, spots = self.instance, np.reshape(ruling.seam, (-1, 2)).T
        one, two = (instance.numbers[name] for name in ruling.pieces)
        here, there = (
            (instance.puzzle.pieces[n].shape.points(own) @ (1, 1j) - instance.centroids[n])
            / instance.size
            for n, own in zip((one, two), spots, strict=True)
        )
        return Seam(one, two, here, there, ruling)

    def _cluster(self, piece: int) -> dict[int, Pose]:
        if not any(piece in each for each in self.clusters):
            self.clusters.append({piece: Pose(piece, False, 1, 0j)})
        return next(each for each in self.clusters if piece in each)

    def is_made(self, seam: Seam, poses: Mapping[int, Pose]) -> bool:
        """Whether two pieces of one group meet at this seam or, if it has no spots, anywhere."""
        reach, one, two = MEET * self.instance.piece_size, poses[seam.one], poses[seam.two]
        if not len(seam.here):
            first, second = self.instance.shapes([one, two])
            return (first.boundary & second.buffer(TOUCH * reach, 2)).length > reach
        here, there = (
            pose.turn * (-points.conj() if pose.flipped else points) + pose.centre
            for pose, points in ((one, seam.here), (two, seam.there))
        )
        return bool((abs(here - there) < reach).all())

    def made(self, group: Iterable[Pose]) -> list[Seam]:
        """The rulings on the joints that a group has."""
        poses = {pose.piece: pose for pose in group}
        return [s for s in self.seams if poses.keys() >= {*s.pair} and self.is_made(s, poses)]

    def on_joints(self, joints: np.ndarray) -> np.ndarray:
        """For joints between curves: 1 if it is accepted, -1 if it is forbidden, and else 0."""
        signs, unit = np.zeros(len(joints), int), self.instance.piece_size
        for seam in self.seams:
            is_of = np.isin(joints["one"], seam.pair) & np.isin(joints["two"], seam.pair)
            for index in np.flatnonzero(is_of):
                one, two, flip, turn, shift = joints[["one", "two", "flip", "turn", "shift"]][index]
                poses = {one: Pose(one, flip, turn, unit * shift), two: Pose(two, False, 1, 0j)}
                if self.is_made(seam, poses):
                    signs[index] = 1 if seam.ruling.accepted else -1
        return signs

    def on_sides(self, table: np.ndarray, points: np.ndarray, unit: int) -> None:
        """Enter them in a table of sides, which have `points`. Its log odds are times `unit`."""
        for seam in self.seams:
            one, two = _sides(points, seam.one, seam.here), _sides(points, seam.two, seam.there)
            if seam.ruling.accepted:
                table[[*one, *two]] = table[:, [*one, *two]] = -CERTAIN * unit
            worth = CERTAIN * unit * (1 if seam.ruling.accepted else -1)
            table[np.ix_(one, two)] = table[np.ix_(two, one)] = worth


def _sides(points: np.ndarray, piece: int, seam: np.ndarray) -> list[int]:
    """The side of a piece that a seam lies along, or all four if it has no points."""
    apart = abs(points[piece, ..., None] - seam).min(axis=1).sum(axis=1)
    return [4 * piece + side for side in ([int(apart.argmin())] if len(seam) else range(4))]
