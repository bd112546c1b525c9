"""Panels on a matplotlib figure. Lengths on the page are in inches, from its top left."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import cv2
import matplotlib.style
import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import BoxStyle, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from polypuzzle.report import SIGNATURE, words
from polypuzzle.report.prints import Raster
from polypuzzle.report.scene import ALARM, BOARD, FAINT, INK, UNSURE, Box, Panel, Seam, Tile

DPI = 150
LABEL_POINTS = (4, 13)  # the smallest and the largest label
TINT, VEIL = 0.55, 0.62  # how opaque a colour is on a plain piece, and white on a labelled print
SEAM_POINTS = (1.2, 3.0)  # the width of an unsure seam: the least and the most
SEAM_WIDTH = 0.012  # between those, as a share of a usual piece's perimeter
CASING = 1.8  # times as wide is the white under it, which sets it off from any print
SCAN_LETTER = 0.75  # the size of a scan's letter, as a share of that of the label above it
# Where installed, these supply the scripts that matplotlib's own font lacks.
MORE_FONTS = (
    "Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei",
    "Yu Gothic", "Malgun Gothic", "Nirmala UI", "WenQuanYi Zen Hei", "IPAGothic",
)  # fmt: skip


@contextmanager
def style() -> Iterator[None]:
    """The same look whatever the user's matplotlibrc says, with all text taken literally."""
    installed = {font.name for font in fontManager.ttflist}
    settings = {
        "font.family": ["DejaVu Sans", *(name for name in MORE_FONTS if name in installed)],
        "text.color": INK,
        "text.parse_math": False,
        "hatch.linewidth": 0.5,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "polypuzzle",
    }
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def page(width: float, height: float, dpi: float = DPI) -> Figure:
    figure = Figure((width, height), dpi)
    FigureCanvasAgg(figure)
    return figure


def encode(figure: Figure, suffix: str) -> bytes:
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
    buffer = io.BytesIO()
    # The usual compression takes three times as long over a print, to save a tenth.
    pillow = {"compress_level": 3} if suffix == ".png" else {"comment": SIGNATURE}
    more: dict[str, Any] = {} if suffix in undated else {"pil_kwargs": pillow}
    figure.savefig(buffer, format=suffix[1:], metadata=undated.get(suffix), **more)
    return buffer.getvalue()


def write(figure: Figure, x: float, y: float, text: str, points: float, **font: Any) -> None:
    width, height = figure.get_size_inches()
    figure.text(x / width, 1 - y / height, words.plain(text), size=points, va="baseline", **font)


def backdrop(figure: Figure, panel: Panel, box: Box) -> Axes:
    """Axes at the top of `box` that show all of the panel but its tiles and holes."""
    (left, top, width, height), (across, down) = box, figure.get_size_inches()
    scale = min(width / panel.size[0], height / panel.size[1])
    width, height = scale * panel.size[0], scale * panel.size[1]
    axes = figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )
    axes.set_axis_off()
    axes.set(xlim=panel.bounds[::2], ylim=panel.bounds[:0:-2])
    if panel.raster:
        axes.add_artist(Pixels(panel.raster))
    if panel.openings:
        axes.add_artist(patch(panel.board, fc=BOARD, lw=0))
        axes.add_artist(patch(panel.openings, fc="none", ec=INK, lw=0.8))
    for number, (x, y, _, _) in enumerate(panel.groups, 1):
        axes.text(x, y, f"Group {number}", size=9, color=FAINT, va="bottom")
    return axes


def fill(axes: Axes, panel: Panel, labels: bool = True, lying: bool = False) -> None:
    add_tiles(axes, panel, panel.tiles, labels, lying)
    add_holes(axes, panel)
    add_seams(axes, panel, panel.seams)


def add_seams(axes: Axes, panel: Panel, seams: Sequence[Seam]) -> list[Artist]:
    if not (lines := [line for seam in seams for line in seam.lines]):
        return []
    usual = np.median([tile.polygon.length for tile in panel.tiles]) * _points_per_unit(axes, panel)
    width = float(np.clip(SEAM_WIDTH * usual, *SEAM_POINTS))
    look: dict[str, Any] = {"capstyle": "round", "joinstyle": "round", "zorder": 2.5}
    return [
        axes.add_artist(LineCollection(lines, colors=colour, linewidths=points, **look))
        for colour, points in (("white", CASING * width), (UNSURE, width))
    ]


def _points_per_unit(axes: Axes, panel: Panel) -> float:
    return axes.bbox.width / axes.figure.dpi * 72 / panel.size[0]


def add_holes(axes: Axes, panel: Panel) -> list[Artist]:
    look = {"fc": to_rgba(ALARM, 0.12), "ec": ALARM, "lw": 1.2, "hatch": "xxx", "zorder": 2}
    return [axes.add_artist(patch(panel.holes, **look))] if panel.holes else []


def add_tiles(
    axes: Axes, panel: Panel, tiles: Sequence[Tile], labels: bool = True, lying: bool = False
) -> list[Artist]:
    """Draw tiles as they are `lying` in a picture, or in place.

    In place, a print is veiled to carry labels. Without them it has only faint seams.
    """
    points_per_unit = _points_per_unit(axes, panel)
    on_photo = lying and panel.raster is not None
    looks, texts = [], []
    for tile in tiles:
        line = min(0.8, tile.polygon.length * points_per_unit / 200)
        face, edge = to_rgba(tile.colour, TINT if on_photo else 1), to_rgba(INK)
        if tile.printed:
            veiled = labels and not lying
            face, edge = to_rgba("white", VEIL * veiled), to_rgba(INK, 1 if veiled else 0.3)
        if tile.left_over:
            looks.append((face, to_rgba(ALARM), 2 * line, "--"))
        else:
            looks.append((face, edge, line * (0.6 if edge[3] < 1 else 1), "-"))
        if labels:
            spot, size = tile.spot
            points = float(np.clip(size * points_per_unit, *LABEL_POINTS))
            if on_photo:
                points = max(points * (0.75 if tile.printed else 1), LABEL_POINTS[0] * (1 + line))
            texts.append(Label(spot, tile.label, points, tile.scan))
    if not looks:
        return []
    faces, edges, widths, dashes = zip(*looks, strict=True)
    shapes = PathCollection(
        [_path([tile.polygon]) for tile in tiles],
        facecolors=faces, edgecolors=edges, linewidths=widths, linestyles=list(dashes),
        joinstyle="round", zorder=1.5,
    )  # fmt: skip
    return [axes.add_artist(shapes), axes.add_artist(Labels(texts, on_photo))]


def patch(polygons: Sequence[shapely.Polygon], **look: Any) -> PathPatch:
    return PathPatch(_path(polygons), joinstyle="round", **look)


def _path(polygons: Sequence[shapely.Polygon]) -> Path:
    rings = shapely.get_rings(shapely.orient_polygons(polygons))
    return Path.make_compound_path(*(Path(shapely.get_coordinates(r), closed=True) for r in rings))


class Pixels(Artist):
    """A raster that fills its axes. `imshow` needs ten times the memory, for floats."""

    def __init__(self, raster: Raster) -> None:
        super().__init__()
        self.raster = raster

    def draw(self, renderer: RendererBase) -> None:
        left, top, right, bottom = self.raster.bounds
        low, high = self.get_transform().transform([(left, bottom), (right, top)])
        dots = renderer.get_image_magnification()
        low, high = np.round(low * dots), np.round(high * dots)
        pixels = cv2.cvtColor(self.raster.resized(*high - low), cv2.COLOR_RGB2RGBA)
        context = renderer.new_gc()
        renderer.draw_image(context, low[0] / dots, low[1] / dots, pixels[::-1])
        context.restore()


class Label(NamedTuple):
    spot: tuple[float, float]
    text: str
    points: float
    below: str


class Labels(Artist):
    """Centred lines of text, on white if `backed`. A `Text` for each takes five times as long."""

    zorder = 3

    def __init__(self, labels: Sequence[Label], backed: bool) -> None:
        super().__init__()
        self.labels, self.backed = labels, backed

    def draw(self, renderer: RendererBase) -> None:
        context = renderer.new_gc()
        context.set_foreground(INK)
        context.set_linewidth(0)
        dots: Any = renderer.points_to_pixels(1.0)

        def line(x: float, y: float, text: str, points: float, weight: str) -> None:
            font = FontProperties(size=round(2 * points) / 2, weight=weight)
            width = renderer.get_text_width_height_descent(text, font, False)[0]
            height = 0.73 * dots * font.get_size()  # of a digit
            x, y = x - width / 2, y - height / 2
            if self.backed:
                box = BoxStyle.Round(0.3)(x, y, width, height, height)
                renderer.draw_path(context, box, IdentityTransform(), (1, 1, 1, 0.8))
            if renderer.flipy():
                y = renderer.get_canvas_width_height()[1] - y
            renderer.draw_text(context, x, y, text, font, 0)

        for spot, text, points, below in self.labels:
            x, y = self.get_transform().transform(spot)
            lift = 0.45 * dots * points if below else 0
            line(x, y + SCAN_LETTER * lift, text, points, "bold")
            if below:
                line(x, y - 1.3 * lift, below, max(SCAN_LETTER * points, LABEL_POINTS[0]), "normal")
        context.restore()
