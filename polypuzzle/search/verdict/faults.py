"""The accounts in which the puzzle is at fault: a hole, an odd piece, a frame of another size."""

import math
from collections import Counter

import numpy as np
import shapely

from polypuzzle.model import Cause
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry.error_model import ROUNDING, Corrected, bare_area
from polypuzzle.search.geometry.graphs import graph_of, groups
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.accounts import LENS, Standard
from polypuzzle.search.verdict.prints import clashes
from polypuzzle.search.verdict.results import length_of, named

STRAY = 0.02  # of their joints may miss: short edges pass for each other within a wide reach
ASKEW = 0.05  # radians: a frame of another size may turn the pieces in it by so much
MOST_ERROR = 0.1  # a frame that is further off is another puzzle's, or lacks whole pieces
FAR_TOO_LITTLE = 0.15  # of the frame left bare
WIDEST_GROWTH = 0.04  # of a piece's size: half of the widest kerf
ROOM_TO_SPARE = 0.9  # of the frame's error, which settling shares out between its two sides
MOST_SEAMS = 6  # that are named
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


def fault(standard: Standard, found: CornerAssembly) -> tuple[Cause, str] | None:
    """What is wrong with a puzzle whose pieces have all found a place, if that is clear."""
    instance = standard.instance
    if not instance.frame or standard.tolerance is not None or not found.fits_together:
        return None
    if errors := _frame_errors(standard, found):
        words, width = _frame_words(*errors), ROOM_TO_SPARE * max(map(abs, errors))
        shown = min(errors) < 0 and width < instance.loosest
        advice = f"; a tolerance of {length_of(instance, width)} shows where they go" * shown
        return "frame-size", f"the pieces fit together, but {words}{advice}"
    if found.is_convincing and (odd := _odd_piece(standard, found)):
        name, miss = instance.puzzle.pieces[odd[0]].id, length_of(instance, odd[1])
        return "odd-piece", f"piece {name} is the odd one: it misses its place by about {miss}"
    return None


def clash(instance: Instance, found: Assembly) -> tuple[Cause, str] | None:
    """Where the print disagrees, if all pieces fit together and it agrees elsewhere."""
    pairs, count = sorted(clashes(instance, found)), len(instance.pieces)
    if not pairs or max(map(len, groups(graph_of(found.joints)))) < count:
        return None
    agreeing = [pair for pair in found.joints.keys() - pairs if pair[1] < count]
    largest, *rest = sorted(groups(graph_of(agreeing, range(count))), key=len, reverse=True)
    by_shape = np.mean([found.joints[pair].evidence - found.joints[pair].print for pair in pairs])
    if len(agreeing) < len(pairs) or not rest or by_shape < -1:
        return None
    others = [instance.names[number] for number in range(count) if number not in largest]
    seams = [" and ".join(instance.names[number] for number in pair) for pair in pairs]
    listed = "; ".join(seams[:MOST_SEAMS]) + "; and more" * (len(seams) > MOST_SEAMS)
    why = f"{named(others)} may belong to another picture, or elsewhere in this one, or have glare"
    return "print", f"the shapes fit, but the print does not go on between {listed}: {why}"


def _frame_words(wider: float, higher: float) -> str:
    if max(wider, higher) < 0 and abs(wider - higher) < -min(wider, higher) / 2:
        return f"the frame is {-(wider + higher) / 2:.1%} too small for them"
    sides = (wider, "wide", "narrow"), (higher, "tall", "short")
    parts = [f"{abs(by):.1%} too {more if by > 0 else less}" for by, more, less in sides if by]
    missing = "; a strip may be missing" if min(wider, higher) >= 0 else ""
    return f"the frame is {' and '.join(parts)} for them{missing}"


def signs(standard: Standard, found: CornerAssembly, is_sound: bool) -> int:
    """How many things suggest that no assembly in a frame is better than this one.

    It is no answer, but `is_sound` if every piece is sure of its place.
    """
    instance, model = standard.instance, found.settled.model
    most = 2 if found.is_convincing else 1
    if _frame_errors(standard, found) is not None:
        return most
    error = standard.error_of(found) + LENS * bool(instance.puzzle.pictures)
    unsure = 2 * error * instance.frame_perimeter + ROUNDING
    areas_differ = abs(bare_area(instance, model, range(len(instance.pieces)))) > unsure
    return min(most, areas_differ + is_sound)


def _frame_errors(standard: Standard, found: CornerAssembly) -> tuple[float, float] | None:
    """The shares by which the frame is wider and higher than pieces that fit each other.

    None unless they do, and it is plainly of another size. Width is along the side of the frame
    that is nearest to level.
    """
    instance = standard.instance
    if instance.resizable or not found.fits_together:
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


def _odd_piece(standard: Standard, found: CornerAssembly) -> tuple[int, float] | None:
    """The one piece that takes part in every bad contact, and how far it misses.

    None if more of the frame is bare than that piece could account for.
    """
    instance, whole = standard.instance, standard.as_a_whole(found)
    shapes = Corrected(instance, whole.settled.model)
    settled = settle(shapes, whole.settled.poses, reach=instance.loosest / 2, rounds=0)
    bad = settled.touching["apart"] > whole.slack
    counts = Counter(body for pair in settled.bodies[bad].tolist() for body in pair)
    counts.pop(len(settled.poses), None)
    culprits = [body for body, count in counts.items() if count == bad.sum() >= ODD]
    if len(culprits) != 1:
        return None
    odd = settled.poses[culprits[0]].piece
    if bare_area(instance, settled.model, shapes.outlines) > instance.areas[odd]:
        return None
    return odd, float(settled.touching["apart"][bad].max())
