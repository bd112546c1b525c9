"""A glance at every spot and turn of the picture, for those that look like a disc of a face."""

import cv2
import numpy as np

from polypuzzle.vision.reference.faces import DISC, Face
from polypuzzle.vision.reference.sheets import Sheet

_SQUARE = (np.arange(-4, 5) + 1j * np.arange(-4, 5)[:, None]).ravel()
_WITHIN = _SQUARE[abs(_SQUARE) <= DISC]
# The samples of a disc: all for the lightness, and for the hue, which is smoother, a quarter.
HUES = np.flatnonzero((_WITHIN.real % 2 == 0) & (_WITHIN.imag % 2 == 0))
GRAIN = 1.5  # levels: a fainter pattern is mostly noise
CONTRAST = 0.25  # the weight of the log of a contrast, beside a pattern of unit length
BAND = 8  # rows that are described at a time, within the processor's cache
SPOTS = 8192  # and spots that are compared, likewise
SEEN = 0.8  # of a sample, at least, for a disc to lie there


class Glances:
    """Every disc of the picture on one rung, described so that like ones are near each other.

    Their mean colours count as much as their patterns if they are `tone` levels apart.
    """

    def __init__(self, picture: Sheet, rung: int, tone: float) -> None:
        self.sheet = sheet = picture.on_rung(rung)
        self.tone = tone
        height, width = sheet.samples.shape[:2]
        planes = np.pad(sheet.samples.transpose(2, 0, 1), ((0, 0), (4, 4), (4, 4)), "edge")
        starts = (_WITHIN + 4 + 4j).view(float).astype(int).reshape(-1, 2)
        bands = []
        for top in range(0, height, BAND):
            band = planes[:3, top : min(top + BAND, height) + 8]
            discs = np.stack([band[:, y : y - 8 or None, x : x + width] for x, y in starts], axis=1)
            bands.append(self._described(discs.reshape(3, len(starts), -1)))
        described = np.hstack(bands)
        lengths = (described**2).sum(axis=0) + 1e3 * (sheet.samples[..., 3].ravel() < SEEN)
        self.known = np.vstack([described, -lengths / 2], dtype=np.float32)

    def _described(self, discs: np.ndarray) -> np.ndarray:
        means = discs.mean(axis=1, keepdims=True)
        hues = 2 * (discs[1:, HUES] - means[1:])
        patterns = np.vstack([discs[0] - means[0], *hues])
        lengths = np.sqrt((patterns**2).sum(axis=0) + GRAIN**2 * len(_WITHIN))
        return np.vstack([patterns / lengths, CONTRAST * np.log(lengths), means[:, 0] / self.tone])

    def likeliest(
        self, face: Face, tint: np.ndarray, turns: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The spots for the centre of the face's disc, each better than those around it, and the
        best of some `turns` at each. `tint` takes its colours to the picture's."""
        own = face.sheet.on_rung(face.rung)
        discs = own.at(face.centre + own.pitch * _WITHIN[:, None] / turns)[..., :3]
        asked = self._described((discs @ tint[:3] + tint[3]).transpose(2, 0, 1))
        asked = np.vstack([asked, np.ones(len(turns))], dtype=np.float32).T
        starts = range(0, self.known.shape[1], SPOTS)
        best = np.concatenate([(asked @ self.known[:, k : k + SPOTS]).max(axis=0) for k in starts])
        best = best.reshape(self.sheet.samples.shape[:2])
        peaks = np.flatnonzero(best == cv2.dilate(best, np.ones((3, 3), np.uint8)))
        peaks = peaks[np.argsort(-best.ravel()[peaks])[:count]]
        spots = self.sheet.points(*np.divmod(peaks, self.sheet.samples.shape[1]))
        return spots, turns[(asked @ self.known[:, peaks]).argmax(axis=0)]
