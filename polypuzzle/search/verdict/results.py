"""From poses to results that have passed `verify`."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.geometry import quiet_mitres, uncrossed
from polypuzzle.model import Puzzle, Result, Shape
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose, polygon
from polypuzzle.search.verdict.accounts import EXACT_REACHES, Account
from polypuzzle.search.verdict.flips import with_fewer_flips
from polypuzzle.verify import loosest_tolerance, verify

TUCK_TURNS = 24  # directions in which a speck is tried
SLIGHTEST_GROWTH = 1e-6  # less is rounding, not a kerf


def checked(claim: Result) -> Result | None:
    """`claim` with its measured fit, if it passes `verify`."""
    verdict = verify(claim)
    return replace(claim, gap=verdict.gap, overlap=verdict.overlap) if verdict.ok else None


def placed(instance: Instance, model: ErrorModel, poses: Sequence[Pose], claim: Result) -> Result:
    """`claim` with the placements of `poses`, and the model's kerf and frame."""
    puzzle = _rescaled(instance, model.scale)
    hints = {hint.piece: hint for hint in puzzle.placed}
    placements = map(instance.placement, sorted(poses, key=lambda pose: pose.piece))
    loosest = (
        instance.loosest * instance.size if puzzle is instance.puzzle else loosest_tolerance(puzzle)
    )
    return replace(
        claim,
        puzzle=puzzle,
        placements=tuple(hints.get(placement.piece, placement) for placement in placements),
        tolerance=min(claim.tolerance, loosest),
        kerf=2 * model.growth * instance.size if model.growth > SLIGHTEST_GROWTH else 0.0,
    )


def exact_claim(instance: Instance, model: ErrorModel, poses: Sequence[Pose]) -> Result:
    """That poses which need no settling are a solution."""
    tolerance = EXACT_REACHES * model.reach * instance.size
    claim = Result("solved", instance.puzzle, (), tolerance, stage="backtrack", method="sweep")
    return placed(instance, model, poses, claim)


def solved(account: Account) -> Result | None:
    """The solved result under an account, or None if `verify` or the account objects."""
    instance, settled, tolerance = account.standard.instance, account.settled, account.tolerance
    if instance.frame and settled.misfit.max() > 2 * tolerance:
        return None
    poses = settled.poses + _tucked(instance, settled.poses, settled.model, tolerance)
    claim = Result("solved", instance.puzzle, (), account.standard.in_units(tolerance))
    for each in (with_fewer_flips(account, poses), poses):
        result = checked(placed(instance, settled.model, each, claim)) if each else None
        if result and account.explains(result):
            return result
    return None


def _rescaled(instance: Instance, scale: float) -> Puzzle:
    if scale == 1 or not instance.resizable:
        return instance.puzzle
    origin = np.array([instance.origin.real, instance.origin.imag])
    frame = [opening.polygon for opening in instance.puzzle.frame]
    frame = shapely.transform(frame, lambda points: origin + scale * (points - origin))
    return replace(instance.puzzle, frame=tuple(map(Shape.of, frame)))


def _tucked(instance: Instance, poses: list[Pose], model: ErrorModel, width: float) -> list[Pose]:
    """Poses for the pieces that are too small to be matched, each in the widest gap left."""
    if not instance.frame or not model.noisy:
        return []
    left = set(range(len(instance.pieces))) - {pose.piece for pose in poses}
    specks = [n for n in left if polygon(instance.pieces[n]).buffer(-width / 2).is_empty]
    if not specks:
        return []
    gaps = instance.room(model.scale).difference(shapely.union_all(instance.shapes(poses)))
    tucked = []
    for number in sorted(specks, key=lambda number: -instance.areas[number]):
        if gaps.is_empty:
            break
        centre = complex(*shapely.maximum_inscribed_circle(gaps, width / 20).coords[0])
        options = [
            Pose(number, flipped, cmath.rect(1, math.tau * step / TUCK_TURNS), centre)
            for flipped in {False, instance.puzzle.flips}
            for step in range(TUCK_TURNS)
        ]
        shapes = instance.shapes(options)
        areas = shapely.area(shapely.intersection(shapes, gaps))
        if areas.max() > instance.areas[number] / 3:
            tucked.append(options[int(areas.argmax())])
            gaps = gaps.difference(shapes[int(areas.argmax())])
    return tucked


def completed(result: Result) -> Result:
    """A partial result with what it leaves open of its frame or, with none, with its outline."""
    return with_holes(result) if result.puzzle.frame else with_outline(result)


def with_outline(result: Result) -> Result:
    """A frameless result with the shape that its pieces make."""
    return replace(result, outline=_shapes(_covered(result), result.tolerance / 4))


def with_holes(result: Result) -> Result:
    """A result with what it leaves open of the frame."""
    frame = shapely.union_all([opening.polygon for opening in result.puzzle.frame])
    return replace(result, open=_shapes(frame.difference(_covered(result)), result.tolerance))


@quiet_mitres
def _covered(result: Result) -> shapely.Geometry:
    """The placed pieces as one region, with the gaps that the tolerance allows closed."""
    outlines = [p.move(result.puzzle.shapes[p.piece].outline) for p in result.placements]
    shapes = [shapely.polygons(outline) for outline in outlines]
    grown = shapely.buffer(shapes, result.tolerance / 2, join_style="mitre", mitre_limit=2)
    return uncrossed(shapely.union_all(grown).buffer(-result.tolerance / 2, join_style="mitre"))


@quiet_mitres
def _shapes(region: shapely.Geometry, tolerance: float) -> tuple[Shape, ...]:
    """The parts of a region that are wider than `tolerance`, without their hairs."""
    core = region.buffer(-tolerance / 2, join_style="mitre")
    opened = uncrossed(core.buffer(tolerance / 2, join_style="mitre", mitre_limit=20)) & region
    parts = shapely.get_parts(opened.simplify(tolerance / 4))
    return tuple(Shape.of(part) for part in parts if part.area > tolerance**2 and part.is_valid)
