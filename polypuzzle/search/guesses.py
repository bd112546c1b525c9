"""The fits worth trying on a puzzle, from what its areas say and what the user has set."""

import math
from dataclasses import replace

from polypuzzle.search.scene import Fit, Scene, perimeter

ROUNDING = 3e-8, 1e-4  # the range of noise that is only the rounding of exact numbers
# Measuring noise, most common first. Each rung serves from about half to twice its value.
LADDER = (0.002, 0.004, 0.001, 0.0004, 0.007)
# Smaller pieces than this need finer cutting, so the ladder shrinks with them, down to this share.
SMALL_PIECE, FINEST_LADDER = 0.095, 0.3
NOISIEST = 0.06  # of a piece's size: with more noise than this, any piece fits anywhere
TOLERANCE_IN_NOISES = 5.0
WIDEST_GROWTH = 0.008  # a deficit of area that takes more growth to make up is no kerf
USUAL_GROWTH, PHOTO_GROWTH = 0.002, 0.0014
LENS_ERROR = 0.03  # the most that a scale is changed to make the areas agree with a measured kerf
# A wide kerf and a rough edge have the same causes, so a clear kerf hints at the noise.
CLEAR_GROWTH, NOISE_PER_GROWTH = 0.0004, 2.0
# The odds of exact outlines against measured ones, if the areas agree to rounding, or fully.
LIKELY_EXACT, SURELY_EXACT = 12.0, 100.0


def mismatch(scene: Scene) -> float:
    """The pieces' area over the frame's, less one; infinite if the areas tell nothing."""
    known = scene.frame and scene.puzzle.scale_known
    return sum(scene.areas) / scene.frame_area - 1 if known else math.inf


def deficit(scene: Scene) -> float:
    """The growth that would give the pieces the frame's area."""
    return (scene.frame_area - sum(scene.areas)) / sum(map(perimeter, scene.pieces))


def is_exact(scene: Scene) -> bool:
    """Whether the areas agree too well for the outlines to have been measured."""
    return abs(mismatch(scene)) < 1e-7 and not scene.puzzle.pictures


def exact_fit(scene: Scene) -> Fit:
    """The tightest fit that the rounding seen in the areas allows."""
    if abs(mismatch(scene)) > 3 * ROUNDING[1]:
        return Fit(1e-6)
    return Fit(min(max(10 * abs(mismatch(scene)), ROUNDING[0]), ROUNDING[1]))


def looser(fit: Fit) -> Fit | None:
    """The next fit to try when an exact one has no solution."""
    return Fit(min(50 * fit.noise, ROUNDING[1])) if fit.noise < ROUNDING[1] else None


def balanced(scene: Scene, fit: Fit) -> Fit:
    """The fit whose frame, at a slightly different scale, holds exactly all of the grown pieces."""
    if not scene.resizable:
        return fit
    # What a picture takes off the edges of the pieces, it takes off those of the frame as well.
    filled = sum(scene.areas) + fit.growth * sum(map(perimeter, [*scene.pieces, *scene.frame]))
    scale = math.sqrt(filled / scene.frame_area)
    return (
        replace(fit, scale=scale, inset=fit.growth)
        if abs(scale / fit.scale - 1) < LENS_ERROR
        else fit
    )


def _explanations(scene: Scene, kerf: float | None) -> list[tuple[float, float, float]]:
    """Each growth and scale that would explain the areas, with its odds."""
    area, length = sum(scene.areas), sum(map(perimeter, scene.pieces))
    growth = deficit(scene)
    usual = [(0.0, 0.3), (USUAL_GROWTH, 0.1)] if kerf is None else [(kerf / 2 / scene.size, 1.0)]
    if not scene.frame:
        return [(usual[0][0], 1.0, 1.0)]
    found = []
    if kerf is None and -0.001 < growth < WIDEST_GROWTH:
        found.append((growth, 1.0, 1.0))
    if not scene.puzzle.scale_known and not scene.hints:
        found += [(g, math.sqrt((area + g * length) / scene.frame_area), odds) for g, odds in usual]
    # Or some pieces are missing or foreign, if the difference is large enough for one.
    astray = 1 if abs(scene.frame_area - area) > min(scene.areas) / 2 or not found else 0.2
    return found + [(guess, 1.0, astray * odds) for guess, odds in usual]


def _rungs(scene: Scene, growth: float, tolerance: float | None) -> list[tuple[float, float]]:
    """Each noise to try, with its odds."""
    if tolerance is not None:
        return [(max(tolerance / scene.size / TOLERANCE_IN_NOISES, ROUNDING[0]), 1.0)]
    piece_size = math.sqrt(sum(scene.areas) / len(scene.areas))
    noisiest, finer = NOISIEST * piece_size, min(1.0, max(piece_size / SMALL_PIECE, FINEST_LADDER))
    ladder = [finer * noise for noise in LADDER if finer * noise < noisiest] or [noisiest]
    if scene.resizable and growth:  # the areas tell little of the kerf, and a lens adds its errors
        growth = max(growth, PHOTO_GROWTH)
    if growth < finer * CLEAR_GROWTH:
        return [(noise, 0.85**rung) for rung, noise in enumerate(ladder)]
    hint = min(NOISE_PER_GROWTH * growth, noisiest)
    ladder = [hint, *(noise for noise in ladder if not 0.75 < noise / hint < 1.33)]
    return [(noise, 0.1 + math.exp(-1.5 * math.log(noise / hint) ** 2)) for noise in ladder]


def guesses(scene: Scene, tolerance: float | None, kerf: float | None) -> list[tuple[Fit, float]]:
    """Each fit to try, with its odds."""
    found: list[tuple[Fit, float]] = []
    explanations = _explanations(scene, kerf)
    likeliest = max(odds for _, _, odds in explanations)
    for growth, scale, odds in explanations:
        for noise, noise_odds in _rungs(scene, growth if odds == 1 else 0.0, tolerance):
            fit = Fit(noise, growth if noise > ROUNDING[1] or kerf else 0.0, scale=scale)
            if not any(_alike(fit, other) for other, _ in found):
                found.append((fit, odds / likeliest * noise_odds))
    if not kerf and not scene.puzzle.pictures and found[0][0].noisy:
        odds = LIKELY_EXACT if abs(mismatch(scene)) < ROUNDING[1] / 3 else 0.5
        found.append((exact_fit(scene), SURELY_EXACT if is_exact(scene) else odds))
    return found


def _alike(fit: Fit, other: Fit) -> bool:
    return (
        abs(fit.noise / other.noise - 1) < 0.25
        and abs(fit.growth - other.growth) < fit.noise / 2
        and abs(fit.scale - other.scale) < fit.noise
    )
