"""Outlines as evenly spaced points, with their normals, corners and print, in piece sizes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from polypuzzle.search.evidence.curves.kernel.contact import MISFIT
from polypuzzle.search.evidence.curves.kernel.records import BODY, POINT, Curves
from polypuzzle.search.evidence.prints.kernel import NO_INKS, Inks
from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.geometry.instance import Instance

STEP, CELL = 1 / 64, 1 / 24  # between points, and of the grid that finds the nearest one
MOST_POINTS, MOST_CELLS = 3e6, 3e7  # past these, both grow coarser
FEWEST_POINTS = 8  # in a loop
FINER = 4  # times as many points are smoothed, by a Gaussian three of them wide
BLUR = np.exp(-((np.arange(-12, 13) / 3) ** 2) / 2)
BLUR /= BLUR.sum()
MARGIN = 0.2  # of a grid round its body
# A corner turns by so many radians between its arms, which run from so many steps to so many. A
# knob turns as much, but goes on turning over arms that are twice as far out.
SHARP, ARM, GOES_ON = 0.6, (3, 7), 1.5
LONGEST_TIP = 0.08  # that wear may have taken off a corner
BEND_STEPS, RELIEF_STEPS = 4, 8  # to each side: the stretches whose bulge is a bend, and relief
# What a unit of contact is worth, in misfits: if it is straight, more for each e-fold of its
# squared relief over the noise, and at most. Any two straight edges fit, so they prove little.
PLAIN_WORTH, RELIEF_WORTH, MOST_WORTH = 0.9, 0.25, 2.0
STRAIGHT, USUAL = 0.25, 0.7  # straight is less than this share of that quantile of all relief


@dataclass(frozen=True, eq=False)
class Samples:
    """The bodies of a puzzle: each piece, then the frame if there is one, solid on their left."""

    points: np.ndarray
    bodies: np.ndarray
    nearest: np.ndarray
    starts: np.ndarray  # for each point, the first of its loop,
    counts: np.ndarray  # and how many that has
    step: float
    cell: float
    inks: Inks

    def along(self, steps: int, of: np.ndarray | None = None) -> np.ndarray:
        """The points that lie so many steps on from some, or from all."""
        which = slice(None) if of is None else of
        of, starts = np.arange(len(self.points)) if of is None else of, self.starts[which]
        return starts + (of - starts + steps) % self.counts[which]

    def bulge(self, steps: int) -> np.ndarray:
        """How far each point lies outside the chord between those so many steps to each side."""
        at = self.points["at"]
        middle = (at[self.along(steps)] + at[self.along(-steps)]) / 2
        return ((at - middle) * self.points["normal"].conj()).real

    @cached_property
    def bend(self) -> np.ndarray:
        """From -1 in a tight hollow to 1 on a tight knob."""
        return np.tanh(self.bulge(BEND_STEPS) / self.step)

    def _arms(self, at: np.ndarray, of: np.ndarray, scale: int = 1) -> list[np.ndarray]:
        near, far = (scale * steps for steps in ARM)
        back, into, out, on = (at[self.along(steps, of)] for steps in (-far, -near, near, far))
        return [into, into - back, out, on - out]

    @cached_property
    def corners(self) -> np.ndarray:
        """The points at which an outline turns sharply inward."""
        at, bulge = self.points["at"], self.bulge(ARM[0])
        peaks = np.flatnonzero(bulge > ARM[0] * self.step * SHARP / 4)
        for steps in range(1, ARM[1]):
            peaks = peaks[bulge[peaks] > bulge[self.along(steps, peaks)]]
            peaks = peaks[bulge[peaks] >= bulge[self.along(-steps, peaks)]]
        turn, wider = (
            np.angle(out * into.conj())
            for _, into, _, out in (self._arms(at, peaks, s) for s in (1, 2))
        )
        return peaks[(turn > SHARP) & (wider < GOES_ON * turn)]

    @cached_property
    def relief(self) -> np.ndarray:
        """How far from straight an outline is round each point, its corners aside."""
        clear = np.ones(len(self.points))
        for steps in range(-RELIEF_STEPS - 2, RELIEF_STEPS + 3):
            clear[self.along(steps, self.corners)] = 0
        squares, weights = (
            ndimage.uniform_filter1d(each, 5 * RELIEF_STEPS)
            for each in (clear * self.bulge(RELIEF_STEPS) ** 2, clear)
        )
        return np.sqrt(np.abs(squares) / (weights + 0.1))

    def straight(self) -> np.ndarray:
        """The points of long stretches that have far less relief than is usual among the pieces."""
        usual = np.quantile(self.relief[~self.bodies["is_frame"][self.points["body"]]], USUAL)
        squares = ndimage.uniform_filter1d(self.bulge(RELIEF_STEPS) ** 2, 3 * RELIEF_STEPS)
        return ndimage.maximum_filter1d(squares < (STRAIGHT * usual) ** 2, 5 * RELIEF_STEPS)

    def curves(self, noise: float, growth: np.ndarray | float = 0.0) -> Curves:
        """What the kernels need, with each point moved outward by its `growth`."""
        points = self.points.copy()
        points["at"] += growth * points["normal"]
        worth = PLAIN_WORTH + RELIEF_WORTH * np.log1p((self.relief / noise) ** 2)
        points["worth"] = MISFIT * np.minimum(worth, MOST_WORTH)
        tips = self._tips(points["at"])
        return Curves(points, self.bodies, tips, self.nearest, self.step, self.cell, self.inks)

    def _tips(self, at: np.ndarray) -> np.ndarray:
        """Where the arms of each corner meet, as they did before it was rounded."""
        start, into, stop, out = self._arms(at, self.corners)
        sine = np.maximum((into.conj() * out).imag, 1e-12)
        tips = start + into * ((stop - start).conj() * out).imag / sine - at[self.corners]
        return at[self.corners] + tips / np.maximum(1, np.abs(tips) / LONGEST_TIP)


def sample(instance: Instance, frame_scale: float) -> Samples:
    unit, pieces = instance.piece_size, instance.puzzle.pieces
    frame = [
        [frame_scale * at for at in loop[::-1]] for opening in instance.frame for loop in opening
    ]
    outlines = [
        [np.array(loop) / unit for loop in body] for body in (*instance.pieces, frame) if body
    ]
    step = max(STEP, (sum(instance.perimeters) + instance.frame_perimeter) / unit / MOST_POINTS)
    boxes = [np.ptp(np.concatenate(body).view(float).reshape(-1, 2), axis=0) for body in outlines]
    cell = max(CELL, math.sqrt(np.prod(boxes, axis=1).sum() / MOST_CELLS))
    bodies, loops, grids = np.zeros(len(outlines), BODY), [], []
    bodies["is_frame"][len(pieces) :] = True
    first = first_cell = 0
    inks = instance.remember(Prints).inks if instance.is_printed else NO_INKS
    for number, (body, outline) in enumerate(zip(bodies, outlines, strict=True)):
        own = [_sampled(outline[0], step, *inks.firsts[number : number + 2])]
        own += [_sampled(loop, step) for loop in outline[1:]]
        at, normals = (np.concatenate([each[name] for each in own]) for name in ("at", "normal"))
        body["origin"], grid, outside = _grid(at, normals, cell)
        body["first"], body["last"], body["first_cell"] = first, first + len(at), first_cell
        body["radius"], (body["rows"], body["columns"]) = np.abs(at).max(), grid.shape
        loops += own
        grids.append(np.where(outside, ~(first + grid), first + grid).ravel())
        first, first_cell = first + len(at), first_cell + grid.size
    sizes = np.array([len(loop) for loop in loops])
    points = np.concatenate(loops, dtype=POINT)
    points["body"] = np.arange(len(bodies)).repeat(bodies["last"] - bodies["first"])
    starts, counts = (sizes.cumsum() - sizes).repeat(sizes), sizes.repeat(sizes)
    samples = Samples(points, bodies, np.concatenate(grids), starts, counts, step, cell, inks)
    points["before"], points["after"], points["corner"] = samples.along(-1), samples.along(1), -1
    points["is_straight"], points["beyond"] = samples.straight(), starts + counts
    corners = samples.corners
    for distance in range(2 * ARM[1], -1, -1):
        for steps in (-distance, distance):
            points["corner"][samples.along(steps, corners)] = np.arange(len(corners))
    bodies["first_corner"] = corners.searchsorted(bodies["first"])
    bodies["last_corner"] = corners.searchsorted(bodies["last"])
    return samples


def _sampled(loop: np.ndarray, step: float, first_ink: int = 0, last_ink: int = 0) -> np.ndarray:
    """A loop's points. They begin at its sharpest corner, where a contact seldom goes on."""
    closed = np.append(loop, loop[0])
    lengths = np.append(0, np.abs(np.diff(closed)).cumsum())
    count = max(FEWEST_POINTS, round(lengths[-1] / step))
    shares = np.arange(-(len(BLUR) // 2), FINER * count + len(BLUR) // 2) / (FINER * count) % 1
    at = np.convolve(np.interp(shares, lengths / lengths[-1], closed), BLUR, "valid")[::FINER]
    order, inks = np.arange(count), last_ink - first_ink
    tangents = at[(order + 1) % count] - at[order - 1]
    order += np.angle(tangents[(order + 2) % count] * tangents[order - 2].conj()).argmax()
    order %= count
    points = np.zeros(count, POINT)
    points["at"], points["normal"] = at[order], -1j * np.exp(1j * np.angle(tangents[order]))
    points["ink"] = first_ink + order * inks // count if inks > 0 else -1
    return points


def _grid(
    at: np.ndarray, normals: np.ndarray, cell: float
) -> tuple[complex, np.ndarray, np.ndarray]:
    """A grid round a body: its corner, the point nearest to each cell, and the cells outside."""
    origin = complex(at.real.min() - MARGIN, at.imag.min() - MARGIN)
    columns, rows = (((at - origin) / cell).view(float).reshape(-1, 2).astype(int)).T
    border = math.ceil(MARGIN / cell) + 1
    marked = np.full((rows.max() + border, columns.max() + border), -1, np.int32)
    marked[rows, columns] = np.arange(len(at))
    nearest = ndimage.distance_transform_edt(
        marked < 0, return_distances=False, return_indices=True
    )
    # The outline cuts the grid into regions. Its normals point into those that are outside.
    regions, count = ndimage.label(marked < 0)
    votes = np.zeros(count + 1)
    for way in (-1, 1):
        beside = ((at - origin) / cell + 1.5 * way * normals).view(float).reshape(-1, 2)
        votes += way * np.bincount(
            regions[tuple(np.clip(beside[:, ::-1].astype(int), 0, np.subtract(marked.shape, 1)).T)],
            minlength=count + 1,
        )
    votes[0] = 0
    return origin, marked[tuple(nearest)], (votes > 0)[regions]
