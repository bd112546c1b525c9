"""What the pieces that were found show of the rest: cameras, colours, and the way that is level."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from polypuzzle.model import Camera, Puzzle
from polypuzzle.vision.reference.aligning import Look
from polypuzzle.vision.reference.faces import Face
from polypuzzle.vision.reference.sheets import Sheet, rung_of

# What is expected of a hand-held photo, across half its diagonal: a scale, a stretch each way, a
# perspective each way, and a lens. That of a box may be taken from further aside.
SPREADS = np.array([0.3, 0.03, 0.03, 0.05, 0.05, 0.005])
BOX_SPREADS = np.array([10.0, 0.1, 0.1, 0.2, 0.2, 0.005])
UNKNOWNS = len(SPREADS)
FEWEST = 4  # pieces, for a picture that may be no photo to be taken for one
LEAST_STRAIN, ROUNDS = 0.004, 4  # what a fit leaves at best; of weighing down what nothing explains
AS_SEEN = np.eye(4, 3, dtype=np.float32)  # the tint that changes no colour
TINT_INERTIA = 300.0, 300.0, 300.0, 0.01  # of a tint's factors and offsets, as one face's moments
SQUARED = 0.7  # the agreement of the pieces' headings, from which they were cut in a grid


class Anchor(NamedTuple):
    """A face whose place is plain, and the view of it there."""

    face: Face
    view: np.ndarray


def cameras_for(
    anchors: Sequence[Anchor], puzzle: Puzzle, box: Camera
) -> tuple[Camera, dict[int, Camera]]:
    """The cameras under which each face is congruent with its place: the box's, and each photo's.

    A stretch of the box turns with a piece, and one of its photo does not, which tells them apart.
    """
    photos = {
        number: picture.camera
        for number in {each.face.picture for each in anchors}
        if puzzle.unit == "px" and (picture := puzzle.pictures[number]).camera
        if picture.camera.focal or len(picture.pieces) >= FEWEST
    }
    columns = {number: column for column, number in enumerate(photos, 1)}
    rows = sparse.lil_array((3 * len(anchors), UNKNOWNS * (1 + len(photos))))
    strains = np.zeros((len(anchors), 3))
    for index, (face, view) in enumerate(anchors):
        turn, own = complex(view["turn"]), np.s_[3 * index : 3 * index + 3]
        skew = complex(view["skew"]) / turn
        strains[index] = np.log(abs(turn)), skew.real, skew.imag
        rows[own, :UNKNOWNS] = -_strains(box, complex(view["spot"]), turn.conjugate() / turn)
        if column := UNKNOWNS * columns.get(face.picture, 0):
            rows[own, column : column + UNKNOWNS] = _strains(photos[face.picture], face.centre, 1)
    matrix, misses = rows.tocsr(), strains.ravel()
    prior = sparse.diags_array(np.append(BOX_SPREADS, np.tile(SPREADS, len(photos))) ** -2)
    left = (strains - np.median(strains, axis=0)).ravel()
    for _ in range(ROUNDS):
        spread = max(LEAST_STRAIN, 1.48 * float(np.median(abs(left))))
        weighted = matrix.T * (1 / (spread**2 + left**2 / 4))
        changes = spsolve((weighted @ matrix + prior).tocsc(), weighted @ misses)
        left = misses - matrix @ changes
    first, *others = changes.reshape(-1, UNKNOWNS)
    return _changed(box, first), dict(
        zip(photos, map(_changed, photos.values(), others), strict=True)
    )


def _span(camera: Camera) -> tuple[complex, float]:
    """The middle of what a camera sees of the plane, and half its diagonal."""
    first, middle, last = camera(np.outer((0, 0.5, 1), camera.size)) @ (1, 1j)
    return middle, abs(last - first) / 2


def _strains(camera: Camera, point: complex, turn: complex) -> np.ndarray:
    """How each unknown of a camera enlarges the plane at a point, and skews it: shaped (3, 6)."""
    middle, radius = _span(camera)
    u = (point - middle) / radius
    skews = turn * np.array([0, 1, 1j, u / 2, 1j * u / 2, u * u])
    return np.array(
        [[1, 0, 0, 1.5 * u.real, 1.5 * u.imag, 2 * abs(u) ** 2], skews.real, skews.imag]
    )


def _changed(camera: Camera, change: np.ndarray) -> Camera:
    (middle, radius), (scale, across, askew, x, y, lens) = _span(camera), change
    back = np.array([[radius, 0, middle.real], [0, radius, middle.imag], [0, 0, 1]])
    linear = np.exp(scale) * np.array([[1 + across, askew], [askew, 1 - across]])
    matrix = np.vstack([np.column_stack([linear, (0, 0)]), (-x, -y, 1)])
    camera = replace(camera, distortion=camera.distortion + float(lens))
    return camera.then(back @ matrix @ np.linalg.inv(back))


def colour_moments(anchor: Anchor, picture: Sheet) -> np.ndarray:
    """The mean products of a face's colours and 1, with those and with the colours of its place."""
    face, view = anchor
    look = Look(face, face.rung, 1.5 * face.size, AS_SEEN)
    seen = look.seen(picture.on_rung(face.rung + rung_of(float(abs(view["turn"])))), view[None])[
        0, :, :3
    ]
    terms = np.column_stack([look.colours, np.ones(len(seen))])
    return terms.T @ np.hstack([terms, seen]) / len(seen)


def tint_for(moments: np.ndarray, usual: np.ndarray = AS_SEEN) -> np.ndarray:
    """The affine map, shaped (4, 3), from the colours of some faces to those of their places."""
    inertia, total = np.diag(TINT_INERTIA), moments.sum(axis=0)
    return np.linalg.solve(inertia + total[:, :4], inertia @ usual + total[:, 4:]).astype("f4")


def heading_of(anchors: Sequence[Anchor]) -> complex:
    """Which way is square in the picture, as a `Face.heading`, or 0 if the pieces do not agree."""
    headings = np.array([face.heading * (v["turn"] / abs(v["turn"])) ** 4 for face, v in anchors])
    mean = headings.sum() / (abs(headings).sum() + 1e-9)
    return complex(mean) if abs(mean) > SQUARED and len(anchors) >= FEWEST else 0j
