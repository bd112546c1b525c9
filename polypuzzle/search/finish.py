"""From poses to a verified result."""

import cmath
import math
from dataclasses import replace

import numpy as np
import shapely

from backtrack import Meter
from polypuzzle.model import Puzzle, Result, Shape
from polypuzzle.search.arrangement import CONVINCING, Arrangement
from polypuzzle.search.board import Board
from polypuzzle.search.guesses import is_exact
from polypuzzle.search.jobs import Job, work
from polypuzzle.search.scene import Fit, Pose, Scene, area, polygon
from polypuzzle.search.styles import ANY
from polypuzzle.search.walk import Plan, Walk
from polypuzzle.verify import loosest_tolerance, verify

# The widest gap between measured pieces that are rightly placed is some kerfs, since gaps widen
# where cuts meet, plus some times the typical misfit, since the worst of hundreds lies far out.
KERFS = 1.5
USUAL_SCATTERS, USUAL_EXTRA = 4.0, 0.002
MOST_SCATTERS, MOST_EXTRA = 8.0, 0.003
LEADER_SCATTERS = 2.0  # the best matches are chosen for fitting well, so they flatter the rest
EXACT_REACHES = 3.0  # the tolerance of an exact fit
# Pieces this loose, in piece sizes, fill a frame by chance, so they need evidence besides.
STUFFED = 0.018
CLEAR_MERIT, TELLING_GAP = 3.0, 0.025  # for each piece; in piece sizes
ROUGH_PIECE = 0.006
TUCK_TURNS = 24
# A piece stays in a partial result if this much of its outline is in contact, or if there is this
# much evidence for it, which the best of all ways to stuff a piece into a gap seldom has.
SUPPORTED_COVER, SUPPORTED_EVIDENCE = 0.75, 5.0


def _allowance(found: Arrangement, leader: Arrangement, scatters: float, extra: float) -> float:
    """A wrong arrangement is loose all over, so the most convincing one limits what is typical."""
    fit, scatter = found.settled.fit, found.settled.scatter
    if leader.merit > CONVINCING and 2 * len(leader.poses) > len(found.poses):
        scatter = min(scatter, LEADER_SCATTERS * leader.settled.scatter)
    kerf = KERFS * max(2 * abs(fit.growth), abs(fit.growth + fit.inset))
    return kerf + (scatters * scatter + extra if fit.noisy else EXACT_REACHES * fit.reach)


def _tolerance(found: Arrangement, leader: Arrangement, given: float | None) -> float:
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
        return 1.2  # a misplaced piece on the rim leaves no gap to show it
    usual = _allowance(found, leader, USUAL_SCATTERS, USUAL_EXTRA) * found.board.scene.size
    if found.merit < CLEAR_MERIT * len(found.poses):  # a looser fit than this may be chance
        usual = min(
            usual, result.kerf + TELLING_GAP * found.board.piece_size * found.board.scene.size
        )
    return max(result.gap, result.overlap) / usual


def has_strangers(found: Arrangement) -> bool:
    """Whether most pieces are placed, and the rest differ in area from what is left open."""
    board = Board(found.board.scene, found.settled.fit)
    areas = [area(outline) for outline in board.outlines.values()]
    return (
        len(found.poses) >= 0.75 * len(areas)
        and abs(area(board.frame) - sum(areas)) > min(areas) / 3
    )


def topped_up(found: Arrangement, noises: list[float]) -> Arrangement:
    """Add the pieces that were measured worse than the rest, if they clearly belong."""
    for noise in noises:
        if noise > found.board.fit.noise and not found.is_all:
            board = Board(found.board.scene, replace(found.settled.fit, noise=noise))
            kept = _supported(found, 2 * board.fit.reach)
            outcome = work(Job(board, Plan(width=8, anchors=3), kept))
            more = Arrangement.of(board, outcome.poses, outcome.moves, 0.0)
            added = range(len(kept), len(more.poses))
            sure = all(_evidence(more, index) > 1.5 * SUPPORTED_EVIDENCE for index in added)
            found = more if sure and len(more.poses) > len(kept) else found
    return found


def _rescaled(scene: Scene, scale: float) -> Puzzle:
    if scale == 1:
        return scene.puzzle
    origin = np.array([scene.origin.real, scene.origin.imag])
    frame = [opening.polygon for opening in scene.puzzle.frame]
    frame = shapely.transform(frame, lambda points: origin + scale * (points - origin))
    return replace(scene.puzzle, frame=tuple(map(Shape.of, frame)))


def _verified(scene: Scene, fit: Fit, poses: list[Pose], claim: Result) -> Result | None:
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
    """Poses for the pieces that are too small to be matched, each in the widest gap that is left."""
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
    return _verified(scene, fit, poses, claim)


def solved(found: Arrangement, leader: Arrangement, tolerance: float | None) -> Result | None:
    """The solved result for an arrangement, or None if `verify` objects."""
    scene, settled = found.board.scene, found.settled
    if tolerance is None and found.merit < 0 and settled.scatter > STUFFED * found.board.piece_size:
        return None
    given, tolerance, poses = tolerance, _tolerance(found, leader, tolerance), settled.poses
    if given is None and found.is_all and scene.frame and not is_exact(scene):
        # When every piece has found a place, a few that were measured worse do not spoil it.
        tolerance = max(tolerance, ROUGH_PIECE * scene.size * settled.fit.noisy)
    if scene.frame and settled.fit.noisy:
        poses = poses + _tucked(scene, poses, settled.fit.scale, tolerance / scene.size)
    return _verified(scene, settled.fit, poses, Result("solved", scene.puzzle, (), tolerance))


def _evidence(found: Arrangement, index: int) -> float:
    """The evidence for one pose, given all the pieces that it touches."""
    board, poses, pairs = found.board, found.settled.poses, found.settled.neighbours
    others = set(pairs[(pairs == index).any(axis=1)].ravel().tolist()) - {index}
    given, _ = board.moves([*(poses[other] for other in sorted(others)), poses[index]])
    walk = Walk(board, Plan(ANY._replace(toll=0.0), nodes=1, anchors=0, breadth=1), given)
    next(walk.solutions(Meter(), lambda: False), None)
    return float(walk.tree.given[-1]["gain"])


def _supported(found: Arrangement, tolerance: float) -> list[Pose]:
    """The poses that there is evidence for, and that keep clear of each other and of the frame."""
    scene, settled = found.board.scene, found.settled
    kept = settled.cover >= SUPPORTED_COVER
    for index in np.flatnonzero(~kept).tolist():
        kept[index] = _evidence(found, index) >= SUPPORTED_EVIDENCE
    shapes = scene.shapes(settled.poses)
    cores = shapely.buffer(shapes, -tolerance / 2)
    if scene.frame:
        kept &= shapely.covers(scene.room(settled.fit.scale), cores) | shapely.is_empty(cores)
    core, shape = shapely.STRtree(shapes).query(cores, "intersects")
    kept[np.maximum(core, shape)[core != shape]] = False
    kept[: len(scene.hints)] = True
    return [pose for pose, stays in zip(settled.poses, kept, strict=True) if stays]


def partial(scene: Scene, found: Arrangement | None, tolerance: float | None) -> Result:
    """The partial result for the best arrangement, with the part of the frame that it leaves open."""
    loosest = loosest_tolerance(scene.puzzle)
    claim = Result(
        "partial", scene.puzzle, scene.puzzle.placed, loosest if tolerance is None else tolerance
    )
    if found:
        earned = min(_tolerance(found, found, tolerance), loosest)
        poses = _supported(found, earned / scene.size)
        claim = (
            _verified(scene, found.settled.fit, poses, replace(claim, tolerance=earned)) or claim
        )
    frame = shapely.union_all([opening.polygon for opening in claim.puzzle.frame])
    return replace(claim, open=_shapes(frame.difference(_covered(claim)), claim.tolerance))


def joined_outline(result: Result) -> tuple[Shape, ...]:
    return _shapes(_covered(result), result.tolerance / 4)


def _covered(result: Result) -> shapely.Geometry:
    """The placed pieces as one region, with the gaps that the tolerance allows closed."""
    shapes = [p.polygon(result.puzzle.shapes[p.piece]) for p in result.placements]
    grown = shapely.buffer(shapes, result.tolerance / 2, join_style="mitre", mitre_limit=2)
    return shapely.union_all(grown).buffer(-result.tolerance / 2, join_style="mitre")


def _shapes(region: shapely.Geometry, tolerance: float) -> tuple[Shape, ...]:
    """The parts of a region that are wider than `tolerance`, without their hairs."""
    core = region.buffer(-tolerance / 2, join_style="mitre")
    opened = core.buffer(tolerance / 2, join_style="mitre", mitre_limit=20).intersection(region)
    parts = shapely.get_parts(opened.simplify(tolerance / 4))
    return tuple(Shape.of(part) for part in parts if part.area > tolerance**2 and part.is_valid)
