"""Large-neighbourhood search: take an arrangement partly apart, and walk on from what is kept."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.findings import Findings, Incumbent
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel, balanced
from polypuzzle.search.geometry.precision import NOISE_PER_ERROR
from polypuzzle.search.hypotheses import rounded
from polypuzzle.search.method import Method
from polypuzzle.search.methods.cuts.choices import annealing, finish_in_blocks, pairing
from polypuzzle.search.methods.cuts.merging import Merging
from polypuzzle.search.methods.walk.operators import OPERATORS, clear, clusters
from polypuzzle.search.methods.walk.plans import contact_share, draw_plan, is_movable, rescaled
from polypuzzle.search.methods.walk.walking import board_for, finish
from polypuzzle.search.methods.walk.weights import PARTS
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict.answers import Answer


class Repair(Method):
    """Repairs the best arrangement while it improves, and else a rival until that stalls."""

    name = "repair"

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.own = Incumbent()
        self.polished: Answer | None = None

    def share(self) -> float:
        best = self.findings.best.current
        if not best:
            return 0.0
        if _has_local_fault(best):
            return TUNING.local_repair_share
        if self.findings.hypotheses.exact_is_likely:
            return TUNING.exact_repair_share
        return TUNING.repair_share[best.is_convincing]

    @property
    def patience(self) -> float:
        return TUNING.patience + math.sqrt(self.spent / TUNING.patience_work)

    def next_task(self) -> Task:
        findings, best = self.findings, self.findings.best
        has_stalled = not self.own.current or self.own.fruitless > self.patience / 2
        if findings.rival.current and has_stalled:
            self.own, findings.rival = findings.rival, Incumbent()
        self._take_up_answer()
        rising = best.fruitless < self.patience / 2 and findings.top > TUNING.convincing / 2
        turn = self.random.random() < TUNING.best_turns[rising]
        return self._repair(best if turn or not self.own.current else self.own)

    def _take_up_answer(self) -> None:
        """A better answer may lie near a doubtful one."""
        if (answer := self.findings.answer) and answer is not self.polished:
            assert isinstance(answer.assembly, CornerAssembly)
            self.polished, self.own = answer, Incumbent(answer.assembly, self.own.contact_bonus)

    def _effort(self) -> float:
        effort = max(1.0, self.spent) ** self.random.uniform(*TUNING.repair_effort)
        wider = 1 + TUNING.wider_repairs * (TUNING.most_contact - contact_share(self.instance))
        return TUNING.least_effort + effort * wider

    def _repair(self, incumbent: Incumbent) -> Task:
        found, random = incumbent.current, self.random
        assert found
        incumbent.fruitless += 1
        chances = {
            name: each.chance_for_cells if self.instance.cutting.cells else each.chance
            for name, each in OPERATORS.items()
            if is_movable(self.instance) or not each.moves
        }
        (name,) = random.choices([*chances], [*chances.values()])
        if (
            _has_local_fault(found)
            and "clear" in chances
            and random.random() < TUNING.local_repairs
        ):
            name = "clear"
        strict = self.findings.hypotheses.exact_is_likely and random.choice((True, False))
        effort, bonus = self._effort(), incumbent.contact_bonus
        run = partial(repair, found=found, way=name, strict=strict, bonus=bonus, effort=effort)
        return Task(f"{self.name}: {name}", run, effort, incumbent)

    def learn(self, task: Task, outcome: Outcome) -> None:
        incumbent, found, best = task.about, outcome.assembly, self.findings.best
        if not isinstance(found, CornerAssembly):
            return
        if incumbent is not best:
            incumbent.offer(found, self.random.expovariate(1 / TUNING.setback))
        elif best.current and _differ(found, best.current):
            self.findings.rival.offer(found)  # it has had no repairs, and may overtake with some


class ContactRepair(Repair):
    """The same, but valuing contact and filled area: among rectangles, matches prove little."""

    name = "contact"

    def share(self) -> float:
        if self.findings.hypotheses.exact_is_likely:
            return TUNING.exact_repair_share * contact_share(self.instance)
        convinced = self.findings.top > TUNING.convincing
        return TUNING.contact_share[convinced] * contact_share(self.instance)

    def next_task(self) -> Task:
        findings, random = self.findings, self.random
        has_stalled = self.own.fruitless > min(self.patience, TUNING.contact_patience)
        if not self.own.contact_bonus or has_stalled:
            self.own = Incumbent(contact_bonus=random.uniform(*TUNING.contact_bonus))
        self._take_up_answer()
        if self.own.current:
            return self._repair(self.own)
        every = findings.hypotheses.all
        model = random.choices(every, [each.odds**2 for each in every])[0].model
        best, effort = findings.best.current, self._effort()
        telling = best and best.model.noisy and best.merit > TUNING.convincing / 2
        shown = best.settled.model if best and telling and random.choice((True, False)) else None
        run = partial(
            first_filling, model=model, shown=shown, bonus=self.own.contact_bonus, effort=effort
        )
        return Task(self.name, run, effort, self.own)


def _has_local_fault(found: CornerAssembly) -> bool:
    """Whether so many pieces fit that whatever is wrong must be wrong in a few places only."""
    return found.share_placed > TUNING.nearly_all and len(found.poses) > TUNING.many


def _differ(found: CornerAssembly, other: CornerAssembly) -> bool:
    """Whether most pieces of one lie elsewhere in the other, or nowhere."""
    there, far = {pose.piece: pose.centre for pose in other.poses}, found.piece_size / 2
    moved = [abs(pose.centre - there.get(pose.piece, math.inf)) > far for pose in found.poses]
    return 2 * sum(moved) > len(moved)


def first_filling(
    work: Work, model: ErrorModel, shown: ErrorModel | None, bonus: float, effort: float
) -> Outcome:
    """A first arrangement: under `model`, or with the kerf and scale that another has shown."""
    instance = work.instance
    model = balanced(instance, work.goal.standard.tamed(shown)) if shown else rescaled(work, model)
    if work.goal.noises:
        noise = math.exp(work.random.uniform(*map(math.log, TUNING.contact_noise)))
        model = rounded(replace(model, noise=noise * instance.piece_size))
    board = board_for(work, model)
    plan = draw_plan(work, board, len(instance.hints), False, effort, bonus)
    if merging := _merging(work, board.model, board.pieces, bonus, effort):
        return finish_in_blocks(work, board, plan, instance.hints, merging)
    return finish(work, board, plan, instance.hints)


def repair(
    work: Work, found: CornerAssembly, way: str, strict: bool, bonus: float, effort: float
) -> Outcome:
    board = board_for(work, _refitted(work, found, bonus))
    poses = OPERATORS[way].keep(work, found, board)
    if len(poses) == board.pieces and not OPERATORS[way].moves:  # nothing would change
        poses = clear(work, found, board)
    poses = work.instance.after_hints(poses)
    plan = draw_plan(work, board, len(poses), strict and not board.model.noisy, effort, bonus)
    if not (merging := _merging(work, board.model, board.pieces - len(poses), bonus, effort)):
        return finish(work, board, plan, poses)
    if not merging.annealing and work.random.choice((True, False)):
        kept = {pose.piece for pose in poses}
        freed = np.array([pose.piece not in kept for pose in found.poses])
        merging = replace(merging, groups=clusters(found, freed, work.random))
    return finish_in_blocks(work, board, plan, poses, merging)


def _merging(
    work: Work, model: ErrorModel, loose: int, bonus: float, effort: float
) -> Merging | None:
    """Whether and how the loose pieces are joined into blocks before the walk."""
    random = work.random
    if work.instance.cutting.cells or loose < TUNING.fewest_to_join:
        return None
    mostly = loose >= TUNING.many / 2 or (bonus > 0 and 2 * loose > len(work.instance.pieces))
    if random.random() > TUNING.joins_first[mostly]:
        return None
    if bonus:  # left loose, sure pairs crowd a beam with the states that happen to place them early
        return Merging(PARTS, random.uniform(*TUNING.sure_pair_odds))
    anneals = random.random() < TUNING.annealing_turns[bool(contact_share(work.instance))]
    if model.noisy and (anneals or loose > TUNING.most_to_pair):
        return annealing(work, loose, effort)
    return pairing(work)


def _refitted(work: Work, found: CornerAssembly, bonus: float) -> ErrorModel:
    """The model that an arrangement suggests, and perhaps another noise."""
    random, model, noises = work.random, found.model, work.goal.noises
    if model.noisy:
        # With little merit, the kerf that it suggests may be that of chance matches.
        if contact_share(work.instance) or found.merit > TUNING.convincing * random.uniform(
            *TUNING.trust
        ):
            model = work.goal.standard.tamed(found.settled.model)
        if bonus or random.choice((True, False)):
            model = balanced(work.instance, model)
        if not bonus and random.random() < TUNING.rescaling_turns:
            model = rescaled(work, model)
    if not noises:
        return rounded(model)
    noise = model.noise
    if found.share_placed > TUNING.rough_share and random.random() < TUNING.rough_turns:
        noise = max(noise * random.uniform(*TUNING.rough_factor), random.choice(noises))
    elif model.noisy and not bonus:
        noise = max(
            noise * random.choice(TUNING.noise_factors), NOISE_PER_ERROR * found.settled.scatter
        )
    if noise > ROUNDING:
        noise = min(max(noise, 2 * ROUNDING), max(*noises, model.noise))
    return rounded(replace(model, noise=noise))
