"""A GIF in which the pieces travel, in the order of assembly, from the table to the frame."""

import io
import math
from collections.abc import Iterable

import cv2
import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.transforms import IdentityTransform
from PIL import Image

from polypuzzle.model import Result
from polypuzzle.report import canvas, picture, prints, scene
from polypuzzle.report.assembly import assemble
from polypuzzle.report.scene import Tile

DPI = 75
MOST_FRAMES = 240
FLIGHT_FRAMES = 10  # for one piece, where MOST_FRAMES allows
FLIGHT_MS, REST_MS, END_MS = 50, 250, 3000


def render(result: Result) -> bytes:
    assembly = assemble(result)
    order, frame = assembly.steps, assembly.solution
    labels = len(result.puzzle.pieces) <= picture.ROOMY
    with canvas.style():
        figure, sources, solution = picture.lay_out(assembly, dpi=DPI, labels=labels)
        lying: dict[str, tuple[Axes, Tile]] = {}
        for axes, panel in zip(sources, assembly.sources, strict=True):
            canvas.fill(axes, panel, labels, lying=True)
            lying |= {tile.piece: (axes, tile) for tile in panel.tiles}
        placed = {tile.piece: tile for tile in frame.tiles}
        finished = _screen(figure).copy()
        for print_in_place in solution.findobj(canvas.Pixels):
            print_in_place.remove()
        pixels, palette = _screen(figure), _palette(finished)
        frames: list[tuple[Image.Image, int]] = []

        def shoot(artists: Iterable[Artist], milliseconds: int) -> None:
            for artist in artists:
                figure.draw_artist(artist)
            image = Image.fromarray(pixels).convert("RGB")
            frames.append((image.quantize(palette=palette, dither=Image.Dither.NONE), milliseconds))

        shoot([], 3 * REST_MS)
        together = math.ceil(len(order) / MOST_FRAMES) or 1
        flight = min(FLIGHT_FRAMES, MOST_FRAMES // (len(order) or 1))
        down = set[str]()
        for start in range(0, len(order), together):
            tiles = [placed[step.piece] for step in order[start : start + together]]
            for tile in tiles:
                source, target = _on_screen(*lying[tile.piece]), _on_screen(solution, tile)
                for moment in range(1, flight):
                    still, corners = pixels.copy(), _flying(tile, source, target, moment / flight)
                    if tile.printed:
                        _carry(finished, target, pixels, corners)
                    colour = "none" if tile.printed else tile.colour
                    points = np.column_stack([corners.real, corners.imag])
                    outline = Polygon(
                        points, fc=colour, ec=scene.INK, transform=IdentityTransform()
                    )
                    shoot([outline], FLIGHT_MS)
                    pixels[:] = still
                if tile.printed:
                    _carry(finished, target, pixels, target)
            landed = canvas.add_tiles(solution, frame, tiles, labels and not assembly.printed)
            names = {tile.piece for tile in tiles}
            down |= names
            met = [
                s for s in frame.seams if down >= {*s.joint.pieces} and names & {*s.joint.pieces}
            ]
            landed += canvas.add_seams(solution, frame, met)
            shoot(landed, REST_MS if flight > 1 else FLIGHT_MS)
        marks = canvas.add_holes(solution, frame) + canvas.add_seams(solution, frame, frame.seams)
        shoot(marks, END_MS)
    images, durations = zip(*frames, strict=True)
    buffer = io.BytesIO()
    images[0].save(
        buffer, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0,
        optimize=False,
    )  # fmt: skip
    return buffer.getvalue()


def _screen(figure: Figure) -> np.ndarray:
    """The pixels of the figure, newly drawn. Further drawing changes them."""
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]


def _palette(pixels: np.ndarray) -> Image.Image:
    """One palette for all frames, with the flat colours exact."""
    flat = bytes.fromhex(
        "".join([*scene.PALETTE, scene.BOARD, scene.ALARM, scene.UNSURE, "ffffff"]).replace("#", "")
    )
    others = 256 - len(flat) // 3
    image = Image.fromarray(pixels[..., :3]).quantize(others, Image.Quantize.MAXCOVERAGE)
    image.putpalette([*flat, *(image.getpalette() or ())])
    return image


def _on_screen(axes: Axes, tile: Tile) -> np.ndarray:
    """The tile's corners as complex numbers, in pixels."""
    return axes.transData.transform(shapely.get_coordinates(tile.exact.exterior)[:-1]) @ (1, 1j)


def _flying(tile: Tile, source: np.ndarray, target: np.ndarray, time: float) -> np.ndarray:
    """The tile's corners on its way, flipping and turning as `time` runs from 0 to 1."""
    time = time * time * (3 - 2 * time)  # ease in and out
    corners = source - source.mean()
    mirrored = -corners.conj() if tile.flipped else corners
    turn = np.vdot(mirrored, target - target.mean()) / np.vdot(mirrored, mirrored)
    corners = (corners + (mirrored - corners) * time) * turn**time
    return corners + source.mean() + (target.mean() - source.mean()) * time


def _carry(
    finished: np.ndarray, place: np.ndarray, pixels: np.ndarray, corners: np.ndarray
) -> None:
    """Copy the print from a tile's `place` in the finished picture to where its `corners` are."""
    height, width = pixels.shape[:2]
    there, here = (np.column_stack([z.real, height - z.imag]) - 0.5 for z in (place, corners))
    low = np.clip(here.min(axis=0), 0, (width - 1, height - 1)).astype(int)
    high = np.maximum(here.max(axis=0), low).astype(int) + 2
    patch = pixels[low[1] : high[1], low[0] : high[0]]
    back = np.linalg.lstsq(np.column_stack([here - low, np.ones(len(here))]), there)[0].T
    size = patch.shape[1::-1]
    carried = cv2.warpAffine(finished, back, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    np.copyto(patch, carried, where=prints.mask([here - low], size)[..., None] > 0)
