"""The fits worth trying on a puzzle, from what its areas say and what the user has set."""

import math

from polypuzzle.search.scene import Fit, Scene, perimeter

ROUNDING = 3e-8, 1e-4  # the range of noise that is only the rounding of exact numbers
# Measuring noise, most common first. Each rung serves from about half to twice its value.
LADDER = (0.002, 0.004, 0.001, 0.0004, 0.007)
NOISIEST = 0.06  # of a piece's size: with more noise than this, any piece fits anywhere
WIDEST_GROWTH = 0.008  # a larger deficit of area than this makes up is no kerf
NOISE_PER_GROWTH = 2.0
USUAL_GROWTH = 0.002
TOLERANCE_IN_NOISES = 5.0


def mismatch(scene: Scene) -> float:
    """The pieces' area over the frame's, less one."""
    return sum(scene.areas) / scene.frame_area - 1


def is_exact(scene: Scene) -> bool:
    """Whether the areas agree too well for the outlines to have been measured."""
    return bool(scene.frame) and abs(mismatch(scene)) < 1e-7 and scene.puzzle.scale_known


def exact_fit(scene: Scene) -> Fit:
    """The tightest fit that the rounding seen in the areas allows."""
    if not scene.frame or abs(mismatch(scene)) > 3 * ROUNDING[1]:
        return Fit(1e-6)
    return Fit(min(max(10 * abs(mismatch(scene)), ROUNDING[0]), ROUNDING[1]))


def looser(fit: Fit) -> Fit | None:
    """The next fit to try when an exact one has no solution."""
    return Fit(min(50 * fit.noise, ROUNDING[1])) if fit.noise < ROUNDING[1] else None


def _explanations(scene: Scene, kerf: float | None) -> list[tuple[float, float]]:
    """Pairs of growth and scale that would explain the areas, likeliest first."""
    area, length = sum(scene.areas), sum(map(perimeter, scene.pieces))
    growth = (scene.frame_area - area) / length
    usual = [0.0, USUAL_GROWTH] if kerf is None else [kerf / 2 / scene.size]
    found = [(guess, 1.0) for guess in usual]  # some pieces are missing, or foreign
    if kerf is None and scene.frame and -0.001 < growth < WIDEST_GROWTH:
        found.insert(0, (growth, 1.0))
    if not scene.puzzle.scale_known and scene.frame and not scene.hints:
        found[1:1] = [(g, math.sqrt((area + g * length) / scene.frame_area)) for g in usual]
    return found


def guesses(scene: Scene, tolerance: float | None, kerf: float | None) -> list[tuple[Fit, float]]:
    """Each fit to try, with how likely it is beforehand, likeliest first."""
    noisiest = NOISIEST * math.sqrt(sum(scene.areas) / len(scene.areas))
    if tolerance is not None:
        ladder = [max(tolerance / scene.size / TOLERANCE_IN_NOISES, ROUNDING[0])]
    else:
        ladder = [noise for noise in LADDER if noise < noisiest] or [noisiest]
    found: list[tuple[Fit, float]] = []
    for rank, (growth, scale) in enumerate(_explanations(scene, kerf)):
        # A wide kerf and a rough edge have the same causes, so a measured kerf hints at the noise.
        hint = (
            min(NOISE_PER_GROWTH * growth, noisiest)
            if rank == 0 and growth > 4e-4 and tolerance is None
            else 0.0
        )
        rungs = (
            [hint, *(noise for noise in ladder if not 0.75 < noise / hint < 1.33)]
            if hint
            else ladder
        )
        for rung, noise in enumerate(rungs):
            odds = 0.1 + math.exp(-1.5 * math.log(noise / hint) ** 2) if hint else 0.9**rung
            fit = Fit(noise, growth if noise > ROUNDING[1] or kerf else 0.0, scale=scale)
            if not any(_alike(fit, other) for other, _ in found):
                found.append((fit, 0.2**rank * odds))
    if not kerf and not scene.puzzle.pictures and (tolerance is None or ladder[0] > ROUNDING[1]):
        rounded = (
            scene.frame and abs(mismatch(scene)) < ROUNDING[1] / 3 and scene.puzzle.scale_known
        )
        found.append((exact_fit(scene), 100.0 if is_exact(scene) else 12.0 if rounded else 0.5))
    return sorted(found, key=lambda guess: -guess[1])


def _alike(fit: Fit, other: Fit) -> bool:
    return (
        fit.noise == other.noise
        and abs(fit.growth - other.growth) < fit.noise / 2
        and abs(fit.scale - other.scale) < fit.noise
    )
