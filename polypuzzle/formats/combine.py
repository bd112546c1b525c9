"""Puzzles made from others: several files' as one, in another unit, or less some parts."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from polypuzzle.files import blame
from polypuzzle.formats.units import MILLIMETRES, real_unit
from polypuzzle.model import MAX_PIECES, InputError, Piece, Puzzle, Ring, Shape


def combine(parts: Sequence[tuple[str, Puzzle]]) -> Puzzle:
    """The openings and pieces of all `parts`, each a file name and its puzzle.

    Lengths are converted to the first unit given. Ids are kept apart by `named_apart`. Places in a
    finished picture are not kept: all the pieces are looked for in it together.
    """
    if len(parts) == 1:
        return parts[0][1]
    unit = next((puzzle.unit for _, puzzle in parts if puzzle.unit), None)
    puzzles, taken = [], set[str]()
    for name, puzzle in parts:
        with blame(name):
            puzzles.append(named_apart(in_unit(puzzle, unit), name, taken))
        taken.update(puzzles[-1].shapes)
    with blame(", ".join(name for name, _ in parts)):
        return Puzzle(
            frame=tuple(opening for puzzle in puzzles for opening in puzzle.frame),
            pieces=tuple(piece for puzzle in puzzles for piece in puzzle.pieces),
            flips=all(puzzle.flips for puzzle in puzzles),
            unit=unit,
            placed=tuple(hint for puzzle in puzzles for hint in puzzle.placed),
            scale_known=all(puzzle.scale_known for puzzle in puzzles),
            pictures=tuple(picture for puzzle in puzzles for picture in puzzle.pictures),
            rulings=tuple(ruling for puzzle in puzzles for ruling in puzzle.rulings),
        )


def in_unit(puzzle: Puzzle, unit: str | None) -> Puzzle:
    """`puzzle` with its lengths in `unit`. One with no unit is taken to be in it already."""
    if not puzzle.unit or not unit or puzzle.unit == unit:
        return puzzle
    if not {puzzle.unit, unit} <= MILLIMETRES.keys():
        raise InputError(f"cannot convert {puzzle.unit!r} to {unit!r}. Use one unit in all files")
    scale = MILLIMETRES[puzzle.unit] / MILLIMETRES[unit]

    def lines(rings: Iterable[Ring]) -> tuple[Ring, ...]:
        return tuple(tuple((x * scale, y * scale) for x, y in ring) for ring in rings)

    def scaled(shape: Shape) -> Shape:
        outline, *holes = lines(shape.rings)
        return Shape(outline, tuple(holes))

    def resized(piece: Piece) -> Piece:
        marks = tuple(replace(mark, lines=lines(mark.lines)) for mark in piece.marks)
        return replace(piece, shape=scaled(piece.shape), marks=marks)

    return replace(
        puzzle,
        unit=unit,
        frame=tuple(map(scaled, puzzle.frame)),
        pieces=tuple(map(resized, puzzle.pieces)),
        placed=tuple(
            replace(hint, translation=(hint.translation[0] * scale, hint.translation[1] * scale))
            for hint in puzzle.placed
        ),
        pictures=tuple(
            replace(each, camera=each.camera and each.camera.scaled(scale))
            for each in puzzle.pictures
        ),
        reference=None,
    )


def with_unit(puzzle: Puzzle, unit: str | None) -> Puzzle:
    """`puzzle` with its lengths taken to be in `unit`, unless it has a real one already."""
    unit = unit and real_unit(unit)
    return replace(puzzle, unit=unit) if unit and puzzle.unit not in MILLIMETRES else puzzle


def without_pieces(puzzle: Puzzle, names: Iterable[str]) -> Puzzle:
    """The other pieces keep their ids."""
    gone = dict.fromkeys(names)
    for name in gone:
        if name not in puzzle.shapes:
            some = ", ".join(map(repr, list(puzzle.shapes)[:3]))
            raise InputError(
                f"there is no piece {name!r} to drop. Of the {len(puzzle.pieces):,} found, the "
                f"first are {some or 'none'}."
            )
    return with_ids(puzzle, {name: name for name in puzzle.shapes if name not in gone})


def with_ids(puzzle: Puzzle, ids: Mapping[str, str]) -> Puzzle:
    """Only the pieces in `ids`, and what is said of them, under their new ids."""
    places = puzzle.reference.places if puzzle.reference else ()
    places = tuple(replace(each, piece=ids[each.piece]) for each in places if each.piece in ids)
    return replace(
        puzzle,
        pieces=tuple(replace(each, id=ids[each.id]) for each in puzzle.pieces if each.id in ids),
        placed=tuple(replace(h, piece=ids[h.piece]) for h in puzzle.placed if h.piece in ids),
        pictures=tuple(
            replace(each, pieces={ids[k]: ring for k, ring in each.pieces.items() if k in ids})
            for each in puzzle.pictures
        ),
        reference=puzzle.reference and replace(puzzle.reference, places=places),
        rulings=tuple(
            replace(each, pieces=(ids[each.pieces[0]], ids[each.pieces[1]]))
            for each in puzzle.rulings
            if ids.keys() >= {*each.pieces}
        ),
    )


def with_copies(puzzle: Puzzle, counts: Mapping[str, int]) -> Puzzle:
    """So many of each piece, by its id. The copies of "A" are "A#2", "A#3" and so on."""
    if min(counts.values(), default=1) < 1:
        raise InputError("a number of copies must be 1 or more. To leave a piece out, drop it.")
    if (total := sum(counts.get(name, 1) for name in puzzle.shapes)) > MAX_PIECES:
        raise InputError(f"{total:,} pieces, with the copies, is past the limit of {MAX_PIECES:,}")
    pieces = (
        replace(piece, id=f"{piece.id}#{copy + 1}") if copy else piece
        for piece in puzzle.pieces
        for copy in range(counts.get(piece.id, 1))
    )
    return replace(puzzle, pieces=tuple(pieces))


def without_frame(puzzle: Puzzle) -> Puzzle:
    """Hints go too, as they belong to the frame."""
    if not puzzle.frame:
        return puzzle
    pictures = tuple(replace(picture, openings=()) for picture in puzzle.pictures)
    return replace(puzzle, frame=(), placed=(), pictures=pictures)


def named_apart(puzzle: Puzzle, file: str, taken: Set[str]) -> Puzzle:
    """If earlier files have `taken` any of its ids, all gain its file's name, as in "sheet2:7"."""
    stem = Path(file).stem
    prefixes = chain(["", f"{stem}:"], (f"{stem}{number}:" for number in count(2)))
    prefix = next(p for p in prefixes if taken.isdisjoint(p + name for name in puzzle.shapes))
    return with_ids(puzzle, {name: prefix + name for name in puzzle.shapes}) if prefix else puzzle
