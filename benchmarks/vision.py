"""How fast and how well pictures are read.

    python benchmarks/vision.py [CORPUS]

CORPUS is a folder of pictures with a cases.json that gives each case's "name", "files" and number
of "pieces". Its cases are counted again after being turned, halved and saved as a coarse JPEG.
"""

import argparse
import json
import math
import os
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import shapely
from memory import apart, peak_megabytes
from PIL import Image

from polypuzzle.generate import CURVED, LOOKS, STYLES, generate, render_scan
from polypuzzle.model import InputError
from polypuzzle.vision import extract

PIECES = 50
RUNS = 3


def draw(path: Path, megapixels: int, as_photo: bool) -> None:
    puzzle = generate(PIECES, "cuts", 1).puzzle
    small = render_scan(puzzle, dpi=20).pixels
    dpi = 20 * math.sqrt(megapixels * 1e6 / small[..., 0].size)
    scan = render_scan(puzzle, look="painted" if as_photo else "wood", dpi=dpi)
    if not as_photo:
        scan.save(path)
        return
    height, width = scan.pixels.shape[:2]
    centre, focal = np.array([width, height]) / 2, 0.7 * math.hypot(width, height)
    turn = cv2.Rodrigues(np.radians([14.0, 8.0, 0.0]))[0]
    camera = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
    view = camera @ np.c_[turn[:, :2], (0, 0, 1.2 * focal) - turn[:, :2] @ centre]
    photo = cv2.warpPerspective(scan.pixels, view, (width, height), borderMode=cv2.BORDER_REPLICATE)
    Image.fromarray(photo).save(path, quality=92)


def time_extraction(path: Path) -> str:
    seconds = []
    for _ in range(RUNS):
        os.utime(path)  # or it would not be read again
        start = time.perf_counter()
        puzzle = extract([path]).puzzle
        seconds.append(time.perf_counter() - start)
    return (
        f"{math.prod(puzzle.pictures[0].size) / 1e6:.1f} megapixels, "
        f"{len(puzzle.pieces)} of {PIECES} pieces, {np.median(seconds):.2f} s "
        f"(median of {RUNS}; first {seconds[0]:.2f} s), peak {peak_megabytes() / 1000:.2f} GB"
    )


def corner_errors(folder: Path) -> str:
    errors: list[float] = []
    for seed, style in enumerate(STYLES):
        look = list(LOOKS)[seed % len(LOOKS)]
        scan = render_scan(generate(16, style, seed).puzzle, look=look, dpi=300, seed=seed)
        scan.save(folder / "scan.jpg")
        (picture,) = extract([folder / "scan.jpg"]).puzzle.pictures
        seen = np.vstack([*picture.pieces.values(), *picture.openings])
        true = np.vstack([*scan.pieces.values(), *scan.openings])
        errors += list(np.linalg.norm(true[:, None] - seen, axis=2).min(axis=1))
    median, high = np.percentile(errors, [50, 95])
    return f"median {median:.2f} px, 95th percentile {high:.2f} px, over {len(errors)} corners"


def curve_errors(folder: Path) -> str:
    errors: list[float] = []
    for style, look in product(CURVED, LOOKS):
        scan = render_scan(generate(PIECES, style).puzzle, part="pieces", look=look)
        scan.save(folder / "scan.jpg")
        (picture,) = extract([folder / "scan.jpg"], need_frame=False).puzzle.pictures
        true = shapely.STRtree(list(map(shapely.LinearRing, scan.pieces.values())))
        seen = shapely.points(np.vstack(list(picture.pieces.values())))
        errors += list(true.query_nearest(seen, return_distance=True, all_matches=False)[1])
    median, high = np.percentile(errors, [50, 95])
    return f"median {median:.2f} px, 95th percentile {high:.2f} px, over {len(errors)} points"


CHANGES: dict[str, tuple[Callable[[Image.Image], Image.Image], str]] = {
    "turned": (lambda image: image.rotate(90, expand=True), ".bmp"),
    "halved": (lambda image: image.reduce(2), ".bmp"),
    "JPEG 60": (lambda image: image, ".jpg"),
}


def count(paths: list[Path]) -> int | str:
    try:
        return len(extract(paths).puzzle.pieces)
    except InputError:
        return "refused"


def recount(corpus: Path, folder: Path) -> None:
    print(f"{'pieces in':24}" + "".join(f"{h:>10}" for h in ("truth", "as given", *CHANGES)))
    same = total = 0
    for case in json.loads((corpus / "cases.json").read_text()):
        sources = [corpus / name for name in case["files"]]
        counts = [count(sources)]
        for change, suffix in CHANGES.values():
            paths = [folder / (source.stem + suffix) for source in sources]
            for source, path in zip(sources, paths, strict=True):
                change(Image.open(source).convert("RGB")).save(path, quality=60)
            counts.append(count(paths))
        same, total = same + counts.count(case["pieces"]), total + len(counts)
        print(f"{case['name']:24}" + "".join(f"{n:>10}" for n in (case["pieces"], *counts)))
    print(f"{same} of {total} counts are right")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", nargs="*", type=Path)
    corpora = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, megapixels in (("photo.jpg", 12), ("scan.png", 70)):
            apart(draw, folder / file, megapixels, file == "photo.jpg")
            print(f"{file}: {apart(time_extraction, folder / file)}", flush=True)
        print(f"corner error at 300 dpi: {corner_errors(folder)}", flush=True)
        print(f"curve error at 150 dpi: {curve_errors(folder)}", flush=True)
        for corpus in corpora:
            recount(corpus, folder)


if __name__ == "__main__":
    main()
