"""Among pieces that stand out, the network takes one of nearly the table's colour for a stain."""

from dataclasses import replace

import cv2
import numpy as np

from polypuzzle.vision.colours import same_material
from polypuzzle.vision.rings import Array, border, disc
from polypuzzle.vision.segment.looks import Look, resized
from polypuzzle.vision.segment.network import Maps
from polypuzzle.vision.segment.regions import RIM, labelled, large_patches, windows

COARSE, AROUND = 5, 21  # cells to a piece's size, and across the square whose median is the table's
CONTRAST = 8  # levels, at least; a lamp's brightest spot has an edge of one or two
VISIBLE = CONTRAST / 2
AREAS = 0.15, 4  # of a typical piece's
STEP, SHARP = 0.7, 0.9  # of its contrast: the change at its edge; the share of the edge with that
EVEN = 0.25  # of its contrast: the most by which it, or the table around it, varies


def with_faint_pieces(look: Look) -> Look:
    """Unlike a shadow or a stain, such a piece is even, and has a sharp edge all round."""
    if not look.pieces:
        return look
    pixels, sure = cv2.blur(look.pixels, (3, 3)), [region.label for region in look.sure]
    taken = cv2.dilate(np.isin(look.labels, sure).view(np.uint8), disc(RIM / 2)) > 0
    bare = pixels.copy()
    bare[taken] = look.taken_for_table
    table = cv2.medianBlur(resized(bare, COARSE / look.size), AROUND)
    differences = cv2.absdiff(pixels, cv2.resize(table, pixels.shape[1::-1]))
    apart = np.maximum.reduce(cv2.split(differences)) * ~taken
    least, most = np.multiply(AREAS, look.size**2)
    patches = large_patches(cv2.medianBlur(apart, 3) > VISIBLE, least)
    faces, on_border = np.zeros_like(look.maps.face), set(border(patches).tolist())
    for number, window in windows(patches, 2 * RIM).items():
        patch = patches[window] == number
        if number not in on_border and patch.sum() < most:
            face = patch & (apart[window] > np.median(apart[window][patch]) / 2)
            faces[window] += face * _is_cut(pixels[window], face.view(np.uint8))
    if not faces.any():
        return look
    face, core, clutter = look.maps
    maps = Maps(np.maximum(face, faces), np.maximum(core, cv2.erode(faces, disc(2))), clutter)
    return replace(look, maps=maps, labels=labelled(maps))


def _is_cut(pixels: Array, mask: Array) -> bool:
    near, far = (cv2.dilate(mask, disc(reach)) for reach in (RIM / 2, RIM))
    face, table = pixels[cv2.erode(mask, disc(RIM / 2)) > 0], pixels[far > near]
    if not (len(face) and len(table)):
        return False
    if not same_material(face.mean(axis=0), table.mean(axis=0)):
        return False  # the network has seen it, and has taken it for a coin or the like
    contrast = abs(face.mean(axis=0) - table.mean(axis=0)).max()
    steps = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, disc(RIM / 2)).max(axis=2)
    is_even = all(each.std(axis=0).max() < EVEN * contrast for each in (face, table))
    is_sharp = np.mean(steps[mask > cv2.erode(mask, disc(1))] > STEP * contrast) > SHARP
    return contrast > CONTRAST and is_even and is_sharp
