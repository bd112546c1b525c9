"""Laying groups of pieces out to look right: apart, square to the page, and right way up."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely

from polypuzzle.layout import spread
from polypuzzle.prints import triples
from polypuzzle.search.evidence.places import Places
from polypuzzle.search.geometry.congruence import symmetries
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict.rim import BOXED, share_along

ACCORD = 3.0  # times what chance gives: pieces that agree so well were laid out upright
GRID, ASKEW = 0.15, 0.05  # edges that agree so well overrule a box that is so many radians off
ON_BOX = 0.04  # of a piece's size: a side that strays less from the box runs along it
SKY = np.array([0.0, 0.0, 1.0])  # in sRGB: the top of a picture is mostly lighter and bluer
LANDSCAPE = np.array([0.15, 0, 0.15, 0])  # for lying on its longer side, beside a correlation
LIKE_FRAME = 0.03  # of a piece's size: a frame that is turned may differ from itself by so much


def side_by_side(instance: Instance, groups: Sequence[Sequence[Pose]]) -> list[Pose]:
    """The groups upright and clear of each other. One in a frame, or with hints, stays as it is.

    With the finished picture there is one group, and it lies as it does there.
    """
    if instance.puzzle.reference and groups:
        for poses, _ in instance.remember(Places).located(groups[0])[:1]:
            return poses
    hinted = {hint.piece for hint in instance.hints}
    stays = [bool(instance.frame) or any(pose.piece in hinted for pose in each) for each in groups]
    fixed = [pose for group in compress(groups, stays) for pose in group]
    free = [upright(instance, group) for group, stay in zip(groups, stays, strict=True) if not stay]
    boxes = [_box(instance, group) for group in free]
    moved = spread(boxes, _box(instance, fixed) if fixed and free else None)
    shifts = [np.subtract(new.bounds, old.bounds) for new, old in zip(moved, boxes, strict=True)]
    return fixed + [
        pose._replace(centre=pose.centre + complex(*shift[:2]))
        for group, shift in zip(free, shifts, strict=True)
        for pose in group
    ]


def _box(instance: Instance, poses: Sequence[Pose]) -> shapely.Polygon:
    return shapely.box(*shapely.total_bounds(instance.shapes(poses)))


def upright(instance: Instance, poses: Sequence[Pose]) -> list[Pose]:
    """The same group with few pieces flipped, its sides level, and its likely top on top."""
    if 2 * sum(pose.flipped for pose in poses) > len(poses):
        poses = [Pose(0, True, 1, 0j).carry(pose) for pose in poses]
    turns = _squarings(instance.shapes(poses), instance.piece_size)
    turn = complex(turns[(_likelihoods(instance, poses, turns) + LANDSCAPE).argmax()])
    return [Pose(0, False, turn, 0j).carry(pose) for pose in poses]


def upright_in_frame(instance: Instance, poses: Sequence[Pose], scale: float) -> list[Pose]:
    """The same in a symmetric frame, if another way to lie in it flips fewer or looks better."""
    mirror = 2 * sum(pose.flipped for pose in poses) > len(poses)
    if not (mirror or all(piece.edge_print for piece in instance.puzzle.pieces)):
        return list(poses)
    ways = symmetries(instance, LIKE_FRAME * instance.piece_size)
    # The corners of a round frame may show no symmetry. The check of the answer then decides.
    middle = complex(*instance.room(1.0).centroid.coords[0])
    plain = Pose(0, mirror, 1, complex(2 * middle.real * mirror))
    fitting = [way for way in ways if way.flipped == mirror] or [plain]
    faced = [Pose(0, mirror, 1, 0j).carry(pose) for pose in poses]
    best = fitting[_likelihoods(instance, faced, np.array([way.turn for way in fitting])).argmax()]
    best = best._replace(centre=best.centre * scale)
    return (
        [best.carry(pose) for pose in poses]
        if mirror or abs(best.turn - 1) > ASKEW
        else list(poses)
    )


def _squarings(shapes: np.ndarray, size: float) -> np.ndarray:
    """The four turns that square some pieces to the page: by the box round them, unless their rim
    is not along it and many edges agree on a grid. The first lays the longer side level."""
    corners, of = shapely.get_coordinates(shapely.get_exterior_ring(shapes), return_index=True)
    envelope = shapely.linestrings(corners).convex_hull.oriented_envelope
    points, box = corners @ (1, 1j), shapely.get_coordinates(envelope) @ (1, 1j)
    runs = np.diff(points)[np.diff(of) == 0]
    grid = np.sum(np.abs(runs) * np.exp(4j * np.angle(runs))) / np.abs(runs).sum()
    turn = np.exp(-1j * np.angle(box[1] - box[0]))
    is_askew = abs(grid) > GRID and abs(np.angle(grid * turn**4)) > 4 * ASKEW
    if is_askew and share_along(envelope.exterior, shapes, ON_BOX * size, size) < BOXED:
        turn = np.exp(-1j * np.angle(grid) / 4)
    is_tall = np.ptp((turn * points).imag) > np.ptp((turn * points).real)
    return turn * 1j ** (is_tall + np.arange(4))


def _likelihoods(instance: Instance, poses: Sequence[Pose], turns: np.ndarray) -> np.ndarray:
    """How much speaks for each of some turns."""
    accord = sum(pose.turn for pose in poses)
    if abs(accord) > min(ACCORD * math.sqrt(len(poses)), 0.9 * len(poses)):
        return (accord * turns).real
    prints = [instance.puzzle.pieces[pose.piece].edge_print for pose in poses]
    colours = [triples(each) for each in prints]
    sky = np.array([(each @ SKY).mean() if len(each) else 0.0 for each in colours]) * all(prints)
    centres = np.array([pose.centre for pose in poses])
    heights, sky = -(turns[:, None] * (centres - centres.mean())).imag, sky - sky.mean()
    correlations = heights @ sky / (np.linalg.norm(heights, axis=1) * np.linalg.norm(sky) + 1e-9)
    return correlations
