"""Rebuilds generated 30-piece puzzles with 0.1% noise from their pieces alone, ten of each style.

    python benchmarks/no_frame.py

A rebuild is right if the pieces fill the rectangle that they were cut from. They need not lie as
they did: where cuts make a symmetric part, nothing tells which way round it was.
"""

import sys
from dataclasses import replace

import numpy as np
import shapely

import polypuzzle

SEEDS, TARGET = 10, 9
NEAR = 0.02  # of sqrt(area)


def error(joined: shapely.Polygon, true: shapely.Polygon) -> float:
    """How far the joined outline strays from the true rectangle, laid over it as well as can be."""
    boxes = [shapely.oriented_envelope(polygon) for polygon in (joined, true)]
    sides = [np.sort(np.linalg.norm(np.diff(b.exterior.coords, axis=0), axis=1)) for b in boxes]
    ragged = shapely.hausdorff_distance(joined.boundary, boxes[0].boundary)
    return max(np.abs(sides[0] - sides[1]).max(), ragged) / true.area**0.5


def rebuild(style: str, seed: int) -> tuple[str, float]:
    truth = polypuzzle.generate(30, style, seed, noise=0.001)
    result = polypuzzle.solve(replace(truth.puzzle, frame=()))
    outcome = result.status
    if outcome == "solved":
        whole = len(result.outline) == 1
        near = whole and error(result.outline[0].polygon, truth.puzzle.frame[0].polygon) < NEAR
        outcome = "right" if near else "wrong"
    return outcome, result.seconds["search"]


def main() -> int:
    missed = False
    for style in ("cuts", "crossing", "voronoi"):
        outcomes, seconds = zip(*(rebuild(style, seed) for seed in range(SEEDS)), strict=True)
        failures = {seed: outcome for seed, outcome in enumerate(outcomes) if outcome != "right"}
        right = SEEDS - len(failures)
        print(
            f"{style}: {right} of {SEEDS} right, median {np.median(seconds):.1f} s", failures or ""
        )
        missed |= right < TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
