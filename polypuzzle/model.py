"""The values that every stage shares: frozen, validated once, and free of I/O.

Coordinates run as in a picture, x to the right and y downward, so a positive rotation (from +x
toward +y) looks clockwise.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from operator import ne
from typing import Literal

import numpy as np
import shapely

from backtrack import InputError as InputError

Point = tuple[float, float]
Ring = tuple[Point, ...]
Status = Literal["solved", "partial", "impossible"]
Most = Literal["pieces", "area"]
MarkKind = Literal["line", "fill", "slit"]
Anchor = Literal["start", "middle", "end"]
Strategy = Literal["auto", "greedy", "backtrack"]
# Why a result is not simply solved. docs/reference/formats.md says what each means.
Cause = Literal[
    "",
    "strays",
    "time",
    "nodes",
    "interrupt",
    "dead-end",
    "one-piece",
    "missing-pieces",
    "foreign-pieces",
    "several-groups",
    "unsure",
    "odd-piece",
    "print",
    "frame-size",
    "tolerance",
    "misfit",
    "room-to-spare",
    "no-room",
    "exhausted",
]

SURE = 0.99  # the least probability of a joint that is given without `guess`

UNDISTORT_ROUNDS = 4  # each leaves about a tenth of the error, with any usual lens

MAX_PIECES = 5_000
MAX_CORNERS = 1_500_000  # in a whole puzzle: 300 for each of the most pieces
MAX_COORDINATE = 1e12
MIN_AREA = 1e-24
MAX_MARK_POINTS = 2 * MAX_CORNERS  # as many as a drawing may have
HEX_COLOUR = re.compile("#[0-9a-f]{6}")


def _ring(points: Iterable[Sequence[float]], positive: bool) -> Ring:
    """`points` without repeats, in the order that gives the signed area the wanted sign."""
    given = [(float(x), float(y)) for x, y in points]
    numbers = list(chain.from_iterable(given))
    if not all(map(math.isfinite, numbers)):
        raise InputError("a corner is not a finite number")
    if max(map(abs, numbers), default=0) > MAX_COORDINATE:
        raise InputError(f"a coordinate is past the limit of {MAX_COORDINATE:g}")
    ring = list(compress(given, map(ne, given, given[1:] + given[:1])))
    if len(ring) < 3:
        raise InputError("the outline has fewer than 3 corners")
    return tuple(ring if shapely.linearrings(ring).is_ccw == positive else ring[:1] + ring[:0:-1])


def _polygon(rings: Sequence[Ring]) -> shapely.Polygon:
    outline, *holes = map(shapely.linearrings, rings)  # the classes would go corner by corner
    return shapely.polygons(outline, holes or None)


@dataclass(frozen=True)
class Shape:
    """A polygon. Rings may be given either way round, open or closed.

    They are stored open, the outline with a positive signed area and holes with a negative one.
    """

    outline: Ring
    holes: tuple[Ring, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "outline", _ring(self.outline, positive=True))
        object.__setattr__(self, "holes", tuple(_ring(h, positive=False) for h in self.holes))
        if not self.polygon.is_valid:
            reason = shapely.is_valid_reason(self.polygon)
            raise InputError(f"the outline crosses itself or a hole ({reason})")
        if self.polygon.area < MIN_AREA:
            raise InputError("the outline has no area")

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return _polygon(self.rings)

    @property
    def rings(self) -> tuple[Ring, ...]:
        return (self.outline, *self.holes)

    def spots(self, points: np.ndarray) -> np.ndarray:
        """The spots on its edges that are nearest to some points, in a form that no camera changes.

        The spot 7.25 is a quarter along edge 7, counted from 0 round the outline and each hole.
        """
        along = shapely.line_locate_point(self.polygon.boundary, shapely.points(points))
        return np.interp(along, self._lengths, range(len(self._lengths)))

    def points(self, spots: Sequence[float] | np.ndarray) -> np.ndarray:
        """Where some spots lie, shaped (n, 2)."""
        along = np.interp(spots, range(len(self._lengths)), self._lengths)
        return shapely.get_coordinates(shapely.line_interpolate_point(self.polygon.boundary, along))

    @cached_property
    def _lengths(self) -> np.ndarray:
        edges = np.vstack([np.roll(ring, -1, axis=0) - ring for ring in self.rings])
        return np.append(0, np.hypot(*edges.T).cumsum())

    @classmethod
    def of(cls, polygon: shapely.Polygon) -> "Shape":
        return cls(polygon.exterior.coords, tuple(hole.coords for hole in polygon.interiors))


@dataclass(frozen=True)
class Text:
    """One line of text. `anchor` says which part of it stands at its origin."""

    words: str
    font: str = ""
    anchor: Anchor = "start"
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Mark:
    """What a laser draws on a piece, in the piece's own coordinates.

    Its `lines` are engraved, or bound a fill (even-odd), or are slits, which are cut through.
    A `text` has one line of three points: its origin, one em along, and one em down.
    """

    lines: tuple[Ring, ...]
    colour: str = "#0000ff"
    kind: MarkKind = "line"
    text: Text | None = None

    def __post_init__(self) -> None:
        sizes = [len(line) for line in self.lines]
        if min(sizes, default=0) < 2 or (self.text and sizes != [3]):
            raise InputError("a mark needs lines of two points or more, and a text one of three")
        if not HEX_COLOUR.fullmatch(self.colour):
            raise InputError(f"{self.colour[:40]!r} is no colour. Write it as in #0000ff")
        if not (np.abs(np.vstack(self.lines)) <= MAX_COORDINATE).all():
            raise InputError(f"a mark is not finite, or past the limit of {MAX_COORDINATE:g}")


@dataclass(frozen=True)
class Piece:
    """`edge_print` is the print just inside the outline, if the piece was seen in a picture.

    It holds an sRGB triple for each of some even steps, once round from the outline's first corner.
    `inner_print` is the same, a little farther in. A blank face has a single triple.
    """

    id: str
    shape: Shape
    edge_print: bytes = field(default=b"", repr=False)
    inner_print: bytes = field(default=b"", repr=False)
    marks: tuple[Mark, ...] = field(default=(), repr=False, kw_only=True)

    @property
    def is_engraved(self) -> bool:
        """Then a packing never flips it."""
        return any(mark.kind != "slit" for mark in self.marks)

    def __post_init__(self) -> None:
        if len(self.edge_print) % 3 or len(self.inner_print) % 3:
            raise InputError(f"the edge print of piece {self.id!r} is not in triples")


@dataclass(frozen=True)
class Placement:
    """Mirror the piece (x to -x) if `flipped`, turn it by `rotation` degrees, then shift it."""

    piece: str
    flipped: bool
    rotation: float
    translation: Point

    def __post_init__(self) -> None:
        if not all(
            abs(value) <= 4 * MAX_COORDINATE for value in (self.rotation, *self.translation)
        ):
            raise InputError(f"the placement of piece {self.piece!r} is not finite, or too far out")

    def move(self, ring: Ring) -> Ring:
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        mirror = -1 if self.flipped else 1
        dx, dy = self.translation
        return tuple(
            (mirror * x * cos - y * sin + dx, mirror * x * sin + y * cos + dy) for x, y in ring
        )

    def polygon(self, shape: Shape) -> shapely.Polygon:
        return _polygon([self.move(ring) for ring in shape.rings])


@dataclass(frozen=True)
class Joint:
    """Two pieces that lie along each other, and the probability that they belong together so."""

    pieces: tuple[str, str]
    probability: float

    @property
    def is_sure(self) -> bool:
        return self.probability >= SURE


@dataclass(frozen=True)
class Camera:
    """From the pixels of a picture of `size` to a plane: radial `distortion` first, then `matrix`.

    The matrix is a 3 × 3 homography, in rows. A distortion of 1 doubles the distance of the
    picture's corners from its centre. `focal` is the focal length in pixels, if it is known.
    Points are shaped (n, 2).
    """

    size: tuple[int, int]
    distortion: float = 0.0
    matrix: tuple[tuple[float, ...], ...] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    focal: float | None = None

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return transformed(np.array(self.matrix), pixels + self.distortion * self.radial(pixels))

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Where the picture shows these points of the plane."""
        pixels = undistorted = transformed(np.linalg.inv(self.matrix), points)
        for _ in range(UNDISTORT_ROUNDS if self.distortion else 0):
            pixels = undistorted - self.distortion * self.radial(pixels)
        return pixels

    def radial(self, pixels: np.ndarray) -> np.ndarray:
        """How far a distortion of 1 moves them."""
        out = pixels - np.array(self.size) / 2
        return out * (out**2).sum(axis=1, keepdims=True) / (math.hypot(*self.size) / 2) ** 2

    def then(self, matrix: np.ndarray) -> "Camera":
        return replace(self, matrix=tuple(map(tuple, (matrix @ self.matrix).tolist())))

    def scaled(self, factor: float) -> "Camera":
        return self.then(np.diag([factor, factor, 1.0]))

    def onto(self, seen: Ring, outline: Ring) -> "Camera":
        """The camera for an `outline` that has been moved or resized since it was `seen`."""
        before, after = self(np.array(seen)), np.array(outline)
        linear = np.linalg.lstsq(before - before.mean(axis=0), after - after.mean(axis=0))[0].T
        shift = after.mean(axis=0) - linear @ before.mean(axis=0)
        return self.then(np.vstack([np.column_stack([linear, shift]), (0, 0, 1)]))


def transformed(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points`, shaped (n, 2), under a 3 × 3 homography."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return moved[:, :2] / moved[:, 2:]


@dataclass(frozen=True)
class Picture:
    """A picture that a puzzle was read from, and what was seen in it.

    Outlines are in pixels of the upright picture (after EXIF rotation), which is `size` large.
    A piece's outline here has the same corners, in the same order, as its `Shape.outline`,
    and `camera` takes the one to the other. The frame may have been moved or resized since.
    """

    path: str
    page: int
    size: tuple[int, int]
    pieces: Mapping[str, Ring] = field(default_factory=dict)
    openings: tuple[Ring, ...] = ()
    camera: Camera | None = None


@dataclass(frozen=True)
class Place:
    """Where a piece may lie in the finished picture: turned by `rotation` degrees, with its
    centroid at `centre`. `odds` are the log odds of that against all places that are not listed.
    """

    piece: str
    rotation: float
    centre: Point
    odds: float


@dataclass(frozen=True)
class Reference:
    """The finished picture, as on the box, and the places in it that each piece looks like.

    `camera` takes its pixels to the plane of the finished puzzle, where it fills `bounds`.
    """

    path: str
    camera: Camera
    bounds: tuple[float, float, float, float]  # left, top, right, bottom
    places: tuple[Place, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Ruling:
    """A person's word that two pieces join, or that they do not.

    `seam` says where: pairs of spots that meet, one on each piece, as `Shape.spots` gives them.
    With none, the pieces join nowhere. If `flipped`, they lie opposite ways up.
    """

    pieces: tuple[str, str]
    accepted: bool
    seam: tuple[tuple[float, float], ...] = ()
    flipped: bool = False

    def __post_init__(self) -> None:
        if self.pieces[0] == self.pieces[1]:
            raise InputError(f"piece {self.pieces[0]!r} has no joint with itself")
        if (self.accepted or self.seam) and len(set(self.seam)) < 2:
            raise InputError("a seam needs two different pairs of spots, or more")

    def overrules(self, old: "Ruling") -> bool:
        """Two pieces may be forbidden many seams, but have only one."""
        is_another = not (self.accepted or old.accepted) and self.seam not in ((), old.seam)
        return {*self.pieces} == {*old.pieces} and not is_another


@dataclass(frozen=True)
class Candidate:
    """An answer to a question: a piece that may go `beside` another, along a `seam`.

    Its `placement` is in that other's coordinates or, beside none, in the finished picture's.
    """

    placement: Placement
    probability: float
    beside: str | None = None
    seam: tuple[tuple[float, float], ...] = field(default=(), repr=False)

    @property
    def piece(self) -> str:
        return self.placement.piece

    def ruling(self, accepted: bool) -> Ruling:
        """That this joint is right, or wrong."""
        if self.beside is None:
            raise InputError("a place in the picture is no joint, to be accepted or forbidden.")
        return Ruling((self.beside, self.piece), accepted, self.seam, self.placement.flipped)


@dataclass(frozen=True)
class Puzzle:
    """Pieces, and the openings of the frame that they should fill (none, for loose shards).

    `placed` holds hints, which a search keeps. `scale_known` is false when nothing ties the frame's
    scale to the pieces', as with separate photos; the search may then resize the frame.
    A `reference` takes the place of a frame. Solving keeps to the `rulings`.
    """

    frame: tuple[Shape, ...]
    pieces: tuple[Piece, ...]
    flips: bool = True
    unit: str | None = None
    placed: tuple[Placement, ...] = ()
    scale_known: bool = True
    pictures: tuple[Picture, ...] = ()
    reference: Reference | None = None
    rulings: tuple[Ruling, ...] = ()

    def __post_init__(self) -> None:
        if len(self.pieces) > MAX_PIECES:
            raise InputError(f"{len(self.pieces):,} pieces is past the limit of {MAX_PIECES:,}")
        shapes = (*self.frame, *(piece.shape for piece in self.pieces))
        corners = sum(len(ring) for shape in shapes for ring in shape.rings)
        if corners > MAX_CORNERS:
            raise InputError(f"{corners:,} corners is past the limit of {MAX_CORNERS:,}")
        marks = (mark for piece in self.pieces for mark in piece.marks)
        if sum(len(line) for mark in marks for line in mark.lines) > MAX_MARK_POINTS:
            raise InputError(f"the marks are past the limit of {MAX_MARK_POINTS:,} points")
        for name, count in Counter(piece.id for piece in self.pieces).items():
            if count > 1:
                raise InputError(f"the piece id {name!r} is used {count} times")
        for name, count in Counter(hint.piece for hint in self.placed).items():
            if name not in self.shapes:
                raise InputError(f'"placed" names {name!r}, which is not a piece')
            if count > 1:
                raise InputError(f'"placed" names {name!r} {count} times')
        if self.reference and (self.frame or self.placed):
            raise InputError('a puzzle with a "reference" has no "frame", and nothing "placed"')
        named = [("rulings", name) for ruling in self.rulings for name in ruling.pieces]
        named += [("places", p.piece) for p in (self.reference.places if self.reference else ())]
        for key, name in named:
            if name not in self.shapes:
                raise InputError(f'"{key}" names {name!r}, which is not a piece')

    def with_paths(self, locate: Callable[[str], str]) -> "Puzzle":
        """With each of its `paths` changed."""
        pictures = tuple(replace(each, path=locate(each.path)) for each in self.pictures)
        box = self.reference and replace(self.reference, path=locate(self.reference.path))
        return replace(self, pictures=pictures, reference=box)

    def camera_of(self, piece: str) -> Camera:
        """From the pixels of the first picture that shows a piece to its own coordinates."""
        picture = next(each for each in self.pictures if piece in each.pieces)
        camera = picture.camera or Camera(picture.size)
        return camera.onto(picture.pieces[piece], self.shapes[piece].outline)

    def ruled(self, *rulings: Ruling) -> "Puzzle":
        """With more rulings. Each takes the place of those that it goes against, or repeats."""
        kept = self.rulings
        for new in rulings:
            kept = (*(old for old in kept if not new.overrules(old)), new)
        return replace(self, rulings=kept)

    @property
    def paths(self) -> list[str]:
        """Those of the pictures that it was read from, the finished one too."""
        return [each.path for each in (*self.pictures, self.reference) if each]

    @cached_property
    def shapes(self) -> Mapping[str, Shape]:
        """Each piece's shape, by its id."""
        return {piece.id: piece.shape for piece in self.pieces}


@dataclass(frozen=True)
class Tally:
    """The work of one method in a search. A win is a task that bettered the best so far."""

    method: str
    tasks: int
    nodes: int
    wins: int


@dataclass(frozen=True)
class Result:
    """An arrangement of a puzzle, and how it was found. Lengths are in the puzzle's unit.

    `tolerance` is the widest gap or overlap that counts as a fit; `gap` and `overlap` are the
    widest measured. `open` is the part of the frame left uncovered. `stage` names what finished the
    job, `method` the method of the search that did, and `methods` has the work of each. `reason`
    says why it is not solved, or what is left over, and `cause` is the code for that. With no
    frame, `outline` is the joined shape.

    `groups` holds the ids of the pieces that belong together as they lie, the largest first.
    Separate groups only lie side by side. `joints` are all sure, unless the result is a guess.

    A `packed` result does not claim to fill the frame. It is solved if every piece lies inside,
    at least `spacing` from the others and `margin` from the frame's edge.
    """

    status: Status
    puzzle: Puzzle
    placements: tuple[Placement, ...]
    tolerance: float = 0.0
    kerf: float = 0.0
    gap: float = 0.0
    overlap: float = 0.0
    open: tuple[Shape, ...] = ()
    outline: tuple[Shape, ...] = ()
    stage: str = ""
    nodes: int = 0
    reason: str = ""
    seconds: Mapping[str, float] = field(default_factory=dict)
    method: str = ""
    methods: tuple[Tally, ...] = ()
    packed: bool = False
    spacing: float = 0.0
    joints: tuple[Joint, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    cause: Cause = ""
    margin: float = 0.0

    @property
    def unplaced(self) -> tuple[str, ...]:
        placed = {placement.piece for placement in self.placements}
        return tuple(piece.id for piece in self.puzzle.pieces if piece.id not in placed)


@dataclass(frozen=True)
class Enumeration:
    """The distinct solutions of a puzzle, or one for each convex shape that its pieces make.

    `results` holds the first of them, and `unlisted` counts any more that there was no room for.
    `complete` is false if some may not have been found. `cause` is then "time" or "interrupt" if
    that is why.
    """

    results: tuple[Result, ...]
    complete: bool
    nodes: int
    seconds: float
    unlisted: int = 0
    cause: Cause = ""

    @property
    def count(self) -> int:
        return len(self.results) + self.unlisted
