from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image

import polypuzzle
from polypuzzle.layout import spread
from polypuzzle.model import Camera, Picture, Shape

PIXELS = 3  # to a millimetre
BACKGROUND = (255, 0, 255)  # unlike any print


def waves(x, y):
    """The colour printed at each point of the answer. No turn or mirror image of it is the same."""
    bands = np.sin(x / 9), np.sin(y / 7 + x / 31), np.cos((x + 2 * y) / 13)
    return np.stack(bands, axis=-1) * (90, 60, 90) + (110, 170, 110)


@pytest.fixture(scope="session")
def scanned(tmp_path_factory):
    """Gives a result pictures of its pieces, printed so that in their places they show `ink`."""

    def scan(result, ink=waves, scans=1, tilt=0.0):
        shapes, poses = result.puzzle.shapes, {p.piece: p for p in result.placements}
        pictures, folder = [], tmp_path_factory.mktemp("scanned")
        for number in range(scans):
            names = list(shapes)[number::scans]
            laid = spread([shapes[name].polygon for name in names])
            width, height = (PIXELS * (shapely.total_bounds(laid)[2:] + 20)).astype(int).tolist()
            camera = np.array([[PIXELS, 0, 30], [0, PIXELS, 30], [0, tilt * PIXELS / height, 1.0]])
            centres = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + 0.5
            table = cv2.perspectiveTransform(centres, np.linalg.inv(camera))
            pixels, seen = np.full((height, width, 3), BACKGROUND, np.uint8), {}
            for name, polygon in zip(names, laid, strict=True):
                ring = np.array(polygon.exterior.coords[:-1])
                inside = shapely.contains_xy(polygon, table[..., 0], table[..., 1])
                own = table[inside] - ring[0] + shapes[name].outline[0]
                [(x, y)] = poses[name].move([own.T])
                pixels[inside] = ink(x, y)
                seen[name] = tuple(map(tuple, cv2.perspectiveTransform(ring[None], camera)[0]))
            path = folder / f"scan-{number + 1}.png"
            Image.fromarray(pixels).save(path, compress_level=1)
            back = Camera((width, height)).then(np.linalg.inv(camera)) if tilt else None
            pictures.append(Picture(str(path), 0, (width, height), seen, (), back))
        return replace(result, puzzle=replace(result.puzzle, pictures=tuple(pictures)))

    scan.ink = waves
    return scan


@pytest.fixture(scope="session")
def groups():
    """A frameless result: groups of 4 and 12 pieces side by side, and 8 pieces left over."""
    answer = polypuzzle.generate(24, "voronoi", seed=1, flips=False)
    lying = {p: p.polygon(answer.puzzle.shapes[p.piece]) for p in answer.placements}
    left, top, _, _ = shapely.total_bounds(list(lying.values()))
    by_distance = sorted(lying, key=lambda p: lying[p].centroid.distance(shapely.Point(left, top)))
    near = by_distance[:12]
    far = sorted(by_distance[12:], key=lambda p: lying[p].distance(lying[by_distance[-1]]))[:4]
    far = [replace(p, translation=(p.translation[0] + 100, p.translation[1])) for p in far]
    outline = tuple(
        Shape.of(
            shapely.union_all(
                [p.polygon(answer.puzzle.shapes[p.piece]).buffer(0.01) for p in group]
            )
        )
        for group in (far, near)
    )
    puzzle, answer = replace(answer.puzzle, frame=()), replace(answer, joints=(), groups=())
    return replace(
        answer, status="partial", puzzle=puzzle, placements=(*far, *near), outline=outline
    )


@pytest.fixture(scope="session")
def flipping():
    """A true answer, the first `count` of whose pieces must be flipped."""

    def make(count, pieces=8):
        answer = polypuzzle.generate(pieces, "cuts", seed=3, flips=False)
        names = list(answer.puzzle.shapes)[:count]
        mirrored = tuple(
            replace(piece, shape=Shape([(-x, y) for x, y in piece.shape.outline]))
            if piece.id in names
            else piece
            for piece in answer.puzzle.pieces
        )
        placements = tuple(replace(p, flipped=p.piece in names) for p in answer.placements)
        puzzle = replace(answer.puzzle, pieces=mirrored, flips=True)
        return replace(answer, puzzle=puzzle, placements=placements)

    return make


@pytest.fixture(scope="session")
def guess():
    """A jigsaw of 6 with no frame. Piece 1 fits nowhere, and the first joint left is a guess."""
    answer = polypuzzle.generate(6, "jigsaw")
    lone, *rest = answer.placements
    first, *joints = (joint for joint in answer.joints if "1" not in joint.pieces)
    return replace(
        answer,
        status="partial",
        puzzle=replace(answer.puzzle, frame=()),
        placements=(replace(lone, translation=(900, 0)), *rest),
        joints=(replace(first, probability=0.987), *joints),
        groups=(tuple("23456"), ("1",)),
    )
