"""Fits the weights of the score to generated puzzles, and prints them for walk/weights.py.

    python benchmarks/fit_weights.py [--puzzles 30]

Each worn puzzle is assembled along its true answer. At every step, the moves that a walk would
consider are labelled right or wrong, and a logistic regression gives each feature its log odds.
The score is linear in its weights, so a feature is the score under one weight of 1.
"""

import argparse
from dataclasses import replace
from random import Random

import numpy as np
import shapely
from near_rectangles import near_rectangles
from scipy.optimize import minimize
from scipy.special import expit

import polypuzzle
from backtrack import Meter
from polypuzzle.search.geometry.error_model import ErrorModel, deficit
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.measures import DEVIATION
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.walk import Plan, TreeWalk
from polypuzzle.search.methods.walk.weights import Weights

NOISES = 0.002, 0.014  # the range of a corner's error, in piece sizes
RIDGE = 3.0
ZERO = Weights(*[0.0] * len(Weights._fields))
# Candidates are drawn under these plain weights, so that no earlier fit has a part in the result.
PLAIN = ZERO._replace(choice_cost=0.8, misfit=-0.5, stretch=1, edge_rarity=0.5, closed_rarity=1)
PLAIN = PLAIN._replace(straight_rarity=1, edge_error=-0.5, straight_error=-0.5)


def run(board, plan, given):
    walk = TreeWalk(board, plan, given)
    next(walk.solutions(Meter()), None)
    return walk


def samples(board, known, true, anchors):
    """The features of the moves after `known`, whether each is right, and the right ones' poses."""
    given, known = board.moves(known)
    plan = Plan(PLAIN, nodes=1, anchors=anchors, breadth=16, margin=np.inf)
    moves = run(board, plan, given).children[1]
    if not len(moves):
        return [], [], []
    poses = [board.poses(np.append(given, move), known)[-1] for move in moves]
    shapes, places = (
        board.instance.shapes(poses),
        board.instance.shapes(true[p.piece] for p in poses),
    )
    right = shapely.hausdorff_distance(shapes, places) < 3 * board.model.reach
    every, columns = np.append(given, moves).astype(given.dtype), []
    for name in Weights._fields:
        walk = run(board, Plan(ZERO._replace(**{name: 1.0}), nodes=0), every)
        columns.append(walk.tree.given["gain"][len(given) :])
    return np.transpose(columns), right, [pose for pose, ok in zip(poses, right, strict=True) if ok]


def along_the_answer(instance, model, true, random):
    board, known = WalkBoard(instance, model), []
    while len(known) < board.pieces:
        features, labels, right = samples(board, known, true, anchors=3)
        yield from zip(features, labels, strict=True)
        if not right:
            left = shapely.get_coordinates(instance.room(1.0))[0] @ (1, 1j)
            used = {pose.piece for pose in known}
            right = [
                min(
                    (true[n] for n in board.outlines if n not in used),
                    key=lambda p: abs(p.centre - left),
                )
            ]
        known.append(true[random.choice(right).piece])


def in_pairs(instance, model, true, random):
    board = WalkBoard(instance, model, framed=False)
    for number in board.outlines:
        yield from zip(*samples(board, [true[number]], true, anchors=0)[:2], strict=True)


def worn(styles, random):
    """An instance, a model about as wrong as those that a search tries, and the true poses."""
    style, pieces, seed = random.choice(styles), random.randint(12, 50), random.getrandbits(30)
    noise = np.exp(random.uniform(*np.log(NOISES))) / pieces**0.5
    if style == "near-rectangles":
        truth = near_rectangles(pieces, noise, seed)
    else:
        frame = random.choice(("rectangle", "random"))
        truth = polypuzzle.generate(pieces, style, seed, frame=frame, kerf=0.3, noise=noise)
    instance = Instance(replace(truth.puzzle, flips=True))
    model = ErrorModel(noise / DEVIATION * random.uniform(0.8, 1.5), deficit(instance))
    return instance, model, {pose.piece: pose for pose in map(instance.pose, truth.placements)}


def regression(features, labels):
    def loss(weights):
        odds = features @ weights
        cost = np.logaddexp(0, np.where(labels, -odds, odds)).sum() + RIDGE * weights @ weights
        return cost, features.T @ (expit(odds) - labels) + 2 * RIDGE * weights

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


KINDS = {
    "ANY": (along_the_answer, ("cuts", "cuts", "crossing", "near-rectangles")),
    "CELLS": (along_the_answer, ("voronoi",)),
    "SQUARES": (along_the_answer, ("near-rectangles", "near-rectangles", "grid")),
    "PARTS": (in_pairs, ("cuts", "cuts", "crossing")),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--puzzles", type=int, default=30)
    count = parser.parse_args().puzzles
    for name, (sampler, styles) in KINDS.items():
        random = Random(0)
        rows = [row for _ in range(count) for row in sampler(*worn(styles, random), random)]
        features, labels = (np.array(column, float) for column in zip(*rows, strict=True))
        fitted = zip(Weights._fields, regression(features, labels), strict=True)
        print(f"# {int(labels.sum()):,} right moves among {len(labels):,}")
        print(f"{name} = Weights({', '.join(f'{key}={value:z.2f}' for key, value in fitted)})")


if __name__ == "__main__":
    main()
