"""Plain pieces that pass for each other lie as they fit best, and then with the fewest flips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, islice, product, takewhile

import numpy as np

from polypuzzle.search.assembly import Pair
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry import congruence
from polypuzzle.search.geometry.congruence import LIKENESS, Kind, kinds_of, symmetries
from polypuzzle.search.geometry.contacts import GRIP
from polypuzzle.search.geometry.error_model import (
    FINEST_NOISE,
    ROUNDING,
    Corrected,
    simplified_pieces,
)
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose, mirrored
from polypuzzle.search.geometry.precision import NOISE_PER_ERROR
from polypuzzle.search.geometry.settling import Settled, settle
from polypuzzle.search.verdict.accounts import CornerAccount

NEAR_TWINS = 8.0  # noises: a piece that differs by less may still touch all round another's place
# In squared scatters. A smaller gain is the settling's own error. Noise seldom makes a right
# arrangement trail a wrong one by the close call, and further moves seldom make up for the setback.
LEAST_GAIN, CLOSE_CALL, SETBACK = 1.0, 20.0, 100.0
SHORT = 2.0  # reaches: a shorter contact comes and goes with the noise
MOST_MOVES, PASSES = 100, 4  # among many pieces of one shape, most moves change nothing

Move = dict[int, Pose]  # for each piece that makes way, the pose of the one that takes its place


def best_fitting(instance: Instance, found: CornerAssembly) -> tuple[CornerAssembly, list[Pair]]:
    """A walk takes near twins for one shape. Swap and turn them while that closes their gaps.

    Also gives the pairs that fit about as well in each other's places. Neighbours that are all in
    their twins' places fit each other, so a run of moves may begin with a loss (Kernighan and Lin).
    """
    for _ in range(PASSES):
        shapes = instance.remember(Corrected, found.settled.model, True)
        run = [*_run_of_moves(shapes, found)]
        totals = [0.0, *(total - LEAST_GAIN for _, total in run)]
        if not (best := int(np.argmax(totals))):
            break
        lying = {pose.piece: pose for pose in found.poses}
        for move, _ in run[:best]:
            lying |= move
        settled = settle(shapes, [*lying.values()], reach=found.settled.reach)
        found = replace(found, poses=settled.poses, settled=settled)
    close = takewhile(lambda step: step[1] > -CLOSE_CALL, run)
    swaps = (sorted(_pieces(move)) for move, _ in close)
    return found, sorted((each[0], each[1]) for each in swaps if len(each) > 1)


def _run_of_moves(shapes: Corrected, found: CornerAssembly) -> Iterator[tuple[Move, float]]:
    """The best move, again and again, and the gain so far. No piece moves twice."""
    lying, reach, pairs = {p.piece: p for p in found.poses}, found.settled.reach, [*found.lengths]
    unit = max(found.settled.scatter, FINEST_NOISE) ** 2
    misfit = cache(lambda *poses: _misfit(settle(shapes, poses, reach=reach, free=[])) / unit)

    def gain(move: Move, near: list[int]) -> float:
        return misfit(*(lying[n] for n in near)) - misfit(*(move.get(n, lying[n]) for n in near))

    left = [
        (move, sorted({n for pair in pairs if move.keys() & pair for n in pair if n in lying}))
        for move in islice(_moves(shapes.instance, found), MOST_MOVES)
    ]
    total = most = 0.0
    while left:
        move, near = max(left, key=lambda each: gain(*each))
        total += gain(move, near)
        if total < (most := max(most, total)) - SETBACK:
            return
        yield move, total
        lying |= move
        left = [each for each in left if _pieces(each[0]).isdisjoint(_pieces(move))]


def _pieces(move: Move) -> set[int]:
    return {*move, *(pose.piece for pose in move.values())}


def _misfit(settled: Settled) -> float:
    """The squared gaps and slips of all contacts, less what they would be out of reach."""
    pairs, reach = settled.touching, settled.reach
    gaps = pairs["low_gap"] ** 2 + pairs["high_gap"] ** 2
    slips = sum(np.minimum(pairs[end] ** 2, reach**2) for end in ("low_slip", "high_slip"))
    is_long = pairs["high"] - pairs["low"] > SHORT * reach
    return float(np.sum(gaps + GRIP * slips - 2 * (1 + GRIP) * reach**2, where=is_long))


def _moves(instance: Instance, found: CornerAssembly) -> Iterator[Move]:
    """Each turn of a piece in its place, and each swap, also with a piece that is left over."""
    noise, flips = found.model.noise, instance.puzzle.flips
    lying, hinted = {p.piece: p for p in found.poses}, {hint.piece for hint in instance.hints}
    every, slack = instance.remember(simplified_pieces, noise), NEAR_TWINS * noise

    def ways(piece: int, place: int) -> Iterator[Move]:
        if place not in lying:
            yield {}
            return
        for flipped in (False, True)[: 1 + flips]:
            side = mirrored(every[piece]) if flipped else every[piece]
            for turn in congruence.turns(side, every[place], slack):
                if flipped or piece != place or abs(turn - 1) > ROUNDING:
                    yield {place: lying[place].carry(Pose(piece, flipped, turn, 0j))}

    free = {number: each for number, each in enumerate(every) if number not in hinted}
    for kind in congruence.sort_into_kinds(free, flips, slack):
        members = [each.piece for each in kind.members]
        yield from (way for one in members for way in ways(one, one) if way)
        for one, two in combinations(members, 2):
            yield from (a | b for a, b in product(ways(two, one), ways(one, two)) if a or b)


def with_fewer_flips(account: CornerAccount, poses: Sequence[Pose]) -> list[Pose]:
    """Turn symmetric pieces back, swap mirror twins, and mirror the whole. The order stays."""
    instance = account.standard.instance
    if not _flips(poses):
        return list(poses)
    noise = min(account.found.model.noise, max(NOISE_PER_ERROR * account.error, ROUNDING))
    kinds, hinted = instance.remember(kinds_of, noise), {hint.piece for hint in instance.hints}
    options = [poses]
    if not hinted:
        mirrors = (each for each in symmetries(instance, LIKENESS * noise) if each.flipped)
        if mirror := next(mirrors, None) if instance.frame else Pose(0, True, 1, 0j):
            mirror = mirror._replace(centre=mirror.centre * account.frame_scale)
            options.append([mirror.carry(pose) for pose in poses])
    return min([list(poses), *(_reassigned(kinds, each, hinted) for each in options)], key=_flips)


def _flips(poses: Sequence[Pose]) -> int:
    return sum(pose.flipped for pose in poses)


def _reassigned(kinds: Sequence[Kind], poses: Sequence[Pose], hinted: set[int]) -> list[Pose]:
    """Give the places of each kind to the pieces that lie the right side up for them."""
    by_piece = {pose.piece: pose for pose in poses}
    for kind in kinds:
        members = [each for each in kind.members if each.piece in by_piece]
        members = [each for each in members if each.piece not in hinted]
        if not any(by_piece[each.piece].flipped for each in members):
            continue
        places = [by_piece[each.piece].carry(each.inverse()) for each in members]
        places.sort(key=lambda place: place.flipped)
        members.sort(key=lambda member: member.flipped)
        for place, member in zip(places, members, strict=True):
            turned = (
                place.carry(kind.mirror)
                if kind.mirror and place.flipped != member.flipped
                else place
            )
            by_piece[place.piece] = turned.carry(member)
    return list(by_piece.values())
