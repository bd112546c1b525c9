"""Whether things bear print, which a rule of colour follows in place of their outlines."""

from dataclasses import dataclass

import cv2
import numpy as np

from polypuzzle.vision.picture.backdrop import Backdrop
from polypuzzle.vision.picture.blobs import Blob, is_ragged, trace
from polypuzzle.vision.picture.colours import same_material
from polypuzzle.vision.picture.foreground import RIM
from polypuzzle.vision.picture.segment import Rule, edge_contrast, piece_width
from polypuzzle.vision.picture.touching import part
from polypuzzle.vision.rings import Array, contains, disc, off_border

WIDEST_SIDE = 15  # pixels of the preview, for a piece's side with its shadow
SMALLEST_FACE = 50  # square pixels; a smaller face shows no print
SIDES = 0.3  # of the way to a thing's middle: the margin in which a side may still show
MOTTLED = 0.12  # the share of a face that print takes up at least; a pencilled number takes less
INKED = 28  # levels across 3 pixels: an edge of print, which grain does not reach
MOTTLED_ALONE = 0.4  # the same for a lone printed piece among plain ones
UNSEEN = 0.03  # a rule that takes less of a face than this is blind to it
MOST = 0.3  # the share of printed things from which all are read as print
MAIN = 0.7  # of all that covers the background; less, at the picture's edge, is clutter
SHARP = 0.88  # the share of a thing's outline that is a sharp edge, unlike that of glare or a stain
DIM = 0.8  # of a face's brightness; anything darker beside it may be its side or its shadow
SAMPLES = 2000  # of a face, at most


@dataclass(frozen=True)
class PrintCheck:
    """A rule of colour gets `misread` wrong. With print `everywhere`, none is to be trusted."""

    misread: list[Blob]
    everywhere: bool


def find_print(backdrop: Backdrop, rule: Rule, but_in: Array | None = None) -> PrintCheck:
    """Hold a rule of colour against the things on the backdrop, but for those in one ring."""
    check = _Maps(backdrop, rule)
    things = [t for t in check.things() if but_in is None or not contains(but_in, t.inner_point)]
    printed = [thing for thing in things if check.is_printed(thing)]
    misread = [
        thing
        for thing in things
        if not thing.at_border
        and (check.is_missed(thing) or (thing in printed and check.mottle(thing) > MOTTLED_ALONE))
    ]
    share, whole = (sum(thing.area**0.5 for thing in group) for group in (printed, things))
    return PrintCheck(misread, share > MOST * whole and len(printed) > MOST * len(things))


class _Maps:
    """Maps of the preview, by which a rule of colour is checked."""

    def __init__(self, backdrop: Backdrop, rule: Rule) -> None:
        self.pixels, self.foreground = backdrop.preview, backdrop.foreground
        self.contrast = edge_contrast(self.pixels)
        self.taken = rule.mask(rule.values(self.pixels))
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        dark = grey < DIM * cv2.mean(grey, self.taken)[0]
        table = backdrop.rule.background.mean()
        lighter = self.foreground.coloured & (grey > table)
        left_out: Array = self.foreground.rough & ~self.taken

        # Sides and shadows are narrow strips, dark or grey, beside what is taken. Gaps lie between.
        square = np.ones((WIDEST_SIDE, WIDEST_SIDE), np.uint8)
        dull = cv2.dilate((dark & ~lighter | ~self.foreground.coloured).view(np.uint8), disc(1))
        sides: Array = cv2.morphologyEx(left_out & dull, cv2.MORPH_TOPHAT, square)
        sides &= cv2.dilate(self.taken, square, iterations=2)
        gaps = (
            left_out
            & ~self.foreground.coloured
            & cv2.morphologyEx(self.taken, cv2.MORPH_CLOSE, square, iterations=3)
        )
        self.faces = self.foreground.without(sides | gaps)
        lost = left_out & self.faces & np.where(dark, lighter, self.foreground.strong)
        self.lost = cv2.morphologyEx(lost, cv2.MORPH_OPEN, disc(RIM))
        self.blobs = trace(self.faces)

    def things(self) -> list[Blob]:
        """What is sharply outlined, large enough to judge, and no clutter."""
        covered = sum(blob.area for blob in self.blobs)
        sharp: Array = cv2.max(self.foreground.near_edge, cv2.erode(self.foreground.rough, disc(2)))

        sharp[cv2.dilate(self.contrast, disc(2)) > INKED] = 1

        def is_sharp(blob: Blob) -> bool:
            x, y = off_border(blob.outline, sharp.shape).T
            return bool(sharp[y, x].sum() > SHARP * len(x))

        return [
            blob
            for blob in self.blobs
            if (not blob.at_border or blob.area > MAIN * covered)
            and is_sharp(blob)
            and _face(blob).sum() > SMALLEST_FACE
        ]

    def is_printed(self, thing: Blob) -> bool:
        """Plain pieces of several colours that touch are mottled too, but no part of them is."""
        if is_ragged(thing.outline):  # dark print was taken for its side
            return True
        if self.mottle(thing) <= MOTTLED:
            return False
        parts = part(thing, self.pixels, piece_width(self.blobs)).parts
        return max(map(self.mottle, parts)) > MOTTLED

    def mottle(self, thing: Blob) -> float:
        """The share of a face that has edges, or another colour, or that the rule takes in part."""
        face = _face(thing)
        if not face.any():
            return 0.0
        step = int(face.sum()) // SAMPLES + 1
        maps = self.pixels, self.contrast, self.taken
        colours, contrast, taken = (each[thing.window][face][::step] for each in maps)
        odd = ~same_material(colours.astype(float), np.median(colours, axis=0))
        return float(np.mean(odd | (contrast > INKED) | (taken == 0) & (taken.mean() > UNSEEN)))

    def is_missed(self, thing: Blob) -> bool:
        """Whether the rule is blind to a thing, or to a part of its rim that is no side."""
        if self.taken[thing.window][_face(thing)].mean() < UNSEEN:
            return True
        rim = thing.mask > cv2.erode(thing.mask, disc(RIM), borderValue=0)
        return bool(self.lost[thing.window][rim].any())


def _face(blob: Blob) -> Array:
    """Where in a blob's window it surely shows its top face."""
    depth = cv2.distanceTransform(np.pad(blob.mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return depth > max(RIM, SIDES * depth.max())
