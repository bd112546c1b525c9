"""The openings that generated puzzles are cut from. Each maker fills a `width` by `height` box."""

import math
from collections.abc import Callable

import numpy as np
import shapely
from numpy.random import Generator

USUAL_SIZE = (240.0, 180.0)  # mm; fits an A4 sheet with its rim
USUAL_PIECE = 30.0  # mm across; past 48 pieces the frame grows to keep this


def usual_size(pieces: int) -> tuple[float, float]:
    width, height = USUAL_SIZE
    scale = max(1.0, math.ceil(12 * USUAL_PIECE * math.sqrt(pieces / (width * height))) / 12)
    return round(width * scale), round(height * scale)


def rectangle(width: float, height: float, rng: Generator) -> list[shapely.Polygon]:
    return [shapely.box(0, 0, width, height)]


def random_outline(width: float, height: float, rng: Generator) -> list[shapely.Polygon]:
    """A polygon of 7 to 10 plain corners around a centre, often concave."""
    while True:
        count = rng.integers(7, 11)
        angles = (np.arange(count) + rng.uniform(-0.25, 0.25, count)) * math.tau / count
        corners = rng.uniform(0.65, 1, count) * np.exp(1j * angles)
        edges = np.roll(corners, -1) - corners
        if np.abs(np.angle(edges / np.roll(edges, 1), deg=True)).min() > 18:
            points = np.column_stack([corners.real, corners.imag])
            unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
            return [shapely.Polygon(unit * (width, height))]


def two_openings(width: float, height: float, rng: Generator) -> list[shapely.Polygon]:
    """The rectangle, parted by a bent bar of frame."""
    top, bottom = rng.uniform(0.4, 0.6, 2)
    middle = (top + bottom) / 2 + rng.choice([-1, 1]) * rng.uniform(0.08, 0.14)
    bar = np.array([(top, 0), (middle, rng.uniform(0.35, 0.65)), (bottom, 1)])
    left = [(0, 0), *(bar - (0.03, 0)), (0, 1)]
    right = [(1, 0), *(bar + np.array([0.03, 0])), (1, 1)]
    return [shapely.Polygon(np.array(ring) * (width, height)) for ring in (left, right)]


FRAMES: dict[str, Callable[[float, float, Generator], list[shapely.Polygon]]] = {
    "rectangle": rectangle,
    "random": random_outline,
    "openings": two_openings,
}
