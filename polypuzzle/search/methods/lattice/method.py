"""Filling a frame on a grid, as a method."""

from functools import partial

from backtrack.subtrees import Subtree
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel
from polypuzzle.search.methods.lattice import cover_slice, lattice_of, model_of, poses_of
from polypuzzle.search.methods.lattice.cover import Lattice
from polypuzzle.search.methods.slices import SlicedMethod
from polypuzzle.search.methods.walk.walk import Plan
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING

MOST_OPEN = 0.25  # of the frame's area: with more missing, where the pieces lie says nothing


class OnLattice(SlicedMethod):
    name = "lattice"
    lattice: Lattice | None = None

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        instance = findings.instance
        is_short = instance.solid_area < (1 - MOST_OPEN) * instance.frame_area
        if instance.frame and (instance.resizable or not is_short):
            self.open_with(Task(self.name, _first_slice, TUNING.lattice_nodes * self.pieces))

    def share(self) -> float:
        return TUNING.lattice_share * bool(self.waiting)

    def next_task(self) -> Task:
        assert self.lattice
        return self.slice(partial(_slice, lattice=self.lattice))

    def learn(self, task: Task, outcome: Outcome) -> None:
        self.lattice, rest = outcome.rest or (self.lattice, None)
        is_barren = self.end_slice(rest, bool(outcome.rest) and not outcome.assembly)
        if outcome.assembly:  # another cover would fit no better
            self.waiting.clear()
        if is_barren and self.lattice and self.lattice.forced:
            self.findings.rule_out(ErrorModel(ROUNDING))


def _first_slice(work: Work) -> Outcome:
    lattice = lattice_of(work.instance)
    return _slice(work, lattice, lattice.search()) if lattice else Outcome()


def _slice(work: Work, lattice: Lattice, subtree: Subtree) -> Outcome:
    done = cover_slice(work, subtree)
    if not done.found:
        return Outcome(rest=(lattice, done.rest))
    board = board_for(work, model_of(work.instance, lattice))
    found = finish(work, board, Plan(), poses_of(work.instance, lattice, done.found[0])).assembly
    return Outcome(found, rest=(lattice, done.rest))
