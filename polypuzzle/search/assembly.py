"""The only kind of answer that a method hands in: poses, and the joints that hold them together."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Pose

Pair = tuple[int, int]  # two bodies, the lower first: pieces by their numbers, and then the frame


class Seam(NamedTuple):
    """What speaks for one joint, or for all between two blocks. Lengths are in piece sizes."""

    evidence: float = 0.0  # in log odds
    length: float = 0.0
    contacts: int = 0
    straight: float = 0.0  # the length of those that are straight cuts among curved ones
    misfit: float = 0.0  # what the gaps have cost its evidence
    free: float = 0.0  # the most evidence in one meeting of corners, which any pose can be given
    heading: complex = 0j  # the sum of its straight edges, each at twice its angle
    print: float = 0.0  # the part of its evidence that the print gives

    def plus(self, other: "Seam") -> "Seam":
        return Seam(
            self.evidence + other.evidence,
            self.length + other.length,
            self.contacts + other.contacts,
            self.straight + other.straight,
            self.misfit + other.misfit,
            max(self.free, other.free),
            self.heading + other.heading,
            self.print + other.print,
        )


def seams_of(joints: Mapping[Pair, Seam]) -> dict[int, Seam]:
    """All the joints of each body, as one seam."""
    seams = defaultdict[int, Seam](Seam)
    for (one, two), seam in joints.items():
        seams[one], seams[two] = seams[one].plus(seam), seams[two].plus(seam)
    return seams


class Chance(NamedTuple):
    """The evidence that a wrong seam gets by chance: at least, and for the root of its length.

    Chance seldom closes rings, so a seam of several contacts is charged less, by their number to
    the power of `discount`.
    """

    least: float = 0.0
    by_length: float = 0.0
    discount: float = 0.0
    usual_misfit: float = math.inf  # of a right seam, for a unit of length
    clarity: float = 0.0  # the usual lead of a good joint over its best rival, over its evidence
    is_worn: bool = False  # whether the pieces are fragments of which one contact proves little


class Matches(NamedTuple):
    """Pairs of pieces, the points that should meet, each in its own coordinates, and log odds."""

    one: np.ndarray
    two: np.ndarray
    here: np.ndarray
    there: np.ndarray
    evidence: np.ndarray


@dataclass(frozen=True, eq=False)
class Assembly:
    """Pieces that joints connect are a group, and each group has coordinates of its own.

    Those of the frame serve the group that lies in it. `merit` ranks the assemblies of one puzzle.
    The kinds in `evidence` measure the joints. Pieces that are only packed have none.
    """

    model: ErrorModel
    poses: list[Pose]
    merit: float = 0.0
    left: int = 0  # pieces that have no pose, specks aside

    @cached_property
    def joints(self) -> dict[Pair, Seam]:
        return {}

    @property
    def lengths(self) -> dict[Pair, float]:
        """Those of the joints, which may be had without their evidence."""
        return {pair: seam.length for pair, seam in self.joints.items()}

    @property
    def chance(self) -> Chance:
        return Chance()
