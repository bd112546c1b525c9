"""The print round each piece as samples, and its outline as edges: stretches of those."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.prints import colours_of, shows_print
from polypuzzle.search.evidence.prints.kernel import INK, SAMPLES, STRETCH, Inks
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import main_corners
from polypuzzle.search.geometry.polygons import Pose, perimeter
from polypuzzle.search.geometry.sides import jigsaw_sides

INWARD, ALONG = 0.5, 0.25  # the weight of each squared change in the variance of that prediction
BUSY, SURROUNDINGS = 3.0, 7.0  # samples, over which variances are averaged, and colours for detail
LEAST_VARIANCES = 0.5, 0.3  # in lightness and in hue: what rounding and a JPEG leave
FRINGE = 0.003  # the share of the variance in lightness that shows in the hue
GREY = 25.0  # levels: uneven light changes a detail as it would a colour that is so dark
OFF_OUTLINE = 0.15  # of a piece's size: an edge that is so far from it is that of a hole


class Look(NamedTuple):
    """How true a picture is to the print at a cut."""

    light: float  # the share by which that on two pieces differs
    onward: float  # the share of the change from the inner print to the edge's that goes on
    detail: float  # the weight of details, which a kerf or a poor outline shifts
    temper: float


FILE, SCAN, PHOTO = (
    Look(0.0, 0.5, 1.0, 0.09),
    Look(0.02, 0.25, 1.0, 0.07),
    Look(0.07, 0.0, 0.8, 0.06),
)
BEVELLED = Look(0.05, -0.15, 0.6, 0.045)  # die-cut: the inner print is the truer one
GLOSSY = BEVELLED._replace(light=0.15)  # and in a photo, some pieces catch the lamp


class Rings:
    """`edges` run from corner to corner. Curves with none have edges of about a piece's size."""

    def __init__(self, instance: Instance) -> None:
        self.instance, pieces = instance, instance.puzzle.pieces
        lengths = np.array([perimeter(piece[:1]) for piece in instance.pieces])
        stored = np.array([len(piece.edge_print) // 3 for piece in pieces])
        self.is_plain = np.array([not (p.edge_print and shows_print(p.edge_print)) for p in pieces])
        density = SAMPLES / instance.piece_size
        if (stored > 1).any():
            density = min(density, float(np.median((stored / lengths)[stored > 1])) / 2)
        self.counts = np.maximum(np.rint(density * lengths), 1).astype(int) * (stored > 0)
        self.firsts, self.densities = np.append(0, self.counts.cumsum()), self.counts / lengths
        self.outlines = shapely.get_exterior_ring(
            instance.shapes(Pose(number, False, 1, 0j) for number in range(len(pieces)))
        )
        self.edges = self._edges()
        self._order, self._run = self.members()
        self._edge = self._colours([piece.edge_print for piece in pieces])[self._order]
        inner = self._colours([piece.inner_print or piece.edge_print for piece in pieces])
        self._outward = self._edge - inner[self._order]

    def _colours(self, prints: list[bytes]) -> np.ndarray:
        rings = []
        for ring, count in zip(prints, self.counts.tolist(), strict=True):
            colours = colours_of(ring)
            whole, part = np.divmod((np.arange(count) + 0.5) * len(colours) / max(count, 1), 1)
            before, after = (colours.take(whole.astype(int) + k, 0, mode="wrap") for k in (0, 1))
            rings.append(before + part[:, None] * (after - before))
        return np.vstack(rings)

    def _edges(self) -> np.ndarray:
        edges, sides = [], self.instance.remember(jigsaw_sides)
        for number, count in enumerate(self.counts.tolist()):
            if sides:
                ends = count * np.append(sides.starts[number], sides.starts[number, 0] + 1)
            elif self.instance.is_curved:
                ends = np.linspace(0, count, 1 + max(1, round(count / SAMPLES)))
            else:
                corners = np.array(self.instance.remember(main_corners)[number])
                ends = self.located(np.full(len(corners), number), corners)
                ends = ends[0] + np.append((ends - ends[0]) % max(count, 1), count)
            edges += [(*each, number, False) for each in pairwise(ends) if count]
        return np.array(edges, STRETCH)

    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """The samples of all edges, in order, and the edge of each."""
        starts, stops = (np.rint(self.edges[end]).astype(int) for end in ("start", "stop"))
        sizes = np.maximum(stops - starts, 0)
        edge = np.arange(len(sizes)).repeat(sizes)
        steps = np.arange(len(edge)) - (sizes.cumsum() - sizes - starts)[edge]
        piece = self.edges["piece"][edge]
        return self.firsts[piece] + steps % self.counts[piece], edge

    def _averaged(self, values: np.ndarray, spread: float) -> np.ndarray:
        """Along each edge, and not round a corner, where the two sides of a seam part."""
        import cv2  # which plain puzzles should not wait for

        spots = np.arange(len(values)) + self._run * int(3 * spread)
        line = np.zeros((spots[-1] + 1, values.shape[1] + 1), np.float32)
        line[spots] = np.column_stack([values, np.ones(len(values))])
        line = cv2.GaussianBlur(line, (1, 2 * int(3 * spread) + 1), 0, sigmaY=spread)[spots]
        return line[:, :-1] / line[:, -1:]

    def inks(self, look: Look) -> Inks:
        steps = np.gradient(self._edge, axis=0) * (np.gradient(self._run) == 0)[:, None]
        busy = self._averaged(INWARD * self._outward**2 + ALONG * steps**2, BUSY)
        colours = self._edge + look.onward * self._outward
        usual, samples = self._averaged(colours, SURROUNDINGS), np.zeros(self.firsts[-1], INK)
        variances = busy[:, 0], busy[:, 1:].mean(axis=1) + FRINGE * busy[:, 0]
        least = np.add(LEAST_VARIANCES, (GREY * look.light) ** 2 / np.array([1, 3]))
        columns = *colours.T, *look.detail * (colours - usual).T, *(variances + least[:, None])
        for name, values in zip(INK.names or (), columns, strict=False):
            samples[name][self._order] = values
        samples["shade"][self._order] = (look.light * usual[:, 0]) ** 2
        return Inks(samples, self.firsts, self.is_plain, look.temper)

    def located(self, pieces: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Where some points of some pieces lie along their outlines, in samples."""
        spots = shapely.points(points.real, points.imag)
        return shapely.line_locate_point(self.outlines[pieces], spots) * self.densities[pieces]

    def stretches(
        self, pieces: np.ndarray, flipped: np.ndarray, starts: np.ndarray, stops: np.ndarray
    ) -> np.ndarray:
        """Those along edges that have their pieces on the left, mirrored if `flipped`."""
        middles, found = (starts + stops) / 2, np.zeros(len(pieces), STRETCH)
        middles = np.where(flipped, -middles.conj(), middles)
        off = shapely.distance(self.outlines[pieces], shapely.points(middles.real, middles.imag))
        half = np.abs(stops - starts) / 2 * np.where(flipped, -1, 1) * self.densities[pieces]
        half *= off < OFF_OUTLINE * self.instance.piece_size
        centres = self.located(pieces, middles)
        found["start"], found["stop"] = centres - half, centres + half
        found["piece"], found["flipped"] = pieces, flipped
        return found
