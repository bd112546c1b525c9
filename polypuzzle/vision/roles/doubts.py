"""What the user should look at: things that may be misread, and things that are left out."""

from itertools import compress

import numpy as np

from polypuzzle.vision.colours import alike
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.reading import Scene
from polypuzzle.vision.roles.assigning import LARGEST, MAT, Roles
from polypuzzle.vision.roles.die import is_jigsaw
from polypuzzle.vision.segment.jigsaws import MOST_IN_CLUSTER
from polypuzzle.vision.segment.regions import typical_area
from polypuzzle.vision.trays import FLOOR

SMALLEST = 1 / 8  # of a typical piece's area: anything less that is left out is not named
SMALLEST_REMNANT = 1 / 20  # the same at the picture's edge, beyond which there may be more
ANY_COLOUR = 1 / 2  # of a typical piece's area: a smaller remnant of another colour is tape
DOUBLE = (1.7, 1.25)  # times the median area, and the median number of corners
LONGEST = 1.5  # of the longest piece: anything longer at the picture's edge is the table's
FULL = 0.85  # of an opening: its pieces cover more, without their seams
PAINTED = 0.6  # with a smaller share of pairs alike, the pieces are of many colours


def doubts_about(scene: Scene, roles: Roles, numbered: dict[str, Figure]) -> dict[Figure, str]:
    """A message for each doubtful figure of a scene, whose pieces are `numbered`."""
    apart = "If so, move them apart and take the picture again."
    found, openings = scene.found, roles.openings.get(scene, [])
    doubles = _doubles(found.pieces)
    messages = {
        figure: f"a dent in piece {name} is taken for print of the background's colour, and is"
        " filled. If it is real, use a background of another colour."
        for name, figure in numbered.items()
        if figure.bitten
    }
    messages |= {
        figure: f"piece {name} hardly stands out, and its outline may be wrong. If it is, use a"
        " background of another colour."
        for name, figure in numbered.items()
        if figure.unclear
    }
    messages |= {
        figure: f"piece {name} may be two pieces that touch. {apart}"
        for name, figure in numbered.items()
        if figure.doubtful or figure in doubles
    }
    pieces = [piece for figures in roles.pieces.values() for piece in figures]
    least = SMALLEST * typical_area([piece.area for piece in pieces if not piece.assembled] or [0])
    has_floor = any(figure.fault == FLOOR and figure.area > least for figure in found.rejected)
    for figure in openings:
        if figure.at_border and not found.frames:
            messages[figure] = (
                f"the figure is taken to end at the picture's edge, near {_place(figure)}. If it"
                " goes on, take the picture again."
            )
        if found.frames and not has_floor and _is_full(figure, found.pieces):
            messages[figure] = (
                "the tray is read as full, but floor that lies in no shade may look just like a"
                " piece. If a piece is out, lay it beside the tray, or leave its place out."
            )
    if not pieces:
        return messages
    for figure in _cut_off(scene, pieces):
        messages[figure] = (
            f"the piece at {_place(figure)} is cut off by the picture's edge, and is left out."
            " Move it in and take the picture again."
        )
    for figure in found.rejected:
        if figure.fault == MAT:
            messages[figure] = (
                "the rectangle is taken for a mat, and what shows in it for a piece. If that is a"
                " hole, lay a loose piece beside the rectangle, or name it with --frame."
            )
        elif figure not in openings and figure.area > least:
            messages[figure] = (
                f"the thing at {_place(figure)} is left out: {figure.fault}. If it is a piece,"
                " give it a picture of its own."
            )
    return messages


def _is_full(opening: Figure, pieces: list[Figure]) -> bool:
    within = [piece.area for piece in pieces if opening.polygon.contains(piece.polygon.centroid)]
    return len(within) > 1 and sum(within) > FULL * opening.area


def _doubles(pieces: list[Figure]) -> list[Figure]:
    """The pieces of a jigsaw that have the outline of two."""
    if not is_jigsaw(pieces):
        return []
    sizes = np.array([(piece.area, len(piece.outline.corners)) for piece in pieces])
    ratios = sizes / np.median(sizes, axis=0)
    are_two = (ratios > DOUBLE).all(axis=1) & (ratios[:, 0] < MOST_IN_CLUSTER)
    return list(compress(pieces, are_two))


def _piece_sized(figures: list[Figure], pieces: list[Figure]) -> list[Figure]:
    areas = [piece.area for piece in pieces]
    least, most = SMALLEST_REMNANT * typical_area(areas), LARGEST * max(areas)
    return [figure for figure in figures if least < figure.area < most]


def _cut_off(scene: Scene, pieces: list[Figure]) -> list[Figure]:
    """What runs off the picture but is otherwise like the pieces, unlike a table's edge or tape."""
    if scene.found.frames and not scene.found.pieces:
        return []
    colours, typical = np.array([p.colour for p in pieces]), typical_area([p.area for p in pieces])
    surrounds = np.array([f.surround for f in scene.found.pieces + scene.found.frames or pieces])
    painted = alike(colours[:, None], colours).mean() < PAINTED
    return [
        figure
        for figure in _piece_sized(scene.found.remnants, pieces)
        if (painted or figure.area > ANY_COLOUR * typical or alike(figure.colour, colours).any())
        and alike(figure.surround, surrounds).any()
        and len(figure.outline.corners) <= 3 + 2 * max(len(p.outline.corners) for p in pieces)
        and _span(figure) < LONGEST * max(map(_span, pieces))
    ]


def _span(figure: Figure) -> float:
    return float(np.hypot(*np.ptp(figure.outline.corners, axis=0)))


def _place(figure: Figure) -> str:
    return "({:.0f}, {:.0f})".format(*figure.centre)
