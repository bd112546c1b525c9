"""Write the samples in this folder again: python samples/make.py"""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from polypuzzle.formats import write_puzzle, write_result
from polypuzzle.generate import classic, generate, render_scan
from polypuzzle.web.routes import HERE, SAMPLES

HILLS = {170: (110, 100, 160), 230: (50, 110, 120), 290: (70, 140, 60)}  # rows, and their colours


def painting(lot):
    """Hills under an evening sky."""

    def noise(blur):
        field = ndimage.gaussian_filter(lot.normal(size=y.shape), blur)
        return field / field.std()

    y, x = np.mgrid[:384, :512]
    pixels = np.add((100, 130, 240), np.multiply.outer(y / 260, (150, 60, -110)))
    pixels += 18 * (noise((7, 30)) + 0.4 * noise((3, 10)))[..., None]
    pixels[np.hypot(x - 350, y - 130) < 42] = 255, 225, 130
    for row, colour in HILLS.items():
        hill = y > row + 28 * noise(35)[50] + 4 * noise(6)[50]
        pixels[hill] = (colour + np.dstack([12 * noise(12) + 7 * noise(3) for _ in colour]))[hill]
    pixels = ndimage.gaussian_filter(pixels, (0.7, 0.7, 0))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def shuffled(picture, lot):
    """In 8 columns and 6 rows of tiles, each turned by lot."""
    bands = np.vsplit(np.asarray(picture.reduce(2)), 6)
    tiles = lot.permutation([tile for band in bands for tile in np.hsplit(band, 8)])
    tiles = [np.rot90(tile, lot.integers(4)) for tile in tiles]
    return Image.fromarray(np.vstack([np.hstack(tiles[k : k + 8]) for k in range(0, 48, 8)]))


folder, lot = Path(__file__).parent, np.random.default_rng(4)
picture = painting(lot)
picture.save(folder / "painting.jpg", quality=90)
shuffled(picture, lot).save(folder / "tiles.png")
puzzle = generate(16, "cuts", seed=5, frame="random", size=(200, 150), kerf=0.2).puzzle
render_scan(puzzle, part="frame", seed=1).save(folder / "scan-frame.jpg")
render_scan(puzzle, part="pieces", seed=2).save(folder / "scan-pieces.jpg")
write_puzzle(classic("tangram").puzzle, folder / "tangram.json")
write_puzzle(generate(6, "crossing", seed=1).puzzle, folder / "counted.txt")
write_result(generate(12, "voronoi", seed=1), folder / "cut-file.svg")
write_puzzle(generate(8, "grid", seed=1).puzzle, folder / "loose-pieces.dxf")
for name in (name for names in SAMPLES.values() for name in names):
    shutil.copy(folder / name, HERE / "samples")
