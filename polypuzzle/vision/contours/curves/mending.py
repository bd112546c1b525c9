"""Flaws in the outlines of a jigsaw: nicks and fluff.

One die cut all the pieces, so a kink far sharper than a typical piece has is no cut.
"""

import numpy as np

from polypuzzle.vision.rings import Array, resampled, smoothed, turns

STEPS = 150  # along an outline, for each length of a piece's size
KINK = 12  # steps to each side, over which a kink is measured
SHARPER = 1.0  # radians to and fro, by which a flaw exceeds the worst kink of a typical piece
WIDEST = 30  # steps to each side of a kink that a bridge may span; a knob is longer
SPAN_PRICE = 0.05  # radians of turning that a bridge must save, for each step that it spans
MOST_BRIDGES = 4  # on one piece
STAIRS = 1.5  # steps over which a path is smoothed, so that its pixels make no kinks


def without_kinks(rings: list[Array], size: float) -> list[Array]:
    """The outlines of pieces that are about `size` across, with nicks and fluff bridged."""
    paths = [resampled(ring, size / STEPS) @ (1, 1j) for ring in rings]
    limit = np.median([_kinks(path).max() for path in paths]) + SHARPER
    for index, path in enumerate(paths):
        for _ in range(MOST_BRIDGES):
            kinks = _kinks(path)
            if kinks.max() < limit:
                break
            paths[index] = path = _bridged(np.roll(path, WIDEST - kinks.argmax()))
    return [np.column_stack([path.real, path.imag]) for path in paths]


def _kinks(path: Array) -> Array:
    """How far the path turns to and fro near each point, as it does at no corner and in no arc."""
    points = smoothed(np.column_stack([path.real, path.imag]), STAIRS)
    bends = np.pad(turns(points), KINK, "wrap")
    window = np.ones(2 * KINK + 1)
    return np.convolve(abs(bends), window, "valid") - abs(np.convolve(bends, window, "valid"))


def _bridged(path: Array) -> Array:
    """With the cubic arc across the kink, at index `WIDEST`, that saves most turning."""
    if len(path) < 4 * WIDEST:
        return path
    headings = np.unwrap(np.angle(np.gradient(path)))
    headings = np.convolve(np.pad(headings, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    turned = np.r_[0, abs(np.diff(headings)).cumsum()]
    tangents = np.exp(1j * headings)
    starts, ends = np.ogrid[: WIDEST - 1, WIDEST + 2 : 2 * WIDEST]
    across = path[ends] - path[starts]
    leave, join = (np.angle(across * tangents[at].conj()) for at in (starts, ends))
    bridge = np.maximum(abs(leave - join), 2 * abs(leave + join))  # an arc, or an S
    saved = turned[ends] - turned[starts] - bridge - SPAN_PRICE * (ends - starts)
    row, column = np.unravel_index(saved.argmax(), saved.shape)
    if saved[row, column] <= 0:
        return path
    start, end, length = starts[row, 0], ends[0, column], abs(across[row, column])
    share = np.linspace(0, 1, 2 + round(length / abs(np.diff(path)).mean()))[:-1]
    swing = length * ((1 - share) * tangents[start] - share * tangents[end])
    arc = path[start] + share**2 * (3 - 2 * share) * across[row, column]
    return np.r_[path[:start], arc + share * (1 - share) * swing, path[end:]]
