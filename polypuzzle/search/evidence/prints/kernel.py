"""The one measure of print. Colours are in levels of 255, and evidence is in log odds."""

import math
from typing import NamedTuple

import numpy as np

from polypuzzle.search.compiling import Array, entry_point, kernel, record

# The colour that one side predicts at the cut, and its detail: what is left once its surroundings
# are taken off, which no lamp changes. Each prediction has a variance in lightness and in hue, and
# uneven light adds `shade`. `worth` is the misfit of the rivals, which a true mate beats.
INK = record(
    f4="light red blue light_detail red_detail blue_detail light_variance hue_variance shade worth"
)
# Samples along a piece's outline, from `start` to `stop`, either way round and past its end.
STRETCH = record(f8="start stop", i8="piece", b1="flipped")

# The numbers are chosen on pictures cut into tiles; benchmarks/prints.py measures what they do.
SAMPLES = 40  # for a length of a piece's size, unless the print is coarser
TAIL = 6  # the power by which the odds of a miss fall
DETAIL = 0.4  # the variance of a detail, over that of the whole colour
TINT = 0.05  # the variance that uneven light gives a hue, over that of the lightness
MOST_DOUBT = 4.4  # against an independent sample, on average: a picture has its own edges
TURNED_OVER = 12.0  # likewise, between two printed faces that lie opposite ways up
AS_LONG = 0.15  # edges that differ by a smaller share are taken to meet at both ends
ALL = 1 << 30


class Inks(NamedTuple):
    """The samples of all pieces, each once round its outline. A piece may have none."""

    samples: Array
    firsts: Array
    is_plain: Array  # whether each piece shows no print, and so may be lying face down
    temper: float  # the share of a sample that is independent of its neighbours


NO_INKS = Inks(np.zeros(0, INK), np.zeros(1, np.int64), np.zeros(0, bool), 0.0)


@kernel
def agreement(inks: Inks, here: int, there: int) -> float:
    """The evidence that two samples lie across a cut from each other."""
    one, two = inks.samples[here], inks.samples[there]
    light, hue = one.light_variance + two.light_variance, one.hue_variance + two.hue_variance
    lit, tinted = light + one.shade + two.shade, hue + TINT * (one.shade + two.shade)
    tone = (one.light - two.light) ** 2 / lit
    tone += ((one.red - two.red) ** 2 + (one.blue - two.blue) ** 2) / tinted
    detail = (one.red_detail - two.red_detail) ** 2 + (one.blue_detail - two.blue_detail) ** 2
    detail = (detail / hue + (one.light_detail - two.light_detail) ** 2 / light) / DETAIL
    misfit = ((1.0 + tone) * (1.0 + detail)) ** TAIL * lit * light * (tinted * hue) ** 2
    return (one.worth + two.worth - inks.temper * math.log(misfit)) / 2


@kernel
def along(
    inks: Inks, one: tuple[int, float, float], two: tuple[int, float, float], most: int
) -> float:
    """The evidence of two stretches, each a piece, a start and a stop, by at `most` samples."""
    first, size = inks.firsts[one[0]], inks.firsts[one[0] + 1] - inks.firsts[one[0]]
    other, other_size = inks.firsts[two[0]], inks.firsts[two[0] + 1] - inks.firsts[two[0]]
    length, evidence = abs(one[2] - one[1]), 0.0
    count = min(int(length + 0.5), most) if size and other_size else 0
    for index in range(count):
        share = (index + 0.5) / count
        here = int(one[1] + share * (one[2] - one[1]) + 4 * size) % size
        there = int(two[1] + share * (two[2] - two[1]) + 4 * other_size) % other_size
        evidence += agreement(inks, first + here, other + there)
    return evidence * length / max(count, 1)


@kernel
def of_seam(inks: Inks, one: int, two: int, total: float, samples: float, is_mixed: bool) -> float:
    """That of a seam between two pieces. If one is face down, either must show a plain back."""
    samples *= inks.temper
    if is_mixed:
        return 0.0 if inks.is_plain[one] or inks.is_plain[two] else -TURNED_OVER * samples
    return max(total, -MOST_DOUBT * samples)


@kernel
def across(
    inks: Inks, one: tuple[int, float, float], two: tuple[int, float, float], is_mixed: bool
) -> float:
    return of_seam(inks, one[0], two[0], along(inks, one, two, ALL), abs(one[2] - one[1]), is_mixed)


@entry_point
def seams(inks: Inks, ones: Array, twos: Array, evidence: Array) -> None:
    """That of each pair of stretches."""
    for index in range(len(ones)):
        one, two = ones[index], twos[index]
        sides = (one.piece, one.start, one.stop), (two.piece, two.start, two.stop)
        evidence[index] = across(inks, sides[0], sides[1], one.flipped != two.flipped)


@entry_point
def compare(inks: Inks, edges: Array, mates: Array, most: int, evidence: Array) -> None:
    """That of each edge with each in its row of `mates`, were it to begin where that one stops."""
    for row in range(len(mates)):
        one = edges[mates[row, 0]]
        length = one.stop - one.start
        for column in range(1, mates.shape[1]):
            two = edges[mates[row, column]]
            is_as_long = abs(two.stop - two.start - length) < AS_LONG * length
            end = two.start if is_as_long else two.stop - length
            sides = (one.piece, one.start, one.stop), (two.piece, two.stop, end)
            found = along(inks, sides[0], sides[1], most)
            evidence[row, column - 1] = -np.inf if one.piece == two.piece else found
