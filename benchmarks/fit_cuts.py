"""Fits the annealer's priors to generated puzzles, and prints them for cuts/annealing.py.

    python benchmarks/fit_cuts.py [--puzzles 30] [--rounds 2]

Each prior in turn is moved a step up or down, if that undoes more cuts rightly by more than twice
the error of the difference. The score is the pieces that are joined to their true mates, less those
that are joined wrongly, as a share of all.
"""

import argparse
import math

import numpy as np
from near_rectangles import near_rectangles

import polypuzzle
from polypuzzle.search.geometry.error_model import ErrorModel, deficit
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.measures import DEVIATION
from polypuzzle.search.goal import Goal
from polypuzzle.search.methods.cuts.annealing import ANY_CUTS, GUILLOTINE, Annealing, undo_cuts
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard

NODES = 3000  # of one annealing
IN_PLACE = 0.3  # of a piece's size
# For each style: its priors, the step of each, a corner's error, and the maker of a true answer.
STYLES = {
    "ANY_CUTS": (
        ANY_CUTS,
        {"joint": 0.5, "bend": 0.7, "corner_end": 1.5, "lopsided": 0.2, "melting": 0.5},
        0.0015,
        lambda noise, seed: polypuzzle.generate(60, "cuts", seed, noise=noise, kerf=0.5),
    ),
    "GUILLOTINE": (
        GUILLOTINE,
        {"joint": 0.5, "lopsided": 0.5, "squat": 3.0, "melting": 0.5},
        0.001,
        lambda noise, seed: near_rectangles(25, noise, seed),
    ),
}


def score(truth, noise, style, seed):
    instance = Instance(truth.puzzle)
    true = {pose.piece: pose for pose in map(instance.pose, truth.placements)}
    model = ErrorModel(noise / DEVIATION, deficit(instance))
    work, joints = Work(Goal(Standard(instance)), seed), 0
    for _, poses in undo_cuts(work, list(true), model, Annealing(NODES, style)):
        # The pieces of a right block agree on the motion that takes it home.
        homes = [true[pose.piece].carry(pose.inverse()) for pose in poses]
        misses = [[abs(h.carry(p).centre - true[p.piece].centre) for p in poses] for h in homes]
        right = (np.array(misses) < IN_PLACE * instance.piece_size).sum(axis=1).max()
        joints += (right - 1) - (len(poses) - right)
    return joints / len(true)


def fit(style, steps, noise, truths, rounds):
    def scores(trial):
        return np.array([score(truth, noise, trial, seed) for seed, truth in enumerate(truths)])

    best = scores(style)
    print(f"# from a score of {best.mean():.2f}", flush=True)
    for name, step in [*steps.items()] * rounds:
        for value in getattr(style, name) + step, getattr(style, name) - step:
            trial = style._replace(**{name: round(value, 2)})
            gains = scores(trial) - best
            if gains.mean() > 2 * gains.std() / math.sqrt(len(gains)):
                style, best = trial, best + gains
                print(f"# {name} = {value:.2f}: {best.mean():.2f}", flush=True)
                break
    return style


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--puzzles", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    for name, (style, steps, noise, make) in STYLES.items():
        truths = [make(noise, seed) for seed in range(args.puzzles)]
        print(f"{name} = {fit(style, steps, noise, truths, args.rounds)}")


if __name__ == "__main__":
    main()
