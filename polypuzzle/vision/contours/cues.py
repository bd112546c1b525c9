"""A region at the picture's own resolution, where the colours beside its edge sharpen it.

The network sees a piece at some 56 pixels, and so rounds its tips. But it shows which colours are
the face's and which lie around it, and near its edge each pixel goes to the nearer of those.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from polypuzzle.vision.knobs import is_knobbed
from polypuzzle.vision.rings import Array, disc
from polypuzzle.vision.segment.looks import BARE, Look
from polypuzzle.vision.segment.regions import Region

# Lengths are in the pixels that the network saw.
PLAIN_REACH, PRINTED_REACH = 12, 1.5  # how far colour may move the edge, as it does at a tip
INSIDE, OUTSIDE = (1.0, 4.0), (0.3, 3.0)  # from the edge, where colours are sampled
DEEP = 2.0  # a colour on the wrong side, so far from the edge, is print or glare
SAMPLES, PALETTE = 240, 4  # on each side, and the colours that stand for them
NOISE = 6.0  # levels; colours that lie nearer together tell little
MOSTLY = 80  # the percentage of a plain face that has its colour; the rest is pencil or tape
PLAIN = 0.2  # of the way to the colours around it, within which that lies, among printed pieces
FACE_LIKE = 0.2  # of the way to the usual colour around it: what lies nearer is a tip, not table
SIDE, DARK = 0.15, 70  # of a face's colour: that of its side; levels, below which none shows
MOTTLE = 1.2  # pixels of the picture, over which a JPEG's colours are smoothed
LEEWAY = 1.6  # times as uneven as a plain face, which one among plain ones may be
SCORCHED = 0.92  # under 1, so that a face reaches to under half its tint, as in a burnt corner
MOTTLED = 60  # a smaller piece is smoothed over its width divided by this
TINTED = 20  # levels of tint, against the table's, which tell a face from a shadow
PALE = 1.5  # times as bright as the table, which no grain or sheen of that is half way to
WIDEST_SIDE = 6.0  # of which the network may take a part for the face
ROUNDS = 4  # of k-means


@dataclass(frozen=True, eq=False)
class Cue:
    """`values` are above 127 on a face. They cover `pixels`, whose first is at `corner`."""

    pixels: Array
    values: Array
    corner: Array
    is_plain: bool
    colour: Array
    surround: Array
    is_final: bool = False  # whether its values show the edge itself, and the pixels add nothing


def cue_for(look: Look, region: Region, picture: Array) -> Cue:
    """`picture` is the one that `look` was taken of, at any size."""
    rows, columns = (
        slice(max(0, s.start - PLAIN_REACH), s.stop + PLAIN_REACH) for s in region.window
    )
    labels = look.labels[rows, columns]
    own, others = labels == region.label, (labels > 0) & (labels != region.label)
    belief = np.minimum(1, look.maps.face[rows, columns] + look.maps.clutter[rows, columns])
    inward, outward = _distance(own), _distance(~own)
    depth = np.where(own, inward - 1.5 + belief.clip(0.5), 0.5 - outward + belief.clip(0, 0.5))
    room = _distance(~others) - outward  # above 0 on this side of the way to a neighbour

    zoom = np.divide(picture.shape[1::-1], look.labels.shape[::-1])
    start = np.array([columns.start, rows.start])
    low, high = ((at * zoom).round().astype(int) for at in (start, start + labels.shape[::-1]))
    pixels = picture[low[1] : high[1], low[0] : high[0]]
    onto = np.column_stack([np.diag(1 / zoom), (low + 0.5) / zoom - 0.5 - start])

    def enlarged(values: Array, how: int = cv2.INTER_LINEAR) -> Array:
        flags, size = how | cv2.WARP_INVERSE_MAP, pixels.shape[1::-1]
        return cv2.warpAffine(
            values.astype(np.float32), onto, size, None, flags, cv2.BORDER_REPLICATE
        )

    if look.shows_true_edges and (region.is_knobbed or any(map(is_knobbed, region.rings[1:]))):
        is_filled = (depth > DEEP / 2) | (own & (belief < BARE))
        face = np.maximum(belief, is_filled) * (room >= 0) * (outward < DEEP)
        values = (255 * enlarged(face, cv2.INTER_CUBIC)).clip(0, 255).astype(np.uint8)
        inside, outside = (_sampled(look.pixels[rows, columns], at) for at in (own, labels == 0))
        colours = (np.median(each, axis=0) for each in (inside, outside))
        return Cue(pixels, values, low, False, next(colours), next(colours), True)
    smooth, deep = cv2.GaussianBlur(pixels, (3, 3), 0), enlarged(depth)
    is_plain, colour, surround, likeness = _colours(look, region, smooth, deep)
    reach = PLAIN_REACH if is_plain else PRINTED_REACH
    seen = likeness(look.pixels[rows, columns].reshape(-1, 3)).reshape(depth.shape)
    within = WIDEST_SIDE if is_plain and look.are_plain else DEEP
    beyond = ((seen > 0) & (depth < -DEEP) & (depth > -reach) & ~others).view(np.uint8)
    belied = cv2.morphologyEx(beyond, cv2.MORPH_OPEN, disc(DEEP)) | (seen < 0) & (depth > within)
    trust = 1 - cv2.blur(cv2.dilate(belied, disc(DEEP + within)).astype(np.float32), (3, 3))
    weight = enlarged(trust)
    score = (
        np.maximum(deep / reach, (deep / reach) ** 3 if is_plain else -np.inf) + (1 - weight) * deep
    )
    band = abs(deep) < reach
    score[~band] += np.sign(deep[~band])
    score[band] += weight[band] * likeness(smooth[band])
    if is_plain and _tint(colour, surround) is not None:
        score = cv2.GaussianBlur(
            score.clip(-2, 2), (0, 0), min(MOTTLE, (look.size or region.size) * zoom[0] / MOTTLED)
        )
    elif is_plain and DARK < colour.mean() < surround.mean():
        score[_fading_side(smooth, colour, surround)] = -1
    if others.any():
        score = np.minimum(score, enlarged(room))
    values = (127.5 + 127.5 * (score / 2).clip(-1, 1)).astype(np.uint8)
    return Cue(pixels, values, low, is_plain, colour, surround)


def _colours(
    look: Look, region: Region, pixels: Array, depth: Array
) -> tuple[bool, Array, Array, Callable[[Array], Array]]:
    """Whether a face is plain, its colour, that around it, and how like the face any colour is."""
    is_inside = depth > min(INSIDE[0], depth.max() / 2)
    inner = _sampled(pixels, is_inside & (depth < INSIDE[1]))
    outer = _sampled(pixels, (-depth > OUTSIDE[0]) & (-depth < OUTSIDE[1]))
    colour, surround = (np.median(c, axis=0) for c in (_sampled(pixels, is_inside), outer))
    if surround.mean() < DARK < look.taken_for_table.mean():  # it has thick sides all round
        surround = look.taken_for_table
    apart = np.linalg.norm(outer - colour, axis=1)
    usual = np.percentile(apart, MOSTLY)
    spread = np.percentile(np.linalg.norm(inner - colour, axis=1), MOSTLY)
    is_plain = spread < PLAIN * usual and (look.kind != "pictured" or region.is_frame)
    if look.are_plain:
        is_plain = look.is_kin(colour) or look.is_plain(region, LEEWAY)
    if not is_plain:
        return False, colour, surround, partial(_likeness, _palette(inner), _palette(outer))
    if look.are_plain and (tint := _tint(colour, surround)) is not None:
        return True, colour, surround, partial(_tinted, tint, colour.mean(), surround.mean())
    unlike = apart >= min(FACE_LIKE * usual + min(spread, FACE_LIKE * usual), apart.max())
    sides = [SIDE * colour] if look.are_plain and colour.mean() > DARK else []
    around = np.vstack([_palette(outer[unlike]), *sides])
    return True, colour, surround, partial(_likeness, colour[None], around)


def _tint(face: Array, table: Array) -> Array | None:
    """Weights that give 1 for the face and 0 for every shade of the table, if colour can tell.

    Unlike brightness, that is the same for a scorched corner, and nothing for a side or a shadow.
    """
    if table.mean() < DARK:
        return None
    own = face - table * (face @ table) / (table @ table)
    return own / (own @ own) if np.linalg.norm(own) > TINTED else None


def _tinted(tint: Array, face: float, table: float, colours: Array) -> Array:
    """How like the face colours are, by their tint, or by being as bright as only a pale face is.

    Files keep tint blurred, and often shifted too, so that it misses a pale face's small steps.
    """
    share = colours @ tint
    if face > PALE * table:
        share = np.maximum(share, (colours.mean(axis=1) - table) / (face - table))
    return 2 * share - SCORCHED


def _fading_side(pixels: Array, face: Array, table: Array) -> Array:
    """Where a dark side fades into a light table, a thin line has the face's own brightness."""
    grey, near = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), disc(1.5)
    is_by_side = cv2.erode(grey, near) < (1 + SIDE) / 2 * face.mean()
    return is_by_side & (cv2.dilate(grey, near) > (face.mean() + table.mean()) / 2)


def _distance(mask: Array) -> Array:
    """From each pixel to the nearest one that is not of the mask, if there is one."""
    distance = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5)
    return np.minimum(distance, sum(mask.shape))


def _sampled(pixels: Array, where: Array) -> Array:
    places = np.flatnonzero(where) if where.any() else np.arange(where.size)
    return pixels.reshape(-1, 3)[places[:: len(places) // SAMPLES + 1]].astype(np.float32)


def _palette(colours: Array) -> Array:
    """By k-means from the dark to the light ones, so that it is the same every time."""
    count = min(PALETTE, len(colours))
    groups = (colours.sum(axis=1).argsort().argsort() * count // len(colours)).astype(np.int32)
    stop = cv2.TERM_CRITERIA_MAX_ITER, ROUNDS, 0
    found = cv2.kmeans(colours[:, None], count, groups, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)
    return found[2].reshape(-1, 3)


def _likeness(face: Array, around: Array, colours: Array) -> Array:
    """From 1 for a colour of the face to -1 for one around it, and 0 half way between."""
    colours, both = colours.astype(np.float32), np.vstack([face, around])
    squares = (both**2).sum(axis=1)[:, None] - 2 * both @ colours.T
    own = np.einsum("nc,nc->n", colours, colours)
    near, far = (np.sqrt(abs(part.min(axis=0) + own)) for part in np.split(squares, [len(face)]))
    return (far - near) / (far + near + NOISE)
