"""How precisely the pieces were measured, by checks that no pose, kerf or frame has a part in.

The angles round a junction sum to 360°, or to 180° on an edge, and matching edges are equally
long. So a frame that is too small, or one odd piece, does not make the pieces seem rough.
"""

from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.settling import Settled, typical

MOST_CORNERS = 8  # at one junction
ON_EDGE, OPEN = -1, -2  # what lies beside a corner, if not another piece's corner
MEET = 1.5  # reaches: corners that lie this near are at one junction
NOISE_PER_ERROR = 1.5  # two corners take part in every contact
EXACTLY = 5e-6  # not less, since growing a sharp tip and shrinking it back is not quite exact
FEWEST_CHECKS = 4  # with fewer, the contacts must tell the error themselves
LUCK = 2  # a few checks may all come out well by luck, so the error is raised by this over theirs
# The typical error over that of the best third: as measuring makes it, as it seldom does, and the
# most that is believed.
MEASURING, SELDOM, OUTLYING = 2.7, 4.5, 8.0
FEWEST_FOR_KERF = 5  # matching edges, for a kerf of their own to be fitted


class Precision(NamedTuple):
    """The typical error of a corner, and the growth under which matching edges agree best."""

    error: float
    growth: float
    is_exact: bool = False  # edges match to all their digits
    true_share: float = 1.0  # the share of that error which is left, if some pieces are misplaced


def precision(settled: Settled) -> Precision:
    angles = _angle_errors(settled)
    lengths, growth = _length_errors(settled)
    if np.sum(lengths < EXACTLY) >= max(2, len(lengths) / 2):
        return Precision(0.0, growth, True)  # whatever the angles lack, no measuring is to blame
    error, checks = max(_usual(angles), _usual(lengths)), len(angles) + len(lengths)
    if checks < FEWEST_CHECKS:
        error = max(error, settled.scatter)
    third = float(np.quantile([*angles, *lengths] or [error], 1 / 3))
    true_share = MEASURING * third / error if SELDOM * third < error else 1.0
    return Precision(error * (1 + LUCK / (checks + LUCK)), growth, False, true_share)


def _usual(errors: np.ndarray) -> float:
    """Among few pieces, one odd piece spoils most checks. The best third then tells the error."""
    if len(errors) < 3:  # there is no third
        return typical(errors)
    return min(typical(errors), OUTLYING * float(np.sort(errors)[len(errors) // 3]))


class Corners(NamedTuple):
    """Corner i is where edge i stops."""

    bends: np.ndarray
    variances: np.ndarray  # of the bends, if each corner errs by one
    lengths: np.ndarray  # of the edges
    before: np.ndarray  # the corner where each edge starts


def corners_of(edges: np.ndarray) -> Corners:
    runs = edges["stop"] - edges["start"]
    onward = runs[edges["after"]]
    bends, lengths, next_lengths = np.angle(onward * runs.conj()), np.abs(runs), np.abs(onward)
    variances = 2 * (lengths**-2 + next_lengths**-2 + np.cos(bends) / (lengths * next_lengths))
    before = np.empty(len(edges), int)
    before[edges["after"]] = np.arange(len(edges))
    return Corners(bends, variances, lengths, before)


def _angle_errors(settled: Settled) -> np.ndarray:
    # Across the edge that stops at a corner lies the next corner of its junction.
    edges, pairs, meet = settled.edges, settled.touching, MEET * settled.reach
    bends, variances, _, before = corners_of(edges)
    beside, begins = np.full(len(edges), OPEN), np.zeros(len(edges), bool)
    first, second, low, high = (pairs[k] for k in ("first", "second", "low_slip", "high_slip"))
    for stops, starts, overhang in ((second, first, -low), (first, second, -high)):
        beside[stops[overhang < -meet]] = ON_EDGE
        begins[before[starts[overhang > meet]]] = True
        beside[stops[np.abs(overhang) <= meet]] = before[starts[np.abs(overhang) <= meet]]
    beside[edges["body"] == len(settled.poses)] = OPEN

    start = corner = np.flatnonzero(beside != OPEN)
    bend, variance, found = np.zeros(len(start)), np.zeros(len(start)), []
    for _ in range(MOST_CORNERS):
        bend, variance, corner = bend + bends[corner], variance + variances[corner], beside[corner]
        closed = (corner == start) | ((corner == ON_EDGE) & begins[start])
        found.append(((bend[closed] + np.pi / 2) % np.pi - np.pi / 2) / np.sqrt(variance[closed]))
        going = (corner > start) | ((corner >= 0) & begins[start] & ~closed)  # a ring counts once
        if not going.any():
            break
        start, corner, bend, variance = start[going], corner[going], bend[going], variance[going]
    return np.abs(np.concatenate(found))


def _length_errors(settled: Settled) -> tuple[np.ndarray, float]:
    """Under the kerf that the frame suggests, or none, or their own: whichever suits them best."""
    edges, pairs = settled.edges, settled.touching[settled.flush]
    runs = edges["stop"] - edges["start"]
    lengths = np.abs(runs)
    grows = ((edges["stop_mitre"] - edges["start_mitre"]) * runs.conj()).real / lengths
    differences, rates = (each[pairs["first"]] - each[pairs["second"]] for each in (lengths, grows))
    growth, telling = settled.model.growth, np.abs(rates) > 0.1
    differences -= growth * rates
    growths = [0.0, growth]
    if telling.sum() >= FEWEST_FOR_KERF:
        growths.append(-float(np.median(differences[telling] / rates[telling])))
    growth = min(
        growths, key=lambda each: typical(differences + each * rates) + EXACTLY * bool(each)
    )
    return np.abs(differences + growth * rates) / 2, growth
