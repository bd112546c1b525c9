"""The printable marker sheet, which gives a photo its perspective and its millimetres."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from polypuzzle.files import write_whole
from polypuzzle.model import InputError, transformed
from polypuzzle.vision.rings import Array, norm

# Printed sheets last, so these sizes, and their order, which gives the markers' ids, never change.
PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4), "a3": (297.0, 420.0)}  # mm
MARKER = 18.0  # mm
MARGIN = 10.0  # mm, which any printer can leave
PLACES = ((0, 0), (0.5, 0), (1, 0), (1, 0.5), (1, 1), (0.5, 1), (0, 1), (0, 0.5))
PRINT_DPI = 254  # ten pixels a millimetre, so that a marker's cells are whole pixels
FEWEST = 3  # markers that must be in sight
MISFIT = 1.5  # mm by which a marker's corner may miss its place
WINDOW = 23  # pixels, for thresholding: the largest of OpenCV's three, to make one pass do
HALO = 0.15  # of a marker's size, by which it is taken larger, for its blur


@dataclass(frozen=True, eq=False)
class Markers:
    """The corners of the markers in a picture, four each: in its pixels, and on the sheet in mm."""

    seen: Array
    printed: Array
    paper: str


def marker_sheet(path: str | os.PathLike[str], paper: str = "a4") -> None:
    """Write a sheet to print at actual size, as PDF or PNG. `paper` is a key of `PAPERS`."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("pdf", "png"):
        raise InputError(f"{path}: a marker sheet is written as .pdf or .png. Change the name.")
    if paper.lower() not in PAPERS:
        raise InputError(f"unknown paper size {paper!r}. Choose from {', '.join(PAPERS)}.")
    stream = io.BytesIO()
    page = Image.fromarray(draw_sheet(paper.lower())).convert("1")
    page.save(stream, kind, dpi=(PRINT_DPI, PRINT_DPI))
    write_whole(path, stream.getvalue())


def draw_sheet(paper: str) -> Array:
    """The sheet in grey levels, at `PRINT_DPI`."""
    scale = PRINT_DPI / 25.4
    width, height = (round(side * scale) for side in PAPERS[paper])
    page, side = np.full((height, width), 255, np.uint8), round(MARKER * scale)
    for place in range(len(PLACES)):
        number = list(PAPERS).index(paper) * len(PLACES) + place
        x, y = (_square(paper, place)[0] * scale).round().astype(int)
        page[y : y + side, x : x + side] = cv2.aruco.generateImageMarker(_codes(), number, side)
    return page


def find_markers(pixels: Array) -> Markers | None:
    """The markers of one sheet, if enough of them are in sight and lie as they were printed."""
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = WINDOW
    squares, numbers, _ = cv2.aruco.ArucoDetector(_codes(), settings).detectMarkers(pixels)
    if len(squares) < FEWEST:
        return None
    sheets, places = np.divmod(np.ravel(numbers), len(PLACES))
    for sheet, paper in enumerate(PAPERS):
        if len(set(places[sheets == sheet])) >= FEWEST:
            seen = np.array(squares, float)[sheets == sheet].reshape(-1, 2)
            printed = np.vstack([_square(paper, place) for place in places[sheets == sheet]])
            matrix = cv2.findHomography(seen, printed)[0]
            if matrix is not None and norm(transformed(matrix, seen) - printed).max() < MISFIT:
                return Markers(seen, printed, paper)
    return None


def marker_places(markers: Markers) -> list[Array]:
    """Where in the picture every marker of the sheet is, seen or not, with a margin."""
    matrix = cv2.findHomography(markers.printed, markers.seen)[0]
    squares = [_square(markers.paper, place) for place in range(len(PLACES))]
    return [transformed(matrix, s + HALO * (s - s.mean(axis=0))) for s in squares]


def _codes() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def _square(paper: str, place: int) -> Array:
    """A marker's corners in mm, clockwise from the top left, on whole millimetres."""
    room = np.array(PAPERS[paper]) - 2 * MARGIN - MARKER
    corner = np.floor(MARGIN + room * PLACES[place])
    return corner + MARKER * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
