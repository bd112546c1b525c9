"""Synthetic photos of loose pieces, as from a phone that is held by hand."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from polypuzzle.files import numbered
from polypuzzle.generate.scan import Scan, render_scan
from polypuzzle.generate.wear import random_source
from polypuzzle.model import InputError, Puzzle, transformed

TILTS = 5.0, 22.0  # degrees from straight above
ZOOMS = 0.7, 1.0  # as from heights that differ by nearly half
HEIGHT = 0.9  # of the camera, over the diagonal of what it sees
EXPOSURES = 0.85, 1.05


def render_photos(puzzle: Puzzle, count: int, *, seed: int = 0, **scan: Any) -> Iterator[Scan]:
    """The pieces in so many photos, each with a height, a tilt and an exposure of its own.

    They have no dpi, and no frame. The other options are those of `render_scan`.
    """
    import cv2

    if not 1 <= count <= len(puzzle.pieces):
        raise InputError(f"{len(puzzle.pieces):,} pieces cannot fill {count:,} photos.")
    rng = random_source(seed)
    for number in range(count):
        some = replace(puzzle, frame=(), pieces=puzzle.pieces[number::count])
        table = render_scan(some, seed=seed + number, **scan)
        size = np.array(table.pixels.shape[1::-1])
        view = _view(size, math.radians(rng.uniform(*TILTS)), rng.uniform(0, math.tau))
        view = np.diag([*[rng.uniform(*ZOOMS)] * 2, 1]) @ view
        corners = transformed(view, np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size)
        view = _shift(-corners.min(axis=0)) @ view
        pixels = cv2.warpPerspective(
            table.pixels,
            _shift((-0.5, -0.5)) @ view @ _shift((0.5, 0.5)),
            np.ceil(np.ptp(corners, axis=0)).astype(int).tolist(),
            borderValue=np.median(table.pixels[0], axis=0).tolist(),
        )
        rings = {n: transformed(view, np.array(ring)).tolist() for n, ring in table.pieces.items()}
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(*EXPOSURES))
        yield Scan(pixels, None, {n: tuple(map(tuple, ring)) for n, ring in rings.items()}, ())


def photo_names(path: str, count: int) -> list[str]:
    """For `photo.jpg`: that alone, or `photo-01.jpg`, `photo-02.jpg` and so on."""
    return [numbered(path, n + 1, count) for n in range(count)] if count > 1 else [path]


def _view(size: np.ndarray, tilt: float, heading: float) -> np.ndarray:
    """From the table to a camera that looks at its middle, and leans toward a heading."""
    cos, sin = math.cos(heading), math.sin(heading)
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    lean = np.diag([math.cos(tilt), 1.0, 1.0])
    lean[2, 0] = math.sin(tilt) / (HEIGHT * math.hypot(*size))
    return turn.T @ lean @ turn @ _shift(-size / 2)


def _shift(by: Any) -> np.ndarray:
    return np.array([[1, 0, by[0]], [0, 1, by[1]], [0, 0, 1]], float)
