"""Which joints are sure: those that chance would rarely give, among so many pieces.

Blocks are merged two at a time, the strongest seam first, and each merge costs what chance would
give. A block is sure if it has more left than any way of splitting it along those merges. So weak
joints that close a ring bear each other out, and a lone one does not.
"""

import heapq
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polypuzzle.search.methods.curves.groups import Groups
from polypuzzle.search.methods.curves.tuning import CURVES


class Seam(NamedTuple):
    """All the contacts between two blocks."""

    evidence: float = 0.0
    length: float = 0.0
    contacts: int = 0
    straight: float = 0.0  # the length of those that are straight cuts
    misfit: float = 0.0

    def plus(self, other: "Seam") -> "Seam":
        return Seam._make(map(operator.add, self, other))


@dataclass(frozen=True)
class Blocks:
    labels: np.ndarray  # for each body
    surplus: float  # their evidence beyond chance

    @property
    def count(self) -> int:
        return len(np.unique(self.labels))

    @property
    def share_joined(self) -> float:
        return float(np.mean(np.bincount(self.labels)[self.labels] > 1))

    def hold(self, contacts: np.ndarray) -> np.ndarray:
        """Which contacts lie within a block."""
        return self.labels[contacts["one"]] == self.labels[contacts["two"]]


@dataclass(frozen=True)
class Bar:
    """What a seam must clear. `chance` is what a wrong one of unit length seldom reaches.

    A seam of several contacts is charged less, by their number to the power of `discount`. But
    none is sure with far more `misfit` than is usual for a unit of length: among pieces of one die,
    any two blocks that mesh at all gather evidence along a long seam.
    """

    chance: float
    discount: float = CURVES.ring_discount
    misfit: float = math.inf

    def surplus(self, seam: Seam, outline: float = 0.0) -> float:
        by_length, by_root = CURVES.most_misfit
        if seam.misfit > self.misfit * (by_length * seam.length + by_root * math.sqrt(seam.length)):
            return -math.inf
        price = self.chance * math.sqrt(seam.length) / max(1, seam.contacts) ** self.discount
        # Any two straight rims fit, and a short side of theirs may pass for a curved one.
        evidence = seam.evidence * (1 - seam.straight / seam.length)
        return evidence - max(CURVES.least_chance, price)


def sure_blocks(groups: Groups, bar: Bar, among: np.ndarray | None = None) -> Blocks:
    """The blocks that all the bodies make, or those `among` some."""
    contacts = groups.contacts if among is None else groups.contacts_among(among)
    labels = np.arange(len(groups.places))
    labels[groups.fixed] = groups.fixed[:1]
    merged, whole, best = labels.copy(), np.zeros(len(labels)), np.zeros(len(labels))
    for kept, gone, gain in _merges(groups, contacts, labels.copy(), bar.surplus):
        merged[merged == gone] = kept
        whole[kept] += whole[gone] + gain
        best[kept], best[gone] = best[kept] + best[gone], 0
        if whole[kept] > best[kept]:
            labels[merged == kept], best[kept] = kept, whole[kept]
    return Blocks(labels, float(best.sum()))


def firm_blocks(groups: Groups, bar: Bar) -> Blocks:
    """Sure blocks in which each piece also clears the bar by itself, and does not ride along."""
    among = np.ones(len(groups.places), bool)
    while True:
        blocks, seams = sure_blocks(groups, bar, among), defaultdict[int, Seam](Seam)
        for one, two, seam in _seams(groups.contacts[blocks.hold(groups.contacts)]):
            seams[one], seams[two] = seams[one].plus(seam), seams[two].plus(seam)
        weak = [body for body, seam in seams.items() if bar.surplus(seam) < 0]
        if not (weak := [body for body in weak if body not in groups.fixed]):
            return blocks
        among[weak] = False


def lie_snugly(groups: Groups, blocks: Blocks) -> bool:
    """Whether the blocks make one, if it will do that much of an outline lies against another."""

    def snugness(seam: Seam, outline: float) -> float:
        return seam.length - outline * CURVES.snug[seam.contacts > 1]

    gains = [gain for _, _, gain in _merges(groups, groups.contacts, blocks.labels, snugness)]
    return len(gains) == blocks.count - 1 and min(gains, default=0) >= 0


def _seams(contacts: np.ndarray) -> Iterator[tuple[int, int, Seam]]:
    """Each contact as the seam of its two bodies."""
    fields = ["one", "two", "own", "telling", "length", "misfit"]
    for one, two, own, telling, length, misfit in contacts[fields].tolist():
        is_long = length > CURVES.short_contact
        yield one, two, Seam(telling, length, is_long, length * (telling < own), misfit)


def _merges(
    groups: Groups, contacts: np.ndarray, labels: np.ndarray, gain: Callable[[Seam, float], float]
) -> Iterator[tuple[int, int, float]]:
    """Merge labelled blocks, each time the two that gain most by their seam and shorter outline."""
    outlines = np.bincount(labels, groups.perimeters).tolist()
    seams: dict[int, dict[int, Seam]] = defaultdict(dict)
    waiting: list[tuple[float, int, int, Seam]] = []

    def add(one: int, two: int, seam: Seam) -> None:
        seams[one][two] = seams[two][one] = seam = seam.plus(seams[one].get(two, Seam()))
        heapq.heappush(waiting, (-gain(seam, min(outlines[one], outlines[two])), one, two, seam))

    crossing = []
    for one, two, seam in _seams(contacts):
        if labels[one] == labels[two]:
            outlines[labels[one]] -= 2 * seam.length
        else:
            crossing.append((int(labels[one]), int(labels[two]), seam))
    for each in crossing:
        add(*each)
    while waiting:
        loss, one, two, seam = heapq.heappop(waiting)
        if seams[one].get(two) is not seam:
            continue
        gone, kept = sorted((one, two), key=lambda block: len(seams[block]))
        outlines[kept] += outlines[gone] - 2 * seam.length
        for other, onward in seams.pop(gone).items():
            del seams[other][gone]
            if other != kept:
                add(kept, other, onward)
        yield kept, gone, -loss
