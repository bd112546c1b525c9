"""Accounts of a misfit: exact outlines, rounding, a kerf, play in the tray, or measuring error.

The simplest account that holds sets the tolerance. Its measuring error is what the pieces' own
angles and lengths show, so the tolerance never grows to cover a gap.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from polypuzzle.model import Result
from polypuzzle.search.adjust import GROWTH, INSET, SCALE
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry.error_model import (
    FINEST_NOISE,
    ROUNDING,
    Corrected,
    ErrorModel,
    deficit,
    is_exact,
)
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.precision import NOISE_PER_ERROR
from polypuzzle.search.geometry.settling import Settled, settle
from polypuzzle.search.geometry.traits import chord_error, have_twin_edges
from polypuzzle.verify import LOOSEST_BY_PIECE

# The widest gap between pieces that are rightly placed is some kerfs, since gaps widen where cuts
# meet, plus some corner errors, since the worst of hundreds lies far out.
KERFS, LONE_KERFS = 1.5, 2.0  # beside measuring error, and with none
USUAL_ERRORS, MOST_ERRORS = 4.0, 6.0
ROUGHEST = 0.035  # of a piece's size: corners that err by more fit anywhere
BLEMISH = 0.002  # a gap that nobody would see, however precise the pieces are
ROUGH_CORNER = 0.006  # what one badly measured corner may leave, if every piece has found a place
EXACT_REACHES = 3.0  # the tolerance of exact outlines
# Right arrangements have a scatter of up to 1.5 corner errors. A wrong frame strains every contact.
MOST_SCATTER, STRAIN = 1.9, 1.5e-4
LENS = 0.0015  # more for a picture: its errors bend and swell all outlines, and keep their angles
EXCESS_AREA = 0.002  # of the pieces over the frame, that is no sign of a frame that is too small
STEPS = 0.75  # of the last digit: the worst misfit that rounding explains
# Coarser last digits than these, in whole numbers and in decimals, are meant exactly.
COARSEST_WHOLE, COARSEST_DECIMAL = 0.0105, 0.03
# With less merit than this for each piece, pieces may fill a frame by chance. A gap of so many
# piece sizes is then a reason to look further. The larger one is no fit, and nor is such an
# overlap: a chipped corner leaves a gap alone, but a piece in the wrong place overlaps as well.
CLEAR_MERIT, TELLING_GAP, STUFFED_GAP, STUFFED_OVERLAP = 1.0, 0.025, 0.085, 0.035
TIGHT = 1e-3  # the frame's weight, against that of the pieces' contacts, for them to stay together
IN_LINE = 0.99  # the mean cosine of twice the angle between contacts that are all parallel
FEW, ODD_ONE = range(5, 13), 6.0  # pieces; and how many times better the rest then fit
# A frame is stretched by more than a scanner does it, with log odds that chance does not give.
LEAST_STRETCH, STRETCH_ODDS = 0.008, 7.0
NUDGE = 5e-4  # a stretch that is too slight to make or break a contact
FLATTERY = 2.0  # the best matches are chosen for fitting well, and may halve the error
TIGHT_ERRORS = 3.0  # a gap that leaves no room for a swap of near twins
# The widest gap or overlap between curved pieces that belong together is some noises, and what the
# rounding of corners leaves at a junction, in piece sizes. Outlines that were measured also have
# fluff and chips: in a picture of any size up to so much, and else the more the noisier they are.
NOISES, JUNCTION, FLUFF, FLUFF_NOISES = 20.0, 0.03, 0.1, 50.0
ROUNDS = 5  # of settling, for exact outlines to come to rest


@dataclass(frozen=True)
class Account:
    """Poses at rest, and the misfit that may be expected of them: that of curves, by default."""

    standard: "Standard"
    found: Assembly

    @property
    def poses(self) -> list[Pose]:
        return self.found.poses

    @property
    def model(self) -> ErrorModel:
        return self.found.model

    @property
    def frame_scale(self) -> float:
        """The scale of the frame in the result. Only that of a photo may change."""
        return self.model.scale if self.standard.instance.resizable else 1.0

    @property
    def tolerance(self) -> float:
        return self.tolerances[0]

    @property
    def tolerances(self) -> list[float]:
        """Those that it may be given with. A socket in a rim passes for a hole if its neck is
        within the tolerance, so with no frame one that leaves blemishes out is tried too."""
        instance, model = self.standard.instance, self.model
        if self.standard.tolerance is not None:
            return [self.standard.tolerance]
        fluff = FLUFF * instance.piece_size
        fluff = fluff if instance.puzzle.pictures else min(fluff, FLUFF_NOISES * model.noise)
        spacing = 2 * (model.growth + model.inset)  # pieces that lie loose lean against two sides
        usual = KERFS * spacing + NOISES * model.noise + JUNCTION * instance.piece_size
        most = min(instance.loosest, LOOSEST_BY_PIECE * instance.piece_size)  # of one, not a part
        return [min(most, usual + more) for more in (fluff, 0.0)[: 2 - bool(instance.frame)]]

    def explains(self, result: Result) -> bool:
        """Whether a verified result fits as well as this account says."""
        return True

    def rank(self, result: Result) -> tuple[float, float]:
        """The flaw of an answer, and its doubt."""
        return -self.found.merit, math.inf


@dataclass(frozen=True)
class CornerAccount(Account):
    found: CornerAssembly
    settled: Settled
    error: float  # of a corner
    rounding: float = 0.0  # the step of the last digit, if rounding is the account

    @property
    def poses(self) -> list[Pose]:
        return self.settled.poses

    @property
    def model(self) -> ErrorModel:
        return self.settled.model

    @property
    def spacing(self) -> float:
        """The gap that the kerf or the play leaves, between pieces or beside the frame."""
        model, instance = self.settled.model, self.standard.instance
        play = model.growth + model.inset
        if not instance.resizable and model.scale < 1:
            play += (1 - model.scale) * instance.frame_radius
        return max(2 * model.growth, play, 0.0)

    @property
    def oversize(self) -> float:
        """What exact pieces show that they were grown by, as they are to make up for a beam."""
        precision = self.found.precision
        return max(0.0, -precision.growth) if precision.is_exact else 0.0

    @property
    def _is_exact(self) -> bool:
        return not self.found.model.noisy and self.settled is self.found.settled

    @property
    def slack(self) -> float:
        """The widest gap or overlap that errors explain."""
        if self._is_exact:
            return EXACT_REACHES * self.found.model.reach
        slack = (
            BLEMISH + 2 * LONE_KERFS * self.oversize + max(MOST_ERRORS * self.error, self.rounding)
        )
        measured = self.error > ROUNDING or self.standard.instance.puzzle.pictures
        return max(slack, ROUGH_CORNER if measured and not self.found.left else 0.0)

    @property
    def _by_chance(self) -> bool:
        return self.found.merit < CLEAR_MERIT * len(self.found.poses) and self.error > ROUNDING

    @property
    def tolerances(self) -> list[float]:
        standard, spacing = self.standard, self.spacing
        if standard.tolerance is not None:
            return [standard.tolerance]
        tolerance = max(
            KERFS * spacing + self.slack, LONE_KERFS * spacing + min(self.slack, BLEMISH)
        )
        if self._by_chance:
            tolerance = min(tolerance, spacing + STUFFED_GAP * standard.instance.piece_size)
        return [min(tolerance, standard.instance.loosest)]

    @property
    def usual(self) -> float:
        """The worst gap that a right arrangement is likely to have."""
        error = self.error * self.found.precision.true_share
        usual = LONE_KERFS * self.spacing + min(self.slack, BLEMISH + USUAL_ERRORS * error)
        if self._by_chance:
            usual = min(usual, self.spacing + TELLING_GAP * self.standard.instance.piece_size)
        return max(usual, self.rounding)

    def worst(self, result: Result) -> float:
        return max(result.gap, result.overlap) / self.standard.instance.size

    def rank(self, result: Result) -> tuple[float, float]:
        """The worst gap alone may be that of one chipped piece, so the typical one counts too."""
        worst = self.worst(result)
        return worst * math.sqrt(self.found.settled.scatter + FINEST_NOISE), worst / self.usual

    def hides_a_fault(self, result: Result) -> bool:
        """Whether a few pieces fit far better without one of them, or in a stretched frame.

        Either fault makes them all seem rough.
        """
        settled, instance, worst = self.settled, self.standard.instance, self.worst(result)
        if self.standard.tolerance is not None or len(settled.poses) > FEW[-1]:
            return False
        may_be_stretched = worst > 2 * BLEMISH and not instance.resizable
        if may_be_stretched and self._is_frame_stretched(max(settled.reach, worst)):
            return True
        if worst <= LONE_KERFS * self.spacing + ROUGH_CORNER or len(settled.poses) not in FEW:
            return False
        shapes = Corrected(instance, settled.model)
        return any(
            ODD_ONE * settle(shapes, rest, reach=settled.reach, rounds=ROUNDS).misfit.max() < worst
            for rest in combinations(settled.poses, len(settled.poses) - 1)
        )

    def _is_frame_stretched(self, reach: float) -> bool:
        """Whether it is plainly longer one way, and shorter across, than the pieces are."""
        settled, measured = self.settled, []
        for stretch in (0, NUDGE, NUDGE * 1j):
            shapes = Corrected(self.standard.instance, settled.model)
            shapes.frame = [[at + stretch * at.conjugate() for at in loop] for loop in shapes.frame]
            pairs = settle(shapes, settled.poses, reach=reach).touching
            rows = pairs[["first", "second", "low_gap", "high_gap"]].tolist()
            measured.append({row[:2]: row[2:] for row in rows})
        contacts = sorted(set.intersection(*map(set, measured)))
        gaps, *nudged = (np.ravel([each[pair] for pair in contacts]) for each in measured)
        rates = np.transpose(nudged - gaps)
        fitted = np.linalg.lstsq(rates, gaps, rcond=None)[0]
        before, after = (each @ each + ROUNDING**2 for each in (gaps, gaps - rates @ fitted))
        log_odds = (len(gaps) - 3 * (len(settled.poses) + 1)) / 2 * math.log(before / after)
        return log_odds > STRETCH_ODDS and NUDGE * math.hypot(*fitted) > LEAST_STRETCH

    def may_hide_twins(self, result: Result) -> bool:
        """Whether the fit is worse than the pieces' precision explains, if within its tolerance."""
        model, precision = self.found.model, self.found.precision
        tight = TIGHT_ERRORS * precision.error * precision.true_share
        return self.worst(result) > self.spacing + tight and model.noisy and model.noise > tight

    def explains(self, result: Result) -> bool:
        """No kerf makes an overlap."""
        if self.standard.tolerance is not None:
            return True
        deepest = result.overlap / self.standard.instance.size
        stuffed = self._by_chance and deepest > STUFFED_OVERLAP * self.standard.instance.piece_size
        within = self.worst(result) <= self.tolerance and deepest <= self.slack and not stuffed
        return self.holds and (within or self._is_exact)

    @property
    def holds(self) -> bool:
        """Whether the contacts bear the account out, as a whole."""
        instance, settled, model = self.standard.instance, self.settled, self.settled.model
        if self.error > ROUGHEST * instance.piece_size:
            return False
        if self._is_exact or not instance.frame:
            return True
        has_room = not instance.resizable and sum(instance.areas) < instance.frame_area
        if self.found.left and has_room and self._by_chance:  # a wider kerf stands in for those
            return False
        # A misplaced piece makes all seem rough, which would excuse a frame of another size.
        share = min(1.0, FLATTERY * self.found.precision.true_share)
        error = share * self.error + LENS * bool(instance.puzzle.pictures)
        least = -error - self.oversize - EXCESS_AREA / sum(instance.perimeters)
        if self.rounding:
            return settled.misfit.max() <= STEPS * self.rounding and model.inset >= 0
        # A strain does no harm if all the seams across the frame add up to a mere blemish.
        # Pieces in one row, with gaps between them and none beside the frame, lack a strip.
        rim = model.inset + (0.0 if _in_one_row(settled) else max(model.growth, 0.0))
        return (
            2 * len(settled.touching) > len(self.found.settled.touching)  # or the worst are lost
            and settled.scatter <= max(MOST_SCATTER * error + STRAIN, BLEMISH * instance.piece_size)
            and model.growth >= least
            and rim >= least - error - self.oversize
            and (instance.resizable or model.scale <= 1)
        )


@dataclass(frozen=True)
class Standard:
    """What a puzzle's misfits are judged by. `tolerance` and `kerf` are the user's, or None."""

    instance: Instance
    tolerance: float | None = None
    kerf: float | None = None
    guess: bool = False  # whether joints that are not sure are given too

    @classmethod
    def given(
        cls, instance: Instance, tolerance: float | None, kerf: float | None, guess: bool = False
    ) -> "Standard":
        """From lengths in the puzzle's unit."""
        tolerance, kerf = (each and each / instance.size for each in (tolerance, kerf))
        return cls(instance, tolerance, kerf, guess)

    def account(self, found: Assembly) -> Account | None:
        """The simplest account that holds. With the user's tolerance, any will do."""
        if not isinstance(found, CornerAssembly):
            return Account(self, found)
        accounts = self._accounts(found)
        return next((each for each in accounts if self.tolerance is not None or each.holds), None)

    def account_of_part(self, found: Assembly) -> Account:
        """An account for an assembly that is no answer, which leaves each fault where it is."""
        if not isinstance(found, CornerAssembly):
            return Account(self, found)
        if not found.model.noisy or not self.instance.frame:
            return CornerAccount(self, found, found.settled, self.error_of(found))
        account = self.account(found)
        if isinstance(account, CornerAccount) and account.settled.misfit.max() <= account.slack:
            return account
        return self.as_a_whole(found)

    def model_shown(self, found: CornerAssembly) -> ErrorModel:
        """The error model that an assembly's own contacts suggest."""
        error, growth, *_ = found.precision
        strained = error < found.settled.scatter / 2  # so it mismeasures the kerf as well
        model = replace(found.model, growth=growth) if strained else found.settled.model
        return replace(self.tamed(model), noise=max(NOISE_PER_ERROR * error, 2 * ROUNDING))

    def tamed(self, model: ErrorModel) -> ErrorModel:
        """A settled model, within reason: the frame is cut and measured as the pieces are."""
        growth = max(model.growth, -model.noise) if self.kerf is None else self.kerf / 2
        return replace(
            model, growth=growth, inset=min(max(model.inset, -abs(growth)), 1.5 * abs(growth))
        )

    def error_of(self, found: CornerAssembly) -> float:
        """The error of a corner."""
        error = 0.0 if self._is_drawn else found.precision.error
        if self._chord_error:  # points along two curves need not match, however precise
            error = min(error, found.settled.scatter)
        return max(error, self._chord_error)

    @cached_property
    def _is_drawn(self) -> bool:
        """Whether the numbers are too round to be measurements, or edges match to all digits."""
        if self._step:
            return not self.last_digit
        return have_twin_edges([piece[0] for piece in self.instance.pieces])

    @cached_property
    def _chord_error(self) -> float:
        outlines = (*self.instance.frame, *self.instance.pieces)
        return chord_error([loop for outline in outlines for loop in outline])

    def in_units(self, length: float) -> float:
        """In the puzzle's unit, and to twelve digits, so that a user's own number comes back."""
        return float(f"{length * self.instance.size:.12g}")

    def _accounts(self, found: CornerAssembly) -> Iterator[CornerAccount]:
        instance, model = self.instance, found.model
        bare = instance.frame_area - found.filled * instance.piece_size**2
        if not model.noisy and (not instance.frame or abs(bare) < 3 * ROUNDING):
            yield CornerAccount(self, found, found.settled, 0.0)
        error = self.error_of(found)
        if not instance.frame:  # nothing keeps shrunken pieces apart, so a kerf shows as error
            yield CornerAccount(self, found, found.settled, max(error, found.settled.scatter))
            return
        kerf = [GROWTH] if self.kerf is None else []
        # Outlines that were smoothed for more noise than they have would blur the account.
        noise = _noise_shown(found, error) if found.precision.is_exact else model.noise
        start = ErrorModel(noise, model.growth if model.growth > 0 or not kerf else 0.0)
        if found.precision.is_exact and model.noisy and abs(deficit(instance)) < FINEST_NOISE:
            snug = self._settle(found, ErrorModel(noise), [], model.reach)
            yield CornerAccount(self, found, snug, error)
        if instance.resizable:
            start, free = model, [[*kerf, INSET, SCALE]]
        else:
            free = [kerf, [*kerf, INSET]]
            free = free[1:] if self.tolerance is not None or instance.puzzle.pictures else free
        play = max(model.reach, 2 * min(bare / instance.frame_perimeter, instance.loosest))
        for unknowns in free:
            reach = play if INSET in unknowns and not model.noisy else model.reach
            settled = self._settle(found, start, unknowns, reach)
            yield CornerAccount(self, found, settled, error)
        if instance.resizable or self.kerf:
            return
        bare_pieces = ErrorModel(noise)
        yield CornerAccount(self, found, self._settle(found, bare_pieces, [SCALE], play), error)
        for unknowns in ([], [INSET]) if self.last_digit and not is_exact(instance) else ():
            settled = self._settle(found, bare_pieces, unknowns, max(play, self.last_digit), TIGHT)
            yield CornerAccount(self, found, settled, error, self.last_digit)

    def _settle(
        self,
        found: CornerAssembly,
        model: ErrorModel,
        free: list[int],
        reach: float,
        frame_weight: float = 1.0,
    ) -> Settled:
        shapes, poses = self.instance.remember(Corrected, model, True), found.settled.poses
        return settle(
            shapes, poses, reach=reach, free=free, rounds=ROUNDS, frame_weight=frame_weight
        )

    def as_a_whole(self, found: CornerAssembly) -> CornerAccount:
        """The pieces as they fit each other, seated against the sides that most of them touch."""
        error, growth = self.error_of(found), found.precision.growth
        model = ErrorModel(_noise_shown(found, error), growth, scale=found.settled.model.scale)
        settled = settle(
            Corrected(self.instance, model),
            found.settled.poses,
            reach=found.model.reach,
            free=[],
            rounds=3 * ROUNDS,
            spread=error + STRAIN / 10,
            frame_weight=TIGHT,
        )
        return CornerAccount(self, found, settled, error)

    @cached_property
    def _step(self) -> float | None:
        """The step of the last digit in the puzzle's coordinates, if they have few."""
        puzzle = self.instance.puzzle
        shapes = (*puzzle.frame, *puzzle.shapes.values())
        numbers = np.array([point for shape in shapes for point in shape.outline])
        for step in () if puzzle.pictures else (1.0, 0.5, 0.1, 0.05, 0.01, 1e-3, 1e-4):
            if np.abs(numbers / step - np.round(numbers / step)).max() < 1e-6:
                return step
        return None

    @cached_property
    def last_digit(self) -> float:
        """That step as a length, or 0 if the coordinates are meant exactly."""
        coarsest = COARSEST_WHOLE if self._step == 1 else COARSEST_DECIMAL
        step = (self._step or 0.0) / self.instance.size
        return step if step < coarsest else 0.0


def _noise_shown(found: CornerAssembly, error: float) -> float:
    return min(found.model.noise, max(NOISE_PER_ERROR * error, 2 * ROUNDING))


def _in_one_row(settled: Settled) -> bool:
    edges = settled.edges[settled.touching["first"][settled.between_pieces]]
    doubled = np.exp(2j * np.angle(edges["stop"] - edges["start"]))
    return abs(doubled.sum()) >= IN_LINE * len(doubled)
