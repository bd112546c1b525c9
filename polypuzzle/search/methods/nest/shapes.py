"""The pieces and the frame as the kernels' tables."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import shapely

from polypuzzle.search.geometry.polygons import Loop, linked
from polypuzzle.search.methods.nest.convex import STRAIGHT, coarsened, convex_parts, triangles
from polypuzzle.search.methods.nest.kernel.records import BODY, CORNER, PART, SIDE, WALL, Shapes
from polypuzzle.search.methods.nest.tuning import POLICY
from polypuzzle.search.pack_goal import Pack

FEW_WALLS = 12  # a hull with more edges has them grouped behind chords
SIDES = 32  # of each piece, to be laid flush with a neighbour
SPOTS = 200  # for each piece


def shapes_of(goal: Pack, slack: float, tick: Callable[[], None]) -> Shapes:
    """The loose pieces, the largest first; then the hints, and the frame's pockets.

    Outlines with many corners are coarsened by `slack`. `tick` is called after each.
    """
    instance, order = goal.instance, [*reversed(goal.candidates), *goal.hinted]
    puzzle, room = instance.puzzle, instance.room(1.0)
    pieces = [
        _in_units(puzzle.pieces[n].shape.polygon, instance.centroids[n], instance.size)
        for n in order
    ]
    pockets = shapely.get_parts(room.convex_hull.difference(room))
    pockets = pockets[shapely.area(pockets) > STRAIGHT * shapely.length(pockets)]
    made = cache(partial(_body, slack=slack))  # copies are made once
    bodies, sides, is_coarse = [], [], False
    for polygon in (*pieces, *pockets):
        convex, edges, has_grown = made(polygon)
        bodies.append(convex)
        sides.append(edges)
        is_coarse |= has_grown
        tick()
    loops = [loop for body in bodies for loop in body]
    table, corners = np.zeros(len(bodies), BODY), _corners(loops)
    table["start"], table["stop"] = _spans(bodies)
    table["area"] = shapely.area([*pieces, *pockets])
    table["flips"][: len(order)] = [goal.may_flip[n] for n in order]
    table["radius"] = [np.sqrt(np.mean(np.abs(np.concatenate(body)) ** 2)) for body in bodies]
    table["bulk"] = 1
    table["bulk"][: len(order)] = (shapely.area(pieces) / instance.piece_size**2) ** POLICY.bulk
    [hull] = convex_parts(room.convex_hull)
    spots = _spots(room, SPOTS * len(pieces))
    loose = len(pieces) - len(instance.hints)
    parts = _parts(loops, corners)
    parts["body"] = np.arange(len(bodies)).repeat([*map(len, bodies)])
    return Shapes(
        table,
        parts,
        corners,
        np.array(sides),
        *_walls(hull),
        spots,
        loose,
        np.array(order),
        is_coarse,
    )


def _body(polygon: shapely.Polygon, slack: float) -> tuple[list[Loop], np.ndarray, bool]:
    """Its convex parts, its sides, and whether those are coarser than it is."""
    coarse = coarsened(polygon, slack)
    has_grown = coarse.area > polygon.area + STRAIGHT * polygon.length
    return convex_parts(coarse), _sides(coarse), has_grown


def _in_units(polygon: shapely.Polygon, centre: complex, size: float) -> shapely.Polygon:
    return shapely.transform(polygon, lambda xy: (xy - (centre.real, centre.imag)) / size)


def _spans(groups: Sequence[Sequence[object]]) -> tuple[np.ndarray, np.ndarray]:
    ends = np.cumsum([0, *map(len, groups)])
    return ends[:-1], ends[1:]


def _corners(loops: Sequence[Loop]) -> np.ndarray:
    points, after = linked(loops)
    normals = -1j * (points[after] - points) / np.abs(points[after] - points)
    corners = np.zeros(len(points), CORNER)
    corners["x"], corners["y"] = points.real, points.imag
    corners["nx"], corners["ny"] = normals.real, normals.imag
    corners["offset"] = (points * normals.conj()).real
    return corners


def _parts(loops: Sequence[Loop], corners: np.ndarray) -> np.ndarray:
    parts = np.zeros(len(loops), PART)
    starts, stops = parts["start"], parts["stop"] = _spans(loops)
    for axis in "xy":
        parts[axis] = np.add.reduceat(corners[axis], starts) / (stops - starts)
    own = parts.repeat(stops - starts)
    depths = corners["offset"] - corners["nx"] * own["x"] - corners["ny"] * own["y"]
    parts["inner"] = np.minimum.reduceat(depths, starts)
    return parts


def _sides(polygon: shapely.Polygon) -> np.ndarray:
    rings = shapely.orient_polygons([polygon, polygon.convex_hull])
    points = [shapely.get_coordinates(each.exterior) @ (1, 1j) for each in rings]
    starts = np.concatenate([each[:-1] for each in points])
    runs = np.concatenate([*map(np.diff, points)])
    ends = np.abs(runs).cumsum()
    chosen = np.searchsorted(ends, (np.arange(SIDES) + 0.5) / SIDES * ends[-1])
    sides, normals = np.zeros(SIDES, SIDE), -1j * runs[chosen] / np.abs(runs[chosen])
    sides["angle"], sides["offset"] = np.angle(normals), (starts[chosen] * normals.conj()).real
    return sides


def _walls(hull: Loop) -> tuple[np.ndarray, np.ndarray]:
    """Chords of the hull, and its edges. The edges face inward, as those of a body around it."""
    edges = _corners([hull])
    for field in ("nx", "ny", "offset"):
        edges[field] *= -1
    lengths = np.abs(np.diff(hull, append=hull[0]))
    starts = np.arange(len(hull))
    if len(hull) > FEW_WALLS:  # a run is a long edge alone, or short ones that are as long together
        stretch = np.cumsum(lengths) // (lengths.sum() / FEW_WALLS)
        is_long = lengths > lengths.sum() / FEW_WALLS
        starts = np.flatnonzero((np.diff(stretch, prepend=-1) > 0) | np.roll(is_long, 1))
    walls, chords = np.zeros(len(starts), WALL), _corners([[hull[at] for at in starts]])
    walls["start"], walls["stop"] = starts, [*starts[1:], len(hull)]
    for field in ("nx", "ny", "offset"):
        walls[field] = chords[field]
    return walls, edges


def _spots(room: shapely.Geometry, count: int) -> np.ndarray:
    tiles = triangles(room)
    areas, random = shapely.area(tiles), np.random.default_rng(0)
    corners = (shapely.get_coordinates(tiles) @ (1, 1j)).reshape(-1, 4)[:, :3]
    chosen = random.choice(len(areas), count, p=areas / areas.sum())
    return (corners[chosen] * random.dirichlet((1, 1, 1), count)).sum(axis=1)
