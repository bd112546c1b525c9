"""Undoing cuts: finding the two halves that each cut made, the last cuts first."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.search.geometry.error_model import Corrected, ErrorModel
from polypuzzle.search.geometry.measures import Measures, measured_pieces
from polypuzzle.search.geometry.outlines import simplified
from polypuzzle.search.geometry.polygons import Outline, Pose, area, polygon, polygons
from polypuzzle.search.methods.cuts.kernel.blocks import (
    BLOCK,
    CHAIN,
    IMPOSSIBLE,
    MEMO,
    SIDE,
    Forest,
)
from polypuzzle.search.methods.cuts.kernel.forest import CHOICES, SPARE, anneal
from polypuzzle.search.methods.walk.kernel.records import EDGE_END
from polypuzzle.search.methods.walk.tables import ends_of
from polypuzzle.search.task import Work

MOST_CORNERS = 24  # of a block; a piece with more has rare edges, which pair matching finds
# Angles are counted in bins, each angle spread by its error, and in part by so many radians.
ANGLE_BINS, BROAD, BROAD_SHARE = 2048, 0.06, 0.25
USUAL_DENSITY = 0.6  # of all angles, for each radian
CROWD_SHARE = 0.45  # of the mean crowding comes back to each joint: square cuts are likelier too
MOST_SIDES = 16  # the longest of the frame, which blocks are compared with
COOLING = 1.2  # the rise of the bonus, from the start to the end
BONUS_PER_HEAT = 3.0  # or more heat would melt every block
BURST, FEWEST_BURSTS = 100, 30  # nodes between looks at the limits, and steps of cooling
GAIN = 2.0  # a smaller rise in the log odds of the best forest is no progress
LAST_LOOK = 1.5  # times the work up to the last progress, at which a single tree is taken as frozen
WORK_PER_NODE = 8000  # takes as long as one node of a walk


class CutStyle(NamedTuple):
    """How a puzzle was cut, as log odds for and against its joints. See benchmarks/fit_cuts.py."""

    joint: float  # any joint
    bend: float  # each bend of its cut
    corner_end: float  # a cut that ends at a corner, and not on an edge
    lopsided: float  # against unequal halves, times the squared log of their ratio
    squat: float  # against a cut that is not across the longer side, likewise
    gate: float  # squared deviations, past which two measures do not match
    melting: float  # the bonus for each joint at which blocks begin to form


ANY_CUTS = CutStyle(0.3, 1.4, -4.5, 0.28, 0.0, 22.0, 1.2)
# Straight, from edge to edge, and near the middle.
GUILLOTINE = CutStyle(1.9, IMPOSSIBLE, IMPOSSIBLE, 1.1, 7.0, 12.0, 0.5)


@dataclass(frozen=True)
class Annealing:
    """Anneal for at most so many `nodes`, then undo last joints with less than `least_odds`.

    `heat` flattens all odds.
    """

    nodes: int
    style: CutStyle = ANY_CUTS
    heat: float = 1.1
    least_odds: float = 1.0


def _crowding(pieces: list[Measures]) -> tuple[np.ndarray, float]:
    """By angle, the log of how much commoner it is than in most puzzles; and the mean of that.

    Where most angles are square, two that sum to 180° prove little.
    """
    if not pieces:
        return np.zeros(1), 0.0
    angles = np.concatenate([piece.values[::2] for piece in pieces])
    variance = np.median(np.concatenate([piece.covariance.diagonal()[::2] for piece in pieces]))
    width = math.tau / ANGLE_BINS
    offsets = np.arange(-ANGLE_BINS // 8, ANGLE_BINS // 8 + 1) * width
    shares = np.array([1 - BROAD_SHARE, BROAD_SHARE])
    spreads = np.array([max(math.sqrt(variance), width), BROAD])
    bells = np.exp(-((offsets[:, None] / spreads) ** 2) / 2)
    bell = bells @ (shares / spreads) / math.sqrt(math.tau)
    counts = np.histogram(angles, ANGLE_BINS, (0, math.tau))[0]
    others = np.convolve(counts, bell, "same") - 2 * bell.max()  # an angle and its mate aside
    crowding = np.log(np.maximum(others / len(angles) / USUAL_DENSITY, 1))
    return crowding, float(crowding @ counts) / len(angles)


def _sides(frame: Outline) -> np.ndarray:
    ends = ends_of(frame, EDGE_END)
    sides = np.zeros(len(ends) // 2, SIDE)
    sides["length"] = ends["length"][::2]
    sides["one"], sides["two"] = ends["angle"].reshape(-1, 2).T
    return sides[np.argsort(-sides["length"])[:MOST_SIDES]]


def _longest_edge(frame: Outline, squarish: bool) -> float:
    """That a block may have. Among square corners, it runs along the frame and not across it."""
    boxes = shapely.oriented_envelope(polygons([[loop] for loop in frame]))
    sides = np.abs(np.diff((shapely.get_coordinates(boxes) @ (1, 1j)).reshape(-1, 5)[:, :3]))
    return max(sides.max(axis=1) if squarish else np.hypot(*sides.T), default=math.inf)


def _planted(work: Work, pieces: list[Measures], frame: Outline, plan: Annealing) -> Forest:
    """A forest in which each piece is a tree of its own."""
    random = work.random
    crowding, mean = _crowding(pieces)
    state = plan.style._asdict() | {
        "joint": plan.style.joint + CROWD_SHARE * mean,
        "heat": plan.heat,
        "longest": _longest_edge(frame, work.instance.cutting.squarish),
        "best": -math.inf,
        "random": random.getrandbits(62),
        "roots": len(pieces),
        "flips": work.instance.puzzle.flips,
    }
    rows, width = 2 * len(pieces), 2 * MOST_CORNERS
    forest = Forest(
        chain=np.array([tuple(state.get(name, 0) for name in CHAIN.names or ())], CHAIN),
        blocks=np.zeros(rows, BLOCK),
        measures=np.zeros((rows, width)),
        covariances=np.zeros((rows, width, width)),
        corners=np.zeros((rows, width), complex),
        best=np.zeros(rows, BLOCK),
        best_corners=np.zeros((rows, width), complex),
        sides=_sides(frame),
        crowding=crowding,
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


def _anneal(forest: Forest, plan: Annealing, spend: Callable[[int], None]) -> None:
    """Cool the forest, by a bonus that rises as the work is done. It ends early if it freezes."""
    pieces, chain = len(forest.blocks) // 2, forest.chain[0]
    cost = min(BURST, 1 + plan.nodes // FEWEST_BURSTS)
    melting, last_gain = plan.style.melting + BONUS_PER_HEAT * (plan.heat - 1), 0
    for spent in range(cost, plan.nodes + cost + 1, cost):
        chain["bonus"] = melting + COOLING * (spent / (plan.nodes + cost) - 0.5)
        best = chain["best"]
        anneal(forest, cost * WORK_PER_NODE if pieces else 0)
        spend(cost)
        last_gain = spent if chain["best"] > best + GAIN else last_gain
        if len(_roots(forest.best)) < 2 and spent > LAST_LOOK * last_gain:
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
    work: Work, loose: Sequence[int], model: ErrorModel, plan: Annealing
) -> list[tuple[Outline, list[Pose]]]:
    """The likeliest blocks of two or more loose pieces, each as its outline and their poses."""
    pieces, frame = work.instance.pieces, work.instance.remember(Corrected, model, True).frame
    leaves = work.instance.remember(measured_pieces, model)
    numbers = [n for n in loose if n in leaves and len(leaves[n].corners) <= MOST_CORNERS]
    numbers = [number for number in numbers if len(pieces[number]) == 1]
    forest = _planted(work, [leaves[number] for number in numbers], frame, plan)
    _anneal(forest, plan, work.spend)
    rows, found = _roots(forest.best), []
    least = plan.least_odds + math.log(CHOICES * (len(rows) + SPARE))
    while rows:
        block = forest.best[row := rows.pop()]
        if block["first"] < 0:
            continue
        outline = [simplified(forest.best_corners[row, : block["size"] : 2].tolist(), model.noise)]
        if block["evidence"] >= least and area(outline) > 0 and polygon(outline).is_valid:
            found.append((outline, _members(forest.best, row, numbers)))
        else:
            rows += [int(block["first"]), int(block["second"])]
    return found
