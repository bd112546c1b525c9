"""The Voronoi style: cells around scattered points, as in a cracked glaze."""

import itertools
import math
from collections import deque
from collections.abc import Iterable

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.generate.cutters import bent_line, divide
from polypuzzle.generate.standard import EDGE, PASSABLE, PieceStandard
from polypuzzle.geometry import straightened
from polypuzzle.model import Point

SCATTERS = 20  # tried before the frame is left to straight cuts
GOOD = 0.8  # a cell of lower quality is joined to a neighbour, if that makes a better piece


def voronoi(standard: PieceStandard, rng: Generator) -> list[shapely.Polygon]:
    def ridges() -> shapely.Geometry:
        points = shapely.multipoints(_scatter(standard, rng))
        around = standard.frame.buffer(standard.side)
        return shapely.voronoi_polygons(points, extend_to=around, only_edges=True)

    return pieces_from_cells((ridges() for _ in range(SCATTERS)), standard, rng)


def pieces_from_cells(
    networks: Iterable[shapely.Geometry], standard: PieceStandard, rng: Generator
) -> list[shapely.Polygon]:
    """The cells of the first network of lines that can be mended, cut further if they are few."""
    pieces = list(standard.frame.geoms)
    for lines in networks if standard.pieces > len(pieces) else ():
        if mended := _mend(_without_short_edges(_cells(lines, standard), standard), standard):
            pieces = mended
            break
    return divide(pieces, lambda piece: bent_line(piece, 0, rng), standard)


def _scatter(standard: PieceStandard, rng: Generator) -> np.ndarray:
    """A point for each piece, evened out by one step of Lloyd's method."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(standard.frame))
    areas = shapely.area(triangles)
    chosen = rng.choice(triangles, standard.pieces, p=areas / areas.sum())
    corners = shapely.get_coordinates(chosen).reshape(-1, 4, 2)[:, :3]
    points = np.einsum("nc,ncx->nx", rng.dirichlet((1, 1, 1), standard.pieces), corners)
    regions = shapely.voronoi_polygons(shapely.multipoints(points), extend_to=standard.frame)
    cells = shapely.intersection(shapely.get_parts(regions), standard.frame)
    return shapely.get_coordinates(shapely.centroid(cells))


def _cells(lines: shapely.Geometry, standard: PieceStandard) -> np.ndarray:
    faces = shapely.get_parts(shapely.polygonize([shapely.union(lines, standard.rim)]))
    return faces[shapely.contains(standard.frame, shapely.point_on_surface(faces))]


def _without_short_edges(cells: np.ndarray, standard: PieceStandard) -> list[shapely.Polygon]:
    """Shrink each short edge to a point, moving nothing off the frame. Empty if that tangles."""
    rings = [[list(ring.coords) for ring in shapely.get_rings(cell)] for cell in cells]
    points = shapely.get_coordinates(cells)
    # How firmly each corner is held: 0 inside, 1 on an edge of the frame, 2 at a corner of it.
    hold = dict(zip(map(tuple, points), standard.on_rim(points).astype(int), strict=True))
    hold |= dict.fromkeys(map(tuple, shapely.get_coordinates(standard.rim)), 2)
    moved: dict[Point, Point] = {}

    def now(corner: Point) -> Point:
        while corner in moved:
            corner = moved[corner]
        return corner

    edges = [edge for cell in rings for ring in cell for edge in itertools.pairwise(ring)]
    for edge in sorted(edges, key=lambda edge: math.dist(*edge)):
        loose, firm = sorted(map(now, edge), key=hold.__getitem__)
        if not 0 < math.dist(loose, firm) < EDGE * standard.side or hold[loose] == 2:
            continue
        if hold[loose] == 0 or standard.on_rim(np.mean([loose, firm], axis=0)):
            moved[loose] = firm

    shrunk = [[[now(corner) for corner in ring] for ring in cell] for cell in rings]
    polygons = np.array([shapely.Polygon(outline, holes) for outline, *holes in shrunk])
    valid = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    parts = shapely.get_parts(valid[~shapely.is_empty(valid)])
    return list(parts) if math.isclose(shapely.area(parts).sum(), standard.frame.area) else []


def _mend(cells: list[shapely.Polygon], standard: PieceStandard) -> list[shapely.Polygon]:
    """Join poor and surplus cells to neighbours. Empty if some sliver cannot be mended."""

    def judge(cell: shapely.Polygon) -> float:
        return standard.quality(straightened(cell, standard.epsilon))

    qualities = {cell: judge(cell) for cell in cells}
    queue = deque(sorted(cells, key=lambda cell: (qualities[cell], cell.area)))
    while queue:
        cell = queue.popleft()
        surplus = len(qualities) > standard.pieces
        if cell not in qualities or (qualities[cell] >= GOOD and not surplus):
            continue
        others = np.array([other for other in qualities if other is not cell])
        joins = [
            (judge(joined), other, joined)
            for other in others[shapely.intersects(cell, others)]
            if isinstance(joined := cell.union(other), shapely.Polygon)
        ]
        if not joins:
            continue
        quality, other, joined = max(joins, key=lambda join: join[0])
        if quality > qualities[cell] or qualities[cell] < PASSABLE or surplus:
            del qualities[cell], qualities[other]
            qualities[joined] = quality
            queue.append(joined)
    if len(qualities) > standard.pieces or min(qualities.values(), default=0) < PASSABLE:
        return []
    return [straightened(cell, standard.epsilon) for cell in qualities]
