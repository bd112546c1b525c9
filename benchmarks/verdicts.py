"""Solves generated puzzles, half of them spoiled, and counts crashes and wrong verdicts.

    python benchmarks/verdicts.py [--count 2000] [--first 0] [--time-limit 1]

A verdict is wrong if a spoiled puzzle is called solved, a sound one is called impossible, or the
result fails `verify`. A sound puzzle that is left unsolved is counted apart.
"""

import argparse
import math
import traceback
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import shapely
from shapely import affinity

import polypuzzle
from polypuzzle import InputError, Piece, Shape


def side(puzzle):
    return math.sqrt(puzzle.frame[0].polygon.area)


def framed(puzzle, change):
    return replace(puzzle, frame=tuple(Shape.of(change(each.polygon)) for each in puzzle.frame))


def with_first_piece(puzzle, polygon):
    first, *rest = puzzle.pieces
    return replace(puzzle, pieces=(Piece(first.id, Shape.of(polygon)), *rest))


def another(random, pieces=8):
    return polypuzzle.generate(pieces, "voronoi", random.getrandbits(30), frame="random").puzzle


def foreign(random, puzzle):
    """A piece of another puzzle, as large as the first of this one."""
    polygon = another(random).pieces[0].shape.polygon
    scale = math.sqrt(puzzle.pieces[0].shape.polygon.area / polygon.area)
    return affinity.scale(polygon, scale, scale)


def as_made(puzzle, random):
    return puzzle


def with_play(puzzle, random):
    play = random.uniform(0.001, 0.008) * side(puzzle)
    return framed(puzzle, lambda frame: frame.buffer(play, join_style="mitre"))


def typed(puzzle, random):
    digits = random.choice((0, 1, 2))

    def rounded(shape):
        return Shape(np.round(shape.outline, digits).tolist())

    pieces = tuple(Piece(piece.id, rounded(piece.shape)) for piece in puzzle.pieces)
    return replace(puzzle, frame=tuple(map(rounded, puzzle.frame)), pieces=pieces)


def with_surplus(puzzle, random):
    return replace(puzzle, pieces=(*puzzle.pieces, Piece("x", Shape.of(foreign(random, puzzle)))))


def frameless(puzzle, random):
    return replace(puzzle, frame=())


def frame_too_small(puzzle, random):
    scale = 1 - random.uniform(0.01, 0.025)
    return framed(puzzle, lambda frame: affinity.scale(frame, scale, scale))


def frame_stretched(puzzle, random):
    scale = 1 + random.uniform(0.015, 0.03)
    return framed(puzzle, lambda frame: affinity.scale(frame, scale, 1 / scale))


def strip_missing(puzzle, random):
    right, strip = puzzle.frame[0].polygon.bounds[2], random.uniform(0.02, 0.04) * side(puzzle)

    def widened(points):
        return points + np.outer(points[:, 0] > right - 1e-6, (strip, 0))

    return framed(puzzle, lambda frame: shapely.transform(frame, widened))


def chip_missing(puzzle, random):
    """A piece lacks its bluntest convex corner, as if a small piece were lost."""
    polygon, radius = puzzle.pieces[0].shape.polygon, random.uniform(0.03, 0.05) * side(puzzle)
    bites = (
        shapely.Point(corner).buffer(radius, 1) for corner in polygon.convex_hull.exterior.coords
    )
    return with_first_piece(puzzle, polygon - max(bites, key=lambda b: (b & polygon).area))


def corner_off(puzzle, random):
    corners = np.array(puzzle.pieces[0].shape.outline) @ (1, 1j)
    before, after = np.roll(corners, 1) - corners, np.roll(corners, -1) - corners
    index = np.abs((before.conj() * after).imag).argmax()
    inward = before[index] / abs(before[index]) + after[index] / abs(after[index])
    corners[index] += random.choice((-1, 1)) * 0.035 * side(puzzle) * inward / abs(inward)
    return with_first_piece(puzzle, shapely.Polygon(np.c_[corners.real, corners.imag]))


def piece_missing(puzzle, random):
    return replace(puzzle, pieces=puzzle.pieces[1:])


def piece_swapped(puzzle, random):
    return with_first_piece(puzzle, foreign(random, puzzle))


def wrong_frame(puzzle, random):
    radius = side(puzzle) * random.uniform(0.4, 0.8)
    return framed(puzzle, lambda _: shapely.Point(0, 0).buffer(radius, random.choice((2, 5, 40))))


def unrelated(puzzle, random):
    count = min(len(puzzle.pieces), 10)
    pieces = (Piece(str(n), another(random).pieces[0].shape) for n in range(count))
    return replace(puzzle, frame=(), pieces=tuple(pieces))


def loose_surplus(puzzle, random):
    return frameless(with_surplus(puzzle, random), random)


SOUND = (as_made, as_made, with_play, typed, with_surplus, frameless)
SPOILED = (
    *(frame_too_small, frame_stretched, strip_missing, chip_missing, corner_off),
    *(piece_missing, piece_swapped, wrong_frame, unrelated, loose_surplus),
)


def case(seed):
    """A puzzle, and what was done to it: odd seeds are spoiled."""
    random = Random(seed)
    change = random.choice(SPOILED if seed % 2 else SOUND)
    while True:
        pieces, style = (
            random.randint(4, 20),
            random.choice(("cuts", "crossing", "voronoi", "grid")),
        )
        # A fault must stand clear of the wear, or the puzzle is not known to be spoiled.
        noise = random.choice((0, 0, 0.0002) if seed % 2 else (0, 0, 0.0002, 0.001, 0.002))
        kerf = 0 if change is with_play else random.choice((0, 0, 0.1 if seed % 2 else 0.5))
        frame = random.choice(("rectangle", "random"))
        if change in (frameless, loose_surplus) and style == "grid":  # those join in many ways
            continue
        try:
            made = polypuzzle.generate(
                pieces, style, random.getrandbits(30), frame=frame, kerf=kerf, noise=noise
            )
            return (
                change(made.puzzle, random),
                change.__name__,
                f"{pieces} {style} {noise=} {kerf=}",
            )
        except (InputError, AttributeError):  # the wear or the fault broke a piece in two
            continue


def outcome(puzzle, spoiled, seconds):
    try:
        result = polypuzzle.solve(puzzle, time_limit=seconds, jobs=1)
    except Exception:
        return "crash", traceback.format_exc()
    said = f"{result.status}, {len(result.placements)} placed: {result.reason}"
    if result.status == ("solved" if spoiled else "impossible") or not polypuzzle.verify(result).ok:
        return "wrong", said
    return "right" if spoiled or result.status == "solved" else "unsolved", said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--time-limit", type=float, default=1.0)
    args = parser.parse_args()
    tallies = defaultdict(Counter)
    for seed in range(args.first, args.first + args.count):
        puzzle, name, made = case(seed)
        kind, said = outcome(puzzle, seed % 2, args.time_limit)
        tallies[name][kind] += 1
        if kind != "right":
            print(f"{kind}: seed {seed}, {name}, {made}: {said}", flush=True)
    total = sum(tallies.values(), Counter())
    for name, tally in [*sorted(tallies.items()), ("all", total)]:
        counts = (f"{tally[kind]:5} {kind}" for kind in ("right", "unsolved", "wrong", "crash"))
        print(f"{name:16}", *counts)
    raise SystemExit(bool(total["wrong"] or total["crash"]))


if __name__ == "__main__":
    main()
