"""Undoing cuts: finding the two halves that each cut made, the last cuts first."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random

import numpy as np

from polypuzzle.search.kernel.blocks import BLOCK, MEMO, WEATHER, Forest
from polypuzzle.search.kernel.forest import CHOICES, SPARE, anneal
from polypuzzle.search.measures import Measures, measured
from polypuzzle.search.outlines import simplified
from polypuzzle.search.scene import Fit, Outline, Pose, area, polygon

MOST_CORNERS = 24  # of a block; a piece with more has rare edges, which pair matching finds
BURST = 200_000  # pairs of blocks looked at between looks at the limits: about ten milliseconds
STEP_PAIRS = 100  # making a joint takes as long as looking at so many
GAIN = 2.0  # a smaller rise in the log odds of the best forest is no progress
PAIRS_PER_NODE = 6000  # take as long as one node of a walk


@dataclass(frozen=True)
class Annealing:
    """Anneal for at most so many `nodes`, then undo last joints with less than `least_odds`.

    `heat` flattens all odds, and `bonus` is added to the log odds of every joint.
    """

    nodes: int
    heat: float = 1.1
    bonus: float = 1.5
    least_odds: float = 1.0


def _planted(pieces: list[Measures], flips: bool, plan: Annealing, random: Random) -> Forest:
    """A forest in which each piece is a tree of its own."""
    rows, width = 2 * len(pieces), 2 * MOST_CORNERS
    forest = Forest(
        weather=np.array(
            [(plan.heat, plan.bonus, 0, -math.inf, random.getrandbits(62), len(pieces), flips)],
            WEATHER,
        ),
        blocks=np.zeros(rows, BLOCK),
        measures=np.zeros((rows, width)),
        covariances=np.zeros((rows, width, width)),
        corners=np.zeros((rows, width), complex),
        best=np.zeros(rows, BLOCK),
        best_corners=np.zeros((rows, width), complex),
        memo=np.zeros(1 << min(21, (32 * len(pieces) ** 2).bit_length()), MEMO),
        loose=np.zeros(rows, np.int32),
        joint=np.zeros(2, BLOCK),
        values=np.zeros(2 * width),
        matrix=np.zeros((2 * width, 2 * width)),
        column=np.zeros(2 * width),
        places=np.zeros(2 * width, np.int32),
        trace=np.zeros(width, complex),
    )
    forest.blocks["parent"] = forest.blocks["first"] = -1
    for row, (corners, values, covariance) in enumerate(pieces):
        size, block = len(values), forest.blocks[row]
        block["size"], block["area"] = size, abs(area([corners.tolist()]))
        block["key"] = random.getrandbits(64)
        forest.measures[row, :size], forest.corners[row, :size:2] = values, corners
        forest.covariances[row, :size, :size] = covariance
    forest.best[:], forest.best_corners[:] = forest.blocks, forest.corners
    return forest


def _roots(blocks: np.ndarray) -> list[int]:
    return np.flatnonzero((blocks["size"] > 0) & (blocks["parent"] < 0)).tolist()


def _anneal(forest: Forest, nodes: int, spend: Callable[[int], None]) -> None:
    """Anneal for up to so many nodes: for less if that is fruitless, or makes one block of all."""
    pieces, weather = len(forest.blocks) // 2, forest.weather[0]
    steps = min(BURST // (pieces + STEP_PAIRS), 50 * pieces)
    cost = 1 + steps * (pieces + STEP_PAIRS) // PAIRS_PER_NODE
    spent = last_gain = 0
    while spent <= min(nodes, 2 * last_gain + nodes // 2):
        best = weather["best"]
        anneal(forest, steps)
        spend(cost)
        spent += cost
        last_gain = spent if weather["best"] > best + GAIN else last_gain
        if len(_roots(forest.best)) < 2 and spent > 1.5 * last_gain:
            return


def _members(blocks: np.ndarray, root: int, numbers: list[int]) -> list[Pose]:
    """The poses of the pieces in a block. Row `i` is the leaf of piece `numbers[i]`."""
    poses, waiting = [], [Pose(root, False, 1, 0j)]
    while waiting:
        pose = waiting.pop()
        block = blocks[pose.piece]
        if block["first"] < 0:
            poses.append(pose._replace(piece=numbers[pose.piece]))
        else:
            turn, shift = complex(block["turn"]), complex(block["shift"])
            second = Pose(int(block["second"]), bool(block["step"] > 0), turn, shift)
            waiting += [pose.carry(second), pose._replace(piece=int(block["first"]))]
    return poses


def undo_cuts(
    pieces: Mapping[int, Outline],
    fit: Fit,
    flips: bool,
    plan: Annealing,
    random: Random,
    spend: Callable[[int], None],
) -> list[tuple[Outline, list[Pose]]]:
    """The likeliest blocks of two or more pieces, each as its outline and its pieces' poses.

    `spend` is told of the work as it is done, in nodes, and may raise to stop it.
    """
    leaves = {number: measured(piece, fit) for number, piece in pieces.items() if len(piece) == 1}
    numbers = [number for number, leaf in leaves.items() if len(leaf.corners) <= MOST_CORNERS]
    forest = _planted([leaves[number] for number in numbers], flips, plan, random)
    _anneal(forest, plan.nodes, spend)
    rows, found = _roots(forest.best), []
    least = plan.least_odds + math.log(CHOICES * (len(rows) + SPARE))
    while rows:
        block = forest.best[row := rows.pop()]
        if block["first"] < 0:
            continue
        outline = [simplified(forest.best_corners[row, : block["size"] : 2].tolist(), fit.noise)]
        if block["evidence"] >= least and area(outline) > 0 and polygon(outline).is_valid:
            found.append((outline, _members(forest.best, row, numbers)))
        else:
            rows += [int(block["first"]), int(block["second"])]
    return found
