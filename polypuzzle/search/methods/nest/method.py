"""The nest as a method: attempts on all the pieces, on a few more than the best, and on seeds."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from polypuzzle.search.geometry.error_model import FINEST_NOISE, Corrected, ErrorModel
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.method import Method
from polypuzzle.search.methods.nest.choosing import choose
from polypuzzle.search.methods.nest.kernel.records import Layout, Shapes
from polypuzzle.search.methods.nest.nester import Nester, new_layout
from polypuzzle.search.methods.nest.shapes import shapes_of
from polypuzzle.search.methods.nest.tuning import POLICY
from polypuzzle.search.pack_findings import PackFindings, Seed
from polypuzzle.search.pack_goal import Pack, Packing
from polypuzzle.search.task import Outcome, Task, Work
from polypuzzle.search.tuning import TUNING


@dataclass(frozen=True)
class Nesting:
    """An attempt between two slices. With no `layout` yet, it starts from a seed or from the best
    packing, with all the pieces or, given a `stride`, with some that are so much better."""

    stride: float | None = None
    seed: Seed | None = None
    layout: Layout | None = None
    worth: float = 0.0
    slices: int = 0

    @property
    def overlap(self) -> float:
        return float(self.layout.cursor["record"][0]) if self.layout else math.inf


class Sliced(NamedTuple):
    shapes: Shapes | None  # if they are new
    nesting: Nesting | None = None  # if it is not over
    found_no_set: bool = False


@dataclass(frozen=True)
class NestSlice:
    """So many `nodes` of a nesting. Without `shapes`, it first makes them to within `slack`."""

    nesting: Nesting
    shapes: Shapes | None
    slack: float
    best: Packing
    nodes: float

    def __call__(self, work: Work) -> Outcome:
        goal, seed = work.goal, self.nesting.seed
        assert isinstance(goal, Pack)
        if seed and seed.is_exact and (packing := self._as_it_is(goal, seed)):
            return Outcome(rest=Sliced(None), answer=packing)
        shapes = self.shapes or shapes_of(goal, self.slack, lambda: work.spend(1))
        made = None if self.shapes else shapes
        nesting = self.nesting if self.nesting.layout else self._begun(work, goal, shapes)
        if not nesting.layout:
            return Outcome(rest=Sliced(made, found_no_set=True))
        nester = Nester(work, shapes, nesting.layout)
        if nester.run(self.nodes):
            return Outcome(rest=Sliced(made), answer=_packing(goal, nester, seed))
        slices = nesting.slices + 1
        rest = Sliced(made, replace(nesting, seed=None, layout=nester.layout, slices=slices))
        if slices.bit_count() > 1:  # a part of it is saved after 1, 2, 4, 8... slices
            return Outcome(rest=rest)
        rival = self.best.worth - goal.first.worth
        part = nester.thinned(goal.worths[shapes.numbers[: shapes.loose]], rival)
        return Outcome(rest=rest, answer=_packing(goal, part, seed) if part else None)

    def _as_it_is(self, goal: Pack, seed: Seed) -> Packing | None:
        """Curves are matched by samples. Exact ones lie clear once their corners settle."""
        if not goal.betters(goal.worth(pose.piece for pose in seed.poses), self.best.worth):
            return None
        if (packing := goal.packing_of(seed.poses, seed.method)) or not goal.instance.is_curved:
            return packing
        shapes, reach = (
            Corrected(goal.instance, ErrorModel(FINEST_NOISE)),
            POLICY.seed_reach * goal.instance.piece_size,
        )
        settled = settle(
            shapes, seed.poses, reach=reach, free=[], rounds=POLICY.seed_rounds, spread=FINEST_NOISE
        )
        return goal.packing_of(settled.poses, seed.method)

    def _begun(self, work: Work, goal: Pack, shapes: Shapes) -> Nesting:
        nesting, chosen = self.nesting, set(goal.candidates)
        known = nesting.seed.poses if nesting.seed else self.best.poses
        if nesting.stride is not None:
            chosen = choose(goal, self.best, nesting.stride, work.random) or set()
        elif not goal.has_room_for_candidates:
            chosen &= {pose.piece for pose in known}
        if not chosen:
            return nesting
        layout = new_layout(goal, shapes, chosen, known)
        return replace(nesting, layout=layout, worth=goal.first.worth + goal.worth(chosen))


def _packing(goal: Pack, nester: Nester, seed: Seed | None) -> Packing | None:
    return goal.packing_of(nester.tidied(goal.spacing), seed.method if seed else "")


class Nest(Method):
    name, curved = "nest", (False, True)
    findings: PackFindings
    goal: Pack

    def __init__(self, findings: PackFindings) -> None:
        super().__init__(findings)
        self.shapes: Shapes | None = None
        self.slack = self._first_slack()
        self.finer_at: float = POLICY.coarse_slices * self._slice_nodes
        self.whole = Nesting()  # on all the pieces: every worker goes on from the best so far
        self.climbing: list[Nesting] = []  # on some more than the best packing has
        self.stride, self.misses = POLICY.first_stride, 0
        if self.goal.candidates:
            stride = POLICY.first_density * self.goal.free_room
            nesting = self.whole if self.goal.has_room_for_candidates else Nesting(stride)
            self._go_first(self.next_task() if findings.seeds else self._task(nesting))

    def _go_first(self, task: Task) -> None:
        self.due.append(replace(task, nodes=0))

    @property
    def _slice_nodes(self) -> int:
        return max(POLICY.slice_nodes, POLICY.piece_nodes * self.pieces)

    def _first_slack(self) -> float:
        """Coarse outlines are quick, and may take a small part of the room that is to spare."""
        instance = self.instance
        spare = (self.goal.room - self.goal.needs.sum()) / sum(instance.perimeters)
        least, most = (share * instance.piece_size for share in POLICY.slacks)
        return min(max(POLICY.slack_of_spare * spare, least), most)

    @property
    def is_leading(self) -> bool:
        return bool(self.findings.seeds)

    def share(self) -> float:
        findings = self.findings
        if findings.seeds:
            return POLICY.seed_priority
        if findings.is_at_bound or self.misses >= POLICY.most_misses:
            return 0.0
        return POLICY.nest_shares[self._is_tight or findings.top > TUNING.convincing]

    @property
    def _is_tight(self) -> bool:
        return bool(self.goal.needs.sum() > POLICY.tight * self.goal.room)

    def next_task(self) -> Task:
        findings = self.findings
        if self.spent > self.finer_at and self.shapes and self.shapes.is_coarse:
            self.shapes, self.slack = None, max(self.slack / POLICY.finer, POLICY.finest_slack)
            self.finer_at *= POLICY.finer
        if findings.seeds:
            findings.growing += 1
            return self._task(Nesting(seed=findings.seeds.pop()))
        if self.random.random() < self._hope_for_all():
            return self._task(self.whole)
        best = findings.packing.worth
        self.climbing = [each for each in self.climbing if self.goal.betters(each.worth, best)]
        return self._task(self.climbing.pop() if self.climbing else Nesting(self.stride))

    def _hope_for_all(self) -> float:
        """The share of the slices for all the pieces: less, the more the best packing lacks."""
        goal, best = self.goal, self.findings.packing
        if not goal.has_room_for_candidates:
            return 0.0
        left = list({*goal.candidates} - {pose.piece for pose in best.poses})
        is_young = self.whole.layout and self.whole.layout.cursor["rounds"][0] < POLICY.first_rounds
        if is_young or (len(left) <= 1 and goal.most == "pieces"):
            return 1.0
        lack = float(goal.needs[left].sum() / goal.needs[goal.candidates].max())
        return min(max(1 / lack, POLICY.hopes[0]), POLICY.hopes[1]) if left else 0.0

    def _task(self, nesting: Nesting) -> Task:
        nodes = self._slice_nodes / (1 if nesting.layout else POLICY.first_slices)
        shapes, slack = self.shapes, self.slack
        if nesting.seed and (not shapes or shapes.is_coarse):  # its pieces lie too close for that
            shapes, slack = None, min(slack, POLICY.seed_slack * self.instance.piece_size)
        run = NestSlice(nesting, shapes, slack, self.findings.packing, nodes)
        return Task(self.name, run, nodes, run)

    def learn(self, task: Task, outcome: Outcome) -> None:
        self._take_in(task, outcome)
        is_early = self.spent < POLICY.head_start * self.pieces and not self._is_tight
        if is_early and self.share():
            self._go_first(self.next_task())

    def _take_in(self, task: Task, outcome: Outcome) -> None:
        began: NestSlice = task.about
        self.findings.growing -= began.nesting.seed is not None
        if not outcome.rest:
            return
        shapes, nesting, found_no_set = outcome.rest
        if shapes and began.slack == self.slack:
            self.shapes = shapes
        self.misses = self.misses + 1 if found_no_set else 0
        if began.nesting.stride is None:
            if nesting and self.goal.has_room_for_candidates:
                goes_on = began.nesting is self.whole or nesting.overlap < self.whole.overlap
                self.whole = nesting if goes_on else self.whole
        elif not nesting:
            self.stride = min(self.stride * POLICY.longer_stride, POLICY.first_stride)
        elif self.random.random() < nesting.slices * began.nodes / self._patience():
            self.stride *= POLICY.shorter_stride
        else:
            self.climbing.append(nesting)

    def _patience(self) -> float:
        """The work after which a climbing nesting is surely given up for another set of pieces."""
        idle = self.findings.work - self.findings.last_packing
        return POLICY.nesting_share * idle + self._slice_nodes
