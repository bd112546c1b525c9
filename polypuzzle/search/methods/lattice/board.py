"""The cells of a frame, numbered across all of its openings, and the frame's symmetries."""

import numpy as np
import shapely

from polypuzzle.search.methods.lattice.forms import CellTable
from polypuzzle.search.methods.lattice.grids import ring_points, xy
from polypuzzle.search.methods.lattice.snap import SnappedPuzzle


class CellBoard:
    """`openings` holds each opening's cells, and `centres` where each cell is in the real frame."""

    def __init__(self, snapped: SnappedPuzzle) -> None:
        self.snapped = snapped
        self.openings: list[CellTable] = []
        self.centres = np.zeros(0, complex)
        for opening in snapped.openings:
            centres = snapped.grid.cells_in(opening.polygon)
            self.openings.append(CellTable(centres, snapped.grid, first=len(self.centres)))
            self.centres = np.append(self.centres, opening.real(centres))

    def __len__(self) -> int:
        return len(self.centres)

    def has_walls(self) -> bool:
        """Whether the openings meet at points at most, so that no piece can lie in two."""
        frame = np.array([opening.polygon for opening in self.snapped.puzzle.frame])
        near = shapely.buffer(frame, self.snapped.rounding, quad_segs=1)
        first, second = shapely.STRtree(frame).query(near, "intersects")
        shared = shapely.intersection(near[first], frame[second])[first != second]
        return bool((shapely.length(shared) < self.snapped.pitch.unit).all())

    def symmetries(self) -> np.ndarray:
        """A row for each turn or mirror of the frame onto itself: where it takes each cell."""
        middle, slack = self.centres.mean(), self.snapped.slack
        rings = [opening.real(ring_points(opening.polygon)) for opening in self.snapped.openings]
        corners, centres = np.unique(np.concatenate(rings)) - middle, self.centres - middle
        farthest = corners[np.abs(corners).argmax()]
        trees = [shapely.STRtree(shapely.points(xy(points))) for points in (corners, centres)]
        found = []
        for target in corners[np.abs(corners) >= abs(farthest) - slack]:
            for mirror in np.asarray, np.conj:
                turn = np.exp(1j * np.angle(target / mirror(farthest)))
                for tree, points in zip(trees, (corners, centres), strict=True):
                    moved = shapely.points(xy(mirror(points) * turn))
                    _, images = tree.query_nearest(moved, slack, all_matches=False)
                    if len(images) < len(points):
                        break
                else:
                    if len(set(images)) == len(images):
                        found.append(images)
        return np.unique(found, axis=0)
