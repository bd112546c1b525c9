"""A sheet of paper under the pieces, whose corners show the perspective."""

import cv2
import numpy as np

from polypuzzle.vision.colours import is_white
from polypuzzle.vision.contours.polygons import Outline
from polypuzzle.vision.contours.ruler import measure
from polypuzzle.vision.rings import Array, contains, is_four_sided, off_border, signed_area
from polypuzzle.vision.segment.regions import boundaries

SMALLEST = 0.1  # of the picture
LEVELS = 0, 0.3  # of the way from Otsu's threshold to white; the second is for a pale table


def find_paper(preview: Array, centres: list[Array]) -> Outline | None:
    """The outline of a white, four-sided sheet under most of the pieces, which have `centres`."""
    whiteness = cv2.GaussianBlur(preview.min(axis=2), (3, 3), 0)
    level = cv2.threshold(whiteness, 0, 1, cv2.THRESH_OTSU)[0]
    for share in LEVELS:
        mask = (whiteness > level + share * (whiteness.max() - level)).astype(np.uint8)
        if len(rings := boundaries(mask)) < 2 or signed_area(rings[0]) < SMALLEST * mask.size:
            continue
        hull = cv2.convexHull(outline := rings[0])[:, 0]
        is_whole = len(off_border(outline, mask.shape)) == len(outline)
        is_under = np.mean([contains(hull, centre) for centre in centres]) > 0.5
        colour = np.array(cv2.mean(preview, mask)[:3])
        if is_whole and is_under and is_four_sided(hull) and is_white(colour):
            return measure(preview, whiteness, outline)
    return None
