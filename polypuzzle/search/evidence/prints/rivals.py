"""Each edge against all others. A match is evidence only as far as it beats the edge's rivals."""

import numpy as np

from polypuzzle.search.evidence.prints import kernel
from polypuzzle.search.evidence.prints.kernel import ALL, MOST_DOUBT, Inks
from polypuzzle.search.evidence.prints.sampling import (
    BEVELLED,
    FILE,
    GLOSSY,
    PHOTO,
    SCAN,
    Look,
    Rings,
)
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import main_corners
from polypuzzle.search.geometry.settling import Settled
from polypuzzle.search.geometry.sides import jigsaw_sides

PROBES = 100  # edges whose best mates tell how true the pictures are
RIVALS = {False: 2000, True: 200}  # drawn for each edge, of polygons and of curves
# All rivals are compared by so few samples, and then so many and this share of them in full.
GLANCE, SHORTLIST = 4, (60, 0.03)
BATCH = 200_000  # comparisons in one call of the kernel
UNIT = 32  # steps of `table` in one unit of evidence


class Prints:
    """`table` has the evidence of each edge with each other, if every piece has four."""

    def __init__(self, instance: Instance) -> None:
        self.rings = rings = Rings(instance)
        count, lot = len(rings.edges), np.random.default_rng(0)
        is_whole = count == 4 * len(instance.pieces) and (
            bool(instance.remember(jigsaw_sides))
            if instance.is_curved
            else {4} == {*map(len, instance.remember(main_corners))}
        )
        drawn = count if is_whole else RIVALS[instance.is_curved]
        self._rivals = np.sort(lot.permutation(count)[:drawn])
        looks = (
            [GLOSSY if instance.puzzle.unit == "px" else BEVELLED]
            if instance.is_curved
            else [FILE, SCAN, PHOTO]
        )
        self.inks = self._likeliest(lot.permutation(count)[:PROBES], looks)
        self.table = np.empty((count, count * is_whole), np.int16)
        worth, batches = np.zeros(count), 1 + count * len(self._rivals) // BATCH
        for rows in np.array_split(np.arange(count), min(count, batches)):
            worth[rows] = -log_mean_but_best(found := self._compared(self.inks, rows))
            if is_whole:
                self.table[rows] = (UNIT * (found + worth[rows, None])).clip(-(2**15), 2**15 - 1)
        lengths = np.maximum(rings.edges["stop"] - rings.edges["start"], 1)
        samples, edge = rings.members()
        self.inks.samples["worth"][samples] = (worth / lengths)[edge]
        for row, values in enumerate(self.table if is_whole else ()):
            values[:] = (values + UNIT * (worth / lengths * lengths[row] - worth[row]) / 2).clip(
                -UNIT * MOST_DOUBT * self.inks.temper * lengths[row], 2**15 - 1
            )

    def _likeliest(self, probes: np.ndarray, looks: list[Look]) -> Inks:
        return max(
            map(self.rings.inks, looks),
            key=lambda inks: (
                self._compared(inks, probes).max(axis=1, initial=-1e6).sum() / inks.temper
            ),
        )

    def _compared(self, inks: Inks, rows: np.ndarray) -> np.ndarray:
        """Some edges with the rivals."""

        def with_each(mates: np.ndarray, samples: int) -> np.ndarray:
            found = np.empty(mates.shape)
            pairs = np.ascontiguousarray(np.column_stack([rows, mates]))
            kernel.compare(inks, self.rings.edges, pairs, samples, found)
            return found

        count = len(self._rivals)
        found = with_each(np.broadcast_to(self._rivals, (len(rows), count)), GLANCE)
        kept = min(count, int(SHORTLIST[0] + SHORTLIST[1] * count))
        best = found.argpartition(-kept, axis=1)[:, -kept:]
        np.put_along_axis(found, best, with_each(self._rivals[best], ALL), axis=1)
        return found

    def of_contacts(self, settled: Settled) -> np.ndarray:
        """The evidence of each contact between polygons, and none for those with the frame."""
        pairs, evidence = settled.touching[settled.between_pieces], np.zeros(len(settled.touching))
        edges = settled.edges[pairs["first"]]
        ways = np.exp(1j * np.angle(edges["stop"] - edges["start"]))
        ends = edges["start"] + ways * np.array([pairs["low"], pairs["high"]])
        numbers, flips, turns, centres = map(np.array, zip(*settled.poses, strict=True))
        one, two = (
            self.rings.stretches(numbers[of], flips[of], *((at - centres[of]) / turns[of]))
            for of, at in zip(settled.neighbours.T, (ends, ends[::-1]), strict=True)
        )
        two["start"], two["stop"] = two["stop"].copy(), two["start"].copy()
        kernel.seams(self.inks, one, two, found := np.zeros(len(pairs)))
        evidence[settled.between_pieces] = found
        return evidence


def log_mean_but_best(found: np.ndarray) -> np.ndarray:
    """For each row of log odds. The best may be the true mate, which is no rival.

    One with no other to be compared with beats nothing, and stands for them itself.
    """
    rest = np.partition(found, -1, axis=1)[:, :-1]
    top = rest.max(axis=1, initial=-np.inf)
    top = np.where(top > -np.inf, top, found.max(axis=1)).clip(-1e3)
    return top + np.log(np.exp(rest - top[:, None]).sum(axis=1).clip(1) / found.shape[1])
