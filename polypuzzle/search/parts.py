"""The camera of a photo that shows nothing but parts which are already assembled.

No piece in it is of the usual size, so it goes by the loose pieces that fit the parts' edges.
"""

import numpy as np

from backtrack import Meter
from polypuzzle.cameras import with_cameras
from polypuzzle.geometry import assembled_parts
from polypuzzle.model import Camera, Puzzle
from polypuzzle.search import cameras
from polypuzzle.search.assembly import Matches
from polypuzzle.search.evidence.curves import pool
from polypuzzle.search.evidence.curves.calibration import of_a_drawing
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.geometry.instance import Instance

SCALES = 1.05 ** np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5])  # knobs show it no better
NOISE = 0.012  # piece sizes: what is left between mates, half way from one scale to the next
HITS, MOST_HITS = 40, 2500  # for each probe: for a unit of the parts' outlines, and in all
TELLING = 12  # the best matches, by which a scale is judged
LEAD = 4.0  # the log odds at which a match with no lead over its rivals counts
ROUNDS = SCALES[:5], SCALES[:3], SCALES[:1]  # of fitting: the scales at which matches are sought
POINTS = 32  # along a match


def with_parts_measured(puzzle: Puzzle, meter: Meter) -> Puzzle:
    """At the scale at which most fits them, and then with the tilt that those matches show."""
    parts = assembled_parts(puzzle)
    alone = {n: p for n, p in enumerate(puzzle.pictures) if p.pieces and parts >= p.pieces.keys()}
    for number, picture in alone.items():
        own = {*picture.pieces}
        worths = {
            s: _matches(_scaled(puzzle, number, s), own, meter)[1]
            for s in SCALES
            if not meter.stopped
        }
        puzzle = _scaled(puzzle, number, max(worths, key=worths.__getitem__, default=1.0)).puzzle
        for scales in ROUNDS:
            instance = Instance(puzzle)
            matches = _at_any_scale(instance, number, scales, meter)
            if meter.stopped or not len(matches.one):
                break
            puzzle = cameras.corrected(instance, matches)
    return puzzle


def _scaled(puzzle: Puzzle, number: int, scale: float) -> Instance:
    camera = puzzle.pictures[number].camera or Camera(puzzle.pictures[number].size)
    return Instance(with_cameras(puzzle, {number: camera.scaled(scale)}))


def _at_any_scale(instance: Instance, number: int, scales: np.ndarray, meter: Meter) -> Matches:
    """The best match of each piece with the parts of a photo: a tilt gives each its own scale."""
    parts, found = {*instance.puzzle.pictures[number].pieces}, []
    is_part = np.isin(instance.names, [*parts])
    for scale in scales:
        tried = _scaled(instance.puzzle, number, scale)
        one, two, here, there, leads = _matches(tried, parts, meter)[0]
        back = tried.size / instance.size / np.where(is_part, scale, 1)[:, None]
        found.append((one, two, here * back[one], there * back[two], leads))
    every = Matches(*map(np.concatenate, zip(*found, strict=True)))
    order = np.argsort(-every.evidence)
    firsts = np.unique(
        np.where(is_part[every.one], every.two, every.one)[order], return_index=True
    )[1]
    return Matches(*(each[order[firsts]] for each in every))


def _matches(instance: Instance, parts: set[str], meter: Meter) -> tuple[Matches, float]:
    """The loose pieces that lead their rivals along some parts, and the worth of the best."""

    def spend(nodes: int) -> None:
        meter.add(nodes)

    groups, is_part = of_a_drawing(NOISE).groups(instance), np.isin(instance.names, [*parts])
    hits = HITS * np.compress(is_part, instance.perimeters).sum() / instance.piece_size
    joints = pool.probed(spend, groups, CURVES.probes[:2], False, min(hits, MOST_HITS), is_part)
    joints = pool.surest(pool.compete(groups, pool.fitted(spend, groups, joints)), MOST_HITS)
    joints = joints[joints["length"] > POINTS * groups.curves.step]
    gaps, at = groups.gaps(joints, 1), groups.curves.points["at"] * instance.piece_size
    counts = np.bincount(gaps["joint"], minlength=len(joints))[:, None]
    steps = counts.cumsum(axis=0) - counts + counts * np.arange(POINTS) // POINTS
    here, there = at[gaps["point"][steps]], at[gaps["mate"][steps]]
    leads = np.minimum(joints["margin"], joints["own"])
    matches = Matches(joints["one"], joints["two"], here, there, leads - LEAD + cameras.SURE)
    return matches, float(np.sort(joints["own"])[-TELLING:].sum())
