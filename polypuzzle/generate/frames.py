"""The openings that generated puzzles are cut from. Each maker fills a `width` by `height` box."""

import math
from collections.abc import Callable

import numpy as np
import shapely
from numpy.random import Generator

USUAL_SIZE = (240.0, 180.0)  # mm; fits an A4 sheet with its rim
USUAL_PIECE = 30.0  # mm across; past 48 pieces the frame grows to keep this
GROWTH_STEPS = 12  # to each usual size, which keeps the sides in round numbers

# A random outline.
CORNERS = 7, 10
UNEVEN = -0.25, 0.25  # of the angle between two corners, by which each is moved round
RADIUS = 0.65, 1  # a range wide enough to make some corners concave
PLAIN_TURN = 18  # degrees; a fainter corner is hard to see

# The bar between two openings, in shares of the width and the height.
BAR_ENDS, BAR_KNEE = (0.4, 0.6), (0.35, 0.65)  # across, and down; neither opening is small
BAR_BEND = 0.08, 0.14  # enough that the openings are of different shapes
HALF_BAR = 0.03


def usual_size(pieces: int) -> tuple[float, float]:
    width, height = USUAL_SIZE
    steps = math.ceil(GROWTH_STEPS * USUAL_PIECE * math.sqrt(pieces / (width * height)))
    scale = max(1.0, steps / GROWTH_STEPS)
    return round(width * scale), round(height * scale)


def rectangle(width: float, height: float, rng: Generator) -> list[shapely.Polygon]:
    return [shapely.box(0, 0, width, height)]


def random_outline(width: float, height: float, rng: Generator) -> list[shapely.Polygon]:
    """A polygon of a few plain corners around a centre, often concave."""
    while True:
        count = rng.integers(*CORNERS, endpoint=True)
        angles = (np.arange(count) + rng.uniform(*UNEVEN, count)) * math.tau / count
        corners = rng.uniform(*RADIUS, count) * np.exp(1j * angles)
        edges = np.roll(corners, -1) - corners
        if np.abs(np.angle(edges / np.roll(edges, 1), deg=True)).min() > PLAIN_TURN:
            points = np.column_stack([corners.real, corners.imag])
            unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
            return [shapely.Polygon(unit * (width, height))]


def two_openings(width: float, height: float, rng: Generator) -> list[shapely.Polygon]:
    """The rectangle, parted by a bent bar of frame."""
    top, bottom = rng.uniform(*BAR_ENDS, 2)
    middle = (top + bottom) / 2 + rng.choice([-1, 1]) * rng.uniform(*BAR_BEND)
    bar = np.array([(top, 0), (middle, rng.uniform(*BAR_KNEE)), (bottom, 1)])
    left = [(0, 0), *(bar - (HALF_BAR, 0)), (0, 1)]
    right = [(1, 0), *(bar + np.array([HALF_BAR, 0])), (1, 1)]
    return [shapely.Polygon(np.array(ring) * (width, height)) for ring in (left, right)]


FRAMES: dict[str, Callable[[float, float, Generator], list[shapely.Polygon]]] = {
    "rectangle": rectangle,
    "random": random_outline,
    "openings": two_openings,
}
