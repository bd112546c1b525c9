"""The ways that a piece can lie on its grid, and the kinds of piece that lie alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.search.methods.lattice.grids import SIXTHS, Grid
from polypuzzle.search.methods.lattice.snap import Snapped

Form = tuple[tuple[int, int], ...]  # the centres of cells in sixths, sorted, and shifted to (0, 0)


class GridMotion(NamedTuple):
    """A motion of the grid onto itself: mirror (x to -x) if `flipped`, turn, then shift."""

    flipped: bool
    turn: complex
    shift: complex

    def move(self, points: np.ndarray) -> np.ndarray:
        return (-points.conj() if self.flipped else points) * self.turn + self.shift


@dataclass(frozen=True)
class CellKind:
    """Congruent pieces: for each by its number, the pose that gives it each of the forms."""

    forms: tuple[Form, ...]
    poses: dict[int, dict[Form, GridMotion]]

    @property
    def size(self) -> int:
        return len(self.forms[0])


def cell_kinds(pieces: Sequence[Snapped], grid: Grid, flips: bool) -> list[CellKind]:
    """The kinds of piece, the largest first."""
    kinds: dict[Form, CellKind] = {}
    for number, piece in enumerate(pieces):
        poses = _poses(grid.cells_in(piece.polygon), grid, flips)
        kinds.setdefault(min(poses), CellKind(tuple(sorted(poses)), {})).poses[number] = poses
    return sorted(kinds.values(), key=lambda kind: (-kind.size, kind.forms))


def _poses(cells: np.ndarray, grid: Grid, flips: bool) -> dict[Form, GridMotion]:
    """A pose for each form. It is flipped only if no turn gives that form."""
    poses: dict[Form, GridMotion] = {}
    for flipped, turns in product((False, True)[: 1 + flips], range(grid.turns)):
        pose = GridMotion(flipped, grid.heading(turns * len(grid.steps)), 0j)
        indices = grid.indices(pose.move(cells), SIXTHS)
        corner = indices.min(0) // SIXTHS
        form = tuple(sorted(map(tuple, (indices - corner * SIXTHS).tolist())))
        poses.setdefault(form, pose._replace(shift=-complex(grid.points(corner))))
    return poses


class CellTable:
    """Numbered cells of a grid, on which forms can be laid."""

    def __init__(self, centres: np.ndarray, grid: Grid, first: int = 0) -> None:
        self.grid = grid
        self.indices = grid.indices(centres, SIXTHS)
        self.corner = self.indices.min(0)
        self.numbers = np.full(np.ptp(self.indices, axis=0) + 1, -1, np.int32)
        self.numbers[*(self.indices - self.corner).T] = first + np.arange(len(centres))

    def at(self, indices: np.ndarray) -> np.ndarray:
        """The number of the cell at each (i, j) in sixths, or -1 where there is none."""
        offsets = indices - self.corner
        clipped = offsets.clip(0, np.array(self.numbers.shape) - 1)
        numbers = self.numbers[clipped[..., 0], clipped[..., 1]]
        return np.where((offsets == clipped).all(-1), numbers, -1)

    def shifts(self, form: Form) -> np.ndarray:
        """Each shift, in sixths, that takes all of `form` onto these cells."""
        shifts = self.indices - form[0]
        shifts = shifts[(shifts % SIXTHS == 0).all(1)]
        shifts = shifts[self.at(shifts + form[-1]) >= 0]
        return shifts[(self.at(shifts[:, None] + form) >= 0).all(1)]


def empty_holes(piece: Snapped, kinds: Sequence[CellKind], grid: Grid) -> np.ndarray:
    """The centres of the cells in the holes of `piece` that no piece fits."""
    holes = [np.zeros(0, complex)]
    for ring in piece.polygon.interiors:
        centres = grid.cells_in(shapely.Polygon(ring))
        cells = CellTable(centres, grid)
        if not any(len(cells.shifts(form)) for kind in kinds for form in kind.forms):
            holes.append(centres)
    return np.concatenate(holes)
