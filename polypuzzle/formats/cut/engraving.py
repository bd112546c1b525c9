"""The marks that a piece bears, as figures of a cut file."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from polypuzzle.formats.cut.page import Figure, Line
from polypuzzle.formats.drawing.pens import BLACK, BLUE, GREEN, RED, Pen, cutting_pen
from polypuzzle.model import Piece, Placement

ENGRAVING = Pen(BLUE, layers=("engrave",))
SPARE_COLOURS = (BLUE, BLACK, "#00ffff", "#ff00ff", "#ff8000", "#808080")
# Laser software snaps a colour to its palette, so one this near a cut's, in levels, may be cut.
NEAR_COLOUR = 100


def colours(pieces: Iterable[Piece]) -> dict[str, str]:
    """Engraving keeps its colours, which stand for a laser's settings, unless cuts have them."""
    used = sorted({mark.colour for piece in pieces for mark in piece.marks if mark.kind != "slit"})
    spare = (colour for colour in SPARE_COLOURS if colour not in used)
    return {each: next(spare, BLUE) if _is_like_a_cut(each) else each for each in used}


def _is_like_a_cut(colour: str) -> bool:
    own, *cuts = (list(bytes.fromhex(each[1:])) for each in (colour, GREEN, RED))
    return bool(abs(np.subtract(cuts, own)).max(axis=1).min() < NEAR_COLOUR)


def marks(
    piece: Piece,
    scale: float,
    inks: Mapping[str, str],
    beam: float,
    line: Callable[[np.ndarray], Line] = Line.through,
) -> Iterator[Figure]:
    """Where the piece lies unmoved, enlarged by `scale`."""
    for mark in piece.marks:
        draw = Line.through if mark.text else line
        lines = tuple(draw(np.multiply(points, scale)) for points in mark.lines)
        if mark.kind == "slit":
            yield Figure(lines, cutting_pen("holes", beam))
        else:
            pen = Pen(inks[mark.colour], mark.kind == "fill", ENGRAVING.layers)
            yield Figure(lines, pen, text=mark.text)


def motion(placement: Placement, scale: float) -> np.ndarray:
    """A placement, for figures that are enlarged by `scale`, as `Figure.moved` wants it."""
    *axes, origin = np.array(placement.move(((1, 0), (0, 1), (0, 0))))
    return np.vstack([axes - origin, origin * scale])


def in_cutting_order(figures: Iterable[Figure]) -> tuple[Figure, ...]:
    """Engraving, then holes, then the rest as given: a part that has been cut free may shift."""
    return tuple(sorted(figures, key=lambda f: (bool(f.pen.role), f.pen.role != "holes")))
