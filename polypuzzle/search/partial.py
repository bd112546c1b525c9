"""What can be said of an arrangement that does not fill the frame."""

from dataclasses import replace

import numpy as np
import shapely

from backtrack import Meter
from polypuzzle.model import Result, Shape
from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.board import Board
from polypuzzle.search.finish import earned_tolerance, verified
from polypuzzle.search.guesses import LENS_ERROR
from polypuzzle.search.jobs import Job, work
from polypuzzle.search.outlines import true_frame, true_pieces
from polypuzzle.search.repair import clear_of_others
from polypuzzle.search.scene import Pose, Scene, area
from polypuzzle.search.styles import ANY
from polypuzzle.search.walk import Plan, Walk
from polypuzzle.verify import loosest_tolerance

# A piece stays in a partial result if this much of its outline is in contact, or if there is this
# much evidence for it, which the best of all ways to stuff a piece into a gap seldom has.
SUPPORTED_COVER, SUPPORTED_EVIDENCE = 0.9, 5.0
NEARLY_SUPPORTED = 0.6  # and with this much in contact, less evidence will do


def is_sound(found: Arrangement, tolerance: float | None) -> bool:
    """Whether every piece is placed, and would stay so in a partial result."""
    earned = earned_tolerance(found, found, tolerance) / found.board.scene.size
    return found.is_all and len(_supported(found, earned)) == len(found.poses)


def areas_differ(found: Arrangement) -> bool:
    """Whether the pieces' area is not the frame's, by more than a speck or a lens explains."""
    scene, fit = found.board.scene, found.settled.fit
    areas = [area(outline) for outline in true_pieces(scene, fit).values()]
    unsure = max(min(areas) / 3, 2 * LENS_ERROR * scene.resizable)
    return abs(area(true_frame(scene, fit)) - sum(areas)) > unsure


def topped_up(found: Arrangement, noises: list[float]) -> Arrangement:
    """Add the pieces that were measured worse than the rest, if they clearly belong."""
    for noise in noises:
        if noise > found.board.fit.noise and not found.is_all:
            board = Board(found.board.scene, replace(found.settled.fit, noise=noise))
            kept = _supported(found, 2 * board.fit.reach)
            outcome = work(Job(board, Plan(width=8, anchors=3), kept))
            more = Arrangement.of(board, outcome.poses, outcome.moves, 0.0)
            old = np.arange(len(more.poses)) < len(kept)
            sure = [
                index
                for index in range(len(more.poses))
                if old[index] or _evidence(more, index, old) > 1.5 * SUPPORTED_EVIDENCE
            ]
            if len(sure) > len(kept):
                poses = [more.poses[index] for index in sure]
                found = Arrangement(board, poses, more.gains[sure], more.contacts[sure])
    return found


def _neighbours(found: Arrangement, index: int) -> list[int]:
    pairs = found.settled.neighbours
    return sorted(set(pairs[(pairs == index).any(axis=1)].ravel().tolist()) - {index})


def _evidence(found: Arrangement, index: int, trusted: np.ndarray) -> float:
    """The evidence for one pose, given the frame and the `trusted` pieces that it touches."""
    board, poses = found.board, found.settled.poses
    others = [poses[other] for other in _neighbours(found, index) if trusted[other]]
    given, _ = board.moves([*others, poses[index]])
    walk = Walk(board, Plan(ANY._replace(toll=0.0), nodes=1, anchors=0, breadth=1), given)
    next(walk.solutions(Meter(), lambda: False), None)
    return float(walk.tree.given[-1]["gain"])


def _supported(found: Arrangement, tolerance: float) -> list[Pose]:
    """The poses that there is evidence for, and that keep clear of each other and of the frame."""
    scene, settled = found.board.scene, found.settled
    kept = settled.cover >= SUPPORTED_COVER
    kept[: len(scene.hints) or not scene.frame] = True
    # Support spreads from the pieces that have it: two foreign pieces may well match each other.
    doubtful = np.flatnonzero(~kept).tolist()
    while doubtful:
        index = doubtful.pop(0)
        needed = SUPPORTED_EVIDENCE * (0.6 if settled.cover[index] > NEARLY_SUPPORTED else 1)
        if not kept[index] and _evidence(found, index, kept) >= needed:
            kept[index] = True
            doubtful += [other for other in _neighbours(found, index) if not kept[other]]
    kept &= clear_of_others(settled.poses, scene, settled.fit.scale, tolerance / 2)
    return [pose for pose, stays in zip(settled.poses, kept, strict=True) if stays]


def best_result(scene: Scene, found: Arrangement | None, tolerance: float | None) -> Result:
    """The partial result for the best arrangement, with what it leaves open of the frame."""
    loosest = loosest_tolerance(scene.puzzle)
    claim = Result(
        "partial", scene.puzzle, scene.puzzle.placed, loosest if tolerance is None else tolerance
    )
    if found:
        earned = min(earned_tolerance(found, found, tolerance), loosest)
        poses = _supported(found, earned / scene.size)
        claim = verified(scene, found.settled.fit, poses, replace(claim, tolerance=earned)) or claim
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
