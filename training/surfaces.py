"""What things look like: tables, materials and print. Each is an RGB array of floats."""

import string
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
import skimage.data
from numpy.random import Generator

Array = np.ndarray
Paint = Callable[[int, int], Array]  # from a height and a width to a patch of one material

# scikit-image ships these, and each is CC0 or in the public domain.
PHOTOS = "astronaut coffee chelsea rocket hubble_deep_field immunohistochemistry retina camera"
WEAVES = "grass gravel"


def colour(random: Generator) -> Array:
    return random.uniform(0, 255, 3).astype(np.float32)


def grey(random: Generator, low: float, high: float) -> Array:
    level = random.uniform(low, high)
    return (level + random.normal(0, 1 + level / 40, 3)).clip(0, 255).astype(np.float32)


def wooden(random: Generator) -> Array:
    tint = np.array([1, 0.76, 0.5]) ** random.uniform(0.3, 1.5) * random.normal(1, 0.025, 3)
    return (random.uniform(100, 245) * tint).astype(np.float32)


def table_colour(random: Generator) -> Array:
    kind = random.choice(5, p=[0.24, 0.24, 0.13, 0.14, 0.25])
    if kind < 3:
        return grey(random, *[(0, 55), (195, 262), (55, 195)][kind])
    return wooden(random) if kind == 3 else colour(random)


def noise(random: Generator, height: int, width: int, across: float, down: float = 0) -> Array:
    """Of about unit strength, with blotches so many pixels across and down."""
    cells = int(height / (down or across)) + 2, int(width / across) + 2
    coarse = random.standard_normal(cells, np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def turned(random: Generator, picture: Array, height: int, width: int, zoom: float) -> Array:
    """A part of a picture, from any place and at any turn."""
    angle = random.uniform(0, 2 * np.pi)
    cos, sin = np.cos(angle) / zoom, np.sin(angle) / zoom
    x, y = random.uniform(0, 1, 2) * picture.shape[1::-1]
    matrix = np.array([[cos, -sin, x], [sin, cos, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(picture, matrix, (width, height), None, flags, cv2.BORDER_REFLECT)
    return part.astype(np.float32)


def grain(random: Generator, height: int, width: int, length: float) -> Array:
    """Streaks that run any way."""
    streaks = noise(random, 128, 128, length, 1.5) + noise(random, 128, 128, 3 * length, 7) / 2
    return turned(random, streaks, height, width, random.uniform(0.7, 2))


def table(random: Generator, side: int, base: Array) -> Array:
    """Card, wood, carpet, creased cloth, woven cloth or a cutting mat."""
    kind = random.choice(6, p=[0.54, 0.14, 0.14, 0.11, 0.03, 0.04])
    texture = (
        noise(random, side, side, random.uniform(1, 5))
        * random.exponential(0.012)
        * (random.random() < 0.8)
    )
    if kind == 1:
        texture += grain(random, side, side, random.uniform(8, 80)) * random.uniform(0.02, 0.15)
    elif kind == 2:
        pile = [
            lambda: noise(random, side, side, random.uniform(1, 3.5)),
            lambda: grain(random, side, side, random.uniform(2, 5)),
            lambda: turned(random, _weave(random.integers(2)), side, side, random.uniform(0.4, 1)),
        ][random.integers(3)]()
        texture += pile * random.uniform(0.04, 0.28)
    elif kind == 3:
        folds = abs(turned(random, noise(random, 128, 128, 60, 20), side, side, 2.5))
        ridges = np.exp(-folds * random.uniform(3, 25)) * noise(random, side, side, 60)
        texture += (ridges - np.roll(ridges, 2, axis=0) * random.random()) * random.uniform(
            0.1, 0.4
        )
    elif kind > 3:
        period = random.integers(3, 8) if kind == 4 else random.integers(15, 90)
        lines = np.zeros((4 * period, 4 * period), np.float32)
        lines[::period] = lines[:, ::period] = random.uniform(-0.35, 0.45)
        texture += turned(random, lines, side, side, 1)
    cloth = _pattern(random, side, base) if random.random() < 0.09 else base
    return cloth + (cloth + 12) * texture[..., None]


def _pattern(random: Generator, side: int, base: Array) -> Array:
    """A tablecloth's checks, stripes or dots."""
    period, share = int(random.uniform(3, 8) ** 2), random.uniform(0.15, 0.5)
    y, x = abs(np.indices((period, period), np.float32) + 0.5 - period / 2) * 2 / period
    tiles = (x < share) / 2 + (y < share) / 2, x < share, np.hypot(x, y) < 1.3 * share
    tile = np.float32([*tiles, tiles[0], (x < 0.5) ^ (y < 0.5)][random.integers(5)])
    ink = colour(random) if random.random() < 0.6 else grey(random, 0, 255)
    cover = turned(random, np.tile(tile, (2, 2)), side, side, 1)[..., None]
    return base + cover * random.uniform(0.4, 1) * (ink - base)


def plain(random: Generator, base: Array) -> Paint:
    """Wood, card or plastic, a little different from piece to piece."""
    strength = random.exponential(0.03) * (random.random() < 0.85)
    length, spread = random.choice([1.5, 4, 12, 40]), random.uniform(0, 0.07)

    def paint(height: int, width: int) -> Array:
        texture = strength * grain(random, height, width, length) + random.normal(1, spread)
        return base * texture[..., None]

    return paint


def faint(random: Generator, base: Array) -> Paint:
    """A little lighter or darker than the table, `base`."""
    step = random.uniform(10, 28) * (1 if base.mean() < random.uniform(150, 270) else -1)
    return plain(random, (base + step + random.normal(0, 4, 3)).astype(np.float32))


def painted(random: Generator, base: Array) -> Paint:
    """Each piece in a colour of its own, and now and then in nearly that of the table, `base`."""
    is_wood, pale = random.random() < 0.25, random.uniform(0, 0.6) * (random.random() < 0.3)

    def paint(height: int, width: int) -> Array:
        own = wooden(random) * random.uniform(0.4, 1) if is_wood else colour(random)
        if random.random() < 0.08:
            own = base + random.choice([-1, 1], 3) * random.uniform(8, 30, 3).astype(np.float32)
        return plain(random, own + pale * (255 - own))(height, width)

    return paint


def printed(random: Generator, size: float, base: Array) -> Paint:
    """Parts of one picture, for pieces `size` across. Some keep close to the table's colour."""
    is_photo = random.random() < 0.5
    picture = _photo(random.integers(24)) if is_photo else _artwork(random.integers(160))
    mix = np.eye(3)[random.permutation(3)] + random.normal(0, 0.25, (3, 3)) * random.random()
    mix *= random.uniform(0.6, 1.4) * (random.choice([-1, 1]) if random.random() < 0.3 else 1)
    centre, mood = grey(random, 70, 170), random.random()
    if mood < 0.18:
        centre = base + random.normal(0, 18, 3) + (128 - base) * random.uniform(0.1, 0.5)
        mix *= random.uniform(0.25, 0.8)
    elif mood < 0.32:
        centre, mix = colour(random), mix * random.uniform(0.2, 0.8)
    elif mood < 0.7:  # as it is, and as bold as a child's puzzle
        centre, mix = grey(random, 110, 160), np.eye(3) * random.uniform(0.9, 1.5)
    matrix = np.column_stack([mix, centre - mix @ np.full(3, 115)])
    zoom, floor = max(0.6, size / 50 * np.exp(random.uniform(-0.7, 0.8))), random.uniform(0, 30)

    low, high = np.float32(floor), np.float32(252)
    if random.random() < 0.4:  # its white is the table's white, or its black the table's black
        near = (base + random.normal(0, 7) + random.normal(0, 2, 3)).astype(np.float32)
        low, high = (near if base.max() < 60 else low), (near if base.min() > 170 else high)
        matrix[:, 3] += random.uniform(0, 50) * (base.min() > 170)

    def paint(height: int, width: int) -> Array:
        part = cv2.transform(turned(random, picture, height, width, zoom), matrix)
        return part.clip(low, high)

    return paint


def bold(random: Generator, paint: Paint, size: float, base: Array) -> Paint:
    """With fields and stripes that might pass for a shadow, a seam or the table, `base`."""
    is_inked, other = random.random() < 0.35, printed(random, size, base)

    def patched(height: int, width: int) -> Array:
        top = paint(height, width)
        x, y = np.meshgrid(*(np.arange(n, dtype=np.float32) - n / 2 for n in (width, height)))
        for _ in range(random.poisson(0.6 + height * width / (2.2 * size) ** 2)):
            angle, kind = random.uniform(0, 2 * np.pi), random.random()
            cos, sin = float(np.cos(angle)), float(np.sin(angle))
            far = float(random.uniform(0, 0.5) * min(height, width))
            depth = x * cos + y * sin - far
            if kind < 0.25 or (kind > 0.5 and max(height, width) > 3 * size):
                depth = size * random.uniform(0.01, 0.12) - abs(depth)
            elif kind < 0.5:
                depth = size * random.uniform(0.1, 0.4) - np.hypot(depth, x * sin - y * cos)
            waves = noise(random, height, width, size * random.uniform(0.15, 1))
            depth += waves * size * random.exponential(0.04) * (random.random() < 0.7)
            inks = (
                grey(random, 0, 45),
                grey(random, 205, 255),
                base + random.normal(0, 7) + random.normal(0, 4, 3),
                base * random.uniform(0.15, 0.8) + random.normal(0, 4, 3),
                colour(random),
            )
            ink = plain(random, inks[random.integers(len(inks))].astype(np.float32))
            ink = other if random.random() < 0.2 else ink
            cover = (depth / (1 + random.exponential(0.7)) + 0.5).clip(0, 1)
            top += cover[..., None] * (ink(height, width) - top)
            top *= 1 - 0.85 * is_inked * (random.uniform(0.6, 1.8) - abs(depth[..., None])).clip(
                0, 1
            )
        return top

    return patched


def write(random: Generator, picture: Array, place: Array, height: float, ink: Array) -> None:
    text = "".join(random.choice(list(string.ascii_letters + string.digits), random.integers(1, 6)))
    weight = int(1 + height * random.uniform(0, 0.14))
    corner, font = place.astype(int).tolist(), int(random.integers(5))
    stencil = np.zeros(picture.shape[:2], np.uint8)
    cv2.putText(stencil, text, corner, font, height / 22, 255, weight, cv2.LINE_AA)
    where = stencil > 0
    picture[where] += (stencil[where, None] / 255 * (ink - picture[where])).astype(picture.dtype)


@cache
def _weave(number: int) -> Array:
    picture = getattr(skimage.data, WEAVES.split()[number])().astype(np.float32)
    picture = cv2.resize(picture, None, None, 0.4, 0.4, cv2.INTER_AREA)
    return (picture - picture.mean()) / picture.std()


@cache
def _photo(number: int) -> Array:
    picture = getattr(skimage.data, PHOTOS.split()[number // 3])()
    picture = np.dstack([picture] * 3) if picture.ndim == 2 else picture
    zoom = (130, 260, 450)[number % 3] / len(picture)
    return cv2.resize(picture, None, None, zoom, zoom, cv2.INTER_AREA)


@cache
def _artwork(seed: int) -> Array:
    """Blots, strokes and letters on top of each other: from a cartoon to a busy painting."""
    random, side = np.random.default_rng(seed), 512
    palette = [colour(random) for _ in range(random.integers(3, 14))]
    palette += [grey(random, 0, 40), grey(random, 220, 255)] * random.integers(1, 4)
    picture = cv2.resize(random.choice(palette, (5, 5)), (side, side)).astype(np.uint8)
    is_inked, smallest = random.random() < 0.4, random.uniform(3, 25)
    for radius in np.sort(smallest * (1 + random.pareto(1.3, int(15_000 / smallest**1.6))))[::-1]:
        ink = (random.choice(palette) + random.normal(0, 12, 3)).tolist()
        points = random.uniform(0, side, 2) + random.normal(0, min(radius, 90), (5, 2))
        if random.random() < 0.7:
            for _ in range(3):  # Chaikin's rounding
                after = np.roll(points, -1, axis=0)
                points = np.stack([3 * points + after, points + 3 * after], 1).reshape(-1, 2) / 4
        ring = [points.astype(np.int32)]
        if random.random() < 0.2:
            cv2.polylines(picture, ring, False, ink, int(random.integers(1, 8)))
        else:
            cv2.fillPoly(picture, ring, ink)
            cv2.polylines(picture, ring * is_inked, True, (25, 20, 20), 2)
    shaded = picture * (1 + random.uniform(0, 0.2) * noise(random, side, side, 25))[..., None]
    for _ in range(random.integers(8)):
        write(random, shaded, random.uniform(0, side, 2), 35, random.choice(palette))
    shaded += (random.exponential(8) * noise(random, side, side, 3))[..., None]
    shaded = cv2.GaussianBlur(shaded, (0, 0), 0.3 + random.exponential(1))
    return cv2.resize(shaded.clip(0, 255).astype(np.uint8), None, None, 0.5, 0.5, cv2.INTER_AREA)
