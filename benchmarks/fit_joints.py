"""Fits the weights of search/verdict/sureness.py, and shows how true its probabilities are.

    python benchmarks/fit_joints.py [--polygons 720] [--curves 300] [--worn 200] [--first 1000000]

Generated puzzles are spoiled, mixed, worn, seen askew and cut with dull dies, and each search is
cut short at random. The joints of its best assembly are then set against the true answer. With
--check nothing is fitted: give another --first, to try the weights as they stand on fresh puzzles.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from random import Random
from unittest import mock

import numpy as np
import shapely
from verdicts import CURVES, POLYGONS, beside, foreign

import polypuzzle
from polypuzzle import InputError, Piece, Shape
from polypuzzle.generate import curved
from polypuzzle.search import solve
from polypuzzle.search.blocks import blocks
from polypuzzle.search.method import Method
from polypuzzle.search.methods import METHODS
from polypuzzle.search.verdict import sureness

NEAR = 0.15  # of a piece's size: further out of place, a joint is wrong
VARIETIES = 1, 1, 1, 0.4, 0.15, 0  # many real dies repeat one edge
RIDGE = 0.3
# Few joints of worn fragments are far past 0.99, so one in 200 of the sure ones would be wrong.
WARY = 0.83  # times their log odds
BINS = 0, 0.1, 0.5, 0.9, 0.99, 0.999, 1


def askew(piece, random, tilt):
    """As a phone sees it: stretched and sheared, and perhaps with a bite out of its outline."""
    matrix = np.eye(2) + [[random.gauss(0, tilt) for _ in "xy"] for _ in "xy"]
    polygon, centre = piece.shape.polygon, piece.shape.polygon.centroid.coords[0]
    polygon = shapely.transform(polygon, lambda points: (points - centre) @ matrix + centre)
    if tilt and random.random() < 0.2:
        spot = polygon.exterior.interpolate(random.random(), normalized=True)
        bitten = polygon - spot.buffer(random.uniform(0.03, 0.15) * math.sqrt(polygon.area))
        polygon = bitten if bitten.geom_type == "Polygon" else polygon
    return replace(piece, shape=Shape.of(polygon))


def die(variety):
    """While it lasts, the generator's knobs differ by this share of what they usually do."""
    ranges = {
        name: tuple(np.mean(ends) + variety * (ends - np.mean(ends)))
        for name in ("KNOB_LEAN", "KNOB_RISE", "KNOB_PLACE", "KNOB_SIZE")
        for ends in [np.array(getattr(curved, name))]
    }
    spreads = {name: variety * getattr(curved, name) for name in ("ASKEW", "KNOB_SPREAD")}
    return mock.patch.multiple(curved, **ranges, **spreads)


def heap(random, kind):
    """A puzzle that is hard in several ways at once, and the answer that it came from."""
    is_curved = kind != "polygons"
    style = random.choice((*CURVES, "jigsaw") if is_curved else (*POLYGONS, *POLYGONS[:3]))
    pieces = round(math.exp(random.uniform(math.log(4), math.log(140 if is_curved else 50))))
    noise = random.choice((0, 0.001, 0.003, 0.005, 0.008) if is_curved else (0, 0.001, 0.004, 0.01))
    if kind == "worn":
        style, pieces, noise = "shards", min(pieces + 2, 90), random.uniform(0.012, 0.025)

    def made():
        return polypuzzle.generate(
            pieces,
            style,
            random.getrandbits(30),
            frame=random.choice(("rectangle", "random")),
            size=(random.uniform(160, 260), random.uniform(110, 200)),
            noise=noise / math.sqrt(pieces),
            kerf=kerf,
        )

    kerf, is_mixed = random.choice((0, 0, 0.3)), random.random() < 0.2
    truth = beside(made(), made()) if is_mixed else made()
    every = truth.puzzle.pieces
    kept = random.sample(every, max(2, round(len(every) * random.choice((1, 0.93, 0.8, 0.6)))))
    for number in range(random.choice((0, 0, 1, 3))):
        kept.append(Piece(f"x{number}", Shape.of(foreign(random, truth.puzzle))))
    tilt = random.choice((0, 0, 0.005, 0.015)) * is_curved
    is_framed = not is_mixed and random.random() < (0.15 if is_curved else 0.45)
    seen = tuple(askew(piece, random, tilt) for piece in kept)
    return replace(truth.puzzle, frame=truth.puzzle.frame * is_framed, pieces=seen), truth


def searched(seed, kind):
    """The instance, the best assembly of a search that has no answer, and its joints' truth."""
    random, seen, is_curved = Random(seed), [], kind != "polygons"

    class Watcher(Method):
        name, curved = "watcher", (False, True)

        def __init__(self, findings):
            super().__init__(findings)
            seen.append(findings)

    try:
        with die(Random(-seed).choice(VARIETIES)):
            puzzle, truth = heap(random, kind)
    except InputError:  # the wear broke a piece
        return None
    nodes = random.uniform(400, 1200) * (len(puzzle.pieces) + 15) if is_curved else 4000
    nodes = int(
        nodes * random.choice((0.2, 1, 1) if not is_curved else (1, 2)) * (1 + 2 * (kind == "worn"))
    )
    result = solve(puzzle, time_limit=None, node_limit=nodes, methods=(*METHODS, Watcher))
    if not seen or not seen[0].leaders or (result.status == "solved" and puzzle.frame):
        return None
    instance, found = seen[0].instance, next(iter(seen[0].leaders.values()))
    if found.chance.is_worn != (kind == "worn"):
        return None
    return instance, found, labels(instance, found, truth)


def labels(instance, found, truth):
    """For each joint between two pieces, whether they lie as they were cut."""
    marks = 0.5 * instance.piece_size * np.exp(2j * np.pi * np.arange(3) / 3)

    def placed(poses):
        return {p.piece: p.turn * (-marks.conj() if p.flipped else marks) + p.centre for p in poses}

    here = placed(found.poses)
    true = placed(
        instance.pose(each) for each in truth.placements if each.piece in instance.numbers
    )

    def is_right(one, two):
        if one not in true or two not in true:
            return False
        spans = [np.abs(where[one][:, None] - where[two]) for where in (here, true)]
        return np.ptp(spans, axis=0).max() < NEAR * instance.piece_size

    return {pair: is_right(*pair) for pair in found.joints if pair[1] < len(instance.pieces)}


def sample(seed, kind):
    """The joints of a search, their features and probabilities, and which of them are right."""
    if each := searched(seed, kind):
        instance, found, right = each
        rows = sureness.features(instance, found, blocks(instance, found.joints, found.chance))
        return rows, sureness.probabilities(instance, found), right
    return None


def fit(samples):
    """The weights for each joint alone, scaled to suit what the best paths make of them."""
    right = np.array([each for _, _, truth in samples for each in truth.values()])
    rows = [
        row
        for rows, joints, truth in samples
        for p, row in zip(joints, rows, strict=True)
        if p in truth
    ]
    weights, odds = fitted(np.array(rows), right), []
    for rows, joints, truth in samples:
        raised = sureness.by_best_path(dict(zip(joints, rows @ weights, strict=True)))
        odds += [(1, raised[pair]) for pair in truth]
    base, scale = fitted(np.array(odds), right)
    return scale * weights + base * np.eye(len(weights))[0]


def fitted(features, right):
    """Logistic regression, by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(30):
        likely = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * (likely * (1 - likely))) @ features + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (right - likely) - RIDGE * weights)
    return weights


def show(likely, right):
    bins = np.digitize(likely, BINS[1:-1])
    for each in np.unique(bins):
        said, are = likely[bins == each], right[bins == each]
        print(
            f"  {BINS[each]:5} to {BINS[each + 1]:5}: {len(are):6,} joints, "
            f"said {said.mean():7.2%}, right {are.mean():7.2%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--polygons", type=int, default=720)
    parser.add_argument("--curves", type=int, default=300)
    parser.add_argument("--worn", type=int, default=200)
    parser.add_argument("--first", type=int, default=1_000_000)
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    for kind in ("polygons", "curves", "worn"):
        if not (count := getattr(args, kind)):
            continue
        with ProcessPoolExecutor() as pool:
            seeds = range(args.first, args.first + count)
            samples = list(filter(None, pool.map(sample, seeds, [kind] * count)))
        print(kind)
        if args.check:
            pairs = [(likely[p], truth[p]) for _, likely, truth in samples for p in truth]
            show(*np.transpose(pairs))
        else:
            weights = fit(samples) * (WARY if kind == "worn" else 1)
            print(sureness.Features(*weights.round(2).tolist()))


if __name__ == "__main__":
    main()
