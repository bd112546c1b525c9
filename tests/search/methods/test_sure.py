"""Which blocks are sure, on a grid of pieces whose contacts are given their evidence outright."""

import numpy as np
import pytest

from polypuzzle import generate
from polypuzzle.model import Puzzle
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.methods.curves.bias import KERF
from polypuzzle.search.methods.curves.calibration import Calibration
from polypuzzle.search.methods.curves.kernel.records import JOINT, Errors
from polypuzzle.search.methods.curves.sure import Bar, firm_blocks, sure_blocks

SIDE, TRUE, USUAL = 6, 14.0, 3.0  # the evidence and the misfit of a true contact
GRID = [(n, n + 1) for n in range(SIDE**2) if (n + 1) % SIDE]
GRID += [(n, n + SIDE) for n in range(SIDE**2 - SIDE)]


@pytest.fixture(scope="module")
def joined():
    instance = Instance(Puzzle((), generate(SIDE**2 + 1, "voronoi").puzzle.pieces))
    groups = Calibration(0 * KERF, Errors(0.01, 0.01, 0.01, 1, 1, 0)).groups(instance)

    def join(evidence):
        groups.contacts = np.zeros(len(evidence), JOINT)
        groups.contacts["one"], groups.contacts["two"] = np.transpose([*evidence])
        groups.contacts["own"] = groups.contacts["telling"] = [*evidence.values()]
        groups.contacts["misfit"] = USUAL + TRUE - groups.contacts["own"]
        groups.contacts["length"] = 1
        return groups

    return join


def sizes(blocks):
    return sorted(np.unique(blocks.labels, return_counts=True)[1].tolist())


def test_a_long_seam_of_poor_contacts_does_not_join_two_blocks(joined):
    groups = joined({(a, b): 8.0 if a < 18 <= b else TRUE for a, b in GRID})
    assert sizes(sure_blocks(groups, Bar(12.0))) == [1, 36]
    assert sizes(sure_blocks(groups, Bar(12.0, misfit=USUAL))) == [1, 18, 18]


def test_a_lone_contact_does_not_ride_along_with_rings_that_are_sure(joined):
    groups = joined(dict.fromkeys(GRID, TRUE) | {(0, 36): TRUE + 0.5})
    bar = Bar(15.0, misfit=USUAL)
    assert sizes(sure_blocks(groups, bar)) == [37]
    assert sizes(firm_blocks(groups, bar)) == [1, 36]
