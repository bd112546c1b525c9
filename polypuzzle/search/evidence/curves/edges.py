"""Edges of fragments that have one shape from corner to corner, whatever their scale.

In a tilted photo, mates may differ in size by a fifth, so that they never fit each other. These
matches show the camera how much.
"""

import numpy as np
from scipy.spatial import KDTree

from polypuzzle.search.assembly import Matches
from polypuzzle.search.evidence.curves.sampling import Samples, sample
from polypuzzle.search.geometry.instance import Instance

POINTS = 16  # along an edge
SPANS = 1, 2, 3  # corners on, at which an edge may end: a bend in a crack passes for one too
LENGTHS = 0.4, 2.5  # of an edge, in piece sizes
STRAIGHT = 0.008  # of its length: one with less relief has the shape of any other
RIVALS = 8  # the nearest shapes, among which one of another piece is sought
FREEDOM = 12.0  # the evidence for each e-fold by which a match is nearer than that rival
LEAST_LEAD = 4.5  # with less, a match is as often wrong as right
MOST_ZOOM = 1.7  # between mates


def alike_edges(instance: Instance) -> Matches | None:
    """The pairs of which each is the other's best match, if there are any."""
    points, bodies = _edges(instance.remember(sample, 1.0))
    centred = points - points.mean(axis=1, keepdims=True)
    chords = centred @ np.linspace(-1, 1, POINTS)
    shapes = centred / chords[:, None]
    is_bent = shapes.imag.std(axis=1) > STRAIGHT * np.ptp(shapes.real, axis=1)
    points, bodies, chords, shapes = (each[is_bent] for each in (points, bodies, chords, shapes))
    if len(shapes) <= RIVALS:
        return None
    backward = np.ascontiguousarray(-shapes[:, ::-1])
    apart, nearest = KDTree(shapes.view(float)).query(backward.view(float), RIVALS)
    one, two = np.arange(len(shapes)), nearest[:, 0]
    rivals = np.where(bodies[nearest] != bodies[two, None], apart, apart[:, -1:]).min(axis=1)
    leads = FREEDOM * np.log((rivals + 1e-9) / (apart[:, 0] + 1e-9))
    leads = (leads + leads[two]) / 2
    is_near = abs(np.log(abs(chords / chords[two]))) < np.log(MOST_ZOOM)
    one = one[(two[two] == one) & (bodies < bodies[two]) & is_near & (leads > LEAST_LEAD)]
    here, there = instance.piece_size * points[one], instance.piece_size * points[two[one], ::-1]
    found = Matches(bodies[one], bodies[two[one]], here, there, leads[one])
    return found if len(one) else None


def _edges(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Points along each stretch from one corner to another, and the piece of each."""
    corners, loops = samples.corners, samples.starts[samples.corners]
    first, count = loops.searchsorted(loops), np.bincount(loops)[loops]
    onward = first + (np.arange(len(corners)) - first + np.array(SPANS)[:, None]) % count
    starts, steps = np.broadcast_arrays(
        corners, (corners[onward] - corners) % samples.counts[corners]
    )
    is_kept = (LENGTHS[0] < steps * samples.step) & (steps * samples.step < LENGTHS[1])
    is_kept &= np.array(SPANS)[:, None] < count
    offsets = np.rint(np.outer(steps[is_kept], np.linspace(0, 1, POINTS))).astype(int)
    along = samples.points[samples.along(offsets, starts[is_kept, None])]
    return along["at"], along["body"][:, 0].astype(int)
