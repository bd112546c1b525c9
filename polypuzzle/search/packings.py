"""The findings of a search for a packing: the best one, where to look next, and when to stop."""

from dataclasses import replace

from polypuzzle.model import Result
from polypuzzle.search.findings import Findings
from polypuzzle.search.geometry.error_model import is_exact
from polypuzzle.search.goal import Pack
from polypuzzle.search.hypotheses import Hypotheses
from polypuzzle.search.task import Outcome
from polypuzzle.search.verdict.unsolved import STOPS


class Packings(Findings):
    goal: Pack

    def __init__(self, goal: Pack, hypotheses: Hypotheses) -> None:
        super().__init__(goal, hypotheses)
        self.packing, self.bound = goal.first, goal.bound()

    @property
    def placed(self) -> int:
        return len(self.packing.poses)

    def record(self, outcome: Outcome, method: str, stage: str) -> bool:
        super().record(outcome, method, stage)
        packing = outcome.packing or (outcome.found and self.goal.packing_of(outcome.found.poses))
        if not packing or not self.goal.betters(packing.worth, self.packing.worth):
            return False
        self.packing = replace(packing, result=replace(packing.result, method=method, stage=stage))
        return True

    def is_over(self, has_opened: bool) -> bool:
        return self.packing.result.status == "solved"

    def result(self, stopped: str | None) -> Result:
        result = self.packing.result
        if result.status == "solved":
            return result
        if self.goal.is_short_of_room or (self.is_disproved and is_exact(self.instance)):
            return replace(result, status="impossible", reason="the pieces need more room")
        return replace(result, reason=STOPS.get(stopped or "", "no way was found to fit more"))
