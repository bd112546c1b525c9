"""Curves, and the corners that stand in for them."""

import math
from collections.abc import Callable

import numpy as np

Curve = Callable[[np.ndarray], np.ndarray]  # from n values in 0..1 to n points

SAMPLES = np.linspace(0, 1, 65)  # enough to see how the bend varies along one curve
PROBES = 16  # places where a chord is compared with its curve; enough to catch a cusp
MOST_CHORDS = 100_000  # for one curve; only absurd coordinates come near


def bezier(controls: np.ndarray) -> Curve:
    degree = len(controls) - 1
    powers = np.arange(degree + 1)
    weights = np.array([math.comb(degree, power) for power in powers])
    return lambda t: (weights * t[:, None] ** powers * (1 - t[:, None]) ** powers[::-1]) @ controls


def arc(centre: np.ndarray, axes: np.ndarray, start: float, sweep: float) -> Curve:
    """Part of an ellipse. Its two `axes` lead from the centre to the angles 0 and pi/2."""

    def points(t: np.ndarray) -> np.ndarray:
        angles = start + sweep * t
        return centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ axes

    return points


def flatten(curve: Curve, tolerance: float) -> np.ndarray:
    """Corners between the ends of a plane `curve`, whose chords keep within `tolerance` of it.

    They depend on its shape alone, so two pieces that share a curve get the same corners.
    """
    samples = curve(SAMPLES) @ (1, 1j)
    if _stray(samples[None, :]) <= tolerance:
        return np.empty((0, 2))
    # A chord strays by the square of its length times the curvature, so the root of that adds up.
    strays = _strays(np.column_stack([samples[:-2], samples[1:-1], samples[2:]]))[:, 1]
    roots = np.pad(np.sqrt(strays / tolerance), 1, "edge")
    needed = np.append(0, np.cumsum((roots[:-1] + roots[1:]) / 4 + 1e-9))
    count = max(2, math.ceil(min(needed[-1], MOST_CHORDS)))
    while True:
        stops = np.interp(np.linspace(0, needed[-1], count + 1), needed, SAMPLES)
        probes = np.linspace(stops[:-1], stops[1:], PROBES + 1, axis=1)
        points = curve(probes.ravel())
        if count >= MOST_CHORDS or _stray((points @ (1, 1j)).reshape(count, -1)) <= tolerance:
            return points[PROBES + 1 :: PROBES + 1]
        count += 1 + count // 8


def _strays(runs: np.ndarray) -> np.ndarray:
    """How far each complex point is from the chord between the first and last of its row."""
    offsets = runs - runs[:, :1]
    chords = offsets[:, -1:]
    along = (offsets * chords.conj()).real / np.maximum(np.abs(chords) ** 2, 1e-300)
    return np.abs(offsets - along.clip(0, 1) * chords)


def _stray(runs: np.ndarray) -> float:
    return float(_strays(runs).max())
