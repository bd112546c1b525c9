"""How likely each joint of an assembly is to be right, and the groups that the sure ones make.

A joint is as weak as the weakest thing that it rests on: the block that holds it, each of its two
pieces by all its own joints, and itself if it closes no ring. A logistic model turns that into a
probability. benchmarks/fit_joints.py fits it to what the search finds in generated puzzles.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from polypuzzle.search.assembly import Assembly, Pair, seams_of
from polypuzzle.search.blocks import HOPELESS, Blocks, blocks, surplus
from polypuzzle.search.evidence.sides import SideAssembly
from polypuzzle.search.geometry.graphs import bridges, graph_of, groups
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.verdict.prints import clashes
from polypuzzle.search.verdict.told import VOUCHED, told_odds


class Features(NamedTuple):
    """Of a joint; or their weights. Log odds are beyond chance, and count less as they grow."""

    base: float
    weakest: float  # the log odds of the weakest thing that it rests on,
    clear: float  # and the same in tens, if they are positive
    block: float  # those of its block alone,
    own: float  # and of its own seam
    ring: float  # whether it closes one,
    lone: float  # and else the log of its length
    cover: float  # the share of an outline in contact, of the piece that has less
    whole: float  # the log of the evidence in all blocks
    noise: float  # the log of the noise, over a usual one
    clarity: float  # the log of how far good joints lead their rivals, which on some dies is nil
    pieces: float  # the log of their number, over a usual one
    straight: float  # whether cuts run right across, so that parts fit either way round
    squarish: float  # whether most corners are square
    clear_in_frame: float  # `clear` counts for more in a frame,
    clear_in_cells: float  # and among cells,
    clear_in_squares: float  # and for less among square corners


# fmt: off
POLYGONS = Features(
    base=0.52, weakest=0.99, clear=0.9, block=0.12, own=0.86, ring=0.98, lone=0.25, cover=3.13,
    whole=-0.45, noise=0.43, clarity=0.0, pieces=0.75, straight=-1.24, squarish=-1.13,
    clear_in_frame=1.31, clear_in_cells=1.63, clear_in_squares=-1.37,
)
CURVES = Features(
    base=5.04, weakest=0.09, clear=-0.28, block=0.31, own=1.02, ring=1.52, lone=3.22, cover=0.42,
    whole=0.08, noise=1.33, clarity=2.07, pieces=-0.36, straight=0.0, squarish=0.0,
    clear_in_frame=-0.17, clear_in_cells=0.0, clear_in_squares=0.0,
)
WORN = Features(
    base=1.0, weakest=0.33, clear=-0.13, block=0.39, own=0.81, ring=0.34, lone=4.02, cover=2.19,
    whole=0.13, noise=-0.94, clarity=0.59, pieces=-0.17, straight=0.0, squarish=0.0,
    clear_in_frame=-0.09, clear_in_cells=0.0, clear_in_squares=0.0,
)
# fmt: on
ODDS_RANGE = -20.0, 30.0  # past these, more log odds say no more
USUAL_NOISE, LEAST_NOISE, USUAL_PIECES = 0.007, 0.002, 20  # noises are in piece sizes
LEAST_CLARITY = 0.03
LONGEST_LONE = 2.0  # piece sizes: longer curved cuts are those of strips, which all fit each other
# Log odds that are measured against an edge's own rivals count by this share, less so many.
RIVALS_TRUST, LEAST_DOUBT = 0.35, 1.0
LIKELIEST = 0.9999
STRIP, AMONG_STRIPS = 9.0, 0.98  # the outline of one, over its size; the most for a joint of theirs
UNLIKELY = 0.3  # the most for a clash of print, a hopeless misfit, or a straight cut among curves

Probabilities = dict[Pair, float]


def probabilities(instance: Instance, found: Assembly) -> Probabilities:
    held = blocks(instance, found.joints, found.chance)
    rows = features(instance, found, held)
    odds = rows @ (WORN if found.chance.is_worn else CURVES if instance.is_curved else POLYGONS)
    by_rivals = RIVALS_TRUST * 10 * Features(*rows.T).clear - LEAST_DOUBT
    if isinstance(found, SideAssembly):
        odds = by_rivals
    elif instance.is_printed and not instance.is_curved:  # however alike their shapes are
        odds = np.maximum(odds, by_rivals)
    unlikely = held.straight | clashes(instance, found)
    unlikely |= {p for p, seam in found.joints.items() if surplus(seam, found.chance) == HOPELESS}
    if instance.is_told:
        told = told_odds(instance, found)
        unlikely -= {pair for pair in told if told[pair] > VOUCHED}
        if not isinstance(found, SideAssembly):  # whose table has it already
            odds = odds + [told.get(pair, 0.0) for pair in found.joints]
    most = AMONG_STRIPS if _are_shreds(instance) and not instance.is_told else LIKELIEST
    is_unlikely = [pair in unlikely for pair in found.joints]
    each = np.minimum(1 / (1 + np.exp(-odds)), np.where(is_unlikely, UNLIKELY, most))
    return by_best_path(dict(zip(found.joints, each.tolist(), strict=True)))


def _are_shreds(instance: Instance) -> bool:
    """Long strips close no ring, and along so much edge the best wrong mate beats any chance."""
    if not instance.is_curved:
        return False
    slender = np.divide(instance.perimeters, np.sqrt(instance.areas))
    return bool(np.median(slender) > STRIP)


def features(instance: Instance, found: Assembly, held: Blocks) -> np.ndarray:
    """A row of `Features` for each joint."""
    joints, chance, fixed = found.joints, found.chance, instance.fixed.tolist()
    outlines = [*instance.perimeters, 0.0]
    weakest, kept, lone, cover = dict(held.odds), set(joints), set[Pair](), {}
    while True:  # a joint that falls takes its support away from the others
        seams = seams_of({pair: joints[pair] for pair in sorted(kept)})
        own = {body: surplus(seam, chance) for body, seam in seams.items()}
        own |= dict.fromkeys(fixed, math.inf)
        lone.update(bridges(graph_of([*kept, *pairwise(fixed)])))
        for pair in kept:
            alone = surplus(joints[pair], chance) if pair in lone else math.inf
            weakest[pair] = min(weakest[pair], own[pair[0]], own[pair[1]], alone)
            cover[pair] = min(
                seams[each].length / outlines[each] for each in pair if outlines[each]
            )
        if not (fallen := {pair for pair in kept if weakest[pair] < 0}):
            break
        kept -= fallen

    def column(values: Iterable[float]) -> np.ndarray:
        return np.fromiter(values, float).clip(*ODDS_RANGE)

    longest = LONGEST_LONE if instance.is_curved else math.inf
    clear = column(weakest.values()).clip(0) / 10
    cells, squarish, straight = (each and not instance.is_curved for each in instance.cutting)
    columns = np.broadcast_arrays(
        1.0,
        np.arcsinh(column(weakest.values()) / 2),
        clear,
        np.arcsinh(column(held.odds.values()) / 2),
        np.arcsinh(column(surplus(seam, chance) for seam in joints.values()) / 2),
        column(pair not in lone for pair in joints),
        column(
            math.log(min(seam.length, longest)) * (pair in lone) for pair, seam in joints.items()
        ),
        column(cover[pair] * instance.piece_size for pair in joints),
        math.log1p(held.surplus),
        math.log(max(found.model.noise / instance.piece_size, LEAST_NOISE) / USUAL_NOISE),
        math.log(chance.clarity + LEAST_CLARITY) * instance.is_curved,
        math.log(len(instance.pieces) / USUAL_PIECES),
        straight and not cells,
        squarish,
        clear * bool(instance.frame),
        clear * cells,
        clear * squarish,
    )
    return np.column_stack(columns)


def by_best_path(joints: Probabilities) -> Probabilities:
    """Two pieces lie as surely against each other as the weakest joint of any path between them."""
    graph, raised = graph_of(joints), dict(joints)
    members = {body: {body} for body in graph}
    for pair in sorted(joints, key=joints.__getitem__, reverse=True):
        small, large = sorted((members[body] for body in pair), key=len)
        if small is not large:
            for body in small:
                members[body] = large
                raised |= {(min(body, o), max(body, o)): joints[pair] for o in graph[body] & large}
            large |= small
    return raised


def groups_of(
    instance: Instance, pairs: Iterable[Pair], bodies: Iterable[int] = ()
) -> list[set[int]]:
    """The bodies that some joints connect, the largest group first. Fixed ones are connected."""
    fixed = instance.fixed.tolist()
    graph = graph_of([*pairs, *pairwise(fixed)], [*bodies, *fixed])
    return sorted(groups(graph), key=len, reverse=True)


def in_frame(instance: Instance, pairs: Iterable[Pair]) -> set[int]:
    """The pieces that some joints connect with the frame."""
    frame = len(instance.pieces)
    return next(each for each in groups_of(instance, pairs) if frame in each) - {frame}


def at_least(joints: Mapping[Pair, float], least: float) -> list[Pair]:
    return [pair for pair, value in joints.items() if value >= least]
