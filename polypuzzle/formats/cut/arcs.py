"""Arcs in place of the many short edges of a curve, along which a laser would stutter."""

import numpy as np

from polypuzzle.formats.cut.page import Line

# Curves are read as chords that lie up to 0.01 mm inside them, and a little more once tidied.
OFF_CORNER, OFF_EDGE = 0.005, 0.014  # mm: the farthest that an arc passes from each
MOST_BULGE = 0.6  # a little over a third of a turn; near a half, the ends hardly fix an arc
LEAST_BULGE = 1e-4  # a flatter arc has a radius that controllers may refuse


def smoothed(points: np.ndarray) -> Line:
    """A line through `points`, in mm, with each run that lies on a circle as one arc."""
    corners = points @ (1, 1j)
    if len(corners) > 3 and corners[0] == corners[-1]:  # no arc is to be split by the start
        edges = np.diff(corners)
        first = int(abs(np.angle(edges * np.roll(edges, 1).conj())).argmax())
        corners = np.r_[corners[first:-1], corners[: first + 1]]
    rows, start = [], 0
    while start < len(corners) - 1:
        end, bulge, step = start + 1, 0.0, 1
        while step:  # ever longer strides, and after the first miss ever shorter ones
            found = _bulge(corners[start : end + step + 1]) if end + step < len(corners) else None
            if found is None:
                step //= 2
            else:
                end, bulge, step = end + step, found, 2 * step
        rows.append((corners[start].real, corners[start].imag, bulge))
        start = end
    return Line(np.array([*rows, (corners[-1].real, corners[-1].imag, 0.0)]))


def _bulge(run: np.ndarray) -> float | None:
    """Of the arc through the ends and the middle corner of a run, if it keeps to all of it."""
    start, middle, end = run[0], run[len(run) // 2], run[-1]
    sweep = 2 * np.angle((end - middle) * (middle - start).conjugate())
    bulge = float(np.tan(sweep / 4))
    if not LEAST_BULGE < abs(bulge) < MOST_BULGE:
        return None
    centre = (start + end) / 2 + 0.5j * (end - start) / np.tan(sweep / 2)
    spokes, radius = run - centre, abs(start - centre)
    is_near = abs(abs(spokes) - radius).max() <= OFF_CORNER
    is_near &= (radius - abs(spokes[1:] + spokes[:-1]) / 2).max() <= OFF_EDGE
    goes_on = ((spokes[1:] * spokes[:-1].conj()).imag * sweep > 0).all()
    return bulge if is_near and goes_on else None
