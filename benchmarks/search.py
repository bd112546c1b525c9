"""The search's speed and memory, against Q, the time that a C program takes to count 16 queens.

    python benchmarks/search.py [QUEENS.c CORPUS] [--plot docs/images/scaling.png]

CORPUS holds the folders paper/, large/ and noisy/ of puzzle files. Exits 1 if a target is missed.
Without the two, only the growth of the time with the number of generated pieces is measured.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

import polypuzzle

SIZES = (10, 30, 100, 300, 1000)
SEEDS = 3


def yardstick(source: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", source, "-o", f"{folder}/queens"], check=True)
        start = time.perf_counter()
        subprocess.run([f"{folder}/queens", "16"], check=True, capture_output=True)
        return time.perf_counter() - start


def solved(path: Path) -> tuple[float, float]:
    """The search's seconds and the process's peak megabytes, from the command."""
    command = [sys.executable, "-m", "polypuzzle", "solve", path, "--json", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    assert result["status"] == "solved", path
    return result["seconds"]["search"], usage.ru_maxrss / 1024


def targets(corpus: Path, q: float) -> Iterator[tuple[str, bool]]:
    total = sum(solved(path)[0] for path in sorted(corpus.glob("paper/paper-*.json")))
    yield f"paper: {total:.2f} s = {total / q:.2f} Q (target 0.12 Q)", total <= 0.12 * q
    for path in sorted(corpus.glob("large/*-1000.json")):
        seconds, megabytes = solved(path)
        line = f"{path.stem}: {seconds:.2f} s = {seconds / q:.2f} Q, {megabytes:.0f} MB"
        yield f"{line} (target 2 Q, 1 GB)", seconds <= 2 * q and megabytes < 1000
    puzzles = [polypuzzle.load(path) for path in sorted(corpus.glob("noisy/*-noise*.json"))]
    one, two = (node_rate(puzzles, jobs) for jobs in (1, 2))
    line = f"noisy: {one:,.0f} nodes a second on one job, {two:,.0f} on two"
    yield f"{line}, {two / one:.2f} times (target 1.6)", two / one >= 1.6


def node_rate(puzzles: list[polypuzzle.Puzzle], jobs: int) -> float:
    """Not the time, which chance and the puzzles that run to their limit would decide."""
    results = [polypuzzle.solve(puzzle, jobs=jobs, time_limit=10) for puzzle in puzzles]
    return sum(each.nodes for each in results) / sum(each.seconds["search"] for each in results)


def scaling(plot: Path | None) -> None:
    """The median search time of exact generated puzzles, on one job."""
    figure = Figure(figsize=(6, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    for style in ("cuts", "crossing", "voronoi"):
        medians = []
        for size in SIZES:
            puzzles = [polypuzzle.generate(size, style, seed).puzzle for seed in range(SEEDS)]
            results = [polypuzzle.solve(puzzle, jobs=1, time_limit=20) for puzzle in puzzles]
            assert all(result.status == "solved" for result in results), (style, size)
            medians.append(statistics.median(result.seconds["search"] for result in results))
        print(style, *(f"{n}: {t:.3f} s" for n, t in zip(SIZES, medians, strict=True)), sep="  ")
        axes.loglog(SIZES, medians, "o-", label=style)
    axes.loglog(SIZES, [size / 1000 for size in SIZES], "k:", label="1 ms a piece")
    axes.set(xlabel="pieces", ylabel="seconds of search")
    axes.legend()
    if plot:
        figure.savefig(plot)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("queens", type=Path, nargs="?")
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    missed = False
    if arguments.queens:
        if not arguments.corpus:
            parser.error("give the corpus too, or neither")
        print(f"Q: {(q := yardstick(arguments.queens)):.2f} s")
        for line, met in targets(arguments.corpus, q):
            print("ok  " if met else "MISS", line, flush=True)
            missed |= not met
    scaling(arguments.plot)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
