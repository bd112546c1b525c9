"""An attempt to pack a set of pieces: a layout, and the kernel at work on it."""

import cmath
from collections.abc import Collection, Sequence

import numpy as np

from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.nest.kernel.overlap import FAR
from polypuzzle.search.methods.nest.kernel.records import (
    CURSOR,
    POSE,
    Layout,
    Shapes,
    space_for,
)
from polypuzzle.search.methods.nest.kernel.rounds import advance
from polypuzzle.search.methods.nest.tuning import GUIDANCE, POLICY, Guidance
from polypuzzle.search.pack_goal import TOUCHING, Pack
from polypuzzle.search.task import Work

MOST_WEIGHTS = 512  # rows, a power of two: among more bodies, pairs share their weights
BURST = 1_000_000  # work between returns to Python: about 7 ms
EVER = 1 << 62
LAST_DEPTH = 0.4 * TOUCHING  # an overlap that the search leaves
MOST_ALLOWED = 0.95  # of the overlap that the user allows, so that the check agrees
CLEARANCE = 2 * TOUCHING  # that a finished layout gets if it has room, so that nothing even touches


def new_layout(
    goal: Pack, shapes: Shapes, chosen: Collection[int], known: Sequence[Pose]
) -> Layout:
    """The `chosen` pieces: those `known` where they lie, and the others waiting to be put in."""
    count, bodies = len(shapes.bodies), {int(n): body for body, n in enumerate(shapes.numbers)}
    poses = np.zeros(count, POSE)
    poses["present"][shapes.loose :] = True
    for pose in (*(each for each in known if each.piece in chosen), *goal.instance.hints):
        centre, angle = pose.centre, cmath.phase(pose.turn)
        poses[bodies[pose.piece]] = centre.real, centre.imag, angle, pose.flipped, True
    waiting = sorted(bodies[n] for n in chosen if not poses["present"][bodies[n]])
    queue, cursor = np.zeros(count, np.int64), np.zeros(1, CURSOR)
    queue[: len(waiting)], cursor["queued"] = waiting, len(waiting)
    cursor["least"] = cursor["record"] = FAR
    cursor["allowed"] = LAST_DEPTH**2
    # Two parts of one piece may each take the allowance.
    is_convex = len(shapes.parts) == len(shapes.bodies)
    cursor["wall_gap"] = -(goal.allowance or 0.0) * (MOST_ALLOWED if is_convex else 0.5)
    cursor["gap"] = goal.spacing or cursor["wall_gap"]
    side = min(MOST_WEIGHTS, 1 << (count - 1).bit_length())
    weights = np.ones((side, side), np.float32)
    return Layout(poses, poses.copy(), weights, queue, cursor)


class Nester:
    """Works on a copy of a layout, so that a task which is run again does the same."""

    def __init__(
        self, work: Work, shapes: Shapes, layout: Layout, guidance: Guidance = GUIDANCE
    ) -> None:
        self.work, self.shapes, self.guidance = work, shapes, guidance
        self.layout = Layout(*(array.copy() for array in layout))
        self.cursor, self.space = self.layout.cursor[0], space_for(shapes)
        self.cursor["random"] = work.random.getrandbits(60)

    def run(self, nodes: float, rounds: int = EVER) -> bool:
        """Search for so many nodes or rounds. True if nothing overlaps any more."""
        cursor, work = self.cursor, self.work
        end, last_round = int(cursor["work"] + nodes * POLICY.node), int(cursor["rounds"]) + rounds
        is_clear = False
        while not is_clear and cursor["work"] < end and cursor["rounds"] < last_round:
            start = int(cursor["work"])
            until = min(end, start + BURST)
            is_clear = advance(
                self.shapes, self.layout, self.space, self.guidance, until, last_round
            )
            work.meter.record(int(cursor["work"]) // POLICY.node - start // POLICY.node)
            if not is_clear:
                work.spend(0)
        return is_clear

    def settle(self) -> bool:
        """Slide the pieces apart, and move none elsewhere."""
        self.cursor["queued"], self.cursor["least"] = 0, FAR
        return self.run(EVER // POLICY.node // 2, rounds=1)

    def poses(self) -> list[Pose]:
        numbers = self.shapes.numbers[: self.shapes.loose].tolist()
        loose = [
            Pose(number, bool(flipped), cmath.rect(1, angle), complex(x, y))
            for number, (x, y, angle, flipped, present) in zip(
                numbers, self.layout.poses.tolist(), strict=False
            )
            if present
        ]
        return [*self.work.instance.hints, *loose]

    def tidied(self, spacing: float) -> list[Pose]:
        """The poses of a clear layout, if possible with a hair's breadth between all pieces."""
        parted = Nester(self.work, self.shapes, self.layout)
        parted.cursor["gap"], parted.cursor["wall_gap"] = spacing + CLEARANCE, CLEARANCE
        return (parted if parted.settle() else self).poses()

    def thinned(self, worths: np.ndarray, rival: float) -> "Nester | None":
        """The best layout so far, less its worst pieces until the rest fit. None if those would be
        worth no more than `rival`. `worths` are those of the loose bodies."""
        rest = Nester(self.work, self.shapes, self.layout)
        if self.cursor["record"] < FAR:
            rest.layout.poses[:] = self.layout.best
        present, share = rest.layout.poses["present"][: len(worths)], 1.0
        while worths @ present > rival:
            if rest.settle():
                return rest
            share *= POLICY.thinning
            present[rest._worst(worths, share)] = False
        return None

    def _worst(self, worths: np.ndarray, share: float) -> np.ndarray:
        """Bodies with over a share of the most blame for their worth, and no worse neighbour."""
        contacts, loose = self.space.contacts[: self.cursor["contacts"]], len(worths)
        ends = np.array([contacts["first"], contacts["second"]])
        ends[(ends < 0) | (ends > loose)] = loose
        blame = np.bincount(ends.ravel(), np.tile(contacts["depth"] ** 2, 2), loose + 1)
        blame = np.append(blame[:loose] / worths, -1.0)
        is_worst = blame >= share * blame.max()
        is_worst[np.where(blame[ends[0]] < blame[ends[1]], ends[0], ends[1])] = False
        return np.union1d(np.flatnonzero(is_worst), [blame.argmax()])
