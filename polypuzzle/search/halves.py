"""Undoing cuts: finding the two halves that each cut made, the last cuts first."""

import math
from collections.abc import Callable, Iterator, Mapping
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


def undo_cuts(
    pieces: Mapping[int, Outline],
    fit: Fit,
    flips: bool,
    plan: Annealing,
    random: Random,
    spend: Callable[[int], None],
) -> Iterator[tuple[Outline, list[Pose]]]:
    """The likeliest blocks of two or more pieces, each as its outline and its pieces' poses.

    `spend` is told of the work as it is done, in nodes, and may raise to stop it.
    """
    leaves = {number: measured(piece, fit) for number, piece in pieces.items() if len(piece) == 1}
    numbers = [number for number, leaf in leaves.items() if len(leaf.corners) <= MOST_CORNERS]
    forest = _planted([leaves[number] for number in numbers], flips, plan, random)
    blocks, weather = forest.best, forest.weather[0]
    steps = min(BURST // (len(numbers) + 100), 50 * len(numbers))
    spent = last_gain = 0
    while spent <= min(plan.nodes, 2 * last_gain + plan.nodes // 2):
        best = weather["best"]
        anneal(forest, steps)
        spend(nodes := 1 + steps * (len(numbers) + 100) // PAIRS_PER_NODE)
        spent += nodes
        last_gain = spent if weather["best"] > best + GAIN else last_gain
        roots = np.flatnonzero((blocks["size"] > 0) & (blocks["parent"] < 0)).tolist()
        if len(roots) < 2 and spent > 1.5 * last_gain:
            break

    def members(row: int) -> list[Pose]:
        block = blocks[row]
        if block["first"] < 0:
            return [Pose(numbers[row], False, 1, 0j)]
        motion = Pose(0, bool(block["step"] > 0), complex(block["turn"]), complex(block["shift"]))
        return members(block["first"]) + [motion.carry(pose) for pose in members(block["second"])]

    least = plan.least_odds + math.log(CHOICES * (len(roots) + SPARE))
    while roots:
        block = blocks[row := roots.pop()]
        if block["first"] >= 0:
            outline = [
                simplified(forest.best_corners[row, : block["size"] : 2].tolist(), fit.noise)
            ]
            if block["evidence"] >= least and area(outline) > 0 and polygon(outline).is_valid:
                yield outline, members(row)
            else:
                roots += [block["first"], block["second"]]
