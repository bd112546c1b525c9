"""A picture printed over a finished puzzle, and the part of it that each piece bears."""

import io
import math
from collections.abc import Callable, Sequence

import numpy as np
import shapely

from polypuzzle.model import Point, Result

CARDS = ((40, 150, 70), (190, 50, 160), (40, 70, 190), (30, 160, 170), (210, 190, 40))
SAMPLES = 100  # of the print, each way, against which a card is chosen
BLACK_LEVEL = 20.0  # added before tints are taken, as those of dark colours are all noise
RARE = 0.5  # percent of the print, which may be near the card's colour
INCH = 25.4  # mm
MARK_WIDTH = 0.5  # points: fine, but any printer draws it

Face = Callable[[int, int, int, int], np.ndarray]  # (left, top, width, height) of a scan to its RGB


class Print:
    """RGB `pixels`, centred on the frame of `answer` and just large enough to cover it.

    `card` is the colour of a backing on which all of the print stands out.
    """

    def __init__(self, pixels: np.ndarray, answer: Result) -> None:
        self._pixels, self._shapes = pixels, answer.puzzle.shapes
        self._placements = {placement.piece: placement for placement in answer.placements}
        bounds = shapely.total_bounds([opening.polygon for opening in answer.puzzle.frame])
        low, high = np.reshape(bounds, (2, 2))
        size = np.array(pixels.shape[1::-1])
        self._zoom = min(size / (high - low))  # its pixels to a millimetre
        self.card = _unlike(pixels)
        self._origin = size / 2 - self._zoom * (low + high) / 2

    def face(self, name: str, lying: shapely.Polygon, scale: float) -> Face | None:
        """The print on a piece that lies unturned in a scan of `scale` pixels a millimetre."""
        import cv2

        placement = self._placements[name]
        if placement.flipped:
            return None
        shift = np.divide(lying.bounds[:2], scale) - self._shapes[name].polygon.bounds[:2]

        def colours(left: int, top: int, width: int, height: int) -> np.ndarray:
            corners = np.array([(0, 0), (width, 0), (0, height)], np.float32)
            in_frame = placement.move(((corners + (left, top) + 0.5) / scale - shift).tolist())
            source = self._origin + self._zoom * np.array(in_frame) - 0.5
            return cv2.warpAffine(
                self._pixels,
                cv2.getAffineTransform(corners, source.astype(np.float32)),
                (width, height),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )

        return colours


def print_sheet(
    pixels: np.ndarray,
    page: Point,
    corners: np.ndarray,
    bleed: float,
    marks: Sequence[np.ndarray],
) -> bytes:
    """A PDF at true size, with lengths in mm. The picture is centred on the box with two `corners`
    and covers it, as in `Print`. Where it has none to spare for the `bleed`, it is mirrored."""
    from matplotlib.figure import Figure

    size, (low, high) = np.array(pixels.shape[1::-1]), corners
    zoom = min(size / (high - low))
    rim = math.ceil(bleed * zoom) + 1
    origin = size / 2 + rim - zoom * (low + high) / 2  # of the page, in pixels with the rim
    first = np.floor(origin + zoom * (low - bleed)).astype(int)
    last = np.ceil(origin + zoom * (high + bleed)).astype(int)
    shown = np.pad(pixels, ((rim, rim), (rim, rim), (0, 0)), "symmetric")
    shown = shown[first[1] : last[1], first[0] : last[0]]
    (left, top), (right, bottom) = ((corner - origin) / zoom for corner in (first, last))
    figure = Figure(figsize=(page[0] / INCH, page[1] / INCH))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(shown, extent=(left, right, bottom, top), interpolation="none", aspect="auto")
    for line in marks:
        axes.plot(*line.T, color="black", linewidth=MARK_WIDTH, solid_capstyle="butt", snap=False)
    axes.set(xlim=(0, page[0]), ylim=(page[1], 0))
    axes.set_axis_off()
    figure.savefig(saved := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    return saved.getvalue()


def _unlike(pixels: np.ndarray) -> tuple[int, int, int]:
    """The card whose tint is farthest from nearly all of the print."""
    down, across = np.array(pixels.shape[:2]) // SAMPLES + 1
    lifted = (np.add(c, BLACK_LEVEL) for c in (pixels[::down, ::across].reshape(-1, 1, 3), CARDS))
    tints, cards = (colours / colours.sum(axis=-1, keepdims=True) for colours in lifted)
    return CARDS[np.percentile(abs(tints - cards).max(axis=2), RARE, axis=0).argmax()]
