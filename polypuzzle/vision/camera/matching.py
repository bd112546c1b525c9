"""Where one picture lies in another, from the texture that both show."""

from dataclasses import dataclass

import cv2
import numpy as np

from polypuzzle.images import read_page
from polypuzzle.vision.figures import Figure
from polypuzzle.vision.reading import Scene
from polypuzzle.vision.rings import Array, disc

SIDE = 1400  # pixels, of the copy in which landmarks are sought
LANDMARKS = 4000
AGREEING = 20  # matches that must agree on one motion
MISS = 1.5  # pixels of that copy, by which an agreeing match may miss
LOWE_RATIO = 0.75  # a match is clear if it is so much nearer than the next best
EDGE_MARGIN = 5  # pixels of that copy; outlines look alike everywhere
# Grain is faint, so what is finer than this many pixels is made so many times stronger.
GRAIN, GAIN = 4, 5
CONTRAST = 0.02  # of a landmark: half of what SIFT asks by default
TO_CORNER = 0.25  # pixels from SIFT's coordinates, which come from a doubled picture, to ours


@dataclass(frozen=True, eq=False)
class Landmarks:
    points: Array  # in the picture's coordinates
    descriptors: Array | None
    pixel: float  # the size of the copy's pixels


@dataclass(frozen=True, eq=False)
class Registration:
    """`matrix` takes the points `source` of one picture to about `target` in the other."""

    matrix: Array
    source: Array
    target: Array


def landmarks(scene: Scene, figures: list[Figure], on_them: bool) -> Landmarks:
    """Distinct spots of texture, either on `figures` or everywhere else. Edges are left out."""
    grey = cv2.cvtColor(read_page(scene.path, scene.page, SIDE).pixels, cv2.COLOR_RGB2GRAY)
    pixel = np.array(scene.size) / grey.shape[::-1]
    covered = stencil(figures, grey.shape, float(pixel.mean()))
    mask = cv2.erode(covered if on_them else 1 - covered, disc(EDGE_MARGIN))
    detail = cv2.addWeighted(grey, GAIN, cv2.GaussianBlur(grey, (0, 0), GRAIN), -GAIN, 128)
    sift = cv2.SIFT.create(contrastThreshold=CONTRAST)
    spots = sorted(sift.detect(detail, mask), key=lambda spot: -spot.response)[:LANDMARKS]
    spots, descriptors = sift.compute(detail, spots) if spots else ((), None)  # type: ignore[assignment]
    points = (np.array([spot.pt for spot in spots]).reshape(-1, 2) + TO_CORNER) * pixel
    return Landmarks(points, descriptors, float(pixel.mean()))


def match(source: Landmarks, target: Landmarks, perspective: bool) -> Registration | None:
    """The homography, or without `perspective` the similarity, from `source` to `target`."""
    if min(len(source.points), len(target.points)) < AGREEING:
        return None
    nearest = cv2.BFMatcher().knnMatch(source.descriptors, target.descriptors, k=2)  # type: ignore[arg-type]
    clear = {a.trainIdx: a.queryIdx for a, b in nearest if a.distance < LOWE_RATIO * b.distance}
    if len(clear) < AGREEING:
        return None
    points = source.points[list(clear.values())], target.points[list(clear)]
    estimate = cv2.findHomography if perspective else cv2.estimateAffinePartial2D
    matrix, agree = estimate(*points, method=cv2.RANSAC, ransacReprojThreshold=MISS * target.pixel)
    if matrix is None or agree.sum() < AGREEING:
        return None
    whole = matrix if perspective else np.vstack([matrix, (0, 0, 1)])
    return Registration(whole, *(each[agree.ravel() > 0] for each in points))


def stencil(figures: list[Figure], shape: tuple[int, ...], pixel: float) -> Array:
    """Ones on the material of `figures`, in a picture whose pixels are `pixel` wide."""
    mask = np.zeros(shape[:2], np.uint8)
    for figure in figures:
        rings = [ring.corners / pixel for ring in (figure.outline, *figure.holes)]
        cv2.fillPoly(mask, [ring.astype(np.int32) for ring in rings], 1)
    return mask
