"""Every place on the board for every kind of piece, and where that puts a real piece."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.model import Placement
from polypuzzle.search.methods.lattice.board import CellBoard
from polypuzzle.search.methods.lattice.forms import CellKind, Form, empty_holes
from polypuzzle.search.methods.lattice.grids import SIXTHS

MOST_ENTRIES = 1_000_000  # cells in all options together; stating so many takes half a second


class Option(NamedTuple):
    """One form of a kind of piece, at one place."""

    kind: int
    form: Form
    opening: int
    shift: complex  # of the form, on the opening's grid
    cells: tuple[int, ...]  # in rising order
    enclosed: tuple[int, ...]  # the cells in those of its holes that no piece fits


def options_of(board: CellBoard, kinds: Sequence[CellKind]) -> list[Option] | None:
    """The options, kind by kind, or None if there are too many."""
    grid, places, entries = board.snapped.grid, [], 0
    for number, kind in enumerate(kinds):
        piece, poses = next(iter(kind.poses.items()))
        holes = empty_holes(board.snapped.pieces[piece], kinds, grid)
        for form in kind.forms:
            hollow = grid.indices(poses[form].move(holes), SIXTHS)
            for opening, cells in enumerate(board.openings):
                shifts = cells.shifts(form)
                places.append((number, form, opening, shifts, hollow))
                entries += len(shifts) * (len(form) + len(hollow))
                if entries > MOST_ENTRIES:
                    return None
    options = []
    for number, form, opening, shifts, hollow in places:
        cells = board.openings[opening]
        bodies = np.sort(cells.at(shifts[:, None] + form)).tolist()
        insides = cells.at(shifts[:, None] + hollow).tolist()
        moves = grid.points(shifts, SIXTHS).tolist()
        for shift, body, inside in zip(moves, bodies, insides, strict=True):
            enclosed = tuple(cell for cell in inside if cell >= 0)
            options.append(Option(number, form, opening, shift, tuple(body), enclosed))
    return options


def placement(board: CellBoard, kind: CellKind, number: int, option: Option) -> Placement:
    """The rigid motion that lays piece `number` best on the cells of `option`."""
    snapped, pose = board.snapped, kind.poses[number][option.form]
    piece, opening = snapped.pieces[number], snapped.openings[option.opening]
    middle = np.array(piece.middle)
    start = complex(piece.real(middle))
    end = complex(opening.real(pose.move(middle) + option.shift))
    step = piece.step
    if pose.flipped:
        start, step = -start.conjugate(), step.conjugate()
    angle = cmath.phase(opening.step * pose.turn / step)
    shift = end - start * cmath.rect(1, angle)
    name = snapped.puzzle.pieces[number].id
    return Placement(name, pose.flipped, math.degrees(angle), (shift.real, shift.imag))


def hinted_options(
    board: CellBoard, kinds: Sequence[CellKind], options: Sequence[Option]
) -> list[Option] | None:
    """The option that each hint stands for, or None if one is off the grid or on another."""
    puzzle, found = board.snapped.puzzle, []
    numbers = {piece.id: number for number, piece in enumerate(puzzle.pieces)}
    by_cells = {(option.kind, option.cells): option for option in options if puzzle.placed}
    for hint in puzzle.placed:
        number, shape = numbers[hint.piece], puzzle.shapes[hint.piece]
        kind = next(index for index, kind in enumerate(kinds) if number in kind.poses)
        outline = shapely.Polygon(hint.move(shape.outline))
        piece = board.snapped.pieces[number]
        # The centres of the board's cells, as the piece's own grid sees them.
        turn = cmath.rect(1, math.radians(hint.rotation))
        turned = (board.centres - complex(*hint.translation)) / turn
        seen = ((-turned.conj() if hint.flipped else turned) - piece.origin) / piece.step
        cells = np.flatnonzero(shapely.contains_xy(piece.polygon, seen.real, seen.imag))
        if not (option := by_cells.get((kind, tuple(cells.tolist())))):
            return None
        ideal = shapely.Polygon(placement(board, kinds[kind], number, option).move(shape.outline))
        if shapely.hausdorff_distance(outline, ideal) > board.snapped.slack:
            return None
        found.append(option)
    taken = [cell for option in found for cell in option.cells + option.enclosed]
    return found if len(set(taken)) == len(taken) else None
