"""What is wrong with a photo that cannot work: it is too far away, blurred, or has glare."""

from collections.abc import Iterator

import numpy as np
import shapely

from polypuzzle.model import Picture
from polypuzzle.vision.sampling import Shrunk, even_steps, sampled, spots

KNOBBY = 0.85  # of its hull: a usual piece that fills less has knobs, and needs detail
SMALLEST = 40  # pixels across such a piece: knobs are then a few pixels wide
ACROSS = np.linspace(-0.12, 0.12, 49)  # of a piece's size: the stretch across an edge
PROBES = 24  # round each piece
BLURRED = 0.06  # of its size: the step in colour at the sharper edges, over their steepest slope
SHARPER = 0.25  # the share of the edges that have no shadow or side to widen them
BURNT_OUT, GLARE = 250, 0.3  # the level in every colour, and the share of a face that has it
WHITE = 0.25  # if a larger share of the pieces have that, it is their own colour
MOST_NAMES = 8


def advice_on(picture: Picture, shrunk: Shrunk) -> Iterator[str]:
    """A line for each fault of a photo, with its name."""
    pixels, seen, size = shrunk
    across = size * picture.size[0] / pixels.shape[1]
    solidity = np.median(shapely.area(seen) / shapely.area(shapely.convex_hull(seen)))
    if across < SMALLEST and solidity < KNOBBY:
        yield (
            f"{picture.path}: the pieces are too far away, at {across:.0f} pixels across. Go "
            "closer and take several photos, or send the picture at its full size."
        )
    elif _blur(pixels, seen, size) > BLURRED:
        yield f"{picture.path}: it is blurred. Hold still, tap a piece to focus, and take it again."
    faces = (spots(pixels, polygon).min(axis=1, initial=255) for polygon in seen)
    names = [
        name
        for name, face in zip(picture.pieces, faces, strict=True)
        if np.sum(face >= BURNT_OUT) > GLARE * len(face)
    ]
    if picture.camera and picture.camera.focal and 0 < len(names) <= WHITE * len(seen):
        listed = ", ".join(names[:MOST_NAMES]) + " and more" * (len(names) > MOST_NAMES)
        yield (
            f"{picture.path}: glare may hide the print of piece{'s' * (len(names) > 1)} {listed}. "
            "If so, turn the flash off, or move the lamp to the side."
        )


def _blur(pixels: np.ndarray, seen: np.ndarray, size: float) -> float:
    at, inward = map(
        np.concatenate, zip(*(even_steps(each, each, PROBES) for each in seen), strict=True)
    )
    profiles = sampled(pixels, at[:, None] + size * ACROSS * inward[:, None])
    slopes = np.linalg.norm(np.diff(profiles, axis=1), axis=2).max(axis=1) / np.diff(ACROSS)[0]
    steps = np.linalg.norm(np.ptp(profiles, axis=1), axis=1)
    return float(np.quantile(steps / (slopes + 1e-9), SHARPER))
