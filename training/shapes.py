"""Outlines to draw: loose pieces of unit area, and puzzles that lie assembled."""

from functools import cache

import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from polypuzzle.generate import generate

STOCK = 24  # cuts of each style, which are then turned, mirrored and stretched
FAMILIES = {"jigsaw": 0.52, "polygon": 0.3, "torn": 0.08, "block": 0.1}


def loose(random: Generator, family: str) -> shapely.Polygon:
    """One piece, centred on the origin."""
    if family == "jigsaw":
        is_die_cut = random.random() < 0.9
        shape = die_cut(random.integers(200 * STOCK))[0] if is_die_cut else _any(random, "jigsaw")
    elif family == "torn":
        shape = _any(random, "shards") if random.random() < 0.5 else _torn(random)
    elif family == "block":
        shape = _block(random)
    elif random.random() < 0.03:
        shape = shapely.Point(0, 0).buffer(1, int(random.choice([2, 3, 12])))
    elif random.random() < 0.25:
        shape = _block(random) if random.random() < 0.4 else _triangle(random)
    else:
        shape = _any(random, str(random.choice(["cuts", "cuts", "crossing", "voronoi"])))
    if family == "polygon" and random.random() < 0.04:
        shape = largest(shape - affinity.scale(shape, 0.4, 0.4, origin="centroid"))
    centre, scale = shapely.get_coordinates(shape.centroid), shape.area**-0.5
    stretch = np.exp(random.normal(0, 0.08)) ** np.array([1, -1]) * (random.choice([-1, 1]), 1)
    return shapely.transform(shape, lambda points: (points - centre) * scale * stretch)


def assembled(random: Generator, style: str) -> list[shapely.Polygon]:
    """The pieces of a puzzle in their places, in a unit square about the origin."""
    if style == "blocks":
        return _polyominoes(random)
    return _cut(style, int(random.integers(STOCK if style != "jigsaw" else STOCK // 4)))


def largest(shape: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(shape), key=shapely.area, default=shapely.Polygon())


@cache
def _cut(style: str, seed: int) -> list[shapely.Polygon]:
    count = (16, 25, 36)[seed % 3] if style == "jigsaw" else 5 + seed % 12
    answer = generate(count, style, seed, size=(100, 100))
    pieces = [move.polygon(answer.puzzle.shapes[move.piece]) for move in answer.placements]
    low = shapely.total_bounds(pieces)[:2]
    return [shapely.transform(p.simplify(0.05), lambda xy: (xy - low) / 100 - 0.5) for p in pieces]


def _any(random: Generator, style: str) -> shapely.Polygon:
    pieces = assembled(random, style)
    return pieces[random.integers(len(pieces))]


@cache
def die_cut(seed: int, has_knobs: bool = True) -> tuple[shapely.Polygon, np.ndarray]:
    """A jigsaw piece, with knobs of any build and sides that wave, and its corners."""
    random = np.random.default_rng(seed)
    askew = random.normal(0, random.uniform(0.01, 0.11), (4, 2)) @ (1, 1j)
    corners = np.array([0, 1, 1 + 1j, 1j]) + askew
    corners = corners.real * random.uniform(1, 1.4) + 1j * corners.imag
    radius, wave, sway = random.uniform(0.08, 0.21), random.uniform(-0.03, 0.19), random.random()
    roundness = random.uniform(1, 2.5)  # of a side, which at 1 is two straight lines
    steps, outline, knobs, sockets = np.linspace(0, 1, 16, endpoint=False), [], [], []
    for start, end in zip(corners, np.roll(corners, -1), strict=True):
        sense = random.choice([-1, 0, 1], p=[0.42, 0.16, 0.42])
        along = (end - start) / abs(end - start)
        out, swing = -1j * sense * along, random.normal(0, 0.045 * sway, 2)
        bow = np.sin(np.pi * np.outer(steps, (2, 3))) @ (swing[0], swing[1] / 2)
        bow += wave * random.uniform(0.4, 1.1) * (1 - abs(2 * steps - 1) ** roundness)
        outline += list(side := start + steps * (end - start) - out * bow)
        if not (sense and has_knobs) or random.random() < 0.04:
            continue
        foot, own = (
            side[random.choice([6, 7, 7, 8, 8, 8, 9, 9, 10])],
            radius * random.uniform(0.85, 1.15),
        )
        head = foot + (out + along * random.normal(0, 0.15)) * own * random.uniform(0.6, 1.5)
        wide = along * own * random.uniform(0, 0.3) * np.exp(1j * random.normal(0, 0.3))
        knob = _stroke(foot - 0.06 * out, head, own * random.uniform(0.4, 0.75))
        knob |= _stroke(head - wide, head + wide, own - abs(wide) / 2)
        (knobs if sense > 0 else sockets).append(knob)
    body = shapely.Polygon(np.column_stack([np.real(outline), np.imag(outline)])).buffer(0)
    sharp = shapely.union_all([body, *knobs]) - shapely.union_all([*sockets, shapely.Polygon()])
    blunt, hollow = random.uniform(0.005, 0.025), min(0.35 * radius, random.uniform(0.03, 0.08))
    whole = largest(sharp.buffer(hollow, 4).buffer(-hollow - blunt, 4).buffer(blunt, 3))
    return shapely.Polygon(whole.exterior).simplify(0.003), corners


def _stroke(start: complex, end: complex, radius: float) -> shapely.Polygon:
    return shapely.LineString([(z.real, z.imag) for z in (start, end)]).buffer(radius, 6)


def _triangle(random: Generator) -> shapely.Polygon:
    return shapely.Polygon([(0, 0), (1, 0), (random.uniform(-0.5, 1), random.uniform(0.15, 1))])


def _torn(random: Generator) -> shapely.Polygon:
    points = shapely.get_coordinates(_any(random, "voronoi").segmentize(0.02))[:-1]
    walk = random.normal(0, random.uniform(0.001, 0.006), points.shape).cumsum(axis=0)
    walk -= np.linspace(0, 1, len(walk))[:, None] * walk[-1]
    return largest(shapely.Polygon(points + walk).buffer(0))


def _block(random: Generator) -> shapely.Polygon:
    """A rectangle, a strip or a polyomino."""
    if random.random() < 0.5:
        return shapely.box(0, 0, 1, 1 + random.exponential(2.5))
    pieces = _polyominoes(random)
    return pieces[random.integers(len(pieces))]


def _polyominoes(random: Generator) -> list[shapely.Polygon]:
    side = int(random.integers(4, 8))
    owner = np.full((side + 2, side + 2), -1)
    owner[1:-1, 1:-1] = 0
    for number in range(1, side + 3):
        owner[tuple(random.integers(1, side + 1, 2))] = number
    while not owner.all():
        grown = np.roll(owner, random.choice([-1, 1]), axis=random.integers(2))
        takes = (owner == 0) & (grown > 0) & (random.random(owner.shape) < 0.5)
        owner[takes] = grown[takes]
    cells = [np.argwhere(owner == number).T - 1 for number in np.unique(owner)[1:]]
    pieces = [shapely.union_all(shapely.box(x, y, x + 1, y + 1)).simplify(0) for x, y in cells]
    return [shapely.transform(largest(piece), lambda xy: xy / side - 0.5) for piece in pieces]
