"""One piece that looks like two that touch, for a narrow waist or a line in its print."""

from collections.abc import Set

import cv2
import numpy as np

from polypuzzle.vision.colours import alike
from polypuzzle.vision.rings import Array, disc, grown
from polypuzzle.vision.segment.looks import Look
from polypuzzle.vision.segment.regions import (
    boundaries,
    contacts,
    joined,
    large_patches,
    nearest,
    windows,
)

AROUND = 8  # of the network's pixels, to each side of a contact
NECK = 2  # pixels of the picture: half of what blur joins, where pieces only touch
LONG = 0.45  # of the smaller region's width
GAP = 0.04  # of a piece's width: half of the widest gap that is closed
THREAD = 0.7  # of the way to the table's colour, which blur takes a neck of two pixels
JOINED = 0.25, 0.5  # of each part by the neck, which is of one patch of colour; of a tail
TAIL = 0.1  # of a typical piece's area: any neck at all joins so small a part
NOOK, MAY_BE_PRINT = 6, 0.15  # a radius in pixels; the probability from which such a one is filled
SLOT = 3, 24  # the radius and the least area of one that no die cuts, which is filled anyway
TABLE_SHOWS = 0.1  # the least share of a real dent that has its colour
UNBROKEN = 14, 3  # the most that a face strays from its colour: in levels, and times its grain


def with_waists_joined(labels: Array, picture: Array) -> Array:
    """`labels`, with one for any two that a neck of unbroken colour joins in `picture`."""
    zoom, pairs = np.divide(picture.shape[:2], labels.shape), []
    areas, (owners, distance) = np.bincount(labels.ravel()), nearest(labels)
    least = TAIL * np.median([area for area in areas[1:] if area > AROUND**2] or [0])
    tails = set[int]()
    for pair, contact in contacts(owners * (distance <= AROUND - 2)):
        if tails.intersection(pair):
            continue  # it would tie two pieces together
        low, high = (contact.min(axis=0) - AROUND).clip(0), contact.max(axis=0) + AROUND + 1
        near = labels[low[0] : high[0], low[1] : high[1]]
        (top, left), (bottom, right) = (np.array([low, low + near.shape]) * zoom).astype(int)
        pixels = picture[top:bottom, left:right]
        if pixels.size and _are_joined(
            pixels,
            [near == label for label in pair[np.argsort(-areas[pair])]],
            bool(areas[pair].min() < least),
        ):
            pairs.append(pair)
            tails.update(pair[areas[pair] < least])
    return joined(labels, pairs)


def with_gaps_closed(labels: Array) -> Array:
    """For a close-up of a piece that print of the table's colour has broken up."""
    size = np.count_nonzero(labels) ** 0.5
    covered = cv2.morphologyEx((labels > 0).view(np.uint8), cv2.MORPH_CLOSE, disc(GAP * size))
    return large_patches(covered, 1)


def with_print_joined(labels: Array, parts: Set[int]) -> Array:
    """Loose pieces touch at points, so a long line between two printed regions is in the print.

    So is any line beside one of the `parts`, which cannot be pieces by themselves.
    """
    widths = np.sqrt(np.bincount(labels.ravel()))
    widths[[*parts]] = 0
    pairs = [pair for pair, at in contacts(labels) if len(at) > LONG * widths[pair].min()]
    return joined(labels, pairs)


def with_nooks_filled(look: Look, labels: Array, is_curved: bool) -> Array:
    """Where print on an edge looks like a side, a shadow or the table.

    Between straight edges, so is any dent in which no table shows.
    """
    labels = labels.copy()
    for number, window in windows(labels, 2 * NOOK).items():
        own = (labels[window] == number).view(np.uint8)
        nooks, slots = (cv2.morphologyEx(own, cv2.MORPH_CLOSE, disc(r)) for r in (NOOK, SLOT[0]))
        is_print = (nooks > 0) & (look.maps.face[window] > MAY_BE_PRINT)
        if not is_curved:
            is_print |= _covered_dents(own, alike(look.pixels[window] * 1.0, look.taken_for_table))
        if len(boundaries(slots)) <= len(boundaries(own)):  # or it is the mouth of a socket
            is_print |= large_patches(slots > own, SLOT[1]) > 0
        labels[window][is_print & (labels[window] == 0)] = number
    return labels


def _covered_dents(own: Array, is_table: Array) -> Array:
    hull = cv2.fillConvexPoly(own.copy(), cv2.convexHull(cv2.findNonZero(own)), 1)
    is_inner = cv2.erode(hull, disc(1.5)) > own
    dents = large_patches(is_inner, 1)
    shown = np.bincount(dents.ravel(), is_table.ravel()) / np.bincount(dents.ravel())
    is_covered = (shown < TABLE_SHOWS)[dents] & is_inner
    return grown(is_covered, 2) & (hull > 0)


def _are_joined(pixels: Array, parts: list[Array], is_tail: bool) -> bool:
    inner = (cv2.erode(part.view(np.uint8), disc(1)) for part in parts)
    size = pixels.shape[1::-1]
    first, second = (cv2.resize(m, size, interpolation=cv2.INTER_NEAREST) > 0 for m in inner)
    if not (first.any() and second.any()):
        return False
    if not is_tail and min(map(np.count_nonzero, parts)) < AROUND**2 / 2:
        return False  # two thin tips, whose colour is half the table's
    smooth = cv2.GaussianBlur(pixels, (3, 3), 0)
    apart = abs(smooth - np.median(smooth[first], axis=0)).max(axis=2)
    if is_tail:
        is_face = (apart < np.median(apart[~(first | second)]) * THREAD).view(np.uint8)
    else:
        is_face = (apart < max(UNBROKEN[0], UNBROKEN[1] * np.median(apart[first]))).view(np.uint8)
        is_face = cv2.erode(is_face, disc(NECK))
    patches = cv2.connectedComponents(is_face, connectivity=4)[1]
    main = np.bincount(patches[first], minlength=2)[1:].argmax() + 1
    return all((patches[part] == main).mean() > JOINED[is_tail] for part in (first, second))
