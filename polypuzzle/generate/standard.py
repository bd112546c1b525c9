"""What makes a piece fit to cut, to handle and to scan."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

# A piece of quality 1 just meets all of these. Lengths are in sides of a square of the mean area.
AREA = 0.2
EDGE = 0.15  # the shortest edge, and the narrowest neck or slot
TIP = 30.0  # degrees: the sharpest tip or notch
BEND = 14.0  # degrees: a fainter corner is lost in a scan
# Two spots on an outline are a neck if the way round is this many times the way across.
NECK_DETOUR = 4.0
# Where a frame allows no piece of quality 1, this much will do.
PASSABLE = 0.5
# A cut may end almost anywhere on a curve of the frame, which is a row of faint corners: edges
# there may be this many times shorter.
ON_CURVE = 8


class PieceStandard:
    """Judges the pieces cut from a frame. The frame's own corners and necks are no fault."""

    def __init__(self, frame: Sequence[shapely.Polygon], pieces: int) -> None:
        self.frame = shapely.MultiPolygon(frame)
        self.pieces = pieces
        self.side = math.sqrt(self.frame.area / pieces)
        self.epsilon = 1e-8 * self.side
        self.rim = self.frame.boundary
        shapely.prepare([self.frame, self.rim])
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(frame)]
        shortest = min(np.hypot(*np.diff(ring, axis=0).T).min() for ring in rings)
        self.rim_edge = min(EDGE * self.side, shortest / 3)

    def on_rim(self, points: np.ndarray) -> np.ndarray:
        return shapely.dwithin(self.rim, shapely.points(points), self.epsilon)

    def quality(self, piece: shapely.Polygon) -> float:
        """1 for a sound piece, and toward 0 for a sliver."""
        quality = min(1.0, piece.area / (AREA * self.side**2))
        if quality < PASSABLE:
            return quality
        if shapely.get_num_interior_rings(piece):  # better to cut through to the island
            margin = min(piece.exterior.distance(hole) for hole in piece.interiors)
            quality = min(PASSABLE, margin / (EDGE * self.side))
        points = shapely.get_coordinates(piece.exterior)
        ring = points[:, 0] + 1j * points[:, 1]
        corners, edges = ring[:-1], ring[1:] - ring[:-1]
        lengths = np.abs(edges)
        before = np.arange(len(edges)) - 1
        rim_edges = self.on_rim((points[:-1] + points[1:]) / 2)
        rim_corners = rim_edges | rim_edges[before]

        turns = np.abs(np.angle(edges / edges[before], deg=True))
        shortest = np.where(rim_edges, self.rim_edge, EDGE * self.side)
        shortest[rim_edges & (np.minimum(turns, np.roll(turns, -1)) < BEND)] /= ON_CURVE
        edge = (lengths / shortest).min()
        turns = turns[~(rim_edges & rim_edges[before])]
        quality = min(quality, edge, (180 - turns.max(initial=0)) / TIP)
        quality = min(quality, turns.min(initial=180) / BEND)
        if quality < PASSABLE:
            return float(quality)

        offsets = corners[:, None] - corners  # from each edge's start to each corner
        along = (offsets / edges).real.clip(0, 1)
        across = np.abs(offsets - along * edges)
        starts = lengths.cumsum() - lengths
        around = np.abs(starts[:, None] - starts - along * lengths)
        around = np.minimum(around, lengths.sum() - around)
        necks = (around > NECK_DETOUR * across + self.epsilon) & ~np.outer(rim_corners, rim_edges)
        return float(min(quality, across[necks].min(initial=np.inf) / (EDGE * self.side)))
