"""The registry of methods, which alone imports them. To add one, name it here."""

from collections.abc import Iterable

from polypuzzle.model import Puzzle, Strategy
from polypuzzle.search.assembly import Matches
from polypuzzle.search.geometry.sides import jigsaw_sides
from polypuzzle.search.geometry.traits import is_curved
from polypuzzle.search.method import Method
from polypuzzle.search.methods import warm_ups
from polypuzzle.search.methods.cells.method import Cells
from polypuzzle.search.methods.cuts.method import Cuts
from polypuzzle.search.methods.given import AsDrawn, FromStart
from polypuzzle.search.methods.grid.method import OnGrid
from polypuzzle.search.methods.grid.method import tasks as grid_tasks
from polypuzzle.search.methods.grow.method import Grow
from polypuzzle.search.methods.lattice.leaving import leave_open as leave_open
from polypuzzle.search.methods.lattice.method import OnLattice
from polypuzzle.search.methods.walk.beam import Beam, LongestFirst
from polypuzzle.search.methods.walk.greedy import Greedy
from polypuzzle.search.methods.walk.repair import ContactRepair, Repair
from polypuzzle.search.methods.walk.sweep import Sweep
from polypuzzle.search.task import Work
from polypuzzle.search.warming import ready

Methods = Iterable[type[Method]]

METHODS = (
    FromStart,
    AsDrawn,
    Grow,
    OnGrid,
    Greedy,
    Beam,
    LongestFirst,
    OnLattice,
    Cuts,
    Cells,
    Repair,
    ContactRepair,
    Sweep,
)
# Those that go by edges and angles, as a person does. A puzzle's difficulty is rated by them.
MATCHING = tuple(method for method in METHODS if method not in (AsDrawn, OnLattice))


def packers() -> Methods:
    """The methods that only pack. Their kernels are not loaded until they are asked for."""
    from polypuzzle.search.methods.lattice.packing import LatticePacking
    from polypuzzle.search.methods.nest.method import Nest

    return LatticePacking, Nest


def suited(methods: Methods, puzzle: Puzzle, strategy: Strategy = "auto") -> list[type[Method]]:
    """Those that suit a puzzle, with their kernels ready. Curves have one strategy only."""
    curved = is_curved(puzzle)
    methods = [each for each in methods if curved in each.curved]
    ready(warm_ups.needed_for(puzzle))
    return [each for each in methods if curved or strategy in ("auto", each.stage)]


def likely_matches(work: Work) -> Matches | None:
    """Those of a jigsaw's sides or of other curves, soon found, and some of them wrong."""
    from polypuzzle.search.evidence.curves.edges import alike_edges  # and with it, scipy

    is_jigsaw = work.instance.remember(jigsaw_sides)
    return grid_tasks().likely_matches(work) if is_jigsaw else alike_edges(work.instance)
