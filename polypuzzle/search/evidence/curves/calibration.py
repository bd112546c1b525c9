"""How a puzzle's pieces were measured, as shown by the pairs that fit best."""

import math
from dataclasses import dataclass, replace
from random import Random
from statistics import median_low

import numpy as np

from polypuzzle.geometry import assembled_parts
from polypuzzle.search.assembly import Chance
from polypuzzle.search.evidence.curves import bias, pool
from polypuzzle.search.evidence.curves.groups import Groups, places_of
from polypuzzle.search.evidence.curves.kernel.records import JOINT, Curves, Errors
from polypuzzle.search.evidence.curves.sampling import Samples, sample
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.evidence.rulings import Rulings
from polypuzzle.search.geometry.error_model import LENS_ERROR, deficit
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.sides import jigsaw_sides


@dataclass(frozen=True, eq=False)
class Calibration:
    """`typical` is the evidence of a good contact, and `chance` what a wrong one seldom reaches."""

    strengths: np.ndarray  # of the causes of bias
    errors: Errors
    noise: float = CURVES.first_noise  # as it was measured, which `errors` allows more than
    frame_scale: float = 1.0
    flips: bool = False  # whether pieces seem to lie both ways up
    is_worn: bool = False  # whether they are plain fragments, worn about as deeply as they bend
    typical: float = CURVES.least_typical
    density: float = CURVES.least_typical  # the same as `typical`, for a unit of length
    misfit: float = math.inf  # of a good contact, likewise
    chance: float = CURVES.least_chance
    least: float = CURVES.least_chance  # the same as `chance`, however short a contact is
    clarity: float = 0.0  # the usual margin of a good contact, over its evidence

    def groups(
        self,
        instance: Instance,
        places: np.ndarray | None = None,
        contacts: np.ndarray | None = None,
    ) -> Groups:
        """The pieces so corrected: as they were given, or in some places with some contacts."""
        samples, curves = instance.remember(
            _corrected, self.frame_scale, self.errors.noise, tuple(self.strengths)
        )
        places = places_of(instance) if places is None else places
        contacts = np.empty(0, JOINT) if contacts is None else contacts
        rulings = instance.remember(Rulings)
        return Groups(samples, curves, self.errors, places, contacts, instance.fixed, rulings)

    def charge(self, discount: float, factor: float = 1.0) -> Chance:
        """What a seam is charged for chance, so many times over."""
        least, by_length = math.sqrt(factor) * self.least, factor * self.chance
        return Chance(least, by_length, discount, self.misfit, self.clarity, self.is_worn)

    def grown(self, growth: float) -> "Calibration":
        return replace(self, strengths=self.strengths + growth * bias.KERF)

    def with_odds(self, joints: np.ndarray, pieces: int) -> "Calibration":
        """With the evidence of the winners among some joints, and that of their rivals."""
        winners = pool.surest(joints, len(joints))
        if not len(best := winners[:pieces]):
            return self
        typical = max(CURVES.least_typical, float(np.median(best["own"])))
        rivals = (winners["evidence"] - winners["margin"]) / np.sqrt(winners["length"])
        # One usual contact is counted in, so that a lone one is not its own measure.
        misfits = [CURVES.least_misfit, *(best["misfit"] / best["length"]).tolist()]
        return replace(
            self,
            errors=self.errors._replace(flip=0.0 if self.flips else CURVES.flip_doubt * typical),
            typical=typical,
            least=max(CURVES.least_chance, least_chance(pieces)),
            density=typical / float(np.median(best["length"])),
            misfit=max(CURVES.least_misfit, median_low(misfits)),
            chance=float(np.quantile(rivals, CURVES.rival_quantile))
            + CURVES.beyond_rivals[0]
            + CURVES.beyond_rivals[1] / max(len(rivals), CURVES.fewest_rivals),
            clarity=float(np.median(best["margin"])) / typical,
        )


def least_chance(groups: int) -> float:
    """The evidence that the best of all wrong joints has at least, among so many groups."""
    return math.log(CURVES.ways * groups)


def _corrected(
    instance: Instance, frame_scale: float, noise: float, strengths: tuple[float, ...]
) -> tuple[Samples, Curves]:
    samples = instance.remember(sample, frame_scale)
    return samples, samples.curves(noise, bias.growth(samples, np.array(strengths)))


def calibrate(
    instance: Instance,
    kerf: float | None,
    random: Random,
    spend: pool.Spend,
    may_flip: bool,
    is_first: bool,
) -> Calibration:
    """Pair some of the pieces, and fit the bias and the noise to the surest pairs, in turn.

    Calibrations after the first draw their guesses by lot.
    """
    noise_factor = CURVES.noise_factor if is_first else random.uniform(*CURVES.noise_factors)
    guess, growth = 0.0, _growth_by_area(instance)  # which a missing piece would make too large
    if kerf is not None:
        guess = growth = kerf / 2 / instance.piece_size
    elif not is_first:
        guess = growth = random.choice((0.0, growth, random.uniform(*CURVES.growths)))
    expected = growth * bias.KERF
    parts = assembled_parts(instance.puzzle)
    finest = CURVES.part_noise if parts else CURVES.finest_noise
    # One or two pieces cannot show the noise: wrong ones would excuse their own misfit.
    are_few = bool(parts) and len(instance.pieces) - len(parts) < CURVES.fewest_loose
    pieces = min(len(instance.pieces), CURVES.calibration_pieces)
    found = Calibration(guess * bias.KERF, _errors(CURVES.first_noise))
    groups = found.groups(instance)
    askers = np.arange(len(groups.places)) < pieces
    probes = CURVES.probes[: CURVES.calibration_probes[groups.outline > CURVES.little_outline]]
    joints = pool.probed(spend, groups, probes, may_flip, CURVES.calibration_hits * pieces, askers)
    joints = pool.compete(
        groups, pool.promising(spend, groups, joints[joints["two"] < len(instance.pieces)])
    )
    for _ in range(CURVES.calibration_rounds):
        joints = joints[np.argsort(-joints["margin"])[: CURVES.calibration_kept * pieces]]
        if not len(best := pool.surest(joints, pieces)):
            break
        fit = bias.fit(groups, best, found.strengths, expected)
        noise = min(fit.noise, finest) if are_few else fit.noise
        found = Calibration(fit.strengths, _errors(max(finest, noise_factor * noise)), noise)
        groups = found.groups(instance)
        joints = pool.compete(groups, pool.fitted(spend, groups, joints))
    found = found.with_odds(joints, pieces)
    # A piece that is symmetric fits as well flipped, but then has no margin.
    best = pool.surest(joints, pieces)
    flips = best["flip"][best["margin"] > found.clarity * found.typical / 2]
    both_ways = flips.sum() >= max(2, CURVES.flipped_share * len(flips))
    is_worn = found.density < CURVES.worn_density and not instance.is_printed
    is_worn = is_worn and not parts and not instance.remember(jigsaw_sides)
    if is_worn and found.clarity < CURVES.unclear:
        found = _widened(found, noise_factor + CURVES.wear_factor, kerf is None)
    scale = _frame_scale(instance, found)
    return replace(found, flips=bool(both_ways), frame_scale=scale, is_worn=is_worn)


def _widened(found: Calibration, noise_factor: float, may_grow: bool) -> Calibration:
    """Fragments whose best pairs hardly lead their rivals were paired for having small gaps.

    So their true gaps are wider. Wear only takes away, and is at least as deep as it is uneven.
    """
    errors = _errors(max(found.errors.noise, noise_factor * found.noise))
    growth = max(CURVES.wear * errors.noise, found.strengths[0]) if may_grow else found.strengths[0]
    noise = errors.noise / CURVES.noise_factor
    return replace(found, strengths=growth * bias.KERF, errors=errors, noise=noise)


def of_a_drawing(noise: float) -> Calibration:
    """Outlines that have no bias, and a known noise."""
    return Calibration(0 * bias.KERF, _errors(max(noise, CURVES.finest_noise)), noise)


def _errors(noise: float) -> Errors:
    slip, play = (least + more * noise for least, more in (CURVES.slip, CURVES.play))
    return Errors(noise, slip, play, 0.0)


def _growth_by_area(instance: Instance) -> float:
    """That which would fill the frame, if a kerf could be so wide."""
    growth = (
        deficit(instance) / instance.piece_size
        if instance.frame and not instance.resizable
        else 0.0
    )
    return growth if CURVES.growths[0] < growth < CURVES.growths[1] else 0.0


def _frame_scale(instance: Instance, calibration: Calibration) -> float:
    """A frame in a photo is taken to hold the pieces exactly, if that is near its size."""
    if not instance.resizable:
        return 1.0
    growth = calibration.strengths[0] * instance.piece_size
    scale = math.sqrt(
        (sum(instance.areas) + growth * sum(instance.perimeters)) / instance.frame_area
    )
    return scale if not instance.puzzle.scale_known or abs(scale - 1) < LENS_ERROR else 1.0
