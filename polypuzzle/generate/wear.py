"""From pieces lying in their frame to a puzzle: worn, shuffled and turned."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.model import InputError, Joint, Piece, Placement, Puzzle, Result, Shape
from polypuzzle.truth import joined_pairs
from polypuzzle.verify import loosest_tolerance

FARTHEST = 2.5  # standard deviations that noise may move a corner along each axis
WAVE = 0.07  # of a piece's size: the length over which the error of a curve changes
WAVE_STEPS = 2  # points of a straight edge in that length
CRUMBS = 0.01  # of a piece: what a kerf may part from it, as at the pinched tip of a shard
BLUNTING = 2.0  # times the depth of erosion: the radius to which it rounds a tip
WEAR_TRIES = 100  # for a worn outline that does not cross itself
FINEST = 20  # times less than the depth of erosion: detail that is not kept
LONGEST_MITRE = 20  # times half the kerf: a notch as sharp as 6° stays sharp
LEAST_LEFT = 0.25  # of a piece, after its kerf

Wear = Callable[[shapely.Polygon, float, Generator], shapely.Polygon]


def roughened(piece: shapely.Polygon, deviation: float, rng: Generator) -> shapely.Polygon:
    """Each corner moved on its own."""
    return _moved(piece, deviation, lambda ring: rng.normal(size=ring.shape))


def warped(piece: shapely.Polygon, deviation: float, rng: Generator) -> shapely.Polygon:
    """Each point moved much as its neighbours are, so that a curve stays smooth."""
    wave = max(WAVE * math.sqrt(piece.area), FARTHEST * deviation)

    def errors(ring: np.ndarray) -> np.ndarray:
        along = np.hypot(*(ring - np.roll(ring, 1, axis=0)).T).cumsum()
        waves = np.arange(1, 2 + along[-1] // (math.pi * wave))
        heights = rng.normal(size=(len(waves), 2, 2)) @ (1, 1j) / math.sqrt(len(waves))
        return np.asarray(np.exp(2j * math.pi * np.outer(along / along[-1], waves)) @ heights).real

    return _moved(piece.segmentize(wave / WAVE_STEPS), deviation, errors)


def eroded(piece: shapely.Polygon, depth: float, rng: Generator) -> shapely.Polygon:
    """Worn away unevenly, by `depth` on average, and most at its tips."""
    core = piece.buffer(-(1 + BLUNTING) * depth, 2)
    if core.is_empty:
        return core
    blunt = max(shapely.get_parts(core), key=shapely.area).buffer(BLUNTING * depth, 4)
    return warped(blunt.simplify(depth / FINEST), depth / FARTHEST / math.sqrt(2), rng)


def _moved(
    piece: shapely.Polygon, deviation: float, errors: Callable[[np.ndarray], np.ndarray]
) -> shapely.Polygon:
    rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(piece)]
    outline, *holes = (ring + deviation * errors(ring).clip(-FARTHEST, FARTHEST) for ring in rings)
    return shapely.Polygon(outline, holes)


def scramble(
    frame: Sequence[shapely.Polygon],
    pieces: Sequence[shapely.Polygon],
    rng: Generator,
    *,
    kerf: float,
    noise: float,
    flips: bool,
    wear: Wear = roughened,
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
    worn = [_worn(_burnt(piece, kerf), wear, noise * side, rng) for piece in loose]
    puzzle = Puzzle(
        tuple(map(Shape.of, frame)),
        tuple(Piece(str(number), Shape.of(piece)) for number, piece in enumerate(worn, 1)),
        flips=flips,
        unit="mm",
    )
    # No gap or overlap is wider than twice the farthest that an outline has moved.
    tolerance = 2 * shapely.hausdorff_distance(loose, worn).max() + 1e-6 * side
    tolerance = min(tolerance, loosest_tolerance(puzzle))  # a tip wears back far, in a narrow gap
    answer = Result("solved", puzzle, tuple(placements), float(tolerance), kerf, stage="generator")
    joints = tuple(Joint(pair, 1.0) for pair in joined_pairs(answer))
    return replace(answer, joints=joints, groups=(tuple(puzzle.shapes),))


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
    parts = piece.buffer(-kerf / 2, join_style="mitre", mitre_limit=LONGEST_MITRE)
    left = max(shapely.get_parts(parts), key=shapely.area, default=parts)
    if left.area < max(LEAST_LEFT * piece.area, (1 - CRUMBS) * parts.area):
        raise InputError(f"a kerf of {kerf:g} mm would burn a piece away. Use a narrower one.")
    return left


def _worn(piece: shapely.Polygon, wear: Wear, deviation: float, rng: Generator) -> shapely.Polygon:
    if deviation == 0:
        return piece
    for _ in range(WEAR_TRIES):
        worn = wear(piece, deviation, rng)
        if worn.is_valid and worn.intersection(piece).area > piece.area / 2:
            return worn
    raise InputError(f"noise of {deviation:.3g} mm would leave a piece shapeless. Use less.")


def random_source(seed: int) -> Generator:
    if seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}.")
    return np.random.default_rng(seed)
