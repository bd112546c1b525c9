"""Puzzles on a square, triangular or half-square grid, stated as an exact cover.

`sides` finds each outline's straight sides, `units` the step that they share, and `snap` puts them
on one of the `grids`. `board` numbers the frame's cells, `forms` sorts the pieces into kinds,
`options` lays those on the cells, and `cover` makes the search and reads its answers.
`leaving` cuts cells out of a frame. `packing` covers a frame in part, and `trays` lays a grid in a
frame that has none.
"""

from dataclasses import replace
from functools import partial

from backtrack import Limits
from backtrack.subtrees import Slice, Subtree
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel, exact_model
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.lattice.cover import Cover, Lattice, find_lattice
from polypuzzle.search.methods.slices import SlicedMethod
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.walk.walk import Plan

COVER_NODES = 40  # take as long as one node of a walk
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
        is_barren = self.end_slice(rest, bool(outcome.rest) and not outcome.found)
        if outcome.found:  # another cover would fit no better
            self.waiting.clear()
        if is_barren and self.lattice and self.lattice.forced:
            self.findings.rule_out(ErrorModel(ROUNDING))


def lattice_of(instance: Instance) -> Lattice | None:
    puzzle = instance.puzzle
    return find_lattice(replace(puzzle, scale_known=False) if instance.resizable else puzzle)


def model_of(instance: Instance, lattice: Lattice) -> ErrorModel:
    error = lattice.error / instance.size
    if lattice.exact and lattice.scale == 1:
        return ErrorModel(min(max(exact_model(instance).noise, error), ROUNDING))
    growth = lattice.kerf / 2 / instance.size
    noise = min(max(error / 2, 2 * ROUNDING), max(TUNING.contact_noise) * instance.piece_size)
    return ErrorModel(noise, growth, scale=lattice.scale)


def poses_of(instance: Instance, lattice: Lattice, cover: Cover) -> list[Pose]:
    # The lattice scales the frame about (0, 0), and the instance about its own origin.
    shift = Pose(0, False, 1, (1 - lattice.scale) * instance.origin / instance.size)
    return [shift.carry(instance.pose(placement)) for placement in lattice.placements(cover)]


def _first_slice(work: Work) -> Outcome:
    lattice = lattice_of(work.instance)
    return _slice(work, lattice, lattice.search()) if lattice else Outcome()


def cover_slice(work: Work, subtree: Subtree) -> Slice:
    """One task's share of a search, up to its first cover."""
    done = subtree.advance(
        Limits(COVER_NODES * TUNING.slice_nodes, work.meter.remaining.seconds), 1
    )
    work.spend(done.work.nodes // COVER_NODES)
    return done


def _slice(work: Work, lattice: Lattice, subtree: Subtree) -> Outcome:
    done = cover_slice(work, subtree)
    if not done.found:
        return Outcome(rest=(lattice, done.rest))
    board = work.board(model_of(work.instance, lattice))
    found = work.finish(board, Plan(), poses_of(work.instance, lattice, done.found[0])).found
    return Outcome(found, rest=(lattice, done.rest))
