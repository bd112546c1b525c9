"""The true corners of a polygon."""

import numpy as np
import shapely


def straightened(polygon: shapely.Polygon, slack: float) -> shapely.Polygon:
    """`polygon` without the corners that lie within `slack` of a straight edge."""

    def corners(ring: shapely.LinearRing) -> np.ndarray:
        keep = (shapely.get_coordinates(ring)[:-1] @ (1, 1j)).tolist()
        # Douglas-Peucker may keep a point on an edge that is parallel to the chord it tests.
        for index in reversed(range(len(keep))):
            before, here, after = keep[index - 1], keep[index], keep[(index + 1) % len(keep)]
            twice_area = abs(((here - before).conjugate() * (after - before)).imag)
            if len(keep) > 3 and twice_area <= slack * abs(after - before):
                del keep[index]
        return np.array([(point.real, point.imag) for point in keep])

    outline, *holes = map(corners, shapely.get_rings(polygon.simplify(slack)))
    straight = shapely.Polygon(outline, holes)
    return straight if straight.is_valid else polygon
