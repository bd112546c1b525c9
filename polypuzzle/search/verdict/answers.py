"""Whether an assembly is an answer, whichever method found it.

"Solved" says that the shapes fit, and that this is the arrangement that the user is after. For
plain pieces in a frame, the first gives the second. With no frame, or with a print, every piece
must also be held where it is.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from polypuzzle.model import SURE, Result
from polypuzzle.search.assembly import Assembly, Pair, Seam
from polypuzzle.search.blocks import merges
from polypuzzle.search.evidence.corners import CornerAssembly
from polypuzzle.search.evidence.sides import SideAssembly
from polypuzzle.search.geometry.error_model import bare_area
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict import sureness
from polypuzzle.search.verdict.accounts import FLATTERY, Account, CornerAccount, Standard
from polypuzzle.search.verdict.prints import clashes, has_rival
from polypuzzle.search.verdict.results import MOST_NAMES, named, solved
from polypuzzle.search.verdict.rim import Rim, Silhouette
from polypuzzle.search.verdict.sureness import Probabilities, at_least, groups_of, in_frame
from polypuzzle.search.verdict.told import keeps_rulings
from polypuzzle.search.verdict.twins import best_fitting

WORTH_A_CHECK = 0.01, 0.15  # the share of the frame left bare, with pieces to spare and with none
IN_AN_ANSWER = 0.999  # the least probability of its joints: the whole bears each of them out
LIKELY = 0.5
ON_THE_WHOLE = (
    0.7  # the least mean of its joints: pieces that are all alike close a rim in many ways
)
MOST_STRAYS = 0.25  # of the pieces that make the whole, though one or
FEW_STRAYS = 2  # two may always be
STRAY = 6.0  # the log odds against each
MERIT_BESIDE_RIM = 0.1  # merit counts little in ranking rims, as it varies with the model
CLEARLY_MORE = 8.0  # merit: a right answer seldom trails the best assembly by so much
CHANCE_JOINTS = 2  # that a leader may have from one piece which is stuck on its rim
STRAIGHT_RIM = "only a frame can show that no piece is missing beyond a straight side"
ODD_RIM = "the rim is no plain rectangle, so this may be part of a larger puzzle"


class Hold(NamedTuple):
    """What holds a piece or a block in a whole, which is itself evidence."""

    alone: float  # a joint that is so probable,
    snugly: float  # or joints that are so,
    shares: tuple[float, float]  # along this share of its outline, in one contact and in several


# By whether the pieces are curved, and the rim closed. A stray polygon may keep a shape convex.
HOLDS = {
    (True, True): Hold(LIKELY, 0.0, (0.45, 0.34)),
    (True, False): Hold(SURE, 0.95, (0.7, 0.45)),
    (False, True): Hold(0.95, LIKELY, (0.7, 0.45)),
    (False, False): Hold(0.999, 0.95, (0.7, 0.45)),
}


@dataclass(frozen=True)
class Answer:
    """A verified result. Answers rank by `flaw`; past a `doubt` of 1, a better one may exist."""

    result: Result
    assembly: Assembly
    flaw: float
    doubt: float = math.inf
    account: Account | None = None
    is_closed: bool = True  # by a frame, or by its own rim

    def stands_beside(self, leader: CornerAssembly) -> bool:
        """Whether it holds up beside a better assembly, which shows how rough the pieces are.

        Good joints can also be broken up to make room for a spare piece, in a ragged shape.
        """
        found, account = self.assembly, self.account
        telling = leader.is_evident or leader.precision.is_exact
        if leader is found or not telling or 2 * len(leader.poses) < len(found.poses):
            return True
        is_outdone = not self.is_closed and leader.merit > found.merit + CLEARLY_MORE
        if is_outdone and len(leader.lengths.keys() - found.lengths.keys()) > CHANCE_JOINTS:
            return False
        assert isinstance(account, CornerAccount)
        error = min(account.error, FLATTERY * leader.precision.error)
        return replace(account, error=error).explains(self.result)


def answer_of(standard: Standard, found: Assembly) -> Answer | None:
    instance = standard.instance
    if not keeps_rulings(instance, found):
        return None
    judge = _filling if instance.frame else _whole
    answer = judge(standard, found)
    is_plain = not (instance.is_printed or instance.is_told)
    if not (answer and is_plain and isinstance(found, CornerAssembly) and found.model.noisy):
        return answer
    best, twins = best_fitting(instance, found)
    answer = answer if best is found else judge(standard, best)
    return answer and replace(answer, result=_with_twins(answer.result, instance, twins))


def _filling(standard: Standard, found: Assembly) -> Answer | None:
    instance, model, lengths = standard.instance, found.model, found.lengths
    pieces = in_frame(instance, lengths) if instance.is_curved else {p.piece for p in found.poses}
    most = WORTH_A_CHECK[len(pieces) == len(found.poses) + found.left]
    if bare_area(instance, model, pieces) > most + 4 * model.noise:
        return None
    if not _is_the_picture(instance, found, pieces, True):
        return None
    account = standard.account(found)
    if not account or not (result := solved(account, pieces, dict.fromkeys(lengths, IN_AN_ANSWER))):
        return None
    if isinstance(account, CornerAccount) and account.hides_a_fault(result):
        return None
    flaw, doubt = account.rank(result)
    return Answer(
        _noted(result), found, -found.merit if instance.is_printed else flaw, doubt, account
    )


def _is_the_picture(
    instance: Instance, found: Assembly, pieces: set[int], is_bounded: bool
) -> bool:
    """Whether the print agrees all over, and pieces that are not sure have no other place."""
    if any(map(pieces.issuperset, clashes(instance, found))):
        return False
    if not (isinstance(found, SideAssembly) or (instance.is_printed and not instance.is_curved)):
        return True
    joints = sureness.probabilities(instance, found)
    unsure, unlikely = (
        pieces.difference(*groups_of(instance, at_least(joints, least))[:1])
        for least in (SURE, LIKELY)
    )
    return not unsure or (is_bounded and not has_rival(instance, found, unsure, unlikely))


def _whole(standard: Standard, found: Assembly) -> Answer | None:
    instance = standard.instance
    if len(found.poses) < _fewest(instance) or not (account := standard.account(found)):
        return None
    joints = sureness.probabilities(instance, found)
    for pieces in _candidates(instance, joints):
        rim = Rim(
            instance, found, [p for p in account.poses if p.piece in pieces], account.tolerance
        )
        strays = len(instance.pieces) - len(pieces)
        if strays and not _may_leave_strays(instance, rim, joints, pieces):
            continue
        lacks_a_piece = rim.has_hollow or (instance.is_curved and rim.lacks_a_piece())
        if lacks_a_piece or not _is_held(instance, found, rim, joints, pieces):
            continue
        if not _is_the_picture(
            instance, found, pieces, rim.is_closed if instance.is_curved else rim.is_rectangle
        ):
            continue
        borne_out = {pair: max(each, IN_AN_ANSWER) for pair, each in joints.items()}
        if not (result := solved(account, pieces, borne_out)) or not result.outline:
            continue
        if instance.is_curved:
            result = _noted(result, "" if rim.is_bordered or rim.is_rectangle else ODD_RIM)
            return Answer(result, found, *account.rank(result), account)
        silhouette = Silhouette(result)
        if not rim.is_rectangle and silhouette.lacks_a_piece():
            continue
        flaw = silhouette.raggedness + STRAY * strays - MERIT_BESIDE_RIM * found.merit
        doubt = 1.0 if instance.is_printed and rim.is_rectangle else TUNING.rim_doubt
        return Answer(_noted(result, STRAIGHT_RIM), found, flaw, doubt, account, rim.is_closed)
    return None


def _fewest(instance: Instance) -> float:
    """The pieces that a whole must have."""
    count = len(instance.pieces)
    return max(2, min(count, 3), 2 * count / 3, min(count - FEW_STRAYS, count / (1 + MOST_STRAYS)))


def _candidates(instance: Instance, joints: Probabilities) -> Iterator[set[int]]:
    """The largest group, and what is left of it without its less likely joints."""
    last = set[int]()
    for least in (0.0, LIKELY, SURE):
        for pieces in groups_of(instance, at_least(joints, least))[:1]:
            if pieces != last and len(pieces) >= _fewest(instance):
                yield (last := pieces)


def _may_leave_strays(
    instance: Instance, rim: Rim, joints: Probabilities, pieces: set[int]
) -> bool:
    """Whether a rim is plainly that of the whole, and nothing outside it belongs to anything.

    Among polygons, any part that is cut off has straight sides, so it takes a rectangle.
    """
    is_plain = rim.is_closed if instance.is_curved else rim.is_rectangle
    is_plain &= instance.is_curved or instance.is_printed or not instance.cutting.squarish
    return is_plain and all(map(pieces.issuperset, at_least(joints, SURE)))


def _is_held(
    instance: Instance, found: Assembly, rim: Rim, joints: Probabilities, pieces: set[int]
) -> bool:
    """Whether some pieces are one block: by their joints, and what the rim adds to those."""
    if instance.is_printed and not instance.is_curved:
        if rim.is_closed or instance.cutting.squarish:  # tiles with a notch lack one
            return rim.is_closed
    elif (instance.is_curved or not instance.cutting.squarish) and rim.is_two_rectangles:
        return False
    if rim.is_rectangle and not instance.is_curved:  # two wholes may make one by chance
        parts = groups_of(instance, at_least(joints, LIKELY))
        return sum(len(part & pieces) > FEW_STRAYS for part in parts) <= 1
    least, plausible, snug = HOLDS[instance.is_curved, rim.is_closed]
    inside = {p: found.joints[p] for p in at_least(joints, plausible) if pieces.issuperset(p)}
    if np.mean([joints[pair] for pair in inside] or [0]) < ON_THE_WHOLE:
        return False
    blocks = groups_of(instance, inside.keys() & at_least(joints, least), pieces)
    labels = np.zeros(len(instance.pieces) + 1, int)
    for label, block in enumerate(blocks, 1):
        labels[[*block]] = label

    def snugness(seam: Seam, outline: float) -> float:
        return seam.length - outline * snug[seam.contacts > 1 and seam.straight < seam.length]

    gains = [merge.gain for merge in merges(instance, inside, snugness, labels)]
    return len(gains) == len(blocks) - 1 and min(gains, default=0) >= 0


def _with_twins(result: Result, instance: Instance, twins: list[Pair]) -> Result:
    """With the pairs that a person should try the other way, if a piece does not go in."""
    pairs = [f"{instance.names[one]} and {instance.names[two]}" for one, two in twins]
    listed = ", ".join(pairs[:MOST_NAMES] + ["and others"] * (len(pairs) > MOST_NAMES))
    notes = result.reason, listed and f"pieces that are too alike to tell apart may swap: {listed}"
    return replace(result, reason="; ".join(filter(None, notes)))


def _noted(result: Result, unknown: str = "") -> Result:
    """With what is left over, and what is `unknown`. A speck would go into any gap."""
    if not (left := result.unplaced):
        return replace(result, reason=unknown)
    shapes = result.puzzle.shapes
    are_specks = all(shapes[name].polygon.buffer(-result.tolerance / 2).is_empty for name in left)
    why = "too small for a place to be told" if are_specks else "which may belong to another"
    notes = f"the puzzle is whole without {named(left)}, {why}", unknown
    return replace(result, cause="strays", reason="; ".join(filter(None, notes)))
