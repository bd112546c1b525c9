"""Questions about one piece or one spot, answered without solving the puzzle.

The joints that curves suggest there are set against each other, and against chance, which is what
wins if the right piece is missing. What a result, the picture or a person holds to be sure comes
first.
"""

import math
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from backtrack import Limits, Meter
from polypuzzle.geometry import assembled_parts
from polypuzzle.model import Candidate, InputError, Point, Puzzle, Result, Ruling
from polypuzzle.search.evidence.curves import pool
from polypuzzle.search.evidence.curves.calibration import calibrate
from polypuzzle.search.evidence.curves.tuning import CURVES
from polypuzzle.search.evidence.places import ASKEW, Places
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.sides import unrolled
from polypuzzle.search.methods import METHODS, suited
from polypuzzle.search.solve import check, solve, straightened
from polypuzzle.search.start import carried_over, groups_of_poses
from polypuzzle.search.verdict.part import PROBABLE
from polypuzzle.search.verdict.sureness import LIKELIEST
from polypuzzle.search.verdict.told import in_picture, ruled

# Lengths are in piece sizes, and evidence is in log odds.
AROUND = 1.1  # of a spot: the outline whose mates are sought
PROBES = (*CURVES.probes, CURVES.close_probes[1])
HITS = 250  # for each probe and unit of that outline,
MOST_HITS = 6000  # but no more along a large part
TOUCH, SHORTEST = 0.07, 0.25  # the widest gap in a seam, and the least length of one
STEP = TOUCH / 4  # between the points of an outline, which then add little to a gap
RELIEF = 0.015  # a straighter seam is the rim, along which any two pieces of it fit
TRUST = 0.5  # the share of a joint's evidence that counts, since its gaps are not independent
BENEFIT = 2.0  # chance is what the best rival at any spot seldom reaches, and this is one spot
WEIGHED = 8  # joints for each unit of the outline, the likeliest, that are set against each other
KNOWN = 6.0  # the lead of what is held to be sure, over all else
MOST, LEAST = 5, 0.02  # candidates for one spot, and the least probability of one
SEAM_SPOTS = 7  # pairs that a seam is given by
POLYGON_SECONDS = 20.0  # straight edges tell little by themselves, so their puzzle is solved first


class Fit(NamedTuple):
    """Another piece, posed in the coordinates of the one that is asked about.

    `touching` says which of that one's points it lies along, and `mates` are its own beside each.
    """

    pose: Pose
    odds: float
    touching: np.ndarray
    mates: np.ndarray

    @property
    def relief(self) -> float:
        """How far its seam strays from a straight line."""
        points = self.mates - self.mates.mean() if len(self.mates) else np.zeros(1)
        return float(np.std((points * np.exp(-0.5j * np.angle((points**2).sum()))).imag))

    def repeats(self, other: "Fit") -> bool:
        is_like = self.pose[:2] == other.pose[:2] and abs(self.pose.turn - other.pose.turn) < ASKEW
        return is_like and 2 * (self.touching & other.touching).sum() > self.touching.sum()


class Questions:
    """A puzzle, or a result, made ready for any number of questions. `puzzle` is as it is then."""

    def __init__(self, given: Puzzle | Result) -> None:
        result, puzzle = (given, given.puzzle) if isinstance(given, Result) else (None, given)
        check(puzzle, None, None)
        instance, methods = Instance(puzzle, by_print=True), suited(METHODS, puzzle)
        if not (result or instance.is_curved):
            result = solve(puzzle, time_limit=POLYGON_SECONDS)
            instance = Instance(result.puzzle, by_print=True)
        elif not result:
            instance = straightened(instance, Meter(Limits()), methods)
        self.instance, self.puzzle = instance, instance.puzzle
        sure = result and carried_over(result, self.puzzle)
        self._known = groups_of_poses(sure, instance) if sure else ruled(instance, [])
        if self.puzzle.reference:
            self._known = in_picture(instance, self._known, {}, PROBABLE)
        self._parts = {instance.numbers[name] for name in assembled_parts(self.puzzle)}
        self._outlines: dict[int, np.ndarray] = {}
        if instance.is_curved:
            self._calibration = calibrate(instance, None, Random(0), _free, puzzle.flips, True)

    def beside(self, piece: str) -> tuple[Candidate, ...]:
        """The pieces that may go against any edge of this one."""
        number = self._number(piece)
        fits = self._weighed(self._fits(number))
        return self._ranked(number, fits, len(fits))

    def at(self, x: float, y: float, picture: int | None = None) -> tuple[Candidate, ...]:
        """The pieces that may go against the edge that is nearest to a pixel of a picture, by its
        number from 0. With none, the point is in the puzzle's own coordinates."""
        number, point = self._nearest((x, y), picture)
        away = abs(self._outline(number) - point)
        fits = self._fits(number, self._outline(number)[away.argmin()])
        fits = [fit for fit in fits if fit.touching[away.argmin()]]
        return self._ranked(number, zip(fits, _shares(fits), strict=True), MOST)

    def where(self, piece: str) -> tuple[Candidate, ...]:
        """Its places in the finished picture, and against the parts that are assembled. With
        neither, the pieces that it may go against."""
        number = self._number(piece)
        found, fits = [*self._places(number)], self._weighed(self._fits(number))
        parts = [f for f in fits if f[0].pose.piece in self._parts]
        for fit, probability in parts if found or any(p >= LEAST for _, p in parts) else fits:
            found.append(self._candidate(number, fit, probability, is_reversed=True))
        return _best(found, MOST)

    def piece_at(self, x: float, y: float, picture: int | None = None) -> str:
        """The id of the piece that a point is on, as for `at`."""
        number, point = self._nearest((x, y), picture)
        shape = self.instance.shapes([Pose(number, False, 1, 0j)])[0]
        if shape.distance(shapely.Point(point.real, point.imag)) > TOUCH * self.instance.piece_size:
            raise InputError(f"there is no piece at {x:g},{y:g}.")
        return self.instance.names[number]

    def ruling(self, one: str, two: str, accepted: bool) -> Ruling:
        """On the likeliest joint of two pieces. Two that are no parts are forbidden every joint."""
        areas, ruling = self.instance.areas, Ruling((one, two), False)
        small, large = sorted(map(self._number, (one, two)), key=areas.__getitem__)
        if not accepted and large not in self._parts:
            return ruling
        if fits := self._fits(small, only=large):
            return self._candidate(small, fits[0], 1.0).ruling(accepted)
        if accepted:
            raise InputError(f"no way was found in which pieces {one} and {two} fit each other.")
        return ruling

    def _number(self, piece: str) -> int:
        if (number := self.instance.numbers.get(str(piece))) is None:
            names = self.instance.names
            raise InputError(
                f"there is no piece {piece!r}. They run from {names[0]} to {names[-1]}."
            )
        return number

    def _nearest(self, point: Point, picture: int | None) -> tuple[int, complex]:
        """The nearest piece, and the point in its coordinates."""
        instance, puzzle, names = self.instance, self.puzzle, self.instance.names
        if not np.isfinite(point).all():
            raise InputError("the spot is not a finite point.")
        if picture is not None and picture not in range(len(puzzle.pictures)):
            raise InputError(f"there is no picture {picture}, counting from 0.")
        at = np.tile(np.array(point, float), (len(names), 1))
        if picture is not None:
            seen = puzzle.pictures[picture]
            if not (names := [name for name in seen.pieces if name in puzzle.shapes]):
                raise InputError(f"{seen.path}: it shows no piece.")
            if not shapely.box(0, 0, *seen.size).intersects(shapely.Point(point)):
                raise InputError(
                    f"{seen.path}: the spot is outside its {seen.size[0]} × {seen.size[1]} pixels."
                )
            at = np.vstack([puzzle.camera_of(name)(at[:1]) for name in names])
        shapes = [puzzle.shapes[name].polygon for name in names]
        nearest = shapely.distance(shapes, shapely.points(at)).argmin()
        number = instance.numbers[names[nearest]]
        return number, (complex(*at[nearest]) - instance.centroids[number]) / instance.size

    def _outline(self, number: int) -> np.ndarray:
        """Points round a piece and its holes, a `STEP` apart."""
        if number not in self._outlines:
            self._outlines[number] = np.concatenate(
                [
                    _even_steps(loop, STEP * self.instance.piece_size)
                    for loop in self.instance.pieces[number]
                ]
            )
        return self._outlines[number]

    def _fits(self, number: int, spot: complex | None = None, only: int | None = None) -> list[Fit]:
        """Those against a piece, near a `spot` or anywhere, the likeliest first."""
        poses = [*self._suggested(number, spot, only)] if self.instance.is_curved else []
        top = max([0.0, *(odds for _, odds in poses)])
        known = [pose for pose in self._known_beside(number) if only in (None, pose.piece)]
        fits = list[Fit]()
        for pose, odds in [(pose, top + KNOWN) for pose in known] + sorted(
            poses, key=lambda p: -p[1]
        ):
            fit = self._fit(number, pose, odds)
            is_rim = pose not in known and fit.relief < RELIEF * self.instance.piece_size
            if fit.touching.sum() * STEP > SHORTEST and not (is_rim or any(map(fit.repeats, fits))):
                fits.append(fit)
        return fits

    def _suggested(
        self, number: int, spot: complex | None, only: int | None
    ) -> Iterator[tuple[Pose, float]]:
        instance, calibration, unit = self.instance, self._calibration, self.instance.piece_size
        groups = calibration.groups(instance)
        points, askers = groups.curves.points, np.arange(len(groups.places)) == number
        is_own = points["body"] == number
        groups.taken |= groups.curves.bodies["is_frame"][points["body"]]
        if spot is not None:
            groups.taken |= is_own & (abs(points["at"] - spot / unit) > AROUND)
        if only is not None:
            groups.taken |= ~is_own & (points["body"] != only)
        length = np.count_nonzero(is_own & ~groups.taken) * groups.curves.step
        joints = pool.probed(
            _free, groups, PROBES, calibration.flips, min(MOST_HITS, HITS * length), askers
        )
        joints = pool.compete(groups, pool.fitted(_free, groups, joints))
        if only is None:  # a person who names both may take a ruling back
            joints = joints[groups.rulings.on_joints(joints) >= 0]
        leads = joints["own"] - calibration.chance * np.sqrt(joints["length"].clip(1))
        for index in np.argsort(-leads)[: math.ceil(WEIGHED * length)]:
            one, two, flip, turn, shift = joints[["one", "two", "flip", "turn", "shift"]][
                index
            ].item()
            pose, odds = Pose(one, flip, turn, unit * shift), TRUST * float(leads[index]) + BENEFIT
            pose = pose.inverse()._replace(piece=two) if one == number else pose
            if self.puzzle.reference:
                odds += instance.remember(Places).evidence(Pose(number, False, 1, 0j), pose)
            yield pose, odds

    def _known_beside(self, number: int) -> Iterator[Pose]:
        for group in self._known:
            for own in (pose for pose in group if pose.piece == number):
                shapes, reach = self.instance.shapes(group), TOUCH * self.instance.piece_size
                for index in shapely.STRtree(shapes).query(
                    shapes[group.index(own)], "dwithin", reach
                ):
                    if group[index] is not own:
                        yield own.inverse().carry(group[index])

    def _fit(self, number: int, pose: Pose, odds: float) -> Fit:
        own, others = self._outline(number), self._outline(pose.piece)
        placed = pose.turn * (-others.conj() if pose.flipped else others) + pose.centre
        reach = TOUCH * self.instance.piece_size
        near = np.flatnonzero(abs(own - pose.centre) < abs(others).max() + reach)
        seen = np.flatnonzero(abs(placed) < abs(own).max() + reach)
        gaps, nearest = KDTree(placed[seen, None].view(float)).query(own[near, None].view(float))
        touching = np.zeros(len(own), bool)
        touching[near] = gaps < reach
        return Fit(pose, odds, touching, others[seen[nearest[gaps < reach]]])

    def _weighed(self, fits: list[Fit]) -> list[tuple[Fit, float]]:
        """Each with its probability, among those that lie along most of the same edge."""
        touching = np.array([fit.touching for fit in fits], np.float32, ndmin=2)
        shared = touching @ touching.T
        are_rivals = shared > np.minimum.outer(shared.diagonal(), shared.diagonal()) / 2
        odds = np.array([fit.odds for fit in fits])
        totals = (np.logaddexp.reduce(odds[row], initial=0) for row in are_rivals[: len(fits)])
        return [(fit, math.exp(fit.odds - total)) for fit, total in zip(fits, totals, strict=True)]

    def _places(self, number: int) -> Iterator[Candidate]:
        if self.puzzle.reference:
            places, alone = self.instance.remember(Places), [Pose(number, False, 1, 0j)]
            groups = (each for each in self._known if any(p.piece == number for p in each))
            for poses, probability in places.located(next(groups, alone)):
                pose = next(each for each in poses if each.piece == number)
                yield Candidate(self.instance.placement(pose), min(probability, LIKELIEST))

    def _ranked(
        self, number: int, fits: Iterable[tuple[Fit, float]], most: int
    ) -> tuple[Candidate, ...]:
        return _best((self._candidate(number, *each) for each in fits if each[1] >= LEAST), most)

    def _candidate(
        self, number: int, fit: Fit, probability: float, is_reversed: bool = False
    ) -> Candidate:
        """The other piece beside this one or, if `is_reversed`, this one beside that."""
        instance, along = self.instance, self._outline(number)[fit.touching]
        some = ((np.arange(SEAM_SPOTS) + 0.5) * len(along) / SEAM_SPOTS).astype(int)
        sides = [(number, along[some]), (fit.pose.piece, fit.mates[some])]
        pose = fit.pose.inverse()._replace(piece=number) if is_reversed else fit.pose
        sides = sides[::-1] if is_reversed else sides
        spots = (
            self.puzzle.pieces[n].shape.spots(
                (at * instance.size + instance.centroids[n])[:, None].view(float)
            )
            for n, at in sides
        )
        fixed = sides[0][0]
        shift = (instance.centroids[fixed] - instance.origin) / instance.size
        placement = instance.placement(pose._replace(centre=pose.centre + shift))
        seam = tuple(map(tuple, np.transpose([*spots]).round(3).tolist()))
        return Candidate(placement, min(probability, LIKELIEST), instance.names[fixed], seam)


def _even_steps(loop: list[complex], step: float) -> np.ndarray:
    lengths, closed = unrolled(loop)
    return np.interp(np.arange(0, lengths[-1], step), lengths, closed)


def _free(nodes: int) -> None:
    """A question has no limit of work to count against."""


def _shares(fits: list[Fit]) -> list[float]:
    total = np.logaddexp.reduce([0.0, *(fit.odds for fit in fits)])
    return [math.exp(fit.odds - total) for fit in fits]


def _best(candidates: Iterable[Candidate], most: int) -> tuple[Candidate, ...]:
    likely = (each for each in candidates if each.probability >= LEAST)
    return tuple(sorted(likely, key=lambda each: -each.probability)[:most])
