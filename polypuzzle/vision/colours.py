"""Colour as shade and glare leave it."""

import cv2
import numpy as np

from polypuzzle.vision.rings import Array

SAME_TINT = 0.16  # the most that one material's chromaticity varies, with scorching and glare
SAME_LIGHT = 2.2  # the ratio by which shade may change its brightness
WHITE = 110, 0.25  # paper in poor light: its least level, and its channels' spread as a share
BLACK_LEVEL = 40  # added before ratios are taken, as those of dark colours are all noise


def is_white(colour: Array) -> bool:
    return bool(colour.min() > WHITE[0] and np.ptp(colour) < WHITE[1] * colour.max())


def difference(first: Array, second: Array) -> Array:
    """Of two pictures, in the channel where it is largest at each pixel."""
    return np.maximum.reduce(cv2.split(cv2.absdiff(first, second)))


def alike(first: Array, second: Array) -> Array:
    """Whether colours could be one material in different light. Arrays of them broadcast."""
    tint, light = _apart(first, second)
    return (tint < SAME_TINT) & (light < SAME_LIGHT)


def same_material(first: Array, second: Array) -> Array:
    """The same, but stricter, for flat things that lie side by side."""
    tint, light = _apart(first, second)
    return (tint < SAME_TINT / 2) & (light < SAME_LIGHT**0.5)


def _apart(first: Array, second: Array) -> tuple[Array, Array]:
    """The difference in chromaticity, and the ratio of brightness."""
    first, second = first + BLACK_LEVEL, second + BLACK_LEVEL
    light, other = first.mean(axis=-1), second.mean(axis=-1)
    tint = abs(first / light[..., None] - second / other[..., None]).max(axis=-1)
    return tint, np.maximum(light / other, other / light)
