"""From pieces lying in their frame to a puzzle: worn, shuffled and turned."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.model import InputError, Piece, Placement, Puzzle, Result, Shape

FARTHEST = 2.5  # standard deviations that noise may move a corner along each axis


def scramble(
    frame: Sequence[shapely.Polygon],
    pieces: Sequence[shapely.Polygon],
    rng: Generator,
    *,
    kerf: float,
    noise: float,
    flips: bool,
) -> Result:
    """The puzzle that `pieces` make, with the way back as its answer."""
    for name, value in (("kerf", kerf), ("noise", noise)):
        if not 0 <= value < math.inf:
            raise InputError(f"the {name} must be a number from 0 up, not {value:g}.")
    side = math.sqrt(sum(opening.area for opening in frame))
    loose, placements = [], []
    for number, index in enumerate(rng.permutation(len(pieces)), 1):
        centre = pieces[index].centroid.coords[0]
        flipped = bool(rng.integers(2)) and flips
        placement = Placement(str(number), flipped, rng.uniform(0, 360), centre)
        placements.append(placement)
        loose.append(_taken_out(pieces[index], placement))
    # Wear draws its numbers last, so one seed gives the same puzzle however it is worn.
    worn = [_roughened(_burnt(piece, kerf), noise * side, rng) for piece in loose]
    puzzle = Puzzle(
        tuple(map(Shape.of, frame)),
        tuple(Piece(str(number), Shape.of(piece)) for number, piece in enumerate(worn, 1)),
        flips=flips,
        unit="mm",
    )
    # No gap or overlap is wider than twice the farthest that an outline has moved.
    tolerance = 2 * shapely.hausdorff_distance(loose, worn).max() + 1e-6 * side
    return Result("solved", puzzle, tuple(placements), float(tolerance), kerf, stage="generator")


def _taken_out(piece: shapely.Polygon, placement: Placement) -> shapely.Polygon:
    """The outline that `placement` moves onto `piece`."""
    angle = math.radians(placement.rotation)
    turn_back = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    mirror = (-1 if placement.flipped else 1, 1)
    return shapely.transform(piece, lambda xy: (xy - placement.translation) @ turn_back * mirror)


def _burnt(piece: shapely.Polygon, kerf: float) -> shapely.Polygon:
    """A cut of width `kerf` takes half of it from each side."""
    if kerf == 0:
        return piece
    left = piece.buffer(-kerf / 2, join_style="mitre", mitre_limit=20)
    if not isinstance(left, shapely.Polygon) or left.area < piece.area / 4:
        raise InputError(f"a kerf of {kerf:g} mm would burn a piece away. Use a narrower one.")
    return left


def _roughened(piece: shapely.Polygon, deviation: float, rng: Generator) -> shapely.Polygon:
    if deviation == 0:
        return piece
    for _ in range(100):
        rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(piece)]
        outline, *holes = (
            ring + deviation * rng.normal(size=ring.shape).clip(-FARTHEST, FARTHEST)
            for ring in rings
        )
        rough = shapely.Polygon(outline, holes)
        if rough.is_valid and rough.intersection(piece).area > piece.area / 2:
            return rough
    raise InputError(f"noise of {deviation:.3g} mm would leave a piece shapeless. Use less.")


def random_source(seed: int) -> Generator:
    if seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}.")
    return np.random.default_rng(seed)
