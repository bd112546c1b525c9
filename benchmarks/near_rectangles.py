"""Solves worn near-rectangles, the kind in which edges and angles tell least.

    python benchmarks/near_rectangles.py [--pieces 25 35] [--noise 0.0005 0.0014] [--seeds 5]

A square with a notch is cut again and again across the largest piece, by lines that are square or
a little askew. An answer is right if it fits at most twice as loosely as the true one.
"""

import argparse
import math

import numpy as np
import shapely

import polypuzzle
from polypuzzle.generate.cutters import divide
from polypuzzle.generate.standard import PieceStandard
from polypuzzle.generate.wear import scramble

SIDE, KERF, ASKEW = 300, 0.6, 0.08  # mm, mm, radians


def near_rectangles(pieces, noise, seed):
    """The true answer of a new puzzle."""
    rng = np.random.default_rng(seed)
    left, right, depth = SIDE * rng.uniform((0.15, 0.6, 0.08), (0.35, 0.85, 0.12))
    frame = shapely.box(0, 0, SIDE, SIDE) - shapely.box(left, 0, right, depth)

    def knife(piece):
        low, high = np.reshape(piece.bounds, (2, 2))
        across = int(np.argmax((high - low) * rng.uniform(0.8, 1.2, 2)))
        point = (low + high) / 2
        point[across] = low[across] + rng.uniform(0.3, 0.7) * (high - low)[across]
        angle = math.pi / 2 * (1 - across) + rng.integers(2) * rng.normal(0, ASKEW)
        run = 2 * SIDE * np.array([math.cos(angle), math.sin(angle)])
        return shapely.LineString([point - run, point + run])

    cut = divide([frame], knife, PieceStandard([frame], pieces))
    return scramble([frame], cut, rng, kerf=KERF, noise=noise, flips=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, nargs="+", default=[15, 25, 35])
    parser.add_argument("--noise", type=float, nargs="+", default=[0.0005, 0.0014, 0.0025])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--time-limit", type=float, default=30)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    for pieces in args.pieces:
        for noise in args.noise:
            cells = []
            for seed in range(args.seeds):
                truth = near_rectangles(pieces, noise, seed)
                true = polypuzzle.verify(truth)
                result = polypuzzle.solve(truth.puzzle, time_limit=args.time_limit, jobs=args.jobs)
                right = max(result.gap, result.overlap) <= 2 * max(true.gap, true.overlap)
                word = "unsolved" if result.status != "solved" else "right" if right else "STUFFED"
                cells.append(f"{word} {result.seconds['search']:.1f} s")
            print(f"{pieces} pieces, noise {noise:.2%}:", ", ".join(cells), flush=True)


if __name__ == "__main__":
    main()
