"""How measured outlines may differ from the true ones, and the outlines that follow from that."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import grown, simplified
from polypuzzle.search.geometry.polygons import Outline, area, linked

FINEST_NOISE, ROUNDING = 3e-8, 1e-4  # the range of noise that is only the rounding of exact numbers
SAME_AREA = 1e-7  # areas that agree to this share were not measured
REACH = 3.5  # noises
SPECK = 1.2  # noises: a piece with a smaller inner radius has no shape to match
LENS_ERROR = 0.03  # the most that a scale is changed to make the areas agree with a measured kerf


@dataclass(frozen=True)
class ErrorModel:
    """A guess at how the measured outlines differ from the true ones, in fractions of the size.

    Edges that belong together lie about `noise` apart, once each piece has been grown by `growth`
    (half the kerf), and the frame multiplied by `scale` and moved in by `inset`.
    """

    noise: float
    growth: float = 0.0
    inset: float = 0.0
    scale: float = 1.0

    @property
    def noisy(self) -> bool:
        """Whether errors are large enough to add or remove corners, so that nothing is certain."""
        return self.noise > ROUNDING

    @property
    def reach(self) -> float:
        """The farthest apart that two edges can lie and still touch."""
        return REACH * self.noise


class Corrected:
    """The frame and the pieces as a model takes them to be, without the pieces that are specks."""

    def __init__(self, instance: Instance, model: ErrorModel, framed: bool = True) -> None:
        self.instance, self.model = instance, model
        self.frame = [
            grown(simplified([point * model.scale for point in loop], model.noise), -model.inset)
            for opening in instance.frame * framed
            for loop in opening
        ]

    @cached_property
    def outlines(self) -> dict[int, Outline]:
        instance, model = self.instance, self.model
        kept = {hint.piece for hint in instance.hints} | {instance.areas.index(max(instance.areas))}
        return {
            number: [grown(loop, model.growth) for loop in piece]
            for number, piece in enumerate(instance.remember(simplified_pieces, model.noise))
            if number in kept or not _is_speck(instance, number, model)
        }

    @cached_property
    def areas(self) -> dict[int, float]:
        return {number: area(outline) for number, outline in self.outlines.items()}

    @cached_property
    def packed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All corners, the index of the one after each, and where those of each piece begin.

        The frame comes last, as one more piece: it is turned round, to be solid on its left.
        """
        bodies = [self.outlines.get(number, []) for number in range(len(self.instance.pieces))]
        bodies.append([loop[::-1] for loop in self.frame])
        firsts = np.cumsum([0, *(sum(map(len, body)) for body in bodies)])
        return *linked([loop for body in bodies for loop in body]), firsts


def simplified_pieces(instance: Instance, noise: float) -> list[Outline]:
    return [[simplified(loop, noise) for loop in piece] for piece in instance.pieces]


def _is_speck(instance: Instance, number: int, model: ErrorModel) -> bool:
    radius = 2 * instance.areas[number] / instance.perimeters[number]
    return radius + model.growth < SPECK * model.noise


def mismatch(instance: Instance) -> float:
    """The pieces' area over the frame's, less one; infinite if the areas tell nothing."""
    known = instance.frame and instance.puzzle.scale_known
    return sum(instance.areas) / instance.frame_area - 1 if known else math.inf


def deficit(instance: Instance) -> float:
    """The growth that would give the pieces the frame's area."""
    return (instance.frame_area - sum(instance.areas)) / sum(instance.perimeters)


def bare_area(instance: Instance, model: ErrorModel, pieces: Iterable[int]) -> float:
    """The area of the frame that some pieces leave, with the model's kerf and frame."""
    covered = sum(instance.areas[n] + model.growth * instance.perimeters[n] for n in pieces)
    return instance.frame_area * model.scale**2 - model.inset * instance.frame_perimeter - covered


def is_exact(instance: Instance) -> bool:
    """Whether the areas agree too well for the outlines to have been measured."""
    is_seen = instance.puzzle.pictures or instance.is_printed
    return abs(mismatch(instance)) < SAME_AREA and not is_seen


def exact_model(instance: Instance) -> ErrorModel:
    """The tightest model that the rounding seen in the areas allows."""
    if abs(mismatch(instance)) > 3 * ROUNDING:
        return ErrorModel(ROUNDING / 100)
    return ErrorModel(min(max(10 * abs(mismatch(instance)), FINEST_NOISE), ROUNDING))


def looser(model: ErrorModel) -> ErrorModel | None:
    """The next model to try when an exact one has no solution."""
    return ErrorModel(min(50 * model.noise, ROUNDING)) if model.noise < ROUNDING else None


def balanced(instance: Instance, model: ErrorModel) -> ErrorModel:
    """The model whose frame, at a slightly different scale, holds exactly the grown pieces."""
    if not instance.resizable:
        return model
    # What a picture takes off the edges of the pieces, it takes off those of the frame as well.
    rims = sum(instance.perimeters) + instance.frame_perimeter
    scale = math.sqrt(max(0, sum(instance.areas) + model.growth * rims) / instance.frame_area)
    if abs(scale / model.scale - 1) < LENS_ERROR:
        return replace(model, scale=scale, inset=model.growth)
    return model
