"""Solving: the greedy matcher, then the fallback, until an arrangement passes `verify`."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import lru_cache

from backtrack import Limits, Meter, Statistics
from backtrack.parallel import worker_count
from polypuzzle.model import InputError, Puzzle, Result, Strategy
from polypuzzle.search import finish, partial
from polypuzzle.search.arrangement import CONVINCING, Arrangement
from polypuzzle.search.campaign import Campaign
from polypuzzle.search.guesses import is_exact
from polypuzzle.search.jobs import Job, Outcome, run_jobs, work, workers
from polypuzzle.search.scene import Scene, perimeter
from polypuzzle.verify import loosest_tolerance, verify

Progress = Callable[[int, int, int], object]  # pieces placed, pieces in all, nodes

SECOND_LOOK = 300  # nodes a piece, spent on bettering a doubtful answer before it is given
LONG_LOOK = 3000  # nodes a piece without progress, once the pieces left cannot fill the gaps
CLOSER_MISFIT = 1.03  # earns a short look, for an answer that a finer fit may better
MOSTLY = 0.75  # the share of pieces that must be placed before the rest are given up
WIND_UP = 0.97  # a job ends at this share of the time left, so that what it found still counts


class _Search:
    """The state of one call to `solve`."""

    def __init__(
        self,
        puzzle: Puzzle,
        time_limit: float | None,
        tolerance: float | None,
        kerf: float | None,
        progress: Progress | None,
    ) -> None:
        self.progress = progress
        self.meter = Meter(Limits(seconds=time_limit), self._report)
        self.scene, self.tolerance = Scene(puzzle), tolerance
        self.campaign = Campaign(self.scene, tolerance, kerf)
        self.stage = "greedy"
        self.answer: Result | None = None
        self.answer_flaw = math.inf
        self.misfit = math.inf  # of the answer, over what is usual for pieces like these
        self.patience = lru_cache(maxsize=1)(self._patience)
        self.last_progress = 0  # the count of nodes when the answer, or the leader, last improved

    def _report(self, statistics: Statistics) -> None:
        if self.progress:
            placed = len(self.leader.poses) if self.leader else 0
            self.progress(placed, len(self.scene.pieces), statistics.nodes)

    @property
    def leader(self) -> Arrangement | None:
        return self.campaign.champion.current

    @property
    def sure(self) -> bool:
        return self.misfit <= 1

    def timed(self, job: Job) -> Job:
        left = self.meter.remaining.seconds
        job.seconds = None if left is None else WIND_UP * left
        return job

    def digest(self, job: Job, outcome: Outcome) -> None:
        ruled_out, before = self.campaign.no_exact_solution, self.leader
        found = self.campaign.digest(job, outcome)
        if self.campaign.no_exact_solution != ruled_out:  # rougher fits get their turn from now
            self.last_progress = self.meter.statistics.nodes
        if found is None:
            return
        if before is None or found.merit > before.merit + 3:
            self.last_progress = self.last_progress if self.answer else self.meter.statistics.nodes
        leader = self.leader or found
        if not (outcome.full or (not job.plan.strict and finish.may_be_whole(found))):
            return
        if result := finish.solved(found, leader, self.tolerance):
            flaw = finish.flaw(found, result)
            if self.answer is None:
                self.last_progress = self.meter.statistics.nodes
            if self.answer is None or flaw < self.answer_flaw:
                self.answer, self.answer_flaw = replace(result, stage=self.stage), flaw
                self.misfit = finish.misfit(found, leader, result)
                if found.board.fit.noisy and self.campaign.exact_in_doubt:
                    self.misfit = max(self.misfit, 2.0)
                if not self.sure:
                    self.campaign.polish(found)
                if finish.may_hide_twins(found, result) and self.campaign.look_closer(found):
                    self.misfit = max(self.misfit, CLOSER_MISFIT)

    def is_over(self) -> bool:
        """Whether more search is of no use."""
        idle = (self.meter.statistics.nodes - self.last_progress) / len(self.scene.pieces)
        if self.answer:
            # The worse the fit, the longer. Past twice the usual gap, the frame may be stuffed.
            looks = (self.misfit**3 - 1) * max(1.0, self.misfit - 1) ** 2
            looked = idle > min(SECOND_LOOK * looks, 10 * LONG_LOOK)
            return self.sure or (looked and not self.campaign.first_looks)
        if self.disproved or self.short_of_area(loosest_tolerance(self.scene.puzzle)):
            return idle > SECOND_LOOK
        leader = self.leader
        if leader is None or leader.merit <= CONVINCING or idle <= SECOND_LOOK:
            return False
        return idle > self.patience(leader)

    def _patience(self, leader: Arrangement) -> float:
        """The nodes a piece to go on for, if the pieces seem unable to fill the frame."""
        if len(leader.poses) < MOSTLY * leader.board.pieces:
            return math.inf
        signs = partial.is_sound(leader, self.tolerance) + partial.areas_differ(leader)
        return (math.inf, LONG_LOOK, SECOND_LOOK)[signs]

    @property
    def disproved(self) -> bool:
        """Whether the outlines are exact, and a complete search has found no solution."""
        exact = is_exact(self.scene) or (
            self.leader is not None and not self.leader.board.fit.noisy and self.leader.merit > 0
        )
        return exact and self.campaign.no_exact_solution

    def short_of_area(self, tolerance: float) -> bool:
        """Whether the frame is larger than the pieces, with half a gap added all round each."""
        scene, margin = self.scene, tolerance / self.scene.size / 2
        if not scene.frame or scene.resizable or not scene.puzzle.scale_known:
            return False
        outlines = [*scene.pieces, *scene.frame]
        rims = margin * sum(map(perimeter, outlines))
        rounded = math.pi * margin**2 * sum(len(loop) for outline in outlines for loop in outline)
        return sum(scene.areas) + rims + rounded < scene.frame_area

    def open(self, greedy_only: bool) -> None:
        """The quick walks, one after another, until one gives an answer that needs no other."""
        for job in self.campaign.opening_jobs(beams=not greedy_only):
            self.stage = "greedy" if job.plan.width == 1 else "backtrack"
            outcome = work(self.timed(job))
            if outcome.statistics.stopped == "interrupt":
                self.meter.stop("interrupt")
            self.meter.add(outcome.statistics.nodes, outcome.statistics.pruned)
            self.digest(job, outcome)
            if self.sure or self.meter.stopped or (self.campaign.first_looks and not greedy_only):
                return

    def fallback(self, executor: Executor) -> None:
        self.stage = "backtrack"
        jobs = deque(self.timed(self.campaign.next_job()) for _ in range(worker_count(executor)))
        with closing(run_jobs(executor, jobs, self.meter)) as finished:
            for job, outcome in finished:
                self.digest(job, outcome)
                if self.is_over():
                    return
                jobs.append(self.timed(self.campaign.next_job()))

    def unsolved(self) -> Result:
        best = self.leader
        if best and best.merit > CONVINCING and self.meter.stopped != "interrupt":
            best = partial.topped_up(best, self.campaign.tactics.noises)
        result = partial.best_result(self.scene, best, self.tolerance)
        puzzle, left = self.scene.puzzle, len(result.unplaced)
        # The tolerance is known once every piece has shown how well it fits.
        known = self.tolerance is not None or not left
        tolerance = result.tolerance if known else loosest_tolerance(puzzle)
        if self.short_of_area(tolerance):
            share = sum(self.scene.areas) / self.scene.frame_area
            reason = f"the pieces have {share:.1%} of the frame's area, too little for gaps of "
            return replace(
                result, status="impossible", reason=f"{reason}{tolerance:.3g} to make up"
            )
        if self.disproved:
            hints = " and keeps the placed pieces" if puzzle.placed else ""
            reason = f"a complete search found no arrangement that fills the frame{hints}"
            return replace(result, status="impossible", reason=reason)
        if self.meter.stopped:
            reason = "interrupted" if self.meter.stopped == "interrupt" else "the time ran out"
        elif self.stage == "greedy":
            reason = "the greedy matcher came to a dead end"
        elif left:
            reason = (
                "the pieces that are left do not fit the gaps; they may belong to another puzzle"
            )
        else:
            reason = "every piece is placed and gaps remain; pieces seem to be missing"
        return replace(result, reason=reason)


def _check(puzzle: Puzzle, tolerance: float | None, kerf: float | None) -> None:
    if not puzzle.pieces:
        raise InputError("the puzzle has no pieces")
    most = loosest_tolerance(puzzle)
    for name, value in (("tolerance", tolerance), ("kerf", kerf)):
        if value is not None and not 0 <= value <= most:
            raise InputError(f"the {name} must be between 0 and {most:.3g} for this puzzle")
    if puzzle.placed:
        hints = verify(
            Result("partial", puzzle, puzzle.placed, most if tolerance is None else tolerance)
        )
        if not hints.ok:
            raise InputError(f'the pieces in "placed" cannot lie there: {hints.problems[0]}')


def solve(
    puzzle: Puzzle,
    *,
    strategy: Strategy = "auto",
    time_limit: float | None = 60.0,
    tolerance: float | None = None,
    kerf: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Result:
    """Fill the puzzle's frame with its pieces or, if it has no frame, join them into one shape.

    `tolerance` and `kerf`, in the puzzle's unit, are estimated unless given. The fallback runs on
    `executor`, or on `jobs` threads. At the time limit or at Ctrl-C, the result is the best
    arrangement so far. Whatever its status, it has passed `verify`.
    """
    _check(puzzle, tolerance, kerf)
    search = _Search(puzzle, time_limit, tolerance, kerf, progress)
    with search.meter:
        if strategy != "backtrack":
            search.open(greedy_only=strategy == "greedy")
        if strategy != "greedy" and not search.sure and not search.meter.stopped:
            with workers(jobs, executor) as running:
                search.fallback(running)
    result = search.answer or replace(search.unsolved(), stage=search.stage)
    if not puzzle.frame:
        result = replace(result, outline=partial.joined_outline(result))
    statistics = search.meter.statistics
    return replace(result, nodes=statistics.nodes, seconds={"search": statistics.seconds})
