"""What every report shows: the pieces as they lie, the same pieces in place, and the way there."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely

from polypuzzle.images import has_shape, read_page
from polypuzzle.layout import spread
from polypuzzle.model import (
    Camera,
    InputError,
    Picture,
    Placement,
    Puzzle,
    Reference,
    Result,
    Ring,
    Shape,
)
from polypuzzle.report import prints, scene, words
from polypuzzle.report.labels import labels, letter
from polypuzzle.report.prints import Raster, SeenFace
from polypuzzle.report.scene import Panel
from polypuzzle.report.steps import Step, steps

# If this share of printed pieces is flipped, the frame was seen from behind. Fewer may be pieces
# that are coloured on both sides, in a tray that cannot be turned.
FACE_DOWN = 0.9
LEAST_COVER = 0.2  # a scan whose pieces cover less of it is shrunk as if they covered this much


@dataclass(frozen=True)
class AssemblyPlan:
    """`sources` has each picture that shows pieces, then a tray of those that no picture shows.

    If `turned`, `result` is the given one seen from its other side, where the print is.
    """

    result: Result
    steps: Sequence[Step]
    sources: Sequence[Panel]
    solution: Panel
    turned: bool

    @property
    def printed(self) -> bool:
        return self.solution.raster is not None


@dataclass(frozen=True)
class Source:
    """A picture's pieces, and its pixels unless the file is gone or has changed."""

    title: str
    rings: Mapping[str, Ring]
    raster: Raster | None
    camera: Camera | None = None


def assemble(result: Result) -> AssemblyPlan:
    """All that a report draws."""
    result = words.without_lone_pieces(result)
    sources, seen = _sources(result), dict[str, SeenFace]()
    for source in sources:
        if source.raster:
            seen |= prints.faces(source.raster, source.rings, result.puzzle.shapes, source.camera)
    if not prints.are_printed(list(seen.values())):
        seen = {}
    turned = bool(seen) and flipped_share(result) >= FACE_DOWN
    result = turned_over(result) if turned else result
    order = steps(result)
    colour, name = scene.colours(result, order), labels(result.puzzle.shapes)

    panels, unseen, scan = [], dict(result.puzzle.shapes), dict[str, str]()
    for index, source in enumerate(sources):
        lying = {piece: _lying(result.puzzle, piece, ring) for piece, ring in source.rings.items()}
        shown = _on_print(scene.panel(source.title, result, colour, name, lying), seen)
        if source.raster:
            shown = replace(shown, raster=source.raster, bounds=source.raster.bounds)
        panels.append(shown)
        for piece in lying:
            del unseen[piece]
            scan[piece] = letter(index) if len(sources) > 1 else ""
    if unseen:
        laid = dict(zip(unseen, spread([shape.polygon for shape in unseen.values()]), strict=True))
        panels.append(scene.panel("The pieces", result, colour, name, laid))

    solution = _on_print(scene.solution(result, colour), seen)
    printed = any(tile.printed for tile in solution.tiles)
    ground = _faint(result.puzzle.reference, solution.bounds)
    solution = replace(
        solution,
        ground=ground,
        title=solution.title + ", turned over" * turned,
        tiles=[replace(tile, scan=scan.get(tile.piece, "")) for tile in solution.tiles],
        raster=prints.mosaic(result, seen, solution.bounds, ground) if printed else ground,
        groups=_groups(solution, order),
    )
    return AssemblyPlan(result, order, panels, solution, turned)


def _lying(puzzle: Puzzle, piece: str, ring: Ring) -> shapely.Polygon:
    """As a picture shows it, with its holes, in which other pieces may lie."""
    holes = [puzzle.camera_of(piece).pixels(np.array(hole)) for hole in puzzle.shapes[piece].holes]
    whole = shapely.Polygon(ring, holes)
    return whole if whole.is_valid else shapely.Polygon(ring)


def _faint(reference: Reference | None, bounds: prints.Bounds) -> Raster | None:
    """A faint copy of the finished picture, unless its file is gone."""
    with suppress(InputError):
        if reference:
            pixels = read_page(reference.path, 0, prints.GROUND_SIDE).pixels
            return prints.faint(pixels, reference, bounds)
    return None


def flipped_share(result: Result) -> float:
    return sum(placement.flipped for placement in result.placements) / (len(result.placements) or 1)


def offer_to_turn(result: Result) -> str:
    """A sentence on how turning the whole over saves flips, or "" if it saves none."""
    flips = sum(placement.flipped for placement in result.placements)
    if (rest := len(result.placements) - flips) >= flips or result.packed:
        return ""
    whole = "the frame" if result.puzzle.frame else "the whole answer"
    fewer = words.count(rest, "piece") if rest else "no piece"
    return f"Turn {whole} over, left to right, and flip {fewer} instead of {flips:,}."


def turned_over(result: Result) -> Result:
    """The same answer, seen from its other side."""

    def shapes(given: Sequence[Shape]) -> tuple[Shape, ...]:
        return tuple(Shape.of(Placement("", True, 0, (0, 0)).polygon(shape)) for shape in given)

    def placements(given: Sequence[Placement]) -> tuple[Placement, ...]:
        return tuple(
            Placement(p.piece, not p.flipped, -p.rotation, (-p.translation[0], p.translation[1]))
            for p in given
        )

    puzzle = result.puzzle
    return replace(
        result,
        puzzle=replace(puzzle, frame=shapes(puzzle.frame), placed=placements(puzzle.placed)),
        placements=placements(result.placements),
        open=shapes(result.open),
        outline=shapes(result.outline),
    )


def _on_print(panel: Panel, seen: Mapping[str, SeenFace]) -> Panel:
    return replace(panel, tiles=[replace(tile, printed=tile.piece in seen) for tile in panel.tiles])


def _groups(solution: Panel, order: Sequence[Step]) -> list[prints.Bounds]:
    placed, members = {tile.piece: tile.exact for tile in solution.tiles}, defaultdict(list)
    for step in order:
        members[step.group].append(placed[step.piece])
    return [tuple(shapely.total_bounds(members[group])) for group in sorted(members) if group]


def _sources(result: Result) -> list[Source]:
    """The pictures that show pieces. A piece counts in the first that has its whole outline."""
    unseen = dict(result.puzzle.shapes)

    def seen_first(name: str, ring: Ring) -> bool:
        whole = name in unseen and len(ring) == len(unseen[name].outline)
        return whole and shapely.polygons(ring).area > 0 and bool(unseen.pop(name))

    paths = {picture.path for picture in result.puzzle.pictures}
    namesakes = Counter(Path(path).name for path in paths)
    paged = {picture.path for picture in result.puzzle.pictures if picture.page}
    budget = prints.pixel_budget(len(unseen)) / (len(unseen) or 1)
    found = []
    for picture in result.puzzle.pictures:
        if rings := {name: ring for name, ring in picture.pieces.items() if seen_first(name, ring)}:
            path = Path(picture.path)
            title = path.name if namesakes[path.name] == 1 else f"{path.parent.name}/{path.name}"
            title += f", page {picture.page + 1}" * (picture.path in paged)
            found.append(_read(picture, title, rings, budget * len(rings)))
    return found


def _read(picture: Picture, title: str, rings: Mapping[str, Ring], budget: float) -> Source:
    """The part of `picture` that holds its pieces, with at most `budget` pixels on them."""
    polygons = [shapely.polygons(ring) for ring in rings.values()]
    bounds = scene.around(polygons)
    area = max(shapely.area(polygons).sum(), LEAST_COVER * shapely.box(*bounds).area)
    max_side = math.ceil(max(picture.size) * math.sqrt(budget / area))
    try:
        pixels = read_page(picture.path, picture.page, max_side).pixels
    except InputError:
        return Source(f"{title} (not found)", rings, None)
    whole = shapely.box(0, 0, *picture.size)
    if not (has_shape(pixels, picture.size) and whole.intersects(polygons).all()):
        return Source(f"{title} (has changed)", rings, None)
    part, _ = Raster(pixels, (0, 0, *picture.size)).window(bounds)
    return Source(title, rings, replace(part, pixels=part.pixels.copy()), picture.camera)
