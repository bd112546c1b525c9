"""The sides of thick pieces, which a camera sees on the edges that face it.

A side is as wide as the piece is thick, times the tangent of the angle at which it is seen. So over
a whole photo, three numbers give the width of every side: one for the spread of the view, and two
for its tilt. They are those that put most lines in the pieces at the sides' upper edges.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

SPREADS = np.geomspace(0.002, 0.03, 16)  # a piece's thickness, over the camera's height
TILTS = np.linspace(-0.45, 0.45, 7)  # the tangents of its lean, each way
FOCAL = 0.7  # the usual height of a phone over the diagonal of what it sees
STEPS = 1500, 4000  # that are looked at: with fewer, the print's own lines may pass for sides
CLEAR = 0.045  # the least mean rise in the log of the change in colour, for sides to be there


class Sides(NamedTuple):
    """The camera stands above `foot`, in pixels, and `spread` is as in SPREADS."""

    spread: float = 0.0
    foot: complex = 0j

    def widths(self, points: np.ndarray, inward: np.ndarray) -> np.ndarray:
        return self.spread * ((points - self.foot) * inward.conj()).real.clip(0)


def find_sides(
    size: complex, points: np.ndarray, inward: np.ndarray, depths: np.ndarray, changes: np.ndarray
) -> Sides:
    """`changes` has that in colour from each of some even depths to the next, for each point."""
    if len(points) < STEPS[0]:
        return Sides()
    some = np.s_[:: 1 + len(points) // STEPS[1]]
    points, inward, lines = points[some], inward[some], np.log1p(changes[:, some])
    lines -= np.median(lines, axis=0)
    lines -= np.median(lines, axis=1, keepdims=True)
    lines, columns = np.pad(lines, ((1, 1), (0, 0))), np.arange(len(points))

    def lines_met(sides: Sides) -> float:
        rows = (sides.widths(points, inward) - depths[0]) / (depths[1] - depths[0]) + 1
        return float(lines[rows.clip(0, len(lines) - 1).astype(int), columns].mean())

    feet = size / 2 + FOCAL * abs(size) * (TILTS[:, None] + 1j * TILTS).ravel()
    best = max(map(Sides._make, product(SPREADS.tolist(), feet.tolist())), key=lines_met)
    return best if lines_met(best) > CLEAR else Sides()
