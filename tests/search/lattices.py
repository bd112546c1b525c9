"""Puzzles on a grid, for the tests of the lattice method and of the complete search."""

import math
from itertools import pairwise, product
from random import Random

import shapely
from shapely.ops import split

from polypuzzle.geometry import straightened
from polypuzzle.model import Piece, Placement, Puzzle, Shape

# The corners of the tiles that fill the space between four points of each grid, as (i, j).
TILES = {
    "square": [[(0, 0), (1, 0), (1, 1), (0, 1)]],
    "triangular": [[(0, 0), (1, 0), (0, 1)], [(1, 0), (1, 1), (0, 1)]],
}
TILES["half-square"] = TILES["triangular"]
OTHER_DIAGONAL = [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]
SLANT = [[1, 0], [0.5, math.sqrt(3) / 2]]


def squares(picture):
    rows = enumerate(picture.split("/"))
    marks = [(x, y) for y, row in rows for x, mark in enumerate(row) if mark == "#"]
    return shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in marks])


def slanted(polygon):
    return shapely.transform(polygon, lambda points: points @ SLANT)


def moved(polygon, chance, flips=False):
    flipped = flips and chance.random() < 0.5
    shift = chance.uniform(-50, 50), chance.uniform(-50, 50)
    return Placement("", flipped, chance.uniform(0, 360), shift).polygon(Shape.of(polygon))


def scattered(frame, pieces, seed=0, flips=True):
    """A puzzle with its frame turned as a whole, and its pieces shuffled and turned one by one."""
    chance = Random(seed)
    openings = [Shape.of(moved(part, Random(seed))) for part in shapely.get_parts(frame)]
    shapes = [Shape.of(moved(piece, chance, flips)) for piece in pieces]
    chance.shuffle(shapes)
    return Puzzle(tuple(openings), tuple(Piece(str(n), s) for n, s in enumerate(shapes)), flips)


def cut(grid, width, height, largest, chance):
    """A block of the grid, and random pieces of at most `largest` tiles that fill it."""
    tiles = [
        shapely.Polygon([(x + i, y + j) for i, j in tile])
        for x, y in product(range(width), range(height))
        for tile in (
            OTHER_DIAGONAL if grid == "half-square" and chance.random() < 0.5 else TILES[grid]
        )
    ]
    chance.shuffle(tiles)
    pieces = []
    while tiles:
        piece = tiles.pop()
        for _ in range(chance.randrange(largest // 2, largest)):
            if tile := next((t for t in tiles if piece.intersection(t).length), None):
                tiles.remove(tile)
                piece = piece.union(tile)
        pieces.append(piece)
    shapes = [shapely.box(0, 0, width, height), *pieces]
    frame, *pieces = map(slanted, shapes) if grid == "triangular" else shapes
    return frame, pieces


def points(polygon):
    """Its corners and the middles of its edges, in order. Two shapes may share all corners."""
    ring = (shapely.get_coordinates(straightened(polygon, 1e-6)) @ (1, 1j)).tolist()
    return [point for a, b in pairwise(ring) for point in (a, (a + b) / 2)]


def distances(polygon):
    """Those between all its points, which tell small shapes apart unless they are congruent."""
    return tuple(sorted(round(abs(a - b), 4) for a, b in product(points(polygon), repeat=2)))


def hexiamonds():
    tiles = [
        shapely.Polygon([(x + i, y + j) for i, j in tile])
        for x, y in product(range(-3, 4), repeat=2)
        for tile in TILES["triangular"]
    ]
    shapes = [shapely.Polygon(TILES["triangular"][0])]
    for _ in range(5):
        larger = [s | t for s in shapes for t in tiles if s.touches(t) and (s & t).length]
        shapes = list({distances(slanted(shape)): shape for shape in larger}.values())
    return list(map(slanted, shapes))


def worn(polygon, chance, kerf=0.04, noise=0.012):
    corners = polygon.buffer(-kerf / 2, join_style="mitre").simplify(1e-6).exterior.coords[:-1]
    return shapely.Polygon([(chance.gauss(x, noise), chance.gauss(y, noise)) for x, y in corners])


def contest(count, seed, side=60):
    """The pieces of a square, cut from grid point to grid point at a few slopes."""
    random, pieces = Random(seed), [shapely.box(0, 0, side, side)]
    ways = [(1, 0), (0, 1), *[(1, 4), (4, -1), (1, 1), (2, 1), (1, -2)] * 4]
    while len(pieces) < count:
        piece = random.choices(pieces, [each.area**0.5 for each in pieces])[0]
        x, y, (dx, dy) = random.randint(0, side), random.randint(0, side), random.choice(ways)
        line = shapely.LineString([(x + way * dx, y + way * dy) for way in (-side, side)])
        parts = list(split(piece, line).geoms)
        corners = shapely.get_coordinates(parts)
        is_stout = all(part.area > part.length for part in parts)
        if len(parts) == 2 and is_stout and abs(corners - corners.round()).max() < 1e-9:
            pieces.remove(piece)
            pieces += [shapely.transform(part, lambda points: points.round()) for part in parts]
    return pieces
