"""What the search has found so far, and when it should stop. The methods share nothing else."""

import math
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from polypuzzle.model import Result
from polypuzzle.search.arrangement import Arrangement, Incumbent
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel, is_exact
from polypuzzle.search.goal import Answer, Goal
from polypuzzle.search.hypotheses import Hypotheses, Hypothesis
from polypuzzle.search.task import Outcome
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict import faults, unsolved
from polypuzzle.search.verdict.sure_groups import SureGroups


class Finder(NamedTuple):
    """A method, and the strategy that it belongs to."""

    method: str = ""
    stage: str = ""

    def sign(self, result: Result) -> Result:
        return replace(result, method=self.method, stage=self.stage)


class Findings:
    def __init__(self, goal: Goal, hypotheses: Hypotheses) -> None:
        self.goal, self.instance, self.hypotheses = goal, goal.instance, hypotheses
        self.random = Random(0)
        self.best = Incumbent()  # the arrangement with the most merit,
        self.best_whole = Incumbent()  # the same among those in which all pieces fit together,
        self.best_exact = Incumbent()  # and among those of exact outlines
        self.rival = Incumbent()  # the best of another layout, which no repair has taken up yet
        self.groups: SureGroups | None = None  # the best, of curved pieces
        self.answer: Answer | None = None
        self.doubt = math.inf  # how loose the answer is, over what is usual for pieces like these
        self.no_exact_solution = self.is_settled = False
        self.work = self.last_progress = 0
        self.finder = Finder()  # of the answer, or else of the best arrangement
        self.groups_finder = Finder()
        self.weights: dict[Hypothesis, float] = {}
        self._signs = lru_cache(maxsize=4)(lambda found: faults.signs(goal.standard, found))

    @property
    def top(self) -> float:
        return self.best.current.merit if self.best.current else 0.0

    @property
    def placed(self) -> int:
        """How many pieces have a place so far."""
        walked = len(self.best.current.poses) if self.best.current else 0
        return max(walked, self.groups.placed if self.groups else 0)

    @property
    def are_groups_solved(self) -> bool:
        return bool(self.groups and self.groups.solved)

    @property
    def leaders(self) -> list[Arrangement]:
        """The best arrangement, and those with less merit that place every piece."""
        others = (self.best_whole.current, self.best_exact.current)
        every = (self.best.current, *(each for each in others if each and not each.left))
        return [each for each in dict.fromkeys(every) if each]

    def reweigh(self) -> None:
        self.weights = self.hypotheses.weights(self.top, self.work)

    def record(self, outcome: Outcome, finder: Finder) -> bool:
        """Take in what a task has found. True if it is a win: a better answer or arrangement."""
        self.work += outcome.statistics.nodes + TUNING.task_cost
        if outcome.ruled_out:
            self.rule_out(outcome.ruled_out)
        if outcome.groups:
            return self._offer(outcome.groups, finder)
        if not (found := outcome.found):
            return False
        won = self.best.offer(found) and not self.answer
        if faults.fits_together(found):
            self.best_whole.offer(found)
        if not found.model.noisy:
            self.best_exact.offer(found)
        if self.answer and not self._stands(self.answer):
            self.answer, self.doubt, won = None, math.inf, True
        if won:
            self.last_progress = self.work
        answer = outcome.answer if outcome.answer and self._stands(outcome.answer) else None
        if answer and (not self.answer or answer.flaw < self.answer.flaw):
            self._take(answer)
            self.is_settled |= outcome.is_given
            won = True
        elif won and not self.answer and (found.is_convincing or found.precision.is_exact):
            self._look_closer(found, TUNING.much_finer)
        if won:
            self.finder = finder
        return won

    def _offer(self, groups: SureGroups, finder: Finder) -> bool:
        if won := not self.groups or groups.rank > self.groups.rank:
            self.groups, self.groups_finder, self.last_progress = groups, finder, self.work
        return won

    def _stands(self, answer: Answer) -> bool:
        """A wrong arrangement is loose all over, so the leaders limit the pieces' roughness."""
        return all(map(answer.stands_beside, self.leaders))

    def _take(self, answer: Answer) -> None:
        if not self.answer:
            self.last_progress = self.work
        self.answer, self.doubt = answer, answer.doubt
        if self.goal.standard.tolerance is not None:  # it is what the user asked for
            self.doubt = min(self.doubt, TUNING.closer_doubt)
        elif answer.found.model.noisy and self.hypotheses.exact_is_likely:
            self.doubt = max(self.doubt, TUNING.exact_doubt)
        if answer.may_hide_twins and self._look_closer(answer.found, TUNING.finer):
            self.doubt = max(self.doubt, TUNING.closer_doubt)

    def _look_closer(self, found: Arrangement, finer: float) -> bool:
        """Too much allowance for noise lets near twins pass for each other, and hides specks."""
        return self.hypotheses.refine(
            self.goal.model_shown(found), finer * found.model.noise, self.top
        )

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
        is_sure = self.answer and self.doubt <= 1 and (has_opened or self.answer.is_evident)
        if self.is_settled or is_sure:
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

    def _patience(self) -> float:
        """The work for each piece to go on for, by the signs that the puzzle is at fault."""
        signs = max((self._signs(each) for each in self.leaders if each.is_telling), default=0)
        patience = (math.inf, TUNING.long_look, TUNING.short_look)[signs]
        if self.is_disproved or faults.is_short_of_area(self.instance, self.instance.loosest):
            return min(patience, TUNING.second_look)
        if faults.has_room_to_spare(self.instance):  # a sign too, though copies of a shape match
            do_match = self.top >= TUNING.convincing
            return min(patience, TUNING.long_look if do_match else TUNING.second_look)
        return patience

    @property
    def solution(self) -> Result | None:
        if self.groups and self.groups.solved:
            return self.groups_finder.sign(self.groups.solved)
        return self.finder.sign(self.answer.result) if self.answer else None

    def result(self, stopped: str | None) -> Result:
        """The answer, or else the best arrangement and why it is none."""
        standard, groups = self.goal.standard, self.groups
        if solution := self.solution:
            return solution
        if self.is_disproved:
            return self.finder.sign(unsolved.disproved(standard, self.best_exact.current))
        # Walks keep no more pieces than they placed, and it takes a while to tell how many.
        if not groups or groups.placed <= max((len(a.poses) for a in self.leaders), default=0):
            result = unsolved.best(standard, self.leaders, stopped)
            if not groups or groups.placed <= len(result.placements):
                return self.finder.sign(result)
        return self.groups_finder.sign(unsolved.of_groups(standard, groups, stopped))
