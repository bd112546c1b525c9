"""The print along the edges of pieces that were split or reshaped, and that no picture shows."""

import numpy as np
import shapely

from polypuzzle.model import Shape
from polypuzzle.prints import triples
from polypuzzle.vision.rings import resampled


def carried_over(edge_print: bytes, old: Shape, new: Shape) -> bytes:
    """Each step of `new` has the nearest print of `old`."""
    if not edge_print:
        return b""
    colours, ring = triples(edge_print), old.polygon.exterior
    steps = shapely.points(resampled(np.array(new.outline), ring.length / len(colours)))
    nearest = shapely.line_locate_point(ring, steps, normalized=True) * len(colours)
    return colours[nearest.round().astype(int) % len(colours)].tobytes()
