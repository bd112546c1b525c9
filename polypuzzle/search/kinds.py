"""Congruent pieces, and the symmetric poses of one piece, which the search takes as alike."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from polypuzzle.search.scene import Loop, Outline, Pose, mirrored


@dataclass
class Kind:
    """A shape, and for each piece of that shape the pose that lays it on `outline`."""

    outline: Outline
    members: list[Pose] = field(default_factory=list)


def turns(source: Outline, target: Outline, slack: float) -> Iterator[complex]:
    """The turns about the origin that take the corners of `source` to those of `target`."""
    loop, radius = source[0], abs(max(source[0], key=abs))
    first = next(index for index, corner in enumerate(loop) if abs(corner) == radius)
    for other in target if len(source) == len(target) else ():
        for index, corner in enumerate(other if len(other) == len(loop) else ()):
            if abs(abs(corner) - radius) < slack:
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
