"""A result in words, the same in the terminal, in pictures and in the guide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polypuzzle.model import Candidate, Enumeration, Joint, Result

# Controls, line separators, direction overrides, surrogates, and what XML cannot hold.
_UNSAFE = (
    *range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A),
    *range(0xD800, 0xE000), 0xFFFE, 0xFFFF,
)  # fmt: skip
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}


def plain(text: str) -> str:
    """`text` with anything that could steer a terminal, or break a line, spelled as an escape."""
    return text.translate(_ESCAPES)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def without_lone_pieces(result: Result) -> Result:
    """With no frame or picture, a group of one fits nowhere. Reports show it as left over."""
    lone = {group[0] for group in result.groups if len(group) == 1}
    if result.puzzle.frame or result.puzzle.reference or not lone:
        return result
    return replace(
        result,
        placements=tuple(each for each in result.placements if each.piece not in lone),
        groups=tuple(group for group in result.groups if len(group) != 1),
    )


def unsure_joints(result: Result) -> list[Joint]:
    """The least likely first."""
    unsure = (joint for joint in result.joints if not joint.is_sure)
    return sorted(unsure, key=lambda joint: joint.probability)


def odds(joint: Joint | Candidate) -> str:
    """Rounded down, so that a guess never looks sure."""
    return f"{int(round(100 * joint.probability, 6))}%"


NOTHING_FITS = "Nothing fits. The piece may be missing, or in no photo yet."
NO_PLACE = "No place was found for it. Its neighbours may be missing, or in no photo yet."


def headline(result: Result) -> str:
    """What happened, for someone at a table."""
    total, placed = len(result.puzzle.pieces), len(without_lone_pieces(result).placements)
    verb = "placed" if result.puzzle.frame or result.puzzle.reference else "joined"
    progress = f"{placed:,} of {count(total, 'piece')} {verb}"
    if result.packed:
        outcome = {"solved": "Packed", "partial": "Partly packed", "impossible": "Not all can fit"}
        return f"{outcome[result.status]}: {progress}"
    if result.status == "solved":
        return f"Solved: {placed:,} of {count(total, 'piece')} placed"
    if unsure := len(unsure_joints(result)):
        sure = f"{len(result.joints) - unsure:,} of {count(len(result.joints), 'joint')} sure"
        progress = f"a guess for {placed:,} of {count(total, 'piece')}, with {sure}"
    elif placed == total and result.open:
        fit = f"all {total:,} pieces fit" if total > 1 else "the piece fits"
        holes = len(result.open)
        progress = f"{fit}, but {'one hole is' if holes == 1 else f'{holes:,} holes are'} left"
    return f"{'Cannot be solved' if result.status == 'impossible' else 'Not solved'}: {progress}"


def reason(result: Result) -> str:
    """Why the puzzle is not solved, or what is left over, as a sentence, or ""."""
    return result.reason and f"{result.reason[0].upper()}{result.reason[1:].removesuffix('.')}."


def tally(found: Enumeration, noun: str) -> str:
    text = count(found.count, noun)
    return text if found.complete else f"At least {text} (not a complete count)"


def length(value: float, unit: str | None) -> str:
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{number} {unit}" if unit else number


def fit(result: Result) -> str:
    measures = {"widest gap": result.gap, "deepest overlap": result.overlap}
    if result.status != "solved" or result.packed:
        del measures["widest gap"]  # it is the hole that is left, which says nothing of the fit
    measures |= {"tolerance": result.tolerance} | ({"kerf": result.kerf} if result.kerf else {})
    measures |= {"spacing": result.spacing} if result.spacing else {}
    measures |= {"margin": result.margin} if result.margin else {}
    return ", ".join(f"{name} {length(x, result.puzzle.unit)}" for name, x in measures.items())


def left_open(result: Result) -> str:
    """How much of the frame is not covered, or "" if all of it is."""
    if not ((result.open or result.packed) and result.puzzle.frame):
        return ""
    area = sum(opening.polygon.area for opening in result.puzzle.frame)
    if result.packed:
        covered = sum(result.puzzle.shapes[each.piece].polygon.area for each in result.placements)
        return f"{1 - covered / area:.1%} of the frame" if covered < 0.9995 * area else ""
    share = sum(hole.polygon.area for hole in result.open) / area
    return f"{count(len(result.open), 'hole')}, {share:.1%} of the frame"
