"""Finding the stretches of outline that may fit each other, without trying every pair.

A window is a stretch of a group's free outline, described by a few points in its own frame. A
window that runs the other way along the same cut looks the same, so a k-d tree finds it.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.kernel.records import JOINT
from polypuzzle.search.evidence.curves.tuning import Probe

WINDOW_POINTS, DIMENSIONS = 12, 9
SHORTEST_RUN = 5  # points of free outline: fewer are a rounded corner at a junction
JUNCTION = 0.25  # the furthest that free outline goes on from one piece to the next
STRAIGHT = 2.0  # noises: a window with less relief fits any other such
CORNER_STEPS, CORNER_BULGE = 6, 0.25  # a bulge over so many steps, as a share of their length
QUERY_STRIDE = 6  # points between the windows that are looked up, if they may lie anywhere
ROUGHLY = 0.5  # a neighbour in the tree may be this much further than the nearest
MOST_HITS = 60  # for one window
LONGEST_WINDOW = 1.2
TURN_BIN, SHIFT_BIN = 0.15, 0.12  # hits that agree to within these are one


class Trace(NamedTuple):
    """The free outlines of all groups, end to end, where the groups lie."""

    at: np.ndarray
    points: np.ndarray
    room: np.ndarray  # how many points there are to the nearer end of each one's chain
    is_own: np.ndarray  # false where a closed chain is repeated to let windows go round it


def trace(groups: Groups) -> Trace:
    chains, own, padding = [], [], round(LONGEST_WINDOW / groups.curves.step) + 2 * CORNER_STEPS
    for chain, closed in _chains(groups):
        extra = padding * closed
        chains.append(chain[np.arange(-extra, len(chain) + extra) % len(chain)])
        own.append(np.arange(-extra, len(chain) + extra) // len(chain) == 0)
    if not chains:
        return Trace(*(np.empty(0, kind) for kind in (complex, int, int, bool)))
    points = np.concatenate(chains)
    room = np.concatenate([np.minimum(r := np.arange(len(c)), r[::-1]) for c in chains])
    return Trace(groups.placed(points), points, room, np.concatenate(own))


def _chains(groups: Groups) -> list[tuple[np.ndarray, bool]]:
    """Runs of free points, joined across junctions, and whether each chain closes on itself."""
    runs = free_runs(groups)
    if not runs:
        return []
    heads, tails = (np.array([run[end] for run in runs]) for end in (0, -1))
    group = groups.places["group"][groups.curves.points["body"][heads]]
    starts, stops = (
        np.column_stack([at.real, at.imag, group]) for at in map(groups.placed, (heads, tails))
    )
    distances, onward = KDTree(starts).query(stops, distance_upper_bound=JUNCTION)
    following: dict[int, int] = {}
    led: set[int] = set()
    for run in distances.argsort().tolist():
        if distances[run] < JUNCTION and onward[run] not in led:
            following[run] = int(onward[run])
            led.add(following[run])
    chains, seen = [], set[int]()
    for first in sorted(range(len(runs)), key=led.__contains__):
        chain, run = [], first
        while run >= 0 and run not in seen:
            seen.add(run)
            chain.append(runs[run])
            run = following.get(run, -1)
        if chain:
            chains.append((np.concatenate(chain), run == first))
    return chains


def free_runs(groups: Groups) -> list[np.ndarray]:
    """Each stretch of free points, in the order that has its group on the left."""
    samples, free = groups.samples, ~groups.taken
    breaks = (np.diff(free, prepend=False)) | (samples.starts == np.arange(len(free)))
    bounds = np.append(np.flatnonzero(breaks), len(free))
    starts, stops = bounds[:-1][free[bounds[:-1]]], bounds[1:][free[bounds[:-1]]]
    flips = groups.places["flip"][samples.points["body"][starts]]
    return [
        np.arange(start, stop)[:: -1 if flip else 1]
        for start, stop, flip in zip(starts.tolist(), stops.tolist(), flips.tolist(), strict=True)
        if stop - start >= SHORTEST_RUN
    ]


class Windows(NamedTuple):
    middles: np.ndarray  # places along the trace
    centres: np.ndarray
    directions: np.ndarray
    shapes: np.ndarray  # points about the centre, along the direction


def _windows(line: Trace, middles: np.ndarray, steps: float, relief: float) -> Windows:
    whole = middles.astype(int).clip(0, len(line.at) - 1)
    middles = middles[line.is_own[whole] & (line.room[whole] > steps / 2 + 1)]
    offsets = np.linspace(-steps / 2, steps / 2, WINDOW_POINTS)
    whole, part = np.divmod(middles[:, None] + offsets, 1)
    at = line.at[whole.astype(int)] * (1 - part) + line.at[whole.astype(int) + 1] * part
    centres = at.mean(axis=1)
    directions = np.exp(1j * np.angle((at * offsets).sum(axis=1)))
    shapes = (at - centres[:, None]) * directions.conj()[:, None]
    bent = shapes.imag.std(axis=1) >= relief
    return Windows(middles[bent], centres[bent], directions[bent], shapes[bent])


def _bulge(line: Trace, steps: int) -> np.ndarray:
    smooth = ndimage.gaussian_filter1d(line.at, steps / 2)
    before, after = np.roll(smooth, steps), np.roll(smooth, -steps)
    chord = after - before
    bulge = ((before + after - 2 * smooth) * chord.conj()).imag / (2 * np.abs(chord) + 1e-300)
    return np.where(line.room > steps, bulge, 0)


def _peaks(values: np.ndarray, least: float) -> np.ndarray:
    """Where a series peaks, between its samples."""
    rise, fall = values[1:-1] - values[:-2], values[1:-1] - values[2:]
    peaks = np.flatnonzero((rise > 0) & (fall >= 0) & (values[1:-1] > least))
    return peaks + 1 + (rise - fall)[peaks] / (2 * (rise + fall)[peaks])


def _anchored(groups: Groups, line: Trace, probe: Probe) -> tuple[Windows, int]:
    """A probe's windows, and the stride at which to look them up."""
    step, relief = groups.curves.step, STRAIGHT * groups.errors.noise
    steps = probe.length / step
    if probe.anchors == "anywhere":
        return _windows(line, np.arange(0.0, len(line.at)), steps, relief), QUERY_STRIDE
    if probe.anchors == "bends":
        bulge = _bulge(line, max(2, round(steps / 5)))
        return _windows(line, np.append(_peaks(bulge, 0), _peaks(-bulge, 0)), steps, relief), 1
    corners = _peaks(_bulge(line, CORNER_STEPS), CORNER_BULGE * CORNER_STEPS * step / 2)
    reach = steps / 2 + CORNER_STEPS / 2
    return _windows(line, np.append(corners - reach, corners + reach), steps, 0.0), 1


def pair(
    groups: Groups, line: Trace, probe: Probe, flips: bool, hits: float, askers: np.ndarray
) -> np.ndarray:
    """Unfitted joints between groups, from about `hits` lookups of the windows on some bodies."""
    windows, stride = _anchored(groups, line, probe)
    bodies = groups.curves.points["body"][line.points[windows.middles.astype(int)]]
    asking = np.flatnonzero(askers[bodies])[::stride]
    if len(bodies) < 2 or not len(asking):
        return np.empty(0, JOINT)
    ways = [-windows.shapes[asking, ::-1], windows.shapes[asking].conj()][: 1 + flips]
    known, asked = (
        np.ascontiguousarray(each).view(float) for each in (windows.shapes, np.vstack(ways))
    )
    some = known[:: 1 + len(known) // 2000]
    axes = np.linalg.eigh(np.cov(some.T))[1][:, -DIMENSIONS:]
    each = int(np.clip(hits / len(asked), 2, min(len(known), MOST_HITS)))
    tree = KDTree(known @ axes, balanced_tree=False)
    distances, found = tree.query(asked @ axes, each, eps=ROUGHLY)
    order = distances.ravel().argsort()
    asker, found = order // each, found.ravel()[order]
    return _joints(
        groups, line, probe, windows, asking[asker % len(asking)], found, asker >= len(asking)
    )


def _joints(
    groups: Groups,
    line: Trace,
    probe: Probe,
    windows: Windows,
    one: np.ndarray,
    two: np.ndarray,
    flip: np.ndarray,
) -> np.ndarray:
    """The joints that lay each window of `one` on that of `two`."""
    joints, aside = np.zeros(len(one), JOINT), probe.length / groups.curves.step / 5
    # A junction may lie at the very middle of a window, so its pieces are those to one side.
    joints["one_middle"] = line.points[(windows.middles[one] + aside).astype(int)]
    joints["two_middle"] = line.points[
        (windows.middles[two] + np.where(flip, aside, -aside)).astype(int)
    ]
    for side in ("one", "two"):
        joints[side] = groups.curves.points["body"][joints[f"{side}_middle"]]
    direction, centre = windows.directions[one], windows.centres[one]
    joints["flip"] = flip
    joints["turn"] = -windows.directions[two] * np.where(flip, direction, direction.conj())
    joints["shift"] = windows.centres[two] - joints["turn"] * np.where(flip, -centre.conj(), centre)
    return distinct(groups.between_bodies(joints[groups.apart(joints)]))


def distinct(joints: np.ndarray) -> np.ndarray:
    """The first of each set of joints that are nearly the same, with each body's together."""
    bins = (
        np.angle(joints["turn"]) / TURN_BIN,
        joints["shift"].real / SHIFT_BIN,
        joints["shift"].imag / SHIFT_BIN,
    )
    key = np.zeros(len(joints), np.int64)
    for column in (joints["one"], joints["two"], joints["flip"], *bins):
        key = key * 8191 + np.rint(column.astype(float)).astype(np.int64)
    firsts = np.unique(key, return_index=True)[1]
    return joints[firsts[joints["two"][firsts].argsort(kind="stable")]]  # which the cache likes
