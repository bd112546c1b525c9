"""From an arrangement to a verified solution, and the tolerance that it earns."""

import cmath
import math
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.model import Puzzle, Result, Shape
from polypuzzle.search.arrangement import CONVINCING, Arrangement
from polypuzzle.search.guesses import ROUNDING, is_exact
from polypuzzle.search.outlines import joined
from polypuzzle.search.scene import Fit, Pose, Scene, area, perimeter, polygon
from polypuzzle.verify import loosest_tolerance, verify

# The widest gap between measured pieces that are rightly placed is some kerfs, since gaps widen
# where cuts meet, plus some times the typical misfit, since the worst of hundreds lies far out.
KERFS = 1.5
USUAL_SCATTERS, USUAL_EXTRA = 4.0, 0.002
TIGHT_SCATTERS = 3.0
MOST_SCATTERS, MOST_EXTRA = 8.0, 0.003
LEADER_SCATTERS = 2.0  # the best matches are chosen for fitting well, so they flatter the rest
EXACT_REACHES = 3.0  # the tolerance of an exact fit
# Pieces this loose, in piece sizes, fill a frame by chance, so they need evidence besides.
STUFFED = 0.018
# With less merit than this for each piece, a gap of this many piece sizes may hide a wrong swap.
CLEAR_MERIT, TELLING_GAP = 3.0, 0.025
ROUGH_PIECE = 0.006  # the gap that one badly measured corner may leave
ROUNDED = 0.002  # and the widest that rounding may leave between pieces whose areas add up exactly
# Without a frame: the log odds against a rim for the log of its length, for each corner, and for
# one that is square to within so many radians. Merit counts little, as it varies with the fit.
RIM_LENGTH, CORNER, SQUARE_CORNER, SQUARE, MERIT_BESIDE_RIM = 60.0, 3.0, 1.0, 0.03, 0.1
TUCK_TURNS = 24  # directions in which a speck is tried


def _allowance(found: Arrangement, leader: Arrangement, scatters: float, extra: float) -> float:
    """A wrong arrangement is loose all over, so the most convincing one limits what is typical."""
    fit, scatter = found.settled.fit, found.settled.scatter
    if leader.merit > CONVINCING and 2 * len(leader.poses) > len(found.poses):
        scatter = min(scatter, LEADER_SCATTERS * leader.settled.scatter)
    kerf = KERFS * max(2 * abs(fit.growth), abs(fit.growth + fit.inset))
    return kerf + (scatters * scatter + extra if fit.noisy else EXACT_REACHES * fit.reach)


def earned_tolerance(found: Arrangement, leader: Arrangement, given: float | None) -> float:
    """The user's tolerance, or else the one that the fit of the pieces earns."""
    if given is not None:
        return given
    return _allowance(found, leader, MOST_SCATTERS, MOST_EXTRA) * found.board.scene.size


def may_be_whole(found: Arrangement) -> bool:
    """A quick test of whether an arrangement is worth verifying as solved."""
    board = found.board
    if not board.frame:
        return found.is_all
    placed = sum(area(board.outlines[pose.piece]) for pose in found.poses)
    return area(board.frame) - placed < (0.15 if found.is_all else 0.01 + 4 * board.fit.noise)


def misfit(found: Arrangement, leader: Arrangement, result: Result) -> float:
    """The worst gap or overlap of a solved result, over what its typical fit would lead to."""
    if not found.board.frame:
        return 1.4  # a misplaced piece on the rim leaves no gap to show it
    usual = _allowance(found, leader, USUAL_SCATTERS, USUAL_EXTRA) * found.board.scene.size
    if found.merit < CLEAR_MERIT * len(found.poses):  # a looser fit than this may be chance
        usual = min(
            usual, result.kerf + TELLING_GAP * found.board.piece_size * found.board.scene.size
        )
    return max(result.gap, result.overlap) / usual


def _raggedness(found: Arrangement) -> float:
    """The log odds against a frameless arrangement's rim: things are made compact and plain."""
    board, fit = found.board, found.board.fit
    outlines = [pose.move(board.outlines[pose.piece]) for pose in found.settled.poses]
    rim = joined(outlines, 2 * fit.reach, fit.reach)
    if rim is None:
        return math.inf
    runs = np.diff(rim[0], append=rim[0][:2])
    square = np.abs(np.angle(runs[1:] / runs[:-1]) - math.pi / 2) < SQUARE
    return RIM_LENGTH * math.log(perimeter(rim)) + np.where(square, SQUARE_CORNER, CORNER).sum()


def flaw(found: Arrangement, result: Result) -> float:
    """What solved results are ranked by. The worst gap alone may be that of one chipped piece."""
    if not found.board.frame:
        return _raggedness(found) - MERIT_BESIDE_RIM * found.merit
    return max(result.gap, result.overlap) * math.sqrt(found.settled.scatter + ROUNDING[0])


def may_hide_twins(found: Arrangement, result: Result) -> bool:
    """Whether a result fits worse than its pieces' precision explains, if within its tolerance.

    Allowing for more noise than there turns out to be lets near twins pass for each other.
    """
    settled = found.settled
    explained = 2 * abs(settled.fit.growth) + TIGHT_SCATTERS * settled.precision
    loose = max(result.gap, result.overlap) > explained * found.board.scene.size
    return loose and found.board.fit.noise > TIGHT_SCATTERS * settled.precision


def _rescaled(scene: Scene, scale: float) -> Puzzle:
    if scale == 1:
        return scene.puzzle
    origin = np.array([scene.origin.real, scene.origin.imag])
    frame = [opening.polygon for opening in scene.puzzle.frame]
    frame = shapely.transform(frame, lambda points: origin + scale * (points - origin))
    return replace(scene.puzzle, frame=tuple(map(Shape.of, frame)))


def verified(scene: Scene, fit: Fit, poses: list[Pose], claim: Result) -> Result | None:
    """`claim` with the placements of `poses` and its measured fit, if it passes `verify`."""
    puzzle = _rescaled(scene, fit.scale)
    hints = {hint.piece: hint for hint in puzzle.placed}
    placements = [scene.placement(pose) for pose in sorted(poses, key=lambda pose: pose.piece)]
    result = replace(
        claim,
        puzzle=puzzle,
        placements=tuple(hints.get(placement.piece, placement) for placement in placements),
        tolerance=min(claim.tolerance, loosest_tolerance(puzzle)),
        kerf=max(0.0, 2 * fit.growth * scene.size) if fit.growth > 1e-6 else 0.0,
    )
    verdict = verify(result)
    return replace(result, gap=verdict.gap, overlap=verdict.overlap) if verdict.ok else None


def _tucked(scene: Scene, poses: list[Pose], scale: float, tolerance: float) -> list[Pose]:
    """Poses for the pieces that are too small to be matched, each in the widest gap left."""
    placed = {pose.piece for pose in poses}
    left = [
        number
        for number in np.argsort(scene.areas)[::-1].tolist()
        if number not in placed and polygon(scene.pieces[number]).buffer(-tolerance / 2).is_empty
    ]
    if not left:
        return []
    gaps = scene.room(scale).difference(shapely.union_all(scene.shapes(poses)))
    tucked = []
    for number in left:
        if gaps.is_empty:
            break
        centre = complex(*shapely.maximum_inscribed_circle(gaps, tolerance / 20).coords[0])
        options = [
            Pose(number, flipped, cmath.rect(1, math.tau * step / TUCK_TURNS), centre)
            for flipped in {False, scene.puzzle.flips}
            for step in range(TUCK_TURNS)
        ]
        shapes = scene.shapes(options)
        areas = shapely.area(shapely.intersection(shapes, gaps))
        if areas.max() > scene.areas[number] / 3:
            tucked.append(options[int(areas.argmax())])
            gaps = gaps.difference(shapes[int(areas.argmax())])
    return tucked


def exact(scene: Scene, fit: Fit, poses: list[Pose]) -> Result | None:
    """The solved result for poses that need no settling, or None if `verify` objects."""
    claim = Result(
        "solved", scene.puzzle, (), EXACT_REACHES * fit.reach * scene.size, stage="backtrack"
    )
    return verified(scene, fit, poses, claim)


def solved(found: Arrangement, leader: Arrangement, tolerance: float | None) -> Result | None:
    """The solved result for an arrangement, or None if `verify` objects."""
    scene, settled = found.board.scene, found.settled
    if tolerance is None and found.merit < 0 and settled.scatter > STUFFED * found.board.piece_size:
        return None
    given, tolerance, poses = tolerance, earned_tolerance(found, leader, tolerance), settled.poses
    if given is None and scene.frame and settled.fit.noisy:
        if is_exact(scene) and not scene.hints:
            tolerance = min(tolerance, ROUNDED * scene.size)
        elif found.is_all:  # every piece has found a place, so a rough one does not spoil it
            tolerance = max(tolerance, ROUGH_PIECE * scene.size)
    if scene.frame and settled.fit.noisy:
        poses = poses + _tucked(scene, poses, settled.fit.scale, tolerance / scene.size)
    return verified(scene, settled.fit, poses, Result("solved", scene.puzzle, (), tolerance))
