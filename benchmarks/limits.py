"""How long past a time limit, and after Ctrl-C, a search of a puzzle at the size limits returns.

python benchmarks/limits.py
"""

import time
from dataclasses import replace

import numpy as np
import shapely

import polypuzzle
from polypuzzle import Piece, Puzzle, Shape

LIMITS = 0.5, 2.0, 5.0


def wavy_strips(pieces, corners):
    """A square cut into strips by random waves. Each strip has so many corners, and is turned."""
    rng, x = np.random.default_rng(0), np.linspace(0, 300, corners // 2)
    waves = [
        sum(rng.normal(0, 3) * np.sin(k * x / 15 + k) for k in range(1, 9))
        for _ in range(pieces + 1)
    ]
    lines = [np.c_[x, 300 * n / pieces + wave * (0 < n < pieces)] for n, wave in enumerate(waves)]
    strips = (shapely.Polygon([*lines[n], *lines[n + 1][::-1]]) for n in range(pieces))
    turned = (
        Shape.of(shapely.affinity.rotate(strip, 50 * n + 20)) for n, strip in enumerate(strips)
    )
    frame = Shape.of(shapely.box(0, 0, 300, 300))
    return Puzzle((frame,), tuple(Piece(str(n), shape) for n, shape in enumerate(turned)))


def puzzles():
    cells = polypuzzle.generate(5000, "voronoi", 0).puzzle
    yield "5,000 exact cells", cells
    yield "5,000 cells with no frame", replace(cells, frame=())
    yield "5,000 worn cells", polypuzzle.generate(5000, "voronoi", 0, noise=2e-5, kerf=0.1).puzzle
    yield (
        "5,000 worn cut pieces",
        polypuzzle.generate(5000, "cuts", 0, noise=1e-5, kerf=0.05).puzzle,
    )
    yield "5,000 jigsaw pieces", polypuzzle.generate(5000, "jigsaw", 0).puzzle
    strips = wavy_strips(4, 10_000)
    yield "4 pieces of 10,000 corners", strips
    round_tray = Shape.of(shapely.Point(0, 0).buffer(160, 2500))
    yield "the same in a round tray of 10,000", replace(strips, frame=(round_tray,))


def overrun(puzzle, seconds, by_ctrl_c):
    due = time.monotonic() + seconds

    def press(*_):
        if time.monotonic() > due:
            raise KeyboardInterrupt

    how = {"time_limit": None, "progress": press} if by_ctrl_c else {"time_limit": seconds}
    result = polypuzzle.solve(puzzle, **how)
    return f"{time.monotonic() - due:+.2f} s ({len(result.placements):,} placed)"


def main():
    polypuzzle.solve(polypuzzle.generate(5).puzzle)
    for name, puzzle in puzzles():
        print(name)
        for label, by_ctrl_c in (("  time limit:", False), ("  Ctrl-C:    ", True)):
            print(label, *(overrun(puzzle, seconds, by_ctrl_c) for seconds in LIMITS), flush=True)


if __name__ == "__main__":
    main()
