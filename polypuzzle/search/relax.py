"""Settling all placed pieces together, and measuring how well they then fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.linalg import spsolve

from polypuzzle.search.board import Board
from polypuzzle.search.kernel.contact import PARALLEL
from polypuzzle.search.scene import Fit, Pose, edges

ROUNDS = 2
NOISE_PER_SCATTER = 1.5  # settling takes up some of the noise
# How firmly a pose, and the growth, inset and scale, stay as they are, against one contact's pull.
POSE_INERTIA = 1e-3
FIT_INERTIA = 1.0
FIXED = 1e12
FEWEST_MATCHES = 5  # edges that match at both ends, for their lengths to tell the precision
GRIP = 0.3  # how firmly two corners that meet hold along their edges, against a contact's pull


@dataclass(frozen=True)
class Settled:
    """Poses at rest, the fit that they suggest, and what touches what.

    The arrays `cover` (the share of the outline in contact) and `misfit` (the largest distance from
    an edge that is touched) run over the poses. `neighbours` holds pairs of their indices.
    """

    poses: list[Pose]
    fit: Fit
    scatter: float  # the typical distance between edges that touch
    precision: float  # less, if lengths agree better: one wrong piece can strain all the others
    cover: np.ndarray
    misfit: np.ndarray
    neighbours: np.ndarray
    flush: np.ndarray  # for each pair, whether the edges that touch match at both ends


def _pairs(
    starts: np.ndarray, stops: np.ndarray, owners: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of edges that face each other and lie near, the longer edge first."""
    low = np.minimum(starts.real, stops.real), np.minimum(starts.imag, stops.imag)
    high = np.maximum(starts.real, stops.real) + reach, np.maximum(starts.imag, stops.imag) + reach
    boxes = shapely.box(*low, *high)
    first, second = shapely.STRtree(boxes).query(boxes)
    runs = stops - starts
    lengths = np.abs(runs)
    facing = (runs[first] * runs[second].conj()).real < -PARALLEL * lengths[first] * lengths[second]
    order = np.argsort(np.argsort(lengths))
    kept = facing & (owners[first] != owners[second]) & (order[first] > order[second])
    return first[kept], second[kept]


def _typical(errors: np.ndarray) -> float:
    return float(np.quantile(errors, 0.75)) if errors.size else 0.0


def settle(board: Board, poses: Sequence[Pose], reach: float = 0.0) -> Settled:
    """Find the poses, growth, inset and scale with the least squared distance over all contacts."""
    fit, scene, reach = board.fit, board.scene, reach or board.fit.reach
    # The frame is body number `count`. It is solid to the left of its edges, as a piece is.
    poses = [pose for pose in poses if pose.piece in board.outlines]
    count = len(poses)
    bodies = [pose.move(board.outlines[pose.piece]) for pose in poses]
    bodies.append([loop[::-1] for loop in board.frame])
    sides = [[side for loop in body for side in edges(loop)] for body in bodies]
    owners = np.arange(count + 1).repeat([len(body) for body in sides])
    starts, stops = np.array([side for body in sides for side in body], complex).reshape(-1, 2).T
    centres = np.array([*(pose.centre for pose in poses), 0j])
    turns = np.array([*(pose.turn for pose in poses), 1], complex)
    first, second = _pairs(starts, stops, owners, 3 * reach)

    # Unknowns: (x, y, turn) for each piece, (inset, unused, scale) for the frame, then growth.
    inertia = np.full(3 * count + 4, POSE_INERTIA)
    inertia[2::3] *= board.piece_size**2
    inertia[-4:] = FIT_INERTIA
    inertia[-2] = FIT_INERTIA / 10 if scene.resizable else FIXED
    if not scene.frame:  # only a frame keeps shrunken cells from being pushed together
        inertia[-1] = FIXED
    hinted = {hint.piece for hint in scene.hints}
    inertia[: 3 * count][np.repeat([pose.piece in hinted for pose in poses], 3).astype(bool)] = (
        FIXED
    )
    growth = inset = 0.0
    scale = 1.0
    for done in range(ROUNDS + 1):
        run = stops[first] - starts[first]
        length = np.abs(run)
        heading = run / length
        near, far = ((ends[second] - starts[first]) / heading for ends in (stops, starts))
        along = np.stack([np.maximum(near.real, 0), np.minimum(far.real, length)])
        shared = along[1] - along[0]
        slope = (far.imag - near.imag) / (far.real - near.real)
        framed = (owners[first] == count) | (owners[second] == count)
        gaps = -(near.imag + slope * (along - near.real)) - growth - np.where(framed, inset, growth)
        apart = np.abs(gaps).max(axis=0, initial=0)
        touching = (shared > reach / 2) & (apart < reach * (2 - done / 4))
        if done == ROUNDS or not touching.any():
            break
        # At both ends of a contact, the edges pull together. Where two corners meet, they also pull
        # along the edges, or pieces would slide on a straight cut.
        slips = np.stack([near.real, far.real - length])
        wanted = np.concatenate([gaps, slips])
        pull, pair = np.nonzero(touching & (np.abs(wanted) < np.c_[[2, 2, 1, 1]] * reach))
        across, gap = pull < 2, wanted[pull, pair]
        points = starts[first[pair]] + along[pull & 1, pair] * heading[pair]
        outward = np.where(across, -1j, 1) * heading[pair]
        weight = np.minimum(1, shared[pair] / (2 * reach)) * np.where(across, 1, GRIP)
        weight /= 1 + (gap / reach) ** 2
        columns, values = [], []
        for body, push in ((owners[first], outward), (owners[second], -outward)):
            body = body[pair]
            is_piece, arm = body < count, (points - centres[body]).conj() * push
            columns += [3 * body, 3 * body + 1, 3 * body + 2, np.full_like(body, 3 * count + 3)]
            values += [
                np.where(is_piece, push.real, across),
                push.imag * is_piece,
                np.where(is_piece, arm.imag, arm.real),
                1.0 * (is_piece & across),
            ]
        rows = np.tile(np.arange(len(gap)), len(columns))
        scaled = (np.array(values) * np.sqrt(weight)).ravel()
        pushes = sparse.csc_array(
            (scaled, (rows, np.concatenate(columns))), (len(gap), len(inertia))
        )
        normal = pushes.T @ pushes + sparse.diags_array(inertia)
        step = spsolve(normal.tocsc(), pushes.T @ (gap * np.sqrt(weight)))
        shift = np.append(step[0:-4:3] + 1j * step[1:-4:3], 0)
        turn = np.append(np.exp(1j * step[2:-4:3]), 1 + step[-2])
        starts, stops = (
            centres[owners] + shift[owners] + turn[owners] * (ends - centres[owners])
            for ends in (starts, stops)
        )
        centres, turns = centres + shift, turns * turn
        inset, scale, growth = inset + step[-4], scale * (1 + step[-2]), growth + step[-1]

    pairs = np.stack([owners[first], owners[second]])[:, touching]
    misfit = np.zeros(count + 1)
    np.maximum.at(misfit, pairs.ravel(), np.tile(apart[touching], 2))
    covered = np.bincount(pairs.ravel(), np.tile(shared[touching], 2), count + 1)
    perimeters = np.bincount(owners, np.abs(stops - starts), count + 1)
    scatter = _typical(np.abs(gaps[:, touching]))
    flush = (np.abs(near.real) + np.abs(far.real - length) < 3 * reach) & touching & ~framed
    differences = np.abs(np.abs(far - near) - length)[flush]
    # The frame is cut and measured as the pieces are, so it errs by about as much.
    growth = max(float(fit.growth + growth), -fit.noise)
    inset = float(np.clip(fit.inset + inset, -abs(growth), 1.5 * abs(growth)))
    return Settled(
        [
            pose._replace(turn=complex(turn), centre=complex(centre))
            for pose, turn, centre in zip(poses, turns, centres, strict=False)
        ],
        replace(
            fit,
            growth=growth,
            inset=inset,
            scale=fit.scale if inertia[-2] == FIXED else float(fit.scale * scale),
        ),
        scatter,
        min(scatter, _typical(differences)) if len(differences) >= FEWEST_MATCHES else scatter,
        covered[:count] / perimeters[:count],
        misfit[:count],
        pairs.T[~framed[touching]],
        flush[touching & ~framed],
    )
