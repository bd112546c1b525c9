"""The knobs and sockets along an edge, which tell a jigsaw that is partly put together from a
frame, and show the size of its pieces. Lengths are in pixels."""

from collections.abc import Iterable

import cv2
import numpy as np

from polypuzzle.vision.rings import Array, edge_lengths, preceding, simplified, turns

# Radians by which an edge turns round a knob, which no bay of square cells does; and round one that
# is too small to show its neck.
NECKED, BLURRED = 3.6, 2.5
SLACKS = 1.0, 2.5  # of the corners that are tried, since a larger knob has a rougher edge
FEWEST, EVERY = 2, 40.0  # knobs of an edge that has any; and the radians of all its turns for each
SHORT, ROUND = 0.2, 1.45  # the most of its edge that a knob takes; radians at one of its corners
RADII = 7.5  # of a knob, in a piece's size
SEVERAL, PIECES = 5, 6.0  # knobs, and the area in pieces, from which a thing is surely a part
WINDING = 1.1  # times as long as its hull: knobs make an outline longer, and cracks do not
MANY = 60  # knobs: more than the opening of a frame has bays


def radii(ring: Array, least: float = NECKED) -> Array:
    """That of each knob and socket, or none if the edge mostly turns in other ways."""
    return max((_radii(simplified(ring, slack), least) for slack in SLACKS), key=len)


def _radii(corners: Array, least: float) -> Array:
    bends, along = turns(corners), np.append(0, edge_lengths(corners).cumsum())
    starts = np.flatnonzero(np.sign(bends) != preceding(np.sign(bends)))
    found = []
    for run in np.split(np.arange(len(corners)), starts):
        turned = abs(bends[run].cumsum() - bends[run] / 2)
        if (total := abs(bends[run].sum())) > least and np.ptp(along[run]) < SHORT * along[-1]:
            middle = np.ptp(np.interp((total / 4, 3 * total / 4), turned, along[run]))
            found += [2 * middle / total] * bool(least < NECKED or abs(bends[run]).max() < ROUND)
    return np.array(found if len(found) >= max(FEWEST, abs(bends).sum() / EVERY) else [])


def is_knobbed(ring: Array) -> bool:
    return bool(len(radii(ring)))


def interlock(rings: Iterable[Array]) -> bool:
    """Whether most wind as those of a jigsaw's pieces do, though no one knob may show."""
    plain = [simplified(ring, SLACKS[0]).astype(np.float32) for ring in rings]
    lengths = [cv2.arcLength(r, True) / cv2.arcLength(cv2.convexHull(r), True) for r in plain]
    return bool(np.median(lengths) > WINDING)


def piece_size(
    rings: Iterable[Array], least: float = NECKED, fewest: int = SEVERAL
) -> float | None:
    """That of the pieces which have these edges, to about a quarter, if they have several knobs."""
    every = np.concatenate([[], *(radii(ring, least) for ring in rings)])
    return RADII * float(np.median(every)) if len(every) >= fewest else None
