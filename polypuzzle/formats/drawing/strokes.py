"""A drawing as plain strokes: what SVG, DXF and PDF files are read into."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from polypuzzle.formats.drawing.curves import SAMPLES, Curve, flatten
from polypuzzle.formats.drawing.pens import Pen
from polypuzzle.model import MAX_COORDINATE, MAX_CORNERS, MAX_PIECES, InputError, Point, Text

MAX_ELEMENTS = 100_000  # after `use` and block references are expanded
MAX_DEPTH = 64  # of groups, `use` and block references
MAX_POINTS = 2 * MAX_CORNERS  # loose lines give every corner twice
MAX_OUTLINES = 4 * MAX_PIECES  # holes and doubles count too

PAGE_SLACK = 0.01  # of the page's longer side; a background may miss its edge by so much
FINE = 0.01  # mm; half of what a cut may stray from its curve, as it is tidied after flattening
# As shares of a drawing's longer side. A small one may be enlarged, or be in inches.
FINEST, COARSEST = 1e-7, 4e-5

CAP_HEIGHT = 0.72  # of an em, in most fonts

Bounds = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through `points`, shaped (n, 2) with y downward. A closed one ends where it starts.

    It runs straight to each point, unless `curves` has a curve under that point's index.
    It shows only where all its `clips` let it. One with a `text` is only its place, as in `Mark`.
    """

    points: np.ndarray
    pen: Pen = field(default_factory=Pen)
    name: str = ""
    curves: Mapping[int, Curve] = field(default_factory=dict)
    clips: tuple["Clip", ...] = ()
    text: Text | None = None

    @classmethod
    def of_text(cls, text: Text, pen: Pen, size: float, origin: Point = (0, 0)) -> "Stroke":
        """Upright text, whose em is `size`."""
        return cls(np.add(origin, [(0, 0), (size, 0), (0, size)]), pen, text=text)

    @property
    def closed(self) -> bool:
        return bool((self.points[0] == self.points[-1]).all())

    def transformed(self, matrix: np.ndarray) -> "Stroke":
        """`matrix` has a row for where each axis goes, and a last row for the origin."""

        def move(points: np.ndarray) -> np.ndarray:
            return points @ matrix[:-1] + matrix[-1]

        def moved(curve: Curve) -> Curve:
            return lambda t: move(curve(t))

        curves = {index: moved(curve) for index, curve in self.curves.items()}
        return replace(self, points=move(self.points), curves=curves)

    def on_page(self, page: Bounds, clips: Iterable["Clip"]) -> "Stroke":
        """This stroke under `clips`, and marked as the background if it is one.

        Programs clip all that they export to its page, which says nothing about the cuts.
        """
        kept = tuple(clip for clip in clips if not clip.spans(page))
        if self.pen.filled and not kept and self.spans(page):
            return replace(self, pen=replace(self.pen, background=True))
        return replace(self, clips=kept)

    def spans(self, page: Bounds) -> bool:
        """Whether it is a rectangle over all of a page."""
        if not self._has_four_corners:
            return False
        left, top, right, bottom = page
        slack = PAGE_SLACK * max(right - left, bottom - top)
        inner = shapely.box(left + slack, top + slack, right - slack, bottom - slack)
        is_finite = np.isfinite(self.points).all()
        return bool(is_finite and shapely.MultiPoint(self.points).convex_hull.contains(inner))

    @cached_property
    def _has_four_corners(self) -> bool:
        return not self.curves and len(np.unique(self.points, axis=0)) == 4

    def rough(self, at: np.ndarray = SAMPLES[8::16]) -> np.ndarray:
        """Points on the line, in no order, that show its extent."""
        return np.vstack([self.points, *(curve(at) for curve in self.curves.values())])


@dataclass(frozen=True, eq=False)
class Clip:
    """A region outside which nothing shows: the union of some shapes, each given by its rings."""

    shapes: tuple[tuple[Stroke, ...], ...]

    @classmethod
    def of(cls, shapes: Iterable[Iterable[Stroke]]) -> "Clip":
        return cls(tuple(Drawing.of(rings, None).strokes for rings in shapes))

    def spans(self, page: Bounds) -> bool:
        return any(len(rings) == 1 and rings[0].spans(page) for rings in self.shapes)


class Tracer:
    """Gathers strokes from the commands of a path, as SVG and PDF have them."""

    def __init__(self) -> None:
        self.runs: list[tuple[list[Point], dict[int, Curve]]] = []

    def move_to(self, point: Point) -> None:
        self.runs.append(([point], {}))

    def draw_to(self, point: Point, curve: Curve | None = None) -> None:
        points, curves = self.runs[-1]
        if curve:
            curves[len(points)] = curve
        points.append(point)

    def close(self) -> None:
        start = self.runs[-1][0][0]
        self.draw_to(start)
        self.move_to(start)

    def strokes(self, pen: Pen, name: str = "") -> list[Stroke]:
        """A fill closes an open path, and shows nothing of a single straight line."""
        return [
            Stroke(np.array(points + points[:1] * pen.filled, float), pen, name, curves)
            for points, curves in self.runs
            if curves or len(points) > 1 + pen.filled
        ]


@dataclass(frozen=True)
class Drawing:
    """Lengths are in mm if `unit` says so. `unread` has a noun for each picture or the like."""

    strokes: tuple[Stroke, ...]
    unit: str | None
    texts: tuple[Stroke, ...] = ()
    unread: tuple[str, ...] = ()

    @classmethod
    def of(cls, strokes: Iterable[Stroke | str], unit: str | None) -> "Drawing":
        """Gather `strokes` as they are read, stopping at the first that breaks a limit."""
        kept, texts, unread, points = list[Stroke](), list[Stroke](), [], 0
        with np.errstate(all="ignore"):  # what overflows is refused below
            for stroke in strokes:
                if isinstance(stroke, str):
                    unread.append(stroke)
                    continue
                points += len(stroke.points)
                check_limit(points, MAX_POINTS, "points")
                rough = stroke.rough()
                if not (np.abs(rough) <= MAX_COORDINATE).all():
                    raise InputError(f"a coordinate is not finite, or past {MAX_COORDINATE:g}")
                if len(rough) > 1 and np.ptp(rough, axis=0).any():
                    (texts if stroke.text else kept).append(stroke)
                    check_limit(len(texts), MAX_ELEMENTS, "texts")
        return cls(tuple(kept), unit, tuple(texts), tuple(unread))


def check_limit(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"the drawing is past the limit of {limit:,} {what}. Simplify it")


def parted(lines: Sequence[Stroke], test: Callable[..., bool]) -> tuple[list[Stroke], list[Stroke]]:
    return [line for line in lines if test(line)], [line for line in lines if not test(line)]


def resolution(size: float) -> float:
    """The length that is too small to matter, in a drawing whose longer side is `size`."""
    return min(max(FINE, FINEST * size), COARSEST * size)


def fineness(strokes: Sequence[Stroke]) -> float:
    """The `resolution` of a drawing of these."""
    return resolution(np.ptp(np.vstack([stroke.rough() for stroke in strokes]), axis=0).max())


def flattened(strokes: Sequence[Stroke], tolerance: float) -> list[Stroke]:
    """`strokes` with corners in place of their curves."""
    total, flat = 0, []
    for stroke in strokes:
        runs = np.split(stroke.points, list(stroke.curves))
        parts = runs[:1]
        total += len(stroke.points)
        for curve, run in zip(stroke.curves.values(), runs[1:], strict=True):
            parts += [flatten(curve, tolerance), run]
            total += len(parts[-2])
            check_limit(total, MAX_POINTS, "points")
        flat.append(replace(stroke, points=np.vstack(parts), curves={}))
    return flat
