"""Plain pieces that pass for each other lie as they fit best, and then with the fewest flips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, islice, product

import numpy as np

from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry import congruence
from polypuzzle.search.geometry.congruence import LIKENESS, Kind, kinds_of, symmetries
from polypuzzle.search.geometry.error_model import ROUNDING, Corrected, simplified_pieces
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose, mirrored
from polypuzzle.search.geometry.precision import NOISE_PER_ERROR
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.verdict.accounts import CornerAccount

NEAR_TWINS = 5.0  # noises: a piece that differs by less still touches all round another's place
BETTER = 0.9  # of the squared gaps round a move: a smaller gain is the settling's own error
MOST_MOVES, PASSES = 100, 3  # among many pieces of one shape, most moves change nothing


def best_fitting(instance: Instance, found: CornerAssembly) -> CornerAssembly:
    """A walk takes near twins for one shape. Swap and turn them while that closes their gaps."""
    if not (moves := [*islice(_moves(instance, found), MOST_MOVES)]):
        return found
    shapes, reach = Corrected(instance, found.settled.model), found.settled.reach

    @cache
    def gaps(*poses: Pose) -> np.ndarray:
        touching = settle(shapes, poses, reach=reach, free=[]).touching
        return touching["low_gap"] ** 2 + touching["high_gap"] ** 2

    for _ in range(PASSES):
        before = found
        for move in moves:
            poses = {pose.piece: pose for pose in found.poses}
            near = {body for pair in found.lengths if move.keys() & pair for body in pair}
            around = {number: poses[number] for number in sorted(near & poses.keys())}
            moved = {way.piece: poses[place].carry(way) for place, way in move.items()}
            old, new = gaps(*around.values()), gaps(*(around | moved).values())
            if len(new) >= len(old) and new.sum() < BETTER * old.sum():
                settled = settle(shapes, [*(poses | moved).values()], reach=reach)
                found = replace(found, poses=settled.poses, settled=settled)
        if found is before:
            break
    return found


def _moves(instance: Instance, found: CornerAssembly) -> Iterator[dict[int, Pose]]:
    """Each turn or swap: for each piece that makes way, the pose that lays another on it."""
    noise, flips = found.model.noise, instance.puzzle.flips
    free = {pose.piece for pose in found.poses} - {hint.piece for hint in instance.hints}
    every, slack = instance.remember(simplified_pieces, noise), NEAR_TWINS * noise

    def ways(piece: int, place: int) -> Iterator[Pose]:
        for flipped in (False, True)[: 1 + flips]:
            side = mirrored(every[piece]) if flipped else every[piece]
            for turn in congruence.turns(side, every[place], slack):
                if flipped or piece != place or abs(turn - 1) > ROUNDING:
                    yield Pose(piece, flipped, turn, 0j)

    for kind in congruence.sort_into_kinds({n: every[n] for n in free}, flips, slack):
        members = [each.piece for each in kind.members]
        yield from ({one: way} for one in members for way in ways(one, one))
        for one, two in combinations(members, 2):
            yield from ({one: a, two: b} for a, b in product(ways(two, one), ways(one, two)))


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
