"""Generate a puzzle, save it as a scan, read that, solve it, and compare with the true answer.

The seed picks the style, the frame, the look and the number of pieces: 10 to 50 (grid: to 16).
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import shapely

import polypuzzle
from polypuzzle.generate import FRAMES, LOOKS, STYLES, generate, render_scan
from polypuzzle.model import InputError, Result

TARGET = 0.98
SAME_PLACE = 0.9  # the least overlap, over their union, of a piece with the true one in its place


def placed(result: Result) -> np.ndarray:
    return np.array([move.polygon(result.puzzle.shapes[move.piece]) for move in result.placements])


def overlays(found: Result, truth: Result) -> Iterator[np.ndarray]:
    """The found pieces, moved so that the longest edge of their frame runs along each true one."""
    frames = [shapely.MultiPolygon([o.polygon for o in r.puzzle.frame]) for r in (found, truth)]
    centre, true_centre = (np.array(frame.centroid.coords[0]) for frame in frames)
    edges, true_edges = (
        np.concatenate([np.diff(np.dot(o.exterior.coords, (1, 1j))) for o in frame.geoms])
        for frame in frames
    )
    longest = max(edges, key=abs)
    for mirror in (1, -1):
        for edge in true_edges:
            angle = np.angle(edge / (longest if mirror == 1 else -longest.conjugate()))
            turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            matrix = np.diag([1, mirror]) @ turn
            yield shapely.transform(
                placed(found), lambda xy, m=matrix: (xy - centre) @ m + true_centre
            )


def same_arrangement(found: Result, truth: Result) -> bool:
    """Up to the frame's symmetry. Only outlines are compared, so congruent pieces may swap."""
    true_pieces = placed(truth)
    tree = shapely.STRtree(true_pieces)
    for pieces in overlays(found, truth):
        ours, theirs = tree.query(pieces)
        shared = shapely.area(shapely.intersection(pieces[ours], true_pieces[theirs]))
        union = shapely.area(pieces[ours]) + shapely.area(true_pieces[theirs]) - shared
        if len(set(theirs[shared > SAME_PLACE * union])) == len(true_pieces):
            return True
    return False


def round_trip(seed: int, folder: Path, time_limit: float) -> tuple[str, str]:
    """The outcome, which is "right" or says what went wrong, and a description of the case."""
    choose = random.Random(seed)
    style = list(STYLES)[seed % len(STYLES)]
    pieces = choose.randint(10, 16 if style == "grid" else 50)
    frame, look = choose.choice(list(FRAMES)), choose.choice(list(LOOKS))
    path = folder / f"scan{seed}{choose.choice(['.png', '.jpg'])}"
    case = f"{style}, {pieces} pieces, {frame}, {look}{path.suffix}"
    truth = generate(pieces, style, seed, frame=frame)
    render_scan(truth.puzzle, look=look, seed=seed).save(path)
    try:
        puzzle = polypuzzle.load(path)
    except InputError as error:
        return "misread", f"{case}: {error}"
    finally:
        path.unlink()
    if (len(puzzle.pieces), len(puzzle.frame)) != (pieces, len(truth.puzzle.frame)):
        return "misread", f"{case}: {len(puzzle.pieces)} pieces, {len(puzzle.frame)} openings"
    found = polypuzzle.solve(puzzle, time_limit=time_limit, jobs=1)
    if found.status != "solved":
        return "unsolved", f"{case}: {found.status}, {len(found.placements)} placed"
    return "right" if same_arrangement(found, truth) else "another arrangement", case


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100, help="how many")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--time-limit", type=float, default=20, help="seconds for each search")
    parser.add_argument("--jobs", type=int, help="seeds at a time (default: all cores)")
    args = parser.parse_args()
    outcomes: Counter[str] = Counter()
    start = time.perf_counter()
    seeds = range(args.first, args.first + args.seeds)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(args.jobs) as pool:
        trip = partial(round_trip, folder=Path(folder), time_limit=args.time_limit)
        for seed, (outcome, case) in zip(seeds, pool.map(trip, seeds), strict=True):
            outcomes[outcome] += 1
            if outcome != "right":
                print(f"seed {seed}: {outcome} ({case})", flush=True)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"{args.seeds} seeds in {time.perf_counter() - start:.0f} s: {counts}")
    return int(outcomes["right"] < TARGET * args.seeds)


if __name__ == "__main__":
    sys.exit(main())
