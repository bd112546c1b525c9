"""Which of the things in all the pictures is the frame, and which are pieces."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from polypuzzle.geometry import straightened, without_seams
from polypuzzle.vision.colours import alike
from polypuzzle.vision.contours.polygons import Outline
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.knobs import is_knobbed
from polypuzzle.vision.reading import Scene
from polypuzzle.vision.roles.cropping import LONE
from polypuzzle.vision.roles.die import is_jigsaw
from polypuzzle.vision.segment.regions import SQUARE, typical_area

SAME_AREA = (0.85, 1.25)  # a figure's area over the pieces', when they fill it at one scale
SEAM = 0.08  # of a typical piece's width: the widest gap between pieces that lie assembled
SHARED = 0.6  # of the pieces' edges: the most that is outline, when they lie assembled
HANGING_HOLE = 0.005  # of all that is open in a frame: a smaller hole is no opening
FILLS_PICTURE = 0.25  # the least share of its picture that the openings of an unseen frame take
MORE_CORNERS = 1.5  # times the most that a piece has: a sign of a silhouette
ROUND, COIN = 0.85, 0.5  # of its circle, that a coin fills; of the pieces' area, the most it has
LARGEST = 2.5  # of the largest piece's area: another piece has less, and a frame's opening more
SURELY = 8  # odds of swapped colours, which a frame has only on a table of the pieces' colour
MAT = "it is taken for a mat"
RAGGED = 50  # corners: a torn or broken piece has more, and one with a few arcs has fewer


@dataclass
class Roles:
    """`openings` are figures to be filled. A `silhouette` may be at a scale of its own."""

    openings: dict[Scene, list[Figure]] = field(default_factory=dict)
    pieces: dict[Scene, list[Figure]] = field(default_factory=dict)
    silhouette: bool = False


def assign_roles(scenes: list[Scene], named: list[Scene], need_frame: bool | None) -> Roles:
    """`named` are the scenes said to show the frame. `need_frame` is as for `extract`."""
    _take_off_mats(scenes, named)
    guess = bool(named or not _are_fragments(scenes)) if need_frame is None else need_frame
    roles = Roles(pieces={scene: list(scene.found.pieces) for scene in scenes})
    framed = [
        scene
        for scene in named or scenes
        if any(named or not _is_border(frame, need_frame) for frame in scene.found.frames)
    ]
    for scene in scenes:
        if scene in framed:
            roles.openings[scene] = [o for frame in scene.found.frames for o in _openings(frame)]
        else:
            roles.pieces[scene] += [f for f in scene.found.frames if not f.at_border]
    if framed:
        return roles

    if named:
        targets = {scene: scene.found.pieces for scene in named}
        if guess and len(named) == len(scenes):  # the pieces can only be beside the figure
            targets = _silhouette(scenes) or targets
    else:
        targets = _negative(scenes) or (_silhouette(scenes) if guess else {})
        if guess and not targets and len(scenes) == 1:
            roles.openings = _assembled(scenes[0])
    for scene, figures in targets.items():
        roles.pieces[scene] = [piece for piece in roles.pieces[scene] if piece not in figures]
        roles.openings[scene] = figures
    pieces = [piece for figures in roles.pieces.values() for piece in figures]
    roles.silhouette = not all(_is_negative(figures, pieces) for figures in targets.values())
    return roles


def _take_off_mats(scenes: list[Scene], named: list[Scene]) -> None:
    """Read the holes in a lone sheet as pieces of the desk's colour, if the other pictures say so.

    Its own cannot: a mat under such a piece looks just like a blank part that lacks one.
    """
    sheets = {scene: sheet for scene in scenes if scene not in named and (sheet := _sheet(scene))}
    others = _others(scenes, list(sheets.values()))
    for scene, sheet in sheets.items():
        if sheet in scene.found.frames:
            is_small = sheet.open_area < LARGEST * max((each.area for each in others), default=0)
            is_mat = is_small and _is_negative([sheet], others, odds=SURELY)
        else:
            is_mat = _is_negative([sheet], others, odds=1) if others else len(sheets) > 1
        if is_mat:
            scene.found.frames = []
            rings = [Outline.through(hole.corners[::-1]) for hole in sheet.holes]
            scene.found.pieces = [Figure(r, (), sheet.surround, sheet.colour, r) for r in rings]
            scene.found.rejected.append(replace(sheet, holes=(), fault=MAT))


def _sheet(scene: Scene) -> Figure | None:
    """All that a picture shows, if that is one plain rectangle with holes."""
    figures = scene.found.pieces + scene.found.frames
    if len(figures) != 1 or figures[0].printed or not figures[0].holes:
        return None
    is_sheet = figures[0].outline.area > SQUARE * figures[0].polygon.oriented_envelope.area
    return figures[0] if is_sheet and not scene.is_cut_out else None


def _is_border(frame: Figure, need_frame: bool | None) -> bool:
    """Whether what looks like a frame is a jigsaw's own border, and so one large piece.

    It has knobs inside, and a print. If no frame is wanted, it need not have the print.
    """
    is_joined = frame.is_part and not frame.at_border
    return is_joined and (frame.printed if need_frame is None else not need_frame)


def _are_fragments(scenes: list[Scene]) -> bool:
    """Whether the pieces are a jigsaw's, or torn or broken. Those come with no silhouette, and one
    that stands out from them is a part that has been put together."""
    pieces = [piece for scene in scenes for piece in scene.found.pieces]
    corners = [len(piece.outline.corners) for piece in pieces]
    figures = (figure for scene in scenes for figure in scene.found.frames + scene.found.pieces)
    if any(figure.assembled or _is_border(figure, need_frame=False) for figure in figures):
        return True
    return bool(pieces) and (is_jigsaw(pieces) or bool(np.median(corners) > RAGGED))


def _openings(frame: Figure) -> list[Figure]:
    """A frame's holes, but for ones much too small for a piece, as for hanging it up."""
    holes = [hole for hole in frame.holes if hole.area > HANGING_HOLE * frame.open_area]
    return [replace(frame, outline=hole, holes=()) for hole in holes]


def _assembled(scene: Scene) -> dict[Scene, list[Figure]]:
    """The outline of pieces that lie put together, as in a tray whose rim does not show."""
    pieces = scene.found.pieces
    if len(pieces) < 3:
        return {}
    seam = SEAM * typical_area([piece.area for piece in pieces]) ** 0.5
    polygons = [shapely.Polygon(piece.outline.corners) for piece in pieces]
    whole, *apart = without_seams(polygons, seam)
    if apart or whole.length > SHARED * shapely.length(polygons).sum():
        return {}
    outline = straightened(shapely.orient_polygons(shapely.Polygon(whole.exterior)), seam / 2)
    corners = shapely.get_coordinates(outline)[:-1]
    return {scene: [replace(pieces[0], outline=Outline.through(corners), holes=())]}


def _is_negative(figures: list[Figure], pieces: list[Figure], odds: float = 2) -> bool:
    """Whether `figures` have the colour of the background, in a surround like the pieces.

    Their colours are then so many times nearer to the pieces' when the two are swapped.
    """
    if not (figures and pieces):
        return False
    colour, surround = _tones(pieces)
    inside, outside = _tones(figures)
    swapped = np.linalg.norm(inside - surround) + np.linalg.norm(outside - colour)
    same = np.linalg.norm(inside - colour) + np.linalg.norm(outside - surround)
    return bool(odds * swapped < same)


def _tones(figures: list[Figure]) -> np.ndarray:
    return np.median([(figure.colour, figure.surround) for figure in figures], axis=0)


def _others(scenes: list[Scene], figures: list[Figure]) -> list[Figure]:
    return [piece for scene in scenes for piece in scene.found.pieces if piece not in figures]


def _area(figures: list[Figure]) -> float:
    return sum(figure.area for figure in figures)


def _negative(scenes: list[Scene]) -> dict[Scene, list[Figure]]:
    """A frame that fills its picture, so that only its openings were seen, and taken for pieces.

    They are few and large, unless they are the holes in a plain jigsaw.
    """
    for scene in sorted(scenes, key=lambda scene: -_area(scene.found.pieces)):
        figures = scene.found.pieces
        others = _others(scenes, figures)
        fills = _area(figures) > FILLS_PICTURE * scene.size[0] * scene.size[1]
        if not _is_negative(figures, others):
            continue
        if (fills and 2 * len(figures) <= len(others)) or (
            not any(other.printed for other in others)
            and 2 * sum(is_knobbed(figure.outline.corners) for figure in figures) > len(figures)
        ):
            return {scene: figures}
    return {}


def _is_round(figure: Figure) -> bool:
    """As a coin is, which lies beside the pieces to show their size."""
    return figure.area > ROUND * math.pi * shapely.minimum_bounding_radius(figure.polygon) ** 2


def _silhouette(scenes: list[Scene]) -> dict[Scene, list[Figure]]:
    """A figure that stands out from the pieces, by two of: size, colour, outline, lying alone."""
    best: tuple[int, float] = (2, 0.0)
    chosen = {}
    shared = sum(len({piece.group for piece in scene.found.pieces}) == 1 for scene in scenes) > 2
    for scene in scenes:
        found = scene.found
        groups: dict[object, list[Figure]] = {f: [f] for f in found.rejected if f.fault != MAT}
        for piece in found.pieces:
            groups.setdefault(piece.group, []).append(piece)
        telling = sorted(groups.values(), key=lambda g: -sum(len(f.outline.corners) for f in g))
        for figures in telling[:3] + sorted(groups.values(), key=_area)[-1:]:
            others = _others(scenes, figures)
            is_coin = _is_round(figures[0]) and _area(figures) < COIN * _area(others)
            if len(others) < 2 or is_coin or figures[0].unclear:
                continue
            ratio = _area(figures) / _area(others)
            alone = not shared and _area(figures) > LONE * _area(found.pieces)
            corners = sum(len(figure.outline.corners) for figure in figures)
            signs = (
                2 * (SAME_AREA[0] < ratio < SAME_AREA[1] and (len(others) > 3 or alone))
                + alone
                + (alone and ratio > 0.5)
                + (not alike(figures[0].colour, np.array([f.colour for f in others])).any())
                + (corners > MORE_CORNERS * max(len(other.outline.corners) for other in others))
            )
            if (signs, ratio) > best:
                best, chosen = (signs, ratio), {scene: figures}
    return chosen
