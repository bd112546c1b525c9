"""A snapped puzzle as an exact cover, and its covers as placements of the real pieces.

Each cell is an item, and so is each kind of piece, with room for as many as there are of it. So
congruent pieces are never told apart.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from backtrack.problems.cover import ExactCover
from backtrack.subtrees import Subtree
from polypuzzle.model import Placement, Puzzle
from polypuzzle.search.methods.lattice.board import CellBoard
from polypuzzle.search.methods.lattice.forms import CellKind, cell_kinds, empty_holes
from polypuzzle.search.methods.lattice.options import Option, hinted_options, options_of, placement
from polypuzzle.search.methods.lattice.snap import snap_puzzle

Cover = tuple[int, ...]  # as the search finds it: its root, then the numbers of its options


class Quota(NamedTuple):
    """To cover at least `cells` with pieces of up to `largest` cells, `ties` of that size."""

    cells: int
    largest: float = math.inf
    ties: int = 0


class Lattice:
    """A puzzle on a grid: the search for its covers, and what each of them means.

    `exact` says that all outlines lie on the grid to rounding; otherwise they were snapped to it.
    No outline strays more than `error` from the grid, of which half the `kerf` is expected.
    Placements hold for `puzzle`: the one given, with its frame multiplied by `scale`, which is 1
    unless the frame's scale was not known.
    """

    def __init__(
        self,
        board: CellBoard,
        kinds: Sequence[CellKind],
        options: list[Option],
        hints: list[Option],
        quota: Quota | None = None,
    ) -> None:
        snapped = board.snapped
        self.puzzle, self.scale, self.grid = snapped.puzzle, snapped.scale, snapped.grid.name
        self.exact, self.error = snapped.exact, snapped.error
        self.cell_area = snapped.grid.cell_area * snapped.pitch.unit**2
        self.kerf = 0.0 if self.exact else snapped.pitch.kerf
        self._board, self._kinds, self._hints = board, kinds, hints
        hinted = {hint.piece for hint in self.puzzle.placed}
        self._loose = [
            [number for number in kind.poses if self.puzzle.pieces[number].id not in hinted]
            for kind in kinds
        ]
        taken = {cell for hint in hints for cell in hint.cells + hint.enclosed}
        self._free = [cell for cell in range(len(board)) if cell not in taken]
        self._options = [
            option
            for option in options
            if self._loose[option.kind]
            and taken.isdisjoint(option.cells + option.enclosed)
            and not (quota and _size(option) > quota.largest)
        ]
        self._sizes = [0] * len(kinds)  # the most cells that a piece of each kind can take
        for option in self._options:
            self._sizes[option.kind] = max(self._sizes[option.kind], _size(option))
        total = int(np.dot(self._sizes, list(map(len, self._loose))))
        self._quota = quota or Quota(min(total, len(self._free)))
        self._spare = total - self._quota.cells
        self._placements: dict[tuple[int, int], Placement] = {}
        self._images: dict[tuple[int, ...], list[int]] = {}
        self._regions: dict[bytes, int] = {}

    @cached_property
    def complete(self) -> bool:
        """Whether the covers are all the solutions of the outlines as they were snapped.

        Take any solution, and suppose that the pieces looked at so far lie on the grid. What they
        leave of an opening has a convex corner. That is a point of the grid, as edges never cross.
        The piece that lies along one side of this corner has a corner there too, and an edge along
        the grid. On a square or triangular grid all directions are alike, so it lies on the grid.

        On the half-square grid the piece might instead be turned by 45°. But map each coordinate
        by a function, linear over the rationals, that keeps 1 and takes √2 to 0, as Dehn did. Lines
        along the four directions stay straight, so signed areas still add up. The opening and the
        unturned pieces keep their areas, and turned ones lose all of theirs. So there are none.

        This fails for a hole that no piece fits along the grid, since one may fit it askew. Nor is
        it known that the frame has the right size, if its scale is free and some pieces are spare.
        """
        pieces = self._board.snapped.pieces
        if any(len(empty_holes(piece, self._kinds, self._board.snapped.grid)) for piece in pieces):
            return False
        area = sum(kind.size * len(kind.poses) for kind in self._kinds)
        return self.puzzle.scale_known or area == len(self._board)

    @property
    def forced(self) -> bool:
        """Whether every solution of the real puzzle is a cover, so that a search is a proof."""
        return self.exact and self.complete

    @property
    def missing(self) -> int:
        """The cells that the pieces are too few for. A cover leaves them open: it is no answer."""
        return len(self._free) - self._quota.cells

    def with_quota(self, quota: Quota) -> "Lattice":
        return Lattice(self._board, self._kinds, self._options, self._hints, quota)

    @property
    def _piece_sizes(self) -> list[int]:
        """Of the loose pieces that have a place, the smallest first."""
        sizes = zip(self._sizes, self._loose, strict=True)
        return sorted(size for size, loose in sizes for _ in loose if size)

    def quotas_of_pieces(self) -> Iterator[Quota]:
        """Those that only the smallest one piece meet, the smallest two, and so on."""
        sizes = self._piece_sizes
        for count, (size, cells) in enumerate(zip(sizes, accumulate(sizes), strict=True), 1):
            if cells <= len(self._free):
                yield Quota(cells, size, count - sizes.index(size))

    def quotas_of_area(self) -> list[Quota]:
        """One for each number of cells that some of the pieces have together."""
        sums = 1
        for size in self._piece_sizes:
            sums |= sums << size
        return [Quota(cells) for cells in range(1, len(self._free) + 1) if sums >> cells & 1]

    def search(self) -> Subtree:
        """The search for the covers, which tries large and snug pieces first.

        Of covers that differ only by a symmetry of the frame it may find one or all: see `key`.
        """
        cells = len(self._board)
        items = {cells + kind: len(loose) for kind, loose in enumerate(self._loose) if loose}
        required = [cells + kind for kind in self._needed]
        optional = {item: count for item, count in items.items() if item not in required}
        options = [(cells + o.kind, *o.cells, *o.enclosed) for o in self._distinct]
        if self._quota.ties:
            optional[tie := cells + len(self._kinds) + 1] = self._quota.ties
            for number, option in enumerate(self._distinct):
                options[number] += (tie,) * (_size(option) == self._quota.largest)
        if self.missing:
            optional[hole := cells + len(self._kinds)] = self.missing
            options += [(hole, cell) for cell in self._free]
        return ExactCover(options, [*required, *self._free], list(optional), optional).compiled()

    def placements(self, cover: Cover) -> tuple[Placement, ...]:
        """Where a cover puts the pieces: the hints as they were given, and then the others."""
        loose = list(map(iter, self._loose))
        found = []
        for index in (index for index in cover[1:] if index < len(self._distinct)):
            option = self._distinct[index]
            number = next(loose[option.kind])
            if (number, index) not in self._placements:
                kind = self._kinds[option.kind]
                self._placements[number, index] = placement(self._board, kind, number, option)
            found.append(self._placements[number, index])
        return (*self.puzzle.placed, *found)

    def key(self, cover: Cover) -> Hashable:
        """A value that is equal for two covers if they differ only by a symmetry of the frame."""
        options = [*self._hints, *(self._distinct[index] for index in cover[1:])]
        images = zip(*(self._regions_of(option.cells) for option in options), strict=True)
        return tuple(min(map(sorted, images)))

    @cached_property
    def _symmetries(self) -> np.ndarray:
        return self._board.symmetries()

    def _regions_of(self, cells: tuple[int, ...]) -> list[int]:
        """A number for the region that each symmetry takes `cells` to."""
        if cells not in self._images:
            self._images[cells] = [
                self._regions.setdefault(image.tobytes(), len(self._regions))
                for image in np.sort(self._symmetries[:, cells])
            ]
        return self._images[cells]

    @cached_property
    def _needed(self) -> list[int]:
        """The kinds that have just one piece, without which the others have too little area."""
        return [
            kind
            for kind, loose in enumerate(self._loose)
            if len(loose) == 1 and self._sizes[kind] > self._spare and self._sizes[kind]
        ]

    @cached_property
    def _distinct(self) -> list[Option]:
        """The options, but for one needed piece only one place of each family of symmetric ones."""
        if not self._needed:
            return self._options
        counts = np.bincount([option.kind for option in self._options])
        anchor = min(self._needed, key=counts.__getitem__)
        symmetries = self._symmetries[list(map(self._keeps_the_cover, self._symmetries))]
        return [
            option
            for option in self._options
            if option.kind != anchor
            or list(option.cells) == min(np.sort(symmetries[:, option.cells]).tolist())
        ]

    def _keeps_the_cover(self, symmetry: np.ndarray) -> bool:
        """Whether a symmetry takes the hints to hints, and each kind of piece to itself."""

        def image(option: Option) -> tuple[int, ...]:
            return tuple(sorted(symmetry[list(option.cells)].tolist()))

        samples = {option.kind: option for option in self._options}.values()
        keeps_hints = set(map(image, self._hints)) == {hint.cells for hint in self._hints}
        return keeps_hints and all(self._kind_at.get(image(o)) == o.kind for o in samples)

    @cached_property
    def _kind_at(self) -> dict[tuple[int, ...], int]:
        return {option.cells: option.kind for option in self._options}


def _size(option: Option) -> int:
    return len(option.cells) + len(option.enclosed)


def find_lattice(puzzle: Puzzle, loose: bool = False) -> Lattice | None:
    """The puzzle as an exact cover, or None if it has no grid or the cover is too large to pay.

    Measured pieces must be enough to fill the frame, unless they are `loose`.

    >>> from backtrack import Meter
    >>> from backtrack.subtrees import solutions_in
    >>> from polypuzzle.model import Piece, Shape
    >>> domino = Shape(((0, 0), (2, 0), (2, 1), (0, 1)))
    >>> frame = Shape(((0, 0), (3, 0), (3, 2), (0, 2)))
    >>> lattice = find_lattice(Puzzle((frame,), tuple(Piece(name, domino) for name in "ABC")))
    >>> covers = list(solutions_in([lattice.search()], Meter()))
    >>> len(covers), len(set(map(lattice.key, covers))), lattice.forced
    (3, 2, True)
    """
    if not (snapped := snap_puzzle(puzzle, math.inf if loose else 0.0)):
        return None
    board = CellBoard(snapped)
    if not board.has_walls():
        return None
    kinds = cell_kinds(snapped.pieces, snapped.grid, snapped.puzzle.flips)
    options = options_of(board, kinds)
    hints = None if options is None else hinted_options(board, kinds, options)
    if options is None or hints is None:
        return None
    # A frame that the hints have filled leaves nothing to cover.
    is_full = sum(map(_size, hints)) == len(board)
    return None if is_full else Lattice(board, kinds, options, hints)
