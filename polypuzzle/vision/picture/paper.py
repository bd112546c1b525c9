"""A sheet of paper under the pieces, whose corners show the perspective."""

import cv2
import numpy as np

from polypuzzle.vision.picture.backdrop import SHEET
from polypuzzle.vision.picture.blobs import trace
from polypuzzle.vision.picture.colours import is_white
from polypuzzle.vision.picture.polygons import Outline
from polypuzzle.vision.picture.ruler import measure
from polypuzzle.vision.rings import Array, contains, is_four_sided

LEVELS = 0, 0.3  # of the way from Otsu's threshold to white; the second is for a pale table


def find_paper(preview: Array, centres: list[Array]) -> Outline | None:
    """The outline of a white, four-sided sheet under most of the pieces, which have `centres`."""
    whiteness = cv2.GaussianBlur(preview.min(axis=2), (3, 3), 0)
    level = cv2.threshold(whiteness, 0, 1, cv2.THRESH_OTSU)[0]
    for share in LEVELS:
        mask = (whiteness > level + share * (whiteness.max() - level)).astype(np.uint8)
        for blob in trace(mask):
            if blob.at_border or blob.area < SHEET * mask.size or not blob.holes:
                continue
            hull = cv2.convexHull(blob.outline)[:, 0]
            is_under = np.mean([contains(hull, centre) for centre in centres]) > 0.5
            if is_under and is_four_sided(hull) and is_white(blob.colour(preview)):
                return measure(preview, whiteness, blob.outline)
    return None
