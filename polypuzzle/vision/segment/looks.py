"""Looks at a picture: a few quick ones for the size of its pieces, and then one at that size."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision.colours import same_material
from polypuzzle.vision.rings import (
    Array,
    border,
    contains,
    disc,
    edge_lengths,
    signed_area,
    simplified,
    smoothed,
)
from polypuzzle.vision.segment.jigsaws import FEWEST, evened
from polypuzzle.vision.segment.joining import (
    with_gaps_closed,
    with_print_joined,
    with_waists_joined,
)
from polypuzzle.vision.segment.network import Maps, predict
from polypuzzle.vision.segment.regions import (
    Region,
    labelled,
    large_patches,
    regions_of,
    typical_area,
)

# Lengths are in the pixels that the network sees.
GLANCES = 160, 420, 1000  # across a picture: for a close-up, a few dozen pieces, and hundreds
BEST_SIZES, CHEAP = (54, 76), 400  # of a piece: the larger while the picture is no more across
SMALLEST, LARGEST = 11, 110  # it has hardly seen any others
NEAR_ENOUGH = 1.35  # times too large or too small
MOST_ENLARGED = 2.0  # more shows the network only blur
MOST_PIXELS = 10e6
BESIDE = 10  # from a piece, within which the table's colour is taken
FEW_CORNERS, STRAIGHT = 8, 0.01  # of a plain polygon; of its size, by which its edges stray
LONE = 0.05  # of the picture, which a piece in a close-up covers at least
SHEET, SOLID = 0.15, 0.55  # the least that a mat covers of the picture, and of its own hull
SQUARE = 0.8  # the least that its hull fills of a rectangle, for all its perspective
ALL = 0.95  # of the picture; what reaches round more is the desk
LAID, MAT = 0.2, 0.05  # of a mat's edge: the least that its pieces have; what its desk then counts
PLAIN, MOSTLY = 0.25, 70  # of the way to the table's colour, within which this percentage lies
DARKEST = 80  # levels; the noise in a darker face is no less
ONE_COLOUR, COMMON, MOST_TABLES = 16, 0.1, 3  # levels; the least share that a table has; tried
JUDGED, KNOBBED = 20, 19  # pieces whose corners are counted; a typical jigsaw piece has more
RAGGED = 1.2  # points of an outline, over which the network's own wobble is smoothed
SOCKETED = 0.88  # of its hull, which it fills at most
TRUSTED, LIKELY = 0.6, 0.3  # the sureness of a piece; the same where there is no surer one
CLEAR = 0.8  # the sureness of a whole look that leaves no doubt
SECOND_OPINION = 800  # across a look: a larger one takes too long to be taken twice


@dataclass(frozen=True, eq=False)
class Look:
    """What the network sees in `pixels`, a resized copy of the picture.

    If the pieces lie on a mat, `under` is the look in which that lies on the table.
    """

    pixels: Array
    taken_for_table: Array
    maps: Maps
    labels: Array
    under: "Look | None" = None

    @classmethod
    def at(cls, picture: Array, zoom: float, table: Array) -> "Look":
        pixels = resized(picture, zoom)
        maps = predict(pixels, table)
        return cls(pixels, table, maps, labelled(maps))

    @classmethod
    def through(cls, opaque: Array | None, picture: Array) -> "Look | None":
        """Where a file's background is transparent, that is the answer, and no guess is needed.

        But one plain polygon may be a window in a screenshot, or a diagram of many pieces.
        """
        if opaque is None:
            return None
        pixels = resized(picture, min(1, GLANCES[-1] / math.sqrt(picture[..., 0].size)))
        face = cv2.resize(opaque, pixels.shape[1::-1], interpolation=cv2.INTER_AREA) / np.float32(
            255
        )
        labels = large_patches(face > 0.5, SMALLEST**2)
        look = cls(pixels, pixels[0, 0], Maps(face, face, np.zeros_like(face)), labels)
        if len(look.regions) == 1:
            outline = simplified(look.regions[0].rings[0], STRAIGHT * look.regions[0].size)
            if len(outline) <= FEW_CORNERS:
                return None
        return look

    def confirmed(self) -> "Look":
        """The mean of this look and of one at the picture turned, which errs in other places."""
        turned = predict(np.ascontiguousarray(np.rot90(self.pixels)), self.taken_for_table)
        maps = Maps(
            *((own + np.rot90(other, -1)) / 2 for own, other in zip(self.maps, turned, strict=True))
        )
        return replace(self, maps=maps, labels=labelled(maps))

    @cached_property
    def regions(self) -> list[Region]:
        return regions_of(self.labels, self.maps)

    @cached_property
    def sure(self) -> list[Region]:
        faces = [r for r in self.regions if r.sureness > TRUSTED and not r.is_clutter]
        return [region for region in faces if region.size > SMALLEST]

    @cached_property
    def pieces(self) -> list[Region]:
        """Those to go by: the whole ones, if there are any."""
        whole = [r for r in self.regions if not (r.at_border or r.is_clutter) and r.size > SMALLEST]
        likely = [r for r in whole if r.sureness > LIKELY and r.area > LONE * self.labels.size]
        return [region for region in whole if region.sureness > TRUSTED] or self.sure or likely

    @property
    def size(self) -> float:
        return math.sqrt(typical_area([piece.size**2 for piece in self.pieces] or [0]))

    @cached_property
    def is_curved(self) -> bool:
        """Whether the pieces are plainly no polygons, even at this size."""
        some = self.pieces[:: 1 + len(self.pieces) // JUDGED]
        rings = [
            simplified(smoothed(piece.rings[0], RAGGED), piece.size / BEST_SIZES[0])
            for piece in some
        ]
        return bool(rings) and bool(np.median(list(map(len, rings))) >= KNOBBED)

    @cached_property
    def is_jigsaw(self) -> bool:
        """Whether they have knobs and sockets too, unlike shards and torn paper."""
        filled = (p.area / cv2.contourArea(cv2.convexHull(p.rings[0])) for p in self.pieces)
        return self.is_curved and bool(np.median(list(filled)) < SOCKETED)

    def is_plain(self, region: Region) -> bool:
        """Whether most of a face has one colour."""
        pixels, inner = self.pixels[region.window], cv2.erode(region.mask, disc(1.5)) > 0
        bare = self.labels[region.window] == 0
        if not (inner.any() and bare.any()):
            return False
        colour = np.median(face := pixels[inner][::3], axis=0)
        within, beyond = (np.linalg.norm(c - colour, axis=1) for c in (face, pixels[bare][::3]))
        contrast = min(
            np.median(beyond), max(DARKEST, np.linalg.norm(colour))
        )  # with a dark side too
        return bool(np.percentile(within, MOSTLY + 20 * self.is_curved) < PLAIN * contrast)

    @cached_property
    def are_plain(self) -> bool:
        """Whether nearly all the pieces are. If not, one that looks plain may yet bear print."""
        some = self.pieces[:: 1 + len(self.pieces) // JUDGED]
        return 100 * sum(map(self.is_plain, some)) >= (100 + MOSTLY) / 2 * len(some)

    @cached_property
    def worth(self) -> float:
        """The length of clear edge, for the picture's width. Pieces have more than their mat."""
        shown = self.sure or self.pieces
        weights = [min(1, LARGEST / r.size) * r.sureness**2 / (1 + r.at_border) for r in shown]
        return np.dot(weights, [r.edge for r in shown]) / math.sqrt(self.labels.size)

    @property
    def clarity(self) -> float:
        """The sureness of all its regions together."""
        areas = [region.area for region in self.regions]
        return np.dot(areas, [region.sureness for region in self.regions]) / max(1, sum(areas))

    def has_mat_under(self, other: "Look") -> bool:
        """Whether a rectangle in this look is a mat or a sheet, with pieces on it in the other."""
        largest = max(self.regions, key=lambda region: region.area, default=None)
        if largest is None or largest.area < SHEET * self.labels.size:
            return False
        hull = cv2.convexHull(largest.rings[0])[:, 0] + largest.corner
        area, box = abs(signed_area(hull)), math.prod(cv2.minAreaRect(np.int32(hull))[1])
        if not SQUARE * box < area < min(largest.area / SOLID, ALL * self.labels.size):
            return False
        hull = hull * len(other.labels) / len(self.labels)
        whole = [piece for piece in other.pieces if not piece.at_border]
        laid = [p for p in whole if contains(hull, p.rings[0].mean(axis=0) + p.corner)]
        is_frame = len(laid) == 1 and len(laid[0].rings) > 1
        is_enough = sum(piece.edge for piece in laid) > LAID * edge_lengths(hull).sum()
        return is_enough and (len(laid) > 1 or is_frame)

    @property
    def table(self) -> Array | None:
        """The colour beside the pieces."""
        covered = np.isin(self.labels, [piece.label for piece in self.pieces]).view(np.uint8)
        bare = (cv2.dilate(covered, disc(BESIDE)) > 0) & (self.labels == 0)
        return np.median(self.pixels[bare][::3], axis=0) if bare.any() else None


def segment(small: Array, picture: Array) -> Look:
    """The look that shows the pieces of an RGB picture best. `small` is a shrunken copy of it."""
    width, small_width = (math.sqrt(each[..., 0].size) for each in (picture, small))

    def look(across: float, table: Array) -> Look:
        across = min(across, MOST_ENLARGED * width, math.sqrt(MOST_PIXELS))
        if across < small_width:
            return Look.at(small, across / small_width, table)
        return Look.at(picture, across / width, table)

    tables = _likely_tables(resized(small, min(1, GLANCES[0] / small_width)))
    glances = [[look(across, table) for across in GLANCES[:2]] for table, _ in tables]
    if all(piece.at_border for own in glances for glance in own for piece in glance.pieces):
        glances[0].append(look(GLANCES[2], tables[0][0]))
    worth, under = {}, None
    for own, (_, share) in zip(glances, tables, strict=True):
        if any(own[0].has_mat_under(other[1]) for other in glances if other is not own):
            share, under = share * MAT, own[0]
        worth |= {glance: share * glance.worth for glance in own}
    best = max(worth, key=worth.__getitem__)
    for attempt in range(2):
        if not best.pieces or (table := best.table) is None:
            break
        across = math.sqrt(best.labels.size)
        wanted = np.clip(CHEAP, *(across / best.size * size for size in BEST_SIZES))
        wanted = min(wanted, MOST_ENLARGED * width, math.sqrt(MOST_PIXELS))
        if attempt and 1 / NEAR_ENOUGH < wanted / across < NEAR_ENOUGH:
            break
        best = look(wanted, table)
    if best.clarity < CLEAR and best.labels.size < SECOND_OPINION**2:
        best = best.confirmed()
    if best.is_jigsaw and len(best.pieces) >= FEWEST:
        labels = evened(best.labels, best.pieces, best.maps)
    elif best.are_plain and not best.is_curved:
        labels = with_waists_joined(best.labels, small)
    elif best.clarity < CLEAR and best.size**2 > LONE * best.labels.size / 2:
        labels = with_gaps_closed(best.labels)
    else:
        labels = with_print_joined(best.labels)
    return replace(best, labels=labels, under=under)


def _likely_tables(thumbnail: Array) -> list[tuple[Array, float]]:
    """The commonest colours, in the picture and along its edge, and the share that has each."""
    edge = border(thumbnail)
    spread = thumbnail.reshape(-1, 3)[:: thumbnail[..., 0].size // (2 * len(edge)) + 1]
    colours = np.vstack([edge, spread]).astype(np.float32)
    count, tables = len(colours), list[tuple[Array, float]]()
    while len(tables) < MOST_TABLES and len(colours) > COMMON * count:
        near = abs(colours[:: len(colours) // 100 + 1, None] - colours).max(axis=2) < ONE_COLOUR
        if tables and near.sum(axis=1).max() < COMMON * count:
            break
        table = np.median(colours[near[near.sum(axis=1).argmax()]], axis=0)
        is_table = same_material(colours, table)
        tables.append((table, is_table.sum() / count))
        colours = colours[~is_table]
    return tables


def resized(pixels: Array, zoom: float) -> Array:
    size = [max(1, round(zoom * side)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
