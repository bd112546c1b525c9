"""The findings of a search for a packing: the best one, where to look next, and when to stop."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from polypuzzle.model import Cause, Result
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.findings import Finder, Findings
from polypuzzle.search.geometry.error_model import ROUNDING, is_exact
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.hypotheses import Hypotheses
from polypuzzle.search.pack_goal import Pack, Packing
from polypuzzle.search.task import Outcome
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.answers import Answer
from polypuzzle.search.verdict.results import named
from polypuzzle.search.verdict.unsolved import STOPS

SEED_SHARE, SEEDS = (
    0.7,
    3,
)  # of the pieces, that a match must place to be a seed; the most that wait
# Patience, in work without a better packing. It doubles for each piece placed, up to half an hour.
SMALL_LOOK, MOST_DOUBLINGS = 2000, 14
LAST_LOOK = 10_000  # for a way without overlaps, once measured pieces fill the frame
TO_SPARE = 1.1  # times a measured overlap, for a tolerance that covers it even to two digits


class Seed(NamedTuple):
    """Poses that may be a packing, or near one, and the method that found them."""

    poses: Sequence[Pose]
    method: str
    merit: float = math.inf
    is_exact: bool = False


class PackFindings(Findings):
    """What matching finds is kept as for a filling, and its best arrangements become `seeds`."""

    goal: Pack

    def __init__(self, goal: Pack, hypotheses: Hypotheses, effort: float = math.inf) -> None:
        """The search is given up after so much `effort`, which is work."""
        super().__init__(goal, hypotheses)
        self.packing, self.bound, self.effort = goal.first, goal.bound(), effort
        self.floor = goal.first  # the least to end with, but no place to go on from
        self.seeds: list[Seed] = []
        self.growing = 0  # seeds that tasks have in hand
        self.last_packing = 0  # the work at the last better packing

    @property
    def placed(self) -> int:
        return len(self.packing.poses)

    def sow(self, seed: Seed) -> None:
        poses = [pose for pose in seed.poses if not pose.flipped or self.goal.may_flip[pose.piece]]
        seed = seed._replace(poses=poses)
        self.seeds = sorted([*self.seeds, seed], key=lambda each: each.merit)[-SEEDS:]

    def record(self, outcome: Outcome, finder: Finder) -> bool:
        is_progress = super().record(outcome, finder)
        found, packing = outcome.assembly, outcome.answer
        if found and (outcome.answer or is_progress):
            self._sow_from(found, outcome.answer, finder.method)
        if not isinstance(packing, Packing) or not self.goal.betters(
            packing.worth, self.packing.worth
        ):
            return False
        result = Finder(packing.result.method or finder.method, finder.stage).sign(packing.result)
        self.packing, self.last_packing = replace(packing, result=result), self.work
        return True

    def excuse(self, nodes: int) -> None:
        self.last_packing += nodes + TUNING.task_cost

    def _sow_from(self, found: Assembly, answer: Answer | None, method: str) -> None:
        if isinstance(found, CornerAssembly):
            seed = Seed(found.poses, method, found.merit, not found.model.noisy)
        elif answer:
            seed = Seed([*map(self.instance.pose, answer.result.placements)], method, is_exact=True)
        else:
            seed = Seed(
                [found.poses[n] for n in self.part_of(found).sure[0]], method, is_exact=True
            )
        if answer or len(seed.poses) > SEED_SHARE * len(self.instance.pieces):
            self.sow(seed)

    @property
    def is_at_bound(self) -> bool:
        worths = self.goal.worths
        bound = min(self.bound, worths.sum() - worths.min()) if self._is_refuted else self.bound
        return not self.goal.betters(bound, self.packing.worth)

    @property
    def _is_refuted(self) -> bool:
        """Pieces with just the frame's area fit only by filling it, which a search may rule out."""
        return self.is_disproved and is_exact(self.instance) and not self.goal.allowance

    @property
    def _filling(self) -> Result | None:
        """An answer that fills the frame with every piece, as far as measured outlines can."""
        filling = self.answer and self.finder.sign(self.answer.result)
        if not filling or filling.unplaced or self.goal.spacing:
            return None
        flipped = (self.instance.numbers[each.piece] for each in filling.placements if each.flipped)
        return filling if all(self.goal.may_flip[piece] for piece in flipped) else None

    def is_over(self, has_opened: bool) -> bool:
        if "solved" in (self.packing.result.status, self.floor.result.status):
            return True
        if self.work > self.effort:
            return True
        if (filling := self._filling) and self._excuses(filling.overlap):
            has_looked = self.work > self.last_progress + LAST_LOOK
            is_clear = filling.overlap <= self.packing.result.tolerance
            return is_clear or (has_looked and not (self.seeds or self.growing))
        if self.seeds or self.growing:
            return False
        if self.is_at_bound:
            return has_opened or self.goal.is_short_of_room or bool(self.goal.too_large)
        patience = SMALL_LOOK * 2 ** min(self.placed, MOST_DOUBLINGS)
        return has_opened and self.work > self.last_packing + patience

    def result(self, stopped: Cause) -> Result:
        if self.goal.betters(self.floor.worth, self.packing.worth):
            self.packing = self.floor
        result, filling = self.packing.result, self._filling
        if result.status == "solved":
            return result
        if filling and self._excuses(filling.overlap):
            tolerance = min(filling.tolerance, TO_SPARE * filling.overlap)
            return replace(
                result,
                status="solved",
                placements=filling.placements,
                tolerance=max(result.tolerance, tolerance),
                overlap=filling.overlap,
                method=filling.method,
                stage=filling.stage,
            )
        proof = self._proof()
        reason = proof or STOPS.get(stopped, "no way was found to fit more")
        if filling:
            needed = f"{TO_SPARE * filling.overlap:.2g} {result.puzzle.unit or ''}".strip()
            reason += f"; measured pieces may seem to overlap, and a tolerance of {needed} fits all"
        elif proof and self.is_at_bound:
            reason += "; no packing holds more"
        cause: Cause = "no-room" if proof or not stopped else stopped
        return replace(
            result, status="impossible" if proof else "partial", cause=cause, reason=reason
        )

    def _excuses(self, overlap: float) -> bool:
        """Whether an overlap is the user's own allowance, or rounding, or a picture's error."""
        instance, allowance = self.instance, self.goal.allowance
        if allowance is not None:
            return overlap <= allowance * instance.size
        return bool(instance.puzzle.pictures) or overlap <= ROUNDING * instance.size / 2

    def _proof(self) -> str:
        """Why the pieces cannot all fit, if that is certain."""
        goal, pieces = self.goal, self.instance.puzzle.pieces
        if names := [pieces[number].id for number in goal.too_large]:
            return f"{named(names)} {'is' if len(names) == 1 else 'are'} too large for the frame"
        if goal.is_short_of_room:
            spaced = ", with their spacing," * bool(goal.spacing)
            return f"the pieces{spaced} need {goal.needs.sum() / goal.room:.1%} of the frame's area"
        if self._is_refuted:
            return "the pieces have just the frame's area, and a complete search found no fit"
        return ""
