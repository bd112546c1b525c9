"""What each number of the nest's search does to the shortest strip that it fills.

    python benchmarks/fit_nest.py PUZZLE... --vary samples=20:60 patience=6:25 [--seconds 1]

Each puzzle needs a rectangular frame. Its runs take every number low and high in a balanced design,
so all runs tell about all numbers. An effect is the change in length from low to high, in per cent:
where it is negative by more than twice the error, the high value is better.
"""

import argparse
import time

import numpy as np
from scipy.linalg import hadamard

import polypuzzle.api
from polypuzzle import Puzzle
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.methods.nest.nester import Nester, new_layout
from polypuzzle.search.methods.nest.shapes import shapes_of
from polypuzzle.search.methods.nest.tuning import GUIDANCE, Guidance
from polypuzzle.search.pack_goal import Pack
from polypuzzle.search.task import Work
from polypuzzle.search.verdict.accounts import Standard

FIRST_LENGTH = 1.08  # of the puzzle's own frame
STEPS = 0.012, 0.003  # by which the strip is cut, at first and at last
NODES = 100  # between looks at the clock


def shortest(puzzle: Puzzle, guidance: Guidance, seconds: float, seed: int) -> float:
    """The shortest frame that is filled in so much processor time, over the puzzle's own."""
    goal = Pack(Standard(Instance(puzzle)))
    shapes, work = shapes_of(goal, 1e-4, lambda: None), Work(goal, seed)
    began, known, filled, length, factor = time.process_time(), [], 2.0, 1.0, FIRST_LENGTH
    while True:
        length *= factor
        shapes.spots.real *= factor
        for edges in (shapes.walls, shapes.hull):
            edges["offset"][np.abs(edges["nx"]) > 0.5] *= factor
        known = [p._replace(centre=complex(p.centre.real * factor, p.centre.imag)) for p in known]
        layout = new_layout(goal, shapes, goal.candidates, known)
        nester = Nester(work, shapes, layout, guidance)
        while not nester.run(NODES):
            if time.process_time() > began + seconds:
                return filled
        known, filled, spent = nester.poses(), length, (time.process_time() - began) / seconds
        factor = 1 - STEPS[0] * (STEPS[1] / STEPS[0]) ** spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("puzzles", nargs="+")
    parser.add_argument("--vary", nargs="*", default=[], metavar="NAME=LOW:HIGH")
    parser.add_argument("--seconds", type=float, default=1.0, help="of one run")
    arguments = parser.parse_args()
    levels = {}
    for name, values in (each.split("=") for each in arguments.vary):
        levels[name] = [*map(type(getattr(GUIDANCE, name)), values.split(":"))]
    polypuzzle.api.ready_packing()
    runs, random = 1 << len(levels).bit_length(), np.random.default_rng()
    designs, lengths = [], []
    for path in arguments.puzzles:
        puzzle = polypuzzle.load(path)
        columns = 1 + random.permutation(runs - 1)[: len(levels)]
        designs.append(hadamard(runs)[:, columns] * random.choice((-1, 1), len(levels)))
        lengths.append([])
        for signs in designs[-1]:
            chosen = {k: v[int(s > 0)] for (k, v), s in zip(levels.items(), signs, strict=True)}
            seed = int(random.integers(1 << 29))
            length = shortest(puzzle, GUIDANCE._replace(**chosen), arguments.seconds, seed)
            lengths[-1].append(100 * min(length, FIRST_LENGTH))
        print(f"{np.mean(lengths[-1]):7.2f}%  {path}", flush=True)
    print(f"{np.mean(lengths):7.2f}%  on average")
    design, found = np.vstack(designs), (lengths - np.mean(lengths, 1, keepdims=True)).ravel()
    effects = design.T @ found / len(found)
    error = 2 * np.std(found - design @ effects) / np.sqrt(len(found))
    for (name, (low, high)), effect in zip(levels.items(), effects, strict=True):
        print(f"{name:18}{low:>7} to {high:<7}{2 * effect:+.2f} ± {error:.2f}")


if __name__ == "__main__":
    main()
