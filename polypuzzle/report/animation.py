"""A GIF in which the pieces travel, in the order of assembly, from the table to the frame."""

import io
import math
from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.transforms import IdentityTransform
from PIL import Image

from polypuzzle.model import Result
from polypuzzle.report import canvas, picture, scene
from polypuzzle.report.scene import Tile
from polypuzzle.report.steps import steps

DPI = 75
MOST_FRAMES = 240
FLIGHT_FRAMES = 10  # for one piece, where MOST_FRAMES allows
FLIGHT_MS, REST_MS, END_MS = 50, 250, 3000


def render(result: Result) -> bytes:
    order = steps(result)
    colour = scene.colours(result, order)
    panels = [*scene.sources(result, colour), scene.solution(result, colour)]
    with canvas.style():
        figure, axes = picture.lay_out(result, panels, dpi=DPI)
        screen, frame = figure.canvas, panels[-1]
        lying: dict[str, tuple[Axes, Tile]] = {}
        for each, panel in zip(axes[:-1], panels[:-1], strict=True):
            canvas.fill(each, panel)
            lying |= {tile.piece: (each, tile) for tile in panel.tiles}
        placed = {tile.piece: tile for tile in frame.tiles}
        screen.draw()
        pixels = np.asarray(screen.buffer_rgba())  # type: ignore[attr-defined]
        palette = _palette(pixels)
        frames: list[tuple[Image.Image, int]] = []

        def shoot(artists: Iterable[Artist], milliseconds: int) -> None:
            for artist in artists:
                figure.draw_artist(artist)
            image = Image.fromarray(pixels[..., :3])
            frames.append((image.quantize(palette=palette, dither=Image.Dither.NONE), milliseconds))

        shoot([], 3 * REST_MS)
        together = math.ceil(len(order) / MOST_FRAMES) or 1
        flight = min(FLIGHT_FRAMES, MOST_FRAMES // (len(order) or 1))
        for start in range(0, len(order), together):
            landed = []
            for step in order[start : start + together]:
                tile = placed[step.piece]
                source, target = _on_screen(*lying[step.piece]), _on_screen(axes[-1], tile)
                still = pixels.copy()
                for moment in range(1, flight):
                    shoot([_flying(tile, source, target, moment / flight)], FLIGHT_MS)
                    pixels[:] = still
                landed += canvas.add_tile(axes[-1], frame, tile)
            shoot(landed, REST_MS if flight > 1 else FLIGHT_MS)
        shoot(canvas.add_holes(axes[-1], frame), END_MS)
    images, durations = zip(*frames, strict=True)
    buffer = io.BytesIO()
    images[0].save(
        buffer, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0,
        optimize=False,
    )  # fmt: skip
    return buffer.getvalue()


def _palette(pixels: np.ndarray) -> Image.Image:
    """One palette for all frames, with the flat colours exact."""
    flat = bytes.fromhex(
        "".join([*scene.PALETTE, scene.BOARD, scene.ALARM, "ffffff"]).replace("#", "")
    )
    image = Image.fromarray(pixels[..., :3]).quantize(
        256 - len(flat) // 3, Image.Quantize.MAXCOVERAGE
    )
    image.putpalette([*flat, *(image.getpalette() or ())])
    return image


def _on_screen(axes: Axes, tile: Tile) -> np.ndarray:
    """The tile's corners as complex numbers, in pixels."""
    return axes.transData.transform(tile.polygon.exterior.coords[:-1]) @ (1, 1j)


def _flying(tile: Tile, source: np.ndarray, target: np.ndarray, time: float) -> Polygon:
    """The tile on its way, flipping and turning as `time` runs from 0 to 1."""
    time = time * time * (3 - 2 * time)  # ease in and out
    corners = source - source.mean()
    mirrored = -corners.conj() if tile.flipped else corners
    turn = np.vdot(mirrored, target - target.mean()) / np.vdot(mirrored, mirrored)
    corners = (corners + (mirrored - corners) * time) * turn**time
    corners += source.mean() + (target.mean() - source.mean()) * time
    points = np.column_stack([corners.real, corners.imag])
    return Polygon(points, fc=tile.colour, ec=scene.INK, transform=IdentityTransform())
