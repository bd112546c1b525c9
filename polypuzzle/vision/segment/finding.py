"""A few glances for the table's colour and the pieces' size, and then a look at that size."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from polypuzzle.model import transformed
from polypuzzle.vision.colours import same_material
from polypuzzle.vision.knobs import is_knobbed
from polypuzzle.vision.rings import (
    Array,
    border,
    box_area,
    contains,
    disc,
    edge_lengths,
    main_corners,
    signed_area,
    smoothed,
)
from polypuzzle.vision.segment.faint import with_faint_pieces
from polypuzzle.vision.segment.jigsaws import CRUMB, FEWEST, evened
from polypuzzle.vision.segment.joining import (
    with_gaps_closed,
    with_nooks_filled,
    with_print_joined,
    with_waists_joined,
)
from polypuzzle.vision.segment.looks import CLEAR, LONE, MOSTLY, Look, resized
from polypuzzle.vision.segment.network import PICTURED_SIZE
from polypuzzle.vision.segment.parts import SHEET, is_blank, part_in
from polypuzzle.vision.segment.regions import RAGGED, SQUARE, SURE, Region, large_patches, nearest

# Lengths are in the pixels that the network sees.
GLANCES = 160, 420, 1000  # across a picture: for a close-up, a few dozen pieces, and hundreds
ON_CLOTH = 600  # the same, at which the weights for jigsaws know from a dozen to a hundred
BEST_SIZES, CHEAP = (54, 76), 400  # of a piece: the larger while the picture is no more across
NEAR_ENOUGH = 1.2, 1.35  # times too large or too small: a glance, and the first look
MOST_RETAKES = 3  # of a jigsaw, until its pieces have the right size
MOST_ENLARGED = 2.0  # more shows the network only blur
MOST_PIXELS = 10e6
SOLID = 0.55  # the least that a mat covers of its own hull
BARE = 0.3  # the least share of a mat that shows
LAID_SURENESS = 0.7  # of the pieces on a mat; patches of print have less
ALL = 0.95  # of the picture; what reaches round more is the desk
LAID, MAT = 0.2, 0.05  # of a mat's edge: the least that its pieces have; what its desk then counts
HOLES = 2.5  # times the smallest of them: the largest hole in a jigsaw that is half done
OBLONG = 1.2  # the most by which a side of a jigsaw's cell differs from the root of its area
OFF_CENTRE = 0.17  # of a cell, by which knobs and wavy cuts move the middle of its piece
ASKEW = 0.12  # radians, by which those and a tilted camera turn its sides from the rim's
WORSE = 0.8  # of a glance's worth: a look with less has gone astray
ONE_COLOUR, COMMON, MOST_TABLES = 16, 0.1, 3  # levels; the least share that a table has; tried
LEAST_PART = 0.08  # of a region, for the core of a second piece in it
NOTCHED = 0.96  # of its hull, which such a region fills at most
MANY = 20  # regions that are too small to be told, for which a closer glance is taken
CROWD = 100  # likewise, the cores of one region, in which such pieces have run together
SECOND_OPINION = 800  # across a look at print that is cheap enough to take twice
SHADE = 0.25  # by which the ratios of two colours' channels differ, if one is the other in shadow
TWO_PAINTS = 0.15, 0.1  # the least share of each, and the most that it varies, of their distance


def segment(small: Array, picture: Array) -> Look:
    """The look that shows the pieces of an RGB picture best. `small` is a shrunken copy of it."""
    width, small_width = (math.sqrt(each[..., 0].size) for each in (picture, small))
    most = min(MOST_ENLARGED * width, math.sqrt(MOST_PIXELS))

    def copy_for(across: float) -> tuple[Array, float]:
        if across < small_width:
            return small, across / small_width
        return picture, min(across, most) / width

    def look(across: float, table: Array) -> Look:
        return Look.at(*copy_for(across), table)

    def pictured(first: Look) -> Look:
        across = math.sqrt(first.labels.size) * PICTURED_SIZE / first.size
        return first.pictured(resized(*copy_for(across)))

    def as_jigsaw(first: Look) -> Look | None:
        """A first look may have the size wrong, and print may hide the shapes of a few pieces."""
        if not (first.is_jigsaw or (len(first.pieces) < FEWEST and _bear_print(first))):
            return None
        closer = pictured(first)
        for _ in range(MOST_RETAKES):
            if closer.pieces and abs(math.log(closer.size / PICTURED_SIZE, NEAR_ENOUGH[0])) > 1:
                closer = pictured(closer)
        return closer if closer.is_jigsaw else None

    tables = _likely_tables(resized(small, min(1, GLANCES[0] / small_width)))
    glances, glance, under = _best_glance(look, tables)
    part = part_in(glances, lambda across: resized(*copy_for(across)), width)
    jigsaw = None if part and is_blank(part) else as_jigsaw(part or glance)
    if tables[1:] and not (jigsaw or part):  # a tablecloth's checks pass for plain pieces
        on_cloth = Look.at(*copy_for(ON_CLOTH), np.median(border(small), axis=0), "pictured")
        if len(on_cloth.pieces) >= FEWEST and (jigsaw := as_jigsaw(on_cloth)):
            under = None
    best = jigsaw or part or _at_best_size(look, glance, most)
    if not (jigsaw or part) and best is not glance:
        jigsaw = as_jigsaw(best)
    if not jigsaw and best.are_strips and (keyed := best.keyed()) is not best:
        return replace(keyed, under=under, surfaces=len(tables))
    best = _confirmed(jigsaw or best)
    best = best if part else with_faint_pieces(best)  # a part's pieces stand out as it does
    if best.pieces and best.are_plain and (best.unit or not best.is_curved):
        best = best.filled()
    best = replace(best, labels=_mended(best, small), under=under, surfaces=len(tables))
    may_be_tray = len(best.pieces) <= 2 and not best.is_curved
    if jigsaw or part or may_be_tray or not _bear_print(best):
        return best
    closer = _confirmed(pictured(best))
    closer = replace(closer, labels=with_nooks_filled(closer, closer.labels, best.is_curved))
    return best.with_print_of(closer)


def _best_glance(
    look: Callable[[float, Array], Look], tables: list[tuple[Array, float]]
) -> tuple[list[Look], Look, Look | None]:
    """The glances with the best table, the best of them, and one that shows a mat on a desk."""
    glances = [[look(across, table) for across in GLANCES[:2]] for table, _ in tables]
    is_empty = all(p.at_border for own in glances for glance in own for p in glance.pieces)
    is_crowd = any(len(piece.cores) > CROWD for piece in glances[0][1].pieces)
    if is_empty or is_crowd or len(glances[0][1].regions) > MANY * (1 + len(glances[0][1].pieces)):
        glances[0].append(look(GLANCES[2], tables[0][0]))
    worth, under = dict[Look, float](), None
    for own, (_, share) in zip(glances, tables, strict=True):
        others = (other[1] for other in glances if other is not own)
        rivals = (other for other in others if 2 * len(other.pieces) >= len(own[1].pieces))
        if any(_is_mat_under(own[0], rival) for rival in rivals):
            share, under = share * MAT, own[0]
        worth |= {glance: share * glance.worth for glance in own}
    best = max(worth, key=worth.__getitem__)
    right_way = [glance for glance in worth if _is_inside_out(best, glance)]
    best = max(right_way or [best], key=worth.__getitem__)
    return next(own for own in glances if best in own), best, None if right_way else under


def _is_inside_out(look: Look, other: Look) -> bool:
    """Whether its pieces are the holes in a plain jigsaw, through which the other's table shows.

    That table goes all round the picture. So may a desk of the pieces' colour, round their mat.
    But holes differ in size as pieces never do, or their rim has knobs, or they lie in its grid.
    """
    table, areas = other.taken_for_table, [piece.area for piece in look.pieces]
    if not (areas and other.pieces and look.is_curved):
        return False
    within = np.vstack([look.pixels[piece.window][piece.mask > 0] for piece in look.pieces])
    apart = (abs(each - table).max(axis=1) for each in (within, border(look.pixels)))
    if max(map(np.median, apart)) > ONE_COLOUR:
        return False
    part = max(other.pieces, key=lambda piece: piece.area)
    rim = (part.rings[0] + part.corner + 0.5) * len(look.labels) / len(other.labels)
    return max(areas) > HOLES * min(areas) or is_knobbed(rim) or _are_in_grid(look.pieces, rim)


def _are_in_grid(holes: list[Region], rim: Array) -> bool:
    """Whether a four-sided rim can be ruled into cells of their size, with each amid one."""
    if len(corners := main_corners(rim).astype(np.float32)) != 4:
        return False
    heading = _heading(rim)
    if any((_heading(hole.rings[0]) / heading).real < math.cos(4 * ASKEW) for hole in holes):
        return False
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    flat = cv2.getPerspectiveTransform(corners, square)
    centres = transformed(flat, np.array([h.rings[0].mean(axis=0) + h.corner for h in holes]))
    counts = edge_lengths(corners)[:2] / np.mean([hole.area for hole in holes]) ** 0.5
    for along, count in zip(centres.T, counts, strict=True):
        tried = np.arange(math.ceil(count / OBLONG), count * OBLONG)
        if not (abs(np.outer(tried, along) % 1 - 0.5) < OFF_CENTRE).all(axis=1).any():
            return False
    return True


def _heading(ring: Array) -> complex:
    """The way in which its sides mostly run, on the unit circle. A quarter turn goes round."""
    steps = np.diff(smoothed(ring, RAGGED) @ (1, 1j))
    return complex(np.exp(1j * np.angle(abs(steps) @ np.exp(4j * np.angle(steps)))))


def _confirmed(look: Look) -> Look:
    is_cheap = look.labels.size < SECOND_OPINION**2
    return look.confirmed() if is_cheap and not look.are_plain else look


def _bear_print(look: Look) -> bool:
    return not (look.are_plain or all(piece.is_frame for piece in look.pieces))


def _at_best_size(look: Callable[[float, Array], Look], best: Look, most: float) -> Look:
    for near_enough in NEAR_ENOUGH:
        if not best.pieces or (table := best.table) is None:
            break
        across = math.sqrt(best.labels.size)
        least, largest = (across / best.size * size for size in BEST_SIZES)
        wanted = min(max(CHEAP, least), max(largest, SQUARE * GLANCES[0]), most)
        is_right = (
            near_enough > NEAR_ENOUGH[0] or abs(table - best.taken_for_table).max() < ONE_COLOUR
        )
        if is_right and 1 / near_enough < wanted / across < near_enough:
            break
        closer = look(wanted, table)
        if closer.worth < WORSE * best.worth:
            break
        best = closer
    return best


def _mended(look: Look, picture: Array) -> Array:
    """Its labels, by what is known of pieces of its kind."""
    if look.is_jigsaw and len(look.pieces) >= FEWEST:
        return evened(look)
    if not look.is_curved and (labels := _parted_by_paint(look)) is not None:
        return labels
    if look.are_plain and not look.is_curved:
        return with_waists_joined(_parted(look), picture)
    if (
        look.clarity < CLEAR
        and len(look.pieces) < FEWEST - 1
        and look.size**2 > LONE * look.labels.size / 2
    ):
        return with_gaps_closed(look.labels)
    parts = {p.label for p in look.pieces if look.is_jigsaw and p.area < CRUMB * look.size**2}
    return with_print_joined(look.labels, parts)


def _parted(look: Look) -> Array:
    """Labels that part wherever there may be a seam. The picture will show if there is none.

    Two pieces leave a notch where they meet, and lines on nearly every piece are a pattern.
    """
    labels, parted = look.labels.copy(), 0
    for piece in look.pieces:
        outline = piece.rings[0]
        hull = cv2.contourArea(cv2.convexHull(outline))
        if piece.is_frame or signed_area(outline) > NOTCHED * hull:
            continue
        is_in, core = piece.mask > 0, look.maps.core[piece.window]
        cores = large_patches(is_in & (core > SURE), LEAST_PART * piece.area)
        labels[piece.window][is_in] = labels.max() + 1 + nearest(cores)[0][is_in]
        parted += len(np.unique(cores)) > 2
    return labels if parted < max(FEWEST, len(look.pieces) / 2) else look.labels


def _parted_by_paint(look: Look) -> Array | None:
    """Labels that part two painted pieces, which look like one in print. None if any is print."""
    labels, odd = look.labels.copy(), [piece for piece in look.pieces if not look.is_plain(piece)]
    for piece in odd:
        pixels, is_in = look.pixels[piece.window].astype(np.float32), piece.mask > 0
        offsets = pixels - pixels[is_in].mean(axis=0)
        is_first = offsets @ np.linalg.eigh(np.cov(offsets[is_in].T))[1][:, -1] > 0
        halves = [
            large_patches(is_in & (is_first == side), TWO_PAINTS[0] * piece.area) > 0
            for side in (0, 1)
        ]
        if not all(map(np.any, halves)) or piece.area > NOTCHED * cv2.contourArea(
            cv2.convexHull(piece.rings[0])
        ):
            return None
        paints = [np.median(pixels[half], axis=0) for half in halves]
        if np.ptp((paints[0] + 1) / (paints[1] + 1)) < SHADE:
            return None
        strays = np.linalg.norm(pixels - np.where(halves[0][..., None], *paints), axis=2)[is_in]
        if np.percentile(strays, MOSTLY) > TWO_PAINTS[1] * np.linalg.norm(paints[0] - paints[1]):
            return None
        labels[piece.window][is_in] = (
            labels.max() + nearest(halves[0] + 2 * np.int32(halves[1]))[0][is_in]
        )
    return labels if 0 < len(odd) < len(look.pieces) else None


def _is_mat_under(look: Look, other: Look) -> bool:
    """Whether a rectangle in one look is a mat or a sheet, with pieces on it in the other."""
    largest = max(look.regions, key=lambda region: region.area, default=None)
    if largest is None or largest.area < SHEET * look.labels.size:
        return False
    hull = cv2.convexHull(largest.rings[0])[:, 0] + largest.corner
    area, box = abs(signed_area(hull)), box_area(hull)
    if not SQUARE * box < area < min(largest.area / SOLID, ALL * look.labels.size):
        return False
    pixels = look.pixels[largest.window]
    is_even = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, disc(1)).max(axis=2) < ONE_COLOUR / 2
    is_bare = is_even & same_material(pixels.astype(float), other.taken_for_table)
    if is_bare[largest.mask > 0].mean() < BARE:
        return False
    hull = hull * len(other.labels) / len(look.labels)
    whole = [piece for piece in other.pieces if not piece.at_border]
    whole = [piece for piece in whole if piece.sureness > LAID_SURENESS]
    laid = [p for p in whole if contains(hull, p.rings[0].mean(axis=0) + p.corner)]
    is_frame = len(laid) == 1 and len(laid[0].rings) > 1
    is_enough = sum(piece.edge for piece in laid) > LAID * edge_lengths(hull).sum()
    return is_enough and (len(laid) > 1 or is_frame)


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
