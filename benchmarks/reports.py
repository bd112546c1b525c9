"""CPU time, memory and file size of each kind of report, for a printed jigsaw on many scans."""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import skimage.data
from memory import apart, peak_megabytes

import polypuzzle
from polypuzzle.generate import Print, generate, page_names, render_pages
from polypuzzle.model import Picture, Result

DPI = 130  # at which a generated piece is about 150 pixels across


def scanned_jigsaw(pieces: int, folder: Path) -> Result:
    """A true answer, whose pieces' scans are written to `folder`."""
    answer, pictures = generate(pieces, "jigsaw"), []
    scans = render_pages(answer.puzzle, dpi=DPI, printed=Print(skimage.data.coffee(), answer))
    for path, scan in zip(page_names(str(folder / "scan.jpg"), pieces), scans, strict=True):
        if scan.pieces:
            scan.save(path)
            pictures.append(Picture(path, 0, scan.pixels.shape[1::-1], scan.pieces))
    return replace(answer, puzzle=replace(answer.puzzle, pictures=tuple(pictures)))


def measure(result: Result, path: Path) -> str:
    cv2.setNumThreads(1)
    start = time.process_time()
    polypuzzle.save(result, path)
    seconds, megabytes = time.process_time() - start, peak_megabytes()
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
        result = apart(scanned_jigsaw, options.pieces, folder)
        print(f"{len(result.placements):,} pieces on {len(result.puzzle.pictures)} scans")
        print(f"{'report':6}{'CPU seconds':>12}{'peak MB':>10}{'file MB':>10}")
        for kind in options.kinds:
            print(apart(measure, result, folder / f"report.{kind}"), flush=True)


if __name__ == "__main__":
    main()
