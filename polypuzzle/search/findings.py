"""What the search has found so far, and when it should stop. The methods share nothing else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from random import Random
from typing import NamedTuple

import shapely

from polypuzzle.model import Cause, Result
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel, is_exact
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.goal import Goal
from polypuzzle.search.hypotheses import Hypotheses, Hypothesis
from polypuzzle.search.task import Outcome
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict import faults
from polypuzzle.search.verdict.accounts import CornerAccount
from polypuzzle.search.verdict.answers import Answer
from polypuzzle.search.verdict.part import Part
from polypuzzle.search.verdict.unsolved import disproved, unsolved


@dataclass(eq=False)
class Incumbent:
    """Polygons under repair. An assembly that is about as good, or better, takes over."""

    current: CornerAssembly | None = None
    contact_bonus: float = 0.0
    fruitless: int = 0  # repairs since the record last rose
    record: float = -math.inf

    def value(self, found: CornerAssembly) -> float:
        return found.merit + self.contact_bonus * (found.contact + TUNING.filling * found.filled)

    def offer(self, found: CornerAssembly, setback: float = 0.0) -> bool:
        """Take `found` if it is no worse than `setback`. True if that is progress."""
        if self.contact_bonus and self.current and found.model.noise > self.current.model.noise:
            return False  # any pieces pack tightly if the noise may grow
        value = self.value(found)
        if not self.current or value > self.value(self.current) - setback:
            self.current = found
        if rose := value > self.record + TUNING.progress:
            self.record, self.fruitless = value, 0
        return rose


class Finder(NamedTuple):
    """A method, and the strategy that it belongs to."""

    method: str = ""
    stage: str = ""

    def sign(self, result: Result) -> Result:
        return replace(result, method=self.method, stage=self.stage)


class Findings:
    """`start` holds the groups of an earlier result, for the methods to go on from."""

    def __init__(
        self, goal: Goal, hypotheses: Hypotheses, start: Sequence[Sequence[Pose]] = ()
    ) -> None:
        self.goal, self.instance, self.hypotheses = goal, goal.instance, hypotheses
        self.start, self.random = start, Random(0)
        self.told = Part(goal.standard, Assembly(ErrorModel(0.0), []))  # with no search at all
        self.leaders: dict[type, Assembly] = {}  # of each kind, the one with the most merit
        self.best = Incumbent()  # the same, for the repairs of polygons,
        self.best_whole = Incumbent()  # among those in which all pieces fit together,
        self.best_exact = Incumbent()  # and among those of exact outlines
        self.rival = Incumbent()  # the best of another layout, which no repair has taken up yet
        self.answer: Answer | None = None
        self.doubt = math.inf  # how loose the answer is, over what is usual for pieces like these
        self.no_exact_solution = self.is_settled = False
        self.work = self.last_progress = 0
        self._gains: dict[int, int] = {}  # the work by which so many pieces were first placed
        self.finder = Finder()  # of the answer, or else of the leader
        self.weights: dict[Hypothesis, float] = {}
        self.part_of = lru_cache(maxsize=4)(partial(Part, goal.standard))
        self._signs = lru_cache(maxsize=4)(self._signs_of)

    @property
    def given(self) -> Sequence[Sequence[Pose]]:
        """The groups to go on from: an earlier result's, or else those that the puzzle is told."""
        return self.start or (self.told.likely if self.instance.is_told else ())

    @property
    def top(self) -> float:
        return self.best.current.merit if self.best.current else 0.0

    @property
    def placed(self) -> int:
        """How many pieces the result would place, were the search to stop now."""
        if self.answer:
            return len(self.answer.result.placements)
        return sum(map(len, part.groups)) if (part := self._part) else len(self.instance.hints)

    @property
    def _leaders(self) -> list[CornerAssembly]:
        """The best assembly of polygons, and those with less merit that place every piece."""
        others = (self.best_whole.current, self.best_exact.current)
        every = (self.best.current, *(each for each in others if each and not each.left))
        return [each for each in dict.fromkeys(every) if each]

    @property
    def _part(self) -> Part | None:
        """That with most to show. Pieces that merely all went in are no rival to the leader."""
        if self.is_disproved:
            return self.part_of(self.best_exact.current) if self.best_exact.current else None
        whole = self.best_whole.current
        if self.goal.standard.guess and self.instance.is_printed and self.instance.frame and whole:
            return self.part_of(whole)  # blank pieces add nothing to the leader
        rivals = [each for each in self._leaders if each.is_telling or each.precision.is_exact]
        parts = [self.part_of(each) for each in (*self.leaders.values(), *rivals)]
        parts += [self.told] * self.instance.is_told
        return max(parts, key=lambda part: (part.explains_all, part.held), default=None)

    def reweigh(self) -> None:
        self.weights = self.hypotheses.weights(self.top, self.work)

    def record(self, outcome: Outcome, finder: Finder) -> bool:
        """Take in what a task has found. True if it is a win: a better answer or assembly."""
        self.work += outcome.statistics.nodes + TUNING.task_cost
        if outcome.ruled_out:
            self.rule_out(outcome.ruled_out)
        if not (found := outcome.assembly):
            return False
        leader = self.leaders.get(type(found))
        if won := not leader or found.merit > leader.merit:
            self.leaders[type(found)] = found
        if isinstance(found, CornerAssembly):
            won = self.best.offer(found)
            if found.fits_together:
                self.best_whole.offer(found)
            if not found.model.noisy:
                self.best_exact.offer(found)
        won &= not self.answer
        if self.answer and not self._stands(self.answer):
            self.answer, self.doubt, won = None, math.inf, True
        if won:
            self.last_progress = self.work
        answer = outcome.answer if outcome.answer and self._stands(outcome.answer) else None
        if answer and (not self.answer or answer.flaw < self.answer.flaw):
            self._take(answer)
            won = True
        elif (
            won
            and not self.answer
            and isinstance(found, CornerAssembly)
            and (found.is_convincing or found.precision.is_exact)
        ):
            self._look_closer(found, TUNING.much_finer)
        if won:
            self.finder = finder
        return won

    def _stands(self, answer: Answer) -> bool:
        """A wrong assembly is loose all over, so the leaders limit the pieces' roughness."""
        return all(map(answer.stands_beside, self._leaders))

    def _take(self, answer: Answer) -> None:
        if not self.answer:
            self.last_progress = self.work
        self.answer, self.doubt, account = answer, answer.doubt, answer.account
        if not isinstance(account, CornerAccount):
            return
        if self.goal.standard.tolerance is not None:  # it is what the user asked for
            self.doubt = min(self.doubt, TUNING.closer_doubt)
        elif account.found.model.noisy and self.hypotheses.exact_is_likely:
            self.doubt = max(self.doubt, TUNING.exact_doubt)
        if account.may_hide_twins(answer.result) and self._look_closer(account.found, TUNING.finer):
            self.doubt = max(self.doubt, TUNING.closer_doubt)

    def _look_closer(self, found: CornerAssembly, finer: float) -> bool:
        """Too much allowance for noise lets near twins pass for each other, and hides specks."""
        shown = self.goal.standard.model_shown(found)
        if self.answer:
            shown = replace(
                shown, noise=max(shown.noise * found.precision.true_share, 2 * ROUNDING)
            )
        return self.hypotheses.refine(shown, finer * found.model.noise, self.top)

    def excuse(self, nodes: int) -> None:
        """Work of a method that has its own patience, which need not use up that of others."""

    def rule_out(self, model: ErrorModel) -> None:
        """A complete search under an exact model has found no solution."""
        if not self.no_exact_solution:
            self.no_exact_solution, self.last_progress = self.hypotheses.rule_out(model), self.work

    @property
    def is_disproved(self) -> bool:
        """Whether a complete search has failed on outlines that are exact, and meant to fit so."""
        best, whole = self.best.current, self.best_whole.current
        given = self.goal.standard.tolerance
        if not self.no_exact_solution or any(len(piece) > 1 for piece in self.instance.pieces):
            return False  # a complete search fills the holes in pieces, which a solution need not
        if given is not None:
            return given <= ROUNDING
        nearly_solved = whole and whole.model.noisy
        exact = is_exact(self.instance) or (best and not best.model.noisy and best.merit > 0)
        return bool(exact and not nearly_solved)

    def is_over(self, has_opened: bool) -> bool:
        """Whether more search is of no use. Only a sure answer cuts the openings short."""
        least = 0 if self.answer else TUNING.least_look
        idle = (self.work - self.last_progress - least) / len(self.instance.pieces)
        found = self.answer and self.answer.assembly
        is_evident = isinstance(found, CornerAssembly) and (
            found.is_evident or not found.model.noisy
        )
        if self.is_settled or (self.doubt <= 1 and (has_opened or is_evident)):
            return True
        if self._is_scattered and (has_opened or not self.instance.is_curved):
            self._gains.setdefault(self.placed, self.work)
            idle_since = self._gains[max(self._gains)]
            patience = TUNING.scattered_look[self.instance.is_curved] * len(self.instance.pieces)
            if self.work - idle_since > patience:
                return True
        if not has_opened:
            return False
        branchings = min(len(self.instance.pieces), TUNING.most_branchings)
        if idle > TUNING.small_look * TUNING.branching**branchings:
            return True
        if self.answer:
            # The worse the fit, the longer. Past twice the usual gap, the frame may be stuffed.
            looks = (self.doubt**3 - 1) * max(1.0, self.doubt - 1) ** 2
            return idle > min(TUNING.second_look * looks, TUNING.longest_look)
        return idle > TUNING.short_look and idle > self._patience()

    @cached_property
    def _is_scattered(self) -> bool:
        """Whether the picture shows that the pieces are far too few to close into a whole."""
        if not (self.instance.puzzle.reference and self.told.groups):
            return False
        hull = shapely.multipolygons(self.instance.shapes(self.told.groups[0])).convex_hull
        return sum(self.instance.areas) < TUNING.mostly * hull.area

    def _patience(self) -> float:
        """The work for each piece to go on for, by the signs that the puzzle is at fault."""
        signs = max((self._signs(each) for each in self._leaders if each.is_telling), default=0)
        patience = (math.inf, TUNING.long_look, TUNING.short_look)[signs]
        if self.is_disproved or faults.is_short_of_area(self.instance, self.instance.loosest):
            return min(patience, TUNING.second_look)
        if faults.has_room_to_spare(self.instance):  # a sign too, though copies of a shape match
            do_match = self.top >= TUNING.convincing
            return min(patience, TUNING.long_look if do_match else TUNING.second_look)
        return patience

    def _signs_of(self, found: CornerAssembly) -> int:
        """With no frame, only more pieces would help one group of them all, or perhaps of most."""
        part, count = self.part_of(found), len(self.instance.pieces)
        if self.instance.frame:
            return faults.signs(
                self.goal.standard, found, part.held == len(found.poses) + found.left
            )
        return (part.held > TUNING.mostly * count) + any(len(each) == count for each in part.sure)

    def result(self, stopped: Cause) -> Result:
        """The answer, or else the best assembly and why it is none."""
        if self.answer:
            return self.finder.sign(self.answer.result)
        if self.is_disproved:
            return self.finder.sign(disproved(self.goal.standard, self.best_exact.current))
        return self.finder.sign(unsolved(self.goal.standard, self._part, stopped))
