"""An order of assembly, in which each piece goes against the frame or a piece already in."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import shapely

from polypuzzle.model import Result

FRAME = -1  # stands for the frame among the indices of placements
EXACT = 1e-6  # of a piece's size: the least distance that counts as touching
CORNER_TOUCH = 4  # reaches: pieces that share no more boundary than this meet only at a corner


@dataclass(frozen=True)
class Step:
    """Flip the piece left to right if `flipped`, then turn it clockwise by `turn` degrees.

    It then lies against the earlier pieces in `against`, longest contact first, and against the
    frame if `on_frame`.
    """

    piece: str
    flipped: bool
    turn: float
    against: tuple[str, ...]
    on_frame: bool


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
    """The placements in order: hints first, then always the piece held on most of its boundary."""
    placements, turn = result.placements, turns(result)
    shares = _shares(result)
    hints = {hint.piece for hint in result.puzzle.placed}
    held = [share.get(FRAME, 0.0) for share in shares]

    def rank(index: int) -> tuple[bool, float, int]:
        return placements[index].piece not in hints, -held[index], index

    queue = sorted(map(rank, range(len(placements))))
    order: dict[int, Step] = {}
    while queue:
        *_, index = heapq.heappop(queue)
        if index in order:
            continue
        share, placement = shares[index], placements[index]
        earlier = sorted(share.keys() & order.keys(), key=lambda other: -share[other])
        against = tuple(placements[other].piece for other in earlier)
        order[index] = Step(
            placement.piece, placement.flipped, turn[placement.piece], against, FRAME in share
        )
        for other in share.keys() - {FRAME, *earlier}:
            held[other] += shares[other].get(index, 0.0)
            heapq.heappush(queue, rank(other))
    return list(order.values())


def _shares(result: Result) -> list[dict[int, float]]:
    """For each placement, the share of its boundary that lies along each neighbour."""
    if not result.placements:
        return []
    polygons = [p.polygon(result.puzzle.shapes[p.piece]) for p in result.placements]
    size = math.sqrt(np.median(shapely.area(polygons)))
    # A generous tolerance must not make neighbours of pieces that are plainly apart.
    reach = min(max(result.tolerance + result.kerf, EXACT * size), size / 8)
    edges = shapely.boundary([*polygons, *(opening.polygon for opening in result.puzzle.frame)])
    bands = shapely.buffer(edges, reach, quad_segs=2)
    own, other = shapely.STRtree(bands).query(edges[: len(polygons)], "intersects")
    own, other = own[own != other], other[own != other]
    shared = shapely.length(shapely.intersection(edges[own], bands[other]))
    shares: list[dict[int, float]] = [defaultdict(float) for _ in polygons]
    for index, neighbour, along in zip(own.tolist(), other.tolist(), shared, strict=True):
        if along > CORNER_TOUCH * reach:
            shares[index][neighbour if neighbour < len(polygons) else FRAME] += (
                along / edges[index].length
            )
    return shares
