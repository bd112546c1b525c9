"""Cuts pictures into tiles, shuffles and turns them, and counts the joints that are found.

python benchmarks/prints.py PICTURE... [--side 28] [--time-limit 10] [--save TILES.png]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import polypuzzle
from polypuzzle import Placement, Result


def shuffled(picture, side, path):
    """Writes the tiles to `path`, and returns their true answer."""
    whole, lot = np.asarray(Image.open(picture).convert("RGB")), np.random.default_rng(0)
    rows, columns = whole.shape[0] // side, whole.shape[1] // side
    mixed, placements = np.zeros((rows * side, columns * side, 3), np.uint8), []
    for tile, slot in enumerate(lot.permutation(rows * columns)):
        (y, x), (v, u) = (side * np.array(divmod(k, columns)) for k in (tile, slot))
        quarters = int(lot.integers(4))
        mixed[v : v + side, u : u + side] = np.rot90(whole[y : y + side, x : x + side], quarters)
        middle = side * (1 + 1j) / 2
        shift = complex(x, y) + middle - 1j**quarters * (complex(u, v) + middle)
        placements.append(Placement(str(slot + 1), False, 90 * quarters, (shift.real, shift.imag)))
    Image.fromarray(mixed).save(path)
    return Result("solved", polypuzzle.load(path, tiles=(columns, rows)), tuple(placements), 0.1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--side", type=int, default=28)
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--save", help="keep the last picture's tiles here")
    args, shares, sure, wrong = parser.parse_args(), [], 0, 0
    for picture in args.pictures:
        with tempfile.TemporaryDirectory() as folder:
            truth = shuffled(picture, args.side, args.save or Path(folder, "tiles.png"))
        result = polypuzzle.solve(truth.puzzle, time_limit=args.time_limit, guess=True)
        found = polypuzzle.compare(result, truth)
        given = {frozenset(joint.pieces) for joint in result.joints if joint.is_sure}
        missed = len(given & set(map(frozenset, found.wrong)))
        shares, sure, wrong = [*shares, found.share], sure + len(given), wrong + missed
        print(
            f"{Path(picture).name:20} {result.status:8} {result.seconds['search']:5.1f} s "
            f"{found.share:7.1%} of the joints; {missed} wrong of {len(given)} sure",
            flush=True,
        )
    print(f"mean {np.mean(shares):.1%}; {1 - wrong / max(sure, 1):.2%} of {sure:,} sure are right")


if __name__ == "__main__":
    main()
