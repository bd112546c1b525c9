"""From rough rings to true curves, in two looks at the picture."""

import numpy as np
import shapely

from polypuzzle.vision.contours.curves.fairing import faired
from polypuzzle.vision.contours.curves.mending import without_kinks
from polypuzzle.vision.contours.curves.tracing import FAINT, contrast_with, tint_against, traced
from polypuzzle.vision.rings import Array, outward, resampled, sample_across, signed_area, smoothed

REACH = (2.0, 0.02)  # how far an edge is sought from its chords: in pixels, and of a piece's size
CLEAR = 0.05  # of a piece's size: how far outside it the background is sampled
BARE = 0.15  # of the usual strength of a piece's edge; a weaker one is none
BRIEF = 0.3  # of a piece's size: the longest stretch with no edge that is cut short
LAST_REACH = 3.0  # pixels, for the second look
PINCH = 1.0, 0.7  # pixels by which the parts of a hole grow to meet, and shrink again
CLOSE = 0.5  # pixels, for both, beyond the width of the edge itself


def retraced(
    pixels: Array, rough: list[Array], size: float, die_cut: int, is_close: bool
) -> list[Array]:
    """The edge near each ring, of pieces about `size` across. The first `die_cut` are a jigsaw's.

    If `is_close`, the rings are on the right edge already, and must not stray to another.
    A ring that would be left with no area stays as it was.
    """

    def mended(rings: list[Array]) -> list[Array]:
        return without_kinks(rings[:die_cut], size) + rings[die_cut:] if die_cut else rings

    around = [sample_across(pixels, r, outward(r), np.array([CLEAR * size])) for r in rough]
    background = np.median(np.concatenate(around), axis=(0, 1))
    contrast = tint_against(background) if is_close else contrast_with(background)
    reach, last = (CLOSE, CLOSE) if is_close else (max(REACH[0], REACH[1] * size), LAST_REACH)
    paths = mended(rough)
    paths = [_on_edges(*found, size) for found in traced(pixels, paths, reach, contrast)]
    paths = [path for path, _ in traced(pixels, paths, last, contrast)]
    rings = []
    for old, path in zip(rough, mended(paths), strict=True):  # fluff has edges too
        ring = _untangled(faired(resampled(path, 1), size))
        rings.append(ring if signed_area(ring) * signed_area(old) > 0 else old)
    return rings


def _on_edges(path: Array, strength: Array, size: float) -> Array:
    """With a short cut wherever it briefly runs over bare background, as round a JPEG's noise."""
    bare = smoothed(strength, 2) < min(FAINT, BARE * np.median(strength))
    shift = int(bare.argmin())
    path, bare = np.roll(path, -shift, axis=0), np.roll(bare, -shift)
    stretch = np.cumsum(~bare)
    return path[~bare | (np.bincount(stretch)[stretch] > BRIEF * size)]


def _untangled(ring: Array) -> Array:
    """Without the small loop that a fibre may leave in it."""
    if len(ring) < 3 or shapely.is_valid(polygon := shapely.Polygon(ring)):
        return ring
    parts = shapely.get_parts(shapely.make_valid(polygon, method="structure", keep_collapsed=False))
    if signed_area(ring) < 0:  # holes that meet at a corner stay one
        grown = shapely.union_all(shapely.buffer(parts, PINCH[0], quad_segs=2))
        parts = shapely.get_parts(grown.buffer(-PINCH[1], 2))
    main = shapely.orient_polygons(max(parts, key=shapely.area), exterior_cw=signed_area(ring) < 0)
    return shapely.get_coordinates(main.exterior)[:-1]
