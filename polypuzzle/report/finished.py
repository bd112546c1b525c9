"""The finished picture: the object alone, as sharp as its scans, evenly lit, on no ground."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from polypuzzle.images import encoded, has_shape, read_page
from polypuzzle.model import InputError, Picture, Placement, Result
from polypuzzle.prints import triples
from polypuzzle.report import FINISHED, prints
from polypuzzle.report.assembly import FACE_DOWN, flipped_share, turned_over
from polypuzzle.report.prints import Canvas, Raster

MOST_PIXELS, LONGEST_SIDE = 80e6, 30_000  # past these, the picture is shrunk
BOXY = 0.9  # of the box round it: a picture that fills so much has sides to go by
BESIDE = 0.06  # of a piece's size: two steps of print that are so near lie across a seam
DARK = 12.0  # levels that are added before a ratio is taken, since black is all noise
SEAM_OVER_LIGHT = 0.1  # the variance of a seam's ratio, over that of the light on a piece


def render(result: Result, turn: int = 0) -> bytes:
    """A PNG of the largest group, turned clockwise by `turn` degrees."""
    if turn % 90:
        raise InputError(f"the picture is turned by quarters: 90, 180 or 270, not {turn}.")
    result = turned_over(result) if flipped_share(result) >= FACE_DOWN else result
    shown = {name: picture for picture in result.puzzle.pictures for name in picture.pieces}
    group = set(result.groups[0] if result.groups else result.puzzle.shapes) & shown.keys()
    if not (placed := [each for each in result.placements if each.piece in group]):
        raise InputError("no piece from a scan or a photo is placed, so there is no picture.")
    placed = _squared(result, placed)
    shapes = [each.polygon(result.puzzle.shapes[each.piece]) for each in placed]
    seen = [shapely.Polygon(shown[each.piece].pieces[each.piece]) for each in placed]
    bounds = tuple(shapely.total_bounds(shapes))
    size = np.subtract(bounds[2:], bounds[:2])
    scale = math.sqrt(np.median(shapely.area(seen) / shapely.area(shapes)))
    scale = min(scale, math.sqrt(MOST_PIXELS / size.prod()), LONGEST_SIDE / size.max())
    canvas, gains = Canvas(result, bounds, scale), _gains(result, placed, shapes)
    for picture in result.puzzle.pictures:
        if rings := {
            n: ring for n, ring in picture.pieces.items() if n in group and shown[n] is picture
        }:
            faces = prints.faces(_pixels(picture), rings, result.puzzle.shapes, picture.camera)
            for placement, gain in zip(placed, gains, strict=True):
                if face := faces.get(placement.piece):
                    canvas.paint(
                        replace(face, gain=tuple(gain)) if face.fringe else face, placement
                    )
    pixels = np.dstack([canvas.whole.pixels, np.where(canvas.claims, np.uint8(255), np.uint8(0))])
    return encoded(np.rot90(pixels, -turn // 90), ".png", FINISHED)


def _squared(result: Result, placed: Sequence[Placement]) -> list[Placement]:
    """Level with the page, as a frame that was laid down by hand is not."""
    outlines = [each.move(result.puzzle.shapes[each.piece].outline) for each in placed]
    hull = shapely.multipoints(np.vstack(outlines)).convex_hull
    if (box := hull.oriented_envelope).area * BOXY > hull.area:
        return list(placed)
    across, down = np.subtract(*box.exterior.coords[1::-1])
    level = Placement("", False, 45 - (math.degrees(math.atan2(down, across)) + 45) % 90, (0, 0))
    return [
        replace(
            p, rotation=p.rotation + level.rotation, translation=level.move((p.translation,))[0]
        )
        for p in placed
    ]


def _pixels(picture: Picture) -> Raster:
    pixels = read_page(picture.path, picture.page).pixels
    if not has_shape(pixels, picture.size):
        raise InputError(f"{picture.path} has changed since it was read. Solve the puzzle again.")
    return Raster(pixels, (0, 0, *picture.size))


def _gains(
    result: Result, placed: Sequence[Placement], shapes: Sequence[shapely.Polygon]
) -> np.ndarray:
    """For each piece, the factors on red, green and blue that make its seams show least."""
    rings = {piece.id: piece.edge_print for piece in result.puzzle.pieces}
    colours = [triples(rings[each.piece]) for each in placed]
    owners = np.arange(len(placed)).repeat([*map(len, colours)])
    if not len(owners):
        return np.ones((len(placed), 3))
    outlines = [each.move(result.puzzle.shapes[each.piece].outline) for each in placed]
    steps = np.concatenate([np.arange(len(each)) / max(len(each), 1) for each in colours])
    lines = np.array([*map(shapely.LinearRing, outlines)])[owners]
    spots = shapely.get_coordinates(shapely.line_interpolate_point(lines, steps, normalized=True))
    reach = result.kerf + BESIDE * math.sqrt(np.median(shapely.area(shapes)))
    one, two = KDTree(spots).query_pairs(reach, output_type="ndarray").T
    one, two = one[owners[one] != owners[two]], two[owners[one] != owners[two]]
    levels = np.log(np.vstack(colours) + DARK)
    pairs, seam, counts = np.unique(
        owners[one] * len(placed) + owners[two], return_inverse=True, return_counts=True
    )
    seams = np.split((levels[two] - levels[one])[seam.argsort()], counts.cumsum()[:-1])
    ratios = np.array([np.median(each, axis=0) for each in seams if len(each)]).reshape(-1, 3)
    rows = np.tile(np.arange(len(pairs)), 2)
    sides = (
        np.repeat([1.0, -1.0], len(pairs)),
        (rows, np.concatenate(np.divmod(pairs, len(placed)))),
    )
    across = sparse.csr_array(sides, (len(pairs), len(placed)))
    weighted = across.T * (counts / counts.max(initial=1))
    normal = weighted @ across + SEAM_OVER_LIGHT * sparse.eye_array(len(placed))
    return np.exp(spsolve(normal.tocsc(), weighted @ ratios).reshape(-1, 3))
