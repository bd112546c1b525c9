"""Allowing for the width of a laser's beam."""

import shapely

from polypuzzle.model import InputError

SHARPEST = 60.0  # mitre limit: a tip of 2 degrees keeps its point, and so can be moved back exactly


def offset(shape: shapely.Polygon, distance: float, mitre: float = SHARPEST) -> shapely.Polygon:
    """`shape` with every edge moved outward by `distance`, and its corners kept sharp."""
    if not distance:
        return shape
    moved = shape.buffer(distance, join_style="mitre", mitre_limit=mitre)
    whole = isinstance(moved, shapely.Polygon) and not moved.is_empty
    if not whole or len(moved.interiors) != len(shape.interiors):
        raise InputError(f"a hole, slot or neck is too fine for a beam of {2 * abs(distance):g} mm")
    return moved
