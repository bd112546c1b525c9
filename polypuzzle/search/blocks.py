"""Which pieces hold together beyond chance.

Blocks are merged two at a time, the strongest seam first, and each merge costs what chance would
give. A block holds if it has more left than any way of splitting it along those merges. So weak
joints that close a ring bear each other out, and a lone one does not.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from polypuzzle.search.assembly import Chance, Pair, Seam
from polypuzzle.search.geometry.instance import Instance

# Among pieces of one die, any two blocks that mesh at all gather evidence along a long seam. So one
# is hopeless with so many times the usual misfit: for its length, and for the root of that.
MOST_MISFIT, HOPELESS = (1.8, 0.75), -1e3
IN_LINE = 0.99  # the mean cosine of twice the angle between the edges of a straight seam
STUB = 0.5  # piece sizes: a shorter part of a straight seam may pass for a curve

Joints = Mapping[Pair, Seam]


class Merge(NamedTuple):
    kept: int
    gone: int
    gain: float
    seam: Seam
    joints: list[Pair]  # those that it makes


class Blocks(NamedTuple):
    odds: dict[Pair, float]  # for each joint, the log odds that it lies within a block
    surplus: float  # the evidence of all blocks, beyond chance
    straight: set[Pair]  # the joints that are straight cuts, or a stub of a seam that is


def surplus(seam: Seam, chance: Chance) -> float:
    if not seam.length:
        return -chance.least
    most = MOST_MISFIT[0] * seam.length + MOST_MISFIT[1] * math.sqrt(seam.length)
    if seam.misfit > most * chance.usual_misfit:
        return HOPELESS
    price = chance.by_length * math.sqrt(seam.length) / max(1, seam.contacts) ** chance.discount
    # Any two straight rims fit, and a short side of theirs may pass for a curved one.
    evidence = seam.evidence * (1 - seam.straight / seam.length) - seam.free
    # Along one straight line, two blocks meet at both ends just as well the other way round.
    rival = seam.free * (abs(seam.heading) > IN_LINE * seam.length)
    return evidence - max(chance.least, price, rival)


def blocks(instance: Instance, joints: Joints, chance: Chance) -> Blocks:
    made = list(merges(instance, joints, lambda seam, _: surplus(seam, chance)))
    whole, best, leads = defaultdict[int, float](float), defaultdict[int, float](float), []
    for kept, gone, gain, *_ in made:
        whole[kept] += whole.pop(gone, 0.0) + gain
        split = best[kept] + best.pop(gone, 0.0)
        best[kept] = max(whole[kept], split)
        leads.append(whole[kept] - split)
    # To undo a merge, every later one that holds it must be undone too.
    odds, above = dict.fromkeys(joints, math.inf), dict[int, float]()
    for (kept, gone, *_, pairs), lead in zip(made[::-1], leads[::-1], strict=True):
        later = above.get(kept, -math.inf)
        above[kept] = above[gone] = later + lead if min(later, lead) > 0 else max(later, lead)
        odds.update(dict.fromkeys(pairs, above[kept]))
    straight = {pair for pair, seam in joints.items() if 2 * seam.straight > seam.length}
    for *_, seam, pairs in made:
        if 2 * seam.straight > seam.length:
            straight.update(pair for pair in pairs if joints[pair].length < STUB)
    return Blocks(odds, sum(best.values()), straight)


def merges(
    instance: Instance,
    joints: Joints,
    gain: Callable[[Seam, float], float],
    labels: np.ndarray | None = None,
) -> Iterator[Merge]:
    """Merge blocks, each time the two that gain most by their seam and their shorter outline.

    At first the bodies of one label are a block, or else each is, but for those that are fixed.
    """
    if labels is None:
        labels = np.arange(len(instance.pieces) + 1)
        labels[instance.fixed] = instance.fixed[:1]
    perimeters = np.append(instance.perimeters, instance.frame_perimeter) / instance.piece_size
    outlines, block = np.bincount(labels, perimeters).tolist(), labels.tolist()
    seams: dict[int, dict[int, tuple[Seam, list[Pair]]]] = defaultdict(dict)
    waiting: list[tuple[float, int, int, Seam]] = []

    def add(one: int, two: int, seam: Seam, pairs: list[Pair]) -> None:
        if known := seams[one].get(two):
            seam, pairs = seam.plus(known[0]), pairs + known[1]
        seams[one][two] = seams[two][one] = seam, pairs
        heapq.heappush(waiting, (-gain(seam, min(outlines[one], outlines[two])), one, two, seam))

    for (one, two), seam in joints.items():
        outlines[block[one]] -= 2 * seam.length * (block[one] == block[two])
    for (one, two), seam in joints.items():
        if block[one] != block[two]:
            add(block[one], block[two], seam, [(one, two)])
    while waiting:
        loss, one, two, seam = heapq.heappop(waiting)
        latest, pairs = seams[one].get(two, (None, []))
        if latest is not seam:
            continue
        gone, kept = sorted((one, two), key=lambda each: len(seams[each]))
        outlines[kept] += outlines[gone] - 2 * seam.length
        for other, onward in seams.pop(gone).items():
            del seams[other][gone]
            if other != kept:
                add(kept, other, *onward)
        yield Merge(kept, gone, -loss, seam, pairs)
