"""The network: what it is shown, and what it answers. `training/` makes its weights."""

import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from polypuzzle.vision.rings import Array

# The second set of weights knows only jigsaws and printed pieces, about so many pixels in size.
WEIGHTS = {kind: Path(__file__).with_name(f"{kind}.onnx") for kind in ("anything", "pictured")}
PICTURED_SIZE = 62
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
    """`CHANNELS` × height × width: the colours, and how they differ from the `table`'s.

    That has one colour, or one for each pixel.
    """
    colours, table = (
        np.ascontiguousarray(np.array(each, ndmin=3).transpose(2, 0, 1), np.float32)
        for each in (pixels, table)
    )
    shown = np.empty((CHANNELS, *pixels.shape[:2]), np.float32)
    change = np.subtract(colours, table, out=shown[3:6])
    lifted, shade = colours + BLACK_LEVEL, table + BLACK_LEVEL
    tint = lifted * (shade.sum(axis=0) / lifted.sum(axis=0)) - shade
    shown[:3] = colours / 64 - 2
    shown[6:] = abs(change).mean(axis=0), abs(tint).mean(axis=0)
    for apart in shown[3:]:
        np.copysign(cv2.log(1 + abs(apart) / FAINT) / 2, apart, out=apart)
    return shown


def predict(pixels: Array, table: Array, kind: str = "anything") -> Maps:
    """For an RGB picture of things that lie on a surface of about the colour `table`."""
    if not (network := getattr(_own, kind, None)):
        setattr(_own, kind, network := cv2.dnn.readNetFromONNX(np.fromfile(WEIGHTS[kind], "u1")))
    height, width = pixels.shape[:2]
    below, right = (MARGIN + -(side + 2 * MARGIN) % STRIDE for side in (height, width))
    whole, table = (
        cv2.copyMakeBorder(each, MARGIN, below, MARGIN, right, cv2.BORDER_REPLICATE)
        if each.ndim > 1
        else each
        for each in (pixels, table)
    )
    rows = max(2 * OVERLAP, AT_ONCE // whole.shape[1] // STRIDE * STRIDE)
    bands = []
    for top in range(0, len(whole), rows):
        above = min(top, OVERLAP)
        shown = np.s_[top - above : top + rows + OVERLAP]
        band = features(whole[shown], table[shown] if table.ndim > 1 else table)
        network.setInput(band[None])
        bands.append(network.forward()[0, :, above : above + rows].copy())
    return Maps(*np.hstack(bands)[:, MARGIN:-below, MARGIN:-right])
