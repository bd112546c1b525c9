"""The fallback's plan of attack: which walk to run next, in the light of the walks so far.

Three kinds of walk share the work. *Fresh* walks start from the empty frame, under each guess at
the fit, ever wider. *Repairs* start from a promising arrangement taken partly apart. The *sweep* is
the plain complete search of an exact puzzle, a subtree at a time.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from polypuzzle.search.arrangement import CONVINCING, Arrangement
from polypuzzle.search.board import Board
from polypuzzle.search.guesses import LIKELY_EXACT, ROUNDING, guesses, is_exact, looser, mismatch
from polypuzzle.search.jobs import SWEEP, Job, Outcome
from polypuzzle.search.relax import NOISE_PER_SCATTER
from polypuzzle.search.scene import Fit, Scene
from polypuzzle.search.tactics import SNUG, Tactics
from polypuzzle.search.walk import ALL

JOB_COST = 150  # what it takes to set a walk up and to digest it, in nodes
PATIENCE = 6  # the fewest fruitless repairs that end a lineage
PACKER_PATIENCE = 16  # and the most for the packer, which has no evidence to build on
PROGRESS = 2.0  # a smaller rise in value is no fruit
SETBACK = 3.0  # the mean fall in value that a challenger accepts, to get out of a rut
REPAIR_EFFORT = 0.3, 0.7  # as a power of the nodes spent so far: many small repairs do best
FADING_NODES = 20_000  # by when the share of an unlikely fit has faded to its square
FINER = 0.7  # a noise must fall to this share to be worth another search
HOPELESS = 0.03  # the share left to a fit that has found nothing where another has


@dataclass(eq=False)
class Line:
    """One line of attack, with the work spent on it and the most merit that it has reached."""

    share: float = 0.0
    fit: Fit | None = None
    strict: bool = False
    spent: int = 0
    merit: float = 0.0
    board: Board | None = None
    subtrees: list[np.ndarray] = field(default_factory=list)


@dataclass(eq=False)
class Lineage:
    """An arrangement under repair. A repair that is about as good, or better, takes its place."""

    current: Arrangement | None = None
    snug: float = 0.0
    fruitless: int = 0
    record: float = -math.inf

    def offer(self, found: Arrangement, setback: float) -> None:
        if self.snug and self.current and found.board.fit.noise > self.current.board.fit.noise:
            return  # any pieces pack snugly if the noise may grow
        value = found.value(self.snug)
        if value > self.record + PROGRESS:
            self.record, self.fruitless = value, 0
        if not self.current or value > self.current.value(self.snug) - setback:
            self.current = found


class Campaign:
    def __init__(self, scene: Scene, tolerance: float | None, kerf: float | None) -> None:
        self.scene, self.random = scene, Random(0)
        fits = guesses(scene, tolerance, kerf)
        noises = sorted({fit.noise for fit, _ in fits if fit.noisy})
        noises = noises if tolerance is None and not is_exact(scene) else []
        self.tactics = Tactics(scene, noises, kerf is not None, self.random)
        self.fresh: list[Line] = []
        for fit, share in fits:
            if not fit.noisy and scene.frame and mismatch(scene) > -3 * ROUNDING[1]:
                self.fresh.append(Line(share, fit, strict=True))
                share /= 4
            self.fresh.append(Line(share, fit))
        self.fresh.sort(key=lambda line: -line.share)
        self.repairs, self.sweep = Line(), Line()
        # The champion has the most merit of all. Its challengers begin anew when they stall: one
        # from the best fresh arrangement since the last, and one that values packing.
        self.champion, self.challenger, self.packer = Lineage(), Lineage(), Lineage(snug=SNUG)
        self.newcomer = Lineage()
        self.running: dict[Job, tuple[Line, Lineage]] = {}
        self.no_exact_solution = False
        # The line that checks an answer under a finer noise, and its jobs that must not be skipped.
        self.closer: Line | None = None
        self.first_looks: list[Job] = []

    @property
    def exact_in_doubt(self) -> bool:
        """Whether the areas hint at exact outlines, and no strict search has ruled that out."""
        return any(line.strict and line.share >= LIKELY_EXACT for line in self.fresh)

    @property
    def _top(self) -> float:
        return self.champion.current.merit if self.champion.current else 0.0

    def opening_jobs(self, beams: bool) -> Iterator[Job]:
        """Each way of greedy matching in turn, under the likeliest fits.

        With `beams`, narrow beams follow the first way: they cost far less than the other ways.
        """
        likely = [line for line in self.fresh[:2] if line.share > self.fresh[0].share / 3]
        for way in range(3):
            for line in likely:
                for job in self.tactics.greedy(self._board(line), line.strict)[way : way + 1]:
                    yield self._begin(job, line, self.newcomer)
            if beams and way == 0:
                for job in self.tactics.beams(self._board(likely[0]), likely[0].strict):
                    yield self._begin(job, likely[0], self.newcomer)

    def next_job(self) -> Job:
        """A job from the line of attack that has had least for its promise."""
        if self.closer and (due := [job for job in self.first_looks if job not in self.running]):
            return self._begin(due[0], self.closer, self.newcomer)
        shares, random = self._shares(), self.random
        cost = {self.sweep: SWEEP.nodes}
        line = min(shares, key=lambda line: (line.spent + cost.get(line, JOB_COST)) / shares[line])
        if line is self.sweep:
            job = Job(self._board(line), SWEEP, [*self.scene.hints], subtree=line.subtrees.pop())
            return self._begin(job, line, self.newcomer)
        if line is not self.repairs:
            effort = 100 + line.spent * (0.3 if line.strict else random.uniform(0, 0.5))
            job = self.tactics.fresh(self._board(line), line.strict, effort)
            return self._begin(job, line, self.newcomer)
        lineage = self._lineage()
        effort = 100 + line.spent ** random.uniform(*REPAIR_EFFORT) * (3 - 2.5 * self.tactics.packs)
        if lineage.current:
            strict = self.exact_in_doubt and random.random() < 0.5
            job = self.tactics.repair(lineage.current, lineage.snug, strict, effort)
        else:
            (start,) = random.choices(self.fresh, [other.share**2 for other in self.fresh])
            job = self.tactics.packing(
                self._board(start), self.champion.current, lineage.snug, effort
            )
        return self._begin(job, line, lineage)

    def _shares(self) -> dict[Line, float]:
        top, shares = self._top, {}
        # An unlikely fit that is right mostly shows it early, so its share fades.
        fading = 1 + min(1.0, sum(line.spent for line in self.fresh) / FADING_NODES)
        for line in self.fresh:
            exempt = top < CONVINCING or (line.strict and line.share >= LIKELY_EXACT)
            odds = line.share if line.share > 1 or line.merit > CONVINCING else line.share**fading
            shares[line] = odds * (1 if exempt else HOPELESS ** max(0, 1 - line.merit / top))
        total = sum(shares.values())
        if self.sweep.subtrees:
            shares[self.sweep] = max(share for line, share in shares.items() if line.strict) / 4
        worth = 4 * self.tactics.packs + (2.0 if top > CONVINCING else 0.5)
        nearly = self.champion.current is not None and self.champion.current.has_local_fault
        shares[self.repairs] = total * (0.4 if self.exact_in_doubt and not nearly else worth)
        return shares

    def _lineage(self) -> Lineage:
        """The champion while it improves, and now and then after; else one of its challengers."""
        random, patience = self.random, PATIENCE + math.sqrt(self.repairs.spent / 200)
        if self.closer and self.challenger.current and self.challenger.fruitless < PATIENCE:
            self.challenger.fruitless += 1
            return self.challenger
        if self.newcomer.current and (
            not self.challenger.current or self.challenger.fruitless > patience / 2
        ):
            self.challenger, self.newcomer = self.newcomer, Lineage()
        if self.packer.fruitless > min(patience, PACKER_PATIENCE):
            self.packer = Lineage(snug=random.uniform(0.75, 1.5) * SNUG)
        rising = self.champion.fruitless < patience / 2 and self._top > CONVINCING / 2
        if random.random() < (0.6 if rising else 0.15):
            lineage = self.champion
        else:
            packs = self.tactics.packs * (0.5 if self._top > CONVINCING else 1)
            lineage = self.packer if random.random() < packs else self.challenger
        lineage.fruitless += 1
        return lineage

    def _board(self, line: Line) -> Board:
        assert line.fit
        line.board = line.board or Board(self.scene, line.fit)
        return line.board

    def _begin(self, job: Job, line: Line, lineage: Lineage) -> Job:
        line.spent += _estimate(job) + JOB_COST
        self.running[job] = line, lineage
        return job

    def digest(self, job: Job, outcome: Outcome) -> Arrangement | None:
        """Learn from a finished job, and return the arrangement that it found, if any."""
        line, lineage = self.running.pop(job)
        self.first_looks = [other for other in self.first_looks if other is not job]
        line.spent += outcome.statistics.nodes - _estimate(job)
        if line is self.sweep:
            line.subtrees += outcome.rest
            busy = any(other is line for other, _ in self.running.values())
            if not (line.subtrees or busy or outcome.full):
                self._rule_out(job.board.fit)
        elif line.strict and outcome.exhausted:
            self._rule_out(job.board.fit)
        elif line.strict and self.sweep.board is None and job.board is line.board:
            whole = job.board.moves(self.scene.hints)[0]
            self.sweep = Line(fit=line.fit, board=line.board, subtrees=[whole])
        if not outcome.poses:
            return None
        found = Arrangement.of(job.board, outcome.poses, outcome.moves, job.plan.snug)
        line.merit = max(line.merit, found.merit)
        if lineage is self.champion and lineage.current and found.differs_from(lineage.current):
            self.newcomer.offer(found, 0.0)  # it has had no repairs yet, and may overtake with some
        self.champion.offer(found, 0.0)
        if lineage is not self.champion:
            lineage.offer(
                found, self.random.expovariate(1 / SETBACK) if line is self.repairs else 0
            )
        return found

    def polish(self, answer: Arrangement) -> None:
        """Look for a better answer near a doubtful one."""
        self.challenger, self.packer = Lineage(answer), Lineage(answer, SNUG)

    def look_closer(self, answer: Arrangement) -> bool:
        """Search anew under the noise that an answer shows. False if that is no finer."""
        settled = answer.settled
        noise = max(NOISE_PER_SCATTER * settled.precision, 2 * ROUNDING[1])
        before = self.closer.fit if self.closer and self.closer.fit else settled.fit
        if not self.tactics.noises or noise > FINER * before.noise:
            return False
        strained = settled.precision < settled.scatter / 2  # so it mismeasures the kerf as well
        fit = answer.board.fit if strained or self.tactics.fixed_kerf else settled.fit
        share = sum(self._shares().values()) / 2
        self.closer = Line(share, replace(fit, noise=noise), merit=self._top)
        self.fresh.append(self.closer)
        board = self._board(self.closer)
        self.first_looks = self.tactics.first_looks(board)
        if board.pieces == answer.board.pieces:
            # Under the finer noise, a misplaced piece loses its contacts, and repairs go there.
            self.challenger = Lineage(replace(answer, board=board, poses=settled.poses))
        return True

    def _rule_out(self, fit: Fit) -> None:
        """A complete search under an exact fit has found nothing, so allow for more rounding."""
        for line in [line for line in self.fresh if line.strict and line.fit == fit]:
            line.fit, line.board, self.sweep = looser(fit), None, Line()
            if line.fit is None:
                self.fresh.remove(line)
                self.no_exact_solution = True
                for other in self.fresh:
                    other.share = min(other.share, 1.0)


def _estimate(job: Job) -> int:
    """The nodes that a job is charged with until its count is known."""
    return job.board.pieces if job.plan.nodes == ALL else job.plan.nodes
