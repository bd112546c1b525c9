"""Random puzzles."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from polypuzzle.generate.curved import jigsaw, shards
from polypuzzle.generate.cutters import crossing, cuts, grid
from polypuzzle.generate.frames import FRAMES, usual_size
from polypuzzle.generate.standard import PieceStandard
from polypuzzle.generate.voronoi import voronoi
from polypuzzle.generate.wear import eroded, random_source, roughened, scramble, warped
from polypuzzle.geometry import straightened
from polypuzzle.model import MAX_PIECES, InputError, Result, Shape

STYLES = {"cuts": cuts, "crossing": crossing, "voronoi": voronoi, "grid": grid}  # of polygons
CURVED = {"jigsaw": (jigsaw, warped), "shards": (shards, eroded)}  # and how noise wears each
SMALLEST_PIECE = 5.0  # mm across, on average; finer work falls through a laser cutter's bed
LARGEST_FRAME = 100_000.0  # mm


def generate(
    pieces: int = 20,
    style: str = "cuts",
    seed: int = 0,
    *,
    frame: str | Sequence[Shape] = "rectangle",
    size: tuple[float, float] | None = None,
    kerf: float = 0.0,
    noise: float = 0.0,
    flips: bool | None = None,
) -> Result:
    """Cut a frame into exactly `pieces` pieces, and return the true answer.

    The answer's `.puzzle` holds the pieces shuffled, turned and, with `flips`, some face down, as
    they are by default unless curved. `style` is one of STYLES or CURVED. `frame` is one of FRAMES,
    or the openings themselves. `size` is the frame's width and height in mm; given openings keep
    their proportions and are fitted into it. `kerf` is the width of a cut in mm. `noise` is the
    standard deviation of each corner's error as a fraction of sqrt(frame area), so 0.001 is 0.1%.
    It warps a jigsaw's curves by as much, and erodes shards as deep on average.
    """
    if style not in (styles := [*STYLES, *CURVED]):
        raise InputError(f"there is no style {style!r}. Choose from {', '.join(styles)}.")
    if not 1 <= pieces <= MAX_PIECES:
        raise InputError(f"the number of pieces must be from 1 to {MAX_PIECES:,}, not {pieces:,}.")
    if size is not None and not all(SMALLEST_PIECE <= side <= LARGEST_FRAME for side in size):
        raise InputError(f"each side must be from {SMALLEST_PIECE:g} to {LARGEST_FRAME:,g} mm.")
    rng = random_source(seed)
    if not isinstance(frame, str):
        openings = _fitted(frame, size)
    elif frame in FRAMES:
        openings = FRAMES[frame](*(size or usual_size(pieces)), rng)
    else:
        raise InputError(f"there is no frame {frame!r}. Choose from {', '.join(FRAMES)}.")
    if pieces < len(openings):
        raise InputError(f"a frame of {len(openings)} openings needs at least as many pieces.")
    standard = PieceStandard(openings, pieces)
    if standard.side < SMALLEST_PIECE:
        raise InputError(
            f"{pieces:,} pieces in this frame would be {standard.side:.2g} mm across, too small "
            "to cut. Ask for fewer pieces or a larger size."
        )
    cutter, wear = CURVED.get(style) or (STYLES[style], roughened)
    cut = cutter(standard, rng)
    flips = style not in CURVED if flips is None else flips
    return scramble(openings, cut, rng, kerf=kerf, noise=noise, flips=flips, wear=wear)


def _fitted(frame: Sequence[Shape], size: tuple[float, float] | None) -> list[shapely.Polygon]:
    if not frame:
        raise InputError("the frame has no opening to cut pieces from.")
    whole = shapely.union_all([opening.polygon for opening in frame])
    if size is not None:
        low, high = np.reshape(whole.bounds, (2, 2))
        whole = shapely.transform(whole, lambda xy: (xy - low) * min(size / (high - low)))
    return [straightened(part, 1e-9 * math.sqrt(whole.area)) for part in shapely.get_parts(whole)]
