"""From the network's maps to regions: a piece is a core, grown back to the edge of its face."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision.rings import (
    Array,
    border,
    box_area,
    disc,
    edge_lengths,
    signed_area,
    simplified,
    smoothed,
)
from polypuzzle.vision.segment.network import Maps

# Lengths are in the pixels that the network saw.
SMALLEST_CORE = 6  # square pixels; less is a speck
SQUARE = 0.8  # the least that a sheet or a mat fills of a rectangle, for all its perspective
RIM = 4  # from a core to the edge of its face, at most
SLIVER = 50  # square pixels; the tip of a piece has fewer
CORE = 0.35  # a probability; under a half, as the network is taught to fear pieces that touch
SURE = 0.85  # a probability that leaves little doubt
KNOBBED = 19  # corners: a typical jigsaw piece has more
RAGGED = 1.2  # points of an outline, over which the network's own wobble is smoothed
STRAY = 0.0185  # of a piece's size, by which its outline must stray to have a corner
SOLID = 0.8  # of its outline, which a frame fills at most
STOUT = 6.4  # times area over outline: the size of a jigsaw piece, and more than that of a polygon


@dataclass(frozen=True, eq=False)
class Region:
    """The pixels of one thing: ones in `mask`, within a `window` of the picture.

    `sureness` is the share of what may be its face that surely is. `edge` is the length along
    which it meets the table. `cores` are the areas into which it would fall if every line that
    may be a seam were one.
    """

    label: int
    window: tuple[slice, slice]
    mask: Array
    at_border: bool
    is_clutter: bool
    sureness: float
    edge: int
    cores: Array

    @cached_property
    def area(self) -> int:
        return cv2.countNonZero(self.mask)

    @cached_property
    def rings(self) -> list[Array]:
        return boundaries(self.mask)

    @property
    def corner(self) -> Array:
        """Of its window, in the picture."""
        return np.array([span.start for span in self.window[::-1]])

    @property
    def is_frame(self) -> bool:
        return self.at_border or SOLID * signed_area(self.rings[0]) > self.area

    @cached_property
    def corners(self) -> int:
        """Smoothing doubles those of a polygon, and without it the network's wobble adds some."""
        rings = self.rings[0], smoothed(self.rings[0], RAGGED)
        return min(len(simplified(ring, STRAY * self.size)) for ring in rings)

    @property
    def is_boxy(self) -> bool:
        return self.area > SQUARE * box_area(self.rings[0])

    @property
    def is_knobbed(self) -> bool:
        return self.corners >= KNOBBED / 2

    @cached_property
    def size(self) -> float:
        """The root of its area, but less for a frame or a strip, which must be seen closer."""
        length = sum(edge_lengths(ring).sum() for ring in self.rings)
        return min(self.area**0.5, STOUT * self.area / max(1, length))


def labelled(maps: Maps) -> Array:
    """A number above 0 on each piece, and on each patch of clutter."""
    cores = large_patches((maps.core > CORE) | (maps.clutter > SURE), SMALLEST_CORE)
    owners, distance = nearest(cores)
    return owners * ((maps.face + maps.clutter > 0.5) & (distance <= RIM))


def without_slivers(maps: Maps) -> Maps:
    """Less the long, thin strips of desk along a picture's edge, which tie pieces to it."""
    is_face = maps.face > 0.5
    stout = cv2.morphologyEx(np.pad(is_face, 1).view(np.uint8), cv2.MORPH_OPEN, disc(RIM))
    is_thin = is_face & (stout[1:-1, 1:-1] == 0)
    is_thin[2 * RIM : -2 * RIM, 2 * RIM : -2 * RIM] = False
    is_kept = large_patches(is_thin, SLIVER) == 0
    return Maps(*(each * is_kept for each in maps))


def nearest(labels: Array) -> tuple[Array, Array]:
    """For each pixel, the nearest label above 0 and the distance to it."""
    distance, index = cv2.distanceTransformWithLabels(
        (labels == 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.r_[0, labels[labels > 0]].astype(np.int32)[index], distance


def contacts(labels: Array) -> Iterator[tuple[Array, Array]]:
    """Each two labels that touch, and the rows and columns where they do."""
    highest = cv2.dilate(labels.astype(np.float32), disc(1.5)).astype(np.int32)
    places = np.argwhere((labels > 0) & (highest > labels))
    pairs = np.column_stack([each[tuple(places.T)] for each in (labels, highest)])
    for pair in np.unique(pairs, axis=0):
        yield pair, places[(pairs == pair).all(axis=1)]


def joined(labels: Array, pairs: Iterable[Array]) -> Array:
    """`labels`, with one for the two of each pair."""
    owner = np.arange(labels.max() + 1, dtype=np.int32)
    for first, second in pairs:
        owner[owner == owner[second]] = owner[first]
    return owner[labels]


def windows(labels: Array, margin: int) -> dict[int, tuple[slice, slice]]:
    """The rows and columns that each label above 0 takes up, with a margin."""
    is_first = labels > 0  # a label's bounds are those of the ends of its runs along the rows
    is_first[:, 1:-1] &= (labels[:, 1:-1] != labels[:, :-2]) | (labels[:, 1:-1] != labels[:, 2:])
    places = np.argwhere(is_first)
    numbers, which = np.unique(labels[is_first], return_inverse=True)
    low, high = np.full((len(numbers), 2), max(labels.shape)), np.zeros((len(numbers), 2), int)
    np.minimum.at(low, which, places)
    np.maximum.at(high, which, places)
    bounds = np.hstack([(low - margin).clip(0), high + margin + 1]).tolist()
    return {n: np.s_[a:c, b:d] for n, (a, b, c, d) in zip(numbers.tolist(), bounds, strict=True)}


def regions_of(labels: Array, maps: Maps) -> list[Region]:
    on_border, regions = set(border(labels).tolist()), []
    for number, window in windows(labels, RIM).items():
        mask = (labels[window] == number).view(np.uint8)
        is_clutter = cv2.mean(maps.clutter[window] - maps.face[window], mask)[0] > 0
        belief = maps.face[window] + maps.clutter[window]
        around = (cv2.dilate(mask, disc(RIM)) > 0) & (labels[window] == 0)
        possible = cv2.countNonZero(mask) + np.count_nonzero(belief[around] > 1 - SURE)
        sureness = np.count_nonzero(belief[mask > 0] > SURE) / possible
        edge = int(np.count_nonzero(cv2.dilate(mask, disc(1))[labels[window] == 0]))
        strict = cv2.connectedComponentsWithStats(mask & (maps.core[window] > SURE), connectivity=4)
        cores = np.sort(strict[2][1:, cv2.CC_STAT_AREA])[::-1]
        regions.append(
            Region(number, window, mask, number in on_border, is_clutter, sureness, edge, cores)
        )
    return regions


def large_patches(mask: Array, least: float, connectivity: int = 4) -> Array:
    """A label above 0 on each connected patch of `least` pixels or more."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    kept = np.arange(len(stats), dtype=np.int32) * (stats[:, cv2.CC_STAT_AREA] >= least)
    return np.take(kept, np.asarray(labels, np.int32))


def boundaries(mask: Array) -> list[Array]:
    """The boundary pixels of a mask's largest patch: its outline, and then its holes.

    The material is on the same side of all, so that holes have negative area.
    """
    contours, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return []
    rings = [contour[::-1, 0].copy() for contour in contours]
    main = int(np.argmax(list(map(signed_area, rings))))
    return [rings[main], *(rings[hole] for hole in np.flatnonzero(links[0, :, 3] == main))]


def typical_area(areas: list[float]) -> float:
    """The median with each shape weighted by its width, which dust does not sway."""
    ordered = np.sort(np.maximum(areas, 0))
    weights = np.cumsum(np.sqrt(ordered))
    return float(ordered[np.searchsorted(weights, weights[-1] / 2)])
