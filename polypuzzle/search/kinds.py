"""Congruent pieces, and the symmetric poses of one piece, which the search takes as alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from polypuzzle.search.scene import Loop, Outline, Pose, area, mirrored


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
    count = len(loop)
    return count == len(other) and any(
        all(abs(turn * loop[i] - other[(shift + i) % count]) < slack for i in range(count))
        for shift in range(count)
    )


def sort_into_kinds(pieces: dict[int, Outline], flips: bool, slack: float) -> list[Kind]:
    """Group pieces that are centred on their centroids. With no `slack`, each is its own kind."""
    kinds: list[Kind] = []
    areas: list[float] = []
    for size, number in sorted((area(outline), number) for number, outline in pieces.items()):
        outline = pieces[number]
        sides = [(False, outline), (True, mirrored(outline))] if flips else [(False, outline)]
        alike = len(kinds)
        while alike and size - areas[alike - 1] < slack * size**0.5 * 4:
            alike -= 1
        matches = (
            (kind, Pose(number, flipped, turn, 0j))
            for kind in kinds[alike:]
            for flipped, side in sides
            for turn in turns(side, kind.outline, slack)
        )
        if match := next(matches, None):
            match[0].members.append(match[1])
        else:
            kinds.append(Kind(outline, [Pose(number, False, 1, 0j)]))
            areas.append(size)
    return kinds
