"""Solves generated puzzles, most of them spoiled, and counts wrong verdicts and wrong joints.

    python benchmarks/verdicts.py [--count 5000] [--first 0] [--loose] [--only CHANGE...] [--jobs N]

Three in five are polygons in a frame, and the rest are frameless, mixed or curved. Each search ends
at a limit of nodes, so a seed always gives the same result. A verdict is wrong if

- the result fails `verify`, or a puzzle that can be solved is called impossible;
- one that cannot is called solved;
- an answer holds a foreign piece, lacks a true one, or has a wrong joint. Another arrangement that
  makes the true shape, as closely as the true one does, is as right.

A sound puzzle that is left unsolved is counted apart. So, as "unseen", are polygons of an irregular
outline that are called solved though they lack a piece: with no frame, any outline may be meant.
"""

import argparse
import math
import sys
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
import shapely
from shapely import affinity

import polypuzzle
from polypuzzle import InputError, Piece, Puzzle, Result, Shape
from polypuzzle.truth import compare

POLYGONS, CURVES = ("cuts", "crossing", "voronoi", "grid"), ("jigsaw", "shards")
NODES = {False: 3000, True: 35_000}  # for polygons, and for curves
SURE_SHARE = 0.999


def side(puzzle):
    return math.sqrt(puzzle.frame[0].polygon.area)


def framed(puzzle, change):
    return replace(puzzle, frame=tuple(Shape.of(change(each.polygon)) for each in puzzle.frame))


def with_first_piece(puzzle, polygon):
    first, *rest = puzzle.pieces
    return replace(puzzle, pieces=(Piece(first.id, Shape.of(polygon)), *rest))


def another(random, style="voronoi"):
    return polypuzzle.generate(8, style, random.getrandbits(30), frame="random").puzzle


def foreign(random, puzzle):
    """A piece of another puzzle of this kind, as large as the first of this one."""
    styles = CURVES if len(puzzle.pieces[0].shape.outline) > 40 else POLYGONS[:3]
    polygon = another(random, random.choice(styles)).pieces[0].shape.polygon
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
    return piece_missing(with_surplus(puzzle, random), random)


def wrong_frame(puzzle, random):
    radius = side(puzzle) * random.uniform(0.4, 0.8)
    return framed(puzzle, lambda _: shapely.Point(0, 0).buffer(radius, random.choice((2, 5, 40))))


def unrelated(puzzle, random):
    count = min(len(puzzle.pieces), 10)
    pieces = (Piece(f"x{n}", Shape.of(foreign(random, puzzle))) for n in range(count))
    return replace(puzzle, frame=(), pieces=tuple(pieces))


def piece_twice(puzzle, random):
    return replace(puzzle, pieces=(*puzzle.pieces, replace(puzzle.pieces[0], id="twin")))


def part_only(puzzle, random):
    """`case` leaves pieces out, since it needs to know where they lie."""
    return puzzle


def mixed(puzzle, random):
    """`case` adds the other puzzle, since it needs that one's answer too."""
    return puzzle


SOUND = (as_made, as_made, as_made, with_play, typed, with_surplus)
SPOILED = (
    *(frame_too_small, frame_stretched, strip_missing, chip_missing, corner_off),
    *(piece_missing, piece_swapped, wrong_frame),
)
LOOSE = (
    *(as_made, part_only, with_surplus, with_surplus, piece_twice),
    *(piece_missing, piece_swapped, unrelated, mixed),
)
CURVED_IN_FRAME = (as_made, with_surplus, piece_missing, piece_swapped)


class Case(NamedTuple):
    puzzle: Puzzle
    truth: Result
    kind: str
    made: str
    may_be_solved: bool
    is_curved: bool


def drawn(seed, random):
    """Whether the pieces are curved, whether they have a frame, and what is done to them."""
    is_curved, is_framed = seed % 20 >= 17, seed % 20 < 12 or seed % 60 == 19
    changes = CURVED_IN_FRAME if is_curved else SPOILED if seed % 2 else SOUND
    return is_curved, is_framed, random.choice(changes if is_framed else LOOSE)


def case(seed):
    random = Random(seed)
    is_curved, is_framed, change = drawn(seed, random)
    is_spoiled = is_framed and change in SPOILED
    # Polyominoes join in many ways, so with no frame they have no true answer.
    style = random.choice(CURVES if is_curved else POLYGONS[: 3 + is_framed])
    # A fault must stand clear of the wear, or the puzzle is not known to be spoiled.
    noise = random.choice((0, 0, 0.0002) if is_spoiled else (0, 0, 0.0002, 0.001, 0.002))
    kerf = 0 if change is with_play else random.choice((0, 0, 0.1 if is_spoiled else 0.5))

    def made(size=None):
        frame, pieces = random.choice(("rectangle", "random")), random.randint(4, 20)
        wear = {"kerf": kerf, "noise": noise / (1 + is_curved)}
        return polypuzzle.generate(
            pieces, style, random.getrandbits(30), frame=frame, size=size, **wear
        )

    while True:
        try:
            truth = made()
            puzzle = change(truth.puzzle, random)
            if change is part_only:
                puzzle = compact_part(truth, random)
            if change is mixed:
                # Two rectangles of one size, cut straight, are also one that is twice as large.
                size = None if is_curved else (random.uniform(160, 260), random.uniform(90, 200))
                truth = beside(truth, made(size))
                puzzle = truth.puzzle
            break
        except (InputError, AttributeError):  # the wear or the fault broke a piece in two
            continue
    if change is piece_twice:
        first = next(each for each in truth.placements if each.piece == puzzle.pieces[0].id)
        truth = Result("partial", puzzle, (*truth.placements, replace(first, piece="twin")))
    elif change in (typed, chip_missing, corner_off):
        truth = replace(truth, puzzle=puzzle)
    lacks = change in (piece_missing, piece_swapped, part_only)
    return Case(
        puzzle if is_framed else replace(puzzle, frame=()),
        truth,
        f"{'curved ' * is_curved}{'frameless ' * (not is_framed)}{change.__name__}",
        f"{len(puzzle.pieces)} {style} {noise=} {kerf=}",
        not (is_spoiled or lacks or change is unrelated),
        is_curved,
    )


def compact_part(truth, random):
    """Three pieces or more, but not all: those that lie nearest to a point of the rim."""
    shapes, rim = truth.puzzle.shapes, truth.puzzle.frame[0].polygon.exterior
    point = rim.interpolate(random.random(), normalized=True)
    near = sorted(
        truth.placements, key=lambda p: p.polygon(shapes[p.piece]).centroid.distance(point)
    )
    kept = {each.piece for each in near[: random.randrange(3, len(near))]}
    return replace(truth.puzzle, pieces=tuple(p for p in truth.puzzle.pieces if p.id in kept))


def beside(truth, other):
    """The answer of two puzzles as one."""
    pieces = (replace(piece, id=f"b{piece.id}") for piece in other.puzzle.pieces)
    moved = (
        replace(each, piece=f"b{each.piece}", translation=tuple(np.add(each.translation, 2000)))
        for each in other.placements
    )
    puzzle = replace(truth.puzzle, pieces=(*truth.puzzle.pieces, *pieces))
    return Result("partial", puzzle, (*truth.placements, *moved))


def wrong_joints(result, truth):
    """Those that the result lists."""
    listed = {frozenset(joint.pieces) for joint in result.joints}
    if not truth.puzzle.shapes.keys() & result.puzzle.shapes.keys():
        return listed
    return listed & set(map(frozenset, compare(result, truth).wrong))


def is_as_good(result, truth):
    """Whether an answer has the shape of the true one, and fits as closely."""
    true = polypuzzle.verify(replace(truth, status="partial"))
    slack = 2 * max(true.gap, true.overlap) + 0.002 * side(truth.puzzle)
    if result.puzzle.frame:
        return result.overlap <= slack
    shapes = [result.outline[0].polygon, truth.puzzle.frame[0].polygon]
    measures = shapely.length(shapes), shapely.length(shapely.convex_hull(shapes))
    return np.ptp(measures, axis=1).max() < 4 * slack


def outcome(seed):
    """The case's kind, what came of it, the words for that, and its sure and wrong joints."""
    puzzle, truth, kind, made, may_be_solved, is_curved = case(seed)
    try:
        result = polypuzzle.solve(puzzle, time_limit=None, node_limit=NODES[is_curved], jobs=1)
    except Exception:
        return kind, "crash", traceback.format_exc(), 0, 0
    wrong, placed = wrong_joints(result, truth), {each.piece for each in result.placements}
    is_wrong = not polypuzzle.verify(result).ok or (may_be_solved and result.status == "impossible")
    is_unseen = False
    if result.status == "solved":
        wrong = wrong if wrong and not is_as_good(result, truth) else set()
        true = len(puzzle.shapes.keys() & truth.puzzle.shapes.keys() - {"twin"})
        # Of two puzzles that are mixed, one may be whole and the other's pieces strays.
        halves = ({n for n in puzzle.shapes if n.startswith("b") == each} for each in (False, True))
        is_whole = placed in halves if "mixed" in kind else len(placed) == true
        is_irregular = len(truth.puzzle.frame[0].outline) > 4
        is_unseen = not (may_be_solved or puzzle.frame or is_curved) and is_irregular
        is_wrong |= bool(wrong) or not is_whole or "x" in placed or not (may_be_solved or is_unseen)
    is_unsolved = result.status != "solved" and kind.split()[-1] in (
        "as_made",
        "with_play",
        "typed",
    )
    said = f"{made}: {result.status}, {len(placed)} placed, {len(wrong)} wrong: {result.reason}"
    verdict = (
        "wrong" if is_wrong else "unsolved" if is_unsolved else "unseen" if is_unseen else "right"
    )
    return kind, verdict, said, len(result.joints), len(wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--loose", action="store_true", help="leave out polygons in a frame")
    parser.add_argument("--only", nargs="+", metavar="CHANGE", help="such as frame_stretched")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.count)
    seeds = [seed for seed in seeds if seed % 20 >= 12 * args.loose]
    if args.only:
        seeds = [seed for seed in seeds if drawn(seed, Random(seed))[2].__name__ in args.only]
    tallies = defaultdict(Counter)
    with ProcessPoolExecutor(args.jobs) as pool:
        for seed, each in zip(seeds, pool.map(outcome, seeds, chunksize=5), strict=True):
            kind, verdict, said, joints, wrong = each
            tallies[kind].update({verdict: 1, "joints": joints, "wrong joints": wrong})
            if verdict != "right" or wrong:
                print(f"{verdict}: seed {seed}, {kind}, {said}", flush=True)
            if seed % 500 == 0:
                print(f"at seed {seed}", file=sys.stderr)
    total = sum(tallies.values(), Counter())
    columns = "right", "unsolved", "unseen", "wrong", "crash", "joints", "wrong joints"
    for name, tally in [*sorted(tallies.items()), ("all", total)]:
        print(f"{name:31}", *(f"{tally[column]:5} {column}" for column in columns))
    share = 1 - total["wrong joints"] / total["joints"]
    print(f"{share:.3%} of the sure joints are right")
    raise SystemExit(bool(total["wrong"] or total["crash"] or share < SURE_SHARE))


if __name__ == "__main__":
    main()
