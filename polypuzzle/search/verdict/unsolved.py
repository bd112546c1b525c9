"""The result of a search that has no answer: the pieces that are sure, and what happened."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from polypuzzle.model import Result
from polypuzzle.search.arrangement import Arrangement
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.overlaps import clear_of_others
from polypuzzle.search.verdict import faults, support, sure_groups
from polypuzzle.search.verdict.accounts import EXACT_REACHES, Account, Standard
from polypuzzle.search.verdict.flips import with_fewer_flips
from polypuzzle.search.verdict.results import checked, completed, placed
from polypuzzle.verify import RESOLUTION

# After a time limit or Ctrl-C the result is due at once. So it holds the first pieces only, up to
# as many corners as are checked in half a second, and evidence is weighed for this long.
HURRIED_CORNERS, HURRIED_SECONDS = 12_000, 0.15
ROOM_TO_SPARE = 0.9  # of the frame's error, which settling shares out between its two sides
QUICK_CORNERS = 4000  # with fewer there is no need to hurry, and one piece with more takes too long
MOST_NAMES = 4
LOOSE = 0.97  # pieces with a smaller share of the frame's area may not be meant to fill it
ADVICE_TO_PACK = "; if they need not fill the frame, use pack"
STOPS = {
    "time": "the time ran out",
    "interrupt": "interrupted",
    "greedy": "the greedy matcher came to a dead end",
}


def best(standard: Standard, candidates: Sequence[Arrangement], stopped: str | None) -> Result:
    """The partial result of the candidate that keeps most, or "impossible" if area proves that."""
    instance, hurried = standard.instance, stopped in ("time", "interrupt")
    whole = next(filter(faults.fits_together, candidates), None)
    if hurried and instance.corners > QUICK_CORNERS:
        candidates, whole = candidates[:1], None
    if fault := _fault(standard, whole) if whole else "":
        candidates = [each for each in candidates if not each.left]
    else:  # pieces that merely all went in are no better placed than by chance
        candidates = [
            *candidates[:1],
            *(c for c in candidates if c.is_telling or c.precision.is_exact),
        ]
    partials = [
        (_partial(standard, each, hurried, bool(fault)), each) for each in dict.fromkeys(candidates)
    ]
    result, found = max(partials, key=lambda each: len(each[0].placements), default=(None, None))
    result = completed(result or _bare(standard, instance.loosest))
    # The tolerance is known once every piece has shown how well it fits.
    shown = found and found.is_convincing and not result.unplaced and not hurried
    proven = _is_short_of_area(standard, result, bool(shown))
    reason = fault or _account_of(standard, result, stopped, proven)
    matches = bool(found and found.is_convincing)
    if not fault and (result.unplaced or not matches):
        reason = _pointing_to_pack(instance, reason, is_chance=not (matches or stopped))
    return replace(result, status="impossible" if proven else "partial", reason=reason)


def of_groups(standard: Standard, found: sure_groups.SureGroups, stopped: str | None) -> Result:
    """The partial result of curved pieces, or "impossible" if area proves that."""
    instance, result = standard.instance, sure_groups.partial(standard, found)
    proven = _is_short_of_area(standard, result, not result.unplaced)
    reason = _account_of(standard, result, stopped, proven)
    if len(found.groups) > 1:
        reason = (
            f"the pieces make {len(found.groups):,} groups that are sure, and are shown side by "
            "side; some may be missing, or belong to another puzzle"
        )
        reason = f"{STOPS[stopped]}; {reason}" if stopped else reason
    elif not (instance.frame or result.unplaced or stopped):
        reason = "the pieces leave a hole, so one may be missing, or its outline misread"
    return replace(result, status="impossible" if proven else "partial", reason=reason)


def disproved(standard: Standard, found: Arrangement | None) -> Result:
    """The result of a complete search, which holds for the tolerance of exact outlines."""
    given = standard.tolerance
    tolerance = EXACT_REACHES * found.model.reach if found and given is None else given or 0.0
    standard = replace(standard, tolerance=tolerance)
    result = _partial(standard, found, False) if found else _bare(standard, tolerance)
    hints = " and keeps the placed pieces" if standard.instance.hints else ""
    reason = f"a complete search found no arrangement that fills the frame exactly{hints}"
    return replace(completed(result), status="impossible", reason=reason)


def _pointing_to_pack(instance: Instance, reason: str, is_chance: bool) -> str:
    """Pieces that are too few for the frame, and do not all match, may be meant to be so."""
    if not instance.frame or not instance.puzzle.scale_known:
        return reason
    share = instance.solid_area / instance.frame_area
    if faults.has_room_to_spare(instance) and is_chance:
        reason = (
            f"the pieces have only {share:.1%} of the frame's area, and their edges match no "
            "better than by chance, so some may be missing"
        )
    return reason + ADVICE_TO_PACK * (share < LOOSE)


def _corners(instance: Instance, found: Arrangement) -> np.ndarray:
    """How many there are up to each pose, with those of the frame."""
    frame = sum(len(opening[0]) for opening in instance.frame)
    return frame + np.cumsum([len(instance.pieces[pose.piece][0]) for pose in found.poses])


def _bare(standard: Standard, tolerance: float) -> Result:
    puzzle = standard.instance.puzzle
    return Result("partial", puzzle, puzzle.placed, standard.in_units(tolerance))


def _is_short_of_area(standard: Standard, result: Result, is_shown: bool) -> bool:
    """The proof by area: for the result's tolerance if that is shown or given, and else for any."""
    instance, known = standard.instance, is_shown or standard.tolerance is not None
    return faults.is_short_of_area(
        instance, result.tolerance / instance.size if known else instance.loosest
    )


def _partial(
    standard: Standard, found: Arrangement, hurried: bool, trusted: bool = False
) -> Result:
    """The pieces that evidence holds, and that keep clear of each other and of the frame.

    All are `trusted` if a fault of the puzzle explains what is wrong with them.
    """
    instance, corners = standard.instance, _corners(standard.instance, found)
    cut_short = hurried and corners[-1] > QUICK_CORNERS
    if cut_short and corners[0] > QUICK_CORNERS:
        return _bare(standard, instance.loosest)
    deadline = time.monotonic() + HURRIED_SECONDS if cut_short else np.inf
    kept = np.ones(len(corners), bool) if trusted else support.held(instance, found, deadline)
    if cut_short:
        account = Account(standard, found, found.settled, standard.error_of(found))
        kept &= corners <= HURRIED_CORNERS
    else:
        account = standard.account_of_part(found)
    kept[: len(instance.hints)] = True
    # Of two pieces that overlap, the one that fits its other neighbours worse is left out.
    settled, tolerance = account.settled, account.tolerance
    misses = np.bincount(settled.bodies.ravel(), settled.touching["apart"].repeat(2), len(kept))
    misses[: len(instance.hints)] = -1
    order = [each for each in np.argsort(misses[: len(kept)], kind="stable") if kept[each]]
    poses = [settled.poses[each] for each in order]
    clear = clear_of_others(poses, instance, account.frame_scale, max(tolerance / 2, RESOLUTION))
    poses = list(compress(poses, clear))
    claim = _bare(standard, tolerance)
    for each in (None if cut_short else with_fewer_flips(account, poses), poses):
        if each and (result := checked(placed(instance, settled.model, each, claim))):
            return result
    return _bare(standard, instance.loosest) if instance.hints else claim


def _fault(standard: Standard, found: Arrangement) -> str:
    """What is wrong with a puzzle whose pieces have all found a place, or "" if that is unclear."""
    instance = standard.instance
    if not instance.frame or standard.tolerance is not None:
        return ""
    if errors := faults.frame_errors(standard, found):
        words, width = _frame_words(*errors), ROOM_TO_SPARE * max(map(abs, errors))
        shown = min(errors) < 0 and width < instance.loosest
        advice = f"; a tolerance of {_length(instance, width)} shows where they go" * shown
        return f"the pieces fit together, but {words}{advice}"
    if found.is_convincing and (odd := faults.odd_piece(standard, found)):
        name, miss = instance.puzzle.pieces[odd[0]].id, _length(instance, odd[1])
        return f"piece {name} is the odd one: it misses its place by about {miss}"
    return ""


def _length(instance: Instance, length: float) -> str:
    return f"{float(f'{length * instance.size:.2g}'):g} {instance.puzzle.unit or ''}".strip()


def _frame_words(wider: float, higher: float) -> str:
    if max(wider, higher) < 0 and abs(wider - higher) < -min(wider, higher) / 2:
        return f"the frame is {-(wider + higher) / 2:.1%} too small for them"
    sides = (wider, "wide", "narrow"), (higher, "tall", "short")
    parts = [f"{abs(by):.1%} too {more if by > 0 else less}" for by, more, less in sides if by]
    missing = "; a strip may be missing" if min(wider, higher) >= 0 else ""
    return f"the frame is {' and '.join(parts)} for them{missing}"


def _account_of(standard: Standard, result: Result, stopped: str | None, proven: bool) -> str:
    instance, left = standard.instance, result.unplaced
    is_given, gap = standard.tolerance is not None, result.gap / instance.size
    if is_given and not left and result.tolerance < result.gap and gap < instance.loosest:
        return f"gaps are up to {_length(instance, gap)} wide, past the tolerance that was given"
    if result.open and not left and (proven or not stopped):
        hole = result.open[0].polygon.area / instance.size**2
        if len(result.open) > 1 or hole >= 2 * max(instance.areas):
            return "some pieces may be missing"
        return f"a piece{', or a chip of one,' * (hole < min(instance.areas) / 2)} may be missing"
    if proven:
        share = instance.solid_area / instance.frame_area
        by_any = not is_given or faults.is_short_of_area(instance, instance.loosest)
        cause = "some may be missing" + ", or the tolerance be less than their kerf" * (not by_any)
        return f"the pieces have only {share:.1%} of the frame's area, so {cause}"
    if stopped:
        return STOPS[stopped]
    if not left:
        return "the pieces do not fit closely enough"
    if not result.placements:
        return f"no piece was found to match {'the frame' if instance.frame else 'another'}"
    names = f"piece {left[0]}" if len(left) == 1 else f"pieces {', '.join(left)}"
    names = names if len(left) <= MOST_NAMES else f"the other {len(left):,} pieces"
    where = "what is left open" if instance.frame else "the rest beyond chance"
    they = "it" if len(left) == 1 else "they"
    return f"no way was found to fit {names} to {where}; {they} may belong to another puzzle"
