"""Pieces in the cells of a grid: what they are worth, and taking them partly apart to do better."""

from functools import cached_property
from operator import attrgetter
from random import Random

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from polypuzzle.search.evidence.prints.rivals import UNIT
from polypuzzle.search.methods.grid.placing import CELL, FREE, WAYS, Grid, facing, fill
from polypuzzle.search.task import Work

# A pair is a range to draw from, and a longer tuple a choice. Evidence is in log odds.
STARTS = 6  # fresh layouts, of which the best is repaired
ROUNDS = 100, 400  # of repairs in one task: one for each piece, within these
SETBACK = 5.0  # the mean fall in evidence that is accepted, to get out of a rut
PIECES_PER_NODE = 20  # to place them takes as long as a node of a walk
WEAK = 0.02, 0.6  # the quantile of the joints below which a repair undoes them
LUCKS = 0.0, 0.5, 1.5, 3.0
REPAIRS = {"weak joints": 0.35, "spot": 0.45, "side": 0.2}  # what is undone, and how often
PEELINGS = 3  # rounds in which the pieces with only one strong joint fall off too
SPOT = 1.0, 6.0  # cells, from the weak joint in its middle
WEAKEST_FIRST = 3  # the power of a lot that picks that joint by its rank
OTHER_PATCH = 0.1  # the share that go on from another patch than the largest


class Layout:
    def __init__(self, grid: Grid, cells: np.ndarray) -> None:
        self.grid, self.cells = grid, cells

    @cached_property
    def mates(self) -> np.ndarray:
        """The side that lies against each, or -1."""
        placed = np.flatnonzero(self.cells["turn"] != FREE)
        x, y, turn = (self.cells[name][placed] for name in ("x", "y", "turn"))
        x, y, sides = x - x.min() + 1, y - y.min() + 1, 4 * placed + turn
        board, mates = np.full((x.max() + 2, y.max() + 2), -1), np.full(4 * len(self.cells), -1)
        board[x, y] = sides
        for way, (across, down) in enumerate(WAYS):
            beside = board[x + across, y + down]
            mates[facing.py_func(sides, way)] = facing.py_func(beside, way + 2) | (beside >> 63)
        return mates

    @cached_property
    def joints(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The two pieces of each, both ways round, and its evidence."""
        sides = np.flatnonzero(self.mates >= 0)
        return sides >> 2, self.mates[sides] >> 2, self.grid.table[sides, self.mates[sides]] / UNIT

    @cached_property
    def evidence(self) -> float:
        return float(self.joints[2].sum() / 2)

    def repaired(self, random: Random) -> "Layout":
        """Filled again from a patch that holds well. It may then lie elsewhere in the grid."""
        (one, two, evidence), cells = self.joints, self.cells.copy()
        if not len(one):
            return self
        way = random.choices([*REPAIRS], [*REPAIRS.values()])[0]
        if way == "weak joints":
            holds = evidence >= np.quantile(evidence, random.uniform(*WEAK))
            for _ in range(PEELINGS):
                is_held = np.bincount(one, holds, len(cells)) >= 2
                holds &= is_held[one] & is_held[two]
        else:
            weak = one[evidence.argsort()[int(len(evidence) * random.random() ** WEAKEST_FIRST)]]
            x, y = (cells[axis] - cells[axis][weak] for axis in "xy")
            if way == "spot":
                across, down = (random.uniform(*SPOT) for _ in "xy")
                is_out = np.hypot(x / across, y / down) < 1
            else:
                is_out = random.choice((x, -x, y, -y)) >= -random.randrange(3)
            holds = ~(is_out[one] | is_out[two])
        graph = coo_array((holds[holds], (one[holds], two[holds])), (len(cells),) * 2)
        patches = connected_components(graph, directed=False)[1]
        largest = np.bincount(patches[one]).argmax()
        patch = patches[random.choice(one)] if random.random() < OTHER_PATCH else largest
        cells["turn"][patches != patch] = FREE
        return _filled(self.grid, cells, random)


def improved(work: Work, grid: Grid, layout: Layout | None, rounds: int | None = None) -> Layout:
    """The best that some repairs make of a layout, or of fresh ones."""
    random, evidence = work.random, attrgetter("evidence")
    best = layout = layout or max((fresh(grid, random) for _ in range(STARTS)), key=evidence)
    for _ in range(np.clip(len(best.cells), *ROUNDS) if rounds is None else rounds):
        if not work.meter.add(1 + len(best.cells) // PIECES_PER_NODE) or work.goal.halted[0]:
            break
        other = layout.repaired(random)
        if other.evidence > layout.evidence - SETBACK * random.expovariate(1):
            layout, best = other, max(best, other, key=evidence)
    return best


def fresh(grid: Grid, random: Random) -> Layout:
    """Grown from the piece that has the best mates, among a few."""
    cells = np.full(len(grid.table) // 4, np.array((0, 0, FREE), CELL))
    some = random.choices(range(len(cells)), k=8)
    piece = max(some, key=lambda each: grid.table[4 * each : 4 * each + 4].max(axis=1).min())
    cells["turn"][piece] = grid.turns[4 * piece : 4 * piece + 4].argmax()
    return _filled(grid, cells, random)


def _filled(grid: Grid, cells: np.ndarray, random: Random) -> Layout:
    fill(grid, cells, UNIT * random.choice(LUCKS), random.getrandbits(30))
    return Layout(grid, cells)
