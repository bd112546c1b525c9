"""The fallback's plan of attack: which walk to run next, in the light of the walks so far.

Three kinds of walk share the work. *Fresh* walks start from the empty frame, under each guess at
the fit, ever wider. *Repairs* start from a promising arrangement taken partly apart. The *sweep* is
the plain complete search of an exact puzzle, a subtree at a time.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random

import numpy as np

from backtrack import Limits
from polypuzzle.search import repair
from polypuzzle.search.board import Board
from polypuzzle.search.guesses import ROUNDING, guesses, looser, mismatch
from polypuzzle.search.jobs import SWEEP_NODES, Job, Outcome
from polypuzzle.search.relax import Settled, settle
from polypuzzle.search.scene import Fit, Pose, Scene
from polypuzzle.search.walk import ALL, Plan

JOB_COST = 60  # what it takes to set a walk up and to digest it, in nodes
MOST_STATES = 60_000  # in one walk: its width times its depth
CONVINCING = 30.0  # merit that chance does not reach
PATIENCE = 3  # repairs that each arrangement gets; the best gets more
TUNE: dict = {}


@dataclass(eq=False)
class Arrangement:
    board: Board
    plan: Plan
    poses: list[Pose]
    gains: np.ndarray
    repairs: int = 0

    @cached_property
    def merit(self) -> float:
        return float(self.gains.sum())

    @property
    def is_all(self) -> bool:
        return len(self.poses) == self.board.pieces

    @cached_property
    def settled(self) -> Settled:
        return settle(self.board, self.poses)


@dataclass(eq=False)
class Line:
    """One line of attack, with the work spent on it and the most merit that it has reached."""

    share: float
    fit: Fit | None = None
    strict: bool = False
    spent: int = 0
    merit: float = -math.inf
    board: Board | None = None
    subtrees: list[np.ndarray] = field(default_factory=list)


class Campaign:
    def __init__(self, scene: Scene, tolerance: float | None, kerf: float | None) -> None:
        self.scene, self.kerf = scene, kerf
        self.fixed_noise = tolerance is not None
        self.random = Random(TUNE.get("seed", 0))
        self.fresh: list[Line] = []
        self.sweep = Line(0.0)
        for fit, share in guesses(scene, tolerance, kerf):
            if not fit.noisy and scene.frame and mismatch(scene) > -3 * ROUNDING[1]:
                self.fresh.append(Line(share, fit, strict=True))
                share /= 4
            self.fresh.append(Line(share, fit))
        self.repairs = Line(0.0)
        self.pool: list[Arrangement] = []  # the best first
        self.running: dict[Job, tuple[Line, int]] = {}
        self.no_exact_solution = False

    def board(self, line: Line) -> Board:
        assert line.fit
        line.board = line.board or Board(self.scene, line.fit)
        return line.board

    def likeliest(self) -> list[Line]:
        """The lines worth a greedy walk."""
        return [line for line in self.fresh[:5] if line.share > self.fresh[0].share / 10]

    def _opening(self, board: Board) -> list[Pose]:
        """The poses that a walk starts from: the hints or, with no frame to start at, any piece."""
        if self.scene.frame or self.scene.hints:
            return [*self.scene.hints]
        return [Pose(self.random.choice([*board.outlines]), False, 1, 0j)]

    def greedy(self, line: Line, seconds: float | None) -> Job:
        board = self.board(line)
        plan = Plan(strict=line.strict, breadth=ALL if line.strict and board.pieces < 60 else 16)
        return self._begin(
            line,
            Job.start(board, self._framed(plan), self._opening(board), Limits(None, seconds)),
            board.pieces,
        )

    def next_job(self, seconds: float | None) -> Job:
        """A job from the line of attack that has had least for its promise."""
        top = self.pool[0].merit if self.pool else 0.0
        shares = {}
        for line in self.fresh:
            behind = max(0.0, 1 - max(line.merit, 0) / top) if top > CONVINCING else 0.0
            shares[line] = line.share * (1 if line.strict and line.share > 10 else 0.03**behind)
        total = sum(shares.values())
        if self.pool:
            shares[self.repairs] = total * (TUNE.get("rs", 1.0) if top > CONVINCING else 0.2)
        if self.sweep.subtrees:
            shares[self.sweep] = max(share for line, share in shares.items() if line.strict) / 4
        line = min(
            shares,
            key=lambda line: (
                (line.spent + (SWEEP_NODES if line is self.sweep else JOB_COST)) / shares[line]
            ),
        )
        if line is self.sweep:
            board = self.board(line)
            plan = Plan(strict=True, retreat=True, breadth=ALL, contrast=0)
            known = board.moves(self.scene.hints)[1]
            job = Job(board, plan, line.subtrees.pop(), known, Limits(SWEEP_NODES, seconds), True)
            return self._begin(line, job, SWEEP_NODES)
        if line is self.repairs:
            board, strict, poses = self._taken_apart()
            effort = (1 + line.spent / 8) ** self.random.uniform(0.6, 1)
        else:
            board, strict = self.board(line), line.strict
            poses = self._opening(board)
            effort = line.spent * TUNE.get("grow", 0.5)
        depth = max(1, board.pieces - len(poses))
        width = int(min(2 + effort / depth, MOST_STATES / board.pieces + 1))
        plan = self._framed(self._varied(board, strict, width))
        nodes = len(poses) + (3 if strict else 1) * (width + 1) * (depth + 1)
        return self._begin(line, Job.start(board, plan, poses, Limits(nodes, seconds)), nodes)

    def _begin(self, line: Line, job: Job, nodes: int) -> Job:
        line.spent += nodes + JOB_COST
        self.running[job] = line, nodes
        return job

    def _framed(self, plan: Plan) -> Plan:
        """With no frame, any corner may be the rim, where nothing belongs."""
        return plan if self.scene.frame else replace(plan, widest=7.0, gloom=0.0)

    def _varied(self, board: Board, strict: bool, width: int) -> Plan:
        random = self.random
        plan = Plan(strict=strict, width=width, retreat=strict, seed=random.getrandbits(30))
        if strict:
            return replace(
                plan,
                breadth=ALL if board.pieces < 60 else 32 * width,
                contrast=random.choice((0.3, 1.0)),
                snug=random.choice((0.0, 1.0, 3.0)),
                bulk=random.choice((0.0, 2.0, 6.0)),
                gloom=random.choice((0.0, 0.5)),
                jitter=0.3,
            )
        return replace(
            plan, **{"jitter": 0.3, "anchors": random.choice((1, 2)), **TUNE.get("plan", {})}
        )

    def _taken_apart(self) -> tuple[Board, bool, list[Pose]]:
        random = self.random
        young = [arrangement for arrangement in self.pool if arrangement.repairs < PATIENCE]
        chosen = young[0] if young and random.random() < 0.5 else self.pool[0]
        chosen.repairs += 1
        settled, board = chosen.settled, chosen.board
        if board.fit.noisy:
            fit = (
                settled.fit if self.kerf is None else replace(settled.fit, growth=board.fit.growth)
            )
            factor = 1 if self.fixed_noise else random.choice((0.75, 1, 1, 1.33, 1.8))
            board = Board(self.scene, replace(fit, noise=min(max(fit.noise * factor, 2e-4), 0.01)))
        luck = random.random()
        if luck < 0.25 and self.scene.frame and not self.scene.hints:
            poses = repair.reseat(settled, board, random)
        else:
            poses = (repair.peel if luck < 0.6 else repair.clear)(settled, random)
        hinted = {hint.piece for hint in self.scene.hints}
        kept = [pose for pose in poses if pose.piece not in hinted]
        return board, chosen.plan.strict, [*self.scene.hints, *kept] or self._opening(board)

    def digest(self, job: Job, outcome: Outcome) -> Arrangement | None:
        """Learn from a finished job, and return the arrangement that it found, if any."""
        line, nodes = self.running.pop(job)
        line.spent += outcome.statistics.nodes - nodes
        if line is self.sweep:
            if job.board is line.board:
                line.subtrees += outcome.rest
                busy = any(other is line for other, _ in self.running.values())
                if not line.subtrees and not busy and not outcome.solutions:
                    self._rule_out(job.board.fit)
        elif line.strict and outcome.exhausted:
            self._rule_out(job.board.fit)
        elif line.strict and self.sweep.board is None and job.board is line.board:
            self.sweep = Line(0.0, line.fit, board=line.board, subtrees=[job.given])
        moves = outcome.solutions[0] if outcome.solutions else outcome.best
        if not len(moves):
            return None
        found = Arrangement(job.board, job.plan, job.board.poses(moves, job.known), moves["gain"])
        line.merit = max(line.merit, found.merit)
        if all(abs(found.merit - other.merit) > 0.01 for other in self.pool):
            self.pool = sorted([*self.pool, found], key=lambda other: -other.merit)
            self.pool[1:] = [other for other in self.pool[1:] if other.repairs < PATIENCE][:20]
        return found

    def _rule_out(self, fit: Fit) -> None:
        """A complete search under an exact fit has found nothing, so allow for more rounding."""
        for line in [line for line in self.fresh if line.strict and line.fit == fit]:
            line.fit, line.board, self.sweep = looser(fit), None, Line(0.0)
            if line.fit is None:
                self.fresh.remove(line)
                self.no_exact_solution = True
                for other in self.fresh:
                    other.share = min(other.share, 1.0)
