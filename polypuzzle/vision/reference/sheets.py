"""The finished picture and the pieces' faces, flattened into one plane, at any coarseness.

Points are complex numbers. Colours are lightness, red and blue, in levels of 255.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
import shapely

from polypuzzle.model import Camera
from polypuzzle.prints import OPPONENTS

RUNG = 2 ** (1 / 3)  # from each pitch to the next. Rung 0 has a pitch of 1
BLUR = 0.6  # pitches, so that a sample changes little within half of one
HUE = 1.5  # the weight of a level of hue: lamps and shadows change it less than the lightness
TO_COLOURS = (OPPONENTS * (1, HUE, HUE)).astype(np.float32)
MESH = 8  # samples between the points at which a camera is asked where to look


@dataclass(eq=False)
class Sheet:
    """`samples` lie `pitch` apart, the first at `origin`. Each has a colour, and last the share of
    it that was seen."""

    samples: np.ndarray
    origin: complex
    pitch: float
    _rungs: dict[int, "Sheet"] = field(default_factory=dict)

    def on_rung(self, rung: int) -> "Sheet":
        """The same with another pitch. What was not seen tinges nothing."""
        if rung not in self._rungs:
            zoom, weighted = self.pitch / RUNG**rung, self._weighted
            way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
            small = cv2.resize(weighted, None, fx=zoom, fy=zoom, interpolation=way)
            small = cv2.GaussianBlur(small, (5, 5), BLUR, borderType=cv2.BORDER_CONSTANT)
            small[..., :3] = small[..., :3] / (small[..., 3:] + 1e-6)
            origin = self.origin + (RUNG**rung - self.pitch) * (0.5 + 0.5j)
            self._rungs[rung] = Sheet(small, origin, RUNG**rung)
        return self._rungs[rung]

    @cached_property
    def _weighted(self) -> np.ndarray:
        seen = self.samples[..., 3:]
        return np.dstack([self.samples[..., :3] * seen, seen])

    def at(self, points: np.ndarray) -> np.ndarray:
        """The samples at points shaped (rows, n)."""
        spots = ((points - self.origin) / self.pitch).astype(np.complex64)
        pairs = spots.view(np.float32).reshape(*spots.shape, 2)
        return cv2.remap(self.samples, pairs, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]

    def points(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.origin + self.pitch * (columns + 1j * rows)


def flattened(
    pixels: np.ndarray, camera: Camera, region: shapely.Geometry, pitch: float, margin: float = 0.0
) -> Sheet:
    """A `region` of the plane. `pixels` are those of the camera's picture, at any size."""
    low, high = np.reshape(region.bounds, (2, 2)) + np.array([[-margin], [margin]])
    columns, rows = np.ceil((high - low) / pitch / MESH).astype(int) + 2
    mesh = np.mgrid[:rows, :columns][::-1].reshape(2, -1).T
    low = low - MESH * pitch / 2
    seen = camera.pixels(low + pitch * (MESH * mesh + (MESH - 1) / 2))
    seen = (seen * pixels.shape[1] / camera.size[0] - 0.5).reshape(rows, columns, 2)
    spots = cv2.resize(seen.astype(np.float32), None, fx=MESH, fy=MESH)
    colours = cv2.remap(pixels, spots, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    rings = shapely.get_rings(shapely.get_parts(region))
    sixteenths = [np.rint((shapely.get_coordinates(r) - low) / pitch * 16) for r in rings]
    mask = np.zeros(spots.shape[:2], np.float32)
    cv2.fillPoly(mask, [ring.astype(np.int32) for ring in sixteenths], (1,), shift=4)
    return Sheet(np.dstack([colours @ TO_COLOURS, mask]), complex(*low), pitch)


def rung_of(pitch: float) -> int:
    return round(math.log(pitch, RUNG))
