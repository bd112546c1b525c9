"""What each method and repair earns: the puzzles solved, and the time, with it switched off.

    python benchmarks/portfolio.py [--time-limit 5] [--only NAME ...] [FILE ...]

Without files, a mix of generated puzzles is used. One job runs, so the search repeats itself.
"""

import argparse
import math
from collections import Counter

from near_rectangles import near_rectangles

import polypuzzle
from polypuzzle.search import solve
from polypuzzle.search.methods import METHODS
from polypuzzle.search.methods.walk.operators import OPERATORS


def generated():
    for seed in range(3):
        yield near_rectangles(25, 0.001, seed).puzzle
        yield polypuzzle.generate(14, "grid", seed).puzzle
        for style in ("cuts", "crossing", "voronoi"):
            yield polypuzzle.generate(300, style, seed).puzzle
            yield polypuzzle.generate(60, style, seed, noise=0.0015, kerf=0.5).puzzle
        yield polypuzzle.generate(100, "voronoi", seed, noise=0.0025, kerf=0.5).puzzle


def trial(puzzles, seconds, off):
    operator = OPERATORS.pop(off, None)
    methods = [method for method in METHODS if method.name != off]
    results = [solve(puzzle, time_limit=seconds, methods=methods) for puzzle in puzzles]
    if operator:
        OPERATORS[off] = operator
    times = [result.seconds["search"] for result in results]
    solved = [result for result in results if result.status == "solved"]
    mean = math.exp(sum(map(math.log, times)) / len(times))
    print(
        f"{off:14}{len(solved):4} solved, {sum(times):6.1f} s in all, geometric mean {mean:.3f} s",
        flush=True,
    )
    return Counter(result.method for result in solved)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--time-limit", type=float, default=5)
    parser.add_argument("--only", nargs="+", default=[*(m.name for m in METHODS[3:]), *OPERATORS])
    args = parser.parse_args()
    puzzles = [polypuzzle.load(file) for file in args.files] or list(generated())
    print("answers by method:", trial(puzzles, args.time_limit, "(all on)").most_common())
    for name in args.only:
        trial(puzzles, args.time_limit, name)


if __name__ == "__main__":
    main()
