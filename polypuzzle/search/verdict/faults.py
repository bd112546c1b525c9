"""The accounts in which the puzzle is at fault: a hole, an odd piece, a frame of another size."""

import math
from collections import Counter

import numpy as np
import shapely

from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.error_model import ROUNDING, Corrected, bare_area
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict import support
from polypuzzle.search.verdict.accounts import LENS, Standard

TOGETHER = 0.45  # the least share of each piece's outline in contact, for them to make one whole
WHOLE = 0.8  # and the mean share
STRAY = 0.02  # of their joints may miss: short edges pass for each other within a wide reach
ASKEW = 0.05  # radians: a frame of another size may turn the pieces in it by so much
MOST_ERROR = 0.1  # a frame that is further off is another puzzle's, or lacks whole pieces
FAR_TOO_LITTLE = 0.15  # of the frame left bare
WIDEST_GROWTH = 0.04  # of a piece's size: half of the widest kerf
ODD = 2  # the fewest of a piece's contacts that must miss, for it to be the odd one


def is_short_of_area(instance: Instance, tolerance: float) -> bool:
    """A proof: the frame is larger than the pieces, with half a gap added all round each."""
    if not instance.frame or instance.resizable or not instance.puzzle.scale_known:
        return False
    margin = tolerance / 2
    rims = margin * (sum(instance.perimeters) + instance.frame_perimeter)
    return instance.solid_area + rims + math.pi * margin**2 * instance.corners < instance.frame_area


def has_room_to_spare(instance: Instance) -> bool:
    """Whether the pieces have far less area than the frame, and no kerf would explain that."""
    if not instance.frame or not instance.puzzle.scale_known:
        return False
    bare = instance.frame_area - instance.solid_area
    growth = min(TUNING.growths[1], WIDEST_GROWTH * instance.piece_size)
    return bare > max(FAR_TOO_LITTLE, growth * sum(instance.perimeters))


def fits_together(found: Arrangement) -> bool:
    """Whether every piece is placed, and they touch nearly all round."""
    cover = found.settled.cover
    return not found.left and cover.mean() > WHOLE and cover.min() > TOGETHER


def signs(standard: Standard, found: Arrangement) -> int:
    """How many things suggest that no arrangement is better than this one, which is no answer."""
    instance, model = standard.instance, found.settled.model
    if not instance.frame:
        return 0
    most = 2 if found.is_convincing else 1
    if frame_errors(standard, found) is not None:
        return most
    error = standard.error_of(found) + LENS * bool(instance.puzzle.pictures)
    unsure = 2 * error * instance.frame_perimeter + ROUNDING
    areas_differ = abs(bare_area(instance, model, range(len(instance.pieces)))) > unsure
    is_sound = not found.left and bool(support.held(instance, found).all())
    return min(most, areas_differ + is_sound)


def frame_errors(standard: Standard, found: Arrangement) -> tuple[float, float] | None:
    """The shares by which the frame is wider and higher than pieces that fit each other.

    None unless they do, and it is plainly of another size. Width is along the side of the frame
    that is nearest to level.
    """
    instance = standard.instance
    if instance.resizable or not fits_together(found):
        return None
    whole = standard.as_a_whole(found)
    settled, slack = whole.settled, whole.slack
    joints = settled.touching[settled.between_pieces]
    lengths = joints["high"] - joints["low"]
    if lengths[joints["apart"] > slack].sum() > STRAY * lengths.sum():
        return None
    corners, of_frame = settled.edges["start"], settled.edges["body"] == len(settled.poses)
    frame, angle = _extents(corners[of_frame], None)
    pieces, _ = _extents(corners[~of_frame], angle)
    errors = np.where(np.abs(frame - pieces) > slack / 2, frame / pieces - 1, 0.0)
    # Were there a hole among the pieces, or a frame of another shape, the areas would not follow.
    grown = sum(instance.areas) + settled.model.growth * sum(instance.perimeters)
    stray = abs(grown * np.prod(frame / pieces) / instance.frame_area - 1)
    if stray > np.abs(errors).sum() / 2 or not slack / 2 < np.abs(errors).max() < MOST_ERROR:
        return None
    return float(errors[0]), float(errors[1])


def _extents(corners: np.ndarray, near: float | None) -> tuple[np.ndarray, float]:
    """The width and height of the smallest box round some corners, and its angle to the level.

    Given an angle, the box is the smallest `near` that.
    """
    if near is None:
        hull = shapely.linestrings(corners.real, corners.imag).convex_hull
        box = shapely.get_coordinates(shapely.oriented_envelope(hull)) @ (1, 1j)
        angles = np.array([(np.angle(box[1] - box[0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4])
    else:
        angles = near + np.linspace(-ASKEW, ASKEW, 401)
    turned = np.exp(-1j * angles)[:, None] * corners
    sizes = np.ptp([turned.real, turned.imag], axis=2)
    smallest = sizes.prod(axis=0).argmin()
    return sizes[:, smallest], float(angles[smallest])


def odd_piece(standard: Standard, found: Arrangement) -> tuple[int, float] | None:
    """The one piece that takes part in every bad contact, and how far it misses."""
    whole = standard.as_a_whole(found)
    shapes = Corrected(standard.instance, whole.settled.model)
    settled = settle(shapes, whole.settled.poses, reach=standard.instance.loosest / 2, rounds=0)
    bad = settled.touching["apart"] > whole.slack
    counts = Counter(body for pair in settled.bodies[bad].tolist() for body in pair)
    counts.pop(len(settled.poses), None)
    culprits = [body for body, count in counts.items() if count == bad.sum() >= ODD]
    if len(culprits) != 1:
        return None
    return settled.poses[culprits[0]].piece, float(settled.touching["apart"][bad].max())
