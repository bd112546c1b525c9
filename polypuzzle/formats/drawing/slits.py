"""Cuts that go into a part and end there, as in a living hinge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.formats.drawing.network import near_pairs
from polypuzzle.formats.drawing.outlines import Tolerances
from polypuzzle.formats.drawing.readings import Reading, readings
from polypuzzle.formats.drawing.strokes import Stroke, parted
from polypuzzle.model import InputError


def readings_with_slits(cuts: Sequence[Stroke]) -> list[Reading]:
    """Of a file of parts. Slits are set aside first, or mending would join them into holes.

    A line with a free end is one, if the other lines make a part for each such line to lie on.
    """
    loose = _with_a_free_end(cuts)
    slits, rest = parted(cuts, loose.__contains__)
    with suppress(InputError):
        if slits:
            ways = readings(rest, "parts")
            lines = [shapely.LineString(slit.points) for slit in slits]
            parts = shapely.STRtree([part for _, part in ways[0].pieces])
            if len(set(parts.query(lines, "intersects")[0])) == len(slits):
                return [replace(way, slits=[*way.slits, *slits]) for way in ways]
    return readings(cuts, "parts")


def _with_a_free_end(cuts: Sequence[Stroke]) -> set[Stroke]:
    if not (unclosed := [n for n, cut in enumerate(cuts) if not cut.closed]):
        return set()
    gap, owners = Tolerances(cuts).sliver, np.repeat(unclosed, 2)
    ends = shapely.points(np.vstack([cuts[n].points[[0, -1]] for n in unclosed]))
    end, line = near_pairs(ends, np.array([shapely.LineString(cut.points) for cut in cuts]), gap)
    is_free = shapely.distance(ends[::2], ends[1::2]).repeat(2) > gap
    is_free[end[line != owners[end]]] = False
    return {cuts[n] for n in owners[is_free]}
