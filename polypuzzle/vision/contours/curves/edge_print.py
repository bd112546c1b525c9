"""The print just inside the outlines of pieces, which goes on across a true seam."""

import numpy as np
import shapely
from scipy.spatial import KDTree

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
ACROSS = np.array([-0.5, 0.5])  # pixels, at which colours are averaged across the edge
BLUR = 0.6  # steps over which colours are averaged along it
SETTLED = 1.5  # times the change of colour with depth that the print itself has
LEAST_CHANGE = 1.0  # levels from one depth to the next, which does not count
DEEPEST = 4  # changes, which are surely those of the print


def edge_prints(pixels: Array, rings: list[Array]) -> list[Array]:
    """For each ring, RGB at even steps from its first corner, clear of the bevel and the blur.

    The depth is the same for all: that from which colour changes no faster than it does farther in.
    """
    if not rings:
        return []
    sizes = [abs(signed_area(ring)) ** 0.5 for ring in rings]
    depths = SHALLOWEST + (DEPTHS - DEPTHS[0]) * np.median(sizes)
    steps = [resampled(ring, size / STEPS) for ring, size in zip(rings, sizes, strict=True)]
    normals = [outward(smoothed(points, 1)) for points in steps]
    profiles = [sample_across(pixels, *pair, -depths) for pair in zip(steps, normals, strict=True)]
    change = abs(np.diff(np.concatenate(profiles), axis=1)).mean(axis=(0, 2))
    depth = depths[np.argmax(change <= SETTLED * change[-DEEPEST:].mean() + LEAST_CHANGE) + 1]
    prints = []
    for ring, points, normal in zip(rings, steps, normals, strict=True):
        spots = _clear_of_edge(points - depth * normal, ring, depth)
        colours = sample_across(pixels, spots, normal, ACROSS).mean(axis=1)
        prints.append(smoothed(colours, BLUR).round().astype(np.uint8))
    return prints


def _clear_of_edge(points: Array, ring: Array, depth: float) -> Array:
    """The nearest places that lie so deep. At a corner, one edge's depth is the other's bevel."""
    inner = shapely.get_coordinates(shapely.Polygon(ring).buffer(-depth, 2).segmentize(0.5))
    return inner[KDTree(inner).query(points)[1]] if len(inner) else points
