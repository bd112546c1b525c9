"""Large-neighbourhood search: take an arrangement partly apart, and walk on from what is kept."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from polypuzzle.search.arrangement import Arrangement, Incumbent
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel, balanced
from polypuzzle.search.geometry.precision import NOISE_PER_ERROR
from polypuzzle.search.goal import Answer
from polypuzzle.search.hypotheses import rounded
from polypuzzle.search.methods.base import Method
from polypuzzle.search.methods.cuts import annealing, finish_in_blocks, pairing
from polypuzzle.search.methods.cuts.merging import Merging
from polypuzzle.search.methods.plans import draw_plan, rescaled
from polypuzzle.search.methods.repair.operators import OPERATORS, clear, clusters
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.walk.weights import PARTS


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
        if best.has_local_fault:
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
            self.polished, self.own = answer, Incumbent(answer.found, self.own.contact_bonus)

    def _effort(self) -> float:
        effort = max(1.0, self.spent) ** self.random.uniform(*TUNING.repair_effort)
        wider = 1 + TUNING.wider_repairs * (TUNING.most_contact - self.goal.contact)
        return TUNING.least_effort + effort * wider

    def _repair(self, incumbent: Incumbent) -> Task:
        found, random, goal = incumbent.current, self.random, self.goal
        assert found
        incumbent.fruitless += 1
        chances = {
            name: each.chance_for_cells if goal.cells else each.chance
            for name, each in OPERATORS.items()
            if goal.movable or not each.moves
        }
        (name,) = random.choices([*chances], [*chances.values()])
        if found.has_local_fault and "clear" in chances and random.random() < TUNING.local_repairs:
            name = "clear"
        strict = self.findings.hypotheses.exact_is_likely and random.choice((True, False))
        effort, bonus = self._effort(), incumbent.contact_bonus
        run = partial(repair, found=found, way=name, strict=strict, bonus=bonus, effort=effort)
        return Task(f"{self.name}: {name}", run, effort, incumbent)

    def learn(self, task: Task, outcome: Outcome) -> None:
        incumbent, found, best = task.about, outcome.found, self.findings.best
        if not found:
            return
        if incumbent is not best:
            incumbent.offer(found, self.random.expovariate(1 / TUNING.setback))
        elif best.current and found.differs_from(best.current, self.goal.instance.piece_size / 2):
            self.findings.rival.offer(found)  # it has had no repairs, and may overtake with some


class ContactRepair(Repair):
    """The same, but valuing contact and filled area: among rectangles, matches prove little."""

    name = "contact"

    def share(self) -> float:
        if self.findings.hypotheses.exact_is_likely:
            return TUNING.exact_repair_share * self.goal.contact
        convinced = self.findings.top > TUNING.convincing
        return TUNING.contact_share[convinced] * self.goal.contact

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


def first_filling(
    work: Work, model: ErrorModel, shown: ErrorModel | None, bonus: float, effort: float
) -> Outcome:
    """A first arrangement: under `model`, or with the kerf and scale that another has shown."""
    instance = work.instance
    model = balanced(instance, work.goal.tamed(shown)) if shown else rescaled(work, model)
    if work.goal.noises:
        noise = math.exp(work.random.uniform(*map(math.log, TUNING.contact_noise)))
        model = rounded(replace(model, noise=noise * instance.piece_size))
    board = work.board(model)
    plan = draw_plan(work, board, len(instance.hints), False, effort, bonus)
    if merging := _merging(work, board.model, board.pieces, bonus, effort):
        return finish_in_blocks(work, board, plan, instance.hints, merging)
    return work.finish(board, plan, instance.hints)


def repair(
    work: Work, found: Arrangement, way: str, strict: bool, bonus: float, effort: float
) -> Outcome:
    board, hints = work.board(_refitted(work, found, bonus)), work.instance.hints
    poses = OPERATORS[way].keep(work, found, board)
    if len(poses) == board.pieces and not OPERATORS[way].moves:  # nothing would change
        poses = clear(work, found, board)
    hinted = {hint.piece for hint in hints}
    poses = [*hints, *(pose for pose in poses if pose.piece not in hinted)]
    plan = draw_plan(work, board, len(poses), strict and not board.model.noisy, effort, bonus)
    if not (merging := _merging(work, board.model, board.pieces - len(poses), bonus, effort)):
        return work.finish(board, plan, poses)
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
    if work.goal.cells or loose < TUNING.fewest_to_join:
        return None
    mostly = loose >= TUNING.many / 2 or (bonus > 0 and 2 * loose > len(work.instance.pieces))
    if random.random() > TUNING.joins_first[mostly]:
        return None
    if bonus:  # left loose, sure pairs crowd a beam with the states that happen to place them early
        return Merging(PARTS, random.uniform(*TUNING.sure_pair_odds))
    anneals = random.random() < TUNING.annealing_turns[bool(work.goal.contact)]
    if model.noisy and (anneals or loose > TUNING.most_to_pair):
        return annealing(work, loose, effort)
    return pairing(work)


def _refitted(work: Work, found: Arrangement, bonus: float) -> ErrorModel:
    """The model that an arrangement suggests, and perhaps another noise."""
    random, model, noises = work.random, found.model, work.goal.noises
    if model.noisy:
        # With little merit, the kerf that it suggests may be that of chance matches.
        if work.goal.contact or found.merit > TUNING.convincing * random.uniform(*TUNING.trust):
            model = work.goal.tamed(found.settled.model)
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
