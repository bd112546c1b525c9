"""A scene under one `Fit`, laid out in the kernels' tables; and moves read back as poses."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from polypuzzle.search.kernel.records import (
    EDGE_END,
    FACE,
    KIND,
    MOVE,
    SEGMENT,
    STALE,
    WALL_END,
    Tables,
)
from polypuzzle.search.kernel.region import UNLINKED
from polypuzzle.search.kinds import sort_into_kinds, turns
from polypuzzle.search.outlines import true_frame, true_pieces
from polypuzzle.search.scene import Fit, Loop, Outline, Pose, Scene, area, mirrored, polygon

SUMS = 96  # how many of the smallest sums of angles, and of lengths, are tabled
DEEPEST = 1.6  # reaches of overlap that noise may cause: a scorched tip is far worse than an edge
CRISP = 5.0  # reaches
MOST_UNITS = 8192  # the finest division of the area that is tried for subset sums
RAREST = 0.05  # the fewest chance matches that a length or an angle is credited with


def _ends(loops: Sequence[Loop], dtype: np.dtype) -> np.ndarray:
    """Both ends of every edge of `loops`, linked round each loop."""
    starts = np.array([point for loop in loops for point in loop], complex)
    sizes = np.array([len(loop) for loop in loops], int)
    after = np.arange(1, len(starts) + 1)
    after[np.cumsum(sizes) - 1] -= sizes
    runs = starts[after] - starts
    lengths = np.maximum(np.abs(runs), 1e-300)
    ends = np.zeros(2 * len(starts), dtype)
    points = np.stack([starts, starts[after]], axis=1).ravel()
    headings = np.stack([runs / lengths, -runs / lengths], axis=1).ravel()
    ends["x"], ends["y"] = points.real, points.imag
    ends["ux"], ends["uy"], ends["length"] = headings.real, headings.imag, lengths.repeat(2)
    ends["link"][1::2] = 2 * after
    ends["link"][2 * after] = np.arange(1, len(ends), 2)
    ends["angle"][2 * after] = ends["angle"][1::2] = np.pi - np.angle(runs[after] * runs.conj())
    return ends


def _worth(values: np.ndarray, spread: np.ndarray, population: np.ndarray) -> np.ndarray:
    """The evidence in matching each value: the log of how few of the population would by chance.

    Chance goes by the density of the population, or by the count of equal values if that is more.
    """
    population = np.sort(population)

    def within(window: np.ndarray) -> np.ndarray:
        return population.searchsorted(values + window) - population.searchsorted(values - window)

    window = np.maximum(2 * spread, values / 8)
    by_density = np.maximum((within(window) - 1) * spread / window, RAREST)
    equal = within(spread) - 2  # a value and its one mate
    return np.log(len(population) / np.maximum(by_density, equal - np.sqrt(by_density)))


def _sums(values: np.ndarray, slack: float) -> np.ndarray:
    """The smallest sums of any number of `values`, in order."""

    def smallest(numbers: np.ndarray) -> np.ndarray:
        numbers = np.sort(numbers)
        cells = np.floor(numbers / slack)
        return numbers[np.diff(cells, prepend=-1) > 0][:SUMS]

    sums = smallest(values)
    while True:
        more = smallest(np.concatenate([sums, np.add.outer(sums, sums).ravel()]))
        if len(more) == len(sums) and np.abs(more - sums).max() <= slack:
            return sums
        sums = more


def _area_unit(areas: np.ndarray, total: float, slack: float) -> float:
    """The largest area that all `areas` are whole multiples of, or 0 if it would be tiny."""
    units = areas.min() / np.arange(1, int(MOST_UNITS * areas.min() / total) + 1)
    for size in areas:
        units = units[np.abs(size - units * np.round(size / units)) < slack]
    return float(units[0]) if len(units) and units[0] > 100 * slack else 0.0


def _cores(outlines: Sequence[Outline], reach: float) -> list[np.ndarray]:
    """The sides of each outline once shrunk by `reach`, or by less if it would vanish."""
    shapes = np.array([polygon(outline) for outline in outlines])
    thickness = shapely.area(shapes) / shapely.length(shapes)
    cores = shapely.buffer(shapes, -np.minimum(reach, 1.6 * thickness), join_style="mitre")
    gone = shapely.is_empty(cores)
    cores[gone] = shapely.buffer(shapes[gone], -0.9 * thickness[gone], join_style="mitre")
    parts, owners = shapely.get_parts(cores, return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    points, ring_numbers = shapely.get_coordinates(rings, return_index=True)
    joined = ring_numbers[1:] == ring_numbers[:-1]
    sides = np.hstack([points[:-1], points[1:]])[joined]
    bounds = owners[ring_parts[ring_numbers[1:][joined]]].searchsorted(np.arange(1, len(shapes)))
    return np.split(sides, bounds)


class Board:
    """The tables and first walls of a search, without the pieces that are mere specks."""

    def __init__(
        self, scene: Scene, fit: Fit, pieces: dict[int, Outline] | None = None, framed: bool = True
    ) -> None:
        self.scene, self.fit = scene, fit
        pieces = pieces or true_pieces(scene, fit)
        self.outlines, self.frame = pieces, true_frame(scene, fit) if framed else []
        self.pieces = len(pieces)
        self._slack = fit.likeness * fit.noise
        self.kinds = sort_into_kinds(pieces, scene.puzzle.flips, self._slack)
        self.faces: list[tuple[int, bool]] = []  # the kind, and whether it is mirrored
        self.tables = self._tables()
        self.walls = _ends(self.frame, WALL_END)
        self.walls["link"], self.walls["doubt"], self.walls["of_frame"] = UNLINKED, STALE, True

    def _tables(self) -> Tables:
        fit = self.fit
        outlines: list[Outline] = []
        cores, distinct = [], []
        shrunk = _cores(
            [kind.outline for kind in self.kinds], fit.reach * (DEEPEST if fit.noisy else 1)
        )
        for number, (kind, core) in enumerate(zip(self.kinds, shrunk, strict=True)):
            sides = [(kind.outline, core)]
            back = mirrored(kind.outline)
            if self.scene.puzzle.flips and not any(turns(back, kind.outline, self._slack)):
                sides.append((back, core * [-1, 1, -1, 1]))
            symmetry = sum(1 for _ in turns(kind.outline, kind.outline, self._slack))
            symmetry = math.gcd(symmetry or 1, len(kind.outline[0]))
            for flipped, (outline, sides_of_core) in enumerate(sides):
                self.faces.append((number, bool(flipped)))
                outlines.append(outline)
                cores.append(sides_of_core)
                outer, *holes = map(len, outline)
                distinct += [edge < outer // symmetry for edge in range(outer)] + [True] * sum(
                    holes
                )

        ends = _ends([loop for outline in outlines for loop in outline], EDGE_END)
        faces = np.zeros(len(outlines), FACE)
        counts = np.array([2 * sum(map(len, outline)) for outline in outlines])
        faces["stop"] = np.cumsum(counts)
        faces["first"] = first = faces["stop"] - counts
        faces["core_stop"] = np.cumsum([len(core) for core in cores])
        faces["core_first"][1:] = faces["core_stop"][:-1]
        faces["kind"] = [number for number, _ in self.faces]
        faces["radius"] = np.maximum.reduceat(np.hypot(ends["x"], ends["y"]), first)
        for axis, low, high in (("x", "left", "right"), ("y", "low", "high")):
            faces[low] = np.minimum.reduceat(ends[axis], first)
            faces[high] = np.maximum.reduceat(ends[axis], first)
        ends["face"] = np.arange(len(faces)).repeat(counts)
        ends["kind"] = faces["kind"][ends["face"]]
        ends["distinct"] = np.repeat(distinct, 2)

        kinds = np.zeros(len(self.kinds), KIND)
        kinds["area"] = [area(kind.outline) for kind in self.kinds]
        kinds["count"] = [len(kind.members) for kind in self.kinds]
        kinds["ends"] = np.bincount(ends["kind"], ends["distinct"])
        total = max(float(kinds["area"] @ kinds["count"]), self.scene.frame_area)
        self.area_unit = 0.0 if fit.noisy else _area_unit(kinds["area"], total, fit.noise / 3)
        self.area_units = int(total / self.area_unit) if self.area_unit else 0
        self.ends_of_all_pieces = sum(
            2 * len(loop) for piece in self.scene.pieces for loop in piece
        )
        if self.area_unit:
            kinds["units"] = np.round(kinds["area"] / self.area_unit)

        # A corner is found where two lines cross, so it is unsure when they are nearly parallel.
        angles, lengths = ends["angle"], ends["length"]
        ends["slack"] = 1 + np.minimum(2.0, 0.4 * np.abs(np.cos(angles) / (np.sin(angles) + 1e-9)))
        fronts = ends[::2][~np.array([flipped for _, flipped in self.faces])[ends["face"][::2]]]
        spread = fit.noise * (ends["slack"] + ends["slack"][np.arange(len(ends)) ^ 1])
        ends["length_worth"] = _worth(lengths, spread, fronts["length"])
        spread = 2 * fit.noise * np.hypot(1 / lengths, 1 / lengths[ends["link"]])
        ends["angle_worth"] = _worth(angles, spread, fronts["angle"])

        usable = np.flatnonzero(ends["distinct"]).astype(np.int32)
        by_angle = usable[np.argsort(angles[usable], kind="stable")]
        by_length = usable[np.argsort(lengths[usable], kind="stable")]
        return Tables(
            ends,
            faces,
            kinds,
            np.ascontiguousarray(np.concatenate(cores)).view(SEGMENT).ravel(),
            by_angle,
            angles[by_angle],
            by_length,
            lengths[by_length],
            np.zeros(0) if fit.noisy else _sums(fronts["angle"], 2e-5),
            np.zeros(0) if fit.noisy else _sums(fronts["length"], fit.noise),
        )

    def moves(self, poses: Sequence[Pose]) -> tuple[np.ndarray, list[Pose]]:
        """The moves that put pieces in `poses`, one after the other, and the poses they stand for."""
        members = {
            member.piece: (number, member)
            for number, kind in enumerate(self.kinds)
            for member in kind.members
        }
        numbers = {face: number for number, face in enumerate(self.faces)}
        kept = [pose for pose in poses if pose.piece in members]
        moves = np.zeros(len(kept), MOVE)
        for depth, (pose, move) in enumerate(zip(kept, moves, strict=True)):
            kind, member = members[pose.piece]
            flipped = pose.flipped != member.flipped
            turn = pose.turn / (member.turn.conjugate() if flipped else member.turn)
            if (kind, flipped) not in numbers:  # a shape that is its own mirror image has one face
                outline = self.kinds[kind].outline
                turn *= next(turns(outline, mirrored(outline), self._slack), 1)
                flipped = False
            move["face"], move["depth"] = numbers[kind, flipped], depth
            move["cos"], move["sin"] = turn.real, turn.imag
            move["x"], move["y"] = pose.centre.real, pose.centre.imag
        return moves, kept

    def poses(self, moves: np.ndarray, known: Sequence[Pose] = ()) -> list[Pose]:
        """The poses that `moves` stand for. The first moves came from the poses in `known`."""
        poses = list(known[: len(moves)])
        used = {pose.piece for pose in poses}
        for face, cos, sin, x, y in moves[["face", "cos", "sin", "x", "y"]][len(poses) :].tolist():
            kind, flipped = self.faces[face]
            member = next(m for m in self.kinds[kind].members if m.piece not in used)
            used.add(member.piece)
            poses.append(Pose(kind, flipped, complex(cos, sin), complex(x, y)).carry(member))
        return poses

    @property
    def sharpest(self) -> float:
        return float(self.tables.angles[0])

    @property
    def is_crisp(self) -> bool:
        """Whether the pieces can fill the frame, with no feature small enough for noise to hide."""
        tables, reach = self.tables, self.fit.reach
        enough = tables.kinds["area"] @ tables.kinds["count"] > area(self.frame) - 2 * reach
        return bool(
            enough
            and self.fit.noisy
            and min(tables.lengths[0], self.walls["length"].min()) > CRISP * reach
        )

    @property
    def piece_size(self) -> float:
        return math.sqrt(self.tables.kinds["area"].mean())
