"""Rebuilds generated jigsaws and shards: whole, with pieces missing, and two puzzles mixed.

    python benchmarks/curves.py [KIND...]           what is solved, and how many joints are wrong
    python benchmarks/curves.py --plot PICTURE      search time against pieces, from 50 to 5,000

A joint is two placed pieces that lie along each other. It is wrong unless they lay so when cut.
"""

import argparse
import math
import random
from dataclasses import replace

import numpy as np
import shapely

import polypuzzle

SEEDS, LIMIT = 3, 20
SIZES = 50, 100, 200, 500, 1000, 2000, 5000
PLOT_NOISE, PLOT_LIMIT = 0.002, 90  # of a piece's size, as in a good scan; seconds
NEAR = 0.15  # of a piece's size: further out of place, a joint is wrong
ALONG = 0.3  # of a piece's size: the least length of a joint
# pieces, style, noise in piece sizes, share missing, puzzles mixed, frame
KINDS = {
    "jigsaw": (150, "jigsaw", 0.004, 0.0, 1, False),
    "jigsaw-in-frame": (60, "jigsaw", 0.004, 0.0, 1, True),
    "jigsaw-missing": (150, "jigsaw", 0.004, 0.3, 1, False),
    "jigsaws-mixed": (60, "jigsaw", 0.004, 0.0, 2, False),
    "shards": (60, "shards", 0.004, 0.0, 1, False),
    "shards-eroded": (40, "shards", 0.012, 0.0, 1, False),
    "shards-worn": (70, "shards", 0.018, 0.0, 1, False),
    "shards-worn-missing": (70, "shards", 0.018, 0.15, 1, False),
    "shards-worn-mixed": (30, "shards", 0.018, 0.0, 2, False),
    "shards-worn-in-frame": (50, "shards", 0.02, 0.0, 1, True),
    "shards-in-frame": (40, "shards", 0.004, 0.0, 1, True),
    "shards-missing": (60, "shards", 0.004, 0.3, 1, False),
    "shards-mixed": (30, "shards", 0.004, 0.0, 2, False),
}


def heap(truths, missing=0.0, framed=False, seed=0):
    """One puzzle of the pieces of some answers, and each piece's answer and true placement."""
    pieces, true = [], {}
    for number, truth in enumerate(truths):
        pieces += [replace(p, id=f"{number}:{p.id}") for p in truth.puzzle.pieces]
        true |= {
            f"{number}:{p.piece}": (number, replace(p, piece=f"{number}:{p.piece}"))
            for p in truth.placements
        }
    pieces = random.Random(seed).sample(pieces, round(len(pieces) * (1 - missing)))
    frame = truths[0].puzzle.frame if framed else ()
    return polypuzzle.Puzzle(frame, tuple(pieces), unit=truths[0].puzzle.unit), true


def joints(result, true) -> tuple[int, int]:
    """How many joints a result has, and how many of them are wrong."""
    shapes, placements = result.puzzle.shapes, result.placements
    size = math.sqrt(np.mean([shape.polygon.area for shape in shapes.values()]))
    if not placements:
        return 0, 0
    placed = np.array([p.polygon(shapes[p.piece]) for p in placements])
    grown = shapely.buffer(shapely.simplify(placed, size / 200), size / 25, quad_segs=2)
    one, two = shapely.STRtree(grown).query(placed, "intersects")
    along = shapely.length(shapely.intersection(shapely.boundary(placed[one]), grown[two]))
    pairs = [(a, b) for a, b, n in zip(one, two, along, strict=True) if a < b and n > ALONG * size]

    def distances(pair):
        marks = [
            p.move(shapes[p.piece].outline[:: len(shapes[p.piece].outline) // 3]) for p in pair
        ]
        return np.array([[math.dist(a, b) for a in marks[0]] for b in marks[1]])

    def is_wrong(pair):
        (first, a), (second, b) = (true[p.piece] for p in pair)
        return first != second or np.abs(distances(pair) - distances((a, b))).max() > NEAR * size

    return len(pairs), sum(bool(is_wrong((placements[a], placements[b]))) for a, b in pairs)


def made(pieces, style, noise, seed):
    return polypuzzle.generate(pieces, style, seed, noise=noise / math.sqrt(pieces))


def survey(name: str) -> None:
    pieces, style, noise, missing, mixed, framed = KINDS[name]
    for seed in range(SEEDS):
        truths = [made(pieces, style, noise, seed + SEEDS * each) for each in range(mixed)]
        puzzle, true = heap(truths, missing, framed, seed)
        result = polypuzzle.solve(puzzle, time_limit=LIMIT)
        count, wrong = joints(result, true)
        print(
            f"{name:20} {result.status:10} {len(result.placements):4} of {len(puzzle.pieces):4}, "
            f"{wrong} of {count} joints wrong, {result.seconds['search']:.1f} s",
            flush=True,
        )


def plot(path: str) -> None:
    from matplotlib.figure import Figure

    seconds = []
    for pieces in SIZES:
        puzzle, true = heap([made(pieces, "jigsaw", PLOT_NOISE, 0)])
        result = polypuzzle.solve(puzzle, time_limit=PLOT_LIMIT)
        seconds.append(result.seconds["search"])
        print(pieces, result.status, joints(result, true), f"{seconds[-1]:.2f} s", flush=True)
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.loglog(SIZES, seconds, "o-")
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="pieces of a jigsaw", ylabel="seconds of search")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--plot", metavar="PICTURE")
    arguments = parser.parse_args()
    if arguments.plot:
        plot(arguments.plot)
    else:
        for kind in arguments.kinds or KINDS:
            survey(kind)
