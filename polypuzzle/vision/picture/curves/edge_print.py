"""The print just inside the outlines of pieces, which goes on across a true seam."""

import numpy as np

from polypuzzle.vision.rings import (
    Array,
    outward,
    resampled,
    sample_across,
    signed_area,
    smoothed,
)

STEPS = 80  # along an outline, for each length of its piece's size
DEPTHS = np.linspace(0.004, 0.06, 15)  # of a piece's size: where the print may begin
SHALLOWEST = 1.5  # pixels; nearer the edge, the background is mixed in
SETTLED = 1.5  # times the change of colour with depth that the print itself has
LEAST_CHANGE = 1.0  # levels from one depth to the next, which does not count


def edge_prints(pixels: Array, rings: list[Array]) -> list[Array]:
    """For each ring, RGB at even steps from its first corner, clear of the bevel and the blur.

    The depth is the same for all: that from which colour changes no faster than it does farther in.
    """
    if not rings:
        return []
    sizes = [abs(signed_area(ring)) ** 0.5 for ring in rings]
    depths = SHALLOWEST + (DEPTHS - DEPTHS[0]) * np.median(sizes)
    profiles = [_profiles(pixels, *pair, depths) for pair in zip(rings, sizes, strict=True)]
    change = abs(np.diff(np.concatenate(profiles), axis=1)).mean(axis=(0, 2))
    first = int(np.argmax(change <= SETTLED * change[-4:].mean() + LEAST_CHANGE))
    return [p[:, first : first + 2].mean(axis=1).round().astype(np.uint8) for p in profiles]


def _profiles(pixels: Array, ring: Array, size: float, depths: Array) -> Array:
    """The colour at each step and depth."""
    steps = resampled(ring, size / STEPS)
    return smoothed(sample_across(pixels, steps, outward(smoothed(steps, 1)), -depths), 0.6)
