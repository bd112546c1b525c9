"""What can be given of an assembly that is no answer: its sure groups, or a guess."""

from functools import cached_property, partial
from itertools import compress

import numpy as np

from polypuzzle.model import SURE, Cause, Result
from polypuzzle.search.assembly import Assembly, seams_of
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry.overlaps import clear_of_others
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict import faults, sureness
from polypuzzle.search.verdict.accounts import Account, Standard
from polypuzzle.search.verdict.results import verified
from polypuzzle.search.verdict.sureness import (
    Probabilities,
    at_least,
    groups_of,
    in_frame,
)
from polypuzzle.search.verdict.told import Groups, in_picture, ruled, still_made
from polypuzzle.verify import RESOLUTION

# Once sure pieces fill so much of a frame, or all plainly fit, another is placed if its joints are
# so probable, or if this share of its outline is in contact, with some evidence.
FILLED, PROBABLE, SNUG, SOME = 0.5, 0.9, 0.6, 1.5


class Part:
    def __init__(self, standard: Standard, found: Assembly) -> None:
        self.standard, self.instance, self.found = standard, standard.instance, found

    @cached_property
    def joints(self) -> Probabilities:
        return sureness.probabilities(self.instance, self.found)

    @cached_property
    def fault(self) -> tuple[Cause, str] | None:
        found = self.found
        if clash := faults.clash(self.instance, found):
            return clash
        return faults.fault(self.standard, found) if isinstance(found, CornerAssembly) else None

    @property
    def explains_all(self) -> bool:
        """Whether it shows a fault of the shapes, which no other assembly could mend."""
        return bool(self.fault and self.fault[0] != "print")

    @property
    def is_plain(self) -> bool:
        """Whether all pieces fit together, and far better than by chance."""
        found = self.found
        return isinstance(found, CornerAssembly) and found.fits_together and found.is_convincing

    @cached_property
    def sure(self) -> list[set[int]]:
        """The groups that joints hold and, in a frame that is mostly filled, whatever fits it."""
        instance, found = self.instance, self.found
        if instance.is_printed or not instance.frame:
            return self._groups(SURE)
        all_fit = isinstance(found, CornerAssembly) and found.fits_together
        if (all_fit and not found.model.noisy) or (self.fault and self.fault[0] == "frame-size"):
            return self._groups(0.0)
        (held,) = self._groups(SURE)
        is_filled = sum(instance.areas[n] for n in held) > FILLED * instance.frame_area
        if not (is_filled or self.is_plain):
            return [held]
        return [self._with_snug(held | self._groups(PROBABLE)[0])]

    def _with_snug(self, held: set[int]) -> set[int]:
        """Those, and pieces that lie snugly with some evidence: few places are left for them."""
        instance, kept = self.instance, self._groups(0.0)[0]
        if kept - held and not instance.is_curved:  # one that is left out lends no support
            (clear,) = self._without_overlaps([[p for p in self.account.poses if p.piece in kept]])
            kept = held | {pose.piece for pose in clear}
        while True:
            joints, bodies = self.found.joints, {*kept, len(instance.pieces)}
            seams = seams_of({pair: joints[pair] for pair in joints if bodies.issuperset(pair)})
            loose = {
                n
                for n in kept - held
                if seams[n].length * instance.piece_size < SNUG * instance.perimeters[n]
                or seams[n].evidence < seams[n].free + SOME
            }
            if not loose:
                return kept
            kept -= loose

    @cached_property
    def account(self) -> Account:
        return self.standard.account_of_part(self.found)

    @cached_property
    def groups(self) -> Groups:
        """Those that are given. Curves that overlap have no joint, but polygons may."""
        poses = {n: Pose(n, False, 1, 0j) for n in range(len(self.instance.pieces))}
        poses |= {pose.piece: pose for pose in self.account.poses}
        every = self._groups(0.0) if self.standard.guess else self.sure
        groups = [[poses[number] for number in sorted(each)] for each in every if each]
        groups = self._as_told(groups, 0.0 if self.standard.guess else SURE)
        if self.instance.puzzle.reference:
            return [each for each in groups[:1] if each]
        return groups if self.instance.is_curved else self._without_overlaps(groups)

    @property
    def likely(self) -> Groups:
        """The groups that another method may go on from."""
        poses = {pose.piece: pose for pose in self.found.poses}
        groups = [[poses[n] for n in sorted(each) if n in poses] for each in self._groups(PROBABLE)]
        return [each for each in self._as_told(groups, PROBABLE) if each]

    def _as_told(self, groups: Groups, least: float) -> Groups:
        instance = self.instance
        groups = ruled(instance, groups) if instance.puzzle.rulings else groups
        return (
            in_picture(instance, groups, self.joints, least)
            if instance.puzzle.reference
            else groups
        )

    @property
    def held(self) -> int:
        return sum(map(len, self.groups if self.instance.is_told else self.sure))

    def _groups(self, least: float) -> list[set[int]]:
        """A frame holds one: its own block, and the largest that lies in it."""
        instance, frame = self.instance, len(self.instance.pieces)
        every = range(frame if not (least or instance.frame) else 0)
        groups = groups_of(instance, at_least(self.joints, least), every)
        if not instance.frame:
            return groups
        seated = in_frame(instance, self.joints) | {frame}
        largest = next(each for each in groups if each <= seated)
        return [(largest - {frame}) | in_frame(instance, at_least(self.joints, least))]

    def _without_overlaps(self, groups: Groups) -> Groups:
        """Of two pieces that overlap, the one with less evidence is left out."""
        instance, account = self.instance, self.account
        support = {body: seam.evidence for body, seam in seams_of(self.found.joints).items()}
        support |= dict.fromkeys(instance.fixed.tolist(), np.inf)
        depth, kept = max(account.tolerance / 2, RESOLUTION), []
        for group in groups:
            group = sorted(group, key=lambda pose: -support.get(pose.piece, 0))
            clear = clear_of_others(group, instance, account.frame_scale, depth)
            kept.append(list(compress(group, clear)))
            if self.standard.guess and not instance.frame:
                kept += [[pose] for pose in compress(group, ~clear)]
        return list(filter(None, kept))

    def result(self) -> Result:
        least = 0.0 if self.standard.guess else SURE
        joints = {pair: self.joints[pair] for pair in at_least(self.joints, least)}
        tolerance = self.account.tolerance
        if self.instance.is_told:  # pieces may lie where no contact has settled them
            joints = still_made(self.instance, joints, self.account.poses, self.groups)
            tolerance = self.instance.loosest if self.standard.tolerance is None else tolerance
        of = partial(verified, "partial", self.account, joints, tolerance)
        result = of(self.groups) or of(self._without_overlaps(self.groups))
        return result or bare(self.standard, self.instance.loosest)


def bare(standard: Standard, tolerance: float) -> Result:
    """The result with no piece but the hints."""
    puzzle = standard.instance.puzzle
    groups = (tuple(hint.piece for hint in puzzle.placed),) * bool(puzzle.placed)
    return Result("partial", puzzle, puzzle.placed, standard.in_units(tolerance), groups=groups)
