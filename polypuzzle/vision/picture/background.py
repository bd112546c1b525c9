"""The colour of the surface that things lie on, from place to place."""

import math

import cv2
import numpy as np

from polypuzzle.vision.rings import Array

SAME_SURFACE = 20  # levels by which one surface differs from place to place
FITS = 12  # levels within which a sample is taken to be of the surface that is being fitted
LIGHT_REACH = 0.07  # of the picture's longer side: light does not change over less
LIGHT_STEPS = 12  # each follows the light by up to `FITS` more levels
THUMBNAIL = 64  # pixels along its longer side, at least
CANDIDATES = 50  # colours that are tried as the commonest
FIT_ROUNDS = 6  # each fits the light to the samples that the last one explained
STIFFNESS = 1e-5  # against slopes and bends of the light, which a small patch cannot show
INERTIA = 0.05  # a share of bare surface that is taken to be unchanged, for where little is bare


def fit_background(
    preview: Array, among: Array | None = None, within: float = SAME_SURFACE
) -> Array:
    """A thumbnail of the commonest surface, as it would be lit with nothing lying on it.

    With `among`, it is the surface that is commonest among those pixels. Colours count as one
    `within` so many levels.
    """
    step = max(1, max(preview.shape) // THUMBNAIL)
    size = [math.ceil(side / step) for side in preview.shape[1::-1]]
    small = cv2.resize(preview, size)  # samples: averages would mix small pieces in
    colours = small.reshape(-1, 3).astype(float)
    y, x = (axis.ravel() / max(small.shape) for axis in np.indices(small.shape[:2]))
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    voters = colours if among is None else among.astype(float)
    samples = voters[:: len(voters) // CANDIDATES + 1]
    votes = (np.abs(voters.T.copy() - samples[..., None]).max(axis=1) < within).sum(axis=1)
    errors = np.abs(colours - samples[votes.argmax()]).max(axis=1)
    chosen = errors < max(SAME_SURFACE, errors.min() + 1)
    for _ in range(FIT_ROUNDS):
        known = terms[chosen]
        stiffness = np.diag([0, 1, 1, 1, 1, 1]) * STIFFNESS * len(known)
        fitted = terms @ np.linalg.solve(known.T @ known + stiffness, known.T @ colours[chosen])
        errors = np.abs(fitted - colours).max(axis=1)
        chosen = errors <= max(FITS, np.median(errors[chosen]))
    return fitted.clip(0, 255).round().astype(np.uint8).reshape(small.shape)


def with_local_light(background: Array, preview: Array) -> Array:
    """The thumbnail, bent to follow glare and broad shadows, which no simple curve fits."""
    small = cv2.resize(preview, background.shape[1::-1]).astype(np.float32)
    fitted = background.astype(np.float32)
    sigma = LIGHT_REACH * max(small.shape)
    for _ in range(LIGHT_STEPS):
        near = (abs(small - fitted).max(axis=2) < FITS).astype(np.float32)
        weight = cv2.GaussianBlur(near, (0, 0), sigma)[..., None] + INERTIA
        fitted += cv2.GaussianBlur((small - fitted) * near[..., None], (0, 0), sigma) / weight
    return fitted.clip(0, 255).round().astype(np.uint8)


def border(pixels: Array) -> Array:
    """The pixels along a picture's edge."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
