"""Asks what goes at each open spot of a half-done jigsaw, and counts the right first candidates.

python benchmarks/questions.py [--pieces 1000] [--left 300] [--lost 0] [--picture FILE] [--box]

The jigsaw is scanned, the assembled part by itself and the loose pieces thirty to a page. A spot is
a pixel on an edge where a loose piece meets that part.
"""

import argparse
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

import polypuzzle
from polypuzzle import Piece, Placement, Shape
from polypuzzle.generate import Print, render_scan
from polypuzzle.geometry import without_seams
from polypuzzle.images import read_page

PIECE, DPI, PAGE = 20, 130, 30  # mm; 100 pixels a piece; loose pieces on a page


def half_done(count, left, seed):
    """The answer with all but some pieces as one part, which the loose ones leave in one piece."""
    side = PIECE * count**0.5
    answer = polypuzzle.generate(count, "jigsaw", seed, size=(side * 1.2, side / 1.2))
    shapes = {p.piece: p.polygon(answer.puzzle.shapes[p.piece]) for p in answer.placements}
    lot, rim = np.random.default_rng(seed), answer.puzzle.frame[0].polygon.exterior
    inner = [name for name, shape in shapes.items() if shape.distance(rim) > PIECE / 4]
    loose = set(lot.choice(inner, min(left, len(inner)), replace=False).tolist())
    rest = [shape.buffer(-0.3) for name, shape in shapes.items() if name not in loose]
    # Pieces that hang by a corner alone would be loose too.
    patches = shapely.get_parts(shapely.union_all(shapely.buffer(rest, 0.32)))
    main = max(patches, key=shapely.area)
    loose |= {name for name, s in shapes.items() if not main.contains(s.point_on_surface())}
    joined = without_seams([shape for name, shape in shapes.items() if name not in loose], 0.05)
    part = Piece("part", Shape.of(max(joined, key=shapely.area).simplify(0.02)))
    pieces = (part, *(piece for piece in answer.puzzle.pieces if piece.id in loose))
    placements = (Placement("part", False, 0, (0, 0)), *answer.placements)
    puzzle = replace(answer.puzzle, pieces=pieces)
    return replace(answer, puzzle=puzzle, placements=placements), shapes


def scanned(args):
    """The puzzle as it is read, and each spot with the piece for it, or None if that is lost."""
    answer, shapes = half_done(args.pieces, args.left, args.seed)
    part, *loose = answer.puzzle.pieces
    printed = args.picture and Print(read_page(args.picture).pixels, answer)
    kept = loose[args.lost :]
    pages = [[part], *(kept[first : first + PAGE] for first in range(0, len(kept), PAGE))]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        paths, scans = [str(Path(folder, f"{n}.jpg")) for n in range(len(pages))], []
        for number, (path, page) in enumerate(zip(paths, pages, strict=True)):
            some = replace(answer.puzzle, frame=(), pieces=tuple(page))
            scans.append(render_scan(some, dpi=DPI, seed=number, printed=printed))
            scans[-1].save(path)
        began = time.perf_counter()
        puzzle = polypuzzle.load(*paths, need_frame=False, picture=args.box and args.picture)
    print(f"{len(loose)} left, {len(puzzle.pieces)} read in {time.perf_counter() - began:.1f} s")
    names = {}
    for scan, picture in zip(scans[1:], puzzle.pictures[1:], strict=True):
        tree = shapely.STRtree([*map(shapely.Polygon, scan.pieces.values())])
        for name, ring in picture.pieces.items():
            names[[*scan.pieces][tree.nearest(shapely.Polygon(ring).centroid)]] = name
    scale, edge = DPI / 25.4, part.shape.polygon.boundary
    shift = np.min(scans[0].pieces["part"], axis=0) - np.multiply(edge.bounds[:2], scale)
    spots = []
    for piece in loose:
        along = shapely.line_merge(shapes[piece.id].boundary & edge.buffer(0.2))
        seams = [line for line in shapely.get_parts(along) if line.length > PIECE / 2]
        # A seam may run round several sides, so this is not always the middle of one.
        for point in (line.interpolate(0.37, normalized=True) for line in seams[:1]):
            spots.append((np.multiply(point.coords[0], scale) + shift, names.get(piece.id)))
    return puzzle, spots


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pieces", type=int, default=1000)
    parser.add_argument("--left", type=int, default=300)
    parser.add_argument("--lost", type=int, default=0, help="loose pieces that are not scanned")
    parser.add_argument("--picture", help="to print on it; without one it is blank")
    parser.add_argument("--box", action="store_true", help="give that picture as the box's")
    parser.add_argument("--spots", type=int, help="ask at no more")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    puzzle, spots = scanned(args)
    polypuzzle.ask(polypuzzle.generate(6, "jigsaw").puzzle)  # loads the kernels
    began = time.perf_counter()
    questions = polypuzzle.ask(puzzle)
    print(f"made ready in {time.perf_counter() - began:.2f} s")

    rows = []
    for spot, name in spots[: args.spots]:
        began = time.perf_counter()
        found = questions.at(*spot, 0)
        first = found[0].piece if found else ""
        odds = found[0].probability if found else 0
        rows.append((name is not None, first == name, odds, time.perf_counter() - began))
    is_there, is_right, odds, seconds = map(np.array, zip(*rows, strict=True))
    print(f"right first at {is_right[is_there].mean():.1%} of {is_there.sum()} spots")
    print(f"a question takes {np.median(seconds):.2f} s, and at most {seconds.max():.2f} s")
    for low, high in ((0.02, 0.5), (0.5, 0.9), (0.9, 0.99), (0.99, 1)):
        among = (low < odds) & (odds <= high)
        print(f"given {low} to {high}: {is_right[among].sum()} of {among.sum()} are right")
    if args.lost:
        print(f"nothing fits at {(odds[~is_there] == 0).sum()} of {(~is_there).sum()} lost spots")


if __name__ == "__main__":
    main()
