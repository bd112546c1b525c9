"""Whole pictures to learn from, with their answers. A new kind of picture is a new scene here."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from polypuzzle.vision.segment.network import PICTURED_SIZE
from training import shapes, surfaces
from training.canvas import CLUTTER, MARGIN, SIDE, Canvas, Relief
from training.surfaces import Array, Paint

Thing = tuple[shapely.Polygon, Paint, bool]
WORLD = shapely.box(-MARGIN, -MARGIN, SIDE + MARGIN, SIDE + MARGIN)


class Example(NamedTuple):
    """`answer` has the maps of `network.Maps`, and then how much each pixel counts, in bytes."""

    pixels: Array
    table: Array
    answer: Array


def anything(canvas: Canvas) -> None:
    scenes = _spread, _close_up, _pushed_together, _bare
    scenes[canvas.random.choice(len(scenes), p=[0.78, 0.1, 0.07, 0.05])](canvas)


def pictured(canvas: Canvas) -> None:
    """Jigsaws, and other pieces in print, at about the size at which they are looked at."""
    random = canvas.random
    size = PICTURED_SIZE * random.lognormal(-0.05, 0.2)
    if random.random() < 0.02:
        _bare(canvas)
    elif random.random() < 0.78:
        _scatter(canvas, "jigsaw", _material(canvas, "jigsaw", size), size, 0.8)
    else:
        family = str(random.choice(["polygon", "torn", "block"], p=[0.7, 0.15, 0.15]))
        _scatter(canvas, family, _print(canvas, size), size, 0.9)


def draw(random: Generator, scene: Callable[[Canvas], None]) -> Example:
    scene(canvas := Canvas(random))
    pixels = canvas.photograph()
    bare = pixels[(canvas.owner == 0) & (canvas.desk < 0.5)][::7]
    table = np.median(bare, axis=0) if len(bare) > SIDE / 4 else canvas.colour
    # In a whole photo, the light on the table differs from place to place.
    table = table * random.normal(1, 0.12 * random.random()) + random.normal(0, 1.5, 3)
    return Example(pixels, table.clip(0, 255), _answer(canvas))


def _answer(canvas: Canvas) -> Array:
    owner, near, wide = canvas.owner.clip(0), np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)
    lowest = cv2.erode(np.where(owner > 0, owner, owner.max() + 1).astype(np.int16), wide)
    contact = cv2.dilate(owner, wide) > lowest
    core = (owner > 0) & (cv2.erode(owner, near) == owner) & ~contact
    rim = cv2.dilate(owner, wide) != cv2.erode(owner, wide)
    weight = 4 + 4 * rim + 8 * cv2.dilate(contact.view(np.uint8), near)
    weight = np.where((canvas.desk > 0.5) & (canvas.owner == 0), 1, weight)  # it may be a frame
    maps = 255 * canvas.face, 255 * core, 255 * (canvas.owner == CLUTTER), weight
    return np.dstack(maps).round().astype(np.uint8)


def _posed(random: Generator, shape: shapely.Geometry, size: float) -> shapely.Geometry:
    return affinity.affine_transform(shape, [*_turn(random, size).ravel(), 0, 0])


def _turn(random: Generator, size: float) -> Array:
    """Often nearly square to the picture, as tidy people lay things."""
    is_tidy = random.random() < 0.4
    angle = (
        np.pi / 2 * (random.integers(4) + (random.normal(0, 0.03) if is_tidy else random.random()))
    )
    return size * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _material(canvas: Canvas, family: str, size: float) -> Paint:
    random, kind = canvas.random, canvas.random.random()
    if kind < (0.86 if family in ("jigsaw", "torn") else 0.25):
        return _print(canvas, size)
    if family != "jigsaw" and kind > 0.8:
        return surfaces.painted(random, canvas.colour)
    return _marked(random, _one_colour(canvas), size)


def _print(canvas: Canvas, size: float) -> Paint:
    random = canvas.random
    paint = surfaces.printed(random, size * random.choice([1, 1, 2.5]), canvas.colour)
    return surfaces.bold(random, paint, size, canvas.colour) if random.random() < 0.77 else paint


def _one_colour(canvas: Canvas) -> Paint:
    random, base = canvas.random, canvas.colour
    while abs(base - canvas.colour).max() < 22:
        base = surfaces.wooden(random) if random.random() < 0.5 else surfaces.table_colour(random)
    return surfaces.plain(random, base)


def _marked(random: Generator, paint: Paint, size: float) -> Paint:
    """With pencilled numbers, or tape, on some puzzles."""
    kind = random.random()

    def marked(height: int, width: int) -> Array:
        top = paint(height, width)
        for _ in range(1 + height * width // (2500 if kind < 0.1 else 900)):
            spot = random.uniform(0.1, 0.8, 2) * (width, height)
            if kind < 0.1:
                surfaces.write(random, top, spot, min(size / 5, 14), surfaces.grey(random, 30, 110))
            elif min(height, width) > SIDE / 2:
                tape = cv2.boxPoints((tuple(spot), random.uniform(5, 26, 2), 180 * random.random()))
                cv2.fillPoly(top, [tape.astype(np.int32)], (235, 235, 230))
        return top

    return marked if kind < 0.25 else paint


def _spread(canvas: Canvas) -> None:
    random = canvas.random
    family = str(random.choice(list(shapes.FAMILIES), p=list(shapes.FAMILIES.values())))
    size = random.uniform(12, 26) if random.random() < 0.14 else 26 * 2.9 ** random.random()
    _scatter(canvas, family, _material(canvas, family, size), size, 0.2, 0.35)


def _scatter(
    canvas: Canvas, family: str, paint: Paint, size: float, fullness: float, plywood: float = 0.1
) -> None:
    """Loose pieces, perhaps on a mat, and perhaps with their frame or a part that is assembled."""
    random = canvas.random
    if random.random() < (0.4 if size < 26 else 0.15):
        _mat(canvas, size)
    things = []
    if random.random() < (0.03 if family == "jigsaw" else 0.45):
        own = paint if random.random() < 0.6 else _one_colour(canvas)
        things.append((_frame(random, size), own, True))
    elif family == "jigsaw" and random.random() < 0.12:
        things.append(_part(canvas, paint, size))
    for shape, *_ in things:
        canvas.take(shape)
    things += _clutter(canvas, size, random.poisson(1.5) * (random.random() < 0.25))
    crowding, spread = random.choice([0, 0.3, 0.9]), 0.05 if family == "jigsaw" else 0.45
    count = 1 + int((SIDE / size * random.uniform(fullness, 0.95)) ** 2)
    for _ in range(min(2 if random.random() < 0.1 else 40, count)):
        shape = _posed(
            random,
            shapes.loose(random, family),
            max(8, size * random.lognormal(-spread / 2, spread)),
        )
        if family == "polygon" and size > 40 and random.random() < 0.1:
            shape = _posed(random, shapes.loose(random, family), random.uniform(7, 14))
        gap = random.choice([0.3, 1, 1.5, 3]) if random.random() < crowding else None
        if laid := canvas.place(shape, gap):
            is_odd = family != "jigsaw" and random.random() < 0.06
            things.append((laid, surfaces.faint(random, canvas.colour) if is_odd else paint, True))
    _litter(canvas)
    relief = Relief.drawn(random, size)
    if family in ("polygon", "block") and random.random() < plywood:  # with burnt sides
        burnt = surfaces.wooden(random) * random.uniform(0.03, 0.3)
        relief = replace(relief, side=burnt, thickness=min(10, size * random.uniform(0.04, 0.24)))
    if family == "jigsaw":
        board = surfaces.grey(random, 50, 190) * random.normal(1, 0.12, 3).astype(np.float32)
        side = board if random.random() < 0.4 else relief.side
        border = _border(canvas, size) if random.random() < 0.35 else ()
        relief = replace(relief, side=side, thickness=0.8 * relief.thickness, border=border)
    canvas.lay(things, relief)


def _border(canvas: Canvas, size: float) -> tuple[tuple[float, Array], ...]:
    """A picture's margin, which is often as pale as the table, and a line within it."""
    random = canvas.random
    margins = canvas.colour + random.normal(0, 6), surfaces.grey(random, 210, 255)
    margin = (*margins, surfaces.wooden(random), surfaces.colour(random))[random.integers(4)]
    line = surfaces.colour(random) * random.random()
    width, more = size * random.uniform(0.04, 0.2), random.exponential(2) * random.integers(2)
    return (width + more, line), (width, margin)


def _close_up(canvas: Canvas) -> None:
    random = canvas.random
    family, size = (
        str(random.choice(["jigsaw", "jigsaw", *shapes.FAMILIES])),
        random.uniform(55, 120),
    )
    shape = _posed(random, shapes.loose(random, family), size)
    shape = affinity.translate(shape, *random.normal(SIDE / 2, 10, 2))
    _litter(canvas)
    canvas.lay([(shape, _material(canvas, family, size), True)], Relief.drawn(random, 0.6 * size))


def _mat(canvas: Canvas, size: float) -> None:
    """The table becomes a mat or a sheet, and another surface shows beyond it."""
    random = canvas.random
    sides = random.uniform(0.7, 1.4, 2) * max(0.8 * SIDE, 6 * size)
    mat = _posed(random, shapely.box(*-sides / 2, *sides / 2), 1)
    mat = affinity.translate(
        mat, *SIDE / 2 + random.uniform(-0.5, 0.5, 2) * (min(sides) - SIDE / 2)
    )
    desk = surfaces.table(random, SIDE, surfaces.table_colour(random))
    canvas.desk = canvas.blend(WORLD - mat, desk)
    canvas.take(WORLD - mat.buffer(-2))


def _frame(random: Generator, size: float) -> shapely.Polygon:
    pieces = shapes.assembled(random, str(random.choice(["cuts", "voronoi", "blocks"])))
    width = max(70, size * random.uniform(1.5, 5))
    opening = shapely.box(-0.5, -0.5, 0.5, 0.5)
    for piece in pieces[: random.integers(3)]:
        opening -= piece.buffer(1e-3, join_style="mitre")
    outer = shapely.box(*np.repeat([-1, 1], 2) * (0.5 + random.uniform(0.05, 0.24)))
    frame = _posed(random, shapes.largest(outer - opening), width)
    return affinity.translate(frame, *SIDE / 2 + random.uniform(-0.5, 0.5, 2) * width)


def _part(canvas: Canvas, paint: Paint, size: float) -> Thing:
    """Jigsaw pieces that are put together. For all their seams, they are one piece."""
    random = canvas.random
    pieces = shapes.assembled(random, "jigsaw")
    reach = abs(shapely.get_coordinates(shapely.centroid(pieces))).max(axis=1)
    is_in = reach > 0.33 if random.random() < 0.3 else random.random(len(pieces)) < 0.8
    matrix = [*_turn(random, size * len(pieces) ** 0.5).ravel(), *random.uniform(0, SIDE, 2)]
    laid = [affinity.affine_transform(piece, matrix) for piece in np.compress(is_in, pieces)]
    whole = shapes.largest(shapely.union_all(shapely.buffer(laid, 0.3, 1)))
    rings = [(16 * shapely.get_coordinates(piece)).astype(np.int32) for piece in laid]
    cv2.polylines(canvas.seams, rings, True, int(random.uniform(0, 110)), 1, cv2.LINE_AA, 4)
    return whole, paint, True


def _pushed_together(canvas: Canvas) -> None:
    """Plain pieces that lie edge to edge, with a seam between them or each in its own colour."""
    random = canvas.random
    style = str(random.choice(["cuts", "crossing", "voronoi", "blocks"]))
    pieces = shapes.assembled(random, style)
    width = random.uniform(45, 85) * len(pieces) ** 0.5
    matrix = [*_turn(random, width).ravel(), *random.normal(SIDE / 2, SIDE / 8, 2)]
    stays = random.random(len(pieces)) < random.uniform(0.2, 0.7)
    pieces = [affinity.affine_transform(piece, matrix) for piece in np.compress(stays, pieces)]
    is_painted, seam = random.random() < 0.5, random.uniform(0.2, 0.9)
    paint = surfaces.painted(random, canvas.colour) if is_painted else _one_colour(canvas)
    if is_painted and random.random() < 0.6:
        seam = -0.1
    elif pieces and random.random() < 0.6:
        whole = shapely.union_all(shapely.buffer(pieces, 0.05)).buffer(-seam - 0.3)
        canvas.blend(whole, surfaces.wooden(random) * random.uniform(0, 0.35))
    faces = map(shapes.largest, shapely.buffer(pieces, -seam, join_style="mitre"))
    canvas.lay([(face, paint, True) for face in faces], Relief.drawn(random, 30))


def _bare(canvas: Canvas) -> None:
    """A table with no piece on it, in light that is far from even."""
    random = canvas.random
    _litter(canvas, 0.3)
    canvas.lay(_clutter(canvas, 50, random.integers(4)), Relief.drawn(random, 50))
    light = surfaces.noise(random, SIDE, SIDE, 250)[..., None] * random.uniform(0, 0.25)
    canvas.pixels += light * (canvas.pixels if random.random() < 0.6 else 255 - canvas.pixels)


def _litter(canvas: Canvas, chance: float = 0.15) -> None:
    """Writing, dust and hairs, which are not even clutter."""
    random = canvas.random
    ink = np.full(3, random.uniform(0, 90) + 160 * (canvas.colour.mean() < 100))
    for _ in range(random.integers(1, 4) * (random.random() < chance)):
        surfaces.write(
            random, canvas.pixels, random.uniform(0, SIDE, 2), random.uniform(6, 26), ink
        )
    for _ in range(random.integers(20) * (random.random() < chance)):
        path = random.uniform(0, SIDE, 2) + random.normal(0, random.exponential(2), (3, 2))
        cv2.polylines(canvas.pixels, [path.astype(np.int32)], False, ink.tolist())


def _clutter(canvas: Canvas, size: float, count: int) -> list[Thing]:
    """Coins, printed markers and pens."""
    random, things = canvas.random, []

    def coin(height: int, width: int) -> Array:
        metal = (
            surfaces.grey(random, 110, 220) if random.random() < 0.5 else surfaces.wooden(random)
        )
        rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        rings = np.sin(np.hypot(rows, columns) * random.uniform(5, 14)) * random.uniform(0.03, 0.2)
        stamp = surfaces.noise(random, height, width, 3) * random.uniform(0.03, 0.2)
        return metal * (1 + rings + stamp + 0.15 * rows)[..., None].astype(np.float32)

    def marker(height: int, width: int) -> Array:
        cells = np.pad(random.random((random.integers(3, 9),) * 2) < 0.5, 1)
        cells = np.pad(cells, random.integers(1, 3), constant_values=True).repeat(8, 0).repeat(8, 1)
        levels = np.where(cells, random.uniform(190, 255), random.uniform(10, 90)).astype(
            np.float32
        )
        return np.dstack([cv2.resize(levels, (width, height), interpolation=cv2.INTER_AREA)] * 3)

    for _ in range(count):
        kind, width = random.choice(3, p=[0.5, 0.4, 0.1]), size * random.uniform(0.2, 0.5)
        if kind == 0:
            shape, paint = shapely.Point(0, 0).buffer(width), coin
        elif kind == 1:
            square = shapely.box(-width, -width, width, width)
            shape, paint = affinity.rotate(square, random.normal(0, 4)), marker
        else:
            pen = shapely.LineString([(-2, 0), (2, 0)]).buffer(random.uniform(0.08, 0.25))
            shape, paint = _posed(random, pen, size), surfaces.printed(random, 200, canvas.colour)
        if laid := canvas.place(shape, None):
            things.append((laid, paint, False))
    return things
