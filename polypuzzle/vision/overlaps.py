"""Photos that overlap, as when someone sweeps over a table: a piece seen twice is one piece.

Pieces that look alike suggest how one photo lies on another. That is believed if, under it, nearly
every piece of the one that is in view of the other falls on a piece there.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from scipy.spatial import KDTree

from polypuzzle.files import Warn
from polypuzzle.model import Picture, Puzzle, transformed
from polypuzzle.prints import triples

STEPS, WAVES = 64, 10  # round an outline; and its harmonics, each way, that describe it
ALIKE = 4  # the pieces that look most like each, which are tried
COLOUR = 0.002  # the weight of a level of colour, beside a harmonic of the outline
NEAR = 0.5  # of a piece's size: where another must land, if one piece shows the way
SAME, MISREAD = 0.85, 0.5  # of their union, that two views of one piece share; if one is misread
SAME_COLOUR = 0.25  # and the share by which their mean colours may differ, in other light
FEWEST, NEARLY_ALL = 2, 0.75  # pieces that two photos share; of those that they should
FEWEST_CORNERS = 14  # of a plain piece: plainer ones that lie in rows look the same in any photo


class View(NamedTuple):
    name: str
    picture: int
    polygon: shapely.Polygon
    steps: np.ndarray
    colour: np.ndarray


def seen_once(puzzle: Puzzle, warn: Warn) -> Puzzle:
    """The puzzle without the second view of any piece."""
    if puzzle.unit != "px" or len(pictures := puzzle.pictures) < 2:
        return puzzle
    views, twice = list(_views(puzzle)), set[str]()
    if len({view.picture for view in views}) < 2:
        return puzzle
    for (first, second), pairs in sorted(_look_alikes(views).items()):
        own, others = ([v for v in views if v.picture == each] for each in (first, second))
        is_copy = [v.polygon for v in own] == [v.polygon for v in others]  # which may be meant
        if not is_copy and (shared := _shared(pairs, own, others, pictures[second]) - twice):
            twice |= shared
            warn(
                f"{pictures[second].path}: {len(shared)} of its pieces are also in "
                f"{pictures[first].path}, and are counted once."
            )
    return replace(
        puzzle,
        pieces=tuple(piece for piece in puzzle.pieces if piece.id not in twice),
        pictures=tuple(
            replace(each, pieces={n: ring for n, ring in each.pieces.items() if n not in twice})
            for each in pictures
        ),
    )


def _views(puzzle: Puzzle) -> Iterator[View]:
    prints = {piece.id: piece.inner_print for piece in puzzle.pieces}
    for number, picture in enumerate(puzzle.pictures):
        for name, ring in picture.pieces.items():
            if prints[name] or len(ring) >= FEWEST_CORNERS:
                polygon, shares = shapely.Polygon(ring), np.arange(STEPS) / STEPS
                points = shapely.line_interpolate_point(polygon.exterior, shares, normalized=True)
                colour = triples(prints[name] or b"\1\1\1").mean(0)
                yield View(name, number, polygon, shapely.get_coordinates(points) @ (1, 1j), colour)


def _look_alikes(views: list[View]) -> dict[tuple[int, int], list[tuple[View, View]]]:
    """For each two pictures, the earlier first."""
    waves = abs(np.fft.fft([view.steps for view in views]))
    looks = waves[:, np.r_[2:WAVES, -WAVES:0]] / waves[:, [1]]
    looks = np.hstack([looks, COLOUR * np.array([view.colour for view in views])])
    pairs = defaultdict(list)
    for view, alike in zip(
        views, KDTree(looks).query(looks, min(1 + ALIKE, len(views)))[1], strict=True
    ):
        for other in (views[number] for number in alike if views[number].picture > view.picture):
            pairs[view.picture, other.picture].append((view, other))
    return pairs


def _shared(
    pairs: list[tuple[View, View]], own: list[View], others: list[View], picture: Picture
) -> set[str]:
    """Those of the `others`, which `picture` shows, that are views of some of `own`."""
    ones, twos = (np.array([pair[k].steps for pair in pairs]) for k in (0, 1))
    starts, stops = ones.mean(axis=1), twos.mean(axis=1)
    turned = np.fft.ifft(
        np.fft.fft(twos - stops[:, None]) * np.fft.fft(ones - starts[:, None]).conj()
    )
    rolls = abs(turned).argmax(axis=1)
    factors = turned[np.arange(len(pairs)), rolls] / (abs(ones - starts[:, None]) ** 2).sum(axis=1)
    misses = abs(factors[:, None] * (starts - starts[:, None]) + stops[:, None] - stops)
    agree = misses < NEAR * np.sqrt([pair[1].polygon.area for pair in pairs])
    agree &= abs(factors / factors[:, None] - 1) < NEAR / 2
    if len(chosen := np.flatnonzero(agree[agree.sum(axis=1).argmax()])) < FEWEST:
        return set()
    points = ones[chosen], np.array([np.roll(twos[k], -rolls[k]) for k in chosen])
    sources, targets = (each.reshape(-1, 1).view(float) for each in points)
    matrix = cv2.findHomography(sources, targets, cv2.LMEDS)[0]
    if matrix is None:
        return set()
    moved = shapely.make_valid(
        shapely.transform([v.polygon for v in own], lambda xy: transformed(matrix, xy))
    )
    in_view = shapely.within(moved, shapely.box(0, 0, *picture.size))
    tree, shared = shapely.STRtree([view.polygon for view in others]), {}
    for one, two in tree.query(moved, "intersects").T.tolist():
        here, there = moved[one], shapely.make_valid(others[two].polygon)
        here = shapely.transform(
            here, partial(np.add, np.subtract(there.centroid.coords, here.centroid.coords))
        )
        tint = abs(own[one].colour - others[two].colour).max() / max(own[one].colour.max(), 1)
        is_there = moved[one].centroid.distance(there.centroid) < NEAR * there.area**0.5
        if is_there and (share := (here & there).area / (here | there).area) > MISREAD:
            shared[others[two].name] = share > SAME and tint < SAME_COLOUR
    return set(shared) if sum(shared.values()) >= max(FEWEST, NEARLY_ALL * in_view.sum()) else set()
