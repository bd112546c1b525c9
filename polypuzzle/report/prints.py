"""The print on the pieces: whether there is any, and the picture that it makes in the answer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely

from polypuzzle.model import Camera, Placement, Point, Reference, Result, Ring, Shape, transformed

Bounds = tuple[float, float, float, float]  # left, top, right, bottom

# Signs of a print: a share of the faces, and how far it is from their usual colour in a channel of
# 0 to 255. Grain and ribs show none, as they are fine, mild, and lighter or darker only.
IN_AREAS = (0.1, 30)  # on average over a part of a piece, as in a picture
AT_POINTS = (0.005, 100)  # as in writing
IN_HUE = (0.1, 30)  # as in a pattern
SAMPLED_PIECES, SAMPLES = 100, 36  # the pieces looked at, and the samples along a side of each
SIDE_WALL = 0.08  # of a piece's size: the rim in which a photo may show its side or a shadow
FRINGE = 2.0  # pixels of a scan, inside an outline, that the background may have tinged
HALF_PIXEL = 0.48  # nearly: a mask has every pixel that its outline touches
LONGEST_SIDE = 16_000  # pixels: the most that browsers draw
ONE_PLANE = 0.02  # of the pieces' spread: a homography that misses by less lacks only the lens
SEAMS_ACROSS = 40  # a gap that fits into a piece fewer times than this is not painted over
GROUND_SIDE, FAINT = 1200, 0.3  # the pixels along the copy of a finished picture, and its strength
WHITE = 255, 255, 255


@dataclass(frozen=True)
class Raster:
    """RGB pixels, and the rectangle that they cover."""

    pixels: np.ndarray
    bounds: Bounds

    @property
    def to_pixels(self) -> np.ndarray:
        """The 3 × 3 map to OpenCV's coordinates, in which the first pixel's centre is 0, 0."""
        left, top, right, bottom = self.bounds
        across, down = self.pixels.shape[1] / (right - left), self.pixels.shape[0] / (bottom - top)
        return np.array(
            [[across, 0, -left * across - 0.5], [0, down, -top * down - 0.5], [0, 0, 1]]
        )

    def resized(self, width: float, height: float) -> np.ndarray:
        size = max(1, round(width)), max(1, round(height))
        method = cv2.INTER_AREA if width < self.pixels.shape[1] else cv2.INTER_CUBIC
        return cv2.resize(self.pixels, size, interpolation=method)

    def window(self, bounds: Sequence[float]) -> tuple["Raster", tuple[slice, slice]]:
        """A view of the whole pixels that `bounds` reaches, and their rows and columns."""
        corners = transformed(self.to_pixels, np.reshape(bounds, (2, 2))) + 0.5
        size = np.array(self.pixels.shape[1::-1])
        low = np.clip(np.floor(corners[0]), 0, size - 1).astype(int)
        high = np.clip(np.ceil(corners[1]), low + 1, size).astype(int)
        where = np.s_[low[1] : high[1], low[0] : high[0]]
        covered = transformed(np.linalg.inv(self.to_pixels), np.array([low, high]) - 0.5)
        return Raster(self.pixels[where], tuple(covered.ravel().tolist())), where


@dataclass(frozen=True)
class SeenFace:
    """The side of a piece that `scan` shows. `view` maps the piece's coordinates to its pixels."""

    shape: Shape
    scan: Raster
    view: np.ndarray
    fringe: float = FRINGE
    gain: tuple[float, ...] = (1.0, 1.0, 1.0)  # on each colour, to even out the light


def pixel_budget(pieces: int) -> float:
    """The pixels for the faces of all pieces: 250 a side for each of 50, and 95 for 1,000."""
    return 9e5 * pieces ** (1 / 3)


def faces(
    scan: Raster, seen: Mapping[str, Ring], shapes: Mapping[str, Shape], camera: Camera | None
) -> dict[str, SeenFace]:
    """The faces of the pieces whose outlines are `seen` in one picture, corner for corner."""
    # A warp is a homography. Across one piece, the lens is as good as an affine map.
    camera = replace(camera or _fitted_camera(seen, shapes), distortion=0)
    found, every = {}, [*map(shapely.Polygon, seen.values())]
    are_tiles = (
        len(every) > 1
        and shapely.area(every).sum() >= shapely.box(*shapely.total_bounds(every)).area
    )
    for name, ring in seen.items():
        to_piece = camera.onto(ring, shapes[name].outline).matrix
        view = scan.to_pixels @ np.linalg.pinv(to_piece)
        found[name] = SeenFace(shapes[name], scan, view, 0.0 if are_tiles else FRINGE)
    return found


def _fitted_camera(seen: Mapping[str, Ring], shapes: Mapping[str, Shape]) -> Camera:
    """For a picture that has none: the perspective of its pieces, if they share one plane."""
    pixels, flat = np.vstack([*seen.values()]), np.vstack([shapes[name].outline for name in seen])
    matrix = cv2.findHomography(pixels, flat)[0] if len(flat) >= 4 else None
    plain, slack = Camera((1, 1)), ONE_PLANE * np.ptp(flat, axis=0).max()
    if matrix is not None and abs(transformed(matrix, pixels) - flat).max() < slack:
        return plain.then(matrix)
    return plain


def are_printed(seen: Sequence[SeenFace]) -> bool:
    """Whether the faces carry a print, and are not all of one plain material."""
    chosen = seen[:: math.ceil(len(seen) / SAMPLED_PIECES) or 1]
    parts = max(3, SAMPLED_PIECES // (len(chosen) or 1))
    areas = [part for face in chosen for part in np.array_split(_samples(face), parts) if len(part)]
    if not areas:
        return False
    colours = np.vstack(areas)
    usual = np.median(colours, axis=0) + 1  # never quite black
    signs = [
        (IN_AREAS, np.array([area.mean(axis=0) for area in areas]) - usual),
        (AT_POINTS, colours - usual),
        (IN_HUE, colours - np.outer(colours @ usual / (usual @ usual), usual)),
    ]
    return any((np.abs(off).max(axis=1) > far).mean() > share for (share, far), off in signs)


def _samples(face: SeenFace) -> np.ndarray:
    """Colours from all over a face, row by row, and uneven so as not to fall in step with ribs."""
    polygon = face.shape.polygon
    inner = polygon.buffer(-SIDE_WALL * math.sqrt(polygon.area), 1)
    low, high = np.reshape(polygon.bounds, (2, 2))
    grid = np.stack(np.meshgrid(*np.linspace(low, high, SAMPLES).T), axis=2).reshape(-1, 2)
    grid += np.random.default_rng(0).random(grid.shape) * (high - low) / SAMPLES
    spots = transformed(face.view, grid[shapely.contains_xy(inner, grid)]).round()
    x, y = np.clip(spots, 0, np.subtract(face.scan.pixels.shape[1::-1], 1)).astype(int).T
    return face.scan.pixels[y, x]


def faint(pixels: np.ndarray, reference: Reference, bounds: Bounds) -> Raster:
    """The finished picture, flat and pale, on white. `pixels` are its file's, at any size."""
    size = np.subtract(bounds[2:], bounds[:2])
    width, height = np.ceil(size * GROUND_SIDE / size.max()).astype(int)
    x, y = np.meshgrid(np.linspace(*bounds[::2], width), np.linspace(*bounds[1::2], height))
    spots = reference.camera.pixels(np.column_stack([x.ravel(), y.ravel()]))
    spots = (spots * pixels.shape[1] / reference.camera.size[0] - 0.5).reshape(height, width, 2)
    left, top, right, bottom = reference.bounds
    spots[(x < left) | (x > right) | (y < top) | (y > bottom)] = -2
    flat = cv2.remap(
        pixels, *spots.astype(np.float32).transpose(2, 0, 1), cv2.INTER_LINEAR, None, 0, WHITE
    )  # type: ignore[call-overload]
    return Raster(cv2.convertScaleAbs(flat, None, FAINT, 255 * (1 - FAINT)), bounds)


def mosaic(
    result: Result, seen: Mapping[str, SeenFace], bounds: Bounds, ground: Raster | None = None
) -> Raster:
    """The faces in their places, on white or a `ground`. Each is spread to close the seams."""
    placed = [placement for placement in result.placements if placement.piece in seen]
    areas = [seen[placement.piece].shape.polygon.area for placement in placed]
    size: Point = bounds[2] - bounds[0], bounds[3] - bounds[1]
    scale = math.sqrt(pixel_budget(len(placed)) / max(sum(areas), math.prod(size) / 2))
    canvas = Canvas(result, bounds, min(scale, LONGEST_SIDE / max(size)))
    if ground:
        canvas.whole.pixels[:] = ground.resized(*canvas.whole.pixels.shape[1::-1])
    for placement in placed:
        canvas.paint(seen[placement.piece], placement)
    return canvas.whole


class Canvas:
    """White pixels to put a result's faces on. `claims` has how near the face of each one is."""

    def __init__(self, result: Result, bounds: Bounds, scale: float) -> None:
        width, height = (max(1, round((bounds[k + 2] - bounds[k]) * scale)) for k in (0, 1))
        self.whole = Raster(np.full((height, width, 3), 255, np.uint8), bounds)
        self.claims = np.zeros((height, width), np.uint8)
        size = math.sqrt(np.median([each.polygon.area for each in result.puzzle.shapes.values()]))
        seam = min(result.kerf + result.tolerance / 2, size / SEAMS_ACROSS)
        self.spread = seam * scale / 2 + 1

    def paint(self, face: SeenFace, pose: Placement) -> None:
        """Put a face in, wherever it is nearer than the one that is there."""
        origin, *axes = np.array(pose.move(((0, 0), (1, 0), (0, 1))))
        move = np.vstack([np.column_stack([*(axes - origin), origin]), (0, 0, 1)])
        rings = [transformed(move, np.array(ring)) for ring in face.shape.rings]
        margin = (self.spread + 2) / self.whole.to_pixels[0, 0]
        box = [*rings[0].min(axis=0) - margin, *rings[0].max(axis=0) + margin]
        patch, where = self.whole.window(box)
        to_scan = face.view @ np.linalg.inv(patch.to_pixels @ move)
        size = patch.pixels.shape[1::-1]
        pixels = cv2.warpPerspective(
            face.scan.pixels, to_scan, size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE,
        )  # fmt: skip
        outline, *holes = rings = [transformed(patch.to_pixels, ring) for ring in rings]
        enlarged = np.ptp(outline, axis=0).sum() / np.ptp(transformed(to_scan, outline), 0).sum()
        shape = shapely.Polygon(outline, holes)
        core = shape.buffer(-min(face.fringe * enlarged, shape.area / shape.length) - HALF_PIXEL, 1)
        cores = [np.array(ring.coords) for ring in shapely.get_rings(shapely.get_parts(core))]
        if not cores or not (clean := mask(cores, size) > 0).any():
            return
        # The fringe and the seam take the colour of the nearest clean pixel.
        distance, nearest = cv2.distanceTransformWithLabels(
            (~clean).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        claim = (255 - np.minimum(distance, 254)).astype(np.uint8)
        is_near = cv2.distanceTransform(1 - mask(rings, size), cv2.DIST_L2, 3) <= self.spread
        won = (claim > self.claims[where]) & is_near
        patch.pixels[won] = (pixels[clean][nearest[won] - 1] * face.gain).clip(0, 255)
        self.claims[where][won] = claim[won]


def mask(rings: Sequence[np.ndarray], size: Sequence[int]) -> np.ndarray:
    """Ones inside the rings and zeros outside, `size` across and down."""
    sixteenths = [np.round(ring * 16).astype(np.int32) for ring in rings]
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), sixteenths, (1,), shift=4)
