"""The result of a search that has no answer: the pieces that are sure, and the cause."""

from collections.abc import Sequence
from dataclasses import replace

from polypuzzle.model import Cause, Result
from polypuzzle.search.assembly import Assembly
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.tuning import TUNING
from polypuzzle.search.verdict import faults
from polypuzzle.search.verdict.accounts import EXACT_REACHES, Standard
from polypuzzle.search.verdict.part import Part, bare
from polypuzzle.search.verdict.results import completed, length_of, named

LOOSE = 0.97  # pieces with a smaller share of the frame's area may not be meant to fill it
STOPS: dict[Cause, str] = {
    "time": "the time ran out",
    "nodes": "the limit of nodes was reached",
    "interrupt": "interrupted",
    "dead-end": "the greedy matcher came to a dead end",
}
# What a misread picture may come to: of curved pieces, and of polygons, of which one can stop all.
MISREAD_CAUSES = {
    True: ("missing-pieces", "foreign-pieces"),
    False: ("missing-pieces", "foreign-pieces", "several-groups", "time", "nodes"),
}
MISREAD = (
    "; check the outlines: what has the table's colour is not seen, and two pieces with no seam"
    " between them are read as one"
)


def unsolved(standard: Standard, part: Part | None, stopped: Cause) -> Result:
    """A partial result, or "impossible" if area proves that."""
    instance = standard.instance
    result = completed(part.result() if part else bare(standard, instance.loosest))
    placed = {instance.numbers[each.piece] for each in result.placements}
    sure = [each & placed for each in part.sure] if part else []
    if instance.is_told and not standard.guess:
        sure = [{instance.numbers[name] for name in group} for group in result.groups]
    held, count = sum(map(len, sure)), len(instance.pieces)
    # The tolerance is known once every piece has shown how well it fits.
    is_known = standard.tolerance is not None or held == count
    tolerance = result.tolerance / instance.size if is_known else instance.loosest
    proven, fault = faults.is_short_of_area(instance, tolerance), part and part.fault
    cause, reason = fault or _cause(standard, result, sure, stopped, proven)
    is_loose = instance.puzzle.scale_known and instance.solid_area < LOOSE * instance.frame_area
    joined = {name for joint in result.joints if joint.is_sure for name in joint.pieces}
    do_match = len(joined) > TUNING.mostly * count or (part and part.is_plain)
    is_loose &= not stopped or faults.has_room_to_spare(instance)
    if is_loose and not (fault or do_match or cause == "tolerance"):
        cause, reason = "room-to-spare", _too_little(standard)
    joined |= {hint.piece for hint in instance.puzzle.placed}
    doubtful = [each.piece for each in result.placements if each.piece not in joined]
    if doubtful and len(placed) > 1 and not (standard.guess or instance.puzzle.reference):
        reason += f"; {named(doubtful)} may belong elsewhere than shown"
    if instance.puzzle.pictures and cause in MISREAD_CAUSES[instance.is_curved]:
        reason += MISREAD
    proven &= not instance.puzzle.pictures  # they may not show all that is on the table
    return replace(result, status="impossible" if proven else "partial", cause=cause, reason=reason)


def disproved(standard: Standard, found: Assembly | None) -> Result:
    """The result of a complete search, which holds for the tolerance of exact outlines."""
    given = standard.tolerance
    tolerance = EXACT_REACHES * found.model.reach if found and given is None else given or 0.0
    standard = replace(standard, tolerance=tolerance)
    result = Part(standard, found).result() if found else bare(standard, tolerance)
    hints = " and keeps the placed pieces" if standard.instance.hints else ""
    reason = f"a complete search found no arrangement that fills the frame exactly{hints}"
    return replace(completed(result), status="impossible", cause="exhausted", reason=reason)


def _cause(
    standard: Standard, result: Result, sure: Sequence[set[int]], stopped: Cause, proven: bool
) -> tuple[Cause, str]:
    instance, gap = standard.instance, result.gap / standard.instance.size
    held = set[int]().union(*sure)
    left = [name for name, number in instance.numbers.items() if number not in held]
    if len(instance.pieces) == 1 and not instance.frame:
        return "one-piece", "there is only one piece; if several touch in a picture, lay them apart"
    if standard.tolerance is not None and not left and standard.tolerance < gap < instance.loosest:
        wide = length_of(instance, gap)
        return "tolerance", f"gaps are up to {wide} wide, past the tolerance that was given"
    if result.open and not left and (proven or not stopped):
        return "missing-pieces", _holes(instance, result)
    if proven:
        return "missing-pieces", _too_little(standard)
    if stopped:
        return stopped, STOPS[stopped]
    if instance.puzzle.reference and left:
        return "unsure", f"neither the picture nor a neighbour gives {named(left)} a sure place"
    if instance.puzzle.reference:
        return "missing-pieces", "each piece has its place, but they do not close into the whole"
    if instance.is_printed and instance.frame and left and not result.open:
        return "unsure", f"the print does not tell where {named(left)} go"
    if len(sure) > 1:
        why = "pieces between them may be missing, or they belong to different puzzles"
        return "several-groups", f"{len(sure):,} groups are sure, but no way to join them: {why}"
    if not left and instance.frame:
        return "misfit", "the pieces do not fit closely enough"
    if not left:
        why = "some may be missing, or one be misread; a frame or a silhouette would tell"
        return "missing-pieces", f"the pieces are all joined, but do not look whole: {why}"
    if not held:
        other = "the frame" if instance.frame else "another"
        return "unsure", f"no piece was found to match {other} beyond chance"
    where = "what is left open" if instance.frame else "the rest"
    why = f"{'they' if left[1:] else 'it'} may belong to another puzzle, or lack neighbours"
    return "foreign-pieces", f"no sure way was found to fit {named(left)} to {where}; {why}"


def _too_little(standard: Standard) -> str:
    instance = standard.instance
    share = instance.solid_area / instance.frame_area
    by_any = standard.tolerance is None or faults.is_short_of_area(instance, instance.loosest)
    why = "some may be missing" + ", or the tolerance be less than their kerf" * (not by_any)
    return f"the pieces have only {share:.1%} of the frame's area, so {why}"


def _holes(instance: Instance, result: Result) -> str:
    hole = result.open[0].polygon.area / instance.size**2
    if len(result.open) > 1 or hole >= 2 * max(instance.areas):
        return "some pieces may be missing"
    return f"a piece{', or a chip of one,' * (hole < min(instance.areas) / 2)} may be missing"
