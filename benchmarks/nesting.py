"""The shortest strip that `pack` fills, beside that of spyrrow. Exits 1 if it is over 1% longer.

    python benchmarks/nesting.py PUZZLE... [--seconds 20] [--jobs 2]

Each puzzle's frame gives the strip's height. Both turn pieces freely and flip none, and run one
after the other with the same time and threads. Every packing is checked by `verify`. spyrrow is in
the extra `bench`.

`pack` has no strip mode, so it is called on ever shorter frames, each from the last packing. It
runs with the nest alone, since looking for matching edges anew in each frame would be no use.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import shapely
import spyrrow

import polypuzzle.api
from polypuzzle import Placement, Puzzle, Result, Shape
from polypuzzle.search.methods.nest.method import Nest
from polypuzzle.search.packing import pack

FIRST_DENSITY, LOOSER = 0.7, 0.8  # of the first frame, and of each next one if that is not filled
FIRST_TRY = 0.05  # of the time, for each of those
EXPLORING = 0.9  # of the time; the rest squeezes the best packing
STEPS = 0.02, 0.003  # by which the frame is cut while exploring: at first, and from
NARROWING = 0.2  # this share of the time on
SQUEEZE = 0.002  # the first cut after that, which halves at each failure
SQUEEZE_TRY = 0.02  # of the time, for one such cut
SINGLE_PRECISION = 1e-5  # of the height: the overlap that spyrrow's rounding may leave
ALLOWED = 1.01


def in_strip(puzzle: Puzzle, length: float) -> Puzzle:
    _, top, _, bottom = puzzle.frame[0].polygon.bounds
    strip = Shape.of(shapely.box(0, 0, length, bottom - top))
    return replace(puzzle, frame=(strip,), flips=False, placed=())


def length_of(result: Result) -> float:
    shapes = result.puzzle.shapes
    left, _, right, _ = shapely.total_bounds(
        [p.polygon(shapes[p.piece]) for p in result.placements]
    )
    return right - left


def squeezed(result: Result, factor: float) -> list[Placement]:
    """The placements, with the centre of each piece moved towards the strip's start."""
    moved = []
    for each in result.placements:
        [(centre, _)] = each.move(result.puzzle.shapes[each.piece].polygon.centroid.coords)
        x, y = each.translation
        moved.append(replace(each, translation=(x + (factor - 1) * centre, y)))
    return moved


def ours(puzzle: Puzzle, seconds: float, jobs: int) -> Result:
    began = time.monotonic()

    def spent() -> float:
        return (time.monotonic() - began) / seconds

    def fill(length: float, start: list[Placement], until: float) -> Result | None:
        limit = max(0.0, until - spent()) * seconds
        strip = in_strip(puzzle, length)
        result = pack(strip, start=start, time_limit=limit, jobs=jobs, methods=[Nest])
        return result if result.status == "solved" else None

    def cut(best: Result, step: float, until: float) -> Result | None:
        length = best.puzzle.frame[0].polygon.bounds[2] * (1 - step)
        return fill(length, squeezed(best, 1 - step), until)

    area = sum(shape.polygon.area for shape in puzzle.shapes.values())
    length = area / FIRST_DENSITY / in_strip(puzzle, 1).frame[0].polygon.area
    while not (best := fill(length, [], spent() + FIRST_TRY)):
        if spent() > 1:
            sys.exit("pack filled no strip in time")
        length /= LOOSER
    while spent() < EXPLORING:
        step = STEPS[0] * (STEPS[1] / STEPS[0]) ** min(1.0, spent() / NARROWING)
        best = cut(best, step, EXPLORING) or best
    step = SQUEEZE
    while spent() < 1:
        shorter = cut(best, step, min(1.0, spent() + SQUEEZE_TRY))
        best, step = (shorter, step) if shorter else (best, step / 2)
    return best


def theirs(puzzle: Puzzle, seconds: int, jobs: int) -> Result:
    alike = defaultdict(list)
    for piece in puzzle.pieces:
        alike[piece.shape.outline].append(piece.id)
    names = {ids[0]: ids for ids in alike.values()}
    items = [spyrrow.Item(ids[0], outline, len(ids), None) for outline, ids in alike.items()]
    height = in_strip(puzzle, 1).frame[0].polygon.area
    config = spyrrow.StripPackingConfig(
        early_termination=False, total_computation_time=seconds, num_workers=jobs
    )
    found = spyrrow.StripPackingInstance("strip", height, items).solve(config)
    placements = tuple(
        Placement(names[each.id].pop(), False, each.rotation, each.translation)
        for each in found.placed_items
    )
    strip = in_strip(puzzle, found.width)
    return Result("solved", strip, placements, SINGLE_PRECISION * height, packed=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("puzzles", nargs="+", type=Path)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    polypuzzle.api.ready_packing()
    print(f"{'':12}{'pieces':>7}{'pack':>11}{'spyrrow':>11}{'ratio':>8}   CPU seconds of each")
    ratios = []
    for path in arguments.puzzles:
        puzzle, lengths, times = polypuzzle.load(path), [], []
        for solver in (ours, theirs):
            began = time.process_time()
            result = solver(puzzle, arguments.seconds, arguments.jobs)
            times.append(time.process_time() - began)
            if problems := polypuzzle.verify(result).problems:
                sys.exit(f"{path}: {solver.__name__} is wrong: {problems[0]}")
            lengths.append(length_of(result))
        ratios.append(lengths[0] / lengths[1])
        figures = f"{lengths[0]:11.2f}{lengths[1]:11.2f}{ratios[-1]:8.4f}"
        cpu = f"{times[0]:.1f}, {times[1]:.1f}"
        print(f"{path.stem:12}{len(puzzle.pieces):7}{figures}   {cpu}", flush=True)
    mean, wins = statistics.geometric_mean(ratios), sum(ratio < 1 for ratio in ratios)
    print(
        f"pack's length over spyrrow's: {mean:.4f} on average, shorter on {wins} of {len(ratios)}"
    )
    return int(mean > ALLOWED)


if __name__ == "__main__":
    sys.exit(main())
