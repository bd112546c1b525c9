"""The fallback's plan of attack: which walk to run next, in the light of the walks so far.

Three kinds of walk share the work. *Fresh* walks start from the empty frame, under each guess at
the fit, ever wider. *Repairs* start from a promising arrangement taken partly apart. The *sweep* is
the plain complete search of an exact puzzle, a subtree at a time.
"""

import math
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from polypuzzle.search import repair
from polypuzzle.search.arrangement import CONVINCING, Arrangement
from polypuzzle.search.board import Board
from polypuzzle.search.guesses import ROUNDING, guesses, is_exact, looser, mismatch
from polypuzzle.search.jobs import SWEEP, Job, Outcome
from polypuzzle.search.merging import Merging
from polypuzzle.search.relax import settle
from polypuzzle.search.scene import Fit, Pose, Scene
from polypuzzle.search.styles import ANY, CELLS, HALVES, likeliest_style
from polypuzzle.search.walk import ALL, Plan

JOB_COST = 150  # what it takes to set a walk up and to digest it, in nodes
MOST_STATES = 60_000  # in one walk: its width times its depth
MANY = 60  # with more pieces than this, a strict walk tries only the likelier moves
IGNITION = 30  # the moves that a wide walk under noise has nodes for
PATIENCE = 6  # the fewest fruitless repairs that end a lineage
SNUG = 2.0  # the favour for contact, in the walks and lineages that have any
TUNE: dict = {}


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


@dataclass(eq=False)
class Lineage:
    """An arrangement under repair. A repair that is about as good, or better, takes its place."""

    current: Arrangement
    snug: float = 0.0
    fruitless: int = 0

    def offer(self, found: Arrangement, slack: float) -> None:
        gain = found.value(self.snug) - self.current.value(self.snug)
        self.fruitless = 0 if gain > 2 else self.fruitless
        self.current = found if gain > -slack else self.current


class Campaign:
    def __init__(self, scene: Scene, tolerance: float | None, kerf: float | None) -> None:
        self.scene, self.style = scene, likeliest_style(scene)
        self.fixed_noise, self.fixed_kerf = tolerance is not None, kerf is not None
        self.random = Random(TUNE.get("seed", 0))
        self.fresh: list[Line] = []
        for fit, share in guesses(scene, tolerance, kerf):
            if not fit.noisy and scene.frame and mismatch(scene) > -3 * ROUNDING[1]:
                self.fresh.append(Line(share, fit, strict=True))
                share /= 4
            self.fresh.append(Line(share, fit))
        self.fresh.sort(key=lambda line: -line.share)
        noises = {line.fit.noise for line in self.fresh if line.fit and line.fit.noisy}
        self.noises = [] if is_exact(scene) else sorted(noises)
        self.repairs, self.sweep = Line(0.0), Line(0.0)
        self.champion: Lineage | None = None  # holds the arrangement with the most merit
        self.challenger: Lineage | None = None
        # Where matches are cheap, as among rectangles, only a full frame tells right from wrong.
        self.packs = bool(scene.frame) and self.style != CELLS and len(scene.pieces) < MANY
        self.packer: Lineage | None = None
        self.newcomer: Arrangement | None = None  # the best fresh one since the last challenger
        self.running: dict[Job, tuple[Line, Lineage | None]] = {}
        self.no_exact_solution = False

    @property
    def exact_in_doubt(self) -> bool:
        """Whether the areas hint at exact outlines, and a strict search has yet to rule that out."""
        return any(line.strict and line.share > 10 for line in self.fresh)

    def greedy_walks(self) -> list[tuple[Line, bool]]:
        """The lines worth a greedy walk, each with whether to join pieces to each other first."""
        likely = [line for line in self.fresh[:2] if line.share > self.fresh[0].share / 3]
        return [(line, merged) for merged in {False, self.style != CELLS} for line in likely]

    def greedy(self, line: Line, merged: bool, seconds: float | None) -> Job:
        board = self._board(line)
        plan = Plan(strict=line.strict, breadth=ALL if line.strict and board.pieces < MANY else 16)
        merging = Merging() if merged else None
        job = Job(board, self._styled(plan), [*self.scene.hints], seconds, merging)
        return self._begin(job, line)

    def next_job(self, seconds: float | None) -> Job:
        """A job from the line of attack that has had least for its promise."""
        shares = self._shares()
        cost = {self.sweep: SWEEP.nodes}
        line = min(shares, key=lambda line: (line.spent + cost.get(line, JOB_COST)) / shares[line])
        poses, random, lineage, lift = [*self.scene.hints], self.random, None, False
        if line is self.sweep:
            job = Job(self._board(line), SWEEP, poses, seconds)
            return self._begin(replace(job, subtree=line.subtrees.pop()), line)
        if line is self.repairs:
            lineage = self._lineage()
            board, poses, lift = self._taken_apart(lineage)
            strict = self.exact_in_doubt and not board.fit.noisy and random.random() < 0.5
            effort = 100 + (line.spent / TUNE.get("re", 4)) ** random.uniform(
                *TUNE.get("rx", (0.5, 0.9))
            )
        else:
            board, strict = self._board(line), line.strict
            if board.fit.noisy and line.spent > 10 * board.pieces and not self.fixed_noise:
                noise = board.fit.noise * random.uniform(0.8, 1.25)
                board = Board(self.scene, replace(board.fit, noise=noise))
            strict = strict or (self.packs and board.is_crisp and random.random() < 0.7)
            lift = (
                self.style == CELLS
                and bool(self.scene.frame)
                and not poses
                and not strict
                and random.random() < TUNE.get("fl", 0.3)
            )
            effort = 100 + line.spent * TUNE.get("grow", 0.5) * (0.6 if strict else random.random())
        # Under noise the first moves are the hard ones. Once a cluster stands, repairs carry it on.
        depth = max(1, board.pieces - len(poses))
        wide_depth = min(depth, IGNITION) if board.fit.noisy else depth
        width = int(min(2 + effort / wide_depth, MOST_STATES / wide_depth + 1))
        nodes = (3 if strict else 1) * (width + 1) * (wide_depth + 1) + 10 * depth
        job = Job(
            board,
            replace(self._styled(self._varied(board, strict, width, lineage)), nodes=nodes),
            poses,
            seconds,
            lift=lift,
        )
        if self.style != CELLS and not lift and depth > 6 and random.random() < TUNE.get("pm", 0.5):
            style = random.choice((HALVES, HALVES, ANY))
            job.merging = Merging(style, random.uniform(-1, 3), random.uniform(1, 1.6))
        return self._begin(job, line, lineage)

    def _shares(self) -> dict[Line, float]:
        top = self.champion.current.merit if self.champion else 0.0
        shares = {}
        for line in self.fresh:
            behind = max(0.0, 1 - max(line.merit, 0) / top) if top > CONVINCING else 0.0
            shares[line] = line.share * (1 if line.strict and line.share > 10 else 0.03**behind)
        total = sum(shares.values())
        if self.sweep.subtrees:
            shares[self.sweep] = max(share for line, share in shares.items() if line.strict) / 4
        if self.champion:
            worth = (self.promising or self.packs) and not self.exact_in_doubt
            shares[self.repairs] = total * (TUNE.get("rs", 2.0) if worth else 0.4)
        return shares

    def _board(self, line: Line) -> Board:
        assert line.fit
        line.board = line.board or Board(self.scene, line.fit)
        return line.board

    def _begin(self, job: Job, line: Line, lineage: Lineage | None = None) -> Job:
        line.spent += job.plan.nodes % ALL + JOB_COST
        self.running[job] = line, lineage
        return job

    def _styled(self, plan: Plan) -> Plan:
        plan = replace(plan, style=self.style)
        # With no frame, any corner may be the rim, where nothing belongs.
        return plan if self.scene.frame else replace(plan, widest=7.0, gloom=0.0, doom=0.0)

    def _varied(self, board: Board, strict: bool, width: int, lineage: Lineage | None) -> Plan:
        """Settings drawn at random, since no one order of search suits all puzzles."""
        pick = self.random.choice
        plan = Plan(
            strict=strict,
            width=width,
            retreat=strict,
            contrast=pick((0.4, 1.0)),
            jitter=0.3,
            seed=self.random.getrandbits(30),
        )
        if strict:
            breadth = ALL if board.pieces < MANY else 32 * width
            snug, bulk = pick((0.0, 1.0, 3.0)), pick((0.0, 2.0, 6.0))
            return replace(plan, breadth=breadth, snug=snug, bulk=bulk, gloom=pick((0.0, 0.5)))
        snug = lineage.snug if lineage else pick((0.0, 0.0, SNUG / 2))
        return replace(
            plan,
            anchors=pick((1, 2, 2, 3)),
            breadth=pick((16, 32)) + min(width, 100) // 2,
            snug=snug,
            doom=pick((0.0, 8.0)),
            **TUNE.get("plan", {}),
        )

    def _lineage(self) -> Lineage:
        """The champion while it improves, and now and then after; else one of its challengers."""
        assert self.champion
        random = self.random
        patience = PATIENCE + math.sqrt(self.repairs.spent / TUNE.get("pat", 100))
        if self.newcomer and (not self.challenger or self.challenger.fruitless > patience):
            self.challenger, self.newcomer = Lineage(self.newcomer), None
        lineage = self.champion
        if random.random() > (0.6 if lineage.fruitless < patience / 2 and self.promising else 0.15):
            lineage = self.challenger or lineage
            if self.packs and random.random() < 0.7:
                if not self.packer or self.packer.fruitless > patience:
                    (line,) = random.choices(self.fresh, [line.share**2 for line in self.fresh])
                    start = Arrangement(self._board(line), [], np.zeros(0), np.zeros(0))
                    self.packer = Lineage(start, random.uniform(0.5, 1.2) * SNUG)
                lineage = self.packer
        lineage.fruitless += 1
        return lineage

    @property
    def promising(self) -> bool:
        return self.champion is not None and self.champion.current.merit > CONVINCING / 2

    def _taken_apart(self, lineage: Lineage) -> tuple[Board, list[Pose], bool]:
        """A board with the fit that an arrangement suggests, and the poses to keep from it."""
        random, arrangement = self.random, lineage.current
        if not arrangement.poses:
            return arrangement.board, [*self.scene.hints], False
        settled, board = arrangement.settled, arrangement.board
        # Any pieces pack snugly if the noise is taken to be large enough.
        free = not (self.fixed_noise or lineage.snug)
        fit = board.fit
        if fit.noisy:
            factor = random.choice((0.75, 1, 1, 1.33, 1.7)) if free else 1
            noise = min(max(fit.noise * factor, 2 * ROUNDING[1]), max(self.noises or [fit.noise]))
            growth = fit.growth if self.fixed_kerf else settled.fit.growth
            fit = replace(settled.fit, noise=noise, growth=growth)
        if (
            free
            and self.noises
            and len(arrangement.poses) > 0.8 * board.pieces
            and random.random() < 0.15
        ):
            # A few pieces may be measured much worse than the rest.
            fit = replace(fit, noise=max(fit.noise, random.choice(self.noises)))
        board = board if fit == board.fit else Board(self.scene, fit)
        luck = random.random()
        movable = bool(self.scene.frame) and not self.scene.hints
        if luck > (0.5 if self.style == CELLS else 0.3):
            poses = random.choice((repair.rewind, repair.peel, repair.clear))(settled, random)
        else:
            poses = repair.cluster(settled, random)
            if movable and luck > 0.2:
                return board, poses, True
            if movable and luck > 0.08:
                poses = repair.reseat(poses, board, random)
                poses = settle(board, poses).poses if fit.noisy else poses
        hinted = {hint.piece for hint in self.scene.hints}
        return (
            board,
            [*self.scene.hints, *(pose for pose in poses if pose.piece not in hinted)],
            False,
        )

    def digest(self, job: Job, outcome: Outcome) -> Arrangement | None:
        """Learn from a finished job, and return the arrangement that it found, if any."""
        line, lineage = self.running.pop(job)
        line.spent += outcome.statistics.nodes - job.plan.nodes % ALL
        if job.subtree is not None:
            if line is self.sweep:
                line.subtrees += outcome.rest
                busy = any(other is line for other, _ in self.running.values())
                if not (line.subtrees or busy or outcome.full):
                    self._rule_out(job.board.fit)
        elif line.strict and outcome.exhausted:
            self._rule_out(job.board.fit)
        elif line.strict and self.sweep.board is None and job.board is line.board:
            whole = job.board.moves(self.scene.hints)[0]
            self.sweep = Line(0.0, line.fit, board=line.board, subtrees=[whole])
        if not outcome.poses:
            return None
        contacts = outcome.moves["touching"] / job.board.piece_size
        gains = outcome.moves["gain"] - job.plan.snug * contacts
        found = Arrangement(job.board, outcome.poses, gains, contacts)
        if TUNE.get("log"):
            print(
                "F" if not lineage else "C" if lineage is self.champion else "c",
                "%.4f" % job.board.fit.noise,
                job.plan.strict,
                job.plan.width,
                job.plan.snug,
                job.plan.anchors,
                job.lift or job.merging and round(job.merging.least_odds, 1),
                len(job.known),
                "->",
                len(found.poses),
                round(found.merit),
                outcome.statistics.nodes,
                round(outcome.statistics.seconds, 2),
            )
        line.merit = max(line.merit, found.merit)
        self.champion = self.champion or Lineage(found)
        self.champion.offer(found, 0.0)
        if lineage is None and (not self.newcomer or found.merit > self.newcomer.merit):
            self.newcomer = found
        elif lineage and lineage is not self.champion:
            lineage.offer(
                found, self.random.expovariate(1 / 3) if lineage.current.poses else math.inf
            )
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
