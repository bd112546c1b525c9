"""A table that things are laid on, with the answer kept beside the picture."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from training import surfaces
from training.surfaces import Array, Paint, noise

SIDE = 192  # pixels
FINE = 4  # samples a pixel, each way
CLUTTER = -1  # in `Canvas.owner`
MARGIN = 96  # pixels beyond the picture, in which things may lie too


@dataclass(frozen=True)
class Relief:
    """How thick things look in one picture. Lengths are in pixels."""

    side: Array  # the colour of a cut edge
    thickness: float
    axis: Array  # where the camera stands; the sides that face it show
    shadow: Array  # how far, and which way, it falls
    softness: float
    darkness: float
    bevel: float  # by how much a face's rim is lighter or darker
    glint: Array  # the same, for the rim that faces each way
    gleam: Array  # how much white the rim that faces the lamp throws back
    crevice: float  # how dark the table is right beside a thing, where little light gets in
    border: tuple[tuple[float, Array], ...] = ()  # bands on straight edges: depths and colours

    @classmethod
    def drawn(cls, random: Generator, size: float) -> "Relief":
        is_thick, is_shaded, is_bevelled = random.random(3) < (0.6, 0.78, 0.65)
        side = [surfaces.wooden(random) * 0.22, surfaces.wooden(random) * 0.7]
        side.append(surfaces.grey(random, 20, 200))
        return cls(
            side[random.choice(3, p=[0.5, 0.3, 0.2])],
            is_thick * size * min(0.16, random.exponential(0.045)),
            random.normal(SIDE / 2, SIDE, 2),
            random.normal(0, size * random.uniform(0.005, 0.05), 2),
            0.4 + size * random.exponential(0.025),
            is_shaded * random.uniform(0.1, 0.85),
            is_bevelled * random.normal(-0.08, 0.22),
            is_bevelled * random.normal(0, 35, 2),
            is_bevelled * random.normal(0, 0.7, 2) * (random.random() < 0.5),
            is_shaded * random.uniform(0, 0.6) * (random.random() < 0.6),
        )


def cover(shape: shapely.Geometry, corner: Array, height: int, width: int) -> Array:
    """The share of each pixel that a shape covers, in a window with this top left corner."""
    fine = np.zeros((height * FINE, width * FINE), np.uint8)
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shape)))
    points = [(((ring - corner) * FINE - 0.5) * 16).astype(np.int32) for ring in rings]
    cv2.fillPoly(fine, points, 255, shift=4)
    return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)


def shifted(values: Array, by: Array) -> Array:
    matrix = np.column_stack([np.eye(2), by])
    return cv2.warpAffine(values, matrix, values.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


class Canvas:
    """`owner` has a number for each piece, 0 for the table, and `CLUTTER`."""

    def __init__(self, random: Generator) -> None:
        self.random = random
        self.colour = surfaces.table_colour(random)
        self.pixels = surfaces.table(random, SIDE, self.colour)
        self.face = np.zeros((SIDE, SIDE), np.float32)
        self.owner = np.zeros((SIDE, SIDE), np.int16)
        self.seams = np.zeros((SIDE, SIDE), np.uint8)  # how dark they are, within one piece
        self.desk = np.zeros((SIDE, SIDE), np.float32)  # where another surface shows
        self.taken = np.zeros((SIDE + 2 * MARGIN,) * 2, np.uint8)

    def blend(self, shape: shapely.Geometry, paint: Array) -> Array:
        """Something flat, which is a part of the table. Returns where it lies."""
        covered = cover(shape, np.zeros(2), SIDE, SIDE)
        self.pixels += covered[..., None] * (paint - self.pixels)
        return covered

    def take(self, shape: shapely.Geometry) -> None:
        rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shape)))
        cv2.fillPoly(self.taken, [(ring + MARGIN).astype(np.int32) for ring in rings], 1)

    def place(self, shape: shapely.Polygon, gap: float | None) -> shapely.Polygon | None:
        """At a free spot, if one is found. With a `gap`, it is slid up to a neighbour."""
        ring = shapely.get_coordinates(shape.exterior.segmentize(2))
        points = np.vstack([ring, 0.6 * ring[::3], 0.2 * ring[::9]]) + MARGIN

        def hits(spots: Array) -> Array:
            x, y = (points + spots[:, None]).astype(int).clip(0, len(self.taken) - 1).T
            return self.taken[y, x].any(axis=0)

        spots = self.random.uniform(-0.03 * SIDE, 1.03 * SIDE, (24, 2))
        if not len(spots := spots[~hits(spots)]):
            return None
        spot = spots[0]
        if gap is not None:
            way = SIDE / 2 + self.random.normal(0, SIDE / 6, 2) - spot
            way /= np.hypot(*way)
            steps = hits(spot + np.arange(60)[:, None] * way).argmax()
            spot = spot + max(0, steps - gap) * way
        self.take(laid := affinity.translate(shape, *spot))
        return laid

    def lay(self, things: list[tuple[shapely.Polygon, Paint, bool]], relief: Relief) -> None:
        """Each thing has an outline and a paint, and is a piece or else clutter."""
        faces, solid = [], np.zeros_like(self.face)
        for shape, paint, is_piece in things:
            if shape.is_empty:
                continue
            low, high = np.reshape(shape.bounds, (2, 2))
            margin = relief.thickness + 3
            low, high = (at.clip(0, SIDE).astype(int) for at in (low - margin, high + margin))
            if (high - low).min() < 2:
                continue
            window = np.s_[low[1] : high[1], low[0] : high[0]]
            face = body = cover(shape, low, *(high - low)[::-1])
            lean = (relief.axis - (low + high) / 2) / SIDE
            lean *= relief.thickness / max(1, np.hypot(*lean))
            for share in np.linspace(1, 0, int(np.hypot(*lean) + 0.9), endpoint=False):
                body = np.maximum(body, shifted(face, share * lean))
            solid[window] = np.maximum(solid[window], body)
            top = _bordered(paint(*face.shape), shape, low, relief)
            faces.append((window, face, body, _bevelled(top, face, relief), is_piece))
        shadow = shifted(solid, relief.shadow)
        if self.random.random() < 0.3:  # a second lamp
            other = self.random.normal(0, np.hypot(*relief.shadow), 2)
            shadow += self.random.uniform(0.2, 0.5) * (shifted(solid, other) - shadow)
        shadow = cv2.GaussianBlur(shadow, (0, 0), relief.softness)
        crevice = cv2.GaussianBlur(solid, (0, 0), self.random.uniform(0.6, 2.5))
        self.pixels *= ((1 - relief.darkness * shadow) * (1 - relief.crevice * crevice))[..., None]
        for window, face, body, *_ in faces if relief.thickness else []:
            side = np.minimum(1, (body - face) / (1.001 - face))
            self.pixels[window] += side[..., None] * (relief.side - self.pixels[window])
        for window, face, _, top, is_piece in faces:
            self.pixels[window] += face[..., None] * (top - self.pixels[window])
            self.face[window] += face * (is_piece - self.face[window])
            self.owner[window][face > 0.5] = self.owner.max() + 1 if is_piece else CLUTTER

    def photograph(self) -> Array:
        """As 8 bits, under a lamp and through a camera. Some pictures are a computer's own."""
        random = self.random
        pixels = self.pixels * (1 - self.seams * self.face / 255)[..., None]
        if random.random() < 0.8:
            light = 1 + random.exponential(0.07) * noise(random, SIDE, SIDE, 200)
            if random.random() < 0.2:  # a hand's shadow
                edge = noise(random, SIDE, SIDE, 120) * random.uniform(2, 30)
                light *= 1 - random.uniform(0.05, 0.25) * (1 + np.tanh(edge))
            cast = random.normal(1, 0.04, 3) * random.choice([1, 1, 1, random.uniform(0.4, 1.2)])
            pixels = pixels * light[..., None] * cast.astype(np.float32)
        if random.random() < 0.2:  # glare
            (x, y), (rows, columns) = random.uniform(0, SIDE, 2), np.ogrid[:SIDE, :SIDE]
            spot = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / random.uniform(8, 80) ** 2)
            spot *= random.uniform(0.15, 0.8) * (1 + 0.15 * noise(random, SIDE, SIDE, 1.5))
            pixels = pixels + spot[..., None].astype(np.float32) * (255 - pixels)
        pixels = cv2.GaussianBlur(np.float32(pixels), (0, 0), 0.25 + random.exponential(0.22))
        if random.random() < 0.3:
            pixels += random.uniform(0, 1) * (pixels - cv2.GaussianBlur(pixels, (0, 0), 1.2))
        pixels += random.exponential(1.3) * random.standard_normal(pixels.shape, np.float32)
        photo = pixels.clip(0, 255).astype(np.uint8)
        if random.random() < 0.3:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(60, 98))]
            photo = cv2.imdecode(cv2.imencode(".jpg", photo, quality)[1], cv2.IMREAD_COLOR)
        return photo


def _bordered(top: Array, shape: shapely.Polygon, corner: Array, relief: Relief) -> Array:
    ring = (shapely.get_coordinates(shape.exterior) - corner - 0.5) @ (1, 1j)
    runs = np.diff(ring)
    for index in np.flatnonzero(abs(runs) > 0.6 * shape.area**0.5) if relief.border else ():
        spots = np.arange(top.shape[1]) + 1j * np.arange(len(top))[:, None]
        depth = abs(((spots - ring[index]) / runs[index]).imag * abs(runs[index]))
        for width, colour in relief.border:
            top += (width - depth).clip(0, 1)[..., None] * (colour - top)
    return top


def _bevelled(top: Array, face: Array, relief: Relief) -> Array:
    if not relief.bevel:
        return top
    soft = cv2.GaussianBlur(face, (0, 0), 0.9)
    down, across = np.gradient(soft)
    glint = np.float32(
        relief.glint[0] * across + relief.glint[1] * down + 60 * relief.bevel * (1 - soft)
    )
    top = top * (1 + 2 * relief.bevel * (1 - soft))[..., None] + 2 * glint[..., None]
    slope = np.hypot(across, down) + 1e-6
    facing = (relief.gleam[0] * across + relief.gleam[1] * down) / slope
    gleam = 2.5 * slope * facing.clip(0) ** 9 / (np.hypot(*relief.gleam) + 1e-3) ** 8
    return top + np.float32(gleam.clip(max=1))[..., None] * (255 - top)
