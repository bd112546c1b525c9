"""The cell of a frame that lies under a point of a sheet."""

import numpy as np
import shapely

from polypuzzle import api
from polypuzzle.model import InputError, Point
from polypuzzle.review.draft import Draft, Sheet

SLIVER = 0.1  # of the cell's width: what is thinner lies along the wall of a measured frame


def cell_at(draft: Draft, sheet: Sheet, point: Point) -> shapely.Polygon:
    """On the sheet, what `api.leave_open` would take from the frame for one more point."""
    if not (opening := draft.opening_at(sheet, point)):
        raise InputError("That is not in the frame. Tap a cell inside it.")
    camera = draft.frame_camera(opening)
    [(x, y)] = camera(np.array([point])).tolist()
    before, after = (
        shapely.union_all([shape.polygon for shape in api.leave_open(draft.puzzle, points).frame])
        for points in (draft.leave, [*draft.leave, (x, y)])
    )
    taken = before - after
    margin = SLIVER * taken.area**0.5
    cores = shapely.get_parts(taken.buffer(-margin, join_style="mitre"))
    if taken.is_empty or not shapely.area(cores).any():
        raise InputError("That cell is left open already.")
    cell = min(cores, key=shapely.Point(x, y).distance).buffer(margin, join_style="mitre")
    return shapely.transform(cell, camera.pixels)
