"""Where the picture lies in a photo of its box, once that is flat and level."""

import cv2
import numpy as np

from polypuzzle.vision.reference.sheets import Sheet

STEP = 12.0  # levels between the two sides of an edge
ALONG = 0.8  # the share of the pieces' span along which a side must run: a label may cross it


def bounds_of(picture: Sheet, centres: np.ndarray) -> tuple[float, float, float, float]:
    """The nearest long straight edges on all four sides of some points, or else all there is."""
    spots = (centres - picture.origin) / picture.pitch
    samples = cv2.blur(picture.samples, (3, 3))
    across = _sides(samples.transpose(1, 0, 2), spots.real, spots.imag)
    down = _sides(samples, spots.imag, spots.real)
    if not (across and down):
        rows, columns = np.nonzero(picture.samples[..., 3] > 0.5)
        across, down = (columns.min(), columns.max()), (rows.min(), rows.max())
    low, high = picture.points(np.array(down), np.array(across)).tolist()
    return low.real, low.imag, high.real, high.imag


def _sides(samples: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[int, int] | None:
    strip = samples[:, max(0, int(columns.min())) : max(0, int(columns.max())) + 1, :3]
    is_edge = np.linalg.norm(strip[2:] - strip[:-2], axis=2) > STEP
    lines = 1 + np.flatnonzero(is_edge.sum(axis=1) > ALONG * is_edge.shape[1])
    above, below = lines[lines < rows.min()], lines[lines > rows.max()]
    return (int(above[-1]), int(below[0])) if len(above) and len(below) else None
