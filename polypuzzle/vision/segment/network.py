"""The network: what it is shown, and what it answers. `training/` makes its weights."""

import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from polypuzzle.vision.rings import Array

WEIGHTS = Path(__file__).with_name("segmenter.onnx")
CHANNELS = 8
STRIDE = 16  # pixels to one cell of its coarsest layer, of which a picture must have whole ones
MARGIN = 4  # pixels added round a picture, as the network is unsure of the outermost
AT_ONCE, OVERLAP = 1_500_000, 96  # pixels in a band, which bounds the memory; rows seen beyond it
FAINT = 6.0  # levels; differences from the table are shown on a logarithmic scale from here up
BLACK_LEVEL = 30.0  # added before ratios are taken, as those of dark colours are all noise

_own = threading.local()  # a network holds its last picture, so each thread needs one


class Maps(NamedTuple):
    """The probability, for each pixel, that it is of a top face, of a core, or of clutter.

    A core is a face less its rim, so that the cores of pieces that touch lie apart.
    """

    face: Array
    core: Array
    clutter: Array


def features(pixels: Array, table: Array) -> Array:
    """Height × width × `CHANNELS`: the colours, and how they differ from the `table`'s colour."""
    colours, table = pixels.astype(np.float32), table.astype(np.float32)
    change = colours - table
    lifted, shade = colours + BLACK_LEVEL, table + BLACK_LEVEL
    mean = np.full((1, 3), 1 / 3, np.float32)
    tint = lifted * (shade.mean() / cv2.transform(lifted, mean))[..., None] - shade
    apart = np.dstack([change, cv2.transform(abs(change), mean), cv2.transform(abs(tint), mean)])
    return np.dstack([colours / 64 - 2, np.copysign(cv2.log(1 + abs(apart) / FAINT), apart) / 2])


def predict(pixels: Array, table: Array) -> Maps:
    """For an RGB picture of things that lie on a surface of about the colour `table`."""
    if not hasattr(_own, "network"):
        _own.network = cv2.dnn.readNetFromONNX(np.fromfile(WEIGHTS, np.uint8))
    height, width = pixels.shape[:2]
    below, right = (MARGIN + -(side + 2 * MARGIN) % STRIDE for side in (height, width))
    whole = cv2.copyMakeBorder(pixels, MARGIN, below, MARGIN, right, cv2.BORDER_REPLICATE)
    rows = max(2 * OVERLAP, AT_ONCE // whole.shape[1] // STRIDE * STRIDE)
    bands = []
    for top in range(0, len(whole), rows):
        above = min(top, OVERLAP)
        band = features(whole[top - above : top + rows + OVERLAP], table)
        _own.network.setInput(np.ascontiguousarray(band.transpose(2, 0, 1)[None]))
        bands.append(_own.network.forward()[0, :, above : above + rows].copy())
    return Maps(*np.hstack(bands)[:, MARGIN:-below, MARGIN:-right])
