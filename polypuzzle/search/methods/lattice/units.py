"""The units of a grid in which all the sides of a set of pieces are whole steps."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polypuzzle.search.methods.lattice.grids import Grid
from polypuzzle.search.methods.lattice.sides import Sides

# In units. Lengths that know nothing of a grid miss a whole step by 0.29, as a root mean square.
MOST_SCATTER = 0.05
MOST_KERF = 0.15
KERF_DOUBT = 1e-3  # a slight pull toward no kerf, which decides where the lengths cannot


class Pitch(NamedTuple):
    """A grid's unit, and the width of the cut that was taken from between the pieces."""

    unit: float
    kerf: float = 0.0


def pitches(pieces: Sequence[Sides], grid: Grid, finest: float) -> Iterator[Pitch]:
    """Each pitch that explains the lengths of the sides, from the coarsest down to `finest`."""
    sides = np.concatenate([piece.along(piece.corners) for piece in pieces])
    lengths = np.abs(sides)
    growth = np.concatenate([piece.along(piece.mitres) for piece in pieces])
    shortening = (growth * sides.conj()).real / np.maximum(lengths, finest * MOST_SCATTER) / 2
    owners = np.repeat(np.arange(len(pieces)), [len(piece.corners) for piece in pieces])
    directions = np.concatenate([piece.directions for piece in pieces])
    # A row for each direction that a piece's direction 0 may really be: straight, or diagonal.
    phases = np.arange(len(grid.steps))[:, None]
    steps = np.array(grid.steps)[(directions + phases) % len(grid.steps)]

    longest = lengths.max()
    spans = np.outer(grid.steps, np.arange(1, longest / finest + 1))
    for unit in np.sort(longest / spans[spans <= longest / finest])[::-1]:
        whole = np.rint(lengths / unit / steps) * steps
        misses = np.array([np.bincount(owners, row) for row in (lengths / unit - whole) ** 2])
        if misses.min(0).sum() > len(lengths) * (MOST_SCATTER + MOST_KERF) ** 2:
            continue
        terms = np.c_[whole[misses.argmin(0)[owners], np.arange(len(owners))], -shortening]
        fit = np.linalg.solve(terms.T @ terms + np.diag([0, KERF_DOUBT]), terms.T @ lengths)
        pitch, scatter = Pitch(*fit.tolist()), np.sqrt(np.mean((terms @ fit - lengths) ** 2))
        if scatter <= MOST_SCATTER * pitch.unit and abs(pitch.kerf) <= MOST_KERF * pitch.unit:
            yield pitch
