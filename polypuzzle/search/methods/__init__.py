"""The methods of the portfolio. To add one, write its file and name it here."""

from polypuzzle.search.methods.base import Method
from polypuzzle.search.methods.beam import Beam
from polypuzzle.search.methods.cells import Cells
from polypuzzle.search.methods.curves import CurveMatching
from polypuzzle.search.methods.cuts import Cuts
from polypuzzle.search.methods.drawn import AsDrawn
from polypuzzle.search.methods.greedy import Greedy
from polypuzzle.search.methods.lattice import OnLattice
from polypuzzle.search.methods.repair import ContactRepair, Repair
from polypuzzle.search.methods.sweep import Sweep

METHODS: tuple[type[Method], ...] = (
    AsDrawn,
    CurveMatching,
    Greedy,
    Beam,
    OnLattice,
    Cuts,
    Cells,
    Repair,
    ContactRepair,
    Sweep,
)
# Those that go by edges and angles, as a person does. A puzzle's difficulty is rated by them.
MATCHING = tuple(method for method in METHODS if method not in (AsDrawn, OnLattice))
