"""The print just inside the outlines of pieces, which goes on across a true seam."""

from dataclasses import replace

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from polypuzzle.files import Warn
from polypuzzle.model import Picture, Puzzle
from polypuzzle.prints import shows_print
from polypuzzle.vision.advice import advice_on
from polypuzzle.vision.sampling import Shrunk, even_steps, sampled, shrunk_picture, spots
from polypuzzle.vision.sides import find_sides

PRINTED = 0.2  # the share of the pieces that must show a print all over
STEPS = 80  # along an outline, for each length of a usual piece's size
DEPTHS = np.linspace(0, 0.09, 19)  # of a piece's size, at which colours are compared, past
SHALLOWEST = 1.5  # so many pixels; nearer the edge, the background is mixed in
RIM = 11  # of those depths, within which the print begins: the changes past them are its own
SETTLED = 1.5  # times its own change of colour with depth, which a bevel has more of
LEAST_CHANGE = 1.5  # levels from one depth to the next, which does not count
INNER = 2.0  # bevels from the edge print to the inner: as far as to the other side of a seam
BLUR = 0.8  # steps over which colours are averaged along the edge
MOST_SHADE = 60  # levels: a greater change from the top to the edge is the print's own
THIN = 0.8  # of its area over its perimeter: the depth in a piece that is too thin for another
MIDDLE = 0.3  # of a piece's half width: its middle lies so far in
BLANK, GRAIN = (24, 6), 8  # the levels that a blank face spans: in spots, and in means of so many


def with_prints(puzzle: Puzzle, warn: Warn | None = None) -> Puzzle:
    """The puzzle with the print of each piece that a picture shows, if its pieces bear one.

    While their pixels are at hand, `warn` is told of photos that cannot work.
    """
    prints: dict[str, tuple[bytes, ...]] = {}
    for picture in (each for each in puzzle.pictures if each.pieces):
        prints |= _prints_in(picture, shrunk := shrunk_picture(picture), puzzle)
        if warn and puzzle.unit == "px":
            for line in advice_on(picture, shrunk):
                warn(line)
    # Scorching shows only at the rim, and a number or a label only in the middle.
    shown = [all(part and shows_print(part) for part in each[1:]) for each in prints.values()]
    if sum(shown) <= PRINTED * len(shown):
        return puzzle
    pieces = (
        replace(piece, edge_print=seen[0], inner_print=seen[1])
        if (seen := prints.get(piece.id))
        else piece
        for piece in puzzle.pieces
    )
    return replace(puzzle, pieces=tuple(pieces))


def _prints_in(picture: Picture, shrunk: Shrunk, puzzle: Puzzle) -> dict[str, tuple[bytes, ...]]:
    """The edge print, the inner print, and colours from the middle of each piece.

    All are sampled, since together they show how wide the bevel is, and how it is lit.
    """
    pixels, seen, size = shrunk
    flat = [puzzle.shapes[name].polygon for name in picture.pieces]
    counts = 2 * np.ceil(shapely.length(seen) / size * STEPS / 2).astype(int)
    steps = list(map(even_steps, seen, flat, counts))
    depths = SHALLOWEST + DEPTHS * size
    profiles = (sampled(pixels, at + depths[:, None] * inward) for at, inward in steps)
    changes = [abs(np.diff(profile, axis=0)).mean(axis=2) for profile in profiles]
    points, inwards = map(np.concatenate, zip(*steps, strict=True))
    sides = find_sides(complex(*pixels.shape[1::-1]), points, inwards, depths, np.hstack(changes))
    is_clear = sides.widths(points, inwards) <= np.median(sides.widths(points, inwards))
    bevel = depths[_past_bevel(np.hstack(changes)[:, is_clear].mean(axis=1))]

    tops = [(at + sides.widths(at, inward) * inward, inward) for at, inward in steps]
    simple = shapely.simplify(seen, SHALLOWEST / 3)

    def ring(depth: float) -> np.ndarray:
        every = (
            _within(polygon, depth, at + depth * inward)
            for polygon, (at, inward) in zip(simple, tops, strict=True)
        )
        return np.vstack([sampled(pixels, each) for each in every])

    is_odd = np.arange(len(seen)).repeat(counts) % 2 == 1
    flat_top = ring((1 + INNER) * bevel + DEPTHS[-1] * size)
    edge, inner = (
        np.split(_unshaded(ring(depth), flat_top, inwards, is_odd), counts.cumsum()[:-1])
        for depth in (bevel, (1 + INNER) * bevel)
    )
    prints = {}
    for name, polygon, *rings in zip(picture.pieces, simple, edge, inner, strict=True):
        face = spots(pixels, polygon.buffer(-MIDDLE * 2 * polygon.area / polygon.length, 1))
        if _is_blank(every := np.vstack([face, rings[1]])):
            rings = [every.mean(axis=0, keepdims=True)] * 2
        prints[name] = *map(_levels, rings), face.astype(np.uint8).tobytes()
    return prints


def _unshaded(
    colours: np.ndarray, flat_top: np.ndarray, inward: np.ndarray, is_odd: np.ndarray
) -> np.ndarray:
    """Colours without the gleam and the shade of a rounded edge, which go by the way it faces.

    They are taken off as far as the odd pieces and the even ones agree on them.
    """
    waves = np.column_stack([inward, inward**2]).view(float)
    shades = (colours - flat_top).clip(-MOST_SHADE, MOST_SHADE)
    halves = np.zeros((2, *colours.shape))
    for channel, top in enumerate((flat_top - flat_top.mean(axis=0)).T[:, :, None]):
        terms = np.hstack([np.ones_like(top), waves, waves * top])  # a gleam washes colours out
        for half, some in zip(halves, (is_odd, ~is_odd), strict=True):
            half[:, channel] = terms @ np.linalg.lstsq(terms[some], shades[some, channel])[0]
    shade = halves.mean(axis=0)
    return colours - shade * max(0.0, halves.prod(axis=0).sum()) / (np.sum(shade**2) + 1e-9)


def _levels(colours: np.ndarray) -> bytes:
    smooth = ndimage.gaussian_filter1d(colours, BLUR, axis=0, mode="wrap")
    return smooth.round().clip(0, 255).astype(np.uint8).tobytes()


def _past_bevel(change: np.ndarray) -> int:
    """The depth from which colour changes no faster than it does farther in."""
    return int(np.argmax(change <= SETTLED * change[RIM:].mean() + LEAST_CHANGE)) + 1


def _within(polygon: shapely.Polygon, depth: float, points: np.ndarray) -> np.ndarray:
    """The nearest places that lie so deep. At a corner, one edge's depth is the other's bevel."""
    core = polygon.buffer(-depth, 2)
    if core.is_empty:  # as a strip's is. No shape is thinner all over than this
        core = polygon.buffer(-THIN * polygon.area / polygon.length, 2)
    outside = ~shapely.contains_xy(core, points.real, points.imag)
    rim = shapely.get_coordinates(core.segmentize(SHALLOWEST))
    nearest = KDTree(rim).query(np.column_stack([points.real, points.imag])[outside])[1]
    points[outside] = rim[nearest] @ (1, 1j)
    return points


def _is_blank(colours: np.ndarray) -> bool:
    evened = ndimage.uniform_filter1d(colours, GRAIN, axis=0)
    return all(np.ptp([colours, evened], axis=1).max(axis=1) <= BLANK)
