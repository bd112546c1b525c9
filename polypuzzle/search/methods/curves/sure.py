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


def sure_blocks(groups: Groups, chance: float, discount: float = CURVES.ring_discount) -> Blocks:
    """`chance` is what a wrong seam of unit length seldom reaches. It grows as its root.

    A seam of several contacts is charged less, by their number to the power of `discount`.
    """

    def surplus(seam: Seam, outline: float) -> float:
        price = chance * math.sqrt(seam.length) / max(1, seam.contacts) ** discount
        # Any two straight rims fit, and a short side of theirs may pass for a curved one.
        evidence = seam.evidence * (1 - seam.straight / seam.length)
        return evidence - max(CURVES.least_chance, price)

    labels = np.arange(len(groups.places))
    labels[groups.fixed] = groups.fixed[:1]
    merged, whole, best = labels.copy(), np.zeros(len(labels)), np.zeros(len(labels))
    for kept, gone, gain in _merges(groups, labels.copy(), surplus):
        merged[merged == gone] = kept
        whole[kept] += whole[gone] + gain
        best[kept], best[gone] = best[kept] + best[gone], 0
        if whole[kept] > best[kept]:
            labels[merged == kept], best[kept] = kept, whole[kept]
    return Blocks(labels, float(best.sum()))


def lie_snugly(groups: Groups, blocks: Blocks) -> bool:
    """Whether the blocks make one, if it will do that much of an outline lies against another."""

    def snugness(seam: Seam, outline: float) -> float:
        return seam.length - outline * CURVES.snug[seam.contacts > 1]

    gains = [gain for _, _, gain in _merges(groups, blocks.labels, snugness)]
    return len(gains) == blocks.count - 1 and min(gains, default=0) >= 0


def _merges(
    groups: Groups, labels: np.ndarray, gain: Callable[[Seam, float], float]
) -> Iterator[tuple[int, int, float]]:
    """Merge labelled blocks, each time the two that gain most by their seam and shorter outline."""
    contacts = groups.contacts
    outlines = np.bincount(labels, groups.perimeters).tolist()
    seams: dict[int, dict[int, Seam]] = defaultdict(dict)
    waiting: list[tuple[float, int, int, Seam]] = []

    def add(one: int, two: int, seam: Seam) -> None:
        seams[one][two] = seams[two][one] = seam = seam.plus(seams[one].get(two, Seam()))
        heapq.heappush(waiting, (-gain(seam, min(outlines[one], outlines[two])), one, two, seam))

    crossing = []
    for one, two, own, telling, length in contacts[
        ["one", "two", "own", "telling", "length"]
    ].tolist():
        if labels[one] == labels[two]:
            outlines[labels[one]] -= 2 * length
        else:
            seam = Seam(telling, length, length > CURVES.short_contact, length * (telling < own))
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
