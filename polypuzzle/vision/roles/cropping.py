"""A picture cropped to one figure, whose edges then lie along the picture's own."""

from dataclasses import replace

import numpy as np
import shapely

from polypuzzle.vision.reading import Scene

JOINED = 0.01  # of the picture's longer side: half the widest gap between parts of one figure
LONE = 0.85  # of all the area in its picture, for a figure to count as alone there
CLOSE = 0.85  # of the picture's width and height, which a figure cropped close spans at least
TIGHT = 0.98  # the same for a hollow one, which might else be a part of a frame
FLUSH = 0.7  # of the picture's edge; along more, a figure shows too little of its own outline
EVEN = 0.9, 30  # the share of the ground that is within so many levels of its colour
HOLLOW = 0.6  # of its hull, which such a part fills at most


def take_in_cropped(scene: Scene, is_named: bool) -> None:
    """Count a lone figure's parts at the edge as whole, if the picture was cropped to it.

    A figure that `is_named` as the frame is taken however it was cropped. Its parts then stay
    `at_border`, since they may go on beyond it.
    """
    found = scene.found
    is_desk = bool(found.pieces) and any(figure.unclear for figure in found.remnants)
    if found.frames or is_desk or not found.remnants:
        return
    figures = found.remnants + found.pieces
    shapes = np.array([figure.polygon for figure in figures])
    groups = shapely.get_parts(shapely.union_all(shapely.buffer(shapes, JOINED * max(scene.size))))
    is_part = shapely.intersects(shapes, groups[shapely.area(groups).argmax()])
    whole = shapely.union_all(shapes[is_part])
    if shapely.contains(whole.convex_hull, shapes[~is_part]).sum() > 1:
        return  # a desk, round the sheet that the pieces lie on
    is_hollow = whole.area < HOLLOW * whole.convex_hull.area
    span = (np.ptp(np.reshape(whole.bounds, (2, 2)), axis=0) / scene.size).min()
    is_cropped = span > (TIGHT if is_hollow else CLOSE)
    rim = shapely.box(0, 0, *scene.size).exterior
    flush = (rim & whole.buffer(JOINED * max(scene.size))).length / rim.length
    is_cropped = is_cropped and _has_even_ground(scene, shapes)
    if scene.is_cut_out and len(figures) == 1:  # it was trimmed to its own bounds
        is_cropped, flush = True, 0.0
    if whole.area < LONE * shapely.area(shapes).sum() or flush > FLUSH:
        return
    if is_cropped or (is_named and (is_part.sum() > 1 or not is_hollow)):
        parts, group = [f for f, chosen in zip(figures, is_part, strict=True) if chosen], object()
        found.remnants = [figure for figure in found.remnants if figure not in parts]
        found.pieces = [figure for figure in found.pieces if figure not in parts]
        found.pieces += [
            replace(p, group=group, at_border=p.at_border and not is_cropped) for p in parts
        ]


def _has_even_ground(scene: Scene, shapes: np.ndarray) -> bool:
    """Unlike an ordinary photo, whose subject also runs off it."""
    step = max(scene.size) / max(scene.thumbnail.shape[:2])
    y, x = (np.indices(scene.thumbnail.shape[:2]) + 0.5) * step
    ground = scene.thumbnail[~shapely.contains_xy(shapely.union_all(shapes).buffer(2 * step), x, y)]
    if not len(ground):
        return True
    return bool(np.mean(abs(ground - np.median(ground, axis=0)).max(axis=1) < EVEN[1]) > EVEN[0])
