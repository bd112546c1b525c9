"""Finding each piece in the finished picture, as on the box.

The `locator` takes `glancing` and then `aligning` to each of the `faces`. A few busy ones are
sought at every scale. From those that are found, `fitting` gives the cameras and the colours, under
which all are sought, and given their `odds`.
"""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from polypuzzle.images import page_numbers, read_page
from polypuzzle.model import InputError, Puzzle, Reference
from polypuzzle.vision.reference.aligning import Slack
from polypuzzle.vision.reference.bounds import bounds_of
from polypuzzle.vision.reference.faces import Face
from polypuzzle.vision.reference.locator import Found, Locator
from polypuzzle.vision.reference.odds import PLAIN, anchors_among, lead, places_of
from polypuzzle.vision.reference.sheets import rung_of

# With nothing known; once a few faces are found; and once the cameras and colours are settled.
FIRST, ROUGH, FINE = Slack(0.12, 2.5, 50.0), Slack(0.08, 1.6, 20.0), Slack(0.025, 1.3, 12.0)
FEW_GLANCES, GLANCES = 100, 300  # that are looked at closely: for a busy face, and for any
SEEDS, SOME, EACH = 12, 30, 4  # busy faces: for the scale; for the cameras; and from each picture
CLOSEST = 1  # rung: the picture may be cropped, or the pieces have strays among them
MOST_CELLS, FEWEST_PIXELS = 8000, 14  # in the picture, the table with it; and across a piece there
OTHER_HEIGHTS = -3, 3  # rungs at which a photo is tried again, if none of its pieces was found
CLEAR = 2 * PLAIN  # a lead that a wrong picture hardly ever gives,
FOUND = 0.2  # and the share of the busy faces that have it in the right one
CLOSE = 0.3  # the most misfit of such a face, over its variance
SMALLEST = 32  # pixels along a side of the picture
BOUNDS_ACROSS = 8  # samples to a piece, in the copy where the picture's sides are sought


def with_reference(puzzle: Puzzle, path: str) -> Puzzle:
    """The puzzle with the places of its pieces in a picture, and its photos' cameras mended."""
    page, *more = page_numbers(path)
    pixels = read_page(path, page).pixels
    if more or min(pixels.shape[:2]) < SMALLEST:
        fault = "has several pages" if more else "is only a few pixels large"
        raise InputError(f"{path}: it {fault}. Give one photo of the box, or the artwork.")
    locator = Locator(puzzle, pixels)
    if not (faces := locator.faces(puzzle.shapes)):
        raise InputError(f"{path}: no piece is from a scan or a photo, so none can be found in it.")
    faces.sort(key=lambda face: -face.contrast * face.radius)
    found = _check(path, _at_any_scale(locator, faces[:SEEDS]))
    names = _busiest(faces)
    for slack in (FIRST, ROUGH):
        locator.learn(anchors_among(found))
        found = _check(path, _from_any_height(locator, locator.faces(names), slack))
    locator.learn(anchors_among(found))
    found = _check(path, locator.found(locator.faces(puzzle.shapes), FINE, GLANCES), names)
    if len(found) > SOME:  # far more are now known to show the light on the rest
        locator.learn_colours(anchors_among(found))
        found |= locator.found([face for face in found if lead(found[face]) < PLAIN], FINE, GLANCES)
    coarse = locator.picture.on_rung(rung_of(locator.usual / BOUNDS_ACROSS))
    bounds = bounds_of(coarse, np.array([view["spot"] for _, view in anchors_among(found, CLEAR)]))
    places = tuple(places_of(found, locator.usual, locator.is_square))
    return replace(locator.puzzle, reference=Reference(path, locator.box, bounds, places))


def _at_any_scale(locator: Locator, seeds: list[Face]) -> Found:
    """From pieces that fill the picture to ever smaller ones, until they are plainly past it.

    A fit makes up for a rung, so every other is tried.
    """
    cells = min(MOST_CELLS, math.prod(locator.box.size) / FEWEST_PIXELS**2)
    furthest = rung_of(math.sqrt(locator.region.area / cells) / locator.usual)
    best, most = Found(), -1.0
    for zoom in range(CLOSEST, min(furthest, 0) - 2, -2):
        found = locator.found(seeds, FIRST, FEW_GLANCES, zoom)
        if (mean := float(np.mean([*map(lead, found.values())]))) > most:
            best, most = found, mean
        elif most > CLEAR:
            break
    return best


def _busiest(faces: list[Face]) -> list[str]:
    """The first of some faces, and the first of each picture that has several."""
    shown = defaultdict(list)
    for face in faces:
        shown[face.picture].append(face)
    chosen = faces[:SOME] + [face for own in shown.values() if own[1:] for face in own[:EACH]]
    return [*dict.fromkeys(face.name for face in chosen)]


def _from_any_height(locator: Locator, faces: list[Face], slack: Slack) -> Found:
    found = locator.found(faces, slack, FEW_GLANCES)
    for zoom in OTHER_HEIGHTS if slack is FIRST else ():
        known = {face.picture for face, _ in anchors_among(found, CLEAR)}
        again = locator.found(
            [f for f in faces if f.picture not in known], slack, FEW_GLANCES, zoom
        )
        found |= {face: views for face, views in again.items() if lead(views) > CLEAR}
    return found


def _check(path: str, found: Found, busy: list[str] | None = None) -> Found:
    """`found`, if enough of its faces, or of the `busy` ones, are plainly in the picture."""
    tried = {face: views for face, views in found.items() if not busy or face.name in busy}
    clear = sum(v["misfit"] < CLOSE * v["variance"] for _, v in anchors_among(tried, CLEAR))
    if clear < FOUND * len(tried):
        raise InputError(
            f"{path}: the pieces are not found in this picture, so it seems to be another"
            " puzzle's. If it is right, take it again, sharp and without glare, and lay the pieces"
            " face up. A picture that is plain, or repeats itself, is of no use: leave it out."
        )
    return found
