"""To pack: every piece inside the frame, or else as many pieces or as much area as will go."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.model import InputError, Most, Result
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.goal import Goal
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.search.verdict.answers import Answer
from polypuzzle.search.verdict.results import checked, placed
from polypuzzle.verify import verify

TOUCHING = 1e-6  # the overlap that rounding may leave, and so the tolerance unless one is given
MEASURING = 0.003  # how far an outline in a picture may be off, for a proof to allow for it
HINT_MARGIN = 1.001  # so that the hints' overlap passes when it is measured again
SAME_WORTH = 1e-7  # congruent pieces differ in area by this share, at most


class Packing(Answer):
    """The answer that pieces are which lie clear of each other. Packings rank by `worth`."""

    @property
    def worth(self) -> float:
        return -self.flaw

    @property
    def poses(self) -> list[Pose]:
        return self.assembly.poses


class Pack(Goal):
    """Pieces that fill the frame also fit it, so whatever looks for a filling serves this too.

    `needs` holds the area that each piece takes with its share of the spacing, and `room` that of
    the frame; both are bounds that a proof can rest on. `candidates` are the pieces that are
    neither placed already nor `too_large`, with the least need first.
    """

    def __init__(
        self,
        standard: Standard,
        noises: tuple[float, ...] = (),
        most: Most = "pieces",
        spacing: float = 0.0,
    ) -> None:
        """The standard's tolerance is the overlap that the user allows. A filling has its own."""
        instance, tolerance = standard.instance, standard.tolerance
        super().__init__(Standard(instance), noises)
        self.most, self.spacing, self.allowance = most, spacing, tolerance
        self.tolerance = max(TOUCHING, self._hints_overlap() if tolerance is None else tolerance)
        puzzle, size = instance.puzzle, instance.size
        pieces = np.array([piece.shape.polygon for piece in puzzle.pieces])
        self.may_flip = [puzzle.flips and not piece.is_engraved for piece in puzzle.pieces]
        areas = shapely.area(pieces) / size**2
        self.worths = areas if most == "area" else np.ones(len(pieces))

        doubt = max(self.tolerance, MEASURING * bool(puzzle.pictures))
        margin = (spacing - doubt) / 2
        self.needs = areas + min(margin, 0) * shapely.length(pieces) / size
        frame = shapely.union_all([opening.polygon for opening in puzzle.frame])
        self.room = frame.buffer((spacing + doubt) / 2 * size, join_style="mitre").area / size**2
        if margin > 0:
            self.needs = shapely.area(shapely.buffer(pieces, margin * size, quad_segs=2)) / size**2
        openings = shapely.get_parts(frame.buffer(doubt * size, join_style="mitre"))
        fits = (shapely.area(pieces)[:, None] <= shapely.area(openings)) & (
            shapely.minimum_bounding_radius(pieces)[:, None]
            <= shapely.minimum_bounding_radius(openings)
        )
        self.hinted = [hint.piece for hint in instance.hints]
        loose = np.setdiff1d(np.arange(len(pieces)), self.hinted)
        self.too_large = loose[~fits[loose].any(axis=1)].tolist()
        loose = np.setdiff1d(loose, self.too_large)
        self.candidates = loose[np.argsort(self.needs[loose], kind="stable")].tolist()
        if not (first := self.packing_of(instance.hints)):
            problem = verify(self._claim(instance.hints)).problems[0]
            raise InputError(f'the pieces in "placed" cannot lie there: {problem}')
        self.first = first

    def _hints_overlap(self) -> float:
        """Hints stay as they are given, so the tolerance covers what measuring may have left."""
        puzzle = self.instance.puzzle
        if not puzzle.placed:
            return 0.0
        overlap = verify(Result("partial", puzzle, puzzle.placed, packed=True)).overlap
        return min(HINT_MARGIN * overlap / self.instance.size, MEASURING)

    def worth(self, pieces: Iterable[int]) -> float:
        return float(self.worths[list(pieces)].sum())

    def betters(self, worth: float, other: float) -> bool:
        return worth > other * (1 + SAME_WORTH)

    @property
    def free_room(self) -> float:
        """What the hints leave."""
        return self.room - float(self.needs[self.hinted].sum())

    @property
    def is_short_of_room(self) -> bool:
        return bool(self.needs.sum() > self.room)

    @property
    def has_room_for_candidates(self) -> bool:
        return bool(self.needs[self.candidates].sum() <= self.free_room)

    def bound(self) -> float:
        """No packing is worth more than this, by area."""
        needs, worths = self.needs[self.candidates], self.worths[self.candidates]
        count = int(np.searchsorted(needs.cumsum(), self.free_room, "right"))
        most = min(worths[np.argsort(-worths)[:count]].sum(), self._most_area())
        return self.worth(self.hinted) + float(most)

    def _most_area(self) -> float:
        return 1 - self.worth(self.hinted) - TOUCHING if self.most == "area" else math.inf

    def packing_of(self, poses: Sequence[Pose], method: str = "") -> Packing | None:
        """The packing that some poses are, the hints among them, if they pass `verify`."""
        result = checked(replace(self._claim(poses), method=method))
        worth = self.worth(pose.piece for pose in poses)
        return Packing(result, Assembly(ErrorModel(0.0), list(poses)), -worth) if result else None

    def _claim(self, poses: Sequence[Pose]) -> Result:
        instance, in_units = self.instance, self.standard.in_units
        claim = Result(
            "solved" if len(poses) == len(instance.pieces) else "partial",
            instance.puzzle,
            (),
            in_units(self.tolerance),
            packed=True,
            spacing=in_units(self.spacing),
        )
        return placed(instance, ErrorModel(0.0), poses, claim)
