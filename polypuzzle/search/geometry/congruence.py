"""Congruent pieces, and the symmetric poses of one piece, which the search takes as alike."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import sub

from polypuzzle.search.geometry.error_model import simplified_pieces
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import simplified
from polypuzzle.search.geometry.polygons import Loop, Outline, Pose, mirrored

LIKENESS = 2.5  # noises: shapes whose corners lie this near are taken to be congruent
# The kinds that a piece is compared with, roughly and in full. A twin that is missed costs the
# search some time, but no solution.
MOST_RIVALS, MOST_TRIES = 50, 6


@dataclass(frozen=True)
class Kind:
    """A shape, as the poses that lay each piece of that shape on the first.

    After `period` edges the outline repeats itself. `mirror` lays it on itself face down, if any
    motion does.
    """

    members: list[Pose]
    period: int
    mirror: Pose | None


def turns(source: Outline, target: Outline, slack: float) -> Iterator[complex]:
    """The turns about the origin that take the corners of `source` to those of `target`."""
    loop = source[0]
    radii = [*map(abs, loop)]
    radius = max(radii)
    first = radii.index(radius)
    for other in target if len(source) == len(target) else ():
        for index, corner in enumerate(other if len(other) == len(loop) else ()):
            if -slack < abs(corner) - radius < slack:
                turn = corner / loop[first] / abs(corner / loop[first])
                if _same(loop, turn, other, index - first, slack) and all(
                    any(
                        _same(rest, turn, o, shift, slack)
                        for o in target
                        for shift in range(len(o))
                    )
                    for rest in source[1:]
                ):
                    yield turn


def _same(loop: Loop, turn: complex, other: Loop, shift: int, slack: float) -> bool:
    count = len(other)
    for index, corner in enumerate(loop):
        if abs(turn * corner - other[(index + shift) % count]) >= slack:
            return False
    return count == len(loop)


def _period(outline: Outline, slack: float) -> int:
    """A turn that repeats a loop moves each corner on by a divisor of their number."""
    loop, count = outline[0], len(outline[0])
    radius = abs(loop[0])
    for step in range(1, count // 2 + 1) if len(outline) == 1 else ():
        if count % step == 0 and abs(abs(loop[step]) - radius) < slack:
            angle = math.tau * step / count
            if _same(loop, complex(math.cos(angle), math.sin(angle)), loop, step, slack):
                return step
    if len(outline) > 1:
        return count // math.gcd(sum(1 for _ in turns(outline, outline, slack)) or 1, count)
    return count


def sort_into_kinds(pieces: Mapping[int, Outline], flips: bool, slack: float) -> list[Kind]:
    """Group pieces that are centred on their centroids."""
    kinds: list[Kind] = []
    # By corner count: the distances of each kind's corners from its middle, the farthest first.
    alike: dict[int, list[tuple[list[float], Kind]]] = defaultdict(list)
    shapes = sorted((sorted(map(abs, each[0]), reverse=True), n) for n, each in pieces.items())
    for radii, number in shapes:
        outline, others = pieces[number], alike[len(radii)]
        near = []
        for other, kind in others[: -MOST_RIVALS - 1 : -1]:
            if radii[0] - other[0] >= slack:
                break
            if abs(radii[-1] - other[-1]) < slack and max(map(abs, map(sub, radii, other))) < slack:
                near.append(kind)
        sides = [(False, outline), (True, mirrored(outline))] if flips else [(False, outline)]
        matches = (
            (kind, Pose(number, flipped, turn, 0j))
            for kind in near[:MOST_TRIES]
            for flipped, side in sides
            for turn in turns(side, pieces[kind.members[0].piece], slack)
        )
        if match := next(matches, None):
            match[0].members.append(match[1])
            continue
        turn = next(turns(sides[1][1], outline, slack), None) if flips else None
        mirror = Pose(number, True, turn, 0j) if turn else None
        kinds.append(Kind([Pose(number, False, 1, 0j)], _period(outline, slack), mirror))
        others.append((radii, kinds[-1]))
    return kinds


def kinds_of(instance: Instance, noise: float) -> list[Kind]:
    """The kinds of all the pieces, which no kerf changes."""
    return kinds_among(
        instance, dict(enumerate(instance.remember(simplified_pieces, noise))), noise
    )


def kinds_among(instance: Instance, pieces: Mapping[int, Outline], noise: float) -> list[Kind]:
    """A printed piece is like no other, and has no symmetry."""
    if instance.is_printed:
        return [Kind([Pose(n, False, 1, 0j)], len(each[0]), None) for n, each in pieces.items()]
    return sort_into_kinds(pieces, instance.puzzle.flips, LIKENESS * noise)


def symmetries(instance: Instance, slack: float) -> Iterator[Pose]:
    """The motions that lay the frame on itself, mirrorings first."""
    if not instance.frame:
        return
    middle = complex(*instance.room(1.0).centroid.coords[0])
    loops = (simplified(loop, slack / LIKENESS) for opening in instance.frame for loop in opening)
    frame = [[point - middle for point in loop] for loop in loops]
    for flipped in (True, False):
        for turn in turns(mirrored(frame) if flipped else frame, frame, slack):
            yield Pose(0, flipped, turn, middle).carry(Pose(0, False, 1, -middle))
