"""Turning a group that has no frame to look right: square to the page, and right way up."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose

ACCORD = 3.0  # times what chance gives: pieces that agree so well were laid out upright
SKY = np.array([0.0, 0.0, 1.0])  # in sRGB: the top of a picture is mostly lighter and bluer
LANDSCAPE = 0.15  # what lying on its longer side counts for, against a correlation with that


def upright(instance: Instance, poses: Sequence[Pose]) -> list[Pose]:
    """The same group with few pieces flipped, the box round it level, and its likely top on top."""
    if 2 * sum(pose.flipped for pose in poses) > len(poses):
        poses = [Pose(0, True, 1, 0j).carry(pose) for pose in poses]
    corners = shapely.get_coordinates(instance.shapes(poses))
    hull = shapely.linestrings(corners).convex_hull
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(hull))[:3] @ (1, 1j))
    longer = sides[np.abs(sides).argmax()]
    turns = abs(longer) / longer * 1j ** np.arange(4)
    turn = complex(turns[_likelihoods(instance, poses, turns).argmax()])
    return [Pose(0, False, turn, 0j).carry(pose) for pose in poses]


def _likelihoods(instance: Instance, poses: Sequence[Pose], turns: np.ndarray) -> np.ndarray:
    """How much speaks for each of four turns, of which the first lays the longer side level."""
    accord = sum(pose.turn for pose in poses)
    if abs(accord) > min(ACCORD * math.sqrt(len(poses)), 0.9 * len(poses)):
        return (accord * turns).real
    prints = [instance.puzzle.pieces[pose.piece].edge_print or bytes(3) for pose in poses]
    sky = np.array(
        [np.frombuffer(each, np.uint8).reshape(-1, 3).mean(axis=0) @ SKY for each in prints]
    )
    centres = np.array([pose.centre for pose in poses])
    heights, sky = -(turns[:, None] * (centres - centres.mean())).imag, sky - sky.mean()
    correlations = heights @ sky / (np.linalg.norm(heights, axis=1) * np.linalg.norm(sky) + 1e-9)
    return correlations + LANDSCAPE * np.array([1, 0, 1, 0])
