"""The error models worth trying on a puzzle, and how much of the work each deserves."""

import math
from dataclasses import dataclass, replace

from polypuzzle.search.geometry.error_model import (
    FINEST_NOISE,
    ROUNDING,
    ErrorModel,
    deficit,
    exact_model,
    is_exact,
    looser,
    mismatch,
)
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.traits import have_twin_edges
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.accounts import Standard

SAME_NOISE = 0.25  # two noises that differ by a smaller share serve the same puzzles
HINT_SPREAD = 1 / math.sqrt(3)  # of the log of the noise, about that which a kerf hints at


@dataclass(eq=False)
class Hypothesis:
    """A model, its odds, and the most merit reached under it. If `strict`, the frame is filled."""

    model: ErrorModel
    odds: float
    strict: bool = False
    merit: float = 0.0


class Hypotheses:
    """`noises` are those that a task may turn to. With none, it keeps the noise that it has."""

    def __init__(self, standard: Standard) -> None:
        instance, tolerance, kerf = standard.instance, standard.tolerance, standard.kerf
        guesses = _guesses(instance, tolerance, kerf)
        free = tolerance is None and not is_exact(instance)
        self.noises = tuple(sorted({model.noise for model, _ in guesses if model.noisy and free}))
        self.all: list[Hypothesis] = []
        for model, odds in guesses:
            if not model.noisy and instance.frame and mismatch(instance) > -3 * ROUNDING:
                self.all.append(Hypothesis(model, odds, strict=True))
                odds *= TUNING.lenient_exact
            self.all.append(Hypothesis(model, odds))
        self.all.sort(key=lambda each: -each.odds)
        self.new = self.all[:1]  # those whose openings are still to be played
        self.runner_up = [h for h in self.all[1:2] if h.odds > TUNING.likely * self.all[0].odds]
        self.finest = math.inf

    @property
    def exact_is_likely(self) -> bool:
        """Whether the areas hint at exact outlines, and no complete search has ruled that out."""
        return any(each.strict and each.odds >= TUNING.likely_exact for each in self.all)

    def weights(self, top: float, work: float) -> dict[Hypothesis, float]:
        """Each one's share of the work, if the best merit of all is `top`."""
        fading, weights = 1 + min(1.0, work / TUNING.fading), {}
        for each in self.all:
            weight = each.odds
            if each.odds < 1 and each.merit < TUNING.convincing:
                weight **= fading
            if top > TUNING.convincing and not (each.strict and each.odds >= TUNING.likely_exact):
                weight *= TUNING.hopeless ** max(0, 1 - each.merit / top)
            weights[each] = weight
        total = sum(weights.values())
        return {each: weight / total for each, weight in weights.items()}

    def refine(self, model: ErrorModel, coarsest: float, merit: float) -> bool:
        """Add the model that an arrangement shows. False if it is no finer than those tried."""
        if not self.noises or model.noise > min(coarsest, TUNING.finer * self.finest):
            return False
        self.finest = model.noise
        self.all.append(Hypothesis(model, sum(each.odds for each in self.all), merit=merit))
        self.new.append(self.all[-1])
        return True

    def rule_out(self, model: ErrorModel) -> bool:
        """No solution is this exact, so allow for more rounding. True if there can be no more."""
        next_model = looser(model)
        for each in [each for each in self.all if each.strict and each.model.noise <= model.noise]:
            if next_model:
                each.model = next_model
            else:
                self.all.remove(each)
        if not next_model:
            for each in self.all:
                each.odds = min(each.odds, 1.0)
            self.new += [each for each in self.all if each.model.noisy][:1]
        return not next_model


def _guesses(
    instance: Instance, tolerance: float | None, kerf: float | None
) -> list[tuple[ErrorModel, float]]:
    """Each model to try, with its odds."""
    found: list[tuple[ErrorModel, float]] = []
    explanations = _explanations(instance, kerf)
    likeliest = max(odds for _, _, odds in explanations)
    for growth, scale, odds in explanations:
        for noise, noise_odds in _rungs(instance, growth if odds == 1 else 0.0, tolerance):
            model = ErrorModel(noise, growth if noise > ROUNDING or kerf else 0.0, scale=scale)
            if not any(_alike(model, other) for other, _ in found):
                found.append((model, odds / likeliest * noise_odds))
    if kerf or instance.puzzle.pictures or instance.is_printed or not found[0][0].noisy:
        return found
    close = abs(mismatch(instance)) < ROUNDING / 3
    odds = TUNING.likely_exact if close else TUNING.unlikely_exact
    outlines = [piece[0] for piece in instance.pieces]
    if not instance.frame and have_twin_edges(outlines):  # there are no areas to go by
        odds = TUNING.twin_edges
    found.append((exact_model(instance), TUNING.surely_exact if is_exact(instance) else odds))
    if -3 * ROUNDING > mismatch(instance) > -instance.loosest * instance.frame_perimeter:
        play = -mismatch(instance) * instance.frame_area / instance.frame_perimeter
        finest = min(model.noise for model, _ in found if model.noisy)
        found.append((ErrorModel(max(finest, play / 10), inset=play), TUNING.play))
    return found


def _explanations(instance: Instance, kerf: float | None) -> list[tuple[float, float, float]]:
    """Each growth and scale that would explain the areas, with its odds."""
    area, length, growth = sum(instance.areas), sum(instance.perimeters), deficit(instance)
    usual = TUNING.usual_growths if kerf is None else ((kerf / 2, 1.0),)
    if not instance.frame:
        return [(usual[0][0], 1.0, 1.0)]
    found = []
    if kerf is None and TUNING.growths[0] < growth < TUNING.growths[1]:
        found.append((growth, 1.0, 1.0))
    if not instance.puzzle.scale_known and not instance.hints:
        room = instance.frame_area
        found += [(guess, math.sqrt((area + guess * length) / room), odds) for guess, odds in usual]
    # Or some pieces are missing or foreign, if the difference is large enough for one.
    small = found and abs(instance.frame_area - area) < min(instance.areas) / 2
    return found + [(g, 1.0, odds * (TUNING.none_astray if small else 1)) for g, odds in usual]


def _rungs(instance: Instance, growth: float, tolerance: float | None) -> list[tuple[float, float]]:
    """Each noise to try, with its odds. One serves from about half to twice its value."""
    if tolerance is not None:
        noise = max(tolerance / TUNING.noises_in_tolerance, FINEST_NOISE)
        return [(noise, 1.0)] + [(noise / 3, TUNING.next_rung)] * (noise > 3 * ROUNDING)
    noisiest = TUNING.noisiest * instance.piece_size
    finer = min(1.0, max(instance.piece_size / TUNING.small_piece, TUNING.finest_ladder))
    ladder = [finer * noise for noise in TUNING.ladder if finer * noise < noisiest] or [noisiest]
    if instance.resizable and growth:
        growth = max(growth, TUNING.photo_growth)
    if growth < finer * TUNING.clear_growth:
        return [(noise, TUNING.next_rung**rung) for rung, noise in enumerate(ladder)]
    hint = min(TUNING.noise_per_growth * growth, noisiest)
    ladder = [
        hint,
        *(noise for noise in ladder if min(noise / hint, hint / noise) <= 1 - SAME_NOISE),
    ]
    offs = [math.log(noise / hint) / HINT_SPREAD for noise in ladder]
    return [
        (n, TUNING.off_hint + math.exp(-(off**2) / 2)) for n, off in zip(ladder, offs, strict=True)
    ]


def _alike(model: ErrorModel, other: ErrorModel) -> bool:
    return (
        abs(model.noise / other.noise - 1) < SAME_NOISE
        and abs(model.growth - other.growth) < model.noise / 2
        and abs(model.scale - other.scale) < model.noise
    )


def rounded(model: ErrorModel) -> ErrorModel:
    """A model near enough to stand for this one, which other tasks may have a board for."""
    if not model.noisy:
        return model
    noise = TUNING.noise_step ** round(math.log(model.noise, TUNING.noise_step))
    growth, inset = (round(8 * x / noise) * noise / 8 for x in (model.growth, model.inset))
    scale = 1 + round(2 * (model.scale - 1) / noise) * noise / 2
    return replace(model, noise=max(noise, 1.1 * ROUNDING), growth=growth, inset=inset, scale=scale)
