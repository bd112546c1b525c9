"""Colours from a picture, round and within its pieces. Points are complex numbers."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from polypuzzle.images import read_page
from polypuzzle.model import Picture

DETAIL = 200  # pixels across a usual piece: a finer picture is shrunk to this
SPOTS = 24  # each way, at which a face is looked at


class Shrunk(NamedTuple):
    """A picture's pixels, its pieces as polygons in those, and the size of a usual one."""

    pixels: np.ndarray
    pieces: np.ndarray
    size: float


def shrunk_picture(picture: Picture) -> Shrunk:
    seen = [shapely.polygons(ring) for ring in picture.pieces.values()]
    size = math.sqrt(np.median(shapely.area(seen)))
    longest = math.ceil(max(picture.size) * DETAIL / size)
    pixels = read_page(picture.path, picture.page, longest).pixels
    scale = np.divide(pixels.shape[1::-1], picture.size)
    return Shrunk(pixels, shapely.transform(seen, lambda xy: xy * scale - 0.5), size * scale[0])


def even_steps(
    seen: shapely.Polygon, flat: shapely.Polygon, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where a picture shows even steps round an outline, and the way inward at each."""
    pixels, corners = (shapely.get_coordinates(each.exterior) @ (1, 1j) for each in (seen, flat))
    lengths = np.append(0, np.abs(np.diff(corners)).cumsum())
    points = np.interp(np.arange(count) / count, lengths / lengths[-1], pixels)
    return points, 1j * np.exp(1j * np.angle(np.roll(points, -1) - np.roll(points, 1)))


def sampled(pixels: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = (np.atleast_2d(part).astype(np.float32) for part in (points.real, points.imag))
    colours = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours.reshape(*points.shape, 3).astype(np.float32)


def spots(pixels: np.ndarray, face: shapely.Geometry) -> np.ndarray:
    """Colours from all over a part of a picture."""
    low, high = np.nan_to_num(face.bounds).reshape(2, 2)
    x, y = np.meshgrid(*np.linspace(low, high, SPOTS).T)
    return sampled(pixels, x + 1j * y)[shapely.contains_xy(face, x, y)]
