"""An earlier result as the start of a search, which then never ends with less."""

import cmath
import math
from dataclasses import replace
from statistics import median

import numpy as np
import shapely

from polypuzzle.model import InputError, Placement, Puzzle, Result, Shape
from polypuzzle.search.geometry.graphs import graph_of, groups
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict.results import checked, completed
from polypuzzle.search.verdict.told import ruled

SAME = 0.05  # of a piece's size: its outline may differ by so much, if it was read again
STEPS = 24  # round an outline, at which it is compared


def carried_over(start: Result, puzzle: Puzzle) -> Result:
    """The start's sure joints, and the pieces that they hold, among the pieces of `puzzle`.

    Unless it is a guess, all that it has in a frame stay. So do all pieces of a result that has no
    groups, and says nothing of how sure it is. With more photos, the scale may have changed.
    """
    shared = [name for name in puzzle.shapes if name in start.puzzle.shapes]
    moves = {name: _move(start.puzzle.shapes[name], puzzle.shapes[name]) for name in shared}
    scale = median([abs(factor) for factor, _, _ in moves.values()] or [1])
    scale = 1.0 if math.isclose(scale, 1) else scale

    def scaled(shape: shapely.Polygon) -> shapely.Polygon:
        return shapely.transform(shape, lambda points: scale * points)

    def carried(old: Placement) -> Placement:
        factor, shift, _ = moves[old.piece]
        if (factor, shift, scale) == (1, 0, 1):
            return old
        centre = complex(*start.puzzle.shapes[old.piece].polygon.centroid.coords[0])
        angle = math.degrees(cmath.phase(factor)) * (1 if old.flipped else -1)
        new = replace(old, rotation=(old.rotation + angle) % 360, translation=(0.0, 0.0))
        ends = (
            each.move(((z.real, z.imag),))[0]
            for each, z in ((old, centre), (new, factor * centre + shift))
        )
        x, y = np.dot((scale, -1), [*ends]).tolist()
        return replace(new, translation=(x, y))

    names = {
        n for n, (factor, _, miss) in moves.items() if miss + abs(abs(factor) / scale - 1) < SAME
    }
    if 2 * len(names) <= len(shared):
        raise InputError(
            "the result to start from has other pieces than this puzzle. Give the files that it "
            "was made from, in the same order, and any new ones after them."
        )
    if start.packed:
        raise InputError("the result to start from is a packing, which has no joints.")
    joints = tuple(each for each in start.joints if each.is_sure and names.issuperset(each.pieces))
    is_given = not start.groups or _is_placed_surely(start)
    is_given &= bool(puzzle.reference or not start.puzzle.reference)
    held = names if is_given else {name for joint in joints for name in joint.pieces}
    placements = tuple(carried(each) for each in start.placements if each.piece in held)
    is_fitted = puzzle.frame and (puzzle.pictures or not puzzle.scale_known)
    fitted = tuple(Shape.of(scaled(each.polygon)) for each in start.puzzle.frame if is_fitted)
    return Result(
        "solved"
        if start.status == "solved" and names == {*start.puzzle.shapes} == {*puzzle.shapes}
        else "partial",
        replace(puzzle, frame=fitted or puzzle.frame),
        placements,
        scale * start.tolerance,
        scale * start.kerf,
        stage=start.stage,
        method=start.method,
        reason=start.reason,
        cause=start.cause,
        joints=joints,
        groups=tuple(filter(None, (tuple(filter(held.__contains__, g)) for g in start.groups))),
    )


def _move(old: Shape, new: Shape) -> tuple[complex, complex, float]:
    """The factor and shift that take an outline to the same, read again or by another camera,
    and by what share of its size they miss."""
    if old == new:
        return 1, 0, 0.0
    steps = np.linspace(0, 1, STEPS, endpoint=False)
    before, after = (
        shapely.get_coordinates(
            shapely.line_interpolate_point(each.polygon.exterior, steps, normalized=True)
        )
        @ (1, 1j)
        for each in (old, new)
    )
    size, factor, shift = (
        math.sqrt(new.polygon.area),
        math.sqrt(new.polygon.area / old.polygon.area),
        0j,
    )
    miss = shapely.transform(old.polygon, lambda xy: factor * xy).hausdorff_distance(new.polygon)
    if miss > SAME * size and len(old.outline) == len(new.outline):
        factor, shift = np.linalg.lstsq(np.column_stack([before, np.ones(STEPS)]), after)[0]
        miss = abs(factor * before + shift - after).max()
    return complex(factor), complex(shift), miss / size


def groups_of_poses(start: Result, instance: Instance) -> list[list[Pose]]:
    """What the methods go on from, the largest group first. A frame holds one."""
    poses = {each.piece: each for each in map(instance.pose, start.placements)}
    graph = graph_of([instance.numbers[name] for name in joint.pieces] for joint in start.joints)
    every = [set(poses)] if instance.frame or not graph else groups(graph)
    every = [set(poses)] if instance.puzzle.reference and len(start.groups) == 1 else every
    return ruled(instance, [[poses[n] for n in sorted(each)] for each in every])


def floor_of(start: Result, tolerance: float | None) -> Result | None:
    """The least that the search may give: the start, if it has groups and passes `verify`."""
    claim = start if tolerance is None else replace(start, tolerance=tolerance)
    floor = checked(claim) if start.groups else None
    return (
        completed(floor)
        if floor and (floor.status != "solved" or not floor.puzzle.frame)
        else floor
    )


def worth(result: Result) -> tuple[bool, int]:
    """Whether it is solved, and its pieces, less those that are guessed."""
    sure = {name for joint in result.joints if joint.is_sure for name in joint.pieces}
    return result.status == "solved", len(result.placements if _is_placed_surely(result) else sure)


def _is_placed_surely(result: Result) -> bool:
    """Whether a frame or the finished picture holds its pieces, and none is guessed."""
    is_held = result.puzzle.frame or result.puzzle.reference
    return bool(is_held) and all(joint.is_sure for joint in result.joints)
