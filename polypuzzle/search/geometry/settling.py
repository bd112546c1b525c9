"""Settling all placed pieces together, and measuring how well they then fit."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polypuzzle.search.adjust import BODY, FIXED, GROWTH, INSET, PULL, SCALE, adjust
from polypuzzle.search.geometry import contacts
from polypuzzle.search.geometry.contacts import EDGE, PAIR
from polypuzzle.search.geometry.error_model import FINEST_NOISE, Corrected, ErrorModel
from polypuzzle.search.geometry.polygons import Pose

# How firmly a pose, and the growth, inset and scale, stay as they are, against one contact's pull.
POSE_INERTIA, MODEL_INERTIA = 1e-3, 0.3
FLUSH = 3.0  # reaches: the most that the corners of two matching edges slip, at both ends together


@dataclass(frozen=True, eq=False)
class Settled:
    """Poses at rest, the error model that they suggest, and the pairs of edges that touch.

    The body of an edge is the index of its pose, or their number for the frame.
    """

    poses: list[Pose]
    model: ErrorModel
    edges: np.ndarray
    touching: np.ndarray
    reach: float

    @cached_property
    def bodies(self) -> np.ndarray:
        """The two bodies of each contact, shaped (contacts, 2)."""
        return self.edges["body"][
            np.column_stack([self.touching["first"], self.touching["second"]])
        ]

    @cached_property
    def between_pieces(self) -> np.ndarray:
        return self.bodies.max(axis=1) < len(self.poses)

    @cached_property
    def flush(self) -> np.ndarray:
        """Which contacts are of two pieces' edges that match at both ends."""
        slip = np.abs(self.touching["low_slip"]) + np.abs(self.touching["high_slip"])
        return (slip < FLUSH * self.reach) & self.between_pieces

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The pairs of poses that touch, once for each contact."""
        return self.bodies[self.between_pieces]

    @cached_property
    def scatter(self) -> float:
        """The typical distance between edges that touch."""
        return typical(np.concatenate([self.touching["low_gap"], self.touching["high_gap"]]))

    @cached_property
    def cover(self) -> np.ndarray:
        """The share of each pose's outline that is in contact."""
        count, shared = len(self.poses), self.touching["high"] - self.touching["low"]
        lengths = np.abs(self.edges["stop"] - self.edges["start"])
        covered = np.bincount(self.bodies.ravel(), shared.repeat(2), count)[:count]
        return covered / np.bincount(self.edges["body"], lengths, count)[:count]

    @cached_property
    def misfit(self) -> np.ndarray:
        """Each pose's largest distance from an edge that it touches."""
        misfit = np.zeros(len(self.poses) + 1)
        np.maximum.at(misfit, self.bodies.ravel(), self.touching["apart"].repeat(2))
        return misfit[:-1]


def typical(errors: np.ndarray) -> float:
    """The size that three errors in four stay within, so that a few wild ones do not count."""
    rank = 3 * (errors.size - 1) // 4
    return float(np.partition(np.abs(errors), rank)[rank]) if errors.size else 0.0


def settle(
    shapes: Corrected,
    poses: Sequence[Pose],
    *,
    reach: float = 0.0,
    free: Collection[int] | None = None,
    rounds: int = 2,
    spread: float = math.inf,
    frame_weight: float = 1.0,
) -> Settled:
    """Find the poses with the least squared distance over all contacts within `reach`.

    Of GROWTH, INSET and SCALE, those in `free` are fitted too; by default, all that can be known.
    From round to round, misfits past `spread` count ever less, and they stay where they arise.
    """
    instance, model, reach = shapes.instance, shapes.model, reach or shapes.model.reach
    poses = [pose for pose in poses if pose.piece in shapes.outlines]
    if free is None:  # only a frame keeps shrunken cells from being pushed together
        free = [GROWTH, INSET, SCALE][: bool(shapes.frame) * (2 + instance.resizable)]
    bodies, edges = _laid_out(shapes, poses)
    pairs = _facing(edges, 3 * reach)

    inertia = np.full(3 * len(bodies), POSE_INERTIA * frame_weight)
    inertia[2::3] *= instance.piece_size**2
    if instance.hints:
        hinted = np.isin(bodies["piece"], [hint.piece for hint in instance.hints])
        inertia.reshape(-1, 3)[bodies["column"][hinted] // 3] = FIXED
    inertia[INSET:] = FIXED
    inertia[list(free)] = MODEL_INERTIA * frame_weight
    inertia[SCALE] /= 3
    growth, inset, scale = model.growth, model.inset, model.scale
    for done in range(rounds + 1):
        largest = contacts.measure(edges, pairs, reach / 2, reach * max(1.5, 2 - done / 4))
        if done == rounds or largest < FINEST_NOISE / 10:
            break
        now = reach * min(1.0, spread / reach) ** (done / max(1, rounds - 1))
        pulls = np.empty(4 * len(pairs), PULL)
        pulls = pulls[: contacts.find_pulls(edges, pairs, reach, now, pulls)]
        if frame_weight != 1:
            pulls["weight"][np.maximum(pulls["one"], pulls["two"]) == len(poses)] *= frame_weight
        contacts.move(edges, bodies, change := adjust(bodies, pulls, inertia))
        fitted = [float(change[k]) if k in free else 0.0 for k in (INSET, SCALE, GROWTH)]
        growth, inset = growth + fitted[GROWTH], inset + fitted[INSET]
        scale *= 1 + fitted[SCALE]
    moved = bodies[["piece", "flipped", "turn", "centre"]][:-1].tolist()
    model = replace(model, growth=growth, inset=inset, scale=scale)
    return Settled([Pose(*each) for each in moved], model, edges, pairs[pairs["touching"]], reach)


def _laid_out(shapes: Corrected, poses: Sequence[Pose]) -> tuple[np.ndarray, np.ndarray]:
    corners, after, firsts = shapes.packed
    bodies = np.zeros(len(poses) + 1, BODY)
    frame = Pose(len(firsts) - 2, False, 1, 0j)
    for name, values in zip(Pose._fields, zip(*poses, frame, strict=True), strict=True):
        bodies[name] = values
    # Unknowns run from left to right, so that those of neighbours lie near each other.
    order = np.append(bodies["centre"][:-1].real.argsort(), len(poses))
    bodies["column"][order] = np.arange(0, 3 * len(bodies), 3)
    bodies["is_frame"][-1] = True
    edges = np.empty((firsts[bodies["piece"] + 1] - firsts[bodies["piece"]]).sum(), EDGE)
    contacts.lay_out(corners, after, firsts, bodies, edges)
    return bodies, edges


def _facing(edges: np.ndarray, reach: float) -> np.ndarray:
    by_left = np.minimum(edges["start"].real, edges["stop"].real).argsort()
    pairs = np.empty(4 * len(edges), PAIR)
    while (count := contacts.find_pairs(edges, by_left, reach, pairs)) > len(pairs):
        pairs = np.empty(count, PAIR)
    return pairs[:count]
