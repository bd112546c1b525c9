"""Congruent pieces, and the symmetric poses of one piece, which the search takes as alike."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, takewhile

from polypuzzle.search.scene import Loop, Outline, Pose, mirrored


@dataclass
class Kind:
    """A shape, and for each piece of that shape the pose that lays it on `outline`."""

    outline: Outline
    members: list[Pose] = field(default_factory=list)


def turns(source: Outline, target: Outline, slack: float) -> Iterator[complex]:
    """The turns about the origin that take the corners of `source` to those of `target`."""
    if sorted(map(len, source)) != sorted(map(len, target)):
        return
    farthest = max(chain(*source), key=abs)
    for corner in chain(*target):
        if abs(abs(corner) - abs(farthest)) < slack:
            turn = corner / farthest / abs(corner / farthest)
            if all(any(_same(loop, turn, other, slack) for other in target) for loop in source):
                yield turn


def _same(loop: Loop, turn: complex, other: Loop, slack: float) -> bool:
    count, first = len(loop), turn * loop[0]
    return count == len(other) and any(
        all(abs(turn * loop[i] - other[(shift + i) % count]) < slack for i in range(1, count))
        for shift in range(count)
        if abs(first - other[shift]) < slack
    )


def sort_into_kinds(pieces: dict[int, Outline], flips: bool, slack: float) -> list[Kind]:
    """Group pieces that are centred on their centroids. With no `slack`, each is its own kind."""
    kinds: list[Kind] = []
    alike: dict[int, list[tuple[float, Kind]]] = defaultdict(list)  # by corner count, then radius
    radii = sorted((max(map(abs, outline[0])), number) for number, outline in pieces.items())
    for radius, number in radii:
        outline = pieces[number]
        others = alike[len(outline[0])]
        near = takewhile(lambda other: other[0] > radius - slack, reversed(others))  # noqa: B023
        sides = [(False, outline), (True, mirrored(outline))] if flips else [(False, outline)]
        matches = (
            (kind, Pose(number, flipped, turn, 0j))
            for _, kind in near
            for flipped, side in sides
            for turn in turns(side, kind.outline, slack)
        )
        if match := next(matches, None):
            match[0].members.append(match[1])
        else:
            kinds.append(Kind(outline, [Pose(number, False, 1, 0j)]))
            others.append((radius, kinds[-1]))
    return kinds
