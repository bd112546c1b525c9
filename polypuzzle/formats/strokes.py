"""A drawing as plain strokes: what SVG and DXF files are read into and written from."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from polypuzzle.model import MAX_COORDINATE, MAX_CORNERS, MAX_PIECES, InputError

Layer = Literal["", "board", "frame", "pieces"]

MAX_ELEMENTS = 100_000  # after `use` and block references are expanded
MAX_DEPTH = 64  # of groups, `use` and block references
MAX_POINTS = 3 * MAX_CORNERS  # loose lines give every corner twice
MAX_OUTLINES = 4 * MAX_PIECES  # holes and doubles count too
CURVE_STEP = math.radians(9)  # a flattened curve turns this much at each corner: 40 to a circle


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through `points`, shaped (n, 2) with y downward. A closed one ends where it starts."""

    points: np.ndarray
    layer: Layer = ""
    name: str = ""

    @property
    def closed(self) -> bool:
        return bool((self.points[0] == self.points[-1]).all())


@dataclass(frozen=True)
class Drawing:
    strokes: tuple[Stroke, ...]
    unit: str | None

    @classmethod
    def of(cls, strokes: Iterable[Stroke], unit: str | None) -> "Drawing":
        """Gather `strokes` as they are read, stopping at the first that breaks a limit."""
        kept, points = [], 0
        with np.errstate(all="ignore"):  # what overflows is refused below
            for stroke in strokes:
                points += len(stroke.points)
                check_limit(points, MAX_POINTS, "points")
                if not (np.abs(stroke.points) <= MAX_COORDINATE).all():
                    raise InputError(f"a coordinate is not finite, or past {MAX_COORDINATE:g}")
                if len(stroke.points) > 1 and np.ptp(stroke.points, axis=0).any():
                    kept.append(stroke)
        return cls(tuple(kept), unit)


def check_limit(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"the drawing is past the limit of {limit:,} {what}. Simplify it")


def layer_named(name: str) -> Layer:
    """What a layer, group or element of this name holds, if the name says."""
    name = name.strip().lower()
    if re.fullmatch(r"frame|openings?|opening[-_ ]?\d+", name):
        return "frame"
    return "board" if name == "board" else "pieces" if name == "pieces" else ""


def flatten(curve: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Corners along `curve`, which maps 0..1 to points, without its start.

    They depend on its shape alone, so two pieces that share a curve get the same corners.
    """
    steps = np.diff(np.dot(curve(np.linspace(0, 1, 33)), (1, 1j)))
    turn = np.abs(np.angle(steps[1:] * steps[:-1].conj())).sum()
    count = math.ceil(turn / CURVE_STEP) if turn > 1e-6 else 1
    return curve(np.linspace(0, 1, count + 1)[1:])


def bezier(controls: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    degree = len(controls) - 1
    powers = np.arange(degree + 1)
    weights = np.array([math.comb(degree, power) for power in powers])
    return lambda t: (weights * t[:, None] ** powers * (1 - t[:, None]) ** powers[::-1]) @ controls
