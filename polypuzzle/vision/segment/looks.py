"""What the network sees in one look at a picture, and what kind of pieces those are."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from polypuzzle.vision import knobs
from polypuzzle.vision.colours import alike, same_material
from polypuzzle.vision.rings import Array, disc, grown, simplified
from polypuzzle.vision.segment.network import Maps, predict
from polypuzzle.vision.segment.regions import (
    KNOBBED,
    RIM,
    Region,
    labelled,
    large_patches,
    regions_of,
    typical_area,
    without_slivers,
)

# Lengths are in the pixels that the network sees.
SMALLEST, LARGEST = 11, 130  # it has hardly seen any others
BESIDE = 10  # from a piece, within which the table's colour is taken
FEW_CORNERS, STRAIGHT = 8, 0.01  # of a plain polygon; of its size, by which its edges stray
LONE = 0.05  # of the picture, which a piece in a close-up covers at least
PLAIN, MOSTLY = 0.25, 70  # of the way to the table's colour, within which this percentage lies
NEARLY_ALL, PLAIN_SET = 90, 0.85  # the same for curves, which are mostly printed; of the pieces
DARKEST = 80  # levels; the noise in a darker face is no less
JUDGED = 20  # pieces, which stand for all
STRIP, AGREEMENT = 12, 0.7  # its length over its width; what two masks share, to show the same
ALPHA_ACROSS = 1000  # at most, in the copy of a picture whose alpha is traced
SOCKETED = 0.88  # of its hull, which it fills at most
TRUSTED, LIKELY = 0.6, 0.3  # the sureness of a piece; the same where there is no surer one
HOPELESS = 0.1  # that of glare and shadow, which are not even named
FAINT = 0.02  # a probability of face, below which the network does not hesitate
CUT_OFF = 0.5, 0.15  # what an edge counts if its region runs off the picture; if on every side
BARE = 0.2  # a probability of face, below which the table shows
LIGHT_CELLS = 4  # to a piece's size, over which the light on the table is averaged
UNSEEN = 0.01  # the weight of the table's usual colour, which counts where none of it shows
CLEAR = 0.8  # the sureness of a whole look that leaves no doubt


@dataclass(frozen=True, eq=False)
class Look:
    """What the network sees in `pixels`, a resized copy of the picture.

    If the pieces lie on a mat, `under` is the look in which that lies on the table.
    `surfaces` counts the colours that cover much of the picture.
    """

    pixels: Array
    taken_for_table: Array
    maps: Maps
    labels: Array
    under: "Look | None" = None
    surfaces: int = 1
    kind: str = "anything"  # of the weights that saw it
    light: Array | None = None  # the table's colour at each pixel, if they were shown that
    unit: float = 0  # beside a large assembled part: a piece's size, as a share of the picture's

    @classmethod
    def at(cls, picture: Array, zoom: float, table: Array, kind: str = "anything") -> "Look":
        pixels = resized(picture, zoom)
        maps = predict(pixels, table, kind)
        return cls(pixels, table, maps, labelled(maps), kind=kind)

    @classmethod
    def through(cls, opaque: Array | None, picture: Array) -> "Look | None":
        """Where a file's background is transparent, that is the answer, and no guess is needed.

        But one plain polygon may be a window in a screenshot, or a diagram of many pieces.
        """
        if opaque is None:
            return None
        pixels = resized(picture, min(1, ALPHA_ACROSS / math.sqrt(picture[..., 0].size)))
        alpha = cv2.resize(opaque, pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
        face = alpha.astype(np.float32) / 255
        labels = large_patches(face > 0.5, min(SMALLEST**2, np.count_nonzero(face > 0.5) / 2))
        look = cls(pixels, pixels[0, 0], Maps(face, face, np.zeros_like(face)), labels)
        if len(look.regions) == 1:
            outline = simplified(look.regions[0].rings[0], STRAIGHT * look.regions[0].size)
            if len(outline) <= FEW_CORNERS:
                return None
        return look

    def confirmed(self) -> "Look":
        """The mean of this look and of one at the picture turned, which errs in other places."""
        table = self.taken_for_table if self.light is None else np.rot90(self.light).copy()
        turned = predict(np.rot90(self.pixels).copy(), table, self.kind)
        maps = Maps(
            *((own + np.rot90(other, -1)) / 2 for own, other in zip(self.maps, turned, strict=True))
        )
        maps = maps if self.light is None else without_slivers(maps)
        return replace(self, maps=maps, labels=labelled(maps))

    def pictured(self, pixels: Array) -> "Look":
        """Another look, by the weights for print and jigsaws, at a copy of any size."""
        table = self.taken_for_table if (table := self.table) is None else table
        light = cv2.resize(self.light_on(table), size := pixels.shape[1::-1])
        maps = without_slivers(predict(pixels, light, "pictured"))
        # Those weights know no frames, and take a long bare strip of one for the table.
        frames = (p for p in self.pieces if p.is_frame and p.rings[1:] and not p.at_border)
        if kept := [p.label for p in frames if not p.is_knobbed and self.is_plain(p)]:
            near = cv2.resize(grown(np.isin(self.labels, kept), 1).view(np.uint8), size) > 0
            both = zip(self.maps, maps, strict=True)
            maps = Maps(*(np.where(near, cv2.resize(old, size), new) for old, new in both))
        return Look(
            pixels, table, maps, labelled(maps), kind="pictured", light=light, unit=self.unit
        )

    def with_print_of(self, other: "Look") -> "Look":
        """With what another look adds to each loose piece, unless it takes two for one."""
        size, count = self.labels.shape[::-1], self.labels.max() + 1
        seen: Array = cv2.resize(other.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
        pairs, areas = np.unique((seen * count + self.labels)[self.labels > 0], return_counts=True)
        theirs, ours = np.divmod(pairs[areas > SMALLEST**2 / 2], count)
        is_loose = np.isin(ours, [piece.label for piece in self.pieces if not piece.is_frame])
        owners = np.zeros(seen.max() + 1, np.int32)
        owners[theirs] = ours * is_loose * (np.bincount(theirs)[theirs] == 1) * (theirs > 0)
        is_new = ((owners[seen] > 0) & (self.labels == 0)).view(np.uint8)
        near = cv2.dilate(cv2.erode(is_new, np.ones((2, 2), np.uint8)), disc(3))  # no mere wobble
        labels = self.labels + owners[seen] * (is_new & near)
        face = np.maximum(self.maps.face, cv2.resize(other.maps.face, size) * near)
        return replace(self, maps=self.maps._replace(face=face), labels=labels, kind=other.kind)

    def light_on(self, table: Array) -> Array:
        """A coarse picture of the bare table, whose colour changes with the lamp."""
        is_bare = cv2.erode((self.maps.face < BARE).view(np.uint8), disc(2))
        zoom = min(1, LIGHT_CELLS / self.size)
        share = resized(is_bare.astype(np.float32), zoom)[..., None]
        sums = resized((self.pixels * is_bare[..., None]).astype(np.float32), zoom)
        is_table = same_material(sums / (share + 1e-6), table)[..., None]
        cells = np.dstack([sums, share]) * is_table + np.float32(UNSEEN * np.append(table, 1))
        cells = cv2.GaussianBlur(cells, (0, 0), LIGHT_CELLS)
        return np.rint(cells[..., :3] / cells[..., 3:]).astype(np.uint8)

    def keyed(self) -> "Look":
        """By colour alone, if that shows nearly the same: the network sees no ends of a strip."""
        is_face, was = ~alike(self.pixels * 1.0, self.taken_for_table), self.labels > 0
        if (is_face & was).sum() < AGREEMENT * (is_face | was).sum():
            return self
        face = cv2.GaussianBlur(is_face.astype(np.float32), (3, 3), 0)
        core = cv2.erode(face, disc(1))
        return replace(self, maps=(maps := Maps(face, core, 0 * face)), labels=labelled(maps))

    def filled(self) -> "Look":
        """With the broad patches that have a plain piece's colour, where the network left a gap.

        It hesitates over a frame that runs off the picture, as that might be a desk.
        """
        colour = np.median(
            self.pixels[self.labels == max(self.pieces, key=lambda p: p.area).label], axis=0
        )
        apart = np.linalg.norm(self.pixels - colour.astype(np.float32), axis=2)
        is_like = (apart < PLAIN * np.linalg.norm(colour - self.taken_for_table)).view(np.uint8)
        missed = cv2.morphologyEx(
            is_like & (self.labels == 0) & (self.maps.face > FAINT), cv2.MORPH_OPEN, disc(2)
        )
        gaps = np.float32(cv2.dilate(missed, disc(4)) & is_like)
        face, core = (np.maximum(own, gaps) for own in self.maps[:2])
        maps = Maps(face, core, self.maps.clutter * (1 - gaps))
        return replace(self, maps=maps, labels=labelled(maps)) if gaps.any() else self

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
        usual = math.sqrt(typical_area([piece.size**2 for piece in self.pieces] or [0]))
        return self.unit * math.sqrt(self.labels.size) or self.size_in_parts or usual

    @property
    def usual_area(self) -> float:
        """That of one piece."""
        return self.size**2 if self.unit else typical_area([p.area for p in self.pieces] or [0])

    @cached_property
    def size_in_parts(self) -> float | None:
        """That of one piece, if most that shows is of a jigsaw that has been put together."""
        typical = typical_area([piece.area for piece in self.pieces] or [0])
        if not 0 < sum(piece.area > typical / knobs.PIECES for piece in self.pieces) < JUDGED:
            return None
        rings = [ring for piece in self.pieces for ring in piece.rings]
        # A hole has few knobs, and so has a straight rim that lacks a piece.
        short = [ring for piece in self.pieces for ring in piece.rings[not piece.is_boxy :]]
        size = knobs.piece_size(rings) or knobs.piece_size(short, fewest=knobs.FEWEST)
        size = size or knobs.piece_size(rings, knobs.BLURRED, knobs.MANY)
        return size if size and typical > knobs.PIECES * size**2 else None

    @cached_property
    def is_curved(self) -> bool:
        """Whether the pieces are plainly no polygons, even at this size."""
        some = self.pieces[:: 1 + len(self.pieces) // JUDGED]
        corners = np.median([piece.corners for piece in some] or [0])
        return bool(corners >= KNOBBED or self.size_in_parts)

    @cached_property
    def are_strips(self) -> bool:
        """Whatever seams the network has seen in them."""
        mask = cv2.morphologyEx((self.labels > 0).view(np.uint8), cv2.MORPH_CLOSE, disc(RIM))
        rings = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        boxes = [cv2.minAreaRect(ring)[1] for ring in rings if cv2.contourArea(ring) > self.size**2]
        return len(boxes) > 2 and bool(np.median([max(b) / (1 + min(b)) for b in boxes]) > STRIP)

    @cached_property
    def is_jigsaw(self) -> bool:
        """Whether they have knobs and sockets too, unlike shards and torn paper."""
        filled = (p.area / cv2.contourArea(cv2.convexHull(p.rings[0])) for p in self.pieces)
        is_loose = not (all(piece.is_frame for piece in self.pieces) or self.are_strips)
        is_socketed = self.is_curved and is_loose and np.median(list(filled)) < SOCKETED
        rings = (piece.rings[0] for piece in self.pieces[:: 1 + len(self.pieces) // JUDGED])
        return bool((is_socketed and knobs.interlock(rings)) or self.size_in_parts)

    @property
    def shows_true_edges(self) -> bool:
        """Print has edges of its own, so a printed jigsaw's are best left to the network."""
        return self.kind == "pictured" and self.is_jigsaw and not self.are_plain

    def is_plain(self, region: Region, leeway: float = 1) -> bool:
        """Whether most of a face has one colour."""
        pixels, inner = self.pixels[region.window], cv2.erode(region.mask, disc(1.5)) > 0
        bare = self.labels[region.window] == 0
        if not (inner.any() and bare.any()):
            return False
        colour = np.median(face := pixels[inner][::3], axis=0)
        within, beyond = (np.linalg.norm(c - colour, axis=1) for c in (face, pixels[bare][::3]))
        with_side = max(DARKEST, float(np.linalg.norm(colour)))
        contrast = min(float(np.median(beyond)), with_side)
        return bool(
            np.percentile(within, NEARLY_ALL if self.is_curved else MOSTLY)
            < leeway * PLAIN * contrast
        )

    @cached_property
    def are_plain(self) -> bool:
        """Whether nearly all the pieces are. If not, one that looks plain may yet bear print."""
        some = self.pieces[:: 1 + len(self.pieces) // JUDGED]
        return sum(map(self.is_plain, some)) >= PLAIN_SET * len(some)

    def is_kin(self, colour: Array) -> bool:
        """Whether most of the pieces are plain and of this material."""
        return self.are_plain and bool(
            same_material(colour, self._colours).sum() * 2 > len(self.pieces)
        )

    @cached_property
    def _colours(self) -> Array:
        return np.reshape(list(map(self.colour_of, self.pieces)), (-1, 3))

    def colour_of(self, region: Region) -> Array:
        return np.array(cv2.mean(self.pixels[region.window], region.mask)[:3])

    @cached_property
    def worth(self) -> float:
        """The length of clear edge, for the picture's width. Pieces have more than their mat."""
        shown = self.sure or self.pieces
        total = 0.0
        for region in shown:
            seen_well = (min(1, LARGEST / region.size) * region.sureness**2) ** 2
            is_all_round = region.mask.shape == self.labels.shape
            cut_off = CUT_OFF[is_all_round] if region.at_border else 1
            total += region.edge * seen_well * cut_off
        return total / math.sqrt(self.labels.size)

    @property
    def clarity(self) -> float:
        """The sureness of all its regions together."""
        areas = [region.area for region in self.regions]
        return np.dot(areas, [region.sureness for region in self.regions]) / max(1, sum(areas))

    @property
    def table(self) -> Array | None:
        """The colour beside the pieces."""
        covered = np.isin(self.labels, [piece.label for piece in self.pieces]).view(np.uint8)
        bare = (cv2.dilate(covered, disc(BESIDE)) > 0) & (self.labels == 0)
        return np.median(self.pixels[bare][::3], axis=0) if bare.any() else None


def resized(pixels: Array, zoom: float) -> Array:
    size = [max(1, round(zoom * side)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
