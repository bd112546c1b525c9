"""Where the four corners of a jigsaw piece are, by a small network. `training/` makes its weights.

A knob has tips as sharp as a corner, and a corner may be blunt or bitten off. Only the whole
outline tells them apart.
"""

from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("corners.npz")
STEPS = 256  # round an outline, about 40 to a piece's size
ARMS = -16, -6, -2, 2, 6, 16  # the steps to the points that are seen from each
REACHES = 1, 2, 4, 8, 16, 32, 3  # of the layers, each way, in pairs of steps
APART = 5  # the fewest steps between two places that may be corners
CANDIDATES = 9  # such places
SHORTEST = 0.07  # of the outline: the least that a side takes up
FOURS = np.array([*combinations(range(CANDIDATES), 4)])


def features(rings: np.ndarray) -> np.ndarray:
    """For each two steps of each ring: the middle and some other points, as seen along the ring."""
    areas = (rings.conj() * np.roll(rings, -1, 1)).imag.sum(axis=1, keepdims=True) / 2
    rings = (rings - rings.mean(axis=1, keepdims=True)) / np.sqrt(abs(areas))
    back = np.exp(-1j * np.angle(np.roll(rings, -1, 1) - np.roll(rings, 1, 1)))
    arms = [(np.roll(rings, -arm, 1) - rings) * STEPS / (4 * abs(arm)) for arm in ARMS]
    seen = np.stack([2 * rings, *arms], axis=-1) * back[..., None]
    return seen.astype("c8").view("f4").reshape(len(rings), STEPS // 2, -1)


@cache
def _layers() -> list[np.ndarray]:
    """Each is a matrix, with its bias for a last row."""
    with np.load(WEIGHTS) as file:
        return [file[name].astype("f4") for name in file]


def log_odds(rings: np.ndarray) -> np.ndarray:
    """That each of the even steps round some pieces is a corner."""
    first, *middle, last = _layers()
    values = features(rings) @ first[:-1] + first[-1]
    for reach, layer in zip(REACHES, middle, strict=True):
        near = np.dstack([np.roll(values, by, 1) for by in (reach, 0, -reach)])
        values += np.maximum(near @ layer[:-1] + layer[-1], 0)
    return (values @ last[:-1] + last[-1]).reshape(rings.shape)


def likeliest_corners(rings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each ring, the steps of its four corners, and the log of their probability."""
    odds, rows = log_odds(rings), np.arange(len(rings))[:, None]
    around = (np.arange(STEPS)[:, None] + np.arange(-APART, APART + 1)) % STEPS
    is_peak = odds >= odds[:, around].max(axis=2)
    peaks = np.sort(np.where(is_peak, -odds, np.inf).argsort(axis=1)[:, :CANDIDATES])
    near = 1 / (1 + np.exp(-odds[rows[..., None], around[peaks]].clip(-30)))
    steps = peaks + near @ np.arange(-APART, APART + 1) / near.sum(axis=2)
    fours, chances = steps[:, FOURS], np.log(near.sum(axis=2).clip(max=1))[:, FOURS].sum(axis=2)
    chances[((np.roll(fours, -1, 2) - fours) % STEPS).min(axis=2) < SHORTEST * STEPS] -= 100
    return np.sort(fours[rows[:, 0], chances.argmax(axis=1)] % STEPS), chances.max(axis=1)
