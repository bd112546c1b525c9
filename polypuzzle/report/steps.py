"""An order of assembly, in which each piece goes against the frame or a piece already in."""

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import shapely

from polypuzzle.geometry import assembled_parts
from polypuzzle.model import Result

FRAME = -1  # stands for the frame among the indices of placements
EXACT = 1e-6  # of a piece's size: the least distance that counts as touching
CORNER_TOUCH = 4  # reaches: pieces that share no more boundary than this meet only at a corner
SAMPLES = 64  # points round a piece, at which its neighbour is looked up


@dataclass(frozen=True)
class Step:
    """Flip the piece left to right if `flipped`, then turn it clockwise by `turn` degrees.

    It then lies against the earlier pieces in `against`, longest contact first, and against the
    frame if `on_frame`. `beside` is its closest neighbour, earlier or later. Where the answer is
    several groups with no frame, `group` counts them from 1, the largest first. Its joints with
    the pieces in `unsure`, which are earlier ones, are guesses.
    If `is_part`, it is already assembled.
    """

    piece: str
    flipped: bool
    turn: float
    against: tuple[str, ...]
    on_frame: bool
    beside: str | None = None
    group: int = 0
    unsure: tuple[str, ...] = ()
    is_part: bool = False


def turns(result: Result) -> dict[str, float]:
    """Each placed piece's clockwise turn, in degrees, from the way it lies in its picture.

    That differs from the placement's rotation where a photo's perspective was corrected.
    """
    seen = {name: ring for view in result.puzzle.pictures for name, ring in view.pieces.items()}
    found = {}
    for placement in result.placements:
        outline = result.puzzle.shapes[placement.piece].outline
        lean = 0.0
        if len(seen.get(placement.piece, ())) == len(outline):
            before, after = (np.array(ring) @ (1, 1j) for ring in (seen[placement.piece], outline))
            lean = float(np.angle(np.vdot(before - before.mean(), after - after.mean()), deg=True))
        found[placement.piece] = (placement.rotation + (-lean if placement.flipped else lean)) % 360
    return found


def steps(result: Result) -> list[Step]:
    """The placements in order: hints first, then always the piece held on most of its boundary.

    Groups are built one after another, each from its largest part that is already assembled, or
    else from the piece that has least around it: a corner.
    """
    placements, turn = result.placements, turns(result)
    if not placements:
        return []
    polygons = [p.polygon(result.puzzle.shapes[p.piece]) for p in placements]
    shares, groups = _shares(result, polygons), _groups(result, polygons)
    tops = shapely.bounds(polygons)[:, 1].tolist()
    hints = {hint.piece for hint in result.puzzle.placed}
    numbers = {placement.piece: index for index, placement in enumerate(placements)}
    guessed = defaultdict(list)
    for first, second in (joint.pieces for joint in result.joints if not joint.is_sure):
        guessed[first].append(second)
        guessed[second].append(first)
    held = [share.get(FRAME, 0.0) for share in shares]

    parts = assembled_parts(result.puzzle)
    sizes = shapely.area(polygons) * [each.piece in parts for each in placements]
    firsts = {groups[index]: index for index in sizes.argsort().tolist() if sizes[index]}
    for index in firsts.values():
        held[index] = math.inf

    def rank(index: int) -> tuple[bool, int, float, float, float, int]:
        is_hint, around = placements[index].piece in hints, sum(shares[index].values())
        return not is_hint, groups[index], -held[index], around, tops[index], index

    queue = sorted(map(rank, range(len(placements))))
    order: dict[int, Step] = {}
    while queue:
        *_, index = heapq.heappop(queue)
        if index in order:
            continue
        share, placement = shares[index], placements[index]
        near = sorted(share.keys() - {FRAME}, key=lambda other: -share[other])
        against = tuple(placements[other].piece for other in near if other in order)
        unsure = tuple(name for name in guessed[placement.piece] if numbers.get(name) in order)
        against += tuple(name for name in unsure if name not in against)  # a guess may fit loosely
        order[index] = Step(
            placement.piece, placement.flipped, turn[placement.piece], against, FRAME in share,
            placements[near[0]].piece if near else None, groups[index], unsure,
            placement.piece in parts,
        )  # fmt: skip
        for other in near:
            held[other] += shares[other][index]
            heapq.heappush(queue, rank(other))
    return list(order.values())


def _groups(result: Result, polygons: list[shapely.Polygon]) -> list[int]:
    """A result that lists no groups has one for each of its outlines."""
    if result.puzzle.frame or len(result.groups or result.outline) < 2:
        return [0] * len(polygons)
    if result.groups:
        listed = {name: index for index, group in enumerate(result.groups) for name in group}
        owners = [listed.get(placement.piece) for placement in result.placements]
    else:
        outlines = shapely.STRtree([shape.polygon for shape in result.outline])
        owners = outlines.nearest(shapely.point_on_surface(polygons)).tolist()
    number = {owner: rank for rank, (owner, _) in enumerate(Counter(owners).most_common(), 1)}
    return [number[owner] for owner in owners]


def _shares(result: Result, polygons: list[shapely.Polygon]) -> list[dict[int, float]]:
    """For each placement, the share of its boundary that lies along each neighbour."""
    size = math.sqrt(np.median(shapely.area(polygons)))
    # A generous tolerance must not make neighbours of pieces that are plainly apart.
    reach = min(max(result.tolerance + result.kerf, EXACT * size), size / 8)
    edges = shapely.boundary([*polygons, *(opening.polygon for opening in result.puzzle.frame)])
    tree, lengths = shapely.STRtree(edges), shapely.length(edges)
    along = (np.arange(SAMPLES) + 0.5) / SAMPLES
    shares: list[dict[int, float]] = [{} for _ in polygons]
    for index, edge in enumerate(edges[: len(polygons)]):
        points = shapely.line_interpolate_point(edge, along, normalized=True)
        others = tree.query(edge.envelope.buffer(reach, 1))
        others = others[others != index]
        shapely.prepare(edges[others])
        counts = shapely.dwithin(edges[others, None], points, reach).sum(axis=1)
        for other, count in zip(others.tolist(), counts.tolist(), strict=True):
            shared = count / SAMPLES * lengths[index]
            if count < 2 or shared <= CORNER_TOUCH * reach:
                continue
            if other >= len(polygons):
                shares[index][FRAME] = shares[index].get(FRAME, 0) + count / SAMPLES
            else:  # a large piece's samples may all miss a small neighbour
                shares[index][other] = count / SAMPLES
                shares[other].setdefault(index, shared / lengths[other])
    return shares
