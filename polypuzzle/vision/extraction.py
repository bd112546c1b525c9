"""From picture files to a puzzle."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import shapely
from shapely import affinity

from polypuzzle.geometry import uncrossed
from polypuzzle.model import Camera, InputError, Picture, Piece, Puzzle, Ring, Shape, transformed
from polypuzzle.vision.camera.scale import MILLIMETRES, PictureScale, believable_cover, scale_scenes
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.overlay import Doubt, draw_overlay
from polypuzzle.vision.reading import Scene, read_pictures
from polypuzzle.vision.rings import Array, signed_area
from polypuzzle.vision.roles.assigning import Roles, assign_roles
from polypuzzle.vision.roles.bites import without_bites
from polypuzzle.vision.roles.cropping import take_in_cropped
from polypuzzle.vision.roles.doubts import doubts_about
from polypuzzle.vision.roles.stitch import frame_parts, stitch

PLAUSIBLE_COVER = (0.5, 1.5)  # the pieces' area over the frame's, with some missing or surplus
ROW_HEIGHT = 0.7  # of a piece's size: centres that lie within it are numbered as one row
APART = 0.1  # of an opening's width, between it and those from another picture
HAIR = 1e-5  # of a piece's size, by which its holes are kept from touching
WHOLE_FRAME = "A frame must be whole in one picture, or in scans that overlap by a third."

Paths = Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Extraction:
    """Past `believable_cover`, the pieces' area over a frame's belies the pictures' dpi."""

    puzzle: Puzzle
    doubts: tuple[Doubt, ...] = ()
    believable_cover: tuple[float, float] = (0, math.inf)

    def overlay(self) -> Array:
        """The pictures side by side as RGB, with what was seen in them outlined and numbered."""
        puzzle = self.puzzle
        holes = {
            name: [puzzle.camera_of(name).pixels(np.array(hole)) for hole in shape.holes]
            for name, shape in puzzle.shapes.items()
        }
        return draw_overlay(puzzle.pictures, self.doubts, holes)


def extract(
    paths: Paths,
    frame_paths: Paths = (),
    *,
    need_frame: bool | None = True,
    numbers_taken: Mapping[str, int] | None = None,
) -> Extraction:
    """Find the frame and the pieces in scans or photos, which together show one puzzle.

    `frame_paths` are pictures known to show the frame, or a silhouette. Lengths are in millimetres
    where a scanner's dpi or a marker sheet gives them, and otherwise in pixels. Unless
    `need_frame`, a frame or pieces alone are enough. If it is False no silhouette is looked for,
    and if it is None, none among jigsaw pieces or shards.

    Pieces are numbered from "1" in reading order, and those of a file from above its
    `numbers_taken`. One with a file to itself is named after that file.
    """
    named = [os.fspath(path) for path in frame_paths]
    files = {os.path.realpath(path): os.fspath(path) for path in [*paths, *named]}
    scenes = _read_scenes(list(files.values()))
    frame_scenes = [scene for scene in scenes if scene.path in named]
    candidates = frame_scenes or scenes
    joined = {} if any(scene.found.frames for scene in candidates) else stitch(candidates)
    for scene in scenes:
        take_in_cropped(scene, is_named=scene in frame_scenes)
    roles = without_bites(assign_roles(scenes, frame_scenes, need_frame))
    _check_complete(scenes, roles, bool(need_frame))

    scales = scale_scenes(scenes, roles.pieces)
    pieces: list[Piece] = []
    pictures, doubts, last = [], [], 0
    for scene in scenes:
        figures = _in_reading_order(roles.pieces[scene])
        last = max(last, (numbers_taken or {}).get(scene.path, 0))
        taken = {piece.id for piece in pieces}
        numbers = list(islice((n for n in count(last + 1) if str(n) not in taken), len(figures)))
        numbered = dict(zip(map(str, numbers), figures, strict=True))
        last = max(numbers, default=last)
        if _has_one_fragment(scene, scenes, roles) and (own := _file_id(scene.path, taken)):
            numbered = {own: figures[0]}
        pieces += [Piece(name, _shape(f, scales[scene].camera)) for name, f in numbered.items()]
        outlines = {name: _ring(figure.outline.corners) for name, figure in numbered.items()}
        openings = _seen_openings(scene, roles, joined)
        camera = replace(scales[scene].camera, focal=scene.focal)
        pictures.append(Picture(scene.path, scene.page, scene.size, outlines, openings, camera))
        doubts += [
            Doubt(f"{scene.name}: {message}", pictures[-1], _ring(figure.outline.corners))
            for figure, message in doubts_about(scene, roles, numbered).items()
        ]
        if need_frame is None and (parts := _unjoined_parts(scene, roles)):
            message = f"{scene.name}: this may be a part of a frame, and is left out. {WHOLE_FRAME}"
            doubts.append(Doubt(message, pictures[-1], _ring(parts[0].outline.corners)))

    shown = [scene for scene in scenes if roles.pieces[scene] or scene in roles.openings]
    bases, believable = {scales[scene].basis for scene in shown}, believable_cover(shown)
    frame = _frame(roles, scales)
    scale_known = not frame or (len(bases) == 1 and not roles.silhouette)
    if pieces and frame:
        cover = sum(p.shape.polygon.area for p in pieces) / sum(s.polygon.area for s in frame)
        scale_known &= len(shown) == 1 or believable[0] < cover < believable[1]
        if not (scale_known or PLAUSIBLE_COVER[0] < cover < PLAUSIBLE_COVER[1]):
            frame = [_enlarged(opening, cover**0.5) for opening in frame]
    measured = {scales[s].basis for s in scenes if roles.pieces[s]} or bases
    puzzle = Puzzle(
        tuple(frame),
        tuple(pieces),
        unit="mm" if MILLIMETRES in measured else "px",
        scale_known=scale_known,
        pictures=tuple(pictures),
    )
    return Extraction(puzzle, tuple(doubts), believable)


def overlay_of(paths: Paths) -> Array:
    """What is seen in each picture by itself, even if they cannot be read as a puzzle."""
    pictures, doubts = list[Picture](), list[Doubt]()
    for scene in read_pictures(list(dict.fromkeys(os.fspath(path) for path in paths))):
        found, first = scene.found, sum(len(picture.pieces) for picture in pictures) + 1
        numbered = enumerate(_in_reading_order(found.pieces), first)
        outlines = {str(number): _ring(figure.outline.corners) for number, figure in numbered}
        openings = tuple(_ring(hole.corners) for frame in found.frames for hole in frame.holes)
        pictures.append(Picture(scene.path, scene.page, scene.size, outlines, openings))
        left_out = found.rejected + found.remnants
        doubts += [Doubt(f.fault, pictures[-1], _ring(f.outline.corners)) for f in left_out]
    return draw_overlay(pictures, doubts, {})


def _read_scenes(paths: list[str]) -> list[Scene]:
    """The pages that show something. The blank back of a sheet does no harm."""
    scenes = [
        scene
        for scene in read_pictures(paths)
        if scene.found.pieces or scene.found.frames or scene.found.remnants
    ]
    for path in paths:
        if not any(scene.path == path for scene in scenes):
            raise InputError(
                f"{path}: found no pieces and no frame; the picture looks blank, or shows no"
                " puzzle. Lay them on a background of another colour."
            )
    return scenes


def _check_complete(scenes: list[Scene], roles: Roles, need_frame: bool) -> None:
    names = ", ".join(dict.fromkeys(scene.path for scene in scenes))
    found, has_frame = sum(map(len, roles.pieces.values())), any(roles.openings.values())
    if not (found or has_frame):
        raise InputError(
            f"{names}: found no whole piece and no frame. Keep them clear of the picture's edge,"
            " on a plain background of another colour."
        )
    if need_frame and not found:
        raise InputError(f"{names}: found a frame but no pieces. Add the pieces' picture.")
    if need_frame and not has_frame:
        advice = "Add the frame's picture, or name it with --frame."
        if any(_unjoined_parts(scene, roles) for scene in scenes):
            advice = WHOLE_FRAME
        raise InputError(f"{names}: found {found} piece{'s' * (found != 1)} but no frame. {advice}")


def _has_one_fragment(scene: Scene, scenes: list[Scene], roles: Roles) -> bool:
    is_only_page = sum(other.path == scene.path for other in scenes) == 1
    return is_only_page and len(roles.pieces[scene]) == 1 and scene not in roles.openings


def _file_id(path: str, taken: set[str]) -> str | None:
    """The file's name without its extension, or else with it."""
    free = (name for name in (Path(path).stem, Path(path).name) if name not in taken)
    return next(filter(str.isprintable, free), None)


def _unjoined_parts(scene: Scene, roles: Roles) -> list[Figure]:
    """The parts of a frame that a picture shows in place of pieces, if no frame was found."""
    return [] if roles.pieces[scene] or any(roles.openings.values()) else frame_parts(scene)


def _in_reading_order(figures: list[Figure]) -> list[Figure]:
    rows: list[list[Figure]] = []
    height = ROW_HEIGHT * math.sqrt(np.mean([figure.area for figure in figures])) if figures else 0
    for figure in sorted(figures, key=lambda figure: figure.centre[1]):
        if not rows or figure.centre[1] > rows[-1][0].centre[1] + height:
            rows.append([])
        rows[-1].append(figure)
    return [figure for row in rows for figure in sorted(row, key=lambda f: f.centre[0])]


def _ring(corners: Array) -> Ring:
    """In the order in which `Shape` keeps an outline."""
    ordered = corners if signed_area(corners) > 0 else np.roll(corners[::-1], 1, axis=0)
    return tuple((x, y) for x, y in ordered.tolist())


def _shape(figure: Figure, camera: Camera) -> Shape:
    flat = figure.moved(camera)
    outline, *holes = (
        (ring.refitted() if camera.distortion else ring).corners.tolist()
        for ring in (flat.outline, *flat.holes)
    )
    if not shapely.Polygon(outline, holes).is_valid:
        holes = _apart(outline, holes)
    return Shape(outline, tuple(holes))


def _apart(outline: Ring, holes: list[Ring]) -> list[Ring]:
    """Holes that were measured over each other, as where two meet at a corner, made one."""
    whole = uncrossed(shapely.Polygon(outline))
    inside = whole.buffer(-HAIR * math.sqrt(whole.area))
    opened = shapely.union_all(uncrossed([*map(shapely.Polygon, holes)])) & inside
    filled = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(opened)))
    apart = shapely.union_all(filled).buffer(-HAIR * math.sqrt(whole.area), join_style="bevel")
    return [each.exterior.coords for each in shapely.get_parts(apart) if not each.is_empty]


def _frame(roles: Roles, scales: dict[Scene, PictureScale]) -> list[Shape]:
    """The openings, with those of each further picture moved clear of the rest."""
    polygons: list[shapely.Polygon] = []
    for scene, figures in roles.openings.items():
        own = [_shape(figure, scales[scene].camera).polygon for figure in figures]
        for index, polygon in enumerate(own):
            own[index] = _clear_of(polygon, shapely.union_all(own[:index] + own[index + 1 :]))
        if polygons and own:
            left, _, right, _ = shapely.total_bounds(own)
            shift = shapely.total_bounds(polygons)[2] + APART * (right - left) - left
            own = [affinity.translate(polygon, shift) for polygon in own]
        polygons += own
    return [Shape.of(polygon) for polygon in polygons]


def _enlarged(shape: Shape, factor: float) -> Shape:
    return Shape.of(shapely.transform(shape.polygon, lambda points: points * factor))


def _clear_of(polygon: shapely.Polygon, others: shapely.Geometry) -> shapely.Polygon:
    """Where a silhouette's parts meet, a tip may reach a hair into the next: it is drawn back."""
    corners = shapely.get_coordinates(polygon)
    inside = shapely.contains_xy(others, corners)
    ways_out = shapely.shortest_line(shapely.points(corners[inside]), shapely.boundary(others))
    corners[inside] = shapely.get_coordinates(ways_out)[1::2]
    moved = shapely.set_coordinates(polygon, corners)
    return moved if moved.is_valid else polygon


def _seen_openings(scene: Scene, roles: Roles, joined: dict[Scene, Array]) -> tuple[Ring, ...]:
    if scene not in joined:
        return tuple(_ring(figure.outline.corners) for figure in roles.openings.get(scene, ()))
    back, page = np.linalg.inv(joined[scene]), shapely.box(0, 0, *scene.size)
    wholes = [transformed(back, f.outline.corners) for f in roles.openings[next(iter(joined))]]
    parts = shapely.get_parts([shapely.Polygon(whole) & page for whole in wholes])
    return tuple(Shape.of(part).outline for part in parts if part.area > 1)
