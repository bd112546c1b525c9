"""The classic sets, each given as one way to fill its frame, on a lattice."""

from collections.abc import Iterable

import shapely
from shapely import affinity

from polypuzzle.generate.calendar import Cell, calendar, day_of
from polypuzzle.generate.wear import random_source, scramble
from polypuzzle.geometry import straightened
from polypuzzle.model import InputError, Result

_PENTOMINOES = """
UUFWWYYYYT
UFFFWWYTTT
UUZFXWPPPT
ZZZXXXPPLV
ZNNNXLLLLV
NNIIIIIVVV
"""


def _polygons(*outlines: str) -> list[shapely.Polygon]:
    return [
        shapely.Polygon([tuple(map(int, corner.split(","))) for corner in outline.split()])
        for outline in outlines
    ]


def _polyomino(cells: Iterable[Cell]) -> shapely.Polygon:
    return straightened(shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in cells]), 0)


def _polyominoes(picture: str) -> list[shapely.Polygon]:
    cells: dict[str, list[Cell]] = {}
    for y, row in enumerate(picture.split()):
        for x, letter in enumerate(row):
            cells.setdefault(letter, []).append((x, y))
    return list(map(_polyomino, cells.values()))


# Each set's lattice step in mm, and its pieces.
CLASSICS = {
    "tangram": (30, _polygons(
        "0,0 4,0 2,2", "0,0 2,2 0,4", "4,4 2,4 4,2", "4,0 4,2 3,1", "2,2 3,3 1,3",
        "2,2 3,1 4,2 3,3", "0,4 1,3 3,3 2,4",
    )),
    "lucky": (25, _polygons(
        "1,0 3,0 3,3 2,4 1,3", "0,0 1,0 1,3 0,2", "3,0 4,0 4,2 3,3", "0,2 3,5 2,6 0,4",
        "2,4 4,2 4,4 3,5", "0,4 2,6 0,6", "4,4 4,6 2,6",
    )),
    "sei-shonagon": (30, _polygons(
        "0,0 3,3 1,3 0,2", "0,2 2,4 0,4", "1,3 3,3 4,4 2,4", "2,0 4,0 4,2", "0,0 2,0 1,1",
        "1,1 2,0 3,1 2,2", "2,2 3,1 4,2 4,4",
    )),
    "stomachion": (15, _polygons(
        "0,0 0,12 2,10", "0,0 2,10 4,8", "0,12 4,8 6,12", "4,8 6,6 6,12", "0,0 3,0 2,4",
        "3,0 3,6 2,4", "3,0 6,0 6,6 4,8 3,6", "6,0 8,4 6,6", "6,6 8,4 9,6 6,12", "6,0 12,0 8,4",
        "8,4 12,0 9,6", "12,0 12,6 9,6", "9,6 12,6 12,8", "9,6 12,8 12,12 6,12",
    )),
    "pentominoes": (20, _polyominoes(_PENTOMINOES)),
    "calendar": (20, []),  # its pieces lie another way each day
}  # fmt: skip


def classic(
    name: str,
    seed: int = 0,
    *,
    kerf: float = 0.0,
    noise: float = 0.0,
    flips: bool = True,
    date: str | None = None,
) -> Result:
    """One of CLASSICS in its usual frame, as `generate` would return it.

    The calendar's frame leaves out `date`, as in "01-18", or the day `seed` days after 1 January.
    """
    key = "-".join(name.lower().replace("_", " ").split()).removesuffix("-puzzle")
    if key not in CLASSICS:
        raise InputError(f"there is no classic set {name!r}. Choose from {', '.join(CLASSICS)}.")
    step, lattice = CLASSICS[key]
    if key == "calendar":
        covering = calendar(day_of(date, seed))
        lattice = [_polyomino(sorted(cells)) for cells in covering]
        whole = _polyomino(sorted(frozenset().union(*covering)))
    elif date is None:
        whole = shapely.box(*shapely.total_bounds(lattice))
    else:
        raise InputError("only the classic set 'calendar' has a date.")
    frame, *pieces = (affinity.scale(p, step, step, origin=(0, 0)) for p in (whole, *lattice))
    return scramble([frame], pieces, random_source(seed), kerf=kerf, noise=noise, flips=flips)
