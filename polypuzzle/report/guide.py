"""The assembly guide: one HTML page that needs no other file."""

import base64
import io

import jinja2
import numpy as np
import shapely
from PIL import Image

from polypuzzle.model import Result
from polypuzzle.report import scene, words
from polypuzzle.report.scene import Panel, Tile
from polypuzzle.report.steps import Step, steps

VIEW = 1000  # the longer side of a panel, in SVG units: browsers draw extreme scales badly
LABEL = (0.2, 42)  # the smallest label as a share of its tile's size, and the largest in SVG units
MOST_NEIGHBOURS = 3


def render(result: Result) -> bytes:
    order = steps(result)
    colour = scene.colours(result, order)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("polypuzzle.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"plain": words.plain, "turn": _turn, "against": _against, "jpeg": _jpeg}
    page = pages.get_template("guide.html").render(
        result=result,
        words=words,
        scene=scene,
        steps=order,
        numbers={step.piece: number for number, step in enumerate(order)},
        sources=[View(panel) for panel in scene.sources(result, colour)],
        frame=View(scene.solution(result, colour)),
    )
    return page.encode()


class View:
    """A panel in SVG units."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.scale = VIEW / max(panel.size)
        self.size = np.round(np.multiply(panel.size, self.scale), 2)

    def point(self, points: object) -> np.ndarray:
        return np.round((np.asarray(points) - self.panel.bounds[:2]) * self.scale, 2)

    def path(self, polygon: shapely.Polygon) -> str:
        rings = (self.point(ring.coords[:-1]) for ring in shapely.get_rings(polygon))
        return "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in ring) + "Z" for ring in rings)

    def font(self, tile: Tile) -> float:
        least = LABEL[0] * tile.polygon.area**0.5 * min(1, 4 / len(tile.label or " "))
        return round(min(max(tile.spot[1], least) * self.scale, LABEL[1]), 1)


def _turn(step: Step) -> str:
    degrees = round(step.turn) % 360
    way = f"{degrees}° clockwise" if degrees <= 180 else f"{360 - degrees}° anticlockwise"
    if step.flipped:
        return "Flip it left to right" + (f", then turn it {way}." if degrees else ".")
    return f"Turn it {way}." if degrees else "Keep it as it lies."


def _against(step: Step) -> str:
    names = ["the frame"] * step.on_frame
    names += [f"piece {words.plain(name)}" for name in step.against[:MOST_NEIGHBOURS]]
    if not names:
        return "Put it where it is shown."
    return f"Put it against {' and '.join(filter(None, [', '.join(names[:-1]), names[-1]]))}."


def _jpeg(pixels: np.ndarray) -> str:
    """A data address of the pixels alone, without the camera's record of time and place."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
