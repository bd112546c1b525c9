"""Packing on a grid: an exact cover with cells left open, and if need be pieces left out."""

from bisect import bisect_right
from functools import partial
from typing import NamedTuple

from backtrack.subtrees import Subtree
from polypuzzle.search.methods.lattice import cover_slice, poses_of
from polypuzzle.search.methods.lattice.cover import Lattice, Quota, find_lattice
from polypuzzle.search.methods.lattice.trays import with_grid_frame
from polypuzzle.search.methods.nest.tuning import POLICY
from polypuzzle.search.methods.slices import SlicedMethod
from polypuzzle.search.pack_findings import PackFindings, Seed
from polypuzzle.search.pack_goal import Pack
from polypuzzle.search.task import Outcome, Task, Work

HOPEFUL_SLICES = 4  # spent on a quota that is more than the next step, before a lower one is tried


class Rung(NamedTuple):
    worth: float
    quota: Quota


class Explored(NamedTuple):
    rest: Subtree | None = None
    seed: Seed | None = None
    ladder: tuple[Lattice, Lattice, list[Rung]] | None = None  # the whole, and its top rung


class LatticePacking(SlicedMethod):
    """Climbs a ladder of quotas: the top first, and after a failure halfway down from there.

    An empty tree proves nothing here, since pieces with room to spare may lie off the grid.
    """

    name, curved = "lattice", (False, True)
    findings: PackFindings

    def __init__(self, findings: PackFindings) -> None:
        super().__init__(findings)
        self.whole: Lattice | None = None
        self.lattice: Lattice | None = None  # under the quota in hand
        self.rungs: list[Rung] = []
        self.rung, self.slices = -1, 1  # the one being searched, and for how long
        self.reached, self.ceiling = -1, 0  # the highest with a cover, and the lowest with none
        self.open_with(Task(self.name, _first_slice, 0))

    @property
    def _lowest(self) -> int:
        """The first rung that would be better than what has been found."""
        goal, best = self.findings.goal, self.findings.packing.worth
        better = bisect_right(self.rungs, False, key=lambda rung: goal.betters(rung.worth, best))
        return max(better, self.reached + 1)

    @property
    def _goes_on(self) -> bool:
        is_hopeful = self.rung > self._lowest and self.slices < HOPEFUL_SLICES
        return self.rung < self.ceiling and (self.rung == self._lowest or is_hopeful)

    def share(self) -> float:
        is_ready = bool(self.waiting) if self._goes_on else not self.running
        is_left = self._lowest < self.ceiling
        return POLICY.lattice_share * (is_ready and is_left)

    def next_task(self) -> Task:
        assert self.whole
        if not self._goes_on:
            top = self.rung if self._lowest <= self.rung < self.ceiling else self.ceiling
            self.rung = (self._lowest + top - 1) // 2
            self.lattice, self.slices = self.whole.with_quota(self.rungs[self.rung].quota), 0
            self.begin(self.lattice.search())
        self.slices += 1
        assert self.lattice
        return self.slice(partial(_slice, lattice=self.lattice))

    def learn(self, task: Task, outcome: Outcome) -> None:
        rest, seed, ladder = outcome.rest or Explored()
        is_barren = self.end_slice(rest, outcome.rest is not None and not seed)
        if ladder:
            self.whole, self.lattice, self.rungs = ladder
            self.rung, self.ceiling = len(self.rungs) - 1, len(self.rungs)
        if seed:
            self.reached = self.rung
            if not outcome.answer:
                self.findings.sow(seed)
        elif is_barren:
            self.ceiling = self.rung


def _first_slice(work: Work) -> Outcome:
    """Finds the grid and the ladder, and tries the top rung."""
    goal, instance = work.goal, work.instance
    assert isinstance(goal, Pack)
    lattice = find_lattice(instance.puzzle, loose=True)
    if not lattice and (puzzle := with_grid_frame(instance.puzzle)):
        lattice = find_lattice(puzzle, loose=True)
    if not lattice:
        return Outcome()
    if goal.most == "area":
        worths = {
            quota: quota.cells * lattice.cell_area / instance.size**2
            for quota in lattice.quotas_of_area()
        }
    else:
        worths = {quota: count for count, quota in enumerate(lattice.quotas_of_pieces(), 1)}
    rungs = [Rung(goal.first.worth + worth, quota) for quota, worth in worths.items()]
    if not rungs:
        return Outcome()
    top = lattice.with_quota(rungs[-1].quota)
    outcome = _slice(work, top, top.search())
    return outcome._replace(rest=outcome.rest._replace(ladder=(lattice, top, rungs)))


def _slice(work: Work, lattice: Lattice, subtree: Subtree) -> Outcome:
    assert isinstance(work.goal, Pack)
    done = cover_slice(work, subtree)
    if not done.found:
        return Outcome(rest=Explored(done.rest))
    poses = poses_of(work.instance, lattice, done.found[0])
    seed = Seed(poses, LatticePacking.name)
    return Outcome(rest=Explored(seed=seed), answer=work.goal.packing_of(poses))
