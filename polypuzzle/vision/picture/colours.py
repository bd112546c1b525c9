"""Colour as shade and glare leave it, for whole pictures and for single RGB values."""

import cv2
import numpy as np

from polypuzzle.vision.rings import Array

DARK = 70  # levels; anything darker shows no colour of the lamp, no darker side and no glare
SAME_TINT = 0.16  # the most that one material's chromaticity varies, with scorching and glare
SAME_LIGHT = 2.2  # the ratio by which shade may change its brightness
WHITE = 110, 0.25  # paper in poor light: its least level, and its channels' spread as a share
BLACK_LEVEL = 40  # added before ratios are taken, as those of dark colours are all noise
LIFT = 0.85, 35  # a gain and an offset that do the same to a picture, and keep it within a byte


def chroma(pixels: Array) -> Array:
    """Each channel less the mean of the three, about 128."""
    return cv2.transform(pixels, np.column_stack([np.eye(3) - 1 / 3, np.full(3, 128)]))


def chromaticity(pixels: Array) -> Array:
    """Each channel over the mean of the three, damped in the dark, where it is all noise."""
    lifted = cv2.transform(pixels, np.column_stack([np.eye(3) * LIFT[0], np.full(3, LIFT[1])]))
    return cv2.divide(lifted, cv2.transform(lifted, np.full((3, 3), 1 / 3)), scale=128)


def largest_channel(pixels: Array) -> Array:
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


def is_white(colour: Array) -> bool:
    return bool(colour.min() > WHITE[0] and np.ptp(colour) < WHITE[1] * colour.max())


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
