"""Panels on a matplotlib figure. Lengths on the page are in inches, from its top left."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from polypuzzle.report import words
from polypuzzle.report.scene import ALARM, BOARD, INK, Panel, Tile

DPI = 150
LABEL_POINTS = (4, 13)  # the smallest and the largest label
# Where installed, these supply the scripts that matplotlib's own font lacks.
MORE_FONTS = (
    "Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei",
    "Yu Gothic", "Malgun Gothic", "Nirmala UI", "WenQuanYi Zen Hei", "IPAGothic",
)  # fmt: skip

Box = tuple[float, float, float, float]  # left, top, width, height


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
    figure.savefig(buffer, format=suffix[1:], metadata=undated.get(suffix))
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
    if panel.pixels is not None:
        axes.imshow(panel.pixels, extent=(0, *panel.extent, 0), aspect="auto")
    if panel.openings:
        axes.add_artist(patch([shapely.box(*panel.bounds)], fc=BOARD, lw=0))
        axes.add_artist(patch(panel.openings, fc="white", ec=INK, lw=0.8))
    axes.set(xlim=panel.bounds[::2], ylim=panel.bounds[:0:-2])
    return axes


def fill(axes: Axes, panel: Panel, labels: bool = True) -> None:
    for tile in panel.tiles:
        add_tile(axes, panel, tile, labels)
    add_holes(axes, panel)


def add_holes(axes: Axes, panel: Panel) -> list[Artist]:
    look = {"fc": to_rgba(ALARM, 0.12), "ec": ALARM, "lw": 1.2, "hatch": "xxx"}
    return [axes.add_artist(patch([hole], **look)) for hole in panel.holes]


def add_tile(axes: Axes, panel: Panel, tile: Tile, label: bool = True) -> list[Artist]:
    points_per_unit = axes.bbox.width / axes.figure.dpi * 72 / panel.size[0]
    line = min(0.8, tile.polygon.length * points_per_unit / 200)
    on_photo = panel.pixels is not None
    look = {"fc": to_rgba(tile.colour, 0.55 if on_photo else 1), "ec": INK, "lw": line}
    if tile.left_over:
        look |= {"ec": ALARM, "lw": 2 * line, "ls": "--"}
    artists = [axes.add_artist(patch([tile.polygon], **look))]
    if label:
        (x, y), size = tile.spot
        points = float(np.clip(size * points_per_unit, *LABEL_POINTS))
        if on_photo:
            points = max(points, 2 * LABEL_POINTS[0] * line)
        text = axes.text(x, y, tile.label, size=points, ha="center", va="center_baseline")
        text.set_fontweight("bold")
        if on_photo:
            text.set_bbox({"boxstyle": "round,pad=0.15", "fc": "white", "alpha": 0.8, "lw": 0})
        artists.append(text)
    return artists


def patch(polygons: Sequence[shapely.Polygon], **look: object) -> PathPatch:
    rings = shapely.get_rings(shapely.orient_polygons(polygons))
    paths = (Path(shapely.get_coordinates(ring), closed=True) for ring in rings)
    return PathPatch(Path.make_compound_path(*paths), joinstyle="round", **look)
