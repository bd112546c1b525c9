"""From poses to results that have passed `verify`."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.geometry import quiet_mitres, uncrossed
from polypuzzle.model import Joint, Puzzle, Result, Shape, Status
from polypuzzle.search.assembly import Pair
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict.accounts import EXACT_REACHES, Account, CornerAccount
from polypuzzle.search.verdict.twins import with_fewer_flips
from polypuzzle.search.verdict.upright import side_by_side, upright_in_frame
from polypuzzle.verify import drawn, loosest_tolerance, roughly, verify

ALONG = 0.03  # of the shorter outline: pieces that share less of it touch only at a corner
STEPS = 10_000  # in which a probability is given
MOST_NAMES = 4
HAIR = 1e-4  # of the tolerance: GEOS may find nothing in common where edges all but coincide
OUTLINE_SLACK = 1 / 16  # of the tolerance: a result's outline is simplified by as much anyway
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


def solved(account: Account, pieces: Set[int], joints: Mapping[Pair, float]) -> Result | None:
    """The solved result of some pieces, or None if `verify` or the account objects."""
    instance, poses = account.standard.instance, [p for p in account.poses if p.piece in pieces]
    misfit = account.settled.misfit.max() if isinstance(account, CornerAccount) else 0.0
    if instance.frame and misfit > 2 * account.tolerance:
        return None
    for tolerance in account.tolerances:
        if result := verified("solved", account, joints, tolerance, [poses]):
            return result if instance.frame else completed(result)
    return None


def verified(
    status: Status,
    account: Account,
    joints: Mapping[Pair, float],
    tolerance: float,
    groups: Sequence[Sequence[Pose]],
) -> Result | None:
    """The result of some groups, side by side and looking their best, if it passes `verify`."""
    instance = account.standard.instance
    for tidy in _tidied(account, groups):
        names = [
            {old.piece: instance.names[new.piece] for old, new in zip(*both, strict=True)}
            for both in zip(groups, tidy, strict=True)
        ]
        claim = Result(
            status,
            instance.puzzle,
            (),
            account.standard.in_units(tolerance),
            joints=tuple(_listed(account, joints, names)),
            groups=tuple(sorted((tuple(each.values()) for each in names), key=len, reverse=True)),
        )
        result = checked(placed(instance, account.model, side_by_side(instance, tidy), claim))
        if result and (status != "solved" or account.explains(result)):
            return result
    return None


def _listed(
    account: Account, joints: Mapping[Pair, float], groups: Sequence[Mapping[int, str]]
) -> Iterator[Joint]:
    """The joints within groups. Those name the piece in each place, which a twin may have taken."""
    instance, lengths = account.standard.instance, account.found.lengths
    group_of = {number: group for group in groups for number in group}
    for (one, two), probability in sorted(joints.items()):
        if two in (names := group_of.get(one, {})):
            shorter = min(instance.perimeters[one], instance.perimeters[two]) / instance.piece_size
            if (
                lengths.get((one, two), math.inf) > ALONG * shorter
            ):  # rounded down, to make no joint sure
                yield Joint(
                    (names[one], names[two]), math.floor(probability * STEPS + 1e-6) / STEPS
                )


def _tidied(
    account: Account, groups: Sequence[Sequence[Pose]]
) -> Iterator[Sequence[Sequence[Pose]]]:
    """The groups with fewer flips and the right way up, if that is another way, and as they are."""
    instance = account.standard.instance
    if isinstance(account, CornerAccount) and not instance.is_printed:
        tidy = [with_fewer_flips(account, each) for each in groups]
    elif instance.frame and not instance.hints:
        tidy = [upright_in_frame(instance, each, account.model.scale) for each in groups]
    else:
        tidy = [list(each) for each in groups]
    yield tidy
    if tidy != [list(each) for each in groups]:
        yield groups


def named(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMES:
        return f"{len(names):,} pieces"
    return f"piece{'s' * (len(names) > 1)} {', '.join(names)}"


def length_of(instance: Instance, length: float) -> str:
    return f"{float(f'{length * instance.size:.2g}'):g} {instance.puzzle.unit or ''}".strip()


def _rescaled(instance: Instance, scale: float) -> Puzzle:
    if scale == 1 or not instance.resizable:
        return instance.puzzle
    origin = np.array([instance.origin.real, instance.origin.imag])
    frame = [opening.polygon for opening in instance.puzzle.frame]
    frame = shapely.transform(frame, lambda points: origin + scale * (points - origin))
    return replace(instance.puzzle, frame=tuple(map(Shape.of, frame)))


def completed(result: Result) -> Result:
    """A result with what it leaves open of its frame or, with none, with its outline."""
    if not result.puzzle.frame:
        return replace(result, outline=_shapes(_covered(result), result.tolerance / 4))
    frame = shapely.union_all([opening.polygon for opening in result.puzzle.frame])
    return replace(result, open=_shapes(frame.difference(_covered(result)), result.tolerance))


@quiet_mitres
def _covered(result: Result) -> shapely.Geometry:
    """The placed pieces as one region, with the gaps that the tolerance allows closed."""
    outlines = shapely.get_exterior_ring(shapely.get_parts(drawn(result.puzzle, result.placements)))
    shapes = roughly(shapely.polygons(outlines), OUTLINE_SLACK * result.tolerance)
    grown = shapely.buffer(shapes, result.tolerance / 2, join_style="mitre", mitre_limit=2)
    return uncrossed(shapely.union_all(grown).buffer(-result.tolerance / 2, join_style="mitre"))


@quiet_mitres
def _shapes(region: shapely.Geometry, tolerance: float) -> tuple[Shape, ...]:
    """The parts of a region that are wider than `tolerance`, without their hairs."""
    core = region.buffer(-tolerance / 2, join_style="mitre")
    opened = uncrossed(core.buffer(tolerance / 2, join_style="mitre", mitre_limit=20))
    opened &= region.buffer(HAIR * tolerance, join_style="bevel")
    parts = shapely.get_parts(opened.simplify(tolerance / 4))
    return tuple(Shape.of(part) for part in parts if part.area > tolerance**2 and part.is_valid)
