"""The print along a piece's outline as colours, and whether some pieces bear a print at all."""

from collections.abc import Iterable

import numpy as np

# From sRGB to lightness, and red and blue against it, as in a JPEG.
OPPONENTS = np.array([[0.299, 0.5, -0.169], [0.587, -0.419, -0.331], [0.114, -0.081, 0.5]])
# A piece shows a print if this share of its outline is so many levels from its usual hue, or from
# its usual lightness. Grain, scorching and a lamp's sheen stay within these.
STRETCH, IN_HUE, IN_LIGHTNESS = 0.08, 12.0, 50.0
PRINTED = 0.45  # the share of the pieces that must: a picture has its sky, and wood its scorching


def triples(ring: bytes) -> np.ndarray:
    """A print as rows of red, green and blue."""
    return np.frombuffer(ring, np.uint8).reshape(-1, 3)


def colours_of(ring: bytes) -> np.ndarray:
    """Lightness, red and blue for each of a print's triples."""
    return triples(ring) @ OPPONENTS


def are_printed(rings: Iterable[bytes]) -> bool:
    """Whether colours change within pieces, as they do not on wood, plain paint or blank backs."""
    shown = [shows_print(ring) for ring in rings if ring]
    return sum(shown) > PRINTED * len(shown)


def shows_print(ring: bytes) -> bool:
    colours = colours_of(ring)
    usual = np.median(colours, axis=0) + np.array([1, 0, 0])  # never quite black
    hue = colours - np.outer(colours @ usual / (usual @ usual), usual)
    odd = (np.linalg.norm(hue, axis=1) > IN_HUE) | (abs(colours[:, 0] - usual[0]) > IN_LIGHTNESS)
    return bool(odd.mean() > STRETCH)
