"""How one walk of the fallback is set up. Much is drawn at random: no one way suits all puzzles."""

import math
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from polypuzzle.search import repair
from polypuzzle.search.arrangement import CONVINCING, Arrangement
from polypuzzle.search.board import Board
from polypuzzle.search.guesses import ROUNDING, balanced, deficit
from polypuzzle.search.halves import Annealing
from polypuzzle.search.jobs import Job
from polypuzzle.search.merging import Merging
from polypuzzle.search.relax import NOISE_PER_SCATTER, settle
from polypuzzle.search.scene import Fit, Pose, Scene, perimeter
from polypuzzle.search.styles import ANY, CELLS, HALVES, PARTS, likeliest_style
from polypuzzle.search.walk import ALL, Plan

MANY = 60  # pieces: with more, only evidence can lead the way
MOST_STATES = 60_000  # in one walk: its width times its depth
WIDE_MOVES = 50  # under noise a wide walk ends after so many moves, and repairs carry it on
FEWEST_TO_MERGE = 7
MOST_TO_PAIR = 150  # under noise, more pieces are paired too slowly, and must be annealed first
SURE_ODDS = 2.0, 4.5  # the log odds of the pairs that are joined before a packing
ANNEALS = 0.7  # the share of mergings that undo cuts, where packing does not count
PACKING_NOISE = 0.011, 0.021  # of a piece's size
SCALE_SPREAD = 0.01  # between frame and pieces, in one photo
SNUG = 1.4  # the favour for a piece-size of contact, where packing counts

# The chances of the repairs: take some pieces off; keep one cluster; move it, or all, to another
# corner; grow it outside the frame first; start again with the clusters as blocks.
REPAIRS = ("rewind", "peel", "clear", "keep", "reseat", "reseat all", "lift", "regroup")
CHANCES = (2, 1.5, 2, 0.8, 0.8, 1.8, 0.7, 1)
CHANCES_FOR_CELLS = (1.5, 2.5, 1, 1, 0.8, 1.2, 2, 0)


def _to_anneal(pieces: int) -> int:
    """The nodes in which clear cuts are undone: each piece must look at the others many times."""
    return 10 * pieces + pieces**2 // 3


@dataclass
class Tactics:
    """`noises` are those that a repair may turn to. With none, it keeps the noise it has."""

    scene: Scene
    noises: list[float]
    fixed_kerf: bool
    random: Random

    def __post_init__(self) -> None:
        self.style = likeliest_style(self.scene)
        self.movable = bool(self.scene.frame) and not self.scene.hints
        # A pair of cells says little, but a growing cluster says much. And the larger a cluster,
        # the later it finds out that it began in the wrong corner.
        self.lifts = self.movable and (self.style == CELLS or len(self.scene.pieces) >= MANY)
        # Where matches are cheap, as among rectangles, only a full frame tells right from wrong.
        # That takes trying many packings, so the share given to it falls with the count of pieces.
        cut = bool(self.scene.frame) and self.style != CELLS
        self.packs = min(0.8, max(0.0, 1.6 * (1 - len(self.scene.pieces) / MANY))) * cut

    def _plan(self, plan: Plan) -> Plan:
        plan = replace(plan, style=self.style)
        if self.scene.frame:
            return plan
        # With no frame, any corner may be the rim, where nothing belongs and edges run straight.
        style = self.style._replace(
            straight=ANY.straight - ANY.bent + self.style.bent,
            straight_rarity=ANY.straight_rarity,
            straight_error=ANY.straight_error,
        )
        return replace(plan, style=style, widest=math.tau, gloom=0.0, doom=0.0)

    def greedy(self, board: Board, strict: bool) -> list[Job]:
        """Single descents: from the frame inward, from a piece outward, and with blocks."""
        plan = Plan(strict=strict, breadth=ALL if strict and board.pieces < MANY else 16)
        inward = Job(board, self._plan(plan), [*self.scene.hints])
        outward = [replace(inward, lift=True)] if self.lifts else []
        pairs = self.style != CELLS and not (board.fit.noisy and board.pieces > MOST_TO_PAIR)
        return [inward, *outward, *([replace(inward, merging=Merging())] if pairs else [])]

    def beams(self, board: Board, strict: bool) -> list[Job]:
        """Quick walks that keep a few states at each depth, which mends most slips of a descent."""
        if board.pieces > MANY / 2:
            return []
        plans = Plan(strict=strict, width=8), Plan(strict=strict, width=12, anchors=2, breadth=12)
        return [Job(board, self._plan(plan), [*self.scene.hints]) for plan in plans]

    def first_looks(self, board: Board) -> list[Job]:
        """The quick walks that solve most puzzles whose fit is known."""
        inward = Job(board, self._plan(Plan(width=2)), [*self.scene.hints])
        if self.style == CELLS:
            return [inward, *([] if self.scene.hints else [replace(inward, match=True)])]
        annealing = Annealing(_to_anneal(board.pieces))
        return [inward, replace(inward, merging=Merging(annealing=annealing))]

    def fresh(self, board: Board, strict: bool, effort: float) -> Job:
        random = self.random
        if board.fit.noisy and self.noises and effort > 5 * board.pieces:
            fit = replace(board.fit, noise=board.fit.noise * random.uniform(0.8, 1.25))
            whole = fit.growth == deficit(self.scene)  # or this fit is for a set that lacks pieces
            board = Board(self.scene, self._rescaled(fit) if whole else fit)
        strict = strict or (self.packs > 0 and board.is_crisp and random.random() < 0.7)
        snug = random.choice((0.0, 0.0, 0.7 * SNUG)) if self.packs else 0.0
        job = self._job(board, [*self.scene.hints], strict, snug, effort)
        job.lift = self.lifts and not job.merging and random.random() < 0.3
        if self.style == CELLS and board.fit.noisy and not self.scene.hints:
            job.match = random.random() < 0.5
        return job

    def packing(self, board: Board, best: Arrangement | None, snug: float, effort: float) -> Job:
        """The first walk of a lineage that values packing. It needs room, but not too much."""
        if (
            best
            and best.board.fit.noisy
            and best.merit > CONVINCING / 2
            and self.random.random() < 0.4
        ):
            board = self._refitted(best, snug)
        elif (fit := self._rescaled(board.fit)) != board.fit:
            board = Board(self.scene, fit)
        if self.noises and snug:
            noise = board.piece_size * math.exp(self.random.uniform(*map(math.log, PACKING_NOISE)))
            board = Board(self.scene, replace(board.fit, noise=noise))
        return self._job(board, [*self.scene.hints], False, snug, effort)

    def repair(self, found: Arrangement, snug: float, strict: bool, effort: float) -> Job:
        """A walk from what is kept of an arrangement."""
        random, settled = self.random, found.settled
        board = self._refitted(found, snug)
        (way,) = random.choices(REPAIRS, CHANCES_FOR_CELLS if self.style == CELLS else CHANCES)
        if found.has_local_fault and random.random() < 0.6:
            way = "clear"
        if way in ("rewind", "peel", "clear"):
            poses = getattr(repair, way)(settled, random)
        elif way == "reseat all":
            poses = settled.poses if self.movable else []
        elif way == "regroup":
            poses = []
        else:
            groups = repair.clusters(found, np.ones(len(found.poses), bool), random)
            (poses,) = random.choices(groups, [len(group) ** 2 for group in groups])
        if len(poses) == found.board.pieces and way != "reseat all":  # nothing would change
            way, poses = "clear", repair.clear(settled, random)
        if way.startswith("reseat") and self.movable:
            poses = repair.reseat(poses, board, random, must_move=True)
            poses = settle(board, poses).poses if board.fit.noisy else poses
        hinted = {hint.piece for hint in self.scene.hints}
        poses = [*self.scene.hints, *(pose for pose in poses if pose.piece not in hinted)]
        job = self._job(board, poses, strict and not board.fit.noisy, snug, effort)
        if way == "lift" and self.movable:
            job.lift, job.merging = True, None
        elif job.merging and not job.merging.annealing and random.random() < 0.5:
            kept = {pose.piece for pose in poses}
            freed = np.array([pose.piece not in kept for pose in found.poses])
            job.merging = replace(job.merging, groups=repair.clusters(found, freed, random))
        return job

    def _rescaled(self, fit: Fit) -> Fit:
        """In a photo, the areas are explained as well by another kerf and another scale.

        The walls and shadows of a thick frame only ever hide its opening, so larger is likelier.
        """
        scene = self.scene
        if not (scene.resizable and scene.puzzle.scale_known and fit.noisy) or self.fixed_kerf:
            return fit
        spread = 2 * SCALE_SPREAD / sum(map(perimeter, self.scene.pieces))
        growth = abs(self.random.gauss(max(deficit(self.scene), 0) + spread, 0.8 * spread))
        return balanced(self.scene, replace(fit, growth=growth))

    def _refitted(self, found: Arrangement, snug: float) -> Board:
        """A board with the fit that an arrangement suggests, and perhaps another noise."""
        random, fit = self.random, found.board.fit
        if fit.noisy:
            # With little merit, the fit that it suggests may be that of chance matches.
            if self.packs or found.merit > CONVINCING * random.uniform(0.5, 2):
                growth = fit.growth if self.fixed_kerf else found.settled.fit.growth
                fit = replace(found.settled.fit, growth=growth)
            fit = balanced(self.scene, fit) if random.random() < (0.9 if snug else 0.5) else fit
            fit = self._rescaled(fit) if not snug and random.random() < 0.2 else fit
        nearly = len(found.poses) > 0.85 * found.board.pieces
        if self.noises and nearly and random.random() < 0.15:
            # A few pieces may be measured much worse than the rest.
            fit = replace(fit, noise=max(1.5 * fit.noise, random.choice(self.noises)))
        elif self.noises and fit.noisy and not snug:
            noise = fit.noise * random.choice((0.3, 0.75, 1, 1, 1.33, 1.7))
            fit = replace(fit, noise=max(noise, NOISE_PER_SCATTER * found.settled.scatter))
        if self.noises and fit.noisy:
            fit = replace(fit, noise=min(max(fit.noise, 2 * ROUNDING[1]), max(self.noises)))
        return found.board if fit == found.board.fit else Board(self.scene, fit)

    def _job(
        self, board: Board, poses: list[Pose], strict: bool, snug: float, effort: float
    ) -> Job:
        """A walk on from `poses` that takes about `effort` nodes."""
        random, pick = self.random, self.random.choice
        depth = max(1, board.pieces - len(poses))
        wide = min(depth, WIDE_MOVES) if board.fit.noisy else depth
        width = int(min(2 + effort / wide, MOST_STATES / wide + 1))
        plan = Plan(
            strict=strict,
            width=width,
            nodes=(3 if strict else 1) * (width + 1) * (wide + 1) + 10 * depth,
            retreat=strict,
            contrast=pick((0.4, 1.0)),
            jitter=0.3,
            seed=random.getrandbits(30),
        )
        if strict:
            plan = replace(plan, breadth=ALL if board.pieces < MANY else 32 * width)
            plan = replace(plan, snug=pick((0, 1, 3)), bulk=pick((0, 2, 6)), gloom=pick((0, 0.5)))
        else:
            plan = replace(
                plan,
                breadth=pick((12, 20)) if snug else pick((16, 32)) + min(width, 100) // 2,
                snug=snug,
                anchors=pick((1, 2, 2, 3)),
                doom=pick((0, 8)),
                gloom=pick((0.3, 1.2)) if snug else 0.3,
                bulk=pick((0, 0, snug)),
                margin=100.0 if snug else plan.margin + min(width, 20),
            )
        return Job(
            board, self._plan(plan), poses, merging=self._merging(board, plan, depth, effort)
        )

    def _merging(self, board: Board, plan: Plan, loose: int, effort: float) -> Merging | None:
        """Whether and how the loose pieces are joined into blocks before a walk."""
        random = self.random
        if self.style == CELLS or loose < FEWEST_TO_MERGE:
            return None
        if plan.snug and not plan.strict:
            # Left loose, sure pairs crowd a beam with the states that happen to place them early.
            sure = Merging(PARTS, random.uniform(*SURE_ODDS))
            return sure if random.random() < (0.6 if loose == board.pieces else 0.3) else None
        chance = 0.5 if loose < MANY / 2 else 0.8
        if random.random() > (chance / 2 if plan.strict and loose < MANY else chance):
            return None
        annealing = None
        anneals = 1 if loose > MOST_TO_PAIR else ANNEALS - self.packs / 1.6
        if board.fit.noisy and random.random() < anneals:
            heat = random.uniform(1.0, 1.3)
            bonus = 4 * heat - 2.8  # or more heat would melt every block
            annealing = Annealing(
                _to_anneal(loose) + int(2 * effort), heat, bonus, random.uniform(0, 3)
            )
        return Merging(
            style=random.choice((HALVES, PARTS, ANY) if self.packs else (HALVES, PARTS)),
            least_odds=random.triangular(-1.0, 2.5, 0.4),
            leeway=random.uniform(0.9, 1.25),
            annealing=annealing,
        )
