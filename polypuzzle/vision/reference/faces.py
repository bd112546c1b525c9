"""The face of a piece, ready to be looked for in the finished picture."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from polypuzzle.geometry import usual_size
from polypuzzle.images import read_page
from polypuzzle.model import Puzzle
from polypuzzle.vision.reference.sheets import Sheet, flattened, rung_of

DETAIL = 64  # samples across a usual piece: no box shows more
BEVEL = 0.045  # of a piece's size: the rim, which has a gleam, a shadow or a side
DISC = 3.6  # the radius in samples of the patch by which a face is first looked for,
WIDEST_DISC = 0.5  # and the most in piece sizes, since no camera is true across a large part
NEARLY_WIDEST = 0.85  # of the widest disc that fits: the busiest of such is taken
SMALLER = 0.5  # of that disc: a smaller one may reach print that lies only at the rim
IN_DISC = 1.4  # radii along the side of a square within a disc
FAINT = 2.0  # levels of contrast that noise alone gives


@dataclass(eq=False)
class Face:
    """`picture` is the number of the one that shows it. `size` is that of one piece of it.

    It is first looked for by a disc, whose colours have this `contrast`, in levels.
    """

    name: str
    picture: int
    polygon: shapely.Polygon
    sheet: Sheet
    size: float
    centre: complex
    radius: float
    contrast: float

    @cached_property
    def rung(self) -> int:
        """That on which its disc is looked for."""
        return rung_of(max(self.radius / DISC, self.sheet.pitch))

    @cached_property
    def heading(self) -> complex:
        """The mean of its edges, each at four times its angle: which way is square to it."""
        runs = np.diff(shapely.get_coordinates(self.polygon.exterior) @ (1, 1j))
        return complex((abs(runs) * np.exp(4j * np.angle(runs))).sum() / abs(runs).sum())


def read_photos(puzzle: Puzzle) -> dict[int, np.ndarray]:
    """The pixels of each picture that shows pieces, by its number, and no more than are needed."""
    photos, usual = {}, usual_size(puzzle)
    for number, picture in enumerate(puzzle.pictures):
        if names := [*picture.pieces.keys() & puzzle.shapes.keys()]:
            seen = shapely.Polygon(picture.pieces[min(names)]).area
            flat = shapely.Polygon(puzzle.shapes[min(names)].outline).area
            side = math.ceil(max(picture.size) * DETAIL / usual * math.sqrt(flat / seen))
            photos[number] = read_page(picture.path, picture.page, max(side, DETAIL)).pixels
    return photos


def face_of(
    puzzle: Puzzle, number: int, pixels: np.ndarray, name: str, usual: float, least: float
) -> Face:
    """That of a piece in the picture of this number, among pieces of a `usual` size.

    A disc whose radius is under `least` takes long to look for, and is used only if none fits.
    """
    shape, camera = puzzle.shapes[name], puzzle.camera_of(name)
    size = min(math.sqrt(shape.polygon.area), 2 * usual)
    top = shape.polygon.buffer(-BEVEL * min(size, usual), 2)
    top = shape.polygon if top.is_empty else top
    sheet = flattened(pixels, camera, top, min(size, usual) / DETAIL, size / 8)
    return Face(name, number, shape.polygon, sheet, size, *_disc(sheet, least, WIDEST_DISC * size))


def _disc(sheet: Sheet, least: float, most: float) -> tuple[complex, float, float]:
    """The centre, radius and contrast of the disc that tells most."""
    colours, is_seen = sheet.samples[..., :3], (sheet.samples[..., 3] > 0).view(np.uint8)
    depths = cv2.distanceTransform(is_seen, cv2.DIST_L2, 5) * sheet.pitch
    discs, widest = [], min(float(depths.max()), most)
    for radius in (widest, min(widest, max(least, SMALLER * widest))):
        box = (int(IN_DISC * radius / sheet.pitch) | 1,) * 2
        variances = (cv2.blur(colours**2, box) - cv2.blur(colours, box) ** 2).sum(axis=2)
        busy = np.where(depths >= NEARLY_WIDEST * radius, variances, -1e9)
        centre = complex(sheet.points(*np.divmod(busy.argmax(), busy.shape[1])))
        discs.append((centre, float(radius), math.sqrt(max(0, busy.max()))))
    return max(discs, key=lambda disc: (disc[2] + FAINT) * disc[1] ** 1.5)
