"""Among pieces that stand out, the network takes nearly the table's colour for a stain.

That may be a whole piece, or the print on a part of one.
"""

from dataclasses import replace

import cv2
import numpy as np

from polypuzzle.vision.colours import difference, same_material
from polypuzzle.vision.rings import Array, border, disc, grown
from polypuzzle.vision.segment.looks import MOSTLY, Look, resized
from polypuzzle.vision.segment.network import Maps
from polypuzzle.vision.segment.regions import RIM, labelled, large_patches, windows

COARSE, AROUND = 5, 21  # cells to a piece's size, and across the square whose median is the table's
CONTRAST = 3  # levels, at least; a lamp's brightest spot has an edge of one or two
VISIBLE = CONTRAST / 2
AREAS = 0.005, 0.15, 4  # of a typical piece's: the least for print, the least and most for a piece
STEP, SHARP = 0.7, 0.8  # of its contrast: the change at its edge; the share of the edge with that
EVEN = 0.25  # of its contrast: by which most of it, and of the table around it, varies at most
SHADOWED = 0.5  # of the pieces: so many faint patches beside them are their shadows


def with_faint_pieces(look: Look) -> Look:
    """Unlike a soft shadow or a stain, such a patch is even, and has a sharp edge all round."""
    if not look.pieces:
        return look
    pixels, sure = cv2.blur(look.pixels, (3, 3)), [region.label for region in look.sure]
    taken = grown(np.isin(look.labels, sure), RIM / 2)
    bare = pixels.copy()
    bare[taken] = look.taken_for_table
    table = cv2.medianBlur(resized(bare, COARSE / look.size), AROUND)
    apart = difference(pixels, cv2.resize(table, pixels.shape[1::-1])) * ~taken
    least_print, least, most = np.multiply(AREAS, look.size**2)
    is_faint = cv2.morphologyEx(cv2.medianBlur(apart, 3), cv2.MORPH_OPEN, disc(1)) > VISIBLE
    patches = large_patches(is_faint, least_print)
    beside = np.intersect1d(patches[grown(taken, 1)], patches[~grown(patches == 0, RIM / 2)])
    may_be_print = not (look.are_plain or look.is_jigsaw) and len(beside) < SHADOWED * len(sure)
    faces, on_border = np.zeros_like(look.maps.face), set(border(patches).tolist())
    for number, window in windows(patches, 2 * RIM).items():
        patch, pieces = patches[window] == number, taken[window] & may_be_print
        is_large = patch.sum() > least or pieces[grown(patch, 1)].any()
        if number not in on_border and is_large and patch.sum() < most:
            face = patch & (apart[window] > np.median(apart[window][patch]) / 2)
            is_halo = not (face & ~grown(pieces, RIM)).any()  # as a camera leaves along an edge
            if not is_halo and _is_cut(pixels[window], face, pieces):
                held = (face | pieces & (look.labels[window] > 0)).view(np.uint8)
                closed = cv2.morphologyEx(held, cv2.MORPH_CLOSE, disc(RIM / 2)) > 0
                faces[window][closed & grown(face, 2 * RIM)] = 1
    if not faces.any():
        return look
    face, core, clutter = look.maps
    maps = Maps(np.maximum(face, faces), np.maximum(core, cv2.erode(faces, disc(2))), clutter)
    return replace(look, maps=maps, labels=labelled(maps))


def _is_cut(pixels: Array, mask: Array, pieces: Array) -> bool:
    """Where it lies against the `pieces`, it needs no edge."""
    around = grown(mask, RIM) & ~grown(mask, RIM / 2) & ~pieces
    face, table = pixels[~grown(~(mask | pieces), RIM / 2) & mask], pixels[around]
    edge = mask & grown(~mask, 1) & ~grown(pieces, RIM / 2)
    if not (len(face) and len(table) and edge.any()):
        return False
    colour, ground = np.median(face, axis=0), np.median(table, axis=0)
    if not same_material(colour, ground):
        return False  # the network has seen it, and has taken it for a coin or the like
    contrast = abs(colour - ground).max()
    steps = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, disc(RIM / 2)).max(axis=2)
    strays = (np.percentile(abs(each), MOSTLY) for each in (face - colour, table - ground))
    is_even = max(strays) < EVEN * contrast
    is_sharp = np.mean(steps[edge] > STEP * contrast) > SHARP
    return contrast > CONTRAST and is_even and is_sharp
