"""CPU time, memory and file size of each kind of report, for a printed jigsaw on many scans."""

import argparse
import math
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PIL import Image

import polypuzzle
from polypuzzle.model import Picture, Piece, Placement, Puzzle, Result, Shape

PIECE = 150  # pixels across a piece: 19 mm at 200 dpi
CELL = 280  # pixels of a scan for each piece
SCAN = (5, 7)  # pieces across and down
EDGE_CORNERS = 50


def edge(start: complex, end: complex, rng: np.random.Generator, rim: bool) -> np.ndarray:
    """The corners of a cut with a knob, both ends included."""
    if rim:
        return np.array([start, end])
    along = np.linspace(-1, 1, EDGE_CORNERS + 1)
    knob = np.exp(-((along / 0.42) ** 4))
    x = (along + 1) / 2 + 0.1 * knob * np.sin(9 * along) + rng.uniform(-0.05, 0.05) * knob
    y = rng.choice([-0.26, 0.26]) * np.cos(np.pi / 2 * np.clip(along / 0.6, -1, 1)) ** 2
    return start + (end - start) * (x + 1j * y)


def jigsaw(pieces: int, folder: Path) -> Result:
    """A true answer of about so many pieces, whose scans are written to `folder`."""
    rng, rows = np.random.default_rng(0), round(math.sqrt(pieces / 1.6))
    columns = round(pieces / rows)
    art = cv2.resize(skimage.data.coffee(), (columns * PIECE, rows * PIECE), None, 0, 0, 2)
    knots = np.ndindex(columns + 1, rows + 1)
    cuts = {
        (x, y, way): PIECE * edge(complex(x, y), complex(x, y) + way, rng, rim)
        for x, y in knots
        for way, rim in ((1, y in (0, rows)), (1j, x in (0, columns)))
    }
    cells = [divmod(int(cell), rows) for cell in rng.permutation(columns * rows)]
    size, each = (SCAN[0] * CELL, SCAN[1] * CELL), math.prod(SCAN)
    found, placements, pictures = [], [], []
    for first in range(0, len(cells), each):
        scan, seen = np.full((size[1], size[0], 3), 24, np.uint8), {}
        for index, (x, y) in enumerate(cells[first : first + each]):
            sides = cuts[x, y, 1], cuts[x + 1, y, 1j], cuts[x, y + 1, 1][::-1], cuts[x, y, 1j][::-1]
            turn, home = np.exp(2j * np.pi * rng.random()), PIECE * complex(x + 0.5, y + 0.5)
            ring = (np.concatenate([side[:-1] for side in sides]) - home) / turn
            ring = np.column_stack([ring.real, ring.imag]) + CELL / 2
            shift = home - turn * complex(CELL, CELL) / 2
            back = np.array(
                [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]]
            )
            face = cv2.warpAffine(art, back, (CELL, CELL), flags=cv2.WARP_INVERSE_MAP | 1)
            inside = cv2.fillPoly(np.zeros((CELL, CELL), np.uint8), [ring.astype(np.int32)], (1,))
            top, left = np.multiply(divmod(index, SCAN[0]), CELL)
            scan[top : top + CELL, left : left + CELL][inside > 0] = face[inside > 0]
            name, shape = str(first + index + 1), Shape(ring)
            found.append(Piece(name, shape))
            seen[name] = tuple((x + float(left), y + float(top)) for x, y in shape.outline)
            degrees = float(np.angle(turn, deg=True))
            placements.append(Placement(name, False, degrees, (shift.real, shift.imag)))
        path = folder / f"scan-{len(pictures) + 1:02}.jpg"
        grain = rng.integers(0, 12, scan.shape, np.uint8)
        Image.fromarray(cv2.add(scan, grain)).save(path, quality=88)
        pictures.append(Picture(str(path), 0, size, seen))
    puzzle = Puzzle((), tuple(found), pictures=tuple(pictures))
    return Result("solved", puzzle, tuple(placements), tolerance=2)


def measure(result: Result, path: Path) -> str:
    cv2.setNumThreads(1)
    start = time.process_time()
    polypuzzle.save(result, path)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{path.suffix:6}{seconds:12.1f}{megabytes:10.0f}{path.stat().st_size / 1e6:10.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, default=1000)
    parser.add_argument("--kinds", nargs="+", default=["png", "jpg", "pdf", "svg", "html", "gif"])
    parser.add_argument("--keep", type=Path, help="a folder to leave the scans and reports in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        result = jigsaw(options.pieces, folder)
        print(f"{len(result.placements):,} pieces on {len(result.puzzle.pictures)} scans")
        print(f"{'report':6}{'CPU seconds':>12}{'peak MB':>10}{'file MB':>10}")
        for kind in options.kinds:  # each in a new process, for its own peak of memory
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                print(pool.submit(measure, result, folder / f"report.{kind}").result())


if __name__ == "__main__":
    main()
