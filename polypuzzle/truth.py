"""How a result compares with the true answer, joint by joint. It goes by the placements alone."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.model import InputError, Result

Pair = tuple[str, str]

# Pieces touch if they are within the tolerance and the kerf, held between these shares of a usual
# piece's size: typed poses claim no tolerance, and a generous one must not join what lies apart.
REACH = (0.01, 0.125)
CORNER_TOUCH = 4  # reaches: pieces that share no more of their outlines meet only at a corner
DETAIL = 0.25  # of the reach: finer detail of an outline only costs time
IN_PLACE = 0.15  # of the smaller piece's size: further from its true place, a joint is wrong
ROUNDING = 1e-4  # of a piece's size: corners so near are the same, even at a tolerance of 0
MARKS = np.exp(2j * math.pi * np.arange(3) / 3) / 2  # about a piece's middle, in its size


@dataclass(frozen=True)
class Comparison:
    """A result's `right` and `wrong` joints, as pairs of ids, and the number of `true` ones."""

    right: tuple[Pair, ...]
    wrong: tuple[Pair, ...]
    true: int

    @property
    def share(self) -> float:
        """Of the true joints, that were made."""
        return len(self.right) / self.true if self.true else 1.0


class _Form(NamedTuple):
    """`kind` is the same for pieces that may be swapped. `marks`, shaped (ways, 3), has where three
    points of that kind's first piece lie on this one, for each way in which it covers this one."""

    kind: str
    marks: np.ndarray


def joined_pairs(result: Result) -> list[Pair]:
    """The pieces that lie along each other."""
    return [pair for pair, is_joint in _neighbours(result).items() if is_joint]


def compare(result: Result, answer: Result) -> Comparison:
    """Which of a result's joints the true `answer` has too.

    A joint is right if its two pieces lie against each other as they do in the answer, wherever the
    whole lies and whichever side is up. A plain piece, which has no edge print, may be turned onto
    itself or swapped for a congruent one. A piece that the answer lacks makes wrong joints.
    """
    _check_same_puzzle(result, answer)
    true, right, wrong = _Answer(answer), [], []
    marks = _placed_marks(result, true.forms)
    for pair, is_joint in _neighbours(result).items():
        if match := true.take(pair, marks):
            right += [pair] * true.neighbours[match]
        elif is_joint:
            wrong.append(pair)
    return Comparison(tuple(right), tuple(wrong), sum(true.neighbours.values()))


class _Answer:
    """The neighbours of the true answer, by the kinds of their pieces, taken in either order."""

    def __init__(self, answer: Result) -> None:
        self.forms, self.neighbours = _forms(answer), _neighbours(answer)
        self.shapes, self.reach = answer.puzzle.shapes, _reach(answer)
        marks = _placed_marks(answer, self.forms)
        self.pairs, spans = defaultdict[Pair, list[Pair]](list), defaultdict(list)
        for pair in self.neighbours:
            for a, b in (pair, pair[::-1]):
                self.pairs[self.kinds(a, b)].append(pair)
                spans[self.kinds(a, b)].append(_spans(marks[a][:1], marks[b][:1]))
        self.spans = {kinds: np.vstack(rows) for kinds, rows in spans.items()}
        self.taken: set[Pair] = set()

    def kinds(self, a: str, b: str) -> Pair:
        return self.forms[a].kind, self.forms[b].kind

    def take(self, pair: Pair, marks: Mapping[str, np.ndarray]) -> Pair | None:
        """The neighbours that lie as `pair` does, if there are any that were not taken before."""
        from scipy.spatial.distance import cdist

        a, b = pair
        if a not in marks or b not in marks or (kinds := self.kinds(a, b)) not in self.spans:
            return None
        size = math.sqrt(min(self.shapes[name].polygon.area for name in pair))
        ways = _spans(marks[a], marks[b])
        misses = cdist(self.spans[kinds], ways, "chebyshev").min(axis=1)
        near = np.flatnonzero(misses < max(IN_PLACE * size, self.reach))
        for index in near[misses[near].argsort()].tolist():
            if (match := self.pairs[kinds][index]) not in self.taken:
                self.taken.add(match)
                return match
        return None


def _check_same_puzzle(result: Result, answer: Result) -> None:
    ours, theirs = result.puzzle.shapes, answer.puzzle.shapes
    advice = "Give the answer to the very puzzle that was solved."
    if not answer.placements:
        raise InputError("the answer places no piece, so it has no joints to compare with.")
    if not (shared := [name for name in ours if name in theirs]):
        raise InputError(f"the answer has none of the result's pieces. {advice}")
    for name in shared:
        one, other = ours[name].polygon, theirs[name].polygon
        if one != other and one.hausdorff_distance(other) > IN_PLACE * math.sqrt(other.area):
            raise InputError(f"piece {name!r} has another outline in the answer. {advice}")


def _reach(result: Result) -> float:
    size = math.sqrt(np.median([shape.polygon.area for shape in result.puzzle.shapes.values()]))
    return min(max(result.tolerance + result.kerf, REACH[0] * size), REACH[1] * size)


def _neighbours(result: Result) -> dict[Pair, bool]:
    """The pieces that are near each other, and whether they are a joint.

    A pair that is only just a joint in the answer is so still found in a result that is less snug.
    """
    if not result.placements:
        return {}
    names, reach = [each.piece for each in result.placements], _reach(result)
    placed = [each.polygon(result.puzzle.shapes[each.piece]) for each in result.placements]
    outlines = shapely.simplify(shapely.boundary(placed), DETAIL * reach, preserve_topology=False)
    pairs = shapely.STRtree(outlines).query(outlines, "dwithin", CORNER_TOUCH * reach)
    first, second = np.unique(pairs[:, pairs[0] < pairs[1]], axis=1)
    bands = shapely.buffer(outlines, reach, quad_segs=1)
    shared = shapely.length(shapely.intersection(outlines[first], bands[second]))
    are_joints = (shared > CORNER_TOUCH * reach).tolist()
    return {(names[a], names[b]): x for a, b, x in zip(first, second, are_joints, strict=True)}


def _forms(answer: Result) -> dict[str, _Form]:
    """The form of each piece that the answer places."""
    forms: dict[str, _Form] = {}
    placed = {each.piece for each in answer.placements}
    plain = defaultdict[int, list[tuple[str, np.ndarray]]](list)
    for piece in (piece for piece in answer.puzzle.pieces if piece.id in placed):
        size = math.sqrt(piece.shape.polygon.area)
        outline = shapely.simplify(piece.shape.polygon.exterior, ROUNDING * size)
        corners = shapely.get_coordinates(outline)[:-1] @ (1, 1j)
        forms[piece.id] = _Form(piece.id, corners.mean() + size * MARKS[None])
        if not piece.edge_print:
            plain[len(corners)].append((piece.id, corners))
    for alike in plain.values():
        # Corners that are as far from the middle rule out most pairs, at a small cost.
        radii = np.sort([abs(corners - corners.mean()) for _, corners in alike])
        kinds: list[int] = []
        for index, (name, corners) in enumerate(alike):
            slack = max(answer.tolerance, ROUNDING * radii[index, -1])
            near = abs(radii[kinds] - radii[index]).max(axis=1) <= slack
            for other in [*compress(kinds, near), index]:
                kind, model = alike[other]
                if marks := list(_covers(model, forms[kind].marks[0], corners, slack)):
                    forms[name] = _Form(kind, np.array(marks))
                    kinds += [index] * (other == index)
                    break
    return forms


def _covers(
    model: np.ndarray, marks: np.ndarray, corners: np.ndarray, slack: float
) -> Iterator[np.ndarray]:
    """Where the `marks` of a `model` land, in each way that its corners come to lie on these."""
    model, marks, middle = model - model.mean(), marks - model.mean(), corners.mean()
    for side, points in ((model, marks), (model[::-1].conj(), marks.conj())):
        # The best turn for each shift of the corners, and the sum of squares that it leaves.
        fits = np.fft.ifft(np.fft.fft(corners - middle) * np.fft.fft(side).conj())
        left = (abs(side) ** 2 + abs(corners - middle) ** 2).sum() - 2 * abs(fits)
        for shift in np.flatnonzero(left <= len(side) * slack**2):
            turn = np.exp(1j * np.angle(fits[shift]))
            if abs(np.roll(side, shift) * turn + middle - corners).max() <= slack:
                yield points * turn + middle


def _placed_marks(result: Result, forms: Mapping[str, _Form]) -> dict[str, np.ndarray]:
    placed = {}
    for each in (each for each in result.placements if each.piece in forms):
        marks = -forms[each.piece].marks.conj() if each.flipped else forms[each.piece].marks
        turn = np.exp(1j * math.radians(each.rotation))
        placed[each.piece] = marks * turn + complex(*each.translation)
    return placed


def _spans(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The nine distances between two pieces' marks, for each way of each. They fix how they lie."""
    return abs(first[:, None, :, None] - second[None, :, None, :]).reshape(-1, 9)
