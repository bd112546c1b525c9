"""The scale between two pictures of loose pieces, from the pieces alone.

A cut leaves two edges of one length, and the corners at its ends often add up to a straight line
or a full turn. Each scale is scored by how much likelier it makes such pairs than chance does.
"""

import math

import cv2
import numpy as np

from polypuzzle.vision.rings import Array, edge_lengths, following, turns

LENGTH_ERROR = 0.005  # of the median edge: the deviation between two measurements of one cut
FINE_ERROR = 0.002  # the same in a sharp picture, where lengths alone can tell
ANGLE_ERROR = math.radians(0.5)
KERFS = (0, 0.003, 0.006, 0.012)  # of the median edge: what a cut may have taken from each side
PAIRED = 0.25  # the share of edges with an equal partner in the other picture
FLUSH = 0.4  # the share of a pair's ends whose corners add up
CERTAIN = 6.0  # the logarithm of the odds against every other scale
MOST_EDGES = 200  # the longest, in each picture
STEP, WIDEST = 0.001, 0.7  # logarithms of the scale
RIVAL = 0.02  # likewise: a scale so far from the best is another answer
UNMOVED = 2  # the logarithm of the odds for one scale: the camera mostly stays where it was
SHORTEST = 3  # times shorter than the median: such an edge is measured too badly to pair
SHARPEST = 8  # times the kerf: the most that a tip is taken to have lost
LEAST_CHANCE = 0.01  # that corners add up by chance, even where no others do
LEAST_ERROR = 0.4  # times that of a median edge, as a share of the length, however long the edge
BASELINE = 301, 1  # steps of scale over which chance is averaged


def scale_from_edges(known: list[Array], new: list[Array]) -> float | None:
    """The factor that brings the outlines `new` to the scale of `known`, if they show one."""
    (lengths, ends), (new_lengths, new_ends) = _edges(known), _edges(new)
    usual, new_usual = np.median(lengths), np.median(new_lengths)
    flushness = _flushness(ends, new_ends)
    steps = np.arange(-WIDEST, WIDEST, STEP) + round(math.log(usual / new_usual) / STEP) * STEP
    trials = []
    for kerf in KERFS:
        both = _uncut(lengths, ends, kerf), _uncut(new_lengths, new_ends, kerf)
        trials.append(_scores(*both, flushness, LENGTH_ERROR, steps))
        trials.append(_scores(*both, np.ones_like(flushness), FINE_ERROR, steps))
    scores = np.max(trials, axis=0)
    best = scores.argmax()
    if scores[abs(steps) < LENGTH_ERROR].max(initial=-np.inf) > scores[best] - UNMOVED:
        return 1.0 if scores[best] > CERTAIN / 2 else None
    rival = max(0, scores[abs(steps - steps[best]) > RIVAL].max())
    return math.exp(steps[best]) if scores[best] > rival + CERTAIN else None


def _edges(outlines: list[Array]) -> tuple[Array, Array]:
    """The lengths of the edges long enough to measure well, and the turns at their ends."""
    lengths = np.concatenate([edge_lengths(outline) for outline in outlines])
    ends = np.vstack([np.c_[t, following(t)] for t in map(turns, outlines)])
    count = min(MOST_EDGES, (lengths > np.median(lengths) / SHORTEST).sum())
    chosen = np.argsort(-lengths)[:count]
    return lengths[chosen], ends[chosen]


def _uncut(lengths: Array, ends: Array, kerf: float) -> Array:
    """The edges' lengths before the kerf was taken."""
    lost = np.tan(ends / 2).clip(-SHARPEST, SHARPEST).sum(axis=1)
    return lengths + kerf * np.median(lengths) * lost


def _flushness(ends: Array, new_ends: Array) -> Array:
    """For each pair of edges, how much likelier its corners are for partners than by chance."""
    sums = ends[:, None, :, None] + new_ends[None, :, None, :]
    misses = np.minimum(abs(sums), abs(sums - math.pi))
    fits = np.exp(-0.5 * (misses / ANGLE_ERROR) ** 2)
    chance = fits.mean(axis=(1, 3), keepdims=True) + LEAST_CHANCE  # high for right angles
    odds = 1 - FLUSH + FLUSH * fits / chance
    return (odds[..., 0, 1] * odds[..., 1, 0] + odds[..., 0, 0] * odds[..., 1, 1]) / 2  # or flipped


def _scores(
    lengths: Array, new_lengths: Array, weights: Array, error: float, steps: Array
) -> Array:
    """The log-likelihood of each scale in `steps`, against edges that have nothing in common."""
    total = np.zeros(len(steps))
    places = (np.log(lengths[:, None] / new_lengths) - steps[0]) / STEP
    spreads = error / STEP * np.maximum(np.median(lengths) / lengths, LEAST_ERROR)
    for row, weight, spread in zip(places, weights, spreads, strict=True):
        votes = np.histogram(row + 0.5, len(steps), (0, len(steps)), weights=weight)[0]
        near = cv2.GaussianBlur(votes[None], (0, 1), spread).ravel()
        around = np.histogram(row + 0.5, len(steps), (0, len(steps)))[0].astype(float)
        around = cv2.blur(cv2.blur(around[None], BASELINE), BASELINE).ravel() + STEP
        total += np.log(1 - PAIRED + PAIRED * near / around)
    return total
