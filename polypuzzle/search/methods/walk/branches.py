"""The whole tree of moves, as a subtree that `backtrack` explores and splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from backtrack import Limits, Meter
from backtrack.subtrees import Slice
from polypuzzle.search.geometry.congruence import symmetries
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose, area
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.walk import ALL, SEEN, Plan, TreeWalk

COMPLETE = Plan(strict=True, retreat=True, breadth=ALL, contrast=0)
WALK_NODES = 4000  # between looks at the limits
UNPROVEN = ()  # among a slice's solutions: some move could not be tried


class Seen:
    """The states that any walk of one tree has met. It does not travel to another process, so a
    task that is run again there passes over none for having met it the first time."""

    def __init__(self) -> None:
        self.keys = np.zeros(SEEN[1] + 1, np.uint64)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Seen, ()


def held_still(board: WalkBoard, plan: Plan) -> Plan:
    """A plan that finds one of each set of solutions that the frame's symmetries make alike.

    A piece that has no twin, and is not the same when turned, shows how a solution is turned.
    """
    instance, faces = board.instance, board.faces
    lone = [f for f in faces if len(board.kinds[f.kind].members) == 1]
    lone = [face for face in lone if face.period == len(face.outline[0])]
    if instance.hints or not lone:
        return plan
    flips = [motion.flipped for motion in symmetries(instance, board.model.noise)]
    held = max(lone, key=lambda face: (face.flipped and any(flips), area(face.outline)))
    swing = math.pi / max(1, flips.count(False))
    return replace(plan, held=held.kind, swing=swing, held_face_up=any(flips))


@dataclass(frozen=True, eq=False)
class Branches:
    """A `backtrack` subtree: every way on from `start`, or from each of some `paths` of moves."""

    instance: Instance
    model: ErrorModel
    plan: Plan
    start: Sequence[Pose]
    halted: np.ndarray
    paths: Sequence[np.ndarray] = ()
    seen: Seen = field(default_factory=Seen)

    def advance(self, limits: Limits, keep: int) -> Slice:
        board, meter = self.instance.remember(WalkBoard, self.model, True), Meter(limits)
        paths = [*self.paths] or [board.moves(self.start)[0]]
        found: list[tuple[Pose, ...]] = []
        while paths and len(found) < keep and meter.add(0):
            # A walk is cut short by its plan alone, so that it gets beyond its given moves.
            plan = replace(self.plan, nodes=max(2, min(meter.remaining.nodes or ALL, WALK_NODES)))
            walk, spent = TreeWalk(board, plan, paths.pop(), self.halted, self.seen.keys), Meter()
            solutions = islice(walk.solutions(spent), keep - len(found))
            found += [tuple(board.poses(moves, self.start)) for moves in solutions]
            meter.record(
                spent.statistics.nodes, spent.statistics.pruned, spent.statistics.solutions
            )
            if walk.truncated:
                found.append(UNPROVEN)
            paths += [] if self.halted[0] else walk.rest
        return Slice(meter.statistics, found, replace(self, paths=paths) if paths else None)

    def split(self) -> list["Branches"]:
        return [replace(self, paths=[path]) for path in reversed(self.paths)] or [self]
