"""One die cuts pieces of about one area, which shows where two were joined or one was parted."""

import cv2
import numpy as np

from polypuzzle.vision.rings import Array, grown
from polypuzzle.vision.segment.joining import LONG, with_nooks_filled
from polypuzzle.vision.segment.looks import HOPELESS, Look
from polypuzzle.vision.segment.regions import Region, large_patches, nearest, windows

FEWEST = 5  # pieces, to show the usual area
# Areas are of a typical piece's.
PART, WHOLE, DOUBLE = 0.68, 1.4, 1.55  # less may be a part; parts add up to no more; two have more
CRUMB, ONE = 0.45, 1.28  # less is surely a part; two that add up to less are surely one
LEAST_CORE = 0.3  # of each piece in a cluster
MOST_IN_CLUSTER = 6  # a larger region is a part that has been put together
STRICTER = 0.5, 0.7, 0.85, 0.93, 0.97  # probabilities, at which the cores of a cluster may part
GAPS = 2.0, 0.17  # between two parts: in pixels where they touch, and of a piece's size if not


def evened(look: Look) -> Array:
    """Its labels, with the parts of each piece joined, and clusters of pieces parted."""
    pieces, maps, typical = look.pieces, look.maps, look.usual_area
    smudges = [r.label for r in look.regions if r.sureness < HOPELESS and r.area < CRUMB * typical]
    labels = look.labels * ~np.isin(look.labels, smudges)
    usual_edge = np.median([piece.edge for piece in pieces])
    for piece in pieces:
        least = ONE if piece.edge > DOUBLE * usual_edge else DOUBLE  # two small ones
        if least < piece.area / typical < MOST_IN_CLUSTER and not piece.is_frame:
            _part(labels, piece, maps.core[piece.window], typical)
    for gap in (GAPS[0], GAPS[1] * typical**0.5):
        _join(labels, typical, gap)
    return with_nooks_filled(look, labels, is_curved=True)


def _part(labels: Array, cluster: Region, core: Array, typical: float) -> None:
    is_in = cluster.mask > 0
    for level in STRICTER:
        owners = nearest(large_patches(is_in & (core > level), LEAST_CORE * typical))[0][is_in]
        areas = np.unique(owners, return_counts=True)[1]
        if len(areas) >= max(2, round(cluster.area / typical)) and areas.min() > ONE / 2 * typical:
            labels[cluster.window][is_in] = labels.max() + owners
            return


def _join(labels: Array, typical: float, gap: float) -> None:
    """Each part, from the largest down, goes to the neighbour with room that it lies most along."""
    areas, margin = np.bincount(labels.ravel()), int(2 * gap) + 2
    where = windows(labels, margin)
    for number in sorted(where, key=lambda number: -areas[number]):
        if areas[number] >= PART * typical:
            continue
        near = labels[where[number]]
        own = near == number
        beside = grown(own, gap)
        shared = np.bincount(near[beside], minlength=len(areas))
        shared[[0, number]] = shared[areas + areas[number] > WHOLE * typical] = 0
        is_along = shared.max() > LONG * gap * areas[number] ** 0.5  # or it may be a small piece
        host = int(shared.argmax())
        is_half = gap == GAPS[0] and (is_along or areas[host] + areas[number] < ONE * typical)
        spread = cv2.contourArea(cv2.convexHull(np.argwhere(own).astype(np.int32)))
        if shared.any() and (
            is_half or (spread < PART * typical and areas[number] < CRUMB * typical)
        ):
            bridge = _bridge(own, near == host)
            near[own | bridge & (near == 0)] = host
            areas[host], areas[number] = areas[host] + areas[number], 0
            where[host] = windows((labels == host).view(np.uint8), margin)[1]


def _bridge(part: Array, host: Array) -> Array:
    """The pixels between the two, and no more, as a socket may lie beside them."""
    first, second = (nearest(mask.view(np.uint8))[1] for mask in (part, host))
    return first + second <= second[part].min() + GAPS[0]
