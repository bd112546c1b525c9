"""What an earlier answer still says of a puzzle that has changed.

Pieces are numbered anew when a picture is removed, or read by another release. So a piece is known
by where it lies in its picture.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from polypuzzle.formats import with_ids
from polypuzzle.model import Puzzle, Result, Ring
from polypuzzle.review.corrections import same_outline
from polypuzzle.review.draft import Aim, Draft
from polypuzzle.web.record import digest

DIGITS = 3  # of a frame's corners, as shares of its size, that tell one frame from another
SAME_PLACE = 0.7  # of its area, that a piece shares with where it lay before


def terms(draft: Draft, aim: Aim, flips: bool) -> str:
    """A digest of all that a search is given, but for the pieces."""
    frame = [] if aim == "join" else draft.openings
    shapes = []
    for opening in frame:
        cells = [cell.point for cell in draft.open_cells if cell.sheet is opening.sheet]
        points = np.array([*opening.seen, *cells]) - opening.seen[0]
        shapes.append((np.round(points / np.ptp(points), DIGITS) + 0.0).tolist())
    return digest([aim, flips, shapes])


def new_ids(old: Puzzle, new: Puzzle) -> dict[str, str]:
    """For each piece of `old` that `new` has too, its id there."""
    seen = {
        (Path(picture.path).name, picture.page): {ring: n for n, ring in picture.pieces.items()}
        for picture in new.pictures
    }
    ids = {name: name for name, shape in old.shapes.items() if new.shapes.get(name) == shape}
    for picture in old.pictures:
        rings: dict[Ring, str] = seen.get((Path(picture.path).name, picture.page), {})
        for name, ring in picture.pieces.items():
            ids.pop(name, None)
            if same := same_outline(ring, rings):
                ids[name] = rings.pop(same)
    return {was: now for now, was in {now: was for was, now in ids.items()}.items()}


def renamed(result: Result, ids: Mapping[str, str]) -> Result:
    """With only the pieces in `ids`, under their new names."""
    puzzle = with_ids(result.puzzle, ids)
    groups = (tuple(ids[name] for name in group if name in ids) for group in result.groups)
    box = puzzle.reference and replace(puzzle.reference, places=())
    return replace(
        result,
        status=result.status if len(puzzle.pieces) == len(result.puzzle.pieces) else "partial",
        puzzle=replace(puzzle, placed=(), pictures=(), reference=box),
        placements=tuple(
            replace(each, piece=ids[each.piece]) for each in result.placements if each.piece in ids
        ),
        joints=tuple(
            replace(joint, pieces=(ids[joint.pieces[0]], ids[joint.pieces[1]]))
            for joint in result.joints
            if ids.keys() >= {*joint.pieces}
        ),
        groups=tuple(filter(None, groups)),
    )


def moved(old: Result, new: Result) -> set[str]:
    """The pieces that have another place in the frame, and so are no longer ticked off."""
    if not (old.puzzle.frame and new.puzzle.frame):
        return set()
    before, after = _in_frame(old), _in_frame(new)
    return {
        name
        for name in before.keys() & after.keys()
        if (before[name] & after[name]).area < SAME_PLACE * after[name].area
    }


def _in_frame(result: Result) -> dict[str, shapely.Polygon]:
    """Each piece in its place, in shares of the frame's size, which a search may change."""
    corners = np.vstack([opening.outline for opening in result.puzzle.frame])
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    placed = {p.piece: p.polygon(result.puzzle.shapes[p.piece]) for p in result.placements}
    return {
        name: shapely.make_valid(shapely.transform(polygon, lambda xy: (xy - low) / size))
        for name, polygon in placed.items()
    }
