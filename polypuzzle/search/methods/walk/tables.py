"""Outlines laid out in the arrays that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from polypuzzle.geometry import quiet_mitres
from polypuzzle.search.evidence.prints.kernel import NO_INKS
from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.geometry.congruence import Kind
from polypuzzle.search.geometry.error_model import ErrorModel
from polypuzzle.search.geometry.polygons import Loop, Outline, area, linked, mirrored, polygons
from polypuzzle.search.methods.walk.kernel.records import (
    EDGE_END,
    FACE,
    FRAME,
    KIND,
    SEGMENT,
    STALE,
    WALL_END,
    Tables,
)
from polypuzzle.search.methods.walk.kernel.region import UNLINKED

SUMS = 96  # how many of the smallest sums of angles, and of lengths, are tabled
ANGLE_ROUNDING = 2e-5  # radians: sums of angles that are this close count as one
DEEPEST = 1.6  # reaches of overlap that noise may cause: a scorched tip is far worse than an edge
MOST_UNITS = 8192  # the finest division of the area that is tried for subset sums
RAREST = 0.05  # the fewest chance matches that a length or an angle is credited with
CROWD = 1 / 8  # of a length or an angle, to each side: where the density of its like is counted
CLEAR_UNIT = 100  # times the slack: any areas are nearly multiples of a smaller unit
# A thin piece shrinks by this many times its area over its perimeter, or the less if it vanishes.
SHRINKING = 1.6, 0.9
# A corner is where two lines cross. Its slack grows by this times their cotangent, up to so much.
SLACK_PER_COTANGENT, MOST_SLACK = 0.4, 3.0


class Face(NamedTuple):
    """One side of a kind of piece. After its first `period` edges, it repeats itself."""

    kind: int
    flipped: bool
    outline: Outline
    period: int


def faces_of(kinds: Sequence[Kind], outlines: Sequence[Outline], flips: bool) -> list[Face]:
    """Each kind's front, and its back if pieces may be turned over and that makes a difference."""
    faces = []
    for number, (kind, outline) in enumerate(zip(kinds, outlines, strict=True)):
        faces.append(Face(number, False, outline, kind.period))
        if flips and not kind.mirror:
            faces.append(Face(number, True, mirrored(outline), kind.period))
    return faces


def ends_of(loops: Sequence[Loop], dtype: np.dtype) -> np.ndarray:
    """Both ends of every edge of `loops`, linked round each loop."""
    starts, after = linked(loops)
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

    window = np.maximum(2 * spread, CROWD * values)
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
        pairs = np.add.outer(sums, sums).ravel()
        pairs = pairs[pairs < sums[-1]] if len(sums) == SUMS else pairs
        more = smallest(np.concatenate([sums, pairs]))
        if len(more) == len(sums) and np.abs(more - sums).max() <= slack:
            return sums
        sums = more


def area_unit(areas: np.ndarray, total: float, slack: float) -> float:
    """The largest area that all `areas` are whole multiples of, or 0 if it would be tiny."""
    units = areas.min() / np.arange(1, int(MOST_UNITS * areas.min() / total) + 1)
    for size in areas:
        units = units[np.abs(size - units * np.round(size / units)) < slack]
    return float(units[0]) if len(units) and units[0] > CLEAR_UNIT * slack else 0.0


@quiet_mitres
def _cores(outlines: Sequence[Outline], reach: float) -> list[np.ndarray]:
    """The sides of each outline once shrunk by `reach`, or by less if it would vanish."""
    shapes = polygons(outlines)
    thickness = shapely.area(shapes) / shapely.length(shapes)
    cores = shapely.buffer(shapes, -np.minimum(reach, SHRINKING[0] * thickness), join_style="mitre")
    gone = shapely.is_empty(cores)
    cores[gone] = shapely.buffer(shapes[gone], -SHRINKING[1] * thickness[gone], join_style="mitre")
    parts, owners = shapely.get_parts(cores, return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    points, ring_numbers = shapely.get_coordinates(rings, return_index=True)
    joined = ring_numbers[1:] == ring_numbers[:-1]
    sides = np.hstack([points[:-1], points[1:]])[joined]
    bounds = owners[ring_parts[ring_numbers[1:][joined]]].searchsorted(np.arange(1, len(shapes)))
    return np.split(sides, bounds)


def walls_of(frame: Outline) -> np.ndarray:
    walls = ends_of(frame, WALL_END)
    walls["link"], walls["doubt"], walls["source"] = UNLINKED, STALE, FRAME
    return walls


def _face_table(faces: Sequence[Face], ends: np.ndarray, cores: Sequence[np.ndarray]) -> np.ndarray:
    table = np.zeros(len(faces), FACE)
    table["kind"], table["flipped"] = (
        [getattr(f, key) for f in faces] for key in ("kind", "flipped")
    )
    table["stop"] = np.cumsum([2 * sum(map(len, face.outline)) for face in faces])
    table["core_stop"] = np.cumsum([len(core) for core in cores])
    table["first"][1:], table["core_first"][1:] = table["stop"][:-1], table["core_stop"][:-1]
    table["radius"] = np.maximum.reduceat(np.hypot(ends["x"], ends["y"]), table["first"])
    for axis, low, high in (("x", "left", "right"), ("y", "low", "high")):
        table[low] = np.minimum.reduceat(ends[axis], table["first"])
        table[high] = np.maximum.reduceat(ends[axis], table["first"])
    return table


def tables_of(
    kinds: Sequence[Kind],
    outlines: Sequence[Outline],
    faces: Sequence[Face],
    model: ErrorModel,
    unit: float,
) -> Tables:
    """`unit` is the area that all pieces are multiples of, or 0."""
    shrunk = _cores(outlines, model.reach * (DEEPEST if model.noisy else 1))
    cores = [shrunk[face.kind] * ([-1, 1, -1, 1] if face.flipped else 1) for face in faces]
    ends = ends_of([loop for face in faces for loop in face.outline], EDGE_END)
    face_table = _face_table(faces, ends, cores)
    ends["face"] = np.arange(len(faces)).repeat(face_table["stop"] - face_table["first"])
    ends["kind"] = face_table["kind"][ends["face"]]
    distinct = np.repeat(
        [
            hole > 0 or edge < face.period
            for face in faces
            for hole, loop in enumerate(face.outline)
            for edge in range(len(loop))
        ],
        2,
    )

    kind_table = np.zeros(len(kinds), KIND)
    kind_table["area"] = [area(outline) for outline in outlines]
    kind_table["count"] = [len(kind.members) for kind in kinds]
    kind_table["ends"] = np.bincount(ends["kind"], distinct)
    kind_table["units"] = np.round(kind_table["area"] / unit) if unit else 0

    angles, lengths = ends["angle"], ends["length"]
    cotangents = np.abs(np.cos(angles) / (np.sin(angles) + 1e-9))
    ends["slack"] = np.minimum(MOST_SLACK, 1 + SLACK_PER_COTANGENT * cotangents)
    fronts = ends[::2][~np.array([face.flipped for face in faces])[ends["face"][::2]]]
    spread = model.noise * (ends["slack"] + ends["slack"][np.arange(len(ends)) ^ 1])
    ends["length_worth"] = _worth(lengths, spread, fronts["length"])
    spread = 2 * model.noise * np.hypot(1 / lengths, 1 / lengths[ends["link"]])
    ends["angle_worth"] = _worth(angles, spread, fronts["angle"])

    usable = np.flatnonzero(distinct).astype(np.int32)
    by_angle = usable[np.argsort(angles[usable], kind="stable")]
    by_length = usable[np.argsort(lengths[usable], kind="stable")]
    return Tables(
        ends=ends,
        faces=face_table,
        kinds=kind_table,
        cores=np.ascontiguousarray(np.concatenate(cores)).view(SEGMENT).ravel(),
        by_angle=by_angle,
        angles=angles[by_angle],
        by_length=by_length,
        lengths=lengths[by_length],
        angle_sums=np.zeros(0) if model.noisy else _sums(fronts["angle"], ANGLE_ROUNDING),
        length_sums=np.zeros(0) if model.noisy else _sums(fronts["length"], model.noise),
        inks=NO_INKS,
    )


def with_print(tables: Tables, kinds: Sequence[Kind], prints: Prints, may_flip: bool) -> Tables:
    """The same for printed pieces, each a kind of its own. A plain one may always be flipped."""
    faces, ends = tables.faces, tables.ends
    faces["piece"] = [kinds[kind].members[0].piece for kind in faces["kind"]]
    of, at = faces[ends["face"]], ends["x"] + 1j * ends["y"]
    edges = prints.rings.stretches(of["piece"][::2], of["flipped"][::2], at[::2], at[1::2])
    ends["ink"][::2], ends["ink"][1::2] = edges["start"], edges["stop"]
    ends["ink_rate"] = (ends["ink"][np.arange(len(ends)) ^ 1] - ends["ink"]) / ends["length"]
    usable = may_flip | ~of["flipped"] | prints.inks.is_plain[of["piece"]]
    by_angle, by_length = (each[usable[each]] for each in (tables.by_angle, tables.by_length))
    return tables._replace(
        by_angle=by_angle,
        angles=ends["angle"][by_angle],
        by_length=by_length,
        lengths=ends["length"][by_length],
        inks=prints.inks,
    )
