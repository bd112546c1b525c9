"""The figures of one picture, sorted into frames, pieces and clutter."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from polypuzzle.geometry import PART
from polypuzzle.vision.colours import alike, same_material
from polypuzzle.vision.contours.polygons import SLIGHT
from polypuzzle.vision.contours.tips import with_tips
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.knobs import is_knobbed
from polypuzzle.vision.rings import Array, contains, edge_lengths, norm, turns
from polypuzzle.vision.roles.die import is_jigsaw
from polypuzzle.vision.segment.looks import SOCKETED
from polypuzzle.vision.segment.regions import typical_area
from polypuzzle.vision.trays import FLOOR, Tray

OPENINGS = 0.15  # the least share of a frame, or of the picture that it overruns, that is open
SCENERY, FEW = (0.06, 0.35), 8  # of a picture: its few things cover less, and what runs off more
SPECK = 0.01  # of a typical piece's area
VACATED = 0.08  # the share by which seams and a shadow make bare floor differ from its piece
LETTER = 0.01  # of the opening's area: the most that a letter on its floor takes up
STROKES = 35  # a typical letter's outline squared, over its area; a pentomino's is under 30
ONE_COLOUR = 0.75  # the share of the pieces that are alike in a set of one material
UNLIKE = 0.25  # a colour that fewer of the pieces have is odd
TOO_ODD = 3  # the weight of oddities from which a figure is left out
# Oddities, each well past what the pieces of one puzzle differ by. Areas are of a typical piece's.
MAIN, SMALL, TINY, HUGE = 1 / 4, 1 / 12, 1 / 35, 5  # only the main ones say what is usual
NARROW = 0.1  # of a typical piece's width
STRINGY = 0.01  # a figure's breadth, over the length of its outline
NO_SIDE = 0.2  # of an outline: a polygon has a longer edge
SET_APART = 2.5  # times the usual distance to a neighbour


@dataclass
class SortedFigures:
    """`remnants` run off the picture; `rejected` are left out, each for its `fault`."""

    pieces: list[Figure] = field(default_factory=list)
    frames: list[Figure] = field(default_factory=list)
    remnants: list[Figure] = field(default_factory=list)
    rejected: list[Figure] = field(default_factory=list)

    def copy(self) -> "SortedFigures":
        return SortedFigures(**{role: list(figures) for role, figures in vars(self).items()})

    def moved(self, move: Callable[[Array], Array]) -> "SortedFigures":
        return SortedFigures(**{k: [f.moved(move) for f in v] for k, v in vars(self).items()})


def sort_figures(figures: list[Figure], tray: Tray | None, size: tuple[int, ...]) -> SortedFigures:
    """Roles within one picture. What the tray shows replaces the `figures` that lie on it."""
    if tray is None:
        return _sort_loose(figures, size)
    found = _sort_loose([figure for figure in figures if not tray.overlaps(figure)], size)
    frames = [tray.frame] if tray.frame else []
    found.frames += frames
    for cell in _lettering_marked(_vacated_marked(tray.cells, found.pieces), frames):
        (found.rejected if cell.fault else found.pieces).append(cell)
    return found


def _vacated_marked(cells: list[Figure], loose: list[Figure]) -> list[Figure]:
    """With a `fault` on the cells of a tray that looks full which the `loose` pieces came out of.

    Such a cell has the shape of one of them, or the area of all those that have no cell.
    """
    if any(cell.fault for cell in cells):
        return cells
    vacated, rest, measures = list[Figure](), 0.0, _measures(cells)
    for piece, own in zip(loose, _measures(loose), strict=True):
        mismatches = zip(abs(measures - own).max(axis=1), cells, strict=True)
        twins = {c: each for each, c in mismatches if each < VACATED and c not in vacated}
        vacated += sorted(twins, key=twins.__getitem__)[:1]
        rest += 0 if twins else piece.area
    shared = [c for c in cells if c not in vacated and abs(c.area - rest) < VACATED * rest]
    vacated += shared if len(shared) == 1 else []
    return [replace(cell, fault=FLOOR) if cell in vacated else cell for cell in cells]


def _measures(figures: list[Figure]) -> Array:
    """For each, the logs of its area, outline, hull and span."""
    polygons = [figure.polygon for figure in figures]
    hulls, spans = shapely.convex_hull(polygons), shapely.minimum_bounding_radius(polygons)
    return np.log([shapely.area(polygons), shapely.length(polygons), shapely.area(hulls), spans]).T


def is_scenery(found: SortedFigures, size: tuple[int, ...], surfaces: int) -> bool:
    """Whether a picture shows no puzzle: a few small blots at most, amid much that is no table."""
    whole, pieces = math.prod(size), found.pieces
    if found.frames or len(pieces) > FEW or sum(f.area for f in pieces) > SCENERY[0] * whole:
        return False
    is_cut = all(
        np.median(abs(turns(piece.outline.corners))) > SLIGHT
        or piece.area < SOCKETED * piece.polygon.convex_hull.area
        for piece in pieces
    )
    if pieces and is_cut and all(alike(piece.surround, pieces[0].surround) for piece in pieces):
        return False
    beyond = [figure for figure in found.remnants if figure.area > SCENERY[0] * whole]
    is_varied = any(not same_material(figure.colour, beyond[0].colour) for figure in beyond)
    if is_varied and sum(figure.area for figure in beyond) > SCENERY[1] * whole:
        return True
    return bool(pieces) and surfaces > 2


def _sort_loose(figures: list[Figure], size: tuple[int, ...]) -> SortedFigures:
    given, figures = figures, [with_tips(figure, size) for figure in figures]
    unsure = [figure for figure in figures if figure not in given]
    faulty = [figure for figure in figures if figure.fault and not figure.at_border]
    free = [figure for figure in figures if not (figure.fault or figure.at_border)]
    rings = [f for f in free if f.open_area > OPENINGS * f.outline.area]
    largest = max((f.area for f in free if f not in rings), default=0)
    frames = [f for f in rings if f.open_area > largest]
    frames = [f for f in frames if not any(_lies_in(f, other) for other in frames)] or frames

    remnants, loose = [], [f for f in free if f not in frames]
    for figure in (f for f in figures if f.at_border):
        # A table around a sheet of paper is no frame: everything lies inside its hole.
        held = [other for other in free if _lies_in(other, figure)]
        is_open = figure.open_area > max(largest, OPENINGS / 2 * math.prod(size))
        if is_open and not frames and len(held) <= len(free) / 2:
            frames.append(figure)
        elif not held:
            remnants.append(figure)

    loose = _lettering_marked(loose, frames)
    faulty += [figure for figure in loose if figure.fault]
    judged = _judged([f for f in loose if not (f.fault or f.assembled)], unsure)
    pieces = [figure for figure in judged + [f for f in loose if f.assembled] if not figure.fault]
    return SortedFigures(pieces, frames, remnants, [f for f in judged if f.fault] + faulty)


def _lies_in(figure: Figure, frame: Figure) -> bool:
    return figure is not frame and any(
        hole.area > figure.outline.area and contains(hole.corners, figure.centre)
        for hole in frame.holes
    )


def _lettering_marked(figures: list[Figure], frames: list[Figure]) -> list[Figure]:
    """With a `fault` on what is small, made of strokes, and on the floor of a frame unlike it."""

    def is_letter(figure: Figure, frame: Figure) -> bool:
        return (
            _lies_in(figure, frame)
            and figure.area < LETTER * frame.open_area
            and not alike(figure.colour, frame.colour)
        )

    small = [f for f in figures if any(is_letter(f, frame) for frame in frames)]
    if (
        not small
        or is_jigsaw(small)
        or np.median([f.polygon.length**2 / f.area for f in small]) < STROKES
    ):
        return figures
    return [replace(f, fault="it is taken for lettering") if f in small else f for f in figures]


def _judged(figures: list[Figure], unsure: list[Figure]) -> list[Figure]:
    """With a `fault` on those that are not of the set, by their colour, size and outline."""
    if len(figures) < 3:
        least = SPECK * max((figure.area for figure in figures), default=0)
        return [f for f in figures if f.area > least or len(f.outline.corners) == 3]
    sure = [figure for figure in figures if figure not in unsure]
    sure = sure if len(sure) > 2 else figures
    typical = typical_area([f.area for f in sure])
    main = [f for f in sure if f.area > MAIN * typical]
    colours, surrounds = np.array([f.colour for f in main]), np.array([f.surround for f in main])
    one_colour = alike(colours[:, None], colours).mean(axis=1).max() > ONE_COLOUR
    corners = float(np.median([len(f.outline.corners) for f in main]))
    in_jigsaw = is_jigsaw(main)
    centres = np.array([f.centre for f in main])

    def to_nearest(figure: Figure) -> float:
        distances = norm(centres - figure.centre)
        return float(distances[distances > 0].min(initial=math.inf))

    spacing = np.median([to_nearest(figure) for figure in main])

    def judged(figure: Figure) -> Figure:
        """No one oddity rules a piece out, nor does being both small and set apart."""
        is_large = in_jigsaw and figure.area > PART * typical and not figure.unclear
        if is_large and (figure.is_part or is_knobbed(figure.outline.corners)):
            return figure  # it has been put together, and is odd for that alone
        lengths = edge_lengths(figure.outline.corners)
        breadth, is_small = 2 * figure.area / lengths.sum(), figure.area < SMALL * typical
        is_frayed = len(lengths) > 2 * corners + 2 and lengths.max() < NO_SIDE * lengths.sum()
        oddities = (
            (2, "colour", one_colour and alike(figure.colour, colours).mean() < UNLIKE),
            (2 + in_jigsaw, "background", alike(figure.surround, surrounds).mean() < UNLIKE),
            (2, "outline", is_frayed),
            (2, "outline", breadth < STRINGY * lengths.sum()),
            (1, "size", is_small or breadth < NARROW * math.sqrt(typical)),
            (1, "size", figure.area < TINY * typical),
            (1, "size", figure.area < SPECK * typical and len(lengths) > 3),  # a speck is round
            (1, "size", figure in unsure and (is_small or figure.area > HUGE * typical)),
            (2, "size", is_small and in_jigsaw),
            (1, "place", to_nearest(figure) > SET_APART * spacing),
        )
        if sum(weight for weight, _, is_odd in oddities if is_odd) < TOO_ODD:
            return figure
        odd = " and ".join(dict.fromkeys(name for _, name, is_odd in oddities if is_odd))
        return replace(figure, fault=f"it is unlike the pieces in {odd}")

    return list(map(judged, figures))
