"""The edge of a piece, followed to a fraction of a pixel from a ring that lies near it.

Colours are sampled across the ring at every pixel of its length. The edge is the path through those
samples that has most change of colour and fewest steps aside, found by dynamic programming. So
where print hides the edge, or a fibre lies against it, the path goes straight on.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from polypuzzle.vision.rings import Array, outward, peak_weights, resampled, sample_across, smoothed

# Lengths are in pixels.
STEP = 0.5  # between samples across the ring
ALONG = 1.5  # over which samples are averaged along the ring
CHROMA = 0.6  # the weight of colour beside brightness, which files and lenses keep sharper
GREY = 0.05  # the weight of brightness beside tint, for a face that has none
KNEE = (10, 2)  # levels, and times the background's: past their sum, more light counts for less
FAINT = 3.0  # levels a pixel; a much weaker change is grain
BACKWARD = 0.3  # the weight of a change away from the background's colour, as inside a glint
COVERED = 30.0  # levels from the background, at which what lies beyond an edge counts against it
BEYOND = 0.4  # and how much, as a power of that
SIDESTEP = 0.25  # the price of one `STEP` aside, in the logarithm of an edge's strength
PEAK = 3  # samples to each side, over which a change is centred
RUN_UP = 40  # points that the path is followed before its start, so that it closes
BATCH = 64  # rings that are followed at once
LUMA = np.array([0.3, 0.59, 0.11])
TRUE_AT = 30  # levels above the background, at which a change still counts as so many levels
STAIRS = 1.5  # over which a ring is smoothed at least, so that its normals are steady

Contrast = Callable[[Array], Array]  # from a table of colours to how they differ from background


def contrast_with(background: Array) -> Contrast:
    """Dim light counts for more on black, where a piece's bevel fades long before it ends."""
    knee = KNEE[0] + KNEE[1] * float(background @ LUMA)
    mix = (LUMA + CHROMA * (np.eye(3) - LUMA)) / 3**0.5 * (knee + background.mean() + TRUE_AT)
    matrix = np.column_stack([mix, -mix @ np.log(knee + background)])
    return lambda colours: cv2.transform(np.log(knee + colours), matrix)


def tint_against(background: Array) -> Contrast:
    """How colours differ from every shade of the background."""
    shade = (background + 1) / np.linalg.norm(background + 1)
    mix = np.eye(3) - (1 - GREY) * np.outer(shade, shade)
    matrix = np.column_stack([mix, -mix @ background]) / 3**0.5
    return lambda colours: cv2.transform(colours, matrix)


def traced(
    pixels: Array, rings: list[Array], reach: float, contrast: Contrast
) -> list[tuple[Array, Array]]:
    """For each ring, points on the edge within `reach` of it, and the edge's strength at each."""
    offsets = STEP * np.arange(-round(reach / STEP) - PEAK, round(reach / STEP) + PEAK + 1)
    found = []
    for start in range(0, len(rings), BATCH):
        even = [resampled(ring, 1) for ring in rings[start : start + BATCH]]
        bases = [resampled(smoothed(ring, max(STAIRS, reach / 2)), 1) for ring in even]
        slopes, gains = zip(*(_edges(pixels, b, offsets, contrast) for b in bases), strict=True)
        paths = _best_paths(gains)
        for base, slope, path in zip(bases, slopes, paths, strict=True):
            near = path[:, None] + np.arange(2 * PEAK + 1)
            peak = np.take_along_axis(slope, near, axis=1)
            weights = peak_weights(peak)
            centres = (weights * offsets[near]).sum(axis=1) / weights.sum(axis=1)
            strength = peak[:, PEAK]
            centres *= strength**4 / (strength**4 + FAINT**4)  # with no edge, the ring stands
            found.append((base + centres[:, None] * outward(base), strength))
    return found


def _edges(pixels: Array, base: Array, offsets: Array, contrast: Contrast) -> tuple[Array, Array]:
    """The change of colour at each point and offset, in levels a pixel, and a path's gain there.

    The gain leaves out `PEAK` offsets at each end.
    """
    wider = np.r_[offsets[0] - STEP, offsets, offsets[-1] + STEP]
    colours = smoothed(contrast(sample_across(pixels, base, outward(base), wider)), ALONG)
    change = (colours[:, :-2] - colours[:, 2:]) / (2 * STEP)
    cover = np.einsum("nkc,nkc->nk", colours, colours) / COVERED**2
    slope = np.sqrt(np.einsum("nkc,nkc->nk", change, change))
    slope *= np.where(cover[:, :-2] > cover[:, 2:], 1, BACKWARD)
    beyond = cover[:, 2 * PEAK + 2 :]
    return slope, np.log(FAINT + slope[:, PEAK:-PEAK]) - BEYOND * np.log1p(beyond)


def _best_paths(gains: Sequence[Array]) -> list[Array]:
    """For each table, a column in each row, with the most gain less the price of its sidesteps.

    All the tables are walked at once, row by row.
    """
    rows = np.arange(-RUN_UP, max(map(len, gains)) + RUN_UP)
    totals = np.stack([gain.take(rows, axis=0, mode="wrap") for gain in gains], axis=1)
    price = SIDESTEP * np.arange(totals.shape[2])
    for row in range(1, len(rows)):
        before = totals[row - 1]
        from_left = np.maximum.accumulate(before + price, axis=1) - price
        from_right = np.maximum.accumulate((before - price)[:, ::-1], axis=1)[:, ::-1] + price
        totals[row] += np.maximum(from_left, from_right)
    sidesteps = abs(price[:, None] - price)
    paths = np.empty(totals.shape[:2], int)
    paths[-1] = totals[-1].argmax(axis=1)
    for row in reversed(range(len(rows) - 1)):
        paths[row] = (totals[row] - sidesteps[paths[row + 1]]).argmax(axis=1)
    return [path[RUN_UP : RUN_UP + len(gain)] for path, gain in zip(paths.T, gains, strict=True)]
