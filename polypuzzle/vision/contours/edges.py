"""Sub-pixel points along the edges of a rough polygon. Lengths are in pixels."""

import cv2
import numpy as np

from polypuzzle.vision.rings import Array, edge_lengths, following, peak_weights, sample_across

STEP = 0.5  # between samples across an edge
REACH = 4.5  # how far to each side of an edge the samples go
FIRST_EDGE = 0.4  # of the strongest change nearby; weaker is grain, or a camera's sharpening
AGREED = 1.0  # the most by which two findings of one edge differ
CLOSE = 2.0  # how far from its mask a printed piece's edge is sought; farther in, there is print
CORNER_BLUR = 2.5  # so near a corner, an edge is not measured
OFFSETS = np.arange(-REACH, REACH + STEP, STEP)
MOSTLY = 0.96  # of an outline, along which they must agree
MOST_SECTIONS = 3000  # round one outline; a shorter one gets one for each pixel
OUTLIER = 2.5 * AGREED  # a point on which they differ by more is dropped
LEAST_FALL = 0.1  # of the usual range in a section; with less, it crosses no edge
SLOPE = 0.4  # of a fall, to each side of its middle: blur is measured from 10% to 90%
PEAK = 2  # to each side of a change, over which it is centred


class _Sections:
    """Short lines across the edges of a polygon, each running out from the material."""

    def __init__(self, corners: Array, margin: float) -> None:
        lengths = edge_lengths(corners)
        spans = np.maximum(lengths - 2 * margin, 0)
        self.counts = np.maximum(1, spans / max(1.0, lengths.sum() / MOST_SECTIONS)).astype(int)
        self.starts = self.counts.cumsum() - self.counts
        self.edge = edge = np.repeat(np.arange(len(corners)), self.counts)
        share = (np.arange(len(edge)) - self.starts[edge] + 0.5) / self.counts[edge]
        along = lengths[edge] / 2 + (share - 0.5) * spans[edge]
        direction = ((following(corners) - corners) / np.maximum(lengths, 1e-9)[:, None])[edge]
        self.base = corners[edge] + along[:, None] * direction
        self.outward = direction[:, ::-1] * (1, -1)

    def sample(self, image: Array) -> Array:
        """One row of values for each section, one column for each of `OFFSETS`."""
        return cv2.blur(sample_across(image, self.base, self.outward, OFFSETS), (1, 3))

    def points(self, offsets: Array, shape: tuple[int, ...]) -> Array:
        """Those on the border of a picture of this shape stay put: no edge shows there."""
        inside = ((self.base > 1) & (self.base < np.array(shape[1::-1]) - 2)).all(axis=1)
        return self.base + (offsets * inside)[:, None] * self.outward


def follow(pixels: Array, cue: Array, corners: Array) -> tuple[Array, float]:
    """A closed path along the material's edge, and the width over which that edge is blurred.

    `cue` is high on the material. It ignores sides and shadows, but files keep colour less sharp
    than brightness, so the pixels themselves are followed when they agree with it.
    """
    sections = _Sections(corners, margin=0)
    offsets, _, blur = _half_way(sections.sample(cue))
    colours = sections.sample(pixels)
    sharp, falls, sharp_blur = _half_way(colours @ (colours[:, 1] - colours[:, -2]).mean(axis=0))
    shift = np.median(sharp - offsets)
    apart = np.where(falls, abs(sharp - offsets - shift), np.inf)
    # Colour may spread past the edge, but a sharper change farther out is the foot of a side.
    if sharp_blur < blur and shift < AGREED and np.mean(apart < AGREED) > MOSTLY:
        return sections.points(sharp, pixels.shape)[apart < OUTLIER], sharp_blur
    return sections.points(offsets, pixels.shape), blur


def _half_way(values: Array) -> tuple[Array, Array, float]:
    """Where each section's values have fallen half way, whether they fall, and over what width."""
    least = LEAST_FALL * np.ptp(values, axis=1).mean()
    middle = len(OFFSETS) // 2
    high, low = values[:, :middle].max(axis=1), values[:, middle:].min(axis=1)
    # Only the fall counts: past a thin tip or a narrow gap, the values turn back.
    values[:, :middle] = np.maximum.accumulate(values[:, middle - 1 :: -1], axis=1)[:, ::-1]
    values[:, middle:] = np.minimum.accumulate(values[:, middle:], axis=1)
    above = values - ((high + low) / 2)[:, None]
    rows, last = np.arange(len(above)), ((above > 0).sum(axis=1) - 1).clip(0, len(OFFSETS) - 2)
    inner, outer = above[rows, last], above[rows, last + 1]
    crossing = OFFSETS[last] + STEP * (inner / np.maximum(inner - outer, 1e-6)).clip(0, 1)
    falls = high - low > least
    on_slope = abs(above[falls]) < SLOPE * (high - low)[falls, None]
    return np.where(falls, crossing, 0), falls, STEP * on_slope.sum() / max(1, falls.sum())


def steepest_edges(pixels: Array, corners: Array, margin: float = CORNER_BLUR) -> list[Array]:
    """For each edge, the points close by at which the colour changes most, whatever the colours."""
    sections = _Sections(corners, margin)
    colours = sections.sample(pixels)
    near = abs(OFFSETS[1:-1]) <= CLOSE
    slope = np.linalg.norm(colours[:, 2:] - colours[:, :-2], axis=2)[:, near]
    weights = peak_weights(slope)
    found = weights @ OFFSETS[1:-1][near] / weights.sum(axis=1)
    return np.split(sections.points(found, pixels.shape), sections.starts[1:])


def face_edges(pixels: Array, corners: Array) -> list[Array]:
    """For each edge, points where the colour first changes sharply, going out from the face.

    The first change, not the strongest, since a dark side or a shadow may lie beyond it.
    """
    sections = _Sections(corners, CORNER_BLUR)
    colours = sections.sample(pixels)
    change, offsets = colours[:, 2:] - colours[:, :-2], OFFSETS[1:-1]

    # An edge's mean profile shows which change that is, free of grain and noise.
    mean = np.add.reduceat(change, sections.starts)
    size = np.linalg.norm(mean, axis=2)
    here = size[:, 1:-1]
    peaks = (here >= size[:, :-2]) & (here > size[:, 2:])
    peaks &= here >= FIRST_EDGE * here.max(axis=1, keepdims=True)
    first = np.where(peaks.any(axis=1), peaks.argmax(axis=1) + 1, len(offsets) // 2)
    which = mean[np.arange(len(mean)), first]

    # Each point is then the centre of that change in its own section.
    slope = np.einsum("nkc,nc->nk", change, which[sections.edge])
    near = abs(offsets - offsets[first[sections.edge], None]) <= PEAK
    slope = np.where(near, slope, 0)
    weights = peak_weights(slope)
    found = weights @ offsets / weights.sum(axis=1)
    return np.split(sections.points(found, pixels.shape), sections.starts[1:])
