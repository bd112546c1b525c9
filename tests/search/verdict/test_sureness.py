"""How likely joints are, on a grid of pieces whose joints are given their evidence outright."""

from dataclasses import replace

import pytest

from polypuzzle import generate
from polypuzzle.model import SURE
from polypuzzle.search.assembly import Assembly, Chance, Seam
from polypuzzle.search.blocks import blocks
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.verdict.sureness import at_least, groups_of, probabilities

SIDE, TRUE, USUAL = 6, 24.0, 3.0  # the evidence and the misfit of a true joint
GRID = [(n, n + 1) for n in range(SIDE**2) if (n + 1) % SIDE]
GRID += [(n, n + SIDE) for n in range(SIDE**2 - SIDE)]


@pytest.fixture(scope="module")
def instance():
    return Instance(replace(generate(SIDE**2 + 1, "shards").puzzle, frame=()))


def seams(evidence):
    return {pair: Seam(each, 1, 1, misfit=USUAL + TRUE - each) for pair, each in evidence.items()}


def sizes(instance, pairs):
    return [*map(len, groups_of(instance, pairs))]


def test_a_long_seam_of_poor_joints_does_not_hold_two_blocks(instance):
    joints = seams({(a, b): 18.0 if a < 18 <= b else TRUE for a, b in GRID})
    for misfit, expected in ((float("inf"), [36]), (USUAL, [18, 18])):
        odds = blocks(instance, joints, Chance(6, 22, 0.1, misfit)).odds
        assert sizes(instance, at_least(odds, 0)) == expected


def test_weak_joints_that_close_rings_bear_each_other_out(instance):
    chance = Chance(6, TRUE + 1, 0.1)
    assert min(blocks(instance, seams(dict.fromkeys(GRID, TRUE)), chance).odds.values()) > 0
    assert max(blocks(instance, seams(dict.fromkeys(GRID[:30], TRUE)), chance).odds.values()) < 0


def test_a_lone_joint_does_not_ride_along_with_rings_that_are_sure(instance):
    class Given(Assembly):
        joints = seams(dict.fromkeys(GRID, TRUE) | {(0, 36): TRUE - 6})
        chance = Chance(6, TRUE - 5, 0.1, clarity=0.5)

    likely = probabilities(instance, Given(ErrorModel(5e-4), []))
    assert sizes(instance, at_least(likely, SURE)) == [36]
