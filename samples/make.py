"""Write the samples in this folder again: python samples/make.py"""

import shutil
from pathlib import Path

from polypuzzle.formats import write_puzzle, write_result
from polypuzzle.generate import classic, generate, render_scan
from polypuzzle.web.routes import HERE, SAMPLES

folder = Path(__file__).parent
puzzle = generate(16, "cuts", seed=5, frame="random", size=(200, 150), kerf=0.2).puzzle
render_scan(puzzle, part="frame", seed=1).save(folder / "scan-frame.jpg")
render_scan(puzzle, part="pieces", seed=2).save(folder / "scan-pieces.jpg")
write_puzzle(classic("tangram").puzzle, folder / "tangram.json")
write_puzzle(generate(6, "crossing", seed=1).puzzle, folder / "counted.txt")
write_result(generate(12, "voronoi", seed=1), folder / "cut-file.svg")
write_puzzle(generate(8, "grid", seed=1).puzzle, folder / "loose-pieces.dxf")
for name in (name for names in SAMPLES.values() for name in names):
    shutil.copy(folder / name, HERE / "samples")
