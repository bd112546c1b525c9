"""Which surface is the background: the table, or a sheet that lies on it."""

import math
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision.picture.background import border, fit_background, with_local_light
from polypuzzle.vision.picture.blobs import Blob, is_ragged, trace
from polypuzzle.vision.picture.colours import alike, is_white
from polypuzzle.vision.picture.foreground import Foreground
from polypuzzle.vision.picture.segment import Cues, Rule
from polypuzzle.vision.rings import Array, is_four_sided, off_border, signed_area

EVEN = 8  # levels within which a plain background stays, as print does not
ON_BORDER = 0.25  # the least share of the picture's edge that its background takes up
STEP = 4  # pixels between samples
SHEET = 0.1  # of the picture, which a sheet of paper covers at least
SOLID = 0.85  # of its hull, which a sheet fills; and of its margin, which is bare
BARE = 0.4  # the least share of a sheet that nothing lies on
INSET = 0.05  # of the way to its middle, where its margin is sampled


class Backdrop:
    """The surface that is commonest `among` some pixels of the preview, and what lies on it."""

    def __init__(self, preview: Array, among: Array) -> None:
        background = with_local_light(fit_background(preview, among, EVEN), preview)
        self.preview = preview
        self.rule = Rule(Cues.foreground, False, 127, background)
        self.foreground = Foreground(preview, Cues(preview, background).background)

    def is_bare(self, blob: Blob) -> bool:
        """Whether a blob that some rule has found is mostly this surface, and so no material."""
        return cv2.mean(self.foreground.rough[blob.window], blob.mask)[0] < 0.5

    @cached_property
    def things(self) -> list[Blob]:
        return trace(self.foreground.rough)


def table(preview: Array) -> Backdrop:
    """The commonest surface, unless that is the face of something cropped close."""
    edge = border(preview)[::STEP]
    step = math.ceil(math.sqrt(preview[..., 0].size / len(edge)))
    found = Backdrop(preview, np.vstack([edge, preview[::step, ::step].reshape(-1, 3)]))
    is_face = border(found.foreground.rough).mean() > 1 - ON_BORDER
    return Backdrop(preview, edge) if is_face else found


def sheet_on(under: Backdrop) -> Backdrop | None:
    """The largest thing, if it is a four-sided sheet, mostly bare, with more than writing on it."""
    preview, sheet = under.preview, max(under.things, key=lambda blob: blob.area, default=None)
    if sheet is None or sheet.area < SHEET * preview[..., 0].size:
        return None
    hull = cv2.convexHull(sheet.outline)[:, 0]
    x, y = (sheet.outline + INSET * (hull.mean(axis=0) - sheet.outline)).astype(int)[::STEP].T
    margin, face = preview[y, x], preview[sheet.window][sheet.mask > 0][:: STEP**2]
    colour = np.median(margin, axis=0)
    around, within = (alike(pixels.astype(float), colour).mean() for pixels in (margin, face))
    runs_off = len(off_border(sheet.outline, preview.shape)) < SOLID * len(sheet.outline)
    # Things of the table's own colour are holes in it; unlike a frame's, they are small.
    holes = [-signed_area(hole) / signed_area(sheet.outline) for hole in sheet.holes]
    is_solid = sheet.solidity > SOLID or (is_white(colour) and max(holes, default=1) < BARE)
    if around < SOLID or within < BARE or not (is_solid and (runs_off or is_four_sided(hull))):
        return None
    found = Backdrop(preview, margin)
    loose = [thing for thing in found.things if not thing.at_border]
    laid = [thing.area for thing in loose if thing.is_stout and not is_ragged(thing.outline)]
    holds_pieces = sum(laid) > sum(thing.area for thing in loose) / 2
    is_paper, holds_frame = is_white(colour) and not sheet.holes, any(t.holes for t in loose)
    return found if holds_pieces and (len(laid) > 1 or is_paper or holds_frame) else None
